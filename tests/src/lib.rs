//! Drives the real binaries as a user would, for the end-to-end tests, the validation and the
//! benchmark. Anything unexpected is a panic.

mod client;
pub mod engine_tables;
pub mod fast;
pub mod fixtures;
pub mod official;
pub mod oracle;
mod programs;
pub mod retrofits;
pub mod samples;
mod server;
mod site;
pub mod stage;
pub mod weather_site;
mod year;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use client::Client;
pub use programs::{
    Process, build_folder, engines, example, fingerprint, program, python_with, use_programs_in,
    with_sdk,
};
pub use server::{Server, web};
pub use site::{Finished, Site, signal};
pub use year::Year;

/// How long to wait for something that must happen, on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(180);

pub const CHICAGO: &str = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3.epw";

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// A path among the public models and their official results, which are not in the repository.
pub fn corpus(path: &str) -> PathBuf {
    let corpus = Path::new(env!("CORPUS")).canonicalize();
    corpus.expect("this needs the corpus; set BEM_CORPUS to its folder").join(path)
}

/// Looks until there is something to see.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(seen) = look() {
            return seen;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
