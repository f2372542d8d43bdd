use std::fmt;

pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const DAYS_IN_MONTH: [u8; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

pub fn is_leap_year(year: u16) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
}

/// A date with no year, as typical-year weather has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MonthDay {
    month: u8,
    day: u8,
}

impl MonthDay {
    pub const NEW_YEAR: Self = Self { month: 1, day: 1 };
    pub const LEAP_DAY: Self = Self { month: 2, day: 29 };

    pub fn new(month: u8, day: u8) -> Option<Self> {
        let last = *DAYS_IN_MONTH.get(usize::from(month).checked_sub(1)?)?;
        Some(Self { month, day })
            .filter(|date| (1..=last).contains(&day) || *date == Self::LEAP_DAY)
    }

    /// Reads two whole numbers, which epJSON may spell as `1.0`.
    pub fn parse(month: &str, day: &str) -> Option<Self> {
        let number = |text: &str| text.trim().trim_end_matches(".0").parse().ok();
        Self::new(number(month)?, number(day)?)
    }

    pub fn month(self) -> u8 {
        self.month
    }

    pub fn day(self) -> u8 {
        self.day
    }

    /// Days since 1 January in a year of 365 days, where 29 February counts as 1 March.
    pub fn ordinal(self) -> u32 {
        let before = DAYS_IN_MONTH[..usize::from(self.month) - 1].iter().copied().map(u32::from);
        before.sum::<u32>() + u32::from(self.day) - 1
    }

    /// Days from this date on to `later`, through the new year if need be.
    pub fn days_until(self, later: Self) -> u32 {
        (later.ordinal() + 365 - self.ordinal()) % 365
    }

    /// The day before, in a year of 365 days.
    pub fn previous(self) -> Self {
        match (self.month, self.day) {
            (1, 1) => Self { month: 12, day: 31 },
            (month, 1) => Self { month: month - 1, day: DAYS_IN_MONTH[usize::from(month) - 2] },
            (month, day) => Self { month, day: day - 1 },
        }
    }
}

impl fmt::Display for MonthDay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let month = usize::from(self.month - 1) * 3;
        write!(f, "{} {}", self.day, &"JanFebMarAprMayJunJulAugSepOctNovDec"[month..month + 3])
    }
}
