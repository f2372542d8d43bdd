//! Builds an air loop piece by piece, and gives any loop its setpoints.

use bem_arguments::{Effect, Group};
use bem_document::{Document, Fields, reject};
use bem_hvac::editing::air::{self, Place};
use bem_hvac::editing::branches;
use bem_hvac::editing::setpoints::{self, Loop, Site};
use bem_hvac::find;
use bem_hvac::layout::Setpoint;
use bem_hvac::topology::Builder;
use bem_standards::Template;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::edits::{stated, wanted, with_effects};
use super::flow_paths::setpoint;
use super::query::air_loop_reply;
use crate::{Changed, Edit, Tables};

/// Create an OSM's constant-volume air loop with a fan, outdoor air and no coils. Its zones leave
/// other air loops and keep their own units. add_baseline_system makes whole systems.
///
/// In short: Add an air loop with a fan, outdoor air and no coils.
///
/// Topics: new bare, empty, custom air handler, AHU.
#[derive(Deserialize, JsonSchema)]
pub struct AddAirLoop {
    name: String,
    /// The first controls it.
    #[serde(default)]
    thermal_zone_names: Vec<String>,
}

crate::register_edit!(AddAirLoop);

impl Edit for AddAirLoop {
    const NAME: &str = "add_air_loop";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let zones = find::zones(b.model, &self.thermal_zone_names)?;
        let done = air::create(b, code, &self.name, &zones)?;
        let reply = air_loop_reply(b.model, find::air_loop(b.model, &done.name)?.id, 0);
        Ok((format!("Created the air loop {}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Put more zones on an OSM's air loop, in place of what serves them.
///
/// Each gets an autosized copy of its first terminal.
///
/// Topics: hook up, connect, attach, serve a room from the existing AHU, air handler.
#[derive(Deserialize, JsonSchema)]
pub struct AddZonesToAirLoop {
    air_loop_name: String,
    thermal_zone_names: Vec<String>,
}

crate::register_edit!(AddZonesToAirLoop);

impl Edit for AddZonesToAirLoop {
    const NAME: &str = "add_zones_to_air_loop";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let owner = find::air_loop(b.model, &self.air_loop_name)?;
        let zones = find::zones(b.model, &self.thermal_zone_names)?;
        let done = branches::add(b, code, &owner, &zones)?;
        let reply = json!({ "air_loop": done.name, "zones_added": zones.len() });
        Ok((format!("Added zones to {}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Add an autosized fan, coil, heat recovery or outdoor air system to an air loop, in its usual
/// place unless told, at 90.1-2019 efficiency.
///
/// In short: Add a fan, coil, heat recovery or outdoor air system to an air loop.
///
/// Topics: AHU, air handler, insert preheat coil, wheel.
#[derive(Deserialize, JsonSchema)]
pub struct AddAirLoopSupplyComponent {
    air_loop_name: String,
    /// CoilCooling{DXSingleSpeed,DXTwoSpeed,Water}, CoilHeating{DXSingleSpeed,Electric,Gas,Water},
    /// Fan{Constant,Variable}Volume, HeatExchangerAirToAirSensibleAndLatent or
    /// AirLoopHVACOutdoorAirSystem.
    ///
    /// In short: As CoilHeatingGas or FanVariableVolume.
    component_type: String,
    component_name: Option<String>,
    /// A component.
    insert_before: Option<String>,
    /// A component.
    insert_after: Option<String>,
    /// For a water coil.
    plant_loop_name: Option<String>,
    /// As in set_component_properties.
    #[serde(default)]
    properties: Fields,
}

crate::register_edit!(AddAirLoopSupplyComponent);

impl Edit for AddAirLoopSupplyComponent {
    const NAME: &str = "add_air_loop_supply_component";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let place = match (stated(&self.insert_before), stated(&self.insert_after)) {
            (None, None) => Place::Usual,
            (Some(next), None) => Place::Before(next),
            (None, Some(last)) => Place::After(last),
            _ => reject!("Give at most one of insert_before and insert_after."),
        };
        let owner = find::air_loop(b.model, &self.air_loop_name)?;
        let plant =
            stated(&self.plant_loop_name).map(|it| find::plant_loop(b.model, it)).transpose()?;
        let new = wanted(&self.component_type, stated(&self.component_name), &self.properties);
        let done = air::add(b, code, &owner, (&new, plant), place)?;
        let reply = json!({
            "component_name": done.name,
            "air_loop": b.name(owner.id),
            "supply_order": air::order(b, &owner),
        });
        Ok((
            format!("Added {} to {}", done.name, b.name(owner.id)),
            with_effects(&done.taken, reply),
        ))
    }
}

/// Delete a component from an air loop's supply side or outdoor air. The loop is closed again.
///
/// In short: Delete a component of an air loop.
///
/// Topics: take the coil or fan out of the AHU, air handler.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveAirLoopSupplyComponent {
    air_loop_name: String,
    component_name: String,
}

crate::register_edit!(RemoveAirLoopSupplyComponent);

impl Edit for RemoveAirLoopSupplyComponent {
    const NAME: &str = "remove_air_loop_supply_component";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let owner = find::air_loop(b.model, &self.air_loop_name)?;
        let (done, name) = (air::remove(b, &owner, &self.component_name)?, b.name(owner.id));
        let reply = json!({ "removed": done.name, "air_loop": name, "supply_order": air::order(b, &owner) });
        Ok((format!("Removed {} from {name}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Put a new fan or coil in the place of one of an air loop's components. Setpoints stay.
///
/// In short: Replace a fan or coil of an air loop.
///
/// Topics: swap, AHU, RTU, air handler, furnace, DX, heat pump coil.
#[derive(Deserialize, JsonSchema)]
pub struct ReplaceAirLoopSupplyComponent {
    air_loop_name: String,
    component_name: String,
    /// As in add_air_loop_supply_component.
    new_component_type: String,
    new_component_name: Option<String>,
    /// For a water coil.
    plant_loop_name: Option<String>,
    /// As in set_component_properties.
    #[serde(default)]
    properties: Fields,
}

crate::register_edit!(ReplaceAirLoopSupplyComponent);

impl Edit for ReplaceAirLoopSupplyComponent {
    const NAME: &str = "replace_air_loop_supply_component";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let owner = find::air_loop(b.model, &self.air_loop_name)?;
        let plant =
            stated(&self.plant_loop_name).map(|it| find::plant_loop(b.model, it)).transpose()?;
        let new =
            wanted(&self.new_component_type, stated(&self.new_component_name), &self.properties);
        let done = air::replace(b, code, &owner, &self.component_name, (&new, plant))?;
        let reply = json!({
            "removed": self.component_name,
            "component_name": done.name,
            "air_loop": b.name(owner.id),
            "supply_order": air::order(b, &owner),
        });
        Ok((
            format!("Replaced {} with {}", self.component_name, done.name),
            with_effects(&done.taken, reply),
        ))
    }
}

/// Add a setpoint manager to an air or plant loop, in place of one that sets the same on that node.
/// It starts from the loop's design temperature.
///
/// In short: Add a setpoint manager to an air or plant loop.
///
/// Topics: supply air or hot water temperature reset, outdoor, warmest zone, control.
#[derive(Deserialize, JsonSchema)]
pub struct AddSetpointManager {
    /// Scheduled, ScheduledDualSetpoint, SingleZoneReheat, Warmest, Coldest, OutdoorAirReset or
    /// FollowOutdoorAirTemperature.
    ///
    /// In short: As Scheduled, Warmest or OutdoorAirReset.
    setpoint_manager_type: String,
    air_loop_name: Option<String>,
    plant_loop_name: Option<String>,
    name: Option<String>,
    /// Without it, at the supply outlet.
    after_component: Option<String>,
    /// For SingleZoneReheat.
    control_zone_name: Option<String>,
    /// As in set_setpoint_manager_properties, such as setpoint_c.
    ///
    /// In short: As setpoint_c.
    #[serde(default)]
    properties: Fields,
}

crate::register_edit!(AddSetpointManager);

impl Edit for AddSetpointManager {
    const NAME: &str = "add_setpoint_manager";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let owner = match (stated(&self.air_loop_name), stated(&self.plant_loop_name)) {
            (Some(name), None) => Loop::Air(find::air_loop(b.model, name)?),
            (None, Some(name)) => Loop::Plant(find::plant_loop(b.model, name)?),
            _ => reject!("Give exactly one of air_loop_name and plant_loop_name."),
        };
        let site = Site {
            owner,
            after: stated(&self.after_component),
            control_zone: stated(&self.control_zone_name),
        };
        let new = wanted(&self.setpoint_manager_type, stated(&self.name), &self.properties);
        let (done, id) = setpoints::add(b, &site, &new)?;
        let node =
            b.object(id).target("setpoint_node_or_nodelist_name").and_then(|node| node.name());
        let reply = setpoint(&Setpoint::of(b.object(id)), &node.unwrap_or_default());
        Ok((format!("Added {}", b.object(id)), with_effects(&done.taken, reply)))
    }
}

/// Delete a setpoint manager.
///
/// The reply says if its loop then lacks one.
///
/// Topics: get rid of the reset.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveSetpointManager {
    name: String,
}

crate::register_edit!(RemoveSetpointManager);

impl Edit for RemoveSetpointManager {
    const NAME: &str = "remove_setpoint_manager";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let done = setpoints::remove(b, &self.name)?;
        let reply = with_effects(&done.taken, json!({ "removed": done.name }));
        Ok((format!("Removed the setpoint manager {}", done.name), reply))
    }
}
