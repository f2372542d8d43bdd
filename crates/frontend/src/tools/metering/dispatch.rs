//! Load shifting and outages. `bem_dispatch` works them out.

use bem_dispatch::schedule::Tariff;
use bem_dispatch::{outage, schedule};
use bem_metering::{Battery, FlexibleLoad};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Origin;
use crate::call::Call;
use crate::failure::Result;
use crate::tools::views::VIEWER;
use crate::tools::views::publish::publish;
use crate::tools::{Effect, Group, Tool, given, yes};

/// Find a day's cheapest schedule for flexible loads and a battery, under time-of-use prices, a demand charge and the demand limit.
///
/// In short: Shift a day's flexible loads and battery to cut its cost.
///
/// flexible_loads, battery and max_demand_kw take the place of the building's for this call.
///
/// Topics: load shifting, peak shaving, demand response, demand flexibility, tariff, electricity
/// bill, off-peak, storage dispatch, arbitrage, EV charging, when to run, cheapest time of day,
/// time-of-use rates, demand charge, avoid peak prices, pumps.
#[derive(Deserialize, JsonSchema)]
pub struct OptimizeSchedule {
    #[serde(flatten)]
    origin: Origin,
    date: String,
    #[serde(flatten)]
    tariff: Tariff,
    flexible_loads: Option<Vec<FlexibleLoad>>,
    battery: Option<Battery>,
    #[serde(default = "yes")]
    use_battery: bool,
    max_demand_kw: Option<f64>,
    #[serde(default = "usual_time_limit")]
    time_limit_seconds: f64,
}

fn usual_time_limit() -> f64 {
    5.0
}

crate::register_tool!(OptimizeSchedule);

impl Tool for OptimizeSchedule {
    const NAME: &str = "optimize_schedule";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        let Self {
            origin,
            date,
            tariff,
            flexible_loads,
            battery,
            use_battery,
            max_demand_kw,
            time_limit_seconds,
        } = self;
        let question = schedule::Question {
            date,
            tariff,
            flexible_loads,
            battery,
            use_battery,
            max_demand_kw,
            time_limit_seconds,
        };
        origin
            .read(call, move |call, source| publish(call, schedule::answer(source, &question)?))
            .await
    }
}

/// Find how long a building, and its critical loads alone, last on battery and solar in a power cut.
///
/// In short: How long battery and solar carry a power cut; size a battery.
///
/// battery and critical_fraction take the place of the building's for this call.
///
/// Topics: blackout, backup power, resilience, autonomy, islanding, microgrid, off grid, battery
/// sizing, storage, survive, ride through, power cut, grid goes down, fails, how long would the
/// battery last, how big a battery.
#[derive(Deserialize, JsonSchema)]
pub struct SimulateOutage {
    #[serde(flatten)]
    origin: Origin,
    start: String,
    /// Try an outage at every hour until then.
    end: Option<String>,
    #[serde(default = "one_day")]
    #[schemars(range(max = 168))]
    horizon_hours: f64,
    /// Size a battery to last this long.
    target_hours: Option<f64>,
    battery: Option<Battery>,
    critical_fraction: Option<f64>,
    timeline_step_minutes: Option<u32>,
}

fn one_day() -> f64 {
    24.0
}

crate::register_tool!(SimulateOutage);

impl Tool for SimulateOutage {
    const NAME: &str = "simulate_outage";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        let Self {
            origin,
            start,
            end,
            horizon_hours,
            target_hours,
            battery,
            critical_fraction,
            timeline_step_minutes,
        } = self;
        let question = outage::Question {
            start,
            end: given(end),
            horizon_hours,
            target_hours,
            battery,
            critical_fraction,
            timeline_step_minutes,
        };
        origin
            .read(call, move |call, source| publish(call, outage::answer(source, question)?))
            .await
    }
}
