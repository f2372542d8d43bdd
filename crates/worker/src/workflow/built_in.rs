//! A workflow's built-in measures, which are applied between two hosts.

use bem_document::{Document, Format, MAX_MODEL_BYTES, Rejected};
use bem_engines::{DEFAULT_ENERGYPLUS, Engines};
use bem_jobs::Content;
use bem_jobs::spec::{File, Workflow};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::task::{Halt, Task};
use crate::unblock;

/// A host that pauses leaves its model under one of these names, and the next one finds it so.
pub(super) const PAUSED: [&str; 2] = ["paused.osm", "paused.idf"];

/// Its number in the workflow, its measure and its arguments.
type Step = (usize, String, Map<String, Value>);

#[derive(Deserialize)]
pub(super) struct Steps {
    /// Those that are still to come, in order.
    #[serde(default)]
    built_in: Vec<Step>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Steps {
    pub fn of(job: &Workflow) -> Result<Self, Halt> {
        serde_json::from_str(&job.parameters).map_err(|error| Halt::Failed(error.to_string()))
    }

    /// Applies a step, and the built-in ones right after it. Returns the next host's parameters,
    /// which hold their results, and its model.
    pub async fn apply(
        &mut self,
        task: &mut Task,
        index: usize,
        paused: Option<File>,
    ) -> Result<(String, File), Halt> {
        let in_a_row = self.built_in.iter().zip(index..).take_while(|(step, at)| step.0 == *at);
        let (count @ 1.., Some(File { name, blob })) = (in_a_row.count(), paused) else {
            return Err(Halt::failed("The SDK paused at a step that is not built in."));
        };
        let steps: Vec<_> = self.built_in.drain(..count).collect();
        let bytes = task.worker.stores.blobs.read(blob, MAX_MODEL_BYTES).await?;
        let format = if name == PAUSED[0] { Format::Osm } else { Format::Idf };
        let worker = task.worker.clone();
        let (results, bytes) =
            unblock(move || apply_all(&worker.engines, bytes, format, steps)).await?;
        let model = Content::of_bytes(bytes).await;
        task.hold(&[model.id()]).await?;
        let blob = task.worker.stores.blobs.store(model).await?;
        let mut parameters = self.others.clone();
        parameters.insert("built_in".into(), json!(self.built_in));
        parameters.insert("applied".into(), json!({ "from": index, "results": results }));
        Ok((Value::from(parameters).to_string(), File { name, blob }))
    }
}

/// Each step's messages, up to the first that fails, and the model after them.
fn apply_all(
    engines: &Engines,
    bytes: Vec<u8>,
    format: Format,
    steps: Vec<Step>,
) -> anyhow::Result<(Vec<Value>, Vec<u8>)> {
    let schema = match format {
        Format::Osm => engines.osm_schema(&|_| {})?,
        _ => engines.schema(DEFAULT_ENERGYPLUS.release(), &|_| {})?,
    };
    let (mut model, mut results) = (Document::parse(bytes, format, schema)?, Vec::new());
    let standards = || engines.standards(&|_| {}).map_err(|error| Rejected(format!("{error:#}")));
    for (_, name, arguments) in steps {
        let unknown = || Rejected(format!("This worker has no measure {name}. Upgrade it."));
        let entry = bem_retrofit::find(&name).ok_or_else(unknown);
        match entry.and_then(|entry| entry.apply(&mut model, arguments, &standards)) {
            Ok(outcome) => results.push(outcome.messages()),
            Err(Rejected(why)) => {
                results.push(json!({ "result": "Fail", "errors": [why] }));
                break;
            }
        }
    }
    Ok((results, model.to_bytes()?))
}
