//! Energy by end use, by month and by run.

use bem_results::units::{System, tidy};
use bem_results::{EndUse, EndUses, MonthlyEnergy, MonthlyFuel, Simulated, SqlError, Summary};
use serde_json::{Value, json};

use super::units::Unit;
use super::{Result, Run};
use crate::chart::{Bar, Bars, Chart, Plot};
use crate::colours::{self, Colour};
use crate::view::{Block, Shown, Table};
use crate::words::{decimals, grouped};

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const GENERATION: &str = "On-site generation";

/// An end use or a fuel has the same colour in every chart.
pub(super) fn colour(name: &str) -> Colour {
    match name {
        "Heating" => colours::RED,
        "Cooling" | "Electricity" => colours::BLUE,
        "Interior Lighting" => colours::YELLOW,
        "Exterior Lighting" => colours::OLIVE,
        "Interior Equipment" => colours::SLATE,
        "Fans" => colours::GREEN,
        "Pumps" | "District Cooling" => colours::SKY,
        "Heat Rejection" => colours::INDIGO,
        "Humidification" => colours::MINT,
        "Heat Recovery" | "Propane" => colours::PINK,
        "Water Systems" | "Natural Gas" => colours::ORANGE,
        "Refrigeration" | "District Heating Water" | "District Heating" => colours::WINE,
        "Generators" | GENERATION | "Fuel Oil No 2" => colours::SAND,
        _ => colours::GREY,
    }
}

pub(super) fn total_gj(end_use: &EndUse) -> f64 {
    end_use.fuels_gj.iter().map(|(_, gj)| gj).sum()
}

fn fuel_gj(end_use: &EndUse, fuel: &str) -> f64 {
    end_use.fuels_gj.iter().find(|(own, _)| own == fuel).map_or(0.0, |(_, gj)| *gj)
}

/// What a run covered, if that gives it any energy to show.
fn with_weather(run: Run) -> Result<Simulated> {
    match Simulated::read(run.sql)? {
        simulated if simulated.has_weather() => Ok(simulated),
        simulated => Err(SqlError::NotFound(format!(
            "{}: {}",
            run.name,
            simulated.caveat().unwrap_or_default()
        ))),
    }
}

pub fn end_uses(run: Run, system: System) -> Result<Shown> {
    let note = format!("{}, {}. Site energy.", run.name, with_weather(run)?);
    let (uses, unit) = (EndUses::read(run.sql)?, Unit::energy(system));
    let amount = |it: &EndUse| tidy(unit.apply(total_gj(it)));
    let by_use: Value = uses.uses.iter().map(|it| (&it.name, amount(it))).collect();
    let facts = json!({ "units": unit.name, "total": amount(&uses.total), "end_uses": by_use });
    let mut shown = Shown::charts(run.name, "", vec![end_use_chart(&uses, system, &note)], facts);
    shown.view.sections[0].blocks.push(Block::Table(end_use_table(&uses, system)));
    Ok(shown)
}

pub(super) fn end_use_chart(uses: &EndUses, system: System, note: &str) -> Chart {
    let unit = Unit::energy(system);
    let mut ranked: Vec<_> = uses.uses.iter().filter(|it| !it.fuels_gj.is_empty()).collect();
    ranked.sort_by(|a, b| total_gj(b).total_cmp(&total_gj(a)));
    let series = uses.total.fuels_gj.iter().map(|(fuel, _)| Bar {
        name: fuel.clone(),
        colour: colour(fuel),
        values: ranked.iter().map(|it| unit.apply(fuel_gj(it, fuel))).collect(),
    });
    let bars = Bars::lying(ranked.iter().map(|it| it.name.clone()), series);
    Chart::new("Energy by end use", note, unit.titled("Energy"), Plot::Bars(bars))
}

