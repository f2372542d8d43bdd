//! `eplusout.sql`, opened as a file that may be hostile.

use std::path::Path;
use std::time::{Duration, Instant};

use bem_document::text;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags, Row};

use crate::units::{self, Dimension};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_VALUE_BYTES: i32 = 1 << 16;
const MAX_ROWS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    #[error("the results file cannot be read ({0}). Run the simulation again with cache=false")]
    Unreadable(#[from] rusqlite::Error),
    #[error("the results file has more than {MAX_ROWS} cells in one table")]
    TooLarge,
    #[error("the results file lacks {0}. Run the simulation again with cache=false")]
    Missing(String),
    #[error("the results file gives {row} as {value:?} {units:?}, which is not a known quantity")]
    NotAQuantity { row: String, value: String, units: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub row: String,
    pub column: String,
    pub units: String,
    pub value: String,
}

impl Cell {
    /// The value in its dimension's unit, converted from this cell's own.
    pub fn quantity(&self) -> Result<(Dimension, f64), SqlError> {
        let number = self.value.parse::<f64>().ok().filter(|number| number.is_finite());
        let known = units::of_cell(&self.units).zip(number);
        known
            .map(|((dimension, per_unit), number)| (dimension, number / per_unit))
            .ok_or_else(|| self.unknown())
    }

    pub fn measuring(&self, wanted: Dimension) -> Result<f64, SqlError> {
        let (dimension, value) = self.quantity()?;
        if dimension == wanted { Ok(value) } else { Err(self.unknown()) }
    }

    fn unknown(&self) -> SqlError {
        let Self { row, value, units, .. } = self.clone();
        SqlError::NotAQuantity { row, value, units }
    }
}

pub(crate) struct Table {
    name: &'static str,
    pub cells: Vec<Cell>,
}

impl Table {
    pub fn cell(&self, row: &str, column: &str) -> Result<&Cell, SqlError> {
        let found = self.cells.iter().find(|cell| cell.row == row && cell.column == column);
        found.ok_or_else(|| SqlError::Missing(format!("{row} in the table {}", self.name)))
    }
}

pub struct Sql(Connection);

impl Sql {
    pub fn open(path: &Path) -> Result<Self, SqlError> {
        let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        // A view could stand in for a table and compute without end.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        let deadline = Instant::now() + TIME_LIMIT;
        connection.progress_handler(10_000, Some(move || Instant::now() > deadline))?;
        Ok(Self(connection))
    }

    /// One table of a whole-building report, in the order that the engine wrote it.
    pub(crate) fn table(&self, report: &str, name: &'static str) -> Result<Table, SqlError> {
        // Comparing indexes, not text, keeps this to one quick pass over a table with no index.
        let query = "SELECT r.Value, c.Value, u.Value, t.Value FROM TabularData t
            CROSS JOIN Strings r ON r.StringIndex = t.RowNameIndex
            CROSS JOIN Strings c ON c.StringIndex = t.ColumnNameIndex
            CROSS JOIN Strings u ON u.StringIndex = t.UnitsIndex
            WHERE t.ReportNameIndex = (SELECT StringIndex FROM Strings WHERE StringTypeIndex = 1 AND Value = ?1)
            AND t.TableNameIndex = (SELECT StringIndex FROM Strings WHERE StringTypeIndex = 3 AND Value = ?2)";
        let cells = self.rows(query, [report, name], |row| {
            let (column, units, value) = (string(row, 1)?, string(row, 2)?, string(row, 3)?);
            Ok(Cell { row: string(row, 0)?, column, units, value })
        })?;
        Ok(Table { name, cells })
    }

    /// Each simulated period's name, and whether it ran on the weather file.
    pub(crate) fn environments(&self) -> Result<Vec<(String, bool)>, SqlError> {
        if !self.0.table_exists(None, "EnvironmentPeriods")? {
            return Ok(Vec::new());
        }
        let query = "SELECT EnvironmentName, EnvironmentType = 3 FROM EnvironmentPeriods";
        self.rows(query, [], |row| Ok((string(row, 0)?, row.get(1)?)))
    }

    fn rows<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, SqlError> {
        let mut statement = self.0.prepare_cached(query)?;
        let rows: Vec<T> =
            statement.query_map(parameters, read)?.take(MAX_ROWS + 1).collect::<Result<_, _>>()?;
        if rows.len() > MAX_ROWS { Err(SqlError::TooLarge) } else { Ok(rows) }
    }
}

/// Names keep the encoding of the model they came from, and are cut to a sane length.
fn string(row: &Row, column: usize) -> rusqlite::Result<String> {
    let bytes = row.get_ref(column)?.as_bytes_or_null()?.unwrap_or_default();
    Ok(text(bytes.trim_ascii()).chars().take(256).collect())
}
