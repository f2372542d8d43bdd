//! What replies are made of.

use serde::Serialize;
use serde_json::{Value, json};

/// What a list may take of a reply, where no peer's default asks for more.
pub const LIST_BYTES: usize = 8000;
const BY_FREQUENCY: &[u8] = b" etaoinsrlhcdumfpgwybvkzxjq";

/// Where `text` first has `part`, whatever the case of their ASCII letters.
pub fn place_of(part: &str, text: &str) -> Option<usize> {
    let (part, text) = (part.as_bytes(), text.as_bytes());
    // Its rarest letter makes the fewest false starts. A short text is not worth the search for it.
    let rarity = |byte: &u8| memchr::memchr(byte.to_ascii_lowercase(), BY_FREQUENCY);
    let letters = part.iter().enumerate().take(1 + text.len() / 64);
    let rarest = letters.max_by_key(|(_, byte)| rarity(byte).unwrap_or(usize::MAX));
    let Some((offset, letter)) = rarest else { return Some(0) };
    let (lower, upper) = (letter.to_ascii_lowercase(), letter.to_ascii_uppercase());
    memchr::memchr2_iter(lower, upper, text.get(offset..)?).find(|&start| {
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

#[cfg(test)]
mod tests {
    use super::place_of;

    #[test]
    fn a_part_is_found_where_it_first_is_in_a_text_of_any_length() {
        for filler in [0, 1, 40] {
            let text = format!("Zo {}aZONE zone", "ozz é ".repeat(filler));
            for part in ["", "zo", "azone", "ne z", "é", "zone", "zones", "q"] {
                assert_eq!(place_of(part, &text), text.to_ascii_lowercase().find(part), "{part}");
            }
        }
    }
}
