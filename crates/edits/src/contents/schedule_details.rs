//! Reading a schedule.

use bem_arguments::Group;
use bem_building::contents::{self, Day, Derivation, Family, Profile, WEEKDAYS, When, Year};
use bem_document::{Document, Object, without_noise};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{identity, name_of};
use crate::replies::{fitting, merged};
use crate::{Query, Result};

const REPLY_BYTES: usize = 9000;
const DAYS: [(Day, &str); 4] = [
    (Day::Default, "default_day"),
    (Day::SummerDesign, "summer_design_day"),
    (Day::WinterDesign, "winter_design_day"),
    (Day::Holiday, "holiday"),
];

/// All but its rules.
pub(super) fn schedule(object: Object) -> Value {
    let mut reply = identity(object);
    reply["type"] = object.type_name().replace(':', "_").into();
    reply["schedule_type_limits"] = name_of(object.target("schedule_type_limits_name"));
    if let Some(year) = Year::of(object) {
        let ((least, greatest), sum) = (year.range(), year.sum_over_hours());
        reply["minimum"] = least.into();
        reply["maximum"] = greatest.into();
        reply["annual_mean"] = json!(sum.map(|sum| without_noise(sum / year.hours())));
        if least >= 0.0 && greatest <= 1.0 {
            reply["full_load_hours"] = json!(sum.map(without_noise));
        }
    }
    if !object.is("OS:Schedule:Ruleset") {
        return reply;
    }
    for (day, key) in DAYS {
        reply[format!("{key}_schedule")] = name_of(day.of(object));
        reply[format!("{key}_profile")] =
            day.own(object).map_or("as the default day".into(), profile);
        if let Some(derivation) = Derivation::of(object, day) {
            reply["derived_design_days"][key] = derivation.words().into();
        }
    }
    reply["num_rules"] = contents::rules(object).len().into();
    reply
}

fn profile(day: Object) -> Value {
    let steps = Profile::of(day).to_json();
    match day.get("interpolate_to_timestep").filter(|how| !how.eq_ignore_ascii_case("No")) {
        Some(how) => merged(steps, json!({ "interpolation": how })),
        None => steps,
    }
}

pub(super) fn rule(object: Object) -> Value {
    let (when, day) = (When::of(object), object.target("day_schedule_name"));
    let date = |(month, day): (u8, u8)| format!("{month:02}-{day:02}");
    let mut reply = json!({ "name": object.name(), "day_schedule": name_of(day) });
    for (weekday, applies) in WEEKDAYS.iter().zip(when.weekdays) {
        reply[format!("apply_{weekday}")] = applies.into();
    }
    let (start, end) = match &when.dates {
        Some(dates) => {
            reply["specific_dates"] = dates.iter().copied().map(date).collect();
            (dates.iter().min().copied(), dates.iter().max().copied())
        }
        None => (Some(when.start), Some(when.end)),
    };
    let rest = json!({
        "start_date": start.map(date), "end_date": end.map(date), "profile": day.map(profile),
    });
    merged(reply, rest)
}

/// Give a schedule's values. Of an OSM's ruleset: the profile of each day as until-time and value,
/// its rules with the one that wins first, its range and its full-load hours. Of any other
/// schedule, also in an IDF: its fields.
///
/// In short: Give a schedule's values, days and rules.
///
/// Topics: when is it on, hours, weekdays, weekends, profile, occupancy, lights, operating times.
#[derive(Deserialize, JsonSchema)]
pub struct GetScheduleDetails {
    schedule_name: String,
    /// Pass over so many rules or values.
    #[serde(default)]
    offset: usize,
}

crate::register_query!(GetScheduleDetails);

impl Query for GetScheduleDetails {
    const NAME: &str = "get_schedule_details";
    const GROUP: Group = Group::Schedules;

    fn read(self, document: &Document) -> Result<Value> {
        let object = Family::SCHEDULES.find(document, &self.schedule_name)?;
        let mut reply = schedule(object);
        let (key, count, items): (_, _, Vec<_>) = if object.is("OS:Schedule:Ruleset") {
            let rules = contents::rules(object);
            ("rules", rules.len(), rules.into_iter().skip(self.offset).take(50).map(rule).collect())
        } else {
            reply["fields"] = object.fields(|field| !field.key.contains("limits")).into();
            let plain = |group: Value| match group.as_object().filter(|it| it.len() == 1) {
                Some(one) => one.values().next().cloned().unwrap_or_default(),
                None => group,
            };
            let groups = object.groups();
            ("values", groups.len(), groups.skip(self.offset).take(4500).map(plain).collect())
        };
        let shown = fitting(&items, REPLY_BYTES.saturating_sub(reply.to_string().len()));
        let next = self.offset.saturating_add(shown.len());
        reply[key] = shown.into();
        let more = (next < count)
            .then(|| json!({ "truncated": true, "total_available": count, "next_offset": next }));
        Ok(merged(json!({ "schedule": reply }), more.unwrap_or_default()))
    }
}
