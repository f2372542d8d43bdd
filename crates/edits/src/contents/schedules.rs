//! Making and changing an OSM's rulesets.

use bem_arguments::{Effect, Group, given};
use bem_building::contents::{self, Day, Family, Profile, ScheduleKind, When};
use bem_document::{Document, Fields, Object, ObjectId, Rejected, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::materials::tenths;
use super::osm_only;
use super::schedule_details::{rule, schedule};
use crate::{Changed, Edit, Result, Tables};

const FOR_AN_IDF: &str = "add_object or update_object with Schedule:Compact";
const DERIVED_NOTE: &str = "Rules do not apply on design days, so those under derived_design_days \
    follow the other days and what the schedule drives. One given with set_schedule_profile stays.";
const DESIGN_DAY_NOTE: &str = "Rules do not apply on design days. One with no profile of its own \
    sizes equipment by the default day; set_schedule_profile gives it one.";

#[derive(Deserialize, JsonSchema)]
struct Values {
    /// Until each time, as {"08:00": 0, "24:00": 1}.
    profile: Option<Fields>,
    /// In place of profile: 24 values, the first for the hour after midnight.
    ///
    /// In short: Or 24 values.
    #[schemars(with = "Option<Vec<f64>>")]
    hourly_values: Option<Vec<Value>>,
}

impl Values {
    fn optional(self) -> Result<Option<Profile>> {
        let profile = self.profile.filter(|steps| !steps.is_empty());
        Ok(match (profile, self.hourly_values.filter(|values| !values.is_empty())) {
            (Some(_), Some(_)) => reject!("Give exactly one of profile and hourly_values."),
            (Some(steps), None) => Some(Profile::parse(&steps)?),
            (None, values) => values.map(|values| Profile::hourly(&values)).transpose()?,
        })
    }

    fn required(self) -> Result<Profile> {
        match self.optional()? {
            Some(profile) => Ok(profile),
            None => reject!(
                r#"profile or hourly_values is required. For one value all day, give {{"24:00": 1}}."#
            ),
        }
    }
}

/// With a note on how it sizes equipment.
fn described(ruleset: Object) -> Value {
    let mut reply = json!({ "schedule": schedule(ruleset) });
    let lacks = [Day::SummerDesign, Day::WinterDesign].iter().any(|day| day.own(ruleset).is_none());
    if !reply["schedule"]["derived_design_days"].is_null() {
        reply["note"] = DERIVED_NOTE.into();
    } else if lacks && reply["schedule"]["num_rules"] != 0 {
        reply["note"] = DESIGN_DAY_NOTE.into();
    }
    reply
}

/// `edit` gets the ruleset, and returns the rule that it made or changed, if any.
fn change(
    document: &mut Document,
    name: String,
    edit: impl FnOnce(&mut Document, ObjectId) -> Result<Option<ObjectId>, Rejected>,
) -> Changed {
    osm_only(document, FOR_AN_IDF)?;
    let found = Family::SCHEDULES.find(document, &name)?;
    if !found.is("OS:Schedule:Ruleset") {
        reject!(
            "{found} is no ruleset. update_object changes it, and create_schedule_ruleset makes one."
        );
    }
    // Setpoints that cross already must not block their own repair.
    let (id, was_sound) = (found.id, contents::check_thermostats_of(found).is_ok());
    let its_rule = edit(document, id)?;
    contents::derive_design_days(document, id)?;
    let object = document.object(id);
    if was_sound {
        contents::check_thermostats_of(object)?;
    }
    let mut reply = described(object);
    if let Some(its_rule) = its_rule {
        reply["rule"] = rule(document.object(its_rule));
    }
    Ok((format!("Changed {object}"), reply))
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, serde::Serialize)]
enum ScheduleType {
    #[default]
    Fractional,
    Temperature,
    OnOff,
    Activity,
}

