//! Packs the package's JSON into one file: a line with the index's length, the index, and the parts.
//!
//! A part is a table, or its rows for one template, as tab-separated text below a header. The index
//! has a line for each: its key, its start after the index, and its length.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Map, Value};

/// The bytes of the first line.
pub(crate) const HEAD: usize = 9;
/// The tables of other codes, which nothing reads.
const LEFT_OUT: [&str; 2] = ["IECC", "189_1"];

#[derive(Default)]
pub struct Packer {
    parts: BTreeMap<String, String>,
}

pub(crate) fn key(table: &str, template: &str) -> String {
    format!("{table}@{template}")
}

impl Packer {
    pub fn wants(table: &str) -> bool {
        !LEFT_OUT.iter().any(|code| table.contains(code))
    }

    /// `json` is an array of rows, which all have the same keys.
    pub fn add(&mut self, table: &str, json: &[u8]) -> serde_json::Result<()> {
        let rows: Vec<Map<String, Value>> = serde_json::from_slice(json)?;
        for row in &rows {
            let template = row.get("template").and_then(Value::as_str).unwrap_or_default();
            let header = || rows[0].keys().map(String::as_str).collect::<Vec<_>>().join("\t");
            let part = self.parts.entry(key(table, template)).or_insert_with(header);
            for (at, column) in rows[0].keys().enumerate() {
                part.push(if at == 0 { '\n' } else { '\t' });
                match row.get(column) {
                    None | Some(Value::Null) => {}
                    Some(Value::String(text)) => part.push_str(text),
                    Some(other) => _ = write!(part, "{other}"),
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> String {
        let (mut index, mut start) = (String::new(), 0);
        for (key, part) in &self.parts {
            _ = writeln!(index, "{key}\t{start}\t{}", part.len());
            start += part.len();
        }
        let mut packed = format!("{:width$}\n{index}", index.len(), width = HEAD - 1);
        packed.extend(self.parts.into_values());
        packed
    }
}
