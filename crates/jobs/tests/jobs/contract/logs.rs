//! Order, cursors and the cap.

use bem_jobs::*;

use crate::harness::*;

on_both_stores! {
    async fn logs_resume_from_a_cursor_across_attempts(store) {
        let queue = store.open_with(Limits { first_backoff: ms(1), ..Limits::default() }).await;
        let id = queue.add(job("ann")).await;
        let first = queue.take(LONG).await;
        queue.append_log(&first.lease, "out", &lines(&["a", "", "b\nc\0é"])).await.unwrap();
        queue.append_log(&first.lease, "err", &lines(&["other"])).await.unwrap();
        queue.end(&first, retry()).await;
        let second = queue.take(LONG).await;
        for batch in [&["d"][..], &[], &["d"]] {
            queue.append_log(&second.lease, "out", &lines(batch)).await.unwrap();
        }
        queue.end(&second, success()).await;

        for (after, limit, expected) in [
            (0, usize::MAX, &["a", "", "b", "c\0é", "d", "d"][..]),
            (3, 2, &["c\0é", "d"]),
            (0, 0, &[]),
            (6, 5, &[]),
            (u64::MAX, usize::MAX, &[]),
        ] {
            let page = queue.logs(id, "out", after, limit).await.unwrap();
            assert_eq!(page, LogPage { lines: lines(expected), total: 6 });
        }
        assert_eq!(queue.logs(id, "err", 0, 9).await.unwrap().lines, ["other"]);
        assert_eq!(queue.logs(id, "none", 0, 9).await.unwrap(), LogPage::default());
        assert_eq!(queue.logs(JobId::new(), "out", 0, 9).await.unwrap(), LogPage::default());
    }

    async fn a_flood_stops_at_the_cap_and_says_so(store) {
        let queue = store.open_with(Limits { max_log_bytes: 200_000, ..Limits::default() }).await;
        let id = queue.add(job("ann")).await;
        let lease = queue.take(LONG).await.lease;
        let flood = vec!["1234".to_owned(); 100_000];
        assert_eq!(queue.append_log(&lease, "out", &flood[..10]).await.unwrap(), Appended::Stored);
        for stream in ["out", "out", "err"] {
            assert_eq!(queue.append_log(&lease, stream, &flood).await.unwrap(), Appended::Full);
        }
        let tail = queue.logs(id, "out", 9_999, 10).await.unwrap();
        assert_eq!((tail.total, &*tail.lines[0]), (10_001, "1234"));
        assert_mentions(&tail.lines[1], &["limit of 200000 bytes"]);
        assert_eq!(queue.logs(id, "err", 0, 10).await.unwrap().lines, tail.lines[1..]);
    }
}
