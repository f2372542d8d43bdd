//! Weather files, and what follows from them.
//!
//! ```text
//! design, zone       a site's design days and climate zone
//! climate, air       what a year's readings add up to
//! epw, ddy, stat     the three files of a station
//! stations           the list of stations that have such files
//! ```

mod air;
mod calendar;
mod climate;
mod ddy;
mod design;
mod epw;
mod gaps;
mod place;
mod spreadsheet;
mod stat;
mod stations;
mod zone;

pub use air::{driest_wet_bulb, standard_pressure};
pub use calendar::{MonthDay, WEEKDAYS, is_leap_year};
pub use climate::Climate;
pub use ddy::Ddy;
pub use design::{Chosen, Criteria, DesignDay, Humidity, Sky, Source, Sources, Wind, plain};
pub use epw::{Epw, EpwError, Location, MAX_EPW_BYTES};
pub use gaps::Gaps;
pub use place::Place;
pub use stat::{Stat, StatError};
pub use stations::{Hit, Match, Query, Station, Stations, WEATHER_SITE, pack_stations};
pub use zone::ClimateZone;
