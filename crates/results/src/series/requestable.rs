//! `eplusout.rdd` and `eplusout.mdd`: all that the engine could report for a model.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bem_document::text;

/// Of each file. A hospital's are under 1 MB.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Requestable {
    pub name: String,
    pub units: String,
    pub is_meter: bool,
}

impl Requestable {
    /// From the folder of the engine's outputs. Empty if the run has no such files.
    pub fn read_all(outputs: &Path) -> Vec<Self> {
        let mut all = Vec::new();
        for (name, is_meter) in [("eplusout.rdd", false), ("eplusout.mdd", true)] {
            let mut bytes = Vec::new();
            _ = File::open(outputs.join(name))
                .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
            all.extend(text(&bytes).lines().filter_map(|line| Self::parse(line, is_meter)));
        }
        all
    }

    /// `Zone,Average,NAME [C]`, or `Output:Variable,*,NAME,hourly; !- Zone Average [C]`.
    fn parse(line: &str, is_meter: bool) -> Option<Self> {
        let (fields, units) = line.trim_end().strip_suffix(']')?.rsplit_once('[')?;
        let mut fields = fields.split(',');
        let name = match fields.next()? {
            "Output:Meter" => fields.next()?,
            "Output:Variable" | "Zone" | "HVAC" | "System" => fields.nth(1)?,
            _ => return None,
        };
        Some(Self { name: name.trim().into(), units: units.into(), is_meter })
    }
}
