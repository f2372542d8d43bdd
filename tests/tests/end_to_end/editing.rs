//! Reading and changing any object, in each format.

use std::fs;

use crate::fixtures::*;

fn lamps(fields: Value) -> Value {
    json!({ "object_type": "Lights", "name": "lamps", "fields": fields })
}

#[test]
fn an_edit_changes_only_its_own_line_and_undoing_it_restores_every_byte() {
    let site = Site::embedded();
    let original =
        [&b"\xEF\xBB\xBF! 20\xB0C\r\nMy:Own, 1;\r\n"[..], BOX.replace('\n', "\r\n").as_bytes()]
            .concat();
    let mut client = opened(&site, "box.idf", &original);
    let lit = client.ok("update_object", lamps(json!({ "Watts per Floor Area": "8" })));
    assert_eq!(
        [&lit["watts_per_floor_area"], &lit["lighting_level"], &lit["revision"]],
        [&json!(8), &Value::Null, &json!(1)]
    );
    assert_eq!(fs::read(site.path("box.idf")).unwrap(), original);
    let at = original.windows(10).position(|text| text == b"Area, , 10").unwrap();
    assert_eq!(
        saved(&site, &mut client, "box.idf"),
        [&original[..at + 8], b"8", &original[at + 10..]].concat()
    );

    client.ok("add_object", json!({ "object_type": "Output:Variable", "fields": { "variable_name": "Site Wind Speed" } }));
    client.ok(
        "rename_object",
        json!({ "object_type": "Zone", "old_name": "ROOM", "new_name": "Büro" }),
    );
    client.ok("delete_object", json!({ "object_name": "Büro" }));
    let undone = client.ok("undo_change", json!({ "steps": 4 }));
    assert_eq!([&undone["returned_to"], &undone["undone_count"]], [0, 4]);
    assert_eq!(saved(&site, &mut client, "box.idf"), original);
    assert_mentions(client.refused("undo_change", json!({})), &["0 changes"]);

    client.ok("undo_change", json!({ "to_revision": 3 }));
    assert_eq!(
        column(&client.ok("list_objects", json!({ "object_type": "zone" }))["objects"], "name"),
        ["Büro"]
    );
    let log = client.ok("get_change_log", json!({ "limit": 4 }))["entries"].take();
    assert_eq!(
        column(&log, "tool"),
        ["rename_object", "delete_object", "undo_change", "undo_change"]
    );
    assert_eq!([&log[0]["undone"], &log[1]["undone"]], [&Value::Null, &json!(true)]);
}

