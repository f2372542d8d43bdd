//! Tables of unmet and uncomfortable hours. The engine fills them on a period's last day, which
//! only the last slice reaches.

use bem_results::{Cell, Heading, Row, Table, Zone};

use super::Simulated;
use super::tables::set;
use crate::Obstacle;
use crate::inputs::{HOURS, UNMET_BY_THE_HOUR};

const REPORT: &str = "SystemSummary";
const LEED: &str = "LEEDsummary";
/// Their tables of hours have no rows yet in the first slice.
pub(super) const GROWING_REPORTS: [&str; 2] = [REPORT, LEED];
pub(super) const COMFORT: &str = "Comfort and Setpoint Not Met Summary";
const BY_ZONE: [&str; 2] =
    ["Time Setpoint Not Met", "Time Not Comfortable Based on Simple ASHRAE 55-2004"];
/// The rows or columns that hold each of [`HOURS`].
const TITLES: [&[&str]; 7] = [
    &["During Occupied Heating", "Time Setpoint Not Met During Occupied Heating"],
    &["During Occupied Cooling", "Time Setpoint Not Met During Occupied Cooling"],
    &["During Heating"],
    &["During Cooling"],
    &["Winter Clothes"],
    &["Summer Clothes"],
    &["Summer or Winter Clothes", BY_ZONE[1]],
];
/// Zones are in upper case, so none is taken for it.
const FACILITY: &str = "Facility";

pub(super) fn is_by_zone(heading: &Heading) -> bool {
    BY_ZONE.iter().any(|name| heading.is(REPORT, name))
}

pub(super) fn is_advisory(heading: &Heading) -> bool {
    heading.is(LEED, "EAp2-2. Advisory Messages")
}

/// The only table that counts an hour once if one zone is too cold and another too warm.
pub(super) fn advisory(simulated: &Simulated, table: Table) -> Option<Table> {
    let (run, blank) = (&simulated.run, table.rows.first()?.cells.first()?);
    let [heating, cooling] = UNMET_BY_THE_HOUR.map(|variable| run.total(variable, FACILITY));
    let rows = [
        ("Number of hours heating loads not met", heating),
        ("Number of hours cooling loads not met", cooling),
        ("Number of hours not met", run.unmet_hours.iter().sum()),
    ];
    let rows = rows.map(|(name, hours)| {
        let mut cell = blank.clone();
        set(&mut cell, hours);
        Row { name: name.into(), cells: vec![cell] }
    });
    Some(Table { heading: table.heading, rows: rows.into() })
}

/// `None` if it has a column that is not known.
pub(super) fn by_zone(simulated: &Simulated, table: Table) -> Result<Option<Table>, Obstacle> {
    let zones = Zone::read_all(&simulated.results[0])?.into_iter().map(|zone| zone.name);
    let rows = zones.chain([FACILITY.into()]).map(|name| {
        let cells = table.rows.first()?.cells.iter();
        let cells = cells.map(|cell| filled(simulated, cell, &name, &cell.column));
        Some(Row { cells: cells.collect::<Option<_>>()?, name })
    });
    let rows = rows.collect::<Option<_>>();
    Ok(rows.map(|rows| Table { heading: table.heading, rows }))
}

pub(super) fn of_the_facility(simulated: &Simulated, mut table: Table) -> Option<Table> {
    for Row { name, cells } in &mut table.rows {
        for cell in cells {
            *cell = filled(simulated, cell, FACILITY, name)?;
        }
    }
    Some(table)
}

fn filled(simulated: &Simulated, cell: &Cell, zone: &str, title: &str) -> Option<Cell> {
    let hours = HOURS[TITLES.iter().position(|titles| titles.contains(&title))?];
    let variable = format!("{} {hours}", if zone == FACILITY { FACILITY } else { "Zone" });
    let mut cell = cell.clone();
    set(&mut cell, simulated.run.series(&variable, zone)?.values.iter().sum());
    Some(cell)
}
