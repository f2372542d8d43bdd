//! Failing, stopping, going on, and taking turns.

use super::*;

/// The engine stops at a heating setpoint above the cooling one, which is 25 °C.
fn failing_at(site: &Site, setpoints: Value) -> Value {
    let steps = [set("Schedule:Constant", "Heating", "hourly_value", "$w")];
    and(short_study(site, setpoints), json!({ "steps": steps }))
}

#[test]
fn a_failed_variant_is_a_row_and_only_it_is_run_again() {
    let site = Site::embedded();
    let mut client = site.client();
    let study = and(failing_at(&site, json!([18, 30, 19])), json!({ "keep_runs": true }));
    let first = run(&mut client, study, json!({}));
    assert_eq!(first["runs"], json!({ "total": 4, "succeeded": 3, "failed": 1, "left": 0 }));
    assert_eq!(first["failures"][0]["variants"], json!([2]));
    assert_mentions(&first["rows"][2]["error"], &["heating set-point higher"]);
    assert!(first["rows"][2]["total_site_energy_GJ"].is_null());
    assert_eq!(client.about("get_run_status", &first["rows"][2])["run"]["status"], "failed");

    let second = run(&mut client, about(&first, json!({})), json!({}));
    assert_eq!(second["runs"], first["runs"]);
    let is_same = |at: usize| second["rows"][at]["run_id"] == first["rows"][at]["run_id"];
    assert_eq!([0, 1, 2, 3].map(is_same), [true, true, false, true]);
    client.ok("delete_run", json!({ "run_id": first["study_id"] }));
    assert_eq!(client.ok("list_runs", json!({}))["count"], 0);
}

#[test]
fn mass_failure_stops_a_study_which_can_then_go_on() {
    let site = &Site::embedded();
    let mut client = site.client();
    let setpoints: Value = (30..43).chain([19]).collect();
    let stopped = run(&mut client, failing_at(site, setpoints), json!({}));
    assert_eq!(stopped["status"], "failed");
    assert_mentions(&stopped["error"], &["The study stopped", "runs failed", "ROOM"]);
    assert!(number(&stopped["runs"]["left"]) >= 2.0, "{stopped:#}");
    assert_eq!(list(&stopped["failures"]).len(), 1);

    let whole = run(&mut client, about(&stopped, json!({ "max_failed_percent": 100 })), json!({}));
    assert_eq!(whole["status"], "success");
    assert_eq!(whole["runs"], json!({ "total": 15, "succeeded": 2, "failed": 13, "left": 0 }));
}

on_both_queues! {
    fn a_single_run_goes_ahead_of_a_large_study_whose_rows_outlast_its_cancelling(site) {
        let mut client = site.client();
        let arguments = and(short_study(site, json!({ "min": 1, "max": 9 })), json!({ "samples": 2000 }));
        let study = client.ok("run_study", arguments.clone());
        let succeeded = |client: &mut Client| {
            let now = client.ok("get_study", about(&study, json!({})));
            assert_eq!(now["total_rows"], now["runs"]["succeeded"]);
            assert!(now["status"] != "success" && now["runs"]["left"] != 0, "{now:#}");
            number(&now["runs"]["succeeded"])
        };
        eventually("some rows", || (succeeded(&mut client) >= 2.0).then_some(()));

        let run = client.ok("run_simulation", json!({ "model_path": arguments["model_path"], "epw_path": CHICAGO }));
        let waiting = client.about("get_run_status", &run)["run"]["queue_position"].take();
        assert!(waiting.is_null() || waiting == 1, "{waiting}");
        assert_eq!(client.wait(&run)["status"], "success");

        let cancelled = client.ok("cancel_study", about(&study, json!({})));
        assert_eq!((&cancelled["cancelled"], &cancelled["status"]), (&json!(true), &json!("cancelled")));
        let rows = succeeded(&mut client);
        assert!((2.0..100.0).contains(&rows));
        assert_eq!(client.ok("cancel_study", about(&study, json!({})))["cancelled"], false);
        assert_eq!(number(&client.ok("export_study", about(&study, json!({})))["rows"]), rows);
    }
}

#[test]
fn the_local_worker_sees_a_study_through_with_no_frontend_and_a_pin_covers_later_runs() {
    let site = Site::embedded().with("OSMCP_IDLE_SECONDS", 1).with("OSMCP_MAX_CONCURRENCY", 1);
    let mut client = site.client();
    // More than are queued at once, so the last start only if the parent is woken.
    let study = and(short_study(&site, (1..=5).collect()), json!({ "keep_runs": true }));
    let study = client.ok("run_study", study);
    client.ok("pin_run", json!({ "run_id": study["study_id"] }));
    assert_eq!(site.local_workers().len(), 1);
    drop(client);
    eventually("the worker to leave", || site.local_workers().is_empty().then_some(()));

    let mut client = site.client();
    let study = client.ok("get_study", about(&study, json!({})));
    assert_eq!((&study["status"], &study["runs"]["succeeded"]), (&json!("success"), &json!(6)));
    assert_eq!(client.ok("cleanup_runs", json!({ "older_than_days": 0 }))["count"], 0);
}

#[test]
fn a_study_outlives_its_frontend_and_its_local_worker() {
    let site = Site::embedded();
    let mut client = site.client();
    let study = client.ok("run_study", short_study(&site, (1..=8).collect()));
    eventually("a row", || {
        let now = client.ok("get_study", about(&study, json!({})));
        (now["total_rows"] != 0).then_some(())
    });
    drop(client);
    site.kill_local_workers();
    let study = ended(&mut site.client(), &study, json!({}));
    assert_eq!(study["runs"], json!({ "total": 9, "succeeded": 9, "failed": 0, "left": 0 }));
}
