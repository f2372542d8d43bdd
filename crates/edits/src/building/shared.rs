//! What the building tools have in common.

use bem_arguments::page_size;
use bem_document::{Document, Format, Object, reject, rounded};
use serde_json::Value;

use crate::Result;
use crate::replies::page;

/// `instead` says how to do the same in an IDF or an epJSON.
pub fn osm_only(model: &Document, instead: &str) -> Result<()> {
    match model.format() {
        Format::Osm => Ok(()),
        other => reject!("This tool works on an OSM, and the model is an {other}. Use {instead}."),
    }
}

/// Null if there is no such object.
pub fn name_of<'a>(object: impl Into<Option<Object<'a>>>) -> Value {
    object.into().map_or(Value::Null, |object| object.name().unwrap_or_default().into())
}

/// A computed value, without the noise in its last digits.
pub fn figure(value: f64) -> f64 {
    rounded(value, 9)
}

/// One page of a list that is sorted by name. Only the items on it are described.
pub fn sorted_page<'a, T>(
    key: &str,
    mut items: Vec<T>,
    object: impl Fn(&T) -> Object<'a>,
    (offset, max_results): (usize, usize),
    describe: impl Fn(&T) -> Value,
) -> Value {
    items.sort_by_cached_key(|item| object(item).name());
    let listed = items.iter().skip(offset).take(page_size(max_results));
    page(key, listed.map(describe).collect(), items.len())
}
