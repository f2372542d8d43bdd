//! When to run flexible loads and a battery, and how long a building lasts in an outage.
//!
//! ```text
//! schedule   the cheapest day under a tariff, as a mixed-integer program
//! outage     a battery and solar with no grid: one outage, all of a period's, and a size
//! demand     a source's power over time, as both need it
//! ```
//!
//! Each has an `answer`, which takes a `bem_metering::Source` and gives the figures and the plots.
//! The manual is `docs/load-shifting-and-outages.md`.

mod demand;
pub mod outage;
pub mod schedule;

use bem_document::rounded;

pub use demand::Demand;

/// To the thousandth, for a reply.
fn shown(value: f64) -> f64 {
    rounded(value, 3)
}
