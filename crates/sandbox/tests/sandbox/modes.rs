//! Each mode enforces what it reports, and nothing runs when a layer is missing or fails.

use std::{net::UdpSocket, os::unix::fs::MetadataExt};

use bem_sandbox::{
    Command, Directory, Error, Identity, Mode, Network, Outcome, Report, Sandbox, Settings, Step,
    is_root,
};
use libc::*;

use crate::{
    faults::{with_broken_call, with_ignored_call},
    rig::{Rig, finish, set_mode, shell},
};

crate::cases![
    Once: each_mode_enforces_what_it_reports,
    AtEveryAbi: the_report_names_the_level_and_its_weaknesses,
    AtEveryAbi: a_step_that_fails_stops_the_launch,
    Once: a_missing_program_or_path_is_named,
    Once: without_landlock_only_posix_and_off_run,
    AtEveryAbi: without_seccomp_only_the_landlock_mode_goes_on,
    Once: the_self_test_catches_a_kernel_that_ignores_the_rules,
    OnlyAsRoot: root_must_name_another_user,
    OnlyAsRoot: paths_closed_to_the_slots_user_are_reported,
];

async fn self_test(rig: &Rig) -> Result<Report, Error> {
    Sandbox::new(rig.settings.clone())?.self_test(&rig.work_root(), rig.identity).await
}

#[track_caller]
fn assert_unavailable<T: std::fmt::Debug>(result: Result<T, Error>, cause: &str) {
    let Err(Error::Unavailable { problem, remedy }) = result else { panic!("{result:?}") };
    assert!(problem.contains(cause) && !remedy.is_empty(), "{problem}. {remedy}");
}

#[track_caller]
fn assert_failed_at(outcome: Outcome, step: Step, cause: &str) {
    let Outcome::SetupFailed(failure) = outcome else { panic!("{step:?}: the program {outcome}") };
    assert!(failure.step == step && failure.cause.contains(cause), "{step:?}: {failure}");
}

fn send_to(listener: &UdpSocket) -> String {
    let port = listener.local_addr().unwrap().port();
    format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))")
}

async fn each_mode_enforces_what_it_reports(rig: &mut Rig) {
    if rig.abi().await < 6 {
        return rig.skip("needs Landlock ABI 6");
    }
    let listener = UdpSocket::bind("127.0.0.1:0").unwrap();
    let steps = [
        format!("open({:?})", rig.outside_file("target")),
        send_to(&listener),
        "write('large', 2000)".into(),
    ];
    rig.settings.limits.file_bytes = 1000;
    let confined = ["EACCES", "EPERM", "EFBIG"];
    for (word, level, answers) in [
        ("off", Mode::Off, ["ok", "ok", "ok"]),
        ("posix", Mode::Posix, ["ok", "ok", "EFBIG"]),
        ("landlock", Mode::Full, confined),
        ("full", Mode::Full, confined),
        ("auto", Mode::Full, confined),
        ("none", Mode::Full, confined),
    ] {
        rig.settings.mode = word.parse().unwrap();
        assert_eq!(rig.try_confined(&steps).await, answers, "{word}");
        let report = self_test(rig).await.unwrap();
        assert_eq!((report.mode, report.level), (rig.settings.mode, level));
        assert_eq!(report.enforced.contains(&"no network".into()), level == Mode::Full);
        assert_eq!(report.weaknesses.is_empty(), level == Mode::Full && is_root(), "{report:?}");
    }
}

async fn the_report_names_the_level_and_its_weaknesses(rig: &mut Rig) {
    let report = self_test(rig).await.unwrap();
    let abi = report.landlock_abi.unwrap();
    assert!(abi <= rig.settings.max_landlock_abi.unwrap_or(abi));
    assert_eq!(report.level, if abi >= 6 { Mode::Full } else { Mode::Landlock });
    for (words, expected) in [
        ("run as the worker's user", !is_root()),
        ("signals to the worker", abi < 6 && !is_root()),
        ("signals to each other", abi < 6 && is_root()),
        ("truncating", abi < 3),
        ("cannot move", abi < 2),
    ] {
        let listed = report.weaknesses.iter().any(|weakness| weakness.problem.contains(words));
        assert_eq!(listed, expected, "{words}: {report:?}");
    }

    rig.settings.mode = Mode::Full;
    match abi {
        6.. => assert_eq!(self_test(rig).await.unwrap().level, Mode::Full),
        _ => assert_unavailable(self_test(rig).await, "ABI 6"),
    }
}

