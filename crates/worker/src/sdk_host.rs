//! A single-use Python process with the SDK loaded, confined to an empty directory from its start.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bem_engines::Python;
use bem_sandbox::{Child, Command, Directory};
use tokio::io::AsyncWriteExt;

use crate::unblock;
use crate::worker::Worker;

pub(crate) struct SdkHost {
    pub directory: Directory,
    child: Child,
}

impl SdkHost {
    pub async fn start(worker: &Arc<Worker>, slot: usize, sdk: &Path) -> Result<Self> {
        let finder = worker.clone();
        let python = unblock(move || finder.engines.python().cloned()).await?;
        let (variable, value) = python.environment();
        let command = Command::new(&python.program)
            .args(Python::FLAGS)
            .args(["-u", "-c", include_str!("sdk_host.py")])
            .arg(sdk)
            .env(variable, value)
            .piped_stdin();
        let command = python.paths().into_iter().chain([sdk]).fold(command, Command::readable);
        let directory = worker.directory(slot)?;
        let child = worker.spawn(&directory, command).await?;
        Ok(Self { directory, child })
    }

    pub fn is_alive(&self) -> bool {
        self.child.outcome().is_none()
    }

    /// Sets it to work on what has been staged in its directory.
    pub async fn begin(mut self, request: &str) -> (Directory, Child) {
        if let Some(mut stdin) = self.child.take_stdin() {
            // If it has died, its outcome says why.
            _ = stdin.write_all(format!("{request}\n").as_bytes()).await;
        }
        (self.directory, self.child)
    }

    pub async fn end(mut self) {
        self.child.kill().await;
    }
}
