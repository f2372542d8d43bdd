//! The folders that tools may use. Every path, from an argument or from inside a model, passes
//! [`Roots::confine`], and only what it returns can be opened.

mod search;

pub use search::{SEARCH_DEPTH, is_epw};

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use bem_jobs::{BlobId, JobId};
use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};

use crate::failure::{Code, Failure, Result};
use crate::words::{clipped, shown};

const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Writable, but for the runs' own folders.
    Runs,
    Writable,
    Inputs,
    Examples,
    /// Others' files, inside a folder that is otherwise shared.
    Closed,
}

#[derive(Clone, Debug, Default)]
pub struct Roots {
    roots: Vec<(Kind, PathBuf)>,
    /// Where a remote user's relative paths start. The owner's start at the working directory.
    remote_home: Option<PathBuf>,
}

/// An absolute path with no links in it, under a root. Nothing need be there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Confined {
    path: PathBuf,
    writable: bool,
}

impl Roots {
    pub fn for_remote_user(home: PathBuf) -> Self {
        Self { roots: Vec::new(), remote_home: Some(home) }
    }

    /// Returns the root's real path. A folder that is given twice keeps its first kind.
    pub fn add(&mut self, kind: Kind, path: &Path) -> io::Result<PathBuf> {
        let real = real_path(path)?;
        if self.roots.iter().all(|(_, known)| *known != real) {
            self.roots.push((kind, real.clone()));
        }
        Ok(real)
    }

    /// The roots that exist.
    pub fn folders(&self) -> impl Iterator<Item = (Kind, &Path)> {
        self.roots
            .iter()
            .map(|(kind, path)| (*kind, path.as_path()))
            .filter(|(kind, path)| *kind != Kind::Closed && path.is_dir())
    }

    /// A refusal is the same whether or not anything is there.
    pub fn confine(&self, path: &Path) -> Result<Confined> {
        let refusal = |why: &str| {
            let path = clipped(&shown(path), 300);
            Code::InvalidPath.because(format!("{path:?} is not allowed: {why}"))
        };
        let bytes = path.as_os_str().as_encoded_bytes();
        if bytes.is_empty() || bytes.len() > MAX_PATH_BYTES || bytes.contains(&0) {
            return Err(refusal("it is empty, too long or holds a NUL. Give a file's path."));
        }
        let real =
            real_path(&self.remote_home.as_ref().map_or(path.into(), |home| home.join(path))).ok();
        let rooted = self
            .roots
            .iter()
            .filter_map(|(kind, root)| Some((*kind, real.as_ref()?.strip_prefix(root).ok()?)));
        // The innermost root decides.
        let innermost = rooted.min_by_key(|(_, rest)| rest.components().count());
        let Some((kind, beneath)) = innermost.filter(|(kind, _)| *kind != Kind::Closed) else {
            let roots: Vec<_> = self.folders().map(|(_, root)| shown(root)).collect();
            let advice = match self.remote_home {
                Some(_) => {
                    "This server cannot see your computer's files: send them with request_upload"
                }
                None => {
                    "Move the file into one, or start bem-mcp with --allow DIR (OSMCP_ALLOWED_ROOTS)"
                }
            };
            return Err(refusal(&format!(
                "it is in no allowed directory ({}). {advice}.",
                roots.join(", ")
            )));
        };
        // Keys and tokens live in hidden files, as does our own state.
        if beneath.iter().any(is_hidden) {
            return Err(refusal("hidden files and folders are not shared. Use a visible one."));
        }
        let writable = match kind {
            Kind::Runs => !beneath.iter().next().is_some_and(names_a_run),
            Kind::Writable => true,
            Kind::Inputs | Kind::Examples | Kind::Closed => false,
        };
        Ok(Confined { path: real.clone().unwrap_or_default(), writable })
    }

    /// Whether a file is there that may not be read. Only the owner is told, who could look anyway.
    pub fn withholds(&self, path: &Path) -> bool {
        self.remote_home.is_none() && self.confine(path).is_err() && path.is_file()
    }

    pub fn confine_for_writing(&self, path: &Path) -> Result<Confined> {
        let as_destination = |refusal: Failure| Code::InvalidDestination.because(refusal.message);
        let confined = self.confine(path).map_err(as_destination)?;
        if confined.writable {
            return Ok(confined);
        }
        Err(Code::InvalidDestination.because(format!(
            "Writing to {} is not allowed: inputs, examples and the folders of runs are read-only. \
             Choose another place under the run root or the working directory.",
            confined.path.display()
        )))
    }
}

