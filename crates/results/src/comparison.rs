//! The figures by which runs are compared.

use bem_document::{clipped, did_you_mean, same_letters};

use crate::reports::ANNUAL;
use crate::units::{GALLONS_PER_M3, KBTU_PER_GJ, KWH_PER_GJ};
use crate::{EndUses, FUELS, PeakLoads, Sql, SqlError, Summary, ZoneLoads};

const ELECTRICITY: &str = "Electricity";
const EXPORTED: &str = "Exported Electricity";
const WATER: &str = "Water";
/// What older engines and people call some of them.
const OTHER_NAMES: [(&str, &str); 3] = [
    ("Gas", "Natural Gas"),
    ("District Heating", "District Heating Water"),
    ("Steam", "District Heating Steam"),
];
/// How many make a GJ.
const ENERGY_UNITS: [(&str, f64); 8] = [
    ("kWh", KWH_PER_GJ),
    ("MWh", KWH_PER_GJ / 1e3),
    ("GJ", 1.0),
    ("MJ", 1e3),
    ("therm", KBTU_PER_GJ / 100.0),
    ("kBtu", KBTU_PER_GJ),
    ("MMBtu", KBTU_PER_GJ / 1e3),
    ("ton-hr", KBTU_PER_GJ / 12.0),
];
/// How many make a m³.
const WATER_UNITS: [(&str, f64); 3] =
    [("m3", 1.0), ("gal", GALLONS_PER_M3), ("kgal", GALLONS_PER_M3 / 1e3)];

pub struct Figures {
    pub summary: Summary,
    /// Under today's names of the fuels, whichever engine ran.
    pub end_uses: EndUses,
    pub loads: Option<ZoneLoads>,
    pub peaks: PeakLoads,
    pub peak_electricity_w: Option<f64>,
    /// Of each run period, as `01/25 to 02/05`.
    dates: Vec<String>,
    purchased_gj: f64,
    exported_gj: f64,
}

impl Figures {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let mut end_uses = EndUses::read(sql)?;
        for (fuel, _) in end_uses
            .uses
            .iter_mut()
            .chain([&mut end_uses.total])
            .flat_map(|end_use| &mut end_use.fuels_gj)
        {
            supply_named(fuel).inspect(|&name| *fuel = name.into());
        }
        let (summary, grid) = (Summary::read(sql)?, sql.table(ANNUAL, "Electric Loads Satisfied")?);
        let demand = sql.table("DemandEndUseComponentsSummary", "End Uses")?;
        let peak = demand.row("Total End Uses").and_then(|row| row.number(ELECTRICITY));
        let periods = sql.table("InitializationSummary", "Environment")?.rows.into_iter();
        let dates = periods
            .filter(|row| row.text("Environment Type") == "WeatherFileRunPeriod")
            .map(|row| format!("{:.5} to {:.5}", row.text("Start Date"), row.text("End Date")));
        Ok(Self {
            end_uses,
            dates: dates.collect(),
            loads: ZoneLoads::read(sql)?,
            peaks: PeakLoads::read(sql)?,
            peak_electricity_w: peak.filter(|_| summary.simulated.has_weather()),
            purchased_gj: grid.quantity("Electricity Coming From Utility", ELECTRICITY, "GJ")?,
            exported_gj: grid.quantity(
                "Surplus Electricity Going To Utility",
                ELECTRICITY,
                "GJ",
            )?,
            summary,
        })
    }

    /// Whether the two simulated the same part of a year, so that their totals can be set side by side.
    pub fn covers_the_same_as(&self, other: &Self) -> bool {
        let has_same_dates = self.dates == other.dates;
        let [one, other] = [self, other].map(|figures| &figures.summary.simulated);
        has_same_dates && one.weather_hours == other.weather_hours
            || one.is_annual() && other.is_annual()
    }

    /// What was simulated, with its dates unless that is a year.
    pub fn coverage(&self) -> String {
        let simulated = &self.summary.simulated;
        match simulated.is_annual() || !simulated.has_weather() {
            true => simulated.to_string(),
            false => format!("{simulated} ({})", clipped(&self.dates.join(", "), 100)),
        }
    }
}

