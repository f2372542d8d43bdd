//! Where to cut a run.
//!
//! A slice begins on a day on which the whole run would update its shading, so both see the same
//! sun. It goes on a few days into the next slice, whose own first days only bring it up to
//! temperature.

use std::f64::consts::TAU;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Calendar;

pub const MAX_SLICES: usize = 32;
/// Enough to hold two working days. A warm-up on a weekend leaves a building too cold or too warm,
/// and one working day does not make up for it.
pub const OVERLAP_DAYS: usize = 4;
const LONG_OVERLAP_DAYS: usize = 14;
/// From one slice's first day to the next's.
const FEWEST_DAYS: usize = 2 * OVERLAP_DAYS + 1;

// What a slice costs, in mean days.
/// Summer has more hours of sun, and more equipment at work.
const SUMMER_EXCESS: f64 = 0.1;
const MIDSUMMER: f64 = 195.0;
/// Only the first slice gathers and writes all the reports, and simulates the design days.
const REPORTS_SHARE: f64 = 0.05;
const REPORTS_DAYS: f64 = 3.0;
const DAYS_PER_DESIGN_DAY: f64 = 7.0;
/// A slot more is not taken for a smaller gain.
const WORTH_A_SLOT: f64 = 1.02;
/// A slice that would end early goes on into the next, up to this share of the dearest one's cost.
/// The rest allows for costs that are guessed wrongly.
const TIME_TO_FILL: f64 = 0.85;

/// Days are counted from the run's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slice {
    pub start: usize,
    /// The day after its last.
    pub end: usize,
}

impl Slice {
    /// Where the slice before this one ends at the latest.
    fn furthest_overlap(self) -> usize {
        (self.start + LONG_OVERLAP_DAYS).min(self.end - 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub slices: Vec<Slice>,
    /// Of those after the first, the one with the most time to spare.
    pub lightest: usize,
}

impl Plan {
    /// The cuts, for `most` slices or fewer, that make the dearest slice cheapest.
    pub fn balanced(calendar: &Calendar, most: usize) -> Self {
        let (days, cost) = (calendar.dates.len(), costs(calendar));
        let slice = |start, next: usize| Slice { start, end: days.min(next + OVERLAP_DAYS) };
        let starts = (0..days).step_by(calendar.shading_days);
        let mut starts: Vec<_> = starts.filter(|&it| it == 0 || it + FEWEST_DAYS <= days).collect();
        starts.push(days);

        // For each start: the cheapest way to go on from it, with ever more slices allowed.
        let whole = |&start: &usize| (cost(slice(start, days)), vec![slice(start, days)]);
        let mut ways: Vec<_> = starts.iter().map(whole).collect();
        let mut best = ways[0].clone();
        for _ in 1..most.min(MAX_SLICES) {
            for (at, &start) in starts.iter().enumerate() {
                let nexts =
                    (at + 1..starts.len() - 1).filter(|&to| starts[to] >= start + FEWEST_DAYS);
                let cut = nexts.map(|to| (cost(slice(start, starts[to])).max(ways[to].0), to));
                if let Some((dearest, to)) = cut.min_by(|a, b| a.0.total_cmp(&b.0))
                    && dearest < ways[at].0
                {
                    ways[at] = (dearest, [&[slice(start, starts[to])], &ways[to].1[..]].concat());
                }
            }
            if ways[0].0 * WORTH_A_SLOT < best.0 {
                best = ways[0].clone();
            }
        }
        let (dearest, mut slices) = best;
        for next in (1..slices.len()).rev() {
            let (furthest, slice) = (slices[next].furthest_overlap(), &mut slices[next - 1]);
            let has_time = |&end: &usize| cost(Slice { end, ..*slice }) <= TIME_TO_FILL * dearest;
            slice.end = (slice.end..=furthest).rfind(has_time).unwrap_or(slice.end);
        }
        let lightest =
            (1..slices.len()).min_by(|&a, &b| cost(slices[a]).total_cmp(&cost(slices[b])));
        Self { lightest: lightest.unwrap_or(0), slices }
    }

    /// The days that the result takes from a slice.
    pub fn own_days(&self, slice: usize) -> Range<usize> {
        slice.checked_sub(1).map_or(0, |before| self.slices[before].end)..self.slices[slice].end
    }

    /// The days that a slice shares with the one before it.
    pub fn overlap(&self, slice: usize) -> Range<usize> {
        self.slices[slice].start..self.own_days(slice).start
    }

    pub(crate) fn owner(&self, day: usize) -> usize {
        self.slices.partition_point(|slice| slice.end <= day)
    }

    /// Lets the slice before this one go on further into it. False if it has gone as far as it may.
    pub fn lengthen_overlap(&mut self, slice: usize) -> bool {
        let (further, before) =
            (self.slices[slice].furthest_overlap(), &mut self.slices[slice - 1]);
        let is_longer = further > before.end;
        before.end = before.end.max(further);
        is_longer
    }
}

fn costs(calendar: &Calendar) -> impl Fn(Slice) -> f64 {
    let excess = if calendar.is_southern { -SUMMER_EXCESS } else { SUMMER_EXCESS };
    let mut so_far = vec![0.0];
    for (count, date) in calendar.dates.iter().enumerate() {
        let season = (f64::from(date.month_day().ordinal()) - MIDSUMMER) / 365.0 * TAU;
        so_far.push(so_far[count] + 1.0 + excess * season.cos());
    }
    let extra = REPORTS_DAYS + DAYS_PER_DESIGN_DAY * calendar.design_days as f64;
    move |Slice { start, end }| match so_far[end] - so_far[start] {
        days if start == 0 => days * (1.0 + REPORTS_SHARE) + extra,
        days => days,
    }
}
