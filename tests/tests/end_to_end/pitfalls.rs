//! Promises that hold for every tool or system, where a single one that forgot would go unseen.

use std::fs;

use bem_tests::stage::Stage;

use crate::fixtures::*;

fn names(stage: &Stage) -> Vec<String> {
    stage.tools.iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_path_outside_the_roots_is_refused_by_every_argument_that_takes_one() {
    let mut stage = Stage::new();
    for file in [
        "box.osm",
        "lighting.csv",
        "cottage.idf",
        "flow.osw",
        "plan.json",
        "plan.xml",
        "readings.csv",
    ] {
        stage.site.copy(&stage.site.path(file), &format!("../outside/{file}"));
    }
    stage.site.write("../outside/w.epw", chicago());
    stage.site.write("../outside/w.ddy", "");
    let (mut tried, mut let_in) = (0, Vec::new());
    for tool in names(&stage) {
        let properties = stage.tool(&tool).unwrap()["inputSchema"]["properties"].clone();
        let example = stage.examples(&tool).remove(0);
        for name in properties.as_object().unwrap().keys() {
            let own =
                example.arguments[name].as_str().filter(|own| own.contains('.') && *own != ".");
            let file = match name.as_str() {
                "epw_path" | "weather_file" => "w.epw",
                "ddy_file" => "w.ddy",
                "output_path" if tool.starts_with("export_") => "out.csv",
                "output_path" if tool.starts_with("convert_") => "out.idf",
                "out_dir" | "measure_dir" | "directory" | "output_directory" | "destination" => "",
                _ if name.ends_with("path") || name == "old" => own.unwrap_or("box.osm"),
                _ => continue,
            };
            let mut arguments = stage.set(&example);
            // Some arguments have two names, and some exclude a run.
            let others: &[&str] = match name.as_str() {
                "model_path" | "file_path" | "osm_path" => &["osm_path", "file_path"],
                "weather_file" => &["epw_path"],
                "path" => &["run_id"],
                _ => &[],
            };
            others.iter().for_each(|other| arguments[other] = Value::Null);
            arguments[name] = json!(stage.site.path("../outside").join(file));
            let reply = stage.client.call(&tool, arguments);
            if reply["ok"] == true || !reply.to_string().contains("not allowed") {
                let_in.push(format!("{tool}.{name}: {reply}"));
            }
            stage.clear_after(&reply);
            tried += 1;
        }
    }
    assert!(tried > 40 && let_in.is_empty(), "{tried}: {let_in:#?}");
}

#[test]
fn the_change_that_an_edit_reports_is_there_for_another_server() {
    let mut stage = Stage::new();
    let mut other = stage.site.client();
    let mut edits = 0;
    for tool in names(&stage) {
        let declared = stage.tool(&tool).unwrap();
        let is_edit = declared["inputSchema"]["properties"]["model"].is_object()
            && declared["annotations"]["readOnlyHint"] != true;
        // These run an engine or a script, or change no model; each has tests of its own.
        let is_other = [
            "run_",
            "apply_",
            "convert_",
            "save_",
            "optimize_",
            "calibrate_",
            "open_",
            "undo_",
            "clear_",
            "download_",
        ];
        if !is_edit || is_other.iter().any(|start| tool.starts_with(start)) {
            continue;
        }
        let arguments = stage.set(&stage.examples(&tool)[0]);
        let reply = stage.client.ok(&tool, arguments);
        let revision = reply["revision"].as_u64().unwrap_or_else(|| panic!("{tool}: {reply}"));
        if stage.has_changed() {
            let before =
                json!({ "model": reply["model"], "old": revision.saturating_sub(1).to_string() });
            let [ours, theirs] =
                [&mut stage.client, &mut other].map(|it| it.ok("diff_models", before.clone()));
            assert_eq!(ours, theirs, "{tool}");
            edits += usize::from(theirs["identical"] == false);
        }
        stage.clear_after(&reply);
    }
    assert!(edits > 70, "{edits}");
}

#[test]
fn outdoor_air_is_mixed_before_any_coil_and_gas_burns_gas() {
    let site = Site::embedded();
    let mut client = opened(&site, "office.osm", two_zone_osm());
    let zones = client.ok("list_thermal_zones", json!({}))["thermal_zones"].take();
    let zones = json!({ "thermal_zone_names": column(&zones, "name"), "heating_fuel": "Gas" });
    let systems = (3..=10).map(|number| ("add_baseline_system", json!({ "system_type": number })));
    for (tool, own) in
        systems.chain(["add_doas_system", "add_radiant_system"].map(|tool| (tool, json!({}))))
    {
        let is_electric = [4, 6, 8, 10].iter().any(|number| own["system_type"] == *number);
        let fuel = if is_electric { json!({ "heating_fuel": null }) } else { json!({}) };
        client.ok(tool, and(and(zones.clone(), own.clone()), fuel));
        let loops = client.ok("list_air_loops", json!({}))["air_loops"].take();
        let details =
            client.ok("get_air_loop_details", json!({ "air_loop_name": loops[0]["name"] }));
        let supply = column(&details["air_loop"]["supply_components"], "type");
        let first = supply.iter().find(|kind| **kind != "OS_Node").unwrap();
        assert!(first.contains("OutdoorAirSystem"), "{tool} {own}: {supply:?}");

        let text = String::from_utf8(saved(&site, &mut client, "built.osm")).unwrap();
        assert_eq!(
            text.contains("NaturalGas") || text.contains("OS:Coil:Heating:Gas"),
            !is_electric,
            "{tool} {own}"
        );
        for boiler in text.split("OS:Boiler:HotWater,").skip(1) {
            assert_mentions(boiler.split(';').next().unwrap(), &["NaturalGas"]);
        }
        client.ok("undo_change", json!({ "to_revision": 0 }));
    }
}

#[test]
fn details_hold_the_values_and_not_only_the_names_of_their_holders() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_baseline_osm", json!({}));
    let wall = json!({ "construction_name": "Steel-Frame Wall" });
    let core = json!({ "zone_name": "Story 1 Core Thermal Zone" });
    let lights = json!({ "load_name": "Baseline Model Lights" });
    let heating = json!({ "schedule_name": "Heating Sch" });
    for (tool, arguments, place, value) in [
        ("get_construction_details", wall, "/construction/layers/1/conductivity_w_m_k", 0.045),
        ("get_load_details", lights, "/load/watts_per_floor_area_w_m2", 10.764),
        ("get_schedule_details", heating, "/schedule/default_day_profile/24:00", 24.0),
        ("get_thermal_zone_details", core, "/thermal_zone/cooling_setpoint_c/minimum", 28.0),
    ] {
        assert_near(client.ok(tool, arguments).pointer(place).expect(place), value, 0.001);
    }

    let setback = "Schedule:Compact, Heating, , Through: 12/31, For: AllDays, Until: 6:00, 16, Until: 24:00, 20;";
    let mut client =
        opened(&site, "box.idf", box_with("Schedule:Constant, Heating, , 20;", setback));
    let zone = client.ok("get_thermal_zone_details", json!({ "zone_name": "Room" }));
    assert_eq!(
        zone["thermal_zone"]["heating_setpoint_c"],
        json!({ "minimum": 16.0, "maximum": 20.0 })
    );
    let schedule = client.ok("get_schedule_details", json!({ "schedule_name": "Heating" }));
    assert_mentions(&schedule["schedule"]["values"], &["Until: 6:00", "16"]);
}

