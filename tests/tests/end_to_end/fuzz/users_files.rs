//! Users' other files, through the tools that read them.

use std::fs;
use std::io::{Cursor, Write};

use bem_document::text;
use bem_tests::samples::{gbxml, plan};

use super::fuzz;
use super::server::Target;
use crate::fixtures::*;

const SKILL: &str = "---\nname: sizing\ndescription: >\n  House rules\n  for sizing.\nmetadata: &own\n  \
    owner: \"kim\"\n  years: [2025, 2026]\n---\n\n# Ours\nSize for 99.6 %.\n";
const OSW: &str = r#"{ "seed_file": "box.osm", // The base.
  "file_paths": ["."], "measure_paths": ["measures"], "run_options": { "fast": true },
  "steps": [{ "measure_dir_name": "trial", "arguments": { "side": "north", "__SKIP__": false } },
    { "measure_dir_name": "shift_schedule_time", "arguments": { "shift_hours": 2 } },] }"#;
const STUDY: &str = r#"{ "samples": 4, "seed": 7, "max_failed_percent": 50,
  "parameters": { "w": { "min": 4, "max": 8.5 }, "n": { "min": 1, "max": 3, "integer": true }, "on": [true, null] },
  "prices": { "Electricity": "0.12/kWh" },
  "steps": [{ "tool": "update_objects", "when": "$on", "arguments": { "object_type": "Lights",
    "where": { "watts_per_floor_area": { ">=": 1 } }, "set": { "watts_per_floor_area": "$w" } } },
    { "tool": "update_objects", "arguments": { "object_type": "Zone", "set": { "multiplier": "$n" } } }] }"#;
const MARKDOWN: &str = "# Use\nIt **rose** by `3` [%](x).\n\n1. One\n   - Two\n\n> Said\n\n\
    | a | b |\n|---|--:|\n| 1 | 2.5 |\n\n```\ncode\n```\n<b>x</b> ![y](z.png)\n";
