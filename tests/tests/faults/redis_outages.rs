//! Workers go on, without a restart, through a Redis that dies, fills up or is out of reach.

use std::fs;

use bem_jobs::{JobId, State};

use crate::fixtures::*;
use crate::lab::*;

#[test]
fn redis_killed_under_load_loses_no_job_and_restarts_no_simulation() {
    let mut lab = Lab::start();
    let worker = lab.worker();
    let simulation = lab.simulate("ann", &slow_box());
    let engine = lab.engine(simulation, &worker);
    let (mut accepted, mut latecomers) = (Vec::new(), Vec::new());
    for round in 0..3 {
        accepted.extend((0..30).map(|_| lab.probe("bob")));
        lab.until(accepted[accepted.len() - 25], |status| status.attempt > 0);
        lab.kill_redis();
        let refusal = lab.try_probe("bob", JobId::new()).unwrap_err();
        assert_mentions(refusal, &["cannot reach Redis"]);
        if round == 0 {
            std::thread::sleep(PAST_A_LEASE);
        }
        lab.start_redis();
        // It must take neither the simulation nor its uid.
        latecomers.push(lab.worker());
    }
    for id in accepted {
        assert_eq!(lab.outcome(id).job, id);
    }
    assert_eq!((lab.status(simulation).attempt, lab.engine(simulation, &worker)), (1, engine));
}

#[test]
fn a_simulation_that_ends_while_redis_is_down_keeps_its_result_and_its_log() {
    let mut lab = Lab::start();
    let (worker, id) = (lab.worker(), lab.simulate("ann", &unhurried_box()));
    let engine = lab.engine(id, &worker);
    lab.kill_redis();
    until_gone(engine);
    std::thread::sleep(PAST_A_LEASE);
    lab.start_redis();
    lab.outcome(id);
    assert_eq!(lab.status(id).attempt, 1);
    assert_mentions(lab.log(id), &["EnergyPlus Completed Successfully"]);
}

#[test]
fn a_worker_warns_at_its_start_of_a_redis_that_would_lose_jobs() {
    let lab = Lab::start();
    lab.redis::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lru"]);
    assert_mentions(lab.worker().whole_log(), &["maxmemory-policy noeviction"]);
}

#[test]
fn a_full_redis_refuses_new_jobs_while_workers_finish_the_rest() {
    let lab = Lab::start();
    let waiting = [lab.simulate("ann", BOX), lab.probe("ann")];
    lab.redis::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    let blobs = lab.blob_count();
    assert_mentions(
        lab.try_probe("ann", JobId::new()).unwrap_err(),
        &["out of memory", "maxmemory"],
    );
    assert_eq!(lab.blob_count(), blobs);

    let _worker = lab.worker();
    for id in waiting {
        lab.outcome(id);
        assert!(lab.ok(lab.queue().forget(id)));
    }
    lab.ok(lab.stores.collect_garbage());
    assert_eq!(lab.blob_count(), 0);
    lab.redis::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    lab.outcome(lab.probe("ann"));
}

#[test]
fn a_worker_that_was_cut_off_drops_its_job_and_serves_again_under_other_uids() {
    let lab = Lab::start();
    let (absent, cable) = lab.worker_on_a_cable();
    let first = lab.simulate("ann", &slow_box());
    let superseded = lab.engine(first, &absent);
    let uid = |pid| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.lines().find(|line| line.starts_with("Uid:")).unwrap().to_owned()
    };
    cable.cut();
    lab.until_no_worker_is_announced();
    let heir = lab.worker();
    let engine = lab.engine(first, &heir);
    assert_eq!(uid(engine), uid(superseded));

    cable.mend();
    until_gone(superseded);
    eventually("its return", || (lab.ok(lab.queue().workers()).len() == 2).then_some(()));
    let second = lab.engine(lab.simulate("bob", &slow_box()), &absent);
    assert_eq!(uid(second) != uid(engine), lab.site.uid() == 0);
    let status = lab.status(first);
    assert_eq!((status.state, status.attempt, status.worker), (State::Running, 2, Some(heir.name)));
    assert!(!lab.log(first).contains("Stopped"), "the old worker wrote to the log");
}
