//! Results that are a pure function of their inputs, remembered for each user.

use std::time::Duration;

use anyhow::Result;
use bem_jobs::spec::{Inputs, Outcome, Period};
use bem_jobs::{Holder, JobId, Queue, codec};

use crate::Stores;
use crate::task::Task;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    pub(crate) name: &'static str,
    /// Must rise with any change to what the step makes of the same inputs.
    version: u32,
}

pub const SIMULATION: Step = Step { name: "simulation", version: 1 };
pub(crate) const TRANSLATION: Step = Step { name: "translation", version: 1 };
pub(crate) const STEPS: [Step; 2] = [SIMULATION, TRANSLATION];

/// Drops what the job `made_by` left in the cache. What another job made of the same inputs stays.
pub async fn forget(stores: &Stores, tenant: &str, inputs: &Inputs, made_by: JobId) -> Result<()> {
    for step in STEPS {
        let key = step.key(inputs)?;
        if let Some(memo) = stores.queue.memo_get(tenant, &key).await?
            && codec::decode::<Outcome>(&memo).is_ok_and(|outcome| outcome.job == made_by)
        {
            stores.queue.memo_remove(tenant, &key, &memo).await?;
        }
    }
    Ok(())
}

impl Step {
    pub fn key(self, inputs: &Inputs) -> Result<String> {
        // The period is set after translation.
        let period = if self == TRANSLATION { Period::AsSaved } else { inputs.period };
        Ok(Inputs { period, ..inputs.clone() }
            .cache_key(&format!("{}-{}", self.name, self.version))?)
    }

    /// The blobs that it names may be gone; that too is a miss.
    pub async fn recall(
        self,
        queue: &dyn Queue,
        tenant: &str,
        inputs: &Inputs,
    ) -> Result<Option<Outcome>> {
        let memo = queue.memo_get(tenant, &self.key(inputs)?).await?;
        Ok(memo.and_then(|memo| codec::decode(&memo).ok()))
    }

    /// An earlier result whose blobs are all there, and are now held by the task's job too.
    pub(crate) async fn reuse(self, task: &Task, inputs: &Inputs) -> Result<Option<Outcome>> {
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
    pub(crate) async fn remember(self, task: &Task, inputs: &Inputs, outcome: &Outcome) {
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
