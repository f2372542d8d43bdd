//! Times the product beside its baselines, in one run on one machine. `docs/performance.md` has the
//! method.

mod buildings;
mod calls;
mod cluster;
mod copies;
mod dispatch;
mod fast;
mod hvac;
mod measures;
mod metering;
mod models;
mod results;
mod retrofits;
mod runs;
mod start;
mod studies;
mod tools;
mod typical;
mod views;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum};

/// Times bem-mcp beside idfkit-mcp and the bare engine. Build it with --release.
#[derive(Parser)]
struct Options {
    /// [default: all]
    parts: Vec<Part>,
    /// How many times each whole simulation is timed
    #[arg(long, default_value_t = 7)]
    rounds: usize,
    /// Time the bem-mcp and bem-worker in this folder, and build none
    #[arg(long, value_name = "DIR")]
    programs: Option<PathBuf>,
    #[command(flatten)]
    tools: tools::ToolOptions,
    #[command(flatten)]
    fast: fast::FastOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Start,
    Tools,
    Calls,
    Models,
    Buildings,
    Typical,
    Hvac,
    Measures,
    Retrofits,
    Results,
    Views,
    Metering,
    Dispatch,
    Cluster,
    Studies,
    Runs,
    Fast,
}

#[derive(Default)]
struct Report {
    missed: usize,
}

impl Report {
    fn figure(&self, what: &str, measured: String) {
        println!("{what:<58}{measured}");
    }

    fn target(&mut self, what: &str, measured: String, target: &str, met: bool) {
        self.missed += usize::from(!met);
        self.figure(
            what,
            format!("{measured}  [{target}: {}]", if met { "met" } else { "MISSED" }),
        );
    }
}

/// What the work gave, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.*} ms", if seconds < 0.001 { 2 } else { 1 }, seconds * 1000.0)
}

fn resident_megabytes(pid: u32) -> f64 {
    megabytes(pid, "VmRSS")
}

fn megabytes(pid: u32, measure: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(measure)?.split_whitespace().nth(1));
    kibibytes.unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

fn main() -> ExitCode {
    let options = Options::parse();
    if let Some(folder) = &options.programs {
        bem_tests::use_programs_in(folder);
    } else if cfg!(debug_assertions) {
        eprintln!("Timings of a debug build mean nothing; add --release.");
        return ExitCode::FAILURE;
    }
    let wanted = |part| options.parts.is_empty() || options.parts.contains(&part);
    let mut report = Report::default();
    if wanted(Part::Start) {
        start::measure(&mut report);
    }
    if wanted(Part::Tools) {
        tools::measure(&mut report, &options.tools);
    }
    if wanted(Part::Calls) {
        calls::measure(&report);
    }
    if wanted(Part::Models) {
        models::measure(&mut report);
    }
    if wanted(Part::Buildings) {
        buildings::measure(&mut report);
    }
    if wanted(Part::Typical) {
        typical::measure(&mut report);
    }
    if wanted(Part::Hvac) {
        hvac::measure(&mut report);
    }
    if wanted(Part::Measures) {
        measures::measure(&mut report);
    }
    if wanted(Part::Retrofits) {
        retrofits::measure(&mut report);
    }
    if wanted(Part::Results) {
        results::measure(&mut report);
    }
    if wanted(Part::Views) {
        views::measure(&mut report);
    }
    if wanted(Part::Dispatch) {
        dispatch::measure(&mut report);
    }
    if wanted(Part::Metering) {
        metering::measure(&mut report);
    }
    if wanted(Part::Cluster) {
        cluster::measure(&mut report);
    }
    if wanted(Part::Studies) {
        studies::measure(&mut report);
    }
    if wanted(Part::Runs) {
        runs::measure(&mut report, options.rounds);
    }
    if wanted(Part::Fast) {
        fast::measure(&mut report, &options.fast);
    }
    if report.missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
