//! Lights, equipment and air flows.
//!
//! One load often stands in many rooms, through an OSM's space type or an IDF's list, and in an OSM
//! its amount is in a definition that other loads share. [`claim`] and [`scale`] part those.

pub mod air_sealing;
pub mod daylighting;
pub mod lighting;
pub mod plugs;
pub mod vehicles;
pub mod ventilation;

use std::hash::Hash;

use bem_building::contents::{
    Calendar, Family, Loads, Room, definition, place_of, schedule_of, space_type,
};
use bem_building::ownership::children;
use bem_building::patterns::Patterns;
use bem_building::{is_in_use, spaces};
use bem_document::{Document, Object, ObjectId, Reference, Rejected, number, without_noise};
use foldhash::HashMap;

use crate::schedules::days::{combined, is_design_day, mean, zipped};
use crate::schedules::{give, occupancy, read};
use crate::sharing::{copy, field, grouped, own, part_by_key, point};
use crate::{Reach, Scope, Work, programs};

const AMOUNTS: Patterns = Patterns(
    "lighting_level lighting_power design_level watts_per_* design_flow_rate flow_per_* \
     flow_rate_per_* air_changes_per_hour effective_air_leakage_area flow_coefficient",
);
const HOURS_A_YEAR: f64 = 8760.0;
/// About the 20 W/ft2 from which ASHRAE 90.1 speaks of a computer room.
const PROCESS_W_M2: f64 = 200.0;

/// Which loads a retrofit is about.
pub type Wanted<'a> = &'a dyn Fn(Object) -> bool;

/// The wanted loads of the scope, each now in rooms of one key alone. A room is a space, or an IDF's
/// zone. One that `key_of` gives none is left out.
pub fn claim<K: Clone + Eq + Hash>(
    work: &mut Work,
    is_wanted: Wanted,
    key_of: &dyn Fn(Object) -> Option<K>,
    label: &str,
) -> Result<Vec<(ObjectId, K)>, Rejected> {
    let wanted = Family::LOADS.objects(work.model).filter(|load| is_wanted(*load));
    let by_place = grouped(wanted.filter_map(|load| Some((place_of(load)?.id, load.id))));
    let mut claimed = Vec::new();
    let all = work.model.of_type("OS:Space");
    let mut by_type: HashMap<_, _> =
        grouped(all.filter_map(|space| Some((space_type(space)?.id, space.id))))
            .into_iter()
            .collect();
    for (place, loads) in by_place {
        if work.model.object(place).is("OS:SpaceType") {
            let members = by_type.remove(&place).unwrap_or_default();
            for (part, key) in part_space_type(work, place, &members, key_of, label)? {
                let own = children(work.model.object(part)).into_iter();
                let own = own.filter(|it| Family::LOADS.has(*it) && is_wanted(*it));
                claimed.extend(own.map(|load| (load.id, key.clone())));
            }
            continue;
        }
        for load in loads {
            let mut links = work.model.object(load).targets().into_iter();
            let Some((position, _)) = links.find(|(_, it)| it.id == place) else { continue };
            claimed.extend(part_by_key(work, Reference { from: load, position }, key_of, label)?);
        }
    }
    if claimed.iter().any(|(load, _)| !programs::actuators(work.model.object(*load)).is_empty()) {
        work.outcome.warn(
            "A program sets some of these loads at times. Its values are unchanged, so a run may \
             save less than these figures say.",
        );
    }
    Ok(claimed)
}

/// Gives the spaces of each key a type of their own, with copies of its loads.
fn part_space_type<K: Clone + Eq + Hash>(
    work: &mut Work,
    id: ObjectId,
    members: &[ObjectId],
    key_of: &dyn Fn(Object) -> Option<K>,
    label: &str,
) -> Result<Vec<(ObjectId, K)>, Rejected> {
    const TYPE: &str = "space_type_name";
    let ours = members.iter().filter(|space| work.scope.reach(**space) == Reach::All);
    let mut groups = grouped(ours.filter_map(|it| Some((key_of(work.model.object(*it))?, *it))));
    let has_others = groups.iter().map(|(_, spaces)| spaces.len()).sum::<usize>() < members.len();
    let mut parts =
        Vec::from_iter((!has_others && !groups.is_empty()).then(|| (id, groups.remove(0).0)));
    for (key, spaces) in groups {
        let inherits = |space: &ObjectId| (work.model.object(*space).get(TYPE).is_none(), *space);
        for (is_inherited, spaces) in grouped(spaces.iter().map(inherits)) {
            let part = copy(work.model, id, label)?;
            if is_inherited {
                // As the spaces' own type, its constructions would come before the building's.
                work.model.set(part, "default_construction_set_name", "")?;
            }
            for space in spaces {
                let user = field(work.model.object(space), TYPE);
                user.map(|user| point(work.model, user, part)).transpose()?;
            }
            parts.push((part, key.clone()));
        }
        work.outcome
            .note("Spaces that now differ from the others of their type have a copy of that type.");
    }
    Ok(parts)
}