#[test]
fn a_refusal_names_the_cause_and_leaves_the_model_as_it_was() {
    let site = Site::embedded();
    assert_mentions(
        site.client().refused("list_objects", json!({ "object_type": "Zone" })),
        &["No model loaded"],
    );
    let mut client = opened(&site, "box.idf", BOX);
    let slab = |fields| json!({ "object_type": "Material", "name": "Slab", "fields": fields });
    let add = |kind: &str, name: &str, fields| json!({ "object_type": kind, "name": name, "fields": fields });
    for (tool, arguments, words) in [
        (
            "list_objects",
            json!({ "object_type": "Ligths" }),
            &["Unknown object type", "Lights"][..],
        ),
        ("update_object", add("Lights", "Lamp", json!({})), &["not found", "Did you mean Lamps"]),
        ("update_object", slab(json!({ "density": 9, "thicknes": 1 })), &["no field", "thickness"]),
        (
            "update_object",
            slab(json!({ "density": 9, "thickness": -1 })),
            &["Validation failed", "> 0 (m)"],
        ),
        (
            "update_object",
            slab(json!({ "name": "New", "density": "heavy" })),
            &["density must be a number"],
        ),
        ("update_object", slab(json!({ "roughness": "Ruff" })), &["one of", "Rough"]),
        ("update_object", slab(json!({ "conductivity": null })), &["conductivity is required"]),
        (
            "update_object",
            add("RunPeriod", "Year", json!({ "end_month": 2 })),
            &["at most 29 days"],
        ),
        ("update_object", lamps(json!({ "end_use_subcategory": "a; Zone, b" })), &["semicolon"]),
        (
            "update_object",
            lamps(json!({ "lighting_level": 5, "watts_per_person": 5 })),
            &["several amounts"],
        ),
        (
            "update_object",
            lamps(json!({ "fraction_radiant": 0.7, "fraction_visible": 0.4 })),
            &["add up to 1.1"],
        ),
        (
            "update_object",
            add("Construction", "Shell", json!({ "layer_4": "Slab" })),
            &["gap at layer_3"],
        ),
        ("add_object", add("Zone", "room", json!({})), &["already exists"]),
        ("add_object", add("Timestep", "", json!({})), &["already exists"]),
        (
            "add_object",
            add("Material", "Foam", json!({ "thickness": 1 })),
            &["Validation failed", "conductivity"],
        ),
        (
            "rename_object",
            json!({ "old_name": "Slab", "new_name": "Insulation" }),
            &["already exists"],
        ),
        (
            "duplicate_object",
            json!({ "object_type": "Material", "name": "Slab", "new_name": "SLAB" }),
            &["already exists"],
        ),
        (
            "remove_object",
            json!({ "object_type": "Material", "name": "Slab" }),
            &["referenced", "\n[{", "Shell"],
        ),
        (
            "set_object_property",
            json!({ "object_type": "Lights", "property_name": "colour", "value": 1 }),
            &["No setter"],
        ),
        (
            "set_object_property",
            json!({ "object_type": "Lights", "property_name": "schedule", "value": "Lightning" }),
            &["not found", "Lighting"],
        ),
        (
            "update_objects",
            json!({ "object_type": "Wall:Exterior", "scale": { "azimuth_angle": 2 } }),
            &["West", "<= 360"],
        ),
        (
            "update_objects",
            json!({ "object_type": "Zone", "where": { "multiplier": 2 }, "set": { "type": 1 } }),
            &["not found"],
        ),
        (
            "batch_add_objects",
            json!({ "objects": [add("Zone", "New", json!({})), {}], "all_or_nothing": true }),
            &["Item 1", "object_type"],
        ),
        ("load_model", json!({}), &["exactly one"]),
        (
            "load_model",
            json!({ "file_path": site.write("bad.idf", box_with("Timestep, 1;", "Timestep\n1;")) }),
            &["line 3"],
        ),
        (
            "load_model",
            json!({ "file_path": site.write("old.idf", box_with("25.2;", "8.0;")) }),
            &["8.0", "IDFVersionUpdater"],
        ),
        (
            "load_model",
            json!({ "file_path": site.write("part.imf", "Zone, a;") }),
            &["macro", "EPMacro"],
        ),
        ("save_model", json!({ "file_path": site.path("../out.idf") }), &["allowed director"]),
        ("save_model", json!({ "file_path": "bad.idf" }), &["already exists", "overwrite"]),
        ("save_model", json!({ "file_path": "box.osm" }), &["cannot be saved as an OSM"]),
    ] {
        assert_mentions(client.refused(tool, arguments), words);
    }
    fs::File::create(site.path("huge.idf")).unwrap().set_len(200_000_001).unwrap();
    assert_mentions(client.refused("load_model", json!({ "file_path": "huge.idf" })), &["200 MB"]);
    assert_eq!(client.ok("get_current_model_status", json!({}))["revision"], 0);
    assert_eq!(saved(&site, &mut client, "copy.idf"), BOX.as_bytes());
}

