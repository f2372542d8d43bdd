//! The tables of ASHRAE 90.1: efficiencies, curves, envelope and loads.
//!
//! The data is PNNL's Building Energy Standards Data, packed when it is installed. Typed look-ups
//! take and give SI; a raw [`Table`] is in the standard's inch-pound units.
//!
//! ```text
//! ratings, systems, curves   what equipment and air systems must do; how they run at part load
//! envelope, lighting         what the building must do
//! template                   the editions, and Appendix G
//! tables, pack               the packed file, of which only what is asked for is read
//! ```

mod curves;
mod envelope;
mod lighting;
mod pack;
mod ratings;
mod systems;
mod tables;
mod template;

pub use bem_weather::ClimateZone;

pub use curves::Curve;
pub use envelope::{Element, EnvelopeLimit, Occupancy};
pub use lighting::Lighting;
pub use pack::Packer;
pub use ratings::{Burner, Chiller, Dx, Rating};
pub use systems::{Economizer, ashrae_zone};
pub use tables::{Row, Standards, Table};
pub use template::{Code, Template};
