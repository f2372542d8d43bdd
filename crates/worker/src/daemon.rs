//! Keeps the slots of all lanes filled until the worker is told to leave.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bem_jobs::spec::Job;
use bem_jobs::{Claim, Lane, codec};
use futures_util::future::join_all;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::attempt;
use crate::cache::Step;
use crate::slot::FreeSlots;
use crate::worker::Worker;

/// How long one claim waits before the worker looks at its engines again.
const CLAIM_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Leaving {
    /// Claim no more.
    draining: CancellationToken,
    /// Hand back what still runs.
    now: CancellationToken,
}

/// Runs until a signal or until `done`, then drains.
pub(crate) async fn run(worker: Arc<Worker>, done: impl Future<Output = ()>) -> Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let leaving = Leaving::default();
    let leave = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            () = done => {}
        }
        tracing::info!("draining");
        leaving.draining.cancel();
        sleep(Duration::from_secs(worker.settings.work.drain_seconds.into())).await;
        leaving.now.cancel();
        std::future::pending::<()>().await;
    };
    let work = async {
        while !leaving.draining.is_cancelled() {
            serve_while_numbered(&worker, &leaving).await;
            while !leaving.draining.is_cancelled()
                && let Err(error) = worker.replace_numbers().await
            {
                tracing::warn!("{error:#}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    };
    tokio::select! {
        () = work => {}
        () = leave => {}
    }
    // Should the queue be down, the announcement runs out by itself.
    _ = timeout(Duration::from_secs(2), worker.withdraw()).await;
    Ok(())
}

/// Serves all lanes and stays announced. If its slots' uids go to another worker, it hands back
/// what runs under them and returns.
async fn serve_while_numbered(worker: &Arc<Worker>, for_good: &Leaving) {
    let leaving =
        Leaving { draining: for_good.draining.child_token(), now: for_good.now.child_token() };
    let lanes = join_all(Lane::ALL.map(|lane| serve(worker, lane, &leaving)));
    let renew = async || {
        if worker.renew_numbers().await? {
            return worker.announce().await;
        }
        if !worker.slots_have_uids() {
            return worker.replace_numbers().await;
        }
        tracing::warn!(
            "another worker has this one's uids; handing back its jobs to take new ones"
        );
        leaving.draining.cancel();
        leaving.now.cancel();
        Ok(())
    };
    let stay_announced = async {
        loop {
            sleep(worker.settings.lease() / 3).await;
            if let Err(error) = renew().await {
                tracing::warn!("{error:#}");
            }
        }
    };
    tokio::select! {
        _ = lanes => {}
        _ = stay_announced => {}
    }
}

async fn serve(worker: &Arc<Worker>, lane: Lane, leaving: &Leaving) {
    let mut free = FreeSlots::new(worker.slots(lane));
    let mut running = JoinSet::new();
    // A local worker may have been started for one simulation, and never see a short job.
    let mut hosts = usize::from(lane == Lane::Long || lane == Lane::Short && !worker.is_local());
    // Starting a host takes a second of a core, so it waits until no job does.
    let mut wants_warm_host = hosts > 0;
    loop {
        let wait = if wants_warm_host { Duration::ZERO } else { CLAIM_WAIT };
        tokio::select! {
            biased;
            () = leaving.draining.cancelled() => break,
            Some(slot) = running.join_next() => {
                free.put(slot.expect("an attempt catches its panics"));
                wants_warm_host = hosts > 0;
            }
            claim = claim(worker, lane, wait), if !free.is_empty() => match claim {
                Some(claim) => {
                    let job = codec::decode::<Job>(&claim.payload);
                    let needs_sdk = lane != Lane::Step && job.as_ref().is_ok_and(Job::needs_sdk);
                    hosts = hosts.max(hosts_after(job.as_ref().ok().filter(|_| needs_sdk)));
                    let slot = free.take(needs_sdk).await;
                    running.spawn(attempt::run(worker.clone(), lane, slot, claim, job, leaving.now.clone()));
                    wants_warm_host = false;
                }
                None if std::mem::take(&mut wants_warm_host) => free.keep_warm(worker, hosts).await,
                None => {}
            },
        }
    }
    free.end_hosts().await;
    running.join_all().await;
}

/// How many SDK hosts to keep ahead once a lane has had this job. Measures are applied one straight
/// after another, and a host takes longer to start than a small one does to run.
fn hosts_after(job_for_the_sdk: Option<&Job>) -> usize {
    match job_for_the_sdk {
        Some(Job::Sdk(job)) if Step::of(job.request).is_none() => 2,
        Some(_) => 1,
        None => 0,
    }
}

async fn claim(worker: &Worker, lane: Lane, wait: Duration) -> Option<Claim> {
    let claim =
        async { anyhow::Ok(worker.stores.queue.claim(&worker.claim_request(lane)?, wait).await?) };
    match claim.await {
        Ok(claim) => claim,
        Err(error) => {
            tracing::warn!("{error:#}");
            sleep(Duration::from_secs(1)).await;
            None
        }
    }
}
