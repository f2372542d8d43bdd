//! Tells other processes that the database changed: a writer touches a file that waiters watch.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

use crate::queue::signals::Topics;

pub struct Doorbell(File);

impl Doorbell {
    pub fn path(database: &Path) -> PathBuf {
        let mut path = database.as_os_str().to_owned();
        path.push("-bell");
        path.into()
    }

    pub fn open(database: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(false).mode(0o600);
        options.open(Self::path(database)).map(Self)
    }

    /// Runs `work` while no other process does.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> io::Result<T> {
        self.0.lock()?;
        let result = work();
        self.0.unlock()?;
        Ok(result)
    }

    /// Call after the commit, or a waiter may look too soon.
    pub fn ring(&self) {
        if let Err(error) = self.0.write_all_at(b"\n", 0) {
            tracing::warn!(%error, "cannot signal a change of the queue; waiters will see it late");
        }
    }
}

/// Wakes every waiter at each ring.
pub async fn listen(bell: PathBuf, topics: Topics) {
    if let Err(error) = relay(&bell, &topics).await {
        tracing::warn!(%error, "cannot watch the queue for changes; waiters will see them late");
    }
}

async fn relay(bell: &Path, topics: &Topics) -> io::Result<()> {
    // An inotify descriptor polls and reads like a pipe, and this wrapper needs no unsafe code.
    let mut events = pipe::Receiver::from_owned_fd_unchecked(watch(bell)?)?;
    topics.wake_all();
    while events.read(&mut [0; 1024]).await? > 0 {
        topics.wake_all();
    }
    Ok(())
}

pub fn watch(bell: &Path) -> io::Result<OwnedFd> {
    let inotify = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC)?;
    inotify.add_watch(bell, AddWatchFlags::IN_MODIFY)?;
    Ok(inotify.into())
}
