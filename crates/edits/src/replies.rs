//! What replies are made of.

use serde::Serialize;
use serde_json::{Value, json};

/// What a list may take of a reply, where no peer's default asks for more.
pub const LIST_BYTES: usize = 8000;

/// Where `text` first has `part`, whatever the case of their ASCII letters.
pub fn place_of(part: &str, text: &str) -> Option<usize> {
    let (part, text) = (part.as_bytes(), text.as_bytes());
    let Some(first) = part.first() else { return Some(0) };
    let mut starts =
        memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text);
    starts.find(|&start| {
        text.get(start..start + part.len()).is_some_and(|there| there.eq_ignore_ascii_case(part))
    })
}

pub fn holds(text: &str, part: &str) -> bool {
    place_of(part, text).is_some()
}

/// The leading items whose JSON fits in `bytes`; the first one always does.
pub fn fitting<T: Serialize>(items: &[T], mut bytes: usize) -> &[T] {
    let fits = |item: &&T| {
        let size = serde_json::to_vec(item).map_or(0, |json| json.len() + 1);
        bytes.checked_sub(size).map(|left| bytes = left).is_some()
    };
    &items[..items.iter().take_while(fits).count().max(1).min(items.len())]
}

/// The keys of two objects, in order.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

/// A list under `key`, which says so if it is only part of `available`.
pub fn page(key: &str, items: Vec<Value>, available: usize) -> Value {
    let more = (items.len() < available)
        .then(|| json!({ "total_available": available, "truncated": true }));
    merged(json!({ "count": items.len(), key: items }), more.unwrap_or_default())
}

/// Adds a list of messages, unless it is empty.
pub fn with(key: &str, messages: Vec<String>, mut reply: Value) -> Value {
    if !messages.is_empty() {
        reply[key] = json!(fitting(&messages, LIST_BYTES / 3));
    }
    reply
}
