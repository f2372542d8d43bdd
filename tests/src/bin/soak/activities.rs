//! What the users do. Each activity checks its results against figures that it works out itself,
//! and deletes what retention would spare.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use bem_tests::fixtures::{self, BOX, and, box_with, slow_box};
use bem_tests::{CHICAGO, PATIENCE};
use serde_json::{Value, json};

use crate::user::User;

const FLOOR_AREA: f64 = 100.0;
const METER: &str = "Electricity:Facility";

pub struct Activity {
    pub name: &'static str,
    pub weight: usize,
    pub act: fn(&mut User),
}

pub const ACTIVITIES: [Activity; 10] = [
    Activity { name: "edit and save an IDF", weight: 12, act: edit },
    Activity { name: "build and view an OSM", weight: 3, act: build },
    Activity { name: "run, repeat and read", weight: 10, act: run },
    Activity { name: "run in fast mode", weight: 1, act: run_fast },
    Activity { name: "run a faulty model", weight: 2, act: run_faulty },
    Activity { name: "cancel a run", weight: 3, act: cancel },
    Activity { name: "apply a measure", weight: 1, act: measure },
    Activity { name: "run or cancel a study", weight: 2, act: study },
    Activity { name: "import and total readings", weight: 6, act: meter },
    Activity { name: "hang up in mid-request", weight: 6, act: hang_up },
];

/// Makes all that a user and the server keep for good, so that it does not count as left over.
pub fn move_in(user: &mut User) {
    for (language, body) in [
        ("Ruby", "model.getBuilding.setNorthAxis(model.getBuilding.northAxis + 7)"),
        ("Python", "model.getBuilding().setNorthAxis(model.getBuilding().northAxis() + 7)"),
    ] {
        let name = format!("turn_in_{language}");
        let measure = json!({ "name": name, "description": "Turns it.", "language": language });
        user.ok("create_measure", and(measure, json!({ "run_body": body })));
    }
    [edit, meter, build, run_faulty, measure].iter().for_each(|act| act(user));
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    fixtures::assert_near(value, expected, 1e-4 * expected);
}

/// The box for the first days of January, with lights of its own, so that no other run is like it.
fn lit_box(user: &mut User, days: u32) -> (String, f64) {
    let watts = f64::from(user.random.u32(1_000_000..20_000_000)) / 1e6;
    let model = box_with("Watts/Area, , 10;", &format!("Watts/Area, , {watts};"));
    let model = if days < 365 { model.replace("12, 31,", &format!("1, {days},")) } else { model };
    (model + &format!("Output:Meter, {METER}, Hourly;"), watts)
}

fn to_run(user: &mut User, model: String) -> Value {
    json!({ "model_path": user.upload("box.idf", model), "epw_path": CHICAGO })
}

#[track_caller]
fn wait(user: &mut User, run: &Value, status: &str) -> Value {
    let patient = and(run.clone(), json!({ "wait_seconds": PATIENCE.as_secs() - 10 }));
    let ended = user.waiting("get_run_status", patient)["run"].take();
    assert!(ended["status"] == status, "not {status}: {ended}");
    ended
}

#[track_caller]
fn check_lighting(user: &mut User, run: &Value, watts: f64, days: u32) {
    let query = json!({ "variable_name": METER, "aggregate": "total", "units": "SI" });
    let reply = user.ok("query_timeseries", and(run.clone(), query));
    assert_near(&reply["data"][0]["value"], watts * FLOOR_AREA * 86_400.0 * f64::from(days));
}

/// Half are left to retention.
fn tidy(user: &mut User, runs: &[&Value]) {
    for run in runs {
        let id = run.as_object().unwrap().values().next();
        if user.random.bool() {
            user.ok("delete_run", json!({ "run_id": id }));
        }
    }
    user.ok("delete_upload", json!({ "name": "box.idf" }));
}

