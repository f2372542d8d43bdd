//! What travels through the queue: jobs, their outcomes and workers' announcements.
//!
//! These are stored formats. `tests/spec.rs` holds their bytes.

use serde::{Deserialize, Serialize};

use crate::codec::{self, CodecError, Wire};
use crate::{BlobId, JobId, Lane};

/// The one log stream of a job.
pub const LOG: &str = "console";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Simulate(Simulate),
    /// Takes a blob through a sandbox and back, to show that the whole path works.
    Probe(BlobId),
}

impl Job {
    pub fn lane(&self) -> Lane {
        match self {
            Self::Simulate(_) => Lane::Long,
            Self::Probe(_) => Lane::Short,
        }
    }

    /// The blobs that it reads.
    pub fn blobs(&self) -> Vec<BlobId> {
        match self {
            Self::Simulate(Simulate { inputs, .. }) => {
                let files = inputs.companions.iter().chain([&inputs.model]);
                files.map(|file| file.blob).chain(inputs.weather).collect()
            }
            Self::Probe(blob) => vec![*blob],
        }
    }

    /// What a worker must be capable of.
    pub fn requires(&self) -> &str {
        match self {
            Self::Simulate(simulate) => &simulate.inputs.engine_build,
            Self::Probe(_) => ANY_WORKER,
        }
    }
}

const ANY_WORKER: &str = "any";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Simulate {
    pub inputs: Inputs,
    /// A worker's own limit still applies.
    pub timeout_seconds: Option<u64>,
    /// Whether steps may be taken from the cache. Their results are stored either way.
    pub use_cache: bool,
}

/// Everything that decides a simulation's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// UTF-8 text with line feeds. Its extension gives the format.
    pub model: File,
    pub weather: Option<BlobId>,
    /// Under the names by which the model refers to them.
    pub companions: Vec<File>,
    pub period: Period,
    pub engine_build: String,
    /// For a model that must be translated.
    pub sdk_build: Option<String>,
}

impl Inputs {
    /// The memo under which `step` keeps what it made of these inputs.
    pub fn cache_key(&self, step: &str) -> Result<String, CodecError> {
        Ok(format!("{step}:{}", BlobId::of(&codec::encode(self)?)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Period {
    AsSaved,
    Annual,
    DesignDays,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Relative, with `/` between its parts.
    pub name: String,
    pub blob: BlobId,
}

/// What a job left, whether or not it succeeded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The job that did the work: an earlier one, if this one was answered from the cache.
    pub job: JobId,
    pub files: Vec<File>,
    pub exit_code: Option<i32>,
    /// Things to know about the result.
    pub notes: Vec<String>,
    /// Reasons to doubt it.
    pub concerns: Vec<String>,
    pub sandbox_level: String,
}

impl Outcome {
    pub fn blobs(&self) -> Vec<BlobId> {
        self.files.iter().map(|file| file.blob).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    pub version: String,
    pub build: String,
    pub expands_templates: bool,
    pub runs_python_plugins: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkerInfo {
    pub version: String,
    pub simulation_slots: u32,
    pub short_slots: u32,
    /// The preferred one first. A worker installs any of these that it lacks.
    pub engines: Vec<Engine>,
    pub sdk_build: Option<String>,
    /// The sandbox's self-test, as JSON.
    pub sandbox: String,
}

/// What a worker with these engines can claim.
pub fn capabilities(engines: &[Engine]) -> impl Iterator<Item = &str> {
    engines.iter().map(|engine| engine.build.as_str()).chain([ANY_WORKER])
}

impl Wire for Job {
    const VERSION: u8 = 1;
}

impl Wire for Inputs {
    const VERSION: u8 = 1;
}

impl Wire for Outcome {
    const VERSION: u8 = 1;
}

impl Wire for WorkerInfo {
    const VERSION: u8 = 1;
}
