//! Zone properties, integrity and validation.

use std::fs;

use crate::fixtures::*;

/// A box's walls, floor and roof, but for those whose letters are in `without`. Its roof rises to
/// the north by `rise`, and `faces` gives one letter's boundary.
fn room(place: &str, [x, z]: [f64; 2], rise: f64, without: &str, faces: (char, &str)) -> String {
    let (far, top, high) = (x + 5.0, z + 3.0, z + 3.0 + rise);
    let sides = [
        ('S', "Wall", [[x, 0.0, top], [x, 0.0, z], [far, 0.0, z], [far, 0.0, top]]),
        ('E', "Wall", [[far, 0.0, top], [far, 0.0, z], [far, 4.0, z], [far, 4.0, high]]),
        ('N', "Wall", [[far, 4.0, high], [far, 4.0, z], [x, 4.0, z], [x, 4.0, high]]),
        ('W', "Wall", [[x, 4.0, high], [x, 4.0, z], [x, 0.0, z], [x, 0.0, top]]),
        ('F', "Floor", [[x, 0.0, z], [x, 4.0, z], [far, 4.0, z], [far, 0.0, z]]),
        ('R', "Roof", [[x, 4.0, high], [x, 0.0, top], [far, 0.0, top], [far, 4.0, high]]),
    ];
    let (zone, space) = place.split_once('/').unwrap_or((place, ""));
    let surface = |(letter, kind, corners): (char, &str, [[f64; 3]; 4])| {
        let boundary = if letter == faces.0 { faces.1 } else { "Outdoors," };
        let corners = corners.concat().iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        format!(
            "BuildingSurface:Detailed,{place} {letter},{kind},Plain,{zone},{space},{boundary},NoSun,NoWind,,,{corners};\n"
        )
    };
    sides.into_iter().filter(|(letter, ..)| !without.contains(*letter)).map(surface).collect()
}

/// The box, and zones that each take the engine down another path to their size.
fn odd_zones() -> String {
    let mut model = box_with("Counterclockwise, World", "Counterclockwise, Relative");
    model += "Construction, Plain, Slab; ZoneList, Many, Room; ZoneGroup, Tower, Many, 3;\n";
    let alone = (' ', "");
    for (zone, stated, rise, without) in [
        ("Shed", ",,", 2.0, ""),
        ("Open Shed", ",,", 2.0, "S"),
        ("Tunnel", ",,", 0.0, "SN"),
        ("No Floor", ",,", 0.0, "F"),
        ("Stated Height", "4,,", 0.0, ""),
        ("Stated Volume", ",77,", 0.0, ""),
        ("Stated Area", ",,50", 0.0, ""),
        ("Open Stated Area", ",,50", 0.0, "S"),
    ] {
        model += &format!("Zone,{zone},30,5,7,2,,2,{stated};\n");
        model += &room(zone, [0.0, 0.0], rise, without, alone);
    }
    model +=
        "Zone,Below,0,0,0,1; Zone,Above,0,0,0,4; Zone,Suite; Space,A,Suite,,,30; Space,B,Suite;\n";
    model += &room("Below", [0.0, 0.0], 0.0, "", ('R', "Zone,Above"));
    model += &room("Above", [0.0, 0.0], 1.0, "F", alone);
    model += &room("Suite/A", [0.0, 0.0], 0.0, "", ('E', "Surface,Suite/B W"));
    model + &room("Suite/B", [5.0, 0.0], 0.0, "", ('W', "Surface,Suite/A E"))
}

