//! The data of `Schedule:File` objects.
//!
//! The engine takes `0,5` for 0, reads past the end of a short file and drops the rest of a long
//! one, all without failing. So each column is checked, and the engine gets a plain copy.

use std::collections::BTreeMap;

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
         a header row such as a,b; for one, set the schedule's Column Separator to Semicolon"
    )]
    CommaMayBeDecimal(String),
    #[error(
        "has numbers such as {0:?}, whose mark may be for thousands or for decimals. Save it with decimal points and no grouping"
    )]
    MayBeGrouped(String),
    #[error(
        "is read by schedules that differ in their rows to skip or in their length. Give each kind a file of its own"
    )]
    UnequalColumns,
    #[error("has far fewer columns than its schedules read. Check that it is the right file")]
    TooFewColumns,
    #[error("cannot be read: {0}")]
    Csv(#[from] csv::Error),
    #[error("cannot be staged: the model {0}")]
    Model(#[from] bem_document::Error),
}

pub struct Tidied {
    pub bytes: Vec<u8>,
    /// It has one row past the end of the year, which the engine would drop too.
    pub has_spare_row: bool,
}

#[derive(Default)]
struct Column {
    schedules: Vec<ObjectId>,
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
    /// For the comma and the point: a cell like `1,234`, and whether another, like `0,5`, has shown
    /// that the mark is a decimal one.
    marks: [(Option<String>, bool); 2],
}

struct Dialect {
    separator: u8,
    /// Which of the comma and the point could be grouping thousands.
    may_group: [bool; 2],
}

/// The file with only the columns that `schedules` read, which are pointed at their new places.
pub fn tidy_schedule_file(
    model: &mut Document,
    schedules: &[ObjectId],
    source: Vec<u8>,
) -> Result<Tidied, ScheduleError> {
    let mut columns = columns(model, schedules)?;
    let source = as_the_engines_read(source);
    let source = text(&source);
    if columns.len() * source.lines().count() > 2 * source.len() {
        return Err(ScheduleError::TooFewColumns);
    }
    let declared = model.object(schedules[0]).get("column_separator").unwrap_or("comma".into());
    let only_the_first = columns.iter().all(|column| column.number == 1);
    let dialect = Dialect::of(&source, &declared.to_ascii_lowercase(), only_the_first)?;

    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader
        .delimiter(dialect.separator)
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
            .filter(|cell| dialect.separator != b' ' || !cell.is_empty())
            .collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            for column in columns.iter_mut().filter(|column| line > column.skipped) {
                column.read(cells.get(column.number - 1).unwrap_or(&""))?;
            }
        }
    }

    let lengths = columns
        .iter()
        .map(|column| column.length(model, &dialect))
        .collect::<Result<Vec<_>, _>>()?;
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
        for &id in &column.schedules {
            model.set(id, "column_number", &format!("{place}"))?;
            model.set(id, "rows_to_skip_at_top", "0")?;
            model.set(id, "column_separator", "Comma")?;
        }
    }
    Ok(Tidied { bytes, has_spare_row: columns.iter().any(|column| column.rows > lengths[0]) })
}

/// Each is read once, however many schedules use it.
fn columns(model: &Document, schedules: &[ObjectId]) -> Result<Vec<Column>, ScheduleError> {
    let mut columns = BTreeMap::new();
    for &id in schedules {
        let schedule = model.object(id);
        let field = |field, default: f64, least| {
            let written = schedule.get(field).map_or(Some(default), |text| text.parse().ok());
            let whole = written.filter(|number| number.fract() == 0.0 && *number >= least);
            whole
                .map(|number| number as usize)
                .ok_or_else(|| ScheduleError::Fields(schedule.to_string()))
        };
        let number = field("column_number", 1.0, 1.0)?;
        let (skipped, minutes) =
            (field("rows_to_skip_at_top", 0.0, 0.0)?, field("minutes_per_item", 60.0, 1.0)?);
        let column = columns.entry(number).or_insert_with(|| Column {
            number,
            skipped,
            minutes,
            ..Column::default()
        });
        if (column.skipped, column.minutes) != (skipped, minutes) {
            return Err(ScheduleError::UnequalColumns);
        }
        column.schedules.push(id);
    }
    Ok(columns.into_values().collect())
}

