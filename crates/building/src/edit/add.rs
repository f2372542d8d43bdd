//! Objects as the building tools make them: checked, complete, and under a name that is free.

use bem_document::{Document, ObjectId, Rejected, UnknownNames};
use serde_json::Value as Json;

use super::complete;
use crate::methods::follow_method;

/// `fields` is a JSON object. A name that is taken gets a number, as in the SDK.
pub fn add(
    model: &mut Document,
    type_name: &str,
    name: &str,
    fields: Json,
) -> Result<ObjectId, Rejected> {
    // The index never forgets, so a passing name that thousands have had would be slow to look up.
    let is_named = !name.trim().is_empty();
    let needs_no_check = is_named && model.schema().get(type_name).is_some_and(|it| !it.is_unique);
    let id = if needs_no_check { model.add(type_name)? } else { model.create(type_name, "")? };
    if is_named {
        model.rename(id, &model.free_name(id, name.trim()))?;
    }
    set(model, id, fields)?;
    complete(model, id)?;
    model.check_complete(id)?;
    Ok(id)
}

/// Sets the fields of a JSON object; null clears one. A user's own choice of fields, which may hold
/// a name or a boundary, goes through [`super::update`].
pub fn set(model: &mut Document, id: ObjectId, fields: Json) -> Result<(), Rejected> {
    let Json::Object(fields) = fields else { return Ok(()) };
    model.assign(id, &fields, UnknownNames::Refuse)?;
    follow_method(model, id, &fields).map(drop)
}

/// What a link to an OSM's object holds.
pub fn handle(model: &Document, id: ObjectId) -> String {
    model.object(id).handle().into_owned()
}
