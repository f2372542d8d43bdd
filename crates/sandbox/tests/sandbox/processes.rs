//! A job has no privilege, learns no secret, and cannot touch another process.

use bem_sandbox::{Child, Command, Mode, Outcome, is_root};
use libc::*;

use crate::{
    rig::{
        Rig, lines_of, new_identity, proc_field, python, set_mode, shell, succeed, supervisor_of,
    },
    stand_in,
};

crate::cases![
    OnlyAsRoot: a_root_workers_program_is_the_slots_user_and_no_more,
    OnlyAsRoot: the_workers_groups_are_dropped,
    OnlyAsRoot: a_setuid_program_gains_nothing,
    Once: no_new_privileges_is_set_in_every_mode_but_off,
    Once: the_environment_is_built_from_empty_and_there_is_no_terminal,
    AtEveryAbi: the_workers_secrets_cannot_be_found,
    AtEveryAbi: signals_stay_within_the_tree,
    AtEveryAbi: another_job_cannot_be_slowed,
    AtEveryAbi: another_job_cannot_be_traced,
];

/// A job of this slot that waits, and the address of a byte in its memory.
async fn start_victim(rig: &Rig) -> (Child, String) {
    let source = "import sys; print(id(b'x')); sys.stdin.read()";
    let mut child = rig.spawn(&rig.directory(), python(source).piped_stdin()).await;
    let address = child.next_line().await.unwrap();
    (child, address)
}

async fn a_root_workers_program_is_the_slots_user_and_no_more(rig: &mut Rig) {
    let id = rig.identity.unwrap().uid.to_string();
    for mode in [Mode::Auto, Mode::Posix] {
        rig.settings.mode = mode;
        let (child, _) = start_victim(rig).await;
        let field = |label| proc_field(child.pid(), "status", label);
        assert_eq!([field("Uid:"), field("Gid:")], [[&*id; 4]; 2]);
        for set in ["CapPrm:", "CapEff:", "CapAmb:"] {
            assert_eq!(field(set), ["0000000000000000"]);
        }
        rig.assert_fail_confined(&["os.setresuid(0, 0, 0)", "os.setresgid(0, 0, 0)"]).await;
    }
    rig.settings.mode = Mode::Off;
    rig.assert_work_confined(&["os.setresuid(0, 0, 0)", "os.setresgid(0, 0, 0)"]).await;
}

async fn the_workers_groups_are_dropped(rig: &mut Rig) {
    for (confined, groups) in [(false, &[stand_in::EXTRA_GROUP][..]), (true, &[])] {
        let mut worker = stand_in::command(rig, "import os; print(os.getgroups())", confined);
        assert_eq!(lines_of(worker.output().await.unwrap())[1], format!("{groups:?}"));
    }
}

async fn a_setuid_program_gains_nothing(rig: &mut Rig) {
    // It belongs to another unused user, so that it is of no use to anyone who finds it.
    let (tool, owner) = (rig.outside("id"), new_identity().unwrap().uid.to_string());
    let mut install = std::process::Command::new("install");
    assert!(install.args(["-o", &owner, "/usr/bin/id"]).arg(&tool).status().unwrap().success());
    set_mode(&tool, 0o4755);
    let directory = rig.directory();
    let mut unconfined = rig.unconfined(&directory, tool.to_str().unwrap());
    if lines_of(unconfined.arg("-u").output().await.unwrap()) != [owner] {
        return rig.skip("this machine ignores the setuid bit even unconfined");
    }
    for mode in [Mode::Auto, Mode::Posix] {
        rig.settings.mode = mode;
        let slot = rig.identity.unwrap().uid.to_string();
        assert_eq!(rig.run(Command::new(&tool).arg("-u")).await, (Outcome::Exited(0), vec![slot]));
    }
}

async fn no_new_privileges_is_set_in_every_mode_but_off(rig: &mut Rig) {
    if nix::sys::prctl::get_no_new_privs().unwrap() {
        return rig.skip("the suite itself runs with no_new_privs");
    }
    for (mode, flag) in [(Mode::Off, "0"), (Mode::Posix, "1"), (Mode::Auto, "1")] {
        rig.settings.mode = mode;
        let (child, _) = start_victim(rig).await;
        assert_eq!(proc_field(child.pid(), "status", "NoNewPrivs:"), [flag], "{mode}");
    }
}

