//! Whether an OSM's loops are closed: what every edit must leave true.

use bem_building::patterns::{Patterns, repeats};
use bem_building::wiring::{MANIFOLDS, NODE_INLET, NODE_OUTLET, Port, beyond, is_port, neighbours};
use bem_building::wiring::{members, ports};
use bem_document::{Document, Object, ObjectId};
use foldhash::HashSet;

use crate::layout::{AirLoop, Layout, Role, Step};
use crate::topology::{Stream, control_variable, managers_on, ports_of, turns};

/// A sentence for each thing that is open, loose or out of step. Empty if every loop is closed.
pub fn faults(model: &Document) -> Vec<String> {
    let (mut found, layout) = (Vec::new(), Layout::new(model));
    let mut report = |object: Object, fault: &str| found.push(format!("{object} {fault}."));
    model.objects().for_each(|object| connections(object, &mut report));
    nodes(model, &mut report);
    for owner in Patterns("AirLoopHVAC PlantLoop").objects(model) {
        sides(owner, &mut report);
    }
    layout.air_loops.iter().for_each(|air| air_loop(air, &mut report));
    zones(&layout, &mut report);
    found
}

type Report<'a> = dyn FnMut(Object, &str) + 'a;

fn is_connected(model: &Document, port: Port) -> bool {
    port.across(model).is_some()
}

/// Each connection and its two ends know of each other.
fn connections(object: Object, report: &mut Report) {
    let model = object.document;
    if object.is("OS:Connection") {
        let holds = |end: Object| {
            ports(end).any(|port| end.target_at(port.position).is_some_and(|it| it.id == object.id))
        };
        // A manifold has many ports, and is checked from its own side below.
        let is_held = |field| object.target(field).is_some_and(|it| MANIFOLDS.has(it) || holds(it));
        // The SDK leaves some behind with a blank end, and ignores them.
        let is_litter = object.get("source_object").and(object.get("target_object")).is_none();
        if !(is_litter || is_held("source_object") && is_held("target_object")) {
            report(object, "joins nothing");
        }
        return;
    }
    let end = object.group_starts().last().map_or(0, |last| last + 1);
    for position in (0..object.value_count()).filter(|at| is_port(object, *at)) {
        let is_due =
            !object.value(position).is_empty() || repeats(object, position) && position < end;
        if is_due && !is_connected(model, Port { id: object.id, position }) {
            report(object, &format!("has a port, at value {position}, that leads nowhere"));
        }
    }
    if MANIFOLDS.has(object) {
        if end == 0 && !object.is("OS:PortList") {
            report(object, "has no branch");
        }
    } else if !object.is("OS:Node") {
        let pairs = [Stream::Air, Stream::Exhaust, Stream::Water, Stream::Source];
        let mut pairs = pairs.into_iter().filter_map(|stream| ports_of(object, stream));
        let is_one_sided =
            |(inlet, outlet)| is_connected(model, inlet) != is_connected(model, outlet);
        if !Patterns("AirLoopHVAC PlantLoop").has(object) && pairs.any(is_one_sided) {
            report(object, "is connected at one end only");
        }
    }
    if Patterns("Coil:Heating:Water Coil:Cooling:Water").has(object) {
        let is_on = |stream| ports_of(object, stream).is_some_and(|it| is_connected(model, it.0));
        let controllers = object.pointed_at_by("OS:Controller:WaterCoil", "water_coil_name").len();
        if controllers > 1 || controllers == 0 && is_on(Stream::Air) && is_on(Stream::Water) {
            report(object, &format!("has {controllers} controllers"));
        }
    }
}

