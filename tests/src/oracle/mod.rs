//! Our figures for a model, against those of the SDK or the engine.

pub mod contents;
pub mod geometry;
pub mod loops;
pub mod totals;
