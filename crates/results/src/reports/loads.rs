//! The heating and cooling that the zones got over the weather run.

use crate::{Sql, SqlError};

/// Sensible, with zone multipliers: from air, baseboards and radiant surfaces. It is what the
/// building needs, before outdoor air and the efficiency of the equipment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneLoads {
    pub heating_gj: f64,
    pub cooling_gj: f64,
}

impl ZoneLoads {
    /// `None` without a weather run.
    pub fn read(sql: &Sql) -> Result<Option<Self>, SqlError> {
        let metered = sql.table("ZoneLoadsMonthly", "Custom Monthly Report")?;
        let gains =
            sql.table("SensibleHeatGainSummary", "Annual Building Sensible Heat Gain Components")?;
        let load = |meter, surfaces| {
            let radiant = gains.row("Total Facility").and_then(|row| row.number(surfaces));
            Some(
                metered.row("Annual Sum or Average")?.number(meter)? + radiant.unwrap_or(0.0).abs(),
            )
        };
        let heating = load("Heating:EnergyTransfer", "HVAC Input Heated Surface Heating");
        let cooling = load("Cooling:EnergyTransfer", "HVAC Input Cooled Surface Cooling");
        Ok(heating.zip(cooling).map(|(heating_gj, cooling_gj)| Self { heating_gj, cooling_gj }))
    }
}
