//! Where an axis begins and ends, and where its ticks are.

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::chart::DAY_SECONDS;
use crate::words::{figure, grouped};

pub struct Scale {
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// From one round number to another.
    pub fn rounded(range: (f64, f64)) -> Self {
        let (low, high) = widened(range);
        let step = step(high - low);
        Self::ticked((low / step).floor() * step, (high / step).ceil() * step, step)
    }

    pub fn exact(range: (f64, f64)) -> Self {
        let (low, high) = widened(range);
        Self::ticked(low, high, step(high - low))
    }

    fn ticked(low: f64, high: f64, step: f64) -> Self {
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let label = |value: f64| match decimals > 6 || value.abs() >= 1e12 {
            true => figure(value),
            false => grouped(value, decimals),
        };
        Self { low, high, ticks: multiples(low, high, step).map(|it| (it, label(it))).collect() }
    }

    pub fn hours_of_day() -> Self {
        let ticks = multiples(0.0, 24.0, 3.0).map(|hour| (hour, format!("{hour:02}:00")));
        Self { low: 0.0, high: 24.0, ticks: ticks.collect() }
    }

    /// A weather file's year is often made up, so it is named only where there are several.
    pub fn time(range: (f64, f64)) -> Self {
        let (low, high) = widened(range);
        let days = (high - low) / DAY_SECONDS;
        // A first value ends its hour, and would leave out the tick of its midnight.
        let low = if days > 1.0 { low - low.rem_euclid(DAY_SECONDS) } else { low };
        let clock = |seconds: f64| {
            Offset::UTC.to_datetime(Timestamp::from_second(seconds as i64).unwrap_or_default())
        };
        let tick = |seconds, pattern| (seconds, clock(seconds).strftime(pattern).to_string());
        let ticks = if days > 100.0 {
            let firsts = multiples(low, high - 1.0, DAY_SECONDS).filter(|it| clock(*it).day() == 1);
            let pattern = if days > 370.0 { "%b %Y" } else { "%b" };
            firsts.step_by((days / 370.0).ceil() as usize).map(|it| tick(it, pattern)).collect()
        } else {
            let hours = [1.0, 3.0, 6.0, 12.0, 24.0, 48.0, 96.0, 168.0, 336.0].into_iter();
            let step = hours.into_iter().find(|hours| days * 24.0 / hours <= 12.0).unwrap_or(336.0);
            let pattern = |seconds| if seconds % DAY_SECONDS == 0.0 { "%-d %b" } else { "%H:%M" };
            multiples(low, high, step * 3600.0).map(|it| tick(it, pattern(it))).collect()
        };
        Self { low, high, ticks }
    }

    /// 0 at its beginning and 1 at its end.
    pub fn share(&self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)) as f32
    }
}

/// So that a constant has an axis too.
fn widened((low, high): (f64, f64)) -> (f64, f64) {
    let is_flat = high - low <= 1e-6 * high.abs().max(low.abs());
    if is_flat {
        (low.min(0.0), if high == 0.0 { 1.0 } else { high.max(0.0) })
    } else {
        (low, high)
    }
}

fn step(span: f64) -> f64 {
    let power = 10f64.powf((span / 8.0).log10().floor());
    let mut steps = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter();
    steps.find(|step| span / step <= 8.0).unwrap_or(10.0 * power)
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    (first..=last).take(100_000).map(move |count| count as f64 * step)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale) -> String {
        scale.ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(labels(Scale::rounded((-130.0, 2100.0))), "-500 0 500 1,000 1,500 2,000 2,500");
        assert_eq!(labels(Scale::rounded((0.0, 0.0))), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(Scale::rounded((21.0, 21.0))), "0 5 10 15 20 25");
        assert_eq!(labels(Scale::time((0.0, 120.0 * DAY_SECONDS))), "Jan Feb Mar Apr");
        assert!(labels(Scale::time((0.0, 2.0 * DAY_SECONDS))).ends_with("12:00 18:00 3 Jan"));
    }
}
