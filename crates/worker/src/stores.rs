//! The queue and the blob store, opened the same way by frontend and worker.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use bem_jobs::{BlobStore, Limits, Queue};
use serde::{Deserialize, Serialize};

use crate::variable;

/// Short jobs that one user may have running, so that others' calls still find a slot.
const SHORT_JOBS_PER_USER: u32 = 8;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Storage")]
pub struct StoreSettings {
    /// Where runs are kept [default: ~/.local/share/bem-mcp/runs]
    #[arg(long, env = variable("OSMCP_RUN_ROOT", "OPENSTUDIO_MCP_RUN_ROOT"), value_name = "DIR", global = true)]
    pub(crate) run_root: Option<PathBuf>,
    /// Queue jobs in this Redis, for bem-worker daemons [default: an embedded queue and a local worker]
    #[arg(
        long,
        env = "OSMCP_REDIS_URL",
        hide_env_values = true,
        value_name = "URL",
        global = true
    )]
    pub redis_url: Option<String>,
    /// The file:// folder through which frontend and workers exchange files [default: .state/blobs in the run root]
    #[arg(long, env = "OSMCP_BLOB_URL", hide_env_values = true, value_name = "URL", global = true)]
    pub blob_url: Option<String>,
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

    /// Tells this queue from others, without its password.
    pub fn queue_name(&self) -> String {
        let Some(url) = &self.redis_url else { return "embedded".into() };
        url::Url::parse(url).map_or("redis".into(), |url| {
            let port = url.port().map_or(String::new(), |port| format!(":{port}"));
            format!("{}://{}{port}{}", url.scheme(), url.host_str().unwrap_or_default(), url.path())
        })
    }

    pub async fn open(&self) -> Result<Stores> {
        let state = self.state_folder();
        if self.redis_url.is_none() || self.blob_url.is_none() {
            DirBuilder::new().recursive(true).mode(0o700).create(&state).with_context(|| {
                format!(
                    "the run root {} cannot be written; set OSMCP_RUN_ROOT",
                    self.run_root().display()
                )
            })?;
        }
        let limits = Limits { max_running_short: Some(SHORT_JOBS_PER_USER), ..Limits::default() };
        let queue = match &self.redis_url {
            Some(url) => bem_jobs::open_redis(url, limits).await?,
            None => bem_jobs::open_sqlite(state.join("queue.sqlite"), limits).await?,
        };
        let blobs = match &self.blob_url {
            Some(url) => BlobStore::from_url(url).await?,
            None => BlobStore::from_folder(state.join("blobs")).await?,
        };
        Ok(Stores { queue, blobs })
    }
}
