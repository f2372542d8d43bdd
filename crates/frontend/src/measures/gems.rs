//! Which of the gems that Ruby measures require the workers do not have.

use std::collections::BTreeSet;

use bem_document::text;
use bem_jobs::spec::SdkRequest;
use serde_json::json;

use super::{Bundle, Described, Measure, Sources, reply};
use crate::call::Call;
use crate::failure::Result;
use crate::roots::{Confined, Roots};
use crate::words::file_name;

/// A measure whose description lists those of `libraries.json` that cannot be loaded.
const PROBE: &str = include_str!("gem_probe.rb");
const MAX_SCRIPT_BYTES: u64 = 5_000_000;
/// The OpenStudio command line loads this gem unasked, so scripts use it without a `require`.
const STANDARDS: (&str, [&str; 2]) =
    ("openstudio-standards", ["Standard.build(", "OpenstudioStandards::"]);

/// For each measure's folder. A worker is asked only if some measure requires something.
pub async fn missing(call: &Call, folders: Vec<Option<Confined>>) -> Result<Vec<BTreeSet<String>>> {
    let scan = move |call: &Call| {
        let roots = call.roots()?;
        let each = folders.iter().map(|it| it.iter().flat_map(|it| required(&roots, it)).collect());
        Ok(each.collect::<Vec<BTreeSet<_>>>())
    };
    let needs = call.blocking(scan).await?;
    let all: BTreeSet<_> = needs.iter().flatten().collect();
    if all.is_empty() {
        return Ok(needs);
    }
    let sources = Sources::from([
        ("measure.rb".into(), PROBE.into()),
        ("libraries.json".into(), serde_json::to_vec(&all)?),
    ]);
    let mut bundle = Bundle::default();
    bundle.add_measure(Measure { folder: "gem_probe".into(), sources })?;
    let mut ended =
        bundle.send(call, SdkRequest::DescribeMeasure, json!({ "refresh": false })).await?;
    let Described { description, .. } = reply(&mut ended)?;
    let absent: BTreeSet<_> = description.split_whitespace().collect();
    let of_one = |own: &BTreeSet<String>| {
        own.iter().filter(|it| absent.contains(&***it)).map(|it| gem_of(it)).collect()
    };
    Ok(needs.iter().map(of_one).collect())
}

/// OpenStudio's gems are required as `openstudio/NAME`, and others' parts as `GEM/PART`.
fn gem_of(library: &str) -> String {
    let parts = if library.starts_with("openstudio/") { 2 } else { 1 };
    library.split('/').take(parts).collect::<Vec<_>>().join("-")
}

/// What its script and resources require, but for its own files.
fn required(roots: &Roots, folder: &Confined) -> BTreeSet<String> {
    let mut scripts = roots.under(folder, 3, |name| name.ends_with(".rb")).files;
    scripts.retain(|script| !script.path().starts_with(folder.path().join("tests")));
    let own: BTreeSet<_> =
        scripts.iter().map(|it| file_name(&it.path().with_extension(""))).collect();
    let mut libraries = BTreeSet::new();
    for bytes in scripts.iter().filter_map(|script| script.read(MAX_SCRIPT_BYTES).ok()) {
        for line in text(&bytes).lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            let implied = STANDARDS.1.iter().any(|sign| line.contains(sign)).then_some(STANDARDS.0);
            let named = library_in(line).or(implied).filter(|library| !own.contains(*library));
            libraries.extend(named.map(String::from));
        }
    }
    libraries
}

/// `csv`, of `require 'csv'`. A path, or a name that is worked out, is none.
fn library_in(line: &str) -> Option<&str> {
    let quoted = line.strip_prefix("require")?.trim_start_matches([' ', '(']);
    let (name, _) = quoted.strip_prefix(['\'', '"'])?.split_once(['\'', '"'])?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-/".contains(c));
    (is_plain && name.starts_with(char::is_alphabetic)).then_some(name)
}
