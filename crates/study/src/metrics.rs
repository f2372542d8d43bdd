//! The figures that a study's table can have. Each name ends in its unit.

use std::collections::BTreeMap;

use bem_document::{Rejected, clipped, did_you_mean, same_letters, significant};
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Debug, PartialEq, Eq)]
pub struct Metric {
    pub name: &'static str,
    /// Of a fuel or an end use, as the engine's tables have it.
    pub title: &'static str,
    pub unit: &'static str,
    /// A share of the site's energy or water, which is left out where it is zero.
    is_a_part: bool,
}

const fn whole(name: &'static str, title: &'static str, unit: &'static str) -> Metric {
    Metric { name, title, unit, is_a_part: false }
}

const fn part(name: &'static str, title: &'static str) -> Metric {
    Metric { name, title, unit: "GJ", is_a_part: true }
}

/// In the order of an export's columns.
pub static METRICS: &[Metric] = &[
    whole("total_site_energy_GJ", "Site energy", "GJ"),
    whole("net_site_energy_GJ", "Net site energy", "GJ"),
    whole("eui_MJ_m2", "Site EUI", "MJ/m²"),
    whole("eui_kBtu_ft2", "Site EUI", "kBtu/ft²"),
    whole("energy_cost", "Energy cost", ""),
    whole("first_cost", "First cost", ""),
    whole("total_cost", "First cost and the years' energy", ""),
    whole("misfit_pct", "Misfit to the readings", "%"),
    whole("carbon_kg", "Emissions", "kg CO₂e"),
    whole("peak_electricity_kW", "Peak electric demand", "kW"),
    whole("peak_cooling_load_kW", "Peak sensible cooling load", "kW"),
    whole("peak_heating_load_kW", "Peak sensible heating load", "kW"),
    whole("unmet_hours", "Unmet hours while occupied", "h"),
    whole("unmet_hours_heating", "Unmet heating hours while occupied", "h"),
    whole("unmet_hours_cooling", "Unmet cooling hours while occupied", "h"),
    part("electricity_GJ", "Electricity"),
    part("natural_gas_GJ", "Natural Gas"),
    part("gasoline_GJ", "Gasoline"),
    part("diesel_GJ", "Diesel"),
    part("coal_GJ", "Coal"),
    part("fuel_oil_no_1_GJ", "Fuel Oil No 1"),
    part("fuel_oil_no_2_GJ", "Fuel Oil No 2"),
    part("propane_GJ", "Propane"),
    part("other_fuel_1_GJ", "Other Fuel 1"),
    part("other_fuel_2_GJ", "Other Fuel 2"),
    part("additional_fuel_GJ", "Additional Fuel"),
    part("district_cooling_GJ", "District Cooling"),
    part("district_heating_water_GJ", "District Heating Water"),
    part("district_heating_steam_GJ", "District Heating Steam"),
    part("heating_GJ", "Heating"),
    part("cooling_GJ", "Cooling"),
    part("interior_lighting_GJ", "Interior Lighting"),
    part("exterior_lighting_GJ", "Exterior Lighting"),
    part("interior_equipment_GJ", "Interior Equipment"),
    part("exterior_equipment_GJ", "Exterior Equipment"),
    part("fans_GJ", "Fans"),
    part("pumps_GJ", "Pumps"),
    part("heat_rejection_GJ", "Heat Rejection"),
    part("humidification_GJ", "Humidification"),
    part("heat_recovery_GJ", "Heat Recovery"),
    part("water_systems_GJ", "Water Systems"),
    part("refrigeration_GJ", "Refrigeration"),
    part("generators_GJ", "Generators"),
    Metric { unit: "m³", ..part("water_m3", "Water") },
    whole("floor_area_m2", "Floor area", "m²"),
    whole("hours_simulated", "Hours on the weather file", "h"),
];

impl Metric {
    /// In any letter case.
    pub fn named(name: &str) -> Result<&'static Self> {
        METRICS.iter().find(|metric| same_letters(metric.name, name)).ok_or_else(|| {
            Rejected(format!(
                "There is no metric {:?}.{} get_study lists a study's as available_metrics.",
                clipped(name, 80),
                did_you_mean(name, METRICS.iter().map(|metric| metric.name))
            ))
        })
    }

    pub fn site_energy() -> &'static Self {
        &METRICS[0]
    }

    /// What a calibration lowers.
    pub(crate) fn misfit() -> &'static Self {
        Self::named("misfit_pct").expect("it is in the list")
    }

    /// A fuel or an end use, by the engine's title.
    pub(crate) fn part_titled(title: &str) -> Option<&'static Self> {
        METRICS.iter().find(|metric| metric.is_a_part && metric.title == title)
    }

    /// Its title and its unit, for an axis.
    pub fn quantity(&self) -> String {
        match self.unit {
            "" => self.title.into(),
            unit => format!("{} ({unit})", self.title),
        }
    }
}

/// Those of one run. They are stored by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, f64>", into = "BTreeMap<String, f64>")]
pub struct Metrics(Vec<(&'static Metric, f64)>);

impl Metrics {
    /// `None` if the run does not have it, as one of design days has no energy.
    pub fn get(&self, metric: &Metric) -> Option<f64> {
        let stored = |metric: &Metric| {
            self.0.iter().find(|(own, _)| own.name == metric.name).map(|(_, value)| *value)
        };
        stored(metric)
            .or_else(|| stored(Metric::site_energy()).filter(|_| metric.is_a_part).map(|_| 0.0))
    }

    /// Those that it has, without the parts that are zero.
    pub fn present(&self) -> impl Iterator<Item = &'static Metric> {
        self.0.iter().map(|(metric, _)| *metric)
    }

    /// Keeps nine digits, which leaves out the noise of sums.
    pub fn set(&mut self, metric: &'static Metric, value: f64) {
        self.0.retain(|(own, _)| own.name != metric.name);
        if value.is_finite() && !(metric.is_a_part && value == 0.0) {
            self.0.push((metric, significant(value, 9)));
        }
    }
}

impl From<BTreeMap<String, f64>> for Metrics {
    fn from(stored: BTreeMap<String, f64>) -> Self {
        Self(METRICS.iter().filter_map(|it| Some((it, *stored.get(it.name)?))).collect())
    }
}

impl From<Metrics> for BTreeMap<String, f64> {
    fn from(metrics: Metrics) -> Self {
        metrics.0.into_iter().map(|(metric, value)| (metric.name.into(), value)).collect()
    }
}
