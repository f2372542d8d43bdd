//! What the views show is what the engine has.

use std::fs;

use super::{LOFT, simulated, view};
use crate::fixtures::*;

/// Of one key, from the engine's own file.
fn reported(run: &Value, name: &str, key: &str) -> Vec<f64> {
    let sql = rusqlite::Connection::open(run_file(run, "run/eplusout.sql")).unwrap();
    let query =
        "SELECT Value FROM ReportData JOIN ReportDataDictionary USING (ReportDataDictionaryIndex)
        WHERE Name = ? AND KeyValue = ? ORDER BY TimeIndex";
    let mut query = sql.prepare(query).unwrap();
    query.query_map([name, &key.to_uppercase()], |row| row.get(0)).unwrap().flatten().collect()
}

#[track_caller]
fn assert_all_near(shown: &Value, expected: &[f64], tolerance: f64) {
    assert_eq!(list(shown).len(), expected.len());
    for (at, (shown, expected)) in list(shown).iter().zip(expected).enumerate() {
        assert!((number(shown) - expected).abs() <= tolerance, "{shown} at {at}, not {expected}");
    }
}

/// The blocks of one kind in a section.
fn blocks<'a>(section: &'a Value, kind: &str) -> Vec<&'a Value> {
    list(&section["blocks"]).iter().filter_map(|block| block.get(kind)).collect()
}

#[test]
fn surfaces_schedules_and_series_are_the_engines() {
    let site = Site::embedded();
    let (mut client, run) = simulated(&site);

    let echo = fs::read_to_string(run_file(&run, "run/eplusout.eio")).unwrap();
    let surfaces = client.ok("view_geometry", json!({ "max_results": 0 }))["surfaces"].take();
    assert_eq!(list(&surfaces).len(), 20);
    for surface in list(&surfaces) {
        let name = surface["name"].as_str().unwrap().to_uppercase();
        let corners = list(&surface["vertices"]);
        // The engine names the second of two fins anew.
        let lines = echo.lines().filter(|line| line.contains(&format!(" Surface,{name}")));
        let is_it = |line: &str| {
            let numbers: Vec<f64> =
                line.rsplit(',').map_while(|it| it.trim().parse().ok()).collect();
            let is_among = |corner: &Value| {
                numbers.chunks_exact(3).any(|it| {
                    (0..3).all(|axis| (it[2 - axis] - number(&corner[axis])).abs() < 0.011)
                })
            };
            corners.iter().all(is_among)
        };
        assert!(
            lines.clone().any(is_it),
            "{surface} is not among {:#?}",
            lines.collect::<Vec<_>>()
        );
    }

    for name in [r#"<a href="x">Work</a>"#, "Terms", "Heating"] {
        let reply =
            client.ok("view_schedules", json!({ "name": name, "year": 2017, "max_values": 0 }));
        assert_all_near(
            &reply["schedules"][0]["values"],
            &reported(&run, "Schedule Value", name),
            1e-6,
        );
    }

    assert_eq!(client.ok("view_schedules", json!({}))["skipped"], json!([]));

    let (air, face) = ("Zone Mean Air Temperature", "Surface Outside Face Temperature");
    let hours = reported(&run, air, LOFT);
    let mut plot = |arguments: Value| {
        let reply = client
            .ok("plot_results", and(arguments, json!({ "variable_name": air, "key_value": LOFT })));
        blocks(&view(&mut client, &reply)["sections"][0], "chart")[0].clone()
    };
    let week = plot(
        json!({ "start_month": 1, "start_day": 2, "end_month": 1, "end_day": 8, "units": "IP" }),
    );
    let fahrenheit: Vec<_> = hours[24..192].iter().map(|celsius| celsius * 1.8 + 32.0).collect();
    let line = &week["plot"]["lines"]["lines"][0];
    assert_all_near(&line["y"], &fahrenheit, 1e-3);
    // 2 January 2017, 01:00.
    assert_eq!((&week["quantity"], number(&line["x"][0])), (&json!("°F"), 1_483_318_800.0));
    let peaks = plot(json!({ "aggregate": "day", "statistic": "peak", "end_month": 1 }));
    let mut highest: Vec<_> =
        hours[..744].chunks(24).map(|day| day.iter().copied().fold(f64::MIN, f64::max)).collect();
    // A step's last value is repeated at its end.
    highest.push(highest[30]);
    assert_all_near(&peaks["plot"]["lines"]["lines"][0]["y"], &highest, 1e-3);
    assert_eq!(peaks["quantity"], "°C: peak of the day");
    let map = &plot(json!({ "kind": "heat_map" }))["plot"]["heat_map"];
    let days = list(&map["order"]).iter().flat_map(|day| list(&map["days"][number(day) as usize]));
    assert_all_near(&days.cloned().collect(), &hours, 1e-3);

    let reply = client.ok("view_simulation_data", json!({ "variable_names": [face, air] }));
    let shown = view(&mut client, &reply);
    let scene = blocks(&shown["sections"][0], "scene")[0];
    for (overlay, surface, expected) in
        [(0, "West", &reported(&run, face, "West")), (1, "<b>Loft Wall</b>", &hours)]
    {
        let (overlay, at) = (
            &scene["overlays"][overlay],
            column(&scene["faces"], "name").iter().position(|it| *it == surface),
        );
        assert_all_near(
            &overlay["series"][number(&overlay["entries"][at.unwrap()]) as usize],
            expected,
            0.051,
        );
    }
}