pub(super) fn end_use_table(uses: &EndUses, system: System) -> Table {
    let (unit, fuels) = (Unit::energy(system), &uses.total.fuels_gj);
    let row = |it: &EndUse| {
        let amounts = fuels.iter().map(|(fuel, _)| fuel_gj(it, fuel)).chain([total_gj(it)]);
        let share = grouped(100.0 * total_gj(it) / total_gj(&uses.total), 1);
        [it.name.clone()]
            .into_iter()
            .chain(amounts.map(|gj| unit.figure(gj)))
            .chain([share])
            .collect()
    };
    let titles =
        fuels.iter().map(|(fuel, _)| &**fuel).chain(["All fuels"]).map(|it| unit.titled(it));
    Table {
        title: "End uses by fuel".into(),
        columns: [String::new()].into_iter().chain(titles).chain(["Share (%)".into()]).collect(),
        rows: uses
            .uses
            .iter()
            .chain([&uses.total])
            .filter(|it| !it.fuels_gj.is_empty())
            .map(row)
            .collect(),
    }
}

pub fn months(run: Run, system: System) -> Result<Shown> {
    let note = format!("{}, {}.", run.name, with_weather(run)?);
    let fuels = MonthlyEnergy::read(run.sql)?.fuels;
    if fuels.is_empty() {
        return Err(SqlError::NotFound(format!(
            "{} has no monthly tables of energy, or used none.",
            run.name
        )));
    }
    let facts = fuels.iter().map(|it| {
        let unit = Unit::of_fuel(it.fuel, system);
        let values = it.total_gj.map(|gj| gj.map(|gj| tidy(unit.apply(gj))));
        json!({ "fuel": it.fuel, "units": unit.name, "months": values })
    });
    let charts = fuels.iter().map(|fuel| month_chart(fuel, system, &note)).collect();
    Ok(Shown::charts(run.name, "", charts, json!({ "fuels": facts.collect::<Value>() })))
}

pub(super) fn by_month(series: Vec<Bar>) -> Plot {
    let categories = MONTHS.map(String::from).into();
    Plot::Bars(Bars { categories, series, is_stacked: true, is_horizontal: false })
}

pub(super) fn month_chart(fuel: &MonthlyFuel, system: System, note: &str) -> Chart {
    let unit = Unit::of_fuel(fuel.fuel, system);
    let bar = |name: &str, months: &[Option<f64>; 12]| Bar {
        name: name.into(),
        colour: colour(name),
        values: months.map(|gj| gj.map_or(f64::NAN, |gj| unit.apply(gj))).into(),
    };
    let series = match &fuel.end_uses_gj[..] {
        [] => vec![bar(fuel.fuel, &fuel.total_gj)],
        uses => uses.iter().map(|(name, months)| bar(name, months)).collect(),
    };
    Chart::new(&format!("{} by month", fuel.fuel), note, unit.titled("Energy"), by_month(series))
}

pub(super) fn month_table(fuel: &MonthlyFuel, system: System) -> Table {
    let unit = Unit::of_fuel(fuel.fuel, system);
    let places = decimals(unit.apply(fuel.total_gj.into_iter().flatten().fold(0.0, f64::max)));
    let all = fuel.end_uses_gj.iter().copied().chain([("Total", fuel.total_gj)]);
    let row = |(name, months): (&str, [Option<f64>; 12])| {
        let amounts = months.into_iter().chain([Some(months.iter().flatten().sum())]);
        let figures =
            amounts.map(|gj| gj.map(|gj| grouped(unit.apply(gj), places)).unwrap_or_default());
        [name.into()].into_iter().chain(figures).collect()
    };
    let columns = [&[""][..], &MONTHS, &["All"]].concat();
    Table::new(&unit.titled(fuel.fuel), &columns, all.map(row).collect())
}

pub(super) fn generated_gj(summary: &Summary) -> f64 {
    summary.energy.as_ref().map_or(0.0, |it| it.total_site_gj - it.net_site_gj)
}

