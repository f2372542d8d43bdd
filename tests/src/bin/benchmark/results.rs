//! The results tools: beside idfkit-mcp on the same SQL file, and on a file of 1 GB.

use std::fs;
use std::path::{Path, PathBuf};

use bem_tests::{CHICAGO, Client, Site, example};
use serde_json::{Value, json};

use crate::start::{client_of, peer};
use crate::{Report, median, megabytes, milliseconds};

const TEMPERATURE: &str = "Zone Mean Air Temperature";
const HUGE_BYTES: u64 = 1_000_000_000;

/// A model of the engine's examples, and one of its zones.
const MODELS: [(&str, &str, &str); 2] = [
    ("small office", "RefBldgSmallOfficeNew2004_Chicago", "CORE_ZN"),
    ("hospital", "RefBldgHospitalNew2004_Chicago", "KITCHEN_FLR_5"),
];

pub fn measure(report: &mut Report) {
    let site = Site::embedded();
    let runs = MODELS.map(|(label, model, zone)| {
        let outputs = format!("Output:Variable,*,{TEMPERATURE},Hourly;");
        let text =
            [fs::read(example(&format!("model/{model}.idf"))).unwrap(), outputs.into()].concat();
        let mut client = site.client();
        let run = client.simulate(json!({
            "model_path": site.write("model.idf", text),
            "epw_path": example("weather").join(CHICAGO),
            "annual": true,
        }));
        beside_the_peer(report, &mut client, &run, label, zone);
        run
    });
    on_a_huge_file(report, &site, &runs[0]);
}

fn seconds(client: &mut Client, tool: &str, arguments: &Value) -> f64 {
    let (result, seconds) =
        client.timed_request("tools/call", json!({ "name": tool, "arguments": arguments }));
    assert_ne!(result["isError"], true, "{tool}: {result}");
    seconds
}

/// The first call, and the median of the next nine.
fn first_and_usual(client: &mut Client, tool: &str, arguments: &Value) -> (f64, f64) {
    (seconds(client, tool, arguments), median((0..9).map(|_| seconds(client, tool, arguments))))
}

fn outputs_of(run: &Value) -> PathBuf {
    Path::new(run["run_dir"].as_str().unwrap()).join("run")
}

/// The peer finds its last run's folder in the file in which it keeps its session.
pub fn peer_reading(site: &Site, outputs: &Path) -> Client {
    let mut first = client_of(site, &peer());
    seconds(&mut first, "load_model", &json!({ "file_path": outputs.join("in.idf") }));
    first.close();
    let sessions = site.path("../cache/idfkit/sessions").read_dir().unwrap();
    for path in sessions.map(|entry| entry.unwrap().path()) {
        let mut session: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        session["simulation_run_dir"] = json!(outputs);
        fs::write(path, session.to_string()).unwrap();
    }
    client_of(site, &peer())
}

fn beside_the_peer(report: &mut Report, ours: &mut Client, run: &Value, label: &str, zone: &str) {
    let its_site = Site::embedded();
    let mut theirs = peer_reading(&its_site, &outputs_of(run));
    let series = json!({ "variable_name": TEMPERATURE, "key_value": zone, "frequency": "Hourly", "environment": "annual" });
    let mut export = series.clone();
    export["output_path"] = format!("{label}.csv").into();
    for (tool, arguments) in [
        ("list_simulation_reports", json!({})),
        (
            "query_simulation_table",
            json!({ "report_name": "AnnualBuildingUtilityPerformanceSummary", "table_name": "End Uses" }),
        ),
        ("analyze_peak_loads", json!({})),
        ("view_simulation_report", json!({})),
        ("list_output_variables", json!({})),
        ("query_timeseries", series),
        ("export_timeseries", export),
    ] {
        let [(first, usual), (their_first, their_usual)] =
            [&mut *ours, &mut theirs].map(|client| first_and_usual(client, tool, &arguments));
        let ratio = their_usual / usual;
        let [first, usual, their_first, their_usual] =
            [first, usual, their_first, their_usual].map(milliseconds);
        let measured = format!(
            "{usual} (first {first}), idfkit-mcp {their_usual} (first {their_first}): {ratio:.1}×"
        );
        report.target(&format!("{tool}, {label}"), measured, "3×", ratio >= 3.0);
    }
    for tool in [
        "extract_summary_metrics",
        "extract_end_use_breakdown",
        "extract_envelope_summary",
        "extract_zone_summary",
        "extract_hvac_sizing",
        "extract_component_sizing",
    ] {
        report.figure(
            &format!("{tool}, {label}"),
            milliseconds(first_and_usual(ours, tool, &json!({})).1),
        );
    }
}

/// The run's results with one zone's temperature under ever more keys, in the engine's order: moment
/// by moment.
fn inflate(sql: &Path) -> u64 {
    const KEYS: u64 = 5200;
    // The run's own file may be the cache's too.
    let copy = sql.with_extension("huge");
    fs::write(&copy, fs::read(sql).unwrap()).unwrap();
    let database = rusqlite::Connection::open(&copy).unwrap();
    database
        .execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;
            CREATE TEMP TABLE keys AS WITH RECURSIVE n (k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n LIMIT {KEYS}) SELECT k FROM n;
            CREATE TEMP TABLE model AS SELECT TimeIndex, Value FROM ReportData WHERE ReportDataDictionaryIndex =
                (SELECT min(ReportDataDictionaryIndex) FROM ReportDataDictionary WHERE Name = '{TEMPERATURE}');
            DELETE FROM ReportData; DELETE FROM ReportDataDictionary;
            INSERT INTO ReportDataDictionary SELECT k, 0, 'Avg', 'Zone', 'Zone', 'ZONE ' || k, '{TEMPERATURE}', 'Hourly', '', 'C' FROM keys;
            INSERT INTO ReportData SELECT NULL, TimeIndex, k, Value + k * 1e-4 FROM model CROSS JOIN keys;"
        ))
        .unwrap();
    drop(database);
    fs::rename(&copy, sql).unwrap();
    sql.metadata().unwrap().len()
}

fn on_a_huge_file(report: &mut Report, site: &Site, run: &Value) {
    let bytes = inflate(&outputs_of(run).join("eplusout.sql"));
    assert!(bytes >= HUGE_BYTES, "the file has only {bytes} bytes");
    let mut client = site.client();
    let mut query = |number: usize| {
        let key = format!("ZONE {}", 1 + number * 500);
        let arguments = json!({ "run_id": run["run_id"], "variable_name": TEMPERATURE, "key_value": key, "aggregate": "day" });
        seconds(&mut client, "query_timeseries", &arguments)
    };
    let (first, slowest) = (query(0), (1..10).map(query).fold(0.0, f64::max));
    let what = format!("A series from {:.2} GB", bytes as f64 / 1e9);
    report.figure(&format!("{what}, the first"), format!("{first:.1} s"));
    report.target(
        &format!("{what}, the slowest of nine others"),
        milliseconds(slowest),
        "under 50 ms",
        slowest < 0.05,
    );
    let peak = megabytes(client.pid(), "VmHWM");
    report.target(
        &format!("{what}, peak memory"),
        format!("{peak:.0} MB"),
        "under 100 MB",
        peak < 100.0,
    );
}
