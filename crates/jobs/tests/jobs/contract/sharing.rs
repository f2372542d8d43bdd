//! Which job goes to which worker, and when.

use bem_jobs::*;

use crate::harness::*;

on_both_stores! {
    async fn one_tenants_batch_does_not_starve_another(store) {
        let queue = store.open().await;
        let mut batch = Vec::new();
        for _ in 0..200 {
            batch.push(queue.add(job("ann")).await);
        }
        assert_eq!(queue.get(batch[149]).await.position, Some(150));
        let single = queue.add(job("bob")).await;
        assert_eq!(queue.get(single).await.position, Some(2));
        for expected in [batch[0], single, batch[1], batch[2]] {
            assert_eq!(queue.take(LONG).await.id, expected);
        }
        assert_eq!(queue.get(batch[149]).await.position, Some(147));
    }

    async fn a_full_backlog_is_refused_for_that_tenant_alone(store) {
        let queue = store.open_with(Limits { max_backlog: 2, ..Limits::default() }).await;
        let first = job("ann");
        queue.add(first.clone()).await;
        queue.add(NewJob { lane: Lane::Short, ..job("ann") }).await;
        assert_mentions(queue.submit(job("ann")).await.unwrap_err(), &["2 jobs waiting", "cancel"]);
        assert_eq!(queue.submit(first).await.unwrap(), Submitted::AlreadyKnown);
        queue.add(job("bob")).await;
        queue.take(LONG).await;
        queue.add(job("ann")).await;
    }

    async fn a_tenant_at_its_running_cap_is_passed_over(store) {
        let queue = store.open_with(Limits { max_running_long: Some(1), ..Limits::default() }).await;
        queue.add(job("ann")).await;
        let held_back = queue.add(job("ann")).await;
        let running = queue.take(LONG).await;
        let other = queue.add(job("bob")).await;
        assert_eq!(queue.take(LONG).await.id, other);
        assert_eq!(queue.try_take().await, None);
        queue.end(&running, success()).await;
        assert_eq!(queue.take(LONG).await.id, held_back);
    }

    async fn a_worker_gets_only_its_lane_and_capabilities(store) {
        let queue = store.open().await;
        queue.add(NewJob { lane: Lane::Short, ..job("ann") }).await;
        let stranded = queue.add(NewJob { requires: "gone".into(), ..job("ann") }).await;
        assert_eq!(queue.try_take().await, None);
        let incapable = ClaimRequest { capabilities: Vec::new(), ..request(LONG) };
        assert_eq!(queue.claim(&incapable, ms(0)).await.unwrap(), None);
        queue.add(job("ann")).await;
        assert!(queue.reroute(stranded, "engine").await.unwrap());
        assert_eq!(queue.take(LONG).await.id, stranded);
    }

    async fn a_job_waits_for_an_identical_one_and_its_time_to_wait_starts_after_it(store) {
        let queue = store.open().await;
        let impatient = store.open_with(Limits { max_wait: Some(ms(1)), ..Limits::default() }).await;
        let work = || Some(Work { key: "same".into(), waits: true });
        let (first, second) = (job("ann"), job("ann"));
        queue.submit_work(first.clone(), work()).await.unwrap();
        impatient.submit_work(second.clone(), work()).await.unwrap();
        tokio::time::sleep(ms(10)).await;
        let claim = queue.take(LONG).await;
        assert!(claim.waited >= ms(9) && claim.waited < LONG);
        assert_eq!(queue.try_take().await, None);
        assert_mentions(queue.get(second.id).await.reason.unwrap(), &["waiting for", &first.id.to_string()]);
        queue.end(&claim, success()).await;
        assert_mentions(queue.until(second.id, State::Failed).await.reason.unwrap(), &["time to wait"]);
    }
}
