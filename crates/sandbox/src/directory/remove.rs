//! Removes a directory whatever a program left in it. `std::fs::remove_dir_all` gives up on
//! folders without permissions, and needs a descriptor and a stack frame for each level.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use nix::{
    errno::Errno,
    fcntl::renameat,
    unistd::{UnlinkatFlags, unlinkat},
};

use super::folder;

/// Folders deeper than this are moved to the top and emptied in a later pass.
const DEPTH_PER_PASS: usize = 16;

/// Removes the directory at `path`, which is open as `top`, and says whether it did.
pub fn remove(path: &Path, top: &File) -> bool {
    let remove = || {
        while empty(top, top, 0)? {}
        fs::remove_dir(path)
    };
    match remove() {
        Ok(()) => true,
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.exists() => false,
        Err(error) => {
            tracing::warn!(path = %path.display(), %error, "cannot remove a run directory");
            false
        }
    }
}

/// Returns whether a folder was moved to the top.
fn empty(top: &File, parent: &File, depth: usize) -> io::Result<bool> {
    let mut moved = false;
    // Listed first, because some file systems skip entries of a folder that is changing.
    for name in folder::names(parent)?.collect::<io::Result<Vec<_>>>()? {
        let name = name.as_os_str();
        match unlinkat(parent, name, UnlinkatFlags::NoRemoveDir) {
            Ok(()) | Err(Errno::ENOENT) => continue,
            Err(Errno::EISDIR) => {}
            Err(error) => return Err(error.into()),
        }
        // Opening also restores the write permission that moving a folder needs.
        let child = folder::open(parent, name)?;
        if depth < DEPTH_PER_PASS {
            moved |= empty(top, &child, depth + 1)?;
            unlinkat(parent, name, UnlinkatFlags::RemoveDir)?;
        } else {
            renameat(parent, name, top, uuid::Uuid::new_v4().to_string().as_str())?;
            moved = true;
        }
    }
    Ok(moved)
}
