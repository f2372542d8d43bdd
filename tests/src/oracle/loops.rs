//! Loops and zone equipment: an OSM's against the SDK, and an IDF's against the engine.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::{Client, Site, with_sdk};

/// The facts of which the order says nothing.
const UNORDERED: [&str; 6] =
    ["air loops", "plant loops", ": zones", ": setpoints", "equipment", "parts of "];

type Facts = BTreeMap<String, Value>;

pub fn compare(client: &mut Client, site: &Site, osm: &Path) -> Vec<String> {
    differences(client, &with_sdk(site, "loop_facts.py", &[osm]), "the SDK")
}

/// Runs a file's design days, and makes it the current model.
pub fn compare_with_the_engine(client: &mut Client, site: &Site, idf: &Path) -> Vec<String> {
    let run = client.simulate(json!({ "model_path": idf, "design_day": true }));
    let folder = Path::new(run["run_dir"].as_str().unwrap()).join("run");
    client.ok("load_model", json!({ "file_path": idf }));
    differences(
        client,
        &with_sdk(site, "engine_loops.py", &[&folder.join("eplusout.sql")]),
        "the engine",
    )
}

fn differences(client: &mut Client, printed: &str, oracle: &str) -> Vec<String> {
    let theirs = comparable(serde_json::from_str(printed.lines().last().unwrap()).unwrap());
    let ours = comparable(facts(client));
    let differs = |(key, theirs): (&String, &Value)| {
        let ours = ours.get(key).unwrap_or(&Value::Null);
        (ours != theirs).then(|| format!("{key} is {ours}, and for {oracle} {theirs}"))
    };
    theirs.iter().filter_map(differs).collect()
}

