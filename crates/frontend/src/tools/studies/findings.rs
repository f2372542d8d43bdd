//! What a search has found so far, as replies give it.

use bem_document::significant;
use bem_study::{Calibration, ChannelFit, Estimate, Method, Optimisation, Row, Table};
use serde_json::{Value, json};

use super::reply;
use crate::call::Call;
use crate::studies::{Study, usual_model};
use crate::words::{fitting, merged, shown};

/// Of a long Pareto set, so many are written, evenly spread.
const MODELS: usize = 5;
const PARETO_BYTES: usize = 4500;

/// More keys for the reply. A plain study has none.
pub async fn of(call: &Call, study: &Study, table: &Table) -> Value {
    match table.plan.search.as_ref().map(|search| &search.method) {
        Some(Method::Optimisation(own)) => optimum(call, study, table, own).await,
        Some(Method::Calibration(own)) => calibrated(call, study, table, own).await,
        None => json!({}),
    }
}

/// Once the study has ended. Its results stand even if no worker can write the model now.
async fn model_of(call: &Call, study: &Study, row: &Row) -> Value {
    if !study.status.has_ended() {
        return json!({});
    }
    match usual_model(call, study, row.variant.number).await {
        Ok(path) => json!({ "model_path": shown(&path) }),
        Err(failure) => json!({ "model_error": failure.message }),
    }
}

async fn optimum(call: &Call, study: &Study, table: &Table, search: &Optimisation) -> Value {
    let (set, metrics) = (search.pareto_set(table), search.goals.metrics());
    let written: Vec<_> =
        (0..MODELS).map(|nth| nth * set.len().saturating_sub(1) / (MODELS - 1)).collect();
    let mut rows = Vec::new();
    for (place, row) in set.iter().enumerate() {
        let cells = reply::shown(table, row, metrics[0], &metrics[1..]);
        let model =
            if written.contains(&place) { model_of(call, study, row).await } else { json!({}) };
        rows.push(merged(cells, model));
    }
    // A set that is too long is thinned, and keeps its ends.
    let is_whole = fitting(&rows, PARETO_BYTES).len() == rows.len();
    let kept =
        rows.into_iter().enumerate().filter(|(place, _)| is_whole || written.contains(place));
    let objectives: Vec<_> = search.goals.objectives().iter().map(|it| it.name).collect();
    let mut found = json!({
        "objectives": objectives,
        "pareto_set": kept.map(|(_, row)| row).collect::<Value>(),
        "pareto_variants": set.iter().take(100).map(|row| row.variant.number).collect::<Value>(),
    });
    let baseline =
        table.rows.first().filter(|row| row.variant.is_baseline && search.goals.is_met_by(row));
    let beats = |baseline: &Row, row: &&Row| {
        search.goals.objectives().iter().all(|metric| baseline.get(metric) <= row.get(metric))
    };
    let tried = || table.rows.iter().filter(|row| !row.variant.is_baseline && row.error.is_none());
    let unjudged: Vec<_> = tried().filter(|row| !search.goals.can_judge(row)).collect();
    if let Some(first) = unjudged.first() {
        found["warning"] = format!(
            "The search had to pass over {} of the variants that ran, as they lack an objective or a constrained metric. See the notes of variant {}.",
            unjudged.len(),
            first.variant.number
        )
        .into();
    } else if set.is_empty() && study.status.has_ended() && tried().next().is_some() {
        found["warning"] =
            "No variant has met the constraints. Loosen them, or widen the parameters.".into();
    } else if baseline.is_some_and(|own| !set.is_empty() && set.iter().all(|row| beats(own, row))) {
        found["warning"] = "No variant has beaten the unchanged model.".into();
    }
    found
}

async fn calibrated(call: &Call, study: &Study, table: &Table, search: &Calibration) -> Value {
    let Some((row, estimates)) = search.best(table) else { return json!({}) };
    let model = model_of(call, study, row).await;
    let (mut parameters, mut warnings) = (json!({}), Vec::new());
    let each = table.plan.parameters.iter().zip(&row.variant.values).zip(estimates);
    for ((parameter, value), Estimate { standard_error, is_determined, is_at_a_bound }) in each {
        let name = &parameter.name;
        parameters[name] = json!({ "value": value, "standard_error": standard_error.map(|it| significant(it, 2)) });
        if !is_determined {
            warnings
                .push(format!("The readings hardly determine {name}. Fix it from other evidence."));
        } else if is_at_a_bound {
            warnings.push(format!(
                "{name} is at an end of its range, so it may be making up for another fault."
            ));
        }
    }
    let fits = |row: &Row| {
        let channels = row.measured.fit.iter().flat_map(|fit| &fit.channels);
        let own = |it: &ChannelFit| {
            (it.name.clone(), json!({ "used": it.used, "held_out": it.held_out }))
        };
        channels.map(own).collect::<Value>()
    };
    let fit = row.measured.fit.as_ref().expect("the best has residuals");
    if !fit.shares_dates {
        warnings.push("The run is of another year than the readings. Guideline 14 asks for the weather of the measured period, and the values make up for any difference.".into());
    }
    let fewest = fit.channels.iter().map(|it| it.periods.len()).min().unwrap_or(0);
    if fewest < 12 {
        warnings.push(format!("Guideline 14 asks for 12 months or bills, and the fit is of {fewest}. It says nothing of the other seasons."));
    }
    warnings.extend(row.measured.concerns.iter().take(2).cloned());
    let mut judged =
        fit.channels.iter().flat_map(|it| it.used.values().chain(it.held_out.values()));
    let found = json!({
        "variant": row.variant.number,
        "synthetic": table.plan.kit.measuring.target.as_ref().is_some_and(|it| it.is_synthetic),
        "parameters": parameters,
        "meets_guideline_14": judged.all(|it| it.meets_limits),
        "fit": fits(row),
        "fit_before": table.baseline_of(row).map(fits),
        "warnings": warnings,
    });
    json!({ "calibration": merged(found, model) })
}
