//! Tools for spaces, zones, surfaces and what is simulated.

pub(crate) mod boundaries;
pub(crate) mod design_day;
pub(crate) mod drawing;
pub mod overview;
pub mod shared;
pub(crate) mod simulation_settings;
mod space_types;
pub(crate) mod spaces;
pub(crate) mod surfaces;
pub(crate) mod zones;
