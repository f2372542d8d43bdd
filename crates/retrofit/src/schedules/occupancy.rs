//! When rooms have people in them.

use bem_building::Space;
use bem_building::contents::{Calendar, people_schedules};
use bem_document::{Document, ObjectId};
use foldhash::HashMap;

use super::days::{combined, zipped};
use crate::Outcome;

/// With no more than this share of its people, a room counts as empty: cleaners and guards remain.
pub const VACANT_UP_TO: f64 = 0.05;

/// The schedules of the people in each space and zone that has any, in order.
pub fn by_room<'a>(model: &'a Document, spaces: &[Space<'a>]) -> HashMap<ObjectId, Vec<ObjectId>> {
    people_schedules(model, spaces.iter().map(|space| (space.object, space.zone)))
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
