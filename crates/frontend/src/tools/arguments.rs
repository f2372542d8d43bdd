//! A tool's schema, and the check of a caller's arguments against it.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{Signature, Tool};
use crate::failure::{Failure, Result, refuse};
use crate::words::{clipped, did_you_mean};

pub const MODEL: &str = "model";

/// Kept to the plain subset of JSON Schema that every host accepts.
pub fn signature<T: Tool>() -> Signature {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut derived = settings.into_generator().into_root_schema_for::<T>().to_value();
    let one_line = |text: &Value| text.as_str().unwrap_or_default().replace('\n', " ");
    let mut properties = derived["properties"].as_object().cloned().unwrap_or_default();
    for property in properties.values_mut().filter_map(Value::as_object_mut) {
        // Null is taken for an argument that is left out, so no type needs to list it.
        property.retain(|key, value| key != "format" && !value.is_null());
        if let Some(Value::Array(types)) = property.get("type") {
            property["type"] = types[0].clone();
        }
        if let Some(Value::Array(choices)) = property.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        property["description"] = one_line(&property["description"]).into();
    }
    if T::ON_MODEL {
        let description = "A model's handle. Without it, the current model.";
        properties.insert(MODEL.into(), json!({ "type": "string", "description": description }));
    }
    let mut schema = Map::from_iter([
        ("type".into(), json!("object")),
        ("properties".into(), properties.into()),
    ]);
    if let required @ Value::Array(_) = derived["required"].take() {
        schema.insert("required".into(), required);
    }
    Signature { description: one_line(&derived["description"]), schema }
}

/// Hosts send numbers and booleans as strings too, and choices in any letter case.
pub fn check(
    tool: &str,
    schema: &Map<String, Value>,
    given: Map<String, Value>,
) -> Result<Map<String, Value>> {
    let mut checked = Map::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(property) = schema["properties"].get(&name) else {
            let known: Vec<&str> = schema["properties"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .map(String::as_str)
                .collect();
            refuse!(
                "{tool} has no argument {:?}.{} Its arguments are [{}].",
                clipped(&name, 80),
                did_you_mean(&name, &known),
                known.join(", ")
            );
        };
        // A list or an object can be large, so it is passed on and not copied.
        if has_shape(property, &value) {
            checked.insert(name, value);
            continue;
        }
        let value = coerce(property, &value).ok_or_else(|| {
            Failure::new(format!(
                "{name} must be {}, not {}.",
                expectation(property),
                clipped(&value.to_string(), 80)
            ))
        })?;
        checked.insert(name, value);
    }
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    if let Some(missing) =
        required.filter_map(Value::as_str).find(|name| !checked.contains_key(*name))
    {
        let meaning = schema["properties"][missing]["description"].as_str().unwrap_or_default();
        refuse!("{tool} is missing the required argument {missing}. {meaning}");
    }
    Ok(checked)
}

fn has_shape(property: &Value, value: &Value) -> bool {
    match property["type"].as_str() {
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => false,
    }
}

fn coerce(property: &Value, value: &Value) -> Option<Value> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return None,
    };
    if let Some(choices) = property["enum"].as_array() {
        let is_meant = |choice: &&Value| {
            choice.as_str().is_some_and(|choice| choice.eq_ignore_ascii_case(text.trim()))
        };
        return choices.iter().find(is_meant).cloned();
    }
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let number =
        number.filter(|number| property["minimum"].as_f64().is_none_or(|least| *number >= least));
    let number =
        number.filter(|number| property["maximum"].as_f64().is_none_or(|most| *number <= most));
    match property["type"].as_str()? {
        "integer" => {
            number.filter(|number| number.fract() == 0.0).map(|number| json!(number as i64))
        }
        // One name stands for a list of one.
        "array"
            if property["items"]["type"] == "string" && !text.trim().starts_with(['[', '{']) =>
        {
            (!text.trim().is_empty()).then(|| json!([text]))
        }
        "array" | "object" => {
            serde_json::from_str(&text).ok().filter(|value| has_shape(property, value))
        }
        "number" => number.map(Value::from),
        "boolean" => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true.into()),
            "false" | "no" | "0" => Some(false.into()),
            _ => None,
        },
        _ => Some(text.into()),
    }
}

/// What a property accepts, in words.
pub fn expectation(property: &Value) -> String {
    if let Some(choices) = property["enum"].as_array() {
        return format!(
            "one of {}",
            choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
        );
    }
    let kind = match property["type"].as_str() {
        Some("integer") => "a whole number",
        Some("number") => "a number",
        Some("array") => "a list",
        Some("object") => "an object",
        Some("boolean") => "true or false",
        _ => "text",
    };
    match (property["minimum"].as_f64(), property["maximum"].as_f64()) {
        (Some(least), Some(most)) => format!("{kind} from {least} to {most}"),
        (Some(least), None) => format!("{kind} from {least}"),
        _ => kind.into(),
    }
}
