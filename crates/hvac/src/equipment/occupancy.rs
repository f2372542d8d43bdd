//! The hours when fans run and dampers are open: whenever anyone is in.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use bem_building::contents::{
    Day, Profile, ScheduleKind, Timetable, When, add_rule, add_schedule, model_year,
    people_schedules, set_day,
};
use bem_document::{Document, Object, ObjectId, Rejected};
use foldhash::HashMap;
use jiff::civil::Date;

use super::Made;
use crate::topology::Builder;

const NAME: &str = "Occupied Hours";

/// A bit for each hour, from midnight.
type Hours = u32;
const ALL_DAY: Hours = (1 << 24) - 1;

#[derive(Hash, PartialEq, Eq)]
struct Calendar {
    year: i16,
    dates: Vec<Hours>,
    holiday: Hours,
}

/// Dates over which each weekday, from Sunday, has the same hours.
struct Season {
    first: Date,
    last: Date,
    week: [Option<Hours>; 7],
}

impl Calendar {
    /// `None` if nobody is ever in, or a schedule's values are not in the model.
    fn of(model: &Document, schedules: &[ObjectId]) -> Option<Self> {
        let bits =
            |day: &[f64; 24]| (0..24).filter(|at| day[*at] > 0.0).map(|at| 1 << at).sum::<Hours>();
        let mut all = Self { year: model_year(model), dates: Vec::new(), holiday: 0 };
        for schedule in schedules {
            let own = Timetable::of(model.object(*schedule), all.year).ok()?;
            all.dates.resize(own.dates.len(), 0);
            all.dates.iter_mut().zip(&own.dates).for_each(|(sum, day)| *sum |= bits(day));
            all.holiday |= bits(&own.special[0]);
        }
        all.dates.iter().any(|day| *day != 0).then_some(all)
    }

    fn seasons(&self) -> Vec<Season> {
        let mut seasons = Vec::<Season>::new();
        let dates = jiff::civil::date(self.year, 1, 1).series(jiff::Span::new().days(1));
        for (date, &hours) in dates.zip(&self.dates) {
            let weekday = date.weekday().to_sunday_zero_offset() as usize;
            if seasons.last().is_none_or(|it| it.week[weekday].is_some_and(|own| own != hours)) {
                seasons.push(Season { first: date, last: date, week: [None; 7] });
            }
            let season = seasons.last_mut().expect("one was just added");
            (season.last, season.week[weekday]) = (date, Some(hours));
        }
        seasons
    }

    fn write(&self, model: &mut Document, name: &str) -> Made {
        let count = |hours: &&Hours| self.dates.iter().filter(|it| it == hours).count();
        let seasons = self.seasons();
        let kinds = seasons.iter().flat_map(|season| season.week.iter().flatten());
        let usual = kinds.max_by_key(count).copied().unwrap_or(ALL_DAY);
        let id = add_schedule(model, name, ScheduleKind::OnOff, &profile(usual)?)?;
        for day in [Day::SummerDesign, Day::WinterDesign] {
            set_day(model, id, day, &Profile::constant(1.0))?;
        }
        set_day(model, id, Day::Holiday, &profile(self.holiday)?)?;
        let mut number = 0;
        for Season { first, last, week } in seasons {
            let [start, end] = [first, last].map(|date| (date.month() as u8, date.day() as u8));
            for (at, hours) in week.iter().enumerate() {
                if let Some(own) = hours.filter(|own| *own != usual && !week[..at].contains(hours))
                {
                    number += 1;
                    let when =
                        When { weekdays: week.map(|it| it == *hours), start, end, dates: None };
                    add_rule(model, id, &format!("{name} Rule {number}"), &when, &profile(own)?)?;
                }
            }
        }
        Ok(id)
    }
}

fn profile(hours: Hours) -> Result<Profile, Rejected> {
    let is_on = |hour: u32| hours >> hour & 1;
    let ends = (0..24).filter(|hour| *hour == 23 || is_on(*hour) != is_on(hour + 1));
    Profile::steps(&ends.map(|hour| ((hour + 1).into(), is_on(hour).into())).collect::<Vec<_>>())
}

pub struct Occupancy {
    /// The schedules of the people in each zone and its spaces.
    by_room: HashMap<ObjectId, Vec<ObjectId>>,
    /// The schedules made for earlier systems.
    earlier: HashMap<Calendar, ObjectId>,
}

impl Occupancy {
    pub fn new(model: &Document) -> Self {
        let with_zone = |space| Some((space, Some(Object::target(space, "thermal_zone_name")?)));
        let by_room = people_schedules(model, model.of_type("OS:Space").filter_map(with_zone));
        let all = model.of_type("OS:Schedule:Ruleset");
        let ours = all.filter(|it| it.name().is_some_and(|name| name.starts_with(NAME)));
        let earlier = ours.filter_map(|it| Some((Calendar::of(model, &[it.id])?, it.id))).collect();
        Self { by_room, earlier }
    }

    /// An on/off schedule that is on in each hour when anyone is in these zones, and on design days.
    /// Zones with no people keep the building's hours. Where those are not known it is always on.
    pub fn schedule(&self, b: &mut Builder, zones: &[ObjectId]) -> Made {
        let own: BTreeSet<_> =
            zones.iter().filter_map(|it| self.by_room.get(it)).flatten().copied().collect();
        b.shared(&format!("occupied {own:?}"), |b| {
            let schedules = if own.is_empty() {
                self.by_room.values().flatten().copied().collect()
            } else {
                own.clone()
            };
            let known = Calendar::of(b.model, &Vec::from_iter(schedules));
            let Some(hours) = known.filter(|it| it.dates.iter().any(|day| *day != ALL_DAY)) else {
                return b.always_on();
            };
            if let Some(same) = self.earlier.get(&hours).filter(|id| b.model.get(**id).is_some()) {
                return Ok(*same);
            }
            // Rooms with different people often keep the same hours.
            let mut key = DefaultHasher::new();
            hours.hash(&mut key);
            b.shared(&format!("hours {}", key.finish()), |b| hours.write(b.model, NAME))
        })
    }
}

/// How many hours a year a schedule is above zero, if its values are in the model.
pub fn hours_on(schedule: Object) -> Option<u32> {
    let hours = Calendar::of(schedule.document, &[schedule.id])?;
    Some(hours.dates.iter().map(|day| day.count_ones()).sum())
}
