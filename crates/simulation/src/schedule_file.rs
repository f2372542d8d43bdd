//! The data of `Schedule:File` objects.
//!
//! The engine takes `0,5` for 0, reads past the end of a short file and drops the rest of a long
//! one, all without failing. So each column is checked, and the engine gets a plain copy.

use bem_document::{Document, Format, ObjectId, text};

use crate::as_the_engines_read;

/// Messages read on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ScheduleError {
    #[error(
        "is read by {0}, whose column number, rows to skip or minutes per item is not a valid number. Correct that object"
    )]
    Fields(String),
    #[error(
        "has {cell:?} in column {column}, after {rows} rows of numbers. Put a plain number there"
    )]
    NotANumber { column: usize, rows: usize, cell: String },
    #[error(
        "has {found} numbers in column {column} below the {skipped} skipped rows, and {schedule} \
         needs {expected}: a year at {minutes} minutes per item. Correct the file, or that object's \
         column, rows to skip or minutes per item{}",
        above.as_ref().map_or(String::new(), |cell| format!(". The last cell passed over above them is {cell:?}"))
    )]
    Length {
        schedule: String,
        column: usize,
        skipped: usize,
        found: usize,
        expected: usize,
        minutes: usize,
        above: Option<String>,
    },
    #[error(
        "has rows such as {0:?}, which may be two columns or one with a decimal comma. For two, add \
         a header row; for one, set the schedule's Column Separator to Semicolon"
    )]
    CommaMayBeDecimal(String),
    #[error(
        "has numbers such as {0:?}, whose comma may mark thousands or decimals. Save it with points and no grouping"
    )]
    CommaMayGroup(String),
    #[error("is read in columns of different lengths. Give each length a file of its own")]
    UnequalColumns,
    #[error("cannot be read: {0}")]
    Csv(#[from] csv::Error),
    #[error("cannot be staged: the model {0}")]
    Model(#[from] bem_document::Error),
}

pub struct Tidied {
    pub bytes: Vec<u8>,
    /// Rows past the end of the year, which the engine would drop too.
    pub unused_rows: usize,
}

struct Column {
    id: ObjectId,
    /// From 1.
    number: usize,
    skipped: usize,
    minutes: usize,
    /// The numbers so far, a line each.
    values: String,
    rows: usize,
    /// Cells that are no numbers are allowed above and below the data: the last above, and the first
    /// after any number.
    above: Option<String>,
    interruption: Option<String>,
    /// A cell like `1,234`, while no other has shown that its comma is a decimal mark.
    grouped: Option<String>,
    has_decimal_comma: bool,
}

/// The file with only the columns that `schedules` read, which are pointed at their new places.
pub fn tidy_schedule_file(
    model: &mut Document,
    schedules: &[ObjectId],
    source: Vec<u8>,
) -> Result<Tidied, ScheduleError> {
    let mut columns =
        schedules.iter().map(|&id| Column::of(model, id)).collect::<Result<Vec<_>, _>>()?;
    let source = as_the_engines_read(source);
    let source = text(&source);
    let declared = model
        .object(schedules[0])
        .get("column_separator")
        .unwrap_or("comma".into())
        .to_ascii_lowercase();
    let only_the_first = columns.iter().all(|column| column.number == 1);
    let separator = separator(&source, &declared, only_the_first)?;

    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(source.as_bytes());
    let mut row = csv::StringRecord::new();
    while reader.read_record(&mut row)? {
        // The reader stands just past the row's line, which counts empty ones as the engine does.
        let ends_a_line = source.as_bytes()[reader.position().byte() as usize - 1] == b'\n';
        let line = reader.position().line() as usize - usize::from(ends_a_line);
        let cells: Vec<&str> = row
            .iter()
            .map(str::trim)
            .filter(|cell| separator != b' ' || !cell.is_empty())
            .collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            for column in columns.iter_mut().filter(|column| line > column.skipped) {
                column.read(cells.get(column.number - 1).unwrap_or(&""), separator)?;
            }
        }
    }

    let lengths =
        columns.iter().map(|column| column.length(model)).collect::<Result<Vec<_>, _>>()?;
    if lengths.iter().any(|&length| length != lengths[0]) {
        return Err(ScheduleError::UnequalColumns);
    }
    let mut values: Vec<_> = columns.iter().map(|column| column.values.lines()).collect();
    let mut bytes = Vec::new();
    for _ in 0..lengths[0] {
        values
            .iter_mut()
            .flat_map(Iterator::next)
            .for_each(|value| bytes.extend(value.bytes().chain([b','])));
        bytes.pop();
        bytes.push(b'\n');
    }
    for (place, column) in (1..).zip(&columns) {
        model.set(column.id, "column_number", &format!("{place}"))?;
        model.set(column.id, "rows_to_skip_at_top", "0")?;
        model.set(column.id, "column_separator", "Comma")?;
    }
    Ok(Tidied {
        bytes,
        unused_rows: columns.iter().map(|column| column.rows - lengths[0]).max().unwrap_or(0),
    })
}

