//! A run's results, as colours on the building.

use bem_document::{Document, clipped};
use bem_results::units::{System, tidy};
use bem_results::{
    Frequency, Selection, Simulated, Sizing, Span, Sql, SqlError, Stamp, Step, Variable, Zone,
    ZoneLoad, ZoneUnmet,
};
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::units::Unit;
use super::{Result, Run};
use crate::chart::range;
use crate::drawing::Drawing;
use crate::geometry::Look;
use crate::scene::{Face, Overlay};
use crate::view::{Block, Shown, View};

/// Shown first where none are named, if the run has them.
const USUAL: [&str; 3] = [
    "Surface Inside Face Temperature",
    "Surface Outside Face Temperature",
    "Surface Inside Face Convection Heat Transfer Coefficient",
];
const MOST_VARIABLES: usize = 6;
/// Of one variable. More are taken together by the hour, the day or the month.
const MOST_VALUES: usize = 500_000;

#[derive(Default)]
pub struct Wanted {
    /// Without any, those of surfaces and zones that the run has.
    pub variables: Vec<String>,
    /// Where the run has it.
    pub frequency: Option<Frequency>,
    pub span: Span,
    pub system: System,
    pub look: Look,
}

/// `model` is what the engine ran.
pub fn on_geometry(run: Run, model: &Document, wanted: &Wanted) -> Result<Shown> {
    let (mut scene, _) =
        wanted.look.scene(model).map_err(|why| SqlError::NotFound(why.to_string()))?;
    if wanted.variables.len() > MOST_VARIABLES {
        return Err(SqlError::Refused(format!("Give at most {MOST_VARIABLES} variable_names.")));
    }
    let names = scene.faces.iter().flat_map(|face| [&face.name, &face.space, &face.zone]);
    let places: HashSet<_> =
        names.filter(|it| !it.is_empty()).map(|it| it.to_ascii_uppercase()).collect();
    let is_placed = |it: &&Variable| places.contains(&it.key.to_ascii_uppercase());
    let mut names: Vec<&str> = wanted.variables.iter().map(|name| &**name).collect();
    if names.is_empty() {
        names.extend(run.sql.variables()?.iter().filter(is_placed).map(|it| &*it.name));
        names
            .sort_by_key(|name| (!USUAL.contains(name), !name.ends_with("Air Temperature"), *name));
        names.dedup();
        names.truncate(USUAL.len());
    }
    for name in &names {
        let mut selection =
            Selection { name: (*name).into(), frequency: wanted.frequency, ..Selection::default() };
        let mut variables = run.sql.select(&selection).or_else(|_| {
            selection.frequency = None;
            run.sql.select(&selection)
        })?;
        variables.retain(is_placed);
        let Some(&first) = variables.first() else {
            return Err(SqlError::NotFound(format!(
                "{} is not reported for any surface, space or zone. plot_results draws it over time.",
                clipped(name, 200)
            )));
        };
        variables.retain(|it| (&it.name, it.frequency) == (&first.name, first.frequency));
        scene.overlays.push(over_time(run.sql, &variables, &scene.faces, wanted)?);
    }
    scene.overlays.extend(from_tables(run.sql, &scene.faces, wanted.system)?);
    let Some(first) = scene.overlays.first().filter(|_| !scene.faces.is_empty()) else {
        return Err(SqlError::NotFound(
            "The run has no surfaces or zones to show results on.".into(),
        ));
    };

    let fact = |it: &Overlay| {
        let (low, high) =
            range(it.series.iter().flatten().map(|value| f64::from(*value))).unwrap_or_default();
        json!({ "name": it.name, "units": it.unit, "keys": it.series.len(), "times": it.times.len(), "min": tidy(low), "max": tidy(high) })
    };
    let advice = "The run has no variables of surfaces or zones, so these figures are from its tables. For values over time, call add_output_variable and run it again.";
    let facts = json!({
        "pictured": format!("{}, {}", first.name, first.times[first.step]),
        "variables": scene.overlays.iter().map(fact).collect::<Value>(),
        "warnings": names.is_empty().then_some(advice).as_slice(),
    });
    let when = if first.times.len() > 1 { ", when it is highest on average" } else { "" };
    let note = format!("{}, {}{when}. Grey has no values.", run.name, first.times[first.step]);
    let picture = Some(Drawing::of_scene(&scene, wanted.look.camera, &first.name, &note));
    let subtitle = format!(
        "The run covered {}. A time is the end of its interval, in standard time.",
        Simulated::read(run.sql)?
    );
    Ok(Shown {
        view: View::new(format!("Results of {}", run.name), subtitle, vec![Block::Scene(scene)]),
        picture,
        facts,
    })
}

/// Each face's place among the keys. A zone and a surface may have the same name.
fn entries<'a>(
    faces: &[Face],
    keys: impl Iterator<Item = &'a str>,
    kind: &str,
) -> Vec<Option<usize>> {
    let places: HashMap<_, _> = keys.map(str::to_ascii_uppercase).zip(0..).collect();
    let place = |face: &Face| {
        let names = match kind {
            "Zone" => [&face.zone, &face.space, &face.name],
            "Space" => [&face.space, &face.zone, &face.name],
            _ => [&face.name, &face.space, &face.zone],
        };
        names.into_iter().find_map(|name| places.get(&name.to_ascii_uppercase()).copied())
    };
    faces.iter().map(place).collect()
}

