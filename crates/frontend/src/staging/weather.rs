//! Which weather a model runs on.

use bem_document::{Document, text};
use bem_jobs::BlobId;
use bem_simulation::{Needs, weather_reference};
use bem_weather::{Epw, MAX_EPW_BYTES};

use super::companions::near_model;
use super::{Request, Weather, cannot_run};
use crate::failure::{Code, Failure, Result};
use crate::roots::{Confined, Roots};
use crate::words::clipped;

const MAX_WORKFLOW_BYTES: u64 = 10_000_000;
const ADVICE: &str = "Pass epw_path; list_weather_files shows the choices.";

pub fn stage(
    roots: &Roots,
    request: &Request,
    source: &Confined,
    model: &Document,
    needs: Needs,
    notes: &mut Vec<String>,
) -> Result<Option<Weather>> {
    let about_weather = |failure: Failure| failure.about("The weather file");
    let source = match &request.weather {
        Some(given) => roots.find(given).map_err(about_weather)?,
        None => {
            // Even design days read mains and ground temperatures from it, so it goes along if it can.
            let found = match (implied(roots, source, model), needs.weather) {
                (Ok(Some(found)), _) => found,
                (_, None) => return Ok(None),
                (Err(failure), _) => return Err(failure),
                (Ok(None), Some(reason)) => {
                    return Err(Code::NotFound.because(format!(
                        "No weather file: the model {} {reason}, and names no EPW. {ADVICE}",
                        source.path().display()
                    )));
                }
            };
            notes.push(format!(
                "No epw_path was given, so the weather is {}.",
                found.path().display()
            ));
            found
        }
    };
    let subject = format!("The weather file {}", source.path().display());
    let bytes = source.read(MAX_EPW_BYTES).map_err(about_weather)?;
    let weather =
        Epw::parse(&bytes).map_err(|error| Failure::new(format!("{subject} {error}.")))?;
    Needs::check_weather(request.period, &weather)
        .map_err(|refusal| cannot_run("The model", refusal))?;
    Ok(Some(Weather { source, source_hash: BlobId::of(&bytes), bytes: weather.bytes }))
}

/// The file that the model or its workflow names. Only if they name none does one count for
/// lying beside the model.
fn implied(roots: &Roots, source: &Confined, model: &Document) -> Result<Option<Confined>> {
    let named: Vec<String> =
        weather_reference(model).into_iter().chain(in_workflow(roots, source)).collect();
    for written in &named {
        if let Some(found) = near_model(roots, source, model.format(), written) {
            return Ok(Some(found));
        }
        // A weather file's name says which it is, wherever it lies.
        let name = written.rsplit('/').next().unwrap_or_default();
        if let Some(found) =
            roots.search(name).map_err(|failure| failure.about("The model's weather file"))?
        {
            return Ok(Some(found));
        }
    }
    if let Some(written) = named.first() {
        return Err(Code::NotFound.because(format!(
            "The model's weather file {:?} was not found in the allowed directories. {ADVICE}",
            clipped(written, 300)
        )));
    }
    let namesake = roots.in_any_case(&source.path().with_extension("epw")).ok().flatten();
    Ok(namesake.or_else(|| only_one_in_files(roots, source)))
}

fn in_workflow(roots: &Roots, model: &Confined) -> Option<String> {
    let workflow = roots.confine(&model.path().with_extension("").join("workflow.osw")).ok()?;
    let workflow: serde_json::Value =
        serde_json::from_str(&text(&workflow.read(MAX_WORKFLOW_BYTES).ok()?)).ok()?;
    workflow["weather_file"]
        .as_str()
        .filter(|path| !path.is_empty())
        .map(|path| path.replace('\\', "/"))
}

fn only_one_in_files(roots: &Roots, model: &Confined) -> Option<Confined> {
    let folder = roots.confine(&model.path().with_extension("").join("files")).ok()?;
    let [only] = roots.under(&folder, 1, is_epw).files.try_into().ok()?;
    Some(only)
}

pub fn is_epw(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("epw"))
}
