//! FloorspaceJS plans and gbXML files.

use std::fs;

use crate::buildings::{path_of, simulate_soundly};
use crate::fixtures::*;

fn only(client: &mut Client, object_type: &str) -> Value {
    let all = json!({ "object_type": object_type, "include_values": true });
    let [only] =
        list(&client.ok("list_model_objects", all)["objects"]).to_vec().try_into().unwrap();
    only
}

#[test]
fn a_floor_plan_keeps_its_multiplier_and_says_what_it_lost() {
    let site = Site::embedded();
    let mut client = site.client();
    site.write("plan.json", format!("\u{feff}{:#}", plan()).replace('\n', "\r\n"));
    let import = |client: &mut Client, more| {
        client.ok("import_floorspacejs", and(json!({ "floorplan_path": "plan.json" }), more))
    };
    let made = import(&mut client, json!({ "building_type": "medium office" }));
    assert!(path_of(&made).ends_with("runs/examples/floorspacejs/imported.osm"));
    let counts = ["spaces", "surfaces", "subsurfaces", "zones_created", "matched_surfaces"];
    assert_eq!(counts.map(|key| number(&made[key])), [4.0, 24.0, 1.0, 4.0, 8.0], "{made:#}");
    // Plenums are no floor area.
    assert_near(&made["floor_area_m2"], 3.0 * 400.0 * FOOT * FOOT, 1e-3);
    assert_eq!(made["building_type"], "MediumOffice");
    assert_eq!(
        column(&made["space_types"], "standards_space_type"),
        ["Plenum", "", "ClosedOffice"]
    );
    assert_mentions(&made["lost"], &["Undrawn", "Pitched roofs", "Studio", "Windows and doors"]);
    assert_mentions(&made["notes"], &["Pottery", "Typical"]);
    assert_eq!(column(&made["problems"], "check"), ["constructions"], "{made:#}");
    client.ok("get_space_details", json!({ "space_name": "Büro" }));

    let bare = import(&mut client, json!({ "create_zones": false, "match": false }));
    assert_eq!([&bare["thermal_zones"], &bare["matched_surfaces"]], [0, 0]);
    assert_mentions(&bare["lost"], &["multiplier"]);
}

#[test]
fn gbxml_in_any_units_gives_the_same_building() {
    let site = Site::embedded();
    let mut client = site.client();
    let utf16 = format!("\u{feff}{}", gbxml("Feet", FOOT));
    site.write("revit.xml", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    site.write("small.gbxml", gbxml("Millimeters", 0.001));
    for file in ["revit.xml", "small.gbxml"] {
        let made = client.ok("import_gbxml", json!({ "gbxml_path": file }));
        assert_mentions(&made["lost"], &["screen", "hollow", "Occupancy", "1 AirLoop"]);
        assert_eq!(list(&made["lost"]).len(), 4, "{made:#}");
        assert_mentions(&made["notes"], &["upside down", "floor"]);
        assert_eq!(made["problems"], json!([]));
        let building = client.ok("get_building_info", json!({}))["building"].take();
        for (key, expected) in [
            ("floor_area_m2", 20.0),
            ("air_volume_m3", 60.0),
            ("exterior_surface_area_m2", 2.0 * 20.0 + 18.0 * 3.0),
            ("window_area_m2", 0.999 * 15.0),
            ("north_axis_deg", 30.0),
        ] {
            assert_near(&building[key], expected, 1e-6);
        }
        assert_near(&only(&mut client, "ThermalZone")["volume"], 60.0, 1e-6);
        assert_eq!(only(&mut client, "Space")["name"], "Café, East");
        let block = only(&mut client, "OS:Material");
        let resistance = number(&block["thickness"]) / number(&block["conductivity"]);
        assert_near(&resistance.into(), 1.7611, 1e-4);
        assert_near(&block["density"], 480.55, 0.01);
        assert_near(&block["specific_heat"], 837.36, 0.01);
        let glass = only(&mut client, "OS:WindowMaterial:SimpleGlazingSystem");
        assert_near(&glass["u_factor"], 2.839, 1e-3);
        assert_near(&glass["solar_heat_gain_coefficient"], 0.4, 1e-9);
    }
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    simulate_soundly(&mut client, json!({ "design_day": true }));

    site.write(
        "open.xml",
        gbxml("Meters", 1.0).replace(
            r#""wall2" surfaceType="ExteriorWall""#,
            r#""wall2" surfaceType="EmbeddedColumn""#,
        ),
    );
    let open =
        client.ok("import_gbxml", json!({ "gbxml_path": "open.xml", "output_path": "open.osm" }));
    assert!(site.path("open.osm").exists());
    assert_mentions(&open["lost"], &["wall2"]);
    assert_mentions(&open["problems"], &["Café, East", "enclos"]);
}

#[test]
fn a_file_that_cannot_be_imported_is_refused_with_the_cause() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", BOX);
    let (xml, json) = (gbxml("Meters", 1.0), plan().to_string());
    let of_gbxml = [
        ("<html/>".into(), "not gbXML"),
        (xml[..xml.len() / 2].into(), "not well-formed"),
        (
            xml.replace(">0.05<", ">0,05<"),
            "'0,05', not a number, as a Conductivity of Material 'block'",
        ),
        (xml.replace("Meters", "Cubits"), "lengthUnit, which must be one of Meters"),
    ];
    let of_plans = [
        (xml.clone(), "not JSON"),
        ("[]".into(), "not a FloorspaceJS plan"),
        (json.replace(r#""x":20"#, r#""x":"20""#), "a number in quotes"),
        (json.replace(r#""id":"v4""#, r#""id":"v9""#), "the vertices of 'Typical' lack 'v4'"),
    ];
    for (tool, argument, cases) in [
        ("import_gbxml", "gbxml_path", of_gbxml),
        ("import_floorspacejs", "floorplan_path", of_plans),
    ] {
        for (contents, cause) in cases {
            site.write("bad.txt", contents);
            assert_mentions(
                client.refused(tool, json!({ argument: "bad.txt" })),
                &["bad.txt", cause],
            );
        }
        assert_mentions(client.refused(tool, json!({ argument: "none.txt" })), &["not found"]);
    }
    let igloo =
        json!({ "floorplan_path": site.write("plan.json", json), "building_type": "Igloo" });
    assert_mentions(
        client.refused("import_floorspacejs", igloo),
        &["building_type", "SmallOffice"],
    );
    assert!(!site.path("../runs/examples").exists());
    assert_eq!(client.ok("get_current_model_status", json!({}))["format"], "idf");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_real_floor_plan_is_imported_whole() {
    let site = Site::embedded();
    site.write("office.json", fs::read(corpus("other/sddc_office_floorplan.json")).unwrap());
    let made = site.client().ok("import_floorspacejs", json!({ "floorplan_path": "office.json" }));
    assert_eq!([&made["spaces"], &made["thermal_zones"], &made["subsurfaces"]], [44, 44, 14]);
    assert_near(&made["floor_area_m2"], 2.0 * 125.0 * 80.0 * FOOT * FOOT, 1e-3);
    assert_eq!(made["lost"], json!([]));
    assert_eq!(column(&made["problems"], "check"), ["constructions"], "{made:#}");
}
