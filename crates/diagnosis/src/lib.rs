//! What is wrong with a run, and whether its results are credible.
//!
//! ```text
//! run              one run's diagnosis: how it ended, and whether it has energy
//! errors           the engine's messages: a table of kinds, and their mends
//! unmet            which zones miss their setpoints, when and why
//! qa               checks of inputs and results against standards and prototypes
//! advice, design   problems and tool calls; where a system is not run as it was sized
//! models           from the engine's names back to the user's objects
//! ```

mod advice;
mod design;
mod errors;
mod models;
mod qa;
mod quantity;
mod run;
mod unmet;

pub use advice::{Fix, Named, Problem, ToolCall};
pub use models::Models;
pub use qa::{BuildingType, Check, Finding, Status, Subject, qaqc};
pub use run::{Diagnosis, Run, diagnose};
pub use unmet::{Mode, Unmet, When, ZoneMiss};
