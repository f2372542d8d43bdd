//! The tasks extension. A task is a run, so it has the run's id and lasts as long.

use rmcp::ErrorData;
use rmcp::model::{DetailedTask, Task, TaskPayload, TaskStatus};
use serde_json::json;

use super::tool_result;
use crate::call::Caller;
use crate::failure::Failure;
use crate::runs::{Run, Status};
use crate::tools::simulation_reply;
use crate::words::{merged, now, timestamp};

const POLL_INTERVAL_MS: u64 = 2000;

pub async fn get(caller: &Caller, task_id: &str) -> Result<DetailedTask, ErrorData> {
    let runs = &caller.user.runs;
    let id = runs.id(task_id).map_err(as_error)?;
    let run = match runs.get(id).await {
        // An error would make the host give the task up, though the run goes on.
        Err(failure) if failure.is_transient => runs.recorded(id),
        run => run,
    };
    Ok(of(&run.map_err(as_error)?))
}

pub async fn cancel(caller: &Caller, task_id: &str) -> Result<(), ErrorData> {
    let runs = &caller.user.runs;
    runs.cancel(runs.id(task_id).map_err(as_error)?).await.map(drop).map_err(as_error)
}

fn as_error(failure: Failure) -> ErrorData {
    match failure.code {
        Some(_) => ErrorData::invalid_params(failure.message, None),
        None => ErrorData::internal_error(failure.message, None),
    }
}

fn of(run: &Run) -> DetailedTask {
    let course = &run.course;
    // A task fails only for a fault of the protocol. A run that failed is a result.
    let completed = |outcome| {
        let result = json!(tool_result(merged(outcome, simulation_reply(run, 0.0))));
        TaskPayload::Completed { result: result.as_object().cloned().unwrap_or_default() }
    };
    let payload = match course.status {
        Status::Queued | Status::Running => TaskPayload::Working,
        Status::Success => completed(json!({ "ok": true })),
        Status::Failed => completed(json!({ "ok": false, "error": course.error })),
        Status::Cancelled => TaskPayload::Cancelled,
    };
    let [created, updated] = [run.created_at, course.ended_at.unwrap_or_else(now)].map(timestamp);
    let task = Task::new(run.run_id.to_string(), TaskStatus::Working, created, updated);
    let message = format!("{:.0} %: {}", course.percent.unwrap_or(100.0), course.describe());
    DetailedTask::new(
        task.with_status_message(message).with_poll_interval_ms(POLL_INTERVAL_MS),
        payload,
    )
}
