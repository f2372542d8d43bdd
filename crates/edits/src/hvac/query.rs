//! Reads air loops and plant loops.

use bem_arguments::Group;
use bem_document::{Document, Object, ObjectId};
use bem_hvac::layout::{AirLoop, Component, Delivery, Layout, PlantLoop, Role};
use bem_hvac::properties::owners::{self, AIR_LOOP, PLANT_LOOP, TEMPLATES};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::flow_paths::{
    Describer, Detail, by_role, identity, length, names, put, setpoint_managers, type_of, values,
};
use crate::building::shared::name_of;
use crate::replies::{fitting, merged, page};
use crate::{Query, Result};

const REPLY_BYTES: usize = 9400;
/// What a loop's supply side leaves to its demand side, where it can.
const DEMAND_BYTES: usize = 2000;
/// A list of loops in detail is asked for by choice, and the peer's has no pages.
const DETAILED_LIST_BYTES: usize = 50_000;

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// The fullest description that leaves room for the demand side.
fn fullest(bytes: usize, details: &[Detail], describe: &dyn Fn(Detail) -> Value) -> Value {
    let mut described = details.iter().map(|detail| describe(*detail));
    let fitting = described.find(|it| size(it) + DEMAND_BYTES <= bytes);
    fitting.unwrap_or_else(|| describe(Detail::LEAST))
}

/// The items from `offset` on that fit, and where the next page begins.
fn part(
    items: &mut dyn Iterator<Item = Value>,
    offset: usize,
    mut bytes: usize,
) -> (Vec<Value>, Option<usize>) {
    let mut taken = Vec::new();
    for item in items {
        match bytes.checked_sub(size(&item) + 1) {
            None if !taken.is_empty() => {
                let next = offset + taken.len();
                return (taken, Some(next));
            }
            left => bytes = left.unwrap_or(0),
        }
        taken.push(item);
    }
    (taken, None)
}

fn delivery(delivery: &Delivery) -> Value {
    let terminal = delivery.terminal.as_ref();
    let mut item = json!({
        "zone": name_of(delivery.zone),
        "terminal_type": terminal.map_or_else(|| "None".into(), |it| type_of(it.object)),
        "terminal_name": terminal.and_then(|it| it.object.name()).unwrap_or_default(),
    });
    let parts = terminal.into_iter().flat_map(|it| &it.parts).map(|it| type_of(it.object));
    put(&mut item, "parts", parts.collect::<Vec<_>>());
    put(&mut item, "supply_plenums", names(delivery.supply_plenums.iter().copied()));
    put(&mut item, "return_plenums", names(delivery.return_plenums.iter().copied()));
    item
}

fn air_supply(layout: &Layout, air_loop: &AirLoop, detail: Detail) -> Value {
    let describer = Describer::new(layout, air_loop.object, detail);
    let outdoors = air_loop.outdoor_air();
    let streams = outdoors.into_iter().flat_map(|(_, air)| [&air.intake, &air.relief]);
    let mut supply = json!({
        "name": name_of(air_loop.object),
        "handle": air_loop.object.handle(),
        "num_thermal_zones": air_loop.zones().len(),
        "num_supply_components": length(&air_loop.supply),
        "supply_components": describer.path(&air_loop.supply),
        "detailed_components": by_role(&air_loop.supply),
        "outdoor_air_system": outdoors.map(|(system, air)| describer.outdoor_air(system.object, air)),
        "setpoint_managers": setpoint_managers(streams.chain([&air_loop.supply])),
    });
    let mut shared = layout.shared_outdoor_air.iter();
    let shared = shared.find(|it| it.air_loops.iter().any(|own| own.id == air_loop.object.id));
    let described = shared.map(|it| {
        let managers = setpoint_managers([&it.air.intake, &it.air.relief]);
        merged(describer.outdoor_air(it.object, &it.air), json!({ "setpoint_managers": managers }))
    });
    put(&mut supply, "dedicated_outdoor_air_system", described);
    supply
}

