//! Loops, systems and their equipment.

pub mod editing;
pub mod properties;
mod random_edits;
mod reading;
mod shared;
mod takeover;
