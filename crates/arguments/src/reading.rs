//! From a caller's JSON to the type that declares it.

use bem_document::{Rejected, clipped};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A refusal names the place of the value, such as `floor_vertices[1][0]`.
pub fn read<T: DeserializeOwned>(given: impl Into<Value>) -> Result<T, Rejected> {
    serde_path_to_error::deserialize(given.into()).map_err(refusal)
}

fn refusal(error: serde_path_to_error::Error<serde_json::Error>) -> Rejected {
    let (path, why) = (error.path(), error.inner().to_string());
    let place = path.iter().next().map(|_| clipped(&path.to_string(), 200));
    let mismatch = why.strip_prefix("invalid type: ").or(why.strip_prefix("invalid value: "));
    Rejected(match (place, mismatch.and_then(|it| it.rsplit_once(", expected "))) {
        (place, Some((found, wanted))) => {
            let place = place.as_deref().unwrap_or("it");
            format!("{place} must be {}, not {}.", in_words(wanted), in_words(found))
        }
        (Some(place), None) => format!("In {place}: {}.", clipped(&why, 400)),
        (None, None) => format!("{}.", clipped(&why, 400)),
    })
}

/// Serde speaks of Rust's types.
fn in_words(kind: &str) -> String {
    let words = match kind {
        "f32" | "f64" => "a number",
        "i8" | "i16" | "i32" | "i64" => "a whole number",
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" | "u64" | "usize" => "a whole number from 0",
        "a boolean" => "true or false",
        "a string" => "text",
        "a sequence" | "sequence" => "a list",
        "a map" | "map" => "an object",
        _ if kind.starts_with("struct ") => "an object",
        _ => {
            let labels = ["string ", "integer ", "floating point ", "boolean "];
            let value = labels.iter().find_map(|label| kind.strip_prefix(label));
            value.map_or(kind, |value| value.trim_matches('`'))
        }
    };
    clipped(words, 100)
}