#[test]
fn zones_measure_what_the_engine_says() {
    let site = Site::embedded();
    let mut client = opened(&site, "odd.idf", odd_zones());
    let ours = client.ok("get_zone_properties", json!({ "max_results": 0 }));
    let run = client.simulate(json!({ "model_path": "odd.idf", "design_day": true }));
    let report = fs::read_to_string(run_file(&run, "run/eplusout.eio")).unwrap();
    let rows = report.lines().filter(|line| line.starts_with(" Zone Information,"));
    let rows: Vec<Vec<_>> = rows.map(|row| row.split(',').map(str::trim).collect()).collect();
    assert_eq!([rows.len(), list(&ours["zones"]).len()], [12, 12]);
    let mut total = 0.0;
    for (zone, row) in list(&ours["zones"]).iter().zip(rows) {
        let cell = |column: usize| row[column].parse::<f64>().unwrap();
        assert!(row[1].eq_ignore_ascii_case(zone["name"].as_str().unwrap()));
        for (key, column) in [("height_m", 18), ("volume_m3", 19), ("floor_area_m2", 22)] {
            let figure = zone[key].as_f64().unwrap_or(0.0);
            assert!((figure - cell(column)).abs() < 0.006, "{key} is {} in {zone}", cell(column));
        }
        assert_eq!(zone["multiplier"], cell(10) * cell(11));
        total += cell(22) * cell(10) * cell(11);
    }
    assert_near(&ours["building_floor_area_m2"], total, 0.01);

    let expected = json!({
        "surface_counts": { "walls": 4, "floors": 1, "ceilings": 0, "roofs": 1, "windows": 0, "doors": 0, "other": 0 },
        "constructions": ["Shell"],
        "schedules": ["Cooling", "Dual", "Heating", "Lighting"],
        "hvac_connections": ["Ideal"],
        "thermostats": ["Thermostat"],
    });
    assert_eq!(and(ours["zones"][0].clone(), expected), ours["zones"][0]);
    let unknown = client.refused("get_zone_properties", json!({ "zone_name": "Rooom" }));
    assert_mentions(unknown, &["not found", "Did you mean Room"]);
}

#[test]
fn each_check_finds_its_fault() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", box_with("Schedule:Constant, Always, , 1;", ""));
    let sound = client.ok("check_model_integrity", json!({}));
    assert_eq!([&sound["passed"], &sound["issues"]], [&json!(true), &json!([])]);
    let faults = [
        ("Zone, Attic;", "zones_with_no_surfaces", "Attic"),
        (
            "Fan:ZoneExhaust, Fan, , 0.6, 100, autosize, In, Out;",
            "required_simulation_controls",
            "Fan",
        ),
        ("Schedule:Constant, Spare, , 1;", "orphan_schedules", "Spare"),
        (
            "Wall:Interzone, Inner, Shell, Room, , South, 0, 90, 0, 0, 0, 1, 1;",
            "surface_boundary_mismatches",
            "Inner",
        ),
        (
            "Wall:Interzone, Lone, Shell, Room, , Gone, 0, 90, 0, 0, 0, 1, 1;",
            "surface_boundary_mismatches",
            "Lone",
        ),
        ("Window, Adrift, Shell, Gone, , 1, 0, 0, 1, 1;", "fenestration_host_check", "Adrift"),
        ("Door, Huge, Shell, West, 2, 0, 0, 8, 2;", "fenestration_host_check", "West"),
        ("Sizing:Zone, Nowhere;", "hvac_zone_references", "Nowhere"),
    ];
    let mut model = box_with("Schedule:Constant, Always, , 1;", "").replace("SizingPeriod:", "!");
    model.extend(faults.map(|(text, ..)| text));
    client.ok("load_model", json!({ "file_path": site.write("faulty.idf", model) }));
    let reply = client.ok("check_model_integrity", json!({}));
    let mut found: Vec<_> = column(&reply["issues"], "check")
        .into_iter()
        .zip(column(&reply["issues"], "object_name"))
        .collect();
    let mut expected = faults.map(|(_, category, name)| (category, name));
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert_eq!(
        [&reply["passed"], &reply["error_count"], &reply["warning_count"]],
        [&json!(false), &json!(7), &json!(1)]
    );
    assert_eq!(list(&reply["checks_run"]).len(), 10);
}

