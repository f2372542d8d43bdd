//! Follows air and water through an OSM.

use bem_document::{Document, Object};
use foldhash::HashSet;

use super::{NODE_INLET, NODE_OUTLET, Port, ports};
use crate::patterns::{Patterns, bare_type, repeats};

const LOOPS: Patterns = Patterns("AirLoopHVAC PlantLoop");
pub const INLET_MIXER: &str = "OS:AirTerminal:SingleDuct:InletSideMixer";
/// What belongs to a plant on its demand side too.
pub const PIPEWORK: Patterns = Patterns("Node Connector:* Pipe:* Pump:* HeaderedPumps:*");
/// One port on one side, and many on the other.
pub const MANIFOLDS: Patterns =
    Patterns("Connector:* AirLoopHVAC:Zone* AirLoopHVAC:*Plenum PortList");

#[derive(Clone, Copy)]
pub enum Side {
    Supply,
    Demand,
}

/// The objects that it is connected to.
pub fn neighbours(object: Object<'_>) -> impl Iterator<Item = Object<'_>> {
    let model = object.document;
    ports(object).filter_map(move |port| Some(model.object(port.across(model)?.id)))
}

/// Each inlet of a component, with the outlet that the same air or water leaves by.
pub fn streams(component: Object) -> Vec<(Port, Port)> {
    let (mut outlets, inlets): (Vec<_>, Vec<_>) =
        ports(component).partition(|port| port.is_outlet(component.document));
    let key = |port: &Port| component.field_at(port.position).map_or("", |field| &field.key);
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
    for inlet in inlets {
        let twin = key(&inlet).replace("inlet", "outlet").replace("return_air_stream", "mixed_air");
        match outlets.iter().position(|outlet| key(outlet) == twin) {
            Some(found) => pairs.push((inlet, outlets.remove(found))),
            None => unpaired.push(inlet),
        }
    }
    // A terminal's first inlet is its primary one. But a mixer that feeds a zone's own unit stands
    // in that unit's stream, and the loop's air ends in it.
    if component.is(INLET_MIXER) {
        unpaired.reverse();
    }
    // Outdoor air does not leave as relief air.
    if !component.is("OS:AirLoopHVAC:OutdoorAirSystem") {
        pairs.extend(unpaired.into_iter().zip(outlets));
    }
    pairs
}

/// A manifold's one port on the side that does not fork.
pub fn trunk(manifold: Object) -> Option<Port> {
    ports(manifold).next().filter(|port| !repeats(manifold, port.position))
}

/// Where a path that has come to this port goes on. It ends at a loop and at a zone.
fn onward(model: &Document, arrival: Port) -> Vec<Port> {
    let object = model.object(arrival.id);
    if object.is("OS:Node") {
        vec![Port { position: NODE_INLET + NODE_OUTLET - arrival.position, ..arrival }]
    } else if LOOPS.has(object) || object.is("OS:PortList") {
        Vec::new()
    } else if MANIFOLDS.has(object) && repeats(object, arrival.position) {
        trunk(object).into_iter().collect()
    } else if MANIFOLDS.has(object) {
        ports(object).filter(|port| repeats(object, port.position)).collect()
    } else {
        let other = |(inlet, outlet)| match arrival {
            _ if arrival == inlet => Some(outlet),
            _ => Some(inlet).filter(|_| arrival == outlet),
        };
        streams(object).into_iter().filter_map(other).collect()
    }
}

/// All that lies beyond these ports, up to the objects at which it `ends`, and with them.
pub fn beyond<'a>(
    model: &'a Document,
    mut leaving: Vec<Port>,
    ends: impl Fn(Object) -> bool,
) -> Vec<Object<'a>> {
    let (mut left, mut met, mut found) = (HashSet::default(), HashSet::default(), Vec::new());
    while let Some(port) = leaving.pop() {
        let Some(arrival) = port.across(model).filter(|_| left.insert(port)) else { continue };
        let object = model.object(arrival.id);
        if met.insert(object.id) {
            found.push(object);
        }
        if !ends(object) {
            leaving.extend(onward(model, arrival).into_iter().rev());
        }
    }
    found
}

fn named_ports(object: Object, fields: &'static str) -> Vec<Port> {
    ports(object).filter(|port| Patterns(fields).has_field(object, port.position)).collect()
}

fn reached_from<'a>(object: Object<'a>, fields: &'static str) -> Vec<Object<'a>> {
    let mut found = beyond(object.document, named_ports(object, fields), |_| false);
    found.retain(|part| !LOOPS.has(*part));
    found
}

/// Each splitter on one side of a loop, with its mixer. Loops from old files do not name them.
pub fn forks<'a>(owner: Object<'a>, side: Side) -> Vec<[Object<'a>; 2]> {
    let (inlets, outlets) = match side {
        Side::Supply => ("plant_side_inlet*", "plant_side_outlet*"),
        Side::Demand => ("demand_side_inlet*", "demand_side_outlet*"),
    };
    let nearest = |fields| {
        let found = beyond(owner.document, named_ports(owner, fields), |it| MANIFOLDS.has(it));
        found.into_iter().filter(|it| MANIFOLDS.has(*it))
    };
    let mixer = nearest(outlets).next();
    nearest(inlets).filter_map(|splitter| Some([splitter, mixer?])).collect()
}

/// The loop that a splitter or mixer is in.
pub fn loop_of(manifold: Object<'_>) -> Option<Object<'_>> {
    beyond(manifold.document, vec![trunk(manifold)?], |_| false)
        .into_iter()
        .find(|it| LOOPS.has(*it))
}

/// The nodes and components that belong to a loop, an outdoor air system or a zone.
pub fn members(object: Object<'_>) -> Vec<Object<'_>> {
    match bare_type(object) {
        "AirLoopHVAC" => {
            reached_from(object, "*").into_iter().filter(|part| !part.is("OS:PortList")).collect()
        }
        "PlantLoop" => {
            let demand = reached_from(object, "demand_side_inlet*");
            let mut parts = reached_from(object, "plant_side_inlet*");
            parts.extend(demand.into_iter().filter(|part| PIPEWORK.has(*part)));
            parts
        }
        "AirLoopHVAC:OutdoorAirSystem" => reached_from(object, "outdoor_air_* relief_air_*"),
        "ThermalZone" => neighbours(object).collect(),
        _ => Vec::new(),
    }
}

/// The zones of an air loop, or the coils and other loads of a plant.
pub fn served_by(object: Object<'_>) -> Vec<Object<'_>> {
    let demand = || reached_from(object, "demand_side_outlet*").into_iter();
    match bare_type(object) {
        "AirLoopHVAC" => demand().filter_map(|part| part.target("hvac_component")).collect(),
        "PlantLoop" => demand().filter(|part| !PIPEWORK.has(*part)).collect(),
        _ => Vec::new(),
    }
}

/// What lies between the splitters and the mixer of a loop's demand side.
pub fn branches(object: Object<'_>) -> Vec<Object<'_>> {
    let ends = forks(object, Side::Demand).concat();
    let is_an_end = |part: Object| ends.iter().any(|end| end.id == part.id);
    let starts =
        ends.iter().flat_map(|&end| ports(end).filter(move |at| repeats(end, at.position)));
    let mut found = beyond(object.document, starts.collect(), is_an_end);
    found.retain(|part| !is_an_end(*part));
    found
}
