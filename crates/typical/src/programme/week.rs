//! Hourly profiles for the kinds of day, and the rulesets that are made of them.

use std::array::from_fn;

use bem_building::contents::{Day, Profile, ScheduleKind, When, add_rule, add_schedule, set_day};
use bem_document::{Document, ObjectId, Rejected, rounded};
use serde::Deserialize;

use super::Prototype;
use crate::BuildingType;
use crate::usage::Usage;

pub(crate) type Hours = [f64; 24];

/// A weekday, Saturday, Sunday or holiday, a weekday of the summer break, and the summer design day.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "Stated")]
pub(crate) struct Week([Hours; 5]);

/// `"8:0 18:1 24:0"` holds each value until its hour. Sunday is like Saturday unless it is stated,
/// and all others like a weekday.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stated {
    weekday: String,
    saturday: Option<String>,
    sunday: Option<String>,
    summer_break: Option<String>,
    sizing: Option<String>,
}

/// What a schedule is for, which decides its limits and its design days.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Heat that is not counted on in winter.
    Gain,
    Fraction,
    Setpoint,
    /// On throughout the design days.
    Operation,
}

impl TryFrom<Stated> for Week {
    type Error = String;

    fn try_from(stated: Stated) -> Result<Self, String> {
        let weekday = hours(&stated.weekday)?;
        let or = |own: Option<String>, other| own.map_or(Ok(other), |own| hours(&own));
        let saturday = or(stated.saturday, weekday)?;
        Ok(Self([
            weekday,
            saturday,
            or(stated.sunday, saturday)?,
            or(stated.summer_break, weekday)?,
            or(stated.sizing, weekday)?,
        ]))
    }
}

fn hours(steps: &str) -> Result<Hours, String> {
    let mut values = Vec::new();
    for step in steps.split(' ') {
        let read = |(hour, value): (&str, &str)| hour.parse().ok().zip(value.parse().ok());
        let step = step.split_once(':').and_then(read).filter(|(hour, _)| *hour > values.len());
        let (hour, value) = step.ok_or_else(|| format!("{steps:?} has a bad step"))?;
        values.resize(hour, value);
    }
    values.try_into().map_err(|_| format!("{steps:?} does not end at 24"))
}

impl Week {
    pub fn daily(day: Hours) -> Self {
        Self([day; 5])
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        self.map_days(|day| day.map(&change))
    }

    pub fn map_days(&self, change: impl Fn(&Hours) -> Hours) -> Self {
        Self(self.0.each_ref().map(change))
    }

    pub fn zip(&self, other: &Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self(from_fn(|day| from_fn(|hour| join(self.0[day][hour], other.0[day][hour]))))
    }

    /// Equipment is sized as if controls saved nothing.
    pub fn sized_as(mut self, other: &Self) -> Self {
        self.0[4] = other.0[4];
        self
    }

    pub fn peak(&self) -> f64 {
        self.0.iter().flatten().copied().fold(0.0, f64::max)
    }

    /// With one value throughout the design days.
    pub fn sized_at(self, value: f64) -> Self {
        let [weekday, saturday, sunday, on_break, _] = self.0;
        Self([weekday, saturday, sunday, on_break, [value; 24]])
    }

    pub fn is_constant(&self) -> bool {
        self.0.iter().flatten().all(|value| *value == self.0[0][0])
    }

    /// With ten holidays and no summer break.
    pub fn hours_a_year(&self) -> f64 {
        self.0.iter().zip([251.0, 52.0, 62.0]).map(|(day, n)| day.iter().sum::<f64>() * n).sum()
    }

    /// The ruleset of this name for a building type, which is made if the model has none. So a name
    /// must hold whatever the values depend on.
    pub fn schedule(
        &self,
        model: &mut Document,
        building_type: BuildingType,
        name: &str,
        purpose: Purpose,
    ) -> Result<ObjectId, Rejected> {
        let name = format!("{building_type} {}", title(name));
        if let Some(made) = model.named(&name).find(|it| it.is("OS:Schedule:Ruleset")) {
            return Ok(made.id);
        }
        let [weekday, saturday, sunday, on_break, sizing] = self.0;
        let (kind, summer, winter) = match purpose {
            Purpose::Gain => (ScheduleKind::Fractional, sizing, [0.0; 24]),
            Purpose::Fraction => (ScheduleKind::Fractional, sizing, sizing),
            Purpose::Setpoint => (ScheduleKind::Temperature, sizing, sizing),
            Purpose::Operation => (ScheduleKind::OnOff, [1.0; 24], [1.0; 24]),
        };
        let id = add_schedule(model, &name, kind, &profile(weekday)?)?;
        // The design days are stated even where they are weekdays, or they would be derived.
        set_day(model, id, Day::SummerDesign, &profile(summer)?)?;
        set_day(model, id, Day::WinterDesign, &profile(winter)?)?;
        if sunday != weekday {
            set_day(model, id, Day::Holiday, &profile(sunday)?)?;
        }
        let on = |days| When::parse(&[days], None, None);
        let mut rules = match saturday == sunday {
            true => vec![("Weekend", on("weekends")?, sunday)],
            false => {
                vec![("Saturday", on("saturday")?, saturday), ("Sunday", on("sunday")?, sunday)]
            }
        };
        if let Some([start, end]) = Prototype::of(building_type).summer_break {
            rules.push(("Summer Break", When { start, end, ..on("weekdays")? }, on_break));
        }
        for (label, when, day) in rules.into_iter().filter(|rule| rule.2 != weekday) {
            add_rule(model, id, &format!("{name} {label}"), &when, &profile(day)?)?;
        }
        Ok(id)
    }
}

fn profile(day: Hours) -> Result<Profile, Rejected> {
    Profile::steps(&from_fn::<_, 24, _>(|hour| ((hour + 1) as f64, rounded(day[hour], 4))))
}

/// `gym_people` gives `Gym People`.
pub(crate) fn title(name: &str) -> String {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    name.split(['_', ' ']).map(capital).collect::<Vec<_>>().join(" ")
}

impl Usage {
    /// The name and the values of its schedule for a subject, such as `people`.
    pub(crate) fn week(self, subject: &'static str) -> (&'static str, &'static Week) {
        let name = self.share.schedules.get(subject).copied().unwrap_or(subject);
        (name, &Prototype::of(self.building_type).schedules[name])
    }

    pub(crate) fn schedule(
        self,
        model: &mut Document,
        subject: &'static str,
        purpose: Purpose,
    ) -> Result<ObjectId, Rejected> {
        let (name, week) = self.week(subject);
        week.schedule(model, self.building_type, name, purpose)
    }
}
