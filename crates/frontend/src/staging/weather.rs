//! Which weather a model runs on.

use bem_document::{Document, Format};
use bem_jobs::BlobId;
use bem_simulation::{
    Needs, is_the_models_station, name_weather, replace_workflow_weather,
    replaced_workflow_weather, weather_reference,
};
use bem_weather::{Epw, MAX_EPW_BYTES};

use super::companions::{folders, near_model};
use super::workflow::Workflow;
use super::{Contents, Remarks, Request, Weather, cannot_run};
use crate::call::Call;
use crate::failure::{Code, Failure, Result, refuse};
use crate::roots::{Confined, Roots, is_epw};
use crate::words::{clipped, file_name, shown};
use crate::workspace::Model;

const ADVICE: &str = "Pass epw_path; list_weather_files shows the choices.";

pub(super) fn stage(
    roots: &Roots,
    request: &Request,
    source: &Confined,
    model: &Document,
    needs: Needs,
    remarks: &mut Remarks,
) -> Result<Option<Weather>> {
    let source = match &request.weather {
        Some(given) => roots.find_weather(given)?,
        None => {
            // Even design days read mains and ground temperatures from it, so it goes along if it can.
            let found =
                match (implied(roots, source, model, request.downloaded.as_deref()), needs.weather)
                {
                    (Ok(Some(found)), _) => found,
                    (_, None) => return Ok(None),
                    (Err(failure), _) => return Err(failure),
                    (Ok(None), Some(reason)) => {
                        let model = source.path().display();
                        return Err(Code::NotFound.because(format!(
                        "No weather file: the model {model} {reason}, and names no EPW. {ADVICE}"
                    )));
                    }
                };
            // Every reply about the run repeats its notes, so what is no news gets none.
            if !is_where_the_model_says(source, model, &found) {
                let path = found.path().display();
                remarks.notes.push(format!("No epw_path was given, so the weather is {path}."));
            }
            found
        }
    };
    let (source_hash, weather) = read(&source)?;
    if needs.runs_on_weather {
        Needs::check_weather(model, request.period, &weather)
            .map_err(|refusal| cannot_run("The model", refusal))?;
        if !weather.gaps.is_empty() {
            remarks.concerns.push(format!(
                "The weather file lacks {}, which the engine made up.",
                weather.gaps
            ));
        }
    }
    Ok(Some(Weather { source, source_hash, contents: Contents::Bytes(weather.bytes) }))
}

fn is_where_the_model_says(source: &Confined, model: &Document, weather: &Confined) -> bool {
    weather_reference(model).is_some_and(|own| source.path().with_file_name(own) == weather.path())
}

pub fn read(source: &Confined) -> Result<(BlobId, Epw)> {
    let bytes = source.read(MAX_EPW_BYTES).map_err(|failure| failure.about("The weather file"))?;
    let invalid =
        |error| Failure::new(format!("The weather file {} {error}.", source.path().display()));
    Ok((BlobId::of(&bytes), Epw::parse(&bytes).map_err(invalid)?))
}

/// The file that a run of an open model would use if it were given none.
pub fn models_weather(call: &Call, model: &Model) -> Result<Option<Confined>> {
    let downloaded = call.user.models.downloaded_weather(&model.handle);
    implied(&call.roots()?, &model.place(call)?, model.document(), downloaded.as_deref())
}

fn implied(
    roots: &Roots,
    source: &Confined,
    model: &Document,
    downloaded: Option<&str>,
) -> Result<Option<Confined>> {
    let find =
        |path| roots.find(path).map_err(|failure| failure.about("The downloaded weather file"));
    own_weather(roots, source, model)?.map(Ok).or_else(|| downloaded.map(find)).transpose()
}

/// Makes a model name this file as its weather, in a way that is sure to lead back to it. Returns a
/// warning.
pub fn refer_to_weather(
    roots: &Roots,
    source: &Confined,
    is_saved: bool,
    model: &mut Document,
    file: &Confined,
) -> Result<Option<String>> {
    let other = Workflow::beside(roots, source).and_then(|workflow| workflow.weather());
    let other = other
        .filter(|other| !file_name(other.as_ref()).eq_ignore_ascii_case(&file_name(file.path())));
    other.iter().try_for_each(|other| replace_workflow_weather(model, other))?;
    // A path from the model's folder lets the project move, but a namesake could come before it.
    let within = source.path().parent().and_then(|folder| file.path().strip_prefix(folder).ok());
    for path in within.filter(|_| is_saved).into_iter().chain([file.path()]) {
        name_weather(model, &shown(path))?;
        if own_weather(roots, source, model).is_ok_and(|found| found.as_ref() == Some(file)) {
            return Ok(other.filter(|_| model.format() == Format::Osm).map(|other| {
                format!(
                    "The model's workflow.osw still names {:?}, which run_osw and the OpenStudio application would use.",
                    clipped(&other, 300)
                )
            }));
        }
    }
    refuse!(
        "The model cannot name {} so that a run would find it. Give the file a plain name that ends in .epw.",
        file.path().display()
    )
}

/// The file that the model or its workflow names. Only if they name none does one count for
/// lying beside the model.
pub fn own_weather(roots: &Roots, source: &Confined, model: &Document) -> Result<Option<Confined>> {
    let workflow = Workflow::beside(roots, source);
    let own = weather_reference(model);
    // An IDF names weather only when it was chosen here, and an OSM notes when it was.
    let is_replaced = |path: &String| match model.format() {
        Format::Osm => replaced_workflow_weather(model).as_ref() == Some(path),
        Format::Idf | Format::EpJson => true,
    };
    let workflows = workflow.as_ref().and_then(Workflow::weather);
    let workflows = workflows.filter(|path| own.is_none() || !is_replaced(path));
    let named: Vec<String> = own.into_iter().chain(workflows).collect();
    let Some(written) = named.first() else {
        return Ok(roots
            .in_any_case(&source.path().with_extension("epw"))
            .or_else(|| only_one_in_files(roots, source)));
    };
    let subject = format!("The model's weather file {:?}", clipped(written, 300));
    let names: Vec<&str> = named.iter().filter_map(|path| path.rsplit('/').next()).collect();
    if let Some(other) = names.iter().find(|name| !name.eq_ignore_ascii_case(names[0])) {
        return Err(Failure::new(format!(
            "{subject} is not the one in its workflow.osw, {:?}. {ADVICE}",
            clipped(other, 300)
        )));
    }
    let folders: Vec<_> = folders(source, model.format())
        .into_iter()
        .chain(workflow.map(|workflow| workflow.folder))
        .collect();
    for written in &named {
        if let Some(found) = near_model(roots, source, &folders, written)
            .map_err(|failure| failure.about(&subject))?
        {
            return Ok(Some(found));
        }
    }
    // Further off, a file of that name counts only if it is for the place that the model records.
    let elsewhere =
        roots.search(names[0]).map_err(|failure| failure.about("The model's weather file"))?;
    let elsewhere = elsewhere
        .filter(|file| read(file).is_ok_and(|(_, weather)| is_the_models_station(model, &weather)));
    let missing = || {
        Code::NotFound
            .because(format!("{subject} was not found in the allowed directories. {ADVICE}"))
    };
    elsewhere.ok_or_else(missing).map(Some)
}

fn only_one_in_files(roots: &Roots, model: &Confined) -> Option<Confined> {
    let folder = roots.confine(&model.path().with_extension("").join("files")).ok()?;
    let [only] = roots.under(&folder, 1, is_epw).files.try_into().ok()?;
    Some(only)
}
