//! Fast mode: a run is cut into slices that are simulated at once, and stitched into one result.
//!
//! ```text
//! calendar   the days of the run, and those on which the engine updates its shading
//! holidays   its special days and daylight saving
//! memory     what a model remembers for longer than an overlap; `ems` reads its programs
//! plan       where to cut
//! inputs     each slice's model, with the daily outputs that the rest is built on
//! reports    the tables and files that each slice is spared
//! days       the daily outputs, read back
//! seams      how far two slices differ on the days that both simulated
//! stitch     one results file and one error file
//! ```
//!
//! The worker drives these steps. `docs/fast-mode.md` has the method.

mod calendar;
mod days;
mod ems;
mod holidays;
mod inputs;
mod memory;
mod plan;
mod report;
mod reports;
mod seams;
mod stitch;

use bem_document::Document;
use bem_results::SqlError;
use bem_weather::Epw;
use serde::{Deserialize, Serialize};

pub use calendar::{Calendar, Date};
pub use plan::{MAX_SLICES, OVERLAP_DAYS, Plan, Slice};
pub use report::{Estimate, Report, Round};
pub use seams::Judgement;
pub use stitch::Simulated;

use crate::inputs::Requests;

/// Why a run is better simulated whole. It reads on from "because".
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("{0}")]
    Found(String),
    #[error("the model {0}")]
    Model(#[from] bem_document::Error),
    #[error("a slice's results cannot be used: {0}")]
    Results(#[from] SqlError),
    #[error("the slices cannot be stitched: {0}")]
    Stitching(#[from] rusqlite::Error),
}

fn obstacle<T>(reason: impl Into<String>) -> Result<T, Obstacle> {
    Err(Obstacle::Found(reason.into()))
}

/// All that is decided about a run before its slices are simulated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub calendar: Calendar,
    pub plan: Plan,
    requests: Requests,
}

impl Split {
    /// Cuts the engine's copy of a model into `most` slices or fewer.
    pub fn of(model: &Document, weather: Option<&Epw>, most: usize) -> Result<Self, Obstacle> {
        let calendar = Calendar::of(model, weather)?;
        let requests = Requests::of(model, memory::to_watch(model)?)?;
        let plan = Plan::balanced(&calendar, most);
        match plan.slices.len() {
            2.. => Ok(Self { calendar, plan, requests }),
            _ if most < 2 => obstacle("it had fewer than two slots to use"),
            _ => obstacle(format!(
                "{} days are too few to cut, with shading updated every {}",
                calendar.dates.len(),
                calendar.shading_days
            )),
        }
    }
}
