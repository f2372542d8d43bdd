//! Loops, systems and their equipment.

pub mod baseline;
pub mod decoupled;
pub mod editing;
mod efficiencies;
pub mod properties;
mod random_edits;
mod reading;
pub mod shared;
mod takeover;
