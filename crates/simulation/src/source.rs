//! A model's bytes, before they are parsed.

use std::borrow::Cow;

use bem_document::{BYTE_ORDER_MARK, text};

/// UTF-8 with line feeds and no byte-order mark. EnergyPlus refuses a Latin-1 name, and the SDK on
/// Linux cannot load a file with Windows line ends.
pub fn as_the_engines_read(source: Vec<u8>) -> Vec<u8> {
    match text(source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&source)) {
        Cow::Borrowed(plain) if plain.len() == source.len() && !plain.contains('\r') => source,
        other => other.replace("\r\n", "\n").replace('\r', "\n").into(),
    }
}
