//! Gives a new OSM object what the SDK's constructor would: companions, and values that it relies on.

use std::sync::LazyLock;

use bem_document::{Document, Format, ObjectId, Rejected, reject};
use foldhash::HashMap;

use super::renumber_rules;
use crate::patterns::{Patterns, bare_type, says};
use crate::surfaces::{FACING, partner};
use crate::wiring::{self, NODE_INLET, NODE_OUTLET, Port, connect, point_at};

/// `[Type]`, then a line of `field = value` for each value that a new one gets unless it has another.
static STARTING_VALUES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let sections = include_str!("starting_values.txt").split('[');
    sections.filter_map(|section| section.split_once("]\n")).collect()
});

/// Types that mean something only as parts of the one named.
const MADE_WITH: [(Patterns, &str); 5] = [
    (Patterns("Sizing:Zone ZoneHVAC:EquipmentList PortList"), "thermal zone"),
    (Patterns("Sizing:System AirLoopHVAC:Zone* AirLoopHVAC:*Plenum"), "air loop"),
    (Patterns("Sizing:Plant Connector:* Splitter"), "plant loop"),
    (Patterns("Node Connection AvailabilityManagerAssignmentList HVACComponentList"), "loop"),
    (Patterns("Controller:MechanicalVentilation"), "outdoor air controller"),
];
/// The SDK fails on these as its dictionary allows them to be.
const LEFT_TO_THE_SDK: Patterns = Patterns(
    "Generator:Fuel* SolarCollectorPerformance:Integral* ComponentCost:Adjustments \
     AirflowNetworkOccupantVentilationControl",
);

/// Call it once the object has its caller's values, which it keeps. Other formats need nothing.
pub fn complete(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let object = model.object(id);
    if model.format() != Format::Osm {
        return Ok(());
    }
    if let Some((_, owner)) = MADE_WITH.iter().find(|(types, _)| types.has(object)) {
        reject!(
            "An {} cannot be added by itself: the SDK accepts one only as a part of the {owner} \
             that it was made with. Add the {owner}, or change the one that it has with update_object.",
            object.type_name()
        );
    }
    if LEFT_TO_THE_SDK.has(object) {
        reject!(
            "An {} needs values that only the SDK's constructor knows. Add it with a measure, or \
             copy one with duplicate_object.",
            object.type_name()
        );
    }
    fill_in(model, id)?;
    match bare_type(model.object(id)) {
        "ThermalZone" => thermal_zone(model, id),
        "AirLoopHVAC" => air_loop(model, id),
        "PlantLoop" => plant_loop(model, id),
        "AirLoopHVAC:OutdoorAirSystem" => outdoor_air_system(model, id),
        "Controller:OutdoorAir" => part(
            model,
            id,
            "controller_mechanical_ventilation",
            "OS:Controller:MechanicalVentilation",
        ),
        "Schedule:Ruleset" => part(model, id, "default_day_schedule_name", "OS:Schedule:Day"),
        "Schedule:Rule" => schedule_rule(model, id),
        "Schedule:Day" if model.object(id).group_starts().len() == 0 => {
            let first = Port::next_free(model.object(id)).position;
            Ok((first..).zip(["24", "0", "0"]).try_for_each(|(at, it)| model.set_at(id, at, it))?)
        }
        "WaterHeater:Mixed"
        | "WaterHeater:Stratified"
        | "ThermalStorage:ChilledWater:Stratified" => {
            child(model, id, "OS:WaterHeater:Sizing").map(drop)
        }
        "Surface" | "SubSurface" => surface(model, id),
        _ => Ok(()),
    }
}

fn fill_in(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let schema = model.schema().clone();
    let known = schema.find(&model.object(id).type_name())?;
    // Some of the SDK's getters take a blank field, but not one that is left off.
    model.pad(id, known.fields.len());
    let section = STARTING_VALUES.get(&*known.name).unwrap_or(&"").lines();
    for (field, value) in section.map_while(|line| line.split_once(" = ")) {
        if model.object(id).get(field).is_none() {
            model.set(id, field, value)?;
        }
    }
    for (at, field) in known.fields.iter().enumerate() {
        if !model.object(id).value(at).is_empty() || !field.needs_a_value() {
            continue;
        }
        if Patterns("availability_schedule* applicability_schedule*").matches(&field.key) {
            let schedule = always_on(model)?;
            point_at(model, id, at, schedule)?;
        } else if field.refers_to == ["ModelObjectLists"] {
            part(model, id, &field.key, "OS:ModelObjectList")?;
        } else if let Some(automatic) = field.choice("Autosize") {
            model.set_at(id, at, automatic)?;
        }
    }
    Ok(())
}

