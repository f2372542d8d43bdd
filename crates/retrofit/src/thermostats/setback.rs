//! Relaxes setpoints while nobody is in.

use std::array;
use std::rc::Rc;

use bem_building::contents::{Between, Calendar, Course, When};
use bem_building::spaces;
use bem_document::{Object, ObjectId, Rejected, reject};
use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Mode, controlled_zones, reset};
use crate::loads::plugs::machine_rooms;
use crate::schedules::days::{combined, each_day, is_design_day, zipped};
use crate::schedules::occupancy;
use crate::{Category, Reach, Retrofit, Work};

/// A room that is cooled below this, in C, is cooled for its goods.
const COLD_STORE_C: f64 = 15.0;

/// Set thermostats back while zones are empty. A zone is empty when its people's schedules are at
/// 5 % or less, or outside the hours that you give. Deeper setbacks and design days stay as they are.
///
/// Topics: night setback, unoccupied, weekends.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct AddThermostatSetback {
    /// The heating setpoint while empty, in C.
    #[schemars(range(min = 4, max = 22))]
    heating_setback_c: f64,
    /// The cooling setpoint while empty, in C.
    #[schemars(range(min = 22, max = 40))]
    cooling_setback_c: f64,
    /// The usual setpoints return so many hours before people do.
    #[schemars(range(min = 0, max = 12))]
    recovery_hours: f64,
    /// With occupied_until_hour, it stands in place of the people's schedules.
    #[schemars(range(min = 0, max = 24))]
    occupied_from_hour: Option<f64>,
    /// The hour of the day at which people leave.
    #[schemars(range(min = 0, max = 24))]
    occupied_until_hour: Option<f64>,
    /// The days that have those hours, such as weekdays, Mon-Sat or all.
    occupied_days: String,
}

impl Default for AddThermostatSetback {
    fn default() -> Self {
        Self {
            heating_setback_c: 15.6,
            cooling_setback_c: 29.4,
            recovery_hours: 2.0,
            occupied_from_hour: None,
            occupied_until_hour: None,
            occupied_days: "weekdays".into(),
        }
    }
}

/// Whose presence counts: the schedules of some people, or none for the caller's hours.
type People = Vec<ObjectId>;

impl Retrofit for AddThermostatSetback {
    const NAME: &str = "add_thermostat_setback";
    const TITLE: &str = "Thermostat setback";
    const CATEGORY: Category = Category::Thermostat;
    const SUBJECT: &str = "thermostat";

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        let (mut by_zone, mut calendars) = (HashMap::default(), HashMap::default());
        let stated = self.stated_hours()?;
        let all = spaces(work.model);
        let (rooms, machines) =
            (occupancy::by_room(work.model, &all), machine_rooms(work.model, &all));
        let mut everyone: People = rooms.values().flatten().copied().collect();
        everyone.sort();
        everyone.dedup();
        let mut zones = Vec::from_iter(controlled_zones(work.model));
        zones.retain(|zone| work.scope.reach(*zone) != Reach::Nothing);
        zones.sort();
        for zone in zones {
            if work.scope.is_whole() && machines.contains(&zone) && !rooms.contains_key(&zone) {
                work.outcome.skip(
                    work.model.object(zone),
                    "it is conditioned for its machines (name it in zones to set it back)",
                );
                continue;
            }
            let people = match (&stated, rooms.get(&zone)) {
                (Some(_), _) => People::new(),
                (None, Some(own)) => own.clone(),
                (None, None) => {
                    work.outcome.note("Zones without people follow those of the whole building.");
                    everyone.clone()
                }
            };
            let presence = calendars.entry(people.clone()).or_insert_with(|| {
                let own = stated
                    .clone()
                    .or_else(|| occupancy::calendar(work.model, &people, &mut work.outcome));
                own.map(|own| each_day(&own, |_, day| self.with_recovery(day)))
            });
            match presence.as_ref().map(Calendar::range) {
                Some((0.0, 1.0)) => drop(by_zone.insert(zone, people)),
                Some((1.0, _)) => work.outcome.skip(work.model.object(zone), "it is never empty"),
                Some(_) => work.outcome.skip(work.model.object(zone), "no people say when it is used (give occupied_from_hour and occupied_until_hour)"),
                None => {}
            }
        }
        let change = |people: &People, mode, old: &Calendar| {
            let relaxed = |setpoint: f64, presence: f64| match mode {
                _ if presence > 0.0 => setpoint,
                Mode::Heating => setpoint.min(self.heating_setback_c),
                _ if setpoint < COLD_STORE_C => setpoint,
                _ => setpoint.max(self.cooling_setback_c),
            };
            let (Some(Some(presence)), false) = (calendars.get(people), mode == Mode::Either)
            else {
                return Err("it is one setpoint for heating and cooling");
            };
            let new = zipped(old, presence, |slot, day, present| match is_design_day(slot) {
                true => day.clone(),
                false => combined(day, present, relaxed),
            });
            if new == *old {
                Err("it is set back as far already, or keeps a store cold")
            } else {
                Ok(new)
            }
        };
        reset(work, &|zone: Object| by_zone.get(&zone.id).cloned(), "Setback", &change)?;
        work.outcome.note(
            "Equipment keeps its size and its hours. If unmet hours rise, give more recovery_hours.",
        );
        Ok(())
    }
}

impl AddThermostatSetback {
    fn stated_hours(&self) -> Result<Option<Calendar>, Rejected> {
        let minute = |hour: f64| (hour * 60.0).round() as u32;
        let (from, until) = match (self.occupied_from_hour, self.occupied_until_hour) {
            (None, None) => return Ok(None),
            (Some(from), Some(until)) if minute(from) != minute(until) => {
                (minute(from), minute(until))
            }
            _ => reject!(
                "Give both occupied_from_hour and occupied_until_hour, as two different hours."
            ),
        };
        let open = When::parse(&[&self.occupied_days], None, None)?.weekdays;
        let is_open = |slot: usize| open.get(slot).copied().unwrap_or(open == [true; 7]);
        let day = |slot: usize| {
            let (today, eve) =
                (is_open(slot), is_open(if slot < 7 { (slot + 6) % 7 } else { slot }));
            let [today, eve] = [today, eve].map(|it| f64::from(u8::from(it)));
            let steps = match from < until {
                true => [(from, 0.0), (until, today), (Course::MIDNIGHT, 0.0)],
                // A night shift ends on the next day.
                false => [(until, eve), (from, 0.0), (Course::MIDNIGHT, today)],
            };
            Some(Course::new(steps, Between::Steps))
        };
        Ok(Some(Calendar(vec![((12, 31), array::from_fn(day))])))
    }

    /// Each stay begins earlier, though not before midnight.
    fn with_recovery(&self, day: &Course) -> Rc<Course> {
        let early = (self.recovery_hours * 60.0).round() as u32;
        let steps = day.steps.iter().map(|&(end, presence)| {
            match presence == 0.0 && end < Course::MIDNIGHT {
                true => (end.saturating_sub(early), presence),
                false => (end, presence),
            }
        });
        Course::new(steps, Between::Steps)
    }
}
