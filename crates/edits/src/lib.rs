//! The tools that need nothing but a model: edits, and the queries whose replies they share.
//!
//! The frontend serves each as a tool, and a worker applies the edits to a study's variants.
//!
//! ```text
//! catalogue                            every tool, by name
//! objects, building, contents, hvac    the tools, each a thin layer on `bem_building` or `bem_hvac`
//! declaration                          what a tool states of itself, and how one is run
//! replies                              what replies are made of
//! ```
//!
//! To add one, implement [`Edit`] or [`Query`] and register it, as CONTRIBUTING.md shows.

pub mod building;
mod catalogue;
mod contents;
mod declaration;
pub mod hvac;
pub mod objects;
pub mod replies;

pub use bem_retrofit::Tables;

pub use self::catalogue::{CATALOGUE, find};
use self::catalogue::{register_edit, register_query};
pub use self::declaration::{Changed, Edit, Entry, Query, Refusal};

type Result<T, E = bem_document::Rejected> = std::result::Result<T, E>;
