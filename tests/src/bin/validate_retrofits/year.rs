//! A year before a retrofit and a year after it.

use bem_tests::retrofits::{apply, arguments, catalogue, some_zone};
use bem_tests::{CHICAGO, Client, Site, fingerprint};
use serde_json::{Value, json};

use crate::Options;
use crate::cases::{self, Case, Move};

/// A figure has moved if it differs by more than this share.
const NOISE: f64 = 0.002;
/// Figures that only the engine's tables have: a name, and the report, table, row and column.
const CELLS: [(&str, [&str; 4]); 2] = [
    (
        "Life-cycle cost",
        ["Life-Cycle Cost Report", "Present Value by Category", "Grand Total", "Present Value"],
    ),
    ("Energy cost", ["Economics Results Summary Report", "Annual Cost", "Cost", "Total"]),
];

/// Whether each wanted case passes. A retrofit without a case fails.
pub fn check_all(options: &Options, site: &Site, client: &mut Client) -> Vec<bool> {
    let (all, mut passed) = (cases::all(), Vec::new());
    for case in all.iter().filter(|case| options.wants(&format!("years {}", case.name()))) {
        if passed.is_empty() {
            println!("| Retrofit | Model | Before and after |\n|---|---|---|");
        }
        let years = years(case, options, site, client);
        let (words, faults) = judge(case, &years);
        println!("| `{}` | {} | {} |", case.measure, case.base.name, words.join("; "));
        faults.iter().for_each(|fault| println!("FAILS: {fault}"));
        passed.push(faults.is_empty());
    }
    for name in catalogue(client).into_iter().filter(|name| options.wants(&format!("years {name}")))
    {
        if all.iter().all(|case| case.measure != name) {
            println!("FAILS: {name} has no case");
            passed.push(false);
        }
    }
    passed
}

fn years(case: &Case, options: &Options, site: &Site, client: &mut Client) -> Value {
    let extension = (case.base.open)(client, site);
    let save = |client: &mut Client, name: &str| {
        let path = site.path(&format!("{name}.{extension}"));
        client.ok("save_model", json!({ "file_path": path, "overwrite": true }));
        path
    };
    let before = save(client, "before");
    let mut given = arguments(case.measure, &some_zone(client));
    given.as_object_mut().unwrap().extend(case.arguments.as_object().unwrap().clone());
    let reply = apply(client, case.measure, given);
    if reply["applied"] != true {
        return json!({ "error": reply });
    }
    let models = [before, save(client, "after")];
    let keys = models.each_ref().map(|model| fingerprint(model));
    let run = |client: &mut Client, at: usize| {
        client.run(json!({ "model_path": models[at], "epw_path": CHICAGO, "annual": true }))
    };
    let [before, mut after] = [0, 1].map(|at| {
        options.recorded(&keys[at], || {
            let run = run(client, at);
            figures(client, &run)
        })
    });
    if case.moves.iter().any(|(figure, _)| *figure == cases::COMPARED_LOAD) {
        let compared = options.recorded(&keys.concat(), || {
            let ids = [0, 1].map(|at| run(client, at)["run_id"].take());
            let reply = client.ok(
                "compare_runs",
                json!({ "baseline_run_id": ids[0], "retrofit_run_id": ids[1] }),
            );
            reply["retrofit"]["change"]["cooling_load_kBtu"].clone()
        });
        after[cases::COMPARED_LOAD] = compared["delta_pct"].clone();
    }
    let error = [&before, &after].into_iter().map(|year| &year["error"]).find(|it| !it.is_null());
    json!({ "error": error, "before": before, "after": after })
}

