//! Any of the engine's tabular reports.

use std::collections::BTreeSet;
use std::iter::once;

use bem_document::same_letters;
use bem_results::units::{System, shown_for};
use bem_results::{Cell, Heading, Sql, Table};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Units;
use super::listing::{REPLY_BYTES, Window, number_in};
use crate::call::Call;
use crate::failure::{Code, Failure, Result};
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{clipped, did_you_mean, fitting, merged};

/// List a run's tabular reports, or the tables of one, for query_simulation_table.
///
/// In short: List a run's tabular reports, or the tables of one.
///
/// Topics: which summary tables are available.
#[derive(Deserialize, JsonSchema)]
pub struct ListSimulationReports {
    /// Else the last.
    run_id: Option<String>,
    /// List this report's tables.
    report_name: Option<String>,
}

crate::register_tool!(ListSimulationReports);

impl Tool for ListSimulationReports {
    const NAME: &str = "list_simulation_reports";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id, move |_, sql, _| {
            let report = given(self.report_name);
            let unavailable = unavailable(sql, &report, &None)?;
            let headings =
                narrowed(sql.tables().iter().collect(), "report_name", &report, |heading| {
                    &heading.report
                })?;
            let names = headings
                .iter()
                .map(|heading| if report.is_some() { &heading.name } else { &heading.report });
            let mut reply = json!({ "result": names.collect::<BTreeSet<_>>() });
            let is_listed =
                |it: &&Heading| sql.tables().iter().any(|known| known.report == it.report);
            let lacking = unavailable.iter().filter(|it| report.is_some() || !is_listed(it));
            name_unavailable(
                &mut reply,
                lacking.map(|it| if report.is_some() { &it.name } else { &it.report }),
            );
            Ok(reply)
        })
        .await
    }
}

/// Read cells of any of a run's tabular reports.
///
/// Names ignore case.
///
/// Topics: cell, row, column, eplustbl, LEED summary, standard 62.1, equipment summary, utility
/// performance table.
#[derive(Deserialize, JsonSchema)]
pub struct QuerySimulationTable {
    /// As list_simulation_reports gives it.
    report_name: String,
    table_name: Option<String>,
    row_name: Option<String>,
    column_name: Option<String>,
    /// Only the report for this zone or loop.
    report_for: Option<String>,
    /// Give rows of values under tables, which is far shorter than single cells.
    ///
    /// In short: Rows, which are shorter.
    #[serde(default)]
    grid: bool,
    /// Else the last.
    run_id: Option<String>,
    #[serde(default)]
    units: Units,
    #[serde(flatten)]
    window: Window,
}

crate::register_tool!(QuerySimulationTable);

impl Tool for QuerySimulationTable {
    const NAME: &str = "query_simulation_table";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id.clone(), move |_, sql, _| self.reply(sql)).await
    }
}

impl QuerySimulationTable {
    fn reply(self, sql: &Sql) -> Result<Value> {
        let window = self.window;
        let (report, table) = (Some(self.report_name.clone()), given(self.table_name.clone()));
        let (unavailable, tables) = (unavailable(sql, &report, &table)?, self.tables(sql)?);
        let (listed, rest) = match self.grid {
            true => grids(&tables, self.units.system(), window),
            false => cells(&tables, self.units.system(), window),
        };
        let first = tables.first().map(|table| &table.heading);
        let table_name =
            first.filter(|_| given(self.table_name).is_some()).map(|heading| &heading.name);
        let mut about = json!({ "report_name": first.map(|heading| &heading.report), "table_name": table_name });
        name_unavailable(&mut about, unavailable.iter().map(|heading| &heading.name));
        Ok(merged(merged(about, listed), rest))
    }

    fn tables(&self, sql: &Sql) -> Result<Vec<Table>> {
        let [subject, table, row, column] =
            [&self.report_for, &self.table_name, &self.row_name, &self.column_name]
                .map(|name| given(name.clone()));
        let report = Some(self.report_name.clone());
        let headings =
            narrowed(sql.tables().iter().collect(), "report_name", &report, |heading| {
                &heading.report
            })?;
        let headings = narrowed(headings, "table_name", &table, |heading| &heading.name)?;
        narrowed(headings, "report_for", &subject, |heading| &heading.subject)?;
        let mut tables = sql.tables_where(|heading| {
            [(&report, &heading.report), (&table, &heading.name), (&subject, &heading.subject)]
                .iter()
                .all(|(wanted, name)| {
                    wanted.as_ref().is_none_or(|wanted| same_letters(wanted, name))
                })
        })?;
        if let Some(wanted) = row.as_deref().map(str::trim) {
            let names = || tables.iter().flat_map(|table| &table.rows).map(|row| &*row.name);
            // A zone may be named as a row of totals is, but for the case.
            let is_exact = names().any(|name| name == wanted);
            if !names().any(|name| name.eq_ignore_ascii_case(wanted)) {
                return Err(not_found("row_name", wanted, names().collect()));
            }
            let is_it = |name: &str| {
                if is_exact { name == wanted } else { name.eq_ignore_ascii_case(wanted) }
            };
            tables.iter_mut().for_each(|table| table.rows.retain(|row| is_it(&row.name)));
        }
        if let Some(wanted) = column.as_deref().map(str::trim) {
            let names = || tables.iter().flat_map(Table::columns);
            if !names().any(|name| name.eq_ignore_ascii_case(wanted)) {
                return Err(not_found("column_name", wanted, names().collect()));
            }
            let rows = tables.iter_mut().flat_map(|table| &mut table.rows);
            rows.for_each(|row| row.cells.retain(|cell| cell.column.eq_ignore_ascii_case(wanted)));
        }
        tables.retain(|table| !table.columns().is_empty());
        Ok(tables)
    }
}

