//! What idfkit-mcp caps, demands of a model, and keeps a record of.

use super::*;

fn with_spare_schedules(count: u64, values: &str) -> String {
    let spare = (0..count).map(|at| format!("Schedule:Constant, Spare {at}, , {values};\n"));
    BOX.to_owned() + &spare.collect::<String>()
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_lengths_of_lists_and_the_objects_that_a_model_needs() {
    let (site, peer, mut found) = (Site::embedded(), interface(IDFKIT), Differences::default());
    let values = &peer["values"];
    let mut client = opened(&site, "many.idf", with_spare_schedules(300, "much"));
    let errors = client.ok("validate_model", json!({}));
    assert!(errors["error_count"] == 300 && errors["errors_truncated"] == true);
    let listed = list(&errors["errors"]).len();
    found.unless(values["validation_list_cap"] == listed, "validation_list_cap", listed);

    let mut client = opened(&site, "many.idf", with_spare_schedules(300, "1"));
    let listed = list(&client.ok("view_schedules", json!({}))["schedules"]).len();
    found.unless(values["view_schedules_max"] == listed, "view_schedules_max", listed);
    for (tool, arguments, key) in [
        ("list_objects", json!({ "object_type": "Schedule:Constant" }), "objects"),
        ("search_objects", json!({ "query": "Spare" }), "matches"),
        ("search_schema", json!({ "query": "Coil" }), "matches"),
    ] {
        let cap = &peer["tools"][tool]["params"]["limit"]["cap"];
        let listed = list(&client.ok(tool, and(arguments, json!({ "limit": 1000 })))[key]).len();
        found.unless(*cap == listed, format!("{tool} cap"), listed);
    }

    for kind in list(&values["integrity_required_objects"]).iter().filter_map(Value::as_str) {
        let without = box_with(&format!("\n{kind},"), "\n!");
        let issues = opened(&site, "box.idf", without).ok("check_model_integrity", json!({}));
        let is_missed = issues["issues"].to_string().contains(&format!("no {kind}"));
        found.unless(is_missed, format!("a model needs {kind}"), issues);
    }
    found.assert_only(&[
        ("validation_list_cap", "cut by their size, not at 50"),
        ("view_schedules_max", "Describes 20 schedules"),
        ("a model needs RunPeriod", "no `RunPeriod`"),
        ("a model needs SimulationControl", "no `SimulationControl`"),
    ]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_tools_that_the_change_log_names() {
    let (peer, mut stage, mut found) = (interface(IDFKIT), Stage::new(), Differences::default());
    for tool in list(&peer["values"]["change_log_tools"]).iter().filter_map(Value::as_str) {
        let example = calls_of(&stage, &peer, tool).remove(0);
        let arguments = stage.set(&example);
        let reply = stage.client.ok(tool, arguments);
        let log = stage.client.ok("get_change_log", json!({}))["entries"].take();
        found.unless(column(&log, "tool").last() == Some(&tool), format!("{tool} is logged"), &log);
        stage.clear_after(&reply);
    }
    found.assert_only(&[]);
}
