//! Starting a simulation.

use std::path::{Path, PathBuf};

use bem_document::Format;
use bem_jobs::JobId;
use bem_results::Severity;
use bem_simulation::Period;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::runs::{patience, status_reply};
use super::{Effect, Group, Tool, either, given, merged, yes};
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::metrics::METRICS;
use crate::runs::{Delivery, Method, OpenModel, Options, Run, Status, error_log, layout};
use crate::staging::{self, Preference, Request, Staged};
use crate::words::{clipped, fitting};
use crate::workspace::{Access, ModelFile};

/// Hosts give a call about a minute.
const USUAL_WAIT_SECONDS: f64 = 45.0;

/// Simulate with EnergyPlus: the current model as it is in memory, or a file (an OSM of any
/// version, an IDF or an epJSON). An IDF that is older than the engines is migrated for the run.
/// Finds its weather and companion files, and changes no file. With no path it waits up to 45 s;
/// with one it returns a run_id at once, for get_run_status. For an EUI pass annual=true, as many
/// models are saved to run only their design days.
///
/// In short: Simulate the current model or a file (OSM, IDF, epJSON) with EnergyPlus. For an EUI
/// pass annual=true. Follow it with get_run_status.
///
/// Topics: run it, start, kick off, launch, rerun, full year, annual simulation, design day check,
/// fast mode, quick answer, split over cores, parallel, calculate energy, see how much energy it
/// uses, try it.
#[derive(Deserialize, JsonSchema)]
pub struct RunSimulation {
    /// A model's path, or its bare name under the allowed directories. Without it, the current
    /// model.
    ///
    /// In short: Without it, the current model.
    model_path: Option<String>,
    /// Or model_path.
    osm_path: Option<String>,
    /// The EPW weather file. Without it, the one that the model names or keeps beside it.
    ///
    /// In short: Without it, the model's own.
    epw_path: Option<String>,
    /// Or epw_path.
    weather_file: Option<String>,
    /// A label.
    name: Option<String>,
    /// Simulate one whole year, whatever periods the model holds.
    ///
    /// In short: One whole year.
    #[serde(default)]
    annual: bool,
    /// Simulate only the design days: a quick check that needs no weather file.
    ///
    /// In short: Only the design days.
    #[serde(default)]
    design_day: bool,
    /// `fast` cuts the run into slices for the free slots, checks their seams and stitches one
    /// result. It runs exactly, and says why, where it cannot vouch for that.
    ///
    /// In short: fast splits the year over free slots.
    #[serde(default)]
    mode: Mode,
    /// In fast mode, the most slices to cut. Without it, as many as there are free slots.
    ///
    /// In short: At most, in fast mode.
    #[schemars(range(min = 1, max = bem_split::MAX_SLICES))]
    slices: Option<u32>,
    /// Fail the run after this much running time. The worker's own limit applies too.
    ///
    /// In short: Of running time.
    #[schemars(range(min = 1))]
    timeout_seconds: Option<u64>,
    /// Wait up to this long for the run to end. It goes on after that. Without it, 45 for the
    /// current model and 0 for a file.
    ///
    /// In short: Without it, 45 for the current model, else 0.
    #[schemars(range(min = 0))]
    wait_seconds: Option<f64>,
    /// Reuse an identical run.
    #[serde(default = "yes")]
    cache: bool,
    /// Any text that names this submission. Sending the call again with it, as after a lost reply,
    /// gives the same run and makes no second one.
    ///
    /// In short: A repeat with it gives the same run.
    idempotency_key: Option<String>,
    /// Use the workers' engine of this version.
    ///
    /// In short: Selects an engine.
    energyplus_version: Option<String>,
    /// Use the workers' engine that is installed in this folder.
    ///
    /// In short: Selects an engine.
    energyplus_dir: Option<String>,
    /// A folder into which the engine's files are copied when the run ends.
    ///
    /// In short: Gets a copy of the outputs.
    output_directory: Option<String>,
    /// Also write all reported variables and meters to eplusout.csv.
    ///
    /// In short: Also write eplusout.csv.
    #[serde(default)]
    readvars: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Exact,
    Fast,
}

crate::register_tool!(RunSimulation);

impl Tool for RunSimulation {
    const NAME: &str = "run_simulation";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Adds;
    const ON_MODEL: bool = true;