#[test]
fn an_idfs_faults_come_with_codes_and_its_readiness_apart() {
    let site = Site::embedded();
    let faults =
        "Material, Thin, Fluffy, -1, 1, , 900; Construction, Odd, Gone; Timestep, 2; Gadget, A;";
    let mut client = opened(&site, "box.idf", format!("{BOX}{faults}"));
    let codes = |reply: &Value| {
        let mut codes = column(&reply["errors"], "code");
        codes.sort();
        codes.join(" ")
    };
    let all = client.ok("validate_model", json!({}));
    assert_eq!(codes(&all), "E001 E004 E006 E009 E010");
    assert_eq!(column(&all["warnings"], "code"), ["W002"]);
    assert_eq!([&all["is_valid"], &all["ready_to_simulate"]], [false, false]);
    let narrowed = json!({ "object_types": ["construction"], "check_references": true });
    let one = client.ok("validate_model", narrowed);
    assert_eq!(
        [&one["errors"][0]["object_name"], &one["errors"][0]["field"]],
        ["Odd", "outside_layer"]
    );
    assert_eq!(
        codes(&client.ok("validate_model", json!({ "check_references": false }))),
        "E001 E004 E006 E010"
    );
    assert_mentions(
        client.refused("validate_model", json!({ "object_types": ["Zonne"] })),
        &["Unknown object type"],
    );

    client.ok("new_model", json!({}));
    let new = client.ok("validate_model", json!({}));
    assert_eq!([&new["is_valid"], &new["ready_to_simulate"]], [true, false]);
    assert_mentions(&new["readiness"]["errors"], &["no thermal zone", "no RunPeriod"]);

    client
        .ok("load_model", json!({ "file_path": site.write("lit.idf", box_lit_from("gone.csv")) }));
    let lit = client.ok("validate_model", json!({}));
    assert_mentions(&lit["readiness"]["errors"], &["gone.csv"]);
    assert_mentions(&lit["readiness"]["warnings"], &["No weather file"]);
}

#[test]
fn an_osm_that_is_not_ready_fails_with_sentences() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let ready = client.ok("validate_model", json!({}));
    let counts = ["zone_count", "surface_count", "design_day_count"].map(|key| &ready[key]);
    assert_eq!(counts, [4, 24, 2]);
    assert_eq!(ready["errors"], json!([]));

    let bare = client.ok("delete_object", json!({ "object_name": "Exterior Roof" }));
    assert_mentions(&bare["warnings"], &["no construction: 4"]);
    client.ok("remove_objects", json!({ "object_type": "OS:SizingPeriod:DesignDay" }));
    client.ok("delete_object", json!({ "object_name": "Zone 1 Terminal" }));
    let reply = client.call("validate_model", json!({}));
    assert_eq!([&reply["ok"], &reply["error_count"]], [&json!(false), &json!(6)]);
    assert_mentions(
        &reply["errors"],
        &["has no construction", "no design days", "no air terminal"],
    );
}

#[test]
fn models_that_run_raise_no_alarm_and_replies_stay_short() {
    let site = Site::embedded();
    let mut client = site.client();
    let mut checked = 0;
    for path in files_under(example("model")) {
        client.ok(
            "load_model",
            json!({ "file_path": site.write("model.idf", fs::read(&path).unwrap()) }),
        );
        let replies = ["check_model_integrity", "validate_model", "get_zone_properties"];
        let [integrity, validation, zones] = replies.map(|tool| client.ok(tool, json!({})));
        assert_eq!([&integrity["passed"], &validation["ready_to_simulate"]], [true; 2], "{path:?}");
        assert!(
            [&integrity, &validation, &zones].iter().all(|reply| reply.to_string().len() < 10_000)
        );
        let listed = list(&zones["zones"]).len();
        assert!(zones["zone_count"] == listed || zones["next_offset"] == listed);
        checked += 1;
    }
    assert_eq!(checked, 32);
}
