//! The view of a model's schedules.

use bem_building::contents::{Family, Hours, Timetable};
use bem_document::{Document, Object, Rejected, reject};
use bem_results::units::tidy;
use jiff::civil::{Date, Weekday};
use serde_json::{Value, json};

use crate::chart::{Axis, Chart, HeatMap, Line, Plot, Stroke, midnight, range};
use crate::colours::{self, Colour};
use crate::drawing::Drawing;
use crate::geometry::building_name;
use crate::listed::ScheduleFiles;
use crate::view::{Block, Figure, Section, Shown, Table, View};
use crate::words::counted;

/// So many schedules are described in a reply.
const LISTED: usize = 20;
/// A page with all schedules holds so many.
const DRAWN: usize = 1000;

/// One schedule or all. The facts have the first `max_values` hours of each that they list.
pub fn schedules(
    model: &Document,
    files: &ScheduleFiles,
    name: Option<&str>,
    year: i16,
    max_values: usize,
) -> Result<Shown, Rejected> {
    let mut all: Vec<_> = match name {
        Some(name) => vec![Family::SCHEDULES.find(model, name)?],
        None => {
            Family::SCHEDULES.objects(model).filter(|it| !it.is("Schedule:Day:Interval")).collect()
        }
    };
    all.sort_by_key(|schedule| schedule.name());
    let Ok(new_year) = Date::new(year, 1, 1) else { reject!("There is no year {year}.") };
    let (mut options, mut listed, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    // The picture is of the one that changes most often, as a constant shows nothing.
    let (mut pictured, mut most_changes) = (0, 0);
    for &schedule in all.iter().take(DRAWN) {
        let title = schedule.name().unwrap_or_default().into_owned();
        let timetable = match files.timetable(schedule, year) {
            Ok(timetable) => timetable,
            Err(why) if name.is_some() => reject!(
                "{schedule} cannot be drawn: {why}. Request the output Schedule Value, run the model and call plot_results."
            ),
            Err(why) => {
                skipped.push(vec![title, why.to_string()]);
                continue;
            }
        };
        let values = timetable.dates.as_flattened();
        let (low, high) = range(values.iter().copied()).unwrap_or_default();
        let (sum, unit) = (values.iter().sum::<f64>(), unit(schedule));
        let mean = sum / values.len() as f64;
        if listed.len() < LISTED {
            listed.push(json!({
                "name": title, "objectType": schedule.type_name(), "typeLimits": limits(schedule),
                "minimum": tidy(low), "maximum": tidy(high), "mean": tidy(mean),
                "values": values.iter().take(max_values).copied().map(tidy).collect::<Vec<_>>(),
            }));
        }
        let changes = values.windows(2).filter(|pair| pair[0] != pair[1]).count();
        if changes > most_changes {
            (pictured, most_changes) = (options.len(), changes);
        }
        let figures = [("Lowest", low), ("Mean", mean), ("Highest", high)];
        let mut figures = Vec::from(figures.map(|(label, value)| Figure::new(label, value, unit)));
        if low >= 0.0 && high <= 1.0 {
            figures.push(Figure::new("Full-load hours", sum, "h"));
        }
        let charts = charts(&title, unit, &timetable, new_year).map(Block::Chart);
        let blocks = [Block::Figures(figures)].into_iter().chain(charts).collect();
        options.push(Section::new(title, blocks));
    }

    let picture = options.get(pictured).map(|option| {
        Drawing::of_charts(option.blocks.iter().filter_map(|block| match block {
            Block::Chart(chart) => Some(chart),
            _ => None,
        }))
    });
    let mut facts = json!({
        "year": year,
        "startDayOfWeek": new_year.weekday().to_monday_zero_offset(),
        "hours_in_year": new_year.days_in_year() * 24,
        "pictured": options.get(pictured).map(|option| &option.title),
        "total_available": all.len(),
        "skipped": skipped.iter().take(LISTED).map(|row| row.join(": ")).collect::<Vec<_>>(),
        "schedules": listed,
    });
    if options.len() > LISTED {
        facts["truncated"] = true.into();
    }
    let subtitle = format!("{} in {year}", counted(options.len(), "schedule"));
    let mut blocks = match options.is_empty() {
        true => vec![Block::Warning("This model has no schedule that can be drawn.".into())],
        false => vec![Block::Choice {
            label: "Schedule".into(),
            options,
            chosen: pictured,
            has_search: false,
        }],
    };
    if all.len() > DRAWN {
        blocks.push(Block::Warning(format!("These are the first {DRAWN} of {}.", all.len())));
    }
    if !skipped.is_empty() {
        blocks.push(Block::Table(Table::new("Not drawn", &["Schedule", "Why"], skipped)));
    }
    let title = format!("Schedules of {}", building_name(model));
    Ok(Shown { view: View::new(title, subtitle, blocks), picture, facts })
}

fn limits(schedule: Object) -> Option<Value> {
    let limits = schedule.target("schedule_type_limits_name")?;
    let word = |field| limits.get_or_default(field).unwrap_or_default();
    Some(json!({
        "name": limits.name(), "lower": limits.number("lower_limit_value"),
        "upper": limits.number("upper_limit_value"),
        "numericType": word("numeric_type"), "unitType": word("unit_type"),
    }))
}

fn unit(schedule: Object) -> &'static str {
    let stated = schedule.target("schedule_type_limits_name").and_then(|it| it.get("unit_type"));
    match &*stated.unwrap_or_default().to_ascii_lowercase() {
        "temperature" => "°C",
        "deltatemperature" => "K",
        "activitylevel" => "W per person",
        "capacity" | "power" => "W",
        "velocity" => "m/s",
        "percent" => "%",
        _ => "",
    }
}

