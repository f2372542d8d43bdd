//! The long annual validations. A case that has passed on this build is not run again.

use std::fs;
use std::process::ExitCode;

use bem_jobs::BlobId;
use bem_tests::{build_folder, official, program};
use clap::Parser;

/// Simulates public models through MCP and compares them with their published results.
#[derive(Parser)]
struct Options {
    /// Only the cases whose names contain one of these
    only: Vec<String>,
    /// Run also the cases that have already passed
    #[arg(long)]
    again: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let build =
        [program("bem-mcp"), std::env::current_exe().unwrap()].map(|path| fs::read(path).unwrap());
    let passed = build_folder().join("validation").join(BlobId::of(&build.concat()).to_string());
    fs::create_dir_all(&passed).unwrap();

    let mut cases = official::cases();
    cases.retain(|case| {
        options.only.is_empty() || options.only.iter().any(|part| case.name.contains(part))
    });
    let mut failures = 0;
    for case in &cases {
        let record = passed.join(&case.name);
        if let Some(report) = fs::read_to_string(&record).ok().filter(|_| !options.again) {
            println!("{} (passed earlier on this build)\n{report}", case.name);
            continue;
        }
        let comparisons = case.compare();
        let report: String =
            comparisons.iter().map(|comparison| format!("  {comparison}\n")).collect();
        println!("{}\n{report}", case.name);
        if comparisons.iter().all(official::Comparison::holds) {
            fs::write(record, report).unwrap();
        } else {
            _ = fs::remove_file(record);
            failures += 1;
        }
    }
    println!("{} of {} cases pass", cases.len() - failures, cases.len());
    if failures == 0 && !cases.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
