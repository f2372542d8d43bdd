//! Wakes the waiters of one queue handle. A signal only says "look again", and may get lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tokio::sync::watch;
use tokio::task::AbortHandle;

/// The topics that have waiters, and the one task that listens to the store for all of them.
#[derive(Default)]
pub struct Signals {
    topics: Topics,
    listener: OnceLock<AbortHandle>,
}

impl Signals {
    pub fn subscribe(&self, topic: String) -> Subscription<'_> {
        let receiver = self.topics.lock().entry(topic.clone()).or_default().subscribe();
        Subscription { topics: &self.topics, topic, receiver }
    }

    /// Starts the listener on the first call, so a process that never waits pays for none. Once it
    /// is listening it must wake everyone, for what they may have missed until then.
    pub fn listen_with<F>(&self, listener: impl FnOnce(Topics) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.listener.get_or_init(|| tokio::spawn(listener(self.topics.clone())).abort_handle());
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        if let Some(listener) = self.listener.get() {
            listener.abort();
        }
    }
}

/// A topic is a job's id or a lane's name.
#[derive(Clone, Default)]
pub struct Topics(Arc<Mutex<HashMap<String, watch::Sender<()>>>>);

impl Topics {
    pub fn wake(&self, topic: &str) {
        if let Some(waiters) = self.lock().get(topic) {
            waiters.send_replace(());
        }
    }

    pub fn wake_all(&self) {
        self.lock().values().for_each(|waiters| waiters.send_replace(()));
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Subscription<'a> {
    topics: &'a Topics,
    topic: String,
    receiver: watch::Receiver<()>,
}

impl Subscription<'_> {
    /// Returns at once if the topic was woken since the last call.
    pub async fn woken(&mut self) {
        self.receiver.changed().await.expect("a topic outlives its subscriptions");
    }
}

impl Drop for Subscription<'_> {
    fn drop(&mut self) {
        let mut topics = self.topics.lock();
        // Let go under the lock, or two that leave together would each count the other.
        self.receiver = watch::channel(()).1;
        if topics.get(&self.topic).is_some_and(watch::Sender::is_closed) {
            topics.remove(&self.topic);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_topic_lasts_as_long_as_its_last_waiter() {
        let signals = Signals::default();
        let first = signals.subscribe("long".into());
        let mut second = signals.subscribe("long".into());
        drop(first);
        signals.topics.wake("long");
        second.woken().await;
        drop(second);
        assert!(signals.topics.lock().is_empty());
    }
}