/// The schedule that the SDK finds by this name and shares among all equipment.
pub fn always_on(model: &mut Document) -> Result<ObjectId, Rejected> {
    const NAME: &str = "Always On Discrete";
    let mut found = model.named(NAME).filter(|it| it.is("OS:Schedule:Constant"));
    if let Some(schedule) = found.find(|it| it.number("value") == Some(1.0)) {
        return Ok(schedule.id);
    }
    drop(found);
    let limits = [
        ("lower_limit_value", "0"),
        ("upper_limit_value", "1"),
        ("numeric_type", "Discrete"),
        ("unit_type", "Availability"),
    ];
    let limits = make(model, "OS:ScheduleTypeLimits", "OnOff", &limits)?;
    let limits = model.object(limits).handle().into_owned();
    make(
        model,
        "OS:Schedule:Constant",
        NAME,
        &[("schedule_type_limits_name", &limits), ("value", "1")],
    )
}

fn make(
    model: &mut Document,
    type_name: &str,
    name: &str,
    values: &[(&str, &str)],
) -> Result<ObjectId, Rejected> {
    let id = model.add(type_name)?;
    model.set(id, "name", &model.free_name(id, name))?;
    values.iter().try_for_each(|(field, value)| model.set(id, field, value))?;
    Ok(id)
}

/// Makes the object that a field points at, unless it has one.
fn part(model: &mut Document, id: ObjectId, field: &str, type_name: &str) -> Result<(), Rejected> {
    if model.object(id).get(field).is_some() {
        return Ok(());
    }
    let part = model.create(type_name, "")?;
    match MADE_WITH.iter().any(|(types, _)| types.has(model.object(part))) {
        true => fill_in(model, part)?,
        false => complete(model, part)?,
    }
    let handle = model.object(part).handle().into_owned();
    Ok(model.set(id, field, &handle)?)
}

/// Makes an object whose first link is to its parent.
fn child(model: &mut Document, parent: ObjectId, type_name: &str) -> Result<ObjectId, Rejected> {
    let id = model.create(type_name, "")?;
    let name_at = model.object(id).object_type().and_then(|known| known.name_at);
    point_at(model, id, name_at.unwrap_or(0) + 1, parent)?;
    fill_in(model, id)?;
    Ok(id)
}

fn port(model: &Document, id: ObjectId, field: &str) -> Result<Port, Rejected> {
    let position = model.schema().find(&model.object(id).type_name())?.find_field(field)?;
    Ok(Port { id, position })
}

/// A new node between the ports that are given, named after the loop or system that it is an end of.
fn end_node(
    model: &mut Document,
    (owner, role): (ObjectId, &str),
    from: Option<Port>,
    to: Option<Port>,
) -> Result<ObjectId, Rejected> {
    let owner: String = model.object(owner).name().unwrap_or_default().chars().take(75).collect();
    let id = make(model, "OS:Node", &format!("{owner} {role} Node"), &[])?;
    join(model, id, from, to)
}

fn join(
    model: &mut Document,
    id: ObjectId,
    from: Option<Port>,
    to: Option<Port>,
) -> Result<ObjectId, Rejected> {
    from.map(|from| connect(model, from, Port { id, position: NODE_INLET })).transpose()?;
    to.map(|to| connect(model, Port { id, position: NODE_OUTLET }, to)).transpose()?;
    Ok(id)
}

fn thermal_zone(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let node = model.create("OS:Node", "")?;
    join(model, node, Some(port(model, id, "zone_air_node_name")?), None)?;
    for field in
        ["zone_air_inlet_port_list", "zone_air_exhaust_port_list", "zone_return_air_port_list"]
    {
        let list = child(model, id, "OS:PortList")?;
        point_at(model, id, port(model, id, field)?.position, list)?;
    }
    child(model, id, "OS:Sizing:Zone")?;
    child(model, id, "OS:ZoneHVAC:EquipmentList").map(drop)
}

