//! Peak heating and cooling loads, and what they are made of.

use bem_results::units::{System, tidy};
use bem_results::{Peak, PeakLoads, Sizing, SqlError, ZoneLoad};
use serde_json::{Value, json};

use super::energy::MONTHS;
use super::units::Unit;
use super::{Result, Run};
use crate::chart::{Bar, Bars, Chart, Plot};
use crate::colours;
use crate::drawing::Drawing;
use crate::view::{Block, Figure, Section, Shown, Table, View};

/// A chart has the largest ones.
const ZONES_CHARTED: usize = 15;

pub fn peak_loads(run: Run, system: System) -> Result<Shown> {
    let (loads, unit) = (PeakLoads::read(run.sql)?, Unit::load(system));
    let mut charts: Vec<_> =
        peaks(&loads).map(|(mode, peak)| components(mode, peak, system)).collect();
    let design = design_chart(&loads.sizing, system);
    let picture = match (&design, charts.is_empty()) {
        (None, true) => {
            return Err(SqlError::NotFound(format!(
                "{} has no peak loads and no design loads: it covered {}, and no zone was heated, cooled or sized.",
                run.name, loads.simulated
            )));
        }
        (_, true) => Drawing::of_charts(&design),
        (_, false) => Drawing::of_charts(&charts),
    };
    let mut options = Vec::new();
    for ((mode, peak), chart) in peaks(&loads).zip(charts.drain(..)) {
        let blocks = [
            Block::Chart(chart),
            Block::Chart(zones(mode, peak, system)),
            Block::Table(zone_table(peak, system)),
        ];
        options.push(Section::new(format!("Peak {mode}"), blocks.into()));
    }
    options.extend(design.map(|chart| Section::new("Design loads", vec![Block::Chart(chart)])));
    let figures = figures(&loads, system);
    let blocks = (figures.into_iter())
        .chain(loads.flags.iter().cloned().map(Block::Warning))
        .chain([Block::Choice { label: "Show".into(), options, chosen: 0, has_search: false }]);
    let fact = |(mode, peak): (_, &Peak)| {
        (
            mode,
            json!({ "peak": tidy(unit.apply(peak.watts)), "units": unit.name, "time": peak.time }),
        )
    };
    let facts =
        json!({ "peaks": peaks(&loads).map(fact).collect::<Value>(), "flags": loads.flags });
    let subtitle = format!(
        "Sensible loads of the zones, without outdoor air at air loops. The run covered {}.",
        loads.simulated
    );
    let view = View::new(format!("Peak loads of {}", run.name), subtitle, blocks.collect());
    Ok(Shown { view, picture: Some(picture), facts })
}

pub(super) fn peaks(loads: &PeakLoads) -> impl Iterator<Item = (&'static str, &Peak)> {
    let both = [("cooling", &loads.cooling), ("heating", &loads.heating)];
    both.into_iter().filter_map(|(mode, peak)| Some((mode, peak.as_ref()?)))
}

pub(super) fn figures(loads: &PeakLoads, system: System) -> Option<Block> {
    let (unit, by_area) = (Unit::load(system), Unit::of("", "W/m2", system));
    let figures = peaks(loads).flat_map(|(mode, peak)| {
        let intensity = by_area.apply(peak.watts / loads.floor_area_m2);
        [
            Figure::new(&format!("Peak {mode}"), unit.apply(peak.watts), &unit.name),
            Figure::new(&format!("Peak {mode} by floor area"), intensity, &by_area.name),
        ]
    });
    let figures: Vec<_> = figures.collect();
    (!figures.is_empty()).then_some(Block::Figures(figures))
}

fn bar(mode: &str, name: &str, values: Vec<f64>) -> Bar {
    let colour = if mode == "cooling" { colours::BLUE } else { colours::RED };
    Bar { name: name.into(), colour, values }
}

pub(super) fn components(mode: &str, peak: &Peak, system: System) -> Chart {
    let unit = Unit::load(system);
    let values = peak.components.iter().map(|it| unit.apply(it.watts)).collect();
    let bars =
        Bars::lying(peak.components.iter().map(|it| it.name.clone()), [bar(mode, "", values)]);
    let title = format!("Peak {mode} load: {} {}", unit.figure(peak.watts), unit.name);
    let note = format!(
        "Sensible, for the whole building, at {}. What is below zero lessens the load.",
        spelt(&peak.time)
    );
    Chart::new(&title, &note, unit.titled("Load"), Plot::Bars(bars))
}

/// `17-JUL-14:00` as `17 Jul 14:00`.
fn spelt(time: &str) -> String {
    let month = |word| MONTHS.into_iter().find(|month| month.eq_ignore_ascii_case(word));
    time.split('-').map(|word| month(word).unwrap_or(word)).collect::<Vec<_>>().join(" ")
}

fn largest(count: usize) -> String {
    if count > ZONES_CHARTED {
        format!(" The largest {ZONES_CHARTED} of {count}.")
    } else {
        String::new()
    }
}

fn zones(mode: &str, peak: &Peak, system: System) -> Chart {
    let (unit, zones) = (Unit::load(system), || peak.zones.iter().take(ZONES_CHARTED));
    let values = zones().map(|it| unit.apply(it.watts)).collect();
    let bars = Bars::lying(zones().map(|it| it.zone.clone()), [bar(mode, "", values)]);
    let note =
        format!("Each at its own time, and with its multiplier.{}", largest(peak.zones.len()));
    Chart::new(&format!("Peak {mode} by zone"), &note, unit.titled("Load"), Plot::Bars(bars))
}

fn zone_table(peak: &Peak, system: System) -> Table {
    let (unit, by_area) = (Unit::load(system), Unit::of("", "W/m2", system));
    let rows = peak.zones.iter().map(|it| {
        let intensity = it.watts_per_m2().map(|it| by_area.figure(it)).unwrap_or_default();
        let cause = it.components.first().map(|it| it.name.clone()).unwrap_or_default();
        vec![it.zone.clone(), unit.figure(it.watts), intensity, spelt(&it.time), cause]
    });
    let columns = ["", &unit.titled("Peak"), &by_area.titled("By area"), "Time", "Largest part"];
    Table::new("Zones", &columns, rows.collect())
}

pub(super) fn design_chart(sizing: &Sizing, system: System) -> Option<Chart> {
    let (unit, mut zones) = (Unit::load(system), std::collections::BTreeMap::<_, [f64; 2]>::new());
    for (side, loads) in [&sizing.cooling, &sizing.heating].into_iter().enumerate() {
        for ZoneLoad { zone, design_w, .. } in loads {
            zones.entry(zone).or_default()[side] = unit.apply(*design_w);
        }
    }
    let mut zones: Vec<_> = zones.into_iter().collect();
    zones.sort_by(|(_, a), (_, b)| b[0].max(b[1]).total_cmp(&a[0].max(a[1])));
    let note =
        format!("Sensible, on the design days, with sizing factors.{}", largest(zones.len()));
    zones.truncate(ZONES_CHARTED);
    let side = |at: usize| zones.iter().map(|(_, loads)| loads[at]).collect();
    let series = [bar("cooling", "Cooling", side(0)), bar("heating", "Heating", side(1))];
    let bars =
        Bars { is_stacked: false, ..Bars::lying(zones.iter().map(|it| it.0.clone()), series) };
    (!zones.is_empty())
        .then(|| Chart::new("Design loads by zone", &note, unit.titled("Load"), Plot::Bars(bars)))
}
