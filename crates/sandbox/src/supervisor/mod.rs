//! The unconfined parent of one tree: it launches the program, watches it, and ends it.
//!
//! It starts with the program's input as stdin, the control socket as stdout, and the program's
//! output as stderr. Three threads each wait for one kind of news; the main thread decides.

mod monitor;
mod processes;

use std::{
    io::{self, BufRead, BufReader, PipeReader, Write},
    os::{
        fd::AsFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    process::{self, ExitStatus},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use nix::{
    errno::Errno,
    sys::{
        prctl,
        resource::{UsageWho, getrusage},
        signal::{SigSet, Signal},
        time::TimeValLike,
        wait::{WaitPidFlag, waitpid},
    },
    unistd::{ForkResult, Pid, getpid, setpgid, setsid},
};

use crate::{
    Outcome, SetupFailure, launcher,
    protocol::{Event, NewTimeout, Plan, encode},
    sys,
};
use monitor::Monitor;

pub(crate) const MARKER: &str = "--bem-sandbox-supervisor";

enum News {
    NewTimeout(Duration),
    /// The tree must be ended, for this reason.
    Stop(Outcome),
    ProgramEnded,
}

pub(crate) fn main() -> ! {
    if let Err(error) = supervise() {
        let _ = writeln!(io::stderr(), "sandbox supervisor: {error}");
        process::exit(1);
    }
    process::exit(0)
}

fn supervise() -> io::Result<()> {
    // A session of its own has no terminal, and is not paused or interrupted with the caller.
    setsid()?;
    // Only the caller decides when to stop: it may be letting its programs finish.
    SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]).thread_block()?;
    // Orphans come to us and not to init, so "no children left" means that the tree is gone.
    prctl::set_child_subreaper(true)?;
    sys::keep_ended_children();

    let mut control = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let mut requests = BufReader::new(control.try_clone()?).lines();
    let plan: Plan = serde_json::from_str(&requests.next().ok_or(Errno::EPIPE)??)?;
    let (program, failure) = fork_launcher(&plan)?;

    let outcome = watch(&plan, program, failure, requests, control.try_clone()?);
    // Whatever went wrong above, nothing may be left running.
    processes::kill_group(program);
    processes::reap_all();
    let outcome = explain(&plan, outcome?);
    control.write_all(&encode(&Event::Ended(outcome)))
}

/// The pipe closes when the program is executed, or carries the step that failed.
fn fork_launcher(plan: &Plan) -> io::Result<(Pid, PipeReader)> {
    let (failure, mut report) = io::pipe()?;
    let supervisor = getpid();
    match sys::fork()? {
        ForkResult::Child => {
            let Err(failure) = launcher::launch(plan, supervisor);
            let _ = report.write_all(&encode(&failure));
            process::exit(127)
        }
        ForkResult::Parent { child } => {
            // The launcher does the same, so the group exists whichever of us runs first.
            let _ = setpgid(child, child);
            // Once the program stops reading its input, a writer must get an error and not block.
            nix::unistd::dup2_stdin(io::stderr())?;
            Ok((child, failure))
        }
    }
}

/// Returns once the program itself is dead, though not yet reaped.
fn watch(
    plan: &Plan,
    program: Pid,
    failure: PipeReader,
    requests: impl Iterator<Item = io::Result<String>> + Send + 'static,
    mut events: UnixStream,
) -> io::Result<Outcome> {
    let (send, news) = mpsc::channel();

    let sender = send.clone();
    thread::Builder::new().spawn(move || forward_requests(requests, &sender))?;

    if plan.layers.posix {
        let (monitor, sender) = (Monitor::new(plan), send.clone());
        thread::Builder::new().spawn(move || sender.send(News::Stop(monitor.until_breach())))?;
    }

    let waiter = thread::Builder::new().spawn(move || {
        let failure = serde_json::from_reader::<_, SetupFailure>(BufReader::new(failure)).ok();
        let _ = events.write_all(&encode(&Event::Launched { pid: program.as_raw() }));
        let status = wait_for_program(program);
        let _ = send.send(News::ProgramEnded);
        status.map(|status| failure.map_or_else(|| outcome_of(status), Outcome::SetupFailed))
    })?;

    let reason = wait_for_reason(&news, plan.timeout);
    processes::kill_group(program);
    let own_end = waiter.join().map_err(|_| io::Error::other("the waiting thread panicked"))??;
    Ok(reason.unwrap_or(own_end))
}

fn forward_requests(requests: impl Iterator<Item = io::Result<String>>, news: &Sender<News>) {
    for NewTimeout(timeout) in requests.map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
        let _ = news.send(News::NewTimeout(timeout));
    }
    let _ = news.send(News::Stop(Outcome::Killed));
}

/// Reaps orphans meanwhile, since the dead count against the process limit too.
fn wait_for_program(program: Pid) -> nix::Result<ExitStatus> {
    loop {
        match sys::peek_ended_child() {
            Ok((pid, status)) if pid == program => return Ok(status),
            Ok((orphan, _)) => drop(waitpid(orphan, Some(WaitPidFlag::__WALL))),
            Err(Errno::EINTR) => {}
            Err(error) => return Err(error),
        }
    }
}

/// Why the program must be stopped, or `None` if it ended by itself.
fn wait_for_reason(news: &Receiver<News>, timeout: Option<Duration>) -> Option<Outcome> {
    let mut timeout = timeout.unwrap_or(Duration::MAX);
    loop {
        match news.recv_timeout(timeout) {
            Ok(News::NewTimeout(new)) => timeout = new,
            Ok(News::Stop(reason)) => return Some(reason),
            Ok(News::ProgramEnded) | Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => return Some(Outcome::TimedOut(timeout)),
        }
    }
}

fn outcome_of(status: ExitStatus) -> Outcome {
    match status.signal() {
        Some(signal) => Outcome::Signalled(signal),
        None => Outcome::Exited(status.code().unwrap_or(-1)),
    }
}

/// Names the limit behind a program's own end, if there is one.
fn explain(plan: &Plan, outcome: Outcome) -> Outcome {
    if !plan.layers.posix || !matches!(outcome, Outcome::Exited(_) | Outcome::Signalled(_)) {
        return outcome;
    }
    let (seconds, bytes) = (plan.limits.cpu_seconds, plan.limits.file_bytes);
    match outcome {
        Outcome::Signalled(libc::SIGXCPU) if seconds > 0 => Outcome::CpuLimit { seconds },
        // The kernel kills a program that ignores SIGXCPU a second later.
        Outcome::Signalled(libc::SIGKILL) if seconds > 0 && cpu_seconds_used() >= seconds => {
            Outcome::CpuLimit { seconds }
        }
        Outcome::Signalled(libc::SIGXFSZ) if bytes > 0 => Outcome::FileSizeLimit { bytes },
        // A quick program can pass a limit between two polls.
        _ => Monitor::new(plan).breach_left_behind(outcome.success()).unwrap_or(outcome),
    }
}

fn cpu_seconds_used() -> u64 {
    getrusage(UsageWho::RUSAGE_CHILDREN)
        .map_or(0, |usage| (usage.user_time() + usage.system_time()).num_seconds().unsigned_abs())
}
