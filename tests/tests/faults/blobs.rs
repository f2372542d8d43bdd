//! Blobs go when nothing needs them, and never before; on a folder and on S3.

use std::fs;

use bem_jobs::{BlobId, BlobStore, Held, Holder, JobId, Limits};
use bem_worker::{Stores, cache};
use tokio::task::JoinSet;

use crate::fixtures::*;
use crate::lab::*;
use crate::seaweed::{BUCKET, Seaweed};

/// Putters of the same few contents race each other's collections and sweeps.
async fn race(stores: Stores) {
    let mut putters = JoinSet::new();
    for seed in 0..4 {
        let (stores, mut rng) = (stores.clone(), fastrand::Rng::with_seed(seed));
        putters.spawn(async move {
            let mut freed = 0;
            for _ in 0..100 {
                let (id, content) = (JobId::new(), [rng.u8(..3)]);
                let blob = stores.put_bytes_for(id, content).await.unwrap();
                assert_eq!(stores.blobs.read(blob, 1).await.unwrap(), content);
                stores.queue.forget(id).await.unwrap();
                let collected = if rng.u8(..4) == 0 {
                    stores.sweep().await
                } else {
                    stores.collect_garbage().await
                };
                freed += collected.unwrap();
            }
            freed
        });
    }
    assert!(putters.join_all().await.iter().sum::<u64>() > 30);
    assert_eq!(stores.blobs.list().await.unwrap(), []);
}

#[test]
fn a_collection_never_takes_a_blob_from_a_putter() {
    let (lab, server) = (Lab::start(), Seaweed::start());
    let bucket = lab.ok(BlobStore::from_url_with(&format!("s3://{BUCKET}"), server.variables()));
    let embedded = lab.ok(bem_jobs::open_sqlite(lab.site.path("queue"), Limits::default()));
    lab.run(race(lab.stores.clone()));
    lab.run(race(Stores { blobs: bucket, ..lab.stores.clone() }));
    lab.run(race(Stores { queue: embedded, ..lab.stores.clone() }));
    assert_eq!(lab.keys(), [""; 0]);
}

#[test]
fn a_putter_waits_out_a_deletion_and_stores_the_blob_again() {
    let lab = Lab::start();
    let (stores, blob) = (&lab.stores, lab.ok(lab.stores.blobs.put("wanted")));
    lab.ok(lab.queue().discard_unheld(&[blob]));
    let condemned = lab.ok(lab.queue().condemn(1, PATIENCE));
    let delete = async {
        // Long enough for a putter that did not wait to find the old copy.
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        assert_eq!(
            stores.queue.hold(Holder::Job(JobId::new()), &[blob]).await.unwrap(),
            Held::BeingDeleted
        );
        stores.blobs.remove(blob).await.unwrap();
        stores.queue.deleted(&condemned).await.unwrap();
    };
    lab.run(async { tokio::join!(stores.put_bytes_for(JobId::new(), "wanted"), delete).0 })
        .unwrap();
    assert!(lab.ok(stores.blobs.contains(blob)));
}

#[test]
fn a_result_lasts_as_long_as_its_job_or_its_memo() {
    let lab = Lab::start();
    let (id, mut worker) = (lab.simulate("ann", BOX), lab.worker());
    let (outcome, inputs) = (lab.outcome(id), lab.inputs(id, BOX));
    worker.end(Signal::SIGTERM);
    assert_eq!(lab.ok(lab.stores.sweep()), 0);

    lab.ok(lab.queue().forget(id));
    assert_eq!(lab.ok(lab.stores.collect_garbage()) as usize, BOX.len() + chicago().len());
    lab.ok(cache::forget(&lab.stores, "ann", &inputs, JobId::new()));
    lab.ok(cache::forget(&lab.stores, "bob", &inputs, id));
    assert_eq!(lab.ok(lab.stores.sweep()), 0);
    assert_eq!(lab.ok(cache::SIMULATION.recall(lab.queue(), "ann", &inputs)), Some(outcome));

    lab.ok(cache::forget(&lab.stores, "ann", &inputs, id));
    assert!(lab.ok(lab.stores.collect_garbage()) > 0);
    assert_eq!((lab.blob_count(), lab.keys()), (0, vec![]));
}

#[test]
fn a_refused_job_keeps_nothing_and_a_sweep_frees_what_an_emptied_redis_forgot() {
    let mut lab = Lab::start();
    lab.set_limits(Limits { max_backlog: 1, ..Limits::default() });
    lab.probe("ann");
    assert_mentions(lab.try_probe("ann", JobId::new()).unwrap_err(), &["1 jobs waiting"]);
    assert_eq!((lab.ok(lab.stores.collect_garbage()), lab.blob_count()), (32, 1));

    lab.redis::<()>(&["FLUSHALL"]);
    let kept = BlobId::of(lab.probe("ann").to_string().as_bytes());
    assert_eq!((lab.ok(lab.stores.collect_garbage()), lab.ok(lab.stores.sweep())), (0, 32));
    assert_eq!(lab.ok(lab.stores.blobs.list()), [kept]);
}

#[test]
fn an_embedded_queue_never_sweeps_the_blobs_of_redis() {
    #[derive(clap::Parser)]
    struct CommandLine {
        #[command(flatten)]
        stores: bem_worker::StoreSettings,
    }
    let lab = Lab::start();
    let flag = |name: &str, variable| format!("--{name}={}", lab.site.variable(variable));
    let (redis, run_root) =
        (flag("redis-url", "OSMCP_REDIS_URL"), flag("run-root", "OSMCP_RUN_ROOT"));
    for blobs in [vec![flag("blob-url", "OSMCP_BLOB_URL")], vec![]] {
        let [shared, embedded] = [Some(&redis), None].map(|redis| {
            let flags = [&String::new(), &run_root]
                .into_iter()
                .chain(&blobs)
                .chain(redis)
                .cloned()
                .collect::<Vec<_>>();
            let command =
                <CommandLine as clap::CommandFactory>::command().mut_args(|flag| flag.env(None));
            let parsed: CommandLine =
                clap::FromArgMatches::from_arg_matches(&command.get_matches_from(flags)).unwrap();
            lab.ok(parsed.stores.open())
        });
        let blob = lab.ok(shared.put_bytes_for(JobId::new(), "needed"));
        lab.ok(embedded.sweep());
        assert!(lab.ok(shared.blobs.contains(blob)));
    }
}

#[test]
fn a_frontend_and_a_worker_need_share_only_redis_and_a_bucket() {
    let (server, url) = (Seaweed::start(), format!("s3://{BUCKET}/blobs"));
    let site =
        server.variables().iter().fold(Site::redis(), |site, (name, value)| site.with(name, value));
    let site = site.with("OSMCP_BLOB_URL", &url);
    let (_worker, mut client) = (site.worker(), site.client());
    site.write("lighting.csv", hourly("1"));
    let arguments = model(&site, "box.osm", box_osm());
    let (run, repeat) = (client.simulate(arguments.clone()), client.simulate(arguments));
    assert_eq!((&run["cached"], &repeat["cached"]), (&json!(false), &json!(true)));
    assert_eq!([lighting(&mut client, &run), lighting(&mut client, &repeat)], [LIGHTING_GJ; 2]);

    let results = BlobId::of(&fs::read(run_file(&run, "run/eplusout.sql")).unwrap());
    let in_bucket =
        async { BlobStore::from_url_with(&url, server.variables()).await?.contains(results).await };
    assert!(tokio::runtime::Runtime::new().unwrap().block_on(in_bucket).unwrap());
}
