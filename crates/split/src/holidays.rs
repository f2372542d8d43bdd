//! Holidays and daylight saving, which the engine dates anew from each slice's first day.

use bem_document::{Document, Error};
use bem_results::Sql;
use bem_weather::{MonthDay, WEEKDAYS};

use crate::days::Day;
use crate::{Obstacle, obstacle};

/// The objects with a date that may be a rule, and the places of those dates.
const RULES: [(&str, usize); 3] = [
    ("RunPeriodControl:SpecialDays", 1),
    ("RunPeriodControl:DaylightSavingTime", 0),
    ("RunPeriodControl:DaylightSavingTime", 1),
];

/// A run that begins before 29 February leaves that day out when it works out a rule such as
/// `Last Monday in May`, and lands on the Tuesday. This makes a later slice land there too.
pub(crate) fn count_as_from_before_the_leap_day(model: &mut Document) -> Result<(), Error> {
    let rules = RULES.iter().flat_map(|&(kind, at)| model.of_type(kind).map(move |it| (it, at)));
    let moved = rules.filter_map(|(it, at)| Some((it.id, at, a_weekday_later(&it.value(at))?)));
    moved.collect::<Vec<_>>().into_iter().try_for_each(|(id, at, rule)| model.set_at(id, at, &rule))
}

/// `None` for a plain date, and for a rule of January or February.
fn a_weekday_later(rule: &str) -> Option<String> {
    let is = |word: &str, name: &str| {
        word.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(&name[..3]))
    };
    let mut words: Vec<_> = rule.split_whitespace().collect();
    if words.iter().any(|word| is(word, "January") || is(word, "February")) {
        return None;
    }
    let weekday = |word: &str| WEEKDAYS.iter().position(|name| is(word, name));
    let (word, weekday) = words.iter_mut().find_map(|word| weekday(word).map(|it| (word, it)))?;
    *word = WEEKDAYS[(weekday + 1) % 7];
    Some(words.join(" "))
}

/// Fails unless the days are as the first slice, which has the whole run's calendar, lists them.
pub(crate) fn check(first: &Sql, days: &[Day]) -> Result<(), Obstacle> {
    let has_leap_day = days.iter().any(|day| day.date.month_day() == MonthDay::LEAP_DAY);
    let number =
        |date: MonthDay| date.ordinal() + u32::from(has_leap_day && date > MonthDay::LEAP_DAY);
    let year = 365 + u32::from(has_leap_day);
    let from = |start: MonthDay, date: MonthDay| (number(date) + year - number(start)) % year;
    let date =
        |text: &str| text.split_once('/').and_then(|(month, day)| MonthDay::parse(month, day));

    let listed = |name| first.table("InitializationSummary", name).map(|table| table.rows);
    let special = listed("Environment:Special Days")?;
    let special = special.iter().filter_map(|row| {
        let length = row.cells.last()?.value.parse::<u32>().ok()?;
        Some((date(row.text("Start Date"))?, length, row.text("Special Day Type")))
    });
    let special: Vec<_> = special.collect();
    let saving = listed("Environment:Daylight Saving")?;
    let saving =
        saving.last().and_then(|it| date(it.text("Start Date")).zip(date(it.text("End Date"))));
    let periods = listed("Environment")?;
    let first_weekday = periods.last().map_or("", |period| period.text("Start DayOfWeek"));
    let weekdays = WEEKDAYS.iter().cycle().take(400).skip_while(|it| **it != first_weekday);
    let mut weekdays = weekdays.copied();
    for day in days {
        let (today, weekday) = (day.date.month_day(), weekdays.next());
        let own = special.iter().filter(|&&(start, length, _)| from(start, today) < length);
        // A holiday of the weather file's is of the kind Sunday.
        let mut kinds: Vec<_> = own.map(|&(.., kind)| kind).collect();
        kinds.extend(weekday.filter(|_| kinds.is_empty()));
        let is_saving = saving.is_some_and(|(start, end)| from(start, today) <= from(start, end));
        if !kinds.contains(&&*day.kind) || is_saving != day.is_daylight_saving {
            return obstacle(format!("a slice has other holidays or daylight saving on {today}"));
        }
    }
    Ok(())
}