/// Multiplies each wanted load by its room's factor.
pub fn scale(
    work: &mut Work,
    is_wanted: Wanted,
    factor_of: &dyn Fn(Object) -> Option<f64>,
    label: &str,
) -> Result<(), Rejected> {
    let has_amount = |load: Object| is_wanted(load) && amounts(definition(load)).next().is_some();
    let key_of = |room: Object| factor_of(room).map(|factor| without_noise(factor).to_bits());
    let claimed = claim(work, &has_amount, &key_of, label)?;
    let uses = claimed
        .into_iter()
        .map(|(load, key)| ((definition(work.model.object(load)).id, key), load));
    for ((stated, key), loads) in grouped(uses) {
        let users: Vec<_> =
            loads.iter().map(|load| Reference { from: *load, position: 2 }).collect();
        let id = if loads == [stated] { stated } else { own(work.model, stated, &users, label)? };
        for (position, old) in amounts(work.model.object(id)).collect::<Vec<_>>() {
            let new = without_noise(old * f64::from_bits(key));
            work.model.set_at(id, position, &new.to_string())?;
            let Some(field) = work.model.object(id).field_at(position) else { continue };
            for load in &loads {
                let unit = field.units.as_deref().unwrap_or_default();
                work.outcome.changed(work.model.object(*load), &field.label, unit, old, new);
            }
        }
    }
    Ok(())
}

/// The positions and values that make up a load's amount.
fn amounts(stated: Object<'_>) -> impl Iterator<Item = (usize, f64)> {
    let positions = (0..stated.value_count()).filter(move |at| AMOUNTS.has_field(stated, *at));
    let used = positions.filter(move |at| is_in_use(stated, *at));
    used.filter_map(move |at| Some((at, number(&stated.value(at)).filter(|it| *it > 0.0)?)))
}

/// What the wanted loads amount to in each room of the scope that has any.
pub struct Survey(pub HashMap<ObjectId, Amount>);

#[derive(Clone, Copy)]
pub struct Amount {
    /// In W or m3/s, in one such room.
    pub level: f64,
    pub floor_area_m2: f64,
    multiplier: f64,
}

impl Amount {
    /// Whether electric equipment so dense must be servers, cookers or machines.
    pub fn is_process(self) -> bool {
        self.floor_area_m2 > 0.0 && self.level > PROCESS_W_M2 * self.floor_area_m2
    }
}

impl Survey {
    pub fn new(model: &Document, scope: &Scope, is_wanted: Wanted) -> Self {
        let amount = |Room { object, multiplier, floor_area_m2, loads }| {
            let level = loads.iter().filter(|(load, _)| is_wanted(*load)).map(|it| it.1).sum();
            let counts = level > 0.0 && scope.reach(object.id) != Reach::Nothing;
            counts.then_some((object.id, Amount { level, floor_area_m2, multiplier }))
        };
        Self(Loads::new(model).rooms().into_iter().filter_map(amount).collect())
    }

    /// Of a space or a zone. An IDF's space is surveyed with its zone.
    pub fn of(&self, room: Object) -> Option<Amount> {
        self.0.get(&room.id).or_else(|| self.0.get(&room.target("zone_name")?.id)).copied()
    }

    pub fn total(&self) -> f64 {
        self.0.values().fold(0.0, |sum, it| sum + it.level * it.multiplier)
    }

    /// Records the power before, which this is, and after.
    pub fn report_power(&self, work: &mut Work, is_wanted: Wanted, what: &str) {
        let after = Self::new(work.model, &work.scope, is_wanted).total();
        let area: f64 = self.0.values().map(|it| it.floor_area_m2 * it.multiplier).sum();
        if area > 0.0 {
            work.outcome.overall(
                &format!("{what} density"),
                "W/m2",
                self.total() / area,
                after / area,
            );
        }
        work.outcome.overall(what, "W", self.total(), after);
    }
}

/// Turns the wanted loads' schedules down, but on design days. `change` gets a value, and whether
/// the room is empty then; one whose people never come, or that has none, never is.
pub fn control(
    work: &mut Work,
    is_wanted: Wanted,
    label: &str,
    change: &dyn Fn(f64, bool) -> f64,
) -> Result<(), Rejected> {
    const SCHEDULE: &str = "schedule_name";
    let rooms = occupancy::by_room(work.model, &spaces(work.model));
    let people_of = |room: Object| Some(rooms.get(&room.id).cloned().unwrap_or_default());
    let has_schedule = |load: Object| is_wanted(load) && schedule_of(load, SCHEDULE).is_some();
    let uses =
        claim(work, &has_schedule, &people_of, label)?.into_iter().filter_map(|(id, people)| {
            let load = work.model.object(id);
            Some(((schedule_of(load, SCHEDULE)?.id, people), field(load, SCHEDULE)?))
        });
    for ((id, people), users) in grouped(uses) {
        let Work { model, outcome, .. } = work;
        let presence = occupancy::calendar(model, &people, outcome)
            .map(|it| if it.range().1 > 0.0 { it } else { Calendar::constant(1.0) });
        let Some((old, presence)) = read(model.object(id), outcome).zip(presence) else { continue };
        let new = zipped(&old, &presence, |slot, day, present| match is_design_day(slot) {
            true => day.clone(),
            false => combined(day, present, |value, present| change(value, present == 0.0)),
        });
        if new == old {
            outcome.skip(model.object(id), "it is that low already");
            continue;
        }
        let [before, after] = [&old, &new].map(|calendar| mean(calendar) * HOURS_A_YEAR);
        for user in &users {
            outcome.changed(model.object(user.from), "Full-load hours", "h a year", before, after);
        }
        give(model, (id, &users), (&new, label), outcome)?;
    }
    Ok(())
}
