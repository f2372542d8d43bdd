//! Variables and meters over time, as lines or as heat maps.

use bem_results::units::{System, tidy};
use bem_results::{Frequency, Selection, Series, SqlError, Stamp, Statistic, Step};
use serde_json::{Value, json};

use super::units::Unit;
use super::{Result, Run};
use crate::chart::{Axis, Chart, DAY_SECONDS, HeatMap, Line, Plot, Stroke, midnight};
use crate::colours::Colour;
use crate::view::Shown;

const MOST_LINES: usize = 12;
const MOST_CHARTS: usize = 3;
/// A year in steps of ten minutes is drawn whole.
const MOST_POINTS: usize = 53_000;
const MOST_DAYS: f64 = 3700.0;
const DAY_MINUTES: u32 = 1440;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Lines,
    HeatMap,
    /// The values from the highest to the lowest, over the hours that they last.
    Duration,
}

/// A series in the unit that it is shown in.
pub(super) struct Labelled {
    label: String,
    series: Series,
    quantity: String,
}

impl Labelled {
    pub fn new(label: String, mut series: Series, system: System) -> Self {
        let unit = Unit::of(&series.variable.name, &series.units, system);
        series.points.iter_mut().for_each(|point| point.value = unit.apply(point.value));
        let quantity = match series.points.first().filter(|_| series.variable.is_sum) {
            Some(first) => format!("{} in each {}", unit.name, interval(&first.time)),
            None => unit.name.clone(),
        };
        series.units = unit.name;
        Self { label, series, quantity }
    }

    /// The peak of an hourly amount is still an hour's, and its sum is not.
    fn aggregated(
        self,
        reported: &Series,
        (step, statistic): Aggregation,
        system: System,
    ) -> Result<Self> {
        let statistic = statistic.unwrap_or(reported.usual_statistic());
        let mut fewer = Self::new(self.label, reported.aggregated(step, Some(statistic))?, system);
        let each = fewer.series.points.first().map_or("", |first| interval(&first.time));
        fewer.quantity = match statistic {
            Statistic::Sum => format!("{} in each {each}", fewer.series.units),
            _ => format!(
                "{}: {} of the {each}",
                self.quantity,
                format!("{statistic:?}").to_lowercase()
            ),
        };
        Ok(fewer)
    }
}

/// Without a statistic, amounts are summed and the rest averaged.
type Aggregation = (Step, Option<Statistic>);

fn interval(time: &Stamp) -> &'static str {
    match time.minutes {
        0..60 => "time step",
        60 => "hour",
        DAY_MINUTES => "day",
        minutes if (28..=31).contains(&(minutes / DAY_MINUTES)) => "month",
        _ => "period",
    }
}

/// Each key in each run is a series of its own. The facts are of the values as they were reported.
pub fn series(
    runs: &[Run],
    selection: &Selection,
    form: Form,
    aggregation: Option<Aggregation>,
    system: System,
) -> Result<Shown> {
    let mut found = Vec::new();
    for run in runs {
        found.extend(
            run.sql.select(selection)?.into_iter().enumerate().map(|(rank, it)| (rank, run, it)),
        );
    }
    // So that what is left out is left out of every run.
    found.sort_by_key(|(rank, ..)| *rank);
    let (available, first) = (found.len(), found[0].2);
    let has_one_name = found.iter().all(|(.., it)| it.name == first.name);
    let most = if form == Form::HeatMap { MOST_CHARTS } else { MOST_LINES };
    let (mut all, mut facts, mut periods) = (Vec::new(), Vec::new(), Vec::new());
    for (_, run, variable) in found.into_iter().take(most) {
        let reported = run.sql.series(variable, &selection.span)?;
        let aggregation = match form {
            Form::HeatMap if variable.frequency == Frequency::Hourly => None,
            Form::HeatMap => Some((Step::Hour, aggregation.and_then(|(_, statistic)| statistic))),
            _ => aggregation,
        };
        if form == Form::HeatMap && variable.frequency > Frequency::Hourly {
            return Err(SqlError::Refused(format!(
                "A heat map needs hourly values, and {} is reported {}. Request it hourly and run again, or plot it as a series.",
                variable.name, variable.frequency
            )));
        }
        let words =
            [(runs.len() > 1, run.name), (!has_one_name, &variable.name), (true, &variable.key)];
        let label = joined(words.iter().filter(|(is_needed, _)| *is_needed).map(|(_, word)| *word));
        let mut whole = Labelled::new(label, reported.clone(), system);
        facts.extend(fact(run, &whole.series));
        if let Some(aggregation) = aggregation {
            whole = whole.aggregated(&reported, aggregation, system)?;
        }
        let parts: Vec<_> =
            whole.series.points.chunk_by(|a, b| a.time.environment == b.time.environment).collect();
        for part in &parts {
            let environments = run.sql.environments()?;
            let period = environments.iter().find(|it| it.index == part[0].time.environment);
            let period = period.map_or("", |it| &it.name);
            periods.extend((!periods.contains(&period)).then_some(period));
            let label = joined([&*whole.label, if parts.len() > 1 { period } else { "" }]);
            let series =
                Series { points: part.to_vec(), variable: variable.clone(), units: String::new() };
            all.push(Labelled { label, series, quantity: whole.quantity.clone() });
        }
    }
    if all.is_empty() {
        return Err(SqlError::NotFound(format!(
            "{} has no values on those dates. Give others, or none.",
            first.name
        )));
    }

    let title = if has_one_name { &first.name } else { &selection.name };
    let of_runs = if let [run] = runs { run.name } else { "" };
    let mut note = format!(
        "{}. Standard time.",
        joined([of_runs].into_iter().chain(periods.into_iter().take(3)))
    );
    let mut charts = match form {
        Form::HeatMap => all
            .iter()
            .map(|it| heat_map(it, &joined([title, &*it.label]), &note))
            .collect::<Result<_>>()?,
        _ => {
            all.sort_by(|a, b| a.quantity.cmp(&b.quantity));
            let groups = all.chunk_by(|a, b| a.quantity == b.quantity);
            let plot = if form == Form::Lines { lines } else { durations };
            groups
                .map(|alike| Chart::new(title, &note, alike[0].quantity.clone(), plot(alike)))
                .collect::<Vec<_>>()
        }
    };
    let is_cut = available > most || charts.len() > MOST_CHARTS;
    charts.truncate(MOST_CHARTS);
    if is_cut {
        note += &format!(" Only some of the {available} series that match are drawn.");
        charts.iter_mut().for_each(|chart| chart.note = note.clone());
    }
    let facts = json!({ "series": facts, "total_available": available, "truncated": is_cut });
    Ok(Shown::charts(title, "", charts, facts))
}