#[test]
fn a_saved_file_has_the_format_of_its_name() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", BOX);
    let model: Value = serde_json::from_slice(&saved(&site, &mut client, "a.epJSON")).unwrap();
    assert_eq!(model["Lights"]["Lamps"]["watts_per_floor_area"], 10);
    // A client of idfkit-mcp sends its default with every path.
    client.ok("save_model", json!({ "file_path": "b.EPJSON", "output_format": "idf" }));
    assert_eq!(fs::read(site.path("b.EPJSON")).unwrap(), fs::read(site.path("a.epJSON")).unwrap());
}

#[test]
fn a_design_day_has_the_pressure_of_its_site() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", box_with("-6, 201;", "-6, 1650;"));
    let day = json!({ "name": "Hot", "day_type": "SummerDesignDay", "month": 7, "day": 21, "dry_bulb_max_c": 34, "dry_bulb_range_c": 15, "humidity_value": 16 });
    // The standard atmosphere at 1,650 m.
    let added = client.ok("add_design_day", day);
    assert_near(&added["design_day"]["barometric_pressure_pa"], 83_011.0, 20.0);
}

#[test]
fn the_engines_own_buildings_say_that_as_saved_they_are_no_year() {
    let site = Site::embedded();
    let mut client = site.client();
    for (name, simulated, has_energy) in [
        ("RefBldgSmallOfficeNew2004_Chicago", "design days only", false),
        ("ASHRAE901_OfficeSmall_STD2019_Denver", "in 3 run periods", true),
    ] {
        let path = example(&format!("model/{name}.idf"));
        let run = client.simulate(json!({ "model_path": path, "epw_path": CHICAGO }));
        let results = &run["results"];
        assert_mentions(&results["simulated"], &[simulated]);
        assert_eq!(results["total_site_energy_GJ"].is_number(), has_energy, "{results}");
        assert!(results["eui_kBtu_ft2"].is_null(), "{results}");
    }
}

