//! What becomes of each of the first slice's tables. One that is not named here is unavailable, so
//! a table of a newer engine is never taken for the whole run's.

use std::ops::Range;

use bem_document::same_letters;
use bem_results::{Cell, Heading, Table, UNAVAILABLE};
use foldhash::HashSet;
use rusqlite::types::Value;
use rusqlite::{Connection, params, params_from_iter};

use super::{Simulated, figures, hours, monthly, peaks};
use crate::Obstacle;

pub(super) const ANNUAL: &str = "AnnualBuildingUtilityPerformanceSummary";
pub(super) const GAINS: &str = "SensibleHeatGainSummary";

/// Reports that come from the inputs and the sizing alone.
const FIXED_REPORTS: [&str; 15] = [
    "InputVerificationandResultsSummary",
    "InitializationSummary",
    "ComponentSizingSummary",
    "ComponentCostEconomicsSummary",
    "SurfaceShadowingSummary",
    "EnvelopeSummary",
    "EquipmentSummary",
    "ControlSummary",
    "HVACSizingSummary",
    "CoilSizingDetails",
    "HVACTopology",
    "Standard62.1Summary",
    "ZoneComponentLoadSummary",
    "AirLoopComponentLoadSummary",
    "FacilityComponentLoadSummary",
];
/// The same for single tables.
const FIXED_TABLES: [(&str, &str); 14] = [
    (ANNUAL, "Site to Source Energy Conversion Factors"),
    (ANNUAL, "Building Area"),
    (ANNUAL, "Setpoint Not Met Criteria"),
    ("ClimaticDataSummary", "SizingPeriod:DesignDay"),
    ("ClimaticDataSummary", "Weather Statistics File"),
    ("ObjectCountSummary", "Surfaces by Class"),
    ("ObjectCountSummary", "HVAC"),
    ("ShadingSummary", "Window Control"),
    ("LightingSummary", "Daylighting"),
    ("SystemSummary", "Economizer"),
    ("SystemSummary", "Demand Controlled Ventilation using Controller:MechanicalVentilation"),
    ("SystemSummary", "Thermostat Schedules"),
    ("LEEDsummary", "Schedules-Equivalent Full Load Hours (Schedule Type=Fraction)"),
    ("LEEDsummary", "Schedules-SetPoints (Schedule Type=Temperature)"),
];
const LIGHTING_IN_USE: [&str; 3] = ["Consumption", "Full Load Hours/Week", "Hours/Week > 1%"];

pub(super) enum Change {
    /// With the same rows and columns.
    Redone(Table),
    /// To the end of the file, where there is room for more rows.
    Moved(Table),
    Unavailable(Heading),
}

/// Each table that does not stay as it is, with where its cells are.
pub(super) fn redo(simulated: &Simulated) -> Result<Vec<(Range<i64>, Change)>, Obstacle> {
    let (first, mut changes) = (&simulated.results[0], Vec::new());
    let figures = figures::Figures::new(simulated)?;
    for (place, heading) in first.tables().iter().enumerate() {
        let is_of = |report| same_letters(&heading.report, report);
        let (table, moves) =
            (|| first.table_at(place), hours::GROWING_REPORTS.into_iter().any(is_of));
        let redone = if heading.is(FIXED_REPORTS[0], "General") {
            Some(with_hours(table()?, simulated.run.days.len()))
        } else if FIXED_REPORTS.into_iter().any(is_of)
            || FIXED_TABLES.iter().any(|(report, name)| heading.is(report, name))
        {
            // That report is moved, and its tables stay together.
            if !moves {
                continue;
            }
            Some(table()?)
        } else if hours::is_by_zone(heading) {
            hours::by_zone(simulated, table()?)?
        } else if hours::is_advisory(heading) {
            hours::advisory(simulated, table()?)
        } else if heading.is(ANNUAL, hours::COMFORT) {
            hours::of_the_facility(simulated, table()?)
        } else if is_of("LightingSummary") && heading.name.ends_with("terior Lighting") {
            Some(without_use(table()?))
        } else if is_of("DemandEndUseComponentsSummary") {
            Some(peaks::demand(simulated, table()?)?)
        } else if is_of(GAINS) && heading.name.starts_with("Peak") {
            Some(peaks::loads(simulated, table()?)?)
        } else if heading.name == monthly::TABLE {
            monthly::redo(simulated, table()?)?
        } else {
            figures.redo(heading)?
        };
        let change = match redone {
            None => Change::Unavailable(heading.clone()),
            Some(table) if moves => Change::Moved(table),
            Some(table) => Change::Redone(table),
        };
        changes.push((first.cells_of(place), change));
    }
    // Only one slice made the monthly tables of variables, to show which the run would have had.
    let known: HashSet<_> = first.tables().iter().map(|it| &*it.report).collect();
    let all = simulated.results[simulated.split.plan.lightest].tables().iter();
    let spared = all.filter(|it| it.name == monthly::TABLE && !known.contains(&*it.report));
    changes.extend(spared.map(|it| (0..0, Change::Unavailable(it.clone()))));
    Ok(changes)
}

