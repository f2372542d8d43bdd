//! The results of real runs.

mod comparing;
mod conventions;
mod figures;
mod last_run;
mod series;
pub mod tables;

use crate::fixtures::*;

const HOURLY: &str = "Output:Meter, Electricity:Facility, Hourly;
    Output:Variable, *, Zone Mean Air Temperature, Hourly;";

/// The box, simulated on its design day too.
fn box_with_design_day(more: &str) -> String {
    box_with("SimulationControl, No, No, No, No,", "SimulationControl, No, No, No, Yes,") + more
}
