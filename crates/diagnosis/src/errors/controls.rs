//! Mends for loads, schedules, thermostats and the settings of a run.

use bem_building::contents::definition;
use bem_building::patterns::Patterns;
use bem_document::Object;
use serde_json::json;

use super::Case;
use super::names::meant;
use crate::ToolCall;
use crate::advice::Mend;
use crate::models::{name_of, users_of};

const ZONES: &str = "Zone ThermalZone";

fn schedule_details(schedule: Object) -> ToolCall {
    ToolCall::new("get_schedule_details", json!({ "schedule_name": name_of(schedule) }))
}

pub(super) fn show_schedule<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    Some(Mend::start("", vec![schedule_details(case.first("Schedule:*")?)]))
}

pub(super) fn show_loads<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let zone = name_of(case.first(ZONES)?);
    Some(Mend::start("", vec![ToolCall::new("get_zone_properties", json!({ "zone_name": zone }))]))
}

pub(super) fn fractions<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let load = definition(case.first("Lights Luminaire *Equipment")?);
    let keys = [
        "fraction_latent",
        "fraction_radiant",
        "fraction_visible",
        "fraction_lost",
        "return_air_fraction",
    ];
    let parts: Vec<_> =
        keys.iter().filter_map(|key| Some((load.position(key)?, load.number(key)?))).collect();
    let sum: f64 = parts.iter().map(|(_, part)| part).sum();
    let scaled = parts.iter().map(|(at, part)| (*at, json!((part / sum * 1e3).floor() / 1e3)));
    let call = ToolCall::set(load, scaled).filter(|_| sum > 1.0)?;
    Some(
        Mend::whole(
            format!("They come to {sum:.2}, and the call lowers them in proportion."),
            vec![call],
        )
        .about([load]),
    )
}

/// A compact schedule's fields that begin with one of these words.
fn compact_fields(schedule: Object, words: &'static str) -> Vec<(usize, String)> {
    let fields = schedule.group_starts().map(|at| (at, schedule.value(at).to_ascii_lowercase()));
    fields.filter(|(_, field)| Patterns(words).matches(field)).collect()
}

pub(super) fn finish_year<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let schedule = case.first("Schedule:Compact")?;
    let (last, _) =
        compact_fields(schedule, "through*").pop().filter(|(_, it)| !it.contains("12/31"))?;
    let call = ToolCall::set(schedule, [(last, json!("Through: 12/31"))])?;
    Some(Mend::whole("The call lets its last period run on.", vec![call]))
}

pub(super) fn finish_days<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let schedule = case.first("Schedule:Compact")?;
    let fields = compact_fields(schedule, "through* for* until*");
    let is_time = |at: usize| fields.get(at).is_some_and(|(_, field)| field.starts_with("until"));
    let last = (0..fields.len())
        .filter(|at| is_time(*at) && !is_time(at + 1) && !fields[*at].1.contains("24:"));
    let call = ToolCall::set(schedule, last.map(|at| (fields[at].0, json!("Until: 24:00"))))?;
    Some(Mend::whole("The call holds each day's last value until midnight.", vec![call]))
}

pub(super) fn crossed_setpoints<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let zone = case.first(ZONES)?;
    let targets = |object: Object<'a>, types| {
        object.targets().into_iter().map(|(_, it)| it).filter(move |it| Patterns(types).has(*it))
    };
    let controls = users_of(zone).filter(|it| it.is("ZoneControl:Thermostat")).chain([zone]);
    let setpoints = controls.flat_map(|it| targets(it, "ThermostatSetpoint:*"));
    let schedules: Vec<_> = setpoints.flat_map(|it| targets(it, "Schedule:*")).collect();
    Some(
        Mend::start("", schedules.iter().copied().map(schedule_details).collect())
            .about([zone])
            .about(schedules),
    )
}

