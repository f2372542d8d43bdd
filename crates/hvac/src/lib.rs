//! Loops and systems: reads and edits a model's HVAC.

pub mod baseline;
pub mod efficiencies;
pub mod equipment;
pub mod find;
pub mod topology;

pub mod layout;
pub mod properties;
pub mod check;
pub mod editing;
pub mod takeover;
pub mod decoupled;
pub mod terminals;
