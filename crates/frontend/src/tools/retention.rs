//! Deleting runs, and sparing them from it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool, yes};
use crate::call::Call;
use crate::failure::{Code, Result};
use crate::runs::Removal;
use crate::words::{fitting, rounded};

const LIST_BYTES: usize = 8000;

/// Delete your old runs to free disk space, sparing pinned and unfinished ones. It only lists them
/// unless dry_run is false. Applied measures' old logs and reports go too, as do old studies.
///
/// In short: Delete old runs, or with dry_run list them.
///
/// Topics: free disk space, purge, clear out simulations older than days, running out, full.
#[derive(Deserialize, JsonSchema)]
pub struct CleanupRuns {
    /// Runs that ended at least this long ago; 0 is all. Without it, the server's retention time,
    /// or else 7.
    ///
    /// In short: 0 for all.
    #[schemars(range(min = 0))]
    older_than_days: Option<f64>,
    #[serde(default = "yes")]
    dry_run: bool,
}

crate::register_tool!(CleanupRuns);

impl Tool for CleanupRuns {
    const NAME: &str = "cleanup_runs";
    const GROUP: Group = Group::Retention;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        let days = self.older_than_days.unwrap_or(call.app.settings.records.cleanup_days());
        let old = call.runs().older_than(days).await?;
        for (done, run) in old.iter().enumerate().filter(|_| !self.dry_run) {
            let removed = call.runs().remove(run.run_id, Removal::CleanedUp).await;
            // Another call may have got there first.
            let removed = removed.or_else(|failure| {
                if failure.code == Some(Code::RunNotFound) { Ok(0.0) } else { Err(failure) }
            });
            removed.map_err(|failure| {
                failure.about(&format!("{done} of {} runs were deleted. Then:", old.len()))
            })?;
        }
        let measure_folders = call.blocking(move |call| {
            Ok(match self.dry_run {
                true => call.runs().spent_measure_folders(days).len(),
                false => call.runs().remove_spent_measure_folders(days),
            })
        });
        let measure_folders = measure_folders.await?;
        let listed = fitting(&old, LIST_BYTES);
        Ok(json!({
            "dry_run": self.dry_run,
            "older_than_days": days,
            "count": old.len(),
            "freed_mb": rounded(old.iter().fold(0.0, |sum, run| sum + run.freed_mb), 2),
            if self.dry_run { "candidates" } else { "deleted" }: listed,
            "truncated": listed.len() < old.len(),
            "measure_folders": measure_folders,
        }))
    }
}

/// Delete one finished run or study with all its files, for good, even if it is pinned.
///
/// In short: Delete one finished run or study for good.
///
/// Topics: remove, throw away, trash, discard that simulation and its results.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteRun {
    run_id: String,
}

crate::register_tool!(DeleteRun);

impl Tool for DeleteRun {
    const NAME: &str = "delete_run";
    const GROUP: Group = Group::Retention;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        if let Ok(id) = call.user.studies.id(&self.run_id) {
            let freed = call.user.studies.remove(id).await?;
            return Ok(json!({ "study_id": id, "deleted": true, "freed_mb": freed }));
        }
        let id = call.runs().id(&self.run_id)?;
        Ok(
            json!({ "run_id": id, "deleted": true, "freed_mb": call.runs().remove(id, Removal::Named).await? }),
        )
    }
}

/// Spare a run or a study from cleanup_runs and from the server's own clean-up, however old it gets.
///
/// In short: Spare a run or study from clean-ups.
///
/// Topics: keep forever, protect, never delete, preserve, important, not ever, auto-delete, hang on
/// to this result.
#[derive(Deserialize, JsonSchema)]
pub struct PinRun {
    run_id: String,
}

crate::register_tool!(PinRun);

impl Tool for PinRun {
    const NAME: &str = "pin_run";
    const GROUP: Group = Group::Retention;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        pin(call, &self.run_id, true).await
    }
}

/// Let a pinned run be cleaned up again once it is old enough.
///
/// In short: Let a pinned run be cleaned up.
///
/// Topics: no longer keep, release, stop protecting.
#[derive(Deserialize, JsonSchema)]
pub struct UnpinRun {
    run_id: String,
}

crate::register_tool!(UnpinRun);

impl Tool for UnpinRun {
    const NAME: &str = "unpin_run";
    const GROUP: Group = Group::Retention;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        pin(call, &self.run_id, false).await
    }
}

async fn pin(call: &Call, run_id: &str, pinned: bool) -> Result<Value> {
    if let Ok(id) = call.user.studies.id(run_id) {
        let was_pinned = call.user.studies.pin(id, pinned).await?;
        return Ok(json!({ "study_id": id, "pinned": pinned, "was_pinned": was_pinned }));
    }
    let id = call.runs().id(run_id)?;
    Ok(json!({ "run_id": id, "pinned": pinned, "was_pinned": call.runs().pin(id, pinned).await? }))
}