/// The engine writes names in capitals.
fn comparable(facts: Facts) -> Facts {
    let mut facts: Facts = serde_json::from_str(&json!(facts).to_string().to_lowercase()).unwrap();
    for (key, value) in &mut facts {
        let Some(items) = value.as_array_mut() else { continue };
        let is_a_branch = |it: &Value| it.as_str().is_some_and(|it| it.starts_with('('));
        let is_unordered = UNORDERED.iter().any(|part| key.contains(part));
        for run in items.chunk_by_mut(|a, b| is_unordered || is_a_branch(a) && is_a_branch(b)) {
            run.sort_by_key(Value::to_string);
        }
    }
    facts
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn is_equipment(item: &&Value) -> bool {
    let type_name = text(&item["type"]).trim_start_matches("OS_");
    type_name != "Node" && !type_name.starts_with("Connector_")
}

fn names(components: &Value) -> Vec<&str> {
    items(components).filter(is_equipment).map(|it| text(&it["name"])).collect()
}

/// The first page of a reply, with the lists of all the others added to its own.
fn whole(client: &mut Client, tool: &str, mut arguments: Value, place: &str, list: &str) -> Value {
    let mut page = |offset: &Value| {
        arguments["offset"] = offset.clone();
        let mut reply = client.ok(tool, arguments.clone());
        assert!(reply.to_string().len() < 10_000, "{tool} with {arguments}");
        reply.pointer_mut(place).unwrap().take()
    };
    let mut first = page(&json!(0));
    let mut next = first["next_offset"].take();
    while !next.is_null() {
        let mut later = page(&next);
        first[list].as_array_mut().unwrap().append(later[list].as_array_mut().unwrap());
        next = later["next_offset"].take();
    }
    first
}

/// Every page of one loop. `kind` is `air` or `plant`.
pub fn details(client: &mut Client, kind: &str, name: &str) -> Value {
    let (tool, place) = (format!("get_{kind}_loop_details"), format!("/{kind}_loop"));
    let list = if kind == "air" { "demand_terminals" } else { "demand_components" };
    whole(client, &tool, json!({ format!("{kind}_loop_name"): name }), &place, list)
}

fn loops(client: &mut Client, kind: &str, facts: &mut Facts) -> Vec<Value> {
    let key = format!("{kind}_loops");
    let all = whole(client, &format!("list_{key}"), json!({}), "", &key);
    let names: Vec<_> = items(&all[&key]).map(|it| text(&it["name"])).collect();
    facts.insert(format!("{kind} loops"), json!(names));
    names.into_iter().map(|name| details(client, kind, name)).collect()
}

fn setpoints(details: &Value) -> Value {
    let managers = items(&details["setpoint_managers"]);
    managers.map(|it| format!("{} at {}", text(&it["name"]), text(&it["node"]))).collect()
}

/// Each parallel branch is one item, in brackets.
fn side(components: &Value) -> Value {
    let all: Vec<_> = items(components).filter(is_equipment).collect();
    let runs = all.chunk_by(|a, b| a["branch"].is_number() && a["branch"] == b["branch"]);
    let in_words = |run: &[&Value]| {
        let names = run.iter().map(|it| text(&it["name"])).collect::<Vec<_>>().join(" > ");
        if run[0]["branch"].is_number() { format!("({names})") } else { names }
    };
    runs.map(in_words).collect()
}

fn facts(client: &mut Client) -> Facts {
    let (mut facts, mut units) = (Facts::new(), Vec::new());
    for air_loop in loops(client, "air", &mut facts) {
        let mut note = |key: &str, value: Value| {
            facts.insert(format!("air loop {}: {key}", text(&air_loop["name"])), value)
        };
        let (outdoors, demand) = (&air_loop["outdoor_air_system"], &air_loop["demand_terminals"]);
        let (intake, relief) = (names(&outdoors["intake"]), names(&outdoors["relief"]));
        note("supply", json!(names(&air_loop["supply_components"])));
        note("count", air_loop["num_supply_components"].clone());
        note("zones", items(demand).map(|it| it["zone"].clone()).collect());
        note("economizer", outdoors["economizer_type"].clone());
        note("setpoints", setpoints(&air_loop));
        let only_in_relief = relief.iter().filter(|it| !intake.contains(it));
        note("outdoor air equipment", intake.iter().chain(only_in_relief).copied().collect());
        note("intake", json!(intake));
        note("relief", json!(relief));
        for way in items(demand) {
            let terminal = Some(&way["terminal_name"]).filter(|it| *it != "");
            let plenums = items(&way["supply_plenums"]).chain(items(&way["return_plenums"]));
            note(
                &format!("way to {}", text(&way["zone"])),
                terminal.into_iter().chain(plenums).cloned().collect(),
            );
            units.extend(terminal.cloned());
        }
        for it in items(&air_loop["supply_components"]).filter(is_equipment) {
            facts.insert(format!("parts of {}", text(&it["name"])), json!(names(&it["parts"])));
        }
    }
    for plant in loops(client, "plant", &mut facts) {
        let design = ["loop_type", "design_loop_exit_temp_c", "loop_design_delta_temp_c"];
        let own = [
            ("supply", side(&plant["supply_components"])),
            ("demand", side(&plant["demand_components"])),
            ("count", json!([plant["num_supply_components"], plant["num_demand_components"]])),
            ("setpoints", setpoints(&plant)),
            ("design", json!(design.map(|key| &plant[key]))),
        ];
        facts.extend(
            own.map(|(key, it)| (format!("plant loop {}: {key}", text(&plant["name"])), it)),
        );
    }
    let listed = client.ok("list_zone_hvac_equipment", json!({ "max_results": 0 }));
    let listed = &listed["zone_hvac_equipment"];
    let placed = |it: &Value| format!("{} in {}", text(&it["name"]), text(&it["thermal_zone"]));
    facts.insert("zone equipment".into(), items(listed).map(placed).collect());
    for name in units.iter().chain(items(listed).map(|it| &it["name"])) {
        let unit = client.ok("get_zone_hvac_details", json!({ "equipment_name": name }));
        facts.insert(format!("parts of {}", text(name)), json!(names(&unit["equipment"]["parts"])));
    }
    facts
}