/// Add a schedule to an OSM, with the values of its default day.
///
/// add_schedule_rule then gives other values to weekdays or seasons, and set_schedule_profile to
/// design days and holidays.
///
/// Topics: new profile, occupancy, operating hours, 9 to 5, am, pm, always on.
#[derive(Deserialize, JsonSchema)]
pub struct CreateScheduleRuleset {
    name: String,
    /// Fractional is from 0 to 1, Temperature in C, OnOff 0 or 1, and Activity in W per person.
    ///
    /// In short: Temperature is in C.
    #[serde(default)]
    schedule_type: ScheduleType,
    /// The value all day, unless profile or hourly_values is given.
    ///
    /// In short: All day.
    #[serde(default = "tenths::<10>")]
    default_value: f64,
    #[serde(flatten)]
    values: Values,
}

crate::register_edit!(CreateScheduleRuleset);

impl Edit for CreateScheduleRuleset {
    const NAME: &str = "create_schedule_ruleset";
    const GROUP: Group = Group::Schedules;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let profile = self.values.optional()?.unwrap_or(Profile::constant(self.default_value));
        let kind = match self.schedule_type {
            ScheduleType::Fractional => ScheduleKind::Fractional,
            ScheduleType::Temperature => ScheduleKind::Temperature,
            ScheduleType::OnOff => ScheduleKind::OnOff,
            ScheduleType::Activity => ScheduleKind::Activity,
        };
        osm_only(document, FOR_AN_IDF)?;
        let id = contents::add_schedule(document, &self.name, kind, &profile)?;
        contents::derive_design_days(document, id)?;
        let object = document.object(id);
        Ok((format!("Added {object}"), described(object)))
    }
}

/// Give an OSM's ruleset other values on some weekdays or dates.
///
/// Where rules overlap, the newest wins.
///
/// Topics: weekend, Saturday, Sunday, summer break, vacation, closed, season, exception, shutdown.
#[derive(Deserialize, JsonSchema)]
pub struct AddScheduleRule {
    schedule_name: String,
    /// weekdays, weekends, or days and ranges with commas, as "Mon-Thu, Sat". Without it, all.
    ///
    /// In short: As weekdays or "Mon-Thu, Sat".
    days: Option<String>,
    /// Month and day, as 06-21 or 21 June. Without it, 1 January.
    ///
    /// In short: As 06-21.
    start_date: Option<String>,
    /// The last day; it may lie before start_date, over New Year. Without it, 31 December.
    ///
    /// In short: Included.
    end_date: Option<String>,
    #[serde(default)]
    name: String,
    #[serde(flatten)]
    values: Values,
}

crate::register_edit!(AddScheduleRule);

impl Edit for AddScheduleRule {
    const NAME: &str = "add_schedule_rule";
    const GROUP: Group = Group::Schedules;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let profile = self.values.required()?;
        let [start, end] = [self.start_date, self.end_date].map(given);
        let days = [given(self.days).unwrap_or("all".into())];
        let when = When::parse(&days, start.as_deref(), end.as_deref())?;
        change(document, self.schedule_name, move |document, id| {
            contents::add_rule(document, id, &self.name, &when, &profile).map(Some)
        })
    }
}

/// Replace the values of one day of an OSM's ruleset: its default day, a design day, holidays, or
/// the day of one of its rules.
///
/// In short: Replace the values of one day of an OSM's schedule.
///
/// Topics: change hours, edit profile, holiday, design day.
#[derive(Deserialize, JsonSchema)]
pub struct SetScheduleProfile {
    schedule_name: String,
    /// default, summer_design_day, winter_design_day, holiday, or a rule's name. Without it,
    /// default.
    ///
    /// In short: default, summer_design_day, winter_design_day, holiday or a rule.
    day: Option<String>,
    #[serde(flatten)]
    values: Values,
}

crate::register_edit!(SetScheduleProfile);

impl Edit for SetScheduleProfile {
    const NAME: &str = "set_schedule_profile";
    const GROUP: Group = Group::Schedules;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let (profile, day) = (self.values.required()?, given(self.day).unwrap_or("default".into()));
        change(document, self.schedule_name, move |document, id| match Day::named(&day) {
            Some(day) => contents::set_day(document, id, day, &profile).map(|_| None),
            None => contents::set_rule_day(document, id, &day, &profile).map(Some),
        })
    }
}
