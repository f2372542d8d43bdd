//! Takes zones off their loops, and deletes what then serves nothing.

use std::collections::BTreeSet;

use bem_building::ownership::{Bond, bound_to, children};
use bem_building::patterns::{Patterns, says};
use bem_building::wiring::{self, MANIFOLDS, Port, beyond, loop_of, ports};
use bem_document::{Document, Object, ObjectId, Rejected};
use foldhash::{HashMap, HashSet};

use super::controls::Succession;
use super::servers::{IDEAL, Server};
use super::{Fate, Fates, Taken, leftovers};
use crate::fields;
use crate::layout::{Component, Layout, Role};
use crate::topology::{Builder, Stream, ports_of};

/// Terminals that do more than let air in.
const ACTIVE_TERMINALS: Patterns = Patterns("*:Reheat *Beam *Induction *:InletSideMixer");

#[derive(Default)]
pub struct Removal {
    /// What is deleted. Their parts go with them.
    going: Vec<ObjectId>,
    /// Those and their parts.
    gone: HashSet<ObjectId>,
    /// Zone units, and all that stands on the branches that are cut from loops that stay.
    cut: BTreeSet<ObjectId>,
    ideal_zones: Vec<ObjectId>,
    /// Terminals that give way to plain ones.
    simplified: Vec<(ObjectId, ObjectId)>,
    successions: Vec<Succession>,
}

/// These objects and all their parts, also those that others share.
pub fn family(model: &Document, mut open: Vec<ObjectId>) -> HashSet<ObjectId> {
    let mut found = HashSet::default();
    while let Some(id) = open.pop() {
        if found.insert(id) {
            let object = model.object(id);
            let parts = children(object).into_iter().chain(bound_to(object, Bond::Shares));
            open.extend(parts.map(|part| part.id));
        }
    }
    found
}

impl Removal {
    pub fn plan(model: &Document, layout: &Layout, fates: &Fates) -> Self {
        let mut plan = Self::default();
        let mut departures = HashMap::<_, HashMap<_, Vec<_>>>::default();
        for (zone, servers) in fates {
            for (fate, server) in servers {
                match (fate, *server) {
                    (Fate::Goes, Server::IdealAir) => plan.ideal_zones.push(*zone),
                    (Fate::Goes, Server::Unit(unit)) => plan.cut_unit(model.object(*zone), unit),
                    (Fate::Goes, Server::Loop { air, terminal, .. }) => {
                        let leaving = departures.entry(air.object.id).or_default();
                        leaving.entry(*zone).or_default().extend(terminal);
                    }
                    (Fate::OnlyVentilates, Server::Loop { terminal: Some(terminal), .. })
                        if ACTIVE_TERMINALS.has(terminal) =>
                    {
                        plan.simplified.push((*zone, terminal.id));
                        plan.going.push(terminal.id);
                    }
                    _ => {}
                }
            }
        }
        for air in &layout.air_loops {
            let Some(leaving) = departures.get(&air.object.id) else { continue };
            let (left, staying): (Vec<_>, Vec<_>) =
                air.zones().into_iter().partition(|zone| leaving.contains_key(&zone.id));
            if staying.is_empty() {
                plan.going.push(air.object.id);
                continue;
            }
            left.iter().for_each(|zone| plan.cut_branch(air.object, *zone, &leaving[&zone.id]));
            plan.successions.push(Succession::new(air.object, &left, &staying));
        }
        plan.going.extend(&plan.cut);
        plan.gone = family(model, plan.going.clone());
        plan.add_orphans(model, layout);
        plan
    }

    /// Of components that stand in no air stream any more.
    pub fn of_spares(model: &Document, going: Vec<ObjectId>) -> Self {
        let mut plan = Self { gone: family(model, going.clone()), going, ..Self::default() };
        plan.add_orphans(model, &Layout::new(model));
        plan
    }

    fn cut_unit(&mut self, zone: Object, unit: Object) {
        self.cut.insert(unit.id);
        // Ideal air can come back from its zone by way of a plenum.
        let exhausts = zone.target("zone_air_exhaust_port_list").filter(|_| IDEAL.has(unit));
        for port in exhausts.into_iter().flat_map(ports) {
            let mut path = beyond(zone.document, vec![port], |it| !it.is("OS:Node"));
            if path.pop().is_some_and(|end| end.is("OS:AirLoopHVAC:ReturnPlenum")) {
                self.cut.extend(path.iter().map(|it| it.id));
            }
        }
    }

    /// All between a loop's splitter and a zone, and between the zone and the loop's mixer.
    fn cut_branch(&mut self, air_loop: Object, zone: Object, terminals: &[Object]) {
        let lists = ["zone_air_inlet_port_list", "zone_return_air_port_list"];
        let at_zone = lists.into_iter().filter_map(|list| zone.target(list)).flat_map(ports);
        let at_terminals = terminals.iter().filter_map(|it| Some(ports_of(*it, Stream::Air)?.0));
        for port in at_zone.chain(at_terminals).collect::<Vec<Port>>() {
            let mut path = beyond(zone.document, vec![port], |it| MANIFOLDS.has(it));
            let end = path.pop().filter(|end| MANIFOLDS.has(*end));
            if end.and_then(loop_of).is_some_and(|owner| owner.id == air_loop.id) {
                self.cut.extend(path.iter().map(|it| it.id));
            }
        }
        self.cut.extend(terminals.iter().map(|it| it.id));
    }

