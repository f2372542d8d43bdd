//! The notation in which the interfaces give the shape of a reply.

use crate::fixtures::*;

/// The first place where a value lacks the shape.
pub fn mismatch(value: &Value, shape: &Value, place: &str) -> Option<String> {
    let unlike = || Some(format!("{place} is {value}, not {shape}"));
    match (shape, value) {
        (Value::Object(keys), _) if keys.contains_key("$or") => list(&shape["$or"])
            .iter()
            .map(|shape| mismatch(value, shape, place))
            .reduce(|first, next| next.and(first))?,
        (Value::Object(keys), Value::Object(members)) => keys.iter().find_map(|(key, shape)| {
            let place = format!("{place}.{key}");
            match value.get(key.trim_end_matches('?')) {
                _ if key == "*" => members
                    .iter()
                    .filter(|(own, _)| !keys.contains_key(*own))
                    .find_map(|(_, value)| mismatch(value, shape, &place)),
                Some(value) => mismatch(value, shape, &place),
                None => (!key.ends_with('?')).then(|| format!("{place} is missing")),
            }
        }),
        (Value::Array(shapes), Value::Array(items)) => {
            items.iter().find_map(|item| mismatch(item, &shapes[0], place))
        }
        (Value::String(kinds), _) => {
            let is = |kind: &str| match kind {
                "str" => value.is_string(),
                "int" => value.is_i64(),
                "num" => value.is_number(),
                "bool" => value.is_boolean(),
                "object" => value.is_object(),
                "null" => value.is_null(),
                other => other == "any",
            };
            unlike().filter(|_| !kinds.split('|').any(is))
        }
        _ => unlike(),
    }
}

/// The keys of a shape that none of these values has, and whose shape is therefore untested.
pub fn unseen(values: &[&Value], shape: &Value, place: &str) -> Vec<String> {
    match shape {
        Value::Object(keys) if keys.contains_key("$or") => {
            let structures = list(&shape["$or"]).iter().filter(|it| !it.is_string());
            let found = structures.map(|shape| unseen(values, shape, place));
            found.min_by_key(Vec::len).unwrap_or_default()
        }
        Value::Object(keys) => {
            let of_key = |(key, shape): (&String, &Value)| {
                let (key, objects) = (key.trim_end_matches('?'), values.iter());
                let members = objects.filter_map(|it| it.as_object()).flatten();
                let own = members.filter(|(own, _)| key == "*" || *own == key);
                let (own, place): (Vec<_>, _) =
                    (own.map(|(_, it)| it).collect(), format!("{place}.{key}"));
                match own.is_empty() && key != "*" {
                    true => vec![place],
                    false => unseen(&own, shape, &place),
                }
            };
            keys.iter().flat_map(of_key).collect()
        }
        Value::Array(shapes) => {
            let items: Vec<_> = values.iter().filter_map(|it| it.as_array()).flatten().collect();
            unseen(&items, &shapes[0], place)
        }
        _ => Vec::new(),
    }
}
