//! Sets fast mode against exact runs, through MCP. An exact run is repeated only if its inputs or
//! its engine change, and a fast one also if the code that splits and stitches does.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use bem_jobs::BlobId;
use bem_tests::fast::{self, Case};
use bem_tests::{Client, build_folder, repository};
use clap::Parser;
use serde_json::{Map, Value, json};

const MAX_ENERGY_PERCENT: f64 = 0.3;
const MAX_PEAK_PERCENT: f64 = 1.0;
const MAX_UNMET_HOURS: f64 = 10.0;
/// The engine's tables round to this.
const ROUNDING_GJ: f64 = 0.01;
const CODE: [&str; 3] = ["crates/split/src", "crates/split/src/stitch", "crates/worker/src/fast"];

/// Fails if a stitched run is too far from the exact one, or over a quarter of the runs fall back.
/// Prints the table of docs/fast-mode.md.
#[derive(Parser)]
struct Options {
    /// Only the models whose names contain one of these, such as vrf or Office
    only: Vec<String>,
    /// The most slices of each fast run
    #[arg(long, value_delimiter = ',', default_value = "2,8")]
    slices: Vec<u32>,
    /// Run also what has been run
    #[arg(long)]
    again: bool,
}

fn main() -> ExitCode {
    let Options { only, slices, again } = Options::parse();
    let site = fast::site(1);
    let (mut client, code) = (site.client(), code());
    let (mut runs, mut failures, mut fallbacks) = (0, 0, 0);
    println!("| Model | Exact, s | Slices | Worst fuel, % | Estimate, % | Peak, % | Unmet, h |");
    println!("|---|--:|---|--:|--:|--:|--:|");
    for case in fast::cases(&only) {
        // One slice is the exact run, with its processor time.
        let exact = recorded(&mut client, &case, 1, b"", again);
        for &most in &slices {
            let run = recorded(&mut client, &case, most, &code, again);
            let (report, seconds) = (&run["fast_mode"], fast::engine_seconds(&exact["fast_mode"]));
            let (cells, holds) = match report["ran_exactly_because"].as_str() {
                Some(reason) => {
                    fallbacks += 1;
                    (format!("exact, as {reason} | | | |"), true)
                }
                None => compare(&run, &exact, most),
            };
            let mark = if holds { "" } else { " FAILS" };
            println!("| {} | {seconds:.1} | {cells} |{mark}", case.name);
            (runs, failures) = (runs + 1, failures + usize::from(!holds));
        }
    }
    println!("\nOf {runs} fast runs, {failures} fail and {fallbacks} fell back");
    if runs > 0 && failures == 0 && 4 * fallbacks <= runs {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn code() -> Vec<u8> {
    let entries = CODE.iter().flat_map(|folder| fs::read_dir(repository(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.is_file()).flat_map(|path| fs::read(path).unwrap()).collect()
}

fn recorded(client: &mut Client, case: &Case, slices: u32, code: &[u8], again: bool) -> Value {
    let read = |path: &Path| fs::read(path).unwrap();
    let engines = [bem_engines::DEFAULT_ENERGYPLUS.version, bem_engines::SDK.version];
    let rest = format!("{slices} {engines:?}").into_bytes();
    let key = BlobId::of(&[read(&case.model), read(&case.weather), rest, code.into()].concat());
    let record = build_folder().join("validation/fast").join(key.to_string());
    if let Some(bytes) = fs::read(&record).ok().filter(|_| !again) {
        return serde_json::from_slice(&bytes).unwrap();
    }
    let run = case.simulate(client, Some(slices));
    let mut totals = |report: &str| -> Map<String, Value> {
        let asked = json!({
            "run_id": run["run_id"], "report_name": report, "table_name": "End Uses",
            "row_name": "Total End Uses", "units": "SI",
        });
        let cells = client.ok("query_simulation_table", asked)["rows"].take();
        let cells = cells.as_array().unwrap().iter().filter(|cell| cell["column_name"] != "Water");
        let text = |cell: &Value, key| cell[key].as_str().unwrap().to_owned();
        cells
            .map(|it| (text(it, "column_name"), json!(text(it, "value").parse::<f64>().unwrap())))
            .collect()
    };
    let figures = json!({
        "fuels_gj": totals("AnnualBuildingUtilityPerformanceSummary"),
        "peaks_w": totals("DemandEndUseComponentsSummary"),
        "results": client.about("extract_summary_metrics", &run)["metrics"],
        "fast_mode": run["fast_mode"],
    });
    client.ok("delete_run", json!({ "run_id": run["run_id"] }));
    fs::create_dir_all(record.parent().unwrap()).unwrap();
    fs::write(record, figures.to_string()).unwrap();
    figures
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The cells of its row, and whether they are within the limits.
fn compare(run: &Value, exact: &Value, most: u32) -> (String, bool) {
    let worst = |key: &str, rounding: f64| {
        let errors = exact[key].as_object().unwrap().iter().map(|(fuel, exact)| {
            let difference = (number(&run[key][fuel]) - number(exact)).abs();
            if difference > rounding * 1.01 { 100.0 * difference / number(exact) } else { 0.0 }
        });
        errors.fold(0.0, f64::max)
    };
    let (energy, peak) = (worst("fuels_gj", ROUNDING_GJ), worst("peaks_w", 0.01));
    let hours = |key| (number(&run["results"][key]) - number(&exact["results"][key])).abs();
    let unmet =
        (hours("unmet_hours_heating") + hours("unmet_hours_cooling")).max(hours("unmet_hours"));
    let report = &run["fast_mode"];
    let estimates = report["estimated_error"]["energy_percent"].as_object().unwrap();
    let estimate = estimates.values().map(number).fold(0.0, f64::max);
    let again = if report["rounds"][1].is_null() { "" } else { ", lengthened" };
    let slices = format!("{} of {most}{again}", report["slices"]);
    (
        format!("{slices} | {energy:.3} | {estimate:.2} | {peak:.2} | {unmet:.1}"),
        energy <= MAX_ENERGY_PERCENT && peak <= MAX_PEAK_PERCENT && unmet <= MAX_UNMET_HOURS,
    )
}
