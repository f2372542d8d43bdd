//! Small helpers for messages and replies.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::Value;

/// ` Did you mean a or b?`, or nothing if no name is close.
pub fn did_you_mean<S: AsRef<str>>(wrong: &str, names: impl IntoIterator<Item = S>) -> String {
    let wrong = clipped(wrong, 200).to_lowercase();
    let likeness = |name: &S| strsim::sorensen_dice(&wrong, &name.as_ref().to_lowercase());
    let scored = names.into_iter().map(|name| (likeness(&name), name));
    let mut close: Vec<_> = scored.filter(|(score, _)| *score >= 0.5).collect();
    close.sort_by(|a, b| b.0.total_cmp(&a.0));
    let close: Vec<&str> = close.iter().take(3).map(|(_, name)| name.as_ref()).collect();
    if close.is_empty() { String::new() } else { format!(" Did you mean {}?", close.join(" or ")) }
}

/// Users' text as a message may repeat it: short, and with no control codes.
pub fn clipped(text: &str, characters: usize) -> String {
    let plain = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let cut = text.chars().nth(characters).map(|_| '…');
    plain.take(characters).chain(cut).collect()
}

pub fn shown(path: &Path) -> String {
    path.display().to_string()
}

pub fn file_name(path: &Path) -> String {
    shown(path.file_name().unwrap_or_default().as_ref())
}

/// The leading items whose JSON fits in `bytes`; the first one always does.
pub fn fitting<T: Serialize>(items: &[T], mut bytes: usize) -> &[T] {
    let fits = |item: &&T| {
        let size = serde_json::to_vec(item).map_or(0, |json| json.len() + 1);
        bytes.checked_sub(size).map(|left| bytes = left).is_some()
    };
    &items[..items.iter().take_while(fits).count().max(1).min(items.len())]
}

/// Keeps a figure's noise out of a reply.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

/// The keys of two objects, in order.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

/// Unix seconds.
pub fn now() -> f64 {
    rounded(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(), 3)
}

/// Unix seconds in ISO 8601.
pub fn timestamp(seconds: f64) -> String {
    jiff::Timestamp::from_second(seconds as i64).unwrap_or_default().to_string()
}

pub fn byte_size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}