    async fn run(mut self, call: &Call) -> Result<Value> {
        let path =
            either(["model_path", "osm_path"], [self.model_path.take(), self.osm_path.take()])?;
        let wait_seconds =
            self.wait_seconds.unwrap_or(if path.is_none() { USUAL_WAIT_SECONDS } else { 0.0 });
        let id = self
            .submit(call, path)
            .await
            .inspect_err(|_| METRICS.submissions.with_label_values(&["refused"]).inc())?;
        follow_new(call, id, wait_seconds).await
    }
}

pub(super) async fn follow_new(call: &Call, id: JobId, wait_seconds: f64) -> Result<Value> {
    call.workspace.set_last_run(&call.user.models, Some(id));
    // The run is accepted, so its id is given even if the queue has just gone out of reach.
    let run = match call.runs().follow(id, patience(wait_seconds), call).await {
        Err(failure) if failure.is_transient => call.runs().recorded(id)?,
        followed => followed.map_err(|failure| {
            failure.about(&format!("Run {id} was queued, but following it failed:"))
        })?,
    };
    call.blocking(move |_| Ok(simulation_reply(&run, wait_seconds))).await
}

impl RunSimulation {
    async fn submit(self, call: &Call, path: Option<String>) -> Result<JobId> {
        let period = match (self.annual, self.design_day) {
            (true, true) => refuse!("annual and design_day exclude each other. Set one of them."),
            (true, false) => Period::Annual,
            (false, true) => Period::DesignDays,
            (false, false) => Period::AsSaved,
        };
        let method = match (self.mode, self.slices) {
            (Mode::Exact, None) => Method::Exact,
            (Mode::Exact, Some(_)) => {
                refuse!("slices needs mode=\"fast\". Set that, or leave it out.")
            }
            (Mode::Fast, _) if self.design_day => {
                refuse!("Design days cannot be split. Leave out design_day=true or mode=\"fast\".")
            }
            (Mode::Fast, slices) => Method::Fast { slices },
        };
        let source = Source::of(call, path)?;
        let request = Request {
            weather: either(["epw_path", "weather_file"], [self.epw_path, self.weather_file])?,
            downloaded: source.downloaded(call),
            period,
        };
        let preference = Preference {
            folder: given(self.energyplus_dir),
            version: given(self.energyplus_version),
        };
        let name = given(self.name).map(|name| clipped(&name, 200));
        let copy_to =
            given(self.output_directory).map(|folder| output_folder(call, &folder)).transpose()?;
        let delivery = Delivery { series_csv: self.readvars, copy_to };
        let asked = json!([
            source,
            request.weather,
            self.annual,
            self.design_day,
            method,
            name,
            self.cache,
            preference,
            delivery
        ]);

        call.user.admit_submission()?;
        call.user.make_home()?;
        let reservation =
            call.runs().reserve(given(self.idempotency_key).as_deref(), &asked.to_string()).await?;
        if !call.runs().has(reservation.id) {
            let _turn = (call.user.staging.acquire().await?, call.app.staging.acquire().await?);
            let offered = preference.among(call.app.fleet.engines().await?)?;
            let (file, revision) = source.read(call).await?;
            let staging = call.blocking(move |call| {
                let mut staged = staging::stage(call, file, &request, &offered)?;
                staged
                    .remarks
                    .notes
                    .extend(unsaved_edits(call, &staged).filter(|_| revision.is_none()));
                Ok((staged, revision))
            });
            let (staged, revision) = staging.await?;
            let options = Options {
                name,
                timeout_seconds: self.timeout_seconds,
                use_cache: self.cache,
                method,
                revision,
                delivery,
            };
            call.runs().submit(reservation.id, staged, options).await?;
        }
        Ok(reservation.id)
    }
}

#[derive(Serialize)]
pub(super) enum Source {
    File(String),
    /// By its handle.
    Open(String),
}

impl Source {
    pub fn of(call: &Call, path: Option<String>) -> Result<Self> {
        Ok(match (path, &call.model) {
            (Some(_), Some(_)) => {
                refuse!("model_path and model exclude each other. Give exactly one of them.")
            }
            (Some(path), None) => Self::File(path),
            (None, _) => {
                Self::Open(call.model_handle(Access::Write).map_err(|failure| Failure {
                    message: format!(
                        "{failure} Or give model_path (or osm_path): an .osm, .idf or .epJSON file."
                    ),
                    ..failure
                })?)
            }
        })
    }

