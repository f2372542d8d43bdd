//! Blocking calls wake on the change itself, well before the fallback tick of one second.

use std::task::{Context, Waker};
use std::time::{Duration, Instant};

use bem_jobs::*;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::harness::*;

/// Starts `waiter`, lets it fall asleep, and expects `cause` to wake it.
async fn woken_by<T>(waiter: impl Future<Output = T>, cause: impl Future) -> T {
    let mut waiter = std::pin::pin!(waiter);
    assert!(timeout(ms(100), &mut waiter).await.is_err(), "returned with no cause");
    let (result, _) = tokio::join!(timeout(ms(700), waiter), cause);
    result.expect("not woken")
}

on_both_stores! {
    async fn each_change_wakes_those_who_wait_on_the_job(store) {
        let (watcher, actor) = (store.open().await, store.open().await);
        let id = actor.add(job("ann")).await;
        let after = async |seen| watcher.wait(id, seen, Duration::MAX).await.unwrap();
        let mut claim = None;
        let status = woken_by(after(1), async { claim = actor.try_take().await }).await.unwrap();
        assert_eq!(status.state, State::Running);
        let (claim, progress) = (claim.unwrap(), phase("sizing"));
        let heartbeat = actor.heartbeat(&claim.lease, Some(&progress));
        let status = woken_by(after(status.revision), heartbeat).await.unwrap();
        assert_eq!(status.progress, Some(progress));
        let status = woken_by(after(status.revision), actor.cancel(id)).await.unwrap();
        assert!(status.cancel_requested);
        let status = woken_by(after(status.revision), actor.end(&claim, success())).await.unwrap();
        assert_eq!(status.state, State::Cancelled);
        assert_eq!(watcher.wait(id, status.revision, ms(20)).await.unwrap().as_ref(), Some(&status));
        assert_eq!(woken_by(after(status.revision), actor.forget(id)).await, None);
    }

    async fn whatever_frees_a_job_wakes_an_idle_worker(store) {
        let limits = Limits { max_running_long: Some(1), first_backoff: ms(40), ..Limits::default() };
        let (idle, actor) = (store.open_with(limits.clone()).await, store.open_with(limits).await);
        let claim = woken_by(idle.take(LONG), actor.add(job("ann"))).await;
        let claim = woken_by(idle.take(LONG), actor.end(&claim, Finish::HandBack)).await;
        let claim = woken_by(idle.take(LONG), actor.end(&claim, retry())).await;
        actor.add(job("ann")).await;
        woken_by(idle.take(LONG), actor.end(&claim, success())).await;
        let stranded = actor.add(NewJob { requires: "gone".into(), ..job("bob") }).await;
        woken_by(idle.take(ms(500)), actor.reroute(stranded, "engine")).await;
        let lease_running_out = async {};
        assert_eq!(woken_by(idle.take(LONG), lease_running_out).await.id, stranded);
    }

    async fn many_waiters_share_one_listener(store) {
        let queue = store.open().await;
        let id = queue.add(job("ann")).await;
        let mut waiters = JoinSet::new();
        for _ in 0..300 {
            let queue = queue.clone();
            waiters.spawn(async move { queue.wait(id, 1, PATIENCE).await.unwrap().unwrap().state });
        }
        sleep(ms(200)).await;
        if let Store::Redis(server) = &store {
            let clients: String = server.command(&["CLIENT", "LIST"]);
            assert!(clients.lines().count() <= 3, "commands, signals and this one: {clients}");
        }
        store.open().await.cancel(id).await.unwrap();
        assert_eq!(waiters.join_all().await, [State::Cancelled; 300]);
    }

    async fn an_empty_claim_returns_when_its_time_is_up(store) {
        let began = Instant::now();
        assert_eq!(store.open().await.claim(&request(LONG), ms(50)).await.unwrap(), None);
        assert!((ms(50)..ms(900)).contains(&began.elapsed()));
    }

    async fn a_dropped_claim_hands_its_job_back(store) {
        let queue = store.open().await;
        let id = queue.add(job("ann")).await;
        let request = request(LONG);
        let mut claim = queue.claim(&request, LONG);
        assert!(claim.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        queue.until(id, State::Running).await;
        drop(claim);
        assert_eq!(queue.until(id, State::Queued).await.attempt, 0);
    }
}
