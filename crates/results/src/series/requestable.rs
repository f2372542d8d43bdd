//! What a model could ask the engine to report, and what it asked for in vain.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use bem_document::{clipped, text};

/// Of each file. A hospital's are under 1 MB.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Requestable {
    pub name: String,
    pub units: String,
    pub is_meter: bool,
}

impl Requestable {
    /// From `eplusout.rdd` and `eplusout.mdd` in the folder `outputs`. Empty if the run has no such files.
    pub fn read_all(outputs: &Path) -> Vec<Self> {
        Self::read_first(outputs, usize::MAX, |_| true).0
    }

    /// The first of those whose names are wanted, and how many there are. A large model has thousands.
    pub fn read_first(
        outputs: &Path,
        most: usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> (Vec<Self>, usize) {
        let (mut first, mut count) = (Vec::new(), 0);
        for (file, is_meter) in [("eplusout.rdd", false), ("eplusout.mdd", true)] {
            let bytes = start_of(&outputs.join(file));
            let lines = text(&bytes);
            for (name, units) in lines.lines().filter_map(Self::parse).filter(|it| is_wanted(it.0))
            {
                if count < most {
                    first.push(Self { name: name.into(), units: units.into(), is_meter });
                }
                count += 1;
            }
        }
        (first, count)
    }

    /// The name and units in `Zone,Average,NAME [C]`, or `Output:Variable,*,NAME,hourly; !- Zone Average [C]`.
    fn parse(line: &str) -> Option<(&str, &str)> {
        let (fields, units) = line.trim_end().strip_suffix(']')?.rsplit_once('[')?;
        let mut fields = fields.split(',');
        let name = match fields.next()? {
            "Output:Meter" => fields.next()?,
            "Output:Variable" | "Zone" | "HVAC" | "System" => fields.nth(1)?,
            _ => return None,
        };
        Some((name.trim(), units))
    }
}

/// The meters and variables that the model asks for and the engine does not have for it, as when a
/// name has changed between versions. The engine only warns of them.
pub fn unmatched_requests(outputs: &Path) -> Vec<String> {
    let name_in = |line: &str| {
        if let Some((_, meter)) = line.split_once("** Output:Meter") {
            return meter
                .split('"')
                .nth(1)
                .filter(|_| meter.contains("not found"))
                .map(String::from);
        }
        let (key, rest) = line.split_once("* Key=")?.1.split_once(", VarName=")?;
        let name = rest.split(", Frequency=").next()?;
        // The run's copy of the model quotes some keys.
        let key = key.strip_prefix("\\Q").and_then(|it| it.split("\\E").next()).unwrap_or(key);
        Some(if key == "*" { name.into() } else { format!("{name} of {key}") })
    };
    let messages = start_of(&outputs.join("eplusout.err"));
    // `contains` is many times quicker than `split_once`, and most lines are about other things.
    let may_have_one = |line: &&str| line.contains("Output:Meter") || line.contains("Key=");
    let names: BTreeSet<_> =
        text(&messages).lines().filter(may_have_one).filter_map(name_in).collect();
    names.iter().map(|name| clipped(name, 200)).collect()
}

fn start_of(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    _ = File::open(path).and_then(|file| {
        bytes.reserve(file.metadata()?.len().min(MAX_BYTES) as usize);
        file.take(MAX_BYTES).read_to_end(&mut bytes)
    });
    bytes
}
