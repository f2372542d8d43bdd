//! Zip files. One that comes in is taken for hostile.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::failure::{Code, Failure, Result, refuse};
use crate::words::{byte_size, clipped};

const MAX_ENTRIES: usize = 10_000;
const MAX_DEPTH: usize = 20;
/// The index is read into memory before its entries can be counted, so reading it is bounded.
const MAX_INDEX_BYTES: u64 = 8 << 20;

pub fn is_zip(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// Packs files as they are read, so it can write straight to a connection.
pub fn pack(
    target: impl Write,
    files: impl IntoIterator<Item = Result<(String, impl Read)>>,
) -> Result<()> {
    let mut zip = ZipWriter::new_stream(target);
    for file in files {
        let (name, mut contents) = file?;
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(1)).large_file(true),
        )?;
        io::copy(&mut contents, &mut zip)?;
    }
    Ok(zip.finish()?.flush()?)
}

/// A zip whose every entry has been checked, before any is written.
pub struct Incoming {
    pub bytes: u64,
    /// Files and folders.
    pub entries: usize,
    archive: ZipArchive<Rationed>,
    files: Vec<(usize, PathBuf)>,
}

impl Incoming {
    pub fn open(file: File, max_bytes: u64) -> Result<Self> {
        let ration = Arc::new(AtomicU64::new(MAX_INDEX_BYTES));
        let archive =
            ZipArchive::new(Rationed { file: BufReader::new(file), left: ration.clone() });
        let too_many = || {
            Code::TooLarge.because(format!(
                "The zip holds more than {MAX_ENTRIES} files and folders. Send fewer."
            ))
        };
        let mut archive = archive.map_err(|error| match ration.load(Ordering::Relaxed) {
            0 => Failure::new(format!("The file is no zip, or holds more than {MAX_ENTRIES} files. Pack it again, with fewer.")),
            _ => unreadable(error),
        })?;
        ration.store(u64::MAX, Ordering::Relaxed);

        let (mut files, mut bytes, mut entries) =
            (Vec::new(), 0_u64, std::collections::HashSet::new());
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(unreadable)?;
            let Some(path) =
                place_of(entry.name(), entry.is_symlink())?.filter(|_| !entry.is_dir())
            else {
                continue;
            };
            entries.extend(path.ancestors().map(PathBuf::from));
            if entries.len() > MAX_ENTRIES {
                return Err(too_many());
            }
            bytes = bytes.saturating_add(entry.size());
            files.push((index, path));
        }
        if files.is_empty() {
            refuse!("The zip holds no files, or only hidden ones. Pack visible files.");
        }
        if bytes > max_bytes {
            let [bytes, limit] = [bytes, max_bytes].map(byte_size);
            return Err(Code::TooLarge
                .because(format!("The zip holds {bytes}, and the limit is {limit}. Send less.")));
        }
        Ok(Self { bytes, entries: entries.len(), archive, files })
    }

    /// Into a folder that does not exist yet.
    pub fn extract(&mut self, folder: &Path) -> Result<()> {
        fs::create_dir(folder)?;
        for (index, name) in &self.files {
            let (path, entry) =
                (folder.join(name), self.archive.by_index(*index).map_err(unreadable)?);
            let stated = entry.size();
            let write = || {
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                io::copy(&mut entry.take(stated + 1), &mut File::create_new(&path)?)
            };
            match write() {
                Ok(written) if written == stated => {}
                Ok(_) => {
                    refuse!("The zip's {name:?} is not of the size that it states. Pack it again.")
                }
                Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                    return Err(error.into());
                }
                Err(error) => {
                    refuse!("The zip's {name:?} cannot be extracted ({error}). Pack it again.")
                }
            }
        }
        Ok(())
    }
}

fn unreadable(error: zip::result::ZipError) -> Failure {
    Failure::new(format!(
        "The zip cannot be read ({error}). Pack it again, with the usual compression and no password."
    ))
}

/// `None` for the hidden files that archivers and editors add.
fn place_of(name: &str, is_link: bool) -> Result<Option<PathBuf>> {
    let parts: Vec<&str> =
        name.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    let escapes = name.starts_with(['/', '\\'])
        || parts.contains(&"..")
        || parts.first().is_some_and(|first| first.ends_with(':'));
    if escapes || is_link || parts.len() > MAX_DEPTH || name.contains(char::is_control) {
        refuse!(
            "The zip's {:?} is not allowed: it is a link, leads out of the zip's folder, or lies more than {MAX_DEPTH} \
             deep. Pack plain files with relative paths.",
            clipped(name, 200)
        );
    }
    let is_wanted = !parts.is_empty()
        && !name.ends_with('\\')
        && !parts.iter().any(|part| part.starts_with('.') || *part == "__MACOSX");
    Ok(is_wanted.then(|| parts.iter().collect()))
}

/// A file of which only so much may be read.
struct Rationed {
    file: BufReader<File>,
    left: Arc<AtomicU64>,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.by_ref().take(self.left.load(Ordering::Relaxed)).read(buffer)?;
        self.left.fetch_sub(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for Rationed {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn no_entry_lands_outside_its_folder(name in r"[a./\\:]{0,8}") {
            if let Ok(Some(place)) = place_of(&name, false) {
                prop_assert!(place.components().all(|part| matches!(part, Component::Normal(_))));
                prop_assert!(place.file_name().is_some());
            }
        }
    }
}
