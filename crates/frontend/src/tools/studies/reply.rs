//! A study as replies give it.

use bem_document::significant;
use bem_study::export::BREAKS_A_CONSTRAINT;
use bem_study::{Goals, Metric, Row, Search, Table};
use serde_json::{Map, Value, json};

use super::findings;
use crate::call::Call;
use crate::failure::Result;
use crate::studies::{Study, plots};
use crate::tools::views::publish::publish;
use crate::words::{clipped, merged, rounded};

const REPLY_BYTES: usize = 9000;
/// Twenty variants and their baseline.
const ROWS_SHOWN: usize = 21;
const FAILURES_SHOWN: usize = 3;
const INFLUENCES_SHOWN: usize = 12;
/// Beside the one that ranks the rows, if the study has them.
const USUAL_METRICS: [&str; 5] =
    ["eui_MJ_m2", "energy_cost", "carbon_kg", "peak_electricity_kW", "unmet_hours"];

#[derive(Default)]
pub struct Listing {
    pub metric: Option<String>,
    pub columns: Vec<String>,
    pub offset: usize,
    /// Without it, as many as a reply has room for.
    pub most: Option<usize>,
    pub is_by_variant: bool,
    pub has_plot: bool,
}

pub fn in_brief(study: &Study) -> Value {
    let Study { study_id, name, status, design, created_at, total, succeeded, failed, .. } = study;
    json!({
        "study_id": study_id, "name": name, "status": status, "design": design,
        "created_at": created_at,
        "runs": { "total": total, "succeeded": succeeded, "failed": failed, "left": study.left() },
    })
}

fn estimate(study: &Study) -> Value {
    let basis = match study.succeeded {
        0 => "a guess from the model's size, until a run has ended".into(),
        count => format!("the mean of {count} runs"),
    };
    json!({
        "seconds_left": study.seconds_left(), "seconds_each": rounded(study.seconds_each(), 1),
        "slots": study.course.slots, "basis": basis,
    })
}

/// Of one that has been checked, and not queued.
pub fn trial(study: &Study) -> Value {
    json!({
        "dry_run": true, "design": study.design, "runs": { "total": study.total },
        "estimate": estimate(study), "notes": study.notes,
    })
}

/// Without its table.
pub fn state(study: &Study) -> Value {
    let mut reply = in_brief(study);
    match study.ended_at {
        Some(ended_at) => {
            reply["ended_at"] = ended_at.into();
            reply["slot_seconds"] = rounded(study.slot_seconds, 1).into();
        }
        None => {
            reply["runs"]["running"] = study.course.running.into();
            (reply["percent"], reply["estimate"]) = (study.percent().into(), estimate(study));
            reply["poll_interval_seconds"] =
                (study.seconds_left() / 4.0).ceil().clamp(1.0, 60.0).into();
        }
    }
    for (key, text) in [("error", &study.error), ("held_up_by", &study.course.held_up_by)] {
        text.iter().for_each(|text| reply[key] = clipped(text, 800).into());
    }
    if study.status.has_ended() && study.left() + study.failed > 0 {
        reply["next"] = "run_study with this study_id runs what failed or never ran.".into();
    }
    reply["notes"] = study.notes.iter().map(|note| clipped(note, 250)).collect();
    reply
}

pub async fn whole(call: &Call, study: Study, mut listing: Listing) -> Result<Value> {
    let own = study.clone();
    let table = call.blocking(move |call| Ok(call.user.studies.table(&own)?)).await?;
    let found = findings::of(call, &study, &table).await;
    listing.has_plot |= table.plan.search.is_some() && study.status.has_ended();
    call.blocking(move |call| with_table(call, &study, &table, &listing, found)).await
}

