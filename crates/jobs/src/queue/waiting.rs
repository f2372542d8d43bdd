//! The two blocking calls, `wait` and `claim`, built from a store's single steps and its signals.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

use super::error::Result;
use super::signals::{Signals, Subscription};
use super::{Claim, ClaimRequest, Finish, Queue, Status, input};
use crate::JobId;

/// How often a waiter looks without a signal: the most that a lost one can delay it.
const FALLBACK_TICK: Duration = Duration::from_secs(1);

pub trait Store: Queue + Clone + 'static {
    fn signals(&self) -> &Signals;

    /// Makes sure that changes by any process reach [`Store::signals`].
    fn listen(&self);

    /// One try at a claim. If an earlier try with this token took a job but its reply was lost,
    /// this gives the same job.
    fn poll(
        &self,
        request: ClaimRequest,
        token: String,
    ) -> impl Future<Output = Result<Polled>> + Send;
}

pub enum Polled {
    Claimed(Claim),
    /// No job now. When a lease or a backoff next runs out there may be one, with no signal.
    Empty {
        next_timer: Option<Duration>,
    },
}

pub async fn wait(
    store: &impl Store,
    id: JobId,
    seen_revision: u64,
    limit: Duration,
) -> Result<Option<Status>> {
    let mut waiter = Waiter::new(store, id.to_string(), limit);
    loop {
        let status = store.status(id).await;
        let no_news = match &status {
            Ok(status) => status.as_ref().is_some_and(|status| status.revision == seen_revision),
            Err(error) => error.is_transient(),
        };
        if !no_news || !waiter.pause(None).await {
            return status;
        }
    }
}

pub async fn claim(
    store: &impl Store,
    request: &ClaimRequest,
    limit: Duration,
) -> Result<Option<Claim>> {
    input::check_name("worker name", &request.worker)?;
    let token = input::random_token();
    let mut waiter = Waiter::new(store, request.lane.as_str().into(), limit);
    loop {
        let (nothing, next_timer) = match Poll::start(store, request, &token).result().await {
            Ok(Polled::Claimed(claim)) => return Ok(Some(claim)),
            Ok(Polled::Empty { next_timer }) => (Ok(None), next_timer),
            Err(error) if error.is_transient() => (Err(error), None),
            Err(error) => return Err(error),
        };
        if !waiter.pause(next_timer).await {
            return nothing;
        }
    }
}

/// Subscribes before the first look at the store, so that no change falls between look and pause.
struct Waiter<'a, S> {
    store: &'a S,
    subscription: Subscription<'a>,
    began: Instant,
    limit: Duration,
}

impl<'a, S: Store> Waiter<'a, S> {
    fn new(store: &'a S, topic: String, limit: Duration) -> Self {
        Self { store, subscription: store.signals().subscribe(topic), began: Instant::now(), limit }
    }

    /// Sleeps until there is a reason to look again. False if the time was up already.
    async fn pause(&mut self, next_timer: Option<Duration>) -> bool {
        let left = self.limit.saturating_sub(self.began.elapsed());
        if left.is_zero() {
            return false;
        }
        self.store.listen();
        let longest = left.min(FALLBACK_TICK).min(next_timer.unwrap_or(Duration::MAX));
        let _ = timeout(longest, self.subscription.woken()).await;
        true
    }
}

/// A try at a claim that runs to its end even if the caller goes, and then returns what it took.
struct Poll<S: Store> {
    store: S,
    task: Option<JoinHandle<Result<Polled>>>,
}

impl<S: Store> Poll<S> {
    fn start(store: &S, request: &ClaimRequest, token: &str) -> Self {
        let (handle, request, token) = (store.clone(), request.clone(), token.to_owned());
        let task = tokio::spawn(async move { handle.poll(request, token).await });
        Self { store: store.clone(), task: Some(task) }
    }

    async fn result(mut self) -> Result<Polled> {
        let result = self.task.as_mut().expect("set by start").await;
        self.task = None;
        crate::joined(result).await
    }
}

impl<S: Store> Drop for Poll<S> {
    fn drop(&mut self) {
        let (Some(task), Ok(runtime)) = (self.task.take(), Handle::try_current()) else { return };
        let store = self.store.clone();
        runtime.spawn(async move {
            if let Ok(Ok(Polled::Claimed(claim))) = task.await
                && let Err(error) = store.finish(&claim.lease, Finish::HandBack).await
            {
                tracing::warn!(run_id = %claim.id, %error, "the job waits for its lease to run out");
            }
        });
    }
}
