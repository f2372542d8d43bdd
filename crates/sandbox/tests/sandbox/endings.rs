//! However a run ends, nothing of it is left.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use bem_sandbox::{Child, Directory, Mode, Outcome};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{
    rig::{PYTHON, PYTHON_FLAGS, Rig, python, shell, supervisor_of},
    stand_in,
};

crate::cases![
    Once: a_stubborn_descendant_outlives_an_unconfined_program,
    AtEveryAbi: exit_cancel_and_timeout_end_every_descendant,
    Once: the_weaker_modes_end_a_descendant_that_left_the_group,
    AtEveryAbi: the_workers_death_ends_every_descendant,
    Once: dropping_the_child_ends_every_descendant,
    Once: the_supervisors_death_ends_every_descendant,
    Once: a_timeout_counts_wall_clock_time_and_can_be_replaced,
    Once: exit_codes_and_signals_are_reported,
    Once: input_reaches_the_program_and_fails_once_it_is_closed,
];

const STUBBORN: &str = include_str!("programs/stubborn.py");

/// Starts `programs/stubborn.py`, and returns its descendant's folder in `/proc`.
async fn start_stubborn(rig: &Rig, directory: &Directory) -> (Child, PathBuf) {
    let mut child = rig.spawn(directory, python(STUBBORN).piped_stdin()).await;
    let descendant = Path::new("/proc").join(child.next_line().await.unwrap());
    assert!(descendant.exists(), "{descendant:?}");
    (child, descendant)
}

/// The lock of a descendant that is still alive.
fn held_lock(working_folder: &Path) -> File {
    let file = File::open(working_folder.join("alive")).unwrap();
    assert!(file.try_lock().is_err());
    file
}

async fn wait_for_release(lock: File) {
    tokio::task::spawn_blocking(move || lock.lock()).await.unwrap().unwrap();
}

fn send(pid: u32, signal: Signal) {
    kill(Pid::from_raw(pid.cast_signed()), signal).unwrap();
}

async fn a_stubborn_descendant_outlives_an_unconfined_program(rig: &mut Rig) {
    let directory = rig.directory();
    let mut command = rig.unconfined(&directory, PYTHON);
    command.args(PYTHON_FLAGS).arg(STUBBORN).stdout(Stdio::piped());
    let mut program = command.spawn().unwrap();
    let mut lines = BufReader::new(program.stdout.take().unwrap()).lines();
    let descendant = lines.next_line().await.unwrap().unwrap().parse().unwrap();

    send(descendant, Signal::SIGTERM);
    program.kill().await.unwrap();
    let lock = held_lock(&directory.working_folder());
    send(descendant, Signal::SIGKILL);
    wait_for_release(lock).await;
}

async fn exit_cancel_and_timeout_end_every_descendant(rig: &mut Rig) {
    for ending in [Outcome::Exited(0), Outcome::Killed, Outcome::TimedOut(Duration::ZERO)] {
        let (mut child, descendant) = start_stubborn(rig, &rig.directory()).await;
        match ending {
            Outcome::Killed => drop(child.kill().await),
            Outcome::TimedOut(after) => child.set_timeout(after).await,
            _ => child.take_stdin().unwrap().write_all(b"exit\n").await.unwrap(),
        }
        assert_eq!(child.wait().await, ending);
        assert!(!descendant.exists(), "a process is left after the program {ending}");
        assert_eq!(child.next_line().await, None);
    }
}

async fn the_weaker_modes_end_a_descendant_that_left_the_group(rig: &mut Rig) {
    for mode in [Mode::Posix, Mode::Off] {
        rig.settings.mode = mode;
        exit_cancel_and_timeout_end_every_descendant(rig).await;
    }
}

async fn the_workers_death_ends_every_descendant(rig: &mut Rig) {
    let mut worker = stand_in::command(rig, STUBBORN, true).spawn().unwrap();
    let mut lines = BufReader::new(worker.stdout.take().unwrap()).lines();
    let folder = PathBuf::from(lines.next_line().await.unwrap().unwrap());
    lines.next_line().await.unwrap().unwrap();
    let lock = held_lock(&folder);
    assert_eq!(Directory::sweep(&rig.work_root()).unwrap(), 0);

    worker.kill().await.unwrap();
    wait_for_release(lock).await;
    assert_eq!(Directory::sweep(&rig.work_root()).unwrap(), 1);
    assert_eq!(fs::read_dir(rig.work_root()).unwrap().count(), 0);
}

async fn dropping_the_child_ends_every_descendant(rig: &mut Rig) {
    let directory = rig.directory();
    let (child, _) = start_stubborn(rig, &directory).await;
    let lock = held_lock(&directory.working_folder());
    drop(child);
    wait_for_release(lock).await;
}

async fn the_supervisors_death_ends_every_descendant(rig: &mut Rig) {
    let directory = rig.directory();
    let (mut child, _) = start_stubborn(rig, &directory).await;
    let lock = held_lock(&directory.working_folder());
    send(supervisor_of(&child), Signal::SIGKILL);
    assert_eq!(child.wait().await, Outcome::SupervisorLost);
    wait_for_release(lock).await;
}

async fn a_timeout_counts_wall_clock_time_and_can_be_replaced(rig: &mut Rig) {
    let (short, long) = (Duration::from_millis(50), Duration::from_secs(3600));
    let started = Instant::now();
    assert_eq!(rig.run(shell("sleep 120").timeout(short)).await.0, Outcome::TimedOut(short));
    assert!(started.elapsed() >= short);
    assert_eq!(rig.run(shell("sleep 0.1").timeout(long)).await.0, Outcome::Exited(0));

    let mut child = rig.spawn(&rig.directory(), shell("sleep 120").timeout(long)).await;
    child.set_timeout(short).await;
    assert_eq!(child.wait().await, Outcome::TimedOut(short));
}

async fn exit_codes_and_signals_are_reported(rig: &mut Rig) {
    for (script, outcome) in [
        ("exit 127", Outcome::Exited(127)),
        ("kill -SEGV $$", Outcome::Signalled(libc::SIGSEGV)),
        // The worker ignores the first of these, and the supervisor blocks the second.
        ("kill -PIPE $$", Outcome::Signalled(libc::SIGPIPE)),
        ("kill -TERM $$", Outcome::Signalled(libc::SIGTERM)),
        ("kill -40 $$", Outcome::Signalled(40)),
        // The supervisor is not in the program's group.
        ("kill -KILL 0", Outcome::Signalled(libc::SIGKILL)),
    ] {
        assert_eq!(rig.run(shell(script)).await.0, outcome, "{script}");
    }
}

async fn input_reaches_the_program_and_fails_once_it_is_closed(rig: &mut Rig) {
    let script = r#"read line; echo "out $line"; echo "err $line" >&2; exec sleep 120 <&-"#;
    let mut child = rig.spawn(&rig.directory(), shell(script).piped_stdin()).await;
    let mut input = child.take_stdin().unwrap();
    input.write_all(b"hello\n").await.unwrap();
    assert_eq!(child.next_line().await.unwrap(), "out hello");
    assert_eq!(child.next_line().await.unwrap(), "err hello");
    // More than a pipe holds, so this would block if anything still had the other end.
    assert!(input.write_all(&vec![0; 4 << 20]).await.is_err());
    assert_eq!(child.kill().await, Outcome::Killed);
}