async fn a_step_that_fails_stops_the_launch(rig: &mut Rig) {
    let sandbox = rig.sandbox();
    let launch = async || {
        let directory = rig.directory();
        let (outcome, _) = finish(sandbox.spawn(&directory, shell(": >ran")).await.unwrap()).await;
        (outcome, directory.open("ran").is_ok())
    };
    assert_eq!(with_broken_call(SYS_reboot, None, launch), (Outcome::Exited(0), true));

    let option = |value: c_int| Some((0, value as u64));
    for (step, call, only_if) in [
        (Step::Process, SYS_setpgid, None),
        (Step::Process, SYS_prctl, option(PR_SET_PDEATHSIG)),
        (Step::Limits, SYS_prlimit64, Some((1, RLIMIT_FSIZE as u64))),
        (Step::Identity, SYS_setgroups, None),
        (Step::Identity, SYS_setresgid, None),
        (Step::Identity, SYS_setresuid, None),
        (Step::Directory, SYS_chdir, None),
        (Step::NoNewPrivileges, SYS_prctl, option(PR_CAP_AMBIENT)),
        (Step::NoNewPrivileges, SYS_prctl, option(PR_SET_NO_NEW_PRIVS)),
        (Step::Landlock, SYS_landlock_create_ruleset, None),
        (Step::Landlock, SYS_landlock_add_rule, None),
        (Step::Landlock, SYS_landlock_restrict_self, None),
        (Step::Seccomp, SYS_seccomp, None),
    ] {
        if step != Step::Identity || is_root() {
            let (outcome, ran) = with_broken_call(call, only_if, launch);
            assert_failed_at(outcome, step, "");
            assert!(!ran, "{step:?}");
        }
    }
}

async fn a_missing_program_or_path_is_named(rig: &mut Rig) {
    for (command, step, cause) in [
        (
            Command::new("no-such-program"),
            Step::Execute,
            "no-such-program is not in /usr/local/bin",
        ),
        (Command::new("./absent"), Step::Execute, "absent: No such file"),
        (Command::new(rig.outside_file("data")), Step::Execute, "data: Permission denied"),
        (shell("true").arg("a\0b"), Step::Execute, "NUL"),
        (shell("true").readable(rig.outside("absent")), Step::Grants, "absent: No such file"),
    ] {
        assert_failed_at(rig.run(command).await.0, step, cause);
    }
}

async fn without_landlock_only_posix_and_off_run(rig: &mut Rig) {
    with_broken_call(SYS_landlock_create_ruleset, None, async || {
        for word in ["auto", "full", "landlock", "typing mistake"] {
            rig.settings.mode = Mode::parse(word);
            assert_unavailable(self_test(rig).await, "does not offer Landlock");
        }
        for mode in [Mode::Posix, Mode::Off] {
            rig.settings.mode = mode;
            assert_eq!(self_test(rig).await.unwrap().level, mode);
        }
    });
}

async fn without_seccomp_only_the_landlock_mode_goes_on(rig: &mut Rig) {
    let abi = rig.abi().await;
    let file = rig.outside_file("target");
    let listener = UdpSocket::bind("127.0.0.1:0").unwrap();
    let datagram = send_to(&listener);
    with_broken_call(SYS_seccomp, None, async || {
        for mode in [Mode::Auto, Mode::Full] {
            rig.settings.mode = mode;
            assert_unavailable(self_test(rig).await, "does not offer seccomp");
        }
        rig.settings.mode = Mode::Landlock;
        if abi < 3 {
            return assert_unavailable(self_test(rig).await, "empty any");
        }
        let report = self_test(rig).await.unwrap();
        assert_eq!(report.level, Mode::Landlock);
        assert!(report.weaknesses[0].problem.contains("not filtered"), "{report:?}");
        rig.assert_refused(&[format!("open({file:?})"), format!("os.truncate({file:?}, 0)")]).await;
        let answer = if abi < 10 { "ok" } else { "EACCES" };
        assert_eq!(rig.try_confined(&[&datagram]).await, [answer]);

        let network = Network::Allow { denied_tcp_ports: vec![1] };
        assert_unavailable(Sandbox::new(Settings { network, ..rig.settings.clone() }), "port");
    });
}

async fn the_self_test_catches_a_kernel_that_ignores_the_rules(rig: &mut Rig) {
    for (call, cause) in [
        (SYS_landlock_restrict_self, "read a file not granted to it"),
        (SYS_seccomp, "opened a socket"),
    ] {
        let result = with_ignored_call(call, async || self_test(rig).await);
        assert_unavailable(result, cause);
    }
}

async fn root_must_name_another_user(rig: &mut Rig) {
    let Identity { uid, gid } = rig.identity.unwrap();
    let ids = [(0, gid), (uid, 0), (u32::MAX, gid), (uid, u32::MAX)];
    for identity in ids.map(|(uid, gid)| Some(Identity { uid, gid })).into_iter().chain([None]) {
        let directory = Directory::create(&rig.work_root(), identity).unwrap();
        assert_unavailable(rig.sandbox().spawn(&directory, shell("true")).await, "no other user");
    }
    assert_eq!(rig.directory().working_folder().metadata().unwrap().uid(), uid);
}

async fn paths_closed_to_the_slots_user_are_reported(rig: &mut Rig) {
    let command = shell("true").readable(rig.outside_file("engine"));
    assert_eq!(rig.run(command.clone()).await.0, Outcome::Exited(0));
    set_mode(&rig.outside(""), 0o700);
    assert_failed_at(rig.run(command).await.0, Step::Grants, "engine: Permission denied");
    set_mode(&rig.work_root(), 0o700);
    assert_unavailable(self_test(rig).await, "enter the working folder");
}
