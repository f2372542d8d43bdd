//! Blobs as files in a folder.
//!
//! Nothing is synced to disk, since that would cost a short run more than all its other overhead.
//! A power cut can therefore leave a damaged file under a good name, and every read hashes what it
//! reads.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::{BlobError, BlobId, Result};

pub(super) const FORMAT: &str = "1";

/// Small enough to stay in the processor's cache between the hash and the write.
const CHUNK_BYTES: usize = 128 << 10;

/// A partial file that has not grown for this long was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug)]
pub(super) struct Folder {
    blobs: PathBuf,
    incoming: PathBuf,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).map_err(failed("find", root))?;
        let marker = root.join("format");
        let found = match fs::read_to_string(&marker) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(failed("read", &marker))?.trim().to_owned(),
        };
        if !found.is_empty() && found != FORMAT {
            return Err(BlobError::UnknownFormat { folder: root, found });
        }
        let folder = Self { blobs: root.join("blake3"), incoming: root.join("incoming") };
        if found.is_empty() {
            folder.publish(&marker, |file| writeln!(file, "{FORMAT}"))?;
        }
        folder.remove_abandoned();
        Ok(folder)
    }

    pub fn put(&self, bytes: &[u8]) -> Result<BlobId> {
        let id = BlobId::of(bytes);
        if !self.contains(id)? {
            self.publish(&self.path(id), |file| file.write_all(bytes))?;
        }
        Ok(id)
    }

    pub fn put_file(&self, mut source: File) -> Result<BlobId> {
        let unreadable = || failed("read a file for", &self.blobs);
        let before = stamp(&source).map_err(unreadable())?;
        source.rewind().map_err(unreadable())?;
        let (id, size) = pump(&mut source, &mut io::sink()).map_err(unreadable())?;
        if self.contains(id)? {
            return Ok(id);
        }
        let copy = self.draft(|file| {
            source.rewind()?;
            io::copy(&mut (&source).take(size), file).map(drop)
        })?;
        if stamp(&source).map_err(unreadable())? != before {
            return Err(BlobError::SourceChanged);
        }
        install(copy, &self.path(id))?;
        Ok(id)
    }

    pub fn contains(&self, id: BlobId) -> Result<bool> {
        match self.open_checked(id) {
            Err(error) if error.is_absent() => Ok(false),
            opened => opened.map(|_| true),
        }
    }

    pub fn read(&self, id: BlobId, limit: u64) -> Result<Vec<u8>> {
        let path = self.path(id);
        let file = self.open_unchecked(id)?;
        let size = file.metadata().map_err(failed("read", &path))?.len();
        if size > limit {
            return Err(BlobError::TooLarge { id, size, limit });
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).map_err(failed("read", &path))?;
        check(id, BlobId::of(&bytes))?;
        Ok(bytes)
    }

    pub fn open_checked(&self, id: BlobId) -> Result<File> {
        let path = self.path(id);
        let mut file = self.open_unchecked(id)?;
        let (found, _) = pump(&mut file, &mut io::sink()).map_err(failed("read", &path))?;
        check(id, found)?;
        file.rewind().map_err(failed("read", &path))?;
        Ok(file)
    }

    pub fn copy_to(&self, id: BlobId, path: &Path) -> Result<u64> {
        let unwritable = || failed("copy a blob to", path);
        let mut blob = self.open_unchecked(id)?;
        let mut copy = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(path.parent().unwrap_or(path))
            .map_err(unwritable())?;
        let (found, size) = pump(&mut blob, copy.as_file_mut()).map_err(unwritable())?;
        check(id, found)?;
        copy.persist(path).map_err(|refusal| unwritable()(refusal.error))?;
        Ok(size)
    }

    fn path(&self, id: BlobId) -> PathBuf {
        let name = id.to_string();
        self.blobs.join(&name[..2]).join(name)
    }

    fn open_unchecked(&self, id: BlobId) -> Result<File> {
        let path = self.path(id);
        File::open(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => BlobError::Missing(id),
            _ => failed("open", &path)(error),
        })
    }

    fn publish(&self, path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        install(self.draft(fill)?, path)
    }

    /// A filled file that only this user can read, and that is removed if dropped.
    fn draft(&self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<NamedTempFile> {
        create_private_folder(&self.incoming)?;
        NamedTempFile::new_in(&self.incoming)
            .and_then(|mut draft| fill(draft.as_file_mut()).map(|()| draft))
            .map_err(failed("write a file in", &self.incoming))
    }

    fn remove_abandoned(&self) {
        for entry in fs::read_dir(&self.incoming).into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|meta| meta.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                // Another process may be clearing up too.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn install(draft: NamedTempFile, path: &Path) -> Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    draft.persist(path).map(drop).map_err(|refusal| failed("create", path)(refusal.error))
}

fn create_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed("create", path))
}

/// Copies the rest of a file, and returns the hash and size of what passed.
fn pump(from: &mut File, to: &mut impl Write) -> io::Result<(BlobId, u64)> {
    let mut hasher = blake3::Hasher::new();
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match from.read(&mut chunk) {
            Ok(0) => return Ok((BlobId(hasher.finalize().into()), hasher.count())),
            Ok(length) => {
                hasher.update(&chunk[..length]);
                to.write_all(&chunk[..length])?;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// What a write to a file would change. A device or pipe is refused, as it might never end.
fn stamp(file: &File) -> io::Result<impl PartialEq + use<>> {
    let meta = file.metadata()?;
    if !meta.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((meta.len(), meta.modified()?))
}

fn check(id: BlobId, found: BlobId) -> Result<()> {
    if found == id { Ok(()) } else { Err(BlobError::Damaged(id)) }
}

fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> BlobError {
    move |cause| BlobError::Io { action, path: path.to_owned(), cause }
}
