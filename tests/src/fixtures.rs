//! Small models whose results are known, and shorthand.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{CHICAGO, Client, Site, eventually, example, web, with_sdk};

pub const BOX: &str = include_str!("../data/box.idf");
/// 1 kW for 8,760 hours, as the engine's table rounds it.
pub const LIGHTING_GJ: f64 = 31.54;

/// The box with one piece of its text replaced.
#[track_caller]
pub fn box_with(old: &str, new: &str) -> String {
    assert!(BOX.contains(old));
    BOX.replace(old, new)
}

pub fn box_lit_from(file: &str) -> String {
    box_with(
        "Schedule:Constant, Lighting, , 1;",
        &format!("Schedule:File, Lighting, , {file}, 1, 0;"),
    )
}

pub fn hourly(value: &str) -> String {
    format!("{value}\n").repeat(8760)
}

/// Takes minutes, for tests that end it early.
pub fn slow_box() -> String {
    let years: String =
        (0..100).map(|year| format!("RunPeriod, Y{year}, 1, 1, , 12, 31;\n")).collect();
    box_with("Timestep, 1;", "Timestep, 60;") + &years
}

/// Takes some seconds, for tests that act while it runs and then want its result.
pub fn unhurried_box() -> String {
    box_with("Timestep, 1;", "Timestep, 20;")
}

/// Made by the SDK. It needs `lighting.csv`.
pub fn box_osm() -> &'static str {
    static OSM: LazyLock<String> = LazyLock::new(|| {
        let site = Site::embedded();
        site.write("lighting.csv", hourly("1"));
        with_sdk(&site, "box_osm.py", &[]);
        fs::read_to_string(site.path("box.osm")).unwrap()
    });
    &OSM
}

/// An office with loads, thermostats and design days, but no HVAC.
pub fn two_zone_osm() -> &'static str {
    static OSM: LazyLock<String> = LazyLock::new(|| {
        let site = Site::embedded();
        with_sdk(&site, "two_zone_osm.py", &[]);
        fs::read_to_string(site.path("two_zones.osm")).unwrap()
    });
    &OSM
}

pub fn chicago() -> Vec<u8> {
    fs::read(example("weather").join(CHICAGO)).unwrap()
}

/// Writes a model, and gives the arguments that run it on Chicago's weather.
pub fn model(site: &Site, name: &str, contents: impl AsRef<[u8]>) -> Value {
    json!({ "model_path": site.write(name, contents), "epw_path": example("weather").join(CHICAGO) })
}

pub fn and(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

pub fn of(run: &Value, more: Value) -> Value {
    and(json!({ "run_id": run["run_id"] }), more)
}

pub fn run_file(run: &Value, name: &str) -> PathBuf {
    PathBuf::from(run["run_dir"].as_str().unwrap()).join(name)
}

pub fn lighting(client: &mut Client, run: &Value) -> f64 {
    let reply = client.ok("extract_end_use_breakdown", of(run, json!({ "units": "SI" })));
    let row = list(&reply["end_uses"]).iter().find(|row| row["name"] == "Interior Lighting");
    number(&row.unwrap()["Electricity"])
}

/// The run, once the engine has begun on its weather.
pub fn simulating(client: &mut Client, run: &Value) -> Value {
    eventually("the engine to simulate", || {
        let run = client.about("get_run_status", run)["run"].take();
        assert!(run["ended_at"].is_null(), "{run:#}");
        (run["phase"] == "simulating").then_some(run)
    })
}

/// Whether the process that a running run names has ended.
pub fn is_gone(run: &Value) -> bool {
    let status = fs::read_to_string(format!("/proc/{}/status", run["pid"].as_u64().unwrap()));
    !status.is_ok_and(|status| !status.contains("zombie"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    list(rows).iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!(
        (number(value) - expected).abs() <= tolerance,
        "{value} is not {expected} ± {tolerance}"
    );
}

#[track_caller]
pub fn assert_mentions(text: impl Display, words: &[&str]) {
    let text = text.to_string();
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

/// Uploads a file as this client's user, and returns the reply to the PUT.
pub fn upload(
    client: &mut Client,
    name: &str,
    contents: impl Into<reqwest::blocking::Body>,
) -> Value {
    let link = client.ok("request_upload", json!({ "filename": name }));
    let response = web().put(link["upload_url"].as_str().unwrap()).body(contents).send().unwrap();
    let status = json!({ "status": response.status().as_u16() });
    and(response.json().unwrap(), status)
}

/// Uploads a model, and gives the arguments that run it on Chicago's weather.
pub fn uploaded(client: &mut Client, name: &str, model: impl Into<String>) -> Value {
    json!({ "model_path": upload(client, name, model.into())["path"], "epw_path": CHICAGO })
}

/// The paths of all files in and below a folder.
pub fn files_under(folder: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path] }).collect()
}

/// A new connection, with this file as its model.
pub fn opened(site: &Site, name: &str, contents: impl AsRef<[u8]>) -> Client {
    let mut client = site.client();
    client.ok("load_model", json!({ "file_path": site.write(name, contents) }));
    client
}

/// The bytes of the current model, saved under this name.
pub fn saved(site: &Site, client: &mut Client, name: &str) -> Vec<u8> {
    client.ok("save_model", json!({ "file_path": name, "overwrite": true }));
    fs::read(site.path(name)).unwrap()
}

pub fn resource(client: &mut Client, uri: &str) -> Value {
    let read = client.request("resources/read", json!({ "uri": uri }));
    serde_json::from_str(read["contents"][0]["text"].as_str().unwrap()).unwrap()
}

/// Of a client's own server.
pub fn peak_memory_kb(client: &mut Client) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", client.pid())).unwrap();
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}
