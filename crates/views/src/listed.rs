//! Schedules that list a value for each interval, in a file or in the model.

use std::collections::HashMap;

use bem_building::contents::Timetable;
use bem_building::patterns::bare_type;
use bem_document::{Object, Rejected, number, reject};
use jiff::civil::{Date, date};

const DAY_MINUTES: usize = 1440;

/// The columns of each file, or why the files could not be read.
pub struct ScheduleFiles(Result<HashMap<String, Vec<Vec<f64>>>, String>);

impl ScheduleFiles {
    /// From the names and the tidied bytes that a run would give the engine.
    pub fn new(staged: Result<Vec<(String, Vec<u8>)>, String>) -> Self {
        let columns = |(name, bytes): (String, Vec<u8>)| {
            let mut columns = Vec::<Vec<f64>>::new();
            for line in String::from_utf8_lossy(&bytes).lines() {
                for (at, cell) in line.split(',').enumerate() {
                    columns.extend((at == columns.len()).then(Vec::new));
                    columns[at].push(cell.parse().unwrap_or(f64::NAN));
                }
            }
            (name, columns)
        };
        Self(staged.map(|files| files.into_iter().map(columns).collect()))
    }

    /// Of a schedule of any type.
    pub(crate) fn timetable(&self, schedule: Object, year: i16) -> Result<Timetable, Rejected> {
        match bare_type(schedule) {
            "Schedule:File" => {
                let files =
                    self.0.as_ref().map_err(|why| Rejected(why.trim_end_matches('.').into()))?;
                let name =
                    schedule.target("external_file_name").unwrap_or(schedule).get("file_name");
                let column = schedule.number("column_number").unwrap_or(1.0).max(1.0) as usize - 1;
                let Some(values) = name.and_then(|name| files.get(&*name)?.get(column)) else {
                    reject!("it names no CSV file")
                };
                let minutes = schedule.number("minutes_per_item").unwrap_or(60.0);
                List { values, minutes, start: (1, 1), outside: 0.0 }.in_year(year)
            }
            "Schedule:FixedInterval" => {
                let value = |at| number(&schedule.value(at)).unwrap_or(0.0);
                let start = |field| schedule.number(field).unwrap_or(1.0) as i8;
                let list = List {
                    values: &schedule.group_starts().map(value).collect::<Vec<_>>(),
                    minutes: schedule.number("interval_length").unwrap_or(0.0),
                    start: (start("start_month"), start("start_day")),
                    outside: schedule.number("out_of_range_value").unwrap_or(0.0),
                };
                list.in_year(year)
            }
            _ => Timetable::of(schedule, year),
        }
    }
}

struct List<'a> {
    values: &'a [f64],
    /// For which each holds.
    minutes: f64,
    start: (i8, i8),
    /// Before the first and after the last.
    outside: f64,
}

impl List<'_> {
    /// A value keeps its date in any year. Without a leap day, 28 February is repeated.
    fn in_year(&self, year: i16) -> Result<Timetable, Rejected> {
        let minutes = self.minutes as usize;
        let own_year = if self.values.len().saturating_mul(minutes) == 366 * DAY_MINUTES {
            2024
        } else {
            2023
        };
        let (Ok(start), 1..) = (Date::new(own_year, self.start.0, self.start.1), minutes) else {
            reject!("its start or the length of its intervals is not valid")
        };
        let step = (1..=60)
            .rfind(|&it| [60, minutes].iter().all(|span| span.is_multiple_of(it)))
            .unwrap_or(1);
        let hours = |day: Date| {
            let own = Date::new(own_year, day.month(), day.day()).unwrap_or(date(own_year, 2, 28));
            let days = usize::try_from(own.day_of_year() - start.day_of_year()).ok();
            let at = |minute: usize| self.values.get((days? * DAY_MINUTES + minute) / minutes);
            std::array::from_fn(|hour| {
                let values = (hour * 60..hour * 60 + 60).step_by(step).map(at);
                values.map(|it| it.unwrap_or(&self.outside)).sum::<f64>() / (60 / step) as f64
            })
        };
        let days = date(year, 1, 1).series(jiff::Span::new().days(1));
        let dates = days.take_while(|day| day.year() == year).map(hours).collect();
        // Holidays and design days take the values of their dates.
        Ok(Timetable { dates, special: [[f64::NAN; 24]; 3] })
    }
}
