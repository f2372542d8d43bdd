//! A worker's settings. The frontend takes the same ones, for the local worker that it starts.

use std::fs;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use bem_engines::EngineSettings;
use bem_sandbox::{Identity, Limits, Mode, Network};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use crate::StoreSettings;
use crate::monitoring::MonitoringSettings;

/// Enough for all but the largest models.
const MEMORY_PER_SLOT: u64 = 2 << 30;
/// In a range that neither distributions nor systemd hand out.
const FIRST_UID: u32 = 1_900_000_000;
/// The like, for a user namespace that maps only 65,536 uids.
const FIRST_UID_OF_FEW: u32 = 60_706;

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Settings {
    #[command(flatten)]
    pub stores: StoreSettings,
    #[command(flatten)]
    pub engines: EngineSettings,
    #[command(flatten)]
    pub work: WorkSettings,
    #[command(flatten)]
    pub sandbox: SandboxSettings,
    #[command(flatten)]
    pub monitoring: MonitoringSettings,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Worker")]
pub struct WorkSettings {
    /// Simulations at once [default: one for each core, with 2 GiB of memory each]
    #[arg(long, env = "OSMCP_MAX_CONCURRENCY", value_name = "N", global = true)]
    pub max_concurrency: Option<NonZeroU32>,
    /// Short jobs at once, beside the simulations
    #[arg(long, env = "OSMCP_SHORT_SLOTS", default_value = "2", value_name = "N", global = true)]
    pub short_slots: NonZeroU32,
    /// Running time of a simulation; 0 is no limit. A call's `timeout_seconds` can only shorten it
    #[arg(
        long,
        env = "OSMCP_SIM_TIMEOUT_SECONDS",
        default_value_t = 7200,
        value_name = "SECONDS",
        global = true
    )]
    pub sim_timeout_seconds: u32,
    /// Running time of a short job, such as upgrading a model or applying a measure
    #[arg(
        long,
        env = "OSMCP_SHORT_TIMEOUT_SECONDS",
        default_value = "300",
        value_name = "SECONDS",
        global = true
    )]
    pub short_timeout_seconds: NonZeroU32,
    /// How long a silent worker keeps its job in Redis before another takes it
    #[arg(
        long,
        env = "OSMCP_LEASE_SECONDS",
        default_value = "30",
        value_name = "SECONDS",
        global = true
    )]
    pub lease_seconds: NonZeroU32,
    /// After SIGTERM, how long a worker lets its jobs go on before it hands them back
    #[arg(
        long,
        env = "OSMCP_DRAIN_SECONDS",
        default_value_t = 5,
        value_name = "SECONDS",
        global = true
    )]
    pub drain_seconds: u32,
    /// How long the local worker stays up with nothing to do
    #[arg(
        long,
        env = "OSMCP_IDLE_SECONDS",
        default_value = "300",
        value_name = "SECONDS",
        global = true
    )]
    pub idle_seconds: NonZeroU32,
    /// The Ruby that runs measures [default: the one in /usr/local/bin or /usr/bin]
    #[arg(long, env = "OSMCP_RUBY", value_name = "PROGRAM", global = true)]
    pub ruby: Option<PathBuf>,
    /// Where jobs run [default: /var/lib/bem-mcp/work for root, else .state/work in the run root]
    #[arg(long, env = "OSMCP_WORK_DIR", value_name = "DIR", global = true)]
    pub work_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
pub enum Net {
    Deny,
    Allow,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Sandbox (a limit of 0 is none)")]
pub struct SandboxSettings {
    /// How jobs are confined: `auto`, `full`, `landlock`, `posix` or `off`. Any other word means `auto`
    #[arg(long = "sandbox", env = "OSMCP_SANDBOX", default_value = "auto", global = true)]
    pub mode: Mode,
    /// Whether jobs may use the network. Redis's port stays closed to them
    #[arg(
        long,
        env = "OSMCP_SANDBOX_NET",
        default_value = "deny",
        ignore_case = true,
        value_name = "POLICY",
        global = true
    )]
    pub sandbox_net: Net,
    /// The first of the uids that a root worker's slots run as. Workers on one queue get different ones [default: 1900000000, or 60706 where only 65,536 uids are mapped]
    #[arg(long, env = "OSMCP_SANDBOX_UID", value_name = "UID", global = true)]
    pub sandbox_uid: Option<NonZeroU32>,
    /// The group that those slots run as
    #[arg(
        long,
        env = "OSMCP_SANDBOX_GID",
        default_value = "1001",
        value_name = "GID",
        global = true
    )]
    pub sandbox_gid: NonZeroU32,
    /// Size of any one file
    #[arg(long, env = "OSMCP_SANDBOX_RLIMIT_FSIZE", default_value_t = Limits::default().file_bytes, value_name = "BYTES", global = true)]
    pub rlimit_fsize: u64,
    /// Processes and threads of a job
    #[arg(long, env = "OSMCP_SANDBOX_RLIMIT_NPROC", default_value_t = Limits::default().processes, value_name = "N", global = true)]
    pub rlimit_nproc: u64,
    /// Open files of each process
    #[arg(
        long,
        env = "OSMCP_SANDBOX_RLIMIT_NOFILE",
        default_value_t = 0,
        value_name = "N",
        global = true
    )]
    pub rlimit_nofile: u64,
    /// Processor seconds of each process
    #[arg(
        long,
        env = "OSMCP_SANDBOX_RLIMIT_CPU",
        default_value_t = 0,
        value_name = "SECONDS",
        global = true
    )]
    pub rlimit_cpu: u64,
    /// Address space of each process
    #[arg(
        long,
        env = "OSMCP_SANDBOX_RLIMIT_AS",
        default_value_t = 0,
        value_name = "BYTES",
        global = true
    )]
    pub rlimit_as: u64,
    /// Resident memory of a job
    #[arg(long, env = "OSMCP_SANDBOX_MEMORY_BYTES", default_value_t = Limits::default().memory_bytes, value_name = "BYTES", global = true)]
    pub memory_bytes: u64,
    /// Size of all of a job's files
    #[arg(long, env = "OSMCP_SANDBOX_DISK_BYTES", default_value_t = Limits::default().disk_bytes, value_name = "BYTES", global = true)]
    pub disk_bytes: u64,
}