#[test]
fn meters_and_loads_count_a_multiplier_and_a_zones_variable_says_that_it_does_not() {
    const METER: &str = "DistrictHeatingWater:Facility";
    const VARIABLE: &str = "Zone Air System Sensible Heating Energy";
    let site = Site::embedded();
    let mut client = site.client();
    let [one, three] = [1, 3].map(|times| {
        let text = box_with("Room, 0, 0, 0, 0, 1, 1", &format!("Room, 0, 0, 0, 0, 1, {times}"));
        let text = text.replace("12, 31", "1, 31") + &format!("Output:Variable, *, {VARIABLE};");
        let run = client.simulate(model(&site, "box.idf", text));
        let [meter, variable] = [METER, VARIABLE].map(|name| {
            client.ok("query_timeseries", json!({ "variable_name": name, "aggregate": "total" }))
        });
        assert_mentions(&variable["notes"], &["without its multiplier"]);
        let compared = client.ok("compare_runs", json!({ "baseline_run_id": run["run_id"] }));
        let load = &compared["baseline"]["heating_load_kBtu"];
        [&meter["data"][0]["value"], load, &variable["data"][0]["value"]].map(number)
    });
    for (at, ratio) in [3.0, 3.0, 1.0].into_iter().enumerate() {
        assert_near(&json!(three[at] / one[at]), ratio, 0.01);
    }
}

/// The order of objects can change the engine's figures.
#[test]
fn the_engine_gets_objects_in_the_same_order_each_time() {
    let site = Site::embedded();
    let input = |run: Value| fs::read_to_string(run_file(&run, "run/in.idf")).unwrap();
    let [first, second] = [(); 2].map(|()| {
        let mut client = opened(&site, "office.osm", two_zone_osm());
        let zones = client.ok("list_thermal_zones", json!({}))["thermal_zones"].take();
        client.ok(
            "add_baseline_system",
            json!({ "system_type": 7, "thermal_zone_names": column(&zones, "name") }),
        );
        input(client.simulate(json!({ "design_day": true, "epw_path": CHICAGO, "cache": false })))
    });
    assert!(first.contains("Chiller:") && first == second);

    let text = input(
        site.client().simulate(and(model(&site, "box.idf", BOX), json!({ "design_day": true }))),
    );
    let places = [
        "Floor, Shell",
        "South, Shell",
        "East, Shell",
        "North, Shell",
        "Dual, , 4",
        "Cooling, , 25",
    ];
    assert!(places.map(|words| text.find(words).unwrap()).is_sorted());
}

#[test]
fn a_large_study_is_gathered_in_little_memory_and_deleted_whole() {
    const ROWS: usize = 10_000;
    let (site, stored) = (Site::embedded(), repository("tests/data/study_1"));
    let read = |name: &str| fs::read_to_string(stored.join(name)).unwrap();
    let mut record: Value = serde_json::from_str(&read("study.json")).unwrap();
    let study = json!({ "study_id": record["study_id"] });
    let folder = format!("../runs/{}", study["study_id"].as_str().unwrap());
    site.copy(&stored, &folder);
    let mut row: Value = serde_json::from_str(read("rows.jsonl").lines().nth(1).unwrap()).unwrap();
    let mut rows = format!("{}\n", read("rows.jsonl").lines().next().unwrap());
    for number in 1..ROWS {
        row["variant"] = json!({ "number": number, "values": [number] });
        rows += &format!("{row}\n");
    }
    record["rows"] = json!({ "bytes": rows.len(), "retried_before": 0, "copied": ROWS });
    let record = and(record, json!({ "total": ROWS, "succeeded": ROWS, "failed": 0 }));
    site.write(&format!("{folder}/study.json"), record.to_string());
    site.write(&format!("{folder}/rows.jsonl"), rows);

    let mut client = site.client();
    let before = peak_memory_kb(&mut client);
    let gathered = client.ok("get_study", study.clone());
    assert!(gathered["total_rows"] == ROWS && gathered.to_string().len() < 10_000);
    assert_eq!(client.ok("export_study", study.clone())["rows"], ROWS);
    let grown = peak_memory_kb(&mut client) - before;
    assert!(grown < 100_000, "{grown} kB");
    client.ok("delete_run", json!({ "run_id": study["study_id"] }));
    assert!(!site.path(&folder).exists());
}
