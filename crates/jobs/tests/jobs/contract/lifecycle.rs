//! Submitting, finishing, retrying and cancelling.

use std::time::{Duration, Instant, SystemTime};

use bem_jobs::*;
use tokio::task::JoinSet;

use crate::harness::*;

on_both_stores! {
    async fn a_job_goes_from_submission_to_removal(store) {
        let (frontend, worker) = (store.open().await, store.open().await);
        let new = job("ann");
        let id = frontend.add(new.clone()).await;
        let queued = frontend.get(id).await;
        assert_eq!((queued.state, queued.position, queued.attempt), (State::Queued, Some(1), 0));
        assert_eq!((&*queued.tenant, queued.lane, &*queued.requires), ("ann", Lane::Long, "engine"));
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        assert!((now - queued.created).abs() < 60.0);

        let claim = worker.take(LONG).await;
        assert_eq!((claim.id, claim.attempt, &*claim.tenant), (id, 1, "ann"));
        assert_eq!(claim.payload, new.payload);
        worker.heartbeat(&claim.lease, Some(&phase("warm-up"))).await.unwrap();
        let running = frontend.get(id).await;
        assert_eq!((running.state, running.position, running.ended), (State::Running, None, None));
        assert_eq!(running.worker.as_deref(), Some("w1"));
        assert_eq!(running.progress, Some(phase("warm-up")));
        worker.heartbeat(&claim.lease, Some(&phase("warm-up"))).await.unwrap();
        worker.heartbeat(&claim.lease, None).await.unwrap();
        assert_eq!(frontend.get(id).await, running);
        assert!(!frontend.forget(id).await.unwrap());

        worker.end(&claim, Finish::Succeeded(Vec::new())).await;
        let done = frontend.get(id).await;
        assert_eq!((done.state, done.outcome, done.reason), (State::Succeeded, Some(vec![]), None));
        assert!(Some(done.created) <= done.started && done.started <= done.ended);
        assert_eq!(frontend.finished().await.unwrap(), [id]);
        assert!(frontend.forget(id).await.unwrap());
        assert_eq!(frontend.status(id).await.unwrap(), None);
        assert_eq!(store.leftovers(), [""; 0]);
    }

    async fn racing_submissions_make_one_job(store) {
        let new = job("ann");
        let mut race = JoinSet::new();
        for _ in 0..50 {
            let (queue, new) = (store.open().await, new.clone());
            race.spawn(async move { queue.submit(new).await.unwrap() });
        }
        let answers = race.join_all().await;
        assert_eq!(answers.iter().filter(|&&answer| answer == Submitted::Created).count(), 1);
        assert_eq!(store.open().await.unfinished().await.unwrap(), [new.id]);
    }

    async fn racing_workers_never_share_a_job(store) {
        let queue = store.open().await;
        let mut submitted = Vec::new();
        for n in 0..100 {
            submitted.push(queue.add(job(["ann", "bob"][n % 2])).await);
        }
        let mut workers = JoinSet::new();
        for _ in 0..6 {
            let queue = store.open().await;
            workers.spawn(async move {
                let mut taken = Vec::new();
                while let Some(claim) = queue.try_take().await {
                    taken.push(claim.id);
                }
                taken
            });
        }
        let mut taken = workers.join_all().await.concat();
        taken.sort();
        assert_eq!(taken, submitted);
    }

    async fn a_failed_job_runs_once_and_a_repeated_finish_changes_nothing(store) {
        let queue = store.open().await;
        let id = queue.add(job("ann")).await;
        let claim = queue.take(LONG).await;
        let failure = Finish::Failed { reason: "no zones".into(), outcome: Some(vec![1]) };
        assert_eq!(queue.end(&claim, failure).await, State::Failed);
        let failed = queue.get(id).await;
        assert_eq!((failed.reason.as_deref(), &failed.outcome), (Some("no zones"), &Some(vec![1])));
        assert_eq!(queue.end(&claim, success()).await, State::Failed);
        assert_eq!(queue.get(id).await, failed);
        assert_eq!(queue.try_take().await, None);
    }

    async fn a_fault_is_retried_after_growing_pauses_until_attempts_run_out(store) {
        let queue = store.open_with(Limits { first_backoff: ms(100), ..Limits::default() }).await;
        let id = queue.add(job("ann")).await;
        let mut claim = queue.take(LONG).await;
        for (attempt, shortest_pause) in [(2, ms(49)), (3, ms(99))] {
            let began = Instant::now();
            assert_eq!(queue.end(&claim, retry()).await, State::Queued);
            assert_mentions(queue.get(id).await.reason.unwrap(), &["repeated", "disk full"]);
            claim = queue.take(LONG).await;
            assert!(began.elapsed() >= shortest_pause);
            assert_eq!(claim.attempt, attempt);
        }
        assert_eq!(queue.end(&claim, retry()).await, State::Failed);
        assert_mentions(queue.get(id).await.reason.unwrap(), &["attempt 3", "disk full"]);
    }

    async fn a_hand_back_keeps_the_place_and_spends_no_attempt(store) {
        let queue = store.open().await;
        let first = queue.add(job("ann")).await;
        queue.add(job("ann")).await;
        for _ in 0..5 {
            let claim = queue.take(LONG).await;
            assert_eq!((claim.id, claim.attempt), (first, 1));
            queue.heartbeat(&claim.lease, Some(&phase("sizing"))).await.unwrap();
            assert_eq!(queue.end(&claim, Finish::HandBack).await, State::Queued);
            let status = queue.get(first).await;
            assert_eq!((status.worker, status.progress, status.started), (None, None, None));
        }
    }

    async fn an_accepted_cancel_wins_over_any_report(store) {
        let queue = store.open().await;
        let failure = Finish::Failed { reason: "killed".into(), outcome: Some(vec![2]) };
        for (report, outcome) in [
            (Finish::Succeeded(vec![1]), Some(vec![1])),
            (failure, Some(vec![2])),
            (Finish::Cancelled { outcome: Some(vec![3]) }, Some(vec![3])),
            (retry(), None),
            (Finish::HandBack, None),
        ] {
            let id = queue.add(job("ann")).await;
            let claim = queue.take(LONG).await;
            assert_eq!(queue.cancel(id).await.unwrap(), Cancel::Requested);
            let heartbeat = queue.heartbeat(&claim.lease, None).await.unwrap();
            assert_eq!(heartbeat, Heartbeat::CancelRequested);
            assert_eq!(queue.end(&claim, report).await, State::Cancelled);
            assert_eq!(queue.get(id).await.outcome, outcome);
            assert_eq!(queue.cancel(id).await.unwrap(), Cancel::AlreadyEnded(State::Cancelled));
        }
        assert_eq!(queue.try_take().await, None);
    }

    async fn a_job_that_no_worker_takes_in_time_says_so(store) {
        let queue = store.open_with(Limits { max_wait: Some(ms(500)), ..Limits::default() }).await;
        let taken = queue.add(job("ann")).await;
        let claim = queue.take(LONG).await;
        queue.end(&claim, Finish::HandBack).await;
        let stranded = queue.add(NewJob { requires: "engine 9.1".into(), ..job("ann") }).await;
        let reason = queue.until(stranded, State::Failed).await.reason.unwrap();
        assert_mentions(reason, &["no worker", "engine 9.1"]);
        assert_eq!(queue.get(taken).await.state, State::Queued);
    }

    async fn oversized_input_is_refused_and_loses_nothing(store) {
        let queue = store.open().await;
        let too_big = vec![7; codec::MAX_BYTES + 1];
        let refusal = queue.submit(NewJob { payload: too_big.clone(), ..job("ann") }).await;
        assert_mentions(refusal.unwrap_err(), &["payload", "8388608"]);
        assert_mentions(queue.submit(job(&"a".repeat(1025))).await.unwrap_err(), &["tenant"]);

        let id = queue.add(NewJob { payload: too_big[1..].to_vec(), ..job("ann") }).await;
        let claim = queue.take(LONG).await;
        assert!(claim.payload == too_big[1..]);
        let refusal = queue.finish(&claim.lease, Finish::Succeeded(too_big)).await;
        assert_mentions(refusal.unwrap_err(), &["outcome"]);
        queue.end(&claim, Finish::Failed { reason: "€".repeat(100_000), outcome: None }).await;
        assert!((16_000..17_000).contains(&queue.get(id).await.reason.unwrap().len()));
    }
}

#[test]
fn backoff_doubles_up_to_its_cap_with_jitter() {
    let limits = Limits::default();
    for (attempt, nominal) in [(1, 2), (2, 4), (5, 32), (6, 60), (u32::MAX, 60)] {
        let nominal = Duration::from_secs(nominal);
        let pauses: Vec<_> = (0..200).map(|_| limits.backoff(attempt)).collect();
        assert!(pauses.iter().all(|pause| (nominal / 2..=nominal).contains(pause)));
        assert!(pauses.iter().any(|&pause| pause < nominal * 7 / 10));
        assert!(pauses.iter().any(|&pause| pause > nominal * 8 / 10));
    }
}
