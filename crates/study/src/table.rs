//! A study's results: one row for each variant that has ended.

use std::collections::{BTreeMap, HashMap, HashSet};

use bem_document::{reject, rounded, significant};
use serde::{Deserialize, Serialize};

use crate::{METRICS, Measured, Metric, Plan, Result, Search, Variant};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Without its own steps.
    pub variant: Variant,
    pub measured: Measured,
    /// Why it failed. Then it has no metrics.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// For which it had a slot.
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<KeptRun>,
    /// The hash of its meters' series.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptRun {
    pub run_id: String,
    /// The hash of the list of its files.
    pub outcome: String,
}

impl Row {
    pub fn get(&self, metric: &Metric) -> Option<f64> {
        self.measured.metrics.get(metric)
    }
}

/// Positive if the variant has less than its baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Savings {
    pub amount: f64,
    /// `None` if the baseline has none.
    pub percent: Option<f64>,
}

pub struct Table {
    pub plan: Plan,
    /// By their variants' numbers.
    pub rows: Vec<Row>,
    /// Their places among the rows, by their weather.
    baselines: HashMap<String, usize>,
    hours: &'static Metric,
}

impl Table {
    /// A later row of a variant replaces an earlier one.
    pub fn new(plan: Plan, rows: impl IntoIterator<Item = Row>) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.reverse();
        rows.sort_by_key(|row| row.variant.number);
        rows.dedup_by_key(|row| row.variant.number);
        let baselines = rows.iter().enumerate().filter(|(_, row)| row.variant.is_baseline);
        let baselines =
            baselines.map(|(at, row)| (plan.weather_key(&row.variant).to_owned(), at)).collect();
        let hours = Metric::named("hours_simulated").expect("it is in the list of metrics");
        Self { plan, rows, baselines, hours }
    }

    pub fn row(&self, variant: u32) -> Option<&Row> {
        let at = self.rows.binary_search_by_key(&variant, |row| row.variant.number);
        at.ok().map(|at| &self.rows[at])
    }

    /// Those that some row has.
    pub fn metrics(&self) -> Vec<&'static Metric> {
        let present = self.rows.iter().flat_map(|row| row.measured.metrics.present());
        let present: HashSet<_> = present.map(|metric| metric.name).collect();
        METRICS.iter().filter(|metric| present.contains(metric.name)).collect()
    }

    /// The one that is named, or else a search's own, site energy, or the first of a study that has no energy.
    pub fn metric(&self, name: Option<&str>) -> Result<&'static Metric> {
        let Some(name) = name else {
            let sought = self.plan.search.as_ref().map(|search| search.metric());
            return Ok(sought.or(self.metrics().first().copied()).unwrap_or(Metric::site_energy()));
        };
        let metric = Metric::named(name)?;
        let mut succeeded = self.rows.iter().filter(|row| row.error.is_none()).peekable();
        if succeeded.peek().is_some() && succeeded.all(|row| row.get(metric).is_none()) {
            let names: Vec<_> = self.metrics().iter().map(|metric| metric.name).collect();
            reject!(
                "No variant has {}. Cost needs prices or tariffs, carbon emission_factors, and an EUI a whole year. This study has [{}].",
                metric.name,
                names.join(", ")
            );
        }
        Ok(metric)
    }

    /// The unchanged model on the same weather.
    pub fn baseline_of(&self, row: &Row) -> Option<&Row> {
        let key =
            if self.plan.varies_only_weather { "" } else { self.plan.weather_key(&row.variant) };
        self.baselines.get(key).map(|&at| &self.rows[at])
    }

    /// `None` until both have the metric, and if they simulated periods of different lengths.
    pub fn savings(&self, row: &Row, metric: &Metric) -> Option<Savings> {
        let baseline = self.baseline_of(row).filter(|_| !row.variant.is_baseline)?;
        let hours = [baseline, row].map(|it| it.get(self.hours).unwrap_or(0.0));
        let are_years = hours.iter().all(|hours| [8760.0, 8784.0].contains(hours));
        let (change, percent) = bem_results::change(baseline.get(metric)?, row.get(metric)?);
        (are_years || hours[0] == hours[1]).then(|| Savings {
            amount: significant(-change, 6),
            percent: percent.map(|percent| rounded(-percent, 3)),
        })
    }

    pub fn breaks_a_constraint(&self, row: &Row) -> bool {
        let goals = self.plan.search.as_ref().and_then(Search::goals);
        goals.is_some_and(|goals| goals.can_judge(row) && !goals.is_met_by(row))
    }

    /// The baselines, and then the others from the greatest savings down. Those that break a
    /// constraint come after, and those that failed last.
    pub fn ranked(&self, metric: &Metric) -> Vec<&Row> {
        let key = |row: &Row| {
            let percent = self.savings(row, metric).and_then(|it| it.percent);
            let rank = [percent.map(|it| -it), row.get(metric)].map(|it| it.unwrap_or(f64::MAX));
            ((!row.variant.is_baseline, row.error.is_some(), self.breaks_a_constraint(row)), rank)
        };
        let mut keyed: Vec<_> = self.rows.iter().map(|row| (key(row), row)).collect();
        keyed.sort_by(|(a, _), (b, _)| a.partial_cmp(b).expect("metrics are finite"));
        keyed.into_iter().map(|(_, row)| row).collect()
    }

    /// Each reason with its variants, the commonest first. Reasons that differ only in their
    /// numbers are one.
    pub fn failures(&self) -> Vec<(&str, Vec<u32>)> {
        let mut reasons = BTreeMap::new();
        for row in &self.rows {
            let Some(error) = row.error.as_deref() else { continue };
            let kind = error.replace(|c: char| c.is_ascii_digit() || ".-".contains(c), "");
            reasons.entry(kind).or_insert((error, Vec::new())).1.push(row.variant.number);
        }
        let mut reasons: Vec<_> = reasons.into_values().collect();
        reasons.sort_by_key(|(_, variants)| std::cmp::Reverse(variants.len()));
        reasons
    }
}
