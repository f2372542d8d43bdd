//! Tables whose cells are sums over days.
//!
//! A rule works a cell out from the daily outputs. It is trusted only if, on each slice's own days,
//! it gives what the engine wrote in that slice's table.

use bem_results::{Cell, FUELS, Heading, Table, UNAVAILABLE};

use super::Simulated;
use super::tables::{ANNUAL, decimals, set};
use crate::days::Days;
use crate::{Obstacle, obstacle};

/// Where a meter's word is not its row's title without spaces.
const END_USES: [(&str, &str); 4] = [
    ("Interior Lighting", "InteriorLights"),
    ("Exterior Lighting", "ExteriorLights"),
    ("Humidification", "Humidifier"),
    ("Generators", "Cogeneration"),
];
const SUPPLIES: [(&str, &str); 12] = [
    ("Fuel-Fired Power Generation", "Cogeneration:ElectricityProduced"),
    ("High Temperature Geothermal*", "Geothermal:ElectricityProduced"),
    ("Photovoltaic Power", "Photovoltaic:ElectricityProduced"),
    ("Wind Power", "WindTurbine:ElectricityProduced"),
    ("Power Conversion", "PowerConversion:ElectricityProduced"),
    ("Net Decrease in On-Site Storage", "ElectricStorage:ElectricityProduced"),
    ("Total On-Site Electric Sources", "ElectricityProduced:Facility"),
    ("Electricity Coming From Utility", "ElectricityPurchased:Facility"),
    ("Surplus Electricity Going To Utility", "ElectricitySurplusSold:Facility"),
    ("Net Electricity From Utility", "ElectricityNet:Facility"),
    ("Total On-Site and Utility Electric Sources", "Electricity:Facility"),
    ("Total Electricity End Uses", "Electricity:Facility"),
];
/// The areas and the source factors that rules use are rounded.
const TOLERANCE: f64 = 5e-4;

/// From the days, a row and a column to a figure in SI.
type Rule = fn(&Figures, &Days, &str, &str) -> Option<f64>;

#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// The run is of no use without each of its cells.
    Whole,
    Some,
}

const RULES: [(&str, &str, Rule, Need); 5] = [
    (ANNUAL, "Site and Source Energy", site_and_source, Need::Some),
    (ANNUAL, "End Uses", end_use, Need::Whole),
    (ANNUAL, "End Uses By Subcategory", end_use, Need::Some),
    (ANNUAL, "Electric Loads Satisfied", supply, Need::Some),
    (
        "SourceEnergyEndUseComponentsSummary",
        "Source Energy End Use Components Summary",
        source_use,
        Need::Some,
    ),
];

pub(super) struct Figures<'a> {
    simulated: &'a Simulated<'a>,
    areas: Table,
    factors: Table,
}

impl<'a> Figures<'a> {
    pub fn new(simulated: &'a Simulated) -> Result<Self, Obstacle> {
        let table = |name| simulated.results[0].table(ANNUAL, name);
        let factors = table("Site to Source Energy Conversion Factors")?;
        Ok(Self { simulated, areas: table("Building Area")?, factors })
    }

    /// `None` for a table that has no rule.
    pub fn redo(&self, heading: &Heading) -> Result<Option<Table>, Obstacle> {
        let Some(&(report, name, rule, need)) = RULES.iter().find(|it| heading.is(it.0, it.1))
        else {
            return Ok(None);
        };
        let Simulated { results, slices, run, .. } = self.simulated;
        let written = results.iter().map(|sql| sql.table(report, name));
        let written = written.collect::<Result<Vec<_>, _>>()?;
        let mut table = written[0].clone();
        for row in &mut table.rows {
            for (column, cell) in row.cells.iter_mut().enumerate() {
                let figure = |days| rule(self, days, &row.name, &cell.column);
                let own = written.iter().map(|it| it.row(&row.name)?.cells.get(column));
                let mut own = own.zip(slices).filter_map(|(cell, days)| Some((cell?, days)));
                if own.clone().all(|(cell, _)| cell.value.is_empty()) {
                    continue;
                }
                match figure(run).filter(|_| own.all(|(cell, days)| agrees(cell, figure(days)))) {
                    Some(figure) => set(cell, figure),
                    None if need == Need::Some => cell.value = UNAVAILABLE.into(),
                    None => {
                        let (row, column) = (&row.name, &cell.column);
                        return obstacle(format!(
                            "its days do not add up to {name}: {row}, {column}"
                        ));
                    }
                }
            }
        }
        Ok(Some(table))
    }

    fn source_factor(&self, fuel: &str) -> Option<f64> {
        self.factors.row(fuel)?.cells.first()?.value.parse().ok()
    }
}

fn agrees(cell: &Cell, figure: Option<f64>) -> bool {
    let Some((written, _)) = cell.si() else { return cell.value.is_empty() };
    let last_place = decimals(cell).map_or(0.0, |it| 0.1f64.powi(it as i32)) * cell.si_per_unit();
    figure.is_some_and(|it| (it - written).abs() <= last_place + TOLERANCE * written.abs())
}

/// In GJ, or m³ of water.
fn metered(days: &Days, meter: &str) -> f64 {
    let is_energy = days.series(meter, "").is_some_and(|series| series.units == "J");
    days.total(meter, "") / if is_energy { 1e9 } else { 1.0 }
}

pub(crate) fn facility_meter(fuel: &str) -> String {
    format!("{}:Facility", fuel.replace(' ', ""))
}

/// A row is an end use, with or without `:` and its subcategory.
fn end_use(_: &Figures, days: &Days, row: &str, fuel: &str) -> Option<f64> {
    if row.starts_with("Total") {
        return Some(metered(days, &facility_meter(fuel)));
    }
    let (title, part) = row.split_once(':').map_or((row, None), |(it, part)| (it, Some(part)));
    let word = END_USES.iter().find(|(known, _)| *known == title).map_or(title, |(_, word)| word);
    let meter = format!("{word}:{fuel}").replace(' ', "");
    Some(metered(days, &part.map_or(meter.clone(), |part| format!("{part}:{meter}"))))
}

fn source_use(figures: &Figures, days: &Days, row: &str, column: &str) -> Option<f64> {
    let fuel = column.strip_prefix("Source ")?;
    Some(end_use(figures, days, row, fuel)? * figures.source_factor(fuel)?)
}

fn site_and_source(figures: &Figures, days: &Days, row: &str, column: &str) -> Option<f64> {
    let of_fuel = |fuel: &&str| {
        let is_net = row.starts_with("Net") && *fuel == FUELS[0];
        let used = metered(days, &facility_meter(if is_net { "ElectricityNet" } else { fuel }));
        Some(used * if row.contains("Source") { figures.source_factor(fuel)? } else { 1.0 })
    };
    let gigajoules: f64 = FUELS.iter().map(of_fuel).sum::<Option<_>>()?;
    let area = match column {
        "Total Energy" => return Some(gigajoules),
        "Energy Per Total Building Area" => "Total Building Area",
        _ => "Net Conditioned Building Area",
    };
    let area = figures.areas.row(area)?.number("Area")?;
    Some(if area > 0.0 { 1000.0 * gigajoules / area } else { 0.0 })
}

fn supply(_: &Figures, days: &Days, row: &str, column: &str) -> Option<f64> {
    let amount = metered(days, SUPPLIES.iter().find(|(title, _)| *title == row)?.1);
    let all = metered(days, "Electricity:Facility");
    Some(if column.starts_with("Percent") && all > 0.0 { 100.0 * amount / all } else { amount })
}
