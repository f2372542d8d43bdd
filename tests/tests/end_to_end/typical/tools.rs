//! The tools, as a host calls them.

use crate::buildings::simulate_soundly;
use crate::fixtures::*;

fn building(client: &mut Client) -> Value {
    client.ok("get_building_info", json!({}))["building"].take()
}

fn census(client: &mut Client, site: &Site) -> Vec<String> {
    let osm = String::from_utf8(saved(site, client, "counted.osm")).unwrap();
    let mut types: Vec<_> =
        osm.lines().filter(|line| line.starts_with("OS:")).map(String::from).collect();
    types.sort();
    types
}

#[test]
fn two_calls_make_a_building_and_simulate_its_year() {
    let site = Site::embedded();
    let mut client = site.client();
    let office = json!({ "building_type": "small office", "total_bldg_floor_area": 5500, "weather_file": CHICAGO });
    let made = client.ok("create_new_building", office);
    assert!(made.to_string().len() < 10_000 && made["assumptions_not_listed"].is_null(), "{made}");
    assert_eq!((&made["climate_zone"], &made["next"]), (&json!("5A"), &json!("run_simulation")));
    assert!(made["sizing_run_id"].is_string());
    assert!(column(&made["assumptions"], "source").iter().all(|source| !source.is_empty()));
    let run = simulate_soundly(&mut client, json!({}));
    let metrics = client.about("extract_summary_metrics", &run)["metrics"].take();
    assert_near(&metrics["total_building_area_m2"], 510.97, 0.05);
    assert_near(&metrics["eui_kBtu_ft2"], 30.0, 8.0);
    assert!(
        number(&metrics["unmet_hours_heating"]) + number(&metrics["unmet_hours_cooling"]) < 300.0
    );
}

#[test]
fn the_sdk_reads_the_same_totals() {
    let site = Site::embedded();
    let mut client = site.client();
    let hotel = json!({
        "building_type": "LargeHotel", "total_bldg_floor_area": 150_000, "climate_zone": "2A",
        "num_stories_above_grade": 7.5, "num_stories_below_grade": 1, "building_rotation": 20,
    });
    let made = client.ok("create_new_building", hotel);
    assert_near(&made["floor_area_ft2"], 150_000.0, 1.0);
    saved(&site, &mut client, "hotel.osm");
    assert_eq!(oracle::totals::compare(&mut client, &site, &site.path("hotel.osm")), [""; 0]);
}

#[test]
fn every_types_assumptions_fit_in_a_reply() {
    let site = Site::embedded();
    let mut client = site.client();
    for building_type in bem_typical::BuildingType::ALL {
        let asked = json!({
            "building_type": building_type.name(), "climate_zone": "3B",
            "total_bldg_floor_area": 100_000, "num_stories_above_grade": 3,
        });
        let made = client.ok("create_new_building", asked);
        assert!(
            made.to_string().len() < 10_000 && made["assumptions_not_listed"].is_null(),
            "{made}"
        );
    }
}

#[test]
fn a_climate_zone_is_never_assumed() {
    let site = Site::embedded();
    let mut client = site.client();
    assert_mentions(
        client.refused("create_new_building", json!({})),
        &["weather_file", "climate_zone"],
    );
    assert!(client.ok("create_bar_building", json!({}))["climate_zone"].is_null());
    assert_mentions(
        client.refused("create_typical_building", json!({})),
        &["change_building_location"],
    );

    let made =
        client.ok("create_typical_building", json!({ "climate_zone": "ASHRAE 169-2013-2A" }));
    assert!(made["sizing_run_id"].is_null());
    assert_mentions(&made["warnings"], &["no sizing run"]);
    assert_mentions(
        &made["next"],
        &["change_building_location", "apply_code_efficiencies", "90.1-2019"],
    );

    // A site that was chosen first is kept.
    client.ok("new_model", json!({ "format": "osm" }));
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let bar = client.ok("create_bar_building", json!({}));
    assert_eq!(bar["climate_zone"], "5A");
    assert_mentions(&bar["weather_file"], &["Chicago"]);
}

#[test]
fn bad_input_names_what_is_valid() {
    let site = Site::embedded();
    let mut client = site.client();
    for (arguments, words) in [
        (json!({ "building_type": "Castle" }), ["building_type", "SuperMarket"]),
        (json!({ "template": "90.1-1999" }), ["template", "90.1-2022"]),
        (json!({ "template": "Appendix G" }), ["template", "90.1-2004"]),
        (json!({ "climate_zone": "9Z" }), ["climate_zone", "6B"]),
        (json!({ "htg_src": "Coal" }), ["htg_src", "DistrictHeating"]),
        (json!({ "swh_src": "Coal" }), ["swh_src", "Electricity"]),
        (json!({ "system_type": "Magic" }), ["system_type", "Inferred"]),
        (json!({ "bar_division_method": "Dice" }), ["bar_division_method", "Sliced"]),
        (json!({ "wwr": 40 }), ["wwr", "0.4 for 40 %"]),
        (json!({ "floor_height": 3.5 }), ["floor_height", "feet"]),
        (json!({ "total_bldg_floor_area": 1e12 }), ["total_bldg_floor_area", "20000000"]),
        (json!({ "num_stories_above_grade": 0.5 }), ["num_stories_above_grade", "200"]),
        (json!({ "num_stories_above_grade": 1.001 }), ["top storey", "whole number"]),
        (json!({ "bar_width": 3 }), ["footprint", "bar_width"]),
        (json!({ "ns_to_ew_ratio": -1 }), ["ns_to_ew_ratio", "positive"]),
    ] {
        let arguments = and(json!({ "climate_zone": "5A" }), arguments);
        assert_mentions(client.refused("create_new_building", arguments), &words);
    }
    client.ok("new_model", json!({ "format": "osm" }));
    assert_mentions(client.refused("create_typical_building", json!({})), &["no geometry"]);
    client.ok("new_model", json!({}));
    assert_mentions(client.refused("create_typical_building", json!({})), &["Load an OSM"]);
}

