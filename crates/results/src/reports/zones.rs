//! Zones as the engine understood them.

use super::INPUTS;
use crate::{Sql, SqlError, Table};

/// Areas and the volume are those of one zone, without its multiplier.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub name: String,
    pub area_m2: f64,
    pub volume_m3: f64,
    /// Its own times that of its group.
    pub multiplier: f64,
    pub is_conditioned: bool,
    pub is_in_total_area: bool,
    /// Gross, above ground.
    pub wall_area_m2: f64,
    pub window_area_m2: f64,
    pub lighting_w_m2: Option<f64>,
    pub equipment_w_m2: Option<f64>,
    pub m2_per_person: Option<f64>,
}

impl Zone {
    pub fn table(sql: &Sql) -> Result<Table, SqlError> {
        sql.table(INPUTS, "Zone Summary")
    }

    pub fn read_all(sql: &Sql) -> Result<Vec<Self>, SqlError> {
        let table = Self::table(sql)?;
        let zones = table.objects().map(|row| Self {
            name: row.name.clone(),
            area_m2: row.number("Area").unwrap_or(0.0),
            volume_m3: row.number("Volume").unwrap_or(0.0),
            multiplier: row.number("Multipliers").unwrap_or(1.0),
            is_conditioned: row.text("Conditioned (Y/N)") == "Yes",
            is_in_total_area: row.text("Part of Total Floor Area (Y/N)") == "Yes",
            wall_area_m2: row.number("Above Ground Gross Wall Area").unwrap_or(0.0),
            window_area_m2: row.number("Opening Area").unwrap_or(0.0),
            lighting_w_m2: row.number("Lighting"),
            equipment_w_m2: row.number("Plug and Process"),
            m2_per_person: row.number("People"),
        });
        Ok(zones.collect())
    }
}

/// The hours in which one zone missed its setpoint. They overlap, so their sum means nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct ZoneUnmet {
    pub zone: String,
    pub occupied_heating: f64,
    pub occupied_cooling: f64,
    /// Occupied or not.
    pub heating: f64,
    pub cooling: f64,
}

impl ZoneUnmet {
    pub fn read_all(sql: &Sql) -> Result<Vec<Self>, SqlError> {
        let table = unmet_table(sql)?;
        let zones = table.objects().map(|row| {
            let hours = |column| row.number(column).unwrap_or(0.0);
            Self {
                zone: row.name.clone(),
                occupied_heating: hours("During Occupied Heating"),
                occupied_cooling: hours("During Occupied Cooling"),
                heating: hours("During Heating"),
                cooling: hours("During Cooling"),
            }
        });
        Ok(zones.collect())
    }
}

pub(super) fn unmet_table(sql: &Sql) -> Result<Table, SqlError> {
    sql.table("SystemSummary", "Time Setpoint Not Met")
}
