//! What a program leaves behind, or prints, cannot redirect, hang or flood its reader.

use std::{fs, io::Read};

use bem_sandbox::{Collection, Directory, Error, Limits, MAX_LINE_BYTES, Outcome, Refusal};

use crate::rig::{Rig, assert_answers, finish, python, python_steps, shell, succeed};

crate::cases![
    AtEveryAbi: only_plain_files_are_collected,
    Once: sizes_and_counts_are_bounded,
    Once: a_deep_or_closed_tree_is_bounded_and_removed,
    Once: nothing_is_collected_while_a_program_runs,
    Once: an_endless_line_is_cut_and_control_codes_are_stripped,
    Once: a_sweep_spares_live_directories_and_other_files,
];

/// A directory in which all of `steps` have been carried out.
async fn left_by(rig: &Rig, steps: &[&str]) -> Directory {
    let directory = rig.directory();
    assert_answers(steps, &succeed(rig.spawn(&directory, python_steps(steps)).await).await, true);
    directory
}

fn names(collection: &Collection) -> Vec<&str> {
    collection.files.iter().map(|output| &*output.name).collect()
}

fn refusals(collection: &Collection) -> Vec<(&str, Refusal)> {
    collection.refused.iter().map(|refused| (&*refused.name, refused.reason.clone())).collect()
}

async fn only_plain_files_are_collected(rig: &mut Rig) {
    let secret = rig.outside_file("secret");
    let steps = [
        "os.mkdir('run'); write('run/Café 1.sql', 3)",
        "os.write(os.open('closed', os.O_CREAT | os.O_WRONLY, 0), b'xx')",
        &format!("os.symlink({secret:?}, 'link'); os.symlink({:?}, 'linked')", rig.outside("")),
        "os.mkfifo('fifo')",
        "write('hard1'); os.link('hard1', 'hard2')",
        r"write('odd\n'); write('odd\x1b'); write('odd\\'); write(b'odd\xff')",
    ];
    let directory = left_by(rig, &steps).await;
    // A plain read does follow the link.
    assert_eq!(fs::read_to_string(directory.working_folder().join("link")).unwrap(), "precious");

    let collection = directory.collect(&Limits::default()).unwrap();
    assert_eq!(names(&collection), ["closed", "run/Café 1.sql"]);
    for (output, expected) in collection.files.iter().zip(["xx", "xxx"]) {
        let mut content = String::new();
        output.open().unwrap().read_to_string(&mut content).unwrap();
        assert_eq!((&*content, output.size), (expected, expected.len() as u64));
    }
    let expected = [
        ("fifo", Refusal::Special),
        ("hard1", Refusal::HardLink),
        ("hard2", Refusal::HardLink),
        ("link", Refusal::Symlink),
        ("linked", Refusal::Symlink),
        (r"odd\\", Refusal::OddName),
        (r"odd\n", Refusal::OddName),
        (r"odd\u{1b}", Refusal::OddName),
        ("odd\u{fffd}", Refusal::OddName),
    ];
    assert_eq!(refusals(&collection), expected);
    for name in ["fifo", "hard1", "link", "linked/secret", "run", "absent"] {
        assert!(directory.open(name).is_err(), "{name}");
    }

    drop((directory, collection));
    assert_eq!(fs::read_dir(rig.work_root()).unwrap().count(), 0);
    assert!(secret.exists());
}

async fn sizes_and_counts_are_bounded(rig: &mut Rig) {
    (rig.settings.limits.file_bytes, rig.settings.limits.disk_bytes) = (0, 0);
    let steps = ["open('sparse', 'w').truncate(1 << 40)", "for name in 'abcd': write(name, 10)"];
    let directory = left_by(rig, &steps).await;
    let collect = |limits| directory.collect(&limits).unwrap();

    let all = collect(Limits::default());
    assert_eq!(names(&all), ["a", "b", "c", "d"]);
    assert_eq!(refusals(&all), [("sparse", Refusal::TooLarge)]);
    assert_eq!(collect(Limits { disk_bytes: 39, ..Limits::default() }).files.len(), 3);
    assert_eq!(collect(Limits { file_bytes: 9, ..Limits::default() }).files.len(), 0);
    let few = collect(Limits { file_count: 2, ..rig.settings.limits });
    assert_eq!(few.files.len(), 2);
    assert!(matches!(refusals(&few)[..], [(_, Refusal::TooMany)]), "{few:?}");
}

async fn a_deep_or_closed_tree_is_bounded_and_removed(rig: &mut Rig) {
    // No monitor ends the program early, and it may close its own folders.
    rig.settings.mode = bem_sandbox::Mode::Off;
    let steps = [
        "os.mkdir('closed'); write('closed/file'); os.chmod('closed', 0)",
        // Deeper than a path can name, and than a process usually has descriptors.
        "for _ in range(2500): os.mkdir('d'); os.chdir('d')",
        "write('bottom')",
    ];
    let directory = left_by(rig, &steps).await;
    let collection = directory.collect(&Limits::default()).unwrap();
    assert_eq!(names(&collection), ["closed/file"]);
    assert_eq!(refusals(&collection), [(&*["d"; 65].join("/"), Refusal::TooDeep)]);
    drop((directory, collection));
    assert_eq!(fs::read_dir(rig.work_root()).unwrap().count(), 0);
}

async fn nothing_is_collected_while_a_program_runs(rig: &mut Rig) {
    let directory = rig.directory();
    let mut child = rig.spawn(&directory, shell(": >out; echo written; sleep 120")).await;
    child.next_line().await.unwrap();
    assert!(matches!(directory.collect(&Limits::default()), Err(Error::StillRunning)));
    assert!(matches!(directory.open("out"), Err(Error::StillRunning)));
    child.kill().await;
    assert_eq!(names(&directory.collect(&Limits::default()).unwrap()), ["out"]);
}

async fn an_endless_line_is_cut_and_control_codes_are_stripped(rig: &mut Rig) {
    let source = r"print('x' * (8 << 20)); print('\x1b[2J\x1b[31mZone\a 1\r')";
    let ended = finish(rig.spawn(&rig.directory(), python(source)).await).await;
    assert_eq!(
        ended,
        (Outcome::Exited(0), vec!["x".repeat(MAX_LINE_BYTES) + "…", "Zone 1".into()])
    );
    // Output that nobody reads does not keep a program from ending.
    assert!(rig.spawn(&rig.directory(), python(source)).await.wait().await.success());
}

async fn a_sweep_spares_live_directories_and_other_files(rig: &mut Rig) {
    let live = rig.directory();
    let run_name = || rig.work_root().join(format!("bem-run-{}", uuid::Uuid::new_v4().simple()));
    let (abandoned, other) = (run_name(), rig.work_root().join("bem-run-notes"));
    fs::create_dir_all(abandoned.join("work")).unwrap();
    fs::create_dir(&other).unwrap();
    let linked = rig.outside_file("kept");
    std::os::unix::fs::symlink(rig.outside(""), run_name()).unwrap();

    assert_eq!(Directory::sweep(&rig.work_root()).unwrap(), 1);
    assert!(!abandoned.exists());
    assert!(live.working_folder().exists() && other.exists() && linked.exists());
}
