//! How far two slices differ on the days that both simulated.
//!
//! The earlier slice has the run's history, and the later one started from the engine's warm-up.
//! Their difference fades. What is left of it after the overlap is the error of the result.

use std::ops::Range;

use bem_results::FUELS;

use crate::days::{Days, Series};
use crate::inputs::{HOURS, ZONE_TEMPERATURE};
use crate::stitch::facility_meter;
use crate::{Date, Estimate, OVERLAP_DAYS, Obstacle, Split, obstacle};

const MAX_ENERGY_PERCENT: f64 = 0.3;
const MAX_PEAK_PERCENT: f64 = 1.0;
const MAX_UNMET_HOURS: f64 = 10.0;
const MAX_KELVIN: f64 = 1.0;
/// Of the most that a store ever holds.
const MAX_STORE_SHARE: f64 = 0.05;

/// The error still to come is taken as so many days of the overlap's mean difference. The fewest
/// covers ordinary buildings, and more are counted as the zones' temperatures close in more slowly.
const DAYS_TO_FADE: Range<f64> = 2.0..9.0;
/// Below this, how fast the zones close in is noise.
const TELLING_KELVIN: f64 = 0.1;
/// A difference that keeps its sign and this much of its size is taken to last the whole slice.
const STEADY: f64 = 0.8;
/// A peak that is reached on so many days is the capacity of the equipment, which no seam moves.
const DAYS_AT_CAPACITY: usize = 5;
/// Less does not show in the engine's tables.
const LEAST_JOULES: f64 = 5e6;

pub enum Judgement {
    Agreed(Estimate),
    /// The slices whose seam with the one before is at fault, and the first finding.
    Disagreed {
        slices: Vec<usize>,
        finding: String,
    },
}

/// Where a slice meets the one before it.
struct Seam<'a> {
    slice: usize,
    before: &'a Days,
    after: &'a Days,
    length: usize,
    /// The later slice's own.
    days: Range<usize>,
    days_to_fade: f64,
}

/// Collects the seams that are at fault.
struct Faults<'a> {
    seams: &'a [Seam<'a>],
    dates: &'a [Date],
    slices: Vec<usize>,
    finding: Option<String>,
}

pub(crate) fn judge(split: &Split, slices: &[Days], run: &Days) -> Result<Judgement, Obstacle> {
    let seams = (1..slices.len()).map(|slice| Seam::new(split, slices, slice));
    let seams = seams.collect::<Result<Vec<_>, _>>()?;
    let mut faults =
        Faults { seams: &seams, dates: &split.calendar.dates, slices: Vec::new(), finding: None };
    let mut estimate = Estimate::default();

    for fuel in FUELS.into_iter().chain(["Electricity Purchased"]) {
        let meter = facility_meter(fuel);
        let total = run.total(&meter, "");
        let differs =
            fuel != "Electricity Purchased" || run.total("ElectricityProduced:Facility", "") != 0.0;
        if total >= LEAST_JOULES && differs {
            let error = |seam: &Seam| 100.0 * seam.to_come(&meter) / total;
            let what = format!("the total of {}", fuel.to_lowercase());
            let error = faults.in_sum(&what, "%", MAX_ENERGY_PERCENT, error);
            estimate.energy_percent.insert(fuel.into(), error);
            let what = format!("the peak of {}", fuel.to_lowercase());
            let error =
                faults.at_most(&what, "%", MAX_PEAK_PERCENT, |it| it.peak_percent(run, &meter));
            estimate.peak_percent = estimate.peak_percent.max(error);
        }
    }
    estimate.unmet_hours = faults.in_sum("unmet hours", "h", MAX_UNMET_HOURS, |seam| {
        HOURS[..2].iter().map(|hours| seam.hours_to_come(&format!("Facility {hours}"))).sum()
    });

    for variable in split.requests.watched.iter().map(String::as_str).chain([ZONE_TEMPERATURE]) {
        for key in run.keys(variable) {
            let Some(series) = run.series(variable, key) else { continue };
            let what = if key == "EMS" { variable.into() } else { format!("{variable} of {key}") };
            let step =
                |seam: &Seam| seam.differences(variable, key).last().map_or(0.0, |it| it.abs());
            if series.units == "C" {
                let kelvin = faults.at_most(&what, "K", MAX_KELVIN, step);
                if variable == ZONE_TEMPERATURE {
                    estimate.zone_temperature_k = estimate.zone_temperature_k.max(kelvin);
                }
            } else {
                let most =
                    series.values.iter().fold(f64::MIN_POSITIVE, |most, it| it.abs().max(most));
                faults.at_most(&what, "%", 100.0 * MAX_STORE_SHARE, |it| 100.0 * step(it) / most);
            }
        }
    }
    let Faults { mut slices, finding, .. } = faults;
    slices.sort();
    slices.dedup();
    Ok(finding
        .map_or(Judgement::Agreed(estimate), |finding| Judgement::Disagreed { slices, finding }))
}

