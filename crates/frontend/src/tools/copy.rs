//! Copying files to where the user can pick them up.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool};
use crate::call::Call;
use crate::failure::{Code, Result};
use crate::roots::{Confined, Roots};
use crate::runs::layout::new_file_in;
use crate::transfer::size_of;
use crate::user::User;
use crate::words::{file_name, shown};

/// Clients send this for the default, wherever the run root is.
const USUAL_EXPORTS: &str = "/runs/exports";

/// Copy a file or a folder to where the user can pick it up, without passing it through the
/// conversation. In a destination folder, a name that is taken gets a number. The reply gives the
/// path of the copy. A folder's hidden files, and links that lead elsewhere, are left out.
///
/// In short: Copy a file or folder to where the user can pick it up.
///
/// Topics: export, put in my project directory, desktop, back up.
#[derive(Deserialize, JsonSchema)]
pub struct CopyFile {
    file_path: String,
    /// A folder, or the path of the new file, under the run root or the working directory. Without
    /// it, exports in the run root.
    ///
    /// In short: A folder or a path.
    destination: Option<String>,
    #[serde(default)]
    overwrite: bool,
}

crate::register_tool!(CopyFile);

impl Tool for CopyFile {
    const NAME: &str = "copy_file";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Destroys;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        // One at a time, so that two copies do not pick the same free name.
        let _turn = call.user.uploads.copying.lock().await;
        call.user.make_home()?;
        call.blocking(move |call| self.copy(&call.roots()?, &call.user)).await
    }
}

impl CopyFile {
    fn copy(self, roots: &Roots, user: &User) -> Result<Value> {
        let source = roots.find(&self.file_path)?;
        let target = self.target(roots, user.runs.root(), &source)?;
        let is_folder = source.path().is_dir();
        if is_folder && target.path().starts_with(source.path()) {
            return Err(Code::InvalidDestination.because(
                "A folder cannot be copied into itself. Choose a destination outside it.",
            ));
        }
        let mut copies = Vec::new();
        if is_folder {
            for (name, file) in roots.contents(&source)? {
                copies.push((file, roots.confine_for_writing(&target.path().join(name))?));
            }
        } else {
            copies.push((source.clone(), target.clone()));
        }
        let size: u64 = copies.iter().map(|(file, _)| size_of(file.path())).sum();
        let _room = user.uploads.reserve(size, copies.len())?;
        copies.iter().try_for_each(|(file, copy)| self.copy_one(file, copy))?;
        Ok(json!({
            "source": shown(source.path()),
            "destination": shown(target.path()),
            "type": if is_folder { "directory" } else { "file" },
            "file_count": copies.len(),
            "size_bytes": size,
        }))
    }

    fn target(&self, roots: &Roots, run_root: &Path, source: &Confined) -> Result<Confined> {
        let given =
            self.destination.as_deref().filter(|given| !["", USUAL_EXPORTS].contains(given));
        let destination =
            roots.confine_for_writing(&given.map_or(run_root.join("exports"), PathBuf::from))?;
        let path = destination.path();
        let names_a_file = path.is_file() || !path.is_dir() && path.extension().is_some();
        if names_a_file && !given.is_some_and(|given| given.ends_with('/')) {
            return Ok(destination);
        }
        let name = file_name(source.path());
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let numbered = (2..).map(|number| format!("{stem}-{number}{extension}"));
        for name in [name.clone()].into_iter().chain(numbered) {
            let target = roots.confine_for_writing(&path.join(name))?;
            if self.overwrite || !target.path().exists() || target.has_same_contents(source) {
                return Ok(target);
            }
        }
        unreachable!("some number is free")
    }

    /// The copy appears whole or not at all.
    fn copy_one(&self, source: &Confined, target: &Confined) -> Result<()> {
        let (mut from, path) = (source.open()?, target.path());
        if path.exists() && target.has_same_contents(source) {
            return Ok(());
        }
        if path.exists() && !self.overwrite {
            let message = format!(
                "{} already exists. Choose another destination, or pass overwrite=true.",
                path.display()
            );
            return Err(Code::InvalidDestination.because(message));
        }
        let mut write = || {
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)?;
            let mut copy = new_file_in(folder)?;
            io::copy(&mut from, copy.as_file_mut())?;
            if self.overwrite { copy.persist(path) } else { copy.persist_noclobber(path) }?;
            io::Result::Ok(())
        };
        Ok(write().with_context(|| {
            format!("{} cannot be written; choose another destination", path.display())
        })?)
    }
}
