//! A slot is a place for one job at a time, with a uid of its own when the worker is root.

use std::ops::Range;
use std::sync::Arc;

use bem_engines::SDK;

use crate::sdk::SdkHost;
use crate::worker::Worker;

pub(crate) struct Slot {
    pub index: usize,
    /// Started ahead, so that a job does not wait for the SDK to load.
    pub warm_host: Option<SdkHost>,
}

pub(crate) struct FreeSlots(Vec<Slot>);

impl FreeSlots {
    pub fn new(indexes: Range<usize>) -> Self {
        Self(indexes.map(|index| Slot { index, warm_host: None }).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn put(&mut self, slot: Slot) {
        self.0.push(slot);
    }

    /// The warm slot for a job that needs the SDK, and another for one that does not.
    pub async fn take(&mut self, needs_sdk: bool) -> Slot {
        let best = self.0.iter().position(|slot| slot.warm_host.is_some() == needs_sdk);
        let mut slot = self.0.remove(best.unwrap_or(0));
        // A host has its slot's uid, so it must not outlive the start of another's job there.
        if let Some(host) = slot.warm_host.take_if(|_| !needs_sdk) {
            host.end().await;
        }
        slot
    }

    pub async fn end_hosts(self) {
        for host in self.0.into_iter().filter_map(|slot| slot.warm_host) {
            host.end().await;
        }
    }

    /// Starts hosts until so many of these slots have one. Each takes some 110 MB of its own.
    pub async fn keep_warm(&mut self, worker: &Arc<Worker>, hosts: usize) {
        let Some(sdk) = worker.engines.installed(&SDK) else { return };
        // The sort is stable, so the host that has had the longest to start is taken first.
        self.0.sort_by_key(|slot| slot.warm_host.is_none());
        for slot in self.0.iter_mut().take(hosts).filter(|slot| slot.warm_host.is_none()) {
            match SdkHost::start(worker, slot.index, &sdk).await {
                Ok(host) => slot.warm_host = Some(host),
                Err(error) => tracing::warn!("no SDK host could be started ahead: {error:#}"),
            }
        }
    }
}
