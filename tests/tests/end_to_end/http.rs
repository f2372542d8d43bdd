//! The server over HTTP: its guards, its limits, its restarts, and what it shows an operator.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use crate::fixtures::*;

fn ping() -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" })
}

#[test]
fn a_foreign_host_or_origin_is_refused_on_every_route_but_the_health_checks() {
    let site = Site::embedded()
        .with("MCP_AUTH", "none")
        .with("OSMCP_PUBLIC_URL", "https://bem.test/lab/")
        .with("OSMCP_ALLOWED_HOSTS", "frontend")
        .with("OSMCP_ALLOWED_ORIGINS", "https://chat.test");
    let server = site.server();
    for (header, value, status) in [
        ("Host", "BEM.test", 200),
        ("Host", "frontend:8000", 200),
        ("Host", "bem.test.evil.test", 403),
        ("Host", "evil.test@bem.test", 403),
        ("Origin", "https://bem.test", 200),
        ("Origin", "https://chat.test", 200),
        ("Origin", "http://chat.test", 403),
        ("Origin", "null", 403),
    ] {
        let response = server.post(&ping()).header(header, value).send().unwrap();
        assert_eq!(response.status(), status, "{header}: {value}");
        assert_eq!(
            response.headers().contains_key("access-control-allow-origin"),
            (header, status) == ("Origin", 200)
        );
        for (path, status) in [
            ("/sse", status),
            ("/.well-known/oauth-protected-resource", if status == 200 { 404 } else { status }),
            ("/health", 200),
            ("/ready", 200),
        ] {
            assert_eq!(
                web()
                    .get(format!("{}{path}", server.url))
                    .header(header, value)
                    .send()
                    .unwrap()
                    .status(),
                status,
                "{path}"
            );
        }
    }
    let link = server.client("").ok("request_upload", json!({ "filename": "x" }));
    assert_mentions(&link["upload_url"], &["\"https://bem.test/lab/files/"]);
}

#[test]
fn readiness_follows_the_queue() {
    let mut site = Site::redis();
    let server = site.server();
    let get = |path: &str| web().get(format!("{}{path}", server.url)).send().unwrap();
    assert_eq!(get("/ready").status(), 200);
    site.stop_redis();
    assert_eq!(
        (get("/ready").status().as_u16(), get("/health").json::<Value>().unwrap()),
        (503, json!({ "status": "ok" }))
    );
}

