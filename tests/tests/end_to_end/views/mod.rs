//! Pages and pictures.

mod browser;
mod figures;
mod pages;
mod report;

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use tiny_skia::Pixmap;

use crate::fixtures::*;

const LOFT: &str = r#"</script><img src=x onerror=alert(1)><a href="x">Loft</a>"#;

/// A connection with the cottage open, and its run.
fn simulated(site: &Site) -> (Client, Value) {
    let mut client = opened(site, "cottage.idf", cottage());
    let run = client.simulate(json!({ "epw_path": CHICAGO, "name": "<a href=\"x\">First</a>" }));
    (client, run)
}

/// The data behind a reply's page.
fn view(client: &mut Client, reply: &Value) -> Value {
    resource(client, reply["view_uri"].as_str().unwrap())
}

/// The picture beside a reply, which is also the one in its file.
fn picture(client: &mut Client, tool: &str, arguments: Value) -> Pixmap {
    let result = client.request("tools/call", json!({ "name": tool, "arguments": arguments }));
    let (reply, image) = (&result["structuredContent"], &result["content"][1]);
    assert_eq!([&image["type"], &image["mimeType"]], ["image", "image/png"], "{reply}");
    let png = BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap();
    assert_eq!(png, fs::read(reply["image_path"].as_str().unwrap()).unwrap());
    assert!(reply.to_string().len() < 10_000 && png.len() < 400_000, "{tool}");
    Pixmap::decode_png(&png).unwrap()
}

#[test]
fn a_picture_shows_what_faces_the_camera_and_hides_the_rest() {
    let site = Site::embedded();
    let glazed = "WindowMaterial:SimpleGlazingSystem, Glass, 2, 0.4; Construction, Pane, Glass;
        FenestrationSurface:Detailed, Set Back, Window, Pane, South, , , , 1, 4, 1, 0.2, 2.5, 1, 0.2, 1, 6, 0.2, 1, 6, 0.2, 2.5;";
    let mut client = opened(&site, "box.idf", format!("{BOX}{glazed}"));
    let mut share_of_glass = |azimuth| {
        let seen =
            picture(&mut client, "view_model", json!({ "azimuth": azimuth, "elevation": 0 }));
        let count = |is: &dyn Fn(i32) -> bool| {
            seen.pixels().iter().filter(|it| is(i32::from(it.blue()) - i32::from(it.red()))).count()
        };
        let (glass, wall) = (count(&|blueness| blueness > 80), count(&|blueness| blueness < -60));
        glass as f64 / (glass + wall) as f64
    };
    // The window is 7.5 m2 of 30. From behind, only the legend has its colour.
    assert_near(&json!(share_of_glass(180)), 0.25, 0.02);
    assert!(share_of_glass(0) < 0.002);
}

#[test]
fn what_cannot_be_shown_is_named_with_the_next_step() {
    let site = Site::embedded();
    let mut client = site.client();
    assert_mentions(client.refused("view_model", json!({})), &["No model loaded"]);
    assert_mentions(client.refused("plot_results", json!({})), &["No simulation results"]);
    client.ok("new_model", json!({}));
    for tool in ["view_model", "view_geometry", "view_schedules", "view_hvac"] {
        assert!(client.ok(tool, json!({}))["image_path"].is_null(), "{tool}");
    }

    let faults = "Window, Lost, Shell, Nowhere, , 1, 1, 1, 1, 1; Wall:Exterior, Line, Shell, Room, , 0, 90, 0, 0, 0, 0, 3;
        Schedule:Compact, Garbled, , Through: 12/31, For: AllDays, Until: 24:00, high; Schedule:File, Filed, , a.csv, 1, 0;";
    let mut client = opened(&site, "faulty.idf", format!("{BOX}{faults}"));
    let reply = client.ok("view_geometry", json!({}));
    assert_eq!(column(&reply["unresolved"], "name"), ["Line", "Lost"]);
    assert_eq!(reply["unresolved"][1]["missingReference"], "Nowhere");
    let reply = client.ok("view_model", json!({ "geometry_diagnostics": true }));
    assert_mentions(&reply["findings"], &["Line"]);
    assert_mentions(
        &client.ok("view_schedules", json!({}))["skipped"],
        &["Filed", "a.csv", "not found", "Garbled", "high"],
    );

    let days = client.simulate(and(model(&site, "box.idf", BOX), json!({ "design_day": true })));
    let (mut client, _) = simulated(&site);
    let monthly = "InteriorLights:Electricity";
    for (tool, arguments, words) in [
        ("view_model", json!({ "storey": "3" }), &["not found", "Level 0 m, Level 3.50 m"][..]),
        ("view_schedules", json!({ "name": "Term" }), &["not found", "Terms"]),
        ("view_hvac", json!({ "loop_name": "Zone equipmnt" }), &["not found", "Zone equipment"]),
        (
            "plot_results",
            json!({ "variable_name": "Zone Mean Air Temp" }),
            &["Zone Mean Air Temperature"],
        ),
        ("plot_results", json!({ "kind": "heat_map" }), &["variable_name"]),
        ("plot_results", json!({ "kind": "heat_map", "variable_name": monthly }), &["hourly"]),
        ("plot_results", json!({ "kind": "comparison" }), &["two or more"]),
        ("plot_results", json!({ "kind": "end_uses", "start_month": 7 }), &["whole runs"]),
        ("view_simulation_data", json!({ "end_date": "02-30" }), &["no 30 February"]),
        ("plot_results", of(&days, json!({})), &["design days", "annual=true"]),
        ("view_simulation_data", json!({ "variable_names": [monthly] }), &["plot_results"]),
    ] {
        assert_mentions(client.refused(tool, arguments), words);
    }
    // The tables of a design-day run hold zeros, which a report must not pass on as energy.
    let report = client.about("generate_results_report", &days);
    assert!(
        report["eui"].is_null()
            && list(&report["sections_left_out"]).contains(&json!("Energy by end use"))
    );
    assert_mentions(&report["warnings"], &["design days only"]);
}

