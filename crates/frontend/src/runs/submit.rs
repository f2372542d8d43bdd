//! A staged model becomes a run: from the cache if it can, and otherwise through the queue.

use std::fs;
use std::path::Path;

use anyhow::Context;
use bem_document::Format;
use bem_engines::SDK;
use bem_jobs::spec::{self, File, Inputs, Job, Simulate};
use bem_jobs::{BlobId, BlobStore, JobId};
use bem_simulation::Period;
use bem_worker::cache::SIMULATION;
use serde_json::json;

use super::record::{Course, FORMAT, Input, Provenance, now};
use super::{Run, Runs, Status, archive, layout};
use crate::failure::Result;
use crate::fleet::TENANT;
use crate::roots::Confined;
use crate::staging::{Staged, plain_name};
use crate::words::shown;

const FILES_RECORDED: usize = 10;

pub struct Options {
    pub name: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub use_cache: bool,
}

impl Runs {
    /// After an error there is no run.
    pub async fn submit(&self, staged: Staged, options: Options) -> Result<JobId> {
        let id = JobId::new();
        let folder = self.folder(id);
        fs::create_dir_all(&folder).with_context(|| {
            format!("the run root {} cannot be written; set OSMCP_RUN_ROOT", self.root.display())
        })?;
        // Until the job is queued, another frontend would take the run for lost.
        let _lock = layout::lock(&folder).await?;
        let begun = self.begin(id, &folder, staged, options).await;
        if begun.is_err() {
            _ = fs::remove_dir_all(&folder);
        }
        self.submitted.notify_one();
        begun.map(|()| id)
    }

    async fn begin(
        &self,
        id: JobId,
        folder: &Path,
        mut staged: Staged,
        options: Options,
    ) -> Result<()> {
        let stores = self.fleet.stores().await?;
        let inputs = store_inputs(&stores.blobs, &mut staged).await?;
        let (osw_path, epw_path) = lay_out_inputs(&stores.blobs, folder, &staged, &inputs).await?;
        let stem = staged.source.path().file_stem().unwrap_or_default();
        let mut run = Run {
            run_id: id,
            name: options.name.unwrap_or_else(|| shown(stem.as_ref())),
            course: Course::default(),
            created_at: now(),
            run_dir: shown(folder),
            osw_path,
            epw_path,
            provenance: provenance(&staged, &inputs)?,
            notes: staged.notes,
            concerns: staged.concerns,
            queue: self.fleet.queue_name(),
            format: FORMAT,
        };
        if options.use_cache && self.answer_from_cache(&run, folder, &inputs).await? {
            return Ok(());
        }
        run.course.phase = Some("queued".into());
        run.save(folder)?;
        let Options { timeout_seconds, use_cache, .. } = options;
        Ok(self
            .fleet
            .submit(id, &Job::Simulate(Simulate { inputs, timeout_seconds, use_cache }))
            .await?)
    }

    async fn answer_from_cache(&self, run: &Run, folder: &Path, inputs: &Inputs) -> Result<bool> {
        let stores = self.fleet.stores().await?;
        let Some(earlier) = SIMULATION.recall(&*stores.queue, TENANT, inputs).await? else {
            return Ok(false);
        };
        let outputs = folder.join(layout::OUTPUTS);
        match layout::copy_out(&stores.blobs, earlier.files.clone(), &outputs).await {
            Err(error) if layout::is_missing_blob(&error) => {
                return Ok(fs::remove_dir_all(outputs).map(|()| false)?);
            }
            copied => copied?,
        }
        let log =
            fs::read_to_string(self.folder(earlier.job).join(layout::LOG)).unwrap_or_default();
        fs::write(
            folder.join(layout::LOG),
            format!("{log}Answered from the cache, with the result of run {}\n", earlier.job),
        )?;

        let mut run = run.clone();
        run.provenance.cached_from = Some(earlier.job);
        run.course = Course {
            status: Status::Success,
            cached: true,
            percent: Some(100.0),
            started_at: Some(run.created_at),
            ended_at: Some(now()),
            elapsed_seconds: Some(0.0),
            ..Course::default()
        };
        archive::conclude(run, Some(earlier), folder).await?;
        Ok(true)
    }
}

