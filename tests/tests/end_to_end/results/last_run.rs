//! The run that is meant when none is named.

use std::fs;

use crate::compatibility::mismatch;
use crate::fixtures::*;

#[test]
fn it_is_the_last_one_submitted_and_never_an_earlier_one() {
    let site = Site::embedded();
    let mut client = site.client();
    let tool = "extract_summary_metrics";
    let first = client.simulate(model(&site, "box.idf", BOX));
    assert_eq!(client.ok(tool, json!({}))["run_id"], first["run_id"]);
    assert_mentions(
        site.client().refused(tool, json!({})),
        &["No simulation results", "list_runs"],
    );

    let slow = client.ok("run_simulation", model(&site, "slow.idf", slow_box()));
    assert_eq!(client.ok("get_run_status", json!({}))["run"]["run_id"], slow["run_id"]);
    for tool in [tool, "analyze_peak_loads", "extract_simulation_errors"] {
        assert_mentions(client.refused(tool, json!({})), &["has not finished", "get_run_status"]);
    }
    client.about("cancel_run", &slow);
    assert_mentions(client.refused(tool, json!({})), &["was cancelled"]);
    client.about("delete_run", &slow);
    assert_mentions(client.refused(tool, json!({})), &["has been deleted"]);

    client.simulate(model(&site, "box.idf", BOX));
    client.ok("clear_session", json!({}));
    assert_mentions(client.refused(tool, json!({})), &["nothing has been run"]);
}

#[test]
fn a_named_workspace_keeps_it_for_the_next_server() {
    let site = Site::embedded().with("OSMCP_WORKSPACE", "school");
    let mut client = site.client();
    let run = client.simulate(model(&site, "box.idf", BOX));
    assert!(client.close());
    assert_eq!(site.client().ok("extract_zone_summary", json!({}))["run_id"], run["run_id"]);
    let other = site.with("OSMCP_WORKSPACE", "office");
    assert_mentions(
        other.client().refused("extract_zone_summary", json!({})),
        &["nothing has been run"],
    );
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn its_resource_has_the_peers_shape_whether_it_succeeded_or_failed() {
    let uri = "idfkit://simulation/results";
    let peer: Value =
        serde_json::from_slice(&fs::read(corpus("../compat/idfkit-mcp.json")).unwrap()).unwrap();
    let site = Site::embedded();
    let mut client = site.client();
    client.simulate(model(&site, "box.idf", BOX));
    let success = resource(&mut client, uri);
    let lights =
        list(&success["end_uses"]).iter().find(|row| row["end_use"] == "Interior Lighting");
    assert_near(&lights.unwrap()["electricity_kwh"], 8760.0, 1.5);
    assert_eq!(column(&success["unmet_hours"], "zone"), ["ROOM"]);

    client.run(model(
        &site,
        "box.idf",
        format!("{BOX}Lights, Lamp, Hall, Always, Watts/Area, , 1;"),
    ));
    let failure = resource(&mut client, uri);
    assert!(
        failure["success"] == false
            && failure["end_uses"].is_null()
            && failure["errors"]["fatal"] == 1
    );
    for reply in [success, failure] {
        assert_eq!(mismatch(&reply, &peer["resources"][uri]["response"], uri), None);
    }
}
