//! The model of any variant, made again by a worker.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use bem_document::{Document, Format, Version};
use bem_engines::SDK_VERSION;
use bem_jobs::JobId;
use bem_jobs::spec::{self, Inputs, Job};
use bem_simulation::name_weather;

use super::Study;
use super::record::Setup;
use crate::call::Call;
use crate::failure::{Code, Result, refuse};
use crate::runs::layout;
use crate::short_jobs::{self, Ended};
use crate::staging::Contents;
use crate::words::shown;
use crate::workspace::{schema, unreadable};

pub struct Written {
    pub model_path: PathBuf,
    pub epw_path: Option<PathBuf>,
    pub label: String,
}

fn usual_folder(call: &Call, id: JobId, number: u32) -> PathBuf {
    call.runs().root().join(format!("exports/study_{id}_variant_{number}"))
}

/// Its path in `exports`. One that is there already may have been edited, and stays.
pub async fn usual_model(call: &Call, study: &Study, number: u32) -> Result<PathBuf> {
    let folder = usual_folder(call, study.study_id, number);
    let names = [Format::Osm, Format::Idf, Format::EpJson]
        .map(|it| format!("variant_{number}.{}", it.extension()));
    match names.iter().map(|name| folder.join(name)).find(|path| path.exists()) {
        Some(path) => Ok(path),
        None => Ok(write_in(call, study, number, &folder).await?.model_path),
    }
}

/// Writes it, with its weather and companions, in a new folder; without one, in `exports`.
pub async fn write_model(
    call: &Call,
    study: &Study,
    number: u32,
    folder: Option<&Path>,
) -> Result<Written> {
    // Its schedule files are cut down to what it reads, so none may replace a user's own. And an
    // earlier export may have been edited.
    let is_free = |path: &Path| !path.exists() || path.read_dir().is_ok_and(|it| it.count() == 0);
    let Some(folder) = folder else {
        let usual = usual_folder(call, study.study_id, number);
        let others = (2..).map(|copy: u32| PathBuf::from(format!("{}_{copy}", usual.display())));
        let free = [usual.clone()].into_iter().chain(others).find(|path| is_free(path));
        return write_in(call, study, number, &free.context("no folder is free")?).await;
    };
    let target = call.roots()?.confine_for_writing(folder)?.path().to_owned();
    if !is_free(&target) {
        return Err(Code::InvalidDestination.because(format!(
            "{} already exists. A variant's model needs a new folder as output_path.",
            shown(&target)
        )));
    }
    write_in(call, study, number, &target).await
}

async fn write_in(call: &Call, study: &Study, number: u32, folder: &Path) -> Result<Written> {
    let (id, own) = (study.study_id, study.clone());
    let target = call.roots()?.confine_for_writing(folder)?.path().to_owned();
    let read = call.blocking(move |call| {
        let studies = &call.user.studies;
        let Some(variant) = studies.variants(&own)?.into_iter().find(|it| it.number == number)
        else {
            refuse!("The study has no variant {number}. get_study lists them.");
        };
        let mut setup = Setup::load(&studies.folder(id))?;
        let weather = setup.plan.weather.get(setup.plan.weather_key(&variant)).cloned();
        setup.weather.retain(|file| Some(&file.name) == weather.as_ref());
        setup.plan.kit.measuring.meters.clear();
        let open = |(place, file): (PathBuf, &spec::File)| {
            let opened = fs::File::open(studies.folder(id).join(place))?;
            Ok((file.name.clone(), Contents::File(opened)))
        };
        let files = setup.files().map(open).collect::<Result<_>>()?;
        Ok((setup, variant, files))
    });
    let (setup, variant, files) = read.await?;
    let job = Job::Variant(spec::Variant {
        base: Inputs { weather: setup.weather.first().map(|file| file.blob), ..setup.base },
        script_files: setup.script_files,
        order: serde_json::to_string(&setup.plan.order(&variant))?,
        is_run: false,
    });
    let ended = short_jobs::run(call, files, |_| job).await?;
    if let Some(failure) = &ended.failure {
        refuse!("Variant {number} has no model, as a step fails. {failure}");
    }
    let label = setup.plan.label(&variant);
    let release = Version::parse(&setup.engine.version).unwrap_or(SDK_VERSION);
    call.blocking(move |call| {
        let (model_path, epw_path) = lay_out(call, ended, number, release, &target)?;
        Ok(Written { model_path, epw_path, label })
    })
    .await
}

fn lay_out(
    call: &Call,
    Ended { mut files, .. }: Ended,
    number: u32,
    release: Version,
    target: &Path,
) -> Result<(PathBuf, Option<PathBuf>)> {
    let formats = [Format::Osm, Format::Idf, Format::EpJson].into_iter();
    let mut found = formats.filter_map(|format| {
        Some((format, files.remove(&format!("{}in.{}", spec::Variant::MODEL, format.extension()))?))
    });
    let (format, bytes) = found.next().context("the worker left no model")?;
    let mut model = Document::parse(bytes, format, schema(call, format, release)?)
        .map_err(unreadable("The variant's model"))?;
    let [name, epw] = [format.extension(), "epw"].map(|end| format!("variant_{number}.{end}"));
    let weather = files.remove(spec::Variant::WEATHER).map(|bytes| (epw.clone(), bytes));
    let has_weather = weather.is_some();
    if has_weather {
        // Or it would run on the base model's.
        name_weather(&mut model, &epw)?;
    }
    let companions = files.into_iter().filter_map(|(name, bytes)| {
        Some((name.strip_prefix(spec::Variant::MODEL)?.to_owned(), bytes))
    });
    let files: Vec<_> =
        companions.chain(weather).chain([(name.clone(), model.to_bytes()?)]).collect();

    let size = files.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    let (_room, roots) = (call.user.uploads.reserve(size, files.len() + 2)?, call.roots()?);
    for (name, bytes) in files {
        if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_))) {
            refuse!("A worker named a file {name:?}.");
        }
        let path = roots.confine_for_writing(&target.join(name))?;
        let folder = path.path().parent().unwrap_or(target);
        fs::create_dir_all(folder)?;
        layout::write_whole(path.path(), bytes)?;
    }
    Ok((target.join(name), has_weather.then(|| target.join(epw))))
}
