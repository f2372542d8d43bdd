//! A study is a base model and its variants. This crate knows what they are and what their results
//! say. A worker runs them, and the frontend keeps them.
//!
//! ```text
//! request, design       from a caller's arguments to a plan and its variants
//! plan, step            what is stored, and what one variant does to the model
//! editing, rehearsal    the built-in steps: on a worker, and on trial before anything is queued
//! search, tally         where variants come from if no list has them; when to give up
//! measuring, metrics    the figures of one variant's run
//! table, sensitivity    the rows, their savings, and which parameter matters most
//! estimate, export      how long it will take; the table as a file
//! ```

mod design;
pub mod editing;
mod estimate;
pub mod export;
mod measuring;
mod metrics;
mod plan;
mod rehearsal;
mod request;
mod search;
mod sensitivity;
mod step;
mod table;
mod tally;

pub use design::Design;
pub use estimate::seconds_for_one;
pub use measuring::{Interval, Measured, Measuring, MeterSeries};
pub use metrics::{METRICS, Metric, Metrics};
pub use plan::{Domain, Kit, Order, Parameter, Plan, Script, Variant, WEATHER};
pub use rehearsal::{check_arguments, rehearse};
pub use request::Request;
pub use search::{
    Calibration, Channel, ChannelFit, Estimate, Fitted, Goals, Method, Optimisation, Search,
    Statistics, Target,
};
pub use sensitivity::{Influence, Sensitivity};
pub use step::{Action, Step};
pub use table::{KeptRun, Row, Savings, Table};
pub use tally::Tally;

type Result<T, E = bem_document::Rejected> = std::result::Result<T, E>;

/// A parameter's value as a label or a cell has it.
pub fn spelt(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
