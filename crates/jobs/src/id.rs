//! Job ids, and the hex notation that they share with blob ids.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Names a job and its run: 32 lower-case hex digits. Ids sort by the time they were made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct JobId([u8; 16]);

impl JobId {
    /// Makes a fresh id (a UUID of version 7).
    #[expect(clippy::new_without_default, reason = "each call gives a different value")]
    pub fn new() -> Self {
        Self(Uuid::now_v7().into_bytes())
    }
}

/// Text that is not the id it was given as.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a {kind} id, which has {digits} lower-case hex digits; copy the id whole")]
pub struct InvalidId {
    text: String,
    kind: &'static str,
    digits: usize,
}

/// Accepts one spelling only, since ids also name files and keys.
pub(crate) fn parse_hex<const N: usize>(
    text: &str,
    kind: &'static str,
) -> Result<[u8; N], InvalidId> {
    let invalid = || InvalidId { text: text.chars().take(80).collect(), kind, digits: 2 * N };
    if text.len() != 2 * N || !text.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f')) {
        return Err(invalid());
    }
    let mut bytes = [0; N];
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from_str_radix(&text[2 * index..][..2], 16).map_err(|_| invalid())?;
    }
    Ok(bytes)
}

/// Gives a wrapper of a byte array its text form, which serde uses too.
macro_rules! hex_id {
    ($name:ident, $kind:literal) => {
        impl FromStr for $name {
            type Err = InvalidId;

            fn from_str(text: &str) -> Result<Self, InvalidId> {
                $crate::id::parse_hex(text, $kind).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidId;

            fn try_from(text: String) -> Result<Self, InvalidId> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }
    };
}
pub(crate) use hex_id;

hex_id!(JobId, "job");
