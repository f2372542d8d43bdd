//! Reads what EnergyPlus writes. A model's author controls these files, so every reader is bounded.
//!
//! ```text
//! sql, index     the results file, and what is derived from it to read it quickly
//! tables, units  its tabular reports, cell by cell
//! reports        what those tables mean: energy, zones, envelope, sizing, peaks
//! fuels          the engine's names for them
//! comparison     the figures by which runs are compared, with cost and carbon
//! series         its variables and meters over time
//! error_log      the engine's messages, which `verdict` weighs
//! ```

mod comparison;
mod error_log;
mod fuels;
mod index;
mod reports;
mod series;
mod sql;
mod tables;
pub mod units;
mod verdict;

pub use comparison::{Figures, Rates, change};
pub use error_log::{Cause, ErrorLog, Severity};
pub use fuels::FUELS;
pub use reports::*;
pub use series::*;
pub use sql::{Sql, SqlError, open_to_change};
pub use tables::{Cell, Heading, Row, Table, UNAVAILABLE};
pub use verdict::{MAX_UNMET_HOURS, Rating, Verdict};
