//! OSM, IDF and epJSON as one object store.
//!
//! A [`Document`] is a list of typed objects whose values stand in field order. It keeps the bytes
//! it was read from, so whatever is not edited is written back as it came. A [`Schema`] gives the
//! fields their names. Nothing here knows what an object means.

mod document;
mod epjson;
mod error;
mod idf;
mod schema;
mod text;
mod version;

pub use document::{Document, Format, MAX_MODEL_BYTES, Object, ObjectId};
pub use error::Error;
pub use schema::{Field, FieldKind, ObjectType, Schema};
pub use text::{BYTE_ORDER_MARK, text};
pub use version::Version;
