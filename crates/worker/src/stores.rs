//! The queue and the blob store, opened the same way by frontend and worker.

use std::fs::DirBuilder;
use std::num::NonZeroU64;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bem_jobs::{BlobId, BlobStore, JobId, Limits, Queue};
use serde::{Deserialize, Serialize};

/// Short jobs that one user may have running, so that others' calls still find a slot.
const SHORT_JOBS_PER_USER: u32 = 8;
const LINES_AT_ONCE: usize = 10_000;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Storage")]
pub struct StoreSettings {
    /// Where runs are kept. The embedded queue needs it on a local disk [default: ~/.local/share/bem-mcp/runs]
    #[arg(long, env = "OSMCP_RUN_ROOT", value_name = "DIR", global = true)]
    pub(crate) run_root: Option<PathBuf>,
    /// Queue jobs for `bem-worker` daemons in this Redis: `redis://:password@host:port` or `redis+unix:///path` [default: an embedded queue and a local worker]
    #[arg(
        long,
        env = "OSMCP_REDIS_URL",
        hide_env_values = true,
        value_name = "URL",
        global = true
    )]
    pub redis_url: Option<String>,
    /// The `file:///folder` or `s3://bucket/prefix` through which frontend and workers exchange files. Each Redis needs one of its own [default: a folder in .state in the run root]
    #[arg(long, env = "OSMCP_BLOB_URL", hide_env_values = true, value_name = "URL", global = true)]
    pub blob_url: Option<String>,
    /// Simulations that one user may have running, over all workers; 0 is no limit. Workers apply it
    #[arg(
        long,
        env = "OSMCP_MAX_CONCURRENCY_PER_USER",
        default_value_t = 0,
        value_name = "N",
        global = true
    )]
    pub max_concurrency_per_user: u32,
    /// Jobs that one user may have waiting. The frontend applies it
    #[arg(
        long,
        env = "OSMCP_MAX_QUEUED_PER_USER",
        default_value = "1000",
        value_name = "N",
        global = true
    )]
    pub max_queued_per_user: NonZeroU64,
    /// How long a job may wait for a worker before it fails; 0 is no limit. The frontend applies it
    #[arg(
        long,
        env = "OSMCP_MAX_WAIT_SECONDS",
        default_value_t = 0,
        value_name = "SECONDS",
        global = true
    )]
    pub max_wait_seconds: u32,
}

/// The URLs can hold passwords.
impl std::fmt::Debug for StoreSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("StoreSettings").field("run_root", &self.run_root).finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub struct Stores {
    pub queue: Arc<dyn Queue>,
    pub blobs: BlobStore,
}

impl Stores {
    /// Every line of one of a job's streams, such as its log or its rows.
    pub async fn whole_log(&self, id: JobId, stream: &str) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        loop {
            let page = self.queue.logs(id, stream, lines.len() as u64, LINES_AT_ONCE).await?;
            let is_last = page.lines.len() < LINES_AT_ONCE;
            lines.extend(page.lines);
            if is_last {
                return Ok(lines);
            }
        }
    }
}

impl StoreSettings {
    pub(crate) fn choose_run_root(&self) -> Result<PathBuf> {
        let default = || Some(dirs::data_dir()?.join("bem-mcp/runs"));
        let root = self
            .run_root
            .clone()
            .or_else(default)
            .context("no home folder is known; set OSMCP_RUN_ROOT")?;
        Ok(std::path::absolute(root)?)
    }

    pub fn run_root(&self) -> &Path {
        self.run_root.as_deref().expect("Settings::resolve chooses the run root")
    }

    /// Beside the runs, so that one volume holds all that must be kept.
    pub fn state_folder(&self) -> PathBuf {
        self.run_root().join(".state")
    }

    /// The same, created if need be. It is private, as is a run root that this makes.
    pub fn make_state_folder(&self) -> Result<PathBuf> {
        let state = self.state_folder();
        DirBuilder::new().recursive(true).mode(0o700).create(&state).with_context(|| {
            format!(
                "the run root {} cannot be written; set OSMCP_RUN_ROOT",
                self.run_root().display()
            )
        })?;
        Ok(state)
    }

    /// Tells this queue and blob store from others, without their passwords.
    pub fn queue_name(&self) -> String {
        let plain = |url: &String| {
            let url = url::Url::parse(url).ok()?;
            let port = url.port().map_or(String::new(), |port| format!(":{port}"));
            let (host, path) =
                (url.host_str().unwrap_or_default(), url.path().trim_end_matches('/'));
            Some(format!("{}://{host}{port}{path}", url.scheme()))
        };
        let queue = self.redis_url.as_ref().and_then(plain).unwrap_or("embedded".into());
        self.blob_url
            .as_ref()
            .and_then(plain)
            .map_or(queue.clone(), |blobs| format!("{queue}, {blobs}"))
    }

    pub async fn open(&self) -> Result<Stores> {
        let state = self.state_folder();
        if self.redis_url.is_none() || self.blob_url.is_none() {
            self.make_state_folder()?;
        }
        let limits = Limits {
            max_backlog: self.max_queued_per_user.get(),
            max_wait: (self.max_wait_seconds > 0)
                .then(|| Duration::from_secs(self.max_wait_seconds.into())),
            max_running_short: Some(SHORT_JOBS_PER_USER),
            max_running_long: Some(self.max_concurrency_per_user).filter(|&cap| cap > 0),
            ..Limits::default()
        };
        let queue = match &self.redis_url {
            Some(url) => bem_jobs::open_redis(url, limits).await?,
            None => bem_jobs::open_sqlite(state.join("queue.sqlite"), limits).await?,
        };
        // A sweep deletes what its own queue does not hold, so no two queues may meet in one store.
        let blobs = match (&self.blob_url, &self.redis_url) {
            (Some(url), Some(_)) => BlobStore::from_url(url).await?,
            (Some(url), None) => {
                let queue = BlobId::of(state.canonicalize()?.as_os_str().as_bytes()).to_string();
                let url = url.strip_suffix('/').unwrap_or(url);
                BlobStore::from_url(&format!("{url}/embedded-{}", &queue[..16])).await?
            }
            (None, Some(_)) => BlobStore::from_folder(state.join("redis-blobs")).await?,
            (None, None) => BlobStore::from_folder(state.join("blobs")).await?,
        };
        Ok(Stores { queue, blobs })
    }
}