impl Faults<'_> {
    /// For errors that add up over the seams. If they are too much, the larger ones are at fault.
    fn in_sum(&mut self, what: &str, unit: &str, limit: f64, error: impl Fn(&Seam) -> f64) -> f64 {
        let sum: f64 = self.seams.iter().map(&error).sum();
        if sum > limit {
            self.blame(error, limit / self.seams.len() as f64, what, sum, unit, limit);
        }
        rounded_up(sum)
    }

    fn at_most(&mut self, what: &str, unit: &str, limit: f64, error: impl Fn(&Seam) -> f64) -> f64 {
        let most = self.seams.iter().map(&error).fold(0.0, f64::max);
        if most > limit {
            self.blame(error, limit, what, most, unit, limit);
        }
        rounded_up(most)
    }

    fn blame(
        &mut self,
        error: impl Fn(&Seam) -> f64,
        share: f64,
        what: &str,
        amount: f64,
        unit: &str,
        limit: f64,
    ) {
        self.slices.extend(self.seams.iter().filter(|it| error(it) >= share).map(|it| it.slice));
        let Some(worst) = self.seams.iter().max_by(|a, b| error(a).total_cmp(&error(b))) else {
            return;
        };
        let (date, days, amount) = (self.dates[worst.days.start], worst.length, rounded_up(amount));
        self.finding.get_or_insert(format!(
            "its slices disagree on {date} after {days} days of overlap: {what} may be off by \
             {amount} {unit}, and the limit is {limit} {unit}"
        ));
    }
}

fn rounded_up(value: f64) -> f64 {
    (value * 100.0).ceil() / 100.0
}

impl<'a> Seam<'a> {
    fn new(split: &Split, slices: &'a [Days], slice: usize) -> Result<Self, Obstacle> {
        let (before, after) = (&slices[slice - 1], &slices[slice]);
        let (length, days) = (split.plan.overlap(slice).len(), split.plan.own_days(slice));
        if !before.days.ends_with(&after.days[..length]) {
            let date = after.days[0].date;
            return obstacle(format!("the engine's calendar differs if it starts on {date}"));
        }
        let mut seam =
            Self { slice, before, after, length, days, days_to_fade: DAYS_TO_FADE.start };
        let zones = after.keys(ZONE_TEMPERATURE);
        let (mut first, mut last) = (0.0, 0.0);
        for differences in zones.iter().map(|zone| seam.differences(ZONE_TEMPERATURE, zone)) {
            first += differences[0].abs();
            last += differences[length - 1].abs();
        }
        if last > TELLING_KELVIN * zones.len() as f64 {
            let kept = (last / first).powf(1.0 / (length - 1) as f64).min(1.0);
            seam.days_to_fade = (kept / (1.0 - kept)).clamp(DAYS_TO_FADE.start, DAYS_TO_FADE.end);
        }
        Ok(seam)
    }

    /// On each day of the overlap.
    fn differences_in(&self, name: &str, key: &str, part: fn(&Series) -> &[f64]) -> Vec<f64> {
        let (Some(before), Some(after)) =
            (self.before.series(name, key), self.after.series(name, key))
        else {
            return vec![0.0; self.length];
        };
        let before = &part(before)[self.before.days.len() - self.length..];
        before.iter().zip(part(after)).map(|(before, after)| after - before).collect()
    }

    fn differences(&self, name: &str, key: &str) -> Vec<f64> {
        self.differences_in(name, key, |series| &series.values)
    }

    /// The overlap's last days. A single one may be a day on which nothing runs.
    fn latest(&self, differences: Vec<f64>) -> Vec<f64> {
        differences[self.length - OVERLAP_DAYS.max(self.length / 2)..].to_vec()
    }

    /// The error in a meter's total, over the later slice's own days.
    fn to_come(&self, meter: &str) -> f64 {
        let latest = self.latest(self.differences(meter, ""));
        let sizes = || latest.iter().map(|it| it.abs());
        let (sum, most) = (sizes().sum::<f64>(), sizes().fold(0.0, f64::max));
        let keeps_its_sign = latest.iter().all(|it| it.signum() == latest[0].signum());
        let is_steady = keeps_its_sign && sizes().all(|size| size >= STEADY * most);
        let days = if is_steady { self.days.len() as f64 } else { self.days_to_fade };
        days * sum / latest.len() as f64
    }

    /// Hours come in whole time steps, so equal differences do not show a steady one. The first day
    /// is left out, as the engine's warm-up alone decides whether its morning is missed.
    fn hours_to_come(&self, name: &str) -> f64 {
        let latest = &self.latest(self.differences(name, "Facility"))[1..];
        self.days_to_fade * latest.iter().map(|it| it.abs()).sum::<f64>() / latest.len() as f64
    }

    /// By how much the fading difference could lift a day after the seam above the run's peak.
    fn peak_percent(&self, run: &Days, meter: &str) -> f64 {
        let Some(run) = run.series(meter, "") else { return 0.0 };
        let latest = &self.latest(self.differences_in(meter, "", |it| &it.highest))[1..];
        let mut difference = latest.iter().map(|it| it.abs()).sum::<f64>() / latest.len() as f64;
        let (peak, mut most) = (run.highest.iter().copied().fold(f64::MIN_POSITIVE, f64::max), 0.0);
        if run.highest.iter().filter(|&&it| it > 0.999 * peak).count() >= DAYS_AT_CAPACITY {
            return 0.0;
        }
        for day in self.days.clone() {
            difference *= self.days_to_fade / (1.0 + self.days_to_fade);
            most = f64::max(most, run.highest[day] + difference - peak);
        }
        100.0 * most / peak
    }
}
