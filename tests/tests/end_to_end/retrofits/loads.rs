use super::*;

fn densities(client: &mut Client) -> Vec<f64> {
    let loads = client.ok("list_space_loads", json!({}));
    list(&loads["spaces"])
        .iter()
        .map(|it| (number(&it["lighting_w_m2"]) * 100.0).round() / 100.0)
        .collect()
}

#[test]
fn one_zone_of_a_space_type_changes_alone_and_is_undone() {
    let site = Site::embedded();
    let mut client = with_office(&site);
    let reply = applied(
        &mut client,
        "InstallLedLighting",
        json!({ "zones": CORE.to_uppercase(), "target_w_m2": "6" }),
    );
    assert_eq!(
        reply["overall"][0],
        json!({ "what": "Lighting power density", "before": 10.76, "after": 6.0, "unit": "W/m2" })
    );
    assert_eq!(densities(&mut client), [6.0, 10.76, 10.76, 10.76, 10.76]);

    let reply = applied(&mut client, "install_led_lighting", json!({ "target_w_m2": 8 }));
    assert_eq!(reply["skipped"][0]["objects"], json!(["Story 1 Core Space"]));
    assert_eq!(densities(&mut client), [6.0, 8.0, 8.0, 8.0, 8.0]);
    for _ in 0..2 {
        client.ok("undo_change", json!({}));
    }
    assert_eq!(client.ok("diff_models", json!({}))["identical"], true);
}

#[test]
fn a_load_in_a_list_of_zones_is_parted() {
    let site = Site::embedded();
    let mut client = opened(&site, "rooms.idf", ROOMS);
    applied(
        &mut client,
        "reduce_plug_loads",
        json!({ "zones": ["East Room"], "reduction_percent": 25 }),
    );
    applied(
        &mut client,
        "seal_air_leaks",
        json!({ "space_types": ["Rooms"], "reduction_percent": 50 }),
    );
    applied(&mut client, "add_occupancy_sensors", json!({ "zones": ["West Room"] }));
    assert_has(
        &objects(&site, &mut client),
        &[
            "ZoneList,Rooms,West Room,East Room",
            "ZoneList,Rooms Part,West Room",
            "ZoneList,Rooms Part 1,East Room",
            "ElectricEquipment,Computers,Rooms Part,Office Hours,Watts/Area,,8",
            "ElectricEquipment,Computers Reduced,Rooms Part 1,Office Hours,Watts/Area,,6",
            "ZoneInfiltration:DesignFlowRate,Leaks,Rooms,Always On,AirChanges/Hour,,,,0.25",
            "Lights,West Lamps,West Room,Office Hours Sensors,",
            "Lights,East Lamps,East Room,Office Hours,",
            "Schedule:Compact,Office Hours Sensors,Share,Through: 12/31,For: SummerDesignDay,Until: 08:00,0,Until: 17:00,1,\
         Until: 24:00,0,For: WinterDesignDay,Until: 24:00,0,For: AllOtherDays,Until: 08:00,0,Until: 17:00,0.9,",
        ],
    );
}

#[test]
fn ventilation_is_in_cubic_metres_and_ideal_air_keeps_it() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_baseline_osm", json!({ "num_floors": 1, "ashrae_sys_num": "07" }));
    prepare(&mut client, true);
    client.ok("add_zone_ventilation", arguments("add_zone_ventilation", CORE));
    let reply = client.ok("enable_ideal_air_loads", json!({}));
    // 269 people at 20 cfm.
    assert_eq!([&reply["overall"][1]["before"], &reply["overall"][1]["after"]], [2.54; 2]);
    assert_eq!(client.ok("list_air_loops", json!({}))["count"], 0);
    client.ok("convert_to_idf", json!({ "output_path": "ideal.idf" }));
    client.ok("load_model", json!({ "file_path": "ideal.idf" }));
    let all = objects(&site, &mut client);
    assert_eq!(all.iter().filter(|it| it.starts_with("HVACTemplate:Zone:IdealLoads")).count(), 5);
    assert_eq!(
        all.iter()
            .filter(|it| it.starts_with("ZoneVentilation") && it.contains("Flow/Person"))
            .count(),
        5
    );
    assert_has(
        &all,
        &[&format!(
            "ZoneVentilation:DesignFlowRate,{CORE} Ventilation,{CORE},Trial Hours,Flow/Zone,0.2,"
        )],
    );
}

#[test]
fn ideal_air_runs_beside_an_exhaust_fan() {
    let site = Site::embedded();
    bem_tests::with_sdk(&site, "sdk_oracle.py", &[]);
    let mut client = site.client();
    client.ok("load_osm_model", json!({ "osm_path": "campus.osm" }));
    client.ok("enable_ideal_air_loads", json!({}));
    let units = client.ok("list_zone_hvac_equipment", json!({}));
    assert_eq!(column(&units["zone_hvac_equipment"], "name"), ["Exhaust", "Zone 4 Ideal Air"]);
    let run = client.simulate(json!({ "epw_path": CHICAGO, "design_day": true }));
    assert_mentions(&client.about("extract_simulation_errors", &run)["summary"], &[" 0 Severe"]);
}

#[test]
fn sensors_leave_lights_on_where_the_few_people_never_count_as_present() {
    let site = Site::embedded();
    let few = ROOMS.replace("Staff, Rooms, Office Hours", "Staff, Rooms, Few");
    let mut client = opened(&site, "few.idf", few + "Schedule:Constant, Few, Share, 0.04;");
    let hours = &applied(&mut client, "add_occupancy_sensors", json!({}))["changes"][0];
    let share = number(&hours["after"]) / number(&hours["before"]);
    assert!((share - 0.9).abs() < 0.001, "{hours}");
}

#[test]
fn sealing_does_not_stop_doors_from_opening() {
    let site = Site::embedded();
    let flows = ["West_Door_Infiltration", "Outdoor Leak"].map(|name| {
        format!("ZoneInfiltration:DesignFlowRate,{name},West Room,Always On,Flow/Zone,")
    });
    let mut client = opened(&site, "door.idf", format!("{ROOMS}{}4;{}4;", flows[0], flows[1]));
    applied(&mut client, "seal_air_leaks", json!({}));
    let [door, leak] = flows;
    assert_has(&objects(&site, &mut client), &[&(door + "4"), &(leak + "3")]);
}
