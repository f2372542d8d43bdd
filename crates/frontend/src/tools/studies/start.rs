//! Starting a study, and running again what failed in one.

use bem_jobs::JobId;
use bem_simulation::Period;
use bem_study::{Interval, Plan, Variant};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::reply::{self, Listing};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::staging::Request;
use crate::studies::{self, Draft, Study};
use crate::tools::runs::patience;
use crate::tools::simulate::Source;
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{clipped, merged};

const MAX_METERS: usize = 20;
const USUAL_FAILED_PERCENT: f64 = 50.0;

/// Simulate many variants of a model: a list, full factorial or Latin hypercube of edits, measures and weather.
///
/// It checks the variants, queues them and returns a study_id for get_study. The unchanged model runs
/// too, as the baseline. Given only a study_id, it runs again what failed or never ran.
///
/// Topics: parametric study, sweep, batch, sensitivity analysis, design alternatives, options,
/// scenarios, combinations, try different values, packages, several climates or cities, try
/// several, each, against, range of, vary, which inputs matter most, R-values, glazing ratios.
#[derive(Deserialize, JsonSchema)]
pub struct RunStudy {
    /// What each variant does, in order. Each is {"tool": name, "arguments": {…}} for a tool that edits
    /// a model, or {"measure": name or folder, …}. An argument "$r" is the parameter r's value, and
    /// "when": "$on" ties a step to a parameter of true or false.
    ///
    /// In short: [{"tool" or "measure", "arguments": {"x": "$r"}, "when"?: "$on"}]
    #[serde(default)]
    steps: Vec<Map<String, Value>>,
    /// By name, a list of values or {"min", "max", "levels", "integer"}. Null leaves out the steps
    /// that use it. The parameter weather has EPW files.
    ///
    /// In short: {"r": [20, 30] or {"min", "max", "levels"?}, "weather": [EPWs]}
    #[serde(default)]
    parameters: Map<String, Value>,
    /// Draw this many variants by Latin hypercube. Without it, every combination runs.
    ///
    /// In short: For a Latin hypercube.
    samples: Option<usize>,
    #[serde(default)]
    seed: u64,
    /// In place of parameters, a list. Each has a name, and values, steps of its own or weather.
    ///
    /// In short: Or a list: [{"name", "values", "steps", "weather"}]
    #[serde(default)]
    variants: Vec<Map<String, Value>>,
    #[serde(flatten)]
    common: Common,
    /// Meters whose series each variant keeps, for export_study.
    ///
    /// In short: Keep their series.
    #[serde(default)]
    meters: Vec<String>,
    /// Keep those by the hour, and not by the month.
    ///
    /// In short: For meters.
    #[serde(default)]
    hourly: bool,
    /// Check the study and estimate its time, and queue nothing.
    ///
    /// In short: Only check and estimate.
    #[serde(default)]
    dry_run: bool,
    /// Run the failed and unfinished variants of this study.
    ///
    /// In short: Rerun what failed in it.
    study_id: Option<String>,
}

/// What every kind of study takes.
#[derive(Deserialize, JsonSchema)]
pub struct Common {
    /// The base model. Without it, the current model as it is in memory.
    ///
    /// In short: Default: the current model.
    model_path: Option<String>,
    epw_path: Option<String>,
    name: Option<String>,
    #[serde(default)]
    period: Span,
    /// By fuel, as {"Electricity": "0.12/kWh", "Natural Gas": "1.1/therm"}. Without them, the cost is
    /// that of the model's tariffs.
    ///
    /// In short: {"Electricity": "0.12/kWh", …}
    #[serde(default)]
    prices: Map<String, Value>,
    /// The same in kg CO2e.
    #[serde(default)]
    emission_factors: Map<String, Value>,
    /// Keep each variant as a run that the results tools can open. Otherwise only its metrics stay.
    ///
    /// In short: Full runs, not only metrics.
    #[serde(default)]
    keep_runs: bool,
    /// Stop once ten variants, and over this share of those that have ended, have failed. Without
    /// it, 50; 100 never stops.
    ///
    /// In short: Default 50.
    #[schemars(range(min = 0, max = 100))]
    max_failed_percent: Option<f64>,
    /// For each variant.
    #[schemars(range(min = 1))]
    timeout_seconds: Option<u64>,
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub wait_seconds: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Span {
    #[default]
    Annual,
    AsSaved,
    DesignDay,
}

crate::register_tool!(RunStudy);

impl Tool for RunStudy {
    const NAME: &str = "run_study";
    const GROUP: Group = Group::Studies;
    const EFFECT: Effect = Effect::Adds;
    const ON_MODEL: bool = true;

