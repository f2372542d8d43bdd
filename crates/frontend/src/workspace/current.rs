//! Which model or run a caller means when they name none.

use std::fs::{self, File};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bem_jobs::{BlobId, JobId};

use super::Shelf;
use crate::failure::{Failure, Result, refuse};
use crate::runs::layout::write_whole;
use crate::user::User;
use crate::words::{file_name, now};

/// A file on the shelf: a JSON list of handles, the current one first.
const WORKSPACE: &str = "workspace";
/// A file on the shelf: the id of the run that was submitted last.
const LAST_RUN: &str = "last-run";
const REMEMBERED: usize = 10;
/// A model that was opened or changed so recently may be another conversation's.
const IN_USE_FOR: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub enum Workspace {
    /// It ends with its connection.
    Passing(Arc<Mutex<Remembered>>),
    /// It is on the shelf under this key, and outlasts the server.
    Kept(String),
    /// That of all of a user's callers who have no session.
    Shared,
}

#[derive(Default)]
pub struct Remembered {
    handles: Vec<String>,
    last_run: Option<JobId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// It matters that it is the right model: the call changes, saves or simulates it.
    Write,
}

impl Workspace {
    pub fn passing() -> Self {
        Self::Passing(Arc::default())
    }

    /// For any text, such as a session's id.
    pub fn named(name: &str) -> Self {
        Self::Kept(format!("{:.32}", BlobId::of(name.as_bytes()).to_string()))
    }

    /// The named workspace for as long as the file is held. If another process has it, one of our own.
    pub fn claim(user: &User, name: &str) -> anyhow::Result<(Self, Option<File>)> {
        let named = Self::named(name);
        user.make_home()?;
        fs::create_dir_all(&user.models.folder)?;
        let lock = File::create(user.models.file(named.key(), "lock"))?;
        Ok(if lock.try_lock().is_ok() { (named, Some(lock)) } else { (Self::passing(), None) })
    }

    fn key(&self) -> &str {
        if let Self::Kept(key) = self { key } else { "shared" }
    }

    /// The models that were opened here and still exist, the current one first.
    pub fn opened(&self, shelf: &Shelf) -> Vec<String> {
        let mut handles = self.listed(shelf);
        handles.retain(|handle| shelf.has(handle));
        handles
    }

    fn listed(&self, shelf: &Shelf) -> Vec<String> {
        match self {
            Self::Passing(own) => own.lock().expect("no holder panics").handles.clone(),
            Self::Kept(_) | Self::Shared => {
                let stored = fs::read(shelf.file(self.key(), WORKSPACE)).unwrap_or_default();
                serde_json::from_slice(&stored).unwrap_or_default()
            }
        }
    }

    fn change(&self, shelf: &Shelf, change: impl FnOnce(&mut Vec<String>)) -> Result<()> {
        if let Self::Passing(own) = self {
            change(&mut own.lock().expect("no holder panics").handles);
            return Ok(());
        }
        // With no shelf there is no model to add or to forget.
        let Ok(turn) = File::open(&shelf.folder) else { return Ok(()) };
        turn.lock()?;
        let mut handles = self.listed(shelf);
        change(&mut handles);
        write_whole(&shelf.file(self.key(), WORKSPACE), serde_json::to_vec(&handles)?)?;
        Ok(())
    }

    pub fn make_current(&self, shelf: &Shelf, handle: &str) -> Result<()> {
        shelf.touch(handle)?;
        self.change(shelf, |handles| {
            handles.retain(|other| other != handle);
            handles.insert(0, handle.into());
            handles.truncate(REMEMBERED);
        })
    }

    /// Forgets one model. If that is the current one, or none is given, the workspace is left empty:
    /// an earlier model must not become current unasked.
    pub fn close(&self, shelf: &Shelf, handle: Option<&str>) -> Result<()> {
        self.change(shelf, |handles| match handle {
            Some(handle) if handles.first().is_some_and(|current| current != handle) => {
                handles.retain(|other| other != handle);
            }
            _ => handles.clear(),
        })
    }

    pub fn current(&self, shelf: &Shelf) -> Option<String> {
        self.listed(shelf).into_iter().next().filter(|handle| shelf.has(handle))
    }

    pub fn last_run(&self, shelf: &Shelf) -> Option<JobId> {
        match self {
            Self::Passing(own) => own.lock().expect("no holder panics").last_run,
            _ => fs::read_to_string(shelf.file(self.key(), LAST_RUN)).ok()?.parse().ok(),
        }
    }

    /// If this fails there is no last run, so that an earlier one is not taken for it.
    pub fn set_last_run(&self, shelf: &Shelf, run: Option<JobId>) {
        if let Self::Passing(own) = self {
            own.lock().expect("no holder panics").last_run = run;
            return;
        }
        let path = shelf.file(self.key(), LAST_RUN);
        let keep = |run: JobId| {
            fs::create_dir_all(&shelf.folder)?;
            write_whole(&path, run.to_string())
        };
        if run.is_none_or(|run| keep(run).is_err()) {
            _ = fs::remove_file(&path);
        }
    }

    /// The current model, or why there is none to use.
    pub(super) fn meant(&self, shelf: &Shelf, access: Access) -> Result<String> {
        let current = self.current(shelf).ok_or_else(|| no_model(shelf))?;
        if access == Access::Write && matches!(self, Self::Shared) {
            let mut in_use = self.opened(shelf);
            in_use.retain(|handle| *handle == current || shelf.idle(handle) < IN_USE_FOR);
            if in_use.len() > 1 {
                let each: Vec<_> = in_use.iter().map(|handle| shelf.describe(handle)).collect();
                refuse!(
                    "Several of your models are in use, and this connection has no session to tell which is meant: {}. Pass its handle as model.",
                    each.join("; ")
                );
            }
        }
        Ok(current)
    }
}

fn no_model(shelf: &Shelf) -> Failure {
    let last = shelf.handles().into_iter().next().map(|handle| {
        format!(
            " open_model(model=\"{handle}\") brings back your last one: {}.",
            shelf.describe(&handle)
        )
    });
    Failure::new(format!(
        "No model loaded. Call load_model, load_osm_model or new_model.{}",
        last.unwrap_or_default()
    ))
}

impl Shelf {
    /// `m-0123456789 (office.idf, with unsaved edits, changed 5 minutes ago)`
    pub fn describe(&self, handle: &str) -> String {
        let Ok(journal) = self.journal(handle) else { return format!("{handle} (damaged)") };
        let name = journal.path().map_or("never saved".into(), file_name);
        let edits = if journal.has_unsaved_edits() { "with" } else { "no" };
        let seconds = now() - journal.revisions[journal.latest()].entry.at;
        let ago = indicatif::HumanDuration(Duration::from_secs_f64(seconds.max(0.0)));
        format!("{handle} ({name}, {edits} unsaved edits, changed {ago} ago)")
    }

    /// Removes those that have no model left, and the mention of a run that is gone.
    pub(super) fn sweep_workspaces(&self) {
        for workspace in self.stems(LAST_RUN).into_iter().map(Workspace::Kept) {
            let folder =
                workspace.last_run(self).map(|run| self.folder.with_file_name(run.to_string()));
            if folder.is_none_or(|folder| !folder.exists()) {
                workspace.set_last_run(self, None);
            }
        }
        let Ok(turn) = File::open(&self.folder) else { return };
        for key in self.stems(WORKSPACE).into_iter().filter(|_| turn.lock().is_ok()) {
            if Workspace::Kept(key.clone()).opened(self).is_empty() {
                _ = fs::remove_file(self.file(&key, WORKSPACE));
            }
        }
    }
}
