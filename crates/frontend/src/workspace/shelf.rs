//! Where one user's models are kept: `<handle>.journal`, and `<hash>.document` for each whole
//! document that a journal names. `<handle>.weather` holds the path of the weather file that was last
//! downloaded for a model with none of its own.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use bem_jobs::BlobId;

use super::journal::Journal;
use crate::failure::{Failure, Result};
use crate::runs::layout::write_whole;
use crate::words::{clipped, did_you_mean, shown};

const JOURNAL: &str = "journal";
const DOCUMENT: &str = "document";
const WEATHER: &str = "weather";
/// For a model with no unsaved edits. The others are kept until their user deletes them.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
/// A document is written a moment before the entry that names it.
const GRACE: Duration = Duration::from_secs(60);

pub struct Shelf {
    pub(super) folder: PathBuf,
}

impl Shelf {
    /// In the user's folder.
    pub const FOLDER: &str = ".models-1";

    pub fn new(home: &Path) -> Self {
        Self { folder: home.join(Self::FOLDER) }
    }

    /// A journal with no entries yet, under a new handle.
    pub(super) fn create(&self) -> Result<(String, Journal)> {
        let handle = format!("m-{:010x}", getrandom::u64()? >> 24);
        let journal = Journal::create(&self.file(&handle, JOURNAL))?;
        Ok((handle, journal))
    }

    pub(super) fn file(&self, stem: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{stem}.{extension}"))
    }

    /// The handle that a caller means. Another user's is as unknown as one that never was.
    pub fn handle(&self, given: &str) -> Result<String> {
        let handle = given.trim().to_ascii_lowercase();
        let is_plain = handle.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if is_plain && self.has(&handle) {
            return Ok(handle);
        }
        Err(Failure::new(format!(
            "The model {:?} was not found.{} A model is named by the handle that loading it gave; \
             list_models shows yours.",
            clipped(given, 80),
            did_you_mean(&handle, self.handles())
        )))
    }

    pub(super) fn has(&self, handle: &str) -> bool {
        self.file(handle, JOURNAL).exists()
    }

    /// The one that was last opened or changed comes first.
    pub fn handles(&self) -> Vec<String> {
        let mut handles = self.stems(JOURNAL);
        handles.sort_by_cached_key(|handle| self.idle(handle));
        handles
    }

    pub(super) fn stems(&self, extension: &str) -> Vec<String> {
        let names = self.folder.read_dir().into_iter().flatten().flatten();
        let stem = |name: &str| Some(name.strip_suffix(extension)?.strip_suffix('.')?.into());
        names.filter_map(|entry| stem(entry.file_name().to_str()?)).collect()
    }

    pub fn idle(&self, handle: &str) -> Duration {
        age(&self.file(handle, JOURNAL))
    }

    pub(super) fn touch(&self, handle: &str) -> Result<()> {
        Ok(File::open(self.file(handle, JOURNAL))?.set_modified(SystemTime::now())?)
    }

    /// The journal as it is now, which tells all about a model but its objects.
    pub fn journal(&self, handle: &str) -> anyhow::Result<Journal> {
        let mut journal = Journal::open(&self.file(handle, JOURNAL))?;
        let _turn = journal.take_turn()?;
        journal.catch_up()?;
        ensure!(!journal.revisions.is_empty(), "it was never loaded in full");
        Ok(journal)
    }

    pub(super) fn has_document(&self, hash: BlobId, size: usize) -> bool {
        let renewed = File::open(self.file(&hash.to_string(), DOCUMENT))
            .and_then(|file| file.set_modified(SystemTime::now()).and(file.metadata()));
        renewed.is_ok_and(|about| about.len() == size as u64)
    }

    pub(super) fn put_document(&self, hash: BlobId, bytes: &[u8]) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        write_whole(&self.file(&hash.to_string(), DOCUMENT), bytes)?;
        Ok(())
    }

    pub(super) fn document(&self, hash: BlobId) -> anyhow::Result<Vec<u8>> {
        let bytes = fs::read(self.file(&hash.to_string(), DOCUMENT));
        let whole = bytes.ok().filter(|bytes| BlobId::of(bytes) == hash);
        whole.context("the server's copy of it is missing or damaged")
    }

    pub fn note_download(&self, handle: &str, weather: &Path) -> Result<()> {
        write_whole(&self.file(handle, WEATHER), shown(weather))?;
        Ok(())
    }

    pub fn downloaded_weather(&self, handle: &str) -> Option<String> {
        fs::read_to_string(self.file(handle, WEATHER)).ok()
    }

    pub fn delete(&self, handle: &str) -> Result<()> {
        _ = fs::remove_file(self.file(handle, WEATHER));
        match fs::remove_file(self.file(handle, JOURNAL)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Clears away old models that hold nothing unsaved, and what no model needs.
    pub fn sweep(&self) {
        let (mut needed, mut knows_all) = (HashSet::new(), true);
        for handle in self.stems(JOURNAL) {
            match self.journal(&handle) {
                Ok(journal) if journal.has_unsaved_edits() || self.idle(&handle) < KEPT_FOR => {
                    needed.extend(journal.contents().map(|hash| hash.to_string()));
                }
                Ok(_) => _ = self.delete(&handle),
                Err(_) => knows_all = false,
            }
        }
        for hash in self.stems(DOCUMENT).iter().filter(|hash| knows_all && !needed.contains(*hash))
        {
            let path = self.file(hash, DOCUMENT);
            if age(&path) > GRACE {
                _ = fs::remove_file(path);
            }
        }
        self.sweep_workspaces();
    }
}

/// Since it was last written. What is not there is ancient.
fn age(path: &Path) -> Duration {
    let written = path.metadata().and_then(|about| about.modified());
    written.map_or(Duration::MAX, |written| written.elapsed().unwrap_or_default())
}
