//! A call by name: it runs to its end, is recorded, and is answered with one object.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use futures_util::FutureExt;
use serde_json::{Map, Value, json};

use super::{Declared, TOOLS};
use crate::audit;
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::metrics::METRICS;
use crate::words::{clipped, did_you_mean, merged, rounded};

/// The arguments that the audit log repeats: those that say what a call touched.
const AUDITED: [&str; 12] = [
    "measure_dir",
    "osw_path",
    "run_id",
    "model",
    "output_path",
    "model_path",
    "osm_path",
    "file_path",
    "destination",
    "path",
    "filename",
    "name",
];

/// Every reply is one object with `ok`.
pub async fn call(name: &str, arguments: Map<String, Value>, call: Call) -> Value {
    let tool = named(name);
    match dispatch(name, arguments, call).await.map_err(Failure::abridged) {
        Ok(reply) => merged(json!({ "ok": true }), reply),
        Err(Failure { code: Some(code), message, .. })
            if tool.is_some_and(|tool| tool.error_is_code) =>
        {
            json!({ "ok": false, "error": code, "message": message })
        }
        Err(failure) if failure.is_transient => {
            json!({ "ok": false, "error": failure.message, "retryable": true })
        }
        Err(Failure { message, details, .. }) => {
            merged(json!({ "ok": false, "error": message }), *details.unwrap_or_default())
        }
    }
}

fn named(name: &str) -> Option<&'static Declared> {
    TOOLS.iter().find(|tool| tool.name == name)
}

pub(super) async fn dispatch(
    name: &str,
    arguments: Map<String, Value>,
    call: Call,
) -> Result<Value> {
    let Some(tool) = named(name) else {
        refuse!(
            "Unknown tool {:?}.{} recommend_tools finds one for a task.",
            clipped(name, 80),
            did_you_mean(name, TOOLS.iter().map(|tool| tool.name))
        );
    };
    run_recorded(tool, arguments, call).await
}

async fn run_recorded(
    tool: &'static Declared,
    arguments: Map<String, Value>,
    call: Call,
) -> Result<Value> {
    // On a task of its own, a call whose caller has left still ends cleanly and is recorded.
    let recorded = tokio::spawn(async move {
        let (began, user) = (Instant::now(), call.user.clone());
        let named: Map<_, _> = AUDITED
            .iter()
            .filter_map(|&key| {
                Some((key.into(), clipped(arguments.get(key)?.as_str()?, 300).into()))
            })
            .collect();
        let result = AssertUnwindSafe(tool.run(arguments, call)).catch_unwind().await;
        let result = result.unwrap_or_else(|_| {
            Err(Failure::new(format!("{} hit a bug; the server's log has the details.", tool.name)))
        });
        let (seconds, ok) = (began.elapsed().as_secs_f64(), result.is_ok());
        METRICS.tool_seconds.with_label_values(&[tool.name, &ok.to_string()]).observe(seconds);
        audit::record(
            &user.name,
            "tool_call",
            merged(
                json!({ "tool": tool.name, "ok": ok, "ms": rounded(seconds * 1000.0, 1) }),
                named.into(),
            ),
        );
        result
    });
    recorded.await?
}
