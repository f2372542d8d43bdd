use std::process::Stdio;

use crate::fixtures::*;

#[test]
fn the_demo_builds_simulates_retrofits_and_reports() {
    let site = Site::embedded();
    let demo = site.cli(&["demo"]);
    assert!(demo.succeeded, "{demo:?}");
    let firsts = |label| {
        let rows = demo.stdout.lines().filter_map(|line| line.strip_prefix(label));
        rows.map(|row| row.split_whitespace().next().unwrap()).collect::<Vec<_>>()
    };
    let [before, after] = [0, 1].map(|run| firsts("EUI")[run].parse::<f64>().unwrap());
    assert!((400.0..700.0).contains(&before) && after < 0.95 * before, "{demo:?}");
    assert_near(&firsts("Saving")[0].parse().unwrap(), 100.0 * (1.0 - after / before), 0.1);
    assert_mentions(std::fs::read_to_string(firsts("Report")[0]).unwrap(), &["With LED lighting"]);
    assert_mentions(&demo.stdout, &["SmallOffice", "one year", "Unmet hours", "Interior Lighting"]);
    assert_mentions(demo.stderr, &["simulating"]);
}

#[test]
fn run_reads_the_files_that_it_is_given_wherever_they_are() {
    let site = Site::embedded();
    site.write("../other/box.idf", box_lit_from("lighting.csv"));
    site.write("../other/lighting.csv", hourly("1"));
    site.write("../weather/w.epw", chicago());
    let arguments = ["run", "../other/box.idf", "--weather", "../weather/w.epw"];
    assert_mentions(site.cli(&arguments).stdout, &["box: success after", "MJ/m²", "31.54"]);
    assert_mentions(site.cli(&arguments).stdout, &["from the cache", "31.54"]);

    let refused = site.cli(&arguments[..2]);
    assert!(!refused.succeeded && refused.stdout.is_empty());
    assert_mentions(refused.stderr, &["No weather file", "--weather"]);
    site.write("bad.idf", box_with("Lamps, Room", "Lamps, Hall"));
    let failed = site.cli(&["run", "bad.idf", "--design-day"]);
    assert!(!failed.succeeded);
    assert_mentions(failed.stdout, &["failed", "HALL"]);
}

#[test]
fn an_interrupt_cancels_the_run() {
    let site = Site::embedded();
    site.write("slow.idf", slow_box());
    let mut command = site.command("bem-mcp");
    command
        .args(["run", "slow.idf", "--weather", CHICAGO])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let (mut running, mut client) = (Process(command.spawn().unwrap()), site.client());
    let run =
        eventually("the run", || list(&client.ok("list_runs", json!({}))["runs"]).first().cloned());
    let going = simulating(&mut client, &run);
    signal(running.0.id(), Signal::SIGINT);
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    assert!(is_gone(&going) && client.wait(&run)["status"] == "cancelled");
}

#[test]
fn call_runs_any_tool_and_its_exit_code_follows_ok() {
    let site = Site::embedded();
    let call = |tool: &str, arguments: Value| {
        let finished = site.cli(&["call", tool, &arguments.to_string()]);
        let reply: Value = serde_json::from_str(&finished.stdout).unwrap();
        assert_eq!(reply["ok"], finished.succeeded);
        reply
    };
    let run = call("run_simulation", model(&site, "box.idf", BOX));
    assert_eq!(
        call("get_run_status", of(&run, json!({ "wait_seconds": 170 })))["run"]["status"],
        "success"
    );
    assert_eq!(
        call("read_file", json!({ "file_path": site.write("../other/x", "") }))["error"],
        "invalid_path"
    );
    assert_mentions(site.cli(&["call", "list_runs", "{oops"]).stderr, &["JSON object"]);
}

#[test]
fn doctor_reports_the_sandbox_level_and_names_remedies() {
    let well = Site::embedded().cli(&["doctor"]);
    assert!(well.succeeded, "{well:?}");
    assert_mentions(
        well.stdout,
        &["EnergyPlus 25.2.0", "SDK 3.11.0", "embedded", "Sandbox level", "no network"],
    );
    let weak = Site::embedded().with("OSMCP_SANDBOX", "posix").cli(&["doctor"]);
    assert_mentions(weak.stdout, &["Sandbox level posix", "note", "OSMCP_SANDBOX"]);

    let mut site = Site::redis();
    site.stop_redis();
    for (site, remedy) in [
        (site, "OSMCP_REDIS_URL"),
        (Site::embedded().with("ENERGYPLUS_DIR", "none"), "the folder that holds energyplus"),
        (Site::embedded().with("OSMCP_PYTHON", "./none"), "install python3"),
        (Site::embedded().with("OSMCP_ENGINES_DIR", "/dev/null/engines"), "set OSMCP_ENGINES_DIR"),
    ] {
        let ill = site.cli(&["doctor"]);
        assert!(!ill.succeeded);
        assert_mentions(ill.stdout, &["FAULT", remedy]);
    }
}

#[test]
fn the_overriding_variables_win() {
    let site = Site::embedded()
        .with("OSMCP_LOG_TAIL_DEFAULT", 5)
        .with("OPENSTUDIO_MCP_DEFAULT_LOG_TAIL", 6);
    let root = site.path("../elsewhere");
    let site = site
        .with("OPENSTUDIO_MCP_RUN_ROOT", root.display())
        .with("OPENSTUDIO_MCP_MAX_CONCURRENCY", 7);
    let status = site.client().ok("get_server_status", json!({}));
    assert_eq!(
        [&status["default_log_tail"], &status["max_concurrency"], &status["run_root"]],
        [&json!(6), &json!(7), &json!(root)]
    );
}