    /// Adds each supplier that had customers and loses them all. One that had none is someone's
    /// unfinished work, and stays.
    fn add_orphans(&mut self, model: &Document, layout: &Layout) {
        let ids = |objects: &[Object]| objects.iter().map(|it| it.id).collect::<Vec<_>>();
        let is_a_load = |it: &&Component| !matches!(it.role, Role::Pipe | Role::Pump);
        let plants = layout.plant_loops.iter().map(|plant| {
            let loads = plant.demand.components().into_iter().filter(is_a_load);
            (plant.object.id, loads.map(|it| it.object.id).collect())
        });
        let central = layout.shared_outdoor_air.iter().map(|it| (it.object.id, ids(&it.air_loops)));
        let mut suppliers: Vec<(_, Vec<_>)> = plants.chain(central).collect();

        let equipment = layout
            .zones
            .iter()
            .flat_map(|it| it.equipment.iter().map(|unit| (unit.object.id, it.zone)));
        let zones: HashMap<_, _> = equipment.collect();
        for outdoor_unit in Patterns("AirConditioner:Variable*").objects(model) {
            let Some(list) = outdoor_unit.target("zone_terminal_unit_list") else { continue };
            let terminals: Vec<_> = list.targets().into_iter().map(|(_, it)| it.id).collect();
            let [left, staying] = [true, false].map(|goes| {
                let these = terminals.iter().filter(|id| self.gone.contains(id) == goes);
                these.filter_map(|id| zones.get(id).copied()).collect::<Vec<_>>()
            });
            if !left.is_empty() && !staying.is_empty() {
                self.successions.push(Succession::new(outdoor_unit, &left, &staying));
            }
            suppliers.push((outdoor_unit.id, terminals));
        }

        // A plant's chillers are the customers of a condenser loop in turn.
        suppliers.retain(|(_, customers)| !customers.is_empty());
        loop {
            let is_idle = |(_, all): &mut (_, Vec<_>)| all.iter().all(|id| self.gone.contains(id));
            let idle: Vec<_> = suppliers.extract_if(.., is_idle).map(|(id, _)| id).collect();
            if idle.is_empty() {
                return;
            }
            self.going.extend(&idle);
            self.gone.extend(family(model, idle));
        }
    }

    pub fn carry_out(mut self, b: &mut Builder, taken: &mut Taken) -> Result<(), Rejected> {
        for zone in self.ideal_zones {
            b.set(zone, fields! { use_ideal_air_loads: false })?;
        }
        for (zone, old) in self.simplified {
            let new = plain_terminal(b, zone, old)?;
            b.splice(old, new, Stream::Air)?;
        }
        for succession in self.successions {
            self.going.extend(succession.carry_out(b, &self.gone, &mut taken.warnings)?);
        }
        if self.going.is_empty() {
            return Ok(());
        }
        let used = leftovers::resources_of(b.model, &self.gone);
        let spare = wiring::unplug(b.model, &self.cut)?;
        self.gone.extend(spare.iter().map(|it| it.id));
        self.going.extend(spare.iter().map(|it| it.id));
        taken.removed = leftovers::finish(b, self.going, &self.gone, used)?.removed;
        Ok(())
    }
}

/// One that lets in the same air as the old one, and has no coil or fan.
fn plain_terminal(b: &mut Builder, zone: ObjectId, old: ObjectId) -> Result<ObjectId, Rejected> {
    let (name, old) = (format!("{} Outdoor Air Terminal", b.name(zone)), b.object(old));
    let schedules = ["availability_schedule_name", "primary_air_availability_schedule_name"];
    let schedule = schedules.into_iter().find_map(|field| Some(old.target(field)?.id));
    let flows = [
        "maximum_air_flow_rate",
        "supply_air_volumetric_flow_rate",
        "design_primary_air_volume_flow_rate",
    ];
    let flow = flows.into_iter().find_map(|field| old.number(field));
    if !Patterns("*:VAV:*").has(old) {
        let fields = fields! { availability_schedule_name: schedule, maximum_air_flow_rate: flow };
        return b.make("AirTerminal:SingleDuct:ConstantVolume:NoReheat", &name, fields);
    }
    let fields = fields! {
        availability_schedule_name: schedule,
        maximum_air_flow_rate: flow,
        zone_minimum_air_flow_input_method: "Constant",
        constant_minimum_air_flow_fraction: old.number("constant_minimum_air_flow_fraction"),
        control_for_outdoor_air: says(old, "control_for_outdoor_air", "Yes"),
    };
    b.make("AirTerminal:SingleDuct:VAV:NoReheat", &name, fields)
}