#[test]
fn a_second_call_replaces_what_the_first_added_and_one_undo_takes_it_back() {
    let site = Site::embedded();
    let mut client = site.client();
    for building_type in ["SuperMarket", "LargeHotel"] {
        let asked = json!({ "building_type": building_type, "total_bldg_floor_area": 45_000, "climate_zone": "5A" });
        client.ok("create_new_building", asked);
        let (first, before) = (census(&mut client, &site), building(&mut client));
        let again = client.ok("create_typical_building", json!({}));
        assert_eq!(again["building_type"], building_type);
        let second = census(&mut client, &site);
        let count = |types: &[String], one: &String| types.iter().filter(|it| *it == one).count();
        for one in first.iter().chain(&second) {
            assert_eq!(count(&first, one), count(&second, one), "{one}");
        }
        client.ok("create_typical_building", json!({ "template": "90.1-2004" }));
        let lighting = |totals: &Value| number(&totals["lighting_power_w"]);
        assert!(lighting(&building(&mut client)) > 1.1 * lighting(&before));
        client.ok("undo_change", json!({}));
        assert_eq!(lighting(&building(&mut client)), lighting(&before));
    }
}

#[test]
fn parts_that_are_not_asked_for_stay_as_they_were() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_baseline_osm", json!({ "num_floors": 1, "wwr": 0.3 }));
    let before = building(&mut client);
    let only_the_envelope = json!({
        "climate_zone": "6A", "add_space_type_loads": false, "add_hvac": false, "add_swh": false,
        "add_exterior_lights": false, "add_thermostat": false,
    });
    client.ok("create_typical_building", only_the_envelope);
    let after = building(&mut client);
    for key in ["lighting_power_w", "number_of_people", "infiltration_design_flow_rate_m3_s"] {
        assert_eq!(before[key], after[key], "{key}");
    }
    assert_mentions(&after["default_construction_set"], &["90.1-2019"]);
}

#[test]
fn imported_geometry_is_typed_filled_and_simulated() {
    let site = Site::embedded();
    site.write("plan.json", plan().to_string());
    let mut client = site.client();
    client.ok("import_floorspacejs", json!({ "floorplan_path": "plan.json" }));
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let school = json!({ "building_type": "PrimarySchool" });
    let wrong = and(school.clone(), json!({ "space_type": "Dungeon" }));
    assert_mentions(client.refused("assign_space_type", wrong), &["Dungeon", "Classroom"]);
    assert_eq!(client.ok("assign_space_type", school.clone())["total_untyped_spaces"], 0);
    let one = and(school, json!({ "space_type": "library", "space_names": ["Studio"] }));
    assert_eq!(client.ok("assign_space_type", one)["space_type"], "PrimarySchool Library");
    let area = building(&mut client)["floor_area_m2"].take();
    let made = client.ok("create_typical_building", json!({}));
    assert_eq!(made["building_type"], "PrimarySchool");
    assert_near(&made["floor_area_m2"], number(&area), 0.01);
    simulate_soundly(&mut client, json!({ "design_day": true }));
}

#[test]
fn a_failed_sizing_run_changes_nothing() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_bar_building", json!({}));
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let broken = json!({ "object_type": "OS:EnergyManagementSystem:Sensor", "name": "Lost", "fields": {
        "output_variable_or_output_meter_index_key_name": "Nowhere", "output_variable_or_output_meter_name": "Nothing At All",
    } });
    client.ok("add_object", broken);
    let before = census(&mut client, &site);
    assert_mentions(client.refused("create_typical_building", json!({})), &["nothing was changed"]);
    assert_eq!(census(&mut client, &site), before);
}

#[test]
fn a_slab_takes_radiant_tubes_and_gets_its_f_factor_back() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_new_building", json!({ "weather_file": CHICAGO, "add_hvac": false }));
    let zones = ["Story 1 Office South Zone", "Story 1 Office Core Zone"];
    let slab = json!({ "surface_name": "Story 1 Office South Floor 1" });
    let before = client.ok("get_surface_details", slab.clone())["surface"].take();
    let materials = |client: &mut Client| {
        let mut types = census(client, &site);
        types.retain(|it| {
            ["Material", "Construction", "OtherSide"].iter().any(|word| it.contains(word))
        });
        types
    };
    let had = materials(&mut client);
    client.ok("add_radiant_system", json!({ "thermal_zone_names": zones }));
    let tubed = client.ok("get_surface_details", slab.clone())["surface"].take();
    assert_mentions(&tubed["construction"], &["with Radiant Floor"]);
    simulate_soundly(&mut client, json!({ "design_day": true }));
    client.ok("add_baseline_system", json!({ "system_type": 3, "thermal_zone_names": zones }));
    assert_eq!(client.ok("get_surface_details", slab)["surface"], before);
    assert_eq!(materials(&mut client), had);
}
