//! System 7 on many zones, beside the bare SDK's own template.

use std::path::Path;

use bem_tests::{Site, program, with_sdk};
use serde_json::json;

use crate::models::{medians, over_stdio};
use crate::{Report, milliseconds};

const ROOMS: [&str; 5] =
    ["Core", "North Perimeter", "South Perimeter", "East Perimeter", "West Perimeter"];

pub fn measure(report: &mut Report) {
    let files = Site::embedded();
    files.client().ok("create_baseline_osm", json!({ "num_floors": 10, "out_dir": "." }));
    let office: &Path = &files.path("baseline_model.osm");
    let bare = medians(|| {
        let printed = with_sdk(&files, "bare_system_7.py", &[office]);
        vec![printed.lines().last().unwrap().parse().unwrap()]
    })[0];

    // The first call, and then one that takes the zones over from it.
    let [few, many] = [10, 100].map(|storeys: u32| {
        let zones = (1..=storeys)
            .flat_map(|storey| ROOMS.map(|room| format!("Story {storey} {room} Thermal Zone")));
        let system = json!({ "system_type": 7, "thermal_zone_names": zones.collect::<Vec<_>>() });
        let (office, add) = (
            ("create_baseline_osm", json!({ "num_floors": storeys }), 0.0),
            ("add_baseline_system", system, 0.0),
        );
        over_stdio(&program("bem-mcp"), &files.path("."), &[office, add.clone(), add])
    });

    let measured =
        format!("{}, SDK {}: {:.0}×", milliseconds(few[1]), milliseconds(bare), bare / few[1]);
    report.target(
        "add_baseline_system, system 7 on 50 zones",
        measured,
        "30×",
        bare / few[1] >= 30.0,
    );
    for (at, what) in [(1, "add_baseline_system"), (2, "The same in place of another")] {
        let measured = format!("{}, and {}", milliseconds(few[at]), milliseconds(many[at]));
        report.target(
            &format!("{what}, 50 and 500 zones"),
            measured,
            "at most 12×",
            many[at] <= 12.0 * few[at],
        );
    }
}
