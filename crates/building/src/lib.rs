//! What the objects of a model mean, in an OSM, an IDF or an epJSON alike.
//!
//! ```text
//! whole                a building's totals; a baseline office
//! edit                 new, add, copy, rename and delete, leaving the model whole
//! shaping              draws, splits, pairs and glazes surfaces
//! contents             constructions, schedules, loads and thermostats
//! checks, zones        what is wrong with a model; what its zones measure and hold
//! ownership, wiring    which objects are parts of which; how loops are connected
//! surfaces, geometry   one view of the formats' many surfaces; where they are
//! defaults             what an OSM's objects inherit
//! layer_order          which side of a pair has its construction reversed
//! ```

mod checks;
pub mod contents;
mod defaults;
mod edit;
pub mod geometry;
pub mod layer_order;
mod methods;
pub mod ownership;
pub mod patterns;
pub mod shaping;
pub mod site;
mod spaces;
pub mod surfaces;
pub mod whole;
pub mod wiring;
mod zones;

pub use checks::{
    INTEGRITY_CHECKS, Issue, Severity, contradiction, integrity, readiness, severity,
};
pub use edit::{Deleted, NotDeleted, Referrer, Removed};
pub use edit::{
    add, always_on, complete, delete, duplicate, handle, new_model, rename, set, update,
};
pub use layer_order::AsBuilt;
pub use methods::{follow_method, is_in_use};
pub use spaces::{Space, spaces};
pub use surfaces::surface_count;
pub use zones::{AirSupply, Size, SurfaceCounts, Zone, floor_area, zones};
