//! Every built-in measure on an office of 50 zones, beside the SDK's time to load and save it. That
//! is less than the SDK takes for any measure, which must make its change too. Only for ideal air,
//! where that is much of the work, is the change timed as well.

use bem_tests::retrofits::{arguments, catalogue, prepare, some_zone};
use bem_tests::{Site, with_sdk};
use serde_json::json;

use crate::models::medians;
use crate::{Report, median, milliseconds};

const ROUNDS: usize = 9;
const TARGET: f64 = 30.0;

pub fn measure(report: &mut Report) {
    let site = Site::embedded();
    let mut client = site.client();
    client
        .ok("create_baseline_osm", json!({ "num_floors": 10, "wwr": 0.3, "ashrae_sys_num": "07" }));
    prepare(&mut client, true);
    let canopy = json!({ "shading_surface_type": "Building" });
    client.ok(
        "add_object",
        json!({ "object_type": "OS:ShadingSurfaceGroup", "name": "Canopies", "fields": canopy }),
    );
    let corners = [[0, 0, 3], [0, -3, 3], [20, -3, 3], [20, 0, 3]];
    let canopy = json!({ "shading_surface_group_name": "Canopies", "vertices": corners });
    client.ok(
        "add_object",
        json!({ "object_type": "OS:ShadingSurface", "name": "Canopy", "fields": canopy }),
    );
    client.ok("save_osm_model", json!({ "osm_path": "office.osm" }));
    let bare = medians(|| {
        let printed = with_sdk(
            &site,
            "bare_load_and_save.py",
            &["office.osm", "copy.osm"].map(AsRef::as_ref),
        );
        vec![printed.split_whitespace().take(2).map(|it| it.parse::<f64>().unwrap()).sum()]
    })[0];
    report.figure("Load and save 50 zones on the SDK", milliseconds(bare));

    let removal = medians(|| {
        let printed = with_sdk(&site, "bare_ideal_air.py", &["office.osm".as_ref()]);
        vec![printed.lines().last().unwrap().parse().unwrap()]
    })[0];
    report.figure("Replace its loops with ideal air on the SDK", milliseconds(removal));

    let zone = some_zone(&mut client);
    for name in catalogue(&mut client) {
        let bare = if name == "enable_ideal_air_loads" { bare + removal } else { bare };
        let mut is_applied = false;
        let round = |_| {
            let given = json!({ "measure_dir": name, "arguments": arguments(&name, &zone) });
            let (reply, seconds) = client.timed_request(
                "tools/call",
                json!({ "name": "apply_measure", "arguments": given }),
            );
            let reply = &reply["structuredContent"];
            assert_eq!(reply["ok"], true, "{reply}");
            is_applied = reply["applied"] == true;
            if is_applied {
                client.ok("undo_change", json!({}));
            }
            seconds
        };
        let ours = median((0..ROUNDS).map(round));
        let what = format!("  {name}{}", if is_applied { "" } else { " (no change)" });
        report.target(
            &what,
            format!("{}: {:.0}×", milliseconds(ours), bare / ours),
            "30×",
            bare / ours >= TARGET,
        );
    }
}
