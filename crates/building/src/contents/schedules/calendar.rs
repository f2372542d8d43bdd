//! A schedule of any format, to the minute: periods of the year, each with a course for every kind
//! of day.

use std::array;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use bem_document::{Object, ObjectId, Rejected, clipped, number, reject};
use foldhash::HashMap;

use super::when::{Date, MONTHS, WEEKDAYS, When, date};
use super::{Day, Profile, rules};
use crate::patterns::bare_type;

/// The kinds of day that follow [`WEEKDAYS`], as the engine's lists name them.
const SPECIAL_DAYS: [&str; 5] = ["holiday", "summer", "winter", "customday1", "customday2"];
const ALL_YEAR: (Date, Date) = ((1, 1), (12, 31));

/// Each period's last date, and its week. They are in order, and the last ends the year.
#[derive(Clone, PartialEq)]
pub struct Calendar(pub Vec<(Date, Week)>);

/// From Sunday, and then a holiday, the summer and winter design days and two custom days. The
/// engine takes a day that is left out as 0.
pub type Week = [Option<Rc<Course>>; 12];
/// A first date, a last one and their week. The first that covers a date has it.
type Spans = Vec<((Date, Date), Week)>;

/// The values of one day.
#[derive(Clone, PartialEq)]
pub struct Course {
    /// Each value with the minute until which it holds. The minutes rise, and the last is midnight.
    pub steps: Vec<(u32, f64)>,
    pub between: Between,
}

/// What the engine makes of the times between those that are given.
#[derive(Clone, Copy, PartialEq)]
pub enum Between {
    Steps,
    /// The same, but a timestep that straddles a step gets its mean.
    Means,
    Ramps,
}

impl Between {
    fn named(words: &str) -> Self {
        match words.to_ascii_lowercase() {
            words if words.contains("linear") => Self::Ramps,
            words if words.contains("average") || words.contains("yes") => Self::Means,
            _ => Self::Steps,
        }
    }

    /// The choice of `interpolate_to_timestep`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Steps => "No",
            Self::Means => "Average",
            Self::Ramps => "Linear",
        }
    }
}

impl Course {
    pub const MIDNIGHT: u32 = 24 * 60;

    /// It is 0 after the last step. Steps of no length go, and equal ones in a row become one.
    pub fn new(given: impl IntoIterator<Item = (u32, f64)>, between: Between) -> Rc<Self> {
        let mut steps = Vec::<(u32, f64)>::new();
        for (end, value) in given.into_iter().chain([(Self::MIDNIGHT, 0.0)]) {
            let end = end.min(Self::MIDNIGHT);
            match steps.last_mut() {
                last if end <= last.as_ref().map_or(0, |last| last.0) => {}
                Some(last) if last.1 == value && between != Between::Ramps => last.0 = end,
                _ => steps.push((end, value)),
            }
        }
        Rc::new(Self { steps, between })
    }

    pub fn constant(value: f64) -> Rc<Self> {
        Self::new([(Self::MIDNIGHT, value)], Between::Steps)
    }

    /// That of a day's schedule, of any type.
    pub fn of(day: Object) -> Rc<Self> {
        let value = |at| number(&day.value(at)).unwrap_or(0.0);
        let between = Between::named(&day.get("interpolate_to_timestep").unwrap_or_default());
        match bare_type(day) {
            "Schedule:Day:Hourly" => Self::new((60..).step_by(60).zip((2..26).map(value)), between),
            "Schedule:Day:Interval" => {
                let step = |at| Some((minute_of(&day.value(at))?, value(at + 1)));
                Self::new(day.group_starts().filter_map(step), between)
            }
            "Schedule:Day:List" => {
                let minutes =
                    day.number("minutes_per_item").unwrap_or(60.0).clamp(1.0, 60.0) as u32;
                let ends = (1..=Self::MIDNIGHT).map(|item| item * minutes);
                let between = if between == Between::Ramps { Between::Means } else { between };
                Self::new(ends.zip(day.group_starts().map(value)), between)
            }
            _ => Self::new(Profile::of(day).ends(), between),
        }
    }
}

impl Calendar {
    pub const HOLIDAY: usize = 7;
    pub const SUMMER: usize = 8;
    pub const WINTER: usize = 9;

