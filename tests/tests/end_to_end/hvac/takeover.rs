//! Taking zones away from their systems.

use std::collections::BTreeSet;

use bem_document::Document;
use bem_hvac::takeover::design_outdoor_air;

use super::shared::*;
use crate::fixtures::*;
use crate::sdk_oracle::reports;

fn remove(client: &mut Client, zones: &[impl AsRef<str>]) -> Value {
    let names: Vec<_> = zones.iter().map(AsRef::as_ref).collect();
    client.ok("remove_hvac_system", json!({ "thermal_zone_names": names }))
}

fn add_system(client: &mut Client, number: u8, zones: &[String]) -> Value {
    client.ok("add_baseline_system", json!({ "system_type": number, "thermal_zone_names": zones }))
}

fn update(client: &mut Client, model: &Document, type_name: &str, fields: Value) {
    let name = model.first(type_name).unwrap().handle();
    client.ok("update_object", json!({ "object_type": type_name, "name": name, "fields": fields }));
}

fn outdoor_air(model: &Document) -> Vec<f64> {
    design_outdoor_air(model, &model.of_type("OS:ThermalZone").map(|it| it.id).collect::<Vec<_>>())
}

/// The outdoor air that the engine sized all loops and units for, in m3/s.
fn sized_outdoor_air(client: &mut Client) -> f64 {
    let run = design_days(client);
    let sql = rusqlite::Connection::open(run_file(&run, "run/eplusout.sql")).unwrap();
    let query = "SELECT TOTAL(Value) FROM ComponentSizes WHERE Description IN \
                 ('Minimum Outdoor Air Flow Rate', \
                  'Design Size Outdoor Air Flow Rate During Cooling Operation')";
    sql.query_row(query, [], |row| row.get(0)).unwrap()
}

#[track_caller]
fn assert_same_flow(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 0.005, "{found} m3/s is not {expected}");
}

#[test]
fn what_other_zones_use_stays_and_what_none_uses_goes() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let before = closed(&site, &mut client);
    let counts = |model: &Document| {
        ["AirLoopHVAC", "PlantLoop", "Coil:Heating:Water"]
            .map(|it| model.count(&format!("OS:{it}")))
    };
    assert_eq!(counts(&before), [1, 3, 5]);

    remove(&mut client, &["Zone 1", "Zone 3"]);
    assert_eq!(counts(&closed(&site, &mut client)), [1, 3, 3]);
    design_days(&mut client);
    // The fan coil still needs all three plants.
    let last = remove(&mut client, &["Zone 2"]);
    assert_eq!(last["removed_objects"]["OS:AirLoopHVAC"], 1);
    assert_eq!(last["design_outdoor_air_m3s"]["after"], 0.0);
    assert_eq!(counts(&closed(&site, &mut client)), [0, 3, 1]);
    client.ok(
        "remove_zone_equipment",
        json!({ "zone_name": "Zone 4", "equipment_name": "Fan Coil" }),
    );
    let after = closed(&site, &mut client);
    assert_eq!(counts(&after), [0, 0, 0]);
    assert_eq!(names_of(&after, "OS:Fan"), ["Exhaust"]);
    let chillers_curves = before.first("OS:Chiller:Electric:EIR").unwrap().targets();
    let curves: Vec<_> =
        chillers_curves.iter().filter(|(_, it)| it.type_name().contains("Curve")).collect();
    assert!(
        curves.len() == 3 && curves.iter().all(|(_, it)| after.by_handle(&it.handle()).is_none())
    );
    assert_eq!(names_of(&after, "OS:Thermostat"), names_of(&before, "OS:Thermostat"));
    reports(&site, &[json!({ "file": "current.osm" })]);

    let all =
        client.ok("remove_all_zone_equipment", json!({ "zone_names": r#"["Zone 4", "Zone 1"]"# }));
    assert_eq!(all["details"][0], json!({ "zone": "Zone 4", "count": 1, "removed": ["Exhaust"] }));
    assert_eq!(closed(&site, &mut client).count("OS:Node"), 4);
}

#[test]
fn trying_one_system_after_another_leaves_nothing_behind() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    let types = |model: &Document| -> BTreeSet<_> {
        let is_stock =
            |name: &str| name.contains("ScheduleTypeLimits") || name.contains("Schedule:Constant");
        model
            .types()
            .filter(|(name, _)| !is_stock(name))
            .map(|(name, count)| (name.to_owned(), count))
            .collect()
    };
    add_system(&mut client, 1, &zones);
    let first = types(&closed(&site, &mut client));
    for number in [7, 4, 8, 9, 5, 1] {
        add_system(&mut client, number, &zones);
    }
    assert_eq!(types(&closed(&site, &mut client)), first);
}

#[test]
fn the_engine_sizes_the_same_outdoor_air_before_and_after() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    client.ok("add_air_loop", json!({ "name": "Old", "thermal_zone_names": zones }));
    let model = closed(&site, &mut client);
    // 20 cfm for each person, who has 200 ft2 of the 5,000 m2.
    let asked = 20.0 * 0.000_471_947 * 5000.0 / (200.0 * 0.092_903_04);
    assert_same_flow(outdoor_air(&model).iter().sum(), asked);
    assert_same_flow(sized_outdoor_air(&mut client), asked);

    // The old system's designer chose to bring more than the spaces ask for.
    update(&mut client, &model, "OS:Sizing:System", json!({ "design_outdoor_air_flow_rate": 4 }));
    assert_same_flow(sized_outdoor_air(&mut client), 4.0);
    let partly = add_system(&mut client, 1, &zones[..2]);
    assert_mentions(&partly, &["The spaces now ask for that much"]);
    assert_same_flow(sized_outdoor_air(&mut client), 4.0);
    add_system(&mut client, 3, &zones);
    assert_same_flow(outdoor_air(&closed(&site, &mut client)).iter().sum(), 4.0);
    assert_same_flow(sized_outdoor_air(&mut client), 4.0);
}

