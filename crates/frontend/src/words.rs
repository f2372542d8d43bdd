//! Small helpers for messages and replies.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub use bem_document::{clipped, did_you_mean, rounded};
pub use bem_edits::replies::{fitting, holds, merged, place_of};

pub fn shown(path: &Path) -> String {
    path.display().to_string()
}

pub fn file_name(path: &Path) -> String {
    shown(path.file_name().unwrap_or_default().as_ref())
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
