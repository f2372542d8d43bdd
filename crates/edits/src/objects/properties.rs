//! An object's fields under the names that the SDK gives them.

use bem_arguments::{Effect, Group, given};
use bem_document::{
    Document, Field, FieldKind, Format, Object, ObjectId, Rejected, UnknownNames, class_name,
    clipped, reject,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::replies::groups;
use super::update::set_fields;
use crate::replies::{merged, with};
use crate::{Changed, Edit, Query, Result, Tables};

/// Of a type with more fields, those after the last value are left out.
const MANY_FIELDS: usize = 45;

fn setter(field: &Field) -> String {
    let mut name = field.getter();
    name.get_mut(..1).map(str::make_ascii_uppercase);
    format!("set{name}")
}

/// A blank field reads as its default.
fn value_at(object: Object, position: usize) -> Value {
    let value = Some(object.shown_or_default(position)).filter(|value| !value.is_empty());
    value.zip(object.field_at(position)).map(|(value, field)| field.typed(&value)).into()
}

fn shown_fields(object: Object<'_>) -> impl Iterator<Item = (usize, &Field)> {
    let fields = object.object_type().into_iter().flat_map(|known| known.fields.iter().enumerate());
    fields
        .take(object.value_count().max(MANY_FIELDS))
        .filter(|(_, field)| field.kind != FieldKind::Handle && !field.is_port())
}

fn chosen(
    document: &Document,
    type_name: &str,
    name: Option<String>,
    handle: Option<String>,
) -> Result<ObjectId> {
    let named = given(handle).or(given(name));
    if named.is_none() && document.count(&document.find_type(type_name)?) > 1 {
        reject!("object_name or object_handle is required. list_model_objects gives both.");
    }
    Ok(document.find(Some(type_name), &named.unwrap_or_default())?.id)
}

/// Read all of one object's fields, with units and defaults filled in, and a load's definition.
///
/// In short: Read all of one object's fields, with units.
///
/// Topics: properties, settings, attributes, raw values, inspect, inputs on.
#[derive(Deserialize, JsonSchema)]
pub struct GetObjectFields {
    /// As CoilHeatingGas or OS:Coil:Heating:Gas; for an IDF, as Coil:Heating:Fuel.
    ///
    /// In short: As OS:Space or Zone.
    object_type: String,
    /// Give this or object_handle, unless the model has only one of the type.
    ///
    /// In short: Or object_handle.
    object_name: Option<String>,
    /// Or object_name.
    object_handle: Option<String>,
    /// Pass over so many repeating groups, such as vertices.
    ///
    /// In short: Groups to skip.
    #[serde(default)]
    group_offset: usize,
}

crate::register_query!(GetObjectFields);

impl Query for GetObjectFields {
    const NAME: &str = "get_object_fields";
    const GROUP: Group = Group::Objects;

    fn read(self, document: &Document) -> Result<Value> {
        let object = document.object(chosen(
            document,
            &self.object_type,
            self.object_name,
            self.object_handle,
        )?);
        let mut properties = Map::new();
        for (at, field) in shown_fields(object) {
            let second = field.second_getter().filter(|_| document.format() == Format::Osm);
            for name in [field.getter()].into_iter().chain(second.map(Into::into)) {
                properties.entry(name).or_insert_with(|| property(object, at, field));
            }
        }
        let reply = json!({
            "type": class_name(&object.type_name()),
            "name": object.name(),
            "handle": object.handle(),
            "properties": properties,
            "setters": shown_fields(object).map(|(_, field)| setter(field)).collect::<Vec<_>>(),
        });
        Ok(merged(reply, groups(object, self.group_offset)))
    }
}

fn property(object: Object, position: usize, field: &Field) -> Value {
    let target = object.target_at(position).filter(|_| !field.refers_to.is_empty());
    if let Some(definition) = target.filter(|target| target.type_name().ends_with(":Definition")) {
        let values: Value = shown_fields(definition)
            .map(|(at, field)| (field.getter(), value_at(definition, at)))
            .collect();
        return json!({ "value": values, "type": class_name(&definition.type_name()) });
    }
    let kind = match (target, field.kind) {
        (Some(target), _) => class_name(&target.type_name()),
        (None, FieldKind::Number) => if field.is_whole { "int" } else { "float" }.into(),
        (None, _) => "str".into(),
    };
    let units = field.units.as_ref().map(|units| json!({ "unit": units }));
    merged(json!({ "value": value_at(object, position), "type": kind }), units.unwrap_or_default())
}

/// Set one field of one object, in SI units.
///
/// The value is checked against the schema.
///
/// Topics: edit, change, modify value, attribute.
#[derive(Deserialize, JsonSchema)]
pub struct SetObjectProperty {
    /// As CoilHeatingGas or OS:Coil:Heating:Gas; for an IDF, as Coil:Heating:Fuel.
    ///
    /// In short: As OS:Space or Zone.
    object_type: String,
    /// A property or a setter from get_object_fields, or the field's name.
    ///
    /// In short: As get_object_fields gives it.
    property_name: String,
    /// A number, text, true or false, Autosize, or another object's name. Empty text clears the
    /// field.
    ///
    /// In short: Empty clears it.
    value: String,
    /// Give this or object_handle, unless the model has only one of the type.
    ///
    /// In short: Or object_handle.
    object_name: Option<String>,
    /// Or object_name.
    object_handle: Option<String>,
}

crate::register_edit!(SetObjectProperty);

impl Edit for SetObjectProperty {
    const NAME: &str = "set_object_property";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let id = chosen(document, &self.object_type, self.object_name, self.object_handle)?;
        let schema = document.schema().clone();
        let known = schema.find(&document.object(id).type_name())?;
        let asked = self.property_name.trim();
        let without_set = asked.strip_prefix("set").and_then(|rest| known.find_field(rest).ok());
        let position = known
            .find_field(asked)
            .or_else(|refusal| without_set.ok_or(refusal))
            .map_err(|Rejected(why)| {
                Rejected(format!(
                    "No setter for {:?}. {}",
                    clipped(asked, 100),
                    why.trim_start_matches("Validation failed: ")
                ))
            })?;
        let (key, old) = (known.key_at(position), value_at(document.object(id), position));
        let warnings = set_fields(
            document,
            id,
            Map::from_iter([(key.clone(), self.value.into())]),
            UnknownNames::Refuse,
        )?;
        let object = document.object(id);
        let reply = json!({
            "type": class_name(&known.name),
            "name": object.name().unwrap_or_default(),
            "setter_method": known.field_at(position).map(setter),
            "old_value": old,
            "new_value": value_at(object, position),
            "unit": known.field_at(position).and_then(|field| field.units.as_ref()),
        });
        Ok((format!("Set {key} of {object}"), with("warnings", warnings, reply)))
    }
}
