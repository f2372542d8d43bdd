//! Following, cancelling and finding runs.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::fixtures::*;

on_both_queues! {
    fn a_run_reports_its_progress_and_its_log_can_be_followed(site) {
        let mut client = site.client();
        let run = client.ok("run_simulation", model(site, "box.idf", unhurried_box()));
        let going = simulating(&mut client, &run);
        assert_eq!(going["status"], "running");
        assert!(number(&going["percent"]) > 0.0 && number(&going["elapsed_seconds"]) >= 0.0);
        assert_mentions(client.refused("extract_summary_metrics", of(&run, json!({}))), &["no_sql", "not finished"]);
        let early = client.ok("get_run_logs", of(&run, json!({ "cursor": 0 })));
        assert_eq!(early["complete"], false);

        let ended = client.wait(&run);
        assert_eq!((&ended["status"], &ended["percent"], &ended["exit_code"]), (&json!("success"), &json!(100.0), &json!(0)));
        let values: Vec<f64> = client.progress.iter().map(|update| number(&update["progress"])).collect();
        assert!(values.len() > 1 && values.is_sorted_by(|a, b| a < b), "{values:?}");
        assert_mentions(column(&client.progress.clone().into(), "message").join("\n"), &["simulating", "s left"]);

        let late = client.ok("get_run_logs", of(&run, json!({ "cursor": early["next_cursor"] })));
        let whole = fs::read_to_string(run_file(&run, "openstudio.log")).unwrap();
        assert!(number(&early["next_cursor"]) > 0.0 && late["complete"] == true);
        assert_eq!([&early, &late].map(|page| page["text"].as_str().unwrap()).concat(), whole);
        let last = client.ok("get_run_logs", of(&run, json!({ "tail": 1, "stream": "energyplus" })));
        assert_mentions(&last["text"], &["Completed Successfully"]);
        assert_eq!(last["text"].as_str().unwrap().lines().count(), 1);
    }

    fn runs_queue_in_order_and_a_cancelled_one_stays_cancelled(site) {
        let mut client = site.client();
        let [first, second, third] = ["! 1", "! 2", "! 3"].map(|mark| client.ok("run_simulation", model(site, "slow.idf", slow_box() + mark)));
        let going = simulating(&mut client, &first);
        let position = |client: &mut Client, run| client.about("get_run_status", run)["run"]["queue_position"].take();
        assert_eq!([position(&mut client, &second), position(&mut client, &third)], [1, 2]);
        let waited = client.ok("get_run_status", of(&third, json!({ "wait_seconds": 0.2 })));
        assert_eq!((&waited["wait_exhausted"], &waited["run"]["status"]), (&json!(true), &json!("queued")));

        assert_eq!(client.about("cancel_run", &second)["status"], "cancelled");
        assert_eq!(position(&mut client, &third), 1);
        for run in [&third, &first] {
            let reply = client.about("cancel_run", run);
            assert_eq!((&reply["cancelled"], &reply["status"]), (&json!(true), &json!("cancelled")));
        }
        assert!(is_gone(&going));
        assert_mentions(&client.about("get_run_logs", &first)["text"], &["Starting Simulation"]);
        assert_mentions(client.refused("extract_summary_metrics", of(&first, json!({}))), &["no_sql", "cancelled"]);

        let done = client.simulate(model(site, "box.idf", BOX));
        let mut next = site.client();
        for (run, status) in [(&first, "cancelled"), (&second, "cancelled"), (&done, "success")] {
            let reply = next.about("cancel_run", run);
            assert_eq!((&reply["cancelled"], &reply["status"]), (&json!(false), &json!(status)));
        }
    }

    fn a_run_survives_its_frontend_being_killed(site) {
        let mut client = site.client();
        let run = client.ok("run_simulation", model(site, "box.idf", unhurried_box()));
        let going = simulating(&mut client, &run);
        drop(client);
        eventually("the engine to end with no frontend up", || is_gone(&going).then_some(()));

        let mut next = site.client();
        // The folder fills without anyone asking.
        eventually("the archive", || run_file(&run, "run/eplusout.sql").exists().then_some(()));
        assert_eq!(next.wait(&run)["status"], "success");
        assert_eq!(lighting(&mut next, &run), LIGHTING_GJ);
        assert!(!next.about("get_run_logs", &run)["text"].to_string().contains("Attempt 2"));
    }

    fn a_timeout_says_so_and_keeps_the_logs(site) {
        let mut client = site.client();
        let run = client.run(and(model(site, "slow.idf", slow_box()), json!({ "timeout_seconds": 3 })));
        assert_eq!(run["status"], "failed");
        assert_mentions(&run["error"], &["timed out after 3 s", "timeout_seconds"]);
        assert_mentions(&client.about("get_run_logs", &run)["text"], &["EnergyPlus Starting", "timed out"]);
    }
}

