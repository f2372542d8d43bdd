//! Which parameter moves a metric most.
//!
//! The metric is fitted by least squares as a sum of one function of each parameter. On a full
//! factorial that gives the main effects exactly. It also holds for a sample, and for the part of a
//! design that has run so far, where means by level would mix up the parameters.

use std::collections::HashMap;

use bem_document::{rounded, significant};
use serde::Serialize;
use serde_json::Value;

use crate::{Metric, Row, Table};

/// A number with more distinct values than this is fitted by a parabola.
const MAX_LEVELS: usize = 8;
/// The fit's time grows with the cube of this.
const MAX_TERMS: usize = 320;

#[derive(Debug, Serialize)]
pub struct Sensitivity {
    /// The share of the variance that the parameters explain each by itself. The rest is from their
    /// acting together.
    pub explained: f64,
    pub variants: usize,
    /// The greatest swing first.
    pub ranking: Vec<Influence>,
}

#[derive(Debug, Serialize)]
pub struct Influence {
    pub parameter: String,
    /// In the metric's unit, between the parameter's best value and its worst.
    pub swing: f64,
    pub share_of_variance: f64,
    /// The value with which the metric is least.
    pub lowest_at: Value,
}

/// Terms of the fit that are not zero: their columns and values.
type Terms = Vec<(usize, f64)>;

impl Table {
    /// `None` until the rows tell the parameters apart, and if variants have steps of their own.
    pub fn sensitivity(&self, metric: &Metric) -> Option<Sensitivity> {
        let others = self.rows.iter().filter(|row| !row.variant.is_baseline);
        let (rows, observed): (Vec<_>, Vec<_>) =
            others.filter_map(|row| Some((row, row.get(metric)?))).unzip();
        let (mut width, mut factors) = (1, Vec::new());
        for at in 0..self.plan.parameters.len() {
            let (terms, count) = terms(&rows, at, width);
            factors.extend((count > 0).then_some((at, terms)));
            width += count;
        }
        if self.plan.has_own_steps || factors.is_empty() || width > rows.len().min(MAX_TERMS) {
            return None;
        }
        // With as many terms as rows any figures would fit, which only one parameter may do.
        if width == rows.len() && factors.len() > 1 {
            return None;
        }
        let of_row = |row: usize| {
            let own = factors.iter().flat_map(|(_, terms)| terms[row].iter().copied());
            own.chain([(0, 1.0)]).collect()
        };
        let weights = least_squares((0..rows.len()).map(of_row).zip(&observed), width)?;

        let total = variance(&observed);
        let share = |part: f64| if total > 0.0 { rounded(part / total, 3) } else { 0.0 };
        let (mut fitted, mut ranking) = (vec![0.0; rows.len()], Vec::new());
        for (at, terms) in &factors {
            let sum = |own: &Terms| own.iter().map(|(column, x)| weights[*column] * x).sum();
            let effects: Vec<f64> = terms.iter().map(sum).collect();
            fitted.iter_mut().zip(&effects).for_each(|(sum, effect)| *sum += effect);
            let (lowest, least) = effects.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1))?;
            let swing = effects.iter().copied().fold(*least, f64::max) - least;
            ranking.push(Influence {
                parameter: self.plan.parameters[*at].name.clone(),
                // Below this is the noise of the solution.
                swing: if swing > 1e-9 * weights[0].abs() { significant(swing, 5) } else { 0.0 },
                share_of_variance: share(variance(&effects)),
                lowest_at: rows[lowest].variant.values[*at].clone(),
            });
        }
        ranking.sort_by(|a, b| b.swing.total_cmp(&a.swing));
        Some(Sensitivity { explained: share(variance(&fitted)), variants: rows.len(), ranking })
    }
}

/// One parameter's terms in each row, from the column `first` on, and how many columns they take.
fn terms(rows: &[&Row], at: usize, first: usize) -> (Vec<Terms>, usize) {
    let values = || rows.iter().map(|row| &row.variant.values[at]);
    let mut levels = HashMap::new();
    let level = |value: &Value| {
        let next = levels.len();
        *levels.entry(value.to_string()).or_insert(next)
    };
    let places: Vec<usize> = values().map(level).collect();
    let is_smooth = values().all(|it| it.is_number() || it.is_null())
        && (levels.len() > MAX_LEVELS || levels.len() > 3 && levels.len() * 2 > rows.len());
    if !is_smooth {
        // The first level is the constant's.
        let one = |place: usize| Terms::from_iter(place.checked_sub(1).map(|it| (first + it, 1.0)));
        return (places.into_iter().map(one).collect(), levels.len().saturating_sub(1));
    }
    let numbers = || values().filter_map(Value::as_f64);
    let (low, high) = (numbers().fold(f64::MAX, f64::min), numbers().fold(f64::MIN, f64::max));
    let each = values().map(|value| match value.as_f64() {
        Some(number) => {
            let x = 2.0 * (number - low) / (high - low) - 1.0;
            vec![(first, x), (first + 1, x * x)]
        }
        None => vec![(first + 2, 1.0)],
    });
    (each.collect(), 2 + usize::from(values().any(Value::is_null)))
}

/// By the normal equations. `None` if one column is a sum of others.
fn least_squares<'a>(
    rows: impl Iterator<Item = (Terms, &'a f64)>,
    width: usize,
) -> Option<Vec<f64>> {
    let mut system = vec![vec![0.0; width + 1]; width];
    for (terms, observed) in rows {
        for &(row, x) in &terms {
            terms.iter().for_each(|&(column, y)| system[row][column] += x * y);
            system[row][width] += x * observed;
        }
    }
    let sizes: Vec<f64> = (0..width).map(|at| system[at][at]).collect();
    for at in 0..width {
        let pivot = system[at].clone();
        if pivot[at] <= 1e-9 * sizes[at] {
            return None;
        }
        for (_, row) in system.iter_mut().enumerate().filter(|(other, _)| *other != at) {
            let factor = row[at] / pivot[at];
            row.iter_mut().zip(&pivot).for_each(|(own, theirs)| *own -= factor * theirs);
        }
    }
    Some(system.iter().enumerate().map(|(at, row)| row[width] / row[at]).collect())
}

fn variance(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / values.len() as f64;
    if variance.sqrt() > 1e-12 * mean.abs() { variance } else { 0.0 }
}
