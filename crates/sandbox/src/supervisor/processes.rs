//! Finds, measures and ends the supervisor's descendants.

use std::{collections::HashMap, fs, os::unix::fs::MetadataExt, thread, time::Duration};

use nix::{
    errno::Errno,
    sys::{
        signal::{Signal, kill, killpg},
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::{Pid, getpid, getsid},
};

/// Kills an unreaped child and the group that it leads. Being unreaped, it still holds its id,
/// so this cannot hit a stranger. The kernel lets no `fork` slip past a signal to a group.
pub fn kill_group(child: Pid) {
    let _ = killpg(child, Signal::SIGKILL);
    let _ = kill(child, Signal::SIGKILL);
}

/// Returns when no descendant is left.
pub fn reap_all() {
    const PAUSE: Duration = Duration::from_micros(200);
    const PAUSES_BETWEEN_SEARCHES: u64 = 20;
    let mut pauses = 0_u64;
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG | WaitPidFlag::__WALL)) {
            Err(Errno::ECHILD) => return,
            Ok(WaitStatus::StillAlive) => {
                pauses += 1;
                // Without seccomp a process can leave the group. It becomes our child when its
                // parent dies, so killing children until none is left reaches them all.
                if pauses.is_multiple_of(PAUSES_BETWEEN_SEARCHES) {
                    all().filter(|&pid| parent(pid) == Some(getpid())).for_each(kill_group);
                }
                thread::sleep(PAUSE);
            }
            _ => {}
        }
    }
}

/// The other processes of our session. `getsid` is far cheaper than reading a file per process.
pub fn tree() -> Vec<Pid> {
    let supervisor = getpid();
    all().filter(|&pid| pid != supervisor && getsid(Some(pid)) == Ok(supervisor)).collect()
}

pub fn thread_count(process: Pid) -> u64 {
    // The folder has one link for each thread, and the usual two.
    fs::metadata(format!("/proc/{process}/task")).map_or(0, |task| task.nlink().saturating_sub(2))
}

/// What a process holds.
#[derive(Default)]
pub struct Holdings {
    pub resident_bytes: u64,
    /// The sizes, by inode, of files that are open but have no name for a walk to find.
    pub deleted_files: HashMap<u64, u64>,
}

impl Holdings {
    pub fn add(&mut self, process: Pid) {
        // Threads share all this, but the first thread shows nothing once it has exited.
        let live_thread = entries(format!("/proc/{process}/task")).find_map(|thread| {
            let status = fs::read_to_string(thread.path().join("statm")).ok()?;
            let pages: u64 = status.split(' ').nth(1)?.parse().ok()?;
            (pages > 0).then(|| (thread.path(), pages))
        });
        let Some((thread, pages)) = live_thread else { return };
        self.resident_bytes += pages * page_bytes();
        self.deleted_files.extend(
            entries(thread.join("fd"))
                .filter_map(|descriptor| fs::metadata(descriptor.path()).ok())
                .filter(|file| file.is_file() && file.nlink() == 0)
                .map(|file| (file.ino(), file.len())),
        );
    }
}

fn page_bytes() -> u64 {
    let size = nix::unistd::sysconf(nix::unistd::SysconfVar::PAGE_SIZE);
    size.ok().flatten().map_or(4096, i64::unsigned_abs)
}

fn all() -> impl Iterator<Item = Pid> {
    entries("/proc").filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Pid::from_raw))
}

fn parent(process: Pid) -> Option<Pid> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The process chooses its name, which may hold any byte; the fields follow the last bracket.
    let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    fields.split_whitespace().nth(1)?.parse().ok().map(Pid::from_raw)
}

/// Processes vanish at any moment, so an error is the same as nothing.
fn entries(folder: impl AsRef<std::path::Path>) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().map_while(Result::ok)
}