#[test]
fn a_dedicated_outdoor_air_system_stays_and_is_not_doubled() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    let doas = json!({ "thermal_zone_names": zones, "zone_equipment_type": "ChilledBeams" });
    client.ok("add_doas_system", doas);
    let before = outdoor_air(&closed(&site, &mut client));
    add_system(&mut client, 2, &zones[..2]);
    add_system(&mut client, 6, &zones[2..]);
    let model = closed(&site, &mut client);
    assert_eq!(model.count("OS:AirLoopHVAC"), 2);
    assert!(!model.types().any(|(name, _)| name.ends_with("Beam")));
    assert_eq!(outdoor_air(&model), before);
    assert_same_flow(sized_outdoor_air(&mut client), before.iter().sum());

    client.ok("remove_hvac_system", json!({ "keep_doas": true }));
    assert_eq!(outdoor_air(&closed(&site, &mut client)), before);
    let all = client.ok("remove_hvac_system", json!({}));
    assert_mentions(&all["warnings"], &["and 4 more had outdoor air"]);
    assert_eq!(closed(&site, &mut client).count("OS:Node"), zones.len());
}

#[test]
fn a_loop_whose_control_zone_leaves_follows_another() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    client.ok("set_ideal_air_loads", json!({}));
    client.ok("add_air_loop", json!({ "name": "AHU", "thermal_zone_names": zones[..3] }));
    let followed = |client: &mut Client| {
        let model = closed(&site, client);
        let manager = model.first("OS:SetpointManager:SingleZone:Reheat").unwrap();
        manager.target("control_zone_name").unwrap().name().unwrap().into_owned()
    };
    assert_eq!(followed(&mut client), zones[0]);
    assert_mentions(&remove(&mut client, &zones[..1])["warnings"], &["now follows", &zones[1]]);
    assert_eq!(followed(&mut client), zones[1]);
    remove(&mut client, &zones[3..4]);
    let model = closed(&site, &mut client);
    let ideal = model
        .of_type("OS:ThermalZone")
        .filter(|it| it.get("use_ideal_air_loads").unwrap() == "Yes");
    assert_eq!(ideal.map(|it| it.name().unwrap()).collect::<Vec<_>>(), [&*zones[4]]);
}

