//! What `/proc` says of the processes under test.

use std::fs;
use std::path::Path;

/// Linux fixes this for what it reports.
const TICKS_A_SECOND: f64 = 100.0;

/// Those that run from a folder or in it, whoever their parent now is.
pub fn of_folder(folder: &Path) -> Vec<u32> {
    let is_inside = |pid: &u32| {
        let links = ["exe", "cwd"].map(|link| fs::read_link(format!("/proc/{pid}/{link}")));
        links.iter().flatten().any(|path| path.starts_with(folder))
    };
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_inside).collect()
}

/// Processor time of those and of this one, with that of their children which have ended.
pub fn seconds_used(folder: &Path) -> f64 {
    let ticks = |pid: u32| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let times = stat.rsplit(')').next()?.split_whitespace().skip(11).take(4);
        times.map(|time| time.parse::<f64>().ok()).sum::<Option<f64>>()
    };
    let all = of_folder(folder).into_iter().chain([std::process::id()]);
    all.filter_map(ticks).sum::<f64>() / TICKS_A_SECOND
}

/// A figure of its `status`, such as `Threads`.
pub fn status(pid: u32, name: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    line.split_whitespace().next()?.parse().ok()
}

pub fn descriptors(pid: u32) -> Option<f64> {
    Some(fs::read_dir(format!("/proc/{pid}/fd")).ok()?.count() as f64)
}
