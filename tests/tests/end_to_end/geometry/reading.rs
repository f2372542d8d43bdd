//! Lists and details, against the SDK for an OSM and the file's own figures for an IDF.

use super::*;

fn assert_like_the_sdk(site: &Site, name: &str) {
    let mut client = site.client();
    client.ok("load_osm_model", json!({ "osm_path": name }));
    assert_eq!(oracle::geometry::compare(&mut client, site, &site.path(name)), [""; 0], "{name}");
}

#[test]
fn odd_shapes_and_served_zones_measure_what_the_sdk_says() {
    let site = Site::embedded();
    with_sdk(&site, "odd_shapes_osm.py", &[]);
    site.write("campus.osm", campus());
    for name in ["odd_shapes.osm", "campus.osm"] {
        assert_like_the_sdk(&site, name);
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_public_model_with_plenums_measures_what_the_sdk_says() {
    let site = Site::embedded();
    site.copy(&corpus("osm/ideal_loads_w_plenums.osm"), "plenums.osm");
    assert_like_the_sdk(&site, "plenums.osm");
}

#[test]
fn lists_are_sorted_filtered_and_paged() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let zones = client
        .ok("list_thermal_zones", json!({ "air_loop_name": "vav", "offset": 1, "max_results": 1 }));
    assert_eq!(column(&zones["thermal_zones"], "name"), ["Zone 2"]);
    assert_eq!([&zones["total_available"], &zones["truncated"]], [&json!(3), &json!(true)]);
    let moved = client.ok(
        "create_thermal_zone",
        json!({ "name": "Zone 1", "space_names": "[\"Space 4\", \"Space 2\"]" }),
    );
    assert_eq!(moved["thermal_zone"]["name"], "Zone 5");
    assert_mentions(&moved["warnings"], &["has left", "Zone 4"]);
    let spaces = client.ok("list_spaces", json!({ "thermal_zone_name": "Zone 5" }));
    assert_eq!(column(&spaces["spaces"], "name"), ["Space 2", "Space 4"]);
    for tool in ["list_spaces", "list_thermal_zones", "list_surfaces"] {
        assert!(client.ok(tool, json!({ "detailed": true })).to_string().len() < 10_000);
    }
}

#[test]
fn an_idf_reads_like_an_osm() {
    let site = Site::embedded();
    let mut client = opened(
        &site,
        "box.idf",
        box_with("Box, 0,", "Box, 30,").replace("World;", "Relative;")
            + "Window, Pane, Shell, South, , 2, 1, 1, 3, 1;",
    );
    let room = &client.ok("list_spaces", json!({ "detailed": true }))["spaces"][0];
    let keys = ["name", "thermal_zone", "floor_area_m2", "volume_m3", "num_surfaces", "num_lights"];
    assert_eq!(json!(keys.map(|key| &room[key])), json!(["Room", "Room", 100.0, 300.0, 6, 1]));
    let south = &client.ok("get_surface_details", json!({ "surface_name": "south" }))["surface"];
    let keys = [
        "surface_type",
        "outside_boundary_condition",
        "sun_exposure",
        "net_area_m2",
        "azimuth_deg",
    ];
    assert_eq!(
        json!(keys.map(|key| &south[key])),
        json!(["Wall", "Outdoors", "SunExposed", 24.0, 210.0])
    );
    assert_eq!(area(&surfaces(&mut client, json!({ "boundary": "Adiabatic" }))), 100.0);
    assert_eq!(
        area(&openings(
            &mut client,
            json!({ "space_name": "Room", "subsurface_type": "FixedWindow" })
        )),
        3.0
    );
    let zone =
        &client.ok("get_thermal_zone_details", json!({ "zone_name": "Room" }))["thermal_zone"];
    let keys = [
        "heating_setpoint_schedule",
        "cooling_setpoint_schedule",
        "ideal_air_loads",
        "air_loop_hvac",
    ];
    assert_eq!(json!(keys.map(|key| &zone[key])), json!(["Heating", "Cooling", true, null]));

    let office = std::fs::read(example("model/RefBldgMediumOfficeNew2004_Chicago.idf")).unwrap();
    let mut client = opened(&site, "office.idf", office);
    let served = client.ok("list_thermal_zones", json!({ "air_loop_name": "VAV_2" }));
    let middle = [
        "Core_mid",
        "Perimeter_mid_ZN_1",
        "Perimeter_mid_ZN_2",
        "Perimeter_mid_ZN_3",
        "Perimeter_mid_ZN_4",
    ];
    assert_eq!(column(&served["thermal_zones"], "name"), middle);
}

#[test]
fn an_idfs_spaces_share_their_zone() {
    let site = Site::embedded();
    let halves = "Floor:Adiabatic, Floor, Shell, Room, Office, 90, 180, 0, 0, 0, 10, 4;
        Floor:Adiabatic, Other, Shell, Room, Store, 90, 180, 4, 0, 0, 10, 6;
        Space, Office, Room, , , , Work; Space, Store, Room;";
    let whole = "Floor:Adiabatic, Floor, Shell, Room, , 90, 180, 0, 0, 0, 10, 10;";
    let mut client = opened(&site, "box.idf", box_with(whole, halves));
    let spaces = client.ok("list_spaces", json!({ "detailed": true }))["spaces"].take();
    let sizes: Vec<_> = list(&spaces)
        .iter()
        .map(|it| ["name", "floor_area_m2", "volume_m3"].map(|key| &it[key]))
        .collect();
    // The walls and the roof are in neither, and so in the zone's remainder.
    assert_eq!(
        json!(sizes),
        json!([["Office", 40.0, 120.0], ["Room", 0.0, 0.0], ["Store", 60.0, 180.0]])
    );
    assert_eq!(client.ok("list_spaces", json!({ "space_type_name": "work" }))["count"], 1);
}
