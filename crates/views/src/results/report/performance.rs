//! The report's sections on what the building used, and how well it was served.

use bem_results::{Frequency, PeakLoads, Sizing, Span, Step, ZoneUnmet};

use super::{Sources, excerpts};
use crate::chart::{Bar, Bars, Chart, Plot};
use crate::colours;
use crate::results::energy::{self, colour, total_gj};
use crate::results::series::{Labelled, durations, heat_map};
use crate::results::units::Unit;
use crate::results::{Result, loads};
use crate::view::{Block, Figure, Table};
use crate::words::{figure, grouped};

const ELECTRICITY: &str = "Electricity";
const ZONES_CHARTED: usize = 12;

impl Sources<'_> {
    pub(super) fn unit(&self, si_unit: &str) -> Unit {
        Unit::of("", si_unit, self.system)
    }

    fn generates(&self) -> bool {
        energy::generated_gj(&self.summary) != 0.0
    }

    /// What each fuel costs under the model's tariffs, and then their total.
    fn costs(&self) -> Result<Vec<(String, f64)>> {
        let table = self.sql.table(excerpts::ECONOMICS, "Annual Cost")?;
        let cells = table.row("Cost").into_iter().flat_map(|row| &row.cells);
        let costs = cells.filter_map(|cell| Some((cell.column.clone(), cell.si()?.0)));
        Ok(costs.filter(|(_, cost)| *cost != 0.0 && self.summary.simulated.has_weather()).collect())
    }

    fn currency(&self) -> String {
        let stated = self.model.first("CurrencyType").and_then(|it| it.get("monetary_unit"));
        stated.map_or("USD".into(), |it| it.to_ascii_uppercase())
    }

    fn period(&self) -> String {
        format!("Over {}.", self.summary.simulated)
    }

    /// Of the weather run, if it has that variable by the hour or by the time step.
    pub(super) fn hourly(&self, name: &str) -> Result<Option<Labelled>> {
        let all = self.sql.matching(name, None)?.into_iter().filter(|it| it.schedule.is_none());
        let fine = all.filter(|it| it.frequency <= Frequency::Hourly && it.is_sum == it.is_meter);
        let coarsest = fine.max_by_key(|it| it.frequency);
        let Some(variable) = coarsest.filter(|_| self.summary.simulated.is_annual()) else {
            return Ok(None);
        };
        let mut series = self.sql.series(variable, &Span::default())?;
        if variable.frequency < Frequency::Hourly {
            series = series.aggregated(Step::Hour, None)?;
        }
        let has_values = series.points.iter().any(|point| point.value != 0.0);
        Ok(has_values.then(|| Labelled::new(String::new(), series, self.system)))
    }
}

pub fn summary(run: &Sources) -> Result<Vec<Block>> {
    let summary = &run.summary;
    let unmet = summary.unmet.as_ref();
    let net = summary.energy.as_ref().filter(|_| run.generates()).map(|it| it.net_site_gj);
    let figures = [
        ("Site energy use intensity", summary.eui(), "MJ/m2"),
        ("Site energy", summary.energy.as_ref().map(|it| it.total_site_gj), "GJ"),
        ("Net of on-site generation", net, "GJ"),
        ("Floor area", Some(summary.total_area_m2), "m2"),
        ("Conditioned floor area", Some(summary.conditioned_area_m2), "m2"),
        ("Occupied hours too cold", unmet.map(|it| it.occupied_heating), "h"),
        ("Occupied hours too warm", unmet.map(|it| it.occupied_cooling), "h"),
    ];
    let figures = figures.into_iter().filter_map(|(label, value, si_unit)| {
        let unit = run.unit(si_unit);
        Some(Figure::new(label, unit.apply(value?), &unit.name))
    });
    let total = run.costs()?.into_iter().find(|(fuel, _)| fuel == "Total");
    let cost = total.map(|(_, cost)| Figure::new("Energy cost", cost, &run.currency()));
    let mut text = format!("The simulation covers {}.", summary.simulated);
    let largest = run.uses.uses.iter().max_by(|a, b| total_gj(a).total_cmp(&total_gj(b)));
    if let Some(largest) = largest.filter(|it| total_gj(it) > 0.0) {
        let share = grouped(100.0 * total_gj(largest) / total_gj(&run.uses.total), 0);
        text += &format!(
            " The largest end use is {}, with {share} % of the energy.",
            largest.name.to_lowercase()
        );
    }
    if summary.eui().is_some() {
        text += " The intensity is a year's total site energy over the total floor area.";
    }
    let is_ideal = run.model.first("ZoneHVAC:IdealLoadsAirSystem").is_some();
    let warning = (is_ideal && summary.simulated.has_weather()).then(|| {
        Block::Warning(
            "Ideal air stands in for real equipment. The loads that it meets are counted as \
             district heating and cooling, with no fans, pumps or efficiency."
                .into(),
        )
    });
    let blocks = [Block::Figures(figures.chain(cost).collect()), Block::Text(text)];
    Ok(blocks.into_iter().chain(warning).collect())
}

