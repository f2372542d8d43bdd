use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool};
use crate::app::Call;
use crate::failure::{Code, Result, refuse};
use crate::roots::{Confined, Roots};
use crate::runs::layout::new_file_in;
use crate::words::{file_name, shown};

/// Clients send this for the default, wherever the run root is.
const USUAL_EXPORTS: &str = "/runs/exports";

/// Copy a file or a folder to where the user can pick it up, without passing it through the
/// conversation. In a destination folder, a name that is taken gets a number. The reply gives the
/// path of the copy.
#[derive(Deserialize, JsonSchema)]
pub struct CopyFile {
    /// The file or folder to copy.
    file_path: String,
    /// A folder, or the path of the new file, under the run root or the working directory. Without
    /// it, exports in the run root.
    destination: Option<String>,
    /// Replace files that are already there.
    #[serde(default)]
    overwrite: bool,
}

impl Tool for CopyFile {
    const NAME: &str = "copy_file";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Destroys;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| self.copy(&call.app.roots()?, call.app.runs.root())).await
    }
}

impl CopyFile {
    fn copy(self, roots: &Roots, run_root: &Path) -> Result<Value> {
        let source = roots.find(&self.file_path)?;
        let target = self.target(roots, run_root, &source)?;
        let mut reply = json!({ "source": shown(source.path()), "destination": shown(target.path()), "type": "file" });
        if !source.path().is_dir() {
            reply["size_bytes"] = self.copy_one(&source, &target)?.into();
            return Ok(reply);
        }
        if target.path().starts_with(source.path()) {
            return Err(Code::InvalidDestination.because(
                "A folder cannot be copied into itself. Choose a destination outside it.",
            ));
        }
        let found = roots.under(&source, usize::MAX, |_| true);
        if found.cut_short {
            refuse!("{} holds too many files to copy. Copy its parts.", source.path().display());
        }
        let (mut count, mut size) = (0, 0);
        // A link that leads out of the folder is left behind.
        for (file, beneath) in found
            .files
            .iter()
            .filter_map(|file| Some((file, file.path().strip_prefix(source.path()).ok()?)))
        {
            size +=
                self.copy_one(file, &roots.confine_for_writing(&target.path().join(beneath))?)?;
            count += 1;
        }
        (reply["type"], reply["file_count"], reply["size_bytes"]) =
            ("directory".into(), count.into(), size.into());
        Ok(reply)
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

    /// The copy appears whole or not at all. Returns its size.
    fn copy_one(&self, source: &Confined, target: &Confined) -> Result<u64> {
        let (mut from, path) = (source.open()?, target.path());
        if path.exists() && target.has_same_contents(source) {
            return Ok(from.metadata()?.len());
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
            let size = io::copy(&mut from, copy.as_file_mut())?;
            if self.overwrite { copy.persist(path) } else { copy.persist_noclobber(path) }?;
            io::Result::Ok(size)
        };
        Ok(write().with_context(|| {
            format!("{} cannot be written; choose another destination", path.display())
        })?)
    }
}
