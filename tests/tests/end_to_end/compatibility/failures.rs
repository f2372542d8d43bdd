//! The keys of a failure, and the words and codes that clients look for in it.

use super::*;

/// A call that must fail, as changes to the tool's example, and words that its `error` must have.
fn openstudio_failures() -> Vec<(&'static str, Value, &'static str)> {
    let wrong = json!({ "properties": r#"{"colour": "red"}"# });
    let failing = json!({ "measure_dir": "failing" });
    let mut failures = vec![
        ("load_osm_model", json!({ "osm_path": "absent.osm" }), "not found"),
        ("load_osm_model", json!({ "osm_path": "../outside/box.osm" }), "not allowed"),
        ("get_space_details", json!({ "space_name": "Absent" }), "not found"),
        ("add_baseline_system", json!({ "system_type": 11 }), "Invalid system_type"),
        ("replace_air_terminals", json!({ "terminal_type": "Duct" }), "Invalid terminal_type"),
        ("replace_zone_terminal", json!({ "zone_name": "Zone 4" }), "not connected"),
        ("set_object_property", json!({ "property_name": "colour" }), "No setter"),
        ("set_window_to_wall_ratio", json!({ "surface_name": "Surface 1" }), "not Wall"),
        ("list_model_objects", json!({ "object_type": "Teapot" }), "Teapot"),
        ("create_new_building", json!({ "climate_zone": null }), "climate_zone"),
        ("create_people_definition", json!({ "people_per_area": null }), "people_per_area"),
        ("set_thermostat_schedules", json!({ "heating_schedule": "Trial Hours" }), "temperature"),
        ("read_file", json!({ "file_path": "../outside/box.osm" }), "invalid_path"),
        ("read_file", json!({ "file_path": "absent.txt" }), "not_found"),
        ("copy_file", json!({ "destination": "../outside" }), "invalid_destination"),
        ("get_run_status", json!({ "run_id": "absent" }), "nknown run_id"),
        ("get_run_logs", json!({ "run_id": "absent" }), "nknown run_id"),
        ("run_qaqc_checks", json!({ "run_id": "absent" }), "run_id"),
        ("validate_osw", json!({ "osw_path": "broken.osw" }), ""),
        ("run_osw", json!({ "osw_path": "broken.osw" }), ""),
        ("create_measure", json!({ "run_body": "if (" }), "yntax error"),
        ("apply_measure", failing.clone(), ""),
        ("test_measure", failing, ""),
    ];
    let setters = "set_component_properties set_economizer_properties set_sizing_properties \
        set_sizing_system_properties set_sizing_zone_properties set_setpoint_manager_properties \
        add_supply_equipment add_zone_equipment";
    failures.extend(setters.split(' ').map(|tool| (tool, wrong.clone(), "")));
    let readers = "extract_summary_metrics extract_end_use_breakdown extract_envelope_summary \
        extract_hvac_sizing extract_zone_summary extract_component_sizing query_timeseries \
        extract_simulation_errors list_output_variables";
    let unknown = json!({ "run_id": "absent" });
    failures.extend(readers.split(' ').map(|tool| (tool, unknown.clone(), "run_not_found")));
    failures
}

/// The replies, each with its tool.
fn provoke(
    stage: &mut Stage,
    peer: &Value,
    failures: Vec<(&'static str, Value, &str)>,
    found: &mut Differences,
) -> Vec<(&'static str, Value)> {
    stage.site.write("../outside/box.osm", box_osm());
    let fail = |(tool, other, words): (&'static str, Value, &str)| {
        let call = calls_of(stage, peer, tool).remove(0);
        let reply = reply_to(stage, tool, &call, other);
        let says_it = reply["ok"] == false && reply["error"].as_str().unwrap().contains(words);
        found.unless(says_it, format!("{tool} says {words}"), &reply);
        (tool, reply)
    };
    failures.into_iter().map(fail).collect()
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_openstudio_mcp() {
    let (peer, mut stage, mut found) =
        (interface(OPENSTUDIO), Stage::new(), Differences::default());
    assert_mentions(stage.client.refused("list_spaces", json!({})), &["No model loaded"]);
    let steps = json!([{ "measure_dir_name": "absent" }]);
    stage.site.write("broken.osw", json!({ "seed_file": "box.osm", "steps": steps }).to_string());
    let failing = json!({ "name": "failing", "description": "Fails.", "run_body": "raise ValueError('no')", "language": "Python" });
    stage.client.ok("create_measure", failing);
    let mut replies = provoke(&mut stage, &peer, openstudio_failures(), &mut found);
    stage.site.write("velvet.osm", box_osm().replace("  Rough,", "  Velvet,"));
    let unloaded = stage.client.run(json!({ "osm_path": "velvet.osm", "epw_path": CHICAGO }));
    for tool in ["extract_summary_metrics", "extract_simulation_errors"] {
        replies.push((tool, stage.client.call(tool, of(&unloaded, json!({})))));
    }
    for code in list(&peer["values"]["error_codes"]) {
        let has_it = |(_, it): &(&str, Value)| it["error"] == *code && it["message"].is_string();
        found.unless(replies.iter().any(has_it), format!("the code {code}"), "is never given");
    }
    stage.client.ok("new_model", json!({ "format": "osm" }));
    replies.push(("validate_model", stage.client.call("validate_model", json!({}))));

    for (name, theirs) in members(&peer["tools"]) {
        let own = || replies.iter().filter(|(tool, _)| tool == name).map(|(_, reply)| reply);
        for (key, shape) in members(&theirs["failure_extra"]) {
            let key = key.trim_end_matches('?');
            let subject = format!("{name} fails with {key}");
            match own().find_map(|reply| reply.get(key)) {
                Some(value) => found.in_shape(subject, value, shape),
                None => found.unless(false, subject, own().next().unwrap_or_default()),
            }
        }
    }
    found.assert_only(&[
        ("* fails with log_tail", "`log_tail` comes only from a script"),
        ("* fails with hint", "no `hint`"),
        ("create_new_building fails with *", "`step`, `bar_result` or `typical_result`"),
        ("create_measure fails with *", "A measure that does not load is not saved"),
        ("set_sizing_zone_properties fails with *", "`zones_processed` or `results`"),
        (
            "add_*_equipment fails with errors",
            "`add_supply_equipment`, `add_zone_equipment` | A wrong property",
        ),
        ("run_osw fails with validation", "no `validation`"),
    ]);
    let has_log =
        |(tool, reply): &(&str, Value)| *tool == "apply_measure" && reply["log_tail"].is_string();
    assert!(replies.iter().any(has_log));
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_idfkit_mcp() {
    let (peer, mut stage, mut found) = (interface(IDFKIT), Stage::new(), Differences::default());
    let client = &mut stage.client;
    assert_mentions(
        client.refused("list_objects", json!({ "object_type": "Zone" })),
        &["No model loaded"],
    );
    assert_mentions(
        client.refused("list_simulation_reports", json!({})),
        &["No simulation results"],
    );
    let failures = vec![
        ("update_object", json!({ "name": "Absent" }), "not found"),
        ("list_objects", json!({ "object_type": "Teapot" }), "Unknown object type"),
        ("add_object", json!({ "name": "Spare" }), "already exists"),
        ("add_object", json!({ "fields": { "hourly_value": "much" } }), "Validation failed"),
        ("run_simulation", json!({ "design_day": false }), "No weather file"),
        ("load_model", json!({ "file_path": null }), "exactly one"),
        ("save_model", json!({ "file_path": "../outside/box.idf" }), "allowed directory"),
        ("remove_object", json!({ "name": "Lighting" }), "referenced"),
    ];
    let replies = provoke(&mut stage, &peer, failures, &mut found);
    let referrers = replies.last().unwrap().1["error"].as_str().unwrap().lines().last().unwrap();
    assert_mentions(serde_json::from_str::<Value>(referrers).unwrap(), &["Lamps"]);
    found.assert_only(&[]);
}
