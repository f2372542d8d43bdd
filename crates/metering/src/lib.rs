//! Metered buildings. Energy is in kWh, temperature in °C, and time in Unix seconds.
//!
//! ```text
//! building, series, clock   what is registered, what is read, and when
//! store, import, demo       a user's SQLite file, files into it, and its synthetic building
//! source, run, profile      readings for an analysis, from the store or from a simulation
//! summary, anomalies        totals and completeness; what is out of the ordinary
//! fit, comparison           Guideline 14 on plain series; a run against a building
//! charts                    pictures of all three
//! ```

pub mod anomalies;
pub mod building;
pub mod charts;
pub mod clock;
pub mod comparison;
mod demo;
mod error;
pub mod fit;
pub mod import;
mod net;
mod profile;
pub mod run;
pub mod series;
mod source;
mod store;
pub mod summary;

use bem_document::rounded;

pub use building::{Battery, Building, FlexibleLoad, Fuel, Kind, Meter};
pub use clock::Period;
pub use demo::DEMO;
pub use error::{Error, Result};
pub use profile::Profile;
pub use series::Reading;
pub use source::Source;
pub use store::{Doomed, Held, Import, Store};

/// For a reply: to a tenth of a watt-hour, and never −0.
pub fn figure(value: f64) -> f64 {
    rounded(value, 4)
}

/// Rounded down, so that 100 means all.
pub fn percent(part: i64, whole: i64) -> f64 {
    (part * 10_000 / whole.max(1)) as f64 / 100.0
}
