//! How a process tree ended.

use std::{fmt, time::Duration};

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

/// Why the tree is gone. It displays as a predicate: `format!("EnergyPlus {outcome}")`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The program exited with this code.
    Exited(i32),
    /// A signal with this number, which the sandbox did not send, ended the program.
    Signalled(i32),
    TimedOut(Duration),
    /// The caller asked for it.
    Killed,
    MemoryLimit {
        bytes: u64,
    },
    DiskLimit {
        bytes: u64,
    },
    FileCountLimit {
        files: u64,
    },
    FolderDepthLimit {
        levels: usize,
    },
    FileSizeLimit {
        bytes: u64,
    },
    CpuLimit {
        seconds: u64,
    },
    ProcessLimit {
        processes: u64,
    },
    /// The file system fell below its floor, which need not be this program's fault.
    LowDiskSpace {
        bytes: u64,
    },
    /// The program never ran.
    SetupFailed(SetupFailure),
    /// Something outside the sandbox killed the supervisor, so the program was killed too.
    SupervisorLost,
}

impl Outcome {
    /// Whether the program exited with code 0, within all limits.
    pub fn success(&self) -> bool {
        *self == Self::Exited(0)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(number) => match Signal::try_from(*number) {
                Ok(signal) => write!(f, "was ended by signal {number} ({signal})"),
                Err(_) => write!(f, "was ended by signal {number}"),
            },
            Self::TimedOut(after) => write!(f, "timed out after {} s", after.as_secs_f64()),
            Self::Killed => write!(f, "was stopped on request"),
            Self::MemoryLimit { bytes } => {
                write!(f, "exceeded the memory limit of {}", size(*bytes))
            }
            Self::DiskLimit { bytes } => write!(f, "exceeded the disk limit of {}", size(*bytes)),
            Self::FileCountLimit { files } => write!(f, "exceeded the limit of {files} files"),
            Self::FolderDepthLimit { levels } => {
                write!(f, "nested folders more than {levels} deep")
            }
            Self::FileSizeLimit { bytes } => {
                write!(f, "exceeded the limit of {} for one file", size(*bytes))
            }
            Self::CpuLimit { seconds } => {
                write!(f, "exceeded the limit of {seconds} s of processor time")
            }
            Self::ProcessLimit { processes } => {
                write!(f, "exceeded the limit of {processes} processes and threads")
            }
            Self::LowDiskSpace { bytes } => {
                write!(f, "was stopped because the worker's disk has under {} free", size(*bytes))
            }
            Self::SetupFailed(failure) => write!(f, "did not start: {failure}"),
            Self::SupervisorLost => write!(f, "was stopped because its supervisor was killed"),
        }
    }
}

/// The largest unit that states `bytes` exactly.
fn size(bytes: u64) -> String {
    [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")]
        .into_iter()
        .find(|(unit, _)| bytes.is_multiple_of(*unit))
        .map_or_else(|| format!("{bytes} bytes"), |(unit, name)| format!("{} {name}", bytes / unit))
}

/// The step of confinement that failed, and the system's reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetupFailure {
    pub step: Step,
    pub cause: String,
}

impl fmt::Display for SetupFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {} ({}). {}", self.step.action(), self.cause, self.step.remedy())
    }
}

/// The steps between the request and the program's first instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Process,
    Grants,
    Limits,
    Identity,
    Directory,
    NoNewPrivileges,
    Landlock,
    Seccomp,
    Execute,
}

impl Step {
    pub(crate) fn action(self) -> &'static str {
        match self {
            Self::Process => "prepare the process",
            Self::Grants => "give the program a path that it needs",
            Self::Limits => "set the resource limits",
            Self::Identity => "change to the sandbox's user",
            Self::Directory => "enter the working folder",
            Self::NoNewPrivileges => "give up privileges",
            Self::Landlock => "apply the Landlock rules",
            Self::Seccomp => "apply the seccomp filter",
            Self::Execute => "execute the program",
        }
    }

    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Process | Self::Limits => {
                "Check the worker's own limits, and that /proc is mounted and writable."
            }
            Self::Grants | Self::Execute => {
                "It must exist, apart from the work root, and be open to the sandbox's user: \
                 a root worker needs engines and interpreters outside /root, with mode 755."
            }
            Self::Identity => {
                "Give the worker the SETUID, SETGID, CHOWN, KILL and DAC_OVERRIDE capabilities, \
                 set OSMCP_SANDBOX_UID to a range that the container maps, or run it as an \
                 ordinary user."
            }
            Self::Directory => {
                "Use a work root whose parent folders every user may pass through, so not one \
                 under /root."
            }
            Self::NoNewPrivileges | Self::Landlock | Self::Seccomp => {
                "Let the container's security profile allow this call, or, for trusted work \
                 only, choose a weaker level with OSMCP_SANDBOX."
            }
        }
    }
}

/// Names the step that an error belongs to.
pub(crate) trait During<T> {
    fn during(self, step: Step) -> Result<T, SetupFailure>;
}

impl<T, E: fmt::Display> During<T> for Result<T, E> {
    fn during(self, step: Step) -> Result<T, SetupFailure> {
        self.map_err(|error| SetupFailure { step, cause: error.to_string() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_read_as_predicates() {
        for (outcome, text) in [
            (Outcome::Signalled(11), "was ended by signal 11 (SIGSEGV)"),
            (Outcome::TimedOut(Duration::from_millis(1500)), "timed out after 1.5 s"),
            (Outcome::MemoryLimit { bytes: 16 << 30 }, "exceeded the memory limit of 16 GiB"),
            (Outcome::DiskLimit { bytes: 1000 }, "exceeded the disk limit of 1000 bytes"),
        ] {
            assert_eq!(outcome.to_string(), text);
        }
    }
}
