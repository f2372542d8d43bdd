//! Deleting runs, by name and by age.

use std::fs;
use std::os::unix::fs::symlink;

use crate::fixtures::*;

fn age(run: &Value, days: f64) {
    let path = run_file(run, "run_record.json");
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["ended_at"] = json!(number(&record["ended_at"]) - days * 86_400.0);
    fs::write(path, record.to_string()).unwrap();
}

fn blobs(site: &Site) -> usize {
    files_under(site.path(".."))
        .iter()
        .filter(|path| path.to_str().unwrap().contains("/blake3/"))
        .count()
}

on_both_queues! {
    fn deleting_frees_blobs_and_spares_what_other_runs_use(site) {
        let mut client = site.client();
        site.write("lighting.csv", hourly("1"));
        let (osm, idf) = (model(site, "box.osm", box_osm()), model(site, "box.idf", BOX));
        let [first, repeat, other] = [&osm, &osm, &idf].map(|arguments| client.simulate(arguments.clone()));
        let failed = client.run(model(site, "bad.idf", box_with("Lamps, Room", "Lamps, Hall")));
        let going = client.ok("run_simulation", model(site, "slow.idf", slow_box()));
        assert_mentions(client.refused("delete_run", of(&going, json!({}))), &["cancel_run"]);

        client.about("pin_run", &first);
        assert!(number(&client.about("delete_run", &first)["freed_mb"]) > 1.0 && !run_file(&first, "").exists());
        assert_mentions(client.refused("get_run_status", of(&first, json!({}))), &["Unknown run_id"]);
        assert_eq!(lighting(&mut client, &repeat), LIGHTING_GJ);
        simulating(&mut client, &going);
        client.about("cancel_run", &going);
        let [again, cached] = [osm, idf].map(|arguments| client.simulate(arguments));
        assert_eq!([&again["cached"], &cached["cached"]], [false, true]);

        assert!(blobs(site) > 0);
        for run in [repeat, other, failed, going, again, cached] {
            client.about("delete_run", &run);
        }
        eventually("the blobs to go", || (blobs(site) == 0).then_some(()));
    }
}

