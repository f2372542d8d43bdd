//! The table `Time`, as stamps that say what was really simulated.

use foldhash::HashMap;
use jiff::civil::Date;
use rusqlite::Row;

use super::Stamp;
use super::stamp::{self, DAY, SIZING_YEAR, midnight};
use crate::sql::{Sql, SqlError, integer, within};

/// Four years by the minute.
pub(super) const MAX_STAMPS: u64 = 2_200_000;
const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

// The values of `IntervalType` for what is longer than a day.
const MONTH: i64 = 3;
const RUN_PERIOD: i64 = 4;
const YEAR: i64 = 5;

/// A period's first and last day.
type Dates = (Date, Date);

#[derive(Default)]
pub(crate) struct Clock {
    /// Each stamp's `TimeIndex`, in ascending order.
    indexes: Vec<i64>,
    pub stamps: Vec<[u8; stamp::BYTES]>,
}

impl Clock {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let (periods, mut clock) = (periods(sql)?, Self::default());
        // The flag is NULL in many rows that are not of warm-up.
        let query = "SELECT TimeIndex, EnvironmentPeriodIndex, IntervalType, Interval, Year, Month, Day, Hour, Minute, DayType
            FROM Time WHERE WarmupFlag IS NOT 1 ORDER BY TimeIndex";
        sql.each(query, [], |row| {
            if let Some(stamp) = stamp_of(row, &periods)? {
                clock.indexes.push(integer(row, 0)?);
                clock.stamps.push(stamp.to_bytes());
            }
            within(clock.indexes.len() as u64, MAX_STAMPS, "moments in time")
        })?;
        Ok(clock)
    }

    /// Where among the stamps that one is.
    pub fn position(&self, time_index: i64) -> Option<u32> {
        self.indexes.binary_search(&time_index).ok().map(|position| position as u32)
    }
}

/// Only this report has the dates of a period.
fn periods(sql: &Sql) -> Result<HashMap<u32, Dates>, SqlError> {
    let date = |text: &str| {
        let mut parts = text.split('/').map(|part| part.trim().parse::<i16>().ok());
        let (month, day) = (parts.next()??, parts.next()??);
        let year = parts.next().unwrap_or(Some(SIZING_YEAR))?;
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    };
    let table = sql.table("InitializationSummary", "Environment")?;
    let mut rows = table.rows.iter();
    let dated = sql.environments()?.iter().filter_map(|environment| {
        // Names may repeat, so each is looked for after the one before.
        let place = rows
            .clone()
            .take(100)
            .position(|row| row.text("Environment Name") == environment.name)?;
        let row = rows.nth(place)?;
        Some((environment.index, (date(row.text("Start Date"))?, date(row.text("End Date"))?)))
    });
    Ok(dated.collect())
}

/// `None` for a row that is at no real time.
fn stamp_of(row: &Row, periods: &HashMap<u32, Dates>) -> rusqlite::Result<Option<Stamp>> {
    let mut numbers = [0; 9];
    for (column, number) in numbers.iter_mut().enumerate() {
        *number = integer(row, column)?;
    }
    let [_, environment, kind, length, year, month, day, hour, minute] = numbers;
    let day_type = row.get_ref(9)?.as_bytes_or_null()?;
    let weekday = WEEKDAYS.iter().position(|name| Some(name.as_bytes()) == day_type).unwrap_or(7);
    let stamp = || {
        let environment = u32::try_from(environment).ok()?;
        let year = if year == 0 { SIZING_YEAR } else { year.try_into().ok()? };
        let date = |month: i64, day: i64| {
            Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
        };
        let period = || periods.get(&environment).copied();
        // The engine gives a whole month for one of which a single day was simulated.
        let simulated = |(first, last): Dates| match period() {
            Some((start, end)) if start <= last && end >= first => {
                (first.max(start), last.min(end))
            }
            _ => (first, last),
        };
        let (first, last) = match kind {
            // After one leap year the engine ends every February on the 29th.
            MONTH => {
                let first = date(month, 1)?;
                simulated((first, date(month, day).unwrap_or(first.last_of_month())))
            }
            YEAR => simulated((date(1, 1)?, date(12, 31)?)),
            RUN_PERIOD => period()?,
            _ => date(month, day).map(|day| (day, day))?,
        };
        let (minute, begins) = if kind < MONTH {
            let minute = i32::try_from(hour.checked_mul(60)?.checked_add(minute)?).ok()?;
            let length = i32::try_from(length).ok().filter(|length| (0..=DAY).contains(length))?;
            (0..=DAY).contains(&minute).then_some(())?;
            (minute, midnight(first)? + minute - length)
        } else {
            (DAY, midnight(first)?)
        };
        let ends = midnight(last)? + minute;
        Some(Stamp {
            environment,
            year: last.year(),
            month: last.month() as u8,
            day: last.day() as u8,
            minute: minute as u16,
            weekday: weekday as u8,
            minutes: ends.abs_diff(begins),
            begins,
            ends,
        })
    };
    Ok(stamp())
}
