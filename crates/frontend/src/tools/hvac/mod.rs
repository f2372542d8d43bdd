//! Tools for loops, systems and their equipment. Each is a thin handler on `bem_hvac`.

pub(super) mod air_edits;
pub(super) mod baseline;
pub(super) mod decoupled;
mod edits;
mod flow_paths;
pub(super) mod plant_edits;
pub(super) mod properties;
pub(super) mod query;
pub(super) mod terminals;
pub(super) mod zone_edits;
pub(super) mod zone_query;