fn air_details(layout: &Layout, air_loop: &AirLoop, offset: usize, details: &[Detail]) -> Value {
    let mut reply = fullest(REPLY_BYTES, details, &|detail| air_supply(layout, air_loop, detail));
    let mut pairs =
        air_loop.demand.iter().skip(offset).map(|it| json!([name_of(it.zone), delivery(it)]));
    let (pairs, next) = part(&mut pairs, offset, REPLY_BYTES.saturating_sub(size(&reply)));
    let (mut zones, terminals): (Vec<_>, Vec<_>) =
        pairs.into_iter().map(|mut pair| (pair[0].take(), pair[1].take())).unzip();
    zones.dedup();
    reply["thermal_zones"] = zones.into();
    reply["demand_terminals"] = terminals.into();
    put(&mut reply, "next_offset", next);
    reply
}

/// An air loop as `get_air_loop_details` gives it.
pub fn air_loop_reply(model: &Document, id: ObjectId, offset: usize) -> Value {
    let layout = Layout::new(model);
    let found = layout.air_loops.iter().find(|it| it.object.id == id);
    json!({ "air_loop": found.map(|it| air_details(&layout, it, offset, &[Detail::ALL, Detail::PROPERTIES])) })
}

fn plant_counts(plant: &PlantLoop) -> Value {
    let is_a_source = |it: &&Component| !matches!(it.role, Role::Pipe | Role::Pump);
    let mut item = json!({
        "name": name_of(plant.object),
        "num_supply_components": length(&plant.supply),
        "num_demand_components": length(&plant.demand),
    });
    let source = plant.supply.components().into_iter().find(is_a_source);
    put(&mut item, "primary_equipment", source.map(|it| type_of(it.object)));
    item
}

fn plant_supply(layout: &Layout, plant: &PlantLoop, detail: Detail) -> Value {
    let mut sizing = plant.sizing().map(values).unwrap_or_default();
    let setpoint = plant.setpoints().iter().find(|it| it.variable == "Temperature");
    let supply = json!({
        "handle": plant.object.handle(),
        "loop_type": sizing.remove("loop_type"),
        "fluid_type": plant.object.get_or_default("fluid_type"),
        "supply_temp_setpoint_c": setpoint.and_then(|it| it.fixed()),
        "design_loop_exit_temp_c": sizing.remove("design_loop_exit_temperature_c"),
        "loop_design_delta_temp_c": sizing.remove("loop_design_temperature_difference_c"),
        "supply_components": Describer::new(layout, plant.object, detail).path(&plant.supply),
        "setpoint_managers": setpoint_managers([&plant.supply, &plant.demand]),
    });
    merged(plant_counts(plant), supply)
}

fn plant_details(layout: &Layout, plant: &PlantLoop, offset: usize, details: &[Detail]) -> Value {
    let mut reply = fullest(REPLY_BYTES, details, &|detail| plant_supply(layout, plant, detail));
    let describer = Describer::new(layout, plant.object, Detail::LEAST).of_loads();
    let mut placed = describer.path(&plant.demand).into_iter().skip(offset);
    let (demand, next) = part(&mut placed, offset, REPLY_BYTES.saturating_sub(size(&reply)));
    reply["demand_components"] = demand.into();
    put(&mut reply, "next_offset", next);
    reply
}

/// A plant loop as `get_plant_loop_details` gives it.
pub fn plant_loop_reply(model: &Document, id: ObjectId, offset: usize) -> Value {
    let layout = Layout::new(model);
    let found = layout.plant_loops.iter().find(|it| it.object.id == id);
    json!({ "plant_loop": found.map(|it| plant_details(&layout, it, offset, &[Detail::ALL, Detail::PROPERTIES])) })
}

/// Says so where a list is short because the model's systems are still templates.
pub fn with_templates(layout: &Layout, mut reply: Value) -> Value {
    let is_a_system = |it: &&Object| {
        ["HVACTemplate:System:", "HVACTemplate:Plant:"]
            .iter()
            .any(|start| it.type_name().starts_with(start))
    };
    if !layout.templates.is_empty() {
        let systems: Vec<_> =
            layout.templates.iter().filter(is_a_system).map(|it| identity(*it)).collect();
        reply["hvac_templates"] = json!({ "count": layout.templates.len(), "systems": fitting(&systems, 800), "note": TEMPLATES });
    }
    reply
}

