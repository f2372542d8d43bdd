//! The views of runs.
//!
//! ```text
//! report                       all of a run, for a client
//! series, on_geometry          variables over time, in charts and on the building
//! energy, loads                end uses, months and comparisons; peak loads
//! tables                       the engine's own tables
//! units                        what each quantity is shown in
//! ```

mod energy;
mod loads;
mod on_geometry;
mod report;
mod series;
mod tables;
mod units;

use bem_results::{Sql, SqlError};

pub use self::energy::{comparison, end_uses, months};
pub use self::loads::peak_loads;
pub use self::on_geometry::{Wanted, on_geometry};
pub use self::report::{Context, for_a_client, report};
pub use self::series::{Form, series};
pub use self::tables::engine_tables;

type Result<T> = std::result::Result<T, SqlError>;

#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// What titles and legends call it.
    pub name: &'a str,
    pub sql: &'a Sql,
}
