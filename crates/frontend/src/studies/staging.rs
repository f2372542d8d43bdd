//! From a plan to everything that its variants need. What cannot run is refused here.

use bem_document::{Document, Format, Rejected, Version};
use bem_engines::{SDK, SDK_VERSION};
use bem_jobs::spec::{self, File, Inputs};
use bem_jobs::{BlobId, JobId};
use bem_simulation::{Needs, Period};
use bem_study::{Action, Domain, Plan, Variant, WEATHER};

use super::record::{FORMAT, Setup};
use super::{Course, Study, scripts};
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::runs::Status;
use crate::staging::{self, Request, Staged, plain_name, read_weather, stated_version};
use crate::words::{clipped, now, shown};
use crate::workspace::{ModelFile, schema, unreadable};

/// All are held in memory until they are written.
const MAX_WEATHER_FILES: usize = 100;
const MAX_NOTES: usize = 8;

pub struct Draft {
    pub name: Option<String>,
    /// How the variants were chosen, in a few words.
    pub design: String,
    /// Its files are added here.
    pub plan: Plan,
    /// Numbered from 0, with the baselines first.
    pub variants: Vec<Variant>,
    /// For a search, some that it might propose. They are checked, and not run.
    pub trials: Vec<Variant>,
    pub request: Request,
}

pub struct StagedStudy {
    pub study: Study,
    pub(super) setup: Setup,
    pub(super) variants: Vec<Variant>,
    /// Of each of the setup's files.
    pub(super) contents: Vec<Vec<u8>>,
    /// How many variants' edits were tried on the model.
    pub rehearsed: usize,
}

pub async fn stage(call: &Call, file: ModelFile, mut draft: Draft) -> Result<StagedStudy> {
    let listed = draft.variants.len();
    draft.variants.append(&mut draft.trials);
    let source_hash = BlobId::of(&file.bytes);
    let file = upgraded(call, file).await?;
    let (mut draft, script_files) = scripts::stage(call, draft, &file).await?;
    let _turn = (call.user.staging.acquire().await?, call.app.staging.acquire().await?);
    let (offered, slots) = (call.app.fleet.engines().await?, call.app.fleet.slots_for_one_user());
    let course = Course { slots: slots.await?, ..Course::default() };
    call.blocking(move |call| {
        bem_study::check_arguments(&draft.plan, &draft.variants)?;
        let others = other_weather(&draft.plan)?;
        let uses_own = draft.variants.iter().any(|it| draft.plan.weather_key(it).is_empty());
        if !uses_own {
            draft.request.weather = others.first().cloned();
        }
        let Staged { source, format, model, weather, companions, period, engine, remarks, .. } =
            staging::stage(call, file, &draft.request, &offered)?;
        let Draft { name, design, mut plan, mut variants, .. } = draft;
        let release = Version::parse(&engine.version).unwrap_or(SDK_VERSION);
        scripts::check_order(&plan, &variants, format, release)?;
        let bytes = model.into_bytes()?;
        let model = Document::parse(bytes.clone(), format, schema(call, format, release)?)
            .map_err(unreadable("The model"))?;
        let standards = || call.standards().map_err(|failure| Rejected(failure.message));
        plan.search.iter().try_for_each(|search| search.check(&plan, &model, period))?;
        let rehearsed = bem_study::rehearse(&plan, &variants, &model, &standards)?;
        let is_script = |step: &&bem_study::Step| matches!(step.action(&plan.kit), Ok(Action::Script(_)));
        let steps = plan.steps.iter().chain(variants.last().into_iter().flat_map(|it| &it.steps));
        let guessed_seconds =
            bem_study::seconds_for_one(&model, period, steps.filter(is_script).count());
        variants.truncate(listed);

        // Both would lie in one sandbox, where the model's copy may be cut down.
        let is_taken = |name: &String| companions.iter().any(|it| it.name == *name);
        if let Some((name, _)) = script_files.iter().find(|(name, _)| is_taken(name)) {
            let name = name.rsplit('/').next().unwrap_or(name);
            refuse!("The model and a measure's argument both name {name}. Write ./{name} there.");
        }
        let mut notes = [remarks.concerns, remarks.notes].concat();
        let mut weathers = Vec::new();
        if let Some(own) = weather.filter(|_| uses_own) {
            weathers.push((String::new(), own.source, own.contents.into_bytes()?));
        }
        for given in others {
            let (source, bytes) = read_other(call, &given, &model, period, &mut notes)?;
            weathers.push((given, source, bytes));
        }
        notes.truncate(MAX_NOTES);
        if weathers.len() > 1 {
            notes.push("Only the weather file changes with the parameter weather. Design days, and so the sizes of equipment, stay the model's.".into());
        }

        // In the order of `Setup::files`.
        let mut contents = Vec::new();
        let mut keep = |name: String, bytes: Vec<u8>| {
            let blob = BlobId::of(&bytes);
            contents.push(bytes);
            File { name, blob }
        };
        let model = keep(format!("in.{}", format.extension()), bytes);
        let companions = companions.into_iter().map(|it| Ok(keep(it.name, it.contents.into_bytes()?)));
        let companions = companions.collect::<Result<_>>()?;
        let weather = weathers.into_iter().enumerate().map(|(at, (key, source, bytes))| {
            let name = format!("{at}-{}", plain_name(source.path()));
            plan.weather.insert(key, name.clone());
            keep(name, bytes)
        });
        let weather = weather.collect();
        let script_files = script_files.into_iter().map(|(name, it)| Ok(keep(name, it.into_bytes()?)));
        let script_files = script_files.collect::<Result<_>>()?;
        plan.kit.release = engine.version.clone();

        let stem = source.path().file_stem().unwrap_or_default();
        let study = Study {
            format: FORMAT,
            study_id: JobId::new(),
            name: name.unwrap_or_else(|| shown(stem.as_ref())),
            design,
            status: Status::Queued,
            created_at: now(),
            ended_at: None,
            error: None,
            notes,
            total: plan.total(listed),
            succeeded: 0,
            failed: 0,
            slot_seconds: 0.0,
            guessed_seconds,
            rows: Default::default(),
            resubmissions: 0,
            queue: call.app.fleet.queue_name(),
            course,
        };
        let base = Inputs {
            model,
            weather: None,
            companions,
            period: match period {
                Period::AsSaved => spec::Period::AsSaved,
                Period::Annual => spec::Period::Annual,
                Period::DesignDays => spec::Period::DesignDays,
            },
            engine_build: engine.build.clone(),
            sdk_build: SDK.build().filter(|_| format == Format::Osm).map(Into::into),
        };
        let (model_path, model_blake3) = (shown(source.path()), source_hash);
        let setup = Setup { plan, model_path, model_blake3, engine, base, weather, script_files };
        Ok(StagedStudy { study, setup, variants, contents, rehearsed })
    })
    .await
}

