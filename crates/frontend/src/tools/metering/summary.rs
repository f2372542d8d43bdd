//! A period's totals, peak and completeness.

use bem_metering::summary::{Metered, Summary, month_name};
use bem_metering::{Fuel, Kind, Source, charts, clock, figure, percent};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Origin;
use crate::call::Call;
use crate::failure::Result;
use crate::tools::views::publish::publish;
use crate::tools::{Effect, Group, Tool};
use crate::words::merged;

const METERS_SHOWN: usize = 25;
const MONTHS_SHOWN: usize = 36;

/// Total a metered building's consumption, generation and peak demand, with each meter's completeness.
///
/// Topics: measured use, how much did it use last month, kWh, gaps, missing data, load profile,
/// solar, meter readings, actual consumption, last week, generation, peak demand.
#[derive(Deserialize, JsonSchema)]
pub struct GetEnergySummary {
    #[serde(flatten)]
    origin: Origin,
    /// Local date or time. Without it, the first reading.
    start: Option<String>,
    /// Exclusive.
    end: Option<String>,
    /// Meters to skip in the lists.
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    plot: bool,
}

crate::register_tool!(GetEnergySummary);

impl Tool for GetEnergySummary {
    const NAME: &str = "get_energy_summary";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let read = |call: &Call, source: &Source, asked: Self| {
            let summary =
                Summary::of(source, source.period(asked.start.as_deref(), asked.end.as_deref())?)?;
            let picture = asked
                .plot
                .then(|| publish(call, charts::summary(source, &summary)?))
                .transpose()?;
            Ok(merged(reply(source, &summary, asked.offset), picture.unwrap_or_default()))
        };
        self.origin.clone().read(call, move |call, source| read(call, source, self)).await
    }
}

fn reply(source: &Source, summary: &Summary, offset: usize) -> Value {
    let (period, local) = (summary.period, |at| clock::local(&source.zone, at));
    let by_circuit = |of: &dyn Fn(&Metered) -> Value| -> Map<_, _> {
        let page = summary.meters.iter().skip(offset).take(METERS_SHOWN);
        page.map(|it| (it.meter.circuit.clone(), of(it))).collect()
    };
    let quality = |it: &Metered| {
        json!({
            "kind": it.meter.kind, "in_totals": !it.meter.submeter,
            "intervals_present": it.readings, "intervals_expected": it.readings_expected(period),
            "completeness_pct": percent(it.covered_seconds, period.seconds()),
        })
    };
    let of_fuel = |fuel| summary.of_fuel(fuel).map(|it| it.kwh).reduce(|a, b| a + b);
    let fuels =
        Fuel::ALL.into_iter().filter_map(|fuel| Some((fuel.name(), figure(of_fuel(fuel)?))));
    let months = summary.months();
    let months = months.iter().skip(months.len().saturating_sub(MONTHS_SHOWN));
    let is_partial = summary.meters.iter().any(|it| it.covered_seconds < period.seconds());
    let peak = summary.peak();
    json!({
        "start": local(period.start), "end": local(period.end),
        "consumption_kwh": figure(summary.kwh(Kind::Consumption)),
        "consumption_by_fuel_kwh": fuels.collect::<Value>(),
        "generation_kwh": figure(summary.kwh(Kind::Generation)),
        "export_kwh": summary.counted(Kind::Export).next().map(|_| figure(summary.kwh(Kind::Export))),
        "peak_demand_kw": peak.map(|it| figure(it.mean_kw())),
        "peak_start": peak.map(|it| local(it.start)),
        "peak_interval_minutes": peak.map(|it| it.seconds() / 60),
        "average_demand_kw": summary.average_kw().map(figure),
        "consumption_by_month_kwh": months.map(|(start, kwh)| (month_name(source, *start), figure(*kwh))).collect::<Value>(),
        "per_circuit_kwh": by_circuit(&|it| figure(it.kwh).into()),
        "data_quality": by_circuit(&quality),
        "next_offset": Some(offset.saturating_add(METERS_SHOWN)).filter(|next| *next < summary.meters.len()),
        "is_partial": is_partial,
        "interpretation": summary.interpretation(),
    })
}
