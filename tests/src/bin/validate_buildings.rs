//! Compares what we read in each OSM of the corpus with what the SDK does, and the loops of each IDF
//! with the engine's. A model that has been compared on this build is not compared again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bem_document::{Format, Version, text};
use bem_jobs::BlobId;
use bem_tests::{Site, build_folder, corpus, oracle, program};
use clap::Parser;
use serde_json::json;

/// Compares areas, volumes, azimuths, constructions and loads with the SDK's, to 1e-6, and loops with
/// the SDK's or the engine's.
#[derive(Parser)]
struct Options {
    /// Only the models whose names contain one of these
    only: Vec<String>,
    /// Holds the models [default: the corpus's]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Compare also those that have been compared
    #[arg(long)]
    again: bool,
    /// Compare only loops and zone equipment
    #[arg(long)]
    loops: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let build = fs::read(program("bem-mcp")).unwrap();
    let subject = if options.loops { "loops" } else { "buildings" };
    let done = build_folder().join("validation").join(BlobId::of(&build).to_string()).join(subject);
    fs::create_dir_all(&done).unwrap();
    let folders = options.folder.map_or_else(|| vec![corpus("osm"), corpus("idf")], |it| vec![it]);
    let entries = folders.into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut models: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    models.retain(|path| is_comparable(path));
    models.sort();
    let (mut compared, mut differing) = (0, 0);
    for model in models {
        let name = model.file_name().unwrap().to_string_lossy();
        if !options.only.is_empty() && !options.only.iter().any(|part| name.contains(part)) {
            continue;
        }
        let record = done.join(BlobId::of(&fs::read(&model).unwrap()).to_string());
        let earlier = fs::read_to_string(&record).ok().filter(|_| !options.again);
        let differences = earlier.unwrap_or_else(|| compare(&model, options.loops).join("\n"));
        fs::write(record, &differences).unwrap();
        println!("{name}: {} differences", differences.lines().count());
        differences.lines().take(10).for_each(|line| println!("    {line}"));
        compared += 1;
        differing += usize::from(!differences.is_empty());
    }
    println!("\n{} of {compared} models agree", compared - differing);
    if differing == 0 && compared > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// An IDF from before 8.9 cannot be loaded, one of templates has no loops until it is run, and one
/// with no design days would take a year.
fn is_comparable(path: &Path) -> bool {
    let has_loops = |format| {
        let bytes = fs::read(path).unwrap();
        let stated = Version::stated_in(&bytes, format).ok().flatten();
        stated.and_then(|it| Version::parse(&it)) >= Some(Version::new(8, 9))
            && text(&bytes).contains("SizingPeriod:DesignDay")
            && !text(&bytes).contains("HVACTemplate:Zone:")
    };
    Format::of(path).is_some_and(|format| format == Format::Osm || has_loops(format))
}

fn compare(model: &Path, only_loops: bool) -> Vec<String> {
    let site = Site::embedded().with("OSMCP_ALLOWED_ROOTS", model.parent().unwrap().display());
    let mut client = site.client();
    if Format::of(model) != Some(Format::Osm) {
        return oracle::loops::compare_with_the_engine(&mut client, &site, model);
    }
    client.ok("load_osm_model", json!({ "osm_path": site.copy(model, "model.osm") }));
    // The SDK then need not upgrade it again.
    let upgraded = site.path("upgraded.osm");
    client.ok("save_osm_model", json!({ "osm_path": upgraded }));
    let others = [oracle::geometry::compare, oracle::contents::compare, oracle::totals::compare];
    let mut differences = oracle::loops::compare(&mut client, &site, &upgraded);
    for compare in others.into_iter().filter(|_| !only_loops) {
        differences.extend(compare(&mut client, &site, &upgraded));
    }
    differences
}
