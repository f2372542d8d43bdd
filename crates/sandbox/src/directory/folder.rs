//! Opens and walks folders that a program controls, and may be changing meanwhile.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File, Permissions},
    io,
    ops::ControlFlow,
    os::{
        fd::{AsFd, AsRawFd},
        unix::fs::PermissionsExt,
    },
    path::{Path, PathBuf},
};

use nix::{
    fcntl::{AtFlags, OFlag, openat},
    sys::stat::{FileStat, Mode, fstatat},
};

/// How many folders may lie above a file, inside the working folder.
pub const MAX_DEPTH: usize = 64;

/// A handle on `name` itself: it follows no link, blocks on no FIFO and needs no permission.
pub fn pin(parent: impl AsFd, name: &OsStr) -> io::Result<File> {
    let flags = OFlag::O_PATH | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC;
    Ok(openat(parent, name, flags, Mode::empty())?.into())
}

/// Opens a pinned file or folder for reading, first giving its owner the `needed` permissions
/// if the program withheld them.
pub fn open_pinned(pinned: &File, needed: u32) -> io::Result<File> {
    let mode = pinned.metadata()?.permissions().mode();
    if mode & needed != needed {
        // Root in a container may be refused this, and does not need it.
        let _ = fs::set_permissions(path_of(pinned), Permissions::from_mode(mode & 0o777 | needed));
    }
    File::open(path_of(pinned))
}

/// Opens a folder whatever its mode, but never through a link.
pub fn open(parent: impl AsFd, name: &OsStr) -> io::Result<File> {
    let pinned = pin(parent, name)?;
    if !pinned.metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    open_pinned(&pinned, 0o700)
}

pub fn names(folder: &File) -> io::Result<impl Iterator<Item = io::Result<OsString>>> {
    Ok(fs::read_dir(path_of(folder))?.map(|entry| Ok(entry?.file_name())))
}

/// A path that leads to this very file, wherever it has been moved.
fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

pub fn is_kind(stat: &FileStat, kind: libc::mode_t) -> bool {
    stat.st_mode & libc::S_IFMT == kind
}

/// What a walk found at a path.
pub enum Found<'a> {
    Entry(&'a FileStat),
    /// A folder past [`MAX_DEPTH`], which is not entered.
    TooDeep,
    Unreadable(io::Error),
}

/// Visits everything under the folder `name`, with paths relative to it, until told to stop.
pub fn walk(
    parent: &File,
    name: &str,
    visit: &mut dyn FnMut(&Path, Found<'_>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    descend(parent, name.as_ref(), &mut PathBuf::new(), 0, visit)
}

fn descend(
    parent: &File,
    name: &OsStr,
    path: &mut PathBuf,
    depth: usize,
    visit: &mut dyn FnMut(&Path, Found<'_>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if depth > MAX_DEPTH {
        return visit(path, Found::TooDeep);
    }
    let folder = match open(parent, name) {
        Ok(folder) => folder,
        Err(error) => return visit(path, Found::Unreadable(error)),
    };
    let entries = match names(&folder) {
        Ok(entries) => entries,
        Err(error) => return visit(path, Found::Unreadable(error)),
    };
    for name in entries {
        let name = match name {
            Ok(name) => name,
            Err(error) => return visit(path, Found::Unreadable(error)),
        };
        path.push(&name);
        match fstatat(&folder, name.as_os_str(), AtFlags::AT_SYMLINK_NOFOLLOW) {
            Ok(stat) => {
                visit(path, Found::Entry(&stat))?;
                if is_kind(&stat, libc::S_IFDIR) {
                    descend(&folder, &name, path, depth + 1, visit)?;
                }
            }
            Err(error) => visit(path, Found::Unreadable(error.into()))?,
        }
        path.pop();
    }
    ControlFlow::Continue(())
}