pub fn end_uses(run: &Sources) -> Result<Vec<Block>> {
    if run.uses.total.fuels_gj.is_empty() {
        return Ok(Vec::new());
    }
    let chart = energy::end_use_chart(&run.uses, run.system, &run.period());
    Ok(vec![Block::Chart(chart), Block::Table(energy::end_use_table(&run.uses, run.system))])
}

pub fn fuels(run: &Sources) -> Result<Vec<Block>> {
    let (total, unit, by_area) = (&run.uses.total, run.unit("GJ"), run.unit("MJ/m2"));
    let rows = total.fuels_gj.iter().map(|(fuel, gj)| {
        let billed = Unit::of_fuel(fuel, run.system);
        vec![
            fuel.clone(),
            format!("{} {}", billed.figure(*gj), billed.name),
            unit.figure(*gj),
            by_area.figure(gj * 1000.0 / run.summary.total_area_m2),
            grouped(100.0 * gj / total_gj(total), 1),
        ]
    });
    let columns =
        ["", "Used", &unit.titled("Energy"), &by_area.titled("By floor area"), "Share (%)"];
    let title = if run.generates() { "With what is generated on site" } else { "" };
    Ok(filled(Table::new(title, &columns, rows.collect())))
}

pub fn cost(run: &Sources) -> Result<Vec<Block>> {
    let (area, currency) = (run.unit("m2"), run.currency());
    let floor = area.apply(run.summary.total_area_m2);
    let costs = run.costs()?.into_iter();
    let rows = costs.map(|(fuel, cost)| vec![fuel, figure(cost), figure(cost / floor)]);
    let columns =
        ["", &format!("Cost ({currency})"), &format!("By floor area ({currency}/{})", area.name)];
    Ok(filled(Table::new(&run.period(), &columns, rows.collect())))
}

pub(super) fn filled(table: Table) -> Vec<Block> {
    if table.rows.is_empty() { Vec::new() } else { vec![Block::Table(table)] }
}

fn months(run: &Sources, is_electricity: bool) -> Result<Vec<Block>> {
    let fuels = run.months.fuels.iter().filter(|it| (it.fuel == ELECTRICITY) == is_electricity);
    let blocks = fuels.flat_map(|fuel| {
        let chart = energy::month_chart(fuel, run.system, &run.period());
        [Block::Chart(chart), Block::Table(energy::month_table(fuel, run.system))]
    });
    Ok(blocks.collect())
}

pub fn electricity(run: &Sources) -> Result<Vec<Block>> {
    months(run, true)
}

pub fn other_fuels(run: &Sources) -> Result<Vec<Block>> {
    months(run, false)
}

pub fn demand(run: &Sources) -> Result<Vec<Block>> {
    let electricity = run.months.fuels.iter().filter(|it| it.fuel == ELECTRICITY);
    let charts = electricity.filter(|it| it.peak_w.iter().any(Option::is_some)).map(|it| {
        let values = it.peak_w.map(|watts| watts.unwrap_or(f64::NAN) / 1000.0).into();
        let plot = energy::by_month(vec![Bar {
            name: String::new(),
            colour: colour(ELECTRICITY),
            values,
        }]);
        let gross = if run.generates() { ", before on-site generation" } else { "" };
        let note = format!("The highest mean over one time step of the simulation{gross}.");
        Block::Chart(Chart::new("Peak electric demand by month", &note, "Demand (kW)".into(), plot))
    });
    Ok(charts.collect())
}

pub fn hours(run: &Sources) -> Result<Vec<Block>> {
    let mut charts = Vec::new();
    if let Some(meter) = run.hourly("Electricity:Facility")? {
        let map = heat_map(&meter, "Electricity", "Standard time.")?;
        let (quantity, plot) = (map.quantity.clone(), durations(&[meter]));
        charts.extend([map, Chart::new("Load duration of electricity", "", quantity, plot)]);
    }
    if let Some(meter) = run.hourly("NaturalGas:Facility")? {
        charts.push(heat_map(&meter, "Natural gas", "Standard time.")?);
    }
    Ok(charts.into_iter().map(Block::Chart).collect())
}