#[test]
fn the_model_in_memory_is_what_runs_and_a_run_of_its_file_says_so() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", BOX);
    // The method was watts per area, which would have left this without effect.
    assert_mentions(
        &client.ok("update_object", lamps(json!({ "lighting_level": 500 })))["warnings"],
        &["LightingLevel"],
    );
    client.ok("add_object", json!({ "object_type": "Output:Meter", "fields": { "key_name": "InteriorLights:Electricity", "reporting_frequency": "hourly" } }));
    let asked = json!({ "weather_file": CHICAGO, "annual": true, "wait_seconds": 170, "readvars": true, "output_directory": "out" });
    let reply = client.ok("run_simulation", and(asked, json!({ "energyplus_version": "25.2.0" })));
    assert_eq!(
        [&reply["success"], &reply["revision"], &reply["errors"]["fatal"]],
        [&json!(true), &json!(2), &json!(0)]
    );
    assert_eq!(lighting(&mut client, &reply), LIGHTING_GJ / 2.0);
    let table = fs::read_to_string(site.path("out/eplusout.csv")).unwrap();
    let lines: Vec<_> = table.lines().collect();
    let first_hour: Vec<_> = lines[0].split(',').zip(lines[1].split(',')).collect();
    assert_eq!(first_hour[0], ("Date/Time", " 01/01  01:00:00"));
    assert!(first_hour.contains(&("InteriorLights:Electricity [J](Hourly)", "1800000")));
    assert_eq!(lines.len(), 8761);

    let of_the_file = client.simulate(json!({ "model_path": "box.idf", "design_day": true }));
    assert_mentions(&of_the_file["notes"], &["unsaved edits", reply["model"].as_str().unwrap()]);
    assert_mentions(
        client.refused("run_simulation", json!({ "energyplus_dir": "/bin" })),
        &["not found", "25.2.0"],
    );

    client.ok("load_model", json!({ "file_path": site.write("slow.idf", slow_box()) }));
    let going =
        client.ok("run_simulation", json!({ "weather_file": CHICAGO, "wait_seconds": 0.2 }));
    assert!(going["wait_exhausted"] == true && going["success"].is_null());
    client.about("cancel_run", &going);
}

#[test]
fn an_idf_as_epjson_and_back_takes_the_same_edits_and_uses_the_same_energy() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", BOX);
    let energy = |client: &mut Client| {
        client.simulate(json!({ "weather_file": CHICAGO, "annual": true }))["results"]["total_site_energy_GJ"].take()
    };
    let original = energy(&mut client);
    assert_eq!(client.ok("save_model", json!({ "output_format": "epjson" }))["format"], "epjson");
    client.ok("load_model", json!({ "file_path": "box.epJSON" }));
    assert_eq!(energy(&mut client), original);
    client.ok("convert_to_idf", json!({ "output_path": "back.idf" }));

    let before = fs::read_to_string(site.path("box.epJSON")).unwrap();
    client.ok("update_object", lamps(json!({ "watts_per_floor_area": 7.5 })));
    let after = String::from_utf8(saved(&site, &mut client, "box.epJSON")).unwrap();
    assert_eq!(
        after,
        before.replace(r#""watts_per_floor_area": 10"#, r#""watts_per_floor_area": 7.5"#)
    );
    let compared = client.ok("diff_models", json!({ "old": "box.idf", "new": "box.epJSON" }));
    assert_eq!(
        compared["changes"],
        json!([{ "change": "changed", "object_type": "Lights", "name": "Lamps", "fields": { "watts_per_floor_area": { "old": 10, "new": 7.5 } } }])
    );

    client.ok("load_model", json!({ "file_path": "back.idf" }));
    assert_eq!(client.ok("diff_models", json!({ "old": "box.idf" }))["identical"], true);
    assert_eq!(energy(&mut client), original);
}

#[test]
fn a_selector_changes_what_it_matches_and_a_dry_run_nothing() {
    let site = Site::embedded();
    let mut client = opened(
        &site,
        "box.idf",
        box_with(
            "Lights, Lamps",
            "Lights, Desk, Room, Lighting, LightingLevel, 50, 3;\nLights, Lamps",
        ),
    );
    let dimming = json!({ "object_type": "Lights", "scale": { "watts_per_floor_area": 0.7 } });
    let tried = client.ok("update_objects", and(dimming.clone(), json!({ "dry_run": true })));
    assert_eq!(
        [&tried["matched"], &tried["changed"], &tried["skipped"], &tried["revision"]],
        [2, 1, 1, 0]
    );
    assert_eq!(
        tried["changes"][0]["fields"],
        json!({ "watts_per_floor_area": { "old": 10, "new": 7 } })
    );
    assert_mentions(&tried["skipped_examples"], &["Desk", "does not use"]);
    assert_eq!(client.ok("update_objects", dimming)["changes"], tried["changes"]);

    let selector = json!({ "azimuth_angle": { ">=": 90, "!=": 180 }, "construction_name": ["shell", "other"] });
    client.ok(
        "update_objects",
        json!({ "object_type": "Wall:Exterior", "where": selector, "set": { "height": 4 } }),
    );
    assert_eq!(
        column(&client.ok("diff_models", json!({ "old": 1 }))["changes"], "name"),
        ["East", "West"]
    );
    assert_eq!(
        client.ok("diff_models", json!({}))["by_type"],
        json!({ "Wall:Exterior": { "changed": 2 }, "Lights": { "changed": 1 } })
    );
}

