//! Reads the packed tables, each when it is first asked for.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use bem_document::{Rejected, reject};

use crate::pack::{HEAD, key};

/// Fills a buffer from a position in the packed file.
type ReadAt = Box<dyn Fn(&mut [u8], u64) -> io::Result<()> + Send + Sync>;

/// It keeps what it has read, which is some 300 kB for an HVAC system.
pub struct Standards {
    read_at: ReadAt,
    index: String,
    read: Mutex<HashMap<String, Arc<Table>>>,
}

pub struct Table {
    columns: Vec<String>,
    text: String,
    /// Where each row begins, and where one more would.
    starts: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    columns: &'a [String],
    line: &'a str,
}

fn text_at(read_at: &ReadAt, start: usize, length: usize) -> Result<String, Rejected> {
    let mut bytes = vec![0; length];
    read_at(&mut bytes, start as u64).map_err(damaged)?;
    String::from_utf8(bytes).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Rejected {
    Rejected(format!(
        "The standards data cannot be read ({cause}). Delete its folder among the engines, and it \
         is installed again."
    ))
}

impl Standards {
    pub fn open(
        read_at: impl Fn(&mut [u8], u64) -> io::Result<()> + Send + Sync + 'static,
    ) -> Result<Self, Rejected> {
        let read_at: ReadAt = Box::new(read_at);
        let length = text_at(&read_at, 0, HEAD)?.trim().parse().map_err(damaged)?;
        Ok(Self { index: text_at(&read_at, HEAD, length)?, read_at, read: Mutex::default() })
    }

    /// One that has no templates, by the name of its file in the package.
    pub fn table(&self, name: &str) -> Result<Arc<Table>, Rejected> {
        self.part(name, "")
    }

    pub(crate) fn part(&self, name: &str, template: &str) -> Result<Arc<Table>, Rejected> {
        let key = key(name, template);
        let mut read = self.read.lock().expect("no holder panics");
        if let Some(table) = read.get(&key) {
            return Ok(table.clone());
        }
        let place = |line: &str| {
            let (start, length) = line.strip_prefix(&key)?.strip_prefix('\t')?.split_once('\t')?;
            Some((start.parse::<usize>().ok()?, length.parse().ok()?))
        };
        let Some((start, length)) = self.index.lines().find_map(place) else {
            reject!("The standards data has no table {}.", format!("{name} {template}").trim_end())
        };
        let text = text_at(&self.read_at, HEAD + self.index.len() + start, length)?;
        Ok(read.entry(key).or_insert(Arc::new(Table::new(text))).clone())
    }
}

impl Table {
    fn new(text: String) -> Self {
        let header = text.lines().next().unwrap_or_default();
        let breaks = text.match_indices('\n').map(|(at, _)| at).chain([text.len()]);
        Self {
            columns: header.split('\t').map(String::from).collect(),
            starts: breaks.map(|at| at + 1).collect(),
            text,
        }
    }

    /// In the package's order.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        self.starts
            .windows(2)
            .map(|ends| Row { columns: &self.columns, line: &self.text[ends[0]..ends[1] - 1] })
    }
}

impl<'a> Row<'a> {
    /// Blank where the row or the table has nothing.
    pub fn text(self, column: &str) -> &'a str {
        let at = self.columns.iter().position(|own| own == column);
        at.and_then(|at| self.line.split('\t').nth(at)).unwrap_or_default()
    }

    pub fn number(self, column: &str) -> Option<f64> {
        self.text(column).parse().ok()
    }

    /// Whether it holds for this value: it has it, or does not distinguish.
    pub fn allows(self, column: &str, value: &str) -> bool {
        ["", "Any", value].contains(&self.text(column))
    }

    /// The table or section of the standard, as `90.1-2019 Table 6.8.1-1`.
    pub fn source(self) -> String {
        let note = self.text("annotation").split(';').next().unwrap_or_default();
        match note.strip_prefix("From ") {
            Some(place) => {
                let place = place.trim_start_matches("ASHRAE ");
                place.split(". ").next().unwrap_or(place).into()
            }
            None => self.text("template").into(),
        }
    }
}
