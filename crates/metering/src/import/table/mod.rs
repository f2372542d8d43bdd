//! Separated text, in whatever shape a utility or a spreadsheet gave it.
//!
//! ```text
//! rows, head       the rows; the header and what each column holds
//! times, layout    the columns of times; those of values, and their meters
//! spelling         a first pass, for the order of dates and the decimal mark
//! survey, hours    a second, for each series' interval and the numbers of its hours
//! placing, series  the last: each value as a reading
//! ```

mod head;
mod hours;
mod layout;
mod placing;
mod rows;
mod series;
mod spelling;
mod survey;
mod times;

use bem_document::{clipped, reject, text};
use foldhash::HashMap;

use self::head::Head;
use self::layout::{Layout, Values};
use self::rows::Row;
use self::series::Series;
use self::spelling::Spelling;
use self::survey::Survey;
use self::times::Stated;
use super::sink::Sink;
use super::targets::{Target, Targets};
use super::{Input, Options, numbers};
use crate::clock::HOUR;
use crate::error::{Result, listed};

const MAX_SERIES: usize = 5000;
const MAX_NAME_BYTES: usize = 1000;

/// A series in the file.
struct Found<'a> {
    survey: Survey,
    /// Its place among the columns of values.
    column: usize,
    /// `None` if its meter is not registered.
    target: Option<Target<'a>>,
}

struct Table<'a> {
    layout: Layout<'a>,
    spelling: Spelling,
    /// Each series' place, by the name that its rows give it.
    named: HashMap<Vec<u8>, usize>,
}

pub fn read<'a>(
    input: &mut dyn Input,
    start: &[u8],
    options: &Options,
    targets: &Targets<'a>,
    sink: &mut Sink<'a>,
) -> Result<()> {
    let layout = Layout::of(Head::read(input, start)?, targets)?;
    let spelling = spelling::find(input, &layout, options)?;
    if !layout.ignored.is_empty() {
        sink.note(format!(
            "These columns were left out, as they name no meter: {}. meter_map sends a column to a meter.",
            listed(&layout.ignored)
        ));
    }
    let mut table = Table { layout, spelling, named: HashMap::default() };
    let (found, last_line) = table.survey(input, targets)?;
    let context = series::Context { layout: &table.layout, options, spelling, last_line };
    let prepared = |Found { mut survey, column, target }| {
        let values = &table.layout.values[column];
        target.map(|target| Series::new(target, values, &mut survey, &context, sink)).transpose()
    };
    let mut series = found.into_iter().map(prepared).collect::<Result<Vec<_>>>()?;
    table.store(input, &mut series, targets, sink)
}

impl<'a> Table<'a> {
    /// The place of the series to which a column's cell belongs. Those of columns come first.
    fn place(&self, row: &Row, column: usize) -> Option<usize> {
        match (&self.layout.values[column], self.layout.meter) {
            (Values { target: None, .. }, Some(meter)) => self.named.get(row.cell(meter)).copied(),
            (Values { time: Some(_), .. }, _) => Some(0),
            _ => Some(column),
        }
    }

    /// Gives each series, and the file's last line.
    fn survey(
        &mut self,
        input: &mut dyn Input,
        targets: &Targets<'a>,
    ) -> Result<(Vec<Found<'a>>, u64)> {
        let of_column = |(column, values): (usize, &Values<'a>)| Found {
            survey: Survey::default(),
            column,
            target: values.target,
        };
        let mut all: Vec<_> = self.layout.values.iter().enumerate().map(of_column).collect();
        let mut last_line = 0;
        rows::each(input, self.layout.dialect, &mut |row| {
            let stated = self.layout.times.read(row, self.spelling.order);
            let Some(stated) = stated.filter(|_| row.line > self.layout.header_line) else {
                return Ok(true);
            };
            last_line = row.line + 1;
            for column in 0..self.layout.values.len() {
                let place = match self.place(row, column) {
                    Some(place) => place,
                    None => self.name_series(row, column, &mut all, targets)?,
                };
                let values = &self.layout.values[column];
                let value =
                    numbers::read(numbers::split(row.cell(values.column)).0, self.spelling.decimal);
                all[place].survey.add(at_its_time(stated, values), value, row.line);
            }
            Ok(true)
        })?;
        // The utility's own number for its one meter.
        if let [only] = &mut all[self.layout.values.len()..] {
            only.target = targets.chosen.or(only.target);
        }
        Ok((all, last_line))
    }

