//! Which columns hold values, and for which meters.

use bem_document::{clipped, reject};

use super::head::{Column, Content, Head, REGISTER_WORDS};
use super::hours::LAST_HOUR;
use super::rows::{Dialect, Row};
use super::times::Times;
use crate::building::Kind;
use crate::clock::{DAY, HOUR};
use crate::error::{Result, listed};
use crate::import::stamps;
use crate::import::targets::{Target, Targets};
use crate::import::units::{Measure, Unit};

const METER_WORDS: [&str; 12] = [
    "meter",
    "circuit",
    "channel",
    "direction",
    "flow",
    "register",
    "sensor",
    "point",
    "mpan",
    "nmi",
    "zähler",
    "medidor",
];
const NOT_READINGS: [&str; 17] = [
    "cost",
    "price",
    "charge",
    "rate",
    "tariff",
    "eur",
    "usd",
    "gbp",
    "days",
    "duration",
    "quality",
    "status",
    "account",
    "id",
    "number",
    "year",
    "multiplier",
];

pub struct Layout<'a> {
    pub dialect: Dialect,
    pub header_line: u64,
    pub width: usize,
    pub times: Times,
    /// The columns that name each row's meter, and its unit.
    pub meter: Option<usize>,
    pub unit: Option<usize>,
    pub values: Vec<Values<'a>>,
    /// The headings of the columns of numbers that are left out.
    pub ignored: Vec<String>,
}

pub struct Values<'a> {
    pub column: usize,
    pub heading: String,
    pub unit: Option<Unit>,
    /// `None` if each row names it.
    pub target: Option<Target<'a>>,
    /// Where a row is a day and each column a time of it, in seconds.
    pub time: Option<i64>,
}

impl<'a> Layout<'a> {
    pub fn of(head: Head, targets: &Targets<'a>) -> Result<Self> {
        let Some(times) = Times::find(&head) else {
            reject!(
                "No column of the file is mostly dates. Give each row a date such as 2026-03-02 08:00."
            );
        };
        let columns = &head.columns;
        let unit = columns
            .iter()
            .position(|it| it.content == Content::Text && it.says(&["unit", "uom", "einheit"]));
        let meter = meter_column(&head, targets, unit);
        let is_candidate = |at: &usize| {
            let it = &columns[*at];
            // A column may have no values yet in the first rows, or mostly wrong ones.
            let has_unit = Unit::in_heading(&it.heading).0.is_some();
            (it.content == Content::Number
                || it.content == Content::Empty && !it.heading.is_empty()
                || it.content == Content::Text && has_unit)
                && ![meter, unit].contains(&Some(*at))
                && !times.uses(*at)
        };
        let values = |column: usize| {
            let heading = match &columns[column].heading {
                heading if heading.is_empty() => (column + 1).to_string(),
                heading => heading.clone(),
            };
            let (unit, name) = Unit::in_heading(&heading);
            let target = match columns[column].heading.is_empty() {
                true => targets.in_map(&heading),
                false => targets.named(&heading).or_else(|| targets.named(name)),
            };
            let extra_hour = (heading == "25:00").then_some(LAST_HOUR * HOUR);
            let time = stamps::time(heading.as_bytes()).or(extra_hour);
            Values { column, unit, target, time, heading }
        };
        let all: Vec<_> = (0..columns.len()).filter(is_candidate).map(values).collect();
        let ignored: Vec<_> = all.iter().map(|it| (it.column, it.heading.clone())).collect();
        let values = match all.iter().filter(|it| it.time.is_some()).count() {
            12.. => by_time_of_day(all, meter.is_some(), targets)?,
            _ => chosen(all, columns, meter.is_some(), targets)?,
        };
        let is_left = |at: usize| {
            columns[at].content == Content::Number && values.iter().all(|it| it.column != at)
        };
        let ignored = ignored
            .into_iter()
            .filter(|(at, _)| is_left(*at))
            .map(|(_, heading)| heading)
            .collect();
        let Head { dialect, header_line, .. } = head;
        Ok(Self { dialect, header_line, width: columns.len(), times, meter, unit, values, ignored })
    }
}

/// The one whose cells are registered meters, or else whose heading says so.
fn meter_column(head: &Head, targets: &Targets, unit: Option<usize>) -> Option<usize> {
    let name = |row: &Row, at: usize| bem_document::text(row.cell(at)).into_owned();
    let score = |at: usize| {
        let column = &head.columns[at];
        let is_label = column.content == Content::Text
            || column.content == Content::Number
                && (column.says(&["id", "number", "no", "serial", "mpan", "nmi"]))
            || column.content == Content::Number
                && column.heading.eq_ignore_ascii_case("meter")
                && head.columns.len() > 2;
        let is_known = column.content == Content::Text
            && head.sample.iter().take(20).any(|row| targets.named(&name(row, at)).is_some());
        let varies = head.sample.iter().any(|row| row.cell(at) != head.sample[0].cell(at));
        let is_headed = is_label
            && column.says(&METER_WORDS)
            && !column.says(&["read", "type", "quality", "status"]);
        ((is_known || is_headed) && unit != Some(at)).then_some((
            is_known,
            varies,
            std::cmp::Reverse(at),
        ))
    };
    (0..head.columns.len()).filter_map(score).max().map(|(.., at)| at.0)
}

