//! The values of one day.

use std::collections::BTreeSet;

use bem_document::{Object, Rejected, clipped, number, reject};
use serde_json::{Map, Value as Json, json};

const DAY: u32 = 24 * 60;

/// Each value holds until its minute. The minutes rise, and the last is midnight.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile(Vec<(u32, f64)>);

impl Profile {
    pub fn constant(value: f64) -> Self {
        Self(vec![(DAY, value)])
    }

    /// Each value holds until its hour.
    pub fn steps(steps: &[(f64, f64)]) -> Result<Self, Rejected> {
        Self::checked(steps.iter().map(|(hour, value)| ((hour * 60.0).round() as u32, *value)))
    }

    /// From `{"06:00": 0, "18:00": 1, "24:00": 0}`.
    pub fn parse(steps: &Map<String, Json>) -> Result<Self, Rejected> {
        let step = |(time, value): (&String, _)| Ok((minute_of(time)?, value_of(value)?));
        Self::checked(steps.iter().map(step).collect::<Result<Vec<_>, Rejected>>()?)
    }

    /// From a value for each hour, the first for the one after midnight.
    pub fn hourly(values: &[Json]) -> Result<Self, Rejected> {
        if values.len() != 24 {
            reject!("hourly_values needs 24 values, not {}.", values.len());
        }
        let values = values.iter().map(value_of).collect::<Result<Vec<_>, _>>()?;
        Self::checked((60..).step_by(60).zip(values))
    }

    fn checked(steps: impl IntoIterator<Item = (u32, f64)>) -> Result<Self, Rejected> {
        let mut steps: Vec<_> = steps.into_iter().collect();
        steps.sort_by_key(|(minute, _)| *minute);
        if let Some(pair) = steps.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            reject!("A profile has two values until {}. Give one.", clock(pair[0].0));
        }
        if steps.first().is_some_and(|step| step.0 == 0)
            || steps.last().is_none_or(|it| it.0 != DAY)
        {
            reject!(
                "A profile's times say until when each value holds, so none is 00:00 and the last \
                 is 24:00, as in {{\"08:00\": 0, \"18:00\": 1, \"24:00\": 0}}."
            );
        }
        Ok(Self::joined(steps))
    }

    /// Of equal values in a row, the last one's time stays.
    fn joined(mut steps: Vec<(u32, f64)>) -> Self {
        steps.reverse();
        steps.dedup_by_key(|(_, value)| *value);
        steps.reverse();
        Self(steps)
    }

    /// At each time, the value that `pick` prefers among these days.
    pub(super) fn envelope(days: &[&Self], pick: fn(f64, f64) -> f64) -> Self {
        let ends = days.iter().flat_map(|day| &day.0).map(|(minute, _)| *minute);
        let step = |end| Some((end, days.iter().map(|day| day.until(end)).reduce(pick)?));
        Self::joined(BTreeSet::from_iter(ends).into_iter().filter_map(step).collect())
    }

    /// That of an `OS:Schedule:Day`. As in the SDK, it is 0 after its last time.
    pub fn of(day: Object) -> Self {
        let step = |start: usize| {
            let [hour, minute, value] = [0, 1, 2].map(|offset| number(&day.value(start + offset)));
            Some((((hour? * 60.0 + minute.unwrap_or(0.0)) as u32).min(DAY), value?))
        };
        let mut steps: Vec<_> = day.group_starts().filter_map(step).collect();
        steps.sort_by_key(|(minute, _)| *minute);
        if steps.last().is_none_or(|(minute, _)| *minute < DAY) {
            steps.push((DAY, 0.0));
        }
        Self(steps)
    }

    /// As [`Self::parse`] reads it.
    pub fn to_json(&self) -> Json {
        self.0.iter().map(|(minute, value)| (clock(*minute), *value)).collect()
    }

    /// With no character that an OSM's field would have to escape.
    pub(super) fn to_text(&self) -> String {
        let steps = self.0.iter().map(|(minute, value)| format!("{}={value}", clock(*minute)));
        steps.collect::<Vec<_>>().join(" ")
    }

    /// The repeating groups of an `OS:Schedule:Day`.
    pub(super) fn groups(&self) -> Json {
        self.0.iter().map(|(minute, value)| json!([minute / 60, minute % 60, value])).collect()
    }

    /// Each minute, and the value that holds until then.
    pub(super) fn ends(self) -> Vec<(u32, f64)> {
        self.0
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|(_, value)| *value)
    }

    /// Each value times the hours for which it holds.
    pub fn sum_over_hours(&self) -> f64 {
        let starts = [0].into_iter().chain(self.0.iter().map(|(minute, _)| *minute));
        starts.zip(&self.0).map(|(start, (end, value))| f64::from(end - start) / 60.0 * value).sum()
    }

    fn until(&self, minute: u32) -> f64 {
        self.0[self.0.partition_point(|(end, _)| *end < minute)].1
    }

    /// A time until which it is above another, and both values.
    pub(crate) fn excess_over(&self, other: &Self) -> Option<(String, f64, f64)> {
        let mut ends = self.0.iter().chain(&other.0).map(|(minute, _)| *minute);
        let minute = ends.find(|minute| self.until(*minute) > other.until(*minute))?;
        Some((clock(minute), self.until(minute), other.until(minute)))
    }
}

/// A minute of the day, as `07:30`.
pub fn clock(minute: u32) -> String {
    format!("{:02}:{:02}", minute / 60, minute % 60)
}

/// `18:30`, `18:30:00`, `18` or `6:30 pm`.
fn minute_of(time: &str) -> Result<u32, Rejected> {
    let lower = time.trim().to_lowercase();
    let half = [("am", 0), ("pm", 12)]
        .into_iter()
        .find_map(|(mark, hours)| Some((lower.strip_suffix(mark)?, hours)));
    let digits = half.map_or(&*lower, |(digits, _)| digits);
    let parts: Option<Vec<u32>> = digits.split(':').map(|part| part.trim().parse().ok()).collect();
    let (hour, minute) = match parts.as_deref() {
        Some(&[hour]) => (hour, 0),
        Some(&[hour, minute] | &[hour, minute, 0]) => (hour, minute),
        _ => (u32::MAX, 0),
    };
    match half {
        Some((_, 0)) if (hour, minute) == (12, 0) => Ok(DAY),
        Some((_, later)) if hour <= 12 && minute < 60 => Ok((hour % 12 + later) * 60 + minute),
        None if hour < 24 && minute < 60 || (hour, minute) == (24, 0) => Ok(hour * 60 + minute),
        _ => reject!("{:?} is not a time of day. Give one from 00:01 to 24:00.", clipped(time, 40)),
    }
}

fn value_of(value: &Json) -> Result<f64, Rejected> {
    match value.as_f64().or_else(|| number(value.as_str()?.trim())) {
        Some(number) => Ok(number),
        None => reject!("A profile's values are numbers, not {}.", clipped(&value.to_string(), 40)),
    }
}
