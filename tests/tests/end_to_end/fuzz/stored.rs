//! What the server and the engine have stored, read again after damage.

use std::fs;
use std::path::Path;

use super::damage::damaged_text;
use super::server::Target;
use super::{fuzz, seeded};
use crate::fixtures::*;

const RESULTS: &str = "extract_summary_metrics extract_end_use_breakdown extract_envelope_summary
    extract_zone_summary extract_hvac_sizing extract_component_sizing analyze_peak_loads
    list_simulation_reports list_output_variables diagnose_run run_qaqc_checks";
/// What the results tools parse or count on in the engine's SQLite file.
const COLUMNS: &str = "TabularData.Value\nTabularData.Value\nTabularData.Value\nTabularData.RowId
Strings.Value\nTime.Month\nTime.Day\nTime.Year\nTime.Hour\nTime.Interval\nTime.EnvironmentPeriodIndex
ReportData.Value\nReportData.TimeIndex\nReportDataDictionary.Units\nZoneSizes.PeakHrMin\nZones.FloorArea
";
const CELLS: usize = 60;

fn fuzz_file(target: &mut Target, path: &Path, cost: u64, read: impl Fn(&mut Target) -> bool) {
    let sample = fs::read(path).unwrap();
    fuzz(path.file_name().unwrap().to_str().unwrap(), cost, &[&sample], |bytes| {
        fs::write(path, bytes).unwrap();
        read(target)
    });
    fs::write(path, sample).unwrap();
}

/// Two days of a model with a system, its sizing and some series.
fn with_a_run() -> (Target, Value) {
    let mut target = Target::new(Site::embedded());
    let rooms = fs::read_to_string(repository("tests/data/two_rooms.idf")).unwrap();
    let more = "Output:Meter, Electricity:Facility, Hourly; Output:Variable, *, Nothing, Hourly;";
    let path = target.site.write("rooms.idf", rooms + more);
    let client = target.client();
    client.ok("load_model", json!({ "file_path": path }));
    client.ok(
        "set_run_period",
        json!({ "begin_month": 1, "begin_day": 1, "end_month": 1, "end_day": 2 }),
    );
    let run = client.simulate(json!({ "epw_path": CHICAGO, "wait_seconds": 0 }));
    (target, run)
}

fn read_series(target: &mut Target, run: &Value) -> bool {
    let meter = of(run, json!({ "variable_name": "Electricity:Facility" }));
    target.call("query_timeseries", and(meter.clone(), json!({ "aggregate": "day" })));
    target.call("query_timeseries", meter)
}

#[test]
fn a_runs_record_messages_and_indexes() {
    let (mut target, run) = with_a_run();
    let id = of(&run, json!({}));
    read_series(&mut target, &run);
    for (file, cost, tools) in [
        ("run_record.json", 20, "get_run_status get_run_artifacts extract_summary_metrics"),
        ("run/eplusout.err", 40, "extract_simulation_errors diagnose_run"),
        ("run/eplusout.rdd", 40, "list_output_variables"),
        (".index/tables", 20, "extract_zone_summary list_simulation_reports"),
    ] {
        fuzz_file(&mut target, &run_file(&run, file), cost, |it| it.call_each(tools, &id));
    }
    fuzz_file(&mut target, &run_file(&run, ".index/series"), 20, |it| read_series(it, &run));
}

/// What is damaged is the list of columns, which also seeds the damage to their cells. Damaged
/// bytes would try only SQLite.
#[test]
fn the_engines_tables_and_series() {
    let (mut target, run) = with_a_run();
    let path = run_file(&run, "run/eplusout.sql");
    let whole = fs::read(&path).unwrap();
    fuzz("sql", 100, &[COLUMNS], |bytes| {
        fs::remove_file(&path).unwrap();
        fs::write(&path, &whole).unwrap();
        let sql = rusqlite::Connection::open(&path).unwrap();
        sql.execute_batch("PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; BEGIN").unwrap();
        let mut random = seeded(bytes.iter().zip(1..).map(|(it, at)| u64::from(*it) * at).sum());
        let listed = bem_document::text(bytes);
        let columns = listed.lines().filter(|it| COLUMNS.lines().any(|known| known == *it));
        for (table, column) in columns.take(20).filter_map(|it| it.split_once('.')) {
            let rows =
                format!("SELECT rowid, CAST({column} AS TEXT) FROM {table} WHERE {column} != ''");
            let mut rows = sql.prepare(&rows).unwrap();
            let rows = rows.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
            let rows: Vec<(i64, String)> = rows.flatten().collect();
            // Only some columns, as one fault that is always refused would hide the rest.
            let count = if random.u8(..4) == 0 { CELLS.min(rows.len() / 8 + 1) } else { 0 };
            for (row, value) in random.choose_multiple(rows, count) {
                let change =
                    format!("UPDATE OR IGNORE {table} SET {column} = ? WHERE rowid = {row}");
                sql.execute(&change, [damaged_text(&mut random, &value)]).unwrap();
            }
        }
        sql.execute_batch("COMMIT").unwrap();
        read_series(&mut target, &run) | target.call_each(RESULTS, &of(&run, json!({})))
    });
}

#[test]
fn a_models_journal() {
    let mut target = Target::new(Site::embedded());
    let first = "Version, 25.2;\nZone, Room;\n";
    let hash = bem_jobs::BlobId::of(first.as_bytes());
    target.site.write(&format!("../runs/.models-1/{hash}.document"), first);
    let (journal, mut count) = (fs::read(repository("tests/data/model_1.journal")).unwrap(), 0);
    fuzz("journal", 10, &[journal], |bytes| {
        count += 1;
        let handle = format!("m-{count:010}");
        let path = target.site.write(&format!("../runs/.models-1/{handle}.journal"), bytes);
        target.call("list_models", json!({}));
        let model = json!({ "model": handle });
        let is_read =
            target.call_each("open_model get_change_log undo_change validate_model", &model);
        for revision in [2, 0] {
            target.call("undo_change", and(model.clone(), json!({ "to_revision": revision })));
        }
        target.call("clear_session", and(model, json!({ "delete": true })));
        _ = fs::remove_file(path);
        is_read
    });
}

#[test]
fn a_studys_folder() {
    let (mut target, id) = (Target::new(Site::embedded()), "01a2e22b5e2e70b4b36e89414cd78a2f");
    let folder = target.site.copy(&repository("tests/data/study_1"), &format!("../runs/{id}"));
    let study = json!({ "study_id": id });
    for file in ["study.json", "setup.json", "variants.jsonl", "rows.jsonl", "series/1.json"] {
        fuzz_file(&mut target, &folder.join(file), 30, |target| {
            for more in [json!({}), json!({ "series": true })] {
                let export = json!({ "output_path": "table.csv", "overwrite": true });
                target.call("export_study", and(and(export, more), study.clone()));
            }
            target.call("run_study", and(study.clone(), json!({ "dry_run": true })));
            target.call("get_study", study.clone())
        });
    }
}
