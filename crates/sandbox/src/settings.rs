//! What the operator chooses: how much confinement, the network, and the limits.

use std::{convert::Infallible, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Everything that is the same for all programs of one worker.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub mode: Mode,
    pub network: Network,
    pub limits: Limits,
    /// Use no Landlock ABI above this one, to see how an older kernel behaves.
    pub max_landlock_abi: Option<u32>,
}

/// How much confinement is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Every layer. Accepts an older Landlock, but fails without Landlock or seccomp.
    #[default]
    Auto,
    /// Every layer, and fails unless Landlock is recent enough to keep every promise.
    Full,
    /// As `Auto`, but goes on without seccomp where the kernel has none.
    Landlock,
    /// Own uid, limits and `no_new_privs`. Files and the network stay open.
    Posix,
    /// Only a clean environment, the timeout and the end of the whole tree.
    Off,
}

impl Mode {
    /// Ignores case. An unknown word means `Auto`, so that a typing mistake never unconfines.
    pub fn parse(text: &str) -> Self {
        [Self::Full, Self::Landlock, Self::Posix, Self::Off]
            .into_iter()
            .find(|mode| text.trim().eq_ignore_ascii_case(mode.as_str()))
            .unwrap_or(Self::Auto)
    }

    /// The word that selects this mode.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Full => "full",
            Self::Landlock => "landlock",
            Self::Posix => "posix",
            Self::Off => "off",
        }
    }
}

impl FromStr for Mode {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::parse(text))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Whether programs may reach the network. The `posix` and `off` modes enforce neither choice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    #[default]
    Deny,
    /// Outgoing TCP and UDP, except to these TCP ports on any host. Unix sockets stay denied.
    Allow { denied_tcp_ports: Vec<u16> },
}

/// Bounds on one process tree and its directory. Zero means not limited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Size of any one file (`RLIMIT_FSIZE`). Default 10 GiB.
    pub file_bytes: u64,
    /// Processes and threads (`RLIMIT_NPROC`): of the slot's user if there is one, otherwise of
    /// the tree. Default 1024.
    pub processes: u64,
    /// Open descriptors of each process (`RLIMIT_NOFILE`). Not limited by default.
    pub open_files: u64,
    /// Processor time of each process (`RLIMIT_CPU`). Not limited by default.
    pub cpu_seconds: u64,
    /// Address space of each process (`RLIMIT_AS`). Not limited by default.
    pub address_space_bytes: u64,
    /// Resident memory of the whole tree. Default 16 GiB.
    pub memory_bytes: u64,
    /// Total size of the directory, staged inputs included. Default 20 GiB.
    pub disk_bytes: u64,
    /// Files and folders in the directory. Default 100,000.
    pub file_count: u64,
    /// The tree is ended when its file system has less than this left. Default 256 MiB.
    pub min_free_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 10 << 30,
            processes: 1024,
            open_files: 0,
            cpu_seconds: 0,
            address_space_bytes: 0,
            memory_bytes: 16 << 30,
            disk_bytes: 20 << 30,
            file_count: 100_000,
            min_free_bytes: 256 << 20,
        }
    }
}

/// Whether `amount` is past `limit`, where a limit of zero means none.
pub(crate) fn exceeds(amount: u64, limit: u64) -> bool {
    limit != 0 && amount > limit
}

/// The user that a root worker's program runs as. It should own nothing else on the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub uid: u32,
    pub gid: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_ignore_case_and_unknown_words_mean_auto() {
        assert_eq!(Mode::parse("OFF"), Mode::Off);
        assert_eq!(Mode::parse(" Full\n"), Mode::Full);
        assert_eq!(Mode::parse("posix"), Mode::Posix);
        assert_eq!(Mode::parse("LandLock"), Mode::Landlock);
        for word in ["", "of", "0", "false", "auto"] {
            assert_eq!(Mode::parse(word), Mode::Auto);
        }
    }
}
