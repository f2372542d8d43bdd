//! The model tools: beside idfkit-mcp and the bare SDK, through each interface, and on a model ten
//! times as large.

use std::fs;
use std::path::{Path, PathBuf};

use bem_document::Format;
use bem_tests::{Client, Site, corpus, example, program, with_sdk};
use serde_json::{Value, json};

use crate::copies::{multiplied, parse};
use crate::start::{client_of, peer};
use crate::{Report, median, megabytes, milliseconds, timed};

const PROCESSES: usize = 5;

/// A tool, its arguments, and how many times faster than the peer it is to be.
pub type Step = (&'static str, Value, f64);

/// What a modeller might do, in order. It suits any IDF with this zone.
fn session(model: &Path, zone: &str) -> Vec<Step> {
    let spare = |name: &str| json!({ "object_type": "Schedule:Constant", "name": name, "fields": { "hourly_value": 1 } });
    vec![
        ("load_model", json!({ "file_path": model }), 10.0),
        ("check_model_integrity", json!({}), 10.0),
        ("get_zone_properties", json!({}), 10.0),
        ("validate_model", json!({}), 3.0),
        ("list_object_types", json!({}), 3.0),
        ("describe_object_type", json!({ "object_type": "People" }), 3.0),
        ("search_schema", json!({ "query": "economizer" }), 3.0),
        (
            "get_available_references",
            json!({ "object_type": "People", "field_name": "number_of_people_schedule_name" }),
            3.0,
        ),
        ("list_objects", json!({ "object_type": "BuildingSurface:Detailed" }), 3.0),
        ("search_objects", json!({ "query": "chiller" }), 3.0),
        ("add_object", spare("Spare"), 3.0),
        (
            "batch_add_objects",
            json!({ "objects": (0..100).map(|number| spare(&format!("Spare {number}"))).collect::<Value>() }),
            3.0,
        ),
        (
            "update_object",
            json!({ "object_type": "Zone", "name": zone, "fields": { "ceiling_height": 3.3 } }),
            3.0,
        ),
        (
            "rename_object",
            json!({ "object_type": "Zone", "old_name": zone, "new_name": "Renamed" }),
            3.0,
        ),
        (
            "duplicate_object",
            json!({ "object_type": "Schedule:Constant", "name": "Spare", "new_name": "Copy" }),
            3.0,
        ),
        ("remove_object", json!({ "object_type": "Schedule:Constant", "name": "Copy" }), 3.0),
        ("get_change_log", json!({}), 3.0),
        ("save_model", json!({ "file_path": "saved.idf", "overwrite": true }), 10.0),
    ]
}

fn seconds(client: &mut Client, (tool, arguments, _): &Step) -> f64 {
    let (result, seconds) =
        client.timed_request("tools/call", json!({ "name": tool, "arguments": arguments }));
    assert_ne!(result["isError"], true, "{tool}: {result}");
    seconds
}

/// The median of each column.
pub fn medians(sample: impl Fn() -> Vec<f64>) -> Vec<f64> {
    let samples: Vec<_> = (0..PROCESSES).map(|_| sample()).collect();
    (0..samples[0].len()).map(|column| median(samples.iter().map(|row| row[column]))).collect()
}

/// Each step's seconds in a fresh process, and then the peak megabytes.
pub fn over_stdio(server: &Path, readable: &Path, steps: &[Step]) -> Vec<f64> {
    medians(|| {
        let site = Site::embedded().with("OSMCP_ALLOWED_ROOTS", readable.display());
        let mut client = client_of(&site, server);
        client.request("tools/list", json!({}));
        let times: Vec<_> = steps.iter().map(|step| seconds(&mut client, step)).collect();
        [times, vec![megabytes(client.pid(), "VmHWM")]].concat()
    })
}

fn over_other_interfaces(readable: &Path, steps: &[Step]) -> [Vec<f64>; 2] {
    let site = || Site::embedded().with("OSMCP_ALLOWED_ROOTS", readable.display());
    let http = medians(|| {
        let site = site();
        let (token, server) = (site.token("ann"), site.server());
        let mut client = server.client(&token);
        steps.iter().map(|step| seconds(&mut client, step)).collect()
    });
    let command_line = medians(|| {
        let site = site();
        let call = |(tool, arguments, _): &Step| {
            assert!(site.cli(&["call", tool, &arguments.to_string()]).succeeded)
        };
        steps.iter().map(|step| timed(|| call(step)).1).collect()
    });
    [http, command_line]
}

pub fn measure(report: &mut Report) {
    let (files, ours) =
        (Site::embedded().with("OSMCP_ALLOWED_ROOTS", corpus("").display()), program("bem-mcp"));
    let folder = files.path(".");
    let small = files.copy(&example("model/RefBldgSmallOfficeNew2004_Chicago.idf"), "office.idf");
    let large = files.copy(&example("model/ASHRAE901_Hospital_STD2019_Denver.idf"), "hospital.idf");
    for (name, steps) in
        [("small office", session(&small, "Core_ZN")), ("hospital", session(&large, "Basement"))]
    {
        let [own, theirs] = [&ours, &peer()].map(|server| over_stdio(server, &folder, &steps));
        let [http, command_line] = over_other_interfaces(&folder, &steps);
        for (at, (tool, _, ratio)) in steps.iter().enumerate() {
            let [a, b, c, d] = [own[at], http[at], command_line[at], theirs[at]].map(milliseconds);
            let measured = format!(
                "stdio {a}, HTTP {b}, command line {c}; idfkit-mcp {d}: {:.1}×",
                theirs[at] / own[at]
            );
            // The targets are set for large models. On a small one, any call is to be 3 times faster.
            let ratio = if name == "hospital" { *ratio } else { 3.0 };
            report.target(
                &format!("{tool}, {name}"),
                measured,
                &format!("{ratio}×"),
                theirs[at] / own[at] >= ratio,
            );
        }
        let (own, theirs) = (own[steps.len()], theirs[steps.len()]);
        report.target(
            &format!("Peak memory, {name}"),
            format!("{own:.0} MB, idfkit-mcp {theirs:.0} MB"),
            "5× less",
            theirs / own >= 5.0,
        );
    }

    let mut client = files.client();
    client.ok("load_osm_model", json!({ "osm_path": corpus("osm/SystemD_baseline.osm") }));
    client.ok("save_osm_model", json!({ "osm_path": "system_d.osm" }));
    let osm = files.path("system_d.osm");
    let steps = [
        ("load_osm_model", json!({ "osm_path": osm }), 30.0),
        ("save_osm_model", json!({ "osm_path": "saved.osm" }), 30.0),
    ];
    let (own, [http, command_line]) =
        (over_stdio(&ours, &folder, &steps), over_other_interfaces(&folder, &steps));
    let bare = medians(|| {
        let printed = with_sdk(&files, "bare_load_and_save.py", &[&osm, "bare.osm".as_ref()]);
        printed.lines().last().unwrap().split(' ').map(|number| number.parse().unwrap()).collect()
    });
    for (at, (tool, _, ratio)) in steps.iter().enumerate() {
        let [a, b, c, d] = [own[at], http[at], command_line[at], bare[at]].map(milliseconds);
        let measured =
            format!("stdio {a}, HTTP {b}, command line {c}; SDK {d}: {:.0}×", bare[at] / own[at]);
        report.target(tool, measured, &format!("{ratio}×"), bare[at] / own[at] >= *ratio);
    }
    report.target(
        "Peak memory, OSM",
        format!("{:.0} MB, SDK {:.0} MB", own[2], bare[2]),
        "5× less",
        bare[2] / own[2] >= 5.0,
    );

    for (model, zone_type) in [(large, "Zone"), (osm, "OS:ThermalZone")] {
        let [once, tenfold] =
            [model.clone(), ten_times(&model)].map(|path| load_and_edit(&ours, &path, zone_type));
        let format = Format::of(&model).unwrap();
        let both = |at: usize| {
            format!("{}, ten times as large {}", milliseconds(once[at]), milliseconds(tenfold[at]))
        };
        report.target(
            &format!("Load an {format}"),
            both(0),
            "at most 12×",
            tenfold[0] <= 12.0 * once[0],
        );
        // A quarter is the noise of a call that takes a fraction of a millisecond.
        report.target(
            &format!("Add, set, rename, remove and undo in an {format}"),
            both(1),
            "no more",
            tenfold[1] <= 1.25 * once[1],
        );
        report.figure(
            &format!("Peak memory, {format}"),
            format!("{:.0} MB, ten times as large {:.0} MB", once[2], tenfold[2]),
        );
    }
}

/// The seconds of a load and of a round of edits, and the peak megabytes.
fn load_and_edit(server: &Path, model: &Path, zone_type: &str) -> Vec<f64> {
    let zone = |more: &str, value: Value| json!({ "object_type": zone_type, "name": "Added", more: value });
    let round = [
        ("add_object", zone("fields", json!({}))),
        ("update_object", zone("fields", json!({ "multiplier": 2 }))),
        (
            "rename_object",
            json!({ "object_type": zone_type, "old_name": "Added", "new_name": "Renamed" }),
        ),
        ("undo_change", json!({})),
        ("remove_object", zone("force", true.into())),
    ];
    let mut steps = vec![("load_model", json!({ "file_path": model }), 0.0)];
    steps.extend(
        round
            .iter()
            .cycle()
            .take(round.len() * 21)
            .map(|(tool, arguments)| (*tool, arguments.clone(), 0.0)),
    );
    let times = over_stdio(server, model.parent().unwrap(), &steps);
    let rounds = times[1..steps.len()].chunks(round.len()).map(|round| round.iter().sum());
    vec![times[0], median(rounds), times[steps.len()]]
}

fn ten_times(path: &Path) -> PathBuf {
    let format = Format::of(path).unwrap();
    let larger = path.with_file_name("tenfold").with_extension(format.extension());
    fs::write(&larger, multiplied(&parse(fs::read(path).unwrap(), format), 10)).unwrap();
    larger
}
