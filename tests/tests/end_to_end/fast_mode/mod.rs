//! Runs that are cut into slices.

mod calendars;
mod guards;
mod jobs;
mod stitching;

use crate::fixtures::*;

/// The box with a window, and with so many metres of masonry inside its insulation.
fn box_of(masonry: f64) -> String {
    box_with("MediumRough, 0.1,", &format!("MediumRough, {masonry},"))
        + "Window, Pane, Glazing, South, , 1, 1, 1, 6, 1.5; Construction, Glazing, Glass;
        WindowMaterial:SimpleGlazingSystem, Glass, 2, 0.5;\n"
}

/// It forgets within a day.
fn light_box() -> String {
    box_of(0.02)
}

fn in_slices(arguments: &Value, slices: u32) -> Value {
    and(arguments.clone(), json!({ "mode": "fast", "slices": slices }))
}

/// The fast run and the exact one, in that order so that the cache answers neither.
fn both(client: &mut Client, arguments: &Value, slices: u32) -> [Value; 2] {
    [client.simulate(in_slices(arguments, slices)), client.simulate(arguments.clone())]
}

#[track_caller]
fn assert_stitched(run: &Value, slices: u32) {
    assert_eq!(run["fast_mode"]["slices"], slices, "{:#}", run["fast_mode"]);
}

fn site_energy(run: &Value) -> f64 {
    number(&run["results"]["total_site_energy_GJ"])
}

/// Each row of a query on a run's results file: its last column, and the others as text.
fn rows(run: &Value, query: &str) -> Vec<(String, String)> {
    let file = rusqlite::Connection::open(run_file(run, "run/eplusout.sql")).unwrap();
    let mut statement = file.prepare(query).unwrap();
    let count = statement.column_count();
    let rows = statement.query_map([], |row| {
        let mut texts: Vec<String> = (0..count)
            .map(|at| match row.get_ref_unwrap(at) {
                rusqlite::types::ValueRef::Text(text) => {
                    String::from_utf8_lossy(text).trim().into()
                }
                rusqlite::types::ValueRef::Real(number) => number.to_string(),
                other => format!("{other:?}"),
            })
            .collect();
        let last = texts.pop().unwrap();
        Ok((texts.join(" / "), last))
    });
    rows.unwrap().map(Result::unwrap).collect()
}

/// Both runs have the same series at the same moments, within a share of each value.
#[track_caller]
fn assert_same_series([fast, exact]: &[Value; 2], condition: &str, tolerance: f64) {
    let query = &format!("SELECT Name, KeyValue, ReportingFrequency, EnvironmentPeriodIndex, Year, Month, Day,
            Hour, Minute, Dst, DayType, Interval, SimulationDays, Value
        FROM ReportData JOIN Time USING (TimeIndex) JOIN ReportDataDictionary USING (ReportDataDictionaryIndex)
        WHERE {condition} ORDER BY 1, 2, 3, ReportDataIndex");
    let (fast, exact) = (rows(fast, query), rows(exact, query));
    assert!(
        fast.len() == exact.len() && exact.len() > 100,
        "{} values for {}",
        fast.len(),
        exact.len()
    );
    for (fast, exact) in fast.iter().zip(&exact) {
        let [one, other] = [fast, exact].map(|(_, value)| value.parse::<f64>().unwrap());
        let is_near = (one - other).abs() <= tolerance * other.abs() + 1e-3;
        assert!(fast.0 == exact.0 && is_near, "{fast:?} is not {exact:?}");
    }
}