/// Only an OSM of the SDK's version can be edited.
async fn upgraded(call: &Call, file: ModelFile) -> Result<ModelFile> {
    let subject = file.subject();
    let stated = stated_version(&subject, &file.bytes, file.format)?;
    if file.format != Format::Osm || stated.is_none_or(|version| version >= SDK_VERSION) {
        return Ok(file);
    }
    let path = shown(file.source.path());
    let loaded = crate::workspace::Loaded::read(call, &path, Default::default()).await?;
    Ok(ModelFile { bytes: loaded.document.to_bytes().map_err(unreadable(&subject))?, ..file })
}

/// The paths that the parameter `weather` has.
fn other_weather(plan: &Plan) -> Result<Vec<String>> {
    let domain = plan.place_of(WEATHER).map(|at| &plan.parameters[at].domain);
    let Some(Domain::Values(values)) = domain else { return Ok(Vec::new()) };
    if values.len() > MAX_WEATHER_FILES {
        refuse!("A study has {MAX_WEATHER_FILES} weather files at most. Split it in several.");
    }
    Ok(values.iter().filter_map(|value| value.as_str().map(Into::into)).collect())
}

fn read_other(
    call: &Call,
    given: &str,
    model: &Document,
    period: Period,
    notes: &mut Vec<String>,
) -> Result<(crate::roots::Confined, Vec<u8>)> {
    let source = call.roots()?.find_weather(given)?;
    let ((_, weather), given) = (read_weather(&source)?, clipped(given, 200));
    if Needs::of(model, period).is_ok_and(|needs| needs.runs_on_weather) {
        Needs::check_weather(model, period, &weather).map_err(|refusal| {
            Failure::new(format!("The model cannot be run on {given}: {refusal}."))
        })?;
        if !weather.gaps.is_empty() {
            notes.push(format!("{given} lacks {}, which the engine makes up.", weather.gaps));
        }
    }
    Ok((source, weather.bytes))
}
