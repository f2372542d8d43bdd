//! The simulation job. Each program that it runs gets a sandbox of its own.

mod engine;
mod expand;
mod translate;

use std::path::Path;

use anyhow::{Context, anyhow};
use bem_document::{Document, Format, MAX_MODEL_BYTES, Version};
use bem_engines::SCHEMAS;
use bem_jobs::spec::{self, File, Simulate};
use bem_simulation::{EngineProgress, Needs, Period, file_references};
use bem_weather::{Epw, MAX_EPW_BYTES};

use crate::task::{Halt, Task, TimeLimit};
use crate::{cache, unblock};

const WEATHER: &str = "in.epw";

pub(crate) async fn run(task: &mut Task, job: Simulate) -> Result<(), Halt> {
    let (worker, inputs) = (task.worker.clone(), &job.inputs);
    if job.use_cache
        && let Some(earlier) = cache::SIMULATION.reuse(task, inputs).await?
    {
        task.reporter
            .log(format!("Answered from the cache, with the result of run {}", earlier.job));
        task.outcome = earlier;
        return Ok(());
    }
    task.time_limit =
        time_limit(job.timeout_seconds, worker.settings.work.sim_timeout_seconds.into());
    let engine =
        worker.engines.energyplus()?.into_iter().find(|engine| engine.build == inputs.engine_build);
    let engine = engine.context("this worker no longer has the engine that the job asks for")?;
    task.install(&SCHEMAS).await?;
    let release = Version::parse(&engine.version).context("the engine has no version")?;
    let schema = worker.engines.schema(release, &|_| {})?;

    let (model, at_hand) = match Format::of(Path::new(&inputs.model.name)) {
        Some(Format::Osm) => translate::to_idf(task, &job).await?,
        _ => (inputs.model.clone(), inputs.companions.clone()),
    };
    task.reporter.phase("preparing");
    let blobs = &worker.stores.blobs;
    let format =
        Format::of(Path::new(&model.name)).ok_or(anyhow!("{} is not a model", model.name))?;
    let source = blobs.read(model.blob, MAX_MODEL_BYTES).await?;
    let weather = match inputs.weather {
        Some(blob) => Some(blobs.read(blob, MAX_EPW_BYTES).await?),
        None => None,
    };
    let period = match inputs.period {
        spec::Period::AsSaved => Period::AsSaved,
        spec::Period::Annual => Period::Annual,
        spec::Period::DesignDays => Period::DesignDays,
    };
    let prepared = unblock(move || {
        let model = Document::parse(source, format, schema).map_err(model_error);
        Ok(model.and_then(|model| prepare(model, period, weather.as_deref(), &at_hand)))
    });
    let mut prepared = prepared.await?.map_err(|error| Halt::Failed(format!("{error:#}")))?;
    task.outcome.notes.append(&mut prepared.notes);
    prepared.files.extend(inputs.weather.map(|blob| File { name: WEATHER.into(), blob }));

    if prepared.has_templates {
        prepared.model = expand::templates(task, &engine, prepared.model).await?;
    }
    engine::run(task, &engine, prepared).await?;
    cache::SIMULATION.remember(task, inputs, &task.outcome).await;
    Ok(())
}

fn time_limit(asked: Option<u64>, allowed: u64) -> Option<TimeLimit> {
    let asked = asked.map(|seconds| TimeLimit { seconds, setting: "timeout_seconds" });
    let allowed =
        Some(TimeLimit { seconds: allowed, setting: "the worker's OSMCP_SIM_TIMEOUT_SECONDS" });
    allowed
        .into_iter()
        .chain(asked)
        .filter(|limit| limit.seconds > 0)
        .min_by_key(|limit| limit.seconds)
}

/// The engine's copy of the model, and what goes beside it.
struct Prepared {
    model: Vec<u8>,
    format: Format,
    has_templates: bool,
    files: Vec<File>,
    progress: EngineProgress,
    notes: Vec<String>,
}

fn prepare(
    mut model: Document,
    period: Period,
    weather: Option<&[u8]>,
    at_hand: &[File],
) -> anyhow::Result<Prepared> {
    let weather =
        weather.map(Epw::parse).transpose().map_err(|error| anyhow!("The weather file {error}"))?;
    let needs = Needs::of(&model, period)?;
    // The translator writes the absolute paths of its own sandbox, so files are matched by name.
    let mut files: Vec<File> = Vec::new();
    for reference in file_references(&model) {
        let file =
            at_hand.iter().find(|file| file.name.rsplit('/').next() == Some(reference.file_name()));
        let file = file.with_context(|| {
            format!(
                "{} names {:?}, which did not come with the model",
                reference.named_by, reference.path
            )
        })?;
        let name = reference.stage_as(&mut model, reference.file_name()).map_err(model_error)?;
        if files.iter().all(|staged| staged.name != name) {
            files.push(File { name, blob: file.blob });
        }
    }
    bem_simulation::set_period(&mut model, period, weather.as_ref()).map_err(model_error)?;
    bem_simulation::request_outputs(&mut model).map_err(model_error)?;
    // Templates can be expanded only in IDF.
    let format = if needs.template_expansion { Format::Idf } else { model.format() };
    Ok(Prepared {
        model: model.convert(format).map_err(model_error)?,
        format,
        has_templates: needs.template_expansion,
        files,
        progress: EngineProgress::new(&model),
        notes: weather
            .map_or_else(Vec::new, |weather| bem_simulation::weather_notes(&model, &weather)),
    })
}

fn model_error(error: bem_document::Error) -> anyhow::Error {
    anyhow!("The model {error}")
}