fn edit(user: &mut User) {
    let (model, watts) = lit_box(user, 2);
    let path = user.upload("box.idf", model);
    user.ok("load_model", json!({ "file_path": path }));
    let zones = user.random.usize(1..20);
    for zone in 0..zones {
        user.ok("add_object", json!({ "object_type": "Zone", "name": format!("Zone {zone}") }));
    }
    let doubled = json!({ "object_type": "Lights", "scale": { "watts_per_floor_area": 2 } });
    (0..3).for_each(|_| _ = user.ok("update_objects", doubled.clone()));
    user.ok("undo_change", json!({}));
    user.ok("validate_model", json!({}));
    user.ok("save_model", json!({}));
    user.ok("clear_session", json!({ "delete": true }));

    user.ok("load_model", json!({ "file_path": path }));
    assert_eq!(user.ok("list_objects", json!({ "object_type": "Zone" }))["total"], zones + 1);
    let lights = user.ok("get_object_fields", json!({ "object_type": "Lights" }));
    assert_near(&lights["properties"]["wattsperFloorArea"]["value"], 4.0 * watts);
    user.ok("clear_session", json!({ "delete": true }));
    assert!(user.download(json!({ "path": path })).starts_with(b"! One zone"));
    tidy(user, &[]);
}

fn build(user: &mut User) {
    let square_feet = user.random.u32(4_000..12_000);
    let bar = json!({ "total_bldg_floor_area": square_feet, "climate_zone": "5A" });
    user.ok("create_bar_building", bar);
    let building = user.ok("get_building_info", json!({}));
    assert_near(&building["building"]["floor_area_m2"], f64::from(square_feet) * 0.3048 * 0.3048);
    user.ok("check_model_integrity", json!({}));
    user.ok("view_geometry", json!({}));
    user.ok("clear_session", json!({ "delete": true }));
}

fn run(user: &mut User) {
    let days = user.random.u32(1..8);
    let (model, watts) = lit_box(user, days);
    let arguments = to_run(user, model);
    // The twin waits for the first, and is answered by a worker. The repeat never leaves the frontend.
    let [first, twin] = [(); 2].map(|()| user.submit("run_simulation", arguments.clone()));
    let ended = wait(user, &first, "success");
    wait(user, &twin, "success");
    let repeat = user.submit("run_simulation", arguments);
    if wait(user, &repeat, "success")["cached"] == true {
        user.shared.count("repeats answered from the cache");
    }
    for run in [&first, &twin, &repeat] {
        check_lighting(user, run, watts, days);
    }
    let readers =
        ["extract_summary_metrics", "extract_zone_summary", "diagnose_run", "get_run_logs"];
    readers.iter().for_each(|tool| _ = user.ok(tool, first.clone()));
    match user.random.u8(..6) {
        0 => _ = user.ok("plot_results", and(first.clone(), json!({ "variable_name": METER }))),
        1 => _ = user.ok("generate_results_report", first.clone()),
        2 => assert!(user.download(first.clone()).starts_with(b"PK")),
        _ => _ = user.ok("list_runs", json!({})),
    }
    assert_eq!(wait(user, &first, "success"), ended, "a result changed");
    tidy(user, &[&first, &twin, &repeat]);
}

fn run_fast(user: &mut User) {
    let (model, watts) = lit_box(user, 365);
    let arguments = and(to_run(user, model), json!({ "mode": "fast", "slices": 2 }));
    let run = user.submit("run_simulation", arguments);
    wait(user, &run, "success");
    check_lighting(user, &run, watts, 365);
    tidy(user, &[&run]);
}

/// The engine stops at a heating setpoint above the cooling one.
fn run_faulty(user: &mut User) {
    let model = lit_box(user, 1).0.replace("Heating, , 20", "Heating, , 30");
    let arguments = to_run(user, model);
    let run = user.submit("run_simulation", arguments);
    let error = wait(user, &run, "failed")["error"].to_string();
    assert!(error.contains("heating set-point higher"), "{error}");
    user.ok("diagnose_run", run.clone());
    tidy(user, &[&run]);
}

fn cancel(user: &mut User) {
    let arguments = to_run(user, slow_box());
    let run = user.submit("run_simulation", arguments);
    let seconds = user.random.f64();
    user.waiting("get_run_status", and(run.clone(), json!({ "wait_seconds": seconds })));
    user.ok("cancel_run", run.clone());
    wait(user, &run, "cancelled");
    tidy(user, &[&run]);
}

