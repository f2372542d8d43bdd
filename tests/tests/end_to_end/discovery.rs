//! How a host finds its way among the tools: the list, its sets, the search and the configurations.

use std::collections::HashSet;
use std::process::Command;

use crate::fixtures::*;

fn listed(client: &mut Client) -> Value {
    client.request("tools/list", json!({}))["tools"].take()
}

fn names_of(tools: &Value) -> Vec<String> {
    list(tools).iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

/// Every part has one type, and no keyword that the OpenAI or the Gemini API refuses.
fn assert_plain(schema: &Value, place: &str) {
    let allowed = [
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "default",
        "minimum",
        "maximum",
    ];
    let keys = schema.as_object().unwrap_or_else(|| panic!("{place} is {schema}")).keys();
    keys.for_each(|key| assert!(allowed.contains(&key.as_str()), "{place} has {key}"));
    match schema["type"].as_str().unwrap_or_else(|| panic!("{place} has no single type")) {
        "array" => assert_plain(&schema["items"], &format!("{place}[]")),
        "string" => {}
        _ => assert!(schema["enum"].is_null(), "{place} has choices that are no text"),
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_plain(property, &format!("{place}.{name}"));
    }
}

#[test]
fn the_whole_list_is_short_plain_and_annotated() {
    let tools = listed(&mut Site::embedded().client());
    assert!(tools.to_string().len() < 130_000, "{} bytes", tools.to_string().len());
    let names = names_of(&tools);
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
    for (name, tool) in names.iter().zip(list(&tools)) {
        assert!(name.len() <= 64 && tool["description"].as_str().unwrap().ends_with('.'), "{tool}");
        assert_plain(&tool["inputSchema"], name);
        let hints = &tool["annotations"];
        assert!(hints["openWorldHint"].is_boolean(), "{name}");
        assert!(hints["readOnlyHint"] == true || hints["destructiveHint"].is_boolean(), "{name}");
    }
}

#[test]
fn a_set_is_chosen_by_flag_or_by_address_and_keeps_within_its_cap() {
    let site = Site::embedded();
    let (server, token) = (site.server(), site.token("kim"));
    let at = |query: &str| Client::over_http(format!("{}/mcp{query}", server.url), &token);
    assert_eq!(listed(&mut at("")), listed(&mut at("?tools=all")));
    // The sizes are exact, so that a name which no tool has any more shows here.
    for (set, size, cap) in [("core", 35, 40), ("osm", 99, 100), ("idf", 97, 100)] {
        let mut command = site.command("bem-mcp");
        command.args(["--tools", set]);
        let tools = listed(&mut Client::start(command));
        assert_eq!(list(&tools).len(), size, "{set}");
        assert!(size <= cap && (set != "core" || tools.to_string().len() <= 25_000), "{set}");
        assert_eq!(listed(&mut at(&format!("?tools={set}"))), tools);
    }
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    let unknown = web().post(format!("{}/mcp?tools=few", server.url)).json(&request);
    let unknown =
        unknown.bearer_auth(&token).header("Accept", "application/json, text/event-stream");
    assert_mentions(unknown.send().unwrap().text().unwrap(), &["few", "all, core, osm and idf"]);
}

#[test]
fn a_reduced_set_finds_and_calls_any_other_tool() {
    let everything = names_of(&listed(&mut Site::embedded().client()));
    let site = Site::embedded().with("OSMCP_TOOLS", "core");
    let mut client = site.client();
    for name in &everything {
        let found = client.ok("recommend_tools", json!({ "task_description": name }));
        assert_eq!(found["tools"][0]["name"], **name);
        assert!(found["tools"][0]["description"].as_str().unwrap().len() > 40, "{found}");
        assert!(found["tools"][0]["arguments"].is_object() && found.to_string().len() < 10_000);
    }
    let own = names_of(&listed(&mut client));
    assert!(own.contains(&"call_tool".into()) && !own.contains(&"rename_object".into()));
    client.ok("load_model", json!({ "file_path": site.write("box.idf", BOX) }));
    let mut through = |name: &str, arguments: Value| {
        client.call("call_tool", json!({ "name": name, "arguments": arguments }))
    };
    let zone = through("list_thermal_zones", json!({}))["thermal_zones"][0]["name"].take();
    let rename = json!({ "object_type": "Zone", "old_name": zone, "new_name": "Hall" });
    assert_eq!(through("rename_object", rename)["new_name"], "Hall");
    assert_mentions(through("get_change_log", json!({})), &["rename_object", "Hall"]);
    assert_mentions(through("rename_objekt", json!({})), &["Unknown tool", "rename_object"]);
    assert_mentions(through("rename_object", json!({})), &["required", "new_name"]);
    assert_mentions(through("call_tool", json!({ "name": "call_tool" })), &["itself"]);
}

/// The share of a file's tasks whose tool is among the first three.
fn share_found(client: &mut Client, file: &str) -> f64 {
    let tasks = std::fs::read_to_string(repository("tests/data").join(file)).unwrap();
    let tasks: Vec<_> = tasks.lines().filter_map(|line| line.split_once('\t')).collect();
    assert_eq!(tasks.len(), 70);
    let is_found = |(task, right): &&(&str, &str)| {
        let found = client.ok("recommend_tools", json!({ "task_description": task }));
        let best = names_of(&found["tools"]);
        best.iter().take(3).any(|name| right.split(',').any(|right| right == name))
    };
    let found = tasks.iter().filter(is_found).count();
    println!("{file}: {found} of {}", tasks.len());
    found as f64 / tasks.len() as f64
}

#[test]
fn the_search_puts_the_right_tool_among_the_first_three() {
    let site = Site::embedded();
    let mut client = site.client();
    assert!(share_found(&mut client, "tool_tasks_tuning.tsv") >= 0.9);
    // Read no line of this file to tune the search: write new tasks for that.
    assert!(share_found(&mut client, "tool_tasks_held_out.tsv") >= 0.9);

    let roof = client.ok("recommend_tools", json!({ "task_description": "Insulate the roof" }));
    assert_eq!(roof["tools"][0]["name"], "apply_measure");
    let measure = json!({ "measure_dir": roof["tools"][0]["measure_dir"] });
    assert_mentions(client.ok("list_measure_arguments", measure), &["roof"]);
    let nothing = client.ok("recommend_tools", json!({ "task_description": "zzyzx ✓" }));
    assert_mentions(&nothing["note"], &["No tool"]);
    for task in [" ".into(), "wall ".repeat(1000)] {
        let refused = client.refused("recommend_tools", json!({ "task_description": task }));
        assert_mentions(refused, &["one sentence"]);
    }
}

/// Codex's is TOML, which Python reads here.
fn configuration(site: &Site, arguments: &[&str]) -> Value {
    let printed = site.cli(&[&["config"], arguments].concat());
    assert!(printed.succeeded, "{printed:?}");
    let mut text = printed.stdout;
    if arguments[0] == "codex" {
        let script = "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.argv[1])))";
        text = Finished::of(Command::new("python3").args(["-c", script, &text])).stdout;
    }
    let whole: Value = serde_json::from_str(&text).unwrap();
    let key = match arguments[0] {
        "codex" => "mcp_servers",
        "vscode" => "servers",
        _ => "mcpServers",
    };
    whole[key]["bem"].clone()
}

#[test]
fn each_hosts_configuration_starts_a_server_within_its_cap() {
    let site = Site::embedded();
    let folder = site.write("../Kim's \"models\" é/box.idf", BOX).parent().unwrap().to_owned();
    let hosts = [
        ("claude-desktop", usize::MAX),
        ("claude-code", usize::MAX),
        ("cursor", 40),
        ("vscode", 128),
        ("windsurf", 100),
        ("gemini-cli", 512),
        ("codex", usize::MAX),
    ];
    for (host, cap) in hosts {
        let server = configuration(&site, &[host, "--allow", folder.to_str().unwrap()]);
        let mut command = site.other_command(server["command"].as_str().unwrap().as_ref());
        command.args(list(&server["args"]).iter().map(|it| it.as_str().unwrap()));
        let mut client = Client::start(command);
        assert!(list(&listed(&mut client)).len() <= cap, "{host}");
        client.ok("read_file", json!({ "file_path": folder.join("box.idf") }));
    }
    let remote = |host| configuration(&site, &[host, "--url", "http://lab.test/mcp"]);
    assert_eq!(remote("cursor")["url"], "http://lab.test/mcp?tools=core");
    assert_eq!(remote("cursor")["headers"]["Authorization"], "Bearer ${env:OSMCP_TOKEN}");
    assert_eq!(remote("windsurf")["serverUrl"], "http://lab.test/mcp?tools=osm");
    assert_eq!(remote("gemini-cli")["httpUrl"], "http://lab.test/mcp");
    assert_eq!(remote("claude-code")["type"], "http");
    assert_eq!(remote("codex")["bearer_token_env_var"], "OSMCP_TOKEN");
    assert_mentions(site.cli(&["config", "emacs"]).stderr, &["claude-desktop", "codex"]);
}

#[test]
fn a_configuration_allows_the_working_directory_unless_it_is_the_top() {
    let site = Site::embedded();
    let arguments = configuration(&site, &["cursor"])["args"].take();
    assert_eq!(
        list(&arguments)[..2],
        [json!("--allow"), json!(site.path("").canonicalize().unwrap())]
    );
    let refused = Finished::of(site.command("bem-mcp").args(["config", "cursor"]).current_dir("/"));
    assert!(!refused.succeeded, "{refused:?}");
    assert_mentions(refused.stderr, &["--allow"]);
}