    /// The weather file that was downloaded for it.
    pub fn downloaded(&self, call: &Call) -> Option<String> {
        match self {
            Self::Open(handle) => call.user.models.downloaded_weather(handle),
            Self::File(_) => None,
        }
    }

    pub async fn read(self, call: &Call) -> Result<(ModelFile, Option<OpenModel>)> {
        match self {
            Self::File(path) => {
                call.blocking(move |call| Ok((ModelFile::find(call, &path)?, None))).await
            }
            Self::Open(handle) => {
                call.with_model(handle, |model, call| {
                    Ok((
                        model.as_file(call)?,
                        Some(OpenModel { model: model.handle.clone(), revision: model.revision() }),
                    ))
                })
                .await
            }
        }
    }
}

/// Its user may take the file's result for the edited model's.
fn unsaved_edits(call: &Call, staged: &Staged) -> Option<String> {
    let shelf = &call.user.models;
    let is_an_edited_copy = |handle: &String| {
        shelf.journal(handle).is_ok_and(|journal| {
            journal.path() == Some(staged.source.path()) && journal.has_unsaved_edits()
        })
    };
    let handle = call.workspace.opened(shelf).into_iter().find(is_an_edited_copy)?;
    Some(format!(
        "This run is of the file, without the unsaved edits of its open copy. To simulate those, give model=\"{handle}\" and no path."
    ))
}

fn output_folder(call: &Call, given: &str) -> Result<PathBuf> {
    let folder = call.roots()?.confine_for_writing(given.as_ref())?;
    if folder.path().is_file() {
        refuse!("output_directory {} is a file. Give a folder.", folder.path().display());
    }
    call.user.uploads.reserve(0, 1)?;
    Ok(folder.path().into())
}

/// How a run ended, in the keys of a peer that waits for it.
fn outcome(run: &Run) -> Value {
    let log = error_log(run.run_dir.as_ref()).ok().flatten().unwrap_or_default();
    let messages = |severity: Severity, most: usize| {
        let causes = log.causes.iter().filter(|cause| cause.severity == severity).take(most);
        let listed = causes.map(|cause| json!({ "message": clipped(&cause.message, 200), "details": fitting(&cause.details, 200) }));
        Some(listed.collect::<Vec<_>>()).filter(|listed| !listed.is_empty())
    };
    json!({
        "success": run.course.status == Status::Success,
        "runtime_seconds": run.course.elapsed_seconds.unwrap_or(0.0),
        "simulation_complete": log.succeeded(),
        "errors": {
            "fatal": log.count(Severity::Fatal),
            "severe": log.count(Severity::Severe),
            "warnings": log.count(Severity::Warning),
            "fatal_messages": messages(Severity::Fatal, 1),
            "severe_messages": messages(Severity::Severe, 4),
            "warning_messages": messages(Severity::Warning, 3),
        },
    })
}

pub fn simulation_reply(run: &Run, wait_seconds: f64) -> Value {
    // What simulates the engine's input again, given its weather as `in.epw`.
    let weather = if run.epw_path.is_some() { &["--weather", "in.epw"][..] } else { &[] };
    let input = if Format::of(run.provenance.model.path.as_ref()) == Some(Format::EpJson) {
        "in.epJSON"
    } else {
        "in.idf"
    };
    let command = [&["energyplus"], weather, &[input]].concat();
    let reply = json!({
        "run_id": run.run_id,
        "name": run.name,
        "status": run.course.status,
        "cached": run.course.cached,
        "run_dir": run.run_dir,
        "osw_path": run.osw_path,
        "epw_path": run.epw_path,
        "command": command,
        "output_directory": run.delivery.copy_to.clone().unwrap_or_else(|| Path::new(&run.run_dir).join(layout::OUTPUTS)),
        "energyplus": {
            "version": run.provenance.energyplus,
            "install_dir": run.provenance.energyplus_dir.as_deref().unwrap_or_default(),
            "executable": "energyplus",
        },
    });
    let reply = merged(reply, json!(run.provenance.open_model));
    let reply = if run.course.status.has_ended() { merged(reply, outcome(run)) } else { reply };
    merged(reply, status_reply(run, wait_seconds))
}
