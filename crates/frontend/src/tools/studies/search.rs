//! Starting a search: for the best design, or for the values that fit a building's readings.

use bem_metering::Source;
use bem_metering::comparison::Choice;
use bem_metering::fit::Alignment;
use bem_study::{Calibration, Goals, Method, Optimisation, Plan, Search, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::start::{Common, follow_new};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::metering::store;
use crate::tools::{Effect, Group, Tool, given, number};

/// A parameter with more is as good as a smooth range.
const MAX_LEVELS: usize = 1000;

/// What both searches take.
#[derive(Deserialize, JsonSchema)]
struct Space {
    /// As in run_study.
    steps: Vec<Map<String, Value>>,
    /// By name, as in run_study.
    ///
    /// In short: {"r": {"min", "max"}}
    parameters: Map<String, Value>,
    /// The most simulations, beside the baseline's.
    ///
    /// In short: The budget.
    #[serde(default = "number::<60>")]
    max_runs: usize,
    #[serde(flatten)]
    common: Common,
}

impl Space {
    fn plan(&mut self) -> Result<Plan> {
        let steps = self.steps.drain(..).map(Into::into).collect();
        Ok(Plan::with(steps, std::mem::take(&mut self.parameters), MAX_LEVELS)?)
    }

    async fn start(
        self,
        call: &Call,
        mut plan: Plan,
        method: Method,
        notes: Vec<String>,
    ) -> Result<Value> {
        call.user.admit_submission()?;
        let limit = call.app.settings.max_study_variants;
        if self.max_runs > limit {
            refuse!("max_runs is over this server's limit of {limit} variants. Give fewer.");
        }
        let design = match method {
            Method::Optimisation(_) => "Bayesian optimisation",
            Method::Calibration(_) => "calibration",
        };
        let wait_seconds = self.common.wait_seconds;
        let [listed, ends] = Search { max_runs: self.max_runs, method }.begin(&mut plan)?;
        let mut staged = self.common.stage(call, design.into(), plan, listed, ends).await?;
        staged.study.notes.extend(notes);
        call.user.make_home()?;
        let id = call.user.studies.submit(staged, limit).await?;
        follow_new(call, id, wait_seconds).await
    }
}

/// Search parameters for the best design by one or two objectives. get_study gives the Pareto set.
///
/// It is a study whose next variants are chosen from its results so far. Once it has ended, the
/// reply has a plot and the paths of the best models.
///
/// Topics: optimise, minimise, lowest energy, cheapest, best combination, trade-off, sweet spot, Pareto front, cost optimal, find the best values.
#[derive(Deserialize, JsonSchema)]
pub struct OptimizeDesign {
    #[serde(flatten)]
    space: Space,
    /// What to lower: energy (net site), peak (electric demand), cost (of energy), carbon,
    /// first_cost, total_cost or any metric of a study.
    ///
    /// In short: energy, peak, cost, carbon, first_cost or a metric.
    #[serde(default = "energy")]
    objectives: Vec<String>,
    /// By metric, its greatest value, or {"min", "max"}.
    ///
    /// In short: {"unmet_hours": 300}
    #[serde(default)]
    constraints: Map<String, Value>,
    /// By parameter, a price for each unit of its value, or a list with one for each listed value.
    ///
    /// In short: By parameter: per unit, or a list.
    #[serde(default)]
    first_costs: Map<String, Value>,
    /// total_cost is first_cost and this many times energy_cost. For discounting, give a present
    /// worth factor.
    ///
    /// In short: Of energy in total_cost.
    #[serde(default = "twenty")]
    #[schemars(range(min = 0, max = 200))]
    years: f64,
    #[serde(default)]
    seed: u64,
}

fn energy() -> Vec<String> {
    vec!["energy".into()]
}

const fn twenty() -> f64 {
    20.0
}

crate::register_tool!(OptimizeDesign);

impl Tool for OptimizeDesign {
    const NAME: &str = "optimize_design";
    const GROUP: Group = Group::Studies;
    const EFFECT: Effect = Effect::Adds;
    const ON_MODEL: bool = true;

    async fn run(mut self, call: &Call) -> Result<Value> {
        let plan = self.space.plan()?;
        let goals =
            Goals::new(&plan, &self.objectives, &self.constraints, &self.first_costs, self.years)?;
        let slots = call.app.fleet.slots_for_one_user().await? as usize;
        let own = Optimisation::new(goals, self.seed, self.space.max_runs, slots);
        self.space.start(call, plan, Method::Optimisation(own), Vec::new()).await
    }
}

/// Tune bounded parameters until a model fits a building's readings or bills. get_study follows it.
///
/// A quarter of the readings is held out. Once the study has ended, the reply has the values with
/// their standard errors, the calibrated model's path, and its fit by ASHRAE Guideline 14 on both
/// parts.
///
/// Topics: calibration, true up, adjust inputs automatically to match measured, metered or actual
/// consumption, utility data, existing building, tune, tweak infiltration and plug loads until it
/// matches the bills.
#[derive(Deserialize, JsonSchema)]
pub struct CalibrateModel {
    building_id: String,
    #[serde(flatten)]
    space: Space,
    start: Option<String>,
    /// Exclusive.
    end: Option<String>,
    /// Without it, each fuel's total.
    ///
    /// In short: Else each fuel.
    meter_id: Option<String>,
    /// As in compare_to_measured.
    run_meter: Option<String>,
    /// As in compare_to_measured.
    alignment: Option<Alignment>,
}

crate::register_tool!(CalibrateModel);

impl Tool for CalibrateModel {
    const NAME: &str = "calibrate_model";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Adds;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let Self { building_id, mut space, start, end, meter_id, run_meter, alignment } = self;
        let mut plan = space.plan()?;
        let read = call.blocking(move |call| {
            let source = Source::metered(store(call)?, &building_id)?;
            let (meter, run_meter) = (given(meter_id), given(run_meter));
            let choice =
                Choice { meter: meter.as_deref(), run_meter: run_meter.as_deref(), alignment };
            Ok(Target::of(&source, source.period(start.as_deref(), end.as_deref())?, choice)?)
        });
        let (target, notes) = read.await?;
        plan.kit.measuring.target = Some(target);
        space.start(call, plan, Method::Calibration(Calibration {}), notes).await
    }
}
