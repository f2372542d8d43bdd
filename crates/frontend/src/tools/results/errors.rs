//! The engine's messages.

use bem_results::Severity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Code, Failure, Result};
use crate::runs::layout;
use crate::tools::{Effect, Group, Tool, page_size};
use crate::words::{fitting, shown};

/// Get the fatal errors, severe errors and warnings of a run that has ended, word for word and
/// grouped by cause with counts. Start here when a run failed or its verdict is suspect.
///
/// In short: Get a run's fatal errors, severe errors and warnings, grouped by cause.
///
/// Topics: err file, severes, error messages.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractSimulationErrors {
    /// Else the last.
    run_id: Option<String>,
    /// How many in each list; 0 is all, up to 1,000. Without it, as many as fit in a short reply.
    ///
    /// In short: 0 for all.
    max_results: Option<usize>,
}

impl ExtractSimulationErrors {
    fn first<'a, T: Serialize>(&self, items: &'a [T], default_bytes: usize) -> &'a [T] {
        match self.max_results {
            Some(asked) => &items[..page_size(asked).min(items.len())],
            None => fitting(items, default_bytes),
        }
    }
}

crate::register_tool!(ExtractSimulationErrors);

impl Tool for ExtractSimulationErrors {
    const NAME: &str = "extract_simulation_errors";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let unfinished = |failure: Failure| match failure.code {
            Some(Code::NoSql) => Code::NoErrFile.because(failure.message),
            _ => failure,
        };
        let ended = call.ended_run(self.run_id.clone()).await.map_err(unfinished)?;
        let run = ended.run.clone();
        let path = shown(&ended.folder.join(layout::ERRORS));
        let log = call.blocking(move |_| ended.error_log()).await?.ok_or_else(|| {
            let cause = run.course.error.as_deref().unwrap_or("get_run_logs shows how far it got.");
            Code::NoErrFile.because(format!(
                "The run has no eplusout.err, as it ended before EnergyPlus wrote one. {cause}"
            ))
        })?;
        let [fatal, severe, warnings] =
            [(Severity::Fatal, 600), (Severity::Severe, 2000), (Severity::Warning, 1400)]
                .map(|(severity, bytes)| self.first(log.messages(severity), bytes));
        let causes = self.first(&log.causes, 4000);
        let kept: usize = [Severity::Fatal, Severity::Severe, Severity::Warning]
            .map(|severity| log.messages(severity).len())
            .iter()
            .sum();
        Ok(json!({
            "run_id": run.run_id,
            "status": run.course.status,
            "path": path,
            "summary": log.tally(),
            "causes": causes,
            "distinct_causes": log.causes.len(),
            "fatal": fatal,
            "severe": severe,
            "warnings": warnings,
            "fatal_count": log.count(Severity::Fatal),
            "severe_count": log.count(Severity::Severe),
            "warning_count": log.count(Severity::Warning),
            "truncated": causes.len() < log.causes.len() || fatal.len() + severe.len() + warnings.len() < kept,
        }))
    }
}
