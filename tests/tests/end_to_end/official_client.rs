//! The main job, driven by the official Python client. Under root, each test runs once as root and
//! once as an ordinary user.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::fixtures::*;

static PYTHON: LazyLock<PathBuf> =
    LazyLock::new(|| python_with("python", &["-r".into(), repository("tests/requirements.txt")]));

/// `server` is a program and its uid, or an address and a token.
fn drive(site: &Site, mode: &str, server: [&str; 2]) {
    site.write("../inputs/box.osm", box_osm());
    site.write("../inputs/box/files/lighting.csv", hourly("1"));
    let mut client = site.other_command(&PYTHON);
    client.arg(repository("tests/python/official_client.py")).arg(mode).args(server);
    let finished = Finished::of(client.args(["box.osm", CHICAGO]));
    assert!(finished.succeeded, "{}", finished.stderr);

    let seen: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert!(list(&seen["tools"]).contains(&json!("list_runs")));
    assert_eq!(seen["protocol"], if mode == "auto" { "2026-07-28" } else { "2025-11-25" });
    assert!(seen["submitted"]["run"]["ended_at"].is_null());
    assert_eq!(seen["run"]["status"], "success", "{:#}", seen["run"]);
    assert_ne!(seen["run"]["provenance"]["sandbox"], "off");
    assert_eq!(run_file(&seen["run"], "run/eplusout.sql").metadata().unwrap().uid(), site.uid());
    assert_eq!(seen["end_uses"]["totals"]["Electricity"], LIGHTING_GJ);
    let total: f64 = seen["end_uses"]["totals"].as_object().unwrap().values().map(number).sum();
    assert_near(&seen["summary"]["metrics"]["eui_MJ_m2"], total * 1000.0 / 100.0, 0.3);
    assert!(!list(&seen["progress"]).is_empty());
    assert_eq!(seen["dimmed"]["totals"]["Electricity"], LIGHTING_GJ / 2.0);
    assert_eq!(
        [&seen["model"]["model"], &seen["templates"]],
        [&seen["edited"]["model"], &json!(5)]
    );
    assert_mentions(&seen["refusal"]["error"], &["Unknown run_id"]);
}

fn drive_over_stdio(site: &Site, mode: &str) {
    drive(site, mode, [site.program("bem-mcp").to_str().unwrap(), &site.uid().to_string()]);
}

// The two modes are the sessionless protocol, and the older one that begins with a handshake.
#[test]
fn on_the_embedded_queue() {
    drive_over_stdio(&Site::embedded(), "auto");
    drive_over_stdio(&Site::embedded().as_an_ordinary_user(), "legacy");
}

#[test]
fn on_redis() {
    for (site, mode) in [(Site::redis(), "legacy"), (Site::redis().as_an_ordinary_user(), "auto")] {
        let _worker = site.worker();
        drive_over_stdio(&site, mode);
    }
}

#[test]
fn over_http_and_the_older_event_stream() {
    let site = Site::redis();
    let (_worker, server) = (site.worker(), site.server());
    for (user, mode, path) in
        [("ann", "auto", "/mcp"), ("bob", "legacy", "/mcp"), ("cy", "legacy", "/sse")]
    {
        drive(&site, mode, [&format!("{}{path}", server.url), &site.token(user)]);
    }
}
