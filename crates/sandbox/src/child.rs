//! The caller's side of a running tree.

use std::{
    io,
    os::{fd::OwnedFd, unix::net::UnixStream as StdUnixStream},
    process::Stdio,
    time::Duration,
};

use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{
        UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
    process::{ChildStderr, ChildStdin},
    sync::{oneshot, watch},
};

use crate::{
    Command, Directory, Error, Outcome, Sandbox,
    directory::{HOME, InUse, TMP},
    lines::Lines,
    protocol::{Event, NewTimeout, Plan, encode},
    supervisor,
};

/// A confined process tree. Dropping it ends the tree. Every method is cancel-safe.
#[derive(Debug)]
pub struct Child {
    pid: u32,
    stdin: Option<ChildStdin>,
    output: Lines<ChildStderr>,
    /// Shuts down when dropped, which is the order to kill.
    control: OwnedWriteHalf,
    outcome: watch::Receiver<Option<Outcome>>,
}

impl Sandbox {
    /// Starts `command` in the working folder of `directory`, as the directory's identity.
    ///
    /// If a step of confinement fails, the program never runs and the child's outcome is
    /// [`Outcome::SetupFailed`]. Dropping this future ends whatever it had started.
    pub async fn spawn(&self, directory: &Directory, command: Command) -> Result<Child, Error> {
        let stdin = if command.piped_stdin { Stdio::piped() } else { Stdio::null() };
        let plan = self.plan(directory, command)?;
        Child::start(&plan, stdin, directory.mark_in_use()).await.map_err(Error::Supervisor)
    }

    fn plan(&self, directory: &Directory, mut command: Command) -> Result<Plan, Error> {
        let identity = directory.identity().filter(|_| self.layers.own_uid);
        // To the kernel, an id of -1 means "stay as you are".
        let unprivileged = |id| id != 0 && id != u32::MAX;
        if self.layers.own_uid
            && !identity.is_some_and(|user| unprivileged(user.uid) && unprivileged(user.gid))
        {
            return Err(Error::unavailable(
                "the worker is root, and the program was given no other user to run as",
                "Set OSMCP_SANDBOX_UID to the start of an unused range of user ids.",
            ));
        }
        for (name, folder) in [("HOME", HOME), ("TMPDIR", TMP)] {
            command.env.entry(name.into()).or_insert_with(|| directory.path().join(folder).into());
        }
        Ok(Plan {
            layers: self.layers,
            network: self.settings.network.clone(),
            limits: self.settings.limits,
            identity,
            directory: directory.path().into(),
            program: command.program,
            args: command.args,
            env: command.env.into_iter().collect(),
            readable: command.readable,
            timeout: command.timeout,
        })
    }
}

impl Child {
    async fn start(plan: &Plan, stdin: Stdio, in_use: InUse) -> io::Result<Self> {
        let (ours, theirs) = StdUnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let (events, mut control) = UnixStream::from_std(ours)?.into_split();

        // The three standard descriptors carry everything, so the standard library can use
        // `posix_spawn`, whose cost does not grow with the caller's memory.
        let mut supervisor = tokio::process::Command::new("/proc/self/exe")
            .arg0("bem-sandbox")
            .arg(supervisor::MARKER)
            .env_clear()
            .stdin(stdin)
            .stdout(OwnedFd::from(theirs))
            .stderr(Stdio::piped())
            .spawn()?;
        let stdin = supervisor.stdin.take();
        let output = Lines::new(supervisor.stderr.take().expect("stderr is piped"));

        let (send_pid, pid) = oneshot::channel();
        let (send_outcome, outcome) = watch::channel(None);
        tokio::spawn(async move {
            let outcome = follow(events, send_pid).await;
            // Released first, so that whoever sees the outcome may collect at once.
            drop(in_use);
            send_outcome.send_replace(Some(outcome));
            let _ = supervisor.wait().await;
        });

        control.write_all(&encode(plan)).await?;
        let mut child = Self { pid: 0, stdin, output, control, outcome };
        match pid.await {
            Ok(pid) => child.pid = pid,
            Err(_) => {
                let reason = child.next_line().await.unwrap_or_else(|| "no reason given".into());
                return Err(io::Error::other(format!("it exited early ({reason})")));
            }
        }
        Ok(child)
    }

    /// The program's process id, which is also that of its process group.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The program's input, once, if [`Command::piped_stdin`] asked for it.
    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.stdin.take()
    }

    /// The next line of stdout and stderr together, bounded and without control codes.
    /// `None` once the tree has ended and all is read. A program whose output is not read blocks.
    pub async fn next_line(&mut self) -> Option<String> {
        self.output.next().await
    }

    /// Allows `timeout` from now, in place of any earlier timeout. The supervisor keeps the time,
    /// so it holds while the caller is paused.
    pub async fn set_timeout(&mut self, timeout: Duration) {
        // A message this short is written whole, and fails only if the tree has already ended.
        let _ = self.control.write_all(&encode(&NewTimeout(timeout))).await;
    }

    /// The outcome, if the tree has ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome.borrow().clone()
    }

    /// Waits until the whole tree has ended. Unread output is discarded, so that it cannot block
    /// the program, and an input that was not taken is closed.
    pub async fn wait(&mut self) -> Outcome {
        self.stdin = None;
        tokio::select! {
            outcome = ended(&mut self.outcome) => return outcome,
            () = async { while self.output.next().await.is_some() {} } => {}
        }
        ended(&mut self.outcome).await
    }

    /// Ends the whole tree and waits until it is gone. The outcome is [`Outcome::Killed`] unless
    /// it had ended already. Its last output can still be read.
    pub async fn kill(&mut self) -> Outcome {
        let _ = self.control.shutdown().await;
        ended(&mut self.outcome).await
    }
}

async fn ended(outcome: &mut watch::Receiver<Option<Outcome>>) -> Outcome {
    let seen = outcome.wait_for(Option::is_some).await;
    seen.ok().and_then(|outcome| outcome.clone()).unwrap_or(Outcome::SupervisorLost)
}

/// Reads the supervisor's events up to the last.
async fn follow(events: OwnedReadHalf, send_pid: oneshot::Sender<u32>) -> Outcome {
    let mut lines = BufReader::new(events).lines();
    let mut next = async || serde_json::from_str(&lines.next_line().await.ok()??).ok();

    let Some(Event::Launched { pid }) = next().await else { return Outcome::SupervisorLost };
    let _ = send_pid.send(pid.unsigned_abs());
    if let Some(Event::Ended(outcome)) = next().await {
        return outcome;
    }
    // The parent-death signal has reached the program, but not its descendants.
    let _ = killpg(Pid::from_raw(pid), Signal::SIGKILL);
    Outcome::SupervisorLost
}