impl Settings {
    /// Fixes every path, so that the settings mean the same in any working directory.
    pub fn resolve(mut self) -> Result<Self> {
        self.stores.run_root = Some(self.stores.choose_run_root()?);
        let engines = &mut self.engines;
        let python = engines.python.as_mut().filter(|program| program.components().count() > 1);
        let paths = [
            engines.engines_dir.as_mut(),
            engines.energyplus_dir.as_mut(),
            python,
            self.work.ruby.as_mut(),
            self.work.work_dir.as_mut(),
        ];
        for path in paths.into_iter().flatten() {
            *path = std::path::absolute(&*path)?;
        }
        Ok(self)
    }

    pub fn max_queued_per_user(&self) -> u64 {
        self.stores.max_queued_per_user.get()
    }

    pub fn simulation_slots(&self) -> u32 {
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
        let fitting = memory().map_or(cores, |memory| memory / MEMORY_PER_SLOT).clamp(1, cores);
        self.work.max_concurrency.map_or(fitting as u32, NonZeroU32::get)
    }

    pub fn work_root(&self) -> PathBuf {
        self.work.work_dir.clone().unwrap_or_else(|| match bem_sandbox::is_root() {
            true => "/var/lib/bem-mcp/work".into(),
            false => self.stores.state_folder().join("work"),
        })
    }

    pub(crate) fn lease(&self) -> Duration {
        Duration::from_secs(self.work.lease_seconds.get().into())
    }

    /// Who the slot with this leased number runs as.
    pub(crate) fn identity(&self, number: u32) -> Option<Identity> {
        let first = self.sandbox.sandbox_uid.map_or_else(first_uid, NonZeroU32::get);
        let identity =
            Identity { uid: first.saturating_add(number), gid: self.sandbox.sandbox_gid.get() };
        (bem_sandbox::is_root() && self.sandbox.mode != Mode::Off).then_some(identity)
    }

    pub(crate) fn confinement(&self) -> Result<bem_sandbox::Settings> {
        let sandbox = &self.sandbox;
        let network = match sandbox.sandbox_net {
            Net::Deny => Network::Deny,
            Net::Allow => {
                let url = self.stores.redis_url.as_deref().map(url::Url::parse).transpose();
                let url = url.context("OSMCP_REDIS_URL is not a URL")?;
                Network::Allow {
                    denied_tcp_ports: url
                        .map(|url| url.port().unwrap_or(6379))
                        .into_iter()
                        .collect(),
                }
            }
        };
        let limits = Limits {
            file_bytes: sandbox.rlimit_fsize,
            processes: sandbox.rlimit_nproc,
            open_files: sandbox.rlimit_nofile,
            cpu_seconds: sandbox.rlimit_cpu,
            address_space_bytes: sandbox.rlimit_as,
            memory_bytes: sandbox.memory_bytes,
            disk_bytes: sandbox.disk_bytes,
            ..Limits::default()
        };
        Ok(bem_sandbox::Settings { mode: sandbox.mode, network, limits, ..Default::default() })
    }
}

fn first_uid() -> u32 {
    let map = fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
    if map.is_empty() || map.trim_end().ends_with(&u32::MAX.to_string()) {
        FIRST_UID
    } else {
        FIRST_UID_OF_FEW
    }
}

/// The machine's memory, or its container's limit if that is lower.
fn memory() -> Option<u64> {
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits =
        limits.into_iter().filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok());
    limits.chain(nix::sys::sysinfo::sysinfo().map(|info| info.ram_total())).min()
}