async fn the_environment_is_built_from_empty_and_there_is_no_terminal(rig: &mut Rig) {
    for mode in [Mode::Auto, Mode::Off] {
        rig.settings.mode = mode;
        let directory = rig.directory();
        let top = directory.working_folder().parent().unwrap().display().to_string();
        let child = rig.spawn(&directory, Command::new("env").env("EXTRA", "a b=$c")).await;
        let expected = [
            "EXTRA=a b=$c",
            &format!("HOME={top}/home"),
            "LANG=C.UTF-8",
            "PATH=/usr/local/bin:/usr/bin:/bin",
            &format!("TMPDIR={top}/tmp"),
        ];
        assert_eq!(succeed(child).await, expected);

        // A new session has no terminal.
        let child = rig.spawn(&directory, shell("sleep 120")).await;
        let session = proc_field(child.pid(), "status", "NSsid:");
        assert_eq!(session[0], supervisor_of(&child).to_string());
        rig.assert_work_confined(&["assert os.path.samestat(os.fstat(0), os.stat('/dev/null'))"])
            .await;
    }
}

async fn the_workers_secrets_cannot_be_found(rig: &mut Rig) {
    let everywhere = ["environment", "descriptor", "proc environ", "proc cmdline", "proc fd"];
    for (confined, places) in [(false, &everywhere[..]), (true, &[])] {
        let mut worker = stand_in::command(rig, include_str!("programs/snoop.py"), confined);
        worker.env("PASSWORD", "planted-secret").arg("--password=planted-secret");
        assert_eq!(lines_of(worker.output().await.unwrap())[1..], [places, &["searched"]].concat());
    }
}

async fn signals_stay_within_the_tree(rig: &mut Rig) {
    let (victim, _) = start_victim(rig).await;
    // Harmless if it arrives.
    let signal = |pid: u32| {
        [
            format!("os.kill({pid}, signal.SIGURG)"),
            format!("os.killpg({pid}, signal.SIGURG)"),
            format!("call({SYS_tgkill}, {pid}, {pid}, {SIGURG})"),
            format!("signal.pidfd_send_signal(os.pidfd_open({pid}), signal.SIGURG)"),
        ]
    };
    let job = signal(victim.pid());
    // This process is the worker, and a confined program's parent is its supervisor.
    let keepers = [std::process::id().to_string(), "os.getppid()".into()]
        .map(|pid| format!("os.kill({pid}, signal.SIGURG)"));
    rig.assert_work_unconfined(&job).await;
    // The owner of a descriptor is signalled by the kernel.
    rig.assert_refused(&[format!("fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {})", victim.pid())])
        .await;

    let scoped = rig.abi().await >= 6;
    if scoped {
        rig.assert_fail_confined(&job).await;
    } else {
        // As the report's weaknesses say: without the scope, one user's processes are not apart.
        rig.assert_work_confined(&job[..1]).await;
    }
    if scoped || is_root() {
        rig.identity = None;
        rig.assert_work_unconfined(&keepers).await;
        rig.identity = new_identity();
        rig.assert_fail_confined(&[&job[..], &keepers].concat()).await;
    }
}

async fn another_job_cannot_be_slowed(rig: &mut Rig) {
    let (victim, _) = start_victim(rig).await;
    let steps = |pid: u32| {
        [
            format!("resource.prlimit({pid}, resource.RLIMIT_NOFILE, (64, 64))"),
            format!("os.setpriority(os.PRIO_PROCESS, {pid}, 19)"),
            format!("os.sched_setaffinity({pid}, os.sched_getaffinity(0))"),
            format!("os.setpriority(os.PRIO_PGRP, {pid}, 19)"),
            format!("os.sched_setscheduler({pid}, os.SCHED_BATCH, os.sched_param(0))"),
            format!("call({SYS_ioprio_set}, 1, {pid}, 3 << 13)"),
        ]
    };
    rig.assert_refused(&steps(victim.pid())).await;
    // Zero names the caller.
    rig.assert_work_confined(&steps(0)[..3]).await;
}

async fn another_job_cannot_be_traced(rig: &mut Rig) {
    let (victim, address) = start_victim(rig).await;
    let pid = victim.pid();
    let vectors = format!(
        "(ctypes.c_size_t * 2)(ctypes.addressof(byte), 1), 1, (ctypes.c_size_t * 2)({address}, 1), 1"
    );
    rig.assert_refused_if_possible(&[
        format!("byte = ctypes.c_char(); call({SYS_process_vm_readv}, {pid}, {vectors}, 0)"),
        format!("call({SYS_process_vm_writev}, {pid}, {vectors}, 0)"),
        format!("open('/proc/{pid}/mem', 'rb')"),
        format!("os.readlink('/proc/{pid}/cwd')"),
        format!("open('/proc/{pid}/fd/1', 'wb')"),
        format!("call({SYS_pidfd_getfd}, os.pidfd_open({pid}), 1, 0)"),
        format!("call({SYS_ptrace}, {PTRACE_SEIZE}, {pid}, 0, 0)"),
    ])
    .await;
}
