//! Results that are a pure function of their inputs, remembered for each user.

use std::time::Duration;

use anyhow::Result;
use bem_jobs::spec::{Inputs, Outcome};
use bem_jobs::{Queue, codec};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// The number in a step's name must rise with any change to what it makes of the same inputs.
#[derive(Clone, Copy)]
pub struct Step(&'static str);

pub const SIMULATION: Step = Step("simulation-1");
pub(crate) const TRANSLATION: Step = Step("translation-1");

impl Step {
    pub fn key(self, inputs: &Inputs) -> Result<String> {
        Ok(inputs.cache_key(self.0)?)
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

    /// A result that cannot be remembered is still a result.
    pub(crate) async fn remember(
        self,
        queue: &dyn Queue,
        tenant: &str,
        inputs: &Inputs,
        outcome: &Outcome,
    ) {
        let put = async {
            anyhow::Ok(
                queue
                    .memo_put(tenant, &self.key(inputs)?, &codec::encode(outcome)?, KEPT_FOR)
                    .await?,
            )
        };
        if let Err(error) = put.await {
            tracing::warn!("a result was not cached: {error:#}");
        }
    }
}
