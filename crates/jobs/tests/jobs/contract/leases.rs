//! Workers that die, stall or come back.

use bem_jobs::*;
use tokio::time::sleep;

use crate::harness::*;

on_both_stores! {
    async fn a_dead_workers_job_runs_again_and_the_old_lease_is_fenced(store) {
        let (stalled, other) = (store.open().await, store.open().await);
        let id = stalled.add(job("ann")).await;
        let old = stalled.take(ms(50)).await;
        let new = other.take(LONG).await;
        assert_eq!((new.id, new.attempt), (id, 2));

        for report in [None, Some(Finish::Succeeded(vec![2]))] {
            if let Some(report) = report {
                other.end(&new, report).await;
            }
            let before = other.get(id).await;
            let heartbeat = stalled.heartbeat(&old.lease, Some(&phase("late"))).await;
            assert_eq!(heartbeat.unwrap(), Heartbeat::Superseded);
            let appended = stalled.append_log(&old.lease, "out", &lines(&["late"])).await;
            assert_eq!(appended.unwrap(), Appended::Superseded);
            assert_eq!(stalled.finish(&old.lease, success()).await.unwrap(), Finished::Superseded);
            assert_eq!(other.get(id).await, before);
            assert_eq!(other.logs(id, "out", 0, 10).await.unwrap().total, 0);
        }
    }

    async fn a_lease_can_be_taken_back_before_its_time(store) {
        let queue = store.open().await;
        let id = queue.add(job("ann")).await;
        let waiting = queue.get(id).await;
        queue.expire_lease(id).await.unwrap();
        assert_eq!(queue.get(id).await, waiting);

        let old = queue.take(LONG).await;
        queue.expire_lease(id).await.unwrap();
        assert_eq!(queue.heartbeat(&old.lease, None).await.unwrap(), Heartbeat::Superseded);
        assert_eq!(queue.take(LONG).await.attempt, 2);
    }

    async fn a_healthy_job_outlives_many_leases(store) {
        let (worker, rival) = (store.open().await, store.open().await);
        worker.add(job("ann")).await;
        let claim = worker.take(ms(500)).await;
        let heartbeats = async {
            loop {
                let heartbeat = worker.heartbeat(&claim.lease, None).await.unwrap();
                assert_eq!(heartbeat, Heartbeat::Continue);
                sleep(ms(20)).await;
            }
        };
        let request = request(LONG);
        tokio::select! {
            () = heartbeats => {}
            stolen = rival.claim(&request, ms(1600)) => assert_eq!(stolen.unwrap(), None),
        }
        assert_eq!(worker.end(&claim, success()).await, State::Succeeded);
    }

    async fn a_late_heartbeat_counts_if_nobody_took_the_lease_back(store) {
        let queue = store.open().await;
        queue.add(job("ann")).await;
        let claim = queue.take(ms(1)).await;
        sleep(ms(10)).await;
        assert_eq!(queue.heartbeat(&claim.lease, None).await.unwrap(), Heartbeat::Continue);
    }

    async fn a_job_that_kills_workers_is_set_aside(store) {
        let queue = store.open().await;
        let poison = queue.add(job("ann")).await;
        for attempt in 1..=3 {
            assert_eq!(queue.take(ms(10)).await.attempt, attempt);
        }
        let reason = queue.until(poison, State::Failed).await.reason.unwrap();
        assert_mentions(reason, &["set aside", "attempt 3", "w1"]);
        let next = queue.add(job("ann")).await;
        assert_eq!(queue.take(LONG).await.id, next);
    }

    async fn an_orphan_can_be_cancelled_with_no_worker_alive(store) {
        let queue = store.open().await;
        let expired = queue.add(job("ann")).await;
        queue.take(ms(1)).await;
        sleep(ms(10)).await;
        assert_eq!(queue.cancel(expired).await.unwrap(), Cancel::Cancelled);

        let still_leased = queue.add(job("ann")).await;
        queue.take(ms(700)).await;
        assert_eq!(queue.cancel(still_leased).await.unwrap(), Cancel::Requested);
        queue.until(still_leased, State::Cancelled).await;
        assert_eq!(queue.try_take().await, None);
    }
}
