//! The private directory of one run.
//!
//! ```text
//! <work root>/bem-run-<random>/   mode 0700, locked while its creator lives
//!     work/                       the working folder: staged into and collected from
//!     home/  tmp/                 HOME and TMPDIR
//! ```
//!
//! A program may have left anything in the three folders, so they are only ever reached through
//! descriptors, one name at a time, without following links.

mod collect;
pub(crate) mod folder;
mod remove;
mod stage;

use std::{
    fs::{self, DirBuilder, File},
    io,
    os::{
        fd::AsFd,
        unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown},
    },
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use nix::{
    fcntl::AT_FDCWD,
    sys::stat::{Mode, mkdirat},
};

use crate::{Error, Identity, Step};
pub use collect::{Collection, Output, Refusal, Refused};

pub(crate) const WORK: &str = "work";
pub(crate) const HOME: &str = "home";
pub(crate) const TMP: &str = "tmp";
/// All that a program may write to.
pub(crate) const FOLDERS: [&str; 3] = [WORK, HOME, TMP];
const PREFIX: &str = "bem-run-";

/// A private directory. It is removed once it, its clones and its [`Output`]s are dropped and its
/// programs are dead. Its methods, and that removal, block on the disk.
#[derive(Clone, Debug)]
pub struct Directory(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    path: PathBuf,
    /// Holds the lock that tells [`Directory::sweep`] to keep away.
    top: File,
    identity: Option<Identity>,
    running_trees: AtomicUsize,
}

impl Directory {
    /// Creates a directory under `work_root`, and that root if it is missing.
    /// Root must give an `identity` for any mode but `off`; other users must give none.
    pub fn create(work_root: &Path, identity: Option<Identity>) -> Result<Self, Error> {
        let (path, top) = prepare_root(work_root, identity.is_some())
            .and_then(|root| create_locked(&root))
            .map_err(|error| Error::file("create a run directory under", work_root, error))?;
        let directory = Self(Arc::new(Shared { path, top, identity, running_trees: 0.into() }));
        for name in FOLDERS {
            directory
                .make_folder(&directory.0.top, name)
                .map_err(|error| directory.explain(name, error))?;
        }
        directory.hand_over(&directory.0.top).map_err(|error| directory.explain("", error))?;
        Ok(directory)
    }

    /// Removes the directories under `work_root` whose creator has died, and counts them.
    /// Those of live workers, and all other files, are left alone.
    pub fn sweep(work_root: &Path) -> Result<usize, Error> {
        let entries = match fs::read_dir(work_root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
            entries => entries.map_err(|error| Error::file("list", work_root, error))?,
        };
        let is_ours = |name: &str| {
            name.strip_prefix(PREFIX).is_some_and(|id| uuid::Uuid::try_parse(id).is_ok())
        };
        Ok(entries
            .flatten()
            .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
            .filter(|entry| {
                folder::open(AT_FDCWD, entry.path().as_os_str())
                    .is_ok_and(|top| top.try_lock().is_ok() && remove::remove(&entry.path(), &top))
            })
            .count())
    }

    /// The absolute path of the working folder, for arguments and messages. Do not open files
    /// through it once a program has run: use [`Directory::open`].
    pub fn working_folder(&self) -> PathBuf {
        self.path().join(WORK)
    }

    /// The user that owns the directory and that its programs run as.
    pub fn identity(&self) -> Option<Identity> {
        self.0.identity
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0.path
    }

    pub(crate) fn mark_in_use(&self) -> InUse {
        self.0.running_trees.fetch_add(1, Ordering::SeqCst);
        InUse(self.clone())
    }

    /// Opens the folder `name`, creating it if it is missing.
    fn make_folder(&self, parent: &File, name: &str) -> io::Result<File> {
        let created = match mkdirat(parent, name, Mode::S_IRWXU) {
            Err(nix::Error::EEXIST) => false,
            result => result.map(|()| true)?,
        };
        let folder = folder::open(parent, name.as_ref())?;
        if created {
            self.hand_over(&folder)?;
        }
        Ok(folder)
    }

    fn hand_over(&self, file: impl AsFd) -> io::Result<()> {
        self.identity().map_or(Ok(()), |user| fchown(file, Some(user.uid), Some(user.gid)))
    }

    fn explain(&self, name: &str, error: io::Error) -> Error {
        match (self.identity(), error.raw_os_error()) {
            (Some(user), Some(libc::EPERM | libc::EINVAL)) => Error::unavailable(
                format!("cannot give {} to user {} ({error})", self.path().display(), user.uid),
                Step::Identity.remedy(),
            ),
            _ => Error::file("create", self.path().join(name), error),
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        remove::remove(&self.path, &self.top);
    }
}

/// Keeps a directory in place, and closed to collection, while a tree runs in it.
#[derive(Debug)]
pub(crate) struct InUse(Directory);

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.0.running_trees.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Creates the missing folders of `root`, and returns its real path.
fn prepare_root(root: &Path, for_other_users: bool) -> io::Result<PathBuf> {
    let root = std::path::absolute(root)?;
    let missing: Vec<_> = root.ancestors().take_while(|folder| !folder.exists()).collect();
    DirBuilder::new().recursive(true).mode(0o700).create(&root)?;
    if for_other_users {
        // Whatever the umask, they must be able to pass through.
        for folder in missing {
            fs::set_permissions(folder, fs::Permissions::from_mode(0o711))?;
        }
    }
    root.canonicalize()
}

fn create_locked(root: &Path) -> io::Result<(PathBuf, File)> {
    loop {
        let path = root.join(format!("{PREFIX}{}", uuid::Uuid::new_v4().simple()));
        DirBuilder::new().mode(0o700).create(&path)?;
        // Until it is locked it looks abandoned. If a sweep took it meanwhile, make another.
        let top = match folder::open(AT_FDCWD, path.as_os_str()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            top => top?,
        };
        top.lock()?;
        if top.metadata()?.nlink() > 0 && path.exists() {
            return Ok((path, top));
        }
    }
}
