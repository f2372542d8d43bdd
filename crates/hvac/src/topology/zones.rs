//! Connects terminals and equipment to zones.

use bem_building::patterns::Patterns;
use bem_building::wiring::Port;
use bem_document::{Object, ObjectId, Rejected, number, reject};

use super::flow::{node_at, ports_of};
use super::{AirLoop, Builder, Stream};
use crate::fields;

const INLETS: &str = "zone_air_inlet_port_list";
const EXHAUSTS: &str = "zone_air_exhaust_port_list";
const RETURNS: &str = "zone_return_air_port_list";

/// An entry of a zone's equipment list. Equipment numbered 0 takes no turn.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub equipment: Object<'a>,
    pub cooling: u32,
    pub heating: u32,
    /// Where the entry begins.
    position: usize,
}

pub fn equipment_list(zone: Object<'_>) -> Option<Object<'_>> {
    zone.pointed_at_by("OS:ZoneHVAC:EquipmentList", "thermal_zone").pop()
}

/// A zone's terminals and equipment, in the order of its list.
pub fn turns(zone: Object<'_>) -> Vec<Turn<'_>> {
    let Some(list) = equipment_list(zone) else { return Vec::new() };
    let turn = |at| number(&list.value(at)).unwrap_or(0.0) as u32;
    let entry = |position| {
        let (cooling, heating) = (turn(position + 1), turn(position + 2));
        Some(Turn { equipment: list.target_at(position)?, cooling, heating, position })
    };
    list.group_starts().filter_map(entry).collect()
}

impl Builder<'_> {
    /// Serves a zone from an air loop, through a terminal.
    pub fn zone_branch(
        &mut self,
        air: &AirLoop,
        zone: ObjectId,
        terminal: ObjectId,
    ) -> Result<(), Rejected> {
        let owner = self.object(air.id);
        if node_at(owner, "demand_side_inlet_node_b").is_some() {
            reject!("{owner} has two ducts, and a single-duct terminal cannot stand on it.");
        }
        let (from, to) = self.open_branch([air.splitter, air.mixer])?;
        self.run(Some(from), (terminal, Stream::Air), Some(self.zone_port(zone, INLETS)?))?;
        self.node(zone, Stream::Air, "Return", Some(self.zone_port(zone, RETURNS)?), Some(to))?;
        self.induce(zone, terminal)?;
        self.enlist(zone, terminal)
    }

    /// Lets a fan-powered or induction terminal draw its secondary air from the zone.
    pub(super) fn induce(&mut self, zone: ObjectId, terminal: ObjectId) -> Result<(), Rejected> {
        let object = self.object(terminal);
        let is_secondary =
            |at: &usize| Patterns("secondary_air_inlet* induced_air_inlet*").has_field(object, *at);
        if let Some(position) = (0..object.value_count()).find(is_secondary) {
            let (from, to) = (self.zone_port(zone, EXHAUSTS)?, Port { id: terminal, position });
            self.node(terminal, Stream::Air, "Secondary", Some(from), Some(to))?;
        }
        Ok(())
    }

    /// Gives a zone a unit of its own, which runs after those that it has.
    pub fn zone_equipment(&mut self, zone: ObjectId, unit: ObjectId) -> Result<(), Rejected> {
        if ports_of(self.object(unit), Stream::Air).is_some() {
            let blows_in = !self.object(unit).is("OS:Fan:ZoneExhaust");
            let to = blows_in.then(|| self.zone_port(zone, INLETS)).transpose()?;
            self.run(Some(self.zone_port(zone, EXHAUSTS)?), (unit, Stream::Air), to)?;
        }
        self.enlist(zone, unit)
    }

    /// Lets these run first, for heating and for cooling. The others follow in the order they had.
    pub fn prioritize(&mut self, zone: ObjectId, first: &[ObjectId]) -> Result<(), Rejected> {
        let list = self.list_of(zone)?;
        for offset in [1, 2] {
            let mut order = Vec::new();
            for turn in turns(self.object(zone)) {
                let now = if offset == 1 { turn.cooling } else { turn.heating };
                match first.iter().position(|id| *id == turn.equipment.id) {
                    None if now == 0 => {}
                    rank => order.push((rank.unwrap_or(usize::MAX), now, turn.position)),
                }
            }
            order.sort();
            for (turn, (.., position)) in (1_u32..).zip(order) {
                self.set_at(list, position + offset, &turn.into())?;
            }
        }
        Ok(())
    }

    fn enlist(&mut self, zone: ObjectId, equipment: ObjectId) -> Result<(), Rejected> {
        let mut users = self.model.referrers(zone).into_iter().map(|by| self.object(by.from));
        if let Some(plenum) = users.find(|it| Patterns("AirLoopHVAC:*Plenum").has(*it)) {
            reject!(
                "{} is the space of {plenum}, and a plenum can have no equipment. Leave it out.",
                self.object(zone)
            );
        }
        let (list, all) = (self.list_of(zone)?, turns(self.object(zone)));
        let next = |turn: fn(&Turn) -> u32| all.iter().map(turn).max().unwrap_or(0) + 1;
        let entry = [equipment.into(), next(|it| it.cooling).into(), next(|it| it.heating).into()];
        self.push(list, entry)?;
        // The SDK's translator leaves out all equipment of a zone that asks for ideal air.
        self.set(zone, fields! { use_ideal_air_loads: false })
    }

    fn list_of(&self, zone: ObjectId) -> Result<ObjectId, Rejected> {
        match equipment_list(self.object(zone)) {
            Some(list) => Ok(list.id),
            None => reject!("{} has no equipment list. Make the zone anew.", self.object(zone)),
        }
    }

    fn zone_port(&self, zone: ObjectId, list: &str) -> Result<Port, Rejected> {
        match self.object(zone).target(list) {
            Some(list) => Ok(Port::next_free(list)),
            None => reject!("{} has no {list}. Make the zone anew.", self.object(zone)),
        }
    }
}
