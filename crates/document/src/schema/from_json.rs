//! Reads the JSON schema that EnergyPlus publishes.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Field, FieldKind, ObjectType};

#[derive(Deserialize)]
struct Root {
    properties: BTreeMap<String, Type>,
}

#[derive(Deserialize)]
struct Type {
    /// One entry: the pattern that names match, and the object's shape.
    #[serde(rename = "patternProperties")]
    shapes: BTreeMap<String, Shape>,
    legacy_idd: Order,
}

#[derive(Deserialize)]
struct Order {
    fields: Vec<String>,
    #[serde(default)]
    extensibles: Vec<String>,
    #[serde(default)]
    extension: String,
    #[serde(default)]
    field_info: HashMap<String, Info>,
}

#[derive(Deserialize)]
struct Info {
    field_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "enum")]
    choices: Vec<Json>,
    #[serde(rename = "anyOf")]
    alternatives: Vec<Shape>,
    properties: HashMap<String, Shape>,
    items: Option<Box<Shape>>,
}

pub(super) fn object_types(json: &[u8]) -> serde_json::Result<Vec<ObjectType>> {
    let root: Root = serde_json::from_slice(json)?;
    let object_type = |(name, Type { shapes, legacy_idd: order })| {
        let shape = shapes.values().next();
        let items =
            shape.and_then(|shape| shape.properties.get(&order.extension)?.items.as_deref());
        let fields = |keys: &[String], holder: Option<&Shape>| {
            let shape_of = |key: &String| holder.and_then(|holder| holder.properties.get(key));
            keys.iter().map(|key| field(key, shape_of(key), &order)).collect()
        };
        let (fields, group) = (fields(&order.fields, shape), fields(&order.extensibles, items));
        ObjectType { name, fields, group, group_key: order.extension }
    };
    Ok(root.properties.into_iter().map(object_type).collect())
}

fn field(key: &str, shape: Option<&Shape>, order: &Order) -> Field {
    let shapes = || shape.into_iter().flat_map(|shape| shape.alternatives.iter().chain([shape]));
    let numeric = shapes().any(|shape| matches!(shape.kind.as_str(), "number" | "integer"));
    let choices = shapes().flat_map(|shape| &shape.choices).filter_map(Json::as_str);
    Field {
        key: key.into(),
        label: order.field_info.get(key).map_or(key, |info| &info.field_name).into(),
        kind: if numeric { FieldKind::Number } else { FieldKind::Text },
        choices: choices.filter(|choice| !choice.is_empty()).map(Into::into).collect(),
    }
}
