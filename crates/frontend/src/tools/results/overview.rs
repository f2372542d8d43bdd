//! The resource `idfkit://simulation/results`: how the last run went.

use bem_results::units::KWH_PER_GJ;
use bem_results::{
    Cause, EndUse, EndUses, ErrorLog, MAX_UNMET_HOURS, Severity, Sql, Summary, UnmetHours,
    ZoneUnmet,
};
use serde_json::{Value, json};

use crate::failure::Result;
use crate::runs::{Course, Ended, Status, layout};
use crate::words::{clipped, fitting, holds, merged, rounded, shown};

const MOST_LISTED: usize = 10;
const MOST_ZONES: usize = 50;
const VERY_HIGH_UNMET_HOURS: f64 = 1000.0;
/// The first whose word a warning has.
const CATEGORIES: [(&str, &[&str]); 4] = [
    ("convergence", &["converge", "iteration"]),
    ("geometry", &["surface", "vertex", "vertices", "enclosed"]),
    ("hvac", &["coil", "loop", "plant", "hvac", "sizing", "fan", "pump", "chiller"]),
    ("unusual_value", &["unusual", "unrealistic", "out of range", "out of bounds"]),
];

/// A failed run has one too.
pub fn overview(ended: &Ended) -> Result<Value> {
    let (course, log) = (&ended.run.course, ended.error_log()?.unwrap_or_default());
    let sql = course.has_results().then(|| ended.sql()).transpose()?;
    let unmet = sql.as_ref().map(Summary::read).transpose()?.and_then(|summary| summary.unmet);
    let overview = json!({
        "run_id": ended.run.run_id,
        "success": course.status == Status::Success,
        "runtime_seconds": course.elapsed_seconds.unwrap_or(0.0),
        "output_directory": shown(&ended.folder.join(layout::OUTPUTS)),
        "errors": {
            "fatal": log.count(Severity::Fatal),
            "severe": log.count(Severity::Severe),
            "warnings": log.count(Severity::Warning),
            "summary": log.tally(),
        },
        "sql_available": sql.is_some(),
        "fatal_messages": messages(&log, Severity::Fatal),
        "severe_messages": messages(&log, Severity::Severe),
        "classified_warnings": messages(&log, Severity::Warning),
        "qa_flags": or_null(flags(course, &log, unmet)),
        "notes": or_null(ended.run.notes.iter().map(|note| json!(note)).collect()),
    });
    Ok(merged(overview, figures(sql.as_ref(), unmet)?))
}

/// idfkit-mcp's flags, and one for all that the run's verdict holds against it.
fn flags(course: &Course, log: &ErrorLog, unmet: Option<UnmetHours>) -> Vec<Value> {
    let (severe, hours) = (log.count(Severity::Severe), unmet.map_or(0.0, |it| it.occupied));
    let (unmet_flag, unmet_severity) = match hours > VERY_HIGH_UNMET_HOURS {
        true => ("very_high_unmet_hours", "critical"),
        false => ("high_unmet_hours", "warning"),
    };
    let missed = (hours > MAX_UNMET_HOURS).then(|| format!("{hours:.1} occupied hours are unmet."));
    // The engine calls a warm-up that does not converge severe.
    let is_of_convergence = |cause: &&Cause| category(cause) == "convergence";
    let unconverged = log.causes.iter().find(is_of_convergence).map(|it| clipped(&it.message, 300));
    let concerns = course.verdict.as_ref().map(|verdict| verdict.concerns.join(" "));
    let flags = [
        ("fatal_errors", "critical", course.error.clone()),
        ("severe_errors", "warning", (severe > 0).then(|| log.tally())),
        (unmet_flag, unmet_severity, missed),
        ("convergence_warnings", "warning", unconverged),
        ("no_sql_output", "info", (!course.has_results()).then(|| "It has no results.".into())),
        ("suspect", "warning", concerns.filter(|concerns| !concerns.is_empty())),
    ];
    let raised = flags.into_iter().filter_map(|(flag, severity, message)| {
        Some(json!({ "severity": severity, "flag": flag, "message": message? }))
    });
    raised.collect()
}

fn category(cause: &Cause) -> &'static str {
    let fits = |words: &[&str]| words.iter().any(|word| holds(&cause.message, word));
    CATEGORIES.iter().find(|(_, words)| fits(words)).map_or("other", |(category, _)| category)
}

fn or_null(items: Vec<Value>) -> Value {
    if items.is_empty() { Value::Null } else { items.into() }
}

fn messages(log: &ErrorLog, severity: Severity) -> Value {
    let causes = log.causes.iter().filter(|cause| cause.severity == severity).take(MOST_LISTED);
    let listed = causes.map(|cause| {
        json!({
            "category": category(cause),
            "message": clipped(&cause.message, 300),
            "details": fitting(&cause.details, 300),
            "count": cause.count,
        })
    });
    or_null(listed.collect())
}

fn figures(sql: Option<&Sql>, unmet: Option<UnmetHours>) -> Result<Value> {
    let (mut zones, end_uses) = match sql.filter(|_| unmet.is_some()) {
        Some(sql) => (ZoneUnmet::read_all(sql)?, EndUses::read(sql)?.uses),
        None => Default::default(),
    };
    zones.sort_by(|a, b| (b.heating + b.cooling).total_cmp(&(a.heating + a.cooling)));
    let zones = zones.iter().take(MOST_ZONES).map(|zone| {
        json!({ "zone": zone.zone, "heating_hours": zone.heating, "cooling_hours": zone.cooling })
    });
    Ok(json!({
        "total_unmet_heating_hours": unmet.and_then(|unmet| unmet.heating),
        "total_unmet_cooling_hours": unmet.and_then(|unmet| unmet.cooling),
        "occupied_unmet_heating_hours": unmet.map(|unmet| unmet.occupied_heating),
        "occupied_unmet_cooling_hours": unmet.map(|unmet| unmet.occupied_cooling),
        "unmet_hours": or_null(zones.collect()),
        "end_uses": or_null(end_uses.iter().filter(|end_use| !end_use.fuels_gj.is_empty()).map(in_kwh).collect()),
    }))
}

fn in_kwh(end_use: &EndUse) -> Value {
    const KEYS: [(&str, &str); 5] = [
        ("Electricity", "electricity_kwh"),
        ("Natural Gas", "natural_gas_kwh"),
        ("District Cooling", "district_cooling_kwh"),
        ("District Heating", "district_heating_kwh"),
        ("", "other_kwh"),
    ];
    let key_of =
        |fuel: &str| KEYS.iter().find(|(start, _)| fuel.starts_with(start)).map(|(_, key)| *key);
    let sums = KEYS.map(|(_, key)| {
        let own = end_use.fuels_gj.iter().filter(|(fuel, _)| key_of(fuel) == Some(key));
        (key, own.map(|(_, gj)| gj * KWH_PER_GJ).reduce(|a, b| a + b).map(|kwh| rounded(kwh, 1)))
    });
    merged(json!({ "end_use": end_use.name }), sums.into_iter().collect())
}
