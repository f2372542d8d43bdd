//! The fault run: many short jobs, on workers that keep being killed.

use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

use bem_jobs::{BlobId, Limits, State};

use crate::fixtures::*;
use crate::lab::*;

const KILLS: usize = 100;
const JOBS_PER_KILL: usize = 10;

#[test]
fn a_thousand_jobs_and_a_hundred_kills_lose_none_and_complete_none_twice() {
    let seed = std::env::var("BEM_FAULT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(seed);
    // With no engines, a new worker spends no time on warming the SDK.
    let no_engines = tempfile::tempdir().unwrap();
    let mut lab = Lab::with(&[
        ("OSMCP_ENGINES_DIR", no_engines.path().to_str().unwrap()),
        ("OSMCP_LEASE_SECONDS", "2"),
    ]);
    // By chance a job can be in three killed workers, and would rightly be set aside.
    lab.set_limits(Limits { max_attempts: KILLS as u32 + 1, ..Limits::default() });
    let mut workers = vec![lab.worker(), lab.worker(), lab.worker()];
    let (mut jobs, mut dead, began) = (Vec::new(), Vec::new(), Instant::now());
    for _ in 0..KILLS {
        let batch: Vec<_> =
            (0..JOBS_PER_KILL).map(|_| lab.probe(["ann", "bob", "cyd"][rng.usize(..3)])).collect();
        // The victim is the worker that takes one of these, at some point of that job's life.
        let taken = lab.until(batch[rng.usize(..JOBS_PER_KILL)], |status| status.worker.is_some());
        std::thread::sleep(std::time::Duration::from_millis(rng.u64(..20)));
        let victim = workers.iter().position(|worker| taken.worker.as_ref() == Some(&worker.name));
        let mut victim = workers.remove(victim.unwrap_or(0));
        victim.end(Signal::SIGKILL);
        dead.push(victim);
        workers.push(lab.worker());
        jobs.extend(batch);
    }
    let mut results = Vec::new();
    for &id in &jobs {
        let outcome = lab.outcome(id);
        assert_eq!(
            (outcome.job, outcome.blobs()),
            (id, vec![BlobId::of(id.to_string().as_bytes())])
        );
        results.push(lab.status(id));
    }
    let repeated = results.iter().filter(|status| status.attempt > 1).count();
    println!(
        "seed {seed}: {repeated} of {} jobs ran again, in {:.0?}",
        jobs.len(),
        began.elapsed()
    );
    assert!(repeated >= KILLS / 4, "too few kills met a job");

    // A worker logs a success only when the queue has accepted it, unless it is killed first.
    workers.iter_mut().for_each(|worker| worker.end(Signal::SIGTERM));
    let mut completed = BTreeSet::new();
    for worker in dead.iter().chain(&workers) {
        for line in
            worker.logged("attempt ended").iter().filter(|line| line["outcome"] == "succeeded")
        {
            let id = line["run_id"].as_str().unwrap().parse().unwrap();
            assert!(completed.insert(id), "{id} was completed twice");
            assert_eq!(lab.status(id).worker.as_ref(), Some(&worker.name));
        }
    }
    assert!(completed.len() >= jobs.len() - 2 * KILLS);
    for result in results {
        assert_eq!((result.state, lab.status(result.id)), (State::Succeeded, result.clone()));
        assert!(lab.ok(lab.queue().forget(result.id)));
    }

    lab.ok(lab.stores.collect_garbage());
    assert_eq!(files_under(lab.site.path("../blobs")), [lab.site.path("../blobs/format")]);
    // What the dead had leased runs out, and the next worker to come and go clears it.
    lab.until_no_worker_is_announced();
    lab.worker().end(Signal::SIGTERM);
    assert_eq!(lab.keys(), [""; 0]);
    assert_eq!(fs::read_dir(lab.site.path("../work")).unwrap().count(), 0);
}
