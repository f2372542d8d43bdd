//! Tools for what a building is made of and what goes on in it.

pub mod constructions;
pub mod load_details;
pub mod loads;
pub mod materials;
pub mod schedule_details;
pub mod schedules;
pub mod sets;
pub mod thermostats;

use bem_arguments::given;
use bem_building::contents::Family;
use bem_document::{Document, Object, ObjectId};
use serde_json::{Value, json};

use crate::Result;
use crate::building::shared::{name_of, osm_only, sorted_page};
use crate::replies::fitting;

/// What a list of names may take of a reply.
const NAMES_BYTES: usize = 1500;

fn identity(object: Object) -> Value {
    json!({ "handle": object.handle(), "name": object.name() })
}

/// Sorted, and as many as fit.
fn names<'a>(objects: impl IntoIterator<Item = Object<'a>>) -> Value {
    let mut names: Vec<_> = objects.into_iter().filter_map(Object::name).collect();
    names.sort_unstable();
    json!(fitting(&names, NAMES_BYTES))
}

fn find_optional(
    family: Family,
    document: &Document,
    name: Option<String>,
) -> Result<Option<ObjectId>> {
    Ok(given(name).map(|name| family.find(document, &name)).transpose()?.map(|found| found.id))
}
