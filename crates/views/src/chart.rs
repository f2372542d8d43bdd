//! A chart as data. The page and the picture both draw it from this.

use bem_document::extremes;
use serde::Serialize;

use crate::colours::Colour;

#[derive(Serialize)]
pub struct Chart {
    pub title: String,
    /// A line under the title: the run, the period, the basis.
    pub note: String,
    /// What the values are, with their unit.
    pub quantity: String,
    pub plot: Plot,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Plot {
    Lines { axis: Axis, lines: Vec<Line> },
    Bars(Bars),
    HeatMap(HeatMap),
}

/// The horizontal one.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// Seconds from 1970 on the local clock.
    Time,
    /// From 0 to 24.
    HourOfDay,
    Number(String),
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stroke {
    Solid,
    /// Each value holds until the next `x`.
    Steps,
    Dots,
}

#[derive(Serialize)]
pub struct Line {
    pub name: String,
    pub colour: Colour,
    pub stroke: Stroke,
    pub x: Vec<f64>,
    /// NaN is a gap.
    pub y: Vec<f32>,
}

#[derive(Serialize)]
pub struct Bars {
    pub categories: Vec<String>,
    pub series: Vec<Bar>,
    pub is_stacked: bool,
    /// Better for long names.
    pub is_horizontal: bool,
}

#[derive(Serialize)]
pub struct Bar {
    pub name: String,
    pub colour: Colour,
    /// One for each category.
    pub values: Vec<f64>,
}

/// Days across, and the time of day upwards.
#[derive(Serialize)]
pub struct HeatMap {
    /// Its midnight, as on [`Axis::Time`].
    pub first_day: f64,
    /// Each distinct day, in equal parts. NaN is a gap.
    pub days: Vec<Vec<f32>>,
    /// The place in `days` of each date.
    pub order: Vec<usize>,
}

pub const DAY_SECONDS: f64 = 86_400.0;

/// A date's midnight on [`Axis::Time`].
pub fn midnight(date: jiff::civil::Date) -> f64 {
    date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() as f64
}

/// The least and the greatest of those that are finite.
pub fn range(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    extremes(values.into_iter().filter(|value| value.is_finite())).map(Into::into)
}

impl Chart {
    pub fn new(title: &str, note: &str, quantity: String, plot: Plot) -> Self {
        Self { title: title.into(), note: note.into(), quantity, plot }
    }
}

impl Bars {
    /// Horizontal and stacked.
    pub fn lying(
        categories: impl IntoIterator<Item = String>,
        series: impl IntoIterator<Item = Bar>,
    ) -> Self {
        let (categories, series) = (Vec::from_iter(categories), Vec::from_iter(series));
        Self { categories, series, is_stacked: true, is_horizontal: true }
    }
}

impl Line {
    /// With about `most` points at most. It keeps each stretch's lowest and highest, and the gaps.
    pub fn thinned(&self, most: usize) -> Self {
        let stretch = if self.y.len() <= most { 1 } else { self.y.len().div_ceil(most / 2) };
        let mut kept = Vec::new();
        for start in (0..self.y.len()).step_by(stretch) {
            let places = start..(start + stretch).min(self.y.len());
            let known = || places.clone().filter(|at| !self.y[*at].is_nan());
            let by_value = |a: &usize, b: &usize| self.y[*a].total_cmp(&self.y[*b]);
            let gap = places.clone().find(|at| self.y[*at].is_nan());
            let mut chosen = [known().min_by(by_value), known().max_by(by_value), gap];
            chosen.sort_unstable();
            kept.extend(chosen.into_iter().flatten());
        }
        kept.dedup();
        let (x, y) = kept.into_iter().map(|at| (self.x[at], self.y[at])).unzip();
        Self { name: self.name.clone(), x, y, ..*self }
    }
}

impl HeatMap {
    pub fn new(first_day: f64, dates: impl IntoIterator<Item = Vec<f32>>) -> Self {
        let (mut days, mut places) = (Vec::new(), foldhash::HashMap::default());
        let place = |day: Vec<f32>| {
            let bits: Vec<_> = day.iter().map(|value| value.to_bits()).collect();
            *places.entry(bits).or_insert_with(|| {
                days.push(day);
                days.len() - 1
            })
        };
        let order = dates.into_iter().map(place).collect();
        Self { first_day, days, order }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_peak_the_trough_and_a_gap() {
        let mut y = vec![1.0; 10_000];
        (y[1234], y[1235], y[7000]) = (9.0, -9.0, f32::NAN);
        let x = (0..10_000).map(f64::from).collect();
        let line = Line { name: String::new(), colour: Colour(0), stroke: Stroke::Solid, x, y };
        let thin = line.thinned(100);
        let at = |x: f64| thin.y[thin.x.iter().position(|own| *own == x).unwrap()];
        assert!(thin.y.len() <= 101 && thin.x.is_sorted());
        assert!(at(1234.0) == 9.0 && at(1235.0) == -9.0 && at(7000.0).is_nan());
        assert_eq!(line.thinned(10_000).x, line.x);
    }
}
