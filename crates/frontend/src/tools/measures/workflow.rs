//! OSW workflows.

use bem_jobs::JobId;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::measures::osw::{Osw, StagedWorkflow};
use crate::runs::Options;
use crate::staging::engine_for_workflows;
use crate::tools::simulate::follow_new;
use crate::tools::{Effect, Group, Tool, given, yes};
use crate::words::{clipped, fitting, merged};

/// The workflow is repeated only if it fits in this with its faults, which a failure gives twice.
const MAX_ECHO_BYTES: usize = 8000;

/// Check an OSW without running anything: its seed, weather file and measures are found and
/// readable, and its steps are in order. Scripts' arguments are checked when they run.
///
/// In short: Check an OSW workflow without running it.
///
/// Topics: valid, paths.
#[derive(Deserialize, JsonSchema)]
pub struct ValidateOsw {
    /// Or a bare name.
    osw_path: String,
    /// Else the workflow's.
    epw_path: Option<String>,
}

crate::register_tool!(ValidateOsw);

impl Tool for ValidateOsw {
    const NAME: &str = "validate_osw";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let (staged, about) = stage(call, self.osw_path, self.epw_path).await?;
        Ok(merged(
            about,
            json!({ "warnings": ([staged.remarks.concerns, staged.remarks.notes].concat()) }),
        ))
    }
}

/// Run an OSW: its model and EnergyPlus measures, the simulation, then its reporting measures. It
/// returns a run_id at once, for get_run_status and the results tools. The run's folder gets
/// out.osw, with each step's result, and reports/. Your own files do not change.
///
/// In short: Run an OSW workflow: its measures, simulation and reports.
///
/// Topics: execute.
#[derive(Deserialize, JsonSchema)]
pub struct RunOsw {
    /// Or a bare name.
    osw_path: String,
    /// Else the workflow's.
    epw_path: Option<String>,
    /// A label.
    name: Option<String>,
    /// Has no effect: a workflow that validate_osw refuses never starts.
    ///
    /// In short: No effect.
    #[serde(default = "yes", rename = "validate_first")]
    _validate_first: bool,
    /// Fail the run after this much running time. The worker's own limit applies too.
    ///
    /// In short: Of running time.
    #[schemars(range(min = 1))]
    timeout_seconds: Option<u64>,
    /// Wait up to this long for the run to end. It goes on after that.
    ///
    /// In short: For its end.
    #[serde(default)]
    #[schemars(range(min = 0))]
    wait_seconds: f64,
    /// Reuse an identical earlier simulation. The measures run either way.
    ///
    /// In short: Reuse an identical simulation.
    #[serde(default = "yes")]
    cache: bool,
}

crate::register_tool!(RunOsw);

impl Tool for RunOsw {
    const NAME: &str = "run_osw";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        call.user.admit_submission()?;
        call.user.make_home()?;
        let engine = engine_for_workflows(&call.app.fleet.engines().await?)?;
        let (staged, _) = stage(call, self.osw_path, self.epw_path).await?;
        let options = Options {
            name: given(self.name).map(|name| clipped(&name, 200)),
            timeout_seconds: self.timeout_seconds,
            use_cache: self.cache,
            revision: None,
            ..Options::default()
        };
        let id = JobId::new();
        call.runs().submit_workflow(id, staged, engine, options).await?;
        follow_new(call, id, self.wait_seconds).await
    }
}

/// With the keys that tell of the workflow, which a failure has too.
async fn stage(
    call: &Call,
    path: String,
    weather: Option<String>,
) -> Result<(StagedWorkflow, Value)> {
    let _turn = (call.user.staging.acquire().await?, call.app.staging.acquire().await?);
    call.blocking(move |call| {
        let osw = Osw::read(&call.roots()?, &path).map_err(|failure| {
            let issues = json!({ "issues": [failure.message] });
            failure.with(issues)
        })?;
        let about = |issues: &[String]| {
            let (echo, taken) = (json!(osw.json), 2 * json!(issues).to_string().len());
            let echo =
                if echo.to_string().len() + taken <= MAX_ECHO_BYTES { echo } else { json!({}) };
            json!({ "issues": issues, "osw_dir": osw.folder(), "osw": echo })
        };
        match osw.stage(call, given(weather).as_deref())? {
            Ok(staged) => Ok((staged, about(&[]))),
            Err(issues) => {
                let failure = Failure::new(format!(
                    "The workflow cannot run. {}",
                    fitting(&issues, 1500).join(" ")
                ));
                Err(failure.with(about(fitting(&issues, 5000))))
            }
        }
    })
    .await
}
