//! Finding files under the roots.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Confined, Kind, Roots, is_hidden, names_a_run};
use crate::failure::{Code, Result, refuse};
use crate::words::{clipped, did_you_mean, file_name, shown};

/// A working directory can be a whole home, so a search is bounded in depth and in entries.
pub const SEARCH_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 200_000;

#[derive(Default)]
pub struct Found {
    pub files: Vec<Confined>,
    /// A folder held more entries than a search looks at.
    pub cut_short: bool,
}

impl Roots {
    /// What a caller's path names. A bare name is looked for under the roots.
    pub fn find(&self, given: &str) -> Result<Confined> {
        self.find_like(given, &|_| true, "list_files")
    }

    /// The same for weather, which hosts often give as the name of a city.
    pub fn find_weather(&self, given: &str) -> Result<Confined> {
        let found =
            self.find_like(given, &is_epw, "list_weather_files and search_weather_stations");
        found.map_err(|failure| failure.about("The weather file"))
    }

    /// A refusal suggests only a name that `fits`, and the tools that are `listers` of such.
    fn find_like(
        &self,
        given: &str,
        fits: &dyn Fn(&str) -> bool,
        listers: &str,
    ) -> Result<Confined> {
        let literal = self.confine(given.as_ref());
        if literal.as_ref().is_ok_and(|literal| literal.path.exists()) {
            return literal;
        }
        // A link in the working directory that leads out is refused, not passed over.
        let leads_out = self.remote_home.is_none()
            && self.confine(".".as_ref()).is_ok()
            && Path::new(given).is_symlink();
        if !given.contains('/') && !given.starts_with('.') && !given.is_empty() && !leads_out {
            return self.search(given)?.ok_or_else(|| {
                let all = self.under_all(SEARCH_DEPTH, true, fits).files;
                Code::NotFound.because(format!(
                    "{:?} was not found in the allowed directories, to a depth of {SEARCH_DEPTH}.{} \
                     Give its full path, or see {listers}.",
                    clipped(given, 300),
                    did_you_mean(given, all.iter().map(|file| file_name(&file.path)))
                ))
            });
        }
        let path = literal?.path;
        let beside = path.parent().and_then(|folder| self.confine(folder).ok());
        let beside = beside.map_or_else(Vec::new, |folder| self.under(&folder, 1, fits).files);
        Err(Code::NotFound.because(format!(
            "{:?} was not found.{} See {listers} for what is there.",
            clipped(&shown(&path), 300),
            did_you_mean(&file_name(&path), beside.iter().map(|file| file_name(&file.path)))
        )))
    }

    /// The one file of this name, in any letter case. The user's own come before the examples.
    pub fn search(&self, name: &str) -> Result<Option<Confined>> {
        let is_named = |candidate: &str| candidate.eq_ignore_ascii_case(name);
        let mut files = self.under_all(SEARCH_DEPTH, false, is_named).files;
        if files.is_empty() {
            let examples = self.folders().filter(|(kind, _)| *kind == Kind::Examples);
            files.extend(
                examples
                    .flat_map(|(_, root)| self.walk(root, SEARCH_DEPTH, false, &is_named).files),
            );
        }
        if files.iter().skip(1).any(|other| !other.has_same_contents(&files[0])) {
            let paths: Vec<_> = files.iter().take(5).map(|file| shown(&file.path)).collect();
            return Err(Code::InvalidPath.because(format!(
                "{name:?} could be any of several files that differ: {}. Give the full path.",
                paths.join(", ")
            )));
        }
        Ok(files.into_iter().next())
    }

    /// The file at `path`, or at one that differs only in letter case, as it may in a model from
    /// Windows.
    pub fn in_any_case(&self, path: &Path) -> Option<Confined> {
        let wanted = self.confine(path).ok()?.path;
        let mut found = self.confine(wanted.ancestors().find(|part| part.exists())?).ok()?;
        for name in wanted.strip_prefix(&found.path).ok()?.to_owned().iter() {
            let entries = fs::read_dir(&found.path).ok()?.flatten().take(MAX_ENTRIES);
            let alike = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
            found = alike.filter_map(|entry| self.confine(&entry.path()).ok()).min()?;
        }
        found.path.is_file().then_some(found)
    }

    /// The files of this name in and below a folder, leaving out the copies that runs hold.
    pub fn named_under(&self, folder: &Confined, name: &str) -> Vec<Confined> {
        self.walk(&folder.path, SEARCH_DEPTH, false, &|other| other.eq_ignore_ascii_case(name))
            .files
    }

    /// Every file in and below a folder, each under the name that it has there. A link counts as
    /// the file that it leads to, if that may be read.
    pub fn contents(&self, folder: &Confined) -> Result<Vec<(PathBuf, Confined)>> {
        let entries = WalkDir::new(&folder.path).min_depth(1).sort_by_file_name().into_iter();
        let entries: Vec<_> =
            entries.filter_entry(|entry| !is_hidden(entry.file_name())).take(MAX_ENTRIES).collect();
        if entries.len() == MAX_ENTRIES {
            refuse!(
                "{} holds more than {MAX_ENTRIES} files. Take its parts one by one.",
                folder.path.display()
            );
        }
        let named = |entry: walkdir::DirEntry| {
            let file = self.confine(entry.path()).ok().filter(|file| file.path.is_file())?;
            Some((entry.path().strip_prefix(&folder.path).ok()?.into(), file))
        };
        Ok(entries.into_iter().flatten().filter_map(named).collect())
    }

    /// The files in a folder whose names are `wanted`. A depth of 1 leaves out its subfolders.
    pub fn under(&self, folder: &Confined, depth: usize, wanted: impl Fn(&str) -> bool) -> Found {
        self.walk(&folder.path, depth, true, &wanted)
    }

    /// The same for every root. The folders of runs are left out, as they hold copies.
    pub fn under_all(
        &self,
        depth: usize,
        with_examples: bool,
        wanted: impl Fn(&str) -> bool,
    ) -> Found {
        let mut all = Found::default();
        for (_, root) in self.folders().filter(|(kind, _)| with_examples || *kind != Kind::Examples)
        {
            let found = self.walk(root, depth, false, &wanted);
            all.files.extend(found.files);
            all.cut_short |= found.cut_short;
        }
        all.files.sort();
        all.files.dedup();
        all
    }

    fn walk(
        &self,
        folder: &Path,
        depth: usize,
        with_runs: bool,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Found {
        let shared = |entry: &walkdir::DirEntry| {
            let is_closed =
                self.roots.iter().any(|(kind, root)| *kind == Kind::Closed && root == entry.path());
            !is_closed
                && !is_hidden(entry.file_name())
                && (with_runs || !names_a_run(entry.file_name()))
        };
        let mut entries =
            WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter().filter_entry(shared);
        let files = entries.by_ref().take(MAX_ENTRIES).flatten();
        let files = files.filter(|entry| {
            !entry.file_type().is_dir() && wanted(&entry.file_name().to_string_lossy())
        });
        let files = files.filter_map(|entry| self.confine(entry.path()).ok());
        let files = files.filter(|file| file.path.is_file()).collect();
        Found { files, cut_short: entries.next().is_some() }
    }
}

pub fn is_epw(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("epw"))
}