/// What the data has, which after a trip through a spreadsheet is not always what the model says.
fn separator(source: &str, declared: &str, only_the_first: bool) -> Result<u8, ScheduleError> {
    let rows =
        || source.lines().map(str::trim).filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    let sample = rows().nth(rows().count() / 2).unwrap_or_default();
    let is_one_number = |line: &&str| {
        line.split_once(',').is_some_and(|(whole, rest)| {
            whole.parse::<i64>().is_ok() && rest.parse::<u64>().is_ok()
        })
    };
    let could_be_decimals = || {
        let mut with_commas =
            source.lines().map(str::trim).filter(|line| line.trim_matches(',').contains(','));
        with_commas
            .clone()
            .next()
            .filter(|_| only_the_first && with_commas.all(|line| is_one_number(&line)))
    };
    Ok(match declared {
        _ if sample.contains(';') => b';',
        _ if sample.contains('\t') => b'\t',
        "space" | "fixed" if sample.contains(' ') => b' ',
        "comma" => could_be_decimals()
            .map_or(Ok(b','), |row| Err(ScheduleError::CommaMayBeDecimal(row.into())))?,
        _ if could_be_decimals().is_some() || !sample.contains(',') => b';',
        _ => b',',
    })
}

impl Column {
    fn of(model: &Document, id: ObjectId) -> Result<Self, ScheduleError> {
        let schedule = model.object(id);
        let number = |field, default: usize, least| {
            let written =
                schedule.get(field).map_or(Some(default as f64), |text| text.parse().ok());
            let whole = written.filter(|number| number.fract() == 0.0 && *number >= least);
            whole
                .map(|number| number as usize)
                .ok_or_else(|| ScheduleError::Fields(schedule.to_string()))
        };
        Ok(Self {
            id,
            number: number("column_number", 1, 1.0)?,
            skipped: number("rows_to_skip_at_top", 0, 0.0)?,
            minutes: number("minutes_per_item", 60, 1.0)?,
            values: String::new(),
            rows: 0,
            above: None,
            interruption: None,
            grouped: None,
            has_decimal_comma: false,
        })
    }

    fn read(&mut self, cell: &str, separator: u8) -> Result<(), ScheduleError> {
        let plain = cell.strip_prefix('+').unwrap_or(cell).replace(',', ".");
        if !plain.parse::<f64>().is_ok_and(f64::is_finite) {
            let cell = cell.chars().take(40).collect();
            match self.rows {
                0 => self.above = Some(cell),
                _ => _ = self.interruption.get_or_insert(cell),
            }
            return Ok(());
        }
        if let Some(cell) = self.interruption.take() {
            return Err(ScheduleError::NotANumber { column: self.number, rows: self.rows, cell });
        }
        match cell.trim_start_matches('-').split_once(',') {
            Some((whole, rest))
                if separator != b';'
                    && whole.len() <= 3
                    && !whole.starts_with('0')
                    && rest.len() == 3 =>
            {
                self.grouped.get_or_insert_with(|| cell.into());
            }
            other => self.has_decimal_comma |= other.is_some(),
        }
        self.values.extend([&plain, "\n"]);
        self.rows += 1;
        Ok(())
    }

    /// How many of its rows are a year, with or without a leap day.
    fn length(&self, model: &Document) -> Result<usize, ScheduleError> {
        if let Some(cell) = self.grouped.clone().filter(|_| !self.has_decimal_comma) {
            return Err(ScheduleError::CommaMayGroup(cell));
        }
        let [year, leap_year] = [8760, 8784].map(|hours| hours * 60 / self.minutes);
        match self.rows {
            rows if rows == leap_year => Ok(leap_year),
            rows if (year..leap_year).contains(&rows) => Ok(year),
            found => {
                let Self { number: column, skipped, minutes, .. } = *self;
                Err(ScheduleError::Length {
                    schedule: model.object(self.id).to_string(),
                    column,
                    skipped,
                    found,
                    expected: year,
                    above: self.above.clone(),
                    minutes,
                })
            }
        }
    }
}

/// The schedules that read the file which this object names.
pub(crate) fn readers(model: &Document, id: ObjectId) -> Vec<ObjectId> {
    let object = model.object(id);
    match model.format() {
        Format::Osm => {
            let reads = |schedule: &bem_document::Object| {
                schedule.get("external_file_name") == Some(object.value(0))
            };
            model.of_type("OS:Schedule:File").filter(reads).map(|schedule| schedule.id).collect()
        }
        _ => Vec::from_iter(object.type_name().eq_ignore_ascii_case("Schedule:File").then_some(id)),
    }
}
