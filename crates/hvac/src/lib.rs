//! Loops and systems: reads and edits a model's HVAC.

pub mod equipment;
pub mod find;
pub mod topology;

pub mod layout;
pub mod properties;
pub mod check;
pub mod editing;
pub mod takeover;
