//! OSMs that we edit or measure, against what the SDK makes of them.

use std::fs;

use crate::fixtures::*;

/// Each of these files loads in the SDK with no warning. Returns the reports on them.
pub fn reports(site: &Site, items: &[Value]) -> Vec<Value> {
    site.write("items.json", json!(items).to_string());
    with_sdk(site, "sdk_oracle.py", &["items.json".as_ref()]);
    let all: Vec<Value> =
        serde_json::from_slice(&fs::read(site.path("reports.json")).unwrap()).unwrap();
    for (item, report) in items.iter().zip(&all) {
        assert_eq!(report["load_warnings"], json!([]), "{item}");
    }
    all
}

/// Saves the model as it is after an edit, and then undoes that.
fn keep(site: &Site, client: &mut Client, name: &str) -> Value {
    let file = format!("{name}.osm");
    saved(site, client, &file);
    client.ok("undo_change", json!({}));
    json!({ "file": file })
}

fn count(report: &Value, type_name: &str) -> usize {
    list(&report["types"]).iter().filter(|found| *found == type_name).count()
}

#[test]
fn a_delete_leaves_the_loops_and_zones_that_the_sdks_remove_does() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let names = [
        "Supply Fan",
        "Preheat",
        "Outdoor Air",
        "Zone 2 Terminal",
        "Boiler",
        "Hot Pump",
        "Chiller",
        "Tower",
        "Fan Coil",
        "Exhaust",
        "Zone 2",
        "Zone 4",
        "Space 3",
        "VAV",
    ];
    let mut items = Vec::new();
    for name in names {
        client.ok("delete_object", json!({ "object_name": name }));
        let dangling =
            client.ok("validate_model", json!({ "object_types": ["OS:Node", "OS:Connection"] }));
        assert_eq!(dangling["errors"], json!([]), "{name}");
        items.push(keep(&site, &mut client, name));
        items.push(json!({ "file": "campus.osm", "remove": name }));
    }
    for (name, pair) in names.iter().zip(reports(&site, &items).chunks(2)) {
        let [ours, theirs] = pair else { unreachable!() };
        match *name {
            // The SDK leaves an air loop's coils on their plants, with no air to heat or cool.
            "VAV" => {
                assert_eq!([ours, theirs].map(|it| count(it, "OS:Coil:Cooling:Water")), [1, 2])
            }
            _ => assert_eq!(ours["loops"], theirs["loops"], "{name}"),
        }
        assert_eq!(ours["zones"], theirs["zones"], "{name}");
        let is_new = |error: &&Value| !list(&theirs["errors"]).contains(error);
        assert_eq!(list(&ours["errors"]).iter().find(is_new), None, "{name}");
        assert!(count(ours, "OS:Node") <= count(theirs, "OS:Node"), "{name}");
    }
}

#[test]
fn a_model_whose_zone_and_space_are_deleted_still_runs() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let space = client.ok("delete_object", json!({ "object_name": "Space 2" }));
    assert_mentions(&space["changed"], &["is now adiabatic"]);
    assert_mentions(&space["warnings"], &["Zone 2", "has no space"]);
    client.ok("delete_object", json!({ "object_name": "Zone 2" }));
    assert_eq!(client.ok("validate_model", json!({}))["ready_to_simulate"], true);
    saved(&site, &mut client, "smaller.osm");
    client.simulate(json!({ "osm_path": "smaller.osm", "design_day": true, "epw_path": CHICAGO }));
}

#[test]
fn what_the_sdk_cannot_do_without_is_not_deleted() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let node = client.ok("list_objects", json!({ "object_type": "OS:Node" }))["objects"][0].take();
    for (name, words) in [
        (json!("Fan Coil Heating"), &["Fan Coil", "cannot do without", "heating_coil_name"][..]),
        (json!("Always On Discrete"), &["cannot do without", "update_object"]),
        (node["handle"].clone(), &["is a part of"]),
    ] {
        assert_mentions(client.refused("delete_object", json!({ "object_name": name })), words);
    }
    let plant = json!({ "object_type": "OS:PlantLoop", "name": "Hot Water" });
    assert_mentions(
        client.refused("remove_object", plant),
        &["referenced", "Preheat", "served by"],
    );
    assert!(saved(&site, &mut client, "same.osm") == campus().as_bytes());

    let forced = client.ok("delete_object", json!({ "object_name": "Hot Water" }));
    assert_mentions(&forced["warnings"], &["Preheat", "no longer served"]);
    assert_mentions(
        &client.call("validate_model", json!({}))["errors"],
        &["Preheat", "no plant loop"],
    );
}

