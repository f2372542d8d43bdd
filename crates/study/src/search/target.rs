//! The readings that a calibration fits, and how near one run comes to them.
//!
//! A quarter of them is held out. The search sees only the residuals of the rest.

use std::collections::BTreeMap;

use bem_document::{Rejected, reject, rounded, significant};
use bem_metering::clock::{self, DAY, HOUR};
use bem_metering::comparison::{self, Choice};
use bem_metering::fit::{self, Alignment, Fit, Limits, Pair};
use bem_metering::{Period, Reading, Result, Source, run, series};
use bem_results::Sql;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// The readings travel with every run.
const MAX_DAYS: i64 = 2 * 366;
/// The third of every four is held out, so these give two.
const LEAST_MONTHS: usize = 7;
const WEEK: i64 = 7 * DAY;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub timezone: String,
    pub alignment: Option<Alignment>,
    pub is_synthetic: bool,
    pub channels: Vec<Channel>,
}

/// The sum of some meters, and the run's meter that stands for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    pub name: String,
    run_meter: String,
    /// The same for a model that makes electricity, or why it cannot be told.
    with_generation: Result<String, String>,
    /// Each one's start, length and energy. None is shorter than an hour.
    readings: Vec<(i64, i64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// Scaled so that their squares add up to the mean of the channels' squared relative errors.
    pub residuals: Vec<f64>,
    pub channels: Vec<ChannelFit>,
    /// Whether the run is of the readings' own dates.
    pub shares_dates: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelFit {
    pub name: String,
    /// By `monthly` and `hourly`, where there are such figures.
    pub used: BTreeMap<String, Statistics>,
    pub held_out: BTreeMap<String, Statistics>,
    /// Each month's or bill's start, measured and simulated energy, and whether it is held out.
    pub periods: Vec<(i64, f64, f64, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    pub points: usize,
    pub nmbe_pct: f64,
    pub cv_rmse_pct: f64,
    pub meets_limits: bool,
}

/// The times that are held out: months or bills if there are enough, or else weeks.
struct Split {
    parts: Vec<Period>,
    is_by_month: bool,
}

impl Split {
    fn of(name: &str, months: &[Pair], hours: &[Pair]) -> Result<Self> {
        if months.len() >= LEAST_MONTHS {
            return Ok(Self {
                parts: months.iter().map(|it| it.period).collect(),
                is_by_month: true,
            });
        }
        let first = hours.first().map_or(0, |hour| hour.period.start);
        let mut weeks: Vec<_> = hours.iter().map(|it| (it.period.start - first) / WEEK).collect();
        weeks.dedup();
        if weeks.len() < 4 {
            reject!(
                "{name} has too few readings in the simulated period to hold some out. A calibration needs {LEAST_MONTHS} months or bills, or four weeks of hourly readings."
            );
        }
        let week =
            |number| Period { start: first + number * WEEK, end: first + (number + 1) * WEEK };
        Ok(Self { parts: weeks.into_iter().map(week).collect(), is_by_month: false })
    }

    /// `None` for an hour of a month that is mostly missing.
    fn part_of(&self, pair: &Pair) -> Option<usize> {
        let place = self.parts.partition_point(|part| part.end <= pair.period.start);
        self.parts.get(place).filter(|part| part.start <= pair.period.start).map(|_| place)
    }

    fn is_held_out(&self, pair: &Pair) -> bool {
        self.part_of(pair).is_some_and(|place| place % 4 == 2)
    }
}

impl Target {
    /// Also returns what a reply should say.
    pub fn of(source: &Source, period: Period, choice: Choice) -> Result<(Self, Vec<String>)> {
        let generating = comparison::channels(&source.building, choice, true);
        let (mut channels, mut notes) = (Vec::new(), Vec::new());
        for (at, own) in
            comparison::channels(&source.building, choice, false)?.into_iter().enumerate()
        {
            let measured = own.measured(source, period)?;
            let Some(extent) = series::extent(&measured) else {
                notes.push(format!(
                    "{} has no readings in the period, so it is left out.",
                    own.name
                ));
                continue;
            };
            if extent.seconds() > MAX_DAYS * DAY {
                reject!(
                    "{} has readings of over two years. Give start and end: those of the weather file's year.",
                    own.name
                );
            }
            // Set against themselves, the readings give the hours and months that a run would.
            let offset = clock::offsets_around(&source.zone, extent.start)[0];
            let shifted =
                |it: &Reading| Reading { start: it.start + offset, end: it.end + offset, ..*it };
            let own_clock: Vec<_> = measured.iter().map(shifted).collect();
            let itself = fit::compare(&measured, &own_clock, &source.zone, Some(Alignment::Exact));
            Split::of(&own.name, &itself.monthly, &itself.hourly)?;
            let readings = match itself.hourly.is_empty() {
                true => measured.iter().map(|it| (it.start, it.seconds(), it.value)).collect(),
                false => itself
                    .hourly
                    .iter()
                    .map(|it| (it.period.start, HOUR, significant(it.measured, 7)))
                    .collect(),
            };
            let with_generation = generating.as_ref().map(|all| all[at].run_meter.clone());
            let with_generation = with_generation.map_err(ToString::to_string);
            channels.push(Channel {
                name: own.name,
                run_meter: own.run_meter,
                with_generation,
                readings,
            });
        }
        if channels.is_empty() {
            reject!("{} Check start and end, or call import_readings.", notes.join(" "));
        }
        let timezone = source.building.timezone.clone();
        let is_synthetic = source.label()["synthetic"] == true;
        Ok((Self { timezone, alignment: choice.alignment, is_synthetic, channels }, notes))
    }

    /// Those that a run must report by the hour.
    pub(crate) fn run_meters(&self) -> impl Iterator<Item = &String> {
        self.channels.iter().flat_map(|channel| {
            let other = channel.with_generation.iter().filter(|it| **it != channel.run_meter);
            other.chain([&channel.run_meter])
        })
    }

    pub(crate) fn fit(&self, sql: &Sql) -> Result<Fitted> {
        let (zone, generates) = (clock::zone(&self.timezone)?, run::generates(sql)?);
        let mut fitted = Fitted { residuals: Vec::new(), channels: Vec::new(), shares_dates: true };
        for Channel { name, run_meter, with_generation, readings } in &self.channels {
            let meter = match generates {
                true => with_generation.as_ref().map_err(|why| Rejected(why.clone()))?,
                false => run_meter,
            };
            if !run::reports(sql, meter)? {
                reject!(
                    "The model has no meter {meter} to set against {name}. Give it that fuel, or calibrate to one meter_id."
                );
            }
            let reading = |&(start, seconds, value): &(i64, i64, f64)| Reading {
                start,
                end: start + seconds,
                value,
            };
            let measured: Vec<_> = readings.iter().map(reading).collect();
            let both =
                fit::compare(&measured, &comparison::simulated(sql, meter)?, &zone, self.alignment);
            let split = Split::of(name, &both.monthly, &both.hourly)?;
            let finest = if both.hourly.is_empty() { &both.monthly } else { &both.hourly };
            let own = residuals(finest, &split, &zone, self.channels.len());
            fitted.residuals.extend(own.ok_or_else(|| {
                Rejected(format!("{name} shows no use to fit. Calibrate to another meter_id."))
            })?);
            fitted.shares_dates &= both.alignment == Alignment::Exact;

            let monthly = if split.is_by_month { &both.monthly[..] } else { &[] };
            let judged = |is_held_out: bool| {
                let of = |(key, pairs, limits): (&str, &[Pair], Limits)| {
                    let part = pairs.iter().filter(|it| split.is_held_out(it) == is_held_out);
                    let fit = if is_held_out { Fit::of_held_out(part) } else { Fit::of(part) }?;
                    let [nmbe_pct, cv_rmse_pct] = [fit.nmbe, fit.cv_rmse].map(|it| rounded(it, 2));
                    let meets_limits = fit.meets(limits);
                    Some((
                        key.into(),
                        Statistics { points: fit.points, nmbe_pct, cv_rmse_pct, meets_limits },
                    ))
                };
                let both =
                    [("monthly", monthly, fit::MONTHLY), ("hourly", &both.hourly, fit::HOURLY)];
                both.into_iter().filter_map(of).collect()
            };
            let period = |it: &Pair| {
                let is_held_out = split.is_by_month && split.is_held_out(it);
                (
                    it.period.start,
                    significant(it.measured, 6),
                    significant(it.simulated, 6),
                    is_held_out,
                )
            };
            let periods = both.monthly.iter().map(period).collect();
            fitted.channels.push(ChannelFit {
                name: name.clone(),
                used: judged(false),
                held_out: judged(true),
                periods,
            });
        }
        Ok(fitted)
    }
}

/// Hours are pooled by month, weekend and time of day. That averages out their noise, and keeps the
/// shapes by which one parameter is told from another.
fn residuals(pairs: &[Pair], split: &Split, zone: &TimeZone, channels: usize) -> Option<Vec<f64>> {
    let (mut pools, mut total, mut count) = (BTreeMap::<_, (f64, f64)>::new(), 0.0, 0.0);
    for pair in pairs.iter().filter(|pair| !split.is_held_out(pair)) {
        let time = clock::civil(clock::wall_at(zone, pair.period.start));
        let is_weekend = time.weekday().to_monday_one_offset() > 5;
        let (error, size) =
            pools.entry((split.part_of(pair), is_weekend, time.hour() / 4)).or_default();
        (*error, *size) = (*error + pair.simulated - pair.measured, *size + 1.0);
        (total, count) = (total + pair.measured, count + 1.0);
    }
    let scaled = |(error, size): (f64, f64)| {
        significant(error / size / (total / count) * (size / count / channels as f64).sqrt(), 6)
    };
    (total > 0.0).then(|| pools.into_values().map(scaled).collect())
}
