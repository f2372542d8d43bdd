//! Every retrofit on every model of the corpus: alone, and then all in turn. An OSM must then load
//! and translate in the SDK with no new complaint, and an IDF must still run its design days.

use std::fs;
use std::path::{Path, PathBuf};

use bem_document::{Format, Version};
use bem_jobs::BlobId;
use bem_tests::retrofits::{DESTRUCTIVE, apply, arguments, catalogue, prepare, some_zone};
use bem_tests::{CHICAGO, Client, Site, corpus, program, with_sdk};
use serde_json::{Value, json};

use crate::Options;

/// How a retrofit says that a model is not for it, if it refuses.
const NOT_FOR_IT: [&str; 2] = ["works on an OSM", "zone_name is required"];
/// The SDK keeps a tariff, but notes that it has no class for one. Our translation adds it.
const TARIFF_NOTICE: &str = "Creating GenericModelObject for IddObjectType 'OS_UtilityCost_";

/// Whether each wanted model passes.
pub fn check_all(options: &Options, site: &Site, client: &mut Client) -> Vec<bool> {
    let entries =
        ["osm", "idf"].into_iter().flat_map(|folder| fs::read_dir(corpus(folder)).unwrap());
    let mut models: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|it| can_be_loaded(it)).collect();
    models.sort_by_key(|model| (Format::of(model) != Some(Format::Osm), model.clone()));
    let (build, mut passed) = (BlobId::of(&fs::read(program("bem-mcp")).unwrap()), Vec::new());
    for model in models {
        let name = model.file_name().unwrap().to_string_lossy();
        if !options.wants(&format!("corpus {name}")) {
            continue;
        }
        let key = format!("{build} {name} {}", options.each);
        let result = options.recorded(&key, || check(&model, options, site, client));
        let faults = result["faults"].as_array().unwrap();
        println!(
            "{name}: {} apply, {} say that they do not",
            result["applied"], result["declined"]
        );
        faults.iter().for_each(|fault| println!("FAILS: {fault}"));
        passed.push(faults.is_empty());
    }
    passed
}

fn can_be_loaded(path: &Path) -> bool {
    let is_recent = |format| {
        let stated = Version::stated_in(&fs::read(path).unwrap(), format).ok().flatten();
        stated.and_then(|it| Version::parse(&it)) >= Some(Version::new(8, 9))
    };
    Format::of(path).is_some_and(|format| format == Format::Osm || is_recent(format))
}

fn check(model: &Path, options: &Options, site: &Site, client: &mut Client) -> Value {
    let is_osm = Format::of(model) == Some(Format::Osm);
    client.ok("clear_session", json!({}));
    client.ok("load_model", json!({ "file_path": model }));
    prepare(client, is_osm);
    let (zone, names) = (some_zone(client), catalogue(client));
    let (mut stages, mut faults, mut counts) = (Vec::new(), Vec::new(), [0, 0]);
    let mut keep = |client: &mut Client, stage: &str| {
        stages.push((
            stage.to_owned(),
            if is_osm { save(site, client, stage) } else { design_days(client) },
        ));
    };
    keep(client, "at first");
    for name in &names {
        let reply = apply(client, name, arguments(name, &zone));
        let says =
            |key: &str, words: &str| reply[key].as_str().is_some_and(|it| it.contains(words));
        if reply["applied"] == true {
            counts[0] += 1;
            if options.each {
                keep(client, name);
            }
            client.ok("undo_change", json!({}));
        } else if says("message", "applies to nothing")
            || NOT_FOR_IT.iter().any(|it| says("error", it))
        {
            counts[1] += 1;
        } else {
            faults.push(format!("{name}: {}", reply["error"]));
        }
    }
    for name in &names {
        if name == DESTRUCTIVE[0] {
            keep(client, "after all upgrades");
        }
        apply(client, name, arguments(name, &zone));
    }
    keep(client, "after all");
    let (stages, found): (Vec<_>, Vec<_>) = stages.into_iter().unzip();
    let complaints = if is_osm { complaints_of_the_sdk(site, &found) } else { found };
    let known = complaints[0].as_array().unwrap();
    for (stage, own) in stages.iter().zip(&complaints) {
        let is_a_notice = |it: &Value| it.as_str().is_some_and(|it| it.starts_with(TARIFF_NOTICE));
        let new =
            own.as_array().unwrap().iter().filter(|it| !known.contains(it) && !is_a_notice(it));
        faults.extend(new.take(3).map(|complaint| format!("{stage}: {complaint}")));
    }
    json!({ "applied": counts[0], "declined": counts[1], "faults": faults })
}

fn save(site: &Site, client: &mut Client, stage: &str) -> Value {
    let path: PathBuf = site.path(&format!("{stage}.osm"));
    client.ok("save_model", json!({ "file_path": path, "overwrite": true }));
    json!({ "file": path })
}

fn complaints_of_the_sdk(site: &Site, files: &[Value]) -> Vec<Value> {
    with_sdk(site, "sdk_oracle.py", &[&site.write("files.json", json!(files).to_string())]);
    let reports: Vec<Value> =
        serde_json::from_slice(&fs::read(site.path("reports.json")).unwrap()).unwrap();
    let both = |report: &Value| {
        ["load_warnings", "errors"]
            .iter()
            .flat_map(|key| report[key].as_array().unwrap().clone())
            .collect()
    };
    reports.iter().map(both).collect()
}

/// The engine's severe errors.
fn design_days(client: &mut Client) -> Value {
    let submitted =
        client.call("run_simulation", json!({ "epw_path": CHICAGO, "design_day": true }));
    if submitted["run_id"].is_null() {
        return json!([submitted["error"]]);
    }
    let run = client.wait(&submitted);
    let errors = client.call("extract_simulation_errors", json!({ "run_id": run["run_id"] }));
    let causes =
        errors["causes"].as_array().into_iter().flatten().filter(|it| it["severity"] != "warning");
    causes
        .map(|cause| cause["message"].clone())
        .chain(run.get("error").filter(|it| !it.is_null()).cloned())
        .collect()
}