/// Each node belongs to something, and is open only to the outdoors or to a zone's air.
fn nodes(model: &Document, report: &mut Report) {
    let (mut placed, mut may_be_open) = (HashSet::<ObjectId>::default(), HashSet::default());
    for owner in Patterns("AirLoopHVAC PlantLoop").objects(model) {
        placed.extend(members(owner).iter().map(|it| it.id));
    }
    for owner in Patterns("AirLoopHVAC:OutdoorAirSystem ThermalZone").objects(model) {
        may_be_open.extend(members(owner).iter().map(|it| it.id));
    }
    for list in model.of_type("OS:PortList") {
        let reached = beyond(model, ports(list).collect(), |it| MANIFOLDS.has(it));
        placed.extend(reached.iter().map(|it| it.id));
    }
    for node in model.of_type("OS:Node") {
        let has = |position| is_connected(model, Port { id: node.id, position });
        let is_a_vent =
            || neighbours(node).any(|it| Patterns("Fan:ZoneExhaust *:ReturnPlenum").has(it));
        if !may_be_open.contains(&node.id) {
            if !(has(NODE_INLET) && (has(NODE_OUTLET) || is_a_vent())) {
                report(node, "dangles");
            } else if !placed.contains(&node.id) && !is_a_vent() {
                report(node, "is on no loop");
            }
        }
        let mut variables = HashSet::default();
        if !managers_on(node).into_iter().all(|it| variables.insert(control_variable(it))) {
            report(node, "has two setpoint managers for one thing");
        }
    }
}

/// Each side of a loop leads from its inlet back to the loop.
fn sides(owner: Object, report: &mut Report) {
    let inlets = Patterns("supply_side_inlet* plant_side_inlet* demand_side_inlet*");
    for port in ports(owner).filter(|port| inlets.has_field(owner, port.position)) {
        let reached = beyond(owner.document, vec![port], |_| false);
        let ends_in_zones =
            owner.is("OS:AirLoopHVAC") && Patterns("demand*").has_field(owner, port.position);
        let mut loops = reached.iter().filter(|it| Patterns("AirLoopHVAC PlantLoop").has(**it));
        let is_closed = loops.clone().count() == 1 || ends_in_zones;
        if !is_closed || loops.any(|it| it.id != owner.id) {
            report(owner, "has a side that does not lead back to it");
        }
    }
}

fn air_loop(air: &AirLoop, report: &mut Report) {
    let zones: HashSet<_> = air.demand.iter().map(|it| it.zone.id).collect();
    let returning = bem_building::wiring::served_by(air.object);
    if zones != returning.iter().map(|it| it.id).collect() {
        report(air.object, "supplies other zones than those that return air to it");
    }
    let own = air.supply.0.iter().flat_map(|step| match step {
        Step::Node(node) => node.setpoints.iter().map(|it| it.manager).collect(),
        Step::Component(component) => vec![component.object],
        Step::Parallel(_) => Vec::new(),
    });
    for control in own {
        let fields = ["control_zone_name", "controlling_zone_or_thermostat_location"];
        let zone = fields.into_iter().find_map(|field| control.target(field));
        if zone.is_some_and(|zone| !zones.contains(&zone.id)) {
            report(control, "follows a zone that its loop does not serve");
        }
    }
}

/// A zone's list has each of its terminals and units, and each takes a turn of its own.
fn zones(layout: &Layout, report: &mut Report) {
    for zone in layout.zones.iter().map(|it| it.zone) {
        let (model, listed) = (zone.document, turns(zone));
        let (cooling, heating): (Vec<_>, Vec<_>) =
            listed.iter().map(|it| (it.cooling, it.heating)).unzip();
        for mut all in [cooling, heating] {
            all.retain(|turn| *turn > 0);
            all.sort();
            if !all.iter().copied().eq(1..=all.len() as u32) {
                report(zone, "has equipment whose turns are not numbered from 1 without a gap");
            }
        }
        let inlets = zone.target("zone_air_inlet_port_list").into_iter().flat_map(ports);
        for feeder in beyond(model, inlets.collect(), |it| !it.is("OS:Node")) {
            let is_equipment = matches!(Role::of(feeder), Role::Terminal | Role::ZoneUnit);
            if is_equipment && !listed.iter().any(|it| it.equipment.id == feeder.id) {
                report(feeder, "feeds a zone that does not list it");
            }
        }
        for unit in listed.iter().map(|it| it.equipment) {
            if ports_of(unit, Stream::Air).is_some_and(|(_, outlet)| !is_connected(model, outlet)) {
                report(unit, &format!("is listed by {zone}, but blows into nothing"));
            }
        }
    }
}
