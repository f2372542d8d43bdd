//! What a loop lacks before it can be simulated.

use bem_building::patterns::{Patterns, says};
use bem_document::{Document, ObjectId};
use foldhash::HashSet;

use crate::layout::{AirLoop, Component, Layout, PlantLoop, Role, Setpoint};

pub const WATER_COILS: Patterns = Patterns("Coil:Heating:Water Coil:Cooling:Water");

/// A sentence for each thing, with the tool that supplies it.
pub fn lacks(model: &Document, owner: ObjectId) -> Vec<String> {
    of_loops(model, |id| id == owner)
}

fn of_loops(model: &Document, is_meant: impl Fn(ObjectId) -> bool) -> Vec<String> {
    let layout = Layout::new(model);
    let air = layout.air_loops.iter().filter(|it| is_meant(it.object.id));
    let air = air.map(|it| (it.object, of_air_loop(&layout, it)));
    let plants = layout.plant_loops.iter().filter(|it| is_meant(it.object.id));
    let plants = plants.map(|it| (it.object, of_plant(&layout, it)));
    let sentences = air.chain(plants).flat_map(|(owner, all)| {
        let missing = all.into_iter().filter(|(is_missing, _)| *is_missing);
        missing.map(move |(_, what)| format!("{owner} has no {what}."))
    });
    sentences.collect()
}

/// What all loops lack before an edit, which may reach other loops than its own.
pub struct Known(HashSet<String>);

impl Known {
    pub fn of(model: &Document) -> Self {
        Self(of_loops(model, |_| true).into_iter().collect())
    }

    /// What they lack now, and did not then.
    pub fn news(self, model: &Document) -> impl Iterator<Item = String> + use<> {
        of_loops(model, |_| true).into_iter().filter(move |it| !self.0.contains(it))
    }
}

fn sets_temperature(setpoints: &[Setpoint]) -> bool {
    setpoints.iter().any(|it| it.variable.eq_ignore_ascii_case("Temperature"))
}

fn of_air_loop(layout: &Layout, air: &AirLoop) -> [(bool, &'static str); 5] {
    let own = air.supply.components();
    let all: Vec<_> = own.iter().flat_map(|it| it.with_parts()).collect();
    let has_coils = own.iter().any(|it| matches!(it.role, Role::HeatingCoil | Role::CoolingCoil));
    let is_controlled = air.supply.nodes().iter().any(|node| sets_temperature(&node.setpoints));
    let is_dry =
        |it: &&Component| WATER_COILS.has(it.object) && layout.plants_of(it.object.id).is_empty();
    [
        (
            air.demand.is_empty(),
            "zone, and cannot be simulated: add_zones_to_air_loop connects some",
        ),
        (
            air.demand.iter().any(|it| it.terminal.is_none()),
            "terminal for a zone, and cannot be simulated: add_zones_to_air_loop gives the zone \
             one, and remove_hvac_system takes it off",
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

fn of_plant(layout: &Layout, plant: &PlantLoop) -> [(bool, &'static str); 5] {
    let (supply, demand) = (plant.supply.components(), plant.demand.components());
    let works = |it: &&Component| !matches!(it.role, Role::Pipe | Role::Pump);
    let is_dry = |it: &&Component| {
        it.role == Role::Chiller
            && says(it.object, "condenser_type", "WaterCooled")
            && layout.plants_of(it.object.id).is_empty()
    };
    [
        (
            !supply.iter().chain(&demand).any(|it| it.role == Role::Pump),
            "pump, so no water flows: add_supply_equipment adds one",
        ),
        (
            !supply.iter().any(works),
            "source of heating or cooling, and cannot be simulated: add_supply_equipment adds one",
        ),
        (
            !demand.iter().any(works),
            "load yet: add_demand_component connects one, and delete_object removes the loop",
        ),
        (
            supply.iter().any(is_dry),
            "condenser loop for a water-cooled chiller, and cannot be simulated: \
             add_demand_component puts it on one",
        ),
        (
            !sets_temperature(plant.setpoints()),
            "temperature setpoint, and cannot be simulated: add_setpoint_manager adds one",
        ),
    ]
}
