//! Workers and queues that are missing, die or leave.

use std::fs;

use bem_jobs::{JobId, Lane, Limits, NewJob, State};

use crate::fixtures::*;

fn assert_finishes(client: &mut Client, run: &Value, attempts: &[&str]) {
    assert_eq!(client.wait(run)["status"], "success");
    assert_eq!(lighting(client, run), LIGHTING_GJ);
    let log = fs::read_to_string(run_file(run, "openstudio.log")).unwrap();
    let begun = log.lines().filter_map(|line| line.strip_prefix("Attempt ")?.split(' ').next());
    assert_eq!(begun.collect::<Vec<_>>(), attempts);
}

#[test]
fn a_run_that_the_machine_lost_is_run_again_at_the_next_start() {
    let site = Site::embedded();
    let mut client = site.client();
    let run = client.ok("run_simulation", model(&site, "box.idf", unhurried_box()));
    let going = simulating(&mut client, &run);
    drop(client);
    site.kill_local_workers();
    eventually("the engine to die with its worker", || is_gone(&going).then_some(()));

    // Other settings make another pool, which adopts the job.
    let site = site.with("OSMCP_SHORT_SLOTS", 1);
    let mut next = site.client();
    eventually("the run to end unasked", || {
        run_file(&run, "run/eplusout.sql").exists().then_some(())
    });
    assert_finishes(&mut next, &run, &["1", "2"]);
}

#[test]
fn frontends_share_a_local_worker_that_leaves_when_idle_and_comes_back() {
    let site = Site::embedded().with("OSMCP_IDLE_SECONDS", 1);
    let (mut one, mut other) = (site.client(), site.client());
    assert_eq!(site.local_workers(), [0; 0]);
    let slow = one.ok("run_simulation", model(&site, "slow.idf", slow_box()));
    let quick = other.ok("run_simulation", model(&site, "box.idf", BOX));
    assert_eq!(site.local_workers().len(), 1);
    other.about("cancel_run", &slow);
    assert_eq!(one.wait(&quick)["status"], "success");
    eventually("the worker to leave", || site.local_workers().is_empty().then_some(()));
    assert_eq!(fs::read_dir(site.path("../work")).unwrap().count(), 0);
    one.simulate(model(&site, "box.idf", format!("{BOX}! changed")));
}

#[test]
fn a_sandbox_that_cannot_hold_runs_nothing() {
    let site = Site::embedded().with("OSMCP_SANDBOX_RLIMIT_AS", 1000);
    let mut client = site.client();
    assert_mentions(
        client.refused("run_simulation", model(&site, "box.idf", BOX)),
        &["worker cannot start"],
    );
    assert_eq!(client.ok("list_runs", json!({}))["count"], 0);
    assert_eq!(client.ok("get_server_status", json!({}))["queued"], 0);
    let doctor = site.cli(&["doctor"]);
    assert!(!doctor.succeeded);
    assert_mentions(doctor.stdout, &["FAULT", "limits"]);
}

