//! Waiting for a run or a study to end.

use std::time::Duration;

use bem_jobs::JobId;
use tokio::time::{Instant, sleep};

use crate::call::Call;
use crate::failure::Result;
use crate::fleet::Fleet;

/// How often a waiter looks at what sends no signal: its position, and whether a worker lives.
pub const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// How far a job has come that is still in the queue.
pub struct Underway {
    pub revision: u64,
    pub percent: f64,
    pub words: String,
}

/// Returns what `look` last saw, as soon as the job ends, the time is up or the caller leaves.
pub async fn follow<T, Look: Future<Output = Result<(T, Option<Underway>)>>>(
    fleet: &Fleet,
    id: JobId,
    patience: Duration,
    call: &Call,
    look: impl Fn() -> Look,
) -> Result<T> {
    let deadline = Instant::now() + patience;
    loop {
        let looked = look().await;
        let left = deadline.saturating_duration_since(Instant::now()).min(LOOK_INTERVAL);
        let is_patient = !left.is_zero() && !call.abandoned.is_cancelled();
        let Underway { revision, percent, words } = match looked {
            // The job goes on while the queue restarts, so the wait does too.
            Err(failure) if failure.is_transient && is_patient => {
                call.abandoned.run_until_cancelled(sleep(left)).await;
                continue;
            }
            Ok((_, Some(underway))) if is_patient => underway,
            looked => return Ok(looked?.0),
        };
        call.report(percent, words);
        let change = fleet.stores().await?.queue.wait(id, revision, left);
        match call.abandoned.run_until_cancelled(change).await {
            Some(Err(error)) if !error.is_transient() => return Err(error.into()),
            _ => {}
        }
    }
}
