//! Reads and sets the properties of equipment, setpoint managers, economizers and sizing.

use bem_arguments::{Effect, Group};
use bem_document::{Document, Fields, Object, ObjectId, Rejected, class_name};
use bem_hvac::layout::Setpoint;
use bem_hvac::properties;
use bem_hvac::properties::owners::{self, AIR_LOOP, PLANT_LOOP, ZONE};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::flow_paths::put;
use crate::building::shared::name_of;
use crate::replies::{LIST_BYTES, fitting, merged, with};
use crate::{Changed, Edit, Query, Refusal, Result, Tables};

/// Each property with its unit, or `no_unit`.
fn with_units(object: Object, no_unit: Value) -> Value {
    let unit = |unit: &str| if unit.is_empty() { no_unit.clone() } else { unit.into() };
    let all = properties::read(object).into_iter();
    all.map(|it| (it.key, json!({ "value": it.value, "unit": unit(it.unit) }))).collect()
}

/// The bare values, and the units beside them.
fn sizing_of(owner: Object, key: &str) -> Result<Value> {
    let all = properties::read(owners::sizing(owner)?);
    let units = all.iter().filter(|it| !it.unit.is_empty()).map(|it| (it.key, it.unit));
    let values = all.iter().map(|it| (it.key, it.value.clone()));
    Ok(json!({
        key: name_of(owner),
        "properties": values.collect::<Value>(),
        "units": units.collect::<Value>(),
    }))
}

fn component_keys(component: Object) -> Value {
    json!({ "component_name": name_of(component), "component_type": class_name(&component.type_name()) })
}

fn manager_keys(manager: Object) -> Value {
    json!({ "setpoint_manager": name_of(manager), "type": class_name(&manager.type_name()) })
}

fn changes(changed: properties::Changed) -> Value {
    let all = changed.changes.into_iter();
    let all = all.map(|it| (it.key, json!({ "old": it.old, "new": it.new, "unit": it.unit })));
    with("notes", changed.notes, json!({ "changes": all.collect::<Value>() }))
}

/// The peer's clients look for the cause in `errors`.
fn unchanged(Rejected(cause): Rejected) -> Refusal {
    Refusal {
        cause: Rejected(format!("{cause} Nothing was changed.")),
        details: Some(json!({ "errors": [cause], "changes": {} }).into()),
    }
}

fn set(model: &mut Document, id: ObjectId, given: &Fields, keys: Value) -> Changed {
    let changed = properties::set(model, id, given).map_err(|cause| {
        let Refusal { cause, details } = unchanged(cause);
        Refusal { cause, details: details.map(|it| merged(keys.clone(), *it).into()) }
    })?;
    let set: Vec<_> = changed.changes.iter().map(|it| it.key).collect();
    Ok((format!("Set {} of {}", set.join(", "), model.object(id)), merged(keys, changes(changed))))
}

/// Give the efficiency, capacity and like values of a coil, fan, pump, plant, terminal or zone
/// unit.
///
/// In short: Give the efficiency, capacity and like values of HVAC equipment.
///
/// Topics: what is the COP, chiller, boiler, coil, fan pressure rise, pump head, how efficient,
/// rated.
#[derive(Deserialize, JsonSchema)]
pub struct GetComponentProperties {
    component_name: String,
}

crate::register_query!(GetComponentProperties);

impl Query for GetComponentProperties {
    const NAME: &str = "get_component_properties";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let component = owners::component(model, &self.component_name)?;
        let read = json!({ "category": properties::category(component), "properties": with_units(component, "".into()) });
        Ok(merged(component_keys(component), read))
    }
}

/// Set values that get_component_properties gives, all or none.
///
/// Topics: change, raise, bump COP, efficiency, capacity, chiller, boiler, coil, fan static
/// pressure, pump head, hard size, boiler efficiency percent.
#[derive(Deserialize, JsonSchema)]
pub struct SetComponentProperties {
    component_name: String,
    /// Such as {"rated_cop": 4, "rated_capacity_w": "Autosize"}. SI units.
    ///
    /// In short: As {"rated_cop": 4}, in SI.
    properties: Fields,
}

crate::register_edit!(SetComponentProperties);

impl Edit for SetComponentProperties {
    const NAME: &str = "set_component_properties";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let component = owners::component(model, &self.component_name)?;
        set(model, component.id, &self.properties, component_keys(component))
    }
}

/// Give a setpoint manager's values.
///
/// Loop details name the managers.
///
/// Topics: supply air or water temperature setpoint, reset limits.
#[derive(Deserialize, JsonSchema)]
pub struct GetSetpointManagerProperties {
    setpoint_name: String,
}

crate::register_query!(GetSetpointManagerProperties);

impl Query for GetSetpointManagerProperties {
    const NAME: &str = "get_setpoint_manager_properties";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let manager = owners::setpoint_manager(model, &self.setpoint_name)?;
        let mut reply = merged(
            manager_keys(manager),
            json!({ "properties": with_units(manager, Value::Null) }),
        );
        put(&mut reply, "setpoint", Setpoint::of(manager).summary());
        Ok(reply)
    }
}