fn by_time_of_day<'a>(
    mut all: Vec<Values<'a>>,
    rows_name_meter: bool,
    targets: &Targets<'a>,
) -> Result<Vec<Values<'a>>> {
    if !rows_name_meter && targets.chosen.is_none() {
        reject!("The file does not name its meter. Give meter_id. {}", targets.choices());
    }
    all.retain(|it| it.time.is_some());
    for (place, values) in all.iter_mut().enumerate() {
        values.target = targets.chosen.filter(|_| !rows_name_meter);
        values.time = values.time.map(|time| if time == 0 && place > 0 { DAY } else { time });
    }
    Ok(all)
}

/// The columns that name a meter, and the one that holds the readings of the row's or the caller's.
fn chosen<'a>(
    all: Vec<Values<'a>>,
    columns: &[Column],
    rows_name_meter: bool,
    targets: &Targets<'a>,
) -> Result<Vec<Values<'a>>> {
    let headings = listed(all.iter().map(|it| &it.heading));
    let is_mapped = |it: &Values| {
        targets.in_map(&it.heading).or(targets.in_map(Unit::in_heading(&it.heading).1)).is_some()
    };
    if all.iter().any(is_mapped) {
        return Ok(all.into_iter().filter(is_mapped).collect());
    } else if let (Some((name, _)), false) = (targets.mapped.first(), rows_name_meter) {
        reject!(
            "The file has no column {:?} of meter_map. Its columns of numbers: {headings}.",
            clipped(name, 80)
        );
    }
    let (mut named, mut others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.target.is_some());
    let is_chosen = |it: &Values<'a>| it.target == targets.chosen;
    if targets.chosen.is_some() && !rows_name_meter {
        // A heading that happens to be a circuit's does not outweigh the caller.
        if named.iter().any(is_chosen) {
            named.retain(is_chosen);
            others.clear();
        }
        others.append(&mut named);
    } else if rows_name_meter && others.is_empty() {
        others.append(&mut named);
    } else if !rows_name_meter && !named.is_empty() {
        return one_for_each_meter(named);
    } else if !rows_name_meter {
        reject!(
            "The file names no registered meter. Give meter_id, or meter_map for its columns of numbers: {headings}. {}",
            targets.choices()
        );
    }
    let wants_temperature = targets.chosen.is_some_and(|it| it.meter.kind == Kind::Temperature);
    let rank = |it: &Values| match it.unit.map(|unit| unit.measure) {
        // As in `Night rate kWh`, without which a bill would be half there.
        Some(Measure::Energy(_))
            if !wants_temperature
                && columns[it.column].says(&["rate", "tariff", "charge"])
                && !columns[it.column].says(&["cost", "price", "eur", "usd", "gbp"]) =>
        {
            5
        }
        _ if columns[it.column].says(&NOT_READINGS) => 0,
        Some(Measure::Unusable) => 0,
        Some(Measure::Temperature(..)) => {
            if wants_temperature {
                5
            } else {
                0
            }
        }
        None if columns[it.column].content != Content::Number => 0,
        None if columns[it.column].says(&["temp"]) => {
            if wants_temperature {
                5
            } else {
                0
            }
        }
        _ if wants_temperature => 1,
        Some(Measure::Energy(_)) if columns[it.column].says(&REGISTER_WORDS) => 4,
        Some(Measure::Energy(_)) => 5,
        Some(Measure::Quantity(_) | Measure::Disputed) => 4,
        None if columns[it.column].says(&[
            "usage",
            "consumption",
            "value",
            "energy",
            "quantity",
        ]) =>
        {
            4
        }
        Some(Measure::Power(_)) => 3,
        None => 1,
    };
    let best = others.iter().map(rank).max().unwrap_or(0);
    others.retain(|it| rank(it) == best);
    match <[_; 1]>::try_from(others) {
        Ok([only]) => {
            named.insert(0, Values { target: targets.chosen.filter(|_| !rows_name_meter), ..only })
        }
        Err(none) if none.is_empty() => {
            reject!("The file has no column of numbers beside its dates. Check its separator.")
        }
        Err(several) => reject!(
            "More than one column could hold the readings: {}. Say which with meter_map, such as {{{:?}: \"main\"}}. If they add up to the use, send each to a meter of its own.",
            listed(several.iter().map(|it| &it.heading)),
            clipped(&several[0].heading, 80)
        ),
    }
    Ok(named)
}

fn one_for_each_meter(named: Vec<Values>) -> Result<Vec<Values>> {
    for (place, one) in named.iter().enumerate() {
        if let Some(other) = named[..place].iter().find(|other| other.target == one.target) {
            reject!(
                "The columns {:?} and {:?} name one meter. Say which to use with meter_map.",
                other.heading,
                one.heading
            );
        }
    }
    Ok(named)
}