#[test]
fn a_batch_takes_its_objects_in_any_order_and_reports_each() {
    let site = Site::embedded();
    let mut client = site.client();
    assert_eq!(client.ok("new_model", json!({}))["version"], "25.2.0");
    let corners = [[0, 0, 3], [0, 0, 0], [5, 0, 0], [5, 0, 3]];
    let wall = json!({ "surface_type": "wall", "construction_name": "Brick", "zone_name": "Hall", "outside_boundary_condition": "Outdoors", "vertices": corners });
    let objects = json!([
        { "object_type": "BuildingSurface:Detailed", "name": "Front", "fields": wall },
        { "object_type": "Zone", "name": "Hall", "multiplier": 2 },
        { "object_type": "Zone", "name": "Attic", "fields": { "multiplier": 0 } },
    ]);
    let added = client.ok("batch_add_objects", json!({ "objects": objects }));
    assert_eq!([&added["success"], &added["errors"], &added["revision"]], [2, 1, 1]);
    assert_eq!(list(&added["results"][0]["warnings"]).len(), 1);
    assert_mentions(&added["results"], &["Brick", ">= 1"]);
    let front = resource(&mut client, "idfkit://model/objects/BuildingSurface%3ADetailed/front");
    assert_eq!(front["vertices"][2]["vertex_x_coordinate"], 5);
    let sent_back =
        json!({ "object_type": "BuildingSurface:Detailed", "name": "Front", "fields": front });
    assert_eq!(client.ok("update_object", sent_back)["revision"], 1);
    assert_eq!(
        column(&resource(&mut client, "idfkit://model/references/Hall")["referenced_by"], "name"),
        ["Front"]
    );
    assert_eq!(
        column(&client.ok("search_objects", json!({ "query": "HAL" }))["matches"], "name"),
        ["Hall", "Front"]
    );
    assert_eq!(resource(&mut client, "idfkit://model/summary")["zone_count"], 1);

    client.ok("new_model", json!({ "format": "osm" }));
    let spaces = (0..150).map(|number| json!({ "object_type": "Space", "name": "S".repeat(1 + number % 2) + &"x".repeat(number / 2), "thermal_zone": "Z" }));
    let objects: Value = spaces
        .chain([json!({ "object_type": "OS:ThermalZone", "name": "Z" }), json!({})])
        .collect();
    let added = client.ok("batch_add_objects", json!({ "objects": objects }));
    assert_eq!([&added["success"], &added["results"][0]["index"]], [151, 151]);
    let space =
        client.ok("get_object_fields", json!({ "object_type": "OS_Space", "object_name": "s" }));
    assert_eq!(space["properties"]["thermalZone"]["value"], "Z");
}

#[test]
fn an_osm_is_edited_under_the_sdks_names_and_takes_its_files_along() {
    let site = Site::embedded();
    site.write("../inputs/box/files/lighting.csv", hourly("1"));
    site.write("../inputs/box.osm", box_osm());
    let mut client = site.client();
    assert_eq!(
        client.ok("load_osm_model", json!({ "file_path": "box.osm", "translate_version": false }))
            ["spaces"],
        1
    );
    let lights = client.ok("get_object_fields", json!({ "object_type": "Lights" }));
    assert_eq!(lights["properties"]["lightsDefinition"]["value"]["wattsperSpaceFloorArea"], 10);
    let material = client.ok("list_model_objects", json!({ "object_type": "OS:Material" }));
    assert_eq!(material["type"], "StandardOpaqueMaterial");
    let conductivity = json!({ "object_type": material["type"], "object_handle": material["objects"][0]["handle"], "property_name": "thermalConductivity", "value": 0.2 });
    assert_eq!(client.ok("set_object_property", conductivity)["old_value"], 0.1);
    client.ok("set_object_property", json!({ "object_type": "LightsDefinition", "property_name": "setLightingLevel", "value": "500" }));
    assert_mentions(client.refused("save_osm_model", json!({})), &["not allowed"]);

    site.write("mine/new.osm", "somebody's work");
    assert_mentions(
        &client.ok("save_osm_model", json!({ "osm_path": "mine/new.osm" }))["notes"],
        &["new.osm~", "lighting.csv"],
    );
    assert_eq!(fs::read_to_string(site.path("mine/new.osm~")).unwrap(), "somebody's work");
    let converted = client.ok(
        "convert_osm_to_idf",
        json!({ "osm_path": "mine/new.osm", "output_path": "idf/new.idf" }),
    );
    assert_eq!([&converted["translator_errors_count"], &converted["zone_count"]], [0, 1]);
    for source in [json!({}), json!({ "osm_path": "mine/new.osm" })] {
        let run = client.simulate(and(source, json!({ "epw_path": CHICAGO, "annual": true })));
        assert_eq!(lighting(&mut client, &run), LIGHTING_GJ / 2.0);
    }
}