#[test]
fn a_zone_whose_thermostat_has_no_setpoints_gets_some() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    let model = current(&site, &mut client);
    for thermostat in names_of(&model, "OS:ThermostatSetpoint") {
        let fields = json!({
            "heating_setpoint_temperature_schedule_name": null,
            "cooling_setpoint_temperature_schedule_name": null,
        });
        let kind = "OS:ThermostatSetpoint:DualSetpoint";
        client.ok(
            "update_object",
            json!({ "object_type": kind, "name": thermostat, "fields": fields }),
        );
    }
    let heater = json!({ "zone_name": zones[1], "equipment_type": "ZoneHVACUnitHeater", "equipment_name": "Heater" });
    let replies = [
        client.ok("add_air_loop", json!({ "name": "AHU", "thermal_zone_names": zones[..1] })),
        client.ok("add_zone_equipment", heater),
        add_system(&mut client, 2, &zones[2..4]),
    ];
    replies.iter().for_each(|reply| assert_mentions(&reply["warnings"], &["had no thermostat"]));
    let spare = client.ok("add_air_loop", json!({ "name": "Spare" }));
    assert_mentions(&spare["warnings"], &["has no zone", "add_air_loop"]);
    client.ok("add_air_loop", json!({ "name": "Spare", "thermal_zone_names": zones[4..] }));
    assert_eq!(closed(&site, &mut client).count("OS:AirLoopHVAC"), 2);
    design_days(&mut client);
}

#[test]
fn a_loop_built_by_hand_is_sized_the_same_whatever_was_tried_before() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    let sizing = |client: &mut Client| {
        client.ok("get_sizing_zone_properties", json!({ "zone_name": zones[1] }))["properties"]
            .take()
    };
    let bare = sizing(&mut client);
    add_system(&mut client, 7, &zones);
    assert_ne!(sizing(&mut client), bare);
    client.ok("add_air_loop", json!({ "name": "AHU", "thermal_zone_names": zones }));
    assert_eq!(sizing(&mut client), bare);

    // A unit that stays keeps the sizing that it was given.
    add_system(&mut client, 2, &zones);
    let of_the_unit = sizing(&mut client);
    client.ok("add_air_loop", json!({ "name": "AHU", "thermal_zone_names": zones }));
    client.ok(
        "remove_zone_equipment",
        json!({ "zone_name": zones[1], "equipment_name": format!("{} AHU Terminal", zones[1]) }),
    );
    assert_eq!(sizing(&mut client), of_the_unit);
}

#[test]
fn zones_join_a_loop_with_its_kind_of_terminal_and_their_outdoor_air() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    add_system(&mut client, 5, &zones[..2]);
    add_system(&mut client, 2, &zones[2..]);
    let model = closed(&site, &mut client);
    let (air, had) = (names_of(&model, "OS:AirLoopHVAC").remove(0), outdoor_air(&model));
    let typed = json!({ "design_outdoor_air_flow_rate": had[0] + had[1] });
    update(&mut client, &model, "OS:Sizing:System", typed);
    update(
        &mut client,
        &model,
        "OS:AirTerminal:SingleDuct:VAV:Reheat",
        json!({ "maximum_air_flow_rate": 9 }),
    );
    let join = |zones: &[String]| json!({ "air_loop_name": air, "thermal_zone_names": zones });
    assert_mentions(client.refused("add_zones_to_air_loop", join(&zones[1..])), &["already"]);
    client.ok("add_zones_to_air_loop", join(&zones[2..]));

    let model = closed(&site, &mut client);
    let terminals = model.of_type("OS:AirTerminal:SingleDuct:VAV:Reheat");
    let flows: Vec<_> = terminals.map(|it| it.number("maximum_air_flow_rate")).collect();
    assert_eq!(flows, [Some(9.0), None, None, None, None]);
    assert_eq!(names_of(&model, "OS:ZoneHVAC:Packaged"), [""; 0]);
    let mut sizings = model.of_type("OS:Sizing:Zone");
    assert!(
        sizings.all(|it| it.number("zone_heating_design_supply_air_temperature") == Some(35.11))
    );
    assert_same_flow(sized_outdoor_air(&mut client), had.iter().sum());

    client.ok("add_vrf_system", json!({ "thermal_zone_names": zones[4..] }));
    assert_mentions(client.refused("add_zones_to_air_loop", join(&zones[4..])), &["double"]);
    remove(&mut client, &zones[4..]);
    add_system(&mut client, 2, &zones[4..]);
    let intake = names_of(&model, "OS:AirLoopHVAC:OutdoorAirSystem").remove(0);
    client.ok("delete_object", json!({ "object_name": intake }));
    assert_mentions(client.refused("add_zones_to_air_loop", join(&zones[4..])), &["would lose"]);
}

