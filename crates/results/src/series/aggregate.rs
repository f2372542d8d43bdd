//! A series over longer intervals.

use super::{Frequency, Point, Series, Stamp};
use crate::SqlError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Hour,
    Day,
    Month,
    /// One value for each environment.
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    /// A rate is summed over time, so watts become joules.
    Sum,
    /// Averages are weighted by the length of their intervals.
    Mean,
    Peak,
    Min,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// Only amounts have one.
    pub sum: Option<f64>,
    pub mean: f64,
    /// The first of the highest, and of the lowest.
    pub peak: Point,
    pub min: Point,
}

impl Series {
    /// `None` without points.
    pub fn statistics(&self) -> Option<Statistics> {
        statistics(&self.points, self.variable.is_sum)
    }

    /// Amounts are summed, and anything else is averaged.
    pub fn usual_statistic(&self) -> Statistic {
        match (self.variable.is_sum, self.variable.is_meter) {
            (true, _) => Statistic::Sum,
            (false, true) => Statistic::Peak,
            (false, false) => Statistic::Mean,
        }
    }

    /// Aggregate before converting, as only SI rates can be summed.
    pub fn aggregated(&self, step: Step, statistic: Option<Statistic>) -> Result<Self, SqlError> {
        let statistic = statistic.unwrap_or_else(|| self.usual_statistic());
        let (mut variable, mut units) = (self.variable.clone(), self.units.clone());
        let frequency = match step {
            Step::Hour => Frequency::Hourly,
            Step::Day => Frequency::Daily,
            Step::Month => Frequency::Monthly,
            Step::Whole => Frequency::RunPeriod,
        };
        if step != Step::Whole && variable.frequency > frequency {
            return Err(SqlError::Refused(format!(
                "{} is reported at the frequency {}, which cannot be made {frequency}. Request it more often and run again.",
                variable.name, variable.frequency
            )));
        }
        let is_integral = statistic == Statistic::Sum && !variable.is_sum;
        if is_integral {
            units = integral_of(&units).map(Into::into).ok_or_else(|| {
                SqlError::Refused(format!(
                    "{} [{units}] is no amount or rate, so its sum means nothing. Ask for mean, peak or min.",
                    variable.name
                ))
            })?;
            if let Some(schedule) = &variable.schedule
                && variable.frequency > Frequency::Timestep
            {
                return Err(SqlError::Refused(format!(
                    "{name} is a mean of the time in which the schedule {schedule} is on, and the results do not say how long that is, so it has no sum. Call add_output_variable(variable_name={name:?}) and run again.",
                    name = variable.name
                )));
            }
        }
        let groups = self.points.chunk_by(|a, b| step.of(&a.time) == step.of(&b.time));
        let points = groups.filter_map(|group| {
            let (all, last) = (statistics(group, variable.is_sum)?, group.last()?.time);
            let minutes =
                group.iter().fold(0u32, |sum, point| sum.saturating_add(point.time.minutes));
            let value = match statistic {
                Statistic::Sum => all.sum.unwrap_or(all.mean * f64::from(minutes) * 60.0),
                Statistic::Mean => all.mean,
                Statistic::Peak => all.peak.value,
                Statistic::Min => all.min.value,
            };
            let weekday = if matches!(step, Step::Hour | Step::Day) { last.weekday } else { 7 };
            Some(Point {
                time: Stamp { begins: group[0].time.begins, minutes, weekday, ..last },
                value,
            })
        });
        let points = points.collect();
        (variable.frequency, variable.is_sum) = (frequency, statistic == Statistic::Sum);
        Ok(Self { variable, units, points })
    }
}

impl Step {
    /// Equal for two intervals of the same step.
    fn of(self, time: &Stamp) -> (u32, i16, u8, u8, u8) {
        match self {
            Self::Hour => (time.environment, time.year, time.month, time.day, time.hour_of_day()),
            Self::Day => (time.environment, time.year, time.month, time.day, 0),
            Self::Month => (time.environment, time.year, time.month, 0, 0),
            Self::Whole => (time.environment, 0, 0, 0, 0),
        }
    }
}

/// The unit of a rate times seconds.
fn integral_of(rate: &str) -> Option<&'static str> {
    let known = [("W", "J"), ("W/m2", "J/m2"), ("m3/s", "m3"), ("kg/s", "kg")];
    known.into_iter().find(|(unit, _)| *unit == rate).map(|(_, amount)| amount)
}

fn statistics(points: &[Point], is_sum: bool) -> Option<Statistics> {
    let (mut peak, mut min) = (*points.first()?, *points.first()?);
    let (mut total, mut weights) = (0.0, 0.0);
    for &point in points {
        let weight = if is_sum { 1.0 } else { f64::from(point.time.minutes.max(1)) };
        (total, weights) = (total + point.value * weight, weights + weight);
        if point.value > peak.value {
            peak = point;
        }
        if point.value < min.value {
            min = point;
        }
    }
    Some(Statistics { sum: is_sum.then_some(total), mean: total / weights, peak, min })
}
