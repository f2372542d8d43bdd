//! Memos, announcements and leased numbers.

use std::time::Duration;

use bem_jobs::*;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::harness::*;

on_both_stores! {
    async fn memos_are_per_tenant_and_expire(store) {
        let queue = store.open().await;
        queue.memo_put("a", "b:c", b"old", LONG).await.unwrap();
        queue.memo_put("a", "b:c", b"\xff", Duration::MAX).await.unwrap();
        queue.memo_put("a", "brief", b"x", ms(1)).await.unwrap();
        sleep(ms(10)).await;
        assert_eq!(queue.memo_get("a", "b:c").await.unwrap(), Some(vec![0xff]));
        for (tenant, key) in [("a:b", "c"), ("b", "b:c"), ("a", "brief")] {
            assert_eq!(queue.memo_get(tenant, key).await.unwrap(), None);
        }
    }

    async fn workers_are_listed_until_they_withdraw_or_fall_silent(store) {
        let queue = store.open().await;
        for (name, details, ttl) in [("b", 1, LONG), ("b", 2, LONG), ("a", 3, LONG), ("c", 4, ms(1))] {
            queue.announce(name, &[details], ttl).await.unwrap();
        }
        sleep(ms(10)).await;
        let listed = |name: &str, details| Announcement { name: name.into(), details: vec![details] };
        assert_eq!(queue.workers().await.unwrap(), [listed("a", 3), listed("b", 2)]);
        queue.withdraw("a").await.unwrap();
        queue.withdraw("b").await.unwrap();
        assert_eq!(store.leftovers(), [""; 0]);
    }

    async fn racing_holders_get_distinct_numbers(store) {
        let mut race = JoinSet::new();
        for _ in 0..8 {
            let queue = store.open().await;
            race.spawn(async move { queue.lease_numbers("same name", 3, LONG).await.unwrap() });
        }
        let leases = race.join_all().await;
        let mut numbers: Vec<u32> = leases.iter().flat_map(|lease| lease.numbers.clone()).collect();
        numbers.sort();
        assert_eq!(numbers, Vec::from_iter(0..24));
        let queue = store.open().await;
        for lease in &leases {
            queue.release_numbers(lease).await.unwrap();
        }
        assert_eq!(store.leftovers(), [""; 0]);
    }

    async fn numbers_that_are_not_renewed_go_to_another_holder(store) {
        let queue = store.open().await;
        let renewed = queue.lease_numbers("a", 1, ms(600)).await.unwrap();
        let lapsed = queue.lease_numbers("b", 2, ms(600)).await.unwrap();
        sleep(ms(650)).await;
        assert!(queue.renew_numbers(&renewed).await.unwrap());
        let heir = queue.lease_numbers("c", 3, LONG).await.unwrap();
        assert_eq!(heir.numbers, [1, 2, 3]);
        assert!(!queue.renew_numbers(&lapsed).await.unwrap());
        queue.release_numbers(&lapsed).await.unwrap();
        assert!(queue.renew_numbers(&heir).await.unwrap());
        // With nobody in the way, a lease that was taken back gets its own numbers again.
        queue.release_numbers(&heir).await.unwrap();
        assert!(queue.renew_numbers(&lapsed).await.unwrap());
        assert!(!queue.renew_numbers(&heir).await.unwrap());
        assert_mentions(queue.lease_numbers("d", u32::MAX, LONG).await.unwrap_err(), &["4096"]);
    }
}
