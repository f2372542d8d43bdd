//! A run as `get_run_status` gives it, and as `run_record.json` stores it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bem_jobs::{BlobId, JobId, State};
use bem_results::units::KBTU_FT2_PER_MJ_M2;
use bem_results::{ErrorLog, Severity, Summary, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Delivery, layout};
use crate::words::{clipped, file_name, now, rounded, shown};

/// Of the record and of the folder's layout. `tests/data` holds a run of each version.
pub const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Queued,
    Running,
    Success,
    Failed,
    Cancelled,
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

impl From<State> for Status {
    fn from(state: State) -> Self {
        match state {
            State::Queued => Self::Queued,
            State::Running | State::Parked => Self::Running,
            State::Succeeded => Self::Success,
            State::Failed => Self::Failed,
            State::Cancelled => Self::Cancelled,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub run_id: JobId,
    pub name: String,
    #[serde(flatten)]
    pub course: Course,
    /// Unix seconds, as are the other times.
    pub created_at: f64,
    pub run_dir: String,
    /// Only an OSM has a workflow.
    pub osw_path: Option<String>,
    pub epw_path: Option<String>,
    pub notes: Vec<String>,
    /// Doubts about the inputs. They move into the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub concerns: Vec<String>,
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "Delivery::is_none")]
    pub delivery: Delivery,
    /// How often the queue lost the job or its outputs, and it was sent again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resubmissions: Option<u32>,
    pub queue: String,
    pub format: u32,
}

/// All that changes as a run goes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Course {
    pub status: Status,
    pub cached: bool,
    pub queue_position: Option<u64>,
    pub phase: Option<String>,
    pub percent: Option<f64>,
    pub seconds_left: Option<f64>,
    /// Why a queued run is not moving, where that is more than a wait for its turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_up_by: Option<String>,
    pub started_at: Option<f64>,
    pub ended_at: Option<f64>,
    pub elapsed_seconds: Option<f64>,
    pub pid: Option<u32>,
    pub exit_code: Option<i32>,
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_summary: Option<ErrorSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub results: Option<Headline>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// How a run in fast mode was split, or why it was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fast_mode: Option<bem_split::Report>,
}

/// What it takes to get the same result again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub model: Input,
    /// If the model was run from memory, where it may have differed from its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open_model: Option<OpenModel>,
    pub weather: Option<Input>,
    /// The first few; the run's folder has them all.
    pub files: Vec<Input>,
    /// `as_saved`, `annual` or `design_day`.
    pub period: String,
    pub energyplus: String,
    pub energyplus_build: String,
    /// If it is an installation of the worker's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energyplus_dir: Option<String>,
    pub openstudio: Option<String>,
    pub bem_mcp: String,
    /// Covers every input and the engine build.
    pub cache_key: String,
    pub sandbox: Option<String>,
    /// The run whose result the cache gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_from: Option<JobId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenModel {
    pub model: String,
    pub revision: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub path: String,
    pub blake3: BlobId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ErrorSummary {
    pub fatal_count: u64,
    pub severe_count: u64,
    pub warning_count: u64,
    pub first_fatal: Option<String>,
    pub first_severe: Option<String>,
    pub summary: String,
}

impl From<&ErrorLog> for ErrorSummary {
    fn from(log: &ErrorLog) -> Self {
        let first = |severity| log.messages(severity).first().map(|message| clipped(message, 400));
        Self {
            fatal_count: log.count(Severity::Fatal),
            severe_count: log.count(Severity::Severe),
            warning_count: log.count(Severity::Warning),
            first_fatal: first(Severity::Fatal),
            first_severe: first(Severity::Severe),
            summary: log.tally(),
        }
    }
}

/// The figures that most callers ask for next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Headline {
    pub simulated: String,
    #[serde(rename = "eui_MJ_m2")]
    pub eui_mj_m2: Option<f64>,
    #[serde(rename = "eui_kBtu_ft2")]
    pub eui_kbtu_ft2: Option<f64>,
    #[serde(rename = "total_site_energy_GJ")]
    pub total_site_energy_gj: Option<f64>,
    pub unmet_hours_heating: Option<f64>,
    pub unmet_hours_cooling: Option<f64>,
}