/// It blocks.
fn with_table(
    call: &Call,
    study: &Study,
    table: &Table,
    listing: &Listing,
    found: Value,
) -> Result<Value> {
    let mut reply = merged(state(study), found);
    let metric = table.metric(listing.metric.as_deref())?;
    let available = table.metrics();
    let sought = table.plan.search.as_ref().and_then(Search::goals).map(Goals::metrics);
    let is_usual = |it: &&Metric| {
        USUAL_METRICS.contains(&it.name) || sought.iter().flatten().any(|own| own == it)
    };
    let columns: Vec<&Metric> = match listing.columns.is_empty() {
        true => available.iter().copied().filter(is_usual).collect(),
        false => {
            listing.columns.iter().map(|it| table.metric(Some(it))).collect::<Result<_, _>>()?
        }
    };
    reply["metric"] = metric.name.into();
    reply["available_metrics"] = available.iter().map(|metric| metric.name).collect();
    // A search's variants crowd round its answer, and are no fair sample.
    let mut sensitivity = table.sensitivity(metric).filter(|_| table.plan.search.is_none());
    if let Some(sensitivity) = &mut sensitivity {
        sensitivity.ranking.truncate(INFLUENCES_SHOWN);
        sensitivity.ranking.iter_mut().for_each(|it| it.lowest_at = short(&it.lowest_at));
        reply["sensitivity"] = json!(sensitivity);
    }
    let failure = |(error, variants): &(&str, Vec<u32>)| {
        let first = &variants[..variants.len().min(10)];
        json!({ "count": variants.len(), "variants": first, "error": clipped(error, 400) })
    };
    if study.failed > 0 {
        reply["failures"] = table.failures().iter().take(FAILURES_SHOWN).map(failure).collect();
    }
    if listing.has_plot {
        reply = match plots::charts(study, table, metric, sensitivity.as_ref()) {
            Some(charts) => merged(reply, publish(call, charts)?),
            None => merged(reply, json!({ "plot": "No variant has a result to plot yet." })),
        };
    }

    let all =
        if listing.is_by_variant { table.rows.iter().collect() } else { table.ranked(metric) };
    let mut room = match listing.most {
        Some(_) => usize::MAX,
        None => REPLY_BYTES.saturating_sub(reply.to_string().len()),
    };
    let mut rows = Vec::new();
    for row in all.iter().skip(listing.offset).take(listing.most.unwrap_or(ROWS_SHOWN)) {
        let row = shown(table, row, metric, &columns);
        room = room.saturating_sub(row.to_string().len() + 1);
        if room == 0 && !rows.is_empty() {
            break;
        }
        rows.push(row);
    }
    let next = listing.offset.saturating_add(rows.len());
    (reply["rows"], reply["total_rows"]) = (rows.into(), all.len().into());
    if next < all.len() {
        (reply["truncated"], reply["next_offset"]) = (true.into(), next.into());
    }
    Ok(reply)
}

fn short(value: &Value) -> Value {
    let text = bem_study::spelt(value);
    if text.len() > 200 { clipped(&text, 200).into() } else { value.clone() }
}

pub fn shown(table: &Table, row: &Row, metric: &Metric, columns: &[&Metric]) -> Value {
    let mut cells = Map::from_iter([("variant".into(), row.variant.number.into())]);
    let mut add = |key: &str, value: Value| {
        if !value.is_null() {
            cells.insert(key.into(), value);
        }
    };
    add("name", row.variant.name.clone().into());
    for (parameter, value) in table.plan.parameters.iter().zip(&row.variant.values) {
        add(&parameter.name, short(value));
    }
    let figure = |metric: &Metric| row.get(metric).map(|it| significant(it, 6)).into();
    let savings = table.savings(row, metric);
    add(metric.name, figure(metric));
    add("savings", savings.map(|it| it.amount).into());
    add("savings_percent", savings.and_then(|it| it.percent).into());
    columns.iter().for_each(|column| add(column.name, figure(column)));
    add(BREAKS_A_CONSTRAINT, table.breaks_a_constraint(row).then_some(true).into());
    add("run_id", row.run.as_ref().map(|run| run.run_id.clone()).into());
    add("error", row.error.as_ref().map(|error| clipped(error, 200)).into());
    for (key, all) in [("concerns", &row.measured.concerns), ("notes", &row.measured.notes)] {
        add(key, (!all.is_empty()).then(|| clipped(&all.join(" "), 200)).into());
    }
    cells.into()
}
