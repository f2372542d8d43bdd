use bem_document::Format;
use bem_jobs::JobId;
use bem_simulation::Period;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::runs::{patience, status_reply};
use super::{Effect, Group, Tool, merged, yes};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::metrics::METRICS;
use crate::runs::{Options, Run};
use crate::staging::{self, Request};
use crate::words::clipped;

/// Simulate a model file with EnergyPlus: an OSM of any version, an IDF or an epJSON. Finds its
/// weather and companion files, and leaves the file itself unchanged. Returns a run_id at once
/// unless wait_seconds is given; follow it with get_run_status. For an EUI pass annual=true, as many
/// models are saved to run only their design days.
#[derive(Deserialize, JsonSchema)]
pub struct RunSimulation {
    /// The model's path, or its bare name under the allowed directories. Give this or osm_path.
    model_path: Option<String>,
    /// Another name for model_path.
    osm_path: Option<String>,
    /// The EPW weather file. Without it, the one that the model names or keeps beside it.
    epw_path: Option<String>,
    /// A label for the run. Without it, the model's file name.
    name: Option<String>,
    /// Simulate one whole year, whatever periods the model holds.
    #[serde(default)]
    annual: bool,
    /// Simulate only the design days: a quick check that needs no weather file.
    #[serde(default)]
    design_day: bool,
    /// Fail the run after this much running time. The worker's own limit applies too.
    #[schemars(range(min = 1))]
    timeout_seconds: Option<u64>,
    /// Wait up to this long for the run to end. It goes on after that.
    #[serde(default)]
    #[schemars(range(min = 0))]
    wait_seconds: f64,
    /// Reuse the result of an identical earlier run.
    #[serde(default = "yes")]
    cache: bool,
    /// Any text that names this submission. Sending the call again with it, as after a lost reply,
    /// gives the same run and makes no second one.
    idempotency_key: Option<String>,
}

impl Tool for RunSimulation {
    const NAME: &str = "run_simulation";
    const GROUP: Group = Group::Simulation;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let wait_seconds = self.wait_seconds;
        let id = self
            .submit(call)
            .await
            .inspect_err(|_| METRICS.submissions.with_label_values(&["refused"]).inc())?;
        // The run is accepted, so its id is given even if the queue has just gone out of reach.
        let run = match call.runs().follow(id, patience(wait_seconds), call).await {
            Err(failure) if failure.is_transient => call.runs().recorded(id)?,
            followed => followed.map_err(|failure| {
                failure.about(&format!("Run {id} was queued, but following it failed:"))
            })?,
        };
        Ok(simulation_reply(&run, wait_seconds))
    }
}

impl RunSimulation {
    async fn submit(self, call: &Call) -> Result<JobId> {
        // Some hosts fill every argument, with empty text for those that they do not mean.
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let model = match (given(self.model_path), given(self.osm_path)) {
            (Some(model), Some(other)) if model != other => {
                refuse!("model_path and osm_path name different files. Give one of them.")
            }
            (Some(model), _) | (_, Some(model)) => model,
            (None, None) => refuse!(
                "model_path (or osm_path) is required: an .osm, .idf or .epJSON file. list_files finds them."
            ),
        };
        let period = match (self.annual, self.design_day) {
            (true, true) => refuse!("annual and design_day exclude each other. Set one of them."),
            (true, false) => Period::Annual,
            (false, true) => Period::DesignDays,
            (false, false) => Period::AsSaved,
        };
        let request = Request { model, weather: given(self.epw_path), period };
        let name = given(self.name).map(|name| clipped(&name, 200));
        let asked =
            json!([request.model, request.weather, self.annual, self.design_day, name, self.cache]);

        call.user.admit_submission()?;
        call.user.make_home()?;
        let reservation =
            call.runs().reserve(given(self.idempotency_key).as_deref(), &asked.to_string()).await?;
        if !call.runs().has(reservation.id) {
            let _turn = (call.user.staging.acquire().await?, call.app.staging.acquire().await?);
            let offered = call.app.fleet.engines().await?;
            let staged =
                call.blocking(move |call| staging::stage(call, &request, &offered)).await?;
            let options =
                Options { name, timeout_seconds: self.timeout_seconds, use_cache: self.cache };
            call.runs().submit(reservation.id, staged, options).await?;
        }
        Ok(reservation.id)
    }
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
    });
    merged(reply, status_reply(run, wait_seconds))
}
