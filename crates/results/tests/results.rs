use std::io::{BufReader, Read};

use bem_results::{EndUses, ErrorLog, Rating, Severity, Sql, Summary, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RECURRING: &str = r#"Program Version,EnergyPlus
   ** Warning ** CalcCoil: Coil "A 1" is cold at 3.5 C
   **   ~~~   ** Check it.
   ** Warning ** CalcCoil: Coil "B 2" is cold at -12 C
   ** Severe  ** Zone WEST did not converge
   *************  ** Warning ** Loop HOT is too hot continues
   *************  **   ~~~   **   This error occurred 1900000 total times;
   *************  **   ~~~   **   during Warmup 0 times;
   ************* EnergyPlus Warmup Error Summary. During Warmup: 0 Warning; 0 Severe Errors.
   ************* EnergyPlus Completed Successfully-- 1900002 Warning; 330 Severe Errors; Elapsed Time=00hr
"#;

fn log(text: &str) -> ErrorLog {
    ErrorLog::read(text.as_bytes()).unwrap()
}

/// A results file with the given cells, each `report|table|row|column|units|value`.
fn sql(cells: &[String]) -> (tempfile::NamedTempFile, Sql) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let db = rusqlite::Connection::open(file.path()).unwrap();
    db.execute_batch(
        "BEGIN; CREATE TABLE Strings (StringIndex INTEGER PRIMARY KEY, StringTypeIndex, Value, UNIQUE (StringTypeIndex, Value));
         CREATE TABLE TabularData (TabularDataIndex INTEGER PRIMARY KEY, ReportNameIndex, ReportForStringIndex,
            TableNameIndex, RowNameIndex, ColumnNameIndex, UnitsIndex, RowId, ColumnId, Value);",
    )
    .unwrap();
    let cells: Vec<Vec<&str>> = cells.iter().map(|cell| cell.split('|').collect()).collect();
    for table in cells.chunk_by(|a, b| a[..2] == b[..2]) {
        for parts in table {
            let intern = "INSERT INTO Strings VALUES (NULL, ?, ?) ON CONFLICT DO UPDATE SET Value = Value RETURNING StringIndex";
            let index = |kind: i32, part: usize| {
                db.query_row(intern, (kind, parts[part]), |row| row.get::<_, i64>(0)).unwrap()
            };
            let place = |part: usize| {
                table.iter().position(|cell| cell[part] == parts[part]).unwrap() as i64
            };
            let row = (
                index(1, 0),
                index(3, 1),
                index(4, 2),
                index(5, 3),
                index(6, 4),
                place(2),
                place(3),
                parts[5],
            );
            db.execute("INSERT INTO TabularData VALUES (NULL, ?1, ?1, ?, ?, ?, ?, ?, ?, ?)", row)
                .unwrap();
        }
    }
    db.execute_batch("COMMIT").unwrap();
    let sql = Sql::open(file.path()).unwrap();
    (file, sql)
}

fn annual(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|cell| format!("AnnualBuildingUtilityPerformanceSummary|{cell}")).collect()
}

fn summary(hours: u32, energy: &str) -> Result<Summary, bem_results::SqlError> {
    let mut cells = annual(&[
        &format!("Site and Source Energy|Total Site Energy|Total Energy|{energy}"),
        "Site and Source Energy|Net Site Energy|Total Energy|GJ|  27.00",
        "Building Area|Total Building Area|Area|m2|100",
        "Building Area|Net Conditioned Building Area|Area|m2|0",
        "Comfort and Setpoint Not Met Summary|Time Setpoint Not Met During Occupied Heating|Facility|Hours|2",
        "Comfort and Setpoint Not Met Summary|Time Setpoint Not Met During Occupied Cooling|Facility|Hours|3",
    ]);
    cells.push(format!(
        "InputVerificationandResultsSummary|General|Hours Simulated|Value|hrs|{hours}"
    ));
    cells.push("SystemSummary|Time Setpoint Not Met|FACILITY|During Heating|hr|7".into());
    cells.push("SystemSummary|Time Setpoint Not Met|Facility|During Heating|hr|9".into());
    Summary::read(&sql(&cells).1)
}

#[test]
fn messages_group_by_cause_and_recurring_ones_count() {
    let log = log(RECURRING);
    let causes: Vec<_> = log.causes.iter().map(|cause| (cause.severity, cause.count)).collect();
    assert_eq!(
        causes,
        [(Severity::Severe, 1), (Severity::Warning, 1_900_000), (Severity::Warning, 2)]
    );
    assert_eq!(log.causes[2].objects, ["A 1", "B 2"]);
    assert_eq!(log.tally(), "0 Fatal, 330 Severe, 1900002 Warnings");
}

#[test]
fn success_is_not_validity() {
    let (log, summary) = (log(RECURRING), summary(8760, "GJ|36").unwrap());
    assert!(log.succeeded());
    let verdict = Verdict::new(&log, Some(&summary), &[]);
    assert_eq!((verdict.rating, verdict.concerns.len()), (Rating::Suspect, 2));
    assert_eq!(Verdict::new(&ErrorLog::default(), Some(&summary), &[]).rating, Rating::Sound);
}

