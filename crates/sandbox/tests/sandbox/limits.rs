//! Each limit stops a bounded glutton, by name, and spares its neighbours.

use bem_sandbox::{Command, Limits, Outcome, is_root};
use tokio::io::AsyncWriteExt;

use crate::rig::{Rig, new_identity, proc_field, python, python_steps, shell, succeed};

crate::cases![
    Once: the_kernels_limits_are_set_and_cannot_be_raised,
    Once: one_file_is_bounded,
    Once: open_files_are_bounded,
    Once: address_space_is_bounded,
    Once: processor_time_is_bounded,
    Once: many_small_files_hit_the_disk_limit,
    Once: empty_files_hit_the_file_count,
    Once: deleted_files_that_are_still_open_count,
    Once: files_count_in_closed_folders_and_too_deep_ones_are_not_allowed,
    Once: a_full_disk_ends_the_program,
    Once: memory_is_bounded_across_the_tree,
    Once: memory_that_the_monitor_could_not_see_is_refused,
    Once: processes_and_threads_are_bounded,
];

const MIB: u64 = 1 << 20;
const LINGER: &str = "time.sleep(120)";

/// Runs `glutton` beside a job of another slot, which must come through.
async fn outcome_beside_a_sibling(rig: &Rig, glutton: Command) -> (Outcome, Vec<String>) {
    let directory = bem_sandbox::Directory::create(&rig.work_root(), new_identity()).unwrap();
    let mut sibling =
        rig.spawn(&directory, shell("read line; /bin/echo $line").piped_stdin()).await;
    let ended = rig.run(glutton).await;
    sibling.take_stdin().unwrap().write_all(b"alive\n").await.unwrap();
    assert_eq!(succeed(sibling).await, ["alive"]);
    ended
}

/// `step` works unconfined, and a program that lingers after it is ended with `outcome`.
async fn assert_stopped(rig: &Rig, step: &str, outcome: Outcome) {
    rig.assert_work_unconfined(&[step]).await;
    assert_eq!(outcome_beside_a_sibling(rig, python_steps(&[step, LINGER])).await.0, outcome);
}

async fn the_kernels_limits_are_set_and_cannot_be_raised(rig: &mut Rig) {
    rig.settings.limits = Limits {
        file_bytes: 12_345,
        open_files: 99,
        cpu_seconds: 500,
        address_space_bytes: 1 << 30,
        ..Limits::default()
    };
    let child = rig.spawn(&rig.directory(), shell("read line").piped_stdin()).await;
    for (label, soft_and_hard) in [
        ("Max file size", ["12345", "12345"]),
        ("Max open files", ["99", "99"]),
        ("Max cpu time", ["500", "501"]),
        ("Max address space", ["1073741824", "1073741824"]),
        ("Max core file size", ["0", "0"]),
    ] {
        assert_eq!(proc_field(child.pid(), "limits", label)[..2], soft_and_hard, "{label}");
    }
    assert_eq!(proc_field(child.pid(), "oom_score_adj", ""), ["1000"]);

    let raise = |name, to| {
        format!(
            "call({}, 0, resource.RLIMIT_{name}, (ctypes.c_uint64 * 2)({to}, {to}), 0)",
            libc::SYS_prlimit64
        )
    };
    rig.assert_refused(&[
        raise("FSIZE", 20_000),
        raise("NOFILE", 200),
        raise("CPU", 600),
        raise("AS", 2_u64 << 30),
        "open('/proc/self/oom_score_adj', 'wb', 0).write(b'999')".into(),
    ])
    .await;
}

async fn one_file_is_bounded(rig: &mut Rig) {
    rig.settings.limits.file_bytes = 1000;
    rig.assert_work_confined(&["write('a', 1000)"]).await;
    rig.assert_refused(&["write('a', 1001)"]).await;
    // The first dies of the signal; Python ignores it and fails with an error of its own.
    for command in [
        shell("exec head -c 2000 /dev/zero >a"),
        python("with open('a', 'w') as a: a.write('x' * 2000)"),
    ] {
        assert_eq!(rig.run(command).await.0, Outcome::FileSizeLimit { bytes: 1000 });
    }
}

async fn open_files_are_bounded(rig: &mut Rig) {
    rig.settings.limits.open_files = 32;
    let steps = ["[os.dup(0) for _ in range(20)]"; 2];
    rig.assert_work_unconfined(&steps).await;
    assert_eq!(rig.try_confined(&steps).await, ["ok", "EMFILE"]);
}

async fn address_space_is_bounded(rig: &mut Rig) {
    rig.settings.limits.address_space_bytes = 256 * MIB;
    let steps = [16, 512].map(|size| format!("mmap.mmap(-1, {size} << 20, mmap.MAP_PRIVATE)"));
    rig.assert_work_unconfined(&steps).await;
    assert_eq!(rig.try_confined(&steps).await, ["ok", "ENOMEM"]);
}