/// One side of a loop: from its inlet to a splitter, and from a mixer to its outlet. Returns the
/// outlet's node.
fn side(
    model: &mut Document,
    id: ObjectId,
    [inlet, splitter, mixer, outlet]: [&str; 4],
    [splitter_type, mixer_type]: [&str; 2],
) -> Result<ObjectId, Rejected> {
    let mut trunk = |field: &str, type_name| -> Result<Port, Rejected> {
        let manifold = model.create(type_name, "")?;
        point_at(model, id, port(model, id, field)?.position, manifold)?;
        Ok(Port { id: manifold, position: 2 })
    };
    let (splitter, mixer) = (trunk(splitter, splitter_type)?, trunk(mixer, mixer_type)?);
    let side = if inlet.starts_with("demand") { "Demand" } else { "Supply" };
    let (inlet, outlet) = (port(model, id, inlet)?, port(model, id, outlet)?);
    end_node(model, (id, &format!("{side} Inlet")), Some(inlet), Some(splitter))?;
    end_node(model, (id, &format!("{side} Outlet")), Some(mixer), Some(outlet))
}

fn air_loop(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let inlet = port(model, id, "supply_side_inlet_node_name")?;
    let first = end_node(model, (id, "Supply Inlet"), Some(inlet), None)?;
    let outlet = port(model, id, "supply_side_outlet_node_a")?;
    let first = Port { id: first, position: NODE_OUTLET };
    end_node(model, (id, "Supply Outlet"), Some(first), Some(outlet))?;
    let fields = [
        "demand_side_inlet_node_a",
        "demand_splitter_a_name",
        "demand_mixer_name",
        "demand_side_outlet_node_name",
    ];
    side(model, id, fields, ["OS:AirLoopHVAC:ZoneSplitter", "OS:AirLoopHVAC:ZoneMixer"])?;
    if model.object(id).get("availability_schedule").is_none() {
        let schedule = always_on(model)?;
        point_at(model, id, port(model, id, "availability_schedule")?.position, schedule)?;
    }
    finish_loop(model, id, "OS:Sizing:System")
}

fn plant_loop(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let types = ["OS:Connector:Splitter", "OS:Connector:Mixer"];
    let supply = [
        "plant_side_inlet_node_name",
        "supply_splitter_name",
        "supply_mixer_name",
        "plant_side_outlet_node_name",
    ];
    let demand = [
        "demand_side_inlet_node_name",
        "demand_splitter_name",
        "demand_mixer_name",
        "demand_side_outlet_node_name",
    ];
    let outlet = side(model, id, supply, types)?;
    side(model, id, demand, types)?;
    point_at(model, id, port(model, id, "loop_temperature_setpoint_node_name")?.position, outlet)?;
    finish_loop(model, id, "OS:Sizing:Plant")
}

fn finish_loop(model: &mut Document, id: ObjectId, sizing: &str) -> Result<(), Rejected> {
    wiring::bridge(model, id)?;
    part(model, id, "availability_manager_list_name", "OS:AvailabilityManagerAssignmentList")?;
    child(model, id, sizing).map(drop)
}

fn outdoor_air_system(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let intake = port(model, id, "outdoor_air_stream_node_name")?;
    let relief = port(model, id, "relief_air_stream_node_name")?;
    end_node(model, (id, "Intake"), None, Some(intake))?;
    end_node(model, (id, "Relief"), Some(relief), None)?;
    part(model, id, "controller_name", "OS:Controller:OutdoorAir")
}

fn schedule_rule(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    part(model, id, "day_schedule_name", "OS:Schedule:Day")?;
    match model.object(id).target("schedule_ruleset_name") {
        Some(ruleset) => Ok(renumber_rules(model, ruleset.id)?),
        None => Ok(()),
    }
}

/// Only a surface outdoors sees sun and wind, and one that faces another is faced by it.
fn surface(model: &mut Document, id: ObjectId) -> Result<(), Rejected> {
    let mut sides = vec![id];
    if let Some(other) = partner(model.object(id)) {
        if let Some(taken) = partner(other).filter(|taken| taken.id != id) {
            reject!("{other} faces {taken} already. Choose another for {FACING}.");
        }
        let other = other.id;
        point_at(model, other, port(model, other, FACING)?.position, id)?;
        sides.push(other);
    }
    let are_matched = sides.len() > 1;
    sides.retain(|side| model.object(*side).is("OS:Surface"));
    for side in sides {
        if are_matched {
            model.set(side, "outside_boundary_condition", "Surface")?;
        }
        for (field, none) in [("sun_exposure", "NoSun"), ("wind_exposure", "NoWind")] {
            let object = model.object(side);
            let is_open = are_matched || object.get(field).is_none();
            if is_open && !says(object, "outside_boundary_condition", "Outdoors") {
                model.set(side, field, none)?;
            }
        }
    }
    Ok(())
}