#[test]
fn an_old_osm_is_upgraded_once_and_its_file_is_not_lost() {
    let site = Site::redis();
    let old = "OS:Version, {9d4c2a58-5f0e-4d6b-8a47-0f1e2d3c4b5a}, 3.10.0;\r\nOS:Space, {1d4c2a58-5f0e-4d6b-8a47-0f1e2d3c4b5a}, Attic;\r\n";
    let (worker, mut client) = (site.worker(), site.client());
    let file = json!({ "osm_path": site.write("old.osm", old) });
    assert_mentions(
        client.refused("load_osm_model", and(file.clone(), json!({ "version_translate": false }))),
        &["3.10"],
    );
    assert_mentions(
        &client.ok("load_osm_model", file)["notes"],
        &["upgraded from OpenStudio 3.10"],
    );
    drop(worker);
    assert_eq!(
        client.ok("load_osm_model", json!({ "osm_path": site.write("twin.osm", old) }))["spaces"],
        1
    );
    client.ok("save_osm_model", json!({}));
    assert_mentions(fs::read_to_string(site.path("twin.osm")).unwrap(), &["3.11.0", "Attic"]);
    assert_eq!(fs::read_to_string(site.path("twin.osm~")).unwrap(), old);
}

#[test]
fn a_migration_is_one_change_between_others() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", box_with("25.2;", "24.1;"));
    client.ok("update_object", lamps(json!({ "watts_per_floor_area": 5 })));
    let migrated = client.ok("migrate_model", json!({}));
    assert_eq!(column(&migrated["steps"], "to_version"), ["24.2.0", "25.1.0", "25.2.0"]);
    assert_eq!(resource(&mut client, "idfkit://migration/report")["source_version"], "24.1.0");
    client.ok("update_object", lamps(json!({ "watts_per_floor_area": 4 })));
    assert_eq!(
        column(&client.ok("diff_models", json!({}))["changes"], "object_type"),
        ["Version", "Lights"]
    );
    assert_mentions(
        client.refused("migrate_model", json!({ "target_version": "24.1" })),
        &["24.1"],
    );
    client.ok("undo_change", json!({ "steps": 2 }));
    assert_eq!(
        saved(&site, &mut client, "box.idf"),
        box_with("25.2;", "24.1;").replace("Area, , 10", "Area, , 5").as_bytes()
    );
    let run = client.simulate(json!({ "weather_file": CHICAGO, "annual": true }));
    assert_mentions(&run["notes"], &["24.1", "migrated to 25.2"]);
    assert_eq!(lighting(&mut client, &run), LIGHTING_GJ / 2.0);
}

#[test]
fn a_rename_follows_links_that_the_published_schema_leaves_out() {
    let site = Site::embedded();
    let glycol = "FluidProperties:GlycolConcentration, Brine, EthyleneGlycol, , 0.3;\nPlantLoop, Loop, UserDefinedFluidType, Brine, Always;\n";
    let mut client = opened(&site, "box.idf", format!("{BOX}{glycol}"));
    assert_mentions(
        client.refused(
            "remove_object",
            json!({ "object_type": "FluidProperties:GlycolConcentration", "name": "Brine" }),
        ),
        &["referenced"],
    );
    client.ok("rename_object", json!({ "old_name": "Brine", "new_name": "Glycol" }));
    client.ok("rename_object", json!({ "old_name": "Always", "new_name": "Ever" }));
    assert_mentions(
        String::from_utf8(saved(&site, &mut client, "box.idf")).unwrap(),
        &["UserDefinedFluidType, Glycol, Ever;"],
    );
}

