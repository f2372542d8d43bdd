//! From a caller's paths to everything that a simulation needs. What cannot run is refused here,
//! before it is queued. The user's files are only read.

mod companions;
mod engine;
mod weather;
mod workflow;

pub use weather::is_epw;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use bem_document::{Document, Format, MAX_MODEL_BYTES, Version};
use bem_engines::{DEFAULT_ENERGYPLUS, OLDEST_OSM, SDK_VERSION};
use bem_jobs::BlobId;
use bem_jobs::spec::Engine;
use bem_simulation::{Needs, Period, as_the_engines_read, dangling_references, osm_outline};

use self::workflow::Workflow;
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::roots::Confined;
use crate::words::clipped;

/// With this many links to nowhere, an OSM has lost its end and not just an object or two.
const DANGLING_IF_TRUNCATED: usize = 10;

pub struct Request {
    pub model: String,
    pub weather: Option<String>,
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

pub fn stage(call: &Call, request: &Request, offered: &[Engine]) -> Result<Staged> {
    let roots = call.roots()?;
    let source = roots.find(&request.model).map_err(|failure| failure.about("The model"))?;
    let subject = format!("The model {}", source.path().display());
    let invalid = |error: bem_document::Error| Failure::new(format!("{subject} {error}."));
    let bytes = source.read(MAX_MODEL_BYTES).map_err(|failure| failure.about("The model"))?;
    let Some(format) = Format::of(source.path()) else {
        refuse!("{subject} is not an .osm, .idf or .epJSON file. Give one of those.");
    };
    let source_hash = BlobId::of(&bytes);
    let bytes = as_the_engines_read(bytes);
    let ends_a_line = bytes.ends_with(b"\n");
    let mut remarks = Remarks::default();

    let stated = Version::stated_in(&bytes, format).map_err(invalid)?;
    let release = engine_release(&subject, format, stated.as_deref())?;
    let candidates = engine::of_release(&subject, release, offered).map_err(|unsupported| {
        // No engine would help a file with macros or one that is cut short, so that is said first.
        let is_text = format == Format::Idf;
        let syntax = is_text.then(|| Document::parse(bytes.clone(), format, osm_outline()).err());
        syntax.flatten().map_or(unsupported, invalid)
    })?;
    let schema = match format {
        Format::Osm => osm_outline(),
        _ => call.app.engines.schema(release, &|step| call.report_install(step))?,
    };
    let mut model = Document::parse(bytes, format, schema).map_err(invalid)?;
    match (format, stated) {
        (Format::Osm, None) => refuse!(
            "{subject} has no OS:Version object, so it is truncated or is not an OSM. Check that it is the right file."
        ),
        (Format::Osm, _) => remarks.concerns.extend(check_links(&subject, &model, ends_a_line)?),
        (_, None) => remarks
            .notes
            .push(format!("The model states no version, and was taken for EnergyPlus {release}.")),
        _ => {}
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
    let companions = companions::stage(&roots, &source, &mut model, &mut remarks.notes)?;
    let (model, period) = (Contents::Bytes(model.to_bytes().map_err(invalid)?), request.period);
    Ok(Staged { source, source_hash, format, model, weather, companions, period, engine, remarks })
}

fn cannot_run(subject: &str, refusal: bem_simulation::Refusal) -> Failure {
    Failure::new(format!("{subject} cannot be run: {refusal}."))
}

/// The EnergyPlus release that a model of the stated version runs on.
fn engine_release(subject: &str, format: Format, stated: Option<&str>) -> Result<Version> {
    let Some(stated) = stated else { return Ok(DEFAULT_ENERGYPLUS.release()) };
    match (Version::parse(stated), format) {
        (None, _) => refuse!(
            "{subject} states the version {:?}, which is unsupported. Write it as in 25.2.",
            clipped(stated, 40)
        ),
        (Some(version), Format::Osm) if version > SDK_VERSION => refuse!(
            "{subject} is of OpenStudio version {version}, which is unsupported: the newest is {SDK_VERSION}. \
             Export it as an IDF and run that, with an EnergyPlus of its version in ENERGYPLUS_DIR."
        ),
        (Some(version), Format::Osm) if version < OLDEST_OSM => refuse!(
            "{subject} is of OpenStudio version {version}, which is unsupported: the oldest that can \
             be upgraded is {OLDEST_OSM}. Export it as an IDF from the program that made it."
        ),
        (Some(_), Format::Osm) => Ok(DEFAULT_ENERGYPLUS.release()),
        (Some(version), _) => Ok(version),
    }
}

/// An OSM that is cut between two objects still loads, and would be simulated with parts missing.
fn check_links(subject: &str, osm: &Document, ends_a_line: bool) -> Result<Option<String>> {
    let dangling = dangling_references(osm);
    let Some(first) = dangling.first() else { return Ok(None) };
    let finding = format!(
        "{} of its objects, such as {}, refer to objects that are not in the file",
        dangling.len(),
        clipped(&first.to_string(), 120)
    );
    if !ends_a_line || dangling.len() >= DANGLING_IF_TRUNCATED {
        refuse!("{subject} is truncated or damaged: {finding}. Copy or save the file again.");
    }
    Ok(Some(format!("In the model, {finding}; those links were ignored.")))
}

/// A name that is safe in a model's text and on any file system.
pub fn plain_name(path: &Path) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let name: String = crate::words::file_name(path).chars().map(plain).collect();
    name[name.len().saturating_sub(150)..].trim_start_matches('.').into()
}
