//! Prints the figures of `docs/queue.md`:
//! `cargo test --release -p bem-jobs --test jobs measure -- --ignored --nocapture --test-threads 1`

use std::fs::{self, File};
use std::time::{Duration, Instant};

use bem_jobs::*;
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::harness::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn queues() {
    println!();
    report("create a SQLite queue", 20, async || drop(Store::sqlite().open().await)).await;
    let durable_redis = Store::Redis(RedisServer::start(&["--appendonly", "yes"]));
    for (name, store) in [("SQLite", Store::sqlite()), ("Redis", durable_redis)] {
        println!("\n{name}");
        wake_up(&store).await;
        report("open, as the only user", 100, async || drop(store.open().await.depth().await))
            .await;
        let limits = Limits { max_backlog: u64::MAX, ..Limits::default() };
        let queue = store.open_with(limits).await;
        report("open, beside another", 100, async || drop(store.open().await.depth().await)).await;
        let mut waiting = 0;
        for backlog in [100, 100_000] {
            let mut last = JobId::new();
            for n in waiting..backlog {
                last = queue.add(job(&format!("tenant {}", n % 10))).await;
            }
            waiting = backlog;
            println!("  with {backlog} waiting, of 10 tenants:");
            report("status of the last", 200, async || drop(queue.get(last).await)).await;
            report("submit, claim and finish", 1000, async || {
                queue.add(job("tenant 0")).await;
                let claim = queue.take(LONG).await;
                queue.end(&claim, success()).await;
            })
            .await;
        }
        let lease = queue.take(LONG).await.lease;
        report("heartbeat", 1000, async || drop(queue.heartbeat(&lease, None).await)).await;
    }
}

async fn wake_up(store: &Store) {
    let (frontend, worker) = (store.open().await, store.open().await);
    let mut times = Vec::new();
    for _ in 0..200 {
        let worker = worker.clone();
        let idle = tokio::spawn(async move { (worker.take(LONG).await, Instant::now()) });
        tokio::time::sleep(ms(5)).await;
        let began = Instant::now();
        frontend.add(job("ann")).await;
        let (claim, claimed) = idle.await.unwrap();
        times.push(claimed - began);
        frontend.end(&claim, success()).await;
    }
    print_times("submission to an idle worker's claim", times);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn blobs() {
    for megabytes in [10, 50, 500] {
        println!("\n15 files at once, {megabytes} MB in all, half of it in one");
        let mut times = [const { Vec::new() }; 3];
        for _ in 0..if megabytes > 50 { 3 } else { 9 } {
            let folder = TempDir::new().unwrap();
            let store = BlobStore::from_folder(folder.path().join("store")).await.unwrap();
            let paths = Vec::from_iter((0..15).map(|n| folder.path().join(n.to_string())));
            for (n, path) in paths.iter().enumerate() {
                let size = megabytes * 1_000_000 / if n == 0 { 2 } else { 28 };
                fs::write(path, vec![n as u8; size]).unwrap();
            }
            let mut ids = Vec::new();
            for times in &mut times[..2] {
                let began = Instant::now();
                let puts = paths.iter().map(|path| (store.clone(), File::open(path).unwrap()));
                let puts =
                    puts.map(|(store, file)| async move { store.put_file(file).await.unwrap() });
                ids = JoinSet::from_iter(puts).join_all().await;
                times.push(began.elapsed());
            }
            let began = Instant::now();
            let copies = ids.into_iter().map(|id| {
                let (store, path) = (store.clone(), folder.path().join(id.to_string()));
                async move { store.copy_to(id, path).await.unwrap() }
            });
            JoinSet::from_iter(copies).join_all().await;
            times[2].push(began.elapsed());
        }
        for (what, times) in ["put", "put again", "copy out"].into_iter().zip(times) {
            print_times(what, times);
        }
    }
}

async fn report(what: &str, rounds: usize, call: impl AsyncFn()) {
    let mut times = Vec::new();
    for _ in 0..rounds {
        let began = Instant::now();
        call().await;
        times.push(began.elapsed());
    }
    print_times(what, times);
}

fn print_times(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [least, median, p99] = [0, 50, 99].map(|percent| times[times.len() * percent / 100]);
    println!("  {what}: least {least:.2?}, median {median:.2?}, p99 {p99:.2?}");
}
