//! Tools for loops, systems and their equipment. Each is a thin handler on `bem_hvac`.

mod flow_paths;
pub(super) mod properties;
pub(super) mod query;
pub(super) mod zone_query;
