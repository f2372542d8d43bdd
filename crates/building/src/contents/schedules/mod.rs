//! An OSM's schedules: a default day, days for sizing and holidays, and rules for all others.

mod calendar;
mod profile;
mod sizing;
mod timetable;
mod when;
mod year;

use bem_document::{Document, Object, ObjectId, Rejected, clipped, did_you_mean, reject};
use serde_json::{Value as Json, json};

pub use self::calendar::{Between, Calendar, Course, Week};
pub use self::profile::{Profile, clock};
pub(crate) use self::sizing::has_stale_design_days;
pub use self::sizing::{Derivation, derive_design_days, refresh_design_days};
pub use self::timetable::{Hours, Timetable};
pub use self::when::{Date, WEEKDAYS, When};
pub use self::year::{Year, has_leap_day, model_year};
use super::{name_after, part_name};
use crate::edit::{add, handle, set};
use crate::patterns::says;

const LIMITS: &str = "schedule_type_limits_name";
const RULE_DAY: (&str, &str) = ("day_schedule_name", "Day");

#[derive(Clone, Copy, PartialEq)]
pub enum ScheduleKind {
    Fractional,
    Temperature,
    OnOff,
    /// The heat that a person gives off, in W.
    Activity,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Day {
    Default,
    SummerDesign,
    WinterDesign,
    Holiday,
}

impl Day {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Default => ("default_day_schedule_name", "Default"),
            Self::SummerDesign => ("summer_design_day_schedule_name", "Summer Design Day"),
            Self::WinterDesign => ("winter_design_day_schedule_name", "Winter Design Day"),
            Self::Holiday => ("holiday_schedule_name", "Holiday"),
        }
    }

    /// From `default`, `summer_design_day`, `Summer Design`, `holidays` and their like.
    pub fn named(given: &str) -> Option<Self> {
        let letters: String =
            given.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        match &*letters {
            "default" | "defaultday" => Some(Self::Default),
            "summerdesign" | "summerdesignday" => Some(Self::SummerDesign),
            "winterdesign" | "winterdesignday" => Some(Self::WinterDesign),
            "holiday" | "holidays" => Some(Self::Holiday),
            _ => None,
        }
    }

    pub fn own(self, ruleset: Object<'_>) -> Option<Object<'_>> {
        ruleset.target(self.words().0)
    }

    /// The ruleset's own, or else its default day.
    pub fn of(self, ruleset: Object<'_>) -> Option<Object<'_>> {
        self.own(ruleset).or(Self::Default.own(ruleset))
    }
}

impl ScheduleKind {
    /// A name, the range, whether only whole numbers will do, and the unit type.
    fn limits(self) -> (&'static str, f64, Option<f64>, &'static str, &'static str) {
        match self {
            Self::Fractional => ("Fractional", 0.0, Some(1.0), "Continuous", "Dimensionless"),
            Self::Temperature => ("Temperature", -100.0, Some(200.0), "Continuous", "Temperature"),
            Self::OnOff => ("OnOff", 0.0, Some(1.0), "Discrete", "Availability"),
            Self::Activity => ("ActivityLevel", 0.0, None, "Continuous", "ActivityLevel"),
        }
    }

    /// The handle of the model's type limits of this kind, which are made if it has none.
    fn limits_in(self, model: &mut Document) -> Result<String, Rejected> {
        let (name, lower, upper, numeric, unit) = self.limits();
        let same = model.of_type("OS:ScheduleTypeLimits").find(|it| {
            (it.number("lower_limit_value"), it.number("upper_limit_value")) == (Some(lower), upper)
                && says(*it, "numeric_type", numeric)
                && says(*it, "unit_type", unit)
        });
        let fields = json!({
            "lower_limit_value": lower, "upper_limit_value": upper,
            "numeric_type": numeric, "unit_type": unit,
        });
        let id = match same.map(|same| same.id) {
            Some(id) => id,
            None => add(model, "OS:ScheduleTypeLimits", name, fields)?,
        };
        Ok(handle(model, id))
    }
}

pub fn add_schedule(
    model: &mut Document,
    name: &str,
    kind: ScheduleKind,
    default: &Profile,
) -> Result<ObjectId, Rejected> {
    let limits = kind.limits_in(model)?;
    let id = add(model, "OS:Schedule:Ruleset", name, json!({ LIMITS: limits }))?;
    let day = set_day(model, id, Day::Default, default)?;
    name_after(model, day, id, "Default")?;
    Ok(id)
}

/// The constant schedule of this name and value, which is made if the model has none.
pub fn constant_schedule(
    model: &mut Document,
    name: &str,
    kind: ScheduleKind,
    value: f64,
) -> Result<ObjectId, Rejected> {
    let is_it = |it: &Object| {
        it.number("value") == Some(value)
            && it.name().is_some_and(|own| own.starts_with(name))
            && check_use(*it, kind).is_ok()
    };
    if let Some(same) = model.of_type("OS:Schedule:Constant").find(is_it) {
        return Ok(same.id);
    }
    let limits = kind.limits_in(model)?;
    let id = add(model, "OS:Schedule:Constant", name, json!({ LIMITS: limits, "value": value }))?;
    check_values(model.object(id), &Profile::constant(value))?;
    Ok(id)
}

/// Returns the day's schedule.
pub fn set_day(
    model: &mut Document,
    ruleset: ObjectId,
    day: Day,
    profile: &Profile,
) -> Result<ObjectId, Rejected> {
    let id = write(model, ruleset, ruleset, day.words(), profile)?;
    sizing::unmark(model, id).map(|()| id)
}

/// Sets the day of the rule that has this name, and returns the rule.
pub fn set_rule_day(
    model: &mut Document,
    ruleset: ObjectId,
    name: &str,
    profile: &Profile,
) -> Result<ObjectId, Rejected> {
    let (object, name) = (model.object(ruleset), name.trim());
    let all = rules(object);
    let is_it = |rule: &&Object| rule.name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let Some(rule) = all.iter().find(is_it).map(|rule| rule.id) else {
        reject!(
            "The day {:?} was not found in {object}.{} Give default, summer_design_day, \
             winter_design_day, holiday or a rule's name. add_schedule_rule adds a rule.",
            clipped(name, 100),
            did_you_mean(name, all.iter().filter_map(|rule| rule.name()))
        );
    };
    write(model, ruleset, rule, RULE_DAY, profile)?;
    Ok(rule)
}

/// The new rule comes before all others, as in the SDK.
pub fn add_rule(
    model: &mut Document,
    ruleset: ObjectId,
    name: &str,
    when: &When,
    profile: &Profile,
) -> Result<ObjectId, Rejected> {
    if [when.start, when.end].contains(&(2, 29)) && !has_leap_day(model) {
        reject!("There is no 29 February in the model's year. Give 28 February or 1 March.");
    }
    let name = match name.trim() {
        "" => part_name(model.object(ruleset), "Rule 1"),
        name => name.into(),
    };
    let mut fields = when.fields();
    fields.insert("schedule_ruleset_name".into(), handle(model, ruleset).into());
    let id = add(model, "OS:Schedule:Rule", &name, fields.into())?;
    let day = write(model, ruleset, id, RULE_DAY, profile)?;
    name_after(model, day, id, RULE_DAY.1)?;
    Ok(id)
}

/// The first that covers a day decides it.
pub fn rules(ruleset: Object<'_>) -> Vec<Object<'_>> {
    let mut rules = ruleset.pointed_at_by("OS:Schedule:Rule", "schedule_ruleset_name");
    rules.sort_by_key(|rule| rule.number("rule_order").map(|order| order as i64));
    rules
}

/// Sets the day in a field of a ruleset or of its rule. A day that others use too is left to them.
fn write(
    model: &mut Document,
    ruleset: ObjectId,
    owner: ObjectId,
    (field, label): (&str, &str),
    profile: &Profile,
) -> Result<ObjectId, Rejected> {
    let (ruleset, holder) = (model.object(ruleset), model.object(owner));
    check_values(ruleset, profile)?;
    let limits = ruleset.target(LIMITS).map_or(Json::Null, |limits| limits.handle().into());
    let key = &model.schema().find("OS:Schedule:Day")?.group_key;
    let fields = json!({ LIMITS: limits, "interpolate_to_timestep": "No", key: profile.groups() });
    let own = holder.target(field).map(|own| own.id);
    let users = |day| {
        let all = model.referrers(day).into_iter();
        all.filter(|by| !model.object(by.from).is(sizing::PROPERTIES)).count()
    };
    if let Some(own) = own.filter(|own| users(*own) == 1) {
        return set(model, own, fields).map(|()| own);
    }
    let day = add(model, "OS:Schedule:Day", &part_name(holder, label), fields)?;
    set(model, owner, json!({ field: handle(model, day) }))?;
    Ok(day)
}

fn check_values(schedule: Object, profile: &Profile) -> Result<(), Rejected> {
    let Some(limits) = schedule.target(LIMITS) else { return Ok(()) };
    let lower = limits.number("lower_limit_value").unwrap_or(f64::NEG_INFINITY);
    let upper = limits.number("upper_limit_value").unwrap_or(f64::INFINITY);
    let is_discrete = says(limits, "numeric_type", "Discrete");
    let is_allowed =
        |value: &f64| (lower..=upper).contains(value) && (!is_discrete || value.fract() == 0.0);
    match profile.values().find(|value| !is_allowed(value)) {
        Some(value) => reject!(
            "{schedule} cannot hold {value}: {limits} allows {}numbers from {lower} to {upper}. \
             Give such a value, or use another schedule_type.",
            if is_discrete { "whole " } else { "" }
        ),
        None => Ok(()),
    }
}

/// Fails if a schedule is plainly of another kind, by its units or by its values.
pub fn check_use(schedule: Object, kind: ScheduleKind) -> Result<(), Rejected> {
    let (wanted, units): (_, &[_]) = match kind {
        ScheduleKind::Temperature => ("temperatures", &["Temperature"]),
        ScheduleKind::Activity => ("activity levels in W", &["ActivityLevel"]),
        _ => ("fractions from 0 to 1", &["Dimensionless", "Availability", "ControlMode"]),
    };
    let is_a_fraction = units.len() > 1;
    let advice = "create_schedule_ruleset makes such a schedule";
    if let Some(limits) = schedule.target(LIMITS) {
        // Limits that state no unit say little, unless they end at 1.
        let is_open = limits.get("unit_type").is_none()
            && limits.number("upper_limit_value").is_none_or(|upper| upper > 1.0);
        if !is_open && !units.iter().any(|unit| says(limits, "unit_type", unit)) {
            reject!("{schedule} has {limits}, and {wanted} are needed here. {advice}.");
        }
    }
    match Year::of(schedule).map(|year| year.range()) {
        Some((low, high)) if is_a_fraction != (low >= 0.0 && high <= 1.0) => {
            if is_a_fraction || schedule.target(LIMITS).is_none() {
                reject!(
                    "{schedule} goes from {low} to {high}, and {wanted} are needed here. {advice}."
                );
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
