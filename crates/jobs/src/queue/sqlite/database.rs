//! The SQLite file: creating and opening it, transactions, and what its errors mean.

use std::cell::Cell;
use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use nix::time::ClockId;
use rusqlite::config::DbConfig;
use rusqlite::types::FromSql;
use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Params, Result, Row, Transaction, TransactionBehavior,
};

use super::doorbell::Doorbell;
use crate::queue::record::Word;
use crate::queue::{Fault, QueueError};

pub const FORMAT: u32 = 1;

/// "bemq", which tells our file from another program's.
const APPLICATION_ID: u32 = 0x6265_6d71;

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Database {
    connection: Connection,
    bell: Doorbell,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, QueueError> {
        let unopenable = |error| unopenable(path, error);
        let folder = path.parent().unwrap_or(path);
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(unopenable)?;
        let bell = Doorbell::open(path).map_err(unopenable)?;
        // Two connections that switch a new file to WAL at once fail instead of waiting.
        let connection = bell.exclusively(|| connect(path)).map_err(unopenable)??;
        Ok(Self { connection, bell })
    }

    /// Runs `work` on one snapshot, without holding up writers.
    pub fn read<T>(&mut self, work: impl FnOnce(&Step) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    pub fn write<T>(&mut self, work: impl FnOnce(&Step) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Step) -> Result<T>,
    ) -> Result<T> {
        let step = Step {
            transaction: self.connection.transaction_with_behavior(behavior)?,
            now: millis_on(ClockId::CLOCK_REALTIME),
            uptime: millis_on(ClockId::CLOCK_MONOTONIC),
            signal: Cell::new(false),
        };
        let value = work(&step)?;
        step.transaction.commit()?;
        if step.signal.get() {
            self.bell.ring();
        }
        Ok(value)
    }
}

fn connect(path: &Path) -> Result<Connection, QueueError> {
    // SQLite gives its side files this file's mode. An existing file is not opened here, since
    // closing it would drop the locks of this process's other connections.
    if let Err(error) = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)
        && error.kind() != io::ErrorKind::AlreadyExists
    {
        return Err(unopenable(path, error));
    }
    let explain = |error| explain(path, error);
    let connection = Connection::open(path).map_err(explain)?;
    match configure(&connection).map_err(explain)? {
        (APPLICATION_ID, FORMAT, _) => {}
        (APPLICATION_ID, found, _) => {
            return Err(QueueError::unknown_format(&name(path), &found.to_string(), FORMAT));
        }
        (0, 0, 0) => create_schema(&connection).map_err(explain)?,
        _ => {
            let problem = format!("{} is another program's database", path.display());
            return Err(QueueError::Unusable(Fault::new(problem, "move it away")));
        }
    }
    Ok(connection)
}

/// Returns the file's application id, format and number of tables.
fn configure(connection: &Connection) -> Result<(u32, u32, u32)> {
    connection.busy_timeout(LOCK_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    // With these a commit survives a killed process, and only a checkpoint syncs the disk.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL;
         PRAGMA wal_autocheckpoint = 400;
         PRAGMA journal_size_limit = 4194304;
         PRAGMA foreign_keys = ON;",
    )?;
    connection.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )
}

fn create_schema(connection: &Connection) -> Result<()> {
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = WAL;
         BEGIN IMMEDIATE;
         {}
         PRAGMA application_id = {APPLICATION_ID};
         PRAGMA user_version = {FORMAT};
         COMMIT;",
        include_str!("schema.sql")
    ))
}

/// One transaction, and the time at which it began.
pub struct Step<'a> {
    transaction: Transaction<'a>,
    /// Unix milliseconds.
    pub now: i64,
    /// Milliseconds on a clock that stands still while the machine sleeps, so that closing a
    /// laptop does not cost a running job its lease.
    pub uptime: i64,
    signal: Cell<bool>,
}

impl Step<'_> {
    /// Returns the number of rows changed.
    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.transaction.prepare_cached(sql)?.execute(params)
    }

    /// The single value of a query that always has one row.
    pub fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.transaction.prepare_cached(sql)?.query_row(params, |row| row.get(0))
    }

    pub fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.transaction.prepare_cached(sql)?.query_row(params, read).optional()
    }

    pub fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.transaction.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    /// Wakes waiters, in every process, once this step is committed.
    pub fn signal(&self) {
        self.signal.set(true);
    }
}

/// Reads a [`Word`] from a column.
pub struct Stored<T>(pub T);

impl<T: Word> FromSql for Stored<T> {
    fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
        T::from_word(value.as_str()?).map(Self).ok_or(rusqlite::types::FromSqlError::InvalidType)
    }
}

fn millis_on(clock: ClockId) -> i64 {
    let time = clock.now().expect("Linux has the real-time and monotonic clocks");
    Duration::from(time).as_millis() as i64
}

pub fn name(path: &Path) -> String {
    format!("the embedded queue at {}", path.display())
}

pub fn explain(path: &Path, error: rusqlite::Error) -> QueueError {
    let fault = |remedy| Fault::new(format!("{} failed: {error}", name(path)), remedy);
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => QueueError::Unavailable(
            fault("try again, and if it stays locked look for a stopped bem-mcp process"),
        ),
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            QueueError::Unavailable(fault("check that its disk is local and has free space"))
        }
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            QueueError::Unusable(fault(CHECK_ACCESS))
        }
        _ => QueueError::Unusable(fault(
            "stop bem-mcp and move that file and its -wal and -shm files away, which drops the \
             jobs in it",
        )),
    }
}

const CHECK_ACCESS: &str = "check that this user may write to that file and its folder";

pub fn unopenable(path: &Path, error: io::Error) -> QueueError {
    QueueError::Unusable(Fault::new(format!("cannot open {}: {error}", name(path)), CHECK_ACCESS))
}
