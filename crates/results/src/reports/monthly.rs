//! Energy month by month, from the monthly tables that every run is asked for.

use crate::fuels::{FUELS, OLDER_FUELS};
use crate::{Sql, SqlError, Table};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// A meter's word for each, and its title in the annual tables.
const END_USES: [(&str, &str); 14] = [
    ("HEATING", "Heating"),
    ("COOLING", "Cooling"),
    ("INTERIORLIGHTS", "Interior Lighting"),
    ("EXTERIORLIGHTS", "Exterior Lighting"),
    ("INTERIOREQUIPMENT", "Interior Equipment"),
    ("EXTERIOREQUIPMENT", "Exterior Equipment"),
    ("FANS", "Fans"),
    ("PUMPS", "Pumps"),
    ("HEATREJECTION", "Heat Rejection"),
    ("HUMIDIFIER", "Humidification"),
    ("HEATRECOVERY", "Heat Recovery"),
    ("WATERSYSTEMS", "Water Systems"),
    ("REFRIGERATION", "Refrigeration"),
    ("COGENERATION", "Generators"),
];

/// January first. `None` for a month that was not simulated.
type Months = [Option<f64>; 12];

#[derive(Clone, Debug, PartialEq)]
pub struct MonthlyFuel {
    pub fuel: &'static str,
    pub total_gj: Months,
    /// Over one time step.
    pub peak_w: Months,
    /// Only electricity and natural gas are split so.
    pub end_uses_gj: Vec<(&'static str, Months)>,
}

/// The fuels that are used. Empty without a weather run.
#[derive(Clone, Debug, PartialEq)]
pub struct MonthlyEnergy {
    pub fuels: Vec<MonthlyFuel>,
}

impl MonthlyEnergy {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let tables = sql.tables_where(|heading| {
            let report = heading.report.trim_start_matches("EndUse");
            report.starts_with("EnergyConsumption") && report.ends_with("Monthly")
        })?;
        let fuels = FUELS.into_iter().chain(OLDER_FUELS).filter_map(|fuel| {
            let meter = fuel.replace(' ', "").to_ascii_uppercase();
            let end_uses = END_USES.iter().filter_map(|&(word, end_use)| {
                Some((end_use, months(&tables, &format!("{word}:{meter}"))?))
            });
            Some(MonthlyFuel {
                fuel,
                total_gj: months(&tables, &format!("{meter}:FACILITY"))?,
                peak_w: months(&tables, &format!("{meter}:FACILITY {{Maximum}}"))
                    .unwrap_or_default(),
                end_uses_gj: end_uses.collect(),
            })
        });
        Ok(Self { fuels: fuels.collect() })
    }
}

/// `None` if no table has the column, or it is all zero.
fn months(tables: &[Table], column: &str) -> Option<Months> {
    let table = tables
        .iter()
        .find(|table| table.rows.first().is_some_and(|row| row.cell(column).is_some()))?;
    let months = MONTHS.map(|month| table.row(month)?.number(column));
    months.iter().flatten().any(|&value| value != 0.0).then_some(months)
}