pub fn generation(run: &Sources) -> Result<Vec<Block>> {
    let (report, name) = excerpts::GENERATION.source;
    let table = run.sql.table(report, name)?;
    let made = table.row("Total On-Site Electric Sources").and_then(|row| row.number(ELECTRICITY));
    let table = excerpts::GENERATION.read(run.sql, run.system)?;
    Ok(table.filter(|_| made.is_some_and(|gj| gj != 0.0)).map(Block::Table).into_iter().collect())
}

pub fn water(run: &Sources) -> Result<Vec<Block>> {
    let unit = Unit::of("Water", "m3", run.system);
    let uses = run.uses.uses.iter().chain([&run.uses.total]).filter(|it| it.water_m3 != 0.0);
    let rows = uses.map(|it| vec![it.name.clone(), unit.figure(it.water_m3)]).collect();
    Ok(filled(Table::new("", &["", &unit.titled("Water")], rows)))
}

pub fn comfort(run: &Sources) -> Result<Vec<Block>> {
    let hours = |zone: &ZoneUnmet| zone.occupied_heating + zone.occupied_cooling;
    let mut zones = ZoneUnmet::read_all(run.sql)?;
    zones.retain(|zone| hours(zone) > 0.0);
    if zones.is_empty() {
        return Ok(vec![Block::Text("No zone missed a setpoint while it was occupied.".into())]);
    }
    zones.sort_by(|a, b| hours(b).total_cmp(&hours(a)));
    zones.truncate(ZONES_CHARTED);
    let bar = |name: &str, colour, of: fn(&ZoneUnmet) -> f64| Bar {
        name: name.into(),
        colour,
        values: zones.iter().map(of).collect(),
    };
    let series = [
        bar("Too cold (heating setpoint missed)", colours::RED, |it| it.occupied_heating),
        bar("Too warm (cooling setpoint missed)", colours::BLUE, |it| it.occupied_cooling),
    ];
    let bars = Bars::lying(zones.iter().map(|it| it.zone.clone()), series);
    let note =
        "The zones with the most. Their hours overlap, so they do not add up to the building's.";
    Ok(vec![Block::Chart(Chart::new(
        "Occupied hours with a setpoint missed",
        note,
        "Hours".into(),
        Plot::Bars(bars),
    ))])
}

pub fn peaks(run: &Sources) -> Result<Vec<Block>> {
    let all = PeakLoads::read(run.sql)?;
    let charts = loads::peaks(&all)
        .map(|(mode, peak)| Block::Chart(loads::components(mode, peak, run.system)));
    let basis = "These are the zones' highest loads in the simulated weather, without outdoor air \
                 at air loops. They include the recovery from a setback, so they can exceed the \
                 design loads.";
    let lead = loads::figures(&all, run.system).map(|it| [it, Block::Text(basis.into())]);
    Ok(lead.into_iter().flatten().chain(charts).collect())
}

pub fn gains(run: &Sources) -> Result<Vec<Block>> {
    let table = run
        .sql
        .table("SensibleHeatGainSummary", "Annual Building Sensible Heat Gain Components")?;
    let (unit, mut causes) = (run.unit("GJ"), Vec::<(&str, [f64; 2])>::new());
    for cell in table.row("Total Facility").iter().flat_map(|row| &row.cells) {
        let Some((gj, "GJ")) = cell.si().filter(|(gj, _)| *gj != 0.0) else { continue };
        let cause =
            cell.column.split(" Heat ").next().unwrap_or_default().trim_end_matches(" Sensible");
        let cause = if cause.starts_with("HVAC") { "HVAC" } else { cause };
        let at = causes.iter().position(|(known, _)| *known == cause).unwrap_or(causes.len());
        causes.extend((at == causes.len()).then_some((cause, [0.0; 2])));
        causes[at].1[usize::from(gj < 0.0)] += unit.apply(gj);
    }
    let bar = |name: &str, colour, side: usize| Bar {
        name: name.into(),
        colour,
        values: causes
            .iter()
            .map(|it| it.1[side])
            .map(|it| if it == 0.0 { f64::NAN } else { it })
            .collect(),
    };
    let series = [bar("Added", colours::RED, 0), bar("Removed", colours::BLUE, 1)];
    let bars =
        Bars { is_stacked: false, ..Bars::lying(causes.iter().map(|it| it.0.into()), series) };
    let chart = Chart::new(
        "Sensible heat added to zones and removed from them",
        &run.period(),
        unit.titled("Heat"),
        Plot::Bars(bars),
    );
    Ok((!causes.is_empty()).then_some(Block::Chart(chart)).into_iter().collect())
}

pub fn design_loads(run: &Sources) -> Result<Vec<Block>> {
    Ok(loads::design_chart(&Sizing::read(run.sql)?, run.system)
        .map(Block::Chart)
        .into_iter()
        .collect())
}
