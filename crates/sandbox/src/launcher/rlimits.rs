//! The limits that the kernel keeps by itself.

use std::{fs, io};

use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::Limits;

pub fn apply(limits: &Limits, own_uid: bool) -> io::Result<()> {
    // When memory runs out between two polls, the kernel should pick the program, not the worker.
    fs::write("/proc/self/oom_score_adj", "1000")?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;

    let processes = match limits.processes {
        processes if own_uid || processes == 0 => processes,
        // The kernel counts all threads of the user, even those in other containers. The machine's
        // total is sure to cover them; the supervisor's poll keeps the exact limit.
        processes => processes.saturating_add(threads_on_machine()?),
    };
    for (resource, limit, grace) in [
        (Resource::RLIMIT_FSIZE, limits.file_bytes, 0),
        (Resource::RLIMIT_NPROC, processes, 0),
        (Resource::RLIMIT_NOFILE, limits.open_files, 0),
        // The gap makes the kernel send SIGXCPU, which tells the reason, before SIGKILL.
        (Resource::RLIMIT_CPU, limits.cpu_seconds, 1),
        (Resource::RLIMIT_AS, limits.address_space_bytes, 0),
    ] {
        if limit != 0 {
            let (_, ceiling) = getrlimit(resource)?;
            setrlimit(resource, limit.min(ceiling), limit.saturating_add(grace).min(ceiling))?;
        }
    }
    Ok(())
}

fn threads_on_machine() -> io::Result<u64> {
    // As in "0.20 0.18 0.12 1/80 11206", where 80 threads exist.
    let load = fs::read_to_string("/proc/loadavg")?;
    let threads = load.split(['/', ' ']).nth(4).and_then(|field| field.parse().ok());
    threads.ok_or_else(|| io::Error::other("/proc/loadavg holds no count of threads"))
}
