//! The tools. Each is declared once, as a type: its fields are the arguments, its doc comment the
//! description. MCP, `bem-mcp call` and the reference page all come from that.

mod arguments;
mod copy;
mod files;
mod reference;
mod results;
mod runs;
mod server;
mod simulate;

use std::sync::{LazyLock, OnceLock};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub use self::reference::markdown;
use crate::app::Call;
use crate::failure::{Failure, Result};
use crate::words::{clipped, did_you_mean};

pub static TOOLS: LazyLock<Vec<Declared>> = LazyLock::new(|| {
    vec![
        declare::<simulate::RunSimulation>(),
        declare::<runs::GetRunStatus>(),
        declare::<runs::GetRunLogs>(),
        declare::<runs::GetRunArtifacts>(),
        declare::<runs::CancelRun>(),
        declare::<runs::ListRuns>(),
        declare::<results::ExtractSummaryMetrics>(),
        declare::<results::ExtractEndUseBreakdown>(),
        declare::<results::ExtractSimulationErrors>(),
        declare::<files::ListFiles>(),
        declare::<files::ReadFile>(),
        declare::<copy::CopyFile>(),
        declare::<files::ListWeatherFiles>(),
        declare::<server::GetServerStatus>(),
        declare::<server::GetVersions>(),
    ]
});

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const GROUP: Group;
    const EFFECT: Effect = Effect::Reads;
    /// Whether clients expect a code in `error`, and the words in `message`.
    const ERROR_IS_CODE: bool = false;

    /// The reply's keys, without `ok`.
    fn run(self, call: &Call) -> impl Future<Output = Result<Value>> + Send;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Simulation,
    Results,
    Files,
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Makes something new, each time it is called.
    Adds,
    /// Can undo or replace what was there.
    Destroys,
}

pub struct Declared {
    pub name: &'static str,
    pub group: Group,
    pub effect: Effect,
    error_is_code: bool,
    describe: fn() -> Signature,
    signature: OnceLock<Signature>,
    run: fn(Map<String, Value>, Call) -> BoxFuture<'static, Result<Value>>,
}

pub struct Signature {
    pub description: String,
    /// The JSON Schema of the arguments.
    pub schema: Map<String, Value>,
}

fn declare<T: Tool>() -> Declared {
    Declared {
        name: T::NAME,
        group: T::GROUP,
        effect: T::EFFECT,
        error_is_code: T::ERROR_IS_CODE,
        describe: arguments::signature::<T>,
        signature: OnceLock::new(),
        run: |arguments, call| {
            Box::pin(async move { serde_json::from_value::<T>(arguments.into())?.run(&call).await })
        },
    }
}

impl Declared {
    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(self.describe)
    }

    async fn run(&self, arguments: Map<String, Value>, call: Call) -> Result<Value> {
        let arguments = arguments::check(self.name, &self.signature().schema, arguments)?;
        // On a task of its own, a panic fails this call alone, and a dropped call still ends cleanly.
        let running = tokio::spawn((self.run)(arguments, call)).await;
        running.map_err(|error| Failure::new(format!("{} hit a bug: {error}", self.name)))?
    }
}

/// Every reply is one object with `ok`.
pub async fn call(name: &str, arguments: Map<String, Value>, call: Call) -> Value {
    let tool = TOOLS.iter().find(|tool| tool.name == name);
    let result = match tool {
        Some(tool) => tool.run(arguments, call).await,
        None => Err(Failure::new(format!(
            "Unknown tool {:?}.{} tools/list and `bem-mcp tools` show them all.",
            clipped(name, 80),
            did_you_mean(name, TOOLS.iter().map(|tool| tool.name))
        ))),
    };
    match result {
        Ok(reply) => merged(json!({ "ok": true }), reply),
        Err(Failure { code: Some(code), message })
            if tool.is_some_and(|tool| tool.error_is_code) =>
        {
            json!({ "ok": false, "error": code, "message": message })
        }
        Err(failure) => json!({ "ok": false, "error": failure.message }),
    }
}

/// The keys of two objects, in order.
fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

/// How many items a list may hold; `max_results` of 0 means all.
fn page_size(max_results: usize) -> usize {
    if max_results == 0 { usize::MAX } else { max_results }
}

/// A list under `key`, which says so if it is only part of `available`.
fn page(key: &str, items: Vec<Value>, available: usize) -> Value {
    let more = (items.len() < available)
        .then(|| json!({ "total_available": available, "truncated": true }));
    merged(json!({ "count": items.len(), key: items }), more.unwrap_or_default())
}

// Defaults that serde can only take from a function.
const fn number<const N: usize>() -> usize {
    N
}

const fn yes() -> bool {
    true
}