impl From<&Summary> for Headline {
    fn from(summary: &Summary) -> Self {
        Self {
            simulated: summary.simulated.to_string(),
            eui_mj_m2: summary.eui().map(|eui| rounded(eui, 3)),
            eui_kbtu_ft2: summary.eui().map(|eui| rounded(eui * KBTU_FT2_PER_MJ_M2, 3)),
            total_site_energy_gj: summary
                .energy
                .as_ref()
                .map(|energy| rounded(energy.total_site_gj, 5)),
            unmet_hours_heating: summary.unmet.map(|unmet| unmet.occupied_heating),
            unmet_hours_cooling: summary.unmet.map(|unmet| unmet.occupied_cooling),
        }
    }
}

impl Run {
    pub fn load(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(layout::RECORD);
        let damaged = || {
            format!("{} cannot be read, though the run's other files may be whole", path.display())
        };
        let json = std::fs::read(&path).with_context(damaged)?;
        let Versioned { format } = serde_json::from_slice(&json).with_context(damaged)?;
        ensure!(
            format == FORMAT,
            "{} has format {format} and this program reads format {FORMAT}; upgrade bem-mcp",
            path.display()
        );
        let mut run: Self = serde_json::from_slice(&json).with_context(damaged)?;
        // The run root may have been moved, or mounted elsewhere.
        run.run_dir = shown(folder);
        run.osw_path = run.osw_path.map(|_| shown(&folder.join(layout::WORKFLOW)));
        run.epw_path = run
            .epw_path
            .map(|path| shown(&folder.join(layout::FILES).join(file_name(path.as_ref()))));
        Ok(run)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        layout::write_whole(&folder.join(layout::RECORD), serde_json::to_vec_pretty(self)?)?;
        Ok(())
    }
}

impl Course {
    pub fn of(job: &bem_jobs::Status) -> Self {
        let status = if job.is_under_way() { Status::Running } else { job.state.into() };
        let mut course =
            Self { status, started_at: job.started, ended_at: job.ended, ..Self::default() };
        course.elapsed_seconds =
            job.started.map(|start| rounded((job.ended.unwrap_or_else(now) - start).max(0.0), 2));
        match status {
            Status::Queued => {
                (course.queue_position, course.held_up_by) = (job.position, job.reason.clone());
                (course.phase, course.percent) = (Some("queued".into()), Some(0.0));
            }
            Status::Running => {
                let progress = job.progress.clone().unwrap_or_default();
                let phase = match progress.phase.as_str() {
                    _ if job.cancel_requested => "cancelling",
                    "" => "starting",
                    phase => phase,
                };
                (course.phase, course.percent) =
                    (Some(phase.into()), progress.percent.or(Some(0.0)));
                (course.seconds_left, course.pid) = (progress.seconds_left, progress.pid);
            }
            Status::Success => course.percent = Some(100.0),
            Status::Failed => course.error = job.reason.clone(),
            Status::Cancelled => {}
        }
        course
    }

    /// A fast run's progress is that of the jobs that it waits for.
    pub fn follow_parts(&mut self, parts: &[bem_jobs::Status]) {
        let parts: Vec<_> = parts.iter().map(Self::of).collect();
        if let [only] = &parts[..]
            && let Some(doing) = &only.phase
        {
            self.phase = self
                .phase
                .take()
                .map(|own| if own == *doing { own } else { format!("{own}: {doing}") });
            self.pid = only.pid;
        }
        let percents = parts.iter().map(|part| part.percent.unwrap_or(0.0));
        // The last hundredth is for stitching.
        self.percent = Some((percents.sum::<f64>() / parts.len().max(1) as f64).floor().min(99.0));
        let going = parts.iter().filter(|part| !part.status.has_ended());
        let left: Option<Vec<_>> = going.map(|part| part.seconds_left).collect();
        self.seconds_left = left.and_then(|left| left.into_iter().reduce(f64::max));
    }

    /// Also true of a workflow that failed after its simulation had completed.
    pub fn has_results(&self) -> bool {
        self.status == Status::Success || self.results.is_some()
    }

    /// One line for a progress bar or a notification.
    pub fn describe(&self) -> String {
        let phase = self.phase.as_deref().unwrap_or("finished");
        match (&self.held_up_by, self.queue_position, self.seconds_left) {
            (Some(reason), ..) => format!("{phase}: {reason}"),
            (_, Some(position), _) => format!("{phase}, position {position}"),
            (.., Some(seconds)) => format!("{phase}, about {seconds} s left"),
            _ => phase.into(),
        }
    }
}
