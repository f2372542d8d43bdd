//! A study: a parent that keeps a few variants queued, and turns each that ends into a row.
//!
//! `source` says which variants come next, `variant` is the child that makes one's model and runs
//! it, and `script` applies a Ruby or Python measure for that. A step's work does not grow with the
//! study, except that a search reads all rows.

mod script;
mod source;
pub(crate) mod variant;

use std::collections::BTreeMap;

use anyhow::Context;
use bem_document::{clipped, rounded};
use bem_jobs::codec::{self, Wire};
use bem_jobs::spec::{self, File, Inputs, Job, Outcome, Study};
use bem_jobs::{JobId, Pace, State, Wake};
use bem_study::{KeptRun, Plan, Row, Tally, Variant};
use serde::{Deserialize, Serialize};

use crate::step::{Ended, Step};
use crate::task::{Halt, Task};

/// Of a variant's metrics, and of the reason why it failed.
const MAX_MEASURED_BYTES: u64 = 1 << 20;
const MAX_ERROR_CHARS: usize = 1000;
const MAX_GOING: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    cursor: source::Cursor,
    /// The variants that are queued or running, as JSON.
    going: BTreeMap<u32, String>,
    tally: Tally,
}

impl Wire for Saved {
    const VERSION: u8 = 1;
}

pub(crate) async fn run(task: &mut Task, job: Study) -> Result<(), Halt> {
    let plan: Plan = serde_json::from_str(&job.plan).map_err(Halt::failed)?;
    let mut step = Step::begin(task).await?;
    let first = Saved { tally: Tally::after(plan.succeeded_before), ..Saved::default() };
    let mut saved = step.saved()?.unwrap_or(first);
    let mut last_error = None;
    for child in step.ended() {
        let variant = saved.going.remove(&(child.tag as u32));
        let variant = variant.context("a variant ended that was never started")?;
        let row = row(&step, &plan, serde_json::from_str(&variant)?, child).await?;
        saved.tally.count(row.error.is_some());
        step.publish(serde_json::to_string(&row)?);
        last_error = row.error.or(last_error);
    }
    if let Some(why) = saved.tally.reason_to_stop(plan.max_failed_share) {
        step.end(&saved)?;
        let last = last_error.unwrap_or_default();
        return Err(Halt::Failed(format!("The study stopped, as {why}. The last: {last}")));
    }

    // Twice the slots, so that none is idle between a variant's end and the next step.
    let window = (2 * step.slots().await?.all as usize + 2).min(MAX_GOING);
    let room = window.saturating_sub(saved.going.len());
    for variant in source::next(&step, &job, &plan, &mut saved, room).await? {
        let child = Job::Variant(child(&job, &plan, &variant)?);
        step.submit(JobId::new(), variant.number.into(), &child, Pace::Background).await?;
        let variant = Variant { steps: Vec::new(), ..variant };
        saved.going.insert(variant.number, serde_json::to_string(&variant)?);
    }
    // With no frontend up, nobody else deletes what earlier variants left.
    if let Err(error) = step.task.worker.stores.collect_garbage().await {
        tracing::warn!("{error:#}");
    }
    if saved.going.is_empty() { step.end(&saved) } else { step.wait(&saved, Wake::Any) }
}

fn child(job: &Study, plan: &Plan, variant: &Variant) -> Result<spec::Variant, Halt> {
    let name = plan.weather.get(plan.weather_key(variant));
    let weather = job.weather.iter().find(|file| Some(&file.name) == name);
    Ok(spec::Variant {
        base: Inputs { weather: weather.map(|file| file.blob), ..job.base.clone() },
        script_files: job.script_files.clone(),
        order: serde_json::to_string(&plan.order(variant))?,
        is_run: true,
    })
}

/// Takes over the blobs that the row names, since the child is about to be forgotten.
async fn row(step: &Step<'_>, plan: &Plan, variant: Variant, child: Ended) -> Result<Row, Halt> {
    let mut row = Row { variant, seconds: rounded(child.seconds, 3), ..Row::default() };
    let file = |name| child.outcome.as_ref().and_then(|it| it.file(name)).map(|it| it.blob);
    match file(spec::Variant::MEASURED).filter(|_| child.state == State::Succeeded) {
        Some(blob) => match step.task.worker.stores.blobs.read(blob, MAX_MEASURED_BYTES).await {
            Ok(measured) => row.measured = serde_json::from_slice(&measured)?,
            Err(error) if error.is_absent() => row.error = Some(error.to_string()),
            Err(error) => return Err(error.into()),
        },
        None => {
            let reason = child.reason.as_deref().unwrap_or("It was cancelled.");
            row.error = Some(clipped(reason, MAX_ERROR_CHARS));
        }
    }
    plan.search.iter().for_each(|search| search.complete(plan, &mut row));
    if let Some(series) = file(spec::Variant::SERIES) {
        step.keep(&[series]).await?;
        row.series = Some(series.to_string());
    }
    // One whose steps failed has no model, and so no run.
    let has_a_model = |outcome: &Outcome| {
        outcome.files.iter().any(|file| file.name.starts_with(spec::Variant::MODEL))
    };
    if let Some(mut outcome) = child.outcome.filter(|it| plan.kit.keeps_runs && has_a_model(it)) {
        step.keep(&outcome.blobs()).await?;
        let log = step.put(step.log_of(child.id).await?.join("\n") + "\n").await?;
        outcome.files.push(File { name: spec::Variant::LOG.into(), blob: log });
        let outcome = step.put(codec::encode(&outcome)?).await?.to_string();
        row.run = Some(KeptRun { run_id: child.id.to_string(), outcome });
    }
    Ok(row)
}