    async fn run(mut self, call: &Call) -> Result<Value> {
        let (wait_seconds, limit) =
            (self.common.wait_seconds, call.app.settings.max_study_variants);
        call.user.admit_submission()?;
        if let Some(given) = given(self.study_id.take()) {
            let id = call.user.studies.id(&given)?;
            self.resume(call, id).await?;
            return follow_new(call, id, wait_seconds).await;
        }
        let Self { steps, parameters, samples, seed, variants, common, meters, hourly, .. } = self;
        if meters.len() > MAX_METERS {
            refuse!(
                "A study keeps the series of {MAX_METERS} meters at most. Pass keep_runs=true for more."
            );
        }
        let [steps, variants] =
            [steps, variants].map(|it| it.into_iter().map(Into::into).collect());
        let request = bem_study::Request { steps, parameters, variants, samples, seed };
        let (mut plan, design, variants) =
            call.blocking(move |_| Ok(request.lay_out(limit)?)).await?;
        plan.kit.measuring.meters = meters;
        plan.kit.measuring.interval = if hourly { Interval::Hourly } else { Interval::Monthly };
        let staged = common.stage(call, design.to_string(), plan, variants, Vec::new()).await?;
        let rehearsed = json!({ "variants_rehearsed": staged.rehearsed });
        if self.dry_run {
            call.user.studies.check_quota(staged.study.total, limit).await?;
            return Ok(merged(reply::trial(&staged.study), rehearsed));
        }
        call.user.make_home()?;
        let id = call.user.studies.submit(staged, limit).await?;
        Ok(merged(follow_new(call, id, wait_seconds).await?, rehearsed))
    }
}

impl RunStudy {
    async fn resume(self, call: &Call, id: JobId) -> Result<()> {
        let Common { model_path, epw_path, prices, emission_factors, .. } = &self.common;
        let is_more = self.steps.len() + self.variants.len() + self.meters.len() > 0
            || [&self.parameters, prices, emission_factors].iter().any(|it| !it.is_empty())
            || [model_path, epw_path].iter().any(|path| given((*path).clone()).is_some())
            || self.dry_run
            || self.common.keep_runs;
        if is_more {
            refuse!(
                "study_id runs the rest of a study as it was set up, and takes only timeout_seconds, max_failed_percent and wait_seconds. Leave it out to start a new study."
            );
        }
        let limit = call.app.settings.max_study_variants;
        call.user.studies.resume(id, limit, |plan| self.common.set_limits(plan)).await
    }
}

impl Common {
    fn set_limits(&self, plan: &mut Plan) {
        plan.kit.timeout_seconds = self.timeout_seconds.or(plan.kit.timeout_seconds);
        plan.max_failed_share =
            self.max_failed_percent.map_or(plan.max_failed_share, |percent| percent / 100.0);
    }

    /// Checks a plan against the model. See [`Draft`] for the arguments.
    pub async fn stage(
        self,
        call: &Call,
        design: String,
        mut plan: Plan,
        variants: Vec<Variant>,
        trials: Vec<Variant>,
    ) -> Result<studies::StagedStudy> {
        plan.max_failed_share = USUAL_FAILED_PERCENT / 100.0;
        self.set_limits(&mut plan);
        let (kit, most) = (&mut plan.kit, call.app.settings.worker.max_queued_per_user() as usize);
        (kit.measuring.prices, kit.measuring.emission_factors) =
            (self.prices, self.emission_factors);
        kit.measuring.rates()?;
        kit.keeps_runs = self.keep_runs;
        let total = plan.total(variants.len());
        if self.keep_runs && total > most {
            refuse!(
                "keep_runs keeps {most} runs at most, and the study has {total}. Leave it out: export_study can give any variant's model to run again."
            );
        }
        let source = Source::of(call, given(self.model_path))?;
        let period = match self.period {
            Span::Annual => Period::Annual,
            Span::AsSaved => Period::AsSaved,
            Span::DesignDay => Period::DesignDays,
        };
        let request =
            Request { weather: given(self.epw_path), downloaded: source.downloaded(call), period };
        let name = given(self.name).map(|name| clipped(&name, 100));
        let (file, _) = source.read(call).await?;
        studies::stage(call, file, Draft { name, design, plan, variants, trials, request }).await
    }
}

/// The study is accepted, so its id is given even if the queue has just gone out of reach.
async fn follow_accepted(call: &Call, id: JobId, wait_seconds: f64) -> Result<Study> {
    match call.user.studies.follow(id, patience(wait_seconds), call).await {
        Err(failure) if failure.is_transient => call.user.studies.recorded(id),
        followed => followed.map_err(|failure| {
            failure.about(&format!("Study {id} was queued, but following it failed:"))
        }),
    }
}

pub async fn follow_new(call: &Call, id: JobId, wait_seconds: f64) -> Result<Value> {
    let study = follow_accepted(call, id, wait_seconds).await?;
    reply::whole(call, study, Listing::default()).await
}
