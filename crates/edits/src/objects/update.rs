//! Changing one object.

use bem_arguments::{Effect, Group, either, given};
use bem_document::{Document, Fields, ObjectId, UnknownNames, class_name, clipped, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::replies::whole;
use crate::replies::with;
use crate::{Changed, Edit, Result, Tables};

/// `bem_building::update`, to which an object can be sent back as a tool gave it.
pub(super) fn set_fields(
    document: &mut Document,
    id: ObjectId,
    mut fields: Fields,
    unknown_names: UnknownNames,
) -> Result<Vec<String>> {
    let object = document.object(id);
    fields.retain(|key, value| match key.as_str() {
        "object_type" if object.position(key).is_none() => {
            !value.as_str().is_some_and(|name| object.is(name))
        }
        "name" if object.position(key).is_none() => {
            value != object.name().as_deref().unwrap_or_default()
        }
        "handle" => value != &*object.handle(),
        "model" | "revision" | "ok" | "warnings" => object.position(key).is_some(),
        _ => true,
    });
    bem_building::update(document, id, fields, unknown_names)
}

/// Set fields of one object, in SI units, and get it back.
///
/// Every value is checked against the schema, and if one fails none is set.
///
/// Topics: edit, change, modify value, thickness, north axis, rotate, multiplier, insulation
/// thickness.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateObject {
    /// As Material.
    object_type: String,
    /// Its name or handle. Empty for the only one of its type.
    ///
    /// In short: Or a handle.
    name: String,
    /// Values by field name; null clears one. Repeating groups go whole, as a list, or one by one,
    /// as "vertices[0].vertex_x_coordinate".
    ///
    /// In short: By field name; null clears one.
    fields: Fields,
}

crate::register_edit!(UpdateObject);

impl Edit for UpdateObject {
    const NAME: &str = "update_object";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let id = document.find(Some(&self.object_type), &self.name)?.id;
        let keys = clipped(&self.fields.keys().cloned().collect::<Vec<_>>().join(", "), 150);
        let mut warnings = set_fields(document, id, self.fields, UnknownNames::Allow)?;
        warnings.extend(document.unknown_names(id, true));
        let object = document.object(id);
        Ok((format!("Set {keys} of {object}"), with("warnings", warnings, whole(object))))
    }
}

/// Rename an object, and follow every reference to it: fields, output keys, meters and EMS
/// programs.
///
/// In short: Rename an object, and follow every reference to it.
///
/// Topics: call it, new name, relabel, call the zone, space or system something else, instead, from
/// now on.
#[derive(Deserialize, JsonSchema)]
pub struct RenameObject {
    /// Or object_name.
    old_name: Option<String>,
    /// Or old_name.
    object_name: Option<String>,
    /// Up to 100 characters, with no comma, semicolon or !.
    ///
    /// In short: Up to 100 characters.
    new_name: String,
    /// If the name is ambiguous.
    object_type: Option<String>,
}

crate::register_edit!(RenameObject);

impl Edit for RenameObject {
    const NAME: &str = "rename_object";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        // One peer's clients expect a name that is taken to get a number.
        let numbers_a_taken_name = given(self.old_name.clone()).is_none();
        let Some(name) = either(["old_name", "object_name"], [self.old_name, self.object_name])?
        else {
            reject!("old_name (or object_name) is required: the object's name now.");
        };
        let object = document.find(given(self.object_type).as_deref(), &name)?;
        let (id, before, old_name) =
            (object.id, object.to_string(), object.name().map(String::from));
        let wanted = self.new_name.trim();
        let new_name =
            if numbers_a_taken_name { document.free_name(id, wanted) } else { wanted.into() };
        let mut renamed = bem_building::rename(document, id, &new_name)?;
        renamed.warnings.extend(
            (new_name != wanted).then(|| format!("{wanted:?} already exists, so it got a number.")),
        );
        let type_name = document.object(id).type_name();
        let reply = json!({
            "status": "renamed",
            "object_type": type_name,
            "type": class_name(&type_name),
            "old_name": old_name,
            "new_name": new_name,
            "references_updated": renamed.references,
        });
        Ok((format!("Renamed {before} to {new_name:?}"), with("warnings", renamed.warnings, reply)))
    }
}
