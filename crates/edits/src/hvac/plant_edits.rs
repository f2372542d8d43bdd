//! Builds a plant loop piece by piece.

use bem_arguments::{Effect, Group};
use bem_document::{Document, Fields};
use bem_hvac::editing::plant::{self, NewPlant};
use bem_hvac::find;
use bem_hvac::topology::Builder;
use bem_standards::Template;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::edits::{wanted, with_effects};
use crate::{Changed, Edit, Tables};

/// Create an OSM's plant loop with a pump, bypasses and a constant setpoint. add_supply_equipment
/// and add_demand_component complete it.
///
/// In short: Add a plant loop with a pump and a setpoint.
///
/// Topics: new hot water, chilled water, condenser loop, hydronic, water circuit.
#[derive(Deserialize, JsonSchema)]
pub struct CreatePlantLoop {
    name: String,
    /// Cooling, Heating or Condenser.
    loop_type: String,
    /// Without it 7.22, 82 or 29.4.
    design_exit_temp_c: Option<f64>,
    /// Without it 6.67, 11 or 5.6.
    design_delta_temp_c: Option<f64>,
    /// variable or constant.
    #[serde(default = "variable")]
    supply_pump_type: String,
    #[serde(default = "usual_head")]
    pump_head_pa: f64,
    /// From 0 to 1.
    #[serde(default = "usual_motor")]
    pump_motor_eff: f64,
}

fn variable() -> String {
    "variable".into()
}

/// 60 ft of water.
fn usual_head() -> f64 {
    179_352.0
}

fn usual_motor() -> f64 {
    0.9
}

crate::register_edit!(CreatePlantLoop);

impl Edit for CreatePlantLoop {
    const NAME: &str = "create_plant_loop";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let new = NewPlant {
            name: &self.name,
            loop_type: &self.loop_type,
            exit_c: self.design_exit_temp_c,
            delta_k: self.design_delta_temp_c,
            pump_type: &self.supply_pump_type,
            pump_head_pa: self.pump_head_pa,
            motor_efficiency: self.pump_motor_eff,
        };
        let (done, design) = plant::create(b, &new)?;
        let reply = json!({
            "name": done.name,
            "loop_type": design.loop_type,
            "design_exit_temp_c": design.exit_c,
            "design_delta_temp_c": design.delta_k,
            "pump_type": design.pump_type,
        });
        Ok((format!("Created the plant loop {}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Add an autosized source to a plant loop, on a branch of its own, at 90.1-2019 efficiency. A
/// chiller is air-cooled until add_demand_component puts it on a condenser loop.
///
/// In short: Add a boiler, chiller, tower, pump or district source to a plant loop.
///
/// Topics: second, another, backup, cooling tower, hot water, chilled water plant.
#[derive(Deserialize, JsonSchema)]
pub struct AddSupplyEquipment {
    plant_loop_name: String,
    /// BoilerHotWater, ChillerElectricEIR, CoolingTowerSingleSpeed or VariableSpeed,
    /// DistrictHeatingWater, DistrictCooling, PumpVariableSpeed or ConstantSpeed.
    ///
    /// In short: As BoilerHotWater or ChillerElectricEIR.
    equipment_type: String,
    equipment_name: String,
    /// As in set_component_properties.
    #[serde(default)]
    properties: Fields,
}

crate::register_edit!(AddSupplyEquipment);

impl Edit for AddSupplyEquipment {
    const NAME: &str = "add_supply_equipment";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let owner = find::plant_loop(b.model, &self.plant_loop_name)?;
        let new = wanted(&self.equipment_type, Some(&self.equipment_name), &self.properties);
        let done = plant::add_source(b, code, &owner, &new)?;
        let reply = json!({
            "equipment_name": done.name,
            "equipment_type": self.equipment_type,
            "plant_loop": b.name(owner.id),
        });
        Ok((
            format!("Added {} to {}", done.name, b.name(owner.id)),
            with_effects(&done.taken, reply),
        ))
    }
}

/// Delete a source or pump from a plant loop, which is closed again.
///
/// In short: Delete a source or pump from a plant loop.
///
/// Topics: take out boiler, chiller, cooling tower.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveSupplyEquipment {
    plant_loop_name: String,
    equipment_name: String,
}

crate::register_edit!(RemoveSupplyEquipment);

impl Edit for RemoveSupplyEquipment {
    const NAME: &str = "remove_supply_equipment";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let owner = find::plant_loop(b.model, &self.plant_loop_name)?;
        let (done, plant) =
            (plant::remove_source(b, &owner, &self.equipment_name)?, b.name(owner.id));
        let reply = json!({ "removed": done.name, "plant_loop": plant });
        Ok((format!("Removed {} from {plant}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Connect a water coil, a chiller's condenser or another load to a plant loop. It leaves any
/// other.
///
/// In short: Connect a water coil or other load to a plant loop.
///
/// Topics: hook up, pipe, feed from hot water, chilled water.
#[derive(Deserialize, JsonSchema)]
pub struct AddDemandComponent {
    component_name: String,
    plant_loop_name: String,
}

crate::register_edit!(AddDemandComponent);

impl Edit for AddDemandComponent {
    const NAME: &str = "add_demand_component";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let owner = find::plant_loop(b.model, &self.plant_loop_name)?;
        let (done, plant) = (plant::add_load(b, &owner, &self.component_name)?, b.name(owner.id));
        let reply = json!({ "component": done.name, "plant_loop": plant });
        Ok((format!("Connected {} to {plant}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Disconnect a load from a plant loop.
///
/// It stays in its air loop or zone.
///
/// Topics: unhook coil, hot water, chilled water.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveDemandComponent {
    component_name: String,
    plant_loop_name: String,
}

crate::register_edit!(RemoveDemandComponent);

impl Edit for RemoveDemandComponent {
    const NAME: &str = "remove_demand_component";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let owner = find::plant_loop(b.model, &self.plant_loop_name)?;
        let (done, plant) =
            (plant::remove_load(b, &owner, &self.component_name)?, b.name(owner.id));
        let reply = json!({ "component": done.name, "plant_loop": plant });
        Ok((format!("Disconnected {} from {plant}", done.name), with_effects(&done.taken, reply)))
    }
}
