//! Results that are a pure function of their inputs, remembered for each user.

use std::time::Duration;

use anyhow::Result;
use bem_engines::SDK;
use bem_jobs::spec::{Fast, Inputs, Outcome, SdkJob, SdkRequest};
use bem_jobs::{BlobId, Holder, JobId, Queue, codec};

use crate::Stores;
use crate::task::Task;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    pub(crate) name: &'static str,
    /// Must rise with any change to what the step makes of the same inputs.
    version: u32,
}

pub const SIMULATION: Step = Step { name: "simulation", version: 4 };
/// Kept apart, so that a stitched result never answers an exact request.
pub const FAST: Step = Step { name: "fast", version: 1 };
const TRANSLATION: Step = Step { name: "translation", version: 3 };
const UPGRADE: Step = Step { name: "upgrade", version: 1 };
const API_LISTING: Step = Step { name: "api_listing", version: 1 };
const EXAMPLE: Step = Step { name: "example", version: 1 };
const IMPORT: Step = Step { name: "import", version: 1 };
pub(crate) const STEPS: &[Step] =
    &[SIMULATION, FAST, TRANSLATION, UPGRADE, API_LISTING, EXAMPLE, IMPORT];

/// All that decides a step's result.
pub trait Subject: Sync {
    fn key_under(&self, step: &str) -> Result<String>;
}

impl Subject for Inputs {
    fn key_under(&self, step: &str) -> Result<String> {
        Ok(self.cache_key(step)?)
    }
}

impl Subject for Fast {
    fn key_under(&self, step: &str) -> Result<String> {
        let slices = self.slices.unwrap_or(0);
        Ok(format!("{step}:{slices}:{}", SIMULATION.key(&self.simulate.inputs)?))
    }
}

impl Subject for SdkJob {
    fn key_under(&self, step: &str) -> Result<String> {
        Ok(format!("{step}:{}:{}", SDK.version, BlobId::of(&codec::encode(self)?)))
    }
}

/// The line that ends the log of a run which the cache answered.
pub fn answered_by(earlier: JobId) -> String {
    format!("Answered from the cache, with the result of run {earlier}")
}

/// Drops what the job `made_by` left in the cache. What another job made of the same inputs stays.
pub async fn forget(stores: &Stores, tenant: &str, inputs: &Inputs, made_by: JobId) -> Result<()> {
    for key in [SIMULATION.key(inputs)?, TRANSLATION.key(&SdkJob::translation(inputs))?] {
        forget_key(stores, tenant, &key, made_by).await?;
    }
    Ok(())
}

/// The same for one step.
pub async fn forget_key(stores: &Stores, tenant: &str, key: &str, made_by: JobId) -> Result<()> {
    if let Some(memo) = stores.queue.memo_get(tenant, key).await?
        && codec::decode::<Outcome>(&memo).is_ok_and(|outcome| outcome.job == made_by)
    {
        stores.queue.memo_remove(tenant, key, &memo).await?;
    }
    Ok(())
}

impl Step {
    /// `None` for a request that runs users' code, whose result may differ each time.
    pub fn of(request: SdkRequest) -> Option<Self> {
        match request {
            SdkRequest::Upgrade => Some(UPGRADE),
            SdkRequest::Translate => Some(TRANSLATION),
            SdkRequest::ListApi => Some(API_LISTING),
            SdkRequest::ExampleModel => Some(EXAMPLE),
            SdkRequest::ImportFloorspace | SdkRequest::ImportGbxml => Some(IMPORT),
            _ => None,
        }
    }

    pub fn key(self, inputs: &impl Subject) -> Result<String> {
        inputs.key_under(&format!("{}-{}", self.name, self.version))
    }

    /// The blobs that it names may be gone; that too is a miss.
    pub async fn recall(
        self,
        queue: &dyn Queue,
        tenant: &str,
        inputs: &impl Subject,
    ) -> Result<Option<Outcome>> {
        let memo = queue.memo_get(tenant, &self.key(inputs)?).await?;
        Ok(memo.and_then(|memo| codec::decode(&memo).ok()))
    }

    /// An earlier result whose blobs are all there, and are now held by the task's job too.
    pub(crate) async fn reuse(self, task: &Task, inputs: &impl Subject) -> Result<Option<Outcome>> {
        let stores = &task.worker.stores;
        let recall = || self.recall(&*stores.queue, &task.tenant, inputs);
        let Some(earlier) = task.despite_outages(recall).await? else { return Ok(None) };
        if !task.hold(&earlier.blobs()).await? {
            return Ok(None);
        }
        for blob in earlier.blobs() {
            if !stores.blobs.contains(blob).await? {
                return Ok(None);
            }
        }
        task.worker.metrics.cache_hit(self);
        Ok(Some(earlier))
    }

    /// A result that cannot be remembered is still a result.
    pub(crate) async fn remember(self, task: &Task, inputs: &impl Subject, outcome: &Outcome) {
        if !task.keeps_results {
            return;
        }
        let (stores, tenant) = (&task.worker.stores, &*task.tenant);
        let put = async {
            let key = &self.key(inputs)?;
            stores.queue.memo_put(tenant, key, &codec::encode(outcome)?, KEPT_FOR).await?;
            stores.hold(Holder::Memo { tenant, key }, &outcome.blobs()).await
        };
        if let Err(error) = put.await {
            tracing::warn!(run_id = %task.lease.id(), "a result was not cached: {error:#}");
        }
    }
}