fn charts(name: &str, unit: &str, timetable: &Timetable, new_year: Date) -> [Chart; 2] {
    let quantity = crate::words::with_unit("Value", unit);
    let dates = timetable.dates.iter().map(|day| day.map(|value| value as f32).into());
    let map = HeatMap::new(midnight(new_year), dates);
    let mean = |wanted: fn(Weekday) -> bool| mean_day(timetable, new_year, wanted);
    let [holiday, summer, winter] = timetable.special;
    let days = [
        ("Weekdays", colours::BLUE, mean(is_weekday)),
        ("Saturday", colours::ORANGE, mean(|day| day == Weekday::Saturday)),
        ("Sunday", colours::GREEN, mean(|day| day == Weekday::Sunday)),
        ("Holiday", colours::PINK, holiday),
        ("Summer design day", colours::RED, summer),
        ("Winter design day", colours::SKY, winter),
    ];
    let note = "Hourly means. The calendar has no holidays and no daylight saving.";
    let year = Chart {
        title: name.into(),
        note: note.into(),
        quantity: quantity.clone(),
        plot: Plot::HeatMap(map),
    };
    let plot = Plot::Lines { axis: Axis::HourOfDay, lines: profiles(days) };
    let note = "Days of the week are averaged over the year.".into();
    [year, Chart { title: "Typical days".into(), note, quantity, plot }]
}

pub(crate) fn is_weekday(day: Weekday) -> bool {
    ![Weekday::Saturday, Weekday::Sunday].contains(&day)
}

pub(crate) fn mean_day(year: &Timetable, new_year: Date, wanted: fn(Weekday) -> bool) -> Hours {
    let dates = year.dates.iter().zip(new_year.weekday().cycle_forward());
    let days: Vec<_> = dates.filter(|(_, day)| wanted(*day)).map(|it| it.0).collect();
    std::array::from_fn(|hour| days.iter().map(|day| day[hour]).sum::<f64>() / days.len() as f64)
}

/// Equal days share a line, as one would hide the others.
pub(crate) fn profiles(
    days: impl IntoIterator<Item = (impl Into<String>, Colour, Hours)>,
) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (name, colour, hours) in days.into_iter().filter(|(.., hours)| !hours[0].is_nan()) {
        let name: String = name.into();
        let y: Vec<_> = hours.iter().chain(hours.last()).map(|value| *value as f32).collect();
        match lines.iter_mut().find(|line| line.y == y) {
            Some(same) => same.name = format!("{}, {name}", same.name),
            None => {
                let x = (0..=24).map(f64::from).collect();
                lines.push(Line { name, colour, stroke: Stroke::Steps, x, y });
            }
        }
    }
    lines
}
