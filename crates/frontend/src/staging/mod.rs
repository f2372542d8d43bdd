//! From a caller's paths to everything that a simulation needs. What cannot run is refused here,
//! before it is queued. The user's files are only read.

pub mod companions;
mod engine;
mod soundness;
mod weather;
mod workflow;

pub use companions::files_left_behind;
pub use engine::{Preference, engine_for_workflows, migrate, migrate_for_run};
pub use soundness::{check_links, check_syntax, stated_version};
pub use weather::{models_weather, own_weather, read as read_weather, refer_to_weather};

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use bem_document::{Document, Format};
use bem_engines::DEFAULT_ENERGYPLUS;
use bem_jobs::BlobId;
use bem_jobs::spec::Engine;
use bem_simulation::{
    Needs, Period, as_the_engines_read, drop_weather_path, file_references, osm_outline,
};

use self::workflow::Workflow;
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::roots::{Confined, Roots};
use crate::workspace::{ModelFile, schema, unreadable};

pub struct Request {
    pub weather: Option<String>,
    /// The file that was downloaded for this model. It serves only if the model has none.
    pub downloaded: Option<String>,
    pub period: Period,
}

pub struct Staged {
    pub source: Confined,
    pub source_hash: BlobId,
    pub format: Format,
    /// The model, pointing at its staged companions.
    pub model: Contents,
    pub weather: Option<Weather>,
    pub companions: Vec<Companion>,
    pub period: Period,
    pub engine: Engine,
    pub remarks: Remarks,
}

#[derive(Default)]
pub struct Remarks {
    pub notes: Vec<String>,
    /// Reasons to doubt the result.
    pub concerns: Vec<String>,
}

pub struct Weather {
    pub source: Confined,
    pub source_hash: BlobId,
    /// In the form that the engine reads.
    pub contents: Contents,
}

pub struct Companion {
    pub source: Confined,
    /// Relative to the staged model.
    pub name: String,
    pub source_hash: BlobId,
    pub contents: Contents,
}

pub enum Contents {
    Bytes(Vec<u8>),
    File(File),
}

impl Contents {
    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Bytes(whole) => Ok(whole),
            file => file.write_to(&mut bytes).map(|_| bytes),
        }
    }

    /// Returns the hash of what was written.
    pub fn write_to(&self, target: &mut impl Write) -> io::Result<BlobId> {
        let mut hasher = blake3::Hasher::new();
        let mut write = |bytes: &[u8]| target.write_all(bytes).map(|()| _ = hasher.update(bytes));
        match self {
            Self::Bytes(bytes) => write(bytes)?,
            Self::File(file) => {
                let mut reader = BufReader::with_capacity(1 << 20, file);
                while let chunk @ [_, ..] = reader.fill_buf()? {
                    let length = write(chunk).map(|()| chunk.len())?;
                    reader.consume(length);
                }
            }
        }
        Ok(hasher.finalize().into())
    }
}

pub fn stage(
    call: &Call,
    file: ModelFile,
    request: &Request,
    offered: &[Engine],
) -> Result<Staged> {
    let roots = call.roots()?;
    let (subject, ModelFile { source, format, bytes }) = (file.subject(), file);
    let (invalid, source_hash) = (unreadable(&subject), BlobId::of(&bytes));
    let bytes = as_the_engines_read(bytes);
    let mut remarks = Remarks::default();

    let stated = stated_version(&subject, &bytes, format)?;
    let own = stated.filter(|_| format != Format::Osm).unwrap_or(DEFAULT_ENERGYPLUS.release());
    let (release, candidates) =
        engine::nearest(&subject, format, own, offered).map_err(|unsupported| {
            check_syntax(&subject, bytes.clone(), format).err().unwrap_or(unsupported)
        })?;
    let schema = if format == Format::Osm { osm_outline() } else { schema(call, format, own)? };
    let mut model = Document::parse(bytes, format, schema).map_err(invalid)?;
    if format == Format::Osm {
        remarks.concerns.extend(check_links(&subject, &model)?);
    } else if stated.is_none() {
        remarks
            .notes
            .push(format!("The model states no version, and was taken for EnergyPlus {own}."));
    }
    if release != own {
        remarks.notes.extend(engine::migrate_for_run(call, &subject, &mut model, own, release)?);
    }
    // The engine requires it, and in most files it comes well before the geometry.
    if format != Format::Osm && model.first("Building").is_none() {
        refuse!(
            "{subject} has no Building object, so it is truncated or only part of a model. Give a whole one."
        );
    }

    let needs =
        Needs::of(&model, request.period).map_err(|refusal| cannot_run(&subject, refusal))?;
    let engine = engine::capable(&subject, needs, format, &candidates)?;
    if request.period == Period::AsSaved && !needs.runs_on_weather {
        remarks.notes.push("The model is saved with no weather run, so it gives no energy use. Pass annual=true for a year.".into());
    }
    let workflow = Workflow::beside(&roots, &source);
    remarks.concerns.extend(workflow.and_then(|workflow| workflow.measures_left_out()));
    let weather = weather::stage(&roots, request, &source, &model, needs, &mut remarks)?;
    drop_weather_path(&mut model).map_err(invalid)?;
    let companions = companions::stage(&roots, &source, &mut model, &mut remarks.notes)?;
    let (model, period) = (Contents::Bytes(model.to_bytes().map_err(invalid)?), request.period);
    Ok(Staged { source, source_hash, format, model, weather, companions, period, engine, remarks })
}

/// An OSM that points at its staged companions, and those.
pub fn stage_for_translation(call: &Call, file: ModelFile) -> Result<(Vec<u8>, Vec<Companion>)> {
    let (subject, bytes) = (file.subject(), as_the_engines_read(file.bytes));
    stated_version(&subject, &bytes, Format::Osm)?;
    let mut model =
        Document::parse(bytes, Format::Osm, osm_outline()).map_err(unreadable(&subject))?;
    check_links(&subject, &model)?;
    let companions = companions::stage(&call.roots()?, &file.source, &mut model, &mut Vec::new())?;
    Ok((model.to_bytes().map_err(unreadable(&subject))?, companions))
}

/// Why a run would be refused for a file that the model names.
pub fn missing_companion(roots: &Roots, source: &Confined, model: &Document) -> Option<String> {
    // Staging rewrites the paths, and so needs a copy.
    let mut model = (!file_references(model).is_empty()).then(|| model.clone())?;
    Some(companions::stage(roots, source, &mut model, &mut Vec::new()).err()?.message)
}

/// Why a run that is given no weather file would be refused.
pub fn missing_weather(
    roots: &Roots,
    source: &Confined,
    model: &Document,
    downloaded: Option<String>,
) -> Option<String> {
    let request = Request { weather: None, downloaded, period: Period::AsSaved };
    let needs = Needs::of(model, request.period).ok()?;
    let staged = weather::stage(roots, &request, source, model, needs, &mut Remarks::default());
    Some(staged.err()?.message)
}

fn cannot_run(subject: &str, refusal: bem_simulation::Refusal) -> Failure {
    Failure::new(format!("{subject} cannot be run: {refusal}."))
}

/// A name that is safe in a model's text and on any file system.
pub fn plain_name(path: &Path) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let name: String = crate::words::file_name(path).chars().map(plain).collect();
    name[name.len().saturating_sub(150)..].trim_start_matches('.').into()
}
