//! Decides which layers of confinement apply, and says what they leave open.

use serde::{Deserialize, Serialize};

use crate::{Error, Mode, Network, Settings, sys};

/// The Landlock ABIs at which the rules gain something.
pub(crate) mod abi {
    pub const MOVES: u32 = 2;
    pub const TRUNCATE: u32 = 3;
    pub const TCP: u32 = 4;
    pub const SIGNALS: u32 = 6;
    /// The newest that the rules were written for.
    pub const NEWEST: u32 = 10;
}

/// What the machine offers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    /// Zero without Landlock.
    landlock_abi: u32,
    seccomp: bool,
    root: bool,
}

impl Host {
    pub fn detect() -> Self {
        Self {
            landlock_abi: sys::landlock_abi(),
            seccomp: sys::has_seccomp(),
            root: crate::is_root(),
        }
    }
}

/// What the launcher applies. It skips none of them: a layer that fails stops the launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layers {
    /// Limits and `no_new_privs`.
    pub posix: bool,
    pub own_uid: bool,
    pub landlock_abi: Option<u32>,
    pub seccomp: bool,
}

/// Something that the level in force leaves open, and how to close it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weakness {
    pub problem: String,
    pub remedy: String,
}

impl Layers {
    pub fn choose(settings: &Settings, host: Host) -> Result<Self, Error> {
        let posix = Self { posix: true, own_uid: host.root, ..Self::default() };
        match settings.mode {
            Mode::Off => return Ok(Self::default()),
            Mode::Posix => return Ok(posix),
            Mode::Auto | Mode::Full | Mode::Landlock => {}
        }

        let abi = host.landlock_abi.min(settings.max_landlock_abi.unwrap_or(u32::MAX));
        if abi == 0 {
            return Err(Error::unavailable(
                "this kernel or container does not offer Landlock",
                "Use Linux 5.13 or later with `landlock` in its `lsm=` list, or, for trusted \
                 models and measures only, set OSMCP_SANDBOX=posix.",
            ));
        }
        if !host.seccomp && settings.mode != Mode::Landlock {
            return Err(Error::unavailable(
                "this kernel or container does not offer seccomp filters",
                "Use a kernel that has them, or, for trusted models and measures only, set \
                 OSMCP_SANDBOX=landlock.",
            ));
        }
        if abi < abi::TRUNCATE && !host.seccomp {
            return Err(Error::unavailable(
                format!(
                    "without seccomp, Landlock ABI {abi} lets a program empty any of its user's files"
                ),
                "Use Linux 6.2 or later, or, for trusted models and measures only, set \
                 OSMCP_SANDBOX=posix.",
            ));
        }
        if abi < abi::SIGNALS && settings.mode == Mode::Full {
            return Err(Error::unavailable(
                format!("the full level needs Landlock ABI 6, and this kernel has ABI {abi}"),
                "Use Linux 6.12 or later, or set OSMCP_SANDBOX=auto.",
            ));
        }
        // Landlock's port rules alone would miss Multipath TCP and TCP Fast Open.
        if let Network::Allow { denied_tcp_ports } = &settings.network
            && !denied_tcp_ports.is_empty()
            && (abi < abi::TCP || !host.seccomp)
        {
            return Err(Error::unavailable(
                "the network is allowed, but keeping the queue's port closed needs seccomp and \
                 Landlock ABI 4",
                "Use Linux 6.7 or later, deny the network, or, for trusted models and measures \
                 only, set OSMCP_SANDBOX=posix.",
            ));
        }
        Ok(Self { landlock_abi: Some(abi.min(abi::NEWEST)), seccomp: host.seccomp, ..posix })
    }

    /// The strictest mode that would accept these layers; never `Auto`.
    pub fn level(&self) -> Mode {
        match self.landlock_abi {
            Some(abi::SIGNALS..) if self.seccomp => Mode::Full,
            Some(_) => Mode::Landlock,
            None if self.posix => Mode::Posix,
            None => Mode::Off,
        }
    }

    pub fn landlock_has(&self, abi: u32) -> bool {
        self.landlock_abi.is_some_and(|in_force| in_force >= abi)
    }

    pub fn enforced(&self, network: &Network) -> Vec<String> {
        let denied = *network == Network::Deny;
        [
            (true, "clean environment, timeout and end of the whole process tree"),
            (self.posix, "resource limits and no new privileges"),
            (self.own_uid, "a user of its own for each slot"),
            (self.landlock_abi.is_some(), "files limited to the run directory and system software"),
            (self.landlock_has(abi::SIGNALS), "signals limited to the process tree"),
            (self.seccomp, "system calls limited to an allow-list"),
            (self.seccomp && denied, "no network"),
            (self.seccomp && !denied, "outgoing TCP and UDP only, and no denied TCP port"),
        ]
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, text)| text.to_owned())
        .collect()
    }

    pub fn weaknesses(&self) -> Vec<Weakness> {
        let landlock = self.landlock_abi.is_some();
        let lacks = |abi| landlock && !self.landlock_has(abi);
        [
            (
                !self.posix,
                "Programs run unconfined and unlimited, with all of the worker's rights.",
                "Set OSMCP_SANDBOX=auto.",
            ),
            (
                self.posix && !landlock,
                "Programs can use the network, the queue's port, and every file open to their user.",
                "Set OSMCP_SANDBOX=auto.",
            ),
            (
                landlock && !self.seccomp,
                "System calls are not filtered: programs can use the network, Unix sockets and \
                 shared kernel objects, and change the modes and times of their user's files.",
                "Use a kernel with seccomp filters.",
            ),
            (
                self.posix && !self.own_uid,
                "Programs run as the worker's user, so they can see the sizes and times of its \
                 files where they guess the path; under seccomp, their changes to file modes and \
                 times are ignored.",
                "Run the worker as root, as in a container, to give each slot a user of its own.",
            ),
            (
                lacks(abi::SIGNALS) && !self.own_uid,
                "Programs can send signals to the worker and to every process of its user.",
                "Use Linux 6.12 or later, or run the worker as root.",
            ),
            (
                lacks(abi::SIGNALS) && self.own_uid,
                "Programs of the same slot can send signals to each other.",
                "Use Linux 6.12 or later.",
            ),
            (
                lacks(abi::TRUNCATE),
                "Landlock does not govern truncating a file by name, so seccomp must refuse it, \
                 even inside the run directory.",
                "Use Linux 6.2 or later.",
            ),
            (
                lacks(abi::MOVES),
                "Programs cannot move or link a file from one folder to another.",
                "Use Linux 5.19 or later.",
            ),
        ]
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, problem, remedy)| Weakness { problem: problem.into(), remedy: remedy.into() })
        .collect()
    }
}