/// End uses in GJ, as `Heating` and as `Heating Natural Gas`, and some others.
fn figures(client: &mut Client, run: &Value) -> Value {
    if run["status"] != "success" {
        return json!({ "error": run["error"] });
    }
    let mut ask = |tool: &str, mut arguments: Value| {
        arguments["run_id"] = run["run_id"].clone();
        client.ok(tool, arguments)
    };
    let uses = ask("extract_end_use_breakdown", json!({ "units": "SI" }));
    let mut all = uses["totals"].clone();
    for row in uses["end_uses"].as_array().unwrap() {
        let name = row["name"].as_str().unwrap();
        let fuels =
            || row.as_object().unwrap().iter().filter_map(|(fuel, gj)| Some((fuel, gj.as_f64()?)));
        fuels().for_each(|(fuel, gj)| all[format!("{name} {fuel}")] = gj.into());
        all[name] = fuels().map(|(_, gj)| gj).sum::<f64>().into();
    }
    let summary = ask("extract_summary_metrics", json!({}));
    let metrics = &summary["metrics"];
    let site = metrics["total_site_energy"]["value"].as_f64().unwrap();
    all["Site"] = site.into();
    all["Generated"] = (site - metrics["net_site_energy_GJ"].as_f64().unwrap_or(site)).into();
    all["Unmet heating hours"] = metrics["unmet_hours_heating"].clone();
    all["Unmet cooling hours"] = metrics["unmet_hours_cooling"].clone();
    let errors = ask("extract_simulation_errors", json!({}));
    let severe =
        errors["causes"].as_array().unwrap().iter().filter(|it| it["severity"] == "severe");
    all["severe"] = severe.map(|cause| cause["message"].clone()).collect();

    let envelope = ask("extract_envelope_summary", json!({ "max_results": 0 }));
    let surfaces = envelope["opaque_exterior"].as_array().unwrap();
    for (name, tilt) in [("Roof R-value", 0.0), ("Wall R-value", 90.0)] {
        let u_factors = surfaces
            .iter()
            .filter(|it| it["tilt"] == tilt)
            .filter_map(|it| it["u_factor_with_film"].as_f64());
        all[name] = u_factors.reduce(f64::max).map(|worst| 5.678_263 / worst).into();
    }
    let windows =
        envelope["by_construction"].as_array().unwrap().iter().filter(|it| it["kind"] == "window");
    if let Some(most) = windows.max_by_key(|it| it["count"].as_u64()) {
        (all["Window U-factor"], all["SHGC"]) = (most["u_factor"].clone(), most["shgc"].clone());
    }
    let sql = rusqlite::Connection::open(summary["paths"]["sql"].as_str().unwrap()).unwrap();
    let query = "SELECT CAST(Value AS REAL) FROM TabularDataWithStrings \
                 WHERE ReportName = ?1 AND TableName = ?2 AND RowName = ?3 AND ColumnName = ?4";
    for (name, place) in CELLS {
        all[name] = sql.query_row(query, place, |row| row.get::<_, f64>(0)).ok().into();
    }
    all
}

/// Each figure in words, and what is wrong.
fn judge(case: &Case, years: &Value) -> (Vec<String>, Vec<String>) {
    if !years["error"].is_null() {
        return (Vec::new(), vec![years["error"].to_string()]);
    }
    let (mut words, mut faults) = (Vec::new(), Vec::new());
    for (figure, wanted) in &case.moves {
        let [before, after] =
            ["before", "after"].map(|year| years[year][figure].as_f64().unwrap_or(0.0));
        let (holds, aim) = match *wanted {
            Move::Down => (after < before - NOISE * before.abs(), String::new()),
            Move::Up => (after > before + NOISE * before.abs(), String::new()),
            Move::Same => {
                (before != 0.0 && (after - before).abs() <= NOISE * before.abs(), String::new())
            }
            Move::To(value, share) => {
                ((after - value).abs() <= share * value, format!(" (expected {})", short(value)))
            }
        };
        words.push(match *figure {
            cases::COMPARED_LOAD => format!("{figure} {after:+.0} %"),
            _ => format!("{figure} {} → {}{aim}", short(before), short(after)),
        });
        faults.extend((!holds).then(|| format!("{figure} should go {wanted:?}")));
    }
    let count = |year: &str| years[year]["severe"].as_array().unwrap().len();
    faults.extend((count("after") > count("before")).then(|| years["after"]["severe"].to_string()));
    (words, faults)
}

fn short(value: f64) -> String {
    let decimals =
        [100.0, 10.0].iter().filter(|limit| value.abs() < **limit && value != 0.0).count();
    format!("{value:.decimals$}")
}