fn measure(user: &mut User) {
    user.ok("create_bar_building", json!({ "climate_zone": "5A" }));
    let name = user.random.choice(["turn_in_Ruby", "turn_in_Python"]);
    user.waiting("apply_measure", json!({ "measure_dir": name }));
    assert_near(&user.ok("get_building_info", json!({}))["building"]["north_axis_deg"], 7.0);
    user.ok("clear_session", json!({ "delete": true }));
}

fn study(user: &mut User) {
    let is_cancelled = user.random.u8(..3) == 0;
    let (samples, seed) = (if is_cancelled { 200 } else { 3 }, user.random.u32(..));
    // A variant that ends just as its study is cancelled stays in the cache until that expires.
    let keeps_runs = !is_cancelled && user.random.bool();
    let lights = json!({ "object_type": "Lights", "set": { "watts_per_floor_area": "$w" } });
    let design = json!({
        "period": "as_saved", "samples": samples, "seed": seed, "keep_runs": keeps_runs,
        "parameters": { "w": { "min": 1, "max": 9 } },
        "steps": [{ "tool": "update_objects", "arguments": lights }],
    });
    let (model, _) = lit_box(user, 1);
    let arguments = and(to_run(user, model), design);
    let study = user.submit("run_study", arguments);
    let wait = |seconds| and(study.clone(), json!({ "wait_seconds": seconds, "order": "variant" }));
    if is_cancelled {
        user.waiting("get_study", wait(1));
        user.ok("cancel_study", study.clone());
    }
    let ended = user.waiting("get_study", wait(PATIENCE.as_secs() - 10));
    let all = json!({ "total": samples + 1, "succeeded": samples + 1, "failed": 0, "left": 0 });
    assert!(
        if is_cancelled { ended["status"] == "cancelled" } else { ended["runs"] == all },
        "{ended}"
    );
    for row in ended["rows"].as_array().into_iter().flatten() {
        if let Some(watts) = row["w"].as_f64() {
            assert_near(&row["peak_electricity_kW"], watts * FLOOR_AREA / 1e3);
        }
    }
    tidy(user, &[&study]);
}

fn meter(user: &mut User) {
    let building = json!({ "building_id": "shop" });
    let about = json!({ "timezone": "America/Chicago", "meters": [{ "circuit": "main" }] });
    user.ok("register_building", and(building.clone(), about));
    let readings: Vec<u32> =
        (0..24 * user.random.u32(2..60)).map(|_| user.random.u32(1..99)).collect();
    let rows = (0u32..)
        .zip(&readings)
        .map(|(hour, kwh)| format!("{},{kwh}\n", 1_483_250_400 + 3600 * hour));
    let path = user.upload("shop.csv", format!("time,main kWh\n{}", rows.collect::<String>()));
    for inserted in [readings.len(), 0] {
        let import = user.ok("import_readings", and(building.clone(), json!({ "csv_path": path })));
        assert_eq!(import["inserted"], inserted);
    }
    let plot = json!({ "plot": user.random.u8(..8) == 0 });
    let summary = user.ok("get_energy_summary", and(building.clone(), plot));
    assert_near(&summary["consumption_kwh"], readings.iter().sum::<u32>().into());
    user.ok("delete_readings", building);
    user.ok("delete_upload", json!({ "name": "shop.csv" }));
}

/// Leaves a call, an upload or an event stream when it is half done.
fn hang_up(user: &mut User) {
    let link = user.ok("request_upload", json!({ "filename": "half.idf" }))["upload_url"].take();
    let (url, token) = (&user.shared.url, &user.token);
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "list_runs" } });
    let (target, body, missing) = match user.random.u8(..4) {
        0 => (format!("PUT {}", &link.as_str().unwrap()[url.len()..]), BOX.into(), 1000),
        1 => ("GET /sse".into(), String::new(), 0),
        2 => ("POST /mcp".into(), call.to_string(), 1000),
        _ => ("POST /mcp".into(), call.to_string(), 0),
    };
    let (host, length) = (url.trim_start_matches("http://"), body.len() + missing);
    let request = format!(
        "{target} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\n\
         Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
         Content-Length: {length}\r\n\r\n{body}"
    );
    let mut connection = TcpStream::connect(host).unwrap();
    connection.write_all(request.as_bytes()).unwrap();
    std::thread::sleep(Duration::from_millis(user.random.u64(..30)));
}
