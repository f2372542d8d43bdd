//! Public models. The long annual comparisons are the `validate` program's.

use std::fs;

use bem_document::{Document, Format, Version};
use bem_simulation::{dangling_references, osm_outline};

use crate::fixtures::*;

fn site() -> Site {
    Site::embedded().with("OSMCP_ALLOWED_ROOTS", corpus("").display())
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn two_models_match_their_published_results() {
    let mut cases = official::cases();
    cases.retain(|case| ["ashrae140_case600", "schedule_file"].contains(&case.name.as_str()));
    assert_eq!(cases.len(), 2);
    for comparison in cases.iter().flat_map(official::Case::compare) {
        assert!(comparison.holds(), "{comparison}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn every_model_is_read_and_written_back_byte_for_byte() {
    let engines = engines();
    let paths = ["osm", "idf"].into_iter().flat_map(|folder| fs::read_dir(corpus(folder)).unwrap());
    let mut count = 0;
    for path in paths.map(|entry| entry.unwrap().path()) {
        let Some(format) = Format::of(&path) else { continue };
        let bytes = fs::read(&path).unwrap();
        let version =
            Version::parse(&Version::stated_in(&bytes, format).unwrap().unwrap()).unwrap();
        let schema = engines.schema(version, &|_| {}).ok().filter(|_| format != Format::Osm);
        let model =
            Document::parse(bytes.clone(), format, schema.unwrap_or_else(osm_outline)).unwrap();
        assert!(model.to_bytes().unwrap() == bytes, "{}", path.display());
        assert!(
            format != Format::Osm || dangling_references(&model).is_empty(),
            "{}",
            path.display()
        );
        count += 1;
    }
    assert!(count >= 35);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn an_old_osm_is_upgraded_and_one_cut_between_objects_is_refused() {
    let site = site();
    let mut client = site.client();
    let model = corpus("osm/SEB4_baseboard.osm");
    let run = client.simulate(json!({ "osm_path": model, "design_day": true }));
    assert_mentions(&run["provenance"]["weather"]["path"], &["SEB4_baseboard/files/SRRL_"]);
    assert_mentions(&client.about("get_run_logs", &run)["text"], &["Upgraded the model"]);

    let text = fs::read_to_string(model).unwrap();
    let cut = text[..text.len() / 2].rfind("\nOS:").unwrap();
    let refusal = client.refused(
        "run_simulation",
        json!({ "osm_path": site.write("cut.osm", &text[..cut]), "design_day": true }),
    );
    assert_mentions(refusal, &["cut.osm", "truncated"]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_real_leap_year_has_8784_hours() {
    let site = site();
    let weather = corpus("weather/USA_IL_Chicago-OHare.Intl.AP.725300_AMY_2012_LeapYear.epw");
    let run = site.client().simulate(
        json!({ "model_path": site.write("box.idf", BOX), "epw_path": weather, "annual": true }),
    );
    assert_eq!(run["results"]["simulated"], "one year (8784 hours)");
}

/// Calls each tool that we share with openstudio-mcp, and looks for its parameters and reply keys.
#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_tools_have_the_interface_of_the_server_they_replace() {
    let peer: Value =
        serde_json::from_slice(&fs::read(corpus("../compat/openstudio-mcp.json")).unwrap())
            .unwrap();
    let site = site();
    let mut client = site.client();
    site.write("lighting.csv", hourly("1"));
    let simulation = json!({ "osm_path": site.write("box.osm", box_osm()), "epw_path": CHICAGO });
    let mut compared = 0;
    for tool in list(&client.request("tools/list", json!({}))["tools"]) {
        let (name, ours) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]["properties"]);
        let Some(parameters) = peer["tools"][name]["params"].as_object() else { continue };
        let mut arguments = json!({});
        for (key, theirs) in parameters {
            assert!(ours[key].is_object(), "{name} lacks {key}");
            assert!(
                key == "destination" || ours[key]["default"] == theirs["default"],
                "{name}.{key}"
            );
            arguments[key] = match key.as_str() {
                "run_id" => client.simulate(simulation.clone())["run_id"].take(),
                "file_path" => json!("box.osm"),
                "include_raw" => json!(true),
                _ => simulation.get(key).unwrap_or(&theirs["default"]).clone(),
            };
        }
        assert_has_shape(&client.ok(name, arguments), &peer["tools"][name]["response"], name);
        compared += 1;
    }
    assert_eq!(compared, 18);
}

fn assert_has_shape(value: &Value, shape: &Value, place: &str) {
    match shape {
        Value::Object(keys) if keys.contains_key("$or") => {
            assert_has_shape(value, &shape["$or"][0], place)
        }
        Value::Object(keys) => {
            for (key, shape) in keys.iter().filter(|(key, _)| *key != "*") {
                match value.get(key.trim_end_matches('?')) {
                    Some(value) => assert_has_shape(value, shape, &format!("{place}.{key}")),
                    None => assert!(key.ends_with('?'), "{place} lacks {key}"),
                }
            }
        }
        Value::Array(shapes) => {
            list(value).iter().for_each(|item| assert_has_shape(item, &shapes[0], place))
        }
        _ => {
            let is = |kind| match kind {
                "str" => value.is_string(),
                "int" => value.is_i64(),
                "num" => value.is_number(),
                "bool" => value.is_boolean(),
                _ => value.is_null(),
            };
            assert!(shape.as_str().unwrap().split('|').any(is), "{place} is {value}, not {shape}");
        }
    }
}