impl Dialect {
    /// What the data has, which after a trip through a spreadsheet is not always what the model says.
    fn of(source: &str, declared: &str, only_the_first: bool) -> Result<Self, ScheduleError> {
        let has_digit = |line: &&str| line.contains(|c: char| c.is_ascii_digit());
        let rows = source.lines().map(str::trim).filter(has_digit);
        let sample = rows.clone().nth(rows.clone().count() / 2).unwrap_or_default();
        let with_commas = rows.clone().filter(|row| row.trim_matches(',').contains(','));
        let numbers = with_commas.clone().filter(|row| is_one_number(row));
        let one_number = numbers
            .clone()
            .next()
            .filter(|_| only_the_first && 2 * numbers.count() >= with_commas.clone().count());
        // A header such as `a,b` shows two columns, if no row goes against it. `Use, relative` is prose.
        let header =
            source.lines().take_while(|line| !is_one_number(line)).last().unwrap_or_default();
        let is_ragged = || rows.clone().any(|row| row.parse::<f64>().is_ok());
        let is_two_columns =
            || header.trim_matches(',').contains(',') && !header.contains(", ") && !is_ragged();

        let separator = match (declared, one_number) {
            _ if sample.contains(';') => b';',
            _ if sample.contains('\t') => b'\t',
            ("space" | "fixed", _) if sample.contains(' ') => b' ',
            ("comma", Some(row)) if !is_two_columns() => {
                return Err(ScheduleError::CommaMayBeDecimal(row.into()));
            }
            ("semicolon", Some(_)) => b';',
            ("tab" | "space" | "fixed", Some(_)) => b'\t',
            _ => b',',
        };
        // Semicolons come from the countries where a comma marks decimals and a point thousands.
        let has_commas = || {
            source
                .as_bytes()
                .windows(3)
                .any(|bytes| matches!(bytes, [b'0'..=b'9', b',', b'0'..=b'9']))
        };
        Ok(Self { separator, may_group: [separator != b';', separator == b';' && has_commas()] })
    }
}

/// As `0,75`, `1,5E-05` and `1.234,5` are.
fn is_one_number(row: &str) -> bool {
    row.trim().split_once(',').is_some_and(|(whole, rest)| {
        let is_whole = whole.parse::<i64>().is_ok() || looks_grouped(whole, '.');
        is_whole
            && rest.starts_with(|c: char| c.is_ascii_digit())
            && format!("0.{rest}").parse::<f64>().is_ok()
    })
}

fn looks_grouped(number: &str, mark: char) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    number.trim_start_matches('-').split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && is_digits(first)
            && !first.starts_with('0')
            && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    })
}

impl Column {
    fn read(&mut self, cell: &str) -> Result<(), ScheduleError> {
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
        for (mark, (grouped, is_decimal)) in [',', '.'].into_iter().zip(&mut self.marks) {
            match looks_grouped(cell, mark) {
                true => _ = grouped.get_or_insert_with(|| cell.into()),
                false => *is_decimal |= cell.contains(mark),
            }
        }
        self.values.extend([&plain, "\n"]);
        self.rows += 1;
        Ok(())
    }

    /// How many of its rows are a year, with or without a leap day.
    fn length(&self, model: &Document, dialect: &Dialect) -> Result<usize, ScheduleError> {
        let doubtful = self
            .marks
            .iter()
            .zip(dialect.may_group)
            .filter(|((_, is_decimal), may_group)| *may_group && !is_decimal);
        if let Some(cell) = doubtful.into_iter().find_map(|((grouped, _), _)| grouped.clone()) {
            return Err(ScheduleError::MayBeGrouped(cell));
        }
        let [year, leap_year] = [8760, 8784].map(|hours| hours * 60 / self.minutes);
        // Data stamped from the year's first moment to its last has one row more.
        let length = [year, leap_year]
            .into_iter()
            .find(|&length| (length..=length + 1).contains(&self.rows));
        length.ok_or_else(|| ScheduleError::Length {
            schedule: model.object(self.schedules[0]).to_string(),
            column: self.number,
            skipped: self.skipped,
            found: self.rows,
            expected: year,
            minutes: self.minutes,
            above: self.above.clone(),
        })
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
