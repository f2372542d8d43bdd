//! Fields as a user sets them, on any object.

use bem_document::{Document, Fields, ObjectId, Rejected, UnknownNames, reject};

use super::rename;
use crate::shaping::NewBoundary;
use crate::{contradiction, follow_method};

/// `Document::assign`, with what follows for a building: a new name is followed into the names
/// that the engine derives, a load's method follows its value, and a surface's other side follows
/// its condition. Returns warnings.
pub fn update(
    model: &mut Document,
    id: ObjectId,
    mut fields: Fields,
    unknown_names: UnknownNames,
) -> Result<Vec<String>, Rejected> {
    let object = model.object(id);
    let (mut warnings, was_sound) = (Vec::new(), contradiction(object).is_none());
    let is_own_name = |key: &str| {
        let known = object.object_type();
        known.is_some_and(|known| {
            known
                .find_field(key)
                .is_ok_and(|at| known.name_at == Some(at) && !known.fields[at].is_link())
        })
    };
    let new_name =
        fields.iter().find(|(key, _)| is_own_name(key)).and_then(|(_, name)| name.as_str());
    if let Some(name) = new_name.filter(|name| object.name().is_some_and(|old| old != name.trim()))
    {
        warnings = rename(model, id, name)?.warnings;
    }
    let boundary = NewBoundary::take(model, id, &mut fields);
    warnings.extend(model.assign(id, &fields, unknown_names)?);
    if let Some(boundary) = boundary {
        warnings.extend(boundary.apply(model, id)?);
    }
    warnings.extend(follow_method(model, id, &fields)?);
    if let Some(fault) = contradiction(model.object(id)).filter(|_| was_sound) {
        reject!("Validation failed: {} {fault}", model.object(id));
    }
    Ok(warnings)
}