    /// Gives the place for a name that has not come up yet. Two names may be of one meter.
    fn name_series(
        &mut self,
        row: &Row,
        column: usize,
        all: &mut Vec<Found<'a>>,
        targets: &Targets<'a>,
    ) -> Result<usize> {
        let name = self.layout.meter.map_or(&[][..], |meter| row.cell(meter));
        if self.named.len() == MAX_SERIES || name.len() > MAX_NAME_BYTES {
            reject!(
                "The file names more than {MAX_SERIES} meters, or one of over {MAX_NAME_BYTES} bytes, by line {}. Check which column is headed meter, or split the file.",
                row.line
            );
        }
        let target = targets.named(&text(name));
        let is_same = |it: &Found| it.column == column && target.is_some() && it.target == target;
        let place = all.iter().position(is_same).unwrap_or_else(|| {
            all.push(Found { survey: Survey::default(), column, target });
            all.len() - 1
        });
        self.named.insert(name.into(), place);
        Ok(place)
    }

    fn store(
        &self,
        input: &mut dyn Input,
        series: &mut [Option<Series<'a>>],
        targets: &Targets,
        sink: &mut Sink<'a>,
    ) -> Result<()> {
        let Layout { dialect, header_line, width, ref times, meter, ref values, .. } = self.layout;
        let mut header = None;
        rows::each(input, dialect, &mut |row| {
            let shown = || row.shown(dialect);
            if row.line <= header_line {
                header = Some(shown());
                return Ok(true);
            }
            let stated = times.read(row, self.spelling.order);
            if stated.is_none()
                && (is_summary(row)
                    || row.cells().all(numbers::is_missing)
                    || header == Some(shown()))
            {
                sink.note("Totals, comments and repeated headers were left out.".into());
                return Ok(true);
            }
            sink.report.rows_read += 1;
            let Some(stated) = stated.filter(|_| row.width() <= width) else {
                let reason = match stated {
                    Some(_) => {
                        "It has more cells than the header. A value with a comma in it needs quotes."
                    }
                    None => "Its date or time cannot be read.",
                };
                sink.invalid(row.line, || (reason.into(), shown()));
                return Ok(true);
            };
            let mut is_unknown = false;
            for (column, values) in values.iter().enumerate() {
                match self.place(row, column).and_then(|place| series[place].as_mut()) {
                    Some(series) => {
                        series.take(row, values, at_its_time(stated, values), &shown, sink)?
                    }
                    None => is_unknown = true,
                }
            }
            if is_unknown {
                sink.report.unknown_meters += 1;
                sink.invalid(row.line, || {
                    let name = clipped(&text(meter.map_or(&[][..], |meter| row.cell(meter))), 80);
                    (format!("The meter {name:?} is not registered."), shown())
                });
            }
            Ok(true)
        })?;
        series.iter().flatten().for_each(|series| series.finish(sink));
        if sink.report.unknown_meters > 0 {
            sink.note(format!(
                "Add unknown meters with register_building, or name them in meter_map. {}",
                targets.choices()
            ));
        }
        Ok(())
    }
}

fn at_its_time(stated: Stated, values: &Values) -> Stated {
    values.time.map_or(stated, |time| Stated {
        start: stated.start.at(time),
        end: None,
        hour: (time % HOUR == 0).then_some(time / HOUR),
    })
}

fn is_summary(row: &Row) -> bool {
    let first = row.cells().find(|cell| !cell.is_empty()).unwrap_or_default().to_ascii_lowercase();
    ["total", "sum", "subtotal", "grand total", "gesamt", "average", "#", "---", "```"]
        .iter()
        .any(|it| first.starts_with(it.as_bytes()))
}
