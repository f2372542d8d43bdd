//! A variable or meter over time.

use std::collections::BTreeSet;

use bem_results::units::tidy;
use bem_results::{Frequency, Point, Series, Sql, TIME_CONVENTION};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::query::{Found, Query};
use crate::call::Call;
use crate::failure::Result;
use crate::runs::Ended;
use crate::tools::{Effect, Group, Tool, given, page_size};
use crate::words::merged;

const MAX_POINTS: usize = 20_000;
const MAX_SERIES: usize = 20;

/// Get a reported variable or meter over time, with its total, mean and peak. Each key is a series
/// of its own. For many values use export_timeseries.
///
/// In short: Get a run's variable or meter over time, with its total, mean and peak.
///
/// Topics: hourly, daily, monthly values, temperature or humidity on a date, trend data, what was,
/// time series, month by month, electricity, gas, demand, during a week or day in January, July,
/// winter, summer, highest, when does it peak, top out, how hot or cold a room got.
#[derive(Deserialize, JsonSchema)]
pub struct QueryTimeseries {
    #[serde(flatten)]
    query: Query,
    /// Else the last.
    run_id: Option<String>,
    /// Without run_id.
    #[schemars(extend("default" = 24))]
    limit: Option<usize>,
    /// With run_id.
    #[schemars(extend("default" = 2000))]
    max_points: Option<usize>,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(QueryTimeseries);

impl Tool for QueryTimeseries {
    const NAME: &str = "query_timeseries";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id.clone(), move |ended, sql, _| self.reply(ended, sql)).await
    }
}

impl QueryTimeseries {
    /// Both peers have this tool, and only one of them a `run_id`.
    fn has_run_id(&self) -> bool {
        given(self.run_id.clone()).is_some()
    }

    fn reply(&self, ended: &Ended, sql: &Sql) -> Result<Value> {
        let found = self.query.find(ended, sql)?;
        let variables = &found.variables[..found.variables.len().min(MAX_SERIES)];
        // Some hosts send every default, so a value that is none comes first.
        let asked = [
            self.limit.filter(|&limit| limit != 24),
            self.max_points.filter(|&most| most != 2000),
            self.limit.xor(self.max_points),
        ];
        let most =
            asked.into_iter().flatten().next().unwrap_or(if self.has_run_id() { 2000 } else { 24 });
        let share = (page_size(most).min(MAX_POINTS) / variables.len()).max(1);
        let has_names = found.variables.iter().any(|variable| variable.name != variables[0].name);

        let (mut data, mut described, mut notes) = (Vec::new(), Vec::new(), BTreeSet::new());
        let (mut total, mut is_cut, mut environments) = (0, false, Vec::new());
        for variable in variables {
            let reported = found.read(variable)?;
            notes.extend(remarks(&reported));
            let about = describe(&found, reported.clone());
            let series = found.shape(reported)?;
            let mut labels = Map::new();
            labels.extend(has_names.then(|| ("variable".into(), json!(variable.name))));
            labels.extend(
                (variables.len() > 1 && !variable.key.is_empty())
                    .then(|| ("key".into(), json!(variable.key))),
            );
            let periods: Vec<_> = series.by_environment(sql.environments()?).collect();
            let points = periods
                .iter()
                .flat_map(|(period, points)| points.iter().map(move |point| (period, point)));
            for (period, point) in points.skip(self.offset).take(share) {
                let mut row = labels.clone();
                row.extend(
                    (periods.len() > 1).then(|| ("environment".into(), json!(period.index))),
                );
                data.push(self.row(row, point, series.variable.frequency));
            }
            if environments.len() < periods.len() {
                environments = periods.iter().map(|(period, _)| (*period).clone()).collect();
            }
            (total, is_cut) =
                (total + series.points.len(), is_cut || series.points.len() > self.offset + share);
            let shaped = json!({ "units": series.units, "frequency": series.variable.frequency.name(), "points": series.points.len() });
            described.push(merged(about, shaped));
        }
        let left_out = found.variables.len() - variables.len();
        notes.extend((left_out > 0).then(|| format!("{left_out} more series match and are left out. Name a key_value, or use export_timeseries.")));
        notes.extend(is_cut.then(|| "The values are cut off, but the statistics cover all. Use aggregate, offset or export_timeseries.".into()));
        notes.extend((total == 0).then(|| "The run has no values on those dates.".into()));

        let shared = |key: &str| {
            let first = &described[0][key];
            if described.iter().all(|series| series[key] == *first) {
                first.clone()
            } else {
                json!("*")
            }
        };
        let mut reply = json!({
            "variable": shared("variable"),
            "variable_name": shared("variable"),
            "key": shared("key"),
            "key_value": Some(shared("key")).filter(|key| key != ""),
            "units": shared("units"),
            "frequency": shared("frequency"),
            "time_convention": TIME_CONVENTION,
            "environments": environments.iter().map(|period| (period.index.to_string(), &*period.name)).collect::<Value>(),
            "series": described,
            "count": data.len(),
            "returned": data.len(),
            "total_points": total,
            "total_available": total,
            "truncated": is_cut || left_out > 0,
            "next_offset": is_cut.then_some(self.offset + share),
            "notes": notes,
        });
        reply["data"] = data.into();
        Ok(reply)
    }

    fn row(
        &self,
        mut row: Map<String, Value>,
        Point { time, value }: &Point,
        frequency: Frequency,
    ) -> Value {
        row.extend((frequency > Frequency::Hourly).then(|| ("start".into(), time.start().into())));
        row.insert("timestamp".into(), time.end().into());
        if self.has_run_id() {
            let parts = [
                ("month", time.month.into()),
                ("day", time.day.into()),
                ("hour", time.minute / 60),
                ("minute", time.minute % 60),
            ];
            row.extend(parts.map(|(key, number)| (key.into(), number.into())));
        }
        row.insert("value".into(), tidy(*value).into());
        row.into()
    }
}

/// The statistics are of the values as reported, so a peak keeps its time whatever the aggregation.
fn describe(found: &Found, reported: Series) -> Value {
    let aggregation = found.aggregation(&reported);
    let series = found.in_units(reported);
    let statistics = series.statistics().map(|all| {
        json!({
            "units": series.units,
            "frequency": series.variable.frequency.name(),
            "sum": all.sum.map(tidy),
            "mean": tidy(all.mean),
            "peak": tidy(all.peak.value),
            "peak_timestamp": all.peak.time.end(),
            "min": tidy(all.min.value),
            "min_timestamp": all.min.time.end(),
        })
    });
    let about = json!({ "variable": series.variable.name, "key": series.variable.key, "statistics": statistics });
    merged(about, aggregation.map(|how| json!({ "aggregation": how })).unwrap_or_default())
}

pub(super) fn remarks(series: &Series) -> impl Iterator<Item = String> {
    let variable = &series.variable;
    let is_a_load = !variable.is_meter
        && variable.name.starts_with("Zone ")
        && ["W", "J"].contains(&&*variable.units);
    let scheduled = variable.schedule.as_ref().map(|schedule| {
        format!(
            "The model reports {} only while the schedule {schedule} is on, so its values and statistics leave out all other times. add_output_variable requests them all.",
            variable.name
        )
    });
    [
        (is_a_load, "Meters include zone multipliers. Most zone variables, such as Zone Air System loads, are for one zone without its multiplier."),
        (series.skips_leap_day(), "29 February was not simulated, as the weather file lacks it."),
    ]
    .into_iter()
    .filter(|(applies, _)| *applies)
    .map(|(_, remark)| remark.into())
    .chain(scheduled)
}