#[test]
fn the_report_and_the_comparison_give_the_runs_energy() {
    let site = Site::embedded();
    let mut client = site.client();
    let full = client.simulate(model(&site, "box.idf", BOX));
    let half = client.simulate(model(&site, "half.idf", box_with("Area, , 10;", "Area, , 5;")));
    let in_ip_tables = format!("{BOX}OutputControl:Table:Style, HTML, InchPound;");
    let same = client.simulate(model(&site, "ip.idf", in_ip_tables));

    let reply = client.ok("plot_results", json!({ "run_ids": [full["run_id"], half["run_id"]] }));
    let shown = view(&mut client, &reply);
    let changes = &blocks(&shown["sections"][0], "chart")[1]["plot"]["bars"];
    let lights =
        list(&changes["categories"]).iter().position(|it| it == "Interior Lighting").unwrap();
    assert_near(&changes["series"][0]["values"][lights], -LIGHTING_GJ / 2.0, 0.01);

    // 1 kW of lights, always on, in 100 m2.
    for (run, units, energy, area, density) in [
        (&full, "SI", "31.5", "100", "Lighting (W/m²) 10"),
        (&same, "SI", "31.5", "100", "Lighting (W/m²) 10"),
        (&full, "IP", "29,894", "1,076", "Lighting (W/ft²) 0.929"),
    ] {
        let reply = client.ok("generate_results_report", of(run, json!({ "units": units })));
        let report = view(&mut client, &reply);
        let section =
            |title| list(&report["sections"]).iter().find(|it| it["title"] == title).unwrap();
        let uses = &blocks(section("Energy by end use"), "table")[0]["rows"];
        assert_eq!(list(uses).iter().find(|row| row[0] == "Interior Lighting").unwrap()[1], energy);
        let figures = blocks(section("Summary"), "figures")[0];
        assert!(figures[2]["value"].as_str().unwrap().starts_with(area), "{figures}");
        let zones = blocks(section("Zones"), "table")[0];
        let last = |cells: &Value| list(cells).last().unwrap().as_str().unwrap().to_owned();
        let stated = format!("{} {}", last(&zones["columns"]), last(&zones["rows"][0]));
        assert_eq!(stated.trim_end_matches(".0"), density);
        let january = &blocks(section("Electricity by month"), "chart")[0]["plot"]["bars"]["series"]
            [0]["values"][0];
        assert_near(january, 744.0, 0.01);
    }
}

#[test]
fn an_osms_shades_and_rules_are_the_sdks() {
    let site = Site::embedded();
    let expected: Value =
        serde_json::from_str(&with_sdk(&site, "placed_example.py", &[&site.path("example.osm")]))
            .unwrap();
    let mut client = site.client();
    client.ok("load_model", json!({ "file_path": "example.osm" }));
    let surfaces = client.ok("view_geometry", json!({ "max_results": 0 }))["surfaces"].take();
    assert_eq!(list(&surfaces).len(), expected[0].as_object().unwrap().len());
    let flat =
        |corners: &Value| list(corners).iter().flat_map(list).map(number).collect::<Vec<_>>();
    for surface in list(&surfaces) {
        let theirs = flat(&expected[0][surface["name"].as_str().unwrap()]);
        assert_all_near(&json!(flat(&surface["vertices"])), &theirs, 1e-3);
    }
    let reply = client.ok(
        "view_schedules",
        json!({ "name": "Medium Office Lighting Schedule", "max_values": 0 }),
    );
    let hours: Vec<_> = list(&expected[1]).iter().map(number).collect();
    assert_all_near(&reply["schedules"][0]["values"], &hours, 1e-6);
}

#[test]
fn listed_schedules_are_drawn_on_their_dates() {
    let site = Site::embedded();
    let rows: String = (0..17_520).map(|at| format!("x;0,{}\n", at * 7 % 97 + 1)).collect();
    site.write("use.csv", format!("Time;Use\n{rows}"));
    let filed = "Schedule:File, Filed, , use.csv, 2, 1, 8760, Semicolon, No, 30;
        Output:Variable, Filed, Schedule Value, Hourly;";
    let mut client = opened(&site, "box.idf", box_with("Timestep, 1;", "Timestep, 2;") + filed);
    let expected =
        reported(&client.simulate(json!({ "epw_path": CHICAGO })), "Schedule Value", "Filed");
    let hours = |client: &mut Client, name: &str, year: u16| {
        let arguments = json!({ "name": name, "year": year, "max_values": 0 });
        client.ok("view_schedules", arguments)["schedules"][0]["values"].take()
    };
    assert_all_near(&hours(&mut client, "Filed", 2017), &expected, 1e-6);
    let with_leap_day = [&expected[..59 * 24], &expected[58 * 24..]].concat();
    assert_all_near(&hours(&mut client, "Filed", 2024), &with_leap_day, 1e-6);

    let osm = "OS:Version, {00000000-0000-0000-0000-000000000001}, 3.11.0;
        OS:Schedule:FixedInterval, {00000000-0000-0000-0000-000000000002}, Fixed, , No, No, 90, 0, 1, 2, 4, 8;";
    let shown = hours(&mut opened(&site, "fixed.osm", osm), "Fixed", 2017);
    assert_all_near(&json!(list(&shown)[23..28]), &[0.0, 4.0, 6.0, 8.0, 0.0], 1e-9);
}
