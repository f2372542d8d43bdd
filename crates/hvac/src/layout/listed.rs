//! Follows the branch lists and the node names of an IDF or epJSON.

use bem_building::patterns::{Patterns, repeats};
use bem_building::wiring::named::{holds_a_node, nodes_of};
use bem_document::{Document, Object};
use foldhash::{HashMap, HashSet};

use super::setpoint::Setpoints;
use super::{Component, OutdoorAir, Parallel, Path, Reached, Reader, Step, ZoneEquipment};
use super::{named_in, past, positions, targets, terminals};

/// Keyed by the names of nodes, in lower case.
type ByNode<T> = HashMap<String, T>;

pub struct Listed<'a> {
    setpoints: Setpoints<'a>,
    /// Splitters, mixers and plenums, by their one node on the side that does not fork.
    supply_manifolds: ByNode<Object<'a>>,
    return_manifolds: ByNode<Object<'a>>,
    /// Where ducts end: in a zone, or in its terminal.
    supply_ends: ByNode<(Object<'a>, Option<Object<'a>>)>,
    return_ends: ByNode<(Object<'a>, Option<Object<'a>>)>,
}

impl<'a> Listed<'a> {
    pub fn new(model: &'a Document, zones: &[ZoneEquipment<'a>]) -> Self {
        let manifolds = |types, trunk| {
            let keyed = |it| nodes_in(it, trunk).into_iter().next().map(|node| (node, it));
            Patterns(types).objects(model).filter_map(keyed).collect()
        };
        let zones_by = |field| {
            let mut found = ByNode::default();
            for connections in model.of_type("ZoneHVAC:EquipmentConnections") {
                let Some(zone) = connections.target("zone_name") else { continue };
                found.extend(nodes_in(connections, field).into_iter().map(|it| (it, (zone, None))));
            }
            found
        };
        let mut supply_ends = zones_by("zone_air_inlet_node*");
        for (terminal, zone) in terminals(zones) {
            let nodes = nodes_of(terminal).map(|node| node.to_ascii_lowercase());
            supply_ends.extend(nodes.map(|node| (node, (zone, Some(terminal)))));
        }
        Self {
            setpoints: Setpoints::new(model),
            supply_manifolds: manifolds("*:ZoneSplitter *:SupplyPlenum", "inlet_node_name"),
            return_manifolds: manifolds("*:ZoneMixer *:ReturnPlenum", "outlet_node_name"),
            supply_ends,
            return_ends: zones_by("zone_return_air_node_or_nodelist_name"),
        }
    }

    fn side(
        &self,
        owner: Object<'a>,
        branch_list: &'static str,
        connectors: &'static str,
    ) -> Path<'a> {
        let connector =
            |kind| named_in(owner, connectors).find_map(|list| targets(list, kind).next());
        let branches = |holder: Object<'a>, are_parallel| {
            let places = positions(holder, "*branch_name");
            let wanted = places.filter(move |at| repeats(holder, *at) == are_parallel);
            wanted.filter_map(move |at| holder.target_at(at))
        };
        let Some(splitter) = connector("Connector:Splitter") else {
            return self.series(named_in(owner, branch_list).flat_map(|list| branches(list, true)));
        };
        let mixer = connector("Connector:Mixer");
        let parallel = branches(splitter, true).map(|it| self.series([it])).collect();
        let mut path = self.series(branches(splitter, false));
        path.0.push(Step::Parallel(Parallel { splitter, branches: parallel, mixer }));
        path.0.extend(self.series(mixer.into_iter().flat_map(|it| branches(it, false))).0);
        path
    }

    fn series(&self, branches: impl IntoIterator<Item = Object<'a>>) -> Path<'a> {
        let mut steps = Vec::new();
        for branch in branches {
            for at in positions(branch, "component_name") {
                let [inlet, outlet] = [1, 2].map(|step| branch.value(at + step));
                let is_there = matches!(steps.last(), Some(Step::Node(it)) if it.name.eq_ignore_ascii_case(&inlet));
                steps.extend(
                    (!is_there && !inlet.is_empty()).then(|| self.setpoints.node(&inlet, None)),
                );
                steps.extend(branch.target_at(at).map(|it| Step::Component(self.component(it))));
                steps.extend((!outlet.is_empty()).then(|| self.setpoints.node(&outlet, None)));
            }
        }
        Path(steps)
    }

    fn component(&self, object: Object<'a>) -> Component<'a> {
        let outdoor_air = object.is("AirLoopHVAC:OutdoorAirSystem").then(|| {
            let mixer = equipment(object).find(|it| it.is("OutdoorAir:Mixer"));
            let node = |field| mixer.and_then(|it| it.get(field)).map(String::from);
            self.outdoor_air(
                object,
                ["outdoor_air_stream_node_name", "relief_air_stream_node_name"].map(node),
            )
        });
        Component { outdoor_air, ..Component::of(object) }
    }

    fn outdoor_air(
        &self,
        system: Object<'a>,
        [intake_end, relief_start]: [Option<String>; 2],
    ) -> OutdoorAir<'a> {
        let listed: Vec<_> = equipment(system).filter(|it| !it.is("OutdoorAir:Mixer")).collect();
        let relief = self.chain(&listed, relief_start, INLET);
        let mut intake = self.chain(&listed, intake_end, OUTLET);
        // What has no nodes of its own to be found by stands before the rest.
        let placed: HashSet<_> = [&intake, &relief]
            .into_iter()
            .flat_map(Path::components)
            .map(|it| it.object.id)
            .collect();
        let others = listed.iter().rev().filter(|it| !placed.contains(&it.id));
        intake.0.extend(others.map(|it| Step::Component(Component::of(*it))));
        intake.0.reverse();
        let controller = named_in(system, "controller_list_name")
            .find_map(|list| targets(list, "Controller:OutdoorAir").next());
        OutdoorAir { controller, intake, relief }
    }

    /// From a node through each of these components that has it at the `near` end of a stream.
    fn chain(&self, components: &[Object<'a>], mut node: Option<String>, near: usize) -> Path<'a> {
        let mut onward = ByNode::default();
        for &component in components {
            for ends in air_streams(component) {
                onward.insert(ends[near].to_ascii_lowercase(), (component, ends[1 - near].clone()));
            }
        }
        let mut steps = Vec::new();
        while let Some(name) = node.take() {
            steps.push(self.setpoints.node(&name, None));
            if let Some((component, far)) = onward.remove(&name.to_ascii_lowercase()) {
                steps.push(Step::Component(Component::of(component)));
                node = Some(far);
            }
        }
        Path(steps)
    }
}

impl<'a> Reader<'a> for Listed<'a> {
    fn air_supply(&self, air_loop: Object<'a>) -> Path<'a> {
        self.side(air_loop, "branch_list_name", "connector_list_name")
    }

    fn supplied(&self, air_loop: Object<'a>) -> Vec<Reached<'a>> {
        let starts = nodes_in(air_loop, "demand_side_inlet_node_names");
        reach(starts, &self.supply_manifolds, &self.supply_ends)
    }

    fn returning(&self, air_loop: Object<'a>) -> Vec<Reached<'a>> {
        let starts = nodes_in(air_loop, "demand_side_outlet_node_name");
        reach(starts, &self.return_manifolds, &self.return_ends)
    }

    fn plant_sides(&self, plant: Object<'a>) -> [Path<'a>; 2] {
        [
            self.side(
                plant,
                "plant_side_branch_* condenser_side_branch_*",
                "plant_side_conn* condenser_side_conn*",
            ),
            self.side(plant, "*demand_side_branch_list_name", "*demand_side_connector_list_name"),
        ]
    }

    fn shared_outdoor_air(&self, system: Object<'a>) -> Option<OutdoorAir<'a>> {
        let ends = [
            ("AirLoopHVAC:Splitter", "inlet_node_name"),
            ("AirLoopHVAC:Mixer", "outlet_node_name"),
        ]
        .map(|(kind, field)| Some(targets(system, kind).next()?.get(field)?.into()));
        Some(self.outdoor_air(targets(system, "AirLoopHVAC:OutdoorAirSystem").next()?, ends))
    }
}

fn equipment(outdoor_air_system: Object<'_>) -> impl Iterator<Item = Object<'_>> {
    let list = named_in(outdoor_air_system, "outdoor_air_equipment_list_name");
    list.flat_map(|list| named_in(list, "component*_name"))
}

/// The zones that the ducts from these nodes lead to.
fn reach<'a>(
    starts: Vec<String>,
    manifolds: &ByNode<Object<'a>>,
    ends: &ByNode<(Object<'a>, Option<Object<'a>>)>,
) -> Vec<Reached<'a>> {
    let mut open: Vec<_> = starts.into_iter().rev().map(|node| (node, Vec::new())).collect();
    let (mut met, mut found) = (HashSet::default(), Vec::new());
    while let Some((node, plenums)) = open.pop() {
        if let Some(&manifold) = manifolds.get(&node) {
            let Some(plenums) = past(&plenums, manifold).filter(|_| met.insert(manifold.id)) else {
                continue;
            };
            let onward: Vec<_> =
                manifold.group_starts().flat_map(|at| nodes_at(manifold, at)).collect();
            open.extend(onward.into_iter().rev().map(|it| (it, plenums.clone())));
        } else if let Some(&(zone, terminal)) = ends.get(&node) {
            found.push(Reached { zone, terminal, plenums });
        }
    }
    found
}

/// The nodes in the fixed fields with these keys.
pub fn nodes_in(object: Object, keys: &'static str) -> Vec<String> {
    let fixed = positions(object, keys).filter(|at| !repeats(object, *at));
    fixed.flat_map(|at| nodes_at(object, at)).collect()
}

/// The node in a field, or those of the list that it names, in lower case. The engine takes a list of
/// one wherever it wants a node.
fn nodes_at(object: Object, position: usize) -> Vec<String> {
    let name = object.value(position);
    match object.document.named(&name).find(|it| it.is("NodeList")) {
        Some(list) => nodes_of(list).map(|node| node.to_ascii_lowercase()).collect(),
        None => (!name.is_empty()).then(|| name.to_ascii_lowercase()).into_iter().collect(),
    }
}

const INLET: usize = 0;
const OUTLET: usize = 1;

/// The inlet and the outlet of each stream of air through a component, the main one first.
pub fn air_streams(component: Object) -> Vec<[String; 2]> {
    let key = |at: usize| component.field_at(at).map_or("", |field| &field.key);
    let nodes: Vec<_> =
        (0..component.value_count()).filter(|at| holds_a_node(component, *at)).collect();
    let stream = |&inlet: &usize| {
        let twin = key(inlet).replace("inlet", "outlet").replace("return_air_stream", "mixed_air");
        let is_twin =
            |at: &&usize| key(**at) == twin && twin != key(inlet) && !twin.contains("water");
        let outlet = nodes.iter().filter(is_twin).min_by_key(|at| at.abs_diff(inlet))?;
        Some([inlet, *outlet].map(|at| component.value(at).into_owned()))
    };
    let own: Vec<_> = nodes.iter().filter_map(stream).collect();
    // A heating coil system has no nodes but those of its coil.
    match component.target("heating_coil_name").filter(|it| Patterns("Coil:*").has(*it)) {
        Some(coil) if own.is_empty() => air_streams(coil),
        _ => own,
    }
}
