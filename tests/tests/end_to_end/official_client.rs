//! The main job, driven by the official Python client. Under root, each test runs once as root and
//! once as an ordinary user.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::fixtures::*;

static PYTHON: LazyLock<PathBuf> =
    LazyLock::new(|| python_with("python", &["-r".into(), repository("tests/requirements.txt")]));

fn drive(site: &Site, mode: &str) {
    site.write("box.osm", box_osm());
    site.write("box/files/lighting.csv", hourly("1"));
    let mut client = site.other_command(&PYTHON);
    client
        .arg(repository("tests/python/official_client.py"))
        .arg(mode)
        .arg(site.program("bem-mcp"));
    let finished = Finished::of(client.args([&site.uid().to_string(), "box.osm", CHICAGO]));
    assert!(finished.succeeded, "{}", finished.stderr);

    let seen: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(list(&seen["tools"]).len(), 15);
    assert!(seen["submitted"]["run"]["ended_at"].is_null());
    assert_eq!(seen["run"]["status"], "success", "{:#}", seen["run"]);
    assert_ne!(seen["run"]["provenance"]["sandbox"], "off");
    assert_eq!(run_file(&seen["run"], "run/eplusout.sql").metadata().unwrap().uid(), site.uid());
    assert_eq!(seen["end_uses"]["totals"]["Electricity"], LIGHTING_GJ);
    let total: f64 = seen["end_uses"]["totals"].as_object().unwrap().values().map(number).sum();
    assert_near(&seen["summary"]["metrics"]["eui_MJ_m2"], total * 1000.0 / 100.0, 0.3);
    assert!(!list(&seen["progress"]).is_empty());
    assert_mentions(&seen["refusal"]["error"], &["Unknown run_id"]);
}

// The two modes are the sessionless protocol, and the older one that begins with a handshake.
#[test]
fn on_the_embedded_queue() {
    drive(&Site::embedded(), "auto");
    drive(&Site::embedded().as_an_ordinary_user(), "legacy");
}

#[test]
fn on_redis() {
    for (site, mode) in [(Site::redis(), "legacy"), (Site::redis().as_an_ordinary_user(), "auto")] {
        let _worker = site.worker();
        drive(&site, mode);
    }
}
