//! Tools that know what a building is made of. Each is a thin handler on `bem_building`.

pub(super) mod boundaries;
pub(super) mod contents;
pub(super) mod design_day;
pub(super) mod drawing;
pub(super) mod ground;
pub(super) mod imports;
pub(super) mod overview;
pub(super) mod shared;
pub(super) mod simulation_settings;
pub(super) mod spaces;
pub(super) mod stations;
pub(super) mod surfaces;
pub(super) mod templates;
pub(super) mod weather;
pub(super) mod zones;
