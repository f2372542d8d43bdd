//! The models on which fast mode is validated and timed.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Client, Site, corpus, example, official};

const PROTOTYPES: [&str; 6] = [
    "OfficeSmall",
    "RestaurantFastFood",
    "RetailStandalone",
    "OfficeMedium",
    "SchoolPrimary",
    "Hospital",
];
const DENVER: &str = "weather/USA_CO_Denver-Aurora-Buckley.AFB.724695_TMY3.epw";

pub struct Case {
    pub name: String,
    pub model: PathBuf,
    pub weather: PathBuf,
}

/// The corpus's OSMs with official results and its 90.1 prototypes, whose names contain one of
/// `only`. All of them if that is empty.
pub fn cases(only: &[String]) -> Vec<Case> {
    let osms = official::cases().into_iter().map(|case| (case.files(), case.name));
    let prototypes = PROTOTYPES.map(|name| {
        (
            [corpus(&format!("idf/ASHRAE901_{name}_STD2019_Denver.idf")), example(DENVER)],
            name.into(),
        )
    });
    let all = osms.chain(prototypes).map(|([model, weather], name)| Case { name, model, weather });
    all.filter(|case| only.is_empty() || only.iter().any(|part| case.name.contains(part))).collect()
}

pub fn site(slots: u32) -> Site {
    let site = Site::embedded().with("OSMCP_ALLOWED_ROOTS", corpus("").display());
    site.with("OSMCP_MAX_CONCURRENCY", slots)
}

impl Case {
    /// Queues a year that is not taken from the cache: exact, or in at most so many slices.
    pub fn submit(&self, client: &mut Client, slices: Option<u32>) -> Value {
        let arguments = json!({
            "model_path": self.model, "epw_path": self.weather, "annual": true, "cache": false,
            "mode": if slices.is_some() { "fast" } else { "exact" }, "slices": slices,
        });
        client.ok("run_simulation", arguments)
    }

    pub fn simulate(&self, client: &mut Client, slices: Option<u32>) -> Value {
        let run = self.submit(client, slices);
        finished(client, &run)
    }
}

/// The run once it has succeeded, however long that takes.
pub fn finished(client: &mut Client, run: &Value) -> Value {
    loop {
        let asked = json!({ "run_id": run["run_id"], "wait_seconds": 60 });
        let run = client.ok("get_run_status", asked)["run"].take();
        if !run["ended_at"].is_null() {
            assert_eq!(run["status"], "success", "{run:#}");
            return run;
        }
    }
}

/// Of a run's `fast_mode`: the slowest engine of each round, by processor time.
pub fn engine_seconds(report: &Value) -> f64 {
    let rounds = report["rounds"].as_array().unwrap();
    rounds.iter().map(|round| round["most_processor_seconds"].as_f64().unwrap()).sum()
}
