//! When rooms have people in them.

use bem_building::Space;
use bem_building::contents::{Calendar, place_of, schedule_of, space_type};
use bem_building::patterns::Patterns;
use bem_document::{Document, ObjectId};
use foldhash::HashMap;

use super::days::{combined, zipped};
use crate::Outcome;
use crate::sharing::members;

/// With no more than this share of its people, a room counts as empty: cleaners and guards remain.
pub const VACANT_UP_TO: f64 = 0.05;

/// The schedules of the people in each space and zone that has any, in order.
pub fn by_room(model: &Document, spaces: &[Space]) -> HashMap<ObjectId, Vec<ObjectId>> {
    let mut by_place = HashMap::<_, Vec<_>>::default();
    for people in Patterns("People").objects(model) {
        let schedule = schedule_of(people, "number_of_people_schedule_name").map(|it| it.id);
        for place in place_of(people).into_iter().flat_map(members) {
            by_place.entry(place.id).or_default().extend(schedule);
        }
    }
    let mut rooms = HashMap::<_, Vec<_>>::default();
    for &Space { object, zone, .. } in spaces {
        let its_type = object.is("OS:Space").then(|| space_type(object)).flatten();
        let holders = [Some(object), its_type, zone].into_iter().flatten();
        for schedules in holders.filter_map(|holder| by_place.get(&holder.id)) {
            for room in zone.into_iter().chain([object]) {
                rooms.entry(room.id).or_default().extend(schedules);
            }
        }
    }
    for schedules in rooms.values_mut() {
        schedules.sort();
        schedules.dedup();
    }
    rooms
}

/// 1 while any of these schedules has people, and otherwise 0. `None` if one cannot be read.
pub fn calendar(
    model: &Document,
    schedules: &[ObjectId],
    outcome: &mut Outcome,
) -> Option<Calendar> {
    let either = |any: f64, share: f64| if share > VACANT_UP_TO { 1.0 } else { any };
    schedules.iter().try_fold(Calendar::constant(0.0), |any, id| {
        let people = super::read(model.object(*id), outcome)?;
        Some(zipped(&any, &people, |_, any, day| combined(any, day, either)))
    })
}