/// All that can have a price.
fn supplies() -> impl Iterator<Item = &'static str> {
    FUELS.into_iter().chain([EXPORTED, WATER])
}

fn supply_named(name: &str) -> Option<&'static str> {
    let names = supplies().map(|name| (name, name)).chain(OTHER_NAMES);
    names.into_iter().find(|(known, _)| same_letters(known, name)).map(|(_, supply)| supply)
}

/// Prices, or emission factors: for each GJ, or each m³ of water.
pub struct Rates {
    argument: &'static str,
    rates: Vec<(&'static str, f64)>,
}

impl Rates {
    /// Each is a fuel and a rate such as `1.10/therm`. `argument` is what messages call them.
    pub fn parse<'a>(
        argument: &'static str,
        given: impl IntoIterator<Item = (&'a str, String)>,
    ) -> Result<Self, SqlError> {
        let parse = |(name, rate): (&str, String)| {
            let supply = supply_named(name).ok_or_else(|| {
                let near = did_you_mean(name, supplies());
                format!(
                    "{argument} names {:?}, which is no fuel.{near} They are {}.",
                    clipped(name, 80),
                    Vec::from_iter(supplies()).join(", ")
                )
            })?;
            let units = if supply == WATER { &WATER_UNITS[..] } else { &ENERGY_UNITS };
            // Gas is sold by the therm in one country and by the kWh in the next.
            let usual = if supply.ends_with(ELECTRICITY) { "kWh" } else { "" };
            let (amount, unit) = rate.split_once('/').unwrap_or((&rate, usual));
            let amount =
                amount.trim().trim_start_matches(['$', '€', '£']).trim_end_matches("kg").trim();
            let amount = amount.parse::<f64>().ok().filter(|amount| (0.0..1e12).contains(amount));
            let unit = units
                .iter()
                .find(|(known, _)| same_letters(known, unit.trim().trim_end_matches('s')));
            match (amount, unit) {
                (Some(0.0), _) => Ok((supply, 0.0)),
                (Some(amount), Some((_, count))) => Ok((supply, amount * count)),
                _ => Err(format!(
                    "{argument} gives {supply} as {:?}. Give a number from 0 and its unit, as \"0.5/{}\"; the units are {}.",
                    clipped(&rate, 80),
                    units[0].0,
                    units.iter().map(|(unit, _)| *unit).collect::<Vec<_>>().join(", ")
                )),
            }
        };
        let rates = given.into_iter().map(parse).collect::<Result<_, _>>();
        Ok(Self { argument, rates: rates.map_err(SqlError::Refused)? })
    }

    /// Electricity counts as bought, less what is exported. Water counts only if it has a rate.
    /// `None` without a weather run.
    pub fn total(&self, figures: &Figures) -> Result<Option<f64>, SqlError> {
        let rate =
            |supply: &str| self.rates.iter().find(|(own, _)| *own == supply).map(|(_, rate)| *rate);
        let used = &figures.end_uses.total;
        let exported = rate(EXPORTED).or(rate(ELECTRICITY)).unwrap_or(0.0) * figures.exported_gj;
        let mut total = rate(WATER).unwrap_or(0.0) * used.water_m3 - exported;
        for (fuel, gj) in &used.fuels_gj {
            let rate = rate(fuel).ok_or_else(|| {
                SqlError::Refused(format!(
                    "{} has nothing for {fuel}, which a run uses, so the total would be too low. Add it; 0 leaves it out.",
                    self.argument
                ))
            })?;
            total += rate * if fuel == ELECTRICITY { figures.purchased_gj } else { *gj };
        }
        Ok(figures.summary.simulated.has_weather().then_some(total))
    }
}

/// The difference, and that in percent of the baseline unless it is zero.
pub fn change(baseline: f64, other: f64) -> (f64, Option<f64>) {
    (other - baseline, (baseline != 0.0).then(|| (other - baseline) / baseline.abs() * 100.0))
}
