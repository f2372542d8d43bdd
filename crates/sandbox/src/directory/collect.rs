//! Finds the outputs in the working folder, trusting nothing about them.

use std::{fs::File, io, ops::ControlFlow, path::Path, sync::atomic::Ordering};

use nix::sys::stat::{FileStat, fstat};

use super::{
    Directory, WORK,
    folder::{self, Found, is_kind},
    stage::split_name,
};
use crate::{Error, Limits, settings::exceeds};

/// The contents of a working folder, staged inputs included, each list sorted by name.
#[derive(Debug, Default)]
pub struct Collection {
    pub files: Vec<Output>,
    pub refused: Vec<Refused>,
}

/// A regular file that is safe to read. It keeps its directory from being removed.
#[derive(Debug)]
pub struct Output {
    /// Relative to the working folder, with `/` between parts and no `..` or control codes.
    pub name: String,
    pub size: u64,
    directory: Directory,
}

impl Output {
    /// Files are opened one at a time, as there can be more of them than a process may hold open.
    pub fn open(&self) -> Result<File, Error> {
        self.directory.open(&self.name)
    }
}

/// Something that was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    /// Escaped, so that it is safe to show.
    pub name: String,
    pub reason: Refusal,
}

/// Why something was left out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is a symbolic link")]
    Symlink,
    #[error("it is a pipe, socket or device")]
    Special,
    #[error("it has more than one hard link")]
    HardLink,
    #[error("its name is too long, is not UTF-8, or holds a backslash or a control code")]
    OddName,
    #[error("it is nested too deeply")]
    TooDeep,
    #[error("it is larger than the limit for one file, or than what is left of the disk limit")]
    TooLarge,
    #[error("the limit on files was reached here, and the rest was not looked at")]
    TooMany,
    #[error("it cannot be read: {0}")]
    Unreadable(String),
}

impl Directory {
    /// Lists the working folder, within the `file_bytes`, `disk_bytes` and `file_count` of `limits`.
    /// Fails with [`Error::StillRunning`] until every tree started here has its outcome.
    pub fn collect(&self, limits: &Limits) -> Result<Collection, Error> {
        self.require_idle()?;
        let mut collection = Collection::default();
        let (mut entries, mut total_bytes) = (0, 0_u64);
        let mut judge = |path: &Path, found: Found<'_>| {
            let stat = match found {
                Found::Entry(stat) => stat,
                Found::TooDeep => return Err(Refusal::TooDeep),
                Found::Unreadable(error) => return Err(Refusal::Unreadable(error.to_string())),
            };
            entries += 1;
            if exceeds(entries, limits.file_count) {
                return Err(Refusal::TooMany);
            }
            if is_kind(stat, libc::S_IFDIR) {
                return Ok(None);
            }
            require_plain_file(stat)?;
            let name = path.to_str().filter(|name| split_name(name).is_ok());
            let name = name.ok_or(Refusal::OddName)?.to_owned();
            let size = stat.st_size.unsigned_abs();
            let new_total = total_bytes.saturating_add(size);
            if exceeds(size, limits.file_bytes) || exceeds(new_total, limits.disk_bytes) {
                return Err(Refusal::TooLarge);
            }
            total_bytes = new_total;
            Ok(Some(Output { name, size, directory: self.clone() }))
        };
        let _ = folder::walk(&self.0.top, WORK, &mut |path, found| {
            match judge(path, found) {
                Ok(output) => collection.files.extend(output),
                Err(reason) => {
                    let last = reason == Refusal::TooMany;
                    let name = path.to_string_lossy().escape_debug().take(1024).collect();
                    collection.refused.push(Refused { name, reason });
                    if last {
                        return ControlFlow::Break(());
                    }
                }
            }
            ControlFlow::Continue(())
        });
        collection.files.sort_by(|a, b| a.name.cmp(&b.name));
        collection.refused.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(collection)
    }

    /// Opens one file of the working folder for reading, with the care of [`Directory::collect`]
    /// but no bound on its size. A missing file is an [`Error::File`] of the kind `NotFound`.
    pub fn open(&self, name: &str) -> Result<File, Error> {
        self.require_idle()?;
        let (folders, leaf) = split_name(name)?;
        let open = || {
            let work = folder::open(&self.0.top, WORK.as_ref())?;
            let parent = folders
                .iter()
                .try_fold(work, |parent, name| folder::open(parent, name.as_ref()))?;
            let pinned = folder::pin(parent, leaf.as_ref())?;
            let stat = fstat(&pinned)?;
            if is_kind(&stat, libc::S_IFDIR) {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            require_plain_file(&stat).map_err(io::Error::other)?;
            folder::open_pinned(&pinned, 0o400)
        };
        open().map_err(|error| Error::file("read", name, error))
    }

    fn require_idle(&self) -> Result<(), Error> {
        match self.0.running_trees.load(Ordering::SeqCst) {
            0 => Ok(()),
            _ => Err(Error::StillRunning),
        }
    }
}

fn require_plain_file(stat: &FileStat) -> Result<(), Refusal> {
    match stat.st_mode & libc::S_IFMT {
        libc::S_IFREG if stat.st_nlink == 1 => Ok(()),
        libc::S_IFREG => Err(Refusal::HardLink),
        libc::S_IFLNK => Err(Refusal::Symlink),
        _ => Err(Refusal::Special),
    }
}