    /// Fails, saying why, on a schedule that is faulty or whose values are not in the model.
    pub fn of(schedule: Object) -> Result<Self, Rejected> {
        let spans = match bare_type(schedule) {
            "Schedule:Ruleset" => return of_ruleset(schedule),
            "Schedule:Constant" => {
                let value = schedule.number("value").or(schedule.number("hourly_value"));
                return Ok(Self::constant(value.unwrap_or(0.0)));
            }
            "Schedule:Compact" => of_compact(schedule)?,
            "Schedule:Year" => of_year(schedule)?,
            "Schedule:File" => reject!("its values are in a file"),
            "ExternalInterface:Schedule" => reject!("another program gives its values"),
            _ => reject!("it lists values by interval"),
        };
        let covering = |date: Date| {
            spans.iter().find(|((first, last), _)| match first <= last {
                true => (*first..=*last).contains(&date),
                false => date >= *first || date <= *last,
            })
        };
        let week = |date| {
            let span = covering(date).or(covering((2, 28)).filter(|_| date == (2, 29)));
            span.map(|(_, week)| week.clone()).unwrap_or_default()
        };
        Ok(Self::parted_at(spans.iter().map(|(dates, _)| *dates), week))
    }

    pub fn constant(value: f64) -> Self {
        let day = Course::constant(value);
        Self(vec![(ALL_YEAR.1, array::from_fn(|_| Some(day.clone())))])
    }

    /// Its weeks change only where one of these ranges of dates begins or ends.
    pub fn parted_at(
        ranges: impl Iterator<Item = (Date, Date)>,
        week: impl Fn(Date) -> Week,
    ) -> Self {
        let ends = ranges.flat_map(|(first, last)| [eve_of(first), last]).chain([ALL_YEAR.1]);
        let mut periods = Vec::<(Date, Week)>::new();
        for last in BTreeSet::from_iter(ends).range(ALL_YEAR.0..=ALL_YEAR.1) {
            match (periods.last_mut(), week(*last)) {
                (Some(earlier), week) if earlier.1 == week => earlier.0 = *last,
                (_, week) => periods.push((*last, week)),
            }
        }
        Self(periods)
    }

    pub fn week(&self, date: Date) -> &Week {
        &self.0[self.0.partition_point(|(last, _)| *last < date).min(self.0.len() - 1)].1
    }

    /// The least and the greatest value on the days of the week.
    pub fn range(&self) -> (f64, f64) {
        let days = self.0.iter().flat_map(|(_, week)| &week[..WEEKDAYS.len()]).flatten();
        let values = days.flat_map(|day| &day.steps).map(|(_, value)| *value);
        values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)))
    }

    /// The first and the last date of each period, in a leap year.
    pub fn ranges(&self) -> impl Iterator<Item = (Date, Date)> {
        let morrow = |(month, day): Date| match day < days_in(month) {
            true => (month, day + 1),
            false => (month + 1, 1),
        };
        let lasts = || self.0.iter().map(|(last, _)| *last);
        [ALL_YEAR.0].into_iter().chain(lasts().map(morrow)).zip(lasts())
    }
}

fn days_in(month: u8) -> u8 {
    MONTHS.get(usize::from(month).wrapping_sub(1)).map_or(0, |(_, days)| *days)
}

fn eve_of((month, day): Date) -> Date {
    let before = month.saturating_sub(1);
    if day > 1 { (month, day - 1) } else { (before, days_in(before)) }
}

/// `Until: 7:30` or `07:30`.
fn minute_of(time: &str) -> Option<u32> {
    let digits = time.trim_start_matches(|c: char| !c.is_ascii_digit());
    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "0"));
    let [hour, minute] = [hour, minute].map(|part| part.trim().parse::<u8>().ok().map(u32::from));
    Some(hour? * 60 + minute?)
}

