//! One user's studies. Workers drive a study, and its folder knows it for good.
//!
//! ```text
//! staging, scripts   what a study needs, checked before anything is queued
//! submit             its folder and its job; running again what failed
//! update             its rows, from the queue into the folder
//! record, rows       the folder's files
//! models, plots      a variant's model; the table as charts
//! ```

mod models;
pub mod plots;
mod record;
mod rows;
mod scripts;
mod search_plots;
mod staging;
mod submit;
mod update;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bem_jobs::{Cancel, JobId};
use serde_json::{Value, json};
use tokio::sync::Mutex;

pub use self::models::{usual_model, write_model};
pub use self::record::{Course, RECORD, Study};
pub use self::staging::{Draft, StagedStudy, stage};
use crate::audit;
use crate::call::Call;
use crate::failure::{Code, Failure, Result, refuse};
use crate::fleet::Fleet;
use crate::runs::{Removal, Runs, Underway, follow, layout};
use crate::user::Name;
use crate::words::{clipped, merged, rounded};

pub struct Studies {
    user: Name,
    /// A study's folder lies among the runs', and is pinned and cleaned up as they are.
    runs: Runs,
    fleet: Arc<Fleet>,
    /// Held from the check of the quota until the study is queued.
    admitting: Mutex<()>,
}

impl Studies {
    pub fn new(user: Name, root: PathBuf, fleet: Arc<Fleet>) -> Self {
        let runs = Runs::new(user.clone(), root, fleet.clone());
        Self { user, runs, fleet, admitting: Mutex::default() }
    }

    pub fn folder(&self, id: JobId) -> PathBuf {
        self.runs.folder(id)
    }

    pub fn has(&self, id: JobId) -> bool {
        self.folder(id).join(RECORD).exists()
    }

    /// The study that a caller names. Another user's is as unknown as one that never was.
    pub fn id(&self, given: &str) -> Result<JobId> {
        let id = given.trim().to_ascii_lowercase().parse().ok();
        id.filter(|&id| self.has(id)).ok_or_else(|| unknown(given))
    }

    /// The newest first.
    pub fn ids(&self) -> Result<Vec<JobId>> {
        Ok(self.runs.ids()?.into_iter().filter(|&id| self.has(id)).collect())
    }

    fn audit(&self, event: &str, id: JobId, details: Value) {
        audit::record(&self.user, event, merged(json!({ "study_id": id }), details));
    }

    /// Fails if the study has been deleted, also while we waited.
    async fn lock(&self, id: JobId) -> Result<std::fs::File> {
        let lock = layout::lock(&self.folder(id)).await;
        if self.has(id) { Ok(lock?) } else { Err(unknown(&id.to_string())) }
    }

    /// As its record has it, which is up to date only if it has ended.
    pub fn recorded(&self, id: JobId) -> Result<Study> {
        Study::load(&self.folder(id))
            .map_err(|error| if self.has(id) { error.into() } else { unknown(&id.to_string()) })
    }

    /// The study now. One that has ended needs no queue.
    pub async fn get(&self, id: JobId) -> Result<Study> {
        let study = self.recorded(id)?;
        if study.status.has_ended() { Ok(study) } else { self.update(id).await }
    }

    /// Returns as soon as the study ends, the time is up or the caller leaves.
    pub async fn follow(&self, id: JobId, patience: Duration, call: &Call) -> Result<Study> {
        let look = || async move {
            let study = self.get(id).await?;
            let underway = study.course.revision.map(|revision| Underway {
                revision,
                percent: study.percent(),
                words: study.describe(),
            });
            Ok((study, underway))
        };
        follow(&self.fleet, id, patience, call, look).await
    }

    /// Whether this call is what cancelled it. Its rows so far stay.
    pub async fn cancel(&self, id: JobId) -> Result<bool> {
        if self.get(id).await?.course.revision.is_none() {
            return Ok(false);
        }
        let answer = self.fleet.stores().await?.queue.cancel(id).await?;
        Ok(matches!(answer, Cancel::Cancelled | Cancel::Requested))
    }

    /// With its variants' runs. Returns whether it was pinned before.
    pub async fn pin(&self, id: JobId, pinned: bool) -> Result<bool> {
        let was_pinned = self.runs.pin(id, pinned).await?;
        for run in self.kept_runs(&self.recorded(id)?)? {
            self.runs.pin(run, pinned).await?;
        }
        Ok(was_pinned)
    }

    /// With its variants' runs, but for those that were pinned by themselves. Returns the megabytes
    /// freed.
    pub async fn remove(&self, id: JobId) -> Result<f64> {
        // One whose record is damaged can still be deleted.
        let study = self.recorded(id).ok();
        if study.is_some() && !self.get(id).await?.status.has_ended() {
            refuse!("Study {id} is still queued or running. Call cancel_study first.");
        }
        let is_pinned = |id| self.folder(id).join(layout::PIN).exists();
        let runs = self.recorded(id).and_then(|study| self.kept_runs(&study)).unwrap_or_default();
        let mut freed = 0.0;
        for run in runs.into_iter().filter(|&run| is_pinned(id) || !is_pinned(run)) {
            freed += self.runs.remove(run, Removal::Named).await?;
        }
        Ok(rounded(freed + self.runs.remove(id, Removal::Named).await?, 2))
    }
}

fn unknown(given: &str) -> Failure {
    let given = clipped(given, 80);
    Code::NotFound.because(format!(
        "Unknown study_id {given:?}: the study was not found. get_study with no study_id lists those that exist."
    ))
}