async fn processor_time_is_bounded(rig: &mut Rig) {
    rig.settings.limits.cpu_seconds = 1;
    let spin = |seconds| format!("while time.process_time() < {seconds}: pass");
    rig.assert_work_unconfined(&[spin(1.2)]).await;
    for action in ["SIG_DFL", "SIG_IGN"] {
        let steps = [format!("signal.signal(signal.SIGXCPU, signal.{action})"), spin(30.0)];
        assert_eq!(rig.run(python_steps(&steps)).await.0, Outcome::CpuLimit { seconds: 1 });
    }
}

async fn many_small_files_hit_the_disk_limit(rig: &mut Rig) {
    rig.settings.limits.disk_bytes = MIB;
    let write = |count| {
        format!(
            "for n in range({count}): write(f'{{os.environ.get(\"TMPDIR\", \".\")}}/{{n}}', 10_000)"
        )
    };
    rig.assert_work_confined(&[write(100)]).await;
    assert_stopped(rig, &write(110), Outcome::DiskLimit { bytes: MIB }).await;
    // A program that is over before the first poll is caught too.
    let quick = rig.run(shell("head -c 2000000 /dev/zero >a")).await;
    assert_eq!(quick.0, Outcome::DiskLimit { bytes: MIB });
}

async fn empty_files_hit_the_file_count(rig: &mut Rig) {
    rig.settings.limits.file_count = 50;
    let write = |count| format!("for n in range({count}): write(str(n), 0)");
    rig.assert_work_confined(&[write(50)]).await;
    assert_stopped(rig, &write(51), Outcome::FileCountLimit { files: 50 }).await;
}

async fn deleted_files_that_are_still_open_count(rig: &mut Rig) {
    rig.settings.limits.disk_bytes = MIB;
    let step = "kept = open('a', 'wb', 0); os.unlink('a'); kept.write(bytes(2 << 20))";
    assert_stopped(rig, step, Outcome::DiskLimit { bytes: MIB }).await;
}

async fn files_count_in_closed_folders_and_too_deep_ones_are_not_allowed(rig: &mut Rig) {
    rig.settings.limits.disk_bytes = MIB;
    let unlisted = "os.mkdir('closed', 0o300); write('closed/a', 2 << 20)";
    assert_stopped(rig, unlisted, Outcome::DiskLimit { bytes: MIB }).await;
    rig.assert_work_confined(&["os.makedirs('a/' * 64)"]).await;
    assert_stopped(rig, "os.makedirs('a/' * 65)", Outcome::FolderDepthLimit { levels: 64 }).await;
}

async fn a_full_disk_ends_the_program(rig: &mut Rig) {
    rig.assert_work_confined(&["time.sleep(0.25)"]).await;
    // No disk has this much free.
    rig.settings.limits.min_free_bytes = u64::MAX;
    assert_eq!(rig.run(shell("sleep 120")).await.0, Outcome::LowDiskSpace { bytes: u64::MAX });
}

async fn memory_is_bounded_across_the_tree(rig: &mut Rig) {
    rig.settings.limits.memory_bytes = 100 * MIB;
    // Address space that is never touched does not count.
    let modest =
        "a = b'x' * (40 << 20); b = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE); time.sleep(0.25)";
    rig.assert_work_confined(&[modest]).await;
    // Three children, each as modest, which last as long as their parent.
    let together = "reader, writer = os.pipe()
for _ in range(3):
    if os.fork() == 0:
        os.close(writer); a = b'x' * (40 << 20); os.read(reader, 1); os._exit(0)";
    assert_stopped(rig, together, Outcome::MemoryLimit { bytes: 100 * MIB }).await;
    let alone = "a = b'x' * (120 << 20)";
    assert_stopped(rig, alone, Outcome::MemoryLimit { bytes: 100 * MIB }).await;
}

async fn memory_that_the_monitor_could_not_see_is_refused(rig: &mut Rig) {
    rig.assert_refused(&["mmap.mmap(-1, 4096, mmap.MAP_SHARED)", "os.memfd_create('a')"]).await;
    rig.assert_work_confined(&[
        "write('a'); mmap.mmap(os.open('a', os.O_RDWR), 1, mmap.MAP_SHARED)",
    ])
    .await;
}

async fn processes_and_threads_are_bounded(rig: &mut Rig) {
    rig.settings.limits.processes = 10;
    let forks = |count| {
        format!(
            "reader, writer = os.pipe()
for _ in range({count}):
    if os.fork() == 0:
        os.close(writer); os.read(reader, 1); os._exit(0)"
        )
    };
    let threads = "import _thread
try: [_thread.start_new_thread(time.sleep, (120,)) for _ in range(10)]
except RuntimeError: raise OSError(11, 'no more threads')";
    rig.assert_work_unconfined(&[&forks(10), threads]).await;
    // Another user, since init may be slow to reap what that left.
    rig.identity = new_identity();
    rig.assert_work_confined(&[&forks(9), "time.sleep(0.25)"]).await;
    for step in [&forks(10), threads] {
        if is_root() {
            // The slot's user has nothing else, so the kernel's count is exact.
            let ended = outcome_beside_a_sibling(rig, python_steps(&[step])).await;
            assert_eq!(ended, (Outcome::Exited(0), vec!["EAGAIN".into()]));
        } else {
            assert_stopped(rig, step, Outcome::ProcessLimit { processes: 10 }).await;
        }
    }
}
