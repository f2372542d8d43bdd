//! The workflow job: measures, the engine, and then reporting measures, each in a sandbox of its own.
//!
//! The engine's inputs are read and hashed only once every measure's process is dead, so its step
//! is an ordinary simulation and shares their cache.
//!
//! A host pauses at a built-in measure. The worker applies it, and a new host goes on from there.

mod built_in;

use std::collections::BTreeMap;

use bem_jobs::Content;
use bem_jobs::spec::{File, Inputs, Outcome, Period, SdkJob, SdkRequest, Simulate, Workflow};
use serde::Deserialize;

use crate::task::{Halt, Task};
use crate::{cache, sdk, simulate};

const IDF: &str = "in.idf";
/// What each host writes anew.
const REMADE: [&str; 4] =
    ["results.json", "measure_attributes.json", Workflow::CHANGED_FILES, Workflow::CHANGED_WEATHER];

/// What each host replies.
#[derive(Deserialize)]
struct Half {
    failure: Option<String>,
    /// The status that a measure halted the workflow with.
    halted: Option<String>,
    /// The built-in step that it has come to.
    paused_at: Option<usize>,
    /// The translator's.
    #[serde(default)]
    errors: Vec<String>,
}

pub(crate) async fn run(task: &mut Task, job: Workflow) -> Result<(), Halt> {
    task.time_limit = simulate::time_limit(task, job.timeout_seconds);
    let mut kept = Kept::default();
    let result = run_steps(task, &job, &mut kept).await;
    kept.files.remove(SdkJob::WEATHER);
    task.outcome.files = kept.list();
    task.outcome.concerns.append(&mut kept.concerns);
    result
}

/// What the steps so far have left. A later step's file replaces an earlier one's.
#[derive(Default)]
struct Kept {
    files: BTreeMap<String, File>,
    concerns: Vec<String>,
}

impl Kept {
    fn add(&mut self, files: impl IntoIterator<Item = File>) {
        for file in files {
            // A measure can have left a folder where the engine writes a file, or the reverse.
            let inside = self.files.range(format!("{}/", file.name)..format!("{}0", file.name));
            let around = file.name.match_indices('/').map(|(end, _)| file.name[..end].to_owned());
            for name in inside.map(|(name, _)| name.clone()).chain(around).collect::<Vec<_>>() {
                self.files.remove(&name);
            }
            self.files.insert(file.name.clone(), file);
        }
    }

    fn list(&self) -> Vec<File> {
        self.files.values().cloned().collect()
    }

    /// The job's own files, as the steps have left them.
    fn inputs(&self, job: &Workflow) -> Vec<File> {
        let changed = self.files.values().filter_map(|File { name, blob }| {
            Some((name.strip_prefix(Workflow::CHANGED_FILES)?, *blob))
        });
        let own = job.files.iter().map(|file| (file.name.as_str(), file.blob));
        let latest: BTreeMap<_, _> = own.chain(changed).collect();
        latest.into_iter().map(|(name, blob)| File { name: name.into(), blob }).collect()
    }

