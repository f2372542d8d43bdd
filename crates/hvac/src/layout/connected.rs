//! Follows an OSM's connections.

use bem_building::patterns::{Patterns, repeats};
use bem_building::wiring::{MANIFOLDS, NODE_INLET, NODE_OUTLET, Port, ports, streams, trunk};
use bem_document::{Document, Object, ObjectId};
use foldhash::{HashMap, HashSet};

use super::setpoint::Setpoints;
use super::{Component, DEEPEST, OutdoorAir, Parallel, Path, Reached, Reader, Role, Step};
use super::{ZoneEquipment, past, positions, terminals};

const ENDS: Patterns = Patterns("AirLoopHVAC PlantLoop PortList");

pub struct Connected<'a> {
    model: &'a Document,
    setpoints: Setpoints<'a>,
    zones_by_terminal: HashMap<ObjectId, Object<'a>>,
}

/// The ports that a walk has left by, so that it ends in a ring too.
type Left = HashSet<Port>;

impl<'a> Connected<'a> {
    pub fn new(model: &'a Document, zones: &[ZoneEquipment<'a>]) -> Self {
        let zones_by_terminal = terminals(zones).map(|(it, zone)| (it.id, zone)).collect();
        Self { model, setpoints: Setpoints::new(model), zones_by_terminal }
    }

    fn side(&self, owner: Object<'a>, field: &'static str, depth: usize) -> Path<'a> {
        self.walk(ports_in(owner, field).next(), &mut Left::default(), depth).0
    }

    /// With the flow or against it, up to a loop or a mixer. Gives that mixer too.
    fn walk(
        &self,
        mut leaving: Option<Port>,
        left: &mut Left,
        depth: usize,
    ) -> (Path<'a>, Option<Object<'a>>) {
        let mut steps = Vec::new();
        while let Some(arrival) =
            leaving.filter(|it| left.insert(*it)).and_then(|it| it.across(self.model))
        {
            let object = self.model.object(arrival.id);
            if object.is("OS:Node") {
                steps.push(self.setpoints.node(&object.name().unwrap_or_default(), Some(object)));
            } else if ENDS.has(object) || depth > DEEPEST {
                break;
            } else if !MANIFOLDS.has(object) {
                steps.push(Step::Component(self.component(object, depth)));
            } else if repeats(object, arrival.position) {
                return (Path(steps), Some(object));
            } else {
                let (branches, mixers): (_, Vec<_>) =
                    outlets(object).map(|port| self.walk(Some(port), left, depth + 1)).unzip();
                let mixer = mixers.into_iter().flatten().next();
                steps.push(Step::Parallel(Parallel { splitter: object, branches, mixer }));
                leaving = mixer.and_then(trunk);
                continue;
            }
            leaving = other_end(object, arrival);
        }
        (Path(steps), None)
    }

    fn component(&self, object: Object<'a>, depth: usize) -> Component<'a> {
        let component = Component::of(object);
        let is_one = component.role == Role::OutdoorAirSystem && depth < DEEPEST;
        Component { outdoor_air: is_one.then(|| self.outdoor_air(object)), ..component }
    }

    /// Its streams have no branches, and hold no other outdoor air system.
    fn outdoor_air(&self, system: Object<'a>) -> OutdoorAir<'a> {
        let mut intake = self.side(system, "outdoor_air_stream_node_name", DEEPEST);
        intake.0.reverse();
        let relief = self.side(system, "relief_air_stream_node_name", DEEPEST);
        OutdoorAir { controller: system.target("controller_name"), intake, relief }
    }

    /// The zones that the ducts from these ports of an air loop lead to.
    fn reach(&self, air_loop: Object<'a>, fields: &'static str) -> Vec<Reached<'a>> {
        let mut open: Vec<_> = ports_in(air_loop, fields).map(|it| (it, Vec::new())).collect();
        let (mut left, mut found) = (Left::default(), Vec::new());
        open.reverse();
        while let Some((port, plenums)) = open.pop() {
            let Some(arrival) = port.across(self.model).filter(|_| left.insert(port)) else {
                continue;
            };
            let object = self.model.object(arrival.id);
            if let Some(&zone) = self.zones_by_terminal.get(&object.id) {
                found.push(Reached { zone, terminal: Some(object), plenums });
            } else if object.is("OS:PortList") {
                let zone = object.target("hvac_component").filter(|it| it.is("OS:ThermalZone"));
                found.extend(zone.map(|zone| Reached { zone, terminal: None, plenums }));
            } else if !MANIFOLDS.has(object) {
                open.extend(
                    other_end(object, arrival)
                        .filter(|_| !ENDS.has(object))
                        .map(|it| (it, plenums)),
                );
            } else if let Some(plenums) =
                past(&plenums, object).filter(|_| !repeats(object, arrival.position))
            {
                let onward: Vec<_> = outlets(object).collect();
                open.extend(onward.into_iter().rev().map(|it| (it, plenums.clone())));
            }
        }
        found
    }
}

impl<'a> Reader<'a> for Connected<'a> {
    fn air_supply(&self, air_loop: Object<'a>) -> Path<'a> {
        self.side(air_loop, "supply_side_inlet_node_name", 0)
    }

    fn supplied(&self, air_loop: Object<'a>) -> Vec<Reached<'a>> {
        self.reach(air_loop, "demand_side_inlet*")
    }

    fn returning(&self, air_loop: Object<'a>) -> Vec<Reached<'a>> {
        self.reach(air_loop, "demand_side_outlet*")
    }

    fn plant_sides(&self, plant: Object<'a>) -> [Path<'a>; 2] {
        ["plant_side_inlet_node_name", "demand_side_inlet_node_name"]
            .map(|it| self.side(plant, it, 0))
    }

    fn shared_outdoor_air(&self, system: Object<'a>) -> Option<OutdoorAir<'a>> {
        Some(self.outdoor_air(system.target("outdoor_air_system")?))
    }
}

fn ports_in(object: Object<'_>, fields: &'static str) -> impl Iterator<Item = Port> {
    positions(object, fields).map(move |position| Port { id: object.id, position })
}

/// A manifold's ports on the side that forks.
fn outlets(manifold: Object<'_>) -> impl Iterator<Item = Port> {
    ports(manifold).filter(move |port| repeats(manifold, port.position))
}

/// The port that the same air or water passes at the component's other end.
fn other_end(component: Object, arrival: Port) -> Option<Port> {
    if component.is("OS:Node") {
        let position = if arrival.position == NODE_INLET { NODE_OUTLET } else { NODE_INLET };
        return Some(Port { position, ..arrival });
    }
    streams(component).into_iter().find_map(|(inlet, outlet)| match arrival {
        _ if arrival == inlet => Some(outlet),
        _ => Some(inlet).filter(|_| arrival == outlet),
    })
}
