//! The values of each variable kept together, as the engine writes them moment by moment.
//!
//! After the index's header the file has, all in little-endian:
//!
//! ```text
//! stamps      one for each moment
//! chunks      where the variable's previous chunk is (u64, or 0), a count (u64), and that many
//!             values: the position of its stamp (u32) and the number (f64)
//! directory   for each variable in ascending order: its index (i64), where its last chunk is (u64)
//! trailer     how many stamps (u64), how many variables (u64)
//! ```

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use foldhash::HashMap;

use super::clock::{Clock, MAX_STAMPS};
use super::{Point, Stamp, stamp};
use crate::index::HEADER_BYTES;
use crate::sql::{Sql, SqlError, integer, within};

const VALUE_BYTES: usize = 12;
/// Two numbers: a chunk's head, an entry of the directory, or the trailer.
const PAIR_BYTES: usize = 16;
/// Values wait in memory until there are so many, whatever the size of the results.
const WAITING_BYTES: usize = 16 << 20;

pub(crate) enum Source {
    Store(Store),
    /// The results file itself, which is read whole for each series.
    Results(Clock),
}

impl Source {
    pub(super) fn of(sql: &Sql) -> Result<Self, SqlError> {
        let kept = sql
            .index
            .as_ref()
            .map(|index| index.get("series", Store::load, |file| write(sql, file)));
        Ok(match kept.transpose()?.flatten() {
            Some(store) => Self::Store(store),
            None => Self::Results(Clock::read(sql)?),
        })
    }

    pub(super) fn read(
        &self,
        sql: &Sql,
        variable: i64,
        take: &mut dyn FnMut(Point),
    ) -> Result<(), SqlError> {
        let clock = match self {
            Self::Store(store) => return store.read(variable, take),
            Self::Results(clock) => clock,
        };
        let query = "SELECT TimeIndex, Value FROM ReportData
            WHERE ReportDataDictionaryIndex = ? AND Value IS NOT NULL ORDER BY ReportDataIndex";
        let mut count = 0;
        sql.each(query, [variable], |row| {
            if let Some(position) = clock.position(integer(row, 0)?) {
                let time = Stamp::from_bytes(&clock.stamps[position as usize]);
                take(Point { time, value: row.get(1)? });
            }
            count += 1;
            within_a_series(count)
        })
    }
}

fn within_a_series(count: u64) -> Result<(), SqlError> {
    within(count, MAX_STAMPS, "values in one series")
}

pub(crate) struct Store {
    file: File,
    stamps: Vec<u8>,
    directory: Vec<u8>,
}

impl Store {
    fn load(file: File) -> Option<Self> {
        let trailer = file.metadata().ok()?.len().checked_sub(PAIR_BYTES as u64)?;
        let (stamps, variables) =
            pair(read_at(&file, trailer, PAIR_BYTES as u64).ok()?.first_chunk()?);
        if stamps > MAX_STAMPS || variables > MAX_STAMPS {
            return None;
        }
        let directory_bytes = variables * PAIR_BYTES as u64;
        Some(Self {
            stamps: read_at(&file, HEADER_BYTES, stamps * stamp::BYTES as u64).ok()?,
            directory: read_at(&file, trailer.checked_sub(directory_bytes)?, directory_bytes)
                .ok()?,
            file,
        })
    }

    fn read(&self, variable: i64, take: &mut dyn FnMut(Point)) -> Result<(), SqlError> {
        let damaged = || io::Error::other("their index is damaged; run the simulation again");
        let (stamps, directory) = (self.stamps.as_chunks().0, self.directory.as_chunks().0);
        let entry = directory.binary_search_by_key(&variable, |entry| pair(entry).0 as i64);
        let mut place = entry.map_or(0, |entry| pair(&directory[entry]).1);
        let (mut chunks, mut total) = (Vec::new(), 0u64);
        while place != 0 {
            let mut head = [0; PAIR_BYTES];
            self.file.read_exact_at(&mut head, place)?;
            let (previous, count) = pair(&head);
            if previous >= place || count == 0 {
                return Err(damaged().into());
            }
            total = total.saturating_add(count);
            within_a_series(total)?;
            chunks.push((place + PAIR_BYTES as u64, count));
            place = previous;
        }
        for (place, count) in chunks.into_iter().rev() {
            let values = read_at(&self.file, place, count * VALUE_BYTES as u64)?;
            for &[a, b, c, d, ref number @ ..] in values.as_chunks::<VALUE_BYTES>().0 {
                let stamp =
                    stamps.get(u32::from_le_bytes([a, b, c, d]) as usize).ok_or_else(damaged)?;
                take(Point { time: Stamp::from_bytes(stamp), value: f64::from_le_bytes(*number) });
            }
        }
        Ok(())
    }
}

fn read_at(file: &File, place: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(&mut bytes, place)?;
    Ok(bytes)
}

fn pair(bytes: &[u8; PAIR_BYTES]) -> (u64, u64) {
    let both = u128::from_le_bytes(*bytes);
    (both as u64, (both >> 64) as u64)
}

fn write_pair(file: &mut impl Write, first: u64, second: u64) -> io::Result<()> {
    file.write_all([first, second].map(u64::to_le_bytes).as_flattened())
}

#[derive(Clone, Default)]
struct Column {
    waiting: Vec<u8>,
    last_chunk: u64,
}

fn write(sql: &Sql, file: &mut impl Write) -> Result<(), SqlError> {
    let (clock, variables) = (Clock::read(sql)?, sql.variables()?);
    let places: HashMap<_, _> = variables.iter().map(|variable| variable.index).zip(0..).collect();
    let mut columns = vec![Column::default(); variables.len()];
    file.write_all(clock.stamps.as_flattened())?;
    let mut written = HEADER_BYTES + (clock.stamps.len() * stamp::BYTES) as u64;
    let mut flush = |columns: &mut [Column]| {
        for column in columns.iter_mut().filter(|column| !column.waiting.is_empty()) {
            let values = std::mem::take(&mut column.waiting);
            write_pair(file, column.last_chunk, (values.len() / VALUE_BYTES) as u64)?;
            file.write_all(&values)?;
            column.last_chunk = written;
            written += (PAIR_BYTES + values.len()) as u64;
        }
        io::Result::Ok(())
    };

    let query = "SELECT TimeIndex, ReportDataDictionaryIndex, Value FROM ReportData ORDER BY ReportDataIndex";
    let (mut moment, mut waiting) = ((0, clock.position(0)), 0);
    sql.each(query, [], |row| {
        let time_index = integer(row, 0)?;
        if time_index != moment.0 {
            moment = (time_index, clock.position(time_index));
        }
        let (place, value): (Option<&usize>, Option<f64>) =
            (places.get(&integer(row, 1)?), row.get(2)?);
        if let (Some(position), Some(&place), Some(value)) = (moment.1, place, value) {
            let values = &mut columns[place].waiting;
            values.extend_from_slice(&position.to_le_bytes());
            values.extend_from_slice(&value.to_le_bytes());
            waiting += VALUE_BYTES;
        }
        if waiting >= WAITING_BYTES {
            waiting = 0;
            flush(&mut columns)?;
        }
        Ok(())
    })?;
    flush(&mut columns)?;
    for (variable, column) in variables.iter().zip(&columns) {
        write_pair(file, variable.index as u64, column.last_chunk)?;
    }
    Ok(write_pair(file, clock.stamps.len() as u64, variables.len() as u64)?)
}
