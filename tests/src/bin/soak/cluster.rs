//! The processes under test, and the faults that befall them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use bem_tests::{Process, Server, Site, signal};
use nix::sys::signal::Signal;

use crate::user::Shared;

/// Short, so that the disk can be flat, but longer than anything that a user does with a run.
pub const RETENTION: Duration = Duration::from_secs(90);
/// The least that the server takes.
pub const SWEEP_INTERVAL: Duration = Duration::from_secs(60);
const LEASE: Duration = Duration::from_secs(6);
const INTENDED: &str = "bem:intended";

pub struct Cluster {
    pub server: Server,
    /// With Redis. The first is never killed, so that it can show a leak.
    workers: Vec<Process>,
    worker_logs: Vec<PathBuf>,
    is_embedded: bool,
    pub site: Site,
}

impl Cluster {
    pub fn start(is_embedded: bool) -> Self {
        let site = if is_embedded { Site::embedded() } else { Site::redis() };
        let temp = site.path("../temp");
        fs::create_dir(&temp).unwrap();
        fs::set_permissions(&temp, fs::Permissions::from_mode(0o1777)).unwrap();
        let site = site
            .with_own_programs()
            .with("TMPDIR", temp.display())
            .with("MCP_AUDIT", "on")
            .with("OSMCP_LOG_FORMAT", "json")
            .with("OSMCP_MAX_CONCURRENCY", if is_embedded { 2 } else { 1 })
            .with("OSMCP_LEASE_SECONDS", LEASE.as_secs())
            .with("OSMCP_RUN_RETENTION_DAYS", RETENTION.as_secs_f64() / 86_400.0)
            .with("OSMCP_RETENTION_SWEEP_SECONDS", SWEEP_INTERVAL.as_secs());
        let (server, workers, worker_logs) = (site.server(), Vec::new(), Vec::new());
        let mut cluster = Self { server, workers, worker_logs, is_embedded, site };
        if !is_embedded {
            (0..2).for_each(|_| cluster.add_worker());
        }
        cluster
    }

    fn add_worker(&mut self) {
        let log = self.site.path(&format!("../worker-{}.log", self.worker_logs.len()));
        self.workers.push(self.site.worker_logging_to(&log));
        self.worker_logs.push(log);
    }

    /// The one whose gauges count.
    pub fn lasting_worker(&self) -> Option<u32> {
        let first = self.workers.first().map(|worker| worker.0.id());
        first.or_else(|| self.site.local_workers().into_iter().min())
    }

    pub fn redis<T: redis::FromRedisValue>(&self, words: &[&str]) -> Option<T> {
        (!self.is_embedded).then(|| {
            let client = redis::Client::open(self.site.variable("OSMCP_REDIS_URL")).unwrap();
            let mut connection = client.get_connection().unwrap();
            redis::cmd(words[0]).arg(&words[1..]).query(&mut connection).unwrap()
        })
    }

    /// Returns what it did, once all is up again. The embedded queue has one worker, which is
    /// killed only early on.
    pub fn break_something(
        &mut self,
        random: &mut fastrand::Rng,
        shared: &Shared,
        is_early: bool,
    ) -> &'static str {
        let freeze = |worker: Option<u32>| {
            worker.inspect(|&pid| signal(pid, Signal::SIGSTOP));
            sleep(LEASE + Duration::from_secs(2));
            worker.inspect(|&pid| signal(pid, Signal::SIGCONT));
            "fault: a worker frozen for over a lease"
        };
        match random.u8(..6) {
            _ if self.is_embedded && is_early => {
                self.site.kill_local_workers();
                "fault: a worker killed"
            }
            _ if self.is_embedded => freeze(self.lasting_worker()),
            0 | 1 => {
                self.workers.pop();
                self.add_worker();
                "fault: a worker killed"
            }
            2 => {
                let mut leaving = self.workers.pop().unwrap();
                signal(leaving.0.id(), Signal::SIGTERM);
                assert!(leaving.0.wait().unwrap().success());
                self.add_worker();
                "fault: a worker drained"
            }
            3 => freeze(random.choice(&self.workers).map(|worker| worker.0.id())),
            4 => {
                shared.during_an_outage(|| {
                    self.site.stop_redis();
                    sleep(Duration::from_millis(random.u64(..8000)));
                    self.site.restart_redis();
                });
                "fault: Redis killed"
            }
            _ => {
                for kind in ["normal", "pubsub"] {
                    self.redis::<u64>(&["CLIENT", "KILL", "TYPE", kind]);
                }
                "fault: Redis's connections dropped"
            }
        }
    }

    /// A job that a fault kept from being submitted holds its inputs for an hour. This lets that
    /// hour pass, and returns how many there are.
    pub fn age_unsubmitted_jobs(&self) -> usize {
        let Some(jobs) = self.redis::<Vec<String>>(&["ZRANGE", INTENDED, "0", "-1"]) else {
            let queue = rusqlite::Connection::open(self.site.path("../runs/.state/queue.sqlite"));
            return queue.unwrap().execute("UPDATE intended SET expires = 0", []).unwrap();
        };
        jobs.iter().for_each(|job| _ = self.redis::<u64>(&["ZADD", INTENDED, "XX", "0", job]));
        jobs.len()
    }

    pub fn logs(&self) -> Vec<PathBuf> {
        let mut logs = vec![self.site.path("../server.log")];
        logs.extend(self.worker_logs.iter().cloned());
        let state = walkdir::WalkDir::new(self.site.path("../runs/.state")).into_iter().flatten();
        logs.extend(state.filter(|it| it.file_name() == "worker.log").map(|it| it.into_path()));
        logs
    }

    pub fn keep_logs(&self) -> PathBuf {
        let folder = tempfile::Builder::new().prefix("bem-soak-").tempdir().unwrap().keep();
        for log in self.logs() {
            fs::copy(&log, folder.join(log.file_name().unwrap())).unwrap();
        }
        folder
    }
}
