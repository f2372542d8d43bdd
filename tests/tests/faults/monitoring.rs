//! What a worker tells its operator.

use std::fs;

use crate::fixtures::*;
use crate::lab::*;

#[test]
fn metrics_start_at_zero_are_documented_and_follow_the_jobs() {
    let lab = Lab::with(&[("OSMCP_SHORT_SLOTS", "3")]);
    let mut worker = lab.worker();
    assert_eq!(worker.page("/health"), "ok\n");
    let (page, manual) =
        (worker.page("/metrics"), fs::read_to_string(repository("docs/metrics.md")).unwrap());
    let names = page.lines().filter_map(|line| line.strip_prefix("# TYPE bem_")?.split(' ').next());
    let names: Vec<_> = names.map(|name| format!("`bem_{name}")).collect();
    assert_eq!(names.len(), 9);
    assert_mentions(manual, &names.iter().map(String::as_str).collect::<Vec<_>>());
    assert_mentions(
        page,
        &[
            "bem_slots{lane=\"long\"} 1\nbem_slots{lane=\"short\"} 3\n",
            "bem_job_wait_seconds_bucket{lane=\"long\",le=\"7200\"} 0\n",
            "bem_job_run_seconds_count{lane=\"short\",outcome=\"handed_back\"} 0\n",
            "bem_cache_hits_total{step=\"translation\"} 0\n",
            "bem_disk_free_bytes{volume=\"blobs\"}",
            "process_resident_memory_bytes",
        ],
    );

    let probe = lab.probe("ann");
    lab.outcome(probe);
    assert_eq!(worker.attempts("short", "succeeded"), 1.0);
    let status = lab.status(probe);
    let waited = worker.metric("bem_job_wait_seconds_sum{lane=\"short\"}");
    assert_near(&json!(waited), status.started.unwrap() - status.created, 1e-4);

    let simulation = lab.simulate("ann", &slow_box());
    lab.engine(simulation, &worker);
    assert_eq!(worker.metric("bem_slots_busy{lane=\"long\"}"), 1.0);
    worker.end(Signal::SIGTERM);
    let ended = json!(worker.logged("attempt ended"));
    assert_eq!(column(&ended, "run_id"), [probe.to_string(), simulation.to_string()]);
    assert_eq!(column(&ended, "outcome"), ["succeeded", "handed_back"]);
}

#[test]
fn a_lost_supervisor_is_counted_and_its_job_runs_again() {
    let lab = Lab::start();
    let (worker, id) = (lab.worker(), lab.simulate("ann", &slow_box()));
    let status = fs::read_to_string(format!("/proc/{}/status", lab.engine(id, &worker))).unwrap();
    let supervisor = status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap();
    assert_eq!(worker.metric("bem_sandbox_failures_total"), 0.0);
    signal(supervisor.trim().parse().unwrap(), Signal::SIGKILL);
    lab.until(id, |status| status.attempt == 2);
    assert_eq!(worker.metric("bem_sandbox_failures_total"), 1.0);
}
