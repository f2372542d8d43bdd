//! What the logs must show at the end: no panic, and one result for each accepted job.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::cluster::Cluster;
use crate::user::Shared;

pub fn judge(cluster: &Cluster, shared: &Shared) -> Vec<String> {
    let (mut faults, mut results, mut repeated) = (Vec::new(), HashMap::new(), 0);
    for log in cluster.logs() {
        for line in fs::read_to_string(&log).unwrap().lines() {
            if line.contains("panicked") {
                faults.push(format!("{}: {line}", log.display()));
            }
            let Ok(entry) = serde_json::from_str::<Value>(line) else { continue };
            let id = match entry["event"].as_str() {
                Some("sim_finished") => &entry["run_id"],
                Some("study_finished") => &entry["study_id"],
                _ => {
                    let is_repeat = entry["attempt"].as_u64().is_some_and(|attempt| attempt > 1);
                    repeated += usize::from(entry["message"] == "attempt began" && is_repeat);
                    continue;
                }
            };
            *results.entry(id.as_str().unwrap().to_owned()).or_insert(0) += 1;
        }
    }
    let accepted = shared.accepted();
    println!("\n{} runs and studies accepted; {repeated} attempts were repeats", accepted.len());
    for id in accepted {
        match results.get(&id).copied().unwrap_or(0) {
            1 => {}
            count => faults.push(format!("{id} has {count} results in the audit log")),
        }
    }
    faults
}
