//! What an EPW's readings add up to.

use bem_document::rounded;

use crate::air::{standard_pressure, wet_bulb};
use crate::design::{Conditions, Criteria, Peak};
use crate::{Epw, Wind};

/// Readings within this many degrees of a design temperature count as coincident with it.
const COINCIDENT: f64 = 0.5;

struct Reading {
    month: u8,
    dry_bulb: f64,
    relative_humidity: Option<f64>,
    wind_speed: Option<f64>,
}

/// A year or more of weather.
pub struct Climate {
    /// Day by day, without the readings that lack a temperature.
    days: Vec<Vec<Reading>>,
    pressure: f64,
}

impl Climate {
    /// `None` for less than a year.
    pub fn of(weather: &Epw) -> Option<Self> {
        let mut rows = weather.rows();
        let per_day = 24 * weather.records_per_hour as usize;
        let day = |_| rows.by_ref().take(per_day).filter_map(reading).collect::<Vec<_>>();
        let days = (0..weather.days).map(day).filter(|day| !day.is_empty()).collect();
        let climate = Self { days, pressure: standard_pressure(weather.location.elevation) };
        (weather.days >= 365 && climate.monthly_means().len() == 12).then_some(climate)
    }

    fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.days.iter().flatten()
    }

    pub fn mean_temperature(&self) -> f64 {
        mean(self.readings().map(|it| it.dry_bulb)).unwrap_or_default()
    }

    /// The coldest month comes first.
    fn monthly_means(&self) -> Vec<(u8, f64)> {
        let of = |month| self.readings().filter(move |it| it.month == month).map(|it| it.dry_bulb);
        let mut means: Vec<_> = (1..=12).filter_map(|at| Some((at, mean(of(at))?))).collect();
        means.sort_by(|one, other| one.1.total_cmp(&other.1));
        means
    }

    /// The warmest month's mean less the coldest's.
    pub fn seasonal_swing(&self) -> f64 {
        let means = self.monthly_means();
        means[11].1 - means[0].1
    }

    /// Below 18 °C in a year.
    pub fn heating_degree_days(&self) -> f64 {
        self.degree_days(|mean| 18.0 - mean)
    }

    /// Above 10 °C in a year.
    pub fn cooling_degree_days(&self) -> f64 {
        self.degree_days(|mean| mean - 10.0)
    }

    fn degree_days(&self, excess: impl Fn(f64) -> f64) -> f64 {
        let daily = self.days.iter().filter_map(|day| mean(day.iter().map(|it| it.dry_bulb)));
        (365.0 * mean(daily.map(|mean| excess(mean).max(0.0))).unwrap_or_default()).round()
    }

    /// The dry-bulb temperature that this percentage of the hours exceed.
    pub(crate) fn exceeded(&self, percent: f64) -> f64 {
        exceeded(self.readings().map(|it| it.dry_bulb), percent).unwrap_or_default()
    }

    /// As the handbook derives them, but from this file's hours and not from 25 years of them.
    pub(crate) fn conditions(&self, criteria: Criteria) -> Conditions {
        let means = self.monthly_means();
        let (coldest_month, hottest_month) = (means[0].0, means[11].0);
        let range = |day: &Vec<Reading>| {
            let all = || day.iter().map(|it| it.dry_bulb);
            all().fold(f64::MIN, f64::max) - all().fold(f64::MAX, f64::min)
        };
        let hot_days = self.days.iter().filter(|day| day[0].month == hottest_month);
        let wind_at = |dry_bulb: f64, usual: Wind| {
            let near = self.readings().filter(|it| (it.dry_bulb - dry_bulb).abs() <= COINCIDENT);
            Wind {
                speed: mean(near.filter_map(|it| it.wind_speed)).map_or(usual.speed, tenths),
                ..usual
            }
        };
        let hours = self.readings().filter_map(|it| {
            Some((it.dry_bulb, wet_bulb(it.dry_bulb, it.relative_humidity?, self.pressure)))
        });
        let hours: Vec<_> = hours.collect();
        let swapped: Vec<_> = hours.iter().map(|&(dry, wet)| (wet, dry)).collect();
        let (cold, cooling) = (self.exceeded(criteria.heating), criteria.cooling);
        let peak = |dry_bulb, wet_bulb| Peak { dry_bulb, wet_bulb };
        Conditions {
            coldest_month,
            hottest_month,
            cold: Some(cold),
            hot: coincident(&hours, cooling).map(|(dry, wet)| peak(dry, wet)),
            humid: coincident(&swapped, cooling).map(|(wet, dry)| peak(dry.max(wet), wet)),
            daily_range: mean(hot_days.map(range)).map(tenths),
            winter_wind: wind_at(cold, Wind::WINTER),
            summer_wind: wind_at(self.exceeded(cooling), Wind::SUMMER),
        }
    }
}

fn reading(row: &[u8]) -> Option<Reading> {
    let cells: Vec<_> = row.split(|&byte| byte == b',').take(22).collect();
    let below = |column: usize, missing: f64| {
        let number = str::from_utf8(cells.get(column)?).ok()?.trim().parse::<f64>().ok();
        number.filter(|number| number.abs() < missing)
    };
    Some(Reading {
        month: below(1, 13.0)? as u8,
        dry_bulb: below(6, 99.9)?,
        relative_humidity: below(8, 999.0),
        wind_speed: below(21, 999.0),
    })
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn tenths(value: f64) -> f64 {
    rounded(value, 1)
}

fn exceeded(values: impl Iterator<Item = f64>, percent: f64) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let rank = (values.len().checked_sub(1)? as f64 * (1.0 - percent / 100.0)).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// A percentile of the first of each pair, and the mean of the second when the first is near that.
fn coincident(pairs: &[(f64, f64)], percent: f64) -> Option<(f64, f64)> {
    let level = exceeded(pairs.iter().map(|pair| pair.0), percent)?;
    let near = pairs.iter().filter(|pair| (pair.0 - level).abs() <= COINCIDENT);
    Some((tenths(level), tenths(mean(near.map(|pair| pair.1))?)))
}