fn of_ruleset(ruleset: Object) -> Result<Calendar, Rejected> {
    let Some(usual) = Day::Default.own(ruleset).map(Course::of) else {
        reject!("it has no default day");
    };
    let rule = |rule: Object| Some((When::of(rule), Course::of(rule.target("day_schedule_name")?)));
    let rules: Vec<_> = rules(ruleset).into_iter().filter_map(rule).collect();
    let named = [Day::Holiday, Day::SummerDesign, Day::WinterDesign].map(|day| day.own(ruleset));
    let custom = [1, 2].map(|number| ruleset.target(&format!("custom_day_{number}_schedule_name")));
    let special: Vec<_> = named.into_iter().chain(custom).map(|day| day.map(Course::of)).collect();
    let course = |date, slot: usize| match slot.checked_sub(WEEKDAYS.len()) {
        Some(number) => special[number].as_ref(),
        None => rules.iter().find(|(when, _)| when.covers(date, slot)).map(|(_, course)| course),
    };
    let ranges = rules.iter().flat_map(|(when, _)| match &when.dates {
        Some(dates) => dates.iter().map(|date| (*date, *date)).collect(),
        None => vec![(when.start, when.end)],
    });
    let week = |date| array::from_fn(|slot| Some(course(date, slot).unwrap_or(&usual).clone()));
    Ok(Calendar::parted_at(ranges, week))
}

/// Gives a day to those of a list such as `For: Weekdays SummerDesignDay` that have none yet.
fn assign(week: &mut Week, list: &str, day: &Rc<Course>) {
    let list = list.to_ascii_lowercase();
    for (slot, name) in WEEKDAYS.iter().chain(&SPECIAL_DAYS).enumerate() {
        let family = match slot {
            0 | 6 => "weekend",
            1..=5 => "weekday",
            _ => name,
        };
        if [name, family, "allday", "allotherday"].iter().any(|word| list.contains(word)) {
            week[slot].get_or_insert_with(|| day.clone());
        }
    }
}

fn of_compact(schedule: Object) -> Result<Spans, Rejected> {
    let (mut spans, mut list, mut between) = (Spans::new(), String::new(), Between::Steps);
    let (mut steps, mut until) = (Vec::new(), None);
    let fields = schedule.group_starts().map(|at| schedule.value(at).to_ascii_lowercase());
    // One more list ends the last day.
    for field in fields.filter(|field| !field.is_empty()).chain(["for".into()]) {
        if field.starts_with("through") || field.starts_with("for") {
            if let Some((_, week)) = spans.last_mut() {
                assign(week, &list, &Course::new(steps.drain(..), between));
            }
            (list, between) = (field.clone(), Between::Steps);
        }
        if let Some(last) = field.strip_prefix("through") {
            // The first period that covers a date has it, so each can begin at New Year.
            spans.push(((ALL_YEAR.0, date(last)?), Week::default()));
        } else if field.starts_with("interpolate") {
            between = Between::named(&field);
        } else if field.starts_with("until") {
            until = minute_of(&field);
        } else if let Some(step) = until.take().zip(number(&field)) {
            steps.push(step);
        } else if !field.starts_with("for") {
            reject!("its field {:?} is not understood", clipped(&field, 40));
        }
    }
    if spans.is_empty() {
        reject!("it has no field that begins with Through");
    }
    Ok(spans)
}

fn of_year(schedule: Object) -> Result<Spans, Rejected> {
    let mut weeks = HashMap::<ObjectId, Week>::default();
    let period = |at: usize| {
        let part = |offset| number(&schedule.value(at + offset)).unwrap_or(0.0) as u8;
        let (week_at, dates) = match schedule.is("OS:Schedule:Year") {
            true => (at + 2, (ALL_YEAR.0, (part(0), part(1)))),
            false => (at, ((part(1), part(2)), (part(3), part(4)))),
        };
        let week = linked(schedule, week_at)?;
        if let Entry::Vacant(place) = weeks.entry(week.id) {
            place.insert(of_week(week)?);
        }
        Ok((dates, weeks[&week.id].clone()))
    };
    schedule.group_starts().map(period).collect()
}

fn of_week(object: Object) -> Result<Week, Rejected> {
    let mut week = Week::default();
    for at in object.group_starts() {
        assign(&mut week, &object.value(at), &Course::of(linked(object, at + 1)?));
    }
    for (at, field) in object.object_type().iter().flat_map(|it| it.fields.iter().enumerate()) {
        if field.key.ends_with("day_name") && !object.value(at).is_empty() {
            assign(&mut week, &field.key, &Course::of(linked(object, at)?));
        }
    }
    Ok(week)
}

fn linked(holder: Object<'_>, position: usize) -> Result<Object<'_>, Rejected> {
    match holder.target_at(position) {
        Some(part) => Ok(part),
        None => reject!("its part {:?} is missing", clipped(&holder.value(position), 100)),
    }
}