fn joined<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(", ")
}

fn fact(run: &Run, series: &Series) -> Option<Value> {
    let all = series.statistics()?;
    Some(json!({
        "run": run.name, "variable": series.variable.name, "key": series.variable.key,
        "frequency": series.variable.frequency.name(), "units": series.units, "count": series.points.len(), "sum": all.sum.map(tidy),
        "mean": tidy(all.mean), "min": tidy(all.min.value), "peak": tidy(all.peak.value),
        "peak_time": all.peak.time.end(),
    }))
}

/// Six digits keep a page small.
fn short(value: f64) -> f32 {
    tidy(value) as f32
}

fn line(at: usize, of: &Labelled, stroke: Stroke, (x, y): (Vec<f64>, Vec<f32>)) -> Line {
    Line { name: of.label.clone(), colour: Colour::nth(at), stroke, x, y }.thinned(MOST_POINTS)
}

fn lines(all: &[Labelled]) -> Plot {
    let stamps = || all.iter().flat_map(|it| &it.series.points).map(|point| point.time);
    let is_one_day = |it: &Labelled| {
        let (points, date) = (&it.series.points, |time: Stamp| (time.month, time.day));
        points
            .iter()
            .all(|point| point.time.minutes <= 60 && date(point.time) == date(points[0].time))
    };
    let is_by_hour = all.iter().all(is_one_day);
    // Runs may be set in different years, and are compared by date.
    let leap = stamps().find(|time| (time.month, time.day) == (2, 29));
    let year = leap.unwrap_or(all[0].series.points[0].time).year;
    let is_one_year = all.iter().all(|it| {
        it.series.points.iter().all(|point| point.time.year == it.series.points[0].time.year)
    });
    let end = |time: &Stamp| match jiff::civil::Date::new(year, time.month as i8, time.day as i8) {
        _ if is_by_hour => f64::from(time.minute) / 60.0,
        Ok(date) if is_one_year => midnight(date) + f64::from(time.minute) * 60.0,
        _ => time.unix_milliseconds()[1] as f64 / 1000.0,
    };
    let lines = all.iter().enumerate().map(|(at, it)| {
        let points = &it.series.points;
        let ends = points.iter().map(|point| (end(&point.time), short(point.value)));
        if points[0].time.minutes < DAY_MINUTES {
            return line(at, it, Stroke::Solid, ends.unzip());
        }
        // A day's or a month's value is drawn over all of it.
        let starts = ends
            .clone()
            .zip(points)
            .map(|((x, y), point)| (x - f64::from(point.time.minutes) * 60.0, y));
        line(at, it, Stroke::Steps, starts.chain(ends.clone().next_back()).unzip())
    });
    Plot::Lines {
        axis: if is_by_hour { Axis::HourOfDay } else { Axis::Time },
        lines: lines.collect(),
    }
}

pub(super) fn durations(all: &[Labelled]) -> Plot {
    let lines = all.iter().enumerate().map(|(at, it)| {
        let mut points = it.series.points.clone();
        points.sort_by(|a, b| b.value.total_cmp(&a.value));
        let mut hours = 0.0;
        let spots = points.iter().map(|point| {
            hours += f64::from(point.time.minutes) / 60.0;
            (tidy(hours), short(point.value))
        });
        line(at, it, Stroke::Solid, spots.unzip())
    });
    Plot::Lines { axis: Axis::Number("Hours at or above the value".into()), lines: lines.collect() }
}

/// Of hourly values, at least one.
pub(super) fn heat_map(of: &Labelled, title: &str, note: &str) -> Result<Chart> {
    let day = |time: &Stamp| (time.unix_milliseconds()[0] as f64 / 1000.0 / DAY_SECONDS).floor();
    let days = of.series.points.iter().map(|point| day(&point.time));
    let (first, last) = crate::chart::range(days).unwrap_or_default();
    if last - first > MOST_DAYS {
        return Err(SqlError::Refused(
            "A heat map can span ten years. Plot this as a series.".into(),
        ));
    }
    let mut dates = vec![vec![f32::NAN; 24]; (last - first) as usize + 1];
    for point in &of.series.points {
        let hour = usize::from(point.time.hour_of_day()).min(23);
        dates[(day(&point.time) - first) as usize][hour] = short(point.value);
    }
    let map = HeatMap::new(first * DAY_SECONDS, dates);
    Ok(Chart::new(title, note, of.quantity.clone(), Plot::HeatMap(map)))
}
