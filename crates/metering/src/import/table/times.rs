//! Which columns hold a row's time, and what they say.

use std::cmp::Reverse;

use super::head::{Column, Content, Head, RANGES, halves};
use super::hours::LAST_HOUR;
use super::rows::Row;
use crate::clock::{DAY, HOUR};
use crate::import::Marks;
use crate::import::stamps::{self, DateOrder, Precision, Stamp};

const STARTS: [&str; 5] = ["start", "from", "begin", "von", "desde"];
const ENDS: [&str; 8] = ["end", "to", "until", "thru", "through", "bis", "hasta", "he"];

/// A cell, or one half of a range in it.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    column: usize,
    half: Option<(&'static str, usize)>,
}

#[derive(Clone, Copy)]
struct Moment {
    date: Place,
    time: Option<Place>,
}

pub struct Times {
    start: Moment,
    end: Option<Moment>,
    is_serial: bool,
    /// A column of whole hours.
    hour: Option<usize>,
    /// What the heading gives, as in `Time (UTC)`.
    offset: Option<i32>,
    /// What the heading says of a lone time.
    pub marks: Option<Marks>,
    /// The heading speaks of a reading or a bill, whose date may be that of the period's end.
    pub is_read_date: bool,
}

/// What a row says of its time.
#[derive(Clone, Copy)]
pub struct Stated {
    pub start: Stamp,
    pub end: Option<Stamp>,
    /// Where `start` was made from the number of an hour.
    pub hour: Option<i64>,
}

impl Place {
    fn of(self, row: &Row) -> &[u8] {
        let cell = row.cell(self.column);
        self.half.map_or(cell, |(between, half)| halves(cell, between).map_or(&[], |it| it[half]))
    }
}

impl Times {
    pub fn find(head: &Head) -> Option<Self> {
        let columns = &head.columns;
        let having = |contents: &[Content]| -> Vec<usize> {
            let is_meant =
                |it: &Column| contents.contains(&it.content) && !it.says(&["duration", "length"]);
            (0..columns.len()).filter(|at| is_meant(&columns[*at])).collect()
        };
        let (mut dates, times) =
            (having(&[Content::Date, Content::Serial]), having(&[Content::Time]));
        let first = |column: usize| stamps::read(head.sample[0].cell(column), Some(DateOrder::Dmy));
        let pair = |among: &[usize]| {
            let saying = |words: &[&str]| among.iter().copied().find(|at| columns[*at].says(words));
            match (saying(&STARTS), saying(&ENDS), among) {
                (Some(start), Some(end), _) if start != end => Some([start, end]),
                (None, Some(end), &[start, other]) if other == end => Some([start, end]),
                (None, None, &[start, end]) if columns[end].heading.is_empty() => {
                    Some([start, end])
                }
                _ => None,
            }
        };
        let (date_pair, time_pair) = (pair(&dates), pair(&times));
        // Of several, the one that says most.
        dates.sort_by_key(|&at| {
            let is_absolute = first(at).is_some_and(|it| it.offset.is_some())
                || offset_in(&columns[at]).is_some();
            let has_time = first(at).is_some_and(|it| it.precision == Precision::Time);
            Reverse((is_absolute, has_time, columns[at].says(&STARTS) || columns[at].says(&ENDS)))
        });
        let date = date_pair.map_or(*dates.first()?, |[start, _]| start);
        let time = time_pair.map_or(times.first().copied(), |[start, _]| Some(start));
        let whole = |column| Place { column, half: None };
        let mut start = Moment { date: whole(date), time: time.map(whole) };
        let mut end = (date_pair.is_some() || time_pair.is_some()).then(|| Moment {
            date: date_pair.map_or(start.date, |[_, end]| whole(end)),
            time: time_pair.map(|[_, end]| whole(end)),
        });
        if let (None, Some(between)) = (end, range_in(head, time.unwrap_or(date))) {
            let [first, second] = [0, 1]
                .map(|half| Place { column: time.unwrap_or(date), half: Some((between, half)) });
            let is_time = stamps::time(second.of(&head.sample[0])).is_some();
            *start.time.as_mut().unwrap_or(&mut start.date) = first;
            end = Some(if is_time {
                Moment { time: Some(second), ..start }
            } else {
                Moment { date: second, time: None }
            });
        }
        let is_hour = |it: &Column| {
            it.content == Content::Number
                && it.says(&["hour", "he", "hr", "hora", "stunde"])
                && !it.says(&["kwh", "watt", "kilo", "ton", "hourly"])
        };
        let lacks_time = time.is_none() && first(date).is_none_or(|it| it.wall % DAY == 0);
        let hour = columns.iter().position(is_hour).filter(|_| lacks_time && end.is_none());
        let named = || [Some(date), time, hour].into_iter().flatten().map(|at| &columns[at]);
        let marks = match (named().any(|it| it.says(&STARTS)), named().any(|it| it.says(&ENDS))) {
            (true, false) => Some(Marks::Start),
            (false, true) => Some(Marks::End),
            _ => None,
        };
        Some(Self {
            start,
            end,
            is_serial: columns[date].content == Content::Serial,
            hour,
            offset: named().find_map(offset_in),
            marks,
            is_read_date: columns[date].says(&["read", "bill", "statement", "invoice"]),
        })
    }

