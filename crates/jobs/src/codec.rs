//! Versioned bincode: one version byte, then the value.
//!
//! Bincode does not describe itself. A [`Wire`] type must therefore avoid serde's `flatten`,
//! `untagged`, `tag` and `skip_serializing_if`, and `serde_json::Value`; most of these encode and
//! then fail to decode. Carry free-form JSON as a string.

use std::any::type_name;

use bincode::config::{self, Config};
use bincode::error::DecodeError;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The largest encoded value. Anything bigger belongs in the blob store.
pub const MAX_BYTES: usize = 8 << 20;

/// Bincode counts decoded sizes, and a one-byte varint decodes to as many as sixteen bytes.
const MAX_DECODED_BYTES: usize = 16 * MAX_BYTES;

/// A type that travels between processes.
pub trait Wire: Serialize + DeserializeOwned {
    /// Raise this with any change to the fields or variants of the type or of a type within it.
    const VERSION: u8;
}

#[derive(Debug, thiserror::Error)]
pub enum CodecError {
    #[error(
        "the {what} takes {size} bytes and the limit is {MAX_BYTES}; send bulk data as a file instead"
    )]
    TooLarge { what: &'static str, size: usize },
    #[error(
        "the {what} has format version {found} and this program reads version {expected}; \
         run the same release of bem-mcp on the frontend and on every worker"
    )]
    UnknownVersion { what: &'static str, found: u8, expected: u8 },
    #[error("the {what} is damaged ({cause}); submit the job again")]
    Damaged { what: &'static str, cause: String },
    #[error("the {what} cannot be encoded: {cause}")]
    Unencodable { what: &'static str, cause: String },
}

pub fn encode<T: Wire>(value: &T) -> Result<Vec<u8>, CodecError> {
    let mut bytes = vec![T::VERSION];
    bincode::serde::encode_into_std_write(value, &mut bytes, format())
        .map_err(|error| CodecError::Unencodable { what: name::<T>(), cause: error.to_string() })?;
    check_size::<T>(&bytes)?;
    Ok(bytes)
}

pub fn decode<T: Wire>(bytes: &[u8]) -> Result<T, CodecError> {
    let what = name::<T>();
    let damaged = |cause: String| CodecError::Damaged { what, cause };
    check_size::<T>(bytes)?;
    let (&found, body) = bytes.split_first().ok_or_else(|| damaged("it is empty".into()))?;
    if found != T::VERSION {
        return Err(CodecError::UnknownVersion { what, found, expected: T::VERSION });
    }
    match bincode::serde::decode_from_slice(body, format()) {
        Ok((value, used)) if used == body.len() => Ok(value),
        Ok((_, used)) => Err(damaged(format!("{} bytes follow its end", body.len() - used))),
        Err(DecodeError::UnexpectedEnd { .. }) => Err(damaged("it ends too soon".into())),
        Err(error) => Err(damaged(error.to_string())),
    }
}

fn format() -> impl Config {
    config::standard().with_limit::<MAX_DECODED_BYTES>()
}

fn check_size<T>(bytes: &[u8]) -> Result<(), CodecError> {
    match bytes.len() {
        ..=MAX_BYTES => Ok(()),
        size => Err(CodecError::TooLarge { what: name::<T>(), size }),
    }
}

fn name<T>() -> &'static str {
    type_name::<T>().rsplit("::").next().unwrap_or_default()
}
