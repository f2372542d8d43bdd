//! A frontend, Redis and a worker on loopback.

use std::time::{Duration, Instant};

use bem_jobs::{ClaimRequest, Finish, JobId, Lane, Limits, NewJob};
use bem_tests::{CHICAGO, Client, Server, Site, eventually, repository};
use serde_json::{Value, json};
use tokio::runtime::Builder;
use tokio::task::JoinSet;

use crate::{Report, median, milliseconds, resident_megabytes, timed};

const CLIENTS: u32 = 500;
const USERS: usize = 20;
const POLLS: u32 = 10;

pub fn measure(report: &mut Report) {
    let site = Site::redis().with("MCP_AUDIT", "on");
    let (worker, server) = (site.worker(), site.server());
    let model = std::fs::read_to_string(repository("tests/data/box.idf")).unwrap();
    site.write("../inputs/slow.idf", model.replace("Timestep, 1;", "Timestep, 60;"));
    start_and_cancel(report, &mut server.client(&site.token("ann")));

    // With no worker the runs stay queued, so every poll goes to Redis and no engine takes a core.
    drop(worker);
    polling(report, &site, &server);
    claims(report, &Site::redis());
}

fn submit(client: &mut Client) -> Value {
    client.ok(
        "run_simulation",
        json!({ "model_path": "slow.idf", "epw_path": CHICAGO, "cache": false }),
    )
}

fn start_and_cancel(report: &mut Report, client: &mut Client) {
    let once = |_| {
        // The worker starts an SDK host when it falls idle; it is idle once that has loaded.
        std::thread::sleep(Duration::from_secs(2));
        let began = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        let run = submit(client);
        let going = eventually("the engine", || {
            Some(client.about("get_run_status", &run)["run"].take())
                .filter(|run| run["phase"] == "simulating")
        });
        let (cancelled, cancel) = timed(|| client.about("cancel_run", &run));
        assert_eq!(cancelled["status"], "cancelled");
        let [created, started] =
            ["created_at", "started_at"].map(|key| going[key].as_f64().unwrap());
        [started - created, started - began, cancel]
    };
    let samples: Vec<_> = (0..11).map(once).collect();
    let figure = |index: usize| {
        let values = || samples.iter().map(|sample| sample[index]);
        let (middle, worst) = (median(values()), values().fold(0.0, f64::max));
        (format!("{}, at worst {}", milliseconds(middle), milliseconds(worst)), middle)
    };
    let [(accepted, _), (called, start), (cancelled, cancel)] = [0, 1, 2].map(figure);
    report.target(
        "From run_simulation to the start on an idle worker",
        called,
        "20 ms",
        start < 0.02,
    );
    report.figure("  from when its files are found and checked", accepted);
    report.target("cancel_run, until the engine is dead", cancelled, "250 ms", cancel < 0.25);
}

fn polling(report: &mut Report, site: &Site, server: &Server) {
    let poll_of = |user| {
        let token = site.token(&format!("user{user}"));
        let arguments = json!({ "run_id": submit(&mut server.client(&token))["run_id"] });
        (
            token,
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "get_run_status", "arguments": arguments } }),
        )
    };
    let polls: Vec<_> = (0..USERS).map(poll_of).collect();
    let mut seconds: Vec<f64> =
        Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let (mut clients, began) =
                (JoinSet::new(), tokio::time::Instant::now() + Duration::from_secs(1));
            for number in 0..CLIENTS {
                let (url, (token, poll)) =
                    (format!("{}/mcp", server.url), polls[number as usize % USERS].clone());
                let connection =
                    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
                clients.spawn(async move {
                    let mut seconds = Vec::new();
                    for round in 0..POLLS {
                        // From when the poll was due, so that a stall counts against all that it delays.
                        let due =
                            began + Duration::from_secs(1) * (round * CLIENTS + number) / CLIENTS;
                        tokio::time::sleep_until(due).await;
                        let request = connection
                            .post(&url)
                            .bearer_auth(&token)
                            .json(&poll)
                            .header("Accept", "application/json, text/event-stream");
                        let reply: Value = request.send().await.unwrap().json().await.unwrap();
                        seconds.push(due.elapsed().as_secs_f64());
                        assert_eq!(reply["result"]["structuredContent"]["run"]["status"], "queued");
                    }
                    seconds
                });
            }
            clients.join_all().await.concat()
        });
    seconds.sort_by(f64::total_cmp);
    let p99 = seconds[seconds.len() * 99 / 100];
    let times = format!("median {}, p99 {}", milliseconds(median(seconds)), milliseconds(p99));
    report.target("get_run_status, 500 clients once a second", times, "p99 20 ms", p99 < 0.02);
    report.figure(
        "  the frontend's memory",
        format!("{:.0} MB", resident_megabytes(server.process.0.id())),
    );
}

fn claims(report: &mut Report, site: &Site) {
    let [few, many] = Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let limits = Limits { max_backlog: u64::MAX >> 12, ..Limits::default() };
        let queue = bem_jobs::open_redis(site.variable("OSMCP_REDIS_URL"), limits).await.unwrap();
        let add = async |number: usize| {
            let tenant = format!("bench{}", number % 10);
            queue
                .submit(NewJob {
                    id: JobId::new(),
                    tenant,
                    lane: Lane::Long,
                    requires: "bench".into(),
                    payload: vec![0; 300],
                })
                .await
                .unwrap();
        };
        let request = ClaimRequest {
            worker: "bench".into(),
            lane: Lane::Long,
            capabilities: vec!["bench".into()],
            lease: Duration::from_secs(600),
        };
        let mut costs = [0.0; 2];
        for (cost, more) in costs.iter_mut().zip([100, 99_900]) {
            for number in 0..more {
                add(number).await;
            }
            let mut seconds = Vec::new();
            for number in 0..2000 {
                let began = Instant::now();
                let claim = queue.claim(&request, Duration::ZERO).await.unwrap().unwrap();
                seconds.push(began.elapsed().as_secs_f64());
                queue.finish(&claim.lease, Finish::Succeeded(Vec::new())).await.unwrap();
                queue.forget(claim.id).await.unwrap();
                add(number).await;
            }
            *cost = median(seconds);
        }
        costs
    });
    let times = format!("{:.0} µs with 100 waiting, {:.0} µs with 100,000", few * 1e6, many * 1e6);
    report.target("A claim on Redis", times, "within 25 %", many < few * 1.25);
}