#[test]
fn a_loop_that_counts_on_baseboards_leaves_a_joining_zone_its_own() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    client.ok("add_air_loop", json!({ "name": "AHU", "thermal_zone_names": zones[..1] }));
    for zone in &zones[..2] {
        let kind = "ZoneHVACBaseboardConvectiveElectric";
        client.ok("add_zone_equipment", json!({ "zone_name": zone, "equipment_type": kind, "equipment_name": format!("{zone} Heat") }));
    }
    let join = json!({ "air_loop_name": "AHU", "thermal_zone_names": zones[1..3] });
    let reply = client.ok("add_zones_to_air_loop", join);
    assert_mentions(&reply["warnings"], &["got only a terminal", &zones[2]]);
    assert_eq!(names_of(&closed(&site, &mut client), "OS:ZoneHVAC:Baseboard").len(), 2);
}

#[test]
fn outdoor_air_on_top_of_a_small_system_that_stays_is_named() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    client.ok("add_vrf_system", json!({ "thermal_zone_names": zones[..1] }));
    let model = closed(&site, &mut client);
    let edits = [
        ("OS:AirLoopHVAC", json!({ "design_supply_air_flow_rate": 1 })),
        ("OS:Controller:OutdoorAir", json!({ "minimum_outdoor_air_flow_rate": 1 })),
        (
            "OS:Controller:MechanicalVentilation",
            json!({ "availability_schedule": "Always Off Discrete" }),
        ),
        (
            "OS:ZoneHVAC:TerminalUnit:VariableRefrigerantFlow",
            json!({ "outdoor_air_flow_rate_during_cooling_operation": 1 }),
        ),
    ];
    edits.into_iter().for_each(|(kind, fields)| update(&mut client, &model, kind, fields));
    assert_mentions(&add_system(&mut client, 2, &zones[..1])["warnings"], &["on top of that"]);
}

#[test]
fn an_edit_says_what_it_costs_other_loops_and_the_zones() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    add_system(&mut client, 7, &zones[..2]);
    let model = closed(&site, &mut client);
    let first = |family: &str| names_of(&model, &format!("OS:{family}")).remove(0);
    let condenser =
        names_of(&model, "OS:PlantLoop").into_iter().find(|it| it.contains("Condenser"));
    let deletions = [
        (first("AirLoopHVAC:OutdoorAirSystem"), "and 1 more had outdoor air"),
        (first("Fan:"), "has no fan"),
        (first("CoolingTower"), "has no source"),
        (first("AirTerminal"), "add_zones_to_air_loop"),
        (condenser.unwrap(), "has no condenser loop"),
    ];
    for (name, words) in deletions {
        let reply = client.ok("delete_object", json!({ "object_name": name }));
        assert_mentions(&reply["warnings"], &[words]);
        client.ok("undo_change", json!({}));
    }
    let swap = json!({
        "air_loop_name": first("AirLoopHVAC"), "component_name": first("Coil:Cooling:Water"),
        "new_component_type": "CoilCoolingDXTwoSpeed",
    });
    let reply = client.ok("replace_air_loop_supply_component", swap);
    assert_mentions(&reply["warnings"], &["Chilled Water Loop", "has no load"]);

    // A unitary system's fan is the loop's supply fan.
    add_system(&mut client, 4, &zones[..2]);
    let air = names_of(&current(&site, &mut client), "OS:AirLoopHVAC").remove(0);
    let fan = json!({ "air_loop_name": air, "component_type": "FanConstantVolume" });
    assert_mentions(client.refused("add_air_loop_supply_component", fan), &["moves its air"]);
}