    pub fn has_end(&self) -> bool {
        self.end.is_some()
    }

    pub fn uses(&self, column: usize) -> bool {
        self.hour == Some(column)
    }

    /// The cells that hold dates.
    pub fn dates<'a>(&self, row: &'a Row) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        [Some(self.start), self.end].into_iter().flatten().map(move |it| it.date.of(row))
    }

    pub fn read(&self, row: &Row, order: Option<DateOrder>) -> Option<Stated> {
        let hour = match self.hour {
            Some(column) => {
                let hour = str::from_utf8(row.cell(column)).ok()?.parse().ok();
                Some(hour.filter(|hour| (0..=LAST_HOUR).contains(hour))?)
            }
            None => None,
        };
        let read = |moment: Moment| {
            let date = moment.date.of(row);
            let mut stamp =
                if self.is_serial { stamps::numeric(date) } else { stamps::read(date, order) }?;
            if let Some(time) = moment.time {
                stamp = stamp.at(stamps::time(time.of(row))?);
            } else if let Some(hour) = hour {
                stamp = stamp.at(hour * HOUR);
            }
            Some(Stamp { offset: stamp.offset.or(self.offset), ..stamp })
        };
        let start = read(self.start)?;
        let Some(moment) = self.end else { return Some(Stated { start, end: None, hour }) };
        let mut end = read(moment)?;
        // An end without a date of its own is tomorrow's, unless the clocks went back.
        if moment.date == self.start.date
            && (end.wall < start.wall - HOUR || end.wall == start.wall && end.wall % DAY == 0)
        {
            end.wall += DAY;
        }
        Some(Stated { start, end: Some(end), hour })
    }
}

fn offset_in(column: &Column) -> Option<i32> {
    let heading = column.heading.to_ascii_uppercase();
    let from = &heading[heading.find("UTC").or_else(|| heading.find("GMT"))?..];
    let length = 3 + from[3..].bytes().take_while(|byte| b"+-: 0123456789".contains(byte)).count();
    stamps::offset(from[..length].trim().as_bytes()).or(Some(0))
}

/// What joins the two times of the column's cells, if they have two.
fn range_in(head: &Head, column: usize) -> Option<&'static str> {
    let time_of = |part: &[u8]| {
        let stamp =
            [DateOrder::Dmy, DateOrder::Mdy].iter().find_map(|it| stamps::read(part, Some(*it)));
        stamps::time(part).or(stamp.map(|stamp| stamp.wall))
    };
    RANGES.into_iter().find(|between| {
        let is_range = |row: &&Row| {
            let Some([Some(start), Some(end)]) =
                halves(row.cell(column), between).map(|it| it.map(time_of))
            else {
                return false;
            };
            // In 08:00-05:00 the second is an offset, and in 08:00-08:15 an end.
            *between != "-" || start < DAY || (1..=HOUR).contains(&(end - start).rem_euclid(DAY))
        };
        let ranges: Vec<_> = head.sample.iter().filter(is_range).collect();
        let end = |row: &Row| halves(row.cell(column), between).map(|[_, end]| end.to_vec());
        let varies = *between != "-" || ranges.iter().any(|row| end(row) != end(ranges[0]));
        2 * ranges.len() > head.sample.len() && varies
    })
}
