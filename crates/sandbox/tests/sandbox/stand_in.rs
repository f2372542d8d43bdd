//! A stand-in for the worker, as a process of its own that a case can fill with secrets or kill.

use std::{
    env,
    path::PathBuf,
    process::{self, Stdio},
};

use bem_sandbox::{Directory, Identity, Sandbox, Settings, is_root};
use serde::{Deserialize, Serialize};

use crate::rig::{self, PYTHON, PYTHON_FLAGS, Rig};

const MARKER: &str = "--stand-in-worker";
/// A root stand-in is also a member of this group.
pub const EXTRA_GROUP: u32 = 29_998;

#[derive(Serialize, Deserialize)]
struct Order {
    work_root: PathBuf,
    identity: Option<Identity>,
    max_landlock_abi: Option<u32>,
    source: String,
    confined: bool,
    open_file: PathBuf,
}

/// The worker holds the file `planted-secret` open, and runs `source` with its own process id as
/// the argument. It prints the working folder, and then the program's output.
pub fn command(rig: &Rig, source: &str, confined: bool) -> tokio::process::Command {
    let open_file = rig.outside("planted-secret");
    std::fs::write(&open_file, "planted-secret").unwrap();
    let order = Order {
        work_root: rig.work_root(),
        identity: rig.identity,
        max_landlock_abi: rig.settings.max_landlock_abi,
        source: source.into(),
        confined,
        open_file,
    };
    let mut command = tokio::process::Command::new("/proc/self/exe");
    command.arg(MARKER).arg(serde_json::to_string(&order).unwrap());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true);
    command
}

pub fn enter_if_asked() {
    if env::args().nth(1).as_deref() != Some(MARKER) {
        return;
    }
    let order: Order = serde_json::from_str(&env::args().nth(2).unwrap()).unwrap();
    // A duplicate stays open across `exec`, as a careless library's descriptor would.
    let _leaked = nix::unistd::dup(std::fs::File::open(order.open_file).unwrap()).unwrap();
    if is_root() {
        nix::unistd::setgroups(&[EXTRA_GROUP.into()]).unwrap();
    }
    let directory = Directory::create(&order.work_root, order.identity).unwrap();
    println!("{}", directory.working_folder().display());

    let pid = process::id().to_string();
    if order.confined {
        let settings = Settings { max_landlock_abi: order.max_landlock_abi, ..Settings::default() };
        let command = rig::python(&order.source).arg(pid);
        rig::block_on(async {
            let mut child =
                Sandbox::new(settings).unwrap().spawn(&directory, command).await.unwrap();
            while let Some(line) = child.next_line().await {
                println!("{line}");
            }
        });
    } else {
        let mut python = process::Command::new(PYTHON);
        python.args(PYTHON_FLAGS).args([order.source, pid]).current_dir(directory.working_folder());
        python.status().unwrap();
    }
    process::exit(0)
}
