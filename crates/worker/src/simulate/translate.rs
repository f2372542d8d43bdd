//! OSM to IDF, by the SDK.

use anyhow::Context;
use bem_engines::SDK;
use bem_jobs::spec::{File, Inputs, Outcome, Simulate};
use serde::Deserialize;

use super::WEATHER;
use crate::cache::TRANSLATION;
use crate::sdk_host::SdkHost;
use crate::task::{Halt, Task, read_output};

const MAX_REPLY_BYTES: u64 = 8 << 20;
const ERRORS_SHOWN: usize = 3;

#[derive(Deserialize)]
enum Reply {
    /// With the translator's errors.
    Done(Vec<String>),
    Refused(Vec<String>),
}

/// Returns the IDF, and the files that it may name.
pub(super) async fn to_idf(task: &mut Task, job: &Simulate) -> Result<(File, Vec<File>), Halt> {
    let inputs = &job.inputs;
    let earlier = if job.use_cache { TRANSLATION.reuse(task, inputs).await? } else { None };
    let translation = match earlier {
        Some(earlier) => {
            task.reporter.log(format!("Using the translation of run {}", earlier.job));
            earlier
        }
        None => {
            let fresh = translate(task, inputs).await?;
            TRANSLATION.remember(task, inputs, &fresh).await;
            fresh
        }
    };
    if let Some(unused) = task.slot.warm_host.take() {
        unused.end().await;
    }
    let named = |name: &str| translation.files.iter().find(|file| file.name == name).cloned();
    task.outcome.files.extend(named("in.osm"));
    let idf = named("in.idf")
        .ok_or_else(|| Halt::failed("The SDK wrote no IDF; get_run_logs has its messages."))?;
    task.outcome.concerns.extend(translation.concerns);
    Ok((idf, translation.files))
}

async fn translate(task: &mut Task, inputs: &Inputs) -> Result<Outcome, Halt> {
    let host = match task.slot.warm_host.take().filter(SdkHost::is_alive) {
        Some(host) => host,
        None => SdkHost::start(&task.worker, task.slot.index, &task.install(&SDK).await?).await?,
    };
    task.reporter.phase("translating");
    let mut files = inputs.companions.clone();
    files.push(File { name: "seed.osm".into(), blob: inputs.model.blob });
    files.extend(inputs.weather.map(|blob| File { name: WEATHER.into(), blob }));
    task.stage(&host.directory, &files).await?;

    let (directory, child) = host.begin("translate").await;
    let code = task.supervise("The SDK", child, |_, _| {}).await?;
    let reply = read_output(&directory, "reply.json", MAX_REPLY_BYTES).ok_or_else(|| {
        Halt::Failed(format!(
            "The SDK stopped on this model (exit code {code}); get_run_logs has its messages."
        ))
    })?;
    let errors =
        match serde_json::from_slice(&reply).context("the SDK host's reply cannot be read")? {
            Reply::Done(errors) => errors,
            Reply::Refused(reasons) => return Err(Halt::Failed(excerpt(&reasons))),
        };
    let concern = format!(
        "Translation to IDF gave {} errors, so parts of the model may be left out: {}",
        errors.len(),
        excerpt(&errors)
    );
    let files = task
        .collect(&directory, |name| !["seed.osm", "reply.json", WEATHER].contains(&name))
        .await?;
    Ok(Outcome {
        files,
        concerns: errors.first().map(|_| concern).into_iter().collect(),
        ..task.outcome.clone()
    })
}

fn excerpt(messages: &[String]) -> String {
    messages[..messages.len().min(ERRORS_SHOWN)]
        .join(" | ")
        .replace(char::is_control, " ")
        .chars()
        .take(800)
        .collect()
}
