//! Which days a run covers.

use bem_document::{Document, Error, Object, ObjectId};
use bem_weather::{Epw, MonthDay, WEEKDAYS, is_leap_year};

use crate::outputs::first_or_new;

const RUN_WEATHER: &str = "run_simulation_for_weather_file_run_periods";
/// The engine warns at the same distance.
const MAX_DEGREES_APART: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    AsSaved,
    /// One run period of one year.
    Annual,
    DesignDays,
}

/// Edits an IDF or epJSON. The engine's own flag for an annual run stretches the first run period
/// and still simulates the others, so it is not used.
pub fn set_period(
    model: &mut Document,
    period: Period,
    weather: Option<&Epw>,
) -> Result<(), Error> {
    let control = model.first("SimulationControl").map(|control| control.id);
    let run_periods: Vec<ObjectId> = model.of_type("RunPeriod").map(|period| period.id).collect();
    match (period, control) {
        (Period::AsSaved, _) => Ok(()),
        (Period::DesignDays, Some(control)) => {
            model.set(control, "run_simulation_for_sizing_periods", "Yes")?;
            model.set(control, RUN_WEATHER, "No")
        }
        (Period::DesignDays, None) => {
            run_periods.into_iter().for_each(|id| model.remove(id));
            Ok(())
        }
        (Period::Annual, _) => {
            control.map_or(Ok(()), |control| model.set(control, RUN_WEATHER, "Yes"))?;
            run_periods.into_iter().skip(1).for_each(|id| model.remove(id));
            let id = first_or_new(model, "RunPeriod")?;
            stretch_to_a_year(model, id, weather)
        }
    }
}

/// Keeps the period's holiday and daylight saving rules, and its calendar.
fn stretch_to_a_year(
    model: &mut Document,
    id: ObjectId,
    weather: Option<&Epw>,
) -> Result<(), Error> {
    let period = model.object(id);
    let first = weather.map_or(MonthDay::NEW_YEAR, |weather| weather.first_day);
    // Left to itself the engine picks a year of 365 days and skips the weather's 29 February.
    let leap_year =
        weather.and_then(|weather| weather.leap_year).filter(|&year| is_leap_year(year));
    let year = period_year(period, "begin_year")
        .or(leap_year.map(|year| year - u16::from(first > MonthDay::LEAP_DAY)));
    let shift = period_dates(period).map(|(start, _)| -(first.days_until(start) as isize));
    set_dates(model, id, (first, first.previous()), year, shift)
}

/// Gives the run period of an IDF or epJSON other dates, and keeps its calendar.
pub fn move_period(
    model: &mut Document,
    id: ObjectId,
    first: MonthDay,
    last: MonthDay,
) -> Result<(), Error> {
    let period = model.object(id);
    let shift =
        period_dates(period).map(|(start, _)| first.ordinal() as isize - start.ordinal() as isize);
    set_dates(model, id, (first, last), period_year(period, "begin_year"), shift)
}

/// `shift` is the number of days by which the period's beginning moves.
fn set_dates(
    model: &mut Document,
    id: ObjectId,
    (first, last): (MonthDay, MonthDay),
    year: Option<u16>,
    shift: Option<isize>,
) -> Result<(), Error> {
    let period = model.object(id);
    let weekday = match year {
        Some(_) => "",
        None => shift.and_then(|shift| weekday_after(shift, period)).unwrap_or(""),
    };
    let name = period.get("name").map_or("Annual".into(), String::from);
    let blank_or = |year: Option<u16>| year.map_or(String::new(), |year| year.to_string());
    let fields = [
        ("name", name),
        ("begin_month", first.month().to_string()),
        ("begin_day_of_month", first.day().to_string()),
        ("begin_year", blank_or(year)),
        ("end_month", last.month().to_string()),
        ("end_day_of_month", last.day().to_string()),
        ("end_year", blank_or(year.map(|year| year.saturating_add(u16::from(last < first))))),
        ("day_of_week_for_start_day", weekday.into()),
        ("number_of_times_runperiod_to_be_repeated", String::new()),
    ];
    // Version 8.9 repeats a period where later ones give it years.
    let known = period.object_type().map_or(&[][..], |known| &known.fields);
    let fields: Vec<_> =
        fields.into_iter().filter(|(key, _)| known.iter().any(|field| field.key == *key)).collect();
    fields.iter().try_for_each(|(key, value)| model.set(id, key, value))
}

/// The weekday so many days after a period's first.
fn weekday_after(days: isize, period: Object) -> Option<&'static str> {
    let stated = period.get("day_of_week_for_start_day")?;
    let stated = WEEKDAYS.iter().position(|day| day.eq_ignore_ascii_case(&stated))?;
    Some(WEEKDAYS[(stated as isize + days).rem_euclid(7) as usize])
}

pub fn period_year(period: Object, field: &str) -> Option<u16> {
    period.get(field)?.trim_end_matches(".0").parse().ok()
}

pub fn period_dates(period: Object) -> Option<(MonthDay, MonthDay)> {
    let date = |month, day| MonthDay::parse(&period.get(month)?, &period.get(day)?);
    Some((date("begin_month", "begin_day_of_month")?, date("end_month", "end_day_of_month")?))
}

/// The run periods that are simulated.
pub fn weather_periods(model: &Document) -> impl Iterator<Item = Object<'_>> {
    let switch = model.first("SimulationControl").and_then(|control| control.get(RUN_WEATHER));
    let on = !switch.is_some_and(|switch| switch.eq_ignore_ascii_case("no"));
    model.of_type("RunPeriod").filter(move |_| on)
}

/// Where the model and the weather disagree in a way that the engine passes over.
pub fn weather_notes(model: &Document, weather: &Epw) -> Vec<String> {
    let mut notes: Vec<String> =
        weather_periods(model).filter_map(|period| leap_day_note(period, weather)).collect();
    notes.dedup();
    notes.extend(location_note(model, weather));
    notes
}

fn leap_day_note(period: Object, weather: &Epw) -> Option<String> {
    let (first, last) = period_dates(period)?;
    let end_of_february = first.days_until(MonthDay::new(2, 28)?);
    if end_of_february >= first.days_until(last) {
        return None;
    }
    let year = period_year(period, "begin_year")
        .map(|year| year.saturating_add(u16::from(first > MonthDay::LEAP_DAY)));
    match (year.filter(|&year| is_leap_year(year)), weather.leap_year) {
        (Some(year), None) => Some(format!(
            "{year} is a leap year but the weather file has no 29 February, so that day was not simulated."
        )),
        (None, Some(year)) => Some(format!(
            "The weather file's 29 February was not simulated, because the run period is not in a \
             leap year. Set the model's year to {year} to include it."
        )),
        _ => None,
    }
}

fn location_note(model: &Document, weather: &Epw) -> Option<String> {
    let site =
        model.first("Site:Location").filter(|_| model.first("SizingPeriod:DesignDay").is_some())?;
    let apart = |field, degrees: f64| Some((site.get(field)?.parse::<f64>().ok()? - degrees).abs());
    let station = &weather.location;
    let apart = apart("latitude", station.latitude)?.max(apart("longitude", station.longitude)?);
    (apart > MAX_DEGREES_APART).then(|| {
        format!(
            "The weather is for {} but the model is at {site}. Equipment was sized on the model's \
             own design days, which may be for that other climate.",
            station.city
        )
    })
}