#[test]
fn the_sandbox_settings_reach_the_engine() {
    let site = Site::embedded()
        .with("OSMCP_SANDBOX", "no such level")
        .with("OSMCP_SANDBOX_UID", 1_900_050_000)
        .with("OSMCP_SANDBOX_GID", 4321)
        .with("OSMCP_SANDBOX_RLIMIT_NOFILE", 123)
        .with("OSMCP_SANDBOX_RLIMIT_CPU", 456)
        .with("OSMCP_SIM_TIMEOUT_SECONDS", 8)
        .with("SECRET_OF_THE_HOST", "hidden");
    let mut client = site.client();
    let run = client.ok(
        "run_simulation",
        and(model(&site, "slow.idf", slow_box()), json!({ "timeout_seconds": 1000 })),
    );
    let pid = simulating(&mut client, &run)["pid"].take();
    let about = |file: &str| {
        fs::read_to_string(format!("/proc/{pid}/{file}"))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_mentions(about("status"), &["NoNewPrivs: 1", "Seccomp: 2"]);
    if site.uid() == 0 {
        assert_mentions(about("status"), &["Uid: 1900050000", "Gid: 4321"]);
    }
    assert_mentions(about("limits"), &["open files 123", "cpu time 456", "file size 10737418240"]);
    assert!(!about("environ").contains("SECRET"));
    assert_mentions(
        &client.wait(&run)["error"],
        &["timed out after 8 s", "OSMCP_SIM_TIMEOUT_SECONDS"],
    );
}

#[test]
fn a_run_waits_for_a_worker_and_says_so() {
    let site = Site::redis();
    let mut client = site.client();
    let run = client.ok("run_simulation", model(&site, "box.idf", BOX));
    assert_mentions(&run["run"]["held_up_by"], &["No worker", "bem-worker"]);
    let status = client.ok("get_server_status", json!({}));
    assert_eq!([&status["queued"], &status["max_concurrency"]], [1, 0]);
    assert_mentions(site.cli(&["doctor"]).stdout, &["FAULT  No worker"]);

    let _worker = site.worker();
    assert_finishes(&mut client, &run, &["1"]);
    let status = client.ok("get_server_status", json!({}));
    assert_eq!([&status["queued"], &status["max_concurrency"]], [0, 1]);
    let doctor = site.cli(&["doctor"]);
    assert!(doctor.succeeded, "{doctor:?}");
    assert!(!format!("{status}{run}{doctor:?}").contains("sesame"));
}

#[test]
fn the_limits_on_a_users_backlog_and_on_the_wait_reach_the_caller() {
    let site = Site::redis().with("OSMCP_MAX_QUEUED_PER_USER", 1);
    let mut client = site.client();
    let first = client.ok("run_simulation", model(&site, "box.idf", BOX));
    let next = model(&site, "next.idf", unhurried_box());
    assert_mentions(client.refused("run_simulation", next.clone()), &["1 ", "waiting"]);
    client.about("cancel_run", &first);

    let site = site.with("OSMCP_MAX_WAIT_SECONDS", 1);
    assert_mentions(&site.client().run(next)["error"], &["no worker took the job"]);
}

#[test]
fn a_local_worker_shares_identical_runs_and_leaves_the_metrics_address_alone() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let site = Site::embedded()
        .with("OSMCP_MAX_CONCURRENCY", 2)
        .with("OSMCP_METRICS_ADDR", taken.local_addr().unwrap());
    let arguments = model(&site, "box.idf", unhurried_box()).to_string();
    let runs = [(); 2].map(|()| {
        let call = site.cli(&["call", "run_simulation", &arguments]);
        serde_json::from_str::<Value>(&call.stdout).unwrap_or_else(|_| panic!("{call:?}"))
    });
    let site = site.with("OSMCP_METRICS_ADDR", "");
    let mut client = site.client();
    let [first, second] = runs.map(|run| client.wait(&run));
    assert_eq!([&first["cached"], &second["cached"]], [false, true]);
    assert_eq!(second["provenance"]["cached_from"], first["run_id"]);
    assert_eq!(lighting(&mut client, &second), LIGHTING_GJ);
}

#[test]
fn another_worker_finishes_the_job_of_one_that_died_stalled_or_left() {
    for (fate, attempts) in [
        (Signal::SIGKILL, ["1", "2"]),
        (Signal::SIGSTOP, ["1", "2"]),
        (Signal::SIGTERM, ["1", "1"]),
    ] {
        let site = Site::redis().with("OSMCP_LEASE_SECONDS", 3).with("OSMCP_DRAIN_SECONDS", 0);
        let (mut first, mut client) = (site.worker(), site.client());
        let run = client.ok("run_simulation", model(&site, "box.idf", unhurried_box()));
        let going = simulating(&mut client, &run);
        signal(first.0.id(), fate);
        let _second = site.worker();
        assert_finishes(&mut client, &run, &attempts);

        let result = client.about("get_run_status", &run);
        signal(first.0.id(), Signal::SIGCONT);
        signal(first.0.id(), Signal::SIGTERM);
        assert_eq!(first.0.wait().unwrap().success(), fate != Signal::SIGKILL);
        assert!(is_gone(&going));
        assert_eq!(client.about("get_run_status", &run), result);
    }
}

