//! What a loop lacks before it can be simulated.

use bem_building::patterns::Patterns;
use bem_document::{Document, ObjectId};

use crate::layout::{AirLoop, Component, Layout, PlantLoop, Role, Setpoint};

pub const WATER_COILS: Patterns = Patterns("Coil:Heating:Water Coil:Cooling:Water");

/// A sentence for each thing, with the tool that supplies it.
pub fn lacks(model: &Document, owner: ObjectId) -> Vec<String> {
    let layout = Layout::new(model);
    let air = layout.air_loops.iter().filter(|it| it.object.id == owner);
    let plants = layout.plant_loops.iter().filter(|it| it.object.id == owner);
    let all = air.flat_map(|air| of_air_loop(&layout, air)).chain(plants.flat_map(of_plant));
    let missing = all.filter(|(is_missing, _)| *is_missing);
    missing.map(|(_, what)| format!("{} has no {what}.", model.object(owner))).collect()
}

fn sets_temperature(setpoints: &[Setpoint]) -> bool {
    setpoints.iter().any(|it| it.variable.eq_ignore_ascii_case("Temperature"))
}

fn of_air_loop(layout: &Layout, air: &AirLoop) -> [(bool, &'static str); 4] {
    let own = air.supply.components();
    let all: Vec<_> = own.iter().flat_map(|it| it.with_parts()).collect();
    let has_coils = own.iter().any(|it| matches!(it.role, Role::HeatingCoil | Role::CoolingCoil));
    let is_controlled = air.supply.nodes().iter().any(|node| sets_temperature(&node.setpoints));
    let is_dry =
        |it: &&Component| WATER_COILS.has(it.object) && layout.plants_of(it.object.id).is_empty();
    [
        (
            air.demand.is_empty(),
            "zone, and cannot be simulated: add_air_loop with its name connects some",
        ),
        (
            !all.iter().any(|it| it.role == Role::Fan),
            "fan, and cannot be simulated: add_air_loop_supply_component adds one",
        ),
        (
            has_coils && !is_controlled,
            "temperature setpoint for its coils, and cannot be simulated: add_setpoint_manager adds one",
        ),
        (
            all.iter().any(is_dry),
            "plant for a water coil, and cannot be simulated: add_demand_component connects it",
        ),
    ]
}

fn of_plant(plant: &PlantLoop) -> [(bool, &'static str); 4] {
    let (supply, demand) = (plant.supply.components(), plant.demand.components());
    let works = |it: &&Component| !matches!(it.role, Role::Pipe | Role::Pump);
    [
        (
            !supply.iter().chain(&demand).any(|it| it.role == Role::Pump),
            "pump, so no water flows: add_supply_equipment adds one",
        ),
        (
            !supply.iter().any(works),
            "source of heating or cooling, and cannot be simulated: add_supply_equipment adds one",
        ),
        (!demand.iter().any(works), "load yet: add_demand_component connects one"),
        (
            !sets_temperature(plant.setpoints()),
            "temperature setpoint, and cannot be simulated: add_setpoint_manager adds one",
        ),
    ]
}
