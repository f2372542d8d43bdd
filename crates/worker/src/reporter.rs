//! Carries a job's log and progress to the queue, and keeps its lease.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use bem_jobs::spec::LOG;
use bem_jobs::{Appended, Heartbeat, Lease, Progress, Queue};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

const INTERVAL: Duration = Duration::from_millis(200);
/// More than the queue keeps of a log, so only a flood or a long outage loses lines here.
const MAX_UNSENT_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Reporter(Mutex<State>);

#[derive(Default)]
struct State {
    unsent: Vec<String>,
    unsent_bytes: usize,
    log_is_full: bool,
    progress: Progress,
}

impl Reporter {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }

    pub fn log(&self, line: impl Into<String>) {
        let (line, mut state) = (line.into(), self.state());
        if !state.log_is_full && state.unsent_bytes < MAX_UNSENT_BYTES {
            state.unsent_bytes += line.len() + size_of::<String>();
            state.unsent.push(line);
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.state().progress);
    }

    pub fn phase(&self, phase: impl Into<String>) {
        self.update(|progress| {
            *progress = Progress { phase: phase.into(), percent: Some(0.0), ..Progress::default() }
        });
    }

    /// Reports until `done`, and fires `stop` when the job is cancelled or no longer ours.
    pub async fn keep(
        &self,
        queue: &dyn Queue,
        lease: &Lease,
        renew_every: Duration,
        stop: &CancellationToken,
        done: &CancellationToken,
    ) {
        let (mut sent, mut renewed) = (Progress::default(), Instant::now());
        while !done.is_cancelled() {
            self.send_log(queue, lease).await;
            let progress = self.state().progress.clone();
            if progress != sent || renewed.elapsed() >= renew_every {
                match queue.heartbeat(lease, Some(&progress)).await {
                    Ok(Heartbeat::Continue) => (sent, renewed) = (progress, Instant::now()),
                    Ok(Heartbeat::CancelRequested | Heartbeat::Superseded) => stop.cancel(),
                    // The work goes on: the lease can still be renewed if nobody takes it first.
                    Err(error) => tracing::debug!(run_id = %lease.id(), "{error}"),
                }
            }
            _ = timeout(INTERVAL, done.cancelled()).await;
        }
    }

    pub async fn send_log(&self, queue: &dyn Queue, lease: &Lease) {
        let lines = self.state().unsent.clone();
        if lines.is_empty() {
            return;
        }
        // After an error the lines stay for the next round.
        let Ok(appended) = queue.append_log(lease, LOG, &lines).await else { return };
        let mut state = self.state();
        state.log_is_full = appended != Appended::Stored;
        let sent: usize =
            state.unsent.drain(..lines.len()).map(|line| line.len() + size_of::<String>()).sum();
        state.unsent_bytes -= sent;
    }
}
