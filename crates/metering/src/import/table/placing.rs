//! From what a row says of its time to the instants that its reading covers.

use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;

use super::hours::{LAST_HOUR, Numbering};
use super::survey::{Cadence, Survey, local_wall, to_the_minute};
use super::times::Stated;
use crate::clock::{self, DAY, HOUR, Period, Shown};
use crate::import::Marks;
use crate::import::stamps::{Precision, Stamp};

pub enum Unplaced {
    /// The clocks skipped that time.
    Skipped,
    /// Its day has not so many hours.
    Surplus,
    /// Why the bill's other end is not known.
    Open(&'static str),
}

/// Of one series, whose rows it is given in the file's order.
pub struct Placer {
    pub cadence: Cadence,
    zone: TimeZone,
    is_descending: bool,
    /// The times that the clock showed twice, and that have come up once.
    repeated: HashSet<i64>,
    has_repeated: bool,
    numberings: HashMap<i64, Numbering>,
}

impl Placer {
    pub fn new(cadence: Cadence, zone: TimeZone, survey: &Survey) -> Self {
        let numberings = match cadence {
            Cadence::Seconds(HOUR, marks) => survey.hours.numberings(&zone, marks),
            _ => HashMap::default(),
        };
        let (is_descending, repeated) = (survey.is_descending(), HashSet::default());
        Self { cadence, zone, is_descending, repeated, has_repeated: false, numberings }
    }

    /// Whether the rows went through the hour that the clocks repeat only once.
    pub fn missed_the_repeated_hour(&self) -> bool {
        !self.repeated.is_empty() && !self.has_repeated
    }

    /// That of a register is empty.
    pub fn place(&mut self, stated: Stated) -> Result<Period, Unplaced> {
        if let Some(start) = self.start_of_numbered_hour(stated)? {
            return Ok(Period { start, end: start + HOUR });
        }
        let (Stated { mut start, end, .. }, zone) = (stated, &self.zone);
        let between = |from: i64, to: i64| Period {
            start: clock::instant(zone, from),
            end: clock::instant(zone, to),
        };
        let ordered = |at: i64, length: i64, marks| match marks {
            Marks::Start => (at, at + length),
            Marks::End => (at - length, at),
        };
        match self.cadence {
            Cadence::Month(marks) => {
                let day = local_wall(start, zone) - if marks == Marks::End { DAY } else { 0 };
                Ok(Period::month(zone, clock::instant(zone, day)))
            }
            Cadence::Reads(ref walls, marks, longest) => {
                let wall = local_wall(start, zone);
                let place = walls.partition_point(|other| *other < wall);
                let other =
                    if marks == Marks::End { place.checked_sub(1) } else { Some(place + 1) };
                match other.and_then(|other| walls.get(other)) {
                    None => Err(Unplaced::Open(
                        "No other row gives this bill's other date. Add a row with that date and no value.",
                    )),
                    Some(other) if (other - wall).abs() > longest => Err(Unplaced::Open(
                        "A bill seems to be missing beside this one, so its period is not known. Give start and end dates.",
                    )),
                    Some(&other) => Ok(between(wall.min(other), wall.max(other))),
                }
            }
            // Long intervals keep to the clock: a day is 23 hours when the clocks go forward.
            Cadence::Seconds(length, marks)
                if length > HOUR && start.offset.is_none()
                    || length >= DAY && is_local_midnight(start, zone) =>
            {
                let (from, to) = ordered(to_the_minute(local_wall(start, zone)), length, marks);
                Ok(between(from, to))
            }
            Cadence::Seconds(length, marks) => {
                start.wall = if length >= 300 { to_the_minute(start.wall) } else { start.wall };
                let (start, end) = ordered(self.instant(start, marks)?, length, marks);
                Ok(Period { start, end })
            }
            // A bill gives the count at its end.
            Cadence::Register => self
                .instant(end.unwrap_or(start), Marks::End)
                .map(|at| Period { start: at, end: at }),
            Cadence::Stated(includes_end_date) => {
                self.stated(start, end.unwrap_or(start), includes_end_date)
            }
        }
    }

    /// `None` if its number is simply its time.
    fn start_of_numbered_hour(&mut self, stated: Stated) -> Result<Option<i64>, Unplaced> {
        let Some((midnight, hour)) = stated.numbered() else { return Ok(None) };
        let began = Stamp { wall: stated.start.wall - HOUR, ..stated.start };
        Ok(match self.numberings.get(&midnight).filter(|_| stated.start.offset.is_none()) {
            Some(&Numbering::Added(second)) if hour == LAST_HOUR => Some(second),
            Some(Numbering::Added(_)) => Some(clock::instant(&self.zone, began.wall)),
            Some(Numbering::Counted(first)) => {
                let start = clock::instant(&self.zone, midnight) + (hour - first) * HOUR;
                let is_in_the_day = start < clock::instant(&self.zone, midnight + DAY);
                Some(is_in_the_day.then_some(start).ok_or(Unplaced::Surplus)?)
            }
            _ if hour == LAST_HOUR => return Err(Unplaced::Surplus),
            Some(Numbering::Repeated) => Some(self.instant(began, Marks::Start)?),
            None => None,
        })
    }

    fn stated(
        &mut self,
        start: Stamp,
        mut end: Stamp,
        includes_end_date: bool,
    ) -> Result<Period, Unplaced> {
        // An interval is often said to end at its last minute or second: 00:14, or 23:59:59.
        end.wall += match end.wall.rem_euclid(300) {
            _ if end.precision == Precision::Month => {
                i64::from(clock::civil(end.wall).days_in_month()) * DAY
            }
            _ if includes_end_date && end.wall % DAY == 0 && start.wall % DAY == 0 => DAY,
            240 if (end.wall + 60 - start.wall) % 300 == 0 => 60,
            seconds if seconds % 60 == 59 && start.wall % 60 == 0 => 1,
            _ => 0,
        };
        let (from, length) = (self.instant(start, Marks::Start)?, end.wall - start.wall);
        let to = match (end.offset, clock::when(&self.zone, end.wall)) {
            (Some(offset), _) => end.wall - i64::from(offset),
            _ if (1..=HOUR).contains(&length) => from + length,
            (_, Shown::Twice(first, second)) => {
                if first > from {
                    first
                } else {
                    second
                }
            }
            (_, Shown::Once(at) | Shown::Never(at)) => at,
        };
        Ok(Period { start: from, end: to })
    }

    fn instant(&mut self, stamp: Stamp, marks: Marks) -> Result<i64, Unplaced> {
        if let Some(offset) = stamp.offset {
            return Ok(stamp.wall - i64::from(offset));
        }
        match clock::when(&self.zone, stamp.wall) {
            Shown::Once(at) => Ok(at),
            Shown::Twice(first, second) => {
                let is_new = self.repeated.insert(stamp.wall);
                self.has_repeated |= !is_new;
                Ok(if is_new == self.is_descending { second } else { first })
            }
            // A day begins, and an interval ends, at the very moment at which the clocks go forward.
            Shown::Never(at) if stamp.precision != Precision::Time => Ok(at),
            Shown::Never(at)
                if marks == Marks::End
                    && matches!(clock::when(&self.zone, stamp.wall - 1), Shown::Once(_)) =>
            {
                Ok(at)
            }
            Shown::Never(_) => Err(Unplaced::Skipped),
        }
    }
}

fn is_local_midnight(stamp: Stamp, zone: &TimeZone) -> bool {
    stamp
        .offset
        .is_none_or(|offset| clock::wall_at(zone, stamp.wall - i64::from(offset)) % DAY == 0)
}
