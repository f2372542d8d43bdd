//! The server as a host sees it.

use crate::fixtures::*;

const READING: &[&str] = &["get", "list", "extract", "search", "query", "validate", "view"];
const WRITING: &[&str] = &["add", "create", "set", "update", "replace", "remove", "delete"];

#[test]
fn the_server_lists_its_tools_without_engines_a_queue_or_a_run_root() {
    let mut site = Site::redis();
    site.stop_redis();
    let engines = site.path("../engines");
    let site = site.with("OSMCP_ENGINES_DIR", engines.display());
    let mut client = site.client();
    let tools = client.request("tools/list", json!({}))["tools"].take();
    for tool in list(&tools) {
        assert_eq!(tool["inputSchema"]["type"], "object");
        // Whatever its verb, docs/tools.md pins whether each is read-only.
        let (verb, _) = tool["name"].as_str().unwrap().split_once('_').unwrap();
        let is_read_only = tool["annotations"]["readOnlyHint"] == true;
        let others = if is_read_only { WRITING } else { READING };
        assert!(!others.contains(&verb), "{}", tool["name"]);
        for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert!(property["type"].is_string() && property["description"] != "", "{tool}");
        }
    }
    assert_eq!(client.ok("get_versions", json!({}))["openstudio"], "3.11.0");
    assert!(client.close());
    assert!(!engines.exists() && !site.path("../runs").exists());
}

#[test]
fn a_wrong_call_is_answered_with_what_to_try() {
    let site = Site::embedded();
    let mut client = site.client();
    let unknown = "0".repeat(32);
    for (tool, arguments, words) in [
        ("cancel_run", json!({}), &["required", "run_id"][..]),
        ("get_run_status", json!({ "runid": "x" }), &["Did you mean run_id"]),
        (
            "get_run_status",
            json!({ "run_id": "x", "wait_seconds": -1 }),
            &["wait_seconds", "from 0"],
        ),
        ("get_run_status", json!({ "run_id": unknown }), &["Unknown run_id", "list_runs"]),
        ("get_run_logs", json!({ "run_id": "../.state" }), &["Unknown run_id"]),
        ("get_run_logs", json!({ "run_id": "x", "stream": "both" }), &["openstudio, energyplus"]),
        ("list_runs", json!({ "max_results": "many" }), &["max_results", "whole number"]),
        ("list_files", json!({ "pattern": ["*"] }), &["pattern", "text"]),
        (
            "run_simulation",
            json!({ "model_path": "x", "annual": "maybe" }),
            &["annual", "true or false"],
        ),
        ("extract_summary_metrics", json!({ "run_id": unknown }), &["run_not_found", "not found"]),
    ] {
        assert_mentions(client.refused(tool, arguments), words);
    }
    let loose = json!({ "annual": "True", "wait_seconds": "170", "timeout_seconds": 170.0, "name": 7, "osm_path": "", "cache": null });
    let reply = client.ok("run_simulation", and(model(&site, "box.idf", BOX), loose));
    assert_eq!(
        [&reply["status"], &reply["name"], &reply["run"]["provenance"]["period"]],
        ["success", "7", "annual"]
    );
}

#[test]
fn faults_of_the_protocol_have_its_error_codes() {
    let mut site = Site::redis();
    let mut client = site.client();
    assert!(
        client.greeting["capabilities"]["extensions"]["io.modelcontextprotocol/ui"].is_object()
    );
    let unknown = client.error("tools/call", json!({ "name": "run_simulaton" }));
    assert_eq!(unknown["code"], -32602);
    assert_mentions(&unknown["message"], &["Unknown tool", "run_simulation"]);
    for kind in ["tools", "prompts", "resources", "resources/templates", "skills"] {
        let error = client.error(&format!("{kind}/list"), json!({ "cursor": "2" }));
        assert_eq!(error["code"], -32602, "{kind}");
    }

    let results = json!({ "uri": "idfkit://simulation/results" });
    assert_eq!(client.error("resources/read", results.clone())["code"], -32002);
    client.ok("run_simulation", model(&site, "slow.idf", slow_box()));
    site.stop_redis();
    assert_eq!(client.error("resources/read", results)["code"], -32603);
}

#[test]
fn nonsense_on_stdin_does_not_end_the_server() {
    let site = Site::embedded();
    let mut client = site.client();
    for line in ["not json".into(), "[".repeat(100_000), format!("\"{}\"", "x".repeat(17 << 20))] {
        client.send_line(&line);
        client.ok("list_runs", json!({}));
    }
}

#[test]
fn a_wait_blocks_no_other_call_and_leaving_it_leaves_the_run_going() {
    let site = Site::embedded();
    let mut client = site.client();
    let run = client.ok("run_simulation", model(&site, "slow.idf", slow_box()));
    let wait =
        json!({ "name": "get_run_status", "arguments": of(&run, json!({ "wait_seconds": 1e30 })) });
    let cancelled = client.begin("tools/call", wait.clone());
    let going = simulating(&mut client, &run);
    client.notify("notifications/cancelled", json!({ "requestId": cancelled }));
    client.begin("tools/call", wait);
    assert!(client.close());
    assert_eq!(simulating(&mut site.client(), &run)["pid"], going["pid"]);
}
