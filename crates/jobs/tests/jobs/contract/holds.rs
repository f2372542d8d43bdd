//! Who needs which blobs, where time or a cap decides. `model.rs` covers the rest.

use bem_jobs::*;
use tokio::time::sleep;

use crate::harness::*;

fn blob(name: &str) -> BlobId {
    BlobId::of(name.as_bytes())
}

on_both_stores! {
    async fn a_blob_is_never_both_held_and_condemned(store) {
        let (queue, [kept, lost]) = (store.open().await, ["kept", "lost"].map(blob));
        let (first, second) = (JobId::new(), JobId::new());
        queue.hold(Holder::Job(first), &[kept, lost]).await.unwrap();
        queue.forget(first).await.unwrap();
        assert_eq!(queue.hold(Holder::Job(second), &[kept]).await.unwrap(), Held::Yes);
        let condemned = queue.condemn(10, LONG).await.unwrap();
        assert_eq!(condemned.blobs, [lost]);

        queue.discard_unheld(&[kept, lost]).await.unwrap();
        assert_eq!(queue.condemn(10, LONG).await.unwrap().blobs, []);
        let both = [blob("new"), lost];
        assert_eq!(queue.hold(Holder::Job(second), &both).await.unwrap(), Held::BeingDeleted);
        queue.deleted(&condemned).await.unwrap();
        assert_eq!(queue.hold(Holder::Job(second), &[lost]).await.unwrap(), Held::Yes);
        queue.forget(second).await.unwrap();
        assert_eq!(queue.take_garbage().await, [kept, lost].into());
        assert_eq!(store.leftovers(), [""; 0]);
    }

    async fn a_dead_collectors_blobs_go_to_the_next_whom_it_cannot_overrule(store) {
        let (queue, blobs) = (store.open().await, [blob("a")]);
        queue.discard_unheld(&blobs).await.unwrap();
        let lapsed = queue.condemn(10, ms(1)).await.unwrap();
        sleep(ms(10)).await;
        assert_eq!(queue.condemn(10, LONG).await.unwrap().blobs, blobs);
        queue.deleted(&lapsed).await.unwrap();
        assert_eq!(queue.hold(Holder::Job(JobId::new()), &blobs).await.unwrap(), Held::BeingDeleted);
    }

    async fn a_job_that_is_never_submitted_and_an_expired_memo_let_go(store) {
        let queue = store.open_with(Limits { time_to_submit: ms(1), ..Limits::default() }).await;
        let submitted = job("ann");
        queue.hold(Holder::Job(JobId::new()), &[blob("abandoned")]).await.unwrap();
        queue.hold(Holder::Job(submitted.id), &[blob("before")]).await.unwrap();
        let id = queue.add(submitted).await;
        queue.hold(Holder::Job(id), &[blob("after")]).await.unwrap();
        let memo = Holder::Memo { tenant: "ann", key: "brief" };
        // On a busy machine it can expire before it holds anything.
        loop {
            queue.memo_put("ann", "brief", b"", ms(200)).await.unwrap();
            if queue.hold(memo, &[blob("remembered")]).await.unwrap() == Held::Yes {
                break;
            }
        }
        sleep(ms(210)).await;
        assert_eq!(queue.hold(memo, &[blob("late")]).await.unwrap(), Held::NoHolder);
        assert_eq!(queue.take_garbage().await, ["abandoned", "remembered"].map(blob).into());
        queue.cancel(id).await.unwrap();
        queue.forget(id).await.unwrap();
        assert_eq!(queue.take_garbage().await, ["before", "after"].map(blob).into());
        assert_eq!(store.leftovers(), [""; 0]);
    }

    async fn past_their_cap_the_oldest_memos_go_with_their_blobs(store) {
        let queue = store.open_with(Limits { max_memos: 2, ..Limits::default() }).await;
        for key in ["z", "y", "z", "x"] {
            queue.memo_put("ann", key, b"", LONG).await.unwrap();
            queue.hold(Holder::Memo { tenant: "ann", key }, &[blob(key), blob("all")]).await.unwrap();
            sleep(ms(3)).await;
        }
        for (key, kept) in [("x", true), ("y", false), ("z", true)] {
            assert_eq!(queue.memo_get("ann", key).await.unwrap().is_some(), kept);
        }
        assert_eq!(queue.take_garbage().await, [blob("y")].into());
    }

    async fn one_holder_can_have_more_blobs_than_lua_can_unpack(store) {
        let (queue, id) = (store.open().await, JobId::new());
        let blobs: Vec<_> = (0..9000).map(|number| blob(&number.to_string())).collect();
        queue.hold(Holder::Job(id), &blobs).await.unwrap();
        queue.forget(id).await.unwrap();
        assert_eq!(queue.take_garbage().await.len(), blobs.len());
    }
}