fn with_hours(mut general: Table, days: usize) -> Table {
    let rows = general.rows.iter_mut().filter(|row| row.name == "Hours Simulated");
    rows.flat_map(|row| &mut row.cells).for_each(|cell| set(cell, 24.0 * days as f64));
    general
}

fn without_use(mut lighting: Table) -> Table {
    let cells = lighting.rows.iter_mut().flat_map(|row| &mut row.cells);
    let in_use = cells.filter(|it| LIGHTING_IN_USE.contains(&&*it.column) && !it.value.is_empty());
    in_use.for_each(|cell| cell.value = UNAVAILABLE.into());
    lighting
}

/// The places after the point, as the engine wrote the cell.
pub(super) fn decimals(cell: &Cell) -> Option<usize> {
    let (_, decimals) = cell.value.split_once('.')?;
    (!decimals.contains('E')).then_some(decimals.len())
}

/// Writes a figure that is in SI as the engine would: in the cell's own unit, and as finely.
pub(super) fn set(cell: &mut Cell, si: f64) {
    let (number, decimals) = (si / cell.si_per_unit() + 0.0, decimals(cell).unwrap_or(0).max(2));
    cell.value = match format!("{number:.6E}").split_once('E') {
        Some((digits, power)) if number.abs() >= 1e8 => format!("{digits}E+{power:0>2}"),
        _ => format!("{number:.decimals$}"),
    };
}

pub(super) fn write(file: &Connection, changes: &[(Range<i64>, Change)]) -> rusqlite::Result<()> {
    let transaction = file.unchecked_transaction()?;
    file.execute_batch("CREATE TABLE UnavailableTables (ReportName, ReportForString, TableName)")?;
    let within = "FROM TabularData WHERE TabularDataIndex >= ? AND TabularDataIndex < ?";
    let mut list = file.prepare("INSERT INTO UnavailableTables VALUES (?, ?, ?)")?;
    let mut delete = file.prepare(&format!("DELETE {within}"))?;
    let mut find = file.prepare(&format!("SELECT TabularDataIndex, RowId, ColumnId {within}"))?;
    let mut update = file.prepare("UPDATE TabularData SET Value = ? WHERE TabularDataIndex = ?")?;
    for (Range { start, end }, change) in changes {
        match change {
            Change::Unavailable(Heading { report, subject, name }) => {
                list.execute([report, subject, name])?;
                delete.execute([start, end])?;
            }
            Change::Moved(_) => _ = delete.execute([start, end])?,
            Change::Redone(table) => {
                let places = find.query_map([start, end], |it| it.try_into())?;
                for (index, row, column) in places.collect::<Result<Vec<(i64, u32, u32)>, _>>()? {
                    let row = table.rows.get(row as usize);
                    let cell = row.and_then(|row| row.cells.get(column as usize));
                    update.execute(params![cell.map_or(UNAVAILABLE, |it| &it.value), index])?;
                }
            }
        }
    }
    for (_, change) in changes {
        if let Change::Moved(table) = change {
            append(file, table)?;
        }
    }
    transaction.commit()
}

fn append(file: &Connection, table: &Table) -> rusqlite::Result<()> {
    let mut add = file.prepare("INSERT OR IGNORE INTO Strings VALUES (NULL, ?, ?)")?;
    let mut find =
        file.prepare("SELECT StringIndex FROM Strings WHERE StringTypeIndex = ? AND Value = ?")?;
    let mut insert =
        file.prepare("INSERT INTO TabularData VALUES (NULL, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?)")?;
    let Heading { report, subject, name } = &table.heading;
    for (down, row) in (0..).zip(&table.rows) {
        for (across, cell) in (0..).zip(&row.cells) {
            // In the order of the table `StringTypes`.
            let words = [report, subject, name, &row.name, &cell.column, &cell.units];
            let mut values = Vec::<Value>::new();
            for word in (1..).zip(words) {
                add.execute(word)?;
                values.push(find.query_row(word, |found| found.get(0))?);
            }
            values.extend([
                Value::Integer(down),
                Value::Integer(across),
                cell.value.clone().into(),
            ]);
            insert.execute(params_from_iter(values))?;
        }
    }
    Ok(())
}
