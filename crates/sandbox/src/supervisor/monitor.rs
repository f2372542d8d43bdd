//! Polls for the limits that the kernel cannot keep without a cgroup or a quota.

use std::{
    ops::ControlFlow,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use nix::{
    fcntl::AT_FDCWD,
    sys::statvfs::statvfs,
    unistd::{Pid, setfsgid, setfsuid},
};

use super::processes::{self, Holdings};
use crate::{
    Identity, Limits, Outcome,
    directory::folder::{self, Found, MAX_DEPTH},
    protocol::Plan,
    settings::exceeds,
};

const INTERVAL: Duration = Duration::from_millis(100);
/// A large directory is walked less often: the pause is this many times the last walk…
const WALK_PAUSE_FACTOR: u32 = 200;
/// …but no longer than this.
const LONGEST_WALK_PAUSE: Duration = Duration::from_secs(5);

pub struct Monitor {
    directory: PathBuf,
    limits: Limits,
    identity: Option<Identity>,
}

#[derive(Default)]
struct DiskUse {
    bytes: u64,
    files: u64,
    largest_file: u64,
    too_deep: bool,
}

impl Monitor {
    pub fn new(plan: &Plan) -> Self {
        Self {
            directory: plan.directory.clone().into(),
            limits: plan.limits,
            identity: plan.identity,
        }
    }

    /// Returns only if a limit is passed.
    pub fn until_breach(&self) -> Outcome {
        // This thread alone takes the program's file identity: in a container, root may not look
        // at another user's descriptors.
        if let Some(Identity { uid, gid }) = self.identity {
            setfsgid(gid.into());
            setfsuid(uid.into());
        }
        let (mut disk, mut next_walk) = (DiskUse::default(), Instant::now());
        loop {
            thread::sleep(INTERVAL);
            let now = Instant::now();
            if now >= next_walk {
                disk = self.walk();
                next_walk = now + (now.elapsed() * WALK_PAUSE_FACTOR).min(LONGEST_WALK_PAUSE);
            }
            if self.breach(&disk).is_some() {
                // Look again: a child counts its parent's memory between `fork` and `exec`, and
                // a file may have been counted both before and after it was deleted.
                thread::sleep(INTERVAL / 10);
                disk = self.walk();
                if let Some(breach) = self.breach(&disk) {
                    return breach;
                }
            }
        }
    }

    /// Checks the directory of a program that has ended.
    pub fn breach_left_behind(&self, succeeded: bool) -> Option<Outcome> {
        let disk = self.walk();
        // Python ignores SIGXFSZ and fails with an error of its own, leaving a file at the limit.
        let bytes = self.limits.file_bytes;
        if !succeeded && bytes > 0 && disk.largest_file == bytes {
            return Some(Outcome::FileSizeLimit { bytes });
        }
        self.disk_breach(&disk, 0)
    }

    fn breach(&self, disk: &DiskUse) -> Option<Outcome> {
        let limits = &self.limits;
        let tree: Vec<Pid> = processes::tree();
        if exceeds(tree.iter().copied().map(processes::thread_count).sum(), limits.processes) {
            return Some(Outcome::ProcessLimit { processes: limits.processes });
        }
        let mut held = Holdings::default();
        tree.into_iter().for_each(|process| held.add(process));
        if exceeds(held.resident_bytes, limits.memory_bytes) {
            return Some(Outcome::MemoryLimit { bytes: limits.memory_bytes });
        }
        if self.free_bytes().is_some_and(|free| free < limits.min_free_bytes) {
            return Some(Outcome::LowDiskSpace { bytes: limits.min_free_bytes });
        }
        self.disk_breach(disk, held.deleted_files.into_values().fold(0, u64::saturating_add))
    }

    fn disk_breach(&self, disk: &DiskUse, deleted_bytes: u64) -> Option<Outcome> {
        let Limits { disk_bytes, file_count, .. } = self.limits;
        if exceeds(disk.bytes.saturating_add(deleted_bytes), disk_bytes) {
            Some(Outcome::DiskLimit { bytes: disk_bytes })
        } else if exceeds(disk.files, file_count) {
            Some(Outcome::FileCountLimit { files: file_count })
        } else {
            // What lies deeper is not counted, so it cannot be allowed.
            disk.too_deep.then_some(Outcome::FolderDepthLimit { levels: MAX_DEPTH })
        }
    }

    fn walk(&self) -> DiskUse {
        let mut disk = DiskUse::default();
        let mut count = |_: &_, found: Found<'_>| {
            match found {
                Found::Entry(stat) => {
                    // The length, not the blocks: a sparse file costs its length to collect.
                    let length = stat.st_size.unsigned_abs();
                    disk.files += 1;
                    disk.bytes = disk.bytes.saturating_add(length);
                    disk.largest_file = disk.largest_file.max(length);
                }
                Found::TooDeep => disk.too_deep = true,
                Found::Unreadable(_) => {}
            }
            match self.disk_breach(&disk, 0) {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        };
        let _ = folder::open(AT_FDCWD, self.directory.as_os_str()).map(|top| {
            crate::directory::FOLDERS
                .iter()
                .try_for_each(|name| folder::walk(&top, name, &mut count))
        });
        disk
    }

    /// `None` where the file system has no size, as an unbounded tmpfs.
    fn free_bytes(&self) -> Option<u64> {
        let space = statvfs(&self.directory).ok().filter(|space| space.blocks() > 0)?;
        Some(space.blocks_available().saturating_mul(space.fragment_size()))
    }
}
