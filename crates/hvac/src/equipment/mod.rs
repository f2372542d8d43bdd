//! Equipment as a designer would specify it: each maker gives a complete object, with its curves
//! and the code's efficiency, sized by the engine and not yet connected.
//!
//! ```text
//! plants                        whole hot water, chilled water and condenser loops
//! water_source                  water-to-air heat pumps, and their loop
//! units, terminals              what stands in or above a zone
//! fans, coils, heat_recovery    the parts of air systems
//! pumps, sources                the parts of plants
//! served, occupancy, site       what a system is designed for: zones, hours and climate
//! ```
//!
//! A maker's `capacity_w` is an estimate, and only chooses among the code's size classes.

mod coils;
mod fans;
mod fuels;
mod heat_recovery;
pub mod marks;
mod occupancy;
mod plants;
mod pumps;
mod served;
mod site;
mod sources;
mod terminals;
mod units;
mod water_source;

pub use bem_standards::{Chiller, Code, Dx};

pub use self::coils::*;
pub use self::fans::*;
pub use self::fuels::*;
pub use self::heat_recovery::*;
pub use self::occupancy::*;
pub use self::plants::*;
pub use self::pumps::*;
pub use self::served::*;
pub use self::site::*;
pub use self::sources::*;
pub use self::terminals::*;
pub use self::units::*;
pub use self::water_source::*;
use crate::topology::Builder;

type Made = Result<bem_document::ObjectId, bem_document::Rejected>;

/// One of the standards data's curves.
pub fn standard_curve(b: &mut Builder, code: Code, name: &str) -> Made {
    b.shared(name, |b| {
        let curve = code.standards.curve(name)?;
        b.curve(curve.form, name, &curve.values)
    })
}
