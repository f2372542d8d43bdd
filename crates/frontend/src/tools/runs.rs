//! Following, listing and cancelling runs.

use std::path::Path;
use std::time::Duration;

use bem_results::Rating;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool, merged, number, page, page_size};
use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::runs::{Filter, Run, Status, Stream, Window};
use crate::words::{file_name, shown};

const MAX_WAIT_SECONDS: f64 = 30.0 * 24.0 * 3600.0;
/// A worker ends a job in milliseconds; longer means that it is out of reach.
const CANCEL_WAIT: Duration = Duration::from_secs(10);
const MAX_LOG_LINES: usize = 10_000;
const MAX_ARTIFACTS_PER_FOLDER: usize = 40;

pub(super) fn patience(wait_seconds: f64) -> Duration {
    Duration::from_secs_f64(wait_seconds.min(MAX_WAIT_SECONDS))
}

pub(super) fn status_reply(run: &Run, wait_seconds: f64) -> Value {
    let going = !run.course.status.has_ended();
    let interval = run.course.seconds_left.map_or(5.0, |left| (left / 2.0).ceil().clamp(1.0, 30.0));
    let mut reply = json!({ "run": run, "poll_interval_seconds": if going { interval } else { 0.0 }, "wait_exhausted": going && wait_seconds > 0.0 });
    if run.course.verdict.as_ref().is_some_and(|verdict| verdict.rating != Rating::Sound) {
        reply["next"] = "diagnose_run".into();
    }
    reply
}

/// Get a run's state: queued (with its position), running (with phase, percent and seconds left),
/// success, failed or cancelled. A finished run has its headline results, a verdict with errors
/// grouped by cause, and the hashes and versions that reproduce it. Prefer wait_seconds to polling.
///
/// In short: Get a run's state, progress and, once ended, its headline results and verdict. Prefer
/// wait_seconds to polling.
///
/// Topics: is it done yet, finished, still running, how long left, how far along, wait, queue
/// position, percent complete, simulation job.
#[derive(Deserialize, JsonSchema)]
pub struct GetRunStatus {
    /// Else the last.
    run_id: Option<String>,
    /// Wait up to this long, returning as soon as the run ends.
    ///
    /// In short: Returns as soon as it ends.
    #[serde(default)]
    #[schemars(range(min = 0))]
    wait_seconds: f64,
}

crate::register_tool!(GetRunStatus);

impl Tool for GetRunStatus {
    const NAME: &str = "get_run_status";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let id = call.run_id(self.run_id)?;
        Ok(status_reply(
            &call.runs().follow(id, patience(self.wait_seconds), call).await?,
            self.wait_seconds,
        ))
    }
}

/// Read the end of a run's log, or follow it from a cursor, while it runs or after. For errors,
/// extract_simulation_errors is shorter and grouped.
///
/// In short: Read the end of a run's log, or follow it.
///
/// Topics: console output, last lines printed, tail, stdout, simulation messages.
#[derive(Deserialize, JsonSchema)]
pub struct GetRunLogs {
    /// Else the last.
    run_id: Option<String>,
    /// How many lines, up to 10,000. Without it, the server's default of 200.
    ///
    /// In short: Lines.
    tail: Option<usize>,
    /// openstudio is all that the run's programs print. energyplus is eplusout.err, which is there
    /// once the run has ended.
    ///
    /// In short: energyplus is eplusout.err.
    #[serde(default)]
    stream: Stream,
    /// Give the lines after this many: 0 for the start, then each reply's next_cursor.
    ///
    /// In short: 0, then next_cursor.
    cursor: Option<u64>,
}

crate::register_tool!(GetRunLogs);

impl Tool for GetRunLogs {
    const NAME: &str = "get_run_logs";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let id = call.run_id(self.run_id)?;
        let tail =
            page_size(self.tail.unwrap_or(call.app.settings.log_tail_default)).min(MAX_LOG_LINES);
        let page =
            call.runs().logs(id, self.stream, Window { after: self.cursor, lines: tail }).await?;
        Ok(json!({
            "run_id": id,
            "status": page.status,
            "stream": self.stream,
            "path": shown(&page.path),
            "tail": tail,
            "text": page.lines.iter().flat_map(|line| [line, "\n"]).collect::<String>(),
            "next_cursor": page.next_cursor,
            "total_lines": page.total,
            "complete": page.status.has_ended() && page.next_cursor >= page.total,
        }))
    }
}

/// List a run's files, with paths for read_file and copy_file. The engine's outputs are under run/
/// once the run has ended; eplustbl.htm is its report.
///
/// In short: List a run's files.
///
/// Topics: output files produced, where is the html report, sql file, eplusout, result folder.
#[derive(Deserialize, JsonSchema)]
pub struct GetRunArtifacts {
    /// Else the last.
    run_id: Option<String>,
}

crate::register_tool!(GetRunArtifacts);

