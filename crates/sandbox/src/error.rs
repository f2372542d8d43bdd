//! Why a call failed. How a started program ended is an [`Outcome`](crate::Outcome) instead.

use std::{io, path::PathBuf};

/// Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings cannot be honoured here, so nothing may run.
    #[error("the sandbox cannot be enforced: {problem}. {remedy}")]
    Unavailable { problem: String, remedy: String },

    /// The name is the caller's mistake; trying again will not help.
    #[error("cannot use the file name {name:?}: {reason}")]
    BadName { name: String, reason: &'static str },

    #[error("a program is still running in the directory; wait for it or kill it first")]
    StillRunning,

    #[error("cannot {action} {}: {error}", path.display())]
    File { action: &'static str, path: PathBuf, error: io::Error },

    #[error("cannot start the sandbox's supervisor: {0}")]
    Supervisor(io::Error),
}

impl Error {
    pub(crate) fn unavailable(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Unavailable { problem: problem.into(), remedy: remedy.into() }
    }

    pub(crate) fn file(
        action: &'static str,
        path: impl Into<PathBuf>,
        error: impl Into<io::Error>,
    ) -> Self {
        Self::File { action, path: path.into(), error: error.into() }
    }
}
