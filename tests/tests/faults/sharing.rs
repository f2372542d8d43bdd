//! How users share the workers, and identical jobs their work.

use bem_jobs::spec::WorkerInfo;
use bem_jobs::{State, codec};

use crate::fixtures::*;
use crate::lab::*;

#[test]
fn one_users_batch_does_not_hold_up_another() {
    let lab = Lab::with(&[("OSMCP_SHORT_SLOTS", "1")]);
    (0..200).for_each(|_| _ = lab.probe("ann"));
    let (id, worker) = (lab.probe("bob"), lab.worker());
    lab.outcome(id);
    assert_eq!(worker.logged("attempt began")[1]["run_id"], id.to_string());
}

#[test]
fn a_users_cap_holds_over_all_workers() {
    let lab = Lab::with(&[("OSMCP_MAX_CONCURRENCY_PER_USER", "1")]);
    let (running, held_back) = (lab.simulate("ann", &slow_box()), lab.simulate("ann", BOX));
    let _workers = [lab.worker(), lab.worker()];
    for other in ["bob", "cyd"] {
        lab.outcome(lab.simulate(other, BOX));
    }
    assert_eq!((lab.status(running).state, lab.status(held_back).attempt), (State::Running, 0));
    lab.ok(lab.queue().cancel(running));
    lab.outcome(held_back);
}

#[test]
fn a_worker_gets_only_jobs_for_the_engines_that_it_announces() {
    let lab = Lab::start();
    let foreign = lab.simulate_with("ann", BOX, |job| job.inputs.engine_build = "own:other".into());
    let (native, _worker) = (lab.simulate("ann", BOX), lab.worker());
    lab.outcome(native);
    assert_eq!((lab.status(foreign).state, lab.status(foreign).attempt), (State::Queued, 0));
    let info: WorkerInfo = codec::decode(&lab.ok(lab.queue().workers())[0].details).unwrap();
    assert_eq!(info.engines[0].build, lab.status(native).requires);
}

#[test]
fn an_identical_job_of_the_same_user_waits_and_gets_the_firsts_result() {
    let lab = Lab::with(&[("OSMCP_MAX_CONCURRENCY", "4")]);
    let [first, second, third, strangers] =
        ["ann", "ann", "ann", "bob"].map(|user| lab.simulate(user, BOX));
    assert_mentions(lab.status(third).reason.unwrap(), &["waiting for", &first.to_string()]);
    let worker = lab.worker();
    let result = lab.outcome(first);
    assert_eq!([lab.outcome(second), lab.outcome(third)], [result.clone(), result]);
    assert!(lab.status(second).started >= lab.status(first).ended);
    assert_eq!(lab.outcome(strangers).job, strangers);
    assert_eq!(worker.metric("bem_cache_hits_total{step=\"simulation\"}"), 2.0);

    // The sharer keeps the files when the first job and its memo have gone.
    lab.ok(bem_worker::cache::forget(&lab.stores, "ann", &lab.inputs(first, BOX), first));
    lab.ok(lab.queue().forget(first));
    lab.ok(lab.stores.sweep());
    lab.outcome(second);
}

#[test]
fn one_callers_cancel_or_failure_spares_the_other() {
    let lab = Lab::with(&[("OSMCP_MAX_CONCURRENCY", "2")]);
    let (worker, slow) = (lab.worker(), slow_box());
    let [first, second] = [(); 2].map(|()| lab.simulate("ann", &slow));
    let impatient = lab.simulate_with("ann", &slow, |job| job.timeout_seconds = Some(1));
    let last = lab.simulate("ann", &slow);
    let engine = lab.engine(first, &worker);
    // Those that wait hold no slot, and a job that avoids the cache does not wait.
    let uncached = lab.simulate_with("ann", &slow, |job| job.use_cache = false);
    lab.engine(uncached, &worker);
    for id in [uncached, second] {
        lab.ok(lab.queue().cancel(id));
    }
    assert_eq!((lab.engine(first, &worker), lab.status(impatient).attempt), (engine, 0));

    lab.ok(lab.queue().cancel(first));
    assert_mentions(lab.failure(impatient), &["timed out"]);
    lab.engine(last, &worker);
}