async fn store_inputs(blobs: &BlobStore, staged: &mut Staged) -> Result<Inputs> {
    let weather = staged.weather.as_mut().map(|weather| std::mem::take(&mut weather.bytes));
    let (model, weather) = tokio::try_join!(blobs.put(std::mem::take(&mut staged.model)), async {
        let Some(bytes) = weather else { return Ok(None) };
        blobs.put(bytes).await.map(Some)
    })?;
    let mut companions = Vec::new();
    for companion in &staged.companions {
        let blob = blobs.put_file(companion.file.try_clone()?).await?;
        companions.push(File { name: companion.name.clone(), blob });
    }
    Ok(Inputs {
        // One name for all, so that a renamed copy is the same input.
        model: File { name: format!("in.{}", staged.format.extension()), blob: model },
        weather,
        companions,
        period: match staged.period {
            Period::AsSaved => spec::Period::AsSaved,
            Period::Annual => spec::Period::Annual,
            Period::DesignDays => spec::Period::DesignDays,
        },
        engine_build: staged.engine.build.clone(),
        sdk_build: SDK.build().filter(|_| staged.format == Format::Osm).map(Into::into),
    })
}

/// Makes the folder a model that can be run again. Returns the paths of its workflow and weather.
async fn lay_out_inputs(
    blobs: &BlobStore,
    folder: &Path,
    staged: &Staged,
    inputs: &Inputs,
) -> Result<(Option<String>, Option<String>)> {
    let seed = plain_name(&staged.source.path().with_extension(staged.format.extension()));
    let weather = staged
        .weather
        .as_ref()
        .map(|weather| format!("{}/{}", layout::FILES, plain_name(weather.source.path())));
    let mut files = inputs.companions.clone();
    files.push(File { name: seed.clone(), blob: inputs.model.blob });
    files.extend(weather.clone().zip(inputs.weather).map(|(name, blob)| File { name, blob }));
    layout::copy_out(blobs, files, folder).await?;

    let workflow = (staged.format == Format::Osm).then(|| folder.join(layout::WORKFLOW));
    if let Some(path) = &workflow {
        let mut osw = json!({ "seed_file": seed, "file_paths": [layout::FILES, "."], "steps": [] });
        if let Some(weather) = &weather {
            osw["weather_file"] = json!(weather);
        }
        fs::write(path, format!("{osw:#}\n"))?;
    }
    Ok((workflow.as_deref().map(shown), weather.map(|name| shown(&folder.join(name)))))
}

fn provenance(staged: &Staged, inputs: &Inputs) -> Result<Provenance> {
    let input = |source: &Confined, blake3: BlobId| Input { path: shown(source.path()), blake3 };
    let files = staged.companions.iter().zip(&inputs.companions).take(FILES_RECORDED);
    Ok(Provenance {
        model: input(&staged.source, staged.source_hash),
        weather: staged.weather.as_ref().map(|weather| input(&weather.source, weather.source_hash)),
        files: files.map(|(companion, file)| input(&companion.source, file.blob)).collect(),
        period: match staged.period {
            Period::AsSaved => "as_saved",
            Period::Annual => "annual",
            Period::DesignDays => "design_day",
        }
        .into(),
        energyplus: staged.engine.version.clone(),
        energyplus_build: staged.engine.build.clone(),
        openstudio: inputs.sdk_build.as_ref().map(|_| SDK.version.into()),
        bem_mcp: env!("CARGO_PKG_VERSION").into(),
        cache_key: SIMULATION.key(inputs)?,
        sandbox: None,
        cached_from: None,
    })
}
