//! Loops, systems and their equipment.

pub mod baseline;
pub mod editing;
mod efficiencies;
pub mod properties;
mod random_edits;
mod reading;
mod shared;
mod takeover;
