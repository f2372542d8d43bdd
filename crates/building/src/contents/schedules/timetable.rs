//! A schedule of any format, hour by hour.

use bem_document::{Object, Rejected};

use super::calendar::{Between, Calendar};

/// The mean of each hour, from midnight.
pub type Hours = [f64; 24];

/// Its dates know no holidays and no daylight saving, which belong to a run.
pub struct Timetable {
    /// Each day from New Year.
    pub dates: Vec<Hours>,
    /// A holiday, the summer design day and the winter design day.
    pub special: [Hours; 3],
}

impl Timetable {
    /// Fails, saying why, on a schedule that is faulty or whose values are not in the model.
    pub fn of(schedule: Object, year: i16) -> Result<Self, Rejected> {
        let calendar = Calendar::of(schedule)?;
        let hours = |date, slot: usize| match &calendar.week(date)[slot] {
            Some(course) => means(course.steps.iter().copied(), course.between == Between::Ramps),
            None => Hours::default(),
        };
        let new_year = jiff::civil::date(year.clamp(1, 9998), 1, 1);
        let days = new_year.series(jiff::Span::new().days(1));
        let dates = days.take(new_year.days_in_year() as usize).map(|day| {
            hours(
                (day.month() as u8, day.day() as u8),
                day.weekday().to_sunday_zero_offset() as usize,
            )
        });
        Ok(Self {
            dates: dates.collect(),
            special: [
                hours((1, 1), Calendar::HOLIDAY),
                hours((7, 21), Calendar::SUMMER),
                hours((1, 21), Calendar::WINTER),
            ],
        })
    }
}

/// From values that hold until their minutes, or that are reached then.
fn means(steps: impl IntoIterator<Item = (u32, f64)>, has_ramps: bool) -> Hours {
    let (mut hours, mut start, mut before) = ([0.0; 24], 0, None);
    for (end, value) in steps {
        let from = before.filter(|_| has_ramps).unwrap_or(value);
        for hour in start / 60..end.div_ceil(60).min(24) {
            let (first, last) = (start.max(hour * 60), end.min(hour * 60 + 60));
            if first < last {
                let along =
                    (f64::from(first + last) / 2.0 - f64::from(start)) / f64::from(end - start);
                hours[hour as usize] +=
                    (from + (value - from) * along) * (f64::from(last - first) / 60.0);
            }
        }
        (start, before) = (end.max(start), Some(value));
    }
    hours
}
