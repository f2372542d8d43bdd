//! The engine's tables: all of them as it wrote them, or parts of one in the reader's units.

use bem_results::units::System;
use bem_results::{Cell, Row, Sql};
use serde_json::{Value, json};

use super::units::Unit;
use super::{Result, Run};
use crate::view::{Block, Section, Shown, Table, View};
use crate::words::counted;

/// The facts have the leading tables that fit in `reply_bytes`.
pub fn engine_tables(run: Run, mut reply_bytes: usize) -> Result<Shown> {
    let tables = run.sql.tables_where(|_| true)?;
    let (mut options, mut reports, mut replied) = (Vec::new(), Vec::new(), 0);
    let same_report = |a: &bem_results::Table, b: &bem_results::Table| {
        (&a.heading.report, &a.heading.subject) == (&b.heading.report, &b.heading.subject)
    };
    for report in tables.chunk_by(same_report) {
        let (heading, written) =
            (&report[0].heading, report.iter().map(as_written).collect::<Vec<_>>());
        let fitting = written.iter().map_while(|table| {
            let row = |row: &Vec<String>| json!({ "label": row[0], "values": row[1..] });
            let rows = (reply_bytes > 0).then(|| table.rows.iter().map(row).collect::<Value>())?;
            let json =
                json!({ "table_name": table.title, "columns": table.columns[1..], "rows": rows });
            reply_bytes = reply_bytes.saturating_sub(json.to_string().len());
            (reply_bytes > 0).then_some(json)
        });
        let fitting: Vec<_> = fitting.collect();
        if !fitting.is_empty() {
            replied += fitting.len();
            reports.push(json!({ "report_name": heading.report, "for_string": heading.subject, "tables": fitting }));
        }
        let title = match &*heading.subject {
            "" | "Entire Facility" => spaced(&heading.report),
            subject => format!("{}: {subject}", spaced(&heading.report)),
        };
        options.push(Section::new(title, written.into_iter().map(Block::Table).collect()));
    }
    let general = run.sql.table("InputVerificationandResultsSummary", "General")?;
    let stated = |row| general.row(row).map_or("", |row| row.text("Value"));
    let program = stated("Program Version and Build");
    let (version, timestamp) = program.split_once(", YMD=").unwrap_or((program, ""));
    let facts = json!({
        "building_name": building_name(run.sql)?,
        "environment": stated("RunPeriod"), "energyplus_version": version, "timestamp": timestamp,
        "report_count": options.len(), "table_count": tables.len(),
        "truncated": replied < tables.len(), "reports": reports,
    });
    let subtitle = format!(
        "{} in {}. {version}",
        counted(tables.len(), "table"),
        counted(options.len(), "report")
    );
    let block = match options.is_empty() {
        true => Block::Warning("This run has no tables.".into()),
        false => Block::Choice { label: "Report".into(), options, chosen: 0, has_search: true },
    };
    Ok(Shown {
        view: View::new(format!("Tables of {}", run.name), subtitle, vec![block]),
        picture: None,
        facts,
    })
}

/// Only the engine's echo of its input has it.
fn building_name(sql: &Sql) -> Result<String> {
    let table = sql.table("Initialization Summary", "Building Information")?;
    Ok(table.rows.first().map_or("", |row| row.text("Building Name")).into())
}

/// `EnvelopeSummary` as `Envelope Summary`.
fn spaced(name: &str) -> String {
    let (mut words, mut before) = (String::new(), ' ');
    for letter in name.chars() {
        words.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        words.push(letter);
        before = letter;
    }
    words
}

/// The unit that a column's filled cells share. `None` if they differ.
fn shared_unit<'a>(rows: &[&'a Row], column: usize, unit: fn(&Cell) -> &str) -> Option<&'a str> {
    let cells = || rows.iter().filter_map(|row| row.cells.get(column));
    let first = unit(cells().find(|cell| cell.si().is_some()).or(cells().next())?);
    cells().filter(|cell| cell.si().is_some()).all(|cell| unit(cell) == first).then_some(first)
}

