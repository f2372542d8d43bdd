//! A run against readings or bills.

use bem_metering::comparison::{self, Choice, Compared};
use bem_metering::fit::{Alignment, Fit, HOURLY, Limits, MONTHLY, Pair};
use bem_metering::{Source, charts, clock, percent};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::store;
use crate::call::Call;
use crate::failure::Result;
use crate::tools::views::publish::publish;
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{fitting, merged, rounded};

const METHOD: &str = "ASHRAE Guideline 14 with n - 1. NMBE above 0 means that the model uses less than was measured. Time that either side lacks is left out of both.";
/// What the guideline asks a calibration to cover.
const YEAR_OF_PERIODS: usize = 12;

/// Compare a run with meter readings or utility bills: NMBE and CV(RMSE) by ASHRAE Guideline 14.
///
/// It reads each fuel's hourly facility meter, which a run has unless its model asks for a coarser one.
///
/// Topics: calibrated, calibration check, actual against simulated, does the model match the bills,
/// M&V, bias, fit, how close, agree with real meter data, utility bills.
#[derive(Deserialize, JsonSchema)]
pub struct CompareToMeasured {
    building_id: String,
    /// Without it, the last run.
    run_id: Option<String>,
    start: Option<String>,
    /// Exclusive.
    end: Option<String>,
    /// Without it, each fuel's total.
    meter_id: Option<String>,
    /// Such as InteriorLights:Electricity.
    run_meter: Option<String>,
    /// For a run of another year.
    ///
    /// weekday keeps the schedules in step, and is the default; date keeps the weather in step.
    alignment: Option<Alignment>,
    #[serde(default)]
    plot: bool,
}

crate::register_tool!(CompareToMeasured);

impl Tool for CompareToMeasured {
    const NAME: &str = "compare_to_measured";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id.clone(), move |ended, sql, call| {
            let source = Source::metered(store(call)?, &self.building_id)?;
            let period = source.period(self.start.as_deref(), self.end.as_deref())?;
            let (meter, run_meter) = (given(self.meter_id), given(self.run_meter));
            let choice = Choice {
                meter: meter.as_deref(),
                run_meter: run_meter.as_deref(),
                alignment: self.alignment,
            };
            let (all, mut notes) = comparison::compare(&source, sql, period, choice)?;
            notes.extend(ended.warnings().into_iter().take(3).cloned());
            let described: Vec<_> =
                all.iter().map(|it| described(&source, it, 5000 / all.len())).collect();
            let reply = json!({ "comparisons": described, "method": METHOD, "notes": notes });
            let picture =
                self.plot.then(|| publish(call, charts::comparison(&source, period, &all)));
            Ok(merged(merged(source.label(), reply), picture.transpose()?.unwrap_or_default()))
        })
        .await
    }
}

/// `bytes` is the room for its months.
fn described(
    source: &Source,
    Compared { channel, period, comparison }: &Compared,
    bytes: usize,
) -> Value {
    let month = |it: &Pair| {
        let [start, end] =
            [it.period.start, it.period.end].map(|at| clock::date_at(&source.zone, at).to_string());
        json!({
            "start": start, "end": end,
            "measured_kwh": rounded(it.measured, 1), "simulated_kwh": rounded(it.simulated, 1),
            "compared_pct": percent(it.seconds, it.period.seconds()),
        })
    };
    let months: Vec<_> = comparison.monthly.iter().map(month).collect();
    let hours = |seconds: i64| rounded(seconds as f64 / 3600.0, 2);
    let (compared, unsimulated) = (comparison.compared_seconds, comparison.unsimulated_seconds);
    json!({
        "name": channel.name, "run_meter": channel.run_meter, "alignment": comparison.alignment,
        "start": clock::local(&source.zone, period.start), "end": clock::local(&source.zone, period.end),
        "monthly": judged(&comparison.monthly, MONTHLY), "hourly": judged(&comparison.hourly, HOURLY),
        "covers_a_year": months.len() >= YEAR_OF_PERIODS,
        "hours_compared": hours(compared), "hours_not_simulated": hours(unsimulated),
        "hours_not_measured": hours(period.seconds() - compared - unsimulated),
        "period_count": months.len(), "periods": fitting(&months, bytes),
    })
}

fn judged(pairs: &[Pair], limits: Limits) -> Option<Value> {
    Fit::of(pairs).map(|fit| {
        json!({
            "points": fit.points, "nmbe_pct": rounded(fit.nmbe, 2) + 0.0, "cv_rmse_pct": rounded(fit.cv_rmse, 2),
            "nmbe_limit_pct": limits.nmbe, "cv_rmse_limit_pct": limits.cv_rmse, "meets_limits": fit.meets(limits),
        })
    })
}
