//! The results of real runs.

mod comparing;
mod figures;
mod last_run;
mod series;
mod tables;

use crate::fixtures::*;

const HOURLY: &str = "Output:Meter, Electricity:Facility, Hourly;
    Output:Variable, *, Zone Mean Air Temperature, Hourly;";

/// The box, simulated on its design day too.
fn box_with_design_day(more: &str) -> String {
    box_with("SimulationControl, No, No, No, No,", "SimulationControl, No, No, No, Yes,") + more
}

/// A connection whose last run suits the tool, and its arguments, for the check against the peers.
pub fn examples(site: &Site, tool: &str) -> Option<(Client, Value)> {
    let starts =
        ["extract_envelope", "extract_hvac", "extract_zone", "extract_component", "compare_runs"];
    let words = [
        "timeseries",
        "output_variables",
        "simulation_table",
        "simulation_reports",
        "analyze_peak",
        "run_qaqc_checks",
    ];
    starts.iter().chain(&words).find(|part| tool.contains(**part))?;
    let mut client = site.client();
    let run = client.simulate(match tool.starts_with("extract_") {
        true => tables::office(site, ""),
        false => model(site, "reporting.idf", format!("{BOX}{HOURLY}")),
    });
    let id = &run["run_id"];
    let examples = json!({
        "run_id": id, "baseline_run_id": id, "retrofit_run_id": id,
        "variable_name": "Electricity:Facility", "report_name": "EnvelopeSummary",
    });
    Some((client, examples))
}
