//! Blobs as files in a folder.
//!
//! Nothing is synced to disk, since that would cost a short run more than all its other overhead.
//! A power cut can therefore leave a damaged file under a good name, which every read would notice.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use nix::unistd::{Gid, Uid, geteuid, setfsgid, setfsuid};
use tempfile::NamedTempFile;

use super::{
    BLOBS, Backend, BlobError, BlobId, CHUNK_BYTES, Content, FORMAT, MARKER, Reader, Result,
    failed, is_marked, name,
};

#[derive(Debug)]
pub(super) struct Folder {
    root: PathBuf,
    incoming: PathBuf,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).map_err(failed("find", root))?;
        let marker = root.join(MARKER);
        let found = unless_absent(fs::read(&marker)).map_err(failed("read", &marker))?;
        let folder = Self { incoming: root.join("incoming"), root };
        if !is_marked(&folder.root.display(), &found.unwrap_or_default())? {
            let _owner = folder.act_as_owner();
            install(folder.draft(&mut format!("{FORMAT}\n").as_bytes())?, &marker)?;
        }
        folder.remove_abandoned();
        Ok(folder)
    }

    /// Root changes the folder as its owner, so that an ordinary frontend can use all that a root
    /// worker stores. Creating and then giving away would leave a moment to be killed in.
    fn act_as_owner(&self) -> Option<AsOwner> {
        let root = geteuid().is_root().then(|| fs::metadata(&self.root))?.ok()?;
        Some(AsOwner { gid: setfsgid(root.gid().into()), uid: setfsuid(root.uid().into()) })
    }

    /// A filled file that only its owner can read. It is locked, and is removed if dropped.
    fn draft(&self, content: &mut dyn Read) -> Result<NamedTempFile> {
        create_private_folder(&self.incoming)?;
        let mut write = || {
            let draft = loop {
                let draft = NamedTempFile::new_in(&self.incoming)?;
                // Until it is locked it looks abandoned. Where locks fail, nobody can think so.
                if draft.as_file().lock().is_err() || draft.path().exists() {
                    break draft;
                }
            };
            let mut writer = BufWriter::with_capacity(CHUNK_BYTES, draft.as_file());
            io::copy(content, &mut writer)?;
            writer.flush()?;
            drop(writer);
            Ok(draft)
        };
        write().map_err(failed("write a file in", &self.incoming))
    }

    /// Removes the drafts of killed processes.
    fn remove_abandoned(&self) {
        let _owner = self.act_as_owner();
        for entry in fs::read_dir(&self.incoming).into_iter().flatten().flatten() {
            if let Ok(draft) = File::options().write(true).open(entry.path())
                && draft.try_lock().is_ok()
            {
                // Another process may be clearing up too.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Backend for Folder {
    fn fetch(&self, id: BlobId) -> Result<(Reader, u64)> {
        let path = self.root.join(name(id));
        let file = unless_absent(File::open(&path)).map_err(failed("open", &path))?;
        let file = file.ok_or(BlobError::Missing(id))?;
        let size = file.metadata().map_err(failed("read", &path))?.len();
        Ok((Reader::File(file), size))
    }

    fn write(&self, content: &Content) -> Result<()> {
        let _owner = self.act_as_owner();
        install(content.read(|bytes| self.draft(bytes))?, &self.root.join(name(content.id)))
    }

    fn remove(&self, id: BlobId) -> Result<u64> {
        let (_owner, path) = (self.act_as_owner(), self.root.join(name(id)));
        let removed =
            fs::metadata(&path).and_then(|meta| fs::remove_file(&path).map(|()| meta.len()));
        Ok(unless_absent(removed).map_err(failed("remove", &path))?.unwrap_or(0))
    }

    fn list(&self) -> Result<Vec<BlobId>> {
        self.remove_abandoned();
        let blobs = self.root.join(BLOBS);
        let list = || {
            let mut ids = Vec::new();
            for group in unless_absent(fs::read_dir(&blobs))?.into_iter().flatten() {
                let group = group?;
                if group.file_type()?.is_dir() {
                    for file in fs::read_dir(group.path())? {
                        ids.extend(file?.file_name().to_string_lossy().parse::<BlobId>());
                    }
                }
            }
            Ok(ids)
        };
        list().map_err(failed("list", &blobs))
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.root)
    }
}

/// The identity with which this thread used files before, and will again.
struct AsOwner {
    uid: Uid,
    gid: Gid,
}

impl Drop for AsOwner {
    fn drop(&mut self) {
        setfsuid(self.uid);
        setfsgid(self.gid);
    }
}

fn install(draft: NamedTempFile, path: &Path) -> Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    draft.persist(path).map(drop).map_err(|refusal| failed("create", path)(refusal.error))
}

fn create_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed("create", path))
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
