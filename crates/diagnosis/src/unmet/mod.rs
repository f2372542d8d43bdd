//! Unmet hours: where, when and why.

mod reasons;
mod service;
mod timing;

use bem_hvac::layout::Layout;
use bem_results::{MAX_UNMET_HOURS, SizedComponent, Sql, SqlError, Summary, Zone, ZoneUnmet};
use serde::Serialize;
use serde_json::json;

use self::reasons::{Miss, REASONS};
use self::service::Service;
pub use self::timing::When;
use crate::{Problem, Run, ToolCall};

const MAX_ZONES: usize = 8;
const MAX_TIMED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Heating,
    Cooling,
}

#[derive(Debug, Serialize)]
pub struct Unmet {
    pub heating_hours: f64,
    pub cooling_hours: f64,
    /// `occupied`, or `all` for a building with no people.
    pub counted: &'static str,
    /// The yearly limit, in proportion to the time simulated.
    pub limit_hours: f64,
    pub over_limit: bool,
    pub zone_count: usize,
    /// The worst first.
    pub zones: Vec<ZoneMiss>,
    /// The likeliest first. They are sought only where the hours are over the limit.
    pub reasons: Vec<Problem>,
    /// What makes the next run tell when.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to_see_when: Vec<ToolCall>,
}

#[derive(Debug, Serialize)]
pub struct ZoneMiss {
    pub zone: String,
    pub mode: Mode,
    pub hours: f64,
    pub hours_unoccupied: f64,
    /// By how much it missed, on average.
    pub mean_miss_k: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
    /// The kinds of the reasons that hold for it.
    pub reasons: Vec<&'static str>,
}

pub(crate) fn explain(run: &Run, sql: &Sql, summary: &Summary) -> Result<Option<Unmet>, SqlError> {
    let Some(total) = summary.unmet else { return Ok(None) };
    let is_occupied = Zone::read_all(sql)?.iter().any(|zone| zone.m2_per_person > Some(0.0));
    let (heating_hours, cooling_hours) = match is_occupied {
        true => (total.occupied_heating, total.occupied_cooling),
        false => (total.heating.unwrap_or(0.0), total.cooling.unwrap_or(0.0)),
    };
    let mut zones = Vec::new();
    let by_zone = ZoneUnmet::read_all(sql)?;
    for it in &by_zone {
        let modes = [
            (Mode::Heating, it.occupied_heating, it.heating),
            (Mode::Cooling, it.occupied_cooling, it.cooling),
        ];
        for (mode, occupied, all) in modes {
            let (hours, hours_unoccupied) =
                (if is_occupied { occupied } else { all }, hundredths(all - occupied));
            let zone = it.zone.clone();
            zones.extend((hours > 0.0).then_some(ZoneMiss {
                zone,
                mode,
                hours,
                hours_unoccupied,
                mean_miss_k: None,
                when: None,
                reasons: vec![],
            }));
        }
    }
    if zones.is_empty() {
        return Ok(None);
    }
    zones.sort_by(|a, b| b.hours.total_cmp(&a.hours));
    let zone_count = zones.iter().map(|it| &it.zone).collect::<foldhash::HashSet<_>>().len();
    zones.truncate(MAX_ZONES);

    let (degree_hours, mut to_see_when) =
        (sql.table("AnnualThermalResilienceSummary", "Unmet Degree-Hours")?, Vec::new());
    let during = if is_occupied { "Occupied " } else { "" };
    for it in &mut zones {
        let mode = it.mode;
        let sum = degree_hours
            .row(&it.zone)
            .and_then(|row| row.number(&format!("{mode:?} Setpoint Unmet {during}Degree-Hours")));
        // The table is of one run period.
        it.mean_miss_k = sum
            .filter(|_| summary.simulated.run_periods.len() <= 1)
            .map(|sum| hundredths(sum / it.hours));
        let variable =
            format!("Zone {mode:?} Setpoint Not Met {}Time", during.replace("Occ", "While Occ"));
        it.when = When::read(sql, &variable, &it.zone)?;
        let request = ToolCall::new(
            "add_output_variable",
            json!({ "variable_name": variable, "reporting_frequency": "Hourly" }),
        );
        if it.when.as_ref().is_none_or(|when| when.by_hour.is_empty())
            && !to_see_when.contains(&request)
        {
            to_see_when.push(request);
        }
    }
    let limit_hours =
        hundredths(MAX_UNMET_HOURS * (summary.simulated.weather_hours / 8760.0).min(1.0));
    let hours = if is_occupied { total.occupied } else { heating_hours + cooling_hours };
    let over_limit = hours > limit_hours;
    let reasons = if over_limit { reasons(run, sql, &by_zone, &mut zones)? } else { Vec::new() };
    for (rank, it) in zones.iter_mut().enumerate() {
        it.zone = run.models.spelling(&it.zone);
        it.when.take_if(|_| rank >= MAX_TIMED);
    }
    let counted = if is_occupied { "occupied" } else { "all" };
    Ok(Some(Unmet {
        heating_hours,
        cooling_hours,
        counted,
        limit_hours,
        over_limit,
        zone_count,
        zones,
        reasons,
        to_see_when,
    }))
}

fn reasons(
    run: &Run,
    sql: &Sql,
    all: &[ZoneUnmet],
    zones: &mut [ZoneMiss],
) -> Result<Vec<Problem>, SqlError> {
    let Some(model) = run.models.engine else { return Ok(Vec::new()) };
    let (layout, sizes) = (Layout::new(model), SizedComponent::read_all(sql)?);
    let tolerances =
        sql.table("AnnualBuildingUtilityPerformanceSummary", "Setpoint Not Met Criteria")?;
    let (design_weather_c, worst) = ((run.design_weather_c)(), zones[0].hours);
    let mut found = REASONS.map(|_| Vec::new());
    for zone in zones.iter_mut().filter(|it| it.hours >= worst / 10.0) {
        let Some(service) = Service::of(&layout, &zone.zone) else { continue };
        let tolerance =
            tolerances.row(&format!("Tolerance for Zone {:?} Setpoint Not Met Time", zone.mode));
        let tolerance_k = tolerance.and_then(|row| row.number("Degrees")).unwrap_or(0.2);
        let miss =
            Miss { run, model, zone, service, all, sizes: &sizes, tolerance_k, design_weather_c };
        let mut kinds = Vec::new();
        for (([kind, ..], is_fallback, test), mends) in REASONS.iter().zip(&mut found) {
            if let Some(mend) = (!is_fallback || kinds.is_empty()).then(|| test(&miss)).flatten() {
                kinds.push(*kind);
                mends.push(mend.about(run.models.origin(miss.service.zone)));
            }
        }
        zone.reasons = kinds;
    }
    let held = REASONS.iter().zip(found).filter(|(_, mends)| !mends.is_empty());
    let mut problems: Vec<_> =
        held.map(|((words, ..), mends)| Problem::new(run.models, *words, mends)).collect();
    // Those of the worst zone lead.
    problems.sort_by_key(|it| zones.iter().position(|zone| zone.reasons.contains(&it.kind)));
    Ok(problems)
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
