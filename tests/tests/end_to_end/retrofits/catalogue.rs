use std::fs;

use super::*;

/// A Ruby measure that sets every light to 8 W/m2, or reports the IDF's last one.
fn script(site: &Site, folder: &str, kind: &str, head: &str) {
    let body = match kind {
        "Model" => "subject.getLightsDefinitions.each { _1.setWattsperSpaceFloorArea(8) }",
        _ => {
            "runner.registerValue('density', subject.getObjectsByType('Lights'.to_IddObjectType)[0].getDouble(5).get)"
        }
    };
    let class = format!(
        "class Made < OpenStudio::Measure::{kind}Measure\ndef run(subject, runner, values)\nsuper\n{body}\nend\nend\n"
    );
    site.write(&format!("{folder}/measure.rb"), format!("{head}\n{class}"));
    let xml = format!(
        "<measure><display_name>Made</display_name><arguments><argument/></arguments><tags><tag>Electric Lighting.Lighting Equipment</tag></tags>
        <attributes><attribute><name>Measure Type</name><value>{kind}Measure</value></attribute></attributes></measure>"
    );
    site.write(&format!("{folder}/measure.xml"), xml);
}

fn with_libraries() -> Site {
    let site = Site::embedded();
    script(&site, "common/lib/measures/dim", "Model", "require 'csv'");
    script(&site, "common/lib/measures/add_ev_load", "Model", "");
    script(
        &site,
        "comstock/upgrade_dim",
        "Model",
        "require 'openstudio-standards'\n# require 'old'",
    );
    let [common, comstock] =
        ["common", "comstock"].map(|name| site.path(name).display().to_string());
    site.with("COMMON_MEASURES_DIR", common).with("COMSTOCK_MEASURES_DIR", comstock)
}

#[test]
fn the_lists_hold_ours_and_the_folders_and_any_entry_is_applied() {
    let site = with_libraries();
    let mut client = with_office(&site);
    let listed = client.ok("list_common_measures", json!({ "category": "Loads" }));
    let rows = list(&listed["measures"]);
    assert!(
        rows.iter().any(|row| row["name"] == "install_led_lighting" && row["built_in"] == true)
    );
    assert_eq!(
        rows[rows.len() - 1],
        json!({ "name": "dim", "category": "loads", "display_name": "Made", "num_arguments": 1 })
    );
    assert_mentions(&rows[rows.len() - 2]["measure_dir"], &["common/lib/measures/add_ev_load"]);
    let upgrades = client.ok("list_comstock_measures", json!({ "category": "upgrade" }));
    assert_eq!(
        list(&upgrades["measures"]).last().unwrap()["missing_gems"],
        json!(["openstudio-standards"])
    );
    assert!(client.ok("list_comstock_measures", json!({})).to_string().len() < 10_000);
    assert_mentions(
        client.refused("list_common_measures", json!({ "category": "roofs" })),
        &["envelope"],
    );

    let described = client.ok("list_measure_arguments", json!({ "measure_dir": "add_ev_load" }));
    assert_eq!(described["arguments"][0]["choices"], json!(["Min Delay", "Max Delay", "Midnight"]));
    assert_eq!(
        client.ok("apply_measure", json!({ "measure_dir": "dim" }))["changes"]["changed"],
        1
    );
}

#[test]
fn a_workflow_takes_built_in_steps_among_scripts() {
    let site = with_libraries();
    script(&site, "measures/look", "EnergyPlus", "");
    site.write("files/box.osm", box_osm());
    site.write("files/lighting.csv", hourly("1"));
    site.write("files/chicago.epw", chicago());
    let step =
        |name: &str, arguments: Value| json!({ "measure_dir_name": name, "arguments": arguments });
    let workflow = |steps: Value| {
        let osw = json!({ "seed_file": "box.osm", "weather_file": "chicago.epw", "steps": steps });
        json!({ "osw_path": site.write("flow.osw", osw.to_string()) })
    };
    let mut client = site.client();
    let mut run = |steps: Value| {
        let submitted = client.ok("run_osw", workflow(steps));
        let run = client.wait(&submitted);
        let osw: Value =
            serde_json::from_slice(&fs::read(run_file(&run, "out.osw")).unwrap()).unwrap();
        (run, list(&osw["steps"]).iter().map(|step| step["result"].clone()).collect::<Value>())
    };
    let halve = step("install_led_lighting", json!({ "reduction_percent": "50" }));
    let skipped = step("install_led_lighting", json!({ "__SKIP__": true }));
    let look = step("look", json!({}));
    let (ended, results) = run(json!([
        step("dim", json!({})),
        halve,
        step("add_pv_to_shading", json!({})),
        look,
        skipped,
        halve,
        look
    ]));
    assert_eq!(ended["status"], "success", "{ended:#}");
    assert_eq!(
        column(&results, "step_result"),
        ["Success", "Success", "NA", "Success", "Skip", "Success", "Success"]
    );
    assert_eq!([3, 6].map(|at| number(&results[at]["step_values"][0]["value"])), [4.0, 2.0]);
    assert_mentions(&results[1]["step_final_condition"], &["4 W/m2"]);

    let (ended, results) = run(json!([step("insulate_walls", json!({ "zones": ["Nowhere"] }))]));
    assert_mentions(&ended["error"], &["Step 1", "Nowhere", "not found"]);
    assert_eq!(results[0]["step_result"], "Fail");

    let faulty = json!([
        step("insulate_roofs", json!({ "r_value_ip": 0 })),
        look,
        step("enable_ideal_air_loads", json!({}))
    ]);
    assert_mentions(
        client.refused("validate_osw", workflow(faulty)),
        &["Step 1", "r_value_ip", "Step 3", "needs an OSM"],
    );
}