impl Tool for GetRunArtifacts {
    const NAME: &str = "get_run_artifacts";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let run = call.runs().get(call.run_id(self.run_id)?).await?;
        let (artifacts, _) = artifacts(&call.runs().folder(run.run_id), true)?;
        Ok(json!({ "run_id": run.run_id, "status": run.course.status, "artifacts": artifacts }))
    }
}

/// A folder's first entries, and how many it has.
fn artifacts(folder: &Path, with_children: bool) -> Result<(Vec<Value>, usize)> {
    let entries = folder.read_dir()?.flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = entries.filter(|path| !file_name(path).starts_with('.')).collect();
    paths.sort();
    let describe = |path: &std::path::PathBuf| {
        let metadata = path.symlink_metadata()?;
        let mut entry =
            json!({ "path": shown(path), "name": file_name(path), "is_dir": metadata.is_dir() });
        if metadata.is_dir() && with_children {
            let (children, all) = artifacts(path, false)?;
            entry = merged(entry, page("children", children, all));
        } else {
            entry["size"] = metadata.len().into();
        }
        Ok(entry)
    };
    Ok((
        paths.iter().take(MAX_ARTIFACTS_PER_FOLDER).map(describe).collect::<Result<_>>()?,
        paths.len(),
    ))
}

/// Cancel a queued or running simulation and end all its processes. Its logs are kept. A run that
/// has already ended is left as it is.
///
/// In short: Cancel a queued or running simulation.
///
/// Topics: stop, kill, abort, halt, terminate job.
#[derive(Deserialize, JsonSchema)]
pub struct CancelRun {
    run_id: String,
}

crate::register_tool!(CancelRun);

impl Tool for CancelRun {
    const NAME: &str = "cancel_run";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        let (runs, id) = (call.runs(), call.runs().id(&self.run_id)?);
        let cancelled = runs.cancel(id).await?;
        let course = runs.follow(id, CANCEL_WAIT, call).await?.course;
        let note = match course.status {
            status if status.has_ended() => {
                (!cancelled).then(|| "The run had already ended.".into())
            }
            _ if cancelled => {
                Some("Its worker has not answered yet. The run will end as cancelled.".into())
            }
            _ => course.held_up_by,
        };
        let reply = json!({ "run_id": id, "cancelled": cancelled, "status": course.status });
        Ok(merged(reply, note.map(|note| json!({ "note": note })).unwrap_or_default()))
    }
}

/// List runs, newest first, with their states and headline results.
///
/// Runs outlive the server, so this finds those of earlier conversations too.
///
/// Topics: earlier, previous, past simulations, history, yesterday, last week, what have I run,
/// jobs, failed ones.
#[derive(Deserialize, JsonSchema)]
pub struct ListRuns {
    status: Option<Status>,
    /// Part of it.
    name: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(ListRuns);

impl Tool for ListRuns {
    const NAME: &str = "list_runs";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let (runs, part_of_name) = (call.runs(), self.name.unwrap_or_default().to_lowercase());
        let filter = Filter { status: self.status, part_of_name };
        let sift = move |call: &Call| Ok((call.runs().sift(&filter)?, filter));
        let (sifted, filter) = call.blocking(sift).await?;
        let wanted = self.offset..self.offset.saturating_add(page_size(self.max_results));
        let (mut items, mut matching) = (Vec::new(), 0);
        // One outage must not cost each unfinished run a wait of its own.
        let mut outage = None;
        for (id, is_admitted) in sifted {
            if !is_admitted || wanted.contains(&matching) {
                let run = match (runs.recorded(id), &outage) {
                    (Ok(run), None) if !run.course.status.has_ended() => runs.get(id).await,
                    (Ok(run), Some(failure)) if !run.course.status.has_ended() => {
                        Err(Failure::clone(failure))
                    }
                    (recorded, _) => recorded,
                };
                outage = outage
                    .or_else(|| run.as_ref().err().filter(|failure| failure.is_transient).cloned());
                tokio::task::consume_budget().await;
                let item = match run {
                    Ok(run) if !filter.admits(&run.name, run.course.status) => continue,
                    Ok(run) => in_brief(run),
                    // One bad run must not hide the others, nor be hidden itself.
                    Err(failure) => {
                        json!({ "run_id": id, "status": "unknown", "error": failure.message })
                    }
                };
                items.extend(wanted.contains(&matching).then_some(item));
            }
            matching += 1;
        }
        Ok(page("runs", items, matching))
    }
}

fn in_brief(Run { run_id, name, course, created_at, provenance, .. }: Run) -> Value {
    let mut brief = json!({
        "run_id": run_id,
        "name": name,
        "status": course.status,
        "created_at": created_at,
        "model_path": provenance.model.path,
        "cached": course.cached,
        "percent": course.percent.filter(|_| !course.status.has_ended()),
        "rating": course.verdict.map(|verdict| verdict.rating),
        "error": course.error.map(|error| crate::words::clipped(&error, 200)),
        "results": course.results,
    });
    brief.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    brief
}
