//! Each tool through stdio and the command line, on a small model and a large one, and with ten
//! times as many runs.

use std::fs;

use bem_tests::{CHICAGO, Site, example, repository};
use serde_json::{Value, json};

use crate::{Report, median, milliseconds, timed};

pub fn measure(report: &Report) {
    let site = Site::embedded();
    let mut client = site.client();
    let time = |tool: &str, arguments: Value, remark: &str| {
        let mut client = site.client();
        let stdio = median((0..9).map(|_| timed(|| client.ok(tool, arguments.clone())).1));
        let call = || assert!(site.cli(&["call", tool, &arguments.to_string()]).succeeded);
        let command_line = median((0..9).map(|_| timed(call).1));
        let times =
            format!("stdio {}, command line {}", milliseconds(stdio), milliseconds(command_line));
        report.figure(&format!("{tool}{remark}"), times);
    };

    let small = site.copy(&repository("tests/data/box.idf"), "box.idf");
    let large = example("model/ASHRAE901_Hospital_STD2019_Denver.idf");
    for (name, model) in [("one zone", small), ("hospital", large)] {
        let arguments =
            json!({ "model_path": model, "epw_path": example("weather").join(CHICAGO) });
        let run = client.simulate(arguments.clone());
        time("run_simulation", arguments, &format!(", cached, {name}"));
        for tool in [
            "get_run_status",
            "get_run_logs",
            "get_run_artifacts",
            "extract_summary_metrics",
            "extract_end_use_breakdown",
            "extract_simulation_errors",
        ] {
            time(tool, json!({ "run_id": run["run_id"] }), &format!(", {name}"));
        }
    }
    time("read_file", json!({ "file_path": "box.idf" }), "");
    time("copy_file", json!({ "file_path": "box.idf" }), "");
    for tool in ["list_weather_files", "get_server_status", "get_versions"] {
        time(tool, json!({}), "");
    }

    let record = fs::read(repository("tests/data/run_record_1.json")).unwrap();
    for count in [1000, 10_000] {
        (0..count).for_each(|number| {
            _ = site.write(&format!("../runs/{number:032x}/run_record.json"), &record)
        });
        time("list_runs", json!({}), &format!(", {count} runs"));
        time("list_runs", json!({ "status": "failed" }), &format!(", {count} runs, filtered"));
    }
}
