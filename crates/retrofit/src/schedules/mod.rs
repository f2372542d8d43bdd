//! Changes schedules of any format.
//!
//! ```text
//! shift              the retrofit that moves one in time
//! occupancy          when rooms have people in them
//! ruleset, compact   write a calendar into an OSM's ruleset, or as a compact schedule
//! days               arithmetic on days and calendars
//! ```

mod compact;
pub mod days;
pub mod occupancy;
mod ruleset;
pub mod shift;

use bem_building::contents::Calendar;
use bem_building::patterns::{Patterns, says};
use bem_document::{Document, Object, ObjectId, Reference, Rejected};

use crate::sharing::{copy, own, point};
use crate::{Outcome, programs};

const LIMITS: &str = "schedule_type_limits_name";

/// `None`, with the reason in the outcome, if the model does not hold its values.
pub fn read(schedule: Object, outcome: &mut Outcome) -> Option<Calendar> {
    Calendar::of(schedule).map_err(|why| outcome.skip(schedule, &why.0)).ok()
}

/// Gives these users of a schedule new values: in the schedule if it is theirs alone, or else in a
/// copy whose name ends in `label`.
pub fn give(
    model: &mut Document,
    (schedule, users): (ObjectId, &[Reference]),
    (new, label): (&Calendar, &str),
    outcome: &mut Outcome,
) -> Result<(), Rejected> {
    // The SDK and its measures find these by name, and expect what the name says.
    let is_stock = model.object(schedule).name().is_some_and(|name| name.starts_with("Always O"));
    let id =
        if is_stock { copy(model, schedule, label)? } else { own(model, schedule, users, label)? };
    users.iter().try_for_each(|user| point(model, *user, id))?;
    for actuator in actuators(model.object(schedule)).into_iter().filter(|_| id != schedule) {
        if !programs::extend_to(model, actuator, id)? {
            outcome.warn(format!(
                "Outside code may override {}, and does not reach the copy that the changed objects \
                 now have.",
                model.object(schedule)
            ));
        }
    }
    write(model, id, new, outcome)
}

/// Changes a schedule for all its users. It keeps its name, though perhaps not its type.
pub fn write(
    model: &mut Document,
    id: ObjectId,
    new: &Calendar,
    outcome: &mut Outcome,
) -> Result<(), Rejected> {
    if model.object(id).target(LIMITS).is_some_and(|limits| !allows(limits, new)) {
        model.set(id, LIMITS, "")?;
    }
    let engines_type = match Patterns("Schedule:Ruleset Schedule:Constant").has(model.object(id))
        && model.format() == bem_document::Format::Osm
    {
        true => ruleset::write(model, id, new).map(|()| "Schedule:Year")?,
        false => compact::write(model, id, new).map(|()| "Schedule:Compact")?,
    };
    for actuator in actuators(model.object(id)) {
        model.set(actuator.from, "actuated_component_type", engines_type)?;
        outcome.warn(format!(
            "A program overrides {} at times, and its own values are unchanged.",
            model.object(id)
        ));
    }
    Ok(())
}

fn actuators(schedule: Object) -> Vec<Reference> {
    let mut all = programs::actuators(schedule);
    all.retain(|by| {
        says(schedule.document.object(by.from), "actuated_component_control_type", "Schedule Value")
    });
    all
}

fn allows(limits: Object, calendar: &Calendar) -> bool {
    let lower = limits.number("lower_limit_value").unwrap_or(f64::MIN);
    let upper = limits.number("upper_limit_value").unwrap_or(f64::MAX);
    let is_discrete = says(limits, "numeric_type", "Discrete");
    let days = calendar.0.iter().flat_map(|(_, week)| week).flatten();
    days.flat_map(|day| &day.steps)
        .all(|(_, it)| (lower..=upper).contains(it) && (!is_discrete || it.fract() == 0.0))
}

/// Each distinct item once, in the order first met, with the places that have it.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<(T, Vec<usize>)> {
    let mut groups = Vec::<(T, Vec<usize>)>::new();
    for (place, item) in items.into_iter().enumerate() {
        match groups.iter_mut().find(|(own, _)| *own == item) {
            Some((_, places)) => places.push(place),
            None => groups.push((item, vec![place])),
        }
    }
    groups
}
