//! The headline figures of a run.

use std::fmt;

use super::{ANNUAL, INPUTS};
use crate::{Cell, Sql, SqlError};

/// The engine starts its tables afresh 365 days before the end of a period that is this long.
const TWO_YEARS_DAYS: f64 = 730.0;

/// What a run covered. Energy and unmet hours count only the hours on the weather file.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulated {
    pub weather_hours: f64,
    pub run_periods: Vec<String>,
    pub sizing_periods: usize,
    /// The length of a run period of several years. Only its last counts in `weather_hours`.
    pub days_of_several_years: Option<f64>,
}

impl Simulated {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let general = sql.table(INPUTS, "General")?;
        let (weather, sizing): (Vec<_>, Vec<_>) =
            sql.environments()?.iter().partition(|environment| environment.is_weather);
        let periods = sql.table("InitializationSummary", "Environment")?;
        let mut days = periods.rows.iter().filter_map(|row| row.number("Duration {#days}"));
        Ok(Self {
            days_of_several_years: days.rfind(|&days| days >= TWO_YEARS_DAYS),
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

    /// Why the figures are not those of one whole year's run, if they are not.
    pub fn caveat(&self) -> Option<String> {
        if let Some(days) = self.days_of_several_years.filter(|_| self.is_annual()) {
            return Some(format!(
                "This run covered {days} days, and so do its series. Its energy, EUI, unmet hours and other tables are of the last 365 alone."
            ));
        }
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
            _ if self.is_annual() && self.days_of_several_years.is_some() => {
                write!(f, "the last year ({hours} hours) of several")
            }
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
    /// Of either kind, as ASHRAE 90.1 counts them: once, even if one zone is too cold and another too
    /// warm.
    pub occupied: f64,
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
    let (occupied_heating, occupied_cooling) = (occupied("Heating")?, occupied("Cooling")?);
    // No other table has it.
    let advisory = sql.table("LEEDsummary", "EAp2-2. Advisory Messages")?;
    let either = advisory.row("Number of hours not met").and_then(|row| row.number("Data"));
    Ok(UnmetHours {
        occupied: either.unwrap_or(occupied_heating + occupied_cooling),
        occupied_heating,
        occupied_cooling,
        heating: always("During Heating"),
        cooling: always("During Cooling"),
    })
}