#[test]
fn a_run_records_what_reproduces_it_and_lays_out_its_folder() {
    let site = Site::embedded();
    let mut client = site.client();
    site.write("lighting.csv", hourly("1"));
    let reply = client.ok(
        "run_simulation",
        and(model(&site, "box.osm", box_osm()), json!({ "name": "base", "wait_seconds": 170 })),
    );
    let run = &reply["run"];
    assert_eq!((&reply["status"], &run["name"]), (&json!("success"), &json!("base")));

    assert_eq!(site.path("../runs").metadata().unwrap().mode() & 0o077, 0);
    let provenance = &run["provenance"];
    let hash = |bytes: &[u8]| json!(bem_jobs::BlobId::of(bytes));
    assert_eq!(provenance["model"]["blake3"], hash(box_osm().as_bytes()));
    assert_eq!(provenance["weather"]["blake3"], hash(&chicago()));
    assert_eq!(provenance["files"][0]["blake3"], hash(hourly("1").as_bytes()));
    let versions = client.ok("get_versions", json!({}));
    assert_eq!(
        (&provenance["energyplus"], &provenance["openstudio"]),
        (&versions["energyplus"], &json!("3.11.0"))
    );
    let errors = fs::read_to_string(run_file(run, "run/eplusout.err")).unwrap();
    assert_mentions(errors, &[&format!("Version {}", provenance["energyplus"].as_str().unwrap())]);

    let stored =
        |name| serde_json::from_slice::<Value>(&fs::read(run_file(run, name)).unwrap()).unwrap();
    assert_eq!(&stored("run_record.json"), run);
    assert_eq!(stored("out.osw")["completed_status"], "Success");
    for key in ["seed_file", "weather_file"] {
        assert!(run_file(run, stored("workflow.osw")[key].as_str().unwrap()).is_file());
    }
    let artifacts = client.about("get_run_artifacts", run);
    let outputs =
        list(&artifacts["artifacts"]).iter().find(|entry| entry["name"] == "run").unwrap();
    for name in ["in.osm", "in.idf", "eplusout.sql", "eplusout.err", "eplustbl.htm"] {
        assert!(column(&outputs["children"], "name").contains(&name), "{name}");
    }
    assert!(artifacts.to_string().len() < 10_000 && reply.to_string().len() < 10_000);
}

#[test]
fn runs_are_listed_newest_first_and_a_damaged_one_hides_no_other() {
    let site = Site::embedded();
    let mut client = site.client();
    assert_eq!(client.ok("list_runs", json!({}))["count"], 0);
    let runs = ["Base", "Roof", "roof 2"]
        .map(|name| client.simulate(and(model(&site, "box.idf", BOX), json!({ "name": name }))));
    client.run(and(
        model(&site, "bad.idf", box_with("Lamps, Room", "Lamps, Hall")),
        json!({ "name": "bad" }),
    ));
    for (filter, names, available) in [
        (json!({}), &["bad", "roof 2", "Roof", "Base"][..], Value::Null),
        (json!({ "name": "ROOF" }), &["roof 2", "Roof"], Value::Null),
        (json!({ "status": "failed" }), &["bad"], Value::Null),
        (json!({ "status": "success", "max_results": 1, "offset": 1 }), &["Roof"], json!(3)),
    ] {
        let listed = client.ok("list_runs", filter);
        assert_eq!(
            (column(&listed["runs"], "name"), &listed["total_available"]),
            (names.to_vec(), &available)
        );
    }
    // A filter remembers what it has read, and still sees the runs that come and go.
    let later = client.simulate(and(model(&site, "box.idf", BOX), json!({ "name": "roof 3" })));
    let roofs = |client: &mut Client| client.ok("list_runs", json!({ "name": "roof" }));
    assert_eq!(column(&roofs(&mut client)["runs"], "name"), ["roof 3", "roof 2", "Roof"]);
    client.about("delete_run", &later);
    assert_eq!(column(&roofs(&mut client)["runs"], "name"), ["roof 2", "Roof"]);

    fs::write(run_file(&runs[1], "run_record.json"), r#"{"format": 2}"#).unwrap();
    let listed = client.ok("list_runs", json!({}));
    assert_eq!(column(&listed["runs"], "status"), ["failed", "success", "unknown", "success"]);
    assert_mentions(&listed["runs"][2]["error"], &["format 2", "upgrade"]);
}

#[test]
fn a_record_of_format_1_opens_whole_in_another_run_root() {
    let site = Site::embedded();
    let stored = include_str!("../../data/run_record_1.json");
    let mut expected: Value = serde_json::from_str(stored).unwrap();
    let id = expected["run_id"].as_str().unwrap().to_owned();
    let folder = site.write(&format!("../runs/{id}/run_record.json"), stored).with_file_name("");
    expected["run_dir"] = json!(folder.components().as_path());
    expected["osw_path"] = json!(folder.join("workflow.osw"));
    expected["epw_path"] = json!(folder.join("files").join(CHICAGO));
    assert_eq!(site.client().about("get_run_status", &expected)["run"], expected);
}
