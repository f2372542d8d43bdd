//! The soak: mixed load with faults for a long time, after which nothing may have grown.

mod activities;
mod cluster;
mod gauges;
mod logs;
mod processes;
mod user;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use clap::Parser;

use self::cluster::Cluster;
use self::gauges::Gauges;
use self::user::{Shared, User};

const USERS: [&str; 4] = ["ann", "bob", "cyd", "dee"];
const TICK: Duration = Duration::from_millis(500);
const SAMPLE_INTERVAL: Duration = Duration::from_secs(5);
const FAULT_INTERVAL: Duration = Duration::from_secs(20);

/// Works a server of its own on loopback as several users, breaks things meanwhile, and fails
/// unless every job gets one right result and nothing grows.
#[derive(Parser)]
struct Options {
    /// How long the load lasts. Below 10, caches are still filling when it ends
    #[arg(long, default_value_t = 20.0)]
    minutes: f64,
    /// Picks what each user does, and the faults
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Use the embedded queue in place of Redis
    #[arg(long)]
    embedded: bool,
    /// The users rest while all processes together have used more than this many cores
    #[arg(long, default_value_t = 0.33)]
    cores: f64,
    /// A folder with the bem-mcp and bem-worker to try. Without it, they are built
    #[arg(long)]
    programs: Option<PathBuf>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    options.programs.as_deref().inspect(|folder| bem_tests::use_programs_in(folder));
    let mut random = fastrand::Rng::with_seed(options.seed);
    let mut cluster = Cluster::start(options.embedded);
    let shared = Shared::new(&cluster);
    let mut users = USERS.map(|name| User::new(&cluster, &shared, name, random.fork()));
    users.iter_mut().for_each(activities::move_in);
    let mut gauges = Gauges::at_rest(&cluster);

    let (length, began) = (Duration::from_secs_f64(options.minutes * 60.0), Instant::now());
    let (may_work, folder) = (AtomicBool::new(true), cluster.site.path(".."));
    let used_before = processes::seconds_used(&folder);
    let cores = || (processes::seconds_used(&folder) - used_before) / began.elapsed().as_secs_f64();
    scope(|threads| {
        for user in &mut users {
            threads.spawn(|| {
                while began.elapsed() < length {
                    if may_work.load(Ordering::Relaxed) { user.act() } else { sleep(TICK) }
                }
            });
        }
        let (mut sample_due, mut fault_due) = (Duration::ZERO, FAULT_INTERVAL);
        while began.elapsed() < length {
            may_work.store(cores() < options.cores, Ordering::Relaxed);
            if began.elapsed() >= sample_due {
                gauges.sample(&cluster, began.elapsed());
                sample_due = began.elapsed() + SAMPLE_INTERVAL;
            }
            // A fault waits until it has a job to hit.
            if began.elapsed() >= fault_due && shared.is_waiting_for_a_job() {
                let is_early = began.elapsed() < length / 4;
                shared.count(cluster.break_something(&mut random, &shared, is_early));
                fault_due = began.elapsed() + FAULT_INTERVAL;
            }
            sleep(TICK);
        }
    });
    println!("\n{:.1} minutes on {:.2} cores", began.elapsed().as_secs_f64() / 60.0, cores());

    let mut faults = gauges.judge(&cluster);
    faults.extend(logs::judge(&cluster, &shared));
    faults.extend(shared.report());
    if faults.is_empty() {
        println!("The soak passes.");
        return ExitCode::SUCCESS;
    }
    let kept = cluster.keep_logs();
    println!("\nThe soak fails. Its logs are in {}.\n{}", kept.display(), faults.join("\n"));
    ExitCode::FAILURE
}