/// None names a file or an address.
const SETTINGS: &str = "OSMCP_MAX_UPLOAD_BYTES=500\nOSMCP_QUOTA_BYTES=5000\nOSMCP_TOOLS=core
OSMCP_RUN_RETENTION_DAYS=1.5\nOSMCP_MAX_WAIT_SECONDS=60\nOSMCP_MAX_QUEUED_PER_USER=10\nOSMCP_SHORT_SLOTS=2
OSMCP_MAX_CONCURRENCY=2\nOSMCP_LEASE_SECONDS=30\nOSMCP_SUBMISSIONS_PER_MINUTE=300\nOSMCP_LOG_FORMAT=json
MCP_TOKENS={\"0123456789abcdef\": \"kim\"}\nOSMCP_WORKSPACE=mine\nOSMCP_LOG_TAIL_DEFAULT=200\n";

#[test]
fn skills_front_matter() {
    let site = Site::embedded();
    let folder = site.path("../skills");
    let mut target = Target::new(site.with("SKILLS_DIR", folder.display()));
    fuzz("skill", 10, &[SKILL], |bytes| {
        target.site.write("../skills/sizing/SKILL.md", bytes);
        assert!(target.call("list_skills", json!({})), "one skill failed the list");
        target.call("get_skill", json!({ "name": "sizing" }))
    });
}

#[test]
fn measures_and_workflows() {
    let site = Site::embedded();
    let library = site.path("measures");
    let mut target = Target::new(site.with("COMMON_MEASURES_DIR", library.display()));
    let side = json!({ "name": "side", "type": "Choice", "default_value": "north", "values": ["north", "south"] });
    let measure = json!({ "name": "trial", "description": "Nothing.", "run_body": "nil", "language": "Ruby", "arguments": [side] });
    let made = target.client().ok("create_measure", measure);
    let made = std::path::PathBuf::from(made["measure_dir"].as_str().unwrap());
    target.site.copy(&made, "measures/trial");
    target.site.write("lighting.csv", hourly("1"));
    target.site.write("box.osm", box_osm());
    let flow = json!({ "osw_path": "flow.osw", "epw_path": CHICAGO });
    fuzz("osw", 20, &[OSW], |bytes| {
        target.site.write("flow.osw", bytes);
        target.call("validate_osw", flow.clone())
    });
    target.site.write("flow.osw", OSW);

    let [xml, script] = ["measure.xml", "measure.rb"].map(|it| fs::read(made.join(it)).unwrap());
    let edit = json!({ "measure_name": "trial", "description": "Still nothing.", "arguments": [] });
    fuzz("measure.xml", 20, &[&xml], |bytes| {
        target.site.write("measures/trial/measure.xml", bytes);
        target.call("validate_osw", flow.clone());
        target.call_each("list_common_measures list_custom_measures", &json!({}))
    });
    target.site.write("measures/trial/measure.xml", &xml);
    // These two ask a worker, which takes a second.
    fuzz("requires", 600, &["require 'csv'\nrequire(\"openstudio/extension\")\n"], |bytes| {
        target.site.write("measures/trial/measure.rb", bytes);
        target.call("list_common_measures", json!({ "max_results": 0 }))
    });
    fuzz("measure.rb", 600, &[script], |bytes| {
        fs::write(made.join("measure.rb"), bytes).unwrap();
        target.call("edit_measure", edit.clone())
    });
}

#[test]
fn studies_and_written_reports() {
    let mut target = Target::new(Site::embedded());
    let base = and(model(&target.site, "box.idf", BOX), json!({ "dry_run": true }));
    fuzz("study", 20, &[STUDY], |bytes| match serde_json::from_slice(bytes) {
        Ok(study @ Value::Object(_)) => target.call("run_study", and(study, base.clone())),
        _ => false,
    });
    target.site.write("z.png", b"\x89PNG\r\n\x1a\n");
    fuzz("markdown", 20, &[MARKDOWN], |bytes| {
        let section = json!({ "heading": "Use", "body_markdown": text(bytes) });
        target.call("prepare_report", json!({ "title": "March", "sections": [section] }))
    });
}

/// Each costs a second or two on a worker.
#[test]
fn floorspace_and_gbxml() {
    let mut target = Target::new(Site::embedded());
    for (tool, argument, name, sample) in [
        ("import_floorspacejs", "floorplan_path", "plan.json", format!("{:#}", plan())),
        ("import_gbxml", "gbxml_path", "plan.xml", gbxml("Meters", 1.0)),
    ] {
        fuzz(name, 600, &[sample], |bytes| {
            target.call(tool, json!({ argument: target.site.write(name, bytes) }))
        });
    }
}

#[test]
fn uploaded_archives() {
    let site = Site::embedded();
    let server = site.server();
    let mut client = server.client(&site.token("ann"));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["project/box.idf", "project/files/1.csv"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"Version, 25.2;").unwrap();
    }
    fuzz("zip", 20, &[zip.finish().unwrap().into_inner()], |bytes| {
        let reply = upload(&mut client, "project.zip", bytes.to_vec());
        assert!(number(&reply["status"]) < 500.0, "{reply}");
        reply["status"] == 200
    });
    assert!(!server.log().contains("panicked"));
}

#[test]
fn settings() {
    let site = Site::embedded();
    fuzz("settings", 40, &[SETTINGS], |bytes| {
        let listed = text(bytes).replace('\0', "");
        let is_known = |name: &str| SETTINGS.lines().any(|it| it.split('=').next() == Some(name));
        let settings = listed.lines().filter_map(|line| line.split_once('='));
        let settings = settings.filter(|(name, value)| is_known(name) && value.len() < 100_000);
        let mut command = site.command("bem-mcp");
        let finished = Finished::of(command.envs(settings).args(["call", "get_server_status"]));
        assert!(!finished.stderr.contains("panicked"), "{}", finished.stderr);
        finished.succeeded
    });
}