#[test]
fn a_superseded_worker_ends_its_engine() {
    let site = Site::redis().with("OSMCP_LEASE_SECONDS", 2);
    let (stalled, mut client) = (site.worker(), site.client());
    let run = client.ok("run_simulation", model(&site, "slow.idf", slow_box()));
    let going = simulating(&mut client, &run);
    signal(stalled.0.id(), Signal::SIGSTOP);
    let _other = site.worker();
    eventually("the other worker's engine", || {
        (simulating(&mut client, &run)["pid"] != going["pid"]).then_some(())
    });
    assert!(!is_gone(&going));
    signal(stalled.0.id(), Signal::SIGCONT);
    eventually("the superseded engine to end", || is_gone(&going).then_some(()));
    assert_eq!(client.about("get_run_status", &run)["run"]["status"], "running");
}

#[test]
fn a_leaving_worker_finishes_what_it_can_and_takes_no_more() {
    let site = Site::redis().with("OSMCP_DRAIN_SECONDS", 170);
    let (mut worker, mut client) = (site.worker(), site.client());
    let run = client.ok("run_simulation", model(&site, "box.idf", unhurried_box()));
    let next = client.ok("run_simulation", model(&site, "next.idf", BOX));
    simulating(&mut client, &run);
    signal(worker.0.id(), Signal::SIGTERM);
    assert!(worker.0.wait().unwrap().success());
    assert_finishes(&mut client, &run, &["1"]);
    assert_eq!(client.about("get_run_status", &next)["run"]["status"], "queued");
}

#[tokio::test]
async fn a_job_that_cannot_be_decoded_fails_and_the_queue_moves_on() {
    let site = Site::redis();
    let _worker = site.worker();
    let queue =
        bem_jobs::open_redis(site.variable("OSMCP_REDIS_URL"), Limits::default()).await.unwrap();
    let id = JobId::new();
    let job = NewJob {
        id,
        tenant: "local".into(),
        lane: Lane::Long,
        requires: "any".into(),
        payload: vec![99, 1, 2],
    };
    queue.submit(job).await.unwrap();
    site.client().simulate(model(&site, "box.idf", BOX));
    let status = queue.status(id).await.unwrap().unwrap();
    assert_eq!((status.state, status.attempt), (State::Failed, 1));
    assert_mentions(status.reason.unwrap(), &["99"]);
}

#[test]
fn without_redis_finished_runs_are_readable_and_new_ones_are_refused() {
    let mut site = Site::redis();
    let (_worker, mut client) = (site.worker(), site.client());
    let run = client.simulate(model(&site, "box.idf", BOX));
    site.stop_redis();
    assert_eq!(lighting(&mut client, &run), LIGHTING_GJ);
    let refusal = client.refused("run_simulation", model(&site, "box.idf", BOX));
    assert!(refusal.contains("Redis") && !refusal.contains("sesame"), "{refusal}");
    assert_eq!(client.ok("list_runs", json!({}))["count"], 1);
    assert_eq!(client.ok("get_server_status", json!({}))["queue"]["reachable"], false);
}

#[tokio::test]
async fn a_run_whose_job_is_gone_is_sent_again_but_one_in_another_queue_is_left_alone() {
    let site = Site::redis();
    let run = site.client().ok("run_simulation", model(&site, "box.idf", BOX));
    let mut embedded = site.command("bem-mcp");
    embedded.env("OSMCP_REDIS_URL", "");
    let elsewhere = Client::start(embedded).about("get_run_status", &run);
    assert_eq!(elsewhere["run"]["status"], "queued");
    assert_mentions(&elsewhere["run"]["held_up_by"], &["another queue"]);

    let queue =
        bem_jobs::open_redis(site.variable("OSMCP_REDIS_URL"), Limits::default()).await.unwrap();
    let id = run["run_id"].as_str().unwrap().parse().unwrap();
    queue.cancel(id).await.unwrap();
    queue.forget(id).await.unwrap();
    let _worker = site.worker();
    assert_finishes(&mut site.client(), &run, &["1"]);
}