    /// With these a later host finds the workflow as the last one left it, with its results.
    fn to_go_on(&self, job: &Workflow) -> Vec<File> {
        let place = |File { name, blob }| match name.as_str() {
            Workflow::FINISHED => File { name: Workflow::OSW.into(), blob },
            _ if name.starts_with(Workflow::GENERATED) => File { name, blob },
            _ => File { name: format!("{}{name}", sdk::OUT), blob },
        };
        let is_remade = |file: &File| REMADE.iter().any(|name| file.name.starts_with(name));
        let results = self.list().into_iter().filter(|file| !is_remade(file)).map(place);
        let all = self.inputs(job).into_iter().chain(results).map(|file| (file.name.clone(), file));
        all.collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

async fn run_steps(task: &mut Task, job: &Workflow, kept: &mut Kept) -> Result<(), Halt> {
    if !prepare(task, job, kept).await? {
        return Ok(());
    }
    let simulated = run_engine(task, job, kept).await;
    kept.add(std::mem::take(&mut task.outcome.files));
    kept.add([simulated?]);
    if job.has_reporting_measures {
        let (parameters, files) = (job.parameters.clone(), kept.to_go_on(job));
        let asked = SdkJob { request: SdkRequest::ReportWorkflow, parameters, files };
        run_measures(task, &asked, kept).await?;
    }
    Ok(())
}

/// Where a host has left the workflow.
enum Left {
    Done,
    Halted,
    PausedAt(usize),
}

/// Runs the model and EnergyPlus measures. Returns whether the workflow goes on.
async fn prepare(task: &mut Task, job: &Workflow, kept: &mut Kept) -> Result<bool, Halt> {
    let (parameters, files) = (job.parameters.clone(), job.files.clone());
    let mut asked = SdkJob { request: SdkRequest::PrepareWorkflow, parameters, files };
    let mut steps = built_in::Steps::of(job)?;
    loop {
        let index = match run_measures(task, &asked, kept).await? {
            Left::Done => return Ok(true),
            Left::Halted => return Ok(false),
            Left::PausedAt(index) => index,
        };
        let paused = built_in::PAUSED.iter().find_map(|name| kept.files.remove(*name));
        let (parameters, model) = steps.apply(task, index, paused).await?;
        asked.parameters = parameters;
        asked.files = kept.to_go_on(job).into_iter().chain([model]).collect();
    }
}

async fn run_measures(task: &mut Task, asked: &SdkJob, kept: &mut Kept) -> Result<Left, Halt> {
    let (Half { failure, halted, paused_at, errors }, Outcome { files, .. }) =
        sdk::ask_and_read(task, asked, false).await?;
    if files.iter().any(|file| file.name.starts_with(Workflow::CHANGED_WEATHER)) {
        kept.files.retain(|name, _| !name.starts_with(Workflow::CHANGED_WEATHER));
    }
    kept.add(files);
    kept.concerns.extend(simulate::translation_concern(&errors));
    match (failure, halted.as_deref()) {
        (Some(failure), _) => Err(Halt::Failed(sdk::excerpt(&failure))),
        (None, None) => Ok(paused_at.map_or(Left::Done, Left::PausedAt)),
        (None, Some("Fail")) => Err(Halt::failed(
            "A measure halted the workflow with the status Fail; out.osw has its messages.",
        )),
        (None, Some(status)) => {
            let status = sdk::excerpt(status);
            let note = format!(
                "A measure halted the workflow with the status {status}, so its later steps did not run."
            );
            task.outcome.notes.push(note);
            Ok(Left::Halted)
        }
    }
}

/// Returns the mark of its success.
async fn run_engine(task: &mut Task, job: &Workflow, kept: &mut Kept) -> Result<File, Halt> {
    let model =
        kept.files.get(IDF).cloned().ok_or_else(|| Halt::failed("The measures left no IDF."))?;
    let at_hand = [kept.list(), kept.inputs(job)].concat();
    let inputs = Inputs {
        companions: simulate::files_named_in(task, &model, &at_hand).await?,
        model,
        weather: kept.files.get(SdkJob::WEATHER).map(|file| file.blob),
        period: Period::AsSaved,
        engine_build: job.engine_build.clone(),
        sdk_build: None,
    };
    // So that deleting the run can drop its result from the cache.
    let key = Content::of_bytes(cache::SIMULATION.key(&inputs)?).await;
    task.hold(&[key.id()]).await?;
    let blob = task.worker.stores.blobs.store(key).await?;
    kept.add([File { name: Workflow::CACHE_KEY.into(), blob }]);

    let Workflow { timeout_seconds, use_cache, .. } = *job;
    simulate::run(task, Simulate { inputs, timeout_seconds, use_cache }).await?;
    Ok(File { name: Workflow::SIMULATED.into(), blob })
}
