//! Loops and systems: reads and edits a model's HVAC.

pub mod find;
pub mod topology;

pub mod layout;
