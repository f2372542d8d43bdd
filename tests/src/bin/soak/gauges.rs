//! What must not grow, and the judgement of whether it did.
//!
//! Load makes every gauge swing, but a leak raises its floor. So the floor of the last quarter is
//! set against that of the second, as caches fill in the first. What is stored is judged more
//! strictly, by name: once retention has had its time, all that the load made must be gone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use walkdir::{DirEntry, WalkDir};

use crate::cluster::{Cluster, RETENTION, SWEEP_INTERVAL};
use crate::processes;

const STORES: [(&str, &str); 4] =
    [("run root", "runs"), ("blob store", "blobs"), ("workers' scratch", "work"), ("temp", "temp")];
const SHOWN_EVERY: Duration = Duration::from_secs(120);
const LEFTOVERS_SHOWN: usize = 20;

#[derive(Default)]
struct Gauge {
    /// How far its floor may rise. None for one that swings with retention.
    slack: Option<f64>,
    samples: Vec<f64>,
}

pub struct Gauges {
    gauges: BTreeMap<String, Gauge>,
    stored_before: BTreeSet<String>,
    show_due: Duration,
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> {
    WalkDir::new(folder).min_depth(1).into_iter().flatten()
}

fn megabytes(entries: impl Iterator<Item = DirEntry>) -> f64 {
    let files = entries.filter_map(|entry| entry.metadata().ok()).filter(|about| about.is_file());
    files.map(|about| about.len()).sum::<u64>() as f64 / 1e6
}

/// Each gauge's name, value and slack.
fn read(cluster: &Cluster) -> Vec<(String, Option<f64>, Option<f64>)> {
    let (site, mut all) = (&cluster.site, Vec::new());
    let frontend = Some(cluster.server.process.0.id());
    for (name, pid) in [("frontend", frontend), ("worker", cluster.lasting_worker())] {
        let status = |figure| processes::status(pid?, figure);
        // Not the program's own pages, which come in as each is first used.
        let memory = status("RssAnon").map(|kibibytes| kibibytes * 1024.0 / 1e6);
        all.extend([
            (format!("{name}: memory, MB"), memory, Some(2.0)),
            (format!("{name}: descriptors"), pid.and_then(processes::descriptors), Some(5.0)),
            (format!("{name}: threads"), status("Threads"), Some(4.0)),
        ]);
    }
    let running = processes::of_folder(&site.path("..")).len() as f64;
    let clients = cluster.redis::<String>(&["CLIENT", "LIST"]).map(|it| it.lines().count() as f64);
    // Their write-ahead logs grow to 4 MB, and are then used again.
    let is_database = |it: &DirEntry| it.path().extension().is_some_and(|it| it == "sqlite");
    let databases = megabytes(entries(&site.path("../runs")).filter(is_database));
    let scratch = entries(&site.path("../work")).filter(|it| it.depth() <= 2).count() as f64;
    all.extend([
        ("processes".into(), Some(running), Some(3.0)),
        ("Redis: connections".into(), clients, Some(2.0)),
        ("Redis: keys".into(), cluster.redis(&["DBSIZE"]), None),
        ("databases: MB".into(), Some(databases), Some(1.0)),
        ("workers' scratch: folders".into(), Some(scratch), Some(4.0)),
    ]);
    all.extend(STORES.map(|(name, folder)| {
        (format!("{name}: MB"), Some(megabytes(entries(&site.path("..").join(folder)))), None)
    }));
    all
}

/// Redis's keys and all files, but for those that a store in use keeps for itself.
fn stored(cluster: &Cluster) -> BTreeSet<String> {
    let top = cluster.site.path("..");
    let name = |entry: DirEntry| {
        let path = entry.path().strip_prefix(&top).unwrap().display().to_string();
        let is_empty = entry.metadata().is_ok_and(|about| about.is_dir() || about.len() == 0);
        // Each worker has a folder of its own, and in it the same scripts for a host that waits.
        if path.starts_with("work/") {
            return (!is_empty).then(|| format!("work/…/{}", entry.file_name().display()));
        }
        let is_companion = ["-wal", "-shm"].iter().any(|end| path.ends_with(end));
        (!(is_companion || is_empty && path.contains("blobs/"))).then_some(path)
    };
    let files = STORES.map(|(_, folder)| top.join(folder));
    let files = files.iter().flat_map(|folder| entries(folder)).filter_map(name);
    files.chain(cluster.redis::<Vec<String>>(&["KEYS", "*"]).unwrap_or_default()).collect()
}

fn floor(samples: &[f64], quarter: usize) -> f64 {
    let part = &samples[samples.len() * quarter / 4..(samples.len() * (quarter + 1)).div_ceil(4)];
    part.iter().copied().fold(f64::INFINITY, f64::min)
}

impl Gauges {
    pub fn at_rest(cluster: &Cluster) -> Self {
        Self { gauges: BTreeMap::new(), stored_before: stored(cluster), show_due: Duration::ZERO }
    }

    pub fn sample(&mut self, cluster: &Cluster, elapsed: Duration) {
        let mut line = Vec::new();
        for (name, value, slack) in read(cluster) {
            let Some(value) = value else { continue };
            line.push(format!("{name} {value:.1}"));
            let gauge = self.gauges.entry(name).or_insert(Gauge { slack, ..Gauge::default() });
            gauge.samples.push(value);
        }
        if elapsed >= self.show_due {
            println!("{:.0} min; {}", elapsed.as_secs_f64() / 60.0, line.join("; "));
            self.show_due += SHOWN_EVERY;
        }
    }

    /// Waits for retention, prints the table, and returns what has grown.
    pub fn judge(self, cluster: &Cluster) -> Vec<String> {
        let (began, patience) = (Instant::now(), RETENTION + 2 * SWEEP_INTERVAL);
        println!("{} jobs were begun and never submitted", cluster.age_unsubmitted_jobs());
        let leftovers = || &stored(cluster) - &self.stored_before;
        while !leftovers().is_empty() && began.elapsed() < patience {
            std::thread::sleep(Duration::from_secs(2));
        }
        let left = leftovers();
        let shown = left.iter().take(LEFTOVERS_SHOWN);
        let mut faults: Vec<_> = shown.map(|it| format!("left, of {}: {it}", left.len())).collect();

        println!("\n| Gauge | Floor, 2nd quarter | 3rd | 4th | Peak | At rest afterwards |");
        println!("|---|---|---|---|---|---|");
        for (name, at_rest, _) in read(cluster) {
            let Some(Gauge { slack, samples }) = self.gauges.get(&name) else { continue };
            let [second, third, last] = [1, 2, 3].map(|quarter| floor(samples, quarter));
            let peak = samples.iter().copied().fold(0.0, f64::max);
            let at_rest = at_rest.unwrap_or_default();
            println!(
                "| {name} | {second:.1} | {third:.1} | {last:.1} | {peak:.1} | {at_rest:.1} |"
            );
            if slack.is_some_and(|slack| last > second + slack) {
                faults.push(format!("{name} rose from {second:.1} to {last:.1}"));
            }
        }
        faults
    }
}
