//! Writes a calendar as a `Schedule:Compact`, which holds any in one object.

use bem_building::contents::{Between, Calendar, Week, clock};
use bem_building::ownership::{Bond, bound_to};
use bem_document::{Document, ObjectId, Rejected};

use super::{LIMITS, distinct};
use crate::sharing::type_name;

const DAYS: [&str; 12] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Holiday",
    "SummerDesignDay",
    "WinterDesignDay",
    "CustomDay1",
    "CustomDay2",
];

pub(super) fn write(model: &mut Document, id: ObjectId, new: &Calendar) -> Result<(), Rejected> {
    let schedule = model.object(id);
    let parts = |object| bound_to(object, Bond::Shares);
    let weeks: Vec<_> = parts(schedule).collect();
    let days = weeks.iter().flat_map(|week| parts(*week));
    let former: Vec<_> = weeks.iter().copied().chain(days).map(|part| part.id).collect();

    let mut values = schedule.to_values();
    values.resize(schedule.position(LIMITS).unwrap_or(0) + 1, String::new());
    for ((month, day), week) in &new.0 {
        values.push(format!("Through: {month}/{day}"));
        values.extend(fields(week));
    }
    model.rewrite(id, &type_name(model, "Schedule:Compact"), values)?;
    for part in former {
        if model.get(part).is_some() && model.referrers(part).is_empty() {
            model.remove(part);
        }
    }
    Ok(())
}

fn fields(week: &Week) -> Vec<String> {
    let (mut groups, mut fields) = (distinct(week), Vec::new());
    // The commonest day comes last, as that of all the others.
    groups.sort_by_key(|(_, slots)| slots.len());
    let last = week.iter().all(Option::is_some).then(|| groups.len() - 1);
    for (number, (day, slots)) in groups.into_iter().enumerate() {
        let Some(day) = day else { continue };
        fields.push(match number {
            0 if last == Some(0) => "For: AllDays".into(),
            _ if last == Some(number) => "For: AllOtherDays".into(),
            _ => format!("For: {}", names(&slots)),
        });
        if day.between != Between::Steps {
            fields.push(format!("Interpolate: {}", day.between.word()));
        }
        for (end, value) in &day.steps {
            fields.extend([format!("Until: {}", clock(*end)), value.to_string()]);
        }
    }
    fields
}

fn names(slots: &[usize]) -> String {
    let has_weekdays = (1..=5).all(|slot| slots.contains(&slot));
    let single = slots.iter().filter(|slot| !has_weekdays || !(1..=5).contains(*slot));
    let words = has_weekdays.then_some("Weekdays").into_iter().chain(single.map(|it| DAYS[*it]));
    words.collect::<Vec<_>>().join(" ")
}
