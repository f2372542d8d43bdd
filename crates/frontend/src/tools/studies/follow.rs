//! Following, listing and cancelling studies.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::reply::{self, Listing};
use crate::call::Call;
use crate::failure::Result;
use crate::tools::runs::patience;
use crate::tools::{Effect, Group, Tool, given, page, page_size};
use crate::words::merged;

/// A study that waits for its variants ends at once; longer means that a worker is out of reach.
const CANCEL_WAIT: Duration = Duration::from_secs(10);
const STUDIES_SHOWN: usize = 20;

/// Get a study's progress and results so far: ranked savings, sensitivity, plots. With no id, list your studies.
///
/// The baselines come first, and then the variants from the greatest savings down.
///
/// Topics: parametric results, which parameter matters most, best variant, tornado chart, batch
/// status, sweep table, how is the parametric going, how many variants are done, finished.
#[derive(Deserialize, JsonSchema)]
pub struct GetStudy {
    study_id: Option<String>,
    #[serde(default)]
    #[schemars(range(min = 0))]
    wait_seconds: f64,
    /// One of available_metrics, for the savings, the order, the sensitivity and the plots. Without
    /// it, site energy.
    ///
    /// In short: To rank by; default: site energy.
    metric: Option<String>,
    /// The other metrics that each row gives.
    ///
    /// In short: More metrics.
    #[serde(default)]
    columns: Vec<String>,
    #[serde(default)]
    order: Order,
    #[serde(default)]
    plot: bool,
    #[serde(default)]
    offset: usize,
    /// Without it 20, or as many as fit; 0 is all.
    ///
    /// In short: 0 for all.
    max_results: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    #[default]
    Savings,
    Variant,
}

crate::register_tool!(GetStudy);

impl Tool for GetStudy {
    const NAME: &str = "get_study";
    const GROUP: Group = Group::Studies;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let (studies, most) = (&call.user.studies, self.max_results.map(page_size));
        let Some(given_id) = given(self.study_id) else {
            return list(call, self.offset, most.unwrap_or(STUDIES_SHOWN)).await;
        };
        let listing = Listing {
            metric: given(self.metric),
            columns: self.columns,
            offset: self.offset,
            most,
            is_by_variant: self.order == Order::Variant,
            has_plot: self.plot,
        };
        // A slip must not show only after the wait.
        for name in listing.metric.iter().chain(&listing.columns) {
            bem_study::Metric::named(name)?;
        }
        let study =
            studies.follow(studies.id(&given_id)?, patience(self.wait_seconds), call).await?;
        reply::whole(call, study, listing).await
    }
}

async fn list(call: &Call, offset: usize, most: usize) -> Result<Value> {
    let (ids, mut items) = (call.blocking(|call| call.user.studies.ids()).await?, Vec::new());
    for &id in ids.iter().skip(offset).take(most) {
        items.push(match call.user.studies.get(id).await {
            Ok(study) => reply::in_brief(&study),
            // One bad study must not hide the others, nor be hidden itself.
            Err(failure) => {
                json!({ "study_id": id, "status": "unknown", "error": failure.message })
            }
        });
    }
    Ok(page("studies", items, ids.len()))
}

/// Stop a study and its runs. Its results so far stay.
///
/// run_study with its study_id runs the rest, and delete_run deletes it.
///
/// Topics: abort a parametric sweep, batch or optimisation, stop, kill, halt.
#[derive(Deserialize, JsonSchema)]
pub struct CancelStudy {
    study_id: String,
}

crate::register_tool!(CancelStudy);

impl Tool for CancelStudy {
    const NAME: &str = "cancel_study";
    const GROUP: Group = Group::Studies;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        let studies = &call.user.studies;
        let id = studies.id(&self.study_id)?;
        let cancelled = studies.cancel(id).await?;
        let study = studies.follow(id, CANCEL_WAIT, call).await?;
        Ok(merged(json!({ "cancelled": cancelled }), reply::state(&study)))
    }
}
