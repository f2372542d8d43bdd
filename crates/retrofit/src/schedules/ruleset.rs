//! Writes a calendar into an OSM's ruleset. It keeps its rules wherever they can hold the new days.

use std::array;
use std::rc::Rc;

use bem_building::contents::{
    Calendar, Course, Day, Derivation, Profile, WEEKDAYS, When, add_rule, has_leap_day, rules,
    set_day,
};
use bem_building::delete;
use bem_document::{Document, ObjectId, Rejected};

use super::days::pairs;
use super::{LIMITS, distinct};
use crate::sharing::{field, make, name_after, own, point};

const DEFAULT_DAY: &str = "default_day_schedule_name";
const RULE_DAY: &str = "day_schedule_name";
/// In the order in which they follow the days of the week.
const SPECIAL_DAYS: [(&str, &str, Option<Day>); 5] = [
    ("holiday_schedule_name", "Holiday", None),
    ("summer_design_day_schedule_name", "Summer Design Day", Some(Day::SummerDesign)),
    ("winter_design_day_schedule_name", "Winter Design Day", Some(Day::WinterDesign)),
    ("custom_day_1_schedule_name", "Custom Day 1", None),
    ("custom_day_2_schedule_name", "Custom Day 2", None),
];

type Changes = Vec<(Rc<Course>, Rc<Course>)>;

pub(super) fn write(model: &mut Document, id: ObjectId, new: &Calendar) -> Result<(), Rejected> {
    let old = Calendar::of(model.object(id))?;
    let (old_week, new_week) = (&old.0[0].1, &new.0[0].1);
    if model.object(id).is("OS:Schedule:Constant") {
        let values = model.object(id).values().take(3).map(String::from).collect();
        model.rewrite(id, "OS:Schedule:Ruleset", values)?;
        let usual = old_week[0].clone().unwrap_or_else(|| Course::constant(0.0));
        put(model, id, (id, DEFAULT_DAY, "Default"), &usual)?;
    }
    let is_derived =
        SPECIAL_DAYS.map(|it| it.2.filter(|day| Derivation::of(model.object(id), *day).is_some()));
    match day_for_day(&old, new) {
        Some(changes) => change_days(model, id, &changes)?,
        None => replace_rules(model, id, new)?,
    }
    for (number, (key, label, _)) in SPECIAL_DAYS.into_iter().enumerate() {
        let slot = WEEKDAYS.len() + number;
        let Some(wanted) = &new_week[slot] else { continue };
        let ruleset = model.object(id);
        let now = ruleset.target(key).or(ruleset.target(DEFAULT_DAY)).map(Course::of);
        match is_derived[number] {
            // A derived day follows the others. One that is to stay must be derived no longer.
            Some(day) if old_week[slot] == new_week[slot] => {
                set_day(model, id, day, &profile(wanted)?)?;
            }
            None if now.as_ref() != Some(wanted) => put(model, id, (id, key, label), wanted)?,
            _ => {}
        }
    }
    Ok(())
}

/// What each day becomes, unless days that were alike now differ.
fn day_for_day(old: &Calendar, new: &Calendar) -> Option<Changes> {
    let mut changes = Changes::new();
    for (_, slot, before, after) in pairs(old, new) {
        match changes.iter().find(|(known, _)| known == before) {
            Some((_, other)) if other != after && slot < WEEKDAYS.len() => return None,
            // A default day that rules hide all year is still that of holidays.
            None if slot <= Calendar::HOLIDAY => changes.push((before.clone(), after.clone())),
            _ => {}
        }
    }
    Some(changes)
}

fn change_days(model: &mut Document, id: ObjectId, changes: &Changes) -> Result<(), Rejected> {
    let all = rules(model.object(id)).into_iter().map(|rule| (rule.id, RULE_DAY, "Day"));
    for place in all.chain([(id, DEFAULT_DAY, "Default")]).collect::<Vec<_>>() {
        let now = model.object(place.0).target(place.1).map(Course::of);
        let change = changes.iter().find(|(old, new)| Some(old) == now.as_ref() && old != new);
        change.map(|(_, new)| put(model, id, place, new)).transpose()?;
    }
    Ok(())
}

fn replace_rules(model: &mut Document, id: ObjectId, new: &Calendar) -> Result<(), Rejected> {
    let former: Vec<_> = rules(model.object(id)).iter().map(|rule| rule.id).collect();
    delete(model, &former, true)?;
    let Some(usual) = &new.0[0].1[1] else { return Ok(()) };
    put(model, id, (id, DEFAULT_DAY, "Default"), usual)?;
    let is_leap = has_leap_day(model);
    for ((start, end), (_, week)) in new.ranges().zip(&new.0) {
        let real = |date, instead| if date == (2, 29) && !is_leap { instead } else { date };
        let (start, end) = (real(start, (3, 1)), real(end, (2, 28)));
        for (day, slots) in distinct(&week[..WEEKDAYS.len()]) {
            let Some(day) = day.as_ref().filter(|day| *day != usual && start <= end) else {
                continue;
            };
            let when = When {
                weekdays: array::from_fn(|it| slots.contains(&it)),
                start,
                end,
                dates: None,
            };
            let rule = add_rule(model, id, "", &when, &profile(day)?)?;
            put(model, id, (rule, RULE_DAY, "Day"), day)?;
        }
    }
    Ok(())
}

fn profile(day: &Course) -> Result<Profile, Rejected> {
    let steps = day.steps.iter().map(|(end, value)| (f64::from(*end) / 60.0, *value));
    Profile::steps(&steps.collect::<Vec<_>>())
}

/// Sets the day in a field of the ruleset or of its rule.
fn put(
    model: &mut Document,
    ruleset: ObjectId,
    (owner, key, label): (ObjectId, &str, &str),
    course: &Course,
) -> Result<(), Rejected> {
    let holder = model.object(owner);
    let Some(user) = field(holder, key) else { return Ok(()) };
    let day = match holder.target(key) {
        Some(day) => own(model, day.id, &[user], label)?,
        None => make(model, "Schedule:Day", &name_after(holder, label), serde_json::json!({}))?,
    };
    let limits = model.object(ruleset).get(LIMITS).unwrap_or_default().into();
    let mut values: Vec<_> = model.object(day).values().take(2).map(String::from).collect();
    values.extend([limits, course.between.word().into()]);
    for (end, value) in &course.steps {
        values.extend([(end / 60).to_string(), (end % 60).to_string(), value.to_string()]);
    }
    model.set_all(day, values)?;
    point(model, user, day)
}
