//! Energy measures as native edits: a model and JSON arguments in, an [`Outcome`] out.
//!
//! ```text
//! catalogue          every retrofit, by name
//! envelope, loads, thermostats, schedules, hvac, ideal_air, photovoltaics, tariffs, costs, cleanup
//!                    the retrofits
//! declaration        what a retrofit states of itself, and how one is run
//! scope, outcome     where it may act; what it did
//! sharing            copies of what objects outside the scope use too
//! ```
//!
//! To add one, implement [`Retrofit`] and list it in the catalogue. Its tool, its entry in the
//! lists of measures and its step in a workflow all follow from that.

mod catalogue;
mod cleanup;
mod costs;
mod declaration;
mod envelope;
mod hvac;
mod ideal_air;
mod loads;
mod outcome;
mod photovoltaics;
mod programs;
mod schedules;
mod scope;
pub mod sharing;
mod tariffs;
mod thermostats;

pub use self::catalogue::{CATALOGUE, find};
pub use self::declaration::{Category, Entry, Retrofit, Tables, Work};
pub use self::outcome::{Outcome, figure};
pub use self::scope::{Limit, Reach, Scope};
