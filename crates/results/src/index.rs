//! Files derived from a results file, to read it quickly. They can be deleted at any time.
//!
//! The results file itself is never changed: other runs may share it.

use std::fs::{self, File, Metadata};
use std::io::{BufWriter, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::SqlError;

/// Must rise with any change to what a derived file holds.
const VERSION: i64 = 1;
/// The version, and the size and time of the results file.
pub(crate) const HEADER_BYTES: u64 = 32;

pub(crate) struct Index {
    folder: PathBuf,
    header: Vec<u8>,
}

impl Index {
    pub fn new(folder: &Path, source: &Metadata) -> Self {
        let header = [VERSION, source.len() as i64, source.mtime(), source.mtime_nsec()];
        Self { folder: folder.into(), header: header.map(i64::to_le_bytes).concat() }
    }

    /// What `load` makes of the file `name`, which it gets at the end of its header. A file that is
    /// absent, stale or of no use to `load` is first made again by `write`. `None` if that cannot
    /// be done, as on a full or read-only disk.
    pub fn get<T>(
        &self,
        name: &str,
        load: impl Fn(File) -> Option<T>,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<(), SqlError>,
    ) -> Result<Option<T>, SqlError> {
        let path = self.folder.join(name);
        let current = || {
            let (mut file, mut header) = (File::open(&path).ok()?, [0; HEADER_BYTES as usize]);
            file.read_exact(&mut header).ok()?;
            (header == *self.header).then(|| load(file))?
        };
        if let Some(loaded) = current() {
            return Ok(Some(loaded));
        }
        let unfinished = path.with_extension("part");
        let make = || {
            _ = fs::create_dir(&self.folder);
            // Whoever asks meanwhile waits for this one, in any process.
            let turn = File::create(path.with_extension("lock"))?;
            turn.lock()?;
            if let Some(loaded) = current() {
                return Ok(Some(loaded));
            }
            let mut file = BufWriter::with_capacity(1 << 18, File::create(&unfinished)?);
            let written = file.write_all(&self.header).map_err(SqlError::from).and_then(|()| {
                write(&mut file)?;
                file.flush()?;
                Ok(fs::rename(&unfinished, &path)?)
            });
            written.inspect_err(|_| _ = fs::remove_file(&unfinished))?;
            Ok(current())
        };
        match make() {
            Err(SqlError::Io(_)) => Ok(None),
            made => made,
        }
    }
}