/// What is generated counts as an end use below zero, or solar panels would change nothing.
fn uses_less_generation(run: Run) -> Result<EndUses> {
    let (mut all, generated) = (EndUses::read(run.sql)?, generated_gj(&Summary::read(run.sql)?));
    if generated != 0.0 {
        let fuels_gj = vec![(GENERATION.to_owned(), -generated)];
        all.total.fuels_gj.extend(fuels_gj.clone());
        all.uses.push(EndUse { name: GENERATION.into(), fuels_gj, water_m3: 0.0 });
    }
    Ok(all)
}

/// The first run is the baseline.
pub fn comparison(runs: &[Run], system: System) -> Result<Shown> {
    let unit = Unit::energy(system);
    let read = |run: &Run| Ok((with_weather(*run)?, uses_less_generation(*run)?));
    let (periods, all): (Vec<_>, Vec<_>) = runs.iter().map(read).collect::<Result<_>>()?;
    let mut names: Vec<&str> = Vec::new();
    for end_use in all.iter().flat_map(|it| &it.uses).filter(|it| !it.fuels_gj.is_empty()) {
        names.extend((!names.contains(&&*end_use.name)).then_some(&*end_use.name));
    }
    let amount = |uses: &EndUses, name: &str| {
        unit.apply(uses.uses.iter().find(|it| it.name == name).map_or(0.0, total_gj))
    };
    let is_alike = periods.iter().all(|it| it.weather_hours == periods[0].weather_hours);
    let warning = "These runs cover different times, so their difference is no saving.";
    let basis = if names.contains(&GENERATION) { "Net site energy" } else { "Site energy" };
    let note = if is_alike { format!("{basis} over {}.", periods[0]) } else { warning.into() };

    let series = names.iter().map(|&name| Bar {
        name: name.into(),
        colour: colour(name),
        values: all.iter().map(|uses| amount(uses, name)).collect(),
    });
    let totals = Bars::lying(runs.iter().map(|run| run.name.into()), series);
    let series = runs.iter().zip(&all).enumerate().skip(1).map(|(at, (run, uses))| Bar {
        name: run.name.into(),
        colour: Colour::nth(at - 1),
        values: names.iter().map(|name| amount(uses, name) - amount(&all[0], name)).collect(),
    });
    let changes = Bars::lying(names.iter().map(|&name| name.into()), series);
    let changes = Bars { is_stacked: false, is_horizontal: runs.len() <= 4, ..changes };
    let against = format!("Against {}. Below zero is less energy.", runs[0].name);
    let charts = vec![
        Chart::new("Energy by run", &note, unit.titled("Energy"), Plot::Bars(totals)),
        Chart::new("Change by end use", &against, unit.titled("Change"), Plot::Bars(changes)),
    ];

    let base = total_gj(&all[0].total);
    let (mut rows, mut facts) = (Vec::new(), Vec::new());
    for ((run, uses), period) in runs.iter().zip(&all).zip(&periods) {
        let total = total_gj(&uses.total);
        let percent = (base > 0.0).then(|| 100.0 * (total - base) / base);
        let share = percent.map(|it| grouped(it, 1)).unwrap_or_default();
        rows.push(vec![
            run.name.into(),
            period.to_string(),
            unit.figure(total),
            unit.figure(total - base),
            share,
        ]);
        facts.push(json!({ "name": run.name, "total": tidy(unit.apply(total)), "change_pct": percent.map(tidy) }));
    }
    let warnings = (!is_alike).then_some(warning);
    let facts = json!({ "basis": basis, "units": unit.name, "runs": facts, "warnings": warnings.as_slice() });
    let mut shown = Shown::charts("Comparison of runs", "", charts, facts);
    let columns = ["", "Period", &unit.titled(basis), &unit.titled("Change"), "Change (%)"];
    shown.view.sections[0].blocks.push(Block::Table(Table::new("Totals", &columns, rows)));
    Ok(shown)
}