#[test]
fn a_repeating_field_means_every_group_or_is_refused() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("new_model", json!({ "format": "osm" }));
    let day = |fields| json!({ "object_type": "ScheduleDay", "name": "Day", "fields": fields });
    assert_mentions(
        client.refused("add_object", day(json!({ "groups": [[18, 0, 1], [8, 0, 2]] }))),
        &["24:00"],
    );
    client.ok("add_object", day(json!({ "groups": [[8, 0, 1], [18, 0, 2], [24, 0, 4]] })));
    assert_mentions(
        client.refused("update_object", day(json!({ "value_until_time": 3 }))),
        &["groups[0].value_until_time"],
    );
    let halving = json!({ "object_type": "ScheduleDay", "where": { "hour": 18 }, "scale": { "value_until_time": 0.5 } });
    client.ok("update_objects", halving);
    let groups = client.ok("update_object", day(json!({})))["groups"].take();
    assert_eq!(
        list(&groups).iter().map(|group| number(&group["value_until_time"])).collect::<Vec<_>>(),
        [0.5, 1.0, 2.0]
    );
}

#[test]
fn an_idf_that_moves_has_its_data_where_it_says() {
    let site = Site::embedded();
    site.write("data/lighting.csv", hourly("1"));
    site.write("taken/data/lighting.csv", hourly("0"));
    let mut client = opened(&site, "box.idf", box_lit_from("data/lighting.csv"));
    assert_mentions(
        client.refused("save_model", json!({ "file_path": "taken/box.idf" })),
        &["lighting.csv", "in the way"],
    );
    assert_eq!(fs::read_to_string(site.path("taken/data/lighting.csv")).unwrap(), hourly("0"));
    client.ok("save_model", json!({ "file_path": "new/box.idf" }));
    assert_eq!(fs::read_to_string(site.path("new/data/lighting.csv")).unwrap(), hourly("1"));
}

#[test]
fn a_boundary_condition_set_as_a_field_takes_the_other_side_and_the_sun_along() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_baseline_osm", json!({ "perimeter_zone_depth": 0 }));
    let surfaces = |client: &mut Client, condition: &str| {
        let all =
            client.ok(
                "list_objects",
                json!({ "object_type": "Surface", "include_all_fields": true }),
            )["objects"]
                .take();
        list(&all)
            .iter()
            .filter(|it| it["outside_boundary_condition"] == condition)
            .cloned()
            .collect::<Vec<_>>()
    };
    for (old, new) in [("Surface", "adiabatic"), ("Ground", "Outdoors")] {
        let name = surfaces(&mut client, old)[0]["name"].take();
        client.ok("set_object_property", json!({ "object_type": "Surface", "object_name": name, "property_name": "outsideBoundaryCondition", "value": new }));
    }
    let parted = surfaces(&mut client, "Adiabatic");
    assert!(
        parted.len() == 2
            && parted.iter().all(|it| it["outside_boundary_condition_object"].is_null())
    );
    assert!(surfaces(&mut client, "Outdoors").iter().all(|it| it["sun_exposure"] == "SunExposed"));

    let mut client = opened(
        &site,
        "box.idf",
        format!("{BOX}Floor:Detailed, Deck, Shell, Room, , Ground, , NoSun, NoWind;"),
    );
    let lifted = json!({ "object_type": "Floor:Detailed", "name": "Deck", "fields": { "outside_boundary_condition": "outdoors" } });
    assert_eq!(client.ok("update_object", lifted)["wind_exposure"], "WindExposed");
}

#[test]
fn a_save_does_not_replace_what_somebody_changed_meanwhile() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", BOX);
    client.ok("update_object", lamps(json!({ "watts_per_floor_area": 5 })));
    site.write("box.idf", format!("{BOX}! mine\n"));
    assert_mentions(client.refused("save_model", json!({})), &["has changed", "overwrite"]);
    client.ok("save_model", json!({ "overwrite": true }));
    assert_eq!(client.ok("get_current_model_status", json!({}))["unsaved_edits"], false);
}