fn over_time(
    sql: &Sql,
    variables: &[&Variable],
    faces: &[Face],
    wanted: &Wanted,
) -> Result<Overlay> {
    let (first, name) = (sql.series(variables[0], &wanted.span)?, &variables[0].name);
    if first.points.is_empty() {
        return Err(SqlError::NotFound(format!(
            "{name} has no values on those dates. Give others, or none."
        )));
    }
    let (mut step, mut stamps, mut title) = (None, first.points.clone(), name.clone());
    for (coarser, word) in [(Step::Hour, "hourly"), (Step::Day, "daily"), (Step::Month, "monthly")]
    {
        if stamps.len() * variables.len() > MOST_VALUES && stamps[0].time.minutes < 28 * 1440 {
            let Ok(fewer) = first.aggregated(coarser, None) else { continue };
            let statistic = if variables[0].is_sum { "sum" } else { "mean" };
            (step, stamps, title) =
                (Some(coarser), fewer.points, format!("{name}, {word} {statistic}"));
        }
    }
    let unit = Unit::of(name, &first.units, wanted.system);
    let places: HashMap<_, _> = stamps
        .iter()
        .map(|it| (it.time.environment, it.time.unix_milliseconds()))
        .zip(0..)
        .collect();
    let (mut series, mut sums) = (Vec::new(), vec![0.0; stamps.len()]);
    for variable in variables {
        let whole = sql.series(variable, &wanted.span)?;
        let points = match step {
            Some(step) => whole.aggregated(step, None)?.points,
            None => whole.points,
        };
        // A variable may be reported only while a schedule is on.
        let mut values = vec![f32::NAN; stamps.len()];
        for point in points {
            if let Some(&at) = places.get(&(point.time.environment, point.time.unix_milliseconds()))
            {
                values[at] = four_digits(unit.apply(point.value));
                sums[at] += point.value;
            }
        }
        series.push(values);
    }
    Ok(Overlay {
        name: title,
        unit: unit.name,
        times: stamps.iter().map(|point| spelt(&point.time)).collect(),
        entries: entries(
            faces,
            variables.iter().map(|it| &*it.key),
            name.split(' ').next().unwrap_or(""),
        ),
        series,
        step: (0..sums.len()).rev().max_by(|a, b| sums[*a].total_cmp(&sums[*b])).unwrap_or(0),
    })
}

/// More would not show in a colour, and would make the page larger.
fn four_digits(value: f64) -> f32 {
    let parts = 10f64.powf(3.0 - value.abs().log10().floor());
    (if value.is_normal() { (value * parts).round() / parts } else { value }) as f32
}

fn spelt(time: &Stamp) -> String {
    let month = super::energy::MONTHS[usize::from(time.month).clamp(1, 12) - 1];
    match time.minutes {
        0..1440 => format!("{} {month} {:02}:{:02}", time.day, time.minute / 60, time.minute % 60),
        1440 => format!("{} {month}", time.day),
        minutes => format!("{} days to {} {month}", minutes / 1440, time.day),
    }
}

/// What every run says of its zones.
fn from_tables(sql: &Sql, faces: &[Face], system: System) -> Result<Vec<Overlay>> {
    let mut overlays = Vec::new();
    let mut add = |name: &str, si_unit, when: &str, values: Vec<(&str, Option<f64>)>| {
        let unit = Unit::of(name, si_unit, system);
        let known: Vec<_> =
            values.into_iter().filter_map(|(zone, value)| Some((zone, value?))).collect();
        overlays.extend((!known.is_empty()).then(|| Overlay {
            name: name.into(),
            times: vec![when.into()],
            series: known.iter().map(|(_, value)| vec![four_digits(unit.apply(*value))]).collect(),
            entries: entries(faces, known.iter().map(|(zone, _)| *zone), "Zone"),
            unit: unit.name,
            step: 0,
        }));
    };
    let (sizing, zones) = (Sizing::read(sql)?, Zone::read_all(sql)?);
    for (name, loads) in
        [("Design cooling load", &sizing.cooling), ("Design heating load", &sizing.heating)]
    {
        let values = loads.iter().map(|ZoneLoad { zone, design_w_m2, .. }| (&**zone, *design_w_m2));
        add(name, "W/m2", "on the design day", values.collect());
    }
    if Simulated::read(sql)?.has_weather() {
        let unmet = ZoneUnmet::read_all(sql)?;
        let hours =
            |of: fn(&ZoneUnmet) -> f64| unmet.iter().map(|it| (&*it.zone, Some(of(it)))).collect();
        add("Occupied hours too warm", "h", "over the run", hours(|it| it.occupied_cooling));
        add("Occupied hours too cold", "h", "over the run", hours(|it| it.occupied_heating));
    }
    let density =
        |of: fn(&Zone) -> Option<f64>| zones.iter().map(|it| (&*it.name, of(it))).collect();
    add("Lighting power", "W/m2", "as installed", density(|it| it.lighting_w_m2));
    add("Plug and process power", "W/m2", "as installed", density(|it| it.equipment_w_m2));
    Ok(overlays)
}
