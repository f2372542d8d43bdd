//! A newcomer's likely mistakes, and replies that once misled or buried what mattered.

use crate::fixtures::*;

#[test]
fn a_refusal_names_every_unknown_argument_and_the_place_of_a_wrong_value() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.osm", box_osm());
    let outline = json!([[0, 0], [1, "a"], [1, 1]]);
    for (tool, arguments, words) in [
        (
            "create_new_building",
            json!({ "floor_area": 1, "wether_file": "x" }),
            &["Did you mean total_bldg_floor_area", "Did you mean weather_file"][..],
        ),
        (
            "create_space_from_floor_print",
            json!({ "name": "x", "floor_vertices": outline, "floor_to_ceiling_height": 3 }),
            &["floor_vertices[1][1] must be a number, not"],
        ),
        (
            "store_files",
            json!({ "files": [{ "name": "a.csv", "text": "1" }, { "text": "2" }] }),
            &["files[1]", "name"],
        ),
        (
            "run_study",
            json!({ "variants": [{ "steps": "insulate_walls" }] }),
            &["Variant 1", "steps must be a list"],
        ),
    ] {
        assert_mentions(client.refused(tool, arguments), words);
    }
}

#[test]
fn a_city_given_as_weather_is_answered_with_weather_files() {
    let site = Site::embedded();
    let mut client = opened(&site, "Chicago.idf", BOX);
    let refusal = client.refused("run_simulation", json!({ "weather_file": "Chicago" }));
    assert_mentions(&refusal, &[CHICAGO, "list_weather_files"]);
    assert!(!refusal.to_string().contains(".idf"), "{refusal}");
}

#[test]
fn a_run_on_the_weather_that_its_model_names_warns_of_nothing() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", BOX);
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let run = client.simulate(json!({ "annual": true }));
    assert_eq!(client.about("extract_summary_metrics", &run)["warnings"], json!([]));
}

#[test]
fn a_file_can_be_sent_as_text() {
    let site = Site::embedded();
    let mut client = site.client();
    let sending = |file| json!({ "files": [and(json!({ "name": "pasted.idf" }), file)] });
    client.ok("store_files", sending(json!({ "text": BOX, "data": "" })));
    assert_eq!(client.ok("load_model", json!({ "file_path": "pasted.idf" }))["zone_count"], 1);
    for file in [json!({ "content": BOX }), json!({ "text": BOX, "data": "aGk=" })] {
        assert_mentions(client.refused("store_files", sending(file)), &["either text, or data"]);
    }
}

#[test]
fn the_differences_of_two_systems_begin_with_their_equipment() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_baseline_osm", json!({ "num_floors": 1, "ashrae_sys_num": "07" }));
    let zones = client.ok("list_thermal_zones", json!({}));
    let names = column(&zones["thermal_zones"], "name");
    client.ok("add_vrf_system", json!({ "thermal_zone_names": names }));
    let differences = client.ok("diff_models", json!({}));
    let shown = format!("{} {}", differences["changes"], differences["by_type"]);
    assert!(shown.contains("VariableRefrigerantFlow") && !shown.contains("OS:PortList"), "{shown}");
    let sizing = client.ok("diff_models", json!({ "object_type": "OS:Sizing:Zone" }));
    assert!(names.contains(&sizing["changes"][0]["refers_to"].as_str().unwrap()), "{sizing}");
}

#[test]
fn a_comparison_shows_each_type_of_change_and_a_failed_run_names_the_next_step() {
    let site = Site::embedded();
    let mut client = site.client();
    let schedules: String = (0..20).map(|n| format!("Schedule:Constant, S{n}, , 1;\n")).collect();
    let changed = format!("{BOX}{schedules}Material:NoMass, Felt, Rough, 1;\n");
    let runs = [("box.idf", BOX), ("changed.idf", &changed)]
        .map(|(name, text)| client.simulate(model(&site, name, text)));
    assert!(client.about("get_run_status", &runs[0])["next"].is_null());
    let both = json!({ "run_ids": [runs[0]["run_id"], runs[1]["run_id"]] });
    let changes = &client.ok("compare_runs", both)["retrofit"]["differences"]["model"]["changes"];
    assert_eq!(column(changes, "name")[..3], ["S0", "Felt", "S1"]);

    let misspelt = BOX.replace("Roof, Roof, Shell,", "Roof, Roof, Shel,");
    let failed = client.run(model(&site, "misspelt.idf", misspelt));
    assert_eq!(client.about("get_run_status", &failed)["next"], "diagnose_run");
}