#[test]
fn a_view_is_its_makers_alone_and_is_cleaned_up() {
    let site = Site::embedded();
    let server = site.server();
    let [hers, his] = ["ann", "bob"].map(|name| site.token(name));
    let mut ann = server.client(&hers);
    let path = uploaded(&mut ann, "box.idf", BOX)["model_path"].take();
    ann.ok("load_model", json!({ "file_path": path }));
    let reply = ann.ok("view_hvac", json!({}));
    assert_eq!(ann.ok("view_hvac", json!({}))["report_path"], reply["report_path"]);
    let page = web().get(reply["download_url"].as_str().unwrap()).send().unwrap().text().unwrap();
    // With no chart, it carries no library.
    assert!(page.contains("IdealLoadsAirSystem") && page.len() < 50_000);

    let is_read = |token: &str, uri: &Value| {
        let read = json!({ "jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": { "uri": uri } });
        let answer = server.post(&read).bearer_auth(token).send().unwrap().text().unwrap();
        assert!(answer.contains("HVAC of Box") || answer.contains("was not found"), "{answer}");
        answer.contains("HVAC of Box")
    };
    let (uri, name) =
        (&reply["view_uri"], reply["run_dir"].as_str().unwrap().rsplit('/').next().unwrap());
    assert!(is_read(&hers, uri) && !is_read(&his, uri));
    assert!(!is_read(&his, &json!(format!("bem://views/0/../../ann/{name}"))));
    ann.ok("cleanup_runs", json!({ "older_than_days": 0, "dry_run": false }));
    assert!(!is_read(&hers, uri));
}

#[test]
fn only_the_newest_pages_are_kept_and_every_views_data() {
    let site = Site::embedded();
    let mut client = site.client();
    let replies: Vec<_> = (0..22)
        .map(|at| {
            site.write("empty.idf", format!("Version, 25.2; Building, Number {at};"));
            client.ok("load_model", json!({ "file_path": "empty.idf" }));
            client.ok("view_hvac", json!({}))
        })
        .collect();
    let is_there = |reply: &Value| fs::exists(reply["report_path"].as_str().unwrap()).unwrap();
    assert_eq!(replies.iter().filter(|it| is_there(it)).count(), 20);
    assert!(!is_there(&replies[0]) && is_there(&replies[21]));
    assert_eq!(view(&mut client, &replies[0])["title"], "HVAC of Number 0");
}

#[test]
fn the_command_line_names_the_picture_and_does_not_print_it() {
    let site = Site::embedded();
    site.write("box.idf", BOX);
    assert!(site.cli(&["call", "load_model", r#"{"file_path": "box.idf"}"#]).succeeded);
    let printed = site.cli(&["call", "view_model"]).stdout;
    let reply: Value = serde_json::from_str(&printed).unwrap();
    assert!(
        printed.len() < 2000 && Pixmap::load_png(reply["image_path"].as_str().unwrap()).is_ok()
    );
}