/// The tables asked for that a fast run could not stitch. Fails if that is all of them.
fn unavailable(sql: &Sql, report: &Option<String>, table: &Option<String>) -> Result<Vec<Heading>> {
    let is_asked = |heading: &Heading| {
        [(report, &heading.report), (table, &heading.name)]
            .iter()
            .all(|(asked, name)| asked.as_ref().is_none_or(|asked| same_letters(asked, name)))
    };
    let mut lacking = sql.unavailable_tables()?;
    lacking.retain(is_asked);
    match lacking.first().filter(|_| !sql.tables().iter().any(is_asked)) {
        None => Ok(lacking),
        Some(first) => Err(Code::NotFound.because(format!(
            "{} is unavailable: this run was in fast mode, and it cannot be stitched from the slices. Run the model with mode=\"exact\" to get it.",
            if table.is_some() { &first.name } else { &first.report }
        ))),
    }
}

fn name_unavailable<'a>(reply: &mut Value, names: impl Iterator<Item = &'a String>) {
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    if !names.is_empty() {
        reply["unavailable_in_fast_mode"] = json!(fitting(&names, 2000));
    }
}

/// Those whose `part` is the one wanted, of which there must be some.
fn narrowed<'a>(
    mut headings: Vec<&'a Heading>,
    argument: &str,
    wanted: &Option<String>,
    part: fn(&Heading) -> &String,
) -> Result<Vec<&'a Heading>> {
    let Some(wanted) = wanted else { return Ok(headings) };
    if !headings.iter().any(|heading| same_letters(part(heading), wanted)) {
        return Err(not_found(
            argument,
            wanted,
            headings.iter().map(|heading| &**part(heading)).collect(),
        ));
    }
    headings.retain(|heading| same_letters(part(heading), wanted));
    Ok(headings)
}

fn not_found(argument: &str, wanted: &str, mut names: BTreeSet<&str>) -> Failure {
    names.remove("");
    Code::NotFound.because(format!(
        "The {argument} {:?} was not found.{} There are: {}.",
        clipped(wanted, 200),
        did_you_mean(wanted, &names),
        clipped(&Vec::from_iter(names).join(", "), 1200)
    ))
}

/// Its value as text, and its unit.
fn shown<'a>(row: &str, cell: &'a Cell, system: System) -> (String, &'a str) {
    let about = format!("{row} {}", cell.column);
    let unit = shown_for(&about, cell.si_unit(), system).unit;
    let converted = number_in(cell, &about, system).filter(|_| unit != cell.units);
    (converted.map_or_else(|| cell.value.clone(), |number| number.to_string()), unit)
}

fn cells(tables: &[Table], system: System, window: Window) -> (Value, Value) {
    let rows =
        tables.iter().flat_map(|table| table.rows.iter().map(move |row| (&table.heading, row)));
    let all: Vec<_> = rows
        .flat_map(|(heading, row)| row.cells.iter().map(move |cell| (heading, row, cell)))
        .collect();
    let listed = window.of(all.len(), REPLY_BYTES * 3 / 2, &mut |place| {
        let (heading, row, cell) = all[place];
        let (value, units) = shown(&row.name, cell, system);
        json!({
            "report_name": heading.report,
            "report_for": heading.subject,
            "table_name": heading.name,
            "row_name": row.name,
            "column_name": cell.column,
            "units": units,
            "value": value,
        })
    });
    let rest = window.rest(&[("rows", all.len(), listed.len())]);
    (merged(json!({ "row_count": listed.len() }), Value::from_iter([("rows", listed)])), rest)
}

/// A unit that is not its whole column's stands with each value.
fn grids(tables: &[Table], system: System, window: Window) -> (Value, Value) {
    let all: Vec<_> = (0..)
        .zip(tables)
        .flat_map(|(number, table)| table.rows.iter().map(move |row| (number, row)))
        .collect();
    let columns = |number: usize| &tables[number].rows[0];
    let listed = window.of(all.len(), REPLY_BYTES / 5, &mut |place| {
        let (number, row) = all[place];
        let values = row.cells.iter().zip(&columns(number).cells).map(|(cell, top)| {
            let (value, unit) = shown(&row.name, cell, system);
            let is_headed = value.is_empty() || unit == shown(&columns(number).name, top, system).1;
            if is_headed { value } else { format!("{value} [{unit}]") }
        });
        [row.name.clone()].into_iter().chain(values).collect()
    });
    let (count, rest) = (listed.len(), window.rest(&[("rows", all.len(), listed.len())]));
    let placed: Vec<_> =
        all.iter().skip(window.offset).map(|(number, _)| *number).zip(listed).collect();
    let grids = placed.chunk_by(|a, b| a.0 == b.0).map(|rows| {
        let (heading, top) = (&tables[rows[0].0].heading, columns(rows[0].0));
        let titles = top.cells.iter().map(|cell| match shown(&top.name, cell, system).1 {
            "" => cell.column.clone(),
            unit => format!("{} [{unit}]", cell.column),
        });
        json!({
            "report_for": heading.subject,
            "table_name": heading.name,
            "columns": once(String::new()).chain(titles).collect::<Value>(),
            "rows": rows.iter().map(|(_, row)| row).collect::<Vec<_>>(),
        })
    });
    (json!({ "row_count": count, "tables": grids.collect::<Value>() }), rest)
}
