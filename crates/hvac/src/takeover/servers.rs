//! What serves each zone.

use bem_building::patterns::{Patterns, says};
use bem_document::{Object, ObjectId};
use foldhash::{HashMap, HashSet};

use super::BYSTANDERS;
use super::ventilation::peak;
use crate::layout::{AirLoop, Layout, Role};

pub const IDEAL: Patterns = Patterns("ZoneHVAC:IdealLoadsAirSystem");
const CANNOT_COOL: Patterns = Patterns(
    "AirTerminal:* *Baseboard* *UnitHeater *HighTemperatureRadiant *Radiant:Electric *Ventilator",
);
/// Terminals that cool a zone by themselves.
const COOLING_TERMINALS: Patterns = Patterns("*Beam *Induction");

#[derive(Clone, Copy)]
pub enum Server<'a> {
    /// The zone's own switch for it.
    IdealAir,
    /// An entry of its equipment list that is on no air loop.
    Unit(Object<'a>),
    Loop {
        air: &'a AirLoop<'a>,
        terminal: Option<Object<'a>>,
        is_dedicated: bool,
    },
}

impl<'a> Server<'a> {
    /// Whether it is there to heat or cool the zone.
    pub fn conditions(&self) -> bool {
        match *self {
            Self::IdealAir => true,
            Self::Unit(unit) => {
                !BYSTANDERS.has(unit) && !unit.is("OS:ZoneHVAC:EnergyRecoveryVentilator")
            }
            Self::Loop { is_dedicated, terminal, .. } => {
                !is_dedicated || terminal.is_some_and(|it| COOLING_TERMINALS.has(it))
            }
        }
    }

    /// Its entry in the zone's equipment list.
    pub fn equipment(&self) -> Option<Object<'a>> {
        match *self {
            Self::IdealAir => None,
            Self::Unit(unit) => Some(unit),
            Self::Loop { terminal, .. } => terminal,
        }
    }
}

pub fn by_zone<'a>(layout: &'a Layout<'a>) -> HashMap<ObjectId, Vec<Server<'a>>> {
    let (mut all, mut terminals) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
    let cooled = self_cooled(layout);
    for air in &layout.air_loops {
        let is_dedicated = only_ventilates(air, &cooled);
        for delivery in &air.demand {
            let terminal = delivery.terminal.as_ref().map(|it| it.object);
            terminals.extend(terminal.map(|it| it.id));
            let server = Server::Loop { air, terminal, is_dedicated };
            all.entry(delivery.zone.id).or_default().push(server);
        }
    }
    for zone in &layout.zones {
        let units = zone.equipment.iter().filter(|it| !terminals.contains(&it.object.id));
        let ideal = says(zone.zone, "use_ideal_air_loads", "Yes").then_some(Server::IdealAir);
        let own = units.map(|it| Server::Unit(it.object)).chain(ideal);
        all.entry(zone.zone.id).or_default().extend(own);
    }
    all
}

/// Whether each of the layout's air loops is a dedicated outdoor air system.
pub fn is_dedicated(layout: &Layout) -> Vec<bool> {
    let cooled = self_cooled(layout);
    layout.air_loops.iter().map(|air| only_ventilates(air, &cooled)).collect()
}

/// The zones that need no air loop to cool them.
fn self_cooled(layout: &Layout) -> HashSet<ObjectId> {
    let cools = |it: Object| match Role::of(it) {
        Role::Terminal => COOLING_TERMINALS.has(it),
        _ => !CANNOT_COOL.has(it) && !BYSTANDERS.has(it),
    };
    let zones = layout.zones.iter().filter(|it| it.equipment.iter().any(|it| cools(it.object)));
    zones.map(|it| it.zone.id).collect()
}

/// It is sized for ventilation, or brings only outdoor air to zones that cool themselves. A
/// laboratory's loop brings only outdoor air too, but is what cools its zones.
fn only_ventilates(air: &AirLoop, cooled: &HashSet<ObjectId>) -> bool {
    let Some(controller) = air.outdoor_air().and_then(|(_, system)| system.controller) else {
        return false;
    };
    let is_sized_so = |sizing| says(sizing, "type_of_load_to_size_on", "VentilationRequirement");
    let least = controller.target("minimum_fraction_of_outdoor_air_schedule_name");
    air.sizing().is_some_and(is_sized_so)
        || air.demand.iter().all(|it| cooled.contains(&it.zone.id))
            && least.is_some_and(|least| peak(least) >= 1.0)
}
