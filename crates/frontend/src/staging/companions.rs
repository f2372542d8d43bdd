//! The files that a model names, such as the data of a `Schedule:File`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bem_document::{Document, Format};
use bem_simulation::{FileReference, file_references};

use super::{Companion, plain_name};
use crate::failure::{Code, Result, refuse};
use crate::roots::{Confined, Roots};
use crate::words::{clipped, shown};

const MAX_FILES: usize = 500;
const MAX_FILE_BYTES: u64 = 500_000_000;
const MAX_NOTES: usize = 5;

/// Finds each file and points the model at its staged copy, so that no path of the user's
/// computer reaches the worker or the cache key.
pub fn stage(
    roots: &Roots,
    source: &Confined,
    model: &mut Document,
    notes: &mut Vec<String>,
) -> Result<Vec<Companion>> {
    let mut companions = Vec::new();
    let (mut names, mut taken) = (HashMap::<String, String>::new(), HashSet::new());
    for reference in file_references(model) {
        if let Some(name) = names.get(&reference.path) {
            reference.stage_as(model, name)?;
            continue;
        }
        if names.len() == MAX_FILES {
            refuse!(
                "The model names more than {MAX_FILES} files, which is the limit. Put several schedules in one file."
            );
        }
        let found = locate(roots, source, model.format(), &reference)?;
        if !found.path().ends_with(&reference.path) && notes.len() < MAX_NOTES {
            notes.push(format!(
                "{} was used for {:?}.",
                found.path().display(),
                clipped(&reference.path, 200)
            ));
        }
        // Files in different folders can share a name.
        let plain = plain_name(found.path());
        let name =
            if taken.insert(plain.clone()) { plain } else { format!("{}+{plain}", names.len()) };
        let file = found.open_within(MAX_FILE_BYTES)?;
        companions.push(Companion { name: reference.stage_as(model, &name)?, source: found, file });
        names.insert(reference.path, name);
    }
    Ok(companions)
}

fn locate(
    roots: &Roots,
    model: &Confined,
    format: Format,
    reference: &FileReference,
) -> Result<Confined> {
    if let Some(found) = near_model(roots, model, format, &reference.path) {
        return Ok(found);
    }
    let (named_by, written) = (clipped(&reference.named_by, 200), clipped(&reference.path, 300));
    let folders = folders(model, format).map(|folder| shown(&folder));
    let advice =
        format!("Put {:?} in one of {}.", clipped(reference.file_name(), 200), folders.join(", "));
    Err(match roots.confine(&model.path().with_file_name("").join(&reference.path)) {
        Ok(_) => Code::NotFound.because(format!("The model's {named_by} names the file {written:?}, which was not found. {advice}")),
        Err(_) => Code::InvalidPath.because(format!(
            "The model's {named_by} names the file {written:?}, which is not allowed: it is hidden or \
             outside the allowed directories, and was not found beside the model. {advice}"
        )),
    })
}

/// Tries the path as written, then its last part alone, since it may be from another computer.
/// Only the model's own folders are searched: a namesake elsewhere is likely another project's.
pub fn near_model(
    roots: &Roots,
    model: &Confined,
    format: Format,
    written: &str,
) -> Option<Confined> {
    let folders = folders(model, format);
    let spellings = [Path::new(written), Path::new(Path::new(written).file_name()?)];
    let mut candidates =
        spellings.into_iter().flat_map(|path| folders.iter().map(move |folder| folder.join(path)));
    candidates.find_map(|candidate| roots.in_any_case(&candidate).ok()?)
}

/// Where a model keeps its files, in the order that its own tools look.
fn folders(model: &Confined, format: Format) -> [PathBuf; 3] {
    let beside = model.path().parent().unwrap_or(model.path());
    let own = model.path().with_extension("").join("files");
    match format {
        Format::Osm => [own, beside.join("files"), beside.into()],
        Format::Idf | Format::EpJson => [beside.into(), own, beside.join("files")],
    }
}
