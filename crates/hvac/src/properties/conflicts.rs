//! Values that are each possible, and impossible or idle together. Only what an edit has touched is
//! judged, so that a fault which the object already had does not block another change.

use bem_building::patterns::{Patterns, says};
use bem_document::{Fields, Object, Rejected, reject};

use super::consequences::needed_limits;
use super::controls::ECONOMIZER_TYPE;
use super::equipment::{PRESSURE, RATED_FLOW, RATED_POWER};
use super::properties;
use super::property::{Kind, field_of};
use crate::layout::{Layout, Setpoint, scheduled_range};

/// The keys of a property that may not be above another, and whether the two may be equal.
const ORDERED: [(&str, &str, bool); 14] = [
    ("fan_efficiency", "motor_efficiency", true),
    ("fan_total_efficiency", "motor_efficiency", true),
    ("low_speed_capacity_w", "high_speed_capacity_w", true),
    ("min_air_flow_rate_m3s", "max_air_flow_rate_m3s", true),
    ("max_outdoor_air_flow_rate_m3s", "max_air_flow_rate_m3s", true),
    ("cooling_outdoor_air_flow_rate_m3s", "cooling_air_flow_rate_m3s", true),
    ("heating_outdoor_air_flow_rate_m3s", "heating_air_flow_rate_m3s", true),
    ("minimum_supply_air_temperature_c", "maximum_supply_air_temperature_c", true),
    ("minimum_setpoint_temperature", "maximum_setpoint_temperature", true),
    ("minimum_setpoint_humidity_ratio", "maximum_setpoint_humidity_ratio", true),
    ("outdoor_low_temperature", "outdoor_high_temperature", false),
    ("low_reference_temperature", "high_reference_temperature", false),
    ("min_limit_drybulb_temp_c", "max_limit_drybulb_temp_c", false),
    ("dedicated_outdoor_air_low_setpoint_temp", "dedicated_outdoor_air_high_setpoint_temp", false),
];

/// `set` holds the fields that the edit has set.
pub fn check(object: Object, set: &Fields) -> Result<(), Rejected> {
    let is_set = |fields| field_of(object, fields).is_some_and(|it| set.contains_key(&it.key));
    let stated = |key| {
        let property = properties(object).find(|it| it.key == key)?;
        Some((property.read(object).as_f64()?, is_set(property.fields)))
    };
    for (lower, upper, can_be_equal) in ORDERED {
        let (Some((low, is_new)), Some((high, is_too))) = (stated(lower), stated(upper)) else {
            continue;
        };
        if (is_new || is_too) && (low > high || low == high && !can_be_equal) {
            let relation = if can_be_equal { "at most" } else { "below" };
            reject!(
                "{lower} ({low}) must be {relation} {upper} ({high}). Give both, to move both."
            );
        }
    }
    for property in properties(object).filter(|it| matches!(it.kind, Kind::Number(_))) {
        let Some(method) = property.method.filter(|it| is_set(it.fields)) else { continue };
        let field = field_of(object, method.fields).map_or("", |it| &it.key);
        let value = property.read(object);
        let is_nothing = value.is_null() || value == 0.0 && method.choice.starts_with("Flow");
        if is_nothing && method.choice != "Yes" && says(object, field, method.choice) {
            reject!("{} needs {} above 0. Give that too.", method.choice, property.key);
        }
    }
    if [RATED_POWER, RATED_FLOW, PRESSURE].into_iter().any(is_set) {
        check_power(object)?;
    }
    // The engine works out the coil's UA from its capacity only while it sizes the flow.
    if let [Some((_, is_new)), Some((_, is_too))] =
        ["rated_capacity_w", "max_water_flow_rate_m3s"].map(stated)
        && (is_new || is_too || is_set("performance_input_method"))
        && says(object, "performance_input_method", "NominalCapacity")
    {
        reject!(
            "A water coil takes rated_capacity_w or max_water_flow_rate_m3s, and the engine sizes the \
             other. Give one of them as Autosize."
        );
    }
    if Patterns("SetpointManager:Scheduled*").has(object) {
        check_schedules(object)?;
    }
    let is_lacking = |limit: &&str| object.get(limit).is_none();
    let mut lacking = needed_limits(object).filter(is_lacking);
    match lacking.find(|limit| is_set(ECONOMIZER_TYPE) || is_set(limit)) {
        Some(limit) => reject!(
            "This kind of economizer needs {limit}, or it would be open in any weather. Give it \
             (update_object sets a curve), or choose another kind."
        ),
        None => Ok(()),
    }
}

/// A fan or pump cannot give the fluid more power than its motor gives the shaft.
fn check_power(mover: Object) -> Result<(), Rejected> {
    let number = |fields| mover.number(&field_of(mover, fields)?.key);
    if let [Some(power), Some(flow), Some(pressure), Some(motor)] =
        [RATED_POWER, RATED_FLOW, PRESSURE, "motor_efficiency"].map(number)
        && power * motor < flow * pressure * (1.0 - 1e-6)
    {
        reject!(
            "rated_power_w ({power}) is less than the {:.0} W that this flow and pressure take at the \
             least. Give more, or Autosize.",
            flow * pressure / motor
        );
    }
    Ok(())
}

fn check_schedules(manager: Object) -> Result<(), Rejected> {
    let setpoint = Setpoint::of(manager);
    if setpoint.unit() == "kg/kg" && setpoint.range.is_some_and(|[_, most]| most > 1.0) {
        reject!(
            "control_variable {} does not fit a schedule of {}. Give a schedule of humidity ratios too.",
            setpoint.variable,
            setpoint.summary()
        );
    }
    let range = |field| scheduled_range(manager.target(field)?);
    match ["low_setpoint_schedule_name", "high_setpoint_schedule_name"].map(range) {
        [Some(low), Some(high)] if low[0] > high[0] || low[1] > high[1] => reject!(
            "low_setpoint_schedule ({} to {}) rises above high_setpoint_schedule ({} to {}). Give \
             both, to move both.",
            low[0],
            low[1],
            high[0],
            high[1]
        ),
        _ => Ok(()),
    }
}

/// Notes on values that were set, and that only a choice of the caller's can put to work.
pub fn idle_values(object: Object, set: &Fields) -> Option<String> {
    if says(object, ECONOMIZER_TYPE, "NoEconomizer") && set.keys().any(|key| key.contains("limit"))
    {
        return Some(format!("The limits have no effect while {ECONOMIZER_TYPE} is NoEconomizer."));
    }
    let design = set.get("design_loop_exit_temperature")?.as_f64()?;
    let layout = Layout::new(object.document);
    let is_sized_by_it = |sizing: Object| sizing.id == object.id;
    let plant = layout.plant_loops.iter().find(|it| it.sizing().is_some_and(is_sized_by_it))?;
    let setpoint = plant.setpoints().first()?;
    let [low, high] = setpoint.range?;
    (design < low - 0.1 || design > high + 0.1).then(|| {
        format!(
            "The loop is now sized for {design} C, but {} still holds it at {}. \
             set_setpoint_manager_properties changes that.",
            setpoint.manager,
            setpoint.summary()
        )
    })
}
