//! The names and labels that the peers' replies are known to hold.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_openstudio_mcp() {
    let (peer, mut stage, mut found) =
        (interface(OPENSTUDIO), Stage::new(), Differences::default());
    let mut call = |tool: &str, other: Value| {
        let example = calls_of(&stage, &peer, tool).remove(0);
        reply_to(&mut stage, tool, &example, other)
    };
    for (number, theirs) in members(&peer["baseline_systems"]) {
        let about = call("get_baseline_system_info", json!({ "system_type": number }));
        for (key, label) in members(&theirs["catalog"]) {
            let ours = &about["system"][key];
            found.unless(ours == label, format!("system {number} is listed with {key}"), ours);
        }
        let built = call("add_baseline_system", json!({ "system_type": number }))["system"].take();
        let name = &built["name"];
        found.unless(*name == theirs["default_system_name"], format!("system {number} name"), name);
        for (key, labels) in members(&theirs["response"]).filter(|(key, _)| *key != "keys") {
            let is_same = built[key] == *labels || items(labels).contains(&built[key]);
            found.unless(is_same, format!("system {number} is built with {key}"), &built[key]);
        }
        for key in items(&theirs["response"]["keys"]) {
            let is_there = built.get(key.as_str().unwrap()).is_some();
            found.unless(is_there, format!("system {number} has {key}"), "no");
        }
    }

    let components = members(&peer["component_properties"]).map(|(kind, theirs)| {
        (kind, "get_component_properties", "component_name", &theirs["units"], &theirs["category"])
    });
    let managers = members(&peer["setpoint_manager_properties"]).map(|(kind, units)| {
        (kind, "get_setpoint_manager_properties", "setpoint_name", units, &Value::Null)
    });
    for (kind, tool, argument, units, category) in components.chain(managers) {
        let reply = call(tool, json!({ argument: kind }));
        found.unless(reply["category"] == *category, format!("{kind} category"), &reply);
        for (key, unit) in members(units) {
            let ours = &reply["properties"][key];
            found.unless(ours.is_object() && ours["unit"] == *unit, format!("{kind}.{key}"), ours);
        }
    }

    let values = &peer["values"];
    let recipes = call("search_wiring_patterns", json!({}))["available_recipes"].take();
    for recipe in list(&values["wiring_recipes"]) {
        found.unless(list(&recipes).contains(recipe), format!("recipe {recipe}"), "absent");
    }
    for name in list(&values["skills"]) {
        let reply = call("get_skill", json!({ "name": name }));
        found.unless(reply["ok"] == true, format!("skill {name}"), reply);
    }
    for kind in list(&values["types_searched_when_object_type_is_omitted"]) {
        let reply = call("list_model_objects", json!({ "object_type": kind }));
        found.unless(
            reply["object_type"] == *kind || reply["type"] == *kind,
            format!("type {kind}"),
            reply,
        );
    }
    for task in [
        "draw a wall",
        "add a boiler",
        "run it",
        "monthly gas use",
        "write a measure",
        "import bills",
    ] {
        let group =
            call("recommend_tools", json!({ "task_description": task }))["recommended_group"]
                .take();
        let is_known = list(&values["recommend_tools.recommended_group"]).contains(&group);
        found.unless(is_known, format!("the group for {task}"), group);
    }
    let materials = resource(&mut stage.client, "openstudio://common-materials");
    for (name, properties) in members(&values["common_materials"]) {
        let ours = &materials[name];
        let is_same = members(properties).all(|(key, value)| ours[key].as_f64() == value.as_f64());
        assert!(ours.is_object(), "{name} is not among the materials");
        found.unless(is_same, format!("material {name}"), ours);
    }
    let arguments = list(&values["measure_argument_types"]).iter().enumerate().map(|(at, kind)| {
        json!({ "name": format!("a{at}"), "type": kind, "values": (kind == "Choice").then_some(["x"]) })
    });
    let measure = json!({ "name": "kinds", "description": "Has each.", "language": "Python", "run_body": "pass", "arguments": Value::from_iter(arguments) });
    stage.client.ok("create_measure", measure);
    let listed = stage.client.ok("list_measure_arguments", json!({ "measure_dir": "kinds" }));
    assert_eq!(json!(column(&listed["arguments"], "type")), values["measure_argument_types"]);
    for status in list(&values["run_status"]) {
        stage.client.ok("list_runs", json!({ "status": status }));
    }
    found.assert_only(&[
        ("system 1 is * with heating", "1 has a boiler"),
        ("system 8 is built with heating", "8 has none"),
        ("system 8 has \"hot_water_loop\"", "8 has none"),
        ("system 9 is *", "9 and 10 are air loops"),
        ("system 10 is *", "9 and 10 are air loops"),
        ("material *", "`openstudio://common-materials`"),
    ]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_codes_categories_and_flags_of_idfkit_mcp() {
    let (site, values) = (Site::embedded(), interface(IDFKIT)["values"].take());
    let faults = "Material, Thin, Fluffy, -1, 1, , 900, , 2; Construction, Odd, Gone; Timestep, 2;
        Gadget, A; Zone, Empty, north, , , , , 0; Sizing:Zone, Nowhere; Schedule:Constant, Spare, , 1, 2;
        Fan:ZoneExhaust, Fan, , 0.6, 100, autosize, In, Out; Construction:CfactorUndergroundWall, C, 1, 1;
        ZoneHVAC:Baseboard:Convective:Electric, Heater, , , warm;
        WindowMaterial:SimpleGlazingSystem, Pane, 2, 1;";
    let mut client = opened(&site, "faulty.idf", box_with("SizingPeriod:", "!") + faults);
    let (validity, mut codes) = (client.ok("validate_model", json!({})), Vec::new());
    ["errors", "warnings"].iter().for_each(|key| codes.extend(column(&validity[key], "code")));
    // W001 says that there is no schema, and here a model does not load without one.
    for (code, _) in members(&values["validation_codes"]).filter(|it| it.0 != "W001") {
        assert!(codes.contains(&code.as_str()), "{code} is not in {validity:#}");
    }
    let issues = client.ok("check_model_integrity", json!({}))["issues"].take();
    assert_eq!(
        BTreeSet::from_iter(column(&issues, "category")),
        list(&values["integrity_categories"]).iter().filter_map(Value::as_str).collect()
    );

    // People in a room that is never warm enough, for so many days.
    let cold = |last_day: &str| {
        box_with("Ideal, , Supply;", "Ideal, , Supply, , , , , , , LimitCapacity, , 10;")
            .replace("12, 31", last_day)
            + "People, Staff, Room, Always, People, 1, , , 0.3, , Heating;"
    };
    let restless =
        box_with("0.04, 0.4, MinimalShadowing, 25", "0.0001, 0.0001, MinimalShadowing, 2");
    let mut raised = BTreeMap::new();
    for text in [cold("1, 20"), cold("2, 28"), restless, box_with("Lamps, Room", "Lamps, Hall")] {
        client.run(model(&site, "box.idf", text));
        let results = resource(&mut client, "idfkit://simulation/results");
        let flags = list(&results["qa_flags"]).iter().filter(|it| it["flag"] != "suspect");
        raised.extend(
            flags.map(|it| (it["flag"].as_str().unwrap().to_owned(), it["severity"].clone())),
        );
        for warning in items(&results["classified_warnings"]) {
            assert!(
                list(&values["warning_categories"]).contains(&warning["category"]),
                "{warning}"
            );
        }
    }
    assert_eq!(json!(raised), values["qa_flags"]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_idfkit_mcp() {
    let (peer, mut stage, mut found) = (interface(IDFKIT), Stage::new(), Differences::default());
    let values = &peer["values"];
    let mut call = |tool: &str, other: Value| {
        let example = calls_of(&stage, &peer, tool).remove(0);
        reply_to(&mut stage, tool, &example, other)
    };
    for (tool, status) in members(&values["status"]) {
        let reply = call(tool, json!({}));
        found.unless(reply["status"] == *status, format!("{tool} status"), reply);
    }
    for version in list(&values["energyplus_versions"]) {
        let reply = call("describe_object_type", json!({ "version": version }));
        found.unless(reply["ok"] == true, format!("version {version}"), reply);
    }
    let integrity = call("check_model_integrity", json!({}));
    for check in list(&values["integrity_checks"]) {
        found.unless(
            items(&integrity["checks_run"]).contains(check),
            format!("check {check}"),
            &integrity,
        );
    }
    let variables = call("list_output_variables", json!({}));
    for kind in column(&variables["variables"], "type") {
        found.unless(
            list(&values["output_variable_types"]).contains(&json!(kind)),
            kind,
            "unknown",
        );
    }
    let peaks = call("analyze_peak_loads", json!({}));
    for component in ["cooling", "heating"].iter().flat_map(|it| list(&peaks[it]["components"])) {
        let is_known = list(&values["peak_components"]).contains(&component["name"]);
        found.unless(is_known, format!("peak component {}", component["name"]), "unknown");
    }
    for (other, kind) in [json!({}), json!({ "query": null, "latitude": 42, "longitude": -88 })]
        .into_iter()
        .zip(list(&values["search_type"]))
    {
        let reply = call("search_weather_stations", other);
        found.unless(reply["search_type"] == *kind, format!("search type {kind}"), reply);
    }
    let reports = call("list_simulation_reports", json!({})).to_string();
    for report in list(&values["summary_reports_added"]) {
        found.unless(reports.contains(&report.to_string()), format!("report {report}"), "absent");
    }
    stage.client.ok("new_model", json!({}));
    for kind in list(&values["new_model_objects"]) {
        let listed = stage.client.ok("list_objects", json!({ "object_type": kind }));
        found.unless(
            list(&listed["objects"]).len() == 1,
            format!("a new model has {kind}"),
            listed,
        );
    }
    found.assert_only(&[("peak component *", "named as the engine names it")]);
}
