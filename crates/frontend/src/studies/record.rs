//! A study's folder, `<run root>/<study_id>/`: its record, and what it was set up with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bem_jobs::spec::{Engine, File, Inputs};
use bem_jobs::{BlobId, JobId};
use bem_study::Plan;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::runs::{Status, layout};
use crate::words::rounded;

/// Of all the folder's files. `tests/data` holds a study of each version.
pub const FORMAT: u32 = 1;
pub const RECORD: &str = "study.json";
const SETUP: &str = "setup.json";
// Folders:
pub const MODEL: &str = "model";
pub const WEATHER: &str = "weather";
pub const SCRIPTS: &str = "scripts";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Study {
    pub format: u32,
    pub study_id: JobId,
    pub name: String,
    pub design: String,
    pub status: Status,
    /// Unix seconds, as are the other times.
    pub created_at: f64,
    pub ended_at: Option<f64>,
    pub error: Option<String>,
    pub notes: Vec<String>,
    /// With the baselines. For a search, the most that there can be.
    pub total: usize,
    pub succeeded: usize,
    pub failed: usize,
    /// For which those that succeeded had a slot.
    pub slot_seconds: f64,
    /// For one, from the model's size.
    pub guessed_seconds: f64,
    pub rows: Place,
    /// How often the queue lost the job, and it was sent again.
    pub resubmissions: u32,
    pub queue: String,
    #[serde(skip)]
    pub course: Course,
}

/// How far the file of rows goes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    /// What follows these was written by a server that then died.
    pub bytes: u64,
    /// Failures before this byte have been sent again, and no longer count.
    pub retried_before: u64,
    /// Of the present job's rows, those that it has.
    pub copied: u64,
}

/// What only the queue knows, while a study goes.
#[derive(Clone, Debug, Default)]
pub struct Course {
    pub running: usize,
    /// How far those are, in whole variants.
    pub begun: f64,
    pub slots: u32,
    pub held_up_by: Option<String>,
    pub revision: Option<u64>,
}

/// What does not change as a study goes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub plan: Plan,
    pub model_path: String,
    pub model_blake3: BlobId,
    pub engine: Engine,
    /// With no weather.
    pub base: Inputs,
    pub weather: Vec<File>,
    pub script_files: Vec<File>,
}

impl Study {
    pub fn load(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(RECORD);
        let Versioned { format } = load(&path)?;
        ensure!(
            format == FORMAT,
            "{} has format {format} and this program reads format {FORMAT}; upgrade bem-mcp",
            path.display()
        );
        load(&path)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        save(folder, RECORD, self)
    }

    pub fn left(&self) -> usize {
        self.total.saturating_sub(self.succeeded + self.failed)
    }

    pub fn percent(&self) -> f64 {
        let done = (self.total - self.left()) as f64 + self.course.begun;
        rounded(100.0 * done / self.total.max(1) as f64, 1).min(100.0)
    }

    /// For one variant: the mean so far, or else the guess.
    pub fn seconds_each(&self) -> f64 {
        match self.succeeded {
            0 => self.guessed_seconds,
            count => self.slot_seconds / count as f64,
        }
    }

    /// If it has the slots to itself.
    pub fn seconds_left(&self) -> f64 {
        let Course { begun, running, slots, .. } = self.course;
        let rounds = (self.left() as f64 - begun) / f64::from(slots.max(1));
        // The last runs end no sooner for there being idle slots.
        let last = if self.left() > running { 1.0 } else { 1.0 - begun / running.max(1) as f64 };
        (rounds.max(last) * self.seconds_each()).ceil()
    }

    /// One line for a progress bar or a notification.
    pub fn describe(&self) -> String {
        let (ended, failed, total) = (self.succeeded + self.failed, self.failed, self.total);
        match &self.course.held_up_by {
            Some(reason) => format!("waiting: {reason}"),
            None => format!(
                "running, {ended} of {total} ended, {failed} failed, about {} s left",
                self.seconds_left()
            ),
        }
    }
}

impl Setup {
    /// Load the study first, as that checks the format.
    pub fn load(folder: &Path) -> Result<Self> {
        load(&folder.join(SETUP))
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        save(folder, SETUP, self)
    }

    /// Each input, and where it is in the study's folder.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, &File)> {
        let model = [&self.base.model].into_iter().chain(&self.base.companions);
        let places = model.map(|file| (MODEL, file));
        let places = places.chain(self.weather.iter().map(|file| (WEATHER, file)));
        let places = places.chain(self.script_files.iter().map(|file| (SCRIPTS, file)));
        places.map(|(folder, file)| (Path::new(folder).join(&file.name), file))
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read()
        .with_context(|| format!("{} cannot be read; delete_run deletes the study", path.display()))
}

fn save(folder: &Path, name: &str, contents: &impl Serialize) -> Result<()> {
    layout::write_whole(&folder.join(name), serde_json::to_vec_pretty(contents)?)?;
    Ok(())
}
