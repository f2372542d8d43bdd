//! The interval that a value is for.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};

pub const TIME_CONVENTION: &str = "A timestamp is the END of its interval, in local standard time without daylight saving. Design days are dated 2000.";

/// In minutes.
pub(super) const DAY: i32 = 1440;
/// Design days have no year. This one has a 29 February.
pub(super) const SIZING_YEAR: i16 = 2000;
const EPOCH: Date = date(SIZING_YEAR, 1, 1);
pub(super) const BYTES: usize = 24;

/// The date and `minute` are those of the interval's end, as the engine has them: a day ends at its
/// own 24:00. All are in standard time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// The index of its [`Environment`](super::Environment).
    pub environment: u32,
    pub year: i16,
    pub month: u8,
    pub day: u8,
    /// From 1 to 1440.
    pub minute: u16,
    /// 0 is Sunday. 7 is a holiday, a design day, or more than a day.
    pub weekday: u8,
    /// How long it is.
    pub minutes: u32,
    /// In minutes from the epoch.
    pub(super) begins: i32,
    pub(super) ends: i32,
}

impl Stamp {
    /// From 0 to 23: the hour in which the interval's last minute lies.
    pub fn hour_of_day(&self) -> u8 {
        (self.minute.saturating_sub(1) / 60) as u8
    }

    /// From 1.
    pub fn day_of_year(&self) -> u16 {
        moment(self.ends.saturating_sub(1)).day_of_year() as u16
    }

    /// In ISO 8601, with no offset.
    pub fn start(&self) -> String {
        moment(self.begins).to_string()
    }

    pub fn end(&self) -> String {
        moment(self.ends).to_string()
    }

    pub(super) fn moments(&self) -> [DateTime; 2] {
        [self.begins, self.ends].map(moment)
    }

    /// The start and the end, as if local standard time were UTC.
    pub fn unix_milliseconds(&self) -> [i64; 2] {
        const EPOCH_SECONDS: i64 = 946_684_800;
        [self.begins, self.ends].map(|minutes| (EPOCH_SECONDS + i64::from(minutes) * 60) * 1000)
    }

    pub(super) fn first_day(&self) -> (u8, u8) {
        if self.minutes <= DAY as u32 {
            return (self.month, self.day);
        }
        let start = moment(self.begins);
        (start.month() as u8, start.day() as u8)
    }

    pub(super) fn to_bytes(self) -> [u8; BYTES] {
        let date =
            u32::from(self.year as u16) << 16 | u32::from(self.month) << 8 | u32::from(self.day);
        let time = u32::from(self.minute) << 16 | u32::from(self.weekday);
        let words =
            [self.environment, date, time, self.minutes, self.begins as u32, self.ends as u32];
        let mut bytes = [0; BYTES];
        bytes.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
        bytes
    }

    pub(super) fn from_bytes(bytes: &[u8; BYTES]) -> Self {
        let word = |place: usize| u32::from_le_bytes(bytes.as_chunks().0[place]);
        let (date, time) = (word(1), word(2));
        Self {
            environment: word(0),
            year: (date >> 16) as i16,
            month: (date >> 8) as u8,
            day: date as u8,
            minute: (time >> 16) as u16,
            weekday: time as u8,
            minutes: word(3),
            begins: word(4) as i32,
            ends: word(5) as i32,
        }
    }
}

/// When the day begins, in minutes from the epoch. `None` for a year that is thousands away.
pub(super) fn midnight(day: Date) -> Option<i32> {
    let minutes = day.duration_since(EPOCH).as_mins();
    (minutes.abs() < i64::from(i32::MAX / 2)).then_some(minutes as i32)
}

fn moment(minutes: i32) -> DateTime {
    DateTime::from(EPOCH).saturating_add(SignedDuration::from_mins(minutes.into()))
}