/// Set values that get_setpoint_manager_properties gives.
///
/// Topics: change, raise, lower supply air, discharge, chilled or hot water temperature setpoint,
/// reset limits.
#[derive(Deserialize, JsonSchema)]
pub struct SetSetpointManagerProperties {
    setpoint_name: String,
    /// Such as {"setpoint_c": 14}.
    properties: Fields,
}

crate::register_edit!(SetSetpointManagerProperties);

impl Edit for SetSetpointManagerProperties {
    const NAME: &str = "set_setpoint_manager_properties";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let manager = owners::setpoint_manager(model, &self.setpoint_name)?;
        set(model, manager.id, &self.properties, manager_keys(manager))
    }
}

/// Set the kind and the limits of an air loop's economizer.
///
/// Topics: free cooling, turn on or off, enthalpy, dry bulb, high limit, changeover, lockout, AHU.
#[derive(Deserialize, JsonSchema)]
pub struct SetEconomizerProperties {
    air_loop_name: String,
    /// economizer_control_type, max_limit_drybulb_temp_c, min_limit_drybulb_temp_c and others that
    /// get_air_loop_details gives.
    ///
    /// In short: As economizer_control_type.
    properties: Fields,
}

crate::register_edit!(SetEconomizerProperties);

impl Edit for SetEconomizerProperties {
    const NAME: &str = "set_economizer_properties";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let air_loop = owners::named(model, AIR_LOOP, &self.air_loop_name)?;
        let keys = json!({ "air_loop": name_of(air_loop) });
        set(model, owners::economizer(air_loop)?, &self.properties, keys)
    }
}

/// Set a plant loop's design temperatures.
///
/// Its setpoint stays.
///
/// Topics: chilled or hot water delta T, supply and return.
#[derive(Deserialize, JsonSchema)]
pub struct SetSizingProperties {
    loop_name: String,
    /// loop_type, design_loop_exit_temperature_c, loop_design_temperature_difference_c.
    properties: Fields,
}

crate::register_edit!(SetSizingProperties);

impl Edit for SetSizingProperties {
    const NAME: &str = "set_sizing_properties";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let plant = owners::named(model, PLANT_LOOP, &self.loop_name)?;
        let keys = json!({ "plant_loop": name_of(plant) });
        set(model, owners::sizing(plant)?.id, &self.properties, keys)
    }
}

/// Give an air loop's design temperatures and sizing methods.
///
/// Topics: AHU design supply air temperature, how is it sized.
#[derive(Deserialize, JsonSchema)]
pub struct GetSizingSystemProperties {
    air_loop_name: String,
}

crate::register_query!(GetSizingSystemProperties);

impl Query for GetSizingSystemProperties {
    const NAME: &str = "get_sizing_system_properties";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        sizing_of(owners::named(model, AIR_LOOP, &self.air_loop_name)?, "air_loop")
    }
}

/// Set values that get_sizing_system_properties gives.
///
/// Topics: size the AHU for, design supply air temperature, coincident, all outdoor air, air
/// handler sizing, 100 % outdoor air.
#[derive(Deserialize, JsonSchema)]
pub struct SetSizingSystemProperties {
    air_loop_name: String,
    /// By key, in SI units.
    properties: Fields,
}

crate::register_edit!(SetSizingSystemProperties);

impl Edit for SetSizingSystemProperties {
    const NAME: &str = "set_sizing_system_properties";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let air_loop = owners::named(model, AIR_LOOP, &self.air_loop_name)?;
        let keys = json!({ "air_loop": name_of(air_loop) });
        set(model, owners::sizing(air_loop)?.id, &self.properties, keys)
    }
}

/// Give a zone's design supply temperatures, sizing factors and methods.
///
/// Topics: safety factor, how is it sized.
#[derive(Deserialize, JsonSchema)]
pub struct GetSizingZoneProperties {
    zone_name: String,
}

crate::register_query!(GetSizingZoneProperties);

impl Query for GetSizingZoneProperties {
    const NAME: &str = "get_sizing_zone_properties";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        sizing_of(owners::named(model, ZONE, &self.zone_name)?, "zone")
    }
}

/// Set values that get_sizing_zone_properties gives, for several zones.
///
/// Topics: safety factor, oversize, margin, zone design supply temperature.
#[derive(Deserialize, JsonSchema)]
pub struct SetSizingZoneProperties {
    zone_names: Vec<String>,
    /// By key, in SI units.
    properties: Fields,
}

crate::register_edit!(SetSizingZoneProperties);

impl Edit for SetSizingZoneProperties {
    const NAME: &str = "set_sizing_zone_properties";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let done = properties::set_for_zones(model, &self.zone_names, &self.properties)
            .map_err(unchanged)?;
        let result = |(zone, changed)| {
            merged(json!({ "zone": name_of(model.object(zone)), "ok": true }), changes(changed))
        };
        let results: Vec<_> = done.into_iter().map(result).collect();
        let shown = fitting(&results, LIST_BYTES);
        let mut reply = json!({ "zones_processed": results.len(), "results": shown });
        put(&mut reply, "truncated", (shown.len() < results.len()).then_some(true));
        Ok((format!("Set the sizing of {} zones", results.len()), reply))
    }
}
