//! Proves, by running a probe in the real work root, that the chosen layers hold.

use std::{
    env, fs,
    os::unix::{fs::PermissionsExt, net::UnixDatagram},
    path::Path,
    process,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{Command, Directory, Error, Identity, Mode, Outcome, Sandbox, Weakness, sys};

pub(crate) const MARKER: &str = "--bem-sandbox-probe";

/// What confines programs on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The mode that was asked for.
    pub mode: Mode,
    /// The level in force; never `auto`.
    pub level: Mode,
    /// The kernel's Landlock ABI, if Landlock is in force.
    pub landlock_abi: Option<u32>,
    pub enforced: Vec<String>,
    pub weaknesses: Vec<Weakness>,
}

/// What the probe found it could do.
#[derive(Serialize, Deserialize)]
struct Findings {
    used_own_files: bool,
    read_outside: bool,
    opened_socket: bool,
    is_root: bool,
}

impl Sandbox {
    /// Runs a probe under `work_root` as `identity`. An error means that no program should run.
    pub async fn self_test(
        &self,
        work_root: &Path,
        identity: Option<Identity>,
    ) -> Result<Report, Error> {
        let found = self.run_probe(&Directory::create(work_root, identity)?).await?;
        let layers = self.layers;
        if !found.used_own_files {
            return Err(Error::unavailable(
                format!("a confined program cannot use its files under {}", work_root.display()),
                "Put the work root on a local file system; in Docker Desktop, on a named volume \
                 and not a bind mount.",
            ));
        }
        for (breached, what) in [
            (layers.landlock_abi.is_some() && found.read_outside, "read a file not granted to it"),
            (layers.seccomp && found.opened_socket, "opened a socket"),
            (layers.posix && found.is_root, "ran as root"),
        ] {
            if breached {
                return Err(Error::unavailable(
                    format!("the kernel accepted the rules, yet a confined program {what}"),
                    "Use another kernel or container runtime, or, for trusted work only, choose a \
                     weaker level with OSMCP_SANDBOX.",
                ));
            }
        }
        let cap = self.settings.max_landlock_abi.unwrap_or(u32::MAX);
        Ok(Report {
            mode: self.settings.mode,
            level: layers.level(),
            landlock_abi: layers.landlock_abi.map(|_| sys::landlock_abi().min(cap)),
            enforced: layers.enforced(&self.settings.network),
            weaknesses: layers.weaknesses(),
        })
    }

    async fn run_probe(&self, directory: &Directory) -> Result<Findings, Error> {
        // Beside the granted folders and open to all users, so that only Landlock protects it.
        let outside = directory.path().join("outside");
        fs::write(&outside, "")
            .and_then(|()| fs::set_permissions(&outside, fs::Permissions::from_mode(0o644)))
            .map_err(|error| Error::file("write", &outside, error))?;

        let command = Command::current_exe().arg(MARKER).arg(outside);
        let mut child = self.spawn(directory, command.timeout(Duration::from_secs(30))).await?;
        let line = child.next_line().await.unwrap_or_default();
        match (child.wait().await, serde_json::from_str(&line)) {
            (Outcome::Exited(0), Ok(findings)) => Ok(findings),
            (Outcome::SetupFailed(failure), _) => Err(Error::unavailable(
                format!("cannot {} ({})", failure.step.action(), failure.cause),
                failure.step.remedy(),
            )),
            (outcome, _) => Err(Error::unavailable(
                format!("the test program {outcome}, with the output {line:?}"),
                "Check that the sandbox's limits leave room for a small program, and that this \
                 executable's libraries are in the system's library folders.",
            )),
        }
    }
}

/// The confined side of the self-test.
pub(crate) fn probe() -> ! {
    let outside = env::args_os().nth(2).unwrap_or_default();
    let findings = Findings {
        used_own_files: [Path::new("probe"), &env::temp_dir().join("probe")].iter().all(|path| {
            fs::write(path, "x").is_ok() && fs::read(path).is_ok() && fs::remove_file(path).is_ok()
        }),
        read_outside: fs::read(outside).is_ok(),
        opened_socket: UnixDatagram::unbound().is_ok(),
        is_root: crate::is_root(),
    };
    println!("{}", serde_json::json!(findings));
    process::exit(0)
}
