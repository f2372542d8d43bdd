//! Finding objects.

use bem_arguments::{Group, given, number, page_size};
use bem_document::{Document, FieldKind, Object, class_name, clipped, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::{brief, identity, whole};
use crate::replies::{holds, merged, page};
use crate::{Query, Result};

const MAX_LISTED: usize = 200;
const MAX_MATCHES: usize = 100;

pub fn name_holds(object: Object, part: Option<&str>) -> bool {
    part.is_none_or(|part| {
        holds(&object.name().unwrap_or_else(|| object.first_value()), part.trim())
    })
}

/// List the objects of one type in the order of the file, with their required fields or all.
///
/// In short: List the objects of one type, with their fields.
///
/// Topics: show every, all, IDF class.
#[derive(Deserialize, JsonSchema)]
pub struct ListObjects {
    /// As Zone or OS:Space.
    object_type: String,
    /// Up to 200.
    #[serde(default = "number::<50>")]
    limit: usize,
    #[serde(default)]
    offset: usize,
    /// Give every field, and repeating groups such as vertices.
    ///
    /// In short: Vertices too.
    #[serde(default)]
    include_all_fields: bool,
    name_contains: Option<String>,
}

crate::register_query!(ListObjects);

impl Query for ListObjects {
    const NAME: &str = "list_objects";
    const GROUP: Group = Group::Objects;

    fn read(self, document: &Document) -> Result<Value> {
        let (type_name, part) = (document.find_type(&self.object_type)?, given(self.name_contains));
        let matching =
            || document.of_type(&type_name).filter(|object| name_holds(*object, part.as_deref()));
        let total = if part.is_none() { document.count(&type_name) } else { matching().count() };
        let listed = matching().skip(self.offset).take(page_size(self.limit).min(MAX_LISTED));
        let objects: Vec<_> =
            listed.map(if self.include_all_fields { whole } else { brief }).collect();
        Ok(merged(
            json!({ "object_type": type_name, "total": total, "returned": objects.len() }),
            Value::from_iter([("objects", objects)]),
        ))
    }
}

/// List the names and handles of one type's objects, sorted by name, or their values too.
///
/// In short: List the names and handles of one type's objects.
///
/// Topics: show every, all, OpenStudio class, schedules, constructions, space types, stories.
#[derive(Deserialize, JsonSchema)]
pub struct ListModelObjects {
    /// As CoilHeatingGas, OS:Coil:Heating:Gas or OS_Coil_Heating_Gas; for an IDF, as
    /// Coil:Heating:Fuel.
    ///
    /// In short: As CoilHeatingGas or OS:Space.
    object_type: String,
    name_contains: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    include_values: bool,
}

crate::register_query!(ListModelObjects);

impl Query for ListModelObjects {
    const NAME: &str = "list_model_objects";
    const GROUP: Group = Group::Objects;

    fn read(self, document: &Document) -> Result<Value> {
        let (type_name, part) = (document.find_type(&self.object_type)?, given(self.name_contains));
        let matching =
            document.of_type(&type_name).filter(|object| name_holds(*object, part.as_deref()));
        let mut named: Vec<_> = matching.map(|object| (object.name(), object.id)).collect();
        named.sort_unstable();
        let listed = named.iter().skip(self.offset).take(page_size(self.max_results)).map(|(name, id)| {
                let object = document.object(*id);
                let keys = json!({ "handle": object.handle(), "name": name.as_deref().unwrap_or_default() });
                if self.include_values { merged(keys, whole(object)) } else { keys }
            });
        Ok(merged(
            json!({ "type": class_name(&type_name) }),
            page("objects", listed.collect(), named.len()),
        ))
    }
}

/// Find objects whose name, or any text field, holds the query in any letter case. Names come
/// first.
///
/// In short: Find objects by text in their name or fields.
///
/// Topics: look for anything named, called, mentions, containing, locate, where is it used, grep.
#[derive(Deserialize, JsonSchema)]
pub struct SearchObjects {
    /// Part of a name or of a value.
    query: String,
    object_type: Option<String>,
    /// Up to 100.
    #[serde(default = "number::<20>")]
    limit: usize,
}

crate::register_query!(SearchObjects);

impl Query for SearchObjects {
    const NAME: &str = "search_objects";
    const GROUP: Group = Group::Objects;

    fn read(self, document: &Document) -> Result<Value> {
        let (query, limit) = (self.query.trim(), page_size(self.limit).min(MAX_MATCHES));
        if query.is_empty() {
            reject!("query is empty. Give part of a name; list_objects lists a whole type.");
        }
        let type_name =
            given(self.object_type).map(|name| document.find_type(&name)).transpose()?;
        let objects = || -> Box<dyn Iterator<Item = Object>> {
            match &type_name {
                Some(type_name) => Box::new(document.of_type(type_name)),
                None => Box::new(document.objects()),
            }
        };
        let is_named = |object: &Object| object.name().is_some_and(|name| holds(&name, query));
        let in_a_field = |object: Object| {
            let known = object.object_type();
            let has_text_groups = known
                .is_none_or(|known| known.group.iter().any(|field| field.kind == FieldKind::Text));
            let end =
                known.filter(|_| !has_text_groups).map_or(usize::MAX, |known| known.fields.len());
            let is_text =
                |at: &usize| object.field_at(*at).is_none_or(|field| field.kind == FieldKind::Text);
            let at = (0..object.value_count().min(end))
                .filter(is_text)
                .find(|&at| holds(&object.shown(at), query))?;
            (!is_named(&object)).then(|| {
                merged(identity(object), json!({ "field": known.map(|known| known.key_at(at)) }))
            })
        };
        let all = objects().filter(is_named).map(identity).chain(objects().filter_map(in_a_field));
        let mut matches: Vec<_> = all.take(limit + 1).collect();
        let truncated = matches.len() > limit;
        matches.truncate(limit);
        Ok(
            json!({ "query": clipped(query, 200), "count": matches.len(), "truncated": truncated, "matches": matches }),
        )
    }
}