impl Confined {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a link that appeared since the check, and does not hang on a pipe or a device.
    pub fn open(&self) -> Result<File> {
        let how = OpenHow::new()
            .flags(OFlag::O_RDONLY | OFlag::O_NONBLOCK | OFlag::O_NOCTTY | OFlag::O_CLOEXEC)
            .resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
        let path = self.path.display();
        let file = File::from(openat2(AT_FDCWD, &self.path, how).map_err(|error| {
            let cause = error.desc();
            Code::InvalidPath
                .because(format!("{path} cannot be read ({cause}). Check its permissions."))
        })?);
        if !file.metadata()?.is_file() {
            let message =
                format!("{path} is not a regular file. list_files shows what a folder holds.");
            return Err(Code::InvalidPath.because(message));
        }
        Ok(file)
    }

    /// Opens a file of at most `limit` bytes.
    pub fn open_within(&self, limit: u64) -> Result<File> {
        let file = self.open()?;
        if file.metadata()?.len() > limit {
            let (path, megabytes) = (self.path.display(), limit / 1_000_000);
            let message = format!(
                "{path} is larger than the limit of {megabytes} MB. Check that it is the right file."
            );
            return Err(Failure::new(message));
        }
        Ok(file)
    }

    pub fn read(&self, limit: u64) -> Result<Vec<u8>> {
        let file = self.open_within(limit)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn hash(&self) -> Result<BlobId> {
        Ok(blake3::Hasher::new().update_reader(self.open()?)?.finalize().into())
    }

    pub fn has_same_contents(&self, other: &Self) -> bool {
        let size = |file: &Self| file.path.metadata().ok().map(|metadata| metadata.len());
        size(self) == size(other)
            && self.hash().is_ok_and(|own| other.hash().is_ok_and(|other| own == other))
    }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub fn names_a_run(name: &std::ffi::OsStr) -> bool {
    name.to_str().is_some_and(|name| name.parse::<JobId>().is_ok())
}

/// Follows the links in as much of the path as exists. `..` is taken by its spelling first, since
/// walking through a folder would tell whether it exists.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    let mut plain = PathBuf::new();
    for component in std::path::absolute(in_home.as_deref().unwrap_or(path))?.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    let existing = plain.ancestors().find(|part| part.symlink_metadata().is_ok());
    let existing = existing.unwrap_or(Path::new("/"));
    let mut real = existing.canonicalize()?;
    real.extend(plain.components().skip(existing.components().count()));
    Ok(real)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::*;

    #[test]
    fn no_spelling_of_a_path_opens_a_file_outside_or_a_hidden_one() {
        let scratch = tempfile::tempdir().unwrap();
        let (inside, outside) = (scratch.path().join("in"), scratch.path().join("in2"));
        for folder in [&inside.join("sub"), &inside.join(".hid"), &outside] {
            fs::create_dir_all(folder).unwrap();
            fs::write(folder.join("f"), if folder.ends_with("sub") { "open" } else { "secret" })
                .unwrap();
        }
        symlink(&outside, inside.join("out")).unwrap();
        symlink(".hid/f", inside.join("peek")).unwrap();
        symlink("..", inside.join("sub/up")).unwrap();
        let mut roots = Roots::default();
        roots.add(Kind::Inputs, &inside).unwrap();

        let parts = ["..", ".", "", "in", "in2", "sub", "up", "out", ".hid", "peek", "none"];
        let paths =
            (prop::collection::vec(prop::sample::select(parts.to_vec()), 0..5), any::<bool>());
        let config = Config {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let opened = std::cell::Cell::new(0);
        let check = |(parts, with_file): (Vec<&str>, bool)| {
            let path = format!(
                "{}/{}{}",
                inside.display(),
                parts.join("/"),
                if with_file { "/f" } else { "" }
            );
            if let Ok(bytes) = roots.confine(path.as_ref()).and_then(|file| file.read(100)) {
                prop_assert_eq!(bytes, b"open");
                opened.set(opened.get() + 1);
            }
            Ok(())
        };
        TestRunner::new(config).run(&paths, check).unwrap();
        assert!(opened.get() > 20);
    }
}
