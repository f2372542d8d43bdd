//! Areas, volumes, azimuths, and what belongs to what.

use std::path::Path;

use serde_json::{Value, json};

use crate::{Client, Site, with_sdk};

const TOLERANCE: f64 = 1e-6;
/// A space of the corpus that is open by 1.2 mm. From load to load the SDK gives it 1911.366 or
/// 1911.387 m3, as it meets the surfaces in another order, so it can be compared only so closely.
const UNSETTLED: (&str, &str, f64) = ("spaces \"DataCenter_basement_ZN_6\"", "volume_m3", 0.03);

pub fn compare(client: &mut Client, site: &Site, osm: &Path) -> Vec<String> {
    let facts: Value = serde_json::from_str(&with_sdk(site, "geometry_facts.py", &[osm])).unwrap();
    let mut differences = Vec::new();
    let mut check = |place: String, key: &str, ours: &Value, theirs: &Value| {
        let tolerance =
            if (&*place, key) == (UNSETTLED.0, UNSETTLED.1) { UNSETTLED.2 } else { TOLERANCE };
        if !agree(key, ours, theirs, tolerance) {
            differences.push(format!("{place}: {key} is {ours}, and the SDK's is {theirs}"));
        }
    };
    let open = open_spaces(client);
    for list in ["spaces", "thermal_zones", "surfaces", "subsurfaces"] {
        let detailed = Some(true).filter(|_| list != "subsurfaces");
        let mut reply =
            client.ok(&format!("list_{list}"), json!({ "max_results": 0, "detailed": detailed }));
        let theirs = facts[list].as_object().unwrap();
        check(list.into(), "count", &reply["count"], &theirs.len().into());
        for item in reply[list].as_array_mut().unwrap() {
            item["is_enclosed"] = (!open.contains(&item["name"])).into();
            for (key, value) in theirs[item["name"].as_str().unwrap()].as_object().unwrap() {
                check(format!("{list} {}", item["name"]), key, &item[key], value);
            }
        }
    }
    // That reply has three decimals.
    let area =
        &client.ok("get_zone_properties", json!({ "max_results": 1 }))["building_floor_area_m2"];
    let theirs = (facts["floor_area"].as_f64().unwrap() * 1e3).round() / 1e3;
    check("the building".into(), "floor_area", area, &theirs.into());
    differences
}

/// Every page of `check_model_integrity`.
pub fn issues(client: &mut Client) -> Vec<Value> {
    let mut all = Vec::new();
    loop {
        let mut reply = client.ok("check_model_integrity", json!({ "offset": all.len() }));
        all.append(reply["issues"].as_array_mut().unwrap());
        if reply["next_offset"].is_null() {
            return all;
        }
    }
}

fn open_spaces(client: &mut Client) -> Vec<Value> {
    let issues = issues(client).into_iter();
    let open =
        issues.filter(|it| it["check"] == "space_enclosure" && it["object_type"] == "OS:Space");
    open.map(|issue| issue["object_name"].clone()).collect()
}

fn agree(key: &str, ours: &Value, theirs: &Value, tolerance: f64) -> bool {
    match (ours.as_f64(), theirs.as_f64(), theirs.as_array()) {
        (Some(a), Some(b), _) if key == "azimuth_deg" => {
            ((a - b + 540.0) % 360.0 - 180.0).abs() <= tolerance
        }
        (Some(a), Some(b), _) => (a - b).abs() <= tolerance,
        (_, _, Some(any)) => any.contains(ours),
        _ => ours == theirs,
    }
}
