//! The simulation job. Each program that it runs gets a sandbox of its own.

pub(crate) mod engine;
mod expand;
mod ground;
mod translate;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use bem_document::{Document, Format, MAX_MODEL_BYTES, Object, Schema, Version};
use bem_engines::{DEFAULT_ENERGYPLUS, EnergyPlus, SCHEMAS};
use bem_jobs::BlobError;
use bem_jobs::spec::{self, File, Inputs, Simulate};
use bem_simulation::{EngineProgress, FileReference, Needs, Period, file_references};
use bem_weather::{Epw, MAX_EPW_BYTES};

pub(crate) use self::translate::concern as translation_concern;
use crate::energyplus_entry::Extent;
use crate::task::{Halt, Task, TimeLimit};
use crate::{cache, unblock};

const WEATHER: &str = "in.epw";

pub(crate) async fn run(task: &mut Task, job: Simulate) -> Result<(), Halt> {
    run_to(task, job, Extent::Whole).await
}

pub(crate) async fn run_to(task: &mut Task, job: Simulate, extent: Extent) -> Result<(), Halt> {
    let inputs = &job.inputs;
    if job.use_cache
        && let Some(earlier) = cache::SIMULATION.reuse(task, inputs).await?
    {
        task.reporter.log(cache::answered_by(earlier.job));
        task.outcome = earlier;
        return Ok(());
    }
    task.time_limit = time_limit(task, job.timeout_seconds);
    let engine = engine_of(task, inputs)?;
    let prepared = engine_input(task, &job, &engine).await?;
    engine::run(task, &engine, prepared, extent).await?;
    cache::SIMULATION.remember(task, inputs, &task.outcome).await;
    Ok(())
}

pub(crate) fn engine_of(task: &Task, inputs: &Inputs) -> anyhow::Result<EnergyPlus> {
    let mut engines = task.worker.engines.energyplus()?.into_iter();
    let engine = engines.find(|engine| engine.build == inputs.engine_build);
    engine.context("this worker no longer has the engine that the job asks for")
}

pub(crate) async fn schema_of(task: &Task, engine: &EnergyPlus) -> Result<Arc<Schema>, Halt> {
    task.install(&SCHEMAS).await?;
    let release = Version::parse(&engine.version).context("the engine has no version")?;
    Ok(task.worker.engines.schema(release, &|_| {})?)
}

/// Translates the model, sets its period and outputs, and expands its templates.
pub(crate) async fn engine_input(
    task: &mut Task,
    job: &Simulate,
    engine: &EnergyPlus,
) -> Result<Prepared, Halt> {
    let (worker, inputs, schema) =
        (task.worker.clone(), &job.inputs, schema_of(task, engine).await?);
    let (model, at_hand) = match Format::of(Path::new(&inputs.model.name)) {
        Some(Format::Osm) => translate::to_idf(task, job).await?,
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
    // Nobody could read the series of a variant of which only the metrics are kept.
    let with_series = task.keeps_results;
    let own_schema = schema.clone();
    let prepared = unblock(move || {
        let model = Document::parse(source, format, own_schema).map_err(model_error);
        Ok(model
            .and_then(|model| prepare(model, period, weather.as_deref(), &at_hand, with_series)))
    });
    let mut prepared = prepared.await?.map_err(|error| Halt::Failed(format!("{error:#}")))?;
    task.outcome.notes.append(&mut prepared.notes);
    prepared.files.extend(inputs.weather.map(|blob| File { name: WEATHER.into(), blob }));

    if prepared.has_templates {
        prepared.model = expand::templates(task, engine, prepared.model).await?;
        if with_series {
            let requested = unblock(move || Ok(with_hourly_series(prepared.model, schema)));
            prepared.model = requested.await?.map_err(|error| Halt::failed(model_error(error)))?;
        }
    }
    Ok(prepared)
}

/// Which fuels a model of templates uses shows only once they are expanded.
fn with_hourly_series(idf: Vec<u8>, schema: Arc<Schema>) -> Result<Vec<u8>, bem_document::Error> {
    let mut model = Document::parse(idf, Format::Idf, schema)?;
    bem_simulation::request_hourly_series(&mut model)?;
    model.to_bytes()
}

/// Those of the files `at_hand` that an IDF from the SDK names.
pub(crate) async fn files_named_in(
    task: &Task,
    idf: &File,
    at_hand: &[File],
) -> Result<Vec<File>, Halt> {
    task.install(&SCHEMAS).await?;
    let schema = task.worker.engines.schema(DEFAULT_ENERGYPLUS.release(), &|_| {})?;
    let source = task.worker.stores.blobs.read(idf.blob, MAX_MODEL_BYTES).await.map_err(
        |error| match error {
            BlobError::TooLarge { .. } => Halt::failed(error),
            _ => error.into(),
        },
    )?;
    let named = unblock(move || {
        Ok(Document::parse(source, Format::Idf, schema).map(|idf| file_references(&idf)))
    });
    let named = named.await?.map_err(|error| Halt::failed(model_error(error)))?;
    let mut files: Vec<File> =
        named.iter().filter_map(|named| companion(named, at_hand)).cloned().collect();
    files.sort_by(|one, other| one.name.cmp(&other.name));
    files.dedup();
    Ok(files)
}

/// A measure may name a file by a path of its own, or by its name alone.
fn companion<'a>(reference: &FileReference, at_hand: &'a [File]) -> Option<&'a File> {
    let has_its_name = |file: &&File| file.name.rsplit('/').next() == Some(reference.file_name());
    let exact = at_hand.iter().find(|file| file.name == reference.path.trim_start_matches("./"));
    exact.or_else(|| at_hand.iter().find(has_its_name))
}

