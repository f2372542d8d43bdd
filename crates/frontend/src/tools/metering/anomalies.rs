//! Readings that are out of the ordinary.

use bem_metering::anomalies::{self, Findings, Incident, LEAST_DAYS, RULE};
use bem_metering::{Meter, Period, Source, charts, clock, figure, percent};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Origin;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::views::publish::publish;
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{fitting, merged};

/// Find unusual meter readings on a day or over a period, against like days and the outdoor temperature.
///
/// Topics: spike, outlier, fault, waste, left on overnight, strange consumption, monitoring,
/// anything unusual, odd, weird, abnormal in the meter data, yesterday.
#[derive(Deserialize, JsonSchema)]
pub struct DetectAnomalies {
    #[serde(flatten)]
    origin: Origin,
    /// Without it, the last day with readings.
    target_date: Option<String>,
    /// The last day of a longer period.
    last_date: Option<String>,
    /// Circuits. Without it, all consumption.
    meters: Option<Vec<String>>,
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    plot: bool,
}

crate::register_tool!(DetectAnomalies);

impl Tool for DetectAnomalies {
    const NAME: &str = "detect_anomalies";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        self.origin.clone().read(call, move |call, source| self.reply(call, source)).await
    }
}

impl DetectAnomalies {
    fn period(&self, source: &Source) -> Result<Period> {
        let day_at = |at| Period::day(&source.zone, clock::date_at(&source.zone, at));
        let day = |name: &str, text: &Option<String>| {
            given(text.clone())
                .map(|text| clock::parse(&source.zone, name, &text).map(day_at))
                .transpose()
        };
        match (day("target_date", &self.target_date)?, day("last_date", &self.last_date)?) {
            (Some(first), Some(last)) if last.start < first.start => {
                refuse!("last_date is before target_date.")
            }
            (Some(first), last) => Ok(first.joined(last.unwrap_or(first))),
            (None, Some(last)) => Ok(last),
            (None, None) => Ok(day_at(source.extent()?.end - 1)),
        }
    }

    fn reply(self, call: &Call, source: &Source) -> Result<Value> {
        let period = self.period(source)?;
        let found =
            anomalies::of_meters(source, self.meters.as_deref().unwrap_or_default(), period)?;
        let total = |of: fn(&Findings) -> usize| found.iter().map(|(_, it)| of(it)).sum::<usize>();
        let (judged, unjudged) = (total(|it| it.judged.len()), total(|it| it.unjudged));
        if judged + unjudged == 0 {
            refuse!(
                "Those meters have no readings from {}. The data go from {}.",
                period.shown(&source.zone),
                source.extent()?.shown(&source.zone)
            );
        }
        let mut incidents: Vec<_> = found
            .iter()
            .flat_map(|(meter, it)| it.incidents().into_iter().map(move |it| (*meter, it)))
            .collect();
        let size = |it: &Incident| (it.observed_kwh - it.expected_kwh).abs();
        incidents.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
        let rest = incidents
            .iter()
            .skip(self.offset)
            .take(40)
            .map(|(meter, it)| described(source, meter, it));
        let rest: Vec<_> = rest.collect();
        let page = fitting(&rest, 7000);
        let covered = found.iter().map(|(_, it)| it.covered_seconds).sum();
        let note = (unjudged > 0).then(|| {
            format!("{unjudged} readings were not judged: each needs {LEAST_DAYS} like days in the 8 weeks before, and to be of a day or less.")
        });
        let reply = json!({
            "start": clock::local(&source.zone, period.start), "end": clock::local(&source.zone, period.end),
            "incident_count": incidents.len(), "incidents": page,
            "next_offset": Some(self.offset.saturating_add(page.len())).filter(|next| *next < incidents.len()),
            "diagnostics": {
                "target_intervals_evaluated": judged,
                "target_intervals_with_insufficient_history": unjudged,
                "intervals_adjusted_for_temperature": total(|it| it.with_temperature),
                "completeness_pct": percent(covered, period.seconds() * found.len() as i64),
                "min_reference_observations": LEAST_DAYS,
                "fewest_reference_observations": found.iter().filter_map(|(_, it)| it.least_samples).min(),
                "rule": RULE,
            },
            "notes": note.as_slice(),
        });
        let picture = (self.plot && judged > 0)
            .then(|| publish(call, charts::anomalies(source, period, &found)));
        Ok(merged(reply, picture.transpose()?.unwrap_or_default()))
    }
}

fn described(source: &Source, meter: &Meter, incident: &Incident) -> Value {
    let &Incident { period, expected_kwh, observed_kwh } = incident;
    json!({
        "meter_id": source.building.meter_id(meter),
        "start_local": clock::local(&source.zone, period.start),
        "start_utc": clock::utc(period.start), "end_utc": clock::utc(period.end),
        "duration_minutes": period.seconds() / 60,
        "expected_kwh": figure(expected_kwh), "observed_kwh": figure(observed_kwh),
        "excess_kwh": figure(observed_kwh - expected_kwh),
        "rule": if observed_kwh > expected_kwh { "above the baseline" } else { "below the baseline" },
    })
}
