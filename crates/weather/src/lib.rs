//! Weather files.

mod calendar;
mod epw;
mod gaps;
mod spreadsheet;

pub use calendar::{MonthDay, is_leap_year};
pub use epw::{Epw, EpwError, Location, MAX_EPW_BYTES};
pub use gaps::Gaps;
