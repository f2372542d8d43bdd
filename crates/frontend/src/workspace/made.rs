//! Models that a tool makes and saves in one call: templates and imports.

use std::path::Path;

use bem_document::{Format, MAX_MODEL_BYTES};
use bem_engines::SDK_VERSION;
use bem_jobs::BlobId;

use super::journal::Stored;
use super::{Loaded, saving};
use crate::call::Call;
use crate::failure::Result;
use crate::roots::Confined;

/// Begins a made file's first line. The hash of the rest follows, so any edit breaks the seal.
const SEAL: &str = "! Checksum when bem-mcp made this model: ";

/// Where a made model goes: `examples/<folder>/<file>` in the run root, unless a path is given.
pub fn target(call: &Call, given: Option<&Path>, folder: &str, file: &str) -> Result<Confined> {
    let usual = call.runs().root().join("examples").join(folder).join(file);
    saving::target(call, given.unwrap_or(&usual), Format::Osm)
}

impl Loaded {
    /// Writes an OSM, and gives it as if it had been read from there. A file in the way is kept,
    /// unless it too was made so and nobody has changed it.
    pub fn save_new(call: &Call, osm: &[u8], target: &Confined) -> Result<Self> {
        let bytes = [seal_of(osm).as_bytes(), osm].concat();
        let mut loaded = Self::parse(call, "The new model", bytes, Format::Osm, SDK_VERSION)?;
        if target.path().exists() && !is_untouched(&target.read(MAX_MODEL_BYTES)?) {
            loaded.notes.push(saving::set_aside(call, target)?);
        }
        saving::write_unsynced(call, target, loaded.document.source())?;
        loaded.file = Some(Stored { path: target.path().into(), blake3: loaded.blake3 });
        Ok(loaded)
    }
}

fn seal_of(osm: &[u8]) -> String {
    format!("{SEAL}{:.16}\n\n", BlobId::of(osm).to_string())
}

fn is_untouched(file: &[u8]) -> bool {
    file.split_at_checked(seal_of(&[]).len())
        .is_some_and(|(seal, osm)| seal == seal_of(osm).as_bytes())
}
