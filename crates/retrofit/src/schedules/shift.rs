//! Moves a schedule in time.

use bem_building::contents::{Calendar, Family, clock, schedule_of};
use bem_document::{Object, Rejected, reject};
use schemars::JsonSchema;
use serde::Deserialize;

use super::days::{each_day, rotated};
use super::{give, read, write};
use crate::sharing::field;
use crate::thermostats::{self, Guard};
use crate::{Category, Retrofit, Work, loads};

const LABEL: &str = "Shifted";
const LOAD_SCHEDULES: [&str; 3] =
    ["schedule_name", "number_of_people_schedule_name", "activity_level_schedule_name"];

/// Move each day of a schedule later or earlier.
///
/// With a scope, only its loads and thermostats move.
///
/// Topics: slide, delay, open, start hours earlier or later.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct ShiftScheduleTime {
    schedule_name: String,
    /// Negative for earlier.
    #[schemars(range(min = -24, max = 24))]
    shift_hours: f64,
}

impl Default for ShiftScheduleTime {
    fn default() -> Self {
        Self { schedule_name: String::new(), shift_hours: 1.0 }
    }
}

impl Retrofit for ShiftScheduleTime {
    const NAME: &str = "shift_schedule_time";
    const TITLE: &str = "Shift a schedule in time";
    const CATEGORY: Category = Category::Schedule;
    const SUBJECT: &str = "load or thermostat with that schedule";
    const IS_TOOL: bool = true;

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        if self.schedule_name.trim().is_empty() {
            reject!("schedule_name is required. Give the name of the schedule to move.");
        }
        let schedule = Family::SCHEDULES.find(work.model, &self.schedule_name)?;
        let (id, minutes) = (schedule.id, (self.shift_hours * 60.0).round() as i32);
        let Some(old) = read(schedule, &mut work.outcome) else { return Ok(()) };
        let new = each_day(&old, |_, day| rotated(day, minutes));
        if new == each_day(&old, |_, day| rotated(day, 0)) {
            work.outcome.skip(schedule, "the shift leaves each of its days as it is");
            return Ok(());
        }
        let mut users = Vec::new();
        let guard = Guard::new(work.model);
        if work.scope.is_whole() {
            write(work.model, id, &new, &mut work.outcome)?;
        } else {
            let has_it = |load: Object, key| schedule_of(load, key).is_some_and(|it| it.id == id);
            let is_wanted = |it: Object| LOAD_SCHEDULES.iter().any(|key| has_it(it, key));
            for (load, ()) in loads::claim(work, &is_wanted, &|_| Some(()), LABEL)? {
                let load = work.model.object(load);
                let keys = LOAD_SCHEDULES.iter().filter(|key| has_it(load, key));
                users.extend(keys.filter_map(|key| field(load, key)));
            }
            for (holder, ()) in thermostats::claim(work, &|_| Some(()), LABEL)? {
                let setpoints = thermostats::setpoints(work.model.object(holder));
                users.extend(setpoints.filter(|it| it.schedule == Some(id)).map(|it| it.user));
            }
            if users.is_empty() {
                return Ok(());
            }
            give(work.model, (id, &users), (&new, LABEL), &mut work.outcome)?;
        }
        guard.check(work.model)?;
        let what = "Time of a weekday's first change";
        let (before, after) = match first_change(&old) {
            Some(minute) => {
                (clock(minute), clock((minute as i32 + minutes).rem_euclid(24 * 60) as u32))
            }
            None => ("as given".into(), format!("{:+} h", self.shift_hours)),
        };
        work.outcome.changed(work.model.object(id), what, "", before, after);
        work.outcome.note(
            "Design days moved too. What passes midnight comes round to the same day's start.",
        );
        Ok(())
    }
}

/// On the first Monday that has one.
fn first_change(calendar: &Calendar) -> Option<u32> {
    let mondays = calendar.0.iter().filter_map(|(_, week)| week[1].as_ref());
    mondays.filter(|day| day.steps.len() > 1).map(|day| day.steps[0].0).next()
}