pub(crate) fn time_limit(task: &Task, asked: Option<u64>) -> Option<TimeLimit> {
    let allowed = task.worker.settings.work.sim_timeout_seconds.into();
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
pub(crate) struct Prepared {
    pub model: Vec<u8>,
    pub format: Format,
    pub has_templates: bool,
    pub files: Vec<File>,
    pub progress: EngineProgress,
    pub notes: Vec<String>,
}

fn prepare(
    mut model: Document,
    period: Period,
    weather: Option<&[u8]>,
    at_hand: &[File],
    with_series: bool,
) -> anyhow::Result<Prepared> {
    let weather =
        weather.map(Epw::parse).transpose().map_err(|error| anyhow!("The weather file {error}"))?;
    let needs = Needs::of(&model, period)?;
    if let Some(reason) = needs.weather.filter(|_| weather.is_none()) {
        anyhow::bail!("No weather file: the model {reason}, and has no EPW. Pass epw_path.");
    }
    let mut files: Vec<File> = Vec::new();
    for reference in file_references(&model) {
        let file = companion(&reference, at_hand).with_context(|| {
            format!(
                "{} names {:?}, which did not come with the model",
                reference.named_by, reference.path
            )
        })?;
        let mut name =
            reference.stage_as(&mut model, reference.file_name()).map_err(model_error)?;
        // Two measures can each bring a file of one name.
        if files.iter().any(|staged| staged.name == name && staged.blob != file.blob) {
            let unique = format!("{:.8}+{}", file.blob.to_string(), reference.file_name());
            name = reference.stage_as(&mut model, &unique).map_err(model_error)?;
        }
        if files.iter().all(|staged| staged.name != name) {
            files.push(File { name, blob: file.blob });
        }
    }
    bem_simulation::set_period(&mut model, period, weather.as_ref()).map_err(model_error)?;
    bem_simulation::request_outputs(&mut model).map_err(model_error)?;
    if with_series && !needs.template_expansion {
        bem_simulation::request_hourly_series(&mut model).map_err(model_error)?;
    }
    let ground = ground::supply(&mut model, weather.as_ref()).map_err(|it| anyhow!(it.0))?;
    let notes = weather.iter().flat_map(|weather| bem_simulation::weather_notes(&model, weather));
    let notes = notes.chain(ground).collect();
    pad_templates(&mut model);
    // Templates can be expanded only in IDF.
    let format = if needs.template_expansion { Format::Idf } else { model.format() };
    Ok(Prepared {
        model: model.convert(format).map_err(model_error)?,
        format,
        has_templates: needs.template_expansion,
        files,
        progress: EngineProgress::new(&model),
        notes,
    })
}

/// The engine lets an object leave off its last fields, but ExpandObjects stops at some that do.
fn pad_templates(model: &mut Document) {
    let whole = |it: Object| Some((it.id, it.object_type()?.fields.len()));
    for (id, count) in model.of_family("HVACTemplate:").filter_map(whole).collect::<Vec<_>>() {
        model.pad(id, count);
    }
}

fn model_error(error: bem_document::Error) -> anyhow::Error {
    anyhow!("The model {error}")
}