#[test]
fn a_program_goes_with_the_equipment_that_it_drives() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let mut add = |kind: &str, name: &str, fields: Value| {
        let object_type = format!("OS:EnergyManagementSystem:{kind}");
        client.ok(
            "add_object",
            json!({ "object_type": object_type, "name": name, "fields": fields }),
        );
    };
    for (name, fan) in [("Push", "Supply Fan"), ("Pull", "Exhaust")] {
        let fields = json!({
            "actuated_component_name": fan, "actuated_component_type": "Fan",
            "actuated_component_control_type": "Fan Pressure Rise",
        });
        add("Actuator", name, fields);
        add(
            "Program",
            &format!("Set{name}"),
            json!({ "program_line_1": format!("SET {name} = 100") }),
        );
    }
    // Only its author can part one that also drives what stays.
    add(
        "Program",
        "Both",
        json!({ "program_line_1": "SET Push = 1", "program_line_2": "SET Pull = 1" }),
    );
    assert_mentions(client.refused("remove_hvac_system", json!({})), &["Both"]);
    client.ok("delete_object", json!({ "object_name": "Both" }));
    client.ok("remove_hvac_system", json!({}));
    let mut left = names_of(&closed(&site, &mut client), "OS:EnergyManagementSystem");
    left.sort();
    assert_eq!(left, ["Pull", "SetPull"]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn real_models_keep_their_outdoor_air_and_their_hot_water() {
    let models = [
        "EdgeCaseModel",
        "LargeOffice04",
        "SEB4_baseboard",
        "SystemD_baseline",
        "baseline_sys03",
        "baseline_sys07",
        "doas",
        "heatpump_plantloop_eir",
        "ideal_loads_w_plenums",
        "lowtemprad_constflow",
        "pnnl_sample",
        "vrf",
    ];
    let site = Site::embedded();
    for name in models {
        let bytes = std::fs::read(corpus(&format!("osm/{name}.osm"))).unwrap();
        let mut client = opened(&site, &format!("{name}.osm"), bytes);
        let before = current(&site, &mut client);
        let (known, had) = (faults(&before), outdoor_air(&before));
        let zones = names_of(&before, "OS:ThermalZone");
        let served: Vec<_> = (before.of_type("OS:ThermalZone"))
            .filter(|zone| !bem_hvac::topology::turns(*zone).is_empty())
            .map(|zone| zone.name().unwrap().into_owned())
            .collect();
        let totals = |client: &mut Client| {
            let building = client.ok("get_building_info", json!({}))["building"].take();
            ["floor_area_m2", "lighting_power_w", "number_of_people"]
                .map(|key| number(&building[key]))
        };
        let as_it_was = totals(&mut client);
        let check = |client: &mut Client| {
            assert_eq!(totals(client), as_it_was, "{name}");
            let model = current(&site, client);
            let new: Vec<_> = faults(&model).into_iter().filter(|it| !known.contains(it)).collect();
            assert_eq!(new, [""; 0], "{name}");
            for family in ["OS:WaterUse", "OS:WaterHeater:Mixed", "OS:Fan:ZoneExhaust"] {
                assert_eq!(names_of(&model, family), names_of(&before, family), "{name}");
            }
            model
        };
        for half in [0, 1] {
            let some: Vec<_> = served.iter().skip(half).step_by(2).cloned().collect();
            if !some.is_empty() {
                add_system(&mut client, [2, 7][half], &some);
                let now = outdoor_air(&check(&mut client));
                for ((zone, had), has) in zones.iter().zip(&had).zip(now) {
                    assert!(has >= had * 0.99, "{name}: {zone} had {had} m3/s and has {has}");
                }
            }
        }
        client.ok("remove_hvac_system", json!({}));
        let bare = check(&mut client);
        let gone = [
            "AirLoopHVAC",
            "AirTerminal",
            "AirConditioner",
            "Coil",
            "Chiller",
            "Boiler",
            "HeatPump",
            "Controller",
        ];
        for family in gone {
            assert_eq!(names_of(&bare, &format!("OS:{family}")), [""; 0], "{name}");
        }
        assert_eq!(bare.count("OS:PlantLoop"), bare.count("OS:WaterHeater:Mixed"), "{name}");
    }
}
