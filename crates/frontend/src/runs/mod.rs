//! Runs: the queue knows one while it goes, and its folder knows it for good.
//!
//! `submit` creates the folder and queues the job. `archive` moves a finished job into the folder,
//! and any frontend on the same run root may do that, so a run outlives the one that began it.

mod archive;
pub mod layout;
mod logs;
mod record;
mod submit;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use bem_jobs::{Cancel, JobId};
use tokio::sync::Notify;
use tokio::time::Instant;

pub use self::archive::error_log;
pub use self::logs::{Stream, Window};
use self::record::Course;
pub use self::record::{Headline, Run, Status};
pub use self::submit::Options;
use crate::app::Call;
use crate::failure::{Code, Result};
use crate::fleet::Fleet;
use crate::words::clipped;

/// How often a waiter looks at what sends no signal: its position, and whether a worker lives.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

pub struct Runs {
    root: PathBuf,
    fleet: Arc<Fleet>,
    submitted: Notify,
}

impl Runs {
    pub fn new(root: PathBuf, fleet: Arc<Fleet>) -> Self {
        Self { root, fleet, submitted: Notify::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self, id: JobId) -> PathBuf {
        self.root.join(id.to_string())
    }

    fn has(&self, id: JobId) -> bool {
        self.folder(id).join(layout::RECORD).exists()
    }

    /// The run that a caller names.
    pub fn id(&self, given: &str) -> Result<JobId> {
        let id = given.trim().to_ascii_lowercase().parse().ok();
        id.filter(|&id| self.has(id)).ok_or_else(|| {
            let given = clipped(given, 80);
            Code::RunNotFound.because(format!(
                "Unknown run_id {given:?}: the run was not found. list_runs shows those that exist."
            ))
        })
    }

    /// The newest first.
    pub fn ids(&self) -> Result<Vec<JobId>> {
        let entries = match fs::read_dir(&self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let ids = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let mut ids: Vec<JobId> = ids.filter(|&id| self.has(id)).collect();
        ids.sort_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    pub async fn get(&self, id: JobId) -> Result<Run> {
        Ok(self.look(id).await?.0)
    }

    /// The run now, and its revision if it is still in our queue. A finished run needs no queue.
    async fn look(&self, id: JobId) -> Result<(Run, Option<u64>)> {
        let mut run = Run::load(&self.folder(id))?;
        if run.course.status.has_ended() {
            return Ok((run, None));
        }
        if run.queue != self.fleet.queue_name() {
            run.course.held_up_by = Some(format!(
                "It was sent to another queue ({}), so its state is unknown here. Start bem-mcp with the OSMCP_REDIS_URL that it had then.",
                run.queue
            ));
            return Ok((run, None));
        }
        let job = self.fleet.stores().await?.queue.status(id).await?;
        let job = match job.filter(|job| !job.state.is_finished()) {
            Some(job) => job,
            None => return Ok((self.archive(id).await?, Some(0))),
        };
        run.course = Course::of(&job);
        let no_worker = self.fleet.provide_for(&job.requires).await?;
        if run.course.status == Status::Queued {
            run.course.held_up_by = no_worker.or(run.course.held_up_by);
        }
        Ok((run, Some(job.revision)))
    }

    /// Returns as soon as the run ends, the time is up or the caller leaves.
    pub async fn follow(&self, id: JobId, patience: Duration, call: &Call) -> Result<Run> {
        let deadline = Instant::now() + patience;
        loop {
            let (run, revision) = self.look(id).await?;
            let left = deadline.saturating_duration_since(Instant::now());
            let waiting =
                !run.course.status.has_ended() && !left.is_zero() && !call.abandoned.is_cancelled();
            let Some(revision) = revision.filter(|_| waiting) else { return Ok(run) };
            call.report(run.course.percent.unwrap_or(0.0), run.course.describe());
            let change =
                self.fleet.stores().await?.queue.wait(id, revision, left.min(LOOK_INTERVAL));
            call.abandoned.run_until_cancelled(change).await.transpose()?;
        }
    }

    /// Whether this call is what cancelled it. A running job's worker has yet to end its processes.
    pub async fn cancel(&self, id: JobId) -> Result<bool> {
        if self.look(id).await?.1.is_none() {
            return Ok(false);
        }
        let answer = self.fleet.stores().await?.queue.cancel(id).await?;
        Ok(matches!(answer, Cancel::Cancelled | Cancel::Requested))
    }

    /// Archives runs as they end, so that their folders fill even if nobody asks, and revives those
    /// that a stopped machine left. It sleeps while there are none.
    pub async fn tend(&self) -> ! {
        if !self.root.exists() {
            self.submitted.notified().await;
        }
        let mut last_complaint = String::new();
        loop {
            match self.tend_once().await {
                Ok(false) => self.submitted.notified().await,
                Ok(true) => {}
                Err(failure) if failure.message == last_complaint => {}
                Err(failure) => {
                    tracing::warn!("{failure}");
                    last_complaint = failure.message;
                }
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }

    /// Returns whether jobs are still going.
    async fn tend_once(&self) -> Result<bool> {
        let queue = &self.fleet.stores().await?.queue;
        let going = queue.depth().await?;
        for depth in going.iter().filter(|_| self.fleet.is_embedded()) {
            self.fleet.provide_for(&depth.requires).await?;
        }
        let mut result = Ok(!going.is_empty());
        // A job with no folder here is another frontend's.
        for id in queue.finished().await?.into_iter().filter(|&id| self.has(id)) {
            if let Err(failure) = self.archive(id).await {
                result = Err(failure);
            }
        }
        result
    }
}
