//! Which failures are tried again, how often, and what the user is told.

use std::fs;
use std::time::Duration;

use bem_jobs::{BlobId, Cancel, Limits, State};

use crate::fixtures::*;
use crate::lab::*;

#[test]
fn a_job_whose_every_worker_dies_is_set_aside_and_the_queue_moves_on() {
    let lab = Lab::start();
    let poison = lab.simulate("ann", &slow_box());
    for _ in 0..3 {
        let mut worker = lab.worker();
        let engine = lab.engine(poison, &worker);
        worker.end(Signal::SIGKILL);
        until_gone(engine);
    }
    let (next, _worker) = (lab.simulate("ann", BOX), lab.worker());
    assert_mentions(lab.failure(poison), &["set aside after attempt 3", "stopped answering"]);
    lab.outcome(next);
}

#[test]
fn a_storage_fault_is_retried_with_each_attempts_log_and_a_models_error_is_not() {
    let lab = Lab::start();
    let (id, name) = (lab.simulate("ann", BOX), BlobId::of(BOX.as_bytes()).to_string());
    let blob = lab.site.path(&format!("../blobs/blake3/{}/{name}", &name[..2]));
    fs::write(&blob, "damaged").unwrap();
    let worker = lab.worker();
    let pausing = lab.until(id, |status| status.reason.is_some());
    fs::write(&blob, BOX).unwrap();
    assert_mentions(pausing.reason.unwrap(), &["will be repeated", "is damaged"]);
    lab.outcome(id);
    let log = lab.log(id);
    let (first, second) = log.split_once("Attempt 2 on").unwrap();
    assert_mentions(first, &["Attempt 1 on", "is damaged"]);
    assert_mentions(second, &["EnergyPlus Completed Successfully"]);

    let bad = lab.simulate("ann", &box_with("Timestep, 1;", "Timestep, never;"));
    assert_mentions(lab.failure(bad).to_lowercase(), &["timestep"]);
    assert_eq!(lab.status(bad).attempt, 1);
    let retries = f64::from(lab.status(id).attempt - 1);
    let attempts =
        ["retried", "succeeded", "failed"].map(|outcome| worker.attempts("long", outcome));
    assert_eq!((attempts, worker.metric("bem_job_retries_total")), ([retries, 1.0, 1.0], retries));
}

#[test]
fn an_engine_killed_as_by_the_kernel_for_memory_fails_once_with_that_cause() {
    let lab = Lab::start();
    let (worker, id) = (lab.worker(), lab.simulate("ann", &slow_box()));
    signal(lab.engine(id, &worker), Signal::SIGKILL);
    assert_mentions(lab.failure(id), &["EnergyPlus was killed", "memory"]);
    assert_eq!(lab.status(id).attempt, 1);
}

#[test]
fn queue_wait_run_time_and_heartbeat_each_have_a_limit_and_a_reason() {
    let mut lab = Lab::start();
    lab.set_limits(Limits { max_wait: Some(Duration::from_millis(50)), ..Limits::default() });
    assert_mentions(lab.failure(lab.probe("ann")), &["no worker took the job", "time to wait"]);

    lab.set_limits(Limits { max_attempts: 1, ..Limits::default() });
    let worker = lab.worker();
    let overlong = lab.simulate_with("ann", &slow_box(), |job| job.timeout_seconds = Some(6));
    assert_mentions(lab.failure(overlong), &["timed out after 6 s", "timeout_seconds"]);

    let unheard = lab.simulate("ann", &slow_box());
    lab.engine(unheard, &worker);
    signal(worker.process.0.id(), Signal::SIGSTOP);
    assert_mentions(lab.failure(unheard), &[&worker.name, "stopped answering"]);
}

#[test]
fn a_worker_killed_between_upload_and_finish_shows_nothing_and_leaks_nothing() {
    let lab = Lab::start();
    let (mut first, cable) = lab.worker_on_a_cable();
    cable.cut_at("\r\nfinish\r\n");
    let id = lab.simulate_with("ann", BOX, |job| job.use_cache = false);
    cable.until_it_hangs_up();
    first.end(Signal::SIGKILL);
    assert!(lab.blob_count() > 5 && lab.status(id).outcome.is_none());

    let _second = lab.worker();
    lab.outcome(id);
    assert_eq!(lab.status(id).attempt, 2);
    lab.ok(bem_worker::cache::forget(&lab.stores, "ann", &lab.inputs(id, BOX), id));
    lab.ok(lab.queue().forget(id));
    lab.ok(lab.stores.collect_garbage());
    assert_eq!(lab.blob_count(), 0);
}

#[test]
fn a_cancel_holds_while_a_job_is_finishing_or_orphaned_and_signals_are_lost() {
    let lab = Lab::with(&[("OSMCP_LEASE_SECONDS", "8")]);
    lab.redis::<()>(&["ACL", "SETUSER", "default", "-psubscribe"]);
    let (mut worker, cable) = lab.worker_on_a_cable();
    let cancel = |id| assert_eq!(lab.ok(lab.queue().cancel(id)), Cancel::Requested);
    let running = lab.simulate("ann", &slow_box());
    let engine = lab.engine(running, &worker);
    cancel(running);
    until_gone(engine);
    assert_eq!(worker.attempts("long", "cancelled"), 1.0);

    cable.cut_at("\r\nfinish\r\n");
    let finishing = lab.probe("ann");
    cable.until_it_hangs_up();
    cancel(finishing);
    cable.mend();
    assert!(lab.until(finishing, |status| status.state.is_finished()).outcome.is_some());

    let orphan = lab.simulate("ann", &slow_box());
    lab.engine(orphan, &worker);
    worker.end(Signal::SIGKILL);
    cancel(orphan);
    let _next = lab.worker();
    for id in [running, finishing, orphan] {
        assert_eq!(lab.until(id, |status| status.state == State::Cancelled).attempt, 1);
    }
}
