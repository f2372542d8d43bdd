//! One user's runs: the queue knows a run while it goes, and its folder knows it for good.
//!
//! `submit` creates the folder and queues the job. `archive` moves a finished job into the folder,
//! and any frontend on the same run root may do that, so a run outlives the one that began it.

mod adopt;
mod archive;
mod delivery;
mod ended;
mod idempotency;
pub mod layout;
mod listing;
mod logs;
mod record;
mod retention;
mod review;
pub mod sizing;
mod submit;
mod waiting;
mod workflow;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use bem_jobs::{Cancel, JobId, State};
use serde_json::{Value, json};

pub use self::adopt::Adopted;
pub use self::archive::error_log;
pub use self::delivery::Delivery;
pub use self::ended::Ended;
pub use self::listing::Filter;
use self::listing::Labels;
pub use self::logs::{Stream, Window};
pub use self::record::{Course, Headline, OpenModel, Run, Status};
pub use self::retention::Removal;
pub use self::review::{Review, review};
pub use self::submit::{Method, Options};
pub use self::waiting::{LOOK_INTERVAL, Underway, follow};
use crate::audit;
use crate::call::Call;
use crate::failure::{Code, Failure, Result};
use crate::fleet::Fleet;
use crate::user::Name;
use crate::words::{clipped, merged};

pub struct Runs {
    user: Name,
    root: PathBuf,
    fleet: Arc<Fleet>,
    labels: Labels,
}

impl Runs {
    pub fn new(user: Name, root: PathBuf, fleet: Arc<Fleet>) -> Self {
        Self { user, root, fleet, labels: Labels::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self, id: JobId) -> PathBuf {
        self.root.join(id.to_string())
    }

    pub fn has(&self, id: JobId) -> bool {
        self.folder(id).join(layout::RECORD).exists()
    }

    /// Whose turn, backlog and cache a job counts as.
    pub fn tenant(&self) -> Result<String> {
        Ok(self.fleet.tenant_prefix()? + self.user.folder())
    }

    fn audit(&self, event: &str, id: JobId, details: Value) {
        audit::record(&self.user, event, merged(json!({ "run_id": id }), details));
    }

    /// The run that a caller names. Another user's is as unknown as one that never was.
    pub fn id(&self, given: &str) -> Result<JobId> {
        let id = given.trim().to_ascii_lowercase().parse().ok();
        id.filter(|&id| self.has(id)).ok_or_else(|| unknown(given))
    }

    /// Fails if the run has been deleted, also while we waited.
    async fn lock(&self, id: JobId) -> Result<fs::File> {
        let lock = layout::lock(&self.folder(id)).await;
        if self.folder(id).exists() { Ok(lock?) } else { Err(unknown(&id.to_string())) }
    }

    /// The folders that are named like runs, the newest first. One may be still in the making.
    pub fn ids(&self) -> Result<Vec<JobId>> {
        let entries = match fs::read_dir(&self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let folders =
            entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut ids: Vec<JobId> =
            folders.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        ids.sort_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    /// The run as its record has it, which is up to date only if it has ended.
    pub fn recorded(&self, id: JobId) -> Result<Run> {
        Run::load(&self.folder(id))
            .map_err(|error| if self.has(id) { error.into() } else { unknown(&id.to_string()) })
    }

    pub async fn get(&self, id: JobId) -> Result<Run> {
        Ok(self.look(id).await?.0)
    }

    /// The run now, and its revision if it is still in our queue. A finished run needs no queue.
    async fn look(&self, id: JobId) -> Result<(Run, Option<u64>)> {
        let mut run = self.recorded(id)?;
        if run.course.status.has_ended() {
            return Ok((run, None));
        }
        if run.queue != self.fleet.queue_name() {
            run.course.held_up_by = Some(format!(
                "It was sent to another queue or blob store ({}), so its state is unknown here. Start \
                 bem-mcp with the OSMCP_REDIS_URL and OSMCP_BLOB_URL that it had then.",
                run.queue
            ));
            return Ok((run, None));
        }
        let job = self.fleet.stores().await?.queue.status(id).await?;
        let Some(job) = job.filter(|job| !job.state.is_finished()) else {
            return Ok((self.archive(id).await?, Some(0)));
        };
        run.course = Course::of(&job);
        if job.state == State::Parked {
            run.course.follow_parts(&self.fleet.stores().await?.queue.children(id).await?);
        }
        let no_worker = self.fleet.provide_for(&job.requires).await?;
        if run.course.status == Status::Queued {
            run.course.held_up_by = no_worker.or(run.course.held_up_by);
        }
        Ok((run, Some(job.revision)))
    }

    /// Returns as soon as the run ends, the time is up or the caller leaves.
    pub async fn follow(&self, id: JobId, patience: Duration, call: &Call) -> Result<Run> {
        let look = || async move {
            let (run, revision) = self.look(id).await?;
            let underway = revision.filter(|_| !run.course.status.has_ended()).map(|revision| {
                let (percent, words) = (run.course.percent.unwrap_or(0.0), run.course.describe());
                Underway { revision, percent, words }
            });
            Ok((run, underway))
        };
        follow(&self.fleet, id, patience, call, look).await
    }

    /// Whether this call is what cancelled it. A running job's worker has yet to end its processes.
    pub async fn cancel(&self, id: JobId) -> Result<bool> {
        if self.look(id).await?.1.is_none() {
            return Ok(false);
        }
        let answer = self.fleet.stores().await?.queue.cancel(id).await?;
        Ok(matches!(answer, Cancel::Cancelled | Cancel::Requested))
    }
}

fn unknown(run_id: &str) -> Failure {
    let run_id = clipped(run_id, 80);
    Code::RunNotFound.because(format!(
        "Unknown run_id {run_id:?}: the run was not found. list_runs shows those that exist."
    ))
}
