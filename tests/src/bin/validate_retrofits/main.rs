//! Shows, through MCP, that each retrofit moves the right end use in an annual run, and that each
//! leaves every model of the corpus whole. What has been run is not run again.

mod cases;
mod corpus;
mod hvac_cases;
mod year;

use std::fs;
use std::process::ExitCode;

use bem_jobs::BlobId;
use bem_tests::{Site, build_folder};
use clap::Parser;
use serde_json::Value;

/// Fails if a case moves the wrong way or has a new severe error, or if a retrofit breaks a model.
/// Prints the tables of docs/retrofits.md.
#[derive(Parser)]
struct Options {
    /// Only the cases and models whose names contain one of these, such as years, corpus, roof or .idf
    only: Vec<String>,
    /// Run also what has been run
    #[arg(long)]
    again: bool,
    /// Load the result of each retrofit in the SDK, and not only that of all in turn
    #[arg(long)]
    each: bool,
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|part| name.contains(part))
    }

    /// As recorded under this key, or else as `work` gives it.
    fn recorded(&self, key: &str, work: impl FnOnce() -> Value) -> Value {
        let folder = build_folder().join("validation/retrofits");
        fs::create_dir_all(&folder).unwrap();
        let record = folder.join(BlobId::of(key.as_bytes()).to_string());
        if let Some(bytes) = fs::read(&record).ok().filter(|_| !self.again) {
            return serde_json::from_slice(&bytes).unwrap();
        }
        let result = work();
        if result["error"].is_null() {
            fs::write(record, result.to_string()).unwrap();
        }
        result
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let site = Site::embedded().with("OPENSTUDIO_MCP_INPUT_ROOT", bem_tests::corpus("").display());
    let mut client = site.client();
    let mut passed = year::check_all(&options, &site, &mut client);
    passed.extend(corpus::check_all(&options, &site, &mut client));
    let failures = passed.iter().filter(|passes| !**passes).count();
    println!("\n{failures} of {} fail", passed.len());
    if failures == 0 && !passed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
