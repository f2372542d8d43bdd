//! The days on which a rule applies.

use bem_document::{Object, Rejected, clipped, number, reject};
use serde_json::{Map, Value as Json};

use crate::patterns::says;

pub const WEEKDAYS: [&str; 7] =
    ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
/// With their days in a leap year.
pub(super) const MONTHS: [(&str, u8); 12] = [
    ("January", 31),
    ("February", 29),
    ("March", 31),
    ("April", 30),
    ("May", 31),
    ("June", 30),
    ("July", 31),
    ("August", 31),
    ("September", 30),
    ("October", 31),
    ("November", 30),
    ("December", 31),
];
const DATE_FIELDS: [&str; 4] = ["start_month", "start_day", "end_month", "end_day"];

/// A month and its day.
pub type Date = (u8, u8);

pub struct When {
    /// From Sunday.
    pub weekdays: [bool; 7],
    /// Both are included. A range may run over New Year.
    pub start: Date,
    pub end: Date,
    /// If there are any, they stand in place of the range.
    pub dates: Option<Vec<Date>>,
}

impl When {
    /// `days` holds weekdays, ranges such as `Mon-Fri`, `weekdays`, `weekends` or `all`.
    pub fn parse(
        days: &[impl AsRef<str>],
        start: Option<&str>,
        end: Option<&str>,
    ) -> Result<Self, Rejected> {
        let mut weekdays = [false; 7];
        for word in days.iter().flat_map(|words| words.as_ref().split(',')) {
            let (first, last) = weekday_range(word)?;
            (0..=(last + 7 - first) % 7).for_each(|step| weekdays[(first + step) % 7] = true);
        }
        if days.is_empty() {
            reject!("days is empty. Give weekdays, weekends, all, or the names of days.");
        }
        let (start, end) = (start.map_or(Ok((1, 1)), date)?, end.map_or(Ok((12, 31)), date)?);
        Ok(Self { weekdays, start, end, dates: None })
    }

    /// That of an `OS:Schedule:Rule`.
    pub fn of(rule: Object) -> Self {
        let [start_month, start_day, end_month, end_day] =
            DATE_FIELDS.map(|field| rule.number(field).unwrap_or(0.0) as u8);
        let part = |at| number(&rule.value(at)).unwrap_or(0.0) as u8;
        let dates = || rule.group_starts().map(|at| (part(at), part(at + 1))).collect();
        Self {
            weekdays: WEEKDAYS.map(|day| says(rule, &format!("apply_{day}"), "Yes")),
            start: (start_month, start_day),
            end: (end_month, end_day),
            dates: says(rule, "date_specification_type", "SpecificDates").then(dates),
        }
    }

    pub(super) fn fields(&self) -> Map<String, Json> {
        let days = WEEKDAYS.iter().zip(self.weekdays);
        let days = days.map(|(day, applies)| (format!("apply_{day}"), applies.into()));
        let dates = DATE_FIELDS.iter().zip([self.start.0, self.start.1, self.end.0, self.end.1]);
        days.chain(dates.map(|(field, part)| (field.to_string(), part.into()))).collect()
    }

    pub(super) fn covers(&self, date: Date, weekday: usize) -> bool {
        self.weekdays[weekday]
            && match &self.dates {
                Some(dates) => dates.contains(&date),
                None if self.start <= self.end => (self.start..=self.end).contains(&date),
                None => date >= self.start || date <= self.end,
            }
    }
}

/// The place of the name that begins with these three or more letters.
fn abbreviated<'a>(word: &str, mut names: impl Iterator<Item = &'a str>) -> Option<usize> {
    let word = word.trim().to_lowercase();
    names.position(|name| word.len() >= 3 && name.to_lowercase().starts_with(&word))
}

fn weekday_range(word: &str) -> Result<(usize, usize), Rejected> {
    let lower = word.trim().to_lowercase();
    let day = |word: &str| abbreviated(word.trim().trim_end_matches('s'), WEEKDAYS.into_iter());
    let range = match lower.replace([' ', '_'], "").trim_end_matches('s') {
        "weekday" => Some((1, 5)),
        "weekend" => Some((6, 0)),
        "all" | "allday" | "everyday" | "daily" => Some((0, 6)),
        _ => {
            let ends = lower.split_once(['-', '–']).or(lower.split_once(" to "));
            let (first, last) = ends.unwrap_or((&lower, &lower));
            day(first).zip(day(last))
        }
    };
    match range {
        Some(range) => Ok(range),
        None => reject!(
            "{:?} is not a day of the week. Give monday to sunday, weekdays, weekends or all. \
             set_schedule_profile sets holidays and design days.",
            clipped(word, 40)
        ),
    }
}

/// `06-21` or `6/21`, month first; `2026-06-21`; `Jun 21` or `21 June`.
pub(super) fn date(text: &str) -> Result<Date, Rejected> {
    let is_a_year = |part: &&str| part.len() == 4 && part.parse::<u16>().is_ok();
    let parts = text.split(|c: char| !c.is_alphanumeric());
    let parts: Vec<_> = parts.filter(|part| !part.is_empty() && !is_a_year(part)).collect();
    let named = |word| Some(abbreviated(word, MONTHS.iter().map(|month| month.0))? as u8 + 1);
    let count = |word: &str| word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok();
    let read = match parts[..] {
        [first, second] => match (named(first), named(second)) {
            (Some(month), _) => count(second).map(|day| (month, day)),
            (_, Some(month)) => count(first).map(|day| (month, day)),
            // With dots, the day comes first in most countries, but not in all.
            _ if text.contains('.') => None,
            _ => count(first).zip(count(second)),
        },
        _ => None,
    };
    let Some((month, day)) = read.filter(|(month, _)| (1..=12).contains(month)) else {
        reject!(
            "{:?} is not a date that is read in one way. Give the month and then the day, as \
             06-21, or name the month, as 21 June.",
            clipped(text, 40)
        );
    };
    let (name, days) = MONTHS[usize::from(month) - 1];
    if !(1..=days).contains(&day) {
        reject!("There is no {day} {name}. Give a day of that month.");
    }
    Ok((month, day))
}
