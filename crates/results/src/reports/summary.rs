//! The headline figures of a run.

use std::fmt;

use super::{ANNUAL, INPUTS};
use crate::{Cell, Sql, SqlError};

/// What a run covered. Energy and unmet hours count only the hours on the weather file.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulated {
    pub weather_hours: f64,
    pub run_periods: Vec<String>,
    pub sizing_periods: usize,
}

impl Simulated {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let general = sql.table(INPUTS, "General")?;
        let (weather, sizing): (Vec<_>, Vec<_>) =
            sql.environments()?.iter().partition(|environment| environment.is_weather);
        Ok(Self {
            weather_hours: general.quantity("Hours Simulated", "Value", "hr")?,
            run_periods: weather.into_iter().map(|period| period.name.clone()).collect(),
            sizing_periods: sizing.len(),
        })
    }

    pub fn has_weather(&self) -> bool {
        self.weather_hours > 0.0
    }

    pub fn is_annual(&self) -> bool {
        self.run_periods.len() <= 1 && [8760.0, 8784.0].contains(&self.weather_hours)
    }

    /// Why the figures are not a year's, if they are not.
    pub fn caveat(&self) -> Option<String> {
        let consequence = match self.has_weather() {
            true => "Its energy is for that time alone and it has no annual EUI",
            false => "It has no energy use, unmet hours or EUI",
        };
        (!self.is_annual()).then(|| {
            format!("This run covered {self}. {consequence}; run with annual=true for a year.")
        })
    }
}

impl fmt::Display for Simulated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hours = self.weather_hours;
        match (self.has_weather(), self.run_periods.len()) {
            _ if self.is_annual() => write!(f, "one year ({hours} hours)"),
            (true, 0 | 1) => write!(f, "{hours} hours of weather"),
            (true, periods) => write!(f, "{hours} hours of weather in {periods} run periods"),
            (false, _) if self.sizing_periods == 0 => f.write_str("sizing only"),
            (false, _) => write!(f, "{} design days only", self.sizing_periods),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Energy {
    pub total_site_gj: f64,
    /// Less what the building generates.
    pub net_site_gj: f64,
    /// The total as the table has it.
    pub total_site_cell: Cell,
}

/// Hours in which any zone missed its setpoint: the facility's figure, not a sum over zones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnmetHours {
    pub occupied_heating: f64,
    pub occupied_cooling: f64,
    /// Occupied or not.
    pub heating: Option<f64>,
    pub cooling: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub simulated: Simulated,
    pub total_area_m2: f64,
    pub conditioned_area_m2: f64,
    /// `None` without a weather run, where the tables hold zeros that mean nothing.
    pub energy: Option<Energy>,
    pub unmet: Option<UnmetHours>,
}

impl Summary {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let simulated = Simulated::read(sql)?;
        let areas = sql.table(ANNUAL, "Building Area")?;
        Ok(Self {
            total_area_m2: areas.quantity("Total Building Area", "Area", "m2")?,
            conditioned_area_m2: areas.quantity("Net Conditioned Building Area", "Area", "m2")?,
            energy: simulated.has_weather().then(|| energy(sql)).transpose()?,
            unmet: simulated.has_weather().then(|| unmet_hours(sql)).transpose()?,
            simulated,
        })
    }

    /// Total site energy over total building area, in MJ/m² a year.
    pub fn eui(&self) -> Option<f64> {
        self.intensity(self.energy.as_ref()?.total_site_gj, self.total_area_m2)
    }

    pub fn net_eui(&self) -> Option<f64> {
        self.intensity(self.energy.as_ref()?.net_site_gj, self.total_area_m2)
    }

    pub fn conditioned_eui(&self) -> Option<f64> {
        self.intensity(self.energy.as_ref()?.total_site_gj, self.conditioned_area_m2)
    }

    fn intensity(&self, gigajoules: f64, area: f64) -> Option<f64> {
        (self.simulated.is_annual() && area > 0.0).then(|| gigajoules * 1000.0 / area)
    }
}

fn energy(sql: &Sql) -> Result<Energy, SqlError> {
    let table = sql.table(ANNUAL, "Site and Source Energy")?;
    Ok(Energy {
        total_site_gj: table.quantity("Total Site Energy", "Total Energy", "GJ")?,
        net_site_gj: table.quantity("Net Site Energy", "Total Energy", "GJ")?,
        total_site_cell: table.cell("Total Site Energy", "Total Energy")?.clone(),
    })
}

fn unmet_hours(sql: &Sql) -> Result<UnmetHours, SqlError> {
    let comfort = sql.table(ANNUAL, "Comfort and Setpoint Not Met Summary")?;
    let occupied = |mode| {
        comfort.quantity(&format!("Time Setpoint Not Met During Occupied {mode}"), "Facility", "hr")
    };
    // Zones are rows here too, but in upper case, so one named Facility is not taken for the total.
    let by_zone = super::zones::unmet_table(sql)?;
    let always = |column| by_zone.quantity("Facility", column, "hr").ok();
    Ok(UnmetHours {
        occupied_heating: occupied("Heating")?,
        occupied_cooling: occupied("Cooling")?,
        heating: always("During Heating"),
        cooling: always("During Cooling"),
    })
}
