//! Arithmetic on days and calendars.

use std::array;
use std::collections::BTreeSet;
use std::rc::Rc;

use bem_building::contents::{Between, Calendar, Course, Date, WEEKDAYS};
use bem_document::without_noise;

const MIDNIGHT: u32 = Course::MIDNIGHT;
/// A ramp that is cut or moved becomes steps of so many minutes.
const RAMP_STEP: usize = 10;
const DAYS_BEFORE_MONTH: [u16; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];

pub fn is_design_day(slot: usize) -> bool {
    [Calendar::SUMMER, Calendar::WINTER].contains(&slot)
}

pub fn mapped(day: &Course, change: impl Fn(f64) -> f64) -> Rc<Course> {
    Course::new(
        day.steps.iter().map(|(end, value)| (*end, without_noise(change(*value)))),
        day.between,
    )
}

/// The same day without ramps.
fn stepped(day: &Course) -> Rc<Course> {
    if day.between != Between::Ramps {
        return Rc::new(day.clone());
    }
    let starts = [(0, day.steps[0].1)].into_iter().chain(day.steps.iter().copied());
    let steps = starts.zip(&day.steps).flat_map(|((start, from), &(end, to))| {
        let ends = (start..end).step_by(RAMP_STEP).skip(1).chain([end]);
        let along = move |minute| f64::from(minute - start) / f64::from(end - start);
        ends.map(move |minute| (minute, without_noise(from + (to - from) * along(minute))))
    });
    Course::new(steps, Between::Steps)
}

/// Each time at which either day changes, with the values of both until then.
pub fn side_by_side(one: &Course, other: &Course) -> Vec<(u32, f64, f64)> {
    let (one, other) = (stepped(one), stepped(other));
    let until = |day: &Course, minute| day.steps[day.steps.partition_point(|it| it.0 < minute)].1;
    let ends = BTreeSet::from_iter(one.steps.iter().chain(&other.steps).map(|(end, _)| *end));
    ends.into_iter().map(|end| (end, until(&one, end), until(&other, end))).collect()
}

/// The first day, with each value changed by what the second has at that time.
pub fn combined(day: &Course, other: &Course, change: impl Fn(f64, f64) -> f64) -> Rc<Course> {
    let both = side_by_side(day, other);
    if both.iter().all(|(_, own, its)| change(*own, *its) == *own) {
        return Rc::new(day.clone());
    }
    let between = if day.between == Between::Ramps { Between::Steps } else { day.between };
    Course::new(
        both.into_iter().map(|(end, own, its)| (end, without_noise(change(own, its)))),
        between,
    )
}

/// So many minutes later. What passes midnight comes round to the morning.
pub fn rotated(day: &Course, minutes: i32) -> Rc<Course> {
    let (day, later) = (stepped(day), minutes.rem_euclid(MIDNIGHT as i32) as u32);
    let steps = || day.steps.iter().map(|(end, value)| (end + later, *value));
    let morning = steps().map(|(end, value)| (end.saturating_sub(MIDNIGHT), value));
    Course::new(morning.chain(steps()), day.between)
}

/// `change` gets each day that is there, with its place in the week.
pub fn each_day(
    calendar: &Calendar,
    change: impl Fn(usize, &Rc<Course>) -> Rc<Course>,
) -> Calendar {
    let week =
        |date| array::from_fn(|slot| Some(change(slot, calendar.week(date)[slot].as_ref()?)));
    Calendar::parted_at(calendar.ranges(), week)
}

/// The same, with the other calendar's day beside each.
pub fn zipped(
    calendar: &Calendar,
    other: &Calendar,
    change: impl Fn(usize, &Rc<Course>, &Course) -> Rc<Course>,
) -> Calendar {
    let zero = Course::constant(0.0);
    let week = |date| {
        let (own, its) = (calendar.week(date), other.week(date));
        array::from_fn(|at| Some(change(at, own[at].as_ref()?, its[at].as_ref().unwrap_or(&zero))))
    };
    Calendar::parted_at(calendar.ranges().chain(other.ranges()), week)
}

/// Each day that both have: the last date of its period, its place in the week, and the two.
pub fn pairs<'a>(
    one: &'a Calendar,
    other: &'a Calendar,
) -> impl Iterator<Item = (Date, usize, &'a Rc<Course>, &'a Rc<Course>)> {
    let dates = BTreeSet::from_iter(one.0.iter().chain(&other.0).map(|(last, _)| *last));
    dates.into_iter().flat_map(move |date| {
        let days = one.week(date).iter().zip(other.week(date)).enumerate();
        days.filter_map(move |(slot, (own, its))| Some((date, slot, own.as_ref()?, its.as_ref()?)))
    })
}

/// Over a year without holidays.
pub fn mean(calendar: &Calendar) -> f64 {
    let of_day = |day: &Rc<Course>| {
        let both = side_by_side(day, day);
        let starts = [0].into_iter().chain(both.iter().map(|it| it.0));
        let sum: f64 = starts.zip(&both).map(|(start, it)| f64::from(it.0 - start) * it.1).sum();
        sum / f64::from(MIDNIGHT)
    };
    let (mut sum, mut passed) = (0.0, 0);
    for ((month, day), week) in &calendar.0 {
        let reached = (DAYS_BEFORE_MONTH[usize::from(*month) - 1] + u16::from(*day)).max(passed);
        let weekly: f64 = week[..WEEKDAYS.len()].iter().flatten().map(of_day).sum();
        sum += weekly / 7.0 * f64::from(reached - passed);
        passed = reached;
    }
    sum / f64::from(passed)
}