fn loop_list(
    layout: &Layout,
    (key, count): (&str, usize),
    (offset, is_detailed): (usize, bool),
    describe: &dyn Fn(usize) -> Value,
) -> Value {
    let notes = with_templates(layout, json!({}));
    let bytes = if is_detailed { DETAILED_LIST_BYTES } else { REPLY_BYTES - size(&notes) };
    let (loops, next) = part(&mut (offset..count).map(describe), offset, bytes);
    let mut reply = page(key, loops, count);
    put(&mut reply, "next_offset", next);
    merged(reply, notes)
}

/// List the air loops of an OSM or IDF, with their zones.
///
/// Topics: air handlers, AHUs, rooftop units, air systems, what HVAC is there, what they serve.
#[derive(Deserialize, JsonSchema)]
pub struct ListAirLoops {
    /// Give components, terminals and setpoints too.
    ///
    /// In short: All facts.
    #[serde(default)]
    detailed: bool,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListAirLoops);

impl Query for ListAirLoops {
    const NAME: &str = "list_air_loops";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let layout = Layout::new(model);
        let count = layout.air_loops.len();
        let describe = |at: usize| {
            let air_loop = &layout.air_loops[at];
            let mut item = match self.detailed {
                true => air_details(&layout, air_loop, 0, &[Detail::NODES]),
                false => {
                    let zones: Vec<_> = air_loop.zones().into_iter().map(name_of).collect();
                    let shown = fitting(&zones, (REPLY_BYTES * 2 / 3 / count).max(1000));
                    let mut item = json!({ "name": name_of(air_loop.object), "num_thermal_zones": zones.len(), "thermal_zones": shown });
                    put(&mut item, "truncated", (shown.len() < zones.len()).then_some(true));
                    item
                }
            };
            if let Some(keys) = item.as_object_mut() {
                keys.retain(|_, value| !value.is_null());
            }
            let terminal = air_loop.demand.iter().find_map(|it| it.terminal.as_ref());
            put(&mut item, "terminal_type", terminal.map(|it| type_of(it.object)));
            item
        };
        Ok(loop_list(&layout, ("air_loops", count), (self.offset, self.detailed), &describe))
    }
}

/// Give an air loop's supply path in flow order, its outdoor air, setpoints, terminals and zones.
///
/// In short: Give an air loop's components, outdoor air, setpoints and zones.
///
/// Topics: air handler, AHU, RTU, what is on it, which zones it serves, coils, fan, walk through.
#[derive(Deserialize, JsonSchema)]
pub struct GetAirLoopDetails {
    air_loop_name: String,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(GetAirLoopDetails);

impl Query for GetAirLoopDetails {
    const NAME: &str = "get_air_loop_details";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let id = owners::named(model, AIR_LOOP, &self.air_loop_name)?.id;
        Ok(air_loop_reply(model, id, self.offset))
    }
}

/// List the plant and condenser loops, with their main equipment.
///
/// In short: List the plant and condenser loops.
///
/// Topics: hydronic, water loops, central plant, are there chillers or boilers.
#[derive(Deserialize, JsonSchema)]
pub struct ListPlantLoops {
    /// Give components and setpoints too.
    ///
    /// In short: All facts.
    #[serde(default)]
    detailed: bool,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListPlantLoops);

impl Query for ListPlantLoops {
    const NAME: &str = "list_plant_loops";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let layout = Layout::new(model);
        let describe = |at: usize| match self.detailed {
            true => plant_details(&layout, &layout.plant_loops[at], 0, &[Detail::NODES]),
            false => plant_counts(&layout.plant_loops[at]),
        };
        let all = ("plant_loops", layout.plant_loops.len());
        Ok(loop_list(&layout, all, (self.offset, self.detailed), &describe))
    }
}

/// Give a plant loop's supply and demand sides in flow order, its setpoints and design
/// temperatures.
///
/// In short: Give a plant loop's supply and demand sides and temperatures.
///
/// Topics: what is connected, chilled water, hot water, condenser loop, served by, pumps.
#[derive(Deserialize, JsonSchema)]
pub struct GetPlantLoopDetails {
    plant_loop_name: String,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(GetPlantLoopDetails);

impl Query for GetPlantLoopDetails {
    const NAME: &str = "get_plant_loop_details";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let id = owners::named(model, PLANT_LOOP, &self.plant_loop_name)?.id;
        Ok(plant_loop_reply(model, id, self.offset))
    }
}
