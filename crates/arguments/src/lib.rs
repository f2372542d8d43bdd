//! Tools and retrofits are declared as types: the fields are the arguments, and the doc comments
//! describe them. This gives such a type's schema, and checks a caller's arguments against it.

mod kinds;
mod reading;
mod signature;
mod values;

use bem_document::{Rejected, clipped, did_you_mean, reject};
use serde_json::{Map, Value, json};

pub use self::kinds::{Effect, Group};
pub use self::reading::read;
pub use self::signature::{Signature, full};
pub use self::values::{either, given, number, page_size, yes};

const OTHER_NAMES_TOLD: usize = 4;

/// Hosts send numbers and booleans as strings too, choices in any letter case, and a name for a list
/// of one.
pub fn check(
    tool: &str,
    schema: &Map<String, Value>,
    given: Map<String, Value>,
) -> Result<Map<String, Value>, Rejected> {
    check_names(tool, schema, &given)?;
    let mut checked = Map::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let property = &schema["properties"][&name];
        // A list or an object can be large, so it is passed on and not copied.
        if has_shape(property, &value) {
            checked.insert(name, value);
            continue;
        }
        let value = coerce(property, &value).ok_or_else(|| {
            Rejected(format!(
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
        let meaning = full(&schema["properties"][missing]["description"]);
        reject!(
            "{}",
            format!("{tool} is missing the required argument {missing}. {meaning}").trim()
        );
    }
    Ok(checked)
}

/// Several wrong names are told at once, so that one more call is enough.
fn check_names(
    tool: &str,
    schema: &Map<String, Value>,
    given: &Map<String, Value>,
) -> Result<(), Rejected> {
    let is_unknown = |(name, value): &(&String, &Value)| {
        !value.is_null() && schema["properties"].get(name).is_none()
    };
    let mut unknown = given.iter().filter(is_unknown).map(|(name, _)| name);
    let Some(first) = unknown.next() else { return Ok(()) };
    let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let known: Vec<&str> = known.map(String::as_str).collect();
    let told = |name: &str| format!("{:?}.{}", clipped(name, 80), did_you_mean(name, &known));
    let others = unknown.take(OTHER_NAMES_TOLD).map(|name| format!(" Nor has it {}", told(name)));
    reject!(
        "{tool} has no argument {}{} Its arguments are [{}].",
        told(first),
        others.collect::<String>(),
        known.join(", ")
    );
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
        "array" if property["items"]["type"] == "string" && !text.trim_start().starts_with('[') => {
            Some(Some(text).filter(|only| !only.trim().is_empty()).into_iter().collect())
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
