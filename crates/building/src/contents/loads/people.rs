//! Whose people are in which room.

use bem_document::{Document, Object, ObjectId};
use foldhash::HashMap;

use super::{members, place_of};
use crate::defaults::{schedule, space_type};
use crate::patterns::Patterns;

/// The schedules of the people in each of these spaces and in its zone, if it has any, in order.
pub fn people_schedules<'a>(
    model: &'a Document,
    spaces_and_zones: impl IntoIterator<Item = (Object<'a>, Option<Object<'a>>)>,
) -> HashMap<ObjectId, Vec<ObjectId>> {
    let mut by_place = HashMap::<_, Vec<_>>::default();
    for people in Patterns("People").objects(model) {
        let schedule = schedule(people, "number_of_people_schedule_name").map(|it| it.id);
        for place in place_of(people).into_iter().flat_map(members) {
            by_place.entry(place.id).or_default().extend(schedule);
        }
    }
    let mut rooms = HashMap::<_, Vec<_>>::default();
    for (object, zone) in spaces_and_zones {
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
