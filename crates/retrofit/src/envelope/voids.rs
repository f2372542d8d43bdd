//! Attics and plenums: zones above others, with no people and no thermostat.

use std::collections::BTreeMap;

use bem_building::Space;
use bem_building::contents::thermal;
use bem_building::geometry::{gross_area, outline};
use bem_building::patterns::Patterns;
use bem_building::surfaces::{
    Kind, boundary, construction, kind, mirrored_into, partner, room_of, zone_of,
};
use bem_document::{Document, Object, ObjectId};

use super::Means;
use crate::schedules::occupancy;
use crate::thermostats::controlled_zones;
use crate::{Outcome, Scope};

/// A roof of less than so many m2 K/W has no insulation, and one of more degrees is pitched.
const BARE: f64 = 1.0;
const PITCHED: f64 = 10.0;

/// By their zones.
pub struct Voids(BTreeMap<ObjectId, Void>);

#[derive(Default)]
pub struct Void {
    /// It is outside the insulation, which then belongs on its floor. A plenum is inside.
    pub is_attic: bool,
    /// Each surface between it and a room below: that room's ceiling, or failing that its own floor.
    pub decks: Vec<ObjectId>,
    below: Vec<ObjectId>,
    roofs: Vec<ObjectId>,
}

impl Voids {
    pub fn of(model: &Document, spaces: &[Space]) -> Self {
        let (controlled, peopled) = (controlled_zones(model), occupancy::by_room(model, spaces));
        let is_unused =
            |zone: &Object| !controlled.contains(&zone.id) && !peopled.contains_key(&zone.id);
        let mut all = BTreeMap::<_, Void>::new();
        for (space, &surface) in
            spaces.iter().flat_map(|it| it.surfaces.iter().map(move |own| (it, own)))
        {
            let (above, deck, below) = match kind(surface) {
                Kind::Roof if boundary(surface) == "Outdoors" => {
                    let zone = space.zone.filter(is_unused);
                    zone.into_iter()
                        .for_each(|zone| all.entry(zone.id).or_default().roofs.push(surface.id));
                    continue;
                }
                Kind::Roof | Kind::Ceiling => (
                    partner(surface).and_then(zone_of).or(mirrored_into(surface)),
                    surface,
                    room_of(surface),
                ),
                Kind::Floor => (space.zone, surface, mirrored_into(surface)),
                _ => continue,
            };
            let is_other = |above: &Object| {
                kind(deck) == Kind::Floor || space.zone.is_none_or(|it| it.id != above.id)
            };
            if let Some((above, below)) = above.filter(is_unused).filter(is_other).zip(below) {
                let void = all.entry(above.id).or_default();
                void.decks.push(deck.id);
                void.below.push(below.id);
            }
        }
        all.retain(|_, void| !void.decks.is_empty());
        for (zone, void) in &mut all {
            void.is_attic = !carries_air(model.object(*zone)) && void.has_cold_roof(model);
        }
        Self(all)
    }

    pub fn attics(&self) -> impl Iterator<Item = ObjectId> {
        self.0.iter().filter(|(_, void)| void.is_attic).map(|(zone, _)| *zone)
    }

    pub fn get(&self, zone: ObjectId) -> Option<&Void> {
        self.0.get(&zone)
    }

    /// Of a zone or a space.
    pub fn is_in_attic(&self, room: Object) -> bool {
        let zone = room.target("thermal_zone_name").or(room.target("zone_name")).unwrap_or(room);
        self.get(zone.id).is_some_and(|void| void.is_attic)
    }

    /// Whether a surface is in the scope. A void's are if all the rooms below it are.
    pub fn in_scope(&self, surface: Object, scope: &Scope, outcome: &mut Outcome) -> bool {
        let void = || self.get(zone_of(surface)?.id);
        scope.faces_its_way(surface)
            && (scope.has_room_of(surface)
                || void()
                    .is_some_and(|void| scope.takes(surface, void.below.iter().copied(), outcome)))
    }
}

impl Void {
    fn has_cold_roof(&self, model: &Document) -> bool {
        let resistance = |surfaces: &[ObjectId]| {
            let mut mean = Means::new();
            for surface in surfaces.iter().map(|id| model.object(*id)) {
                mean.add(gross_area(surface), [thermal(construction(surface)?)?.u_factor_w_m2_k]);
            }
            Some(1.0 / mean.get()?[0])
        };
        let Some((roof, floor)) = resistance(&self.roofs).zip(resistance(&self.decks)) else {
            return false;
        };
        let is_pitched = || self.roofs.iter().any(|id| outline(model.object(*id)).tilt() > PITCHED);
        floor > roof.max(BARE) || roof < BARE && is_pitched()
    }
}

/// Whether an air system uses it as a plenum.
fn carries_air(zone: Object) -> bool {
    zone.document.referrers(zone.id).into_iter().any(|by| {
        let user = zone.document.object(by.from);
        Patterns("AirLoopHVAC:*Plenum").has(user)
            || Patterns("*plenum*").has_field(user, by.position)
    })
}
