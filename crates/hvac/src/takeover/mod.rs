//! Takes heating and cooling out of zones, so that another system can serve them.
//!
//! ```text
//! servers       what serves each zone, and which air loops only ventilate
//! ventilation   how much outdoor air each brings, and carrying that over
//! removal       takes zones off loops, and deletes what then serves nothing
//! controls      hands the controls of a loop that stays to a zone that stays
//! sizing        takes back the zone sizing that a template wrote
//! leftovers     the programs, curves and schedules that nothing uses any more
//! ```

mod controls;
mod leftovers;
mod removal;
mod servers;
mod sizing;
mod ventilation;

use std::collections::BTreeMap;

use bem_building::Removed;
use bem_building::patterns::Patterns;
use bem_document::{Document, ObjectId, Rejected};

pub use self::leftovers::{discard, sweep};
use self::removal::Removal;
pub(crate) use self::removal::family;
pub use self::servers::{Server, is_dedicated};
use self::ventilation::Ventilation;
pub use self::ventilation::{design_outdoor_air, peak};
use crate::equipment::size_zone_for_cooling_again;
use crate::layout::Layout;
use crate::topology::Builder;

/// They stand in a zone's list, but follow no thermostat of its own.
const BYSTANDERS: Patterns = Patterns(
    "Fan:* ZoneVentilation:* WaterHeater:* Refrigeration:* ZoneHVAC:Refrigeration* *Dehumidifier*",
);

/// What a takeover leaves. Exhaust fans, water heaters and the like always stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keep {
    Nothing,
    /// Air loops that only ventilate, and energy recovery ventilators.
    DedicatedOutdoorAir,
    /// Those, and each zone's own units. Other air loops and ideal air go.
    ZoneEquipment,
}

/// What becomes of one of a zone's servers.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Stays,
    /// The zone stays on this air loop, with a terminal that neither heats nor cools.
    OnlyVentilates,
    Goes,
}

#[derive(Clone, Copy, Debug)]
pub struct TakenZone {
    pub zone: ObjectId,
    /// Something could bring it outdoor air. Its spaces now ask for no less than that brought.
    pub was_ventilated: bool,
    /// What stays brings it that air, so a new system must bring none.
    pub is_ventilated: bool,
}

#[derive(Debug, Default)]
pub struct Taken {
    /// In the order given.
    pub zones: Vec<TakenZone>,
    /// Without nodes.
    pub removed: Vec<Removed>,
    pub warnings: Vec<String>,
}

impl Taken {
    /// How many objects of each type went.
    pub fn removed_by_type(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for removed in &self.removed {
            *counts.entry(removed.object_type.as_str()).or_default() += 1;
        }
        counts
    }

    /// For callers that put no other system in its place.
    pub fn warn_of_lost_ventilation(&mut self, model: &Document) {
        let lost = self.zones.iter().filter(|it| it.was_ventilated && !it.is_ventilated);
        let text = "had outdoor air from what is removed, and must get it from the next system.";
        self.warnings.extend(about(model, &lost.map(|it| it.zone).collect::<Vec<_>>(), text));
    }
}

/// Removes the zones' heating and cooling, and all that served nothing else.
pub fn take_over(b: &mut Builder, zones: &[ObjectId], keep: Keep) -> Result<Taken, Rejected> {
    remove(b, zones, |server| match (server, keep) {
        (Server::Unit(unit), _) if BYSTANDERS.has(*unit) => Fate::Stays,
        (_, Keep::Nothing) => Fate::Goes,
        (Server::Unit(unit), _) if unit.is("OS:ZoneHVAC:EnergyRecoveryVentilator") => Fate::Stays,
        (Server::Unit(unit), Keep::ZoneEquipment) if !servers::IDEAL.has(*unit) => Fate::Stays,
        (Server::Loop { is_dedicated: true, .. }, Keep::ZoneEquipment) => Fate::Stays,
        (Server::Loop { is_dedicated: true, .. }, _) => Fate::OnlyVentilates,
        _ => Fate::Goes,
    })
}

/// Gives each of the zones' servers its fate, and removes all that then serves nothing.
pub fn remove(
    b: &mut Builder,
    zones: &[ObjectId],
    fate: impl Fn(&Server) -> Fate,
) -> Result<Taken, Rejected> {
    let layout = Layout::new(b.model);
    let mut servers = servers::by_zone(&layout);
    let judged = |zone: &ObjectId| {
        let own = servers.remove(zone).unwrap_or_default().into_iter();
        (*zone, own.map(|server| (fate(&server), server)).collect())
    };
    let fates: Vec<(_, Vec<_>)> = zones.iter().map(judged).collect();
    let ventilation = Ventilation::plan(b.model, &fates);
    let removal = Removal::plan(b.model, &layout, &fates);

    let is_freed = |(_, own): &&(_, Vec<(Fate, _)>)| own.iter().any(|it| it.0 == Fate::Goes);
    let freed: Vec<_> = fates.iter().filter(is_freed).map(|(zone, _)| *zone).collect();
    let is_idle = |(fate, server): &(Fate, Server)| *fate == Fate::Goes || !server.conditions();
    let emptied = fates.iter().filter(is_freed).filter(|(_, own)| own.iter().all(is_idle));
    let emptied: Vec<_> = emptied.map(|(zone, _)| *zone).collect();

    let mut taken = Taken::default();
    freed.into_iter().try_for_each(|zone| size_zone_for_cooling_again(b, zone))?;
    emptied.into_iter().try_for_each(|zone| sizing::forget_template(b, zone))?;
    ventilation.carry_out(b, &mut taken)?;
    removal.carry_out(b, &mut taken)?;
    crate::decoupled::restore_surfaces(b, zones)?;
    Ok(taken)
}

/// Deletes components that have been replaced, and the plants that served nothing else.
pub fn remove_spares(b: &mut Builder, ids: Vec<ObjectId>) -> Result<Taken, Rejected> {
    let mut taken = Taken::default();
    Removal::of_spares(b.model, ids).carry_out(b, &mut taken)?;
    Ok(taken)
}

/// Each zone, with the fate of each of its servers.
type Fates<'a> = [(ObjectId, Vec<(Fate, Server<'a>)>)];

/// A sentence about some zones, if there are any.
pub(crate) fn about(model: &Document, zones: &[ObjectId], text: &str) -> Option<String> {
    let first = model.object(*zones.first()?);
    Some(match zones.len() - 1 {
        0 => format!("{first} {text}"),
        more => format!("{first} and {more} more {text}"),
    })
}