fn as_written(table: &bem_results::Table) -> Table {
    let (rows, columns) = (table.rows.iter().collect::<Vec<_>>(), table.columns());
    let units: Vec<_> =
        (0..columns.len()).map(|at| shared_unit(&rows, at, |cell| &cell.units)).collect();
    let bracketed = |text: &str, unit: &str| match unit {
        "" => text.to_owned(),
        unit => format!("{text} [{unit}]"),
    };
    let line = |row: &&Row| {
        let cells = row.cells.iter().zip(&units).map(|(cell, shared)| match shared {
            None if !cell.value.is_empty() => bracketed(&cell.value, &cell.units),
            _ => cell.value.clone(),
        });
        [row.name.clone()].into_iter().chain(cells).collect()
    };
    let titles =
        columns.iter().zip(&units).map(|(title, unit)| bracketed(title, unit.unwrap_or("")));
    Table {
        title: table.heading.name.clone(),
        columns: [String::new()].into_iter().chain(titles).collect(),
        rows: rows.iter().map(line).collect(),
    }
}

/// Part of one of the engine's tables.
pub struct Excerpt {
    pub title: &'static str,
    /// The report and the table.
    pub source: (&'static str, &'static str),
    /// With `|` between them. None means all.
    pub columns: &'static str,
}

impl Excerpt {
    /// Without the rows and columns that hold only zeros and blanks. `None` if nothing is left.
    pub fn read(&self, sql: &Sql, system: System) -> Result<Option<Table>> {
        let (report, name) = self.source;
        let table = sql.table(report, name)?;
        let all = table.columns();
        let place = |wanted: &str| all.iter().position(|own| own.eq_ignore_ascii_case(wanted));
        let mut places: Vec<_> = match self.columns {
            "" => (0..all.len()).collect(),
            wanted => wanted.split('|').filter_map(place).collect(),
        };
        // The engine writes -999 or -99999 for what does not apply.
        let is_blank = |cell: &Cell| {
            ["", "-", "N/A", "unknown"].contains(&&*cell.value)
                || matches!(cell.value.parse(), Ok(-999.0 | -99999.0))
        };
        let says_something = |row: &Row, at: usize| {
            row.cells.get(at).is_some_and(|cell| !is_blank(cell) && cell.value.parse() != Ok(0.0))
        };
        let rows = table.rows.iter().filter(|row| !["", "None"].contains(&&*row.name));
        let rows: Vec<_> =
            rows.filter(|row| places.iter().any(|at| says_something(row, *at))).collect();
        // A peak that is rounded to zero, as water's is, still has its time.
        let values = || rows.iter().filter(|row| row.name != "Time of Peak");
        places.retain(|at| values().any(|row| says_something(row, *at)));

        let unit =
            |at: usize, si_unit: &str| Unit::of(&format!("{name} {}", all[at]), si_unit, system);
        let shared = |at: &usize| Some(unit(*at, shared_unit(&rows, *at, Cell::si_unit)?));
        let units: Vec<_> = places.iter().map(shared).collect();
        let text = |row: &Row, at: usize, shared: &Option<Unit>| {
            let Some(cell) = row.cells.get(at).filter(|cell| !is_blank(cell)) else {
                return String::new();
            };
            match (cell.si(), shared) {
                (Some((number, _)), Some(unit)) => unit.figure(number),
                (Some((number, si_unit)), None) => {
                    let own = unit(at, si_unit);
                    format!("{} {}", own.figure(number), own.name).trim_end().into()
                }
                (None, _) => cell.value.clone(),
            }
        };
        let line = |row: &&Row| {
            let cells = places.iter().zip(&units).map(|(at, shared)| text(row, *at, shared));
            [row.name.clone()].into_iter().chain(cells).collect()
        };
        let titles = places.iter().zip(&units).map(|(at, shared)| {
            let title = all[*at].trim_end_matches(" {TIMESTAMP}");
            shared.as_ref().map_or(title.into(), |unit| unit.titled(title))
        });
        Ok((!places.is_empty()).then(|| Table {
            title: self.title.into(),
            columns: [String::new()].into_iter().chain(titles).collect(),
            rows: rows.iter().map(line).collect(),
        }))
    }
}