#[test]
fn an_oversized_body_is_refused_before_it_is_sent() {
    let site = Site::embedded();
    let (server, token) = (site.server(), site.token("ann"));
    let mut connection = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    write!(connection, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 9000000000\r\n\r\n").unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).unwrap();
    assert_mentions(answer, &["413", "request_upload"]);
}

#[test]
fn one_users_flood_is_refused_while_another_is_served() {
    let site =
        Site::redis().with("OSMCP_SUBMISSIONS_PER_MINUTE", 12).with("OSMCP_MAX_QUEUED_PER_USER", 5);
    let (server, token) = (site.server(), site.token("ann"));
    let (mut ann, mut bob) = (server.client(&token), server.client(&site.token("bob")));
    let arguments = uploaded(&mut ann, "box.idf", BOX);
    let replies: Vec<String> = (0..40)
        .map(|_| ann.call("run_simulation", arguments.clone())["error"].to_string())
        .collect();
    assert_eq!(replies[..5], ["null"; 5]);
    assert_mentions(&replies[5], &["5 jobs waiting"]);
    assert!(
        replies.iter().filter(|reply| reply.contains("12 a minute")).count() > 10,
        "{replies:?}"
    );
    assert_eq!(ann.ok("list_runs", json!({}))["count"], 5);

    // Connections that she opens and leaves hanging use up her own share alone.
    let hang = |_| {
        let mut connection = TcpStream::connect(&server.url["http://".len()..]).unwrap();
        let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream";
        write!(
            connection,
            "{head}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n",
            127 << 16
        )
        .unwrap();
        connection
    };
    let status = || server.post(&ping()).bearer_auth(&token).send().unwrap().status();
    let mut hanging: Vec<_> = (0..8).map(hang).collect();
    eventually("her share to run out", || {
        hanging.push(hang(0));
        (status() == 429).then_some(())
    });
    let arguments = uploaded(&mut bob, "box.idf", BOX);
    bob.ok("run_simulation", arguments);
    drop(hanging);
    eventually("her share to come back", || (status() == 200).then_some(()));
}

#[test]
fn racing_submissions_with_one_key_make_one_run_also_across_a_restart() {
    let site = Site::redis();
    let (server, token) = (site.server(), site.token("ann"));
    let mut ann = server.client(&token);
    let arguments = and(uploaded(&mut ann, "box.idf", BOX), json!({ "idempotency_key": "first" }));
    let submit = || server.client(&token).ok("run_simulation", arguments.clone())["run_id"].take();
    let mut ids: Vec<Value> = thread::scope(|scope| {
        [(); 50].map(|()| scope.spawn(submit)).map(|call| call.join().unwrap()).into()
    });
    ids.dedup();
    assert_eq!((ids.len(), &ann.ok("get_server_status", json!({}))["queued"]), (1, &json!(1)));

    let server = server.restart(&site);
    assert_eq!(ann.ok("run_simulation", arguments.clone())["run_id"], ids[0]);
    assert_mentions(
        ann.refused("run_simulation", and(arguments.clone(), json!({ "annual": true }))),
        &["other arguments"],
    );
    let mut bob = server.client(&site.token("bob"));
    let same_key = and(uploaded(&mut bob, "box.idf", BOX), json!({ "idempotency_key": "first" }));
    assert_ne!(bob.ok("run_simulation", same_key)["run_id"], ids[0]);
    let _worker = site.worker();
    assert_eq!(ann.wait(&json!({ "run_id": ids[0] }))["status"], "success");
}

#[test]
fn a_server_that_is_told_to_stop_answers_its_waiters_first() {
    let site = Site::redis();
    let (mut server, token) = (site.server(), site.token("ann"));
    let mut ann = server.client(&token);
    let arguments = uploaded(&mut ann, "box.idf", BOX);
    let run = ann.ok("run_simulation", arguments);
    let params = json!({ "name": "get_run_status", "arguments": of(&run, json!({ "wait_seconds": 999 })), "_meta": { "progressToken": 1 } });
    let wait = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let mut events = BufReader::new(server.post(&wait).bearer_auth(&token).send().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(events.any(|line| line.contains("notifications/progress")));
    signal(server.process.0.id(), Signal::SIGTERM);
    assert!(events.any(|line| line.contains(r#""wait_exhausted":true"#)));
    assert!(server.process.0.wait().unwrap().success());
}

#[test]
fn the_audit_log_and_the_metrics_follow_a_run() {
    let metrics = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let site = Site::embedded().with("MCP_AUDIT", "on").with("OSMCP_METRICS_ADDR", metrics);
    let file = site.path("../audit.jsonl");
    let site = site.with("MCP_AUDIT_FILE", file.display());
    let (server, token) = (site.server(), site.token("ann"));
    let mut ann = server.client(&token);
    let arguments = and(uploaded(&mut ann, "box.idf", BOX), json!({ "name": "two\nlines" }));
    let run = ann.simulate(arguments.clone());
    ann.simulate(arguments);
    for tool in ["pin_run", "unpin_run", "delete_run"] {
        ann.about(tool, &run);
    }
    ann.refused("run_simulation", json!({}));
    server.post(&ping()).send().unwrap();

    let audit = fs::read_to_string(file).unwrap();
    let lines: Vec<Value> = audit.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().all(|line| line["user"] == "ann" && line["ts"].is_number())
            && !audit.contains(&token)
    );
    let of_the_run =
        lines.iter().filter(|line| line["run_id"] == run["run_id"] && line["event"] != "tool_call");
    let events: Vec<_> = of_the_run.map(|line| &line["event"]).collect();
    assert_eq!(
        events,
        ["sim_queued", "sim_launched", "sim_finished", "run_pinned", "run_unpinned", "run_deleted"]
    );
    assert_mentions(
        lines.last().unwrap(),
        &[r#""event":"tool_call","tool":"run_simulation","ok":false"#],
    );
    eventually("the same lines on stderr", || {
        audit.lines().all(|line| server.log().contains(line)).then_some(())
    });

    let scraped = web().get(format!("http://{metrics}/metrics")).send().unwrap().text().unwrap();
    let expected = [
        "bem_submissions_total{result=\"queued\"} 1",
        "bem_submissions_total{result=\"cached\"} 1",
        "bem_submissions_total{result=\"refused\"} 1",
        "bem_runs_finished_total{status=\"success\"} 2",
        "bem_tool_seconds_count{ok=\"true\",tool=\"pin_run\"} 1",
        "bem_http_refusals_total{status=\"401\"} 1",
        "bem_queue_jobs{lane=\"long\",state=\"waiting\"} 0",
        "bem_queue_up 1",
        "bem_workers 1",
        "bem_disk_free_bytes{volume=\"runs\"}",
    ];
    assert_mentions(&scraped, &expected);
    assert_eq!(web().get(format!("{}/metrics", server.url)).send().unwrap().status(), 404);
}
