//! Hours that are numbered, and what the numbers mean on the days on which the clocks change.
//!
//! Some files count the hours that have passed, to 23 in spring and 25 in autumn. Others follow the
//! clock: they leave a number out in spring, and in autumn give one twice or call the second 25.

use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::times::Stated;
use crate::clock::{self, DAY, HOUR, Period, Shown};
use crate::import::Marks;

pub const LAST_HOUR: i64 = 25;
/// No zone's clocks go back later in the night.
const LATEST_CHANGE: i64 = 4;

/// The numbers that a series uses on each day, as sets of bits.
#[derive(Default)]
pub struct Hours {
    days: HashMap<i64, Day>,
    last: Option<(i64, i64)>,
    has_25_in_the_night: bool,
}

#[derive(Default)]
struct Day {
    used: u32,
    twice: u32,
}

/// Of a day whose numbers are not simply times.
#[derive(Clone, Copy)]
pub enum Numbering {
    /// From this number on, they count the hours since midnight.
    Counted(i64),
    /// The number of the hour that comes twice is given twice. It is one more than the clock shows.
    Repeated,
    /// The second of those is 25. It begins at this instant.
    Added(i64),
}

impl Stated {
    /// Its wall time of midnight, and its hour's number.
    pub fn numbered(self) -> Option<(i64, i64)> {
        self.hour.map(|hour| (self.start.wall - hour * HOUR, hour))
    }
}

impl Hours {
    /// Of a row that has a value.
    pub fn add(&mut self, stated: Stated) {
        let Some((midnight, hour)) = stated.numbered() else { return };
        let day = self.days.entry(midnight).or_default();
        day.twice |= day.used & 1 << hour;
        day.used |= 1 << hour;
        self.has_25_in_the_night |= hour == LAST_HOUR
            && self.last.is_some_and(|(day, last)| day == midnight && last <= LATEST_CHANGE);
        self.last = Some((midnight, hour));
    }

    /// Whether 24 is the 25th hour of a count from 0, and so no sign that times are ends.
    pub fn reaches_24_from_zero(&self) -> bool {
        self.days.values().any(|day| day.used & 1 != 0 && day.used & 1 << 24 != 0)
    }

    /// By each day's wall time of midnight.
    pub fn numberings(&self, zone: &TimeZone, marks: Marks) -> HashMap<i64, Numbering> {
        let first = i64::from(marks == Marks::End);
        let length = |midnight: i64| Period::day(zone, clock::civil(midnight).date()).seconds();
        let changes: Vec<_> = self.days.iter().filter(|(day, _)| length(**day) != DAY).collect();
        // A number is left out of a short day, and not off its end.
        let follows_the_clock = self.has_25_in_the_night
            || changes.iter().any(|(at, day)| length(**at) < DAY && day.used >> (first + 23) != 0);
        let numbering = |(&midnight, day): (&i64, &Day)| {
            let repeat = (0..24).find_map(|hour| match clock::when(zone, midnight + hour * HOUR) {
                Shown::Twice(_, second) => Some((hour, second)),
                _ => None,
            });
            let has_25_hours = day.used >> (first + 24) != 0;
            let numbering = match repeat {
                None if day.used == ((1 << 23) - 1) << first => Numbering::Counted(first),
                Some((_, second)) if has_25_hours && follows_the_clock && first == 1 => {
                    Numbering::Added(second)
                }
                Some(_) if has_25_hours => Numbering::Counted(first),
                Some((hour, _)) if first == 1 && day.twice == 1 << (hour + 1) => {
                    Numbering::Repeated
                }
                _ => return None,
            };
            Some((midnight, numbering))
        };
        changes.into_iter().filter_map(numbering).collect()
    }
}