pub(super) fn control_type<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let thermostat = case.first("ZoneControl:Thermostat")?;
    let schedule =
        thermostat.target("control_type_schedule_name").filter(|it| it.is("Schedule:Constant"))?;
    let kinds = ["SingleHeating", "SingleCooling", "SingleHeatingOrCooling", "DualSetpoint"];
    let kind_of = |thermostat: Object| {
        let own = thermostat
            .target("control_1_name")
            .filter(|_| thermostat.get("control_2_name").is_none())?;
        kinds.iter().position(|kind| own.is(&format!("ThermostatSetpoint:{kind}")))
    };
    let kind = kind_of(thermostat)
        .filter(|kind| users_of(schedule).all(|it| kind_of(it) == Some(*kind)))?;
    Some(Mend::whole("", vec![ToolCall::update(schedule, json!({ "hourly_value": kind + 1 }))]))
}

pub(super) fn warm_up<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let holder = case.own.first(if case.is_osm() { "OS:SimulationControl" } else { "Building" })?;
    let days = (holder.number("maximum_number_of_warmup_days").unwrap_or(25.0) * 2.0).max(50.0);
    Some(Mend::start(
        "",
        vec![ToolCall::update(holder, json!({ "maximum_number_of_warmup_days": days as u32 }))],
    ))
}

pub(super) fn ground<'a>(_: &Case<'a, '_>) -> Option<Mend<'a>> {
    let call = ToolCall::new("set_ground_temperatures", json!({ "building_surface_c": [20] }));
    Some(Mend::whole("The call suits rooms at 22 C.", vec![call]))
}

pub(super) fn design_days<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    Some(match case.inquiry.weather_file {
        Some(path) => Mend::whole(
            "The call takes them from the run's weather.",
            vec![ToolCall::relocate(path)],
        ),
        None => Mend::start("", vec![ToolCall::new("list_weather_files", json!({}))]),
    })
}

pub(super) fn other_site<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    // The engine says so however small the difference.
    let degrees =
        |label: &str| case.message.split_once(label)?.1.split_once(']')?.0.parse::<f64>().ok();
    let [north, east] =
        ["Latitude difference=[", "Longitude difference=["].map(|it| degrees(it).unwrap_or(0.0));
    let detail = format!("They are {north} degrees of latitude and {east} of longitude apart.");
    Some(Mend::whole(detail, vec![ToolCall::relocate(case.inquiry.weather_file?)]))
}

pub(super) fn nothing_to_run<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let has_days = Patterns("SizingPeriod:*").objects(case.own).next().is_some();
    let sized = |types| has_days && Patterns(types).objects(case.own).next().is_some();
    let has_weather = case.inquiry.weather_file.is_some();
    let switches = json!({
        "do_zone_sizing": sized("Sizing:Zone"),
        "do_system_sizing": sized("Sizing:System"),
        "do_plant_sizing": sized("Sizing:Plant"),
        "run_for_sizing_periods": !has_weather,
        "run_for_weather_file": has_weather,
    });
    let mend = Mend::whole("", vec![ToolCall::new("set_simulation_control", switches)]);
    Some(mend.about(case.inquiry.models.own_of("SimulationControl")))
}

pub(super) fn date<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let period = case.first("RunPeriod")?;
    let too_late = ["begin", "end"].into_iter().filter_map(|side| {
        let last = match period.number(&format!("{side}_month"))? as u8 {
            2 => 28,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        let field = format!("{side}_day_of_month");
        (period.number(&field)? > f64::from(last))
            .then_some((period.position(&field)?, json!(last)))
    });
    Some(Mend::whole(
        "The call takes the month's last day.",
        vec![ToolCall::set(period, too_late)?],
    ))
}

pub(super) fn actuator<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let (actuator, field) =
        (case.first("EnergyManagementSystem:Actuator")?, "actuated_component_unique_name");
    let candidates =
        case.own.of_type(&actuator.get("actuated_component_type")?).filter_map(Object::name);
    let name = meant(&actuator.get(field)?, candidates)?;
    Some(Mend::whole(
        format!("It likely means {name}."),
        vec![ToolCall::update(actuator, json!({ field: name }))],
    ))
}

pub(super) fn outputs<'a>(_: &Case<'a, '_>) -> Option<Mend<'a>> {
    Some(Mend::start("", vec![ToolCall::new("list_output_variables", json!({}))]))
}