#[test]
fn a_copy_has_parts_of_its_own_and_touches_no_neighbour() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let mut items = vec![json!({ "file": "campus.osm" })];
    for (object_type, name) in [
        ("OS:Space", "Space 4"),
        ("OS:ThermalZone", "Zone 1"),
        ("OS:AirLoopHVAC", "VAV"),
        ("OS:PlantLoop", "Hot Water"),
        ("OS:ZoneHVAC:FourPipeFanCoil", "Fan Coil"),
        ("OS:Schedule:Ruleset", "Medium Office Lighting Schedule"),
    ] {
        let copy = json!({ "object_type": object_type, "name": name, "new_name": "Copy" });
        client.ok("duplicate_object", copy);
        let issues = client.ok("check_model_integrity", json!({}));
        assert!(!column(&issues["issues"], "check").contains(&"surface_boundary_mismatches"));
        items.push(keep(&site, &mut client, name));
    }
    let all = reports(&site, &items);
    let [before, space, zone, air, plant, fan_coil, schedule] = &all[..] else { unreachable!() };
    let gained = |after: &Value, type_name| count(after, type_name) - count(before, type_name);
    for after in &all {
        assert_eq!(after["errors"], before["errors"]);
        for (name, path) in before["loops"].as_object().unwrap() {
            assert_eq!(&after["loops"][name], path);
        }
    }
    assert_eq!([gained(space, "OS:Surface"), gained(space, "OS:ElectricEquipment")], [6, 1]);
    assert_near(&space["zones"]["Zone 4"]["floor_area_m2"], 200.0, 1e-9);
    assert_eq!(zone["zones"]["Copy"]["ports"], json!([0, 0, 0]));
    assert_eq!(
        [gained(zone, "OS:Sizing:Zone"), gained(zone, "OS:ThermostatSetpoint:DualSetpoint")],
        [1, 1]
    );
    for (after, original) in [(air, "VAV"), (plant, "Hot Water")] {
        assert_eq!(after["loops"]["Copy"][0], before["loops"][original][0]);
        let demand = after["loops"]["Copy"][1].to_string();
        assert!(
            demand.contains("Mixer") && !demand.contains("Coil") && !demand.contains("Thermal")
        );
    }
    assert_eq!(
        [gained(fan_coil, "OS:Fan:OnOff"), gained(fan_coil, "OS:Coil:Cooling:Water")],
        [1, 1]
    );
    assert!(gained(schedule, "OS:Schedule:Rule") > 0);
    assert!(gained(schedule, "OS:Schedule:Day") > gained(schedule, "OS:Schedule:Rule"));
}

#[test]
fn a_model_built_from_nothing_has_the_companions_that_the_sdk_expects() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("new_model", json!({ "format": "osm" }));
    saved(&site, &mut client, "empty.osm");
    let floor = json!([[0, 0, 0], [0, 4, 0], [5, 4, 0], [5, 0, 0]]);
    for (object_type, name, fields) in [
        ("ThermalZone", "Zone", json!({})),
        ("Space", "Room", json!({ "thermal_zone_name": "Zone" })),
        ("Material:NoMass", "Board", json!({ "roughness": "Rough", "thermal_resistance": 2 })),
        ("Construction", "Slab", json!({ "groups": ["Board"] })),
        (
            "Surface",
            "Floor",
            json!({ "surface_type": "Floor", "space_name": "Room", "construction_name": "Slab",
                "outside_boundary_condition": "Ground", "vertices": floor }),
        ),
        ("Schedule:Ruleset", "Hours", json!({})),
        (
            "Schedule:Rule",
            "Sundays",
            json!({ "schedule_ruleset_name": "Hours", "apply_sunday": true }),
        ),
        ("Lights:Definition", "Lamps", json!({ "watts_per_space_floor_area": 8 })),
        (
            "Lights",
            "Lights",
            json!({ "lights_definition_name": "Lamps", "space_or_spacetype_name": "Room", "schedule_name": "Hours" }),
        ),
        ("AirLoopHVAC", "Air", json!({})),
        ("PlantLoop", "Plant", json!({})),
        ("AirLoopHVAC:OutdoorAirSystem", "Intake", json!({})),
        ("Fan:ConstantVolume", "Fan", json!({})),
    ] {
        let object_type = format!("OS:{object_type}");
        client.ok(
            "add_object",
            json!({ "object_type": object_type, "name": name, "fields": fields }),
        );
    }
    let loose = client.refused("add_object", json!({ "object_type": "OS:Node", "name": "Loose" }));
    assert_mentions(loose, &["cannot be added by itself"]);
    saved(&site, &mut client, "built.osm");

    let all = reports(&site, &[json!({ "file": "empty.osm" }), json!({ "file": "built.osm" })]);
    let built = &all[1];
    assert_eq!(built["errors"], all[0]["errors"]);
    assert_near(&built["zones"]["Zone"]["floor_area_m2"], 20.0, 1e-9);
    let lengths = |name: &str| [0, 1].map(|side| list(&built["loops"][name][side]).len());
    assert_eq!([lengths("Air"), lengths("Plant")], [[2, 5], [5, 5]]);
    let companions = [
        "Sizing:Zone",
        "Sizing:System",
        "Sizing:Plant",
        "Controller:OutdoorAir",
        "Schedule:Constant",
    ];
    assert_eq!(companions.map(|name| count(built, &format!("OS:{name}"))), [1; 5]);
    assert_eq!(count(built, "OS:Schedule:Day"), 2);
}

