//! Charts of one run or of several.

use bem_views::results::{self, Form, Run};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::VIEWER;
use super::publish::publish;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::Ended;
use crate::tools::results::Units;
use crate::tools::results::query::Query;
use crate::tools::{Effect, Group, Tool, given, merged};

const MAX_RUNS: usize = 12;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Series,
    HeatMap,
    Duration,
    EndUses,
    Monthly,
    PeakLoads,
    Comparison,
}

/// Chart results: a picture, and an offline page. series, heat_map and duration need variable_name.
///
/// In short: Chart a run's results.
///
/// Topics: graph, bar chart, pie, monthly energy, end uses, heat map, carpet plot, load duration
/// curve, load profile, visualise, picture.
#[derive(Deserialize, JsonSchema)]
pub struct PlotResults {
    /// Without it, series, comparison or end_uses, as the arguments suggest.
    ///
    /// In short: series, heat_map and duration need variable_name.
    kind: Option<Kind>,
    /// Else the last.
    run_id: Option<String>,
    /// Several runs, the baseline first.
    run_ids: Option<Vec<String>>,
    /// Those of `query`, which is `None` without a variable whatever else is given.
    #[serde(flatten)]
    #[schemars(skip)]
    series_arguments: Map<String, Value>,
    #[serde(flatten)]
    query: Option<Query>,
    #[serde(default)]
    units: Units,
}

crate::register_tool!(PlotResults);

impl Tool for PlotResults {
    const NAME: &str = "plot_results";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(VIEWER);

    async fn run(mut self, call: &Call) -> Result<Value> {
        let mut ids: Vec<_> = given(self.run_id.take()).into_iter().collect();
        let more = self.run_ids.take().into_iter().flatten();
        ids.extend(more.filter(|id| !ids.contains(id)).collect::<Vec<_>>());
        if ids.len() > MAX_RUNS {
            refuse!("A chart holds at most {MAX_RUNS} runs. Give fewer run_ids.");
        }
        let mut runs = vec![call.ended_run(ids.first().cloned()).await?];
        for id in ids.into_iter().skip(1) {
            runs.push(call.ended_run(Some(id)).await?);
        }
        call.blocking(move |call| self.plot(call, &runs)).await
    }
}

impl PlotResults {
    fn plot(self, call: &Call, ended: &[Ended]) -> Result<Value> {
        let files = ended.iter().map(Ended::sql).collect::<Result<Vec<_>>>()?;
        let names: Vec<_> = ended.iter().map(|one| label(one, ended)).collect();
        let runs: Vec<_> = names.iter().zip(&files).map(|(name, sql)| Run { name, sql }).collect();
        let is_given = |name: &str| {
            self.series_arguments
                .get(name)
                .is_some_and(|it| it != "" && (it != "*" || name != "key_value"))
        };
        let (query, system) =
            (self.query.filter(|_| is_given("variable_name")), self.units.system());
        let kind = self.kind.unwrap_or(match (&query, runs.len()) {
            (Some(_), _) => Kind::Series,
            (None, 1) => Kind::EndUses,
            (None, _) => Kind::Comparison,
        });
        let is_narrowed = self.series_arguments.keys().any(|name| is_given(name));
        let shown = match (kind, query, &runs[..]) {
            (Kind::Series | Kind::HeatMap | Kind::Duration, Some(query), _) => {
                let form = match kind {
                    Kind::HeatMap => Form::HeatMap,
                    Kind::Duration => Form::Duration,
                    _ => Form::Lines,
                };
                // It knows what could have been requested, and so refuses in better words.
                query.find(&ended[0], &files[0])?;
                let aggregation = query.step().map(|step| (step, query.statistic()));
                results::series(&runs, &query.selection()?, form, aggregation, system)
            }
            (Kind::Series | Kind::HeatMap | Kind::Duration, None, _) => {
                refuse!("That kind needs a variable_name. list_output_variables shows them.")
            }
            _ if is_narrowed => refuse!(
                "That kind is of whole runs, and takes no variable_name, aggregate, dates or environment. Leave them out, or plot a meter as a series."
            ),
            (Kind::Comparison, _, [_]) => refuse!("A comparison needs two or more run_ids."),
            (Kind::Comparison | Kind::EndUses, _, [_, _, ..]) => results::comparison(&runs, system),
            (Kind::EndUses, _, [run]) => results::end_uses(*run, system),
            (Kind::Monthly, _, [run]) => results::months(*run, system),
            (Kind::PeakLoads, _, [run]) => results::peak_loads(*run, system),
            _ => refuse!("That kind is of one run. Give a run_id, or use comparison."),
        };
        let ids: Vec<_> = ended.iter().map(|one| one.run.run_id).collect();
        let mut reply = merged(json!({ "run_id": ids[0], "run_ids": ids }), publish(call, shown?)?);
        let doubts = ended.iter().zip(&names).flat_map(|(one, name)| {
            one.warnings().into_iter().take(3).map(move |warning| format!("{name}: {warning}"))
        });
        reply["run_warnings"] = doubts.take(MAX_RUNS).collect();
        Ok(reply)
    }
}

/// Its name, with the end of its id if another has that name too.
fn label(one: &Ended, all: &[Ended]) -> String {
    let (name, id) = (&one.run.name, one.run.run_id.to_string());
    match all.iter().filter(|other| other.run.name == *name).count() {
        1 => name.clone(),
        _ => format!("{name} ({})", &id[id.len() - 6..]),
    }
}