#[test]
fn cleaning_up_goes_by_age_and_spares_pins_links_and_other_folders() {
    let site = Site::embedded();
    let mut client = site.client();
    let [young, old, pinned, older] = [1.0, 8.0, 30.0, 20.0].map(|days| {
        let run = client.simulate(model(&site, "box.idf", BOX));
        age(&run, days);
        run
    });
    assert_eq!(client.about("pin_run", &pinned)["pinned"], true);
    let going = client.ok("run_simulation", model(&site, "slow.idf", slow_box()));
    let kept = [
        site.write("../runs/exports/run/x", ""),
        site.write("../other/run_record.json", r#"{"ended_at": 1}"#),
    ];
    symlink(site.path("../other"), site.path("../runs").join("1".repeat(32))).unwrap();

    let ids = |runs: &[&Value]| {
        runs.iter().map(|run| run["run_id"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        column(&client.ok("cleanup_runs", json!({}))["candidates"], "run_id"),
        ids(&[&old, &older])
    );
    let deleted = client.ok("cleanup_runs", json!({ "older_than_days": 10, "dry_run": false }));
    assert_eq!(column(&deleted["deleted"], "run_id"), ids(&[&older]));
    assert_near(&deleted["deleted"][0]["age_days"], 20.0, 0.01);
    let everything = json!({ "older_than_days": 0, "dry_run": false });
    assert_eq!(
        column(&client.ok("cleanup_runs", everything.clone())["deleted"], "run_id"),
        ids(&[&young, &old])
    );
    assert_eq!(client.about("unpin_run", &pinned)["was_pinned"], true);
    assert_eq!(client.ok("cleanup_runs", everything)["count"], 1);
    assert!(kept.iter().all(|path| path.exists()) && run_file(&going, "").exists());
}

#[test]
fn a_server_deletes_every_users_old_runs_only_when_told_to() {
    let site = Site::embedded();
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    let arguments = uploaded(&mut ann, "box.idf", BOX);
    let [week, month, year] = [8.0, 31.0, 400.0].map(|days| {
        let run = ann.simulate(arguments.clone());
        age(&run, days);
        run
    });
    drop(server);

    let start = |variable: &str, flags: &[&str]| {
        let mut command = site.command("bem-mcp");
        command.env("OSMCP_RUN_RETENTION_DAYS", variable).args(flags);
        Client::start(command)
    };
    for (variable, flags, days, gone) in [
        ("", &[][..], Value::Null, None),
        ("1", &["--gc", "--gc-days", "0"], Value::Null, None),
        ("365", &["--gc"], json!(365.0), Some(&year)),
        ("1", &["--gc-days", "30"], json!(30.0), Some(&month)),
        ("", &["--gc"], json!(7.0), Some(&week)),
    ] {
        assert!(gone.is_none_or(|run| run_file(run, "").exists()));
        let mut client = start(variable, flags);
        assert_eq!(client.ok("get_server_status", json!({}))["retention_days"], days);
        eventually("the old run to go", || {
            gone.is_none_or(|run| !run_file(run, "").exists()).then_some(())
        });
    }
    let home = site.path("../home");
    let refused = Finished::of(
        site.command("bem-mcp").env("HOME", &home).env("OSMCP_RUN_ROOT", &home).arg("--gc"),
    );
    assert_mentions(refused.stderr, &["system folder"]);
}

#[test]
fn the_jobs_of_a_user_whose_folder_was_removed_are_cancelled() {
    let site = Site::embedded();
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    let arguments = uploaded(&mut ann, "slow.idf", slow_box());
    let run = ann.ok("run_simulation", arguments);
    let going = simulating(&mut ann, &run);
    fs::remove_dir_all(site.path("../runs/ann")).unwrap();
    let _next = server.restart(&site);
    eventually("its engine and its blobs to go", || {
        (is_gone(&going) && blobs(&site) == 0).then_some(())
    });
}

#[test]
fn what_a_killed_server_left_half_made_is_cleared_away_once_it_is_old() {
    let site = Site::embedded();
    let unborn = |digit: &str| {
        site.write(&format!("../runs/{}/.job", digit.repeat(32)), "").with_file_name("")
    };
    let (old, fresh, scratch) =
        (unborn("1"), unborn("2"), site.write("../runs/.bem-scratch-1", ""));
    for path in [&old, &scratch] {
        fs::File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let _client = site.client();
    eventually("the clean-up", || (!old.exists() && !scratch.exists()).then_some(()));
    assert!(fresh.exists());
}

#[test]
fn a_full_run_root_fails_the_run_with_that_reason_and_deleting_makes_room() {
    let site = Site::redis().with("MCP_AUTH", "none");
    let _worker = site.worker();
    site.write("../runs/.mount point", "");
    // Room for one run and the inputs of a second. The mount ends with the server.
    let mut command = site.other_command("unshare".as_ref());
    command.args((site.uid() != 0).then_some("--map-root-user"));
    let script = r#"mount -t tmpfs -o size=6900k small "$OSMCP_RUN_ROOT" && exec "$0""#;
    command.args(["--mount", "sh", "-c", script]).arg(program("bem-mcp"));
    let server = Server::start(&site, command, "0");
    let mut client = server.client("");
    let arguments = uploaded(&mut client, "box.idf", BOX);
    let first = client.simulate(arguments.clone());
    let fresh = and(arguments, json!({ "cache": false }));
    assert_mentions(
        &client.run(fresh.clone())["error"],
        &["outputs could not be kept", "disk is full"],
    );
    assert_mentions(
        client.refused("run_simulation", fresh.clone()),
        &["disk is full", "delete_run"],
    );

    client.ok("cleanup_runs", json!({ "older_than_days": 0, "dry_run": false }));
    assert_eq!(client.simulate(fresh)["results"], first["results"]);
}