#[test]
fn a_fatal_line_fails_the_run_however_it_is_spaced() {
    for tag in ["**  Fatal  **", "** Fatal  **"] {
        let log =
            log(&format!("   ** Severe  ** No such coil\n   {tag} Errors found.\n{RECURRING}"));
        assert!(!log.succeeded());
        assert_eq!(
            log.fatal_cause().unwrap(),
            "EnergyPlus stopped: Errors found. Cause: No such coil"
        );
    }
}

#[test]
fn a_severe_error_is_not_blamed_for_a_stop_that_was_only_warned_of() {
    let cause = |fatal: &str| {
        let before = "   ** Severe  ** Mild air\n   ** Warning ** Node 3 has no setpoint\n";
        log(&format!("{before}   **  Fatal  ** {fatal}\n")).fatal_cause().unwrap()
    };
    assert_eq!(
        cause("A node lacks a setpoint."),
        "EnergyPlus stopped: A node lacks a setpoint. Just before, it warned: Node 3 has no setpoint Its last severe error: Mild air"
    );
    assert_eq!(cause("Errors found."), "EnergyPlus stopped: Errors found. Cause: Mild air");
}

#[test]
fn an_endless_line_and_control_codes_do_no_harm() {
    let start = &b"   ** Severe  ** \x1b[2J\xe9"[..];
    let endless = start
        .chain(std::io::repeat(b'x').take(50_000_000))
        .chain(&b"\n   ** Warning ** next\n"[..]);
    let log = ErrorLog::read(BufReader::new(endless)).unwrap();
    let message = &log.messages(Severity::Severe)[0];
    assert!(message.len() < 700 && message.starts_with("[2Jéx"), "{message}");
    assert_eq!(log.count(Severity::Warning), 1);
}

#[test]
fn each_cell_converts_by_its_own_unit() {
    for energy in ["GJ|36", "MJ|36000", "kWh|10000", "kBtu|34144.2"] {
        let summary = summary(8760, energy).unwrap();
        assert!((summary.eui().unwrap() - 360.0).abs() < 1e-9, "{energy}");
        assert_eq!((summary.net_eui(), summary.conditioned_eui()), (Some(270.0), None));
        assert_eq!(summary.unmet.unwrap().heating, Some(9.0));
    }
    for unusable in ["cord|36", "m3|36", "GJ|NaN"] {
        assert!(summary(8760, unusable).is_err(), "{unusable}");
    }
}

#[test]
fn only_a_whole_year_has_an_eui() {
    for (hours, has_eui) in [(0, false), (2208, false), (8760, true), (8784, true), (10_224, false)]
    {
        let summary = summary(hours, "GJ|36").unwrap();
        assert_eq!(
            (summary.eui().is_some(), summary.simulated.caveat().is_none()),
            (has_eui, has_eui)
        );
        assert_eq!(summary.energy.is_some(), hours > 0);
    }
}

#[test]
fn water_is_a_volume_and_district_water_is_energy() {
    let (_file, sql) = sql(&annual(&[
        "End Uses|Heating|District Heating Water|GJ|5",
        "End Uses|Cooling|District Heating Water|GJ|0.00",
        "End Uses||District Heating Water|GJ|",
        "End Uses|Total End Uses|District Heating Water|GJ|5",
        "End Uses|Heating|Water|m3|2",
    ]));
    let uses = EndUses::read(&sql).unwrap().uses;
    assert_eq!(uses.len(), 1);
    assert_eq!(
        (&uses[0].fuels_gj, uses[0].water_m3),
        (&vec![("District Heating Water".into(), 5.0)], 2.0)
    );
}

#[test]
fn a_corrupt_or_endless_database_is_an_error() {
    let corrupt = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&corrupt, "SQLite format 3\0".repeat(999)).unwrap();
    let (endless, _) = sql(&annual(&["a|b|c|d|e"]));
    let view =
        "DROP TABLE TabularData; CREATE VIEW TabularData AS WITH RECURSIVE t (TabularDataIndex,
        ReportNameIndex, ReportForStringIndex, TableNameIndex, RowId, ColumnId) AS
        (SELECT 0, 0, 0, 0, 0, 0 UNION ALL SELECT * FROM t) SELECT * FROM t";
    rusqlite::Connection::open(&endless).unwrap().execute_batch(view).unwrap();
    for file in [corrupt, endless] {
        let error = Sql::open(file.path()).and_then(|sql| Summary::read(&sql)).unwrap_err();
        assert!(error.to_string().contains("cannot be read"), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_message_is_counted_in_one_cause(
        lines in prop::collection::vec(("Warning|Severe |  Fatal |  ~~~  |Other", "[a-cA-C0-9\" *é]{0,12}"), 0..40),
    ) {
        let log = log(&lines.iter().map(|(tag, text)| format!("   ** {tag} ** {text}\n")).collect::<String>());
        for (severity, word) in [(Severity::Fatal, "Fatal"), (Severity::Severe, "Severe"), (Severity::Warning, "Warning")] {
            let written = lines.iter().filter(|(tag, _)| tag.trim() == word).count() as u64;
            let grouped = log.causes.iter().filter(|cause| cause.severity == severity).map(|cause| cause.count);
            prop_assert_eq!((log.count(severity), grouped.sum::<u64>()), (written, written));
        }
    }
}
