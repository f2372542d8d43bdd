//! OSM, IDF and epJSON as one object store.
//!
//! A [`Document`] is a list of typed objects whose values stand in field order. It keeps the bytes
//! it was read from, so whatever is not edited is written back as it came. A [`Schema`] gives the
//! fields their names, limits and links. Nothing here knows what an object means.
//!
//! ```text
//! edit, diff, validate      what a caller asks for, checked against the schema
//! references, history       what points at what; transactions
//! document, object, index   the store
//! idf, epjson               bytes in and out
//! words, numbers, units     names, rounding and units, for every crate above
//! ```

mod diff;
mod document;
mod edit;
mod epjson;
mod error;
mod format;
mod history;
mod idf;
mod index;
mod numbers;
mod object;
mod references;
mod schema;
mod source;
mod text;
pub mod units;
mod validate;
mod version;
mod words;

pub use diff::{Difference, FieldChange, diff};
pub use document::{Document, MAX_MODEL_BYTES, ObjectId};
pub use edit::{Fields, Renamed, UnknownNames};
pub use error::{Error, Rejected};
pub use format::Format;
pub use history::{Change, Row};
pub use numbers::{extremes, rounded, significant, without_noise};
pub use object::Object;
pub use references::Reference;
pub use schema::{Field, FieldKind, Heading, Limit, LooseLink, ObjectType, Schema, class_name};
pub use text::{BYTE_ORDER_MARK, number, text};
pub use validate::{Fault, Finding, validate};
pub use version::Version;
pub use words::{clipped, did_you_mean, same_letters};
