//! Each tool through stdio, HTTP and the command line, on a small model and a large one, and with ten
//! times as many runs.

use std::fs;

use bem_tests::{CHICAGO, Site, example, repository};
use serde_json::{Value, json};

use crate::{Report, median, milliseconds, timed};

pub fn measure(report: &Report) {
    // The other interfaces are given the HTTP user's folder, so that all three see the same runs.
    let (shared, site) = (Site::embedded(), Site::embedded());
    let shared = shared.with("OSMCP_ALLOWED_ROOTS", site.path(".").display());
    let (server, token) = (shared.server(), shared.token("ann"));
    let site = site.with("OSMCP_RUN_ROOT", shared.path("../runs/ann").display());
    let mut client = site.client();
    let time = |tool: &str, arguments: Value, remark: &str| {
        let mut client = site.client();
        let stdio = median((0..9).map(|_| timed(|| client.ok(tool, arguments.clone())).1));
        let mut remote = server.client(&token);
        remote.ok(tool, and_wait(tool, &arguments));
        let http = median((0..9).map(|_| timed(|| remote.ok(tool, arguments.clone())).1));
        let call = || assert!(site.cli(&["call", tool, &arguments.to_string()]).succeeded);
        let command_line = median((0..9).map(|_| timed(call).1));
        let [stdio, http, command_line] = [stdio, http, command_line].map(milliseconds);
        let times = format!("stdio {stdio}, HTTP {http}, command line {command_line}");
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
            _ = shared.write(&format!("../runs/ann/{number:032x}/run_record.json"), &record)
        });
        time("list_runs", json!({}), &format!(", {count} runs"));
        time("list_runs", json!({ "status": "failed" }), &format!(", {count} runs, filtered"));
    }
}

/// The HTTP user has a cache of their own, which their first simulation fills.
fn and_wait(tool: &str, arguments: &Value) -> Value {
    let mut arguments = arguments.clone();
    if tool == "run_simulation" {
        arguments["wait_seconds"] = 3600.into();
    }
    arguments
}