/// Our zones and floor area for the current model, against the SDK's report on it.
fn assert_measures_the_same(client: &mut Client, report: &Value) {
    let ours = client.ok("get_zone_properties", json!({ "max_results": 0 }));
    assert_eq!(list(&ours["zones"]).len(), report["zones"].as_object().unwrap().len());
    assert_near(&ours["building_floor_area_m2"], number(&report["floor_area_m2"]), 1e-3);
    for zone in list(&ours["zones"]) {
        let theirs = &report["zones"][zone["name"].as_str().unwrap()];
        for key in ["floor_area_m2", "volume_m3"] {
            assert_near(&theirs[key], zone[key].as_f64().unwrap_or(0.0), 1e-3);
        }
        assert_eq!(list(&zone["hvac_connections"]).len(), list(&theirs["equipment"]).len());
    }
}

#[test]
fn zones_measure_what_the_sdk_says_and_show_what_they_inherit() {
    let site = Site::embedded();
    let mut client = site.client();
    site.write("campus.osm", campus());
    let summary = client.ok("inspect_osm_summary", json!({ "osm_path": "campus.osm" }));
    let expected = json!({ "building_name": "Building 1", "spaces": 4, "thermal_zones": 4,
        "space_types": ["Space Type 1"], "space_types_count": 1, "floor_area_m2": 500.0 });
    assert_eq!(and(summary.clone(), expected), summary);
    assert_mentions(client.refused("get_zone_properties", json!({})), &["No model loaded"]);

    client.ok("load_osm_model", json!({ "osm_path": "campus.osm" }));
    assert_measures_the_same(&mut client, &reports(&site, &[json!({ "file": "campus.osm" })])[0]);
    let zone =
        client.ok("get_zone_properties", json!({ "zone_name": "zone 3" }))["zones"][0].take();
    assert_eq!([&zone["floor_area_m2"], &zone["multiplier"], &zone["height_m"]], [100.0, 2.0, 3.0]);
    assert_eq!(zone["hvac_connections"], json!(["Zone 3 Terminal"]));
    assert_mentions(&zone["constructions"], &["Exterior Wall", "Slab"]);
    assert_mentions(&zone["schedules"], &["Lighting Schedule", "Heating Setpoint"]);
}

/// An upgrade leaves connections with stale positions, and loops that do not name their splitters.
#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn old_models_load_in_the_sdk_whatever_equipment_is_deleted() {
    let site = Site::embedded().with("OSMCP_ALLOWED_ROOTS", corpus("").display());
    let (mut client, mut items) = (site.client(), Vec::new());
    for name in ["ideal_loads_w_plenums", "SEB4_baseboard"] {
        let loaded =
            client.ok("load_model", json!({ "file_path": corpus(&format!("osm/{name}.osm")) }));
        saved(&site, &mut client, "whole.osm");
        assert_measures_the_same(
            &mut client,
            &reports(&site, &[json!({ "file": "whole.osm" })])[0],
        );
        let groups = loaded["groups"].as_object().unwrap().values();
        let types = groups.flat_map(|group| group["types"].as_object().unwrap().keys());
        let families =
            ["Air", "Coil", "Fan", "Plant", "Pump", "ThermalZone", "WaterHeater:M", "ZoneHVAC"];
        for object_type in
            types.filter(|it| families.iter().any(|family| it[3..].starts_with(family)))
        {
            let first =
                client.ok("list_objects", json!({ "object_type": object_type, "limit": 1 }));
            if client.call("delete_object", json!({ "object_name": first["objects"][0]["handle"] }))
                ["ok"]
                == true
            {
                items.push(keep(&site, &mut client, &items.len().to_string()));
            }
        }
    }
    assert!(items.len() >= 10);
    for report in reports(&site, &items) {
        // The SDK finds no path along a loop that is open.
        let mut sides = report["loops"].as_object().unwrap().values().flat_map(list);
        assert!(sides.all(|side| list(side).len() >= 2), "{}", report["loops"]);
    }
}
