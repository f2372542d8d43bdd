//! Series read from results files that are made here, in ways that the engine's own seldom are.

use bem_results::units::{System, shown, tidy};
use bem_results::{Series, Span, Sql, Statistic, Step};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rusqlite::Connection;
use tempfile::TempDir;

/// A weather period, and `count` variables in watts.
fn results(count: usize, fill: impl FnOnce(&Connection)) -> TempDir {
    let folder = TempDir::new().unwrap();
    let db = Connection::open(folder.path().join("sql")).unwrap();
    db.execute_batch(&format!(
        "PRAGMA synchronous = OFF; BEGIN;
        CREATE TABLE Strings (StringIndex INTEGER PRIMARY KEY, Value);
        CREATE TABLE TabularData (TabularDataIndex INTEGER PRIMARY KEY, ReportNameIndex, ReportForStringIndex,
            TableNameIndex, RowNameIndex, ColumnNameIndex, UnitsIndex, RowId, ColumnId, Value);
        CREATE TABLE EnvironmentPeriods AS SELECT 1 EnvironmentPeriodIndex, 'YEAR' EnvironmentName, 3 EnvironmentType;
        CREATE TABLE Time (TimeIndex INTEGER PRIMARY KEY, Year, Month, Day, Hour, Minute, Interval,
            IntervalType DEFAULT -1, EnvironmentPeriodIndex DEFAULT 1, DayType, WarmupFlag);
        CREATE TABLE ReportData (ReportDataIndex INTEGER PRIMARY KEY, TimeIndex, ReportDataDictionaryIndex, Value REAL);
        CREATE TABLE ReportDataDictionary AS WITH RECURSIVE n (k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n LIMIT {count})
            SELECT k ReportDataDictionaryIndex, 'Rate' Name, 'KEY ' || k KeyValue, 'W' Units,
                'HVAC System Timestep' ReportingFrequency, 0 IsMeter, 'Avg' Type, NULL ScheduleName FROM n;"
    ))
    .unwrap();
    fill(&db);
    db.execute_batch("COMMIT").unwrap();
    folder
}

fn indexed(folder: &TempDir) -> Sql {
    Sql::open_indexed(&folder.path().join("sql"), &folder.path().join("index")).unwrap()
}

fn series(sql: &Sql, place: usize) -> Series {
    sql.series(&sql.variables().unwrap()[place], &Span::default()).unwrap()
}

const ADD_TIME: &str =
    "INSERT INTO Time (Year, Month, Day, Hour, Minute, Interval) VALUES (?, ?, ?, ?, ?, ?)";

#[test]
fn a_series_is_whole_when_the_index_is_written_in_several_parts() {
    // More values than wait in memory at once.
    let folder = results(1000, |db| {
        for minute in 1..=1440 {
            db.execute(ADD_TIME, (2021, 1, 1, minute / 60, minute % 60, 1)).unwrap();
        }
        let fill = "INSERT INTO ReportData SELECT NULL, TimeIndex, ReportDataDictionaryIndex,
            TimeIndex * 10000 + ReportDataDictionaryIndex FROM Time CROSS JOIN ReportDataDictionary";
        db.execute(fill, []).unwrap();
    });
    let sql = indexed(&folder);
    for place in [0, 101, 999] {
        let values = series(&sql, place).points.into_iter().map(|point| point.value);
        assert!(values.eq((1..=1440).map(|minute| (minute * 10_000 + place + 1) as f64)));
    }
}

#[test]
fn inch_pound_units_have_their_standard_factors() {
    for (si_unit, amount, expected) in [
        ("C", 20.0, (68.0, "F")),
        ("W", 1000.0, (3412.14, "Btu/h")),
        ("W/m2-K", 1.0, (0.17611, "Btu/h-ft2-F")),
        ("m3/s", 1.0, (2118.88, "ft3/min")),
        ("Pa", 101_325.0, (14.6959, "psi")),
        ("kg/m3", 1000.0, (62.428, "lb/ft3")),
        ("J", 1e9, (947.817, "kBtu")),
    ] {
        let conversion = shown(si_unit, System::Ip);
        assert_eq!((tidy(conversion.apply(amount)), conversion.unit), expected);
    }
    for (name, si_unit, expected) in [
        ("Cooling Tower Approach", "C", (18.0, "deltaF")),
        ("TOWER 1 Range", "C", (18.0, "deltaF")),
        ("Cooling Tower Outlet Temperature", "C", (50.0, "F")),
        ("Lighting", "W/m2", (0.92903, "W/ft2")),
    ] {
        let conversion = bem_results::units::shown_for(name, si_unit, System::Ip);
        assert_eq!((tidy(conversion.apply(10.0)), conversion.unit), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 40, ..ProptestConfig::default()
    })]

    #[test]
    fn a_rate_sums_to_the_same_energy_at_every_step(
        steps in prop::collection::vec((1..=60i32, -1e4..1e4f64), 1..200),
    ) {
        let (mut end, mut joules) = (0, 0.0);
        let folder = results(1, |db| {
            for &(length, watts) in &steps {
                // As in the engine, no step goes past the end of its hour.
                let length = length.min(60 - end % 60);
                let (day, minute) = (end / 1440, end % 1440 + length);
                (end, joules) = (end + length, joules + watts * f64::from(length) * 60.0);
                let (month, day) = if day == 0 { (1, 31) } else { (2, day) };
                db.execute(ADD_TIME, (2021, month, day, minute / 60, minute % 60, length)).unwrap();
                db.execute("INSERT INTO ReportData VALUES (NULL, last_insert_rowid(), 1, ?)", [watts]).unwrap();
            }
        });
        let rate = series(&indexed(&folder), 0);
        prop_assert_eq!(&rate, &series(&Sql::open(&folder.path().join("sql")).unwrap(), 0));
        for step in [Step::Hour, Step::Day, Step::Month, Step::Whole] {
            let sums = rate.aggregated(step, Some(Statistic::Sum)).unwrap();
            prop_assert!((sums.statistics().unwrap().sum.unwrap() - joules).abs() < 1e-3);
            prop_assert!(sums.points.windows(2).all(|pair| pair[0].time.end() == pair[1].time.start()));
        }
    }

    #[test]
    fn no_time_and_no_index_is_absurd_enough_for_a_panic(
        times in prop::collection::vec(prop::array::uniform7(prop_oneof![-1..30i64, Just(9999), any::<i64>()]), 1..30),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..6),
    ) {
        let folder = results(1, |db| {
            let add = "INSERT INTO Time (Year, Month, Day, Hour, Minute, Interval, IntervalType) VALUES (?, ?, ?, ?, ?, ?, ?)";
            times.iter().chain(&[[2021, 1, 1, 1, 0, 60, 1]]).for_each(|&time| _ = db.execute(add, time).unwrap());
            db.execute("INSERT INTO ReportData SELECT NULL, TimeIndex, 1, 5 FROM Time", []).unwrap();
        });
        prop_assert_eq!(series(&indexed(&folder), 0).points.last().unwrap().time.end(), "2021-01-01T01:00:00");
        let path = folder.path().join("index/series");
        let mut bytes = std::fs::read(&path).unwrap();
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        std::fs::write(path, bytes).unwrap();
        let sql = indexed(&folder);
        if let Ok(series) = sql.series(&sql.variables().unwrap()[0], &Span::default()) {
            let months = series.aggregated(Step::Month, None).unwrap();
            prop_assert!(months.points.iter().all(|point| point.time.start().contains('T')));
        }
    }
}
