//! A program reaches its own files and those granted to it, and no others.

use std::{
    fs::{self, File},
    os::unix::fs::{MetadataExt, chown},
    path::Path,
};

use bem_sandbox::{Directory, Error, Outcome, Step};

use crate::rig::{Rig, assert_answers, new_identity, python_steps, set_mode, shell, succeed};

crate::cases![
    AtEveryAbi: files_outside_cannot_be_read_or_changed,
    AtEveryAbi: a_granted_path_can_be_read_and_run_but_not_changed,
    AtEveryAbi: a_siblings_file_and_a_cached_input_keep_their_metadata,
    AtEveryAbi: jobs_share_no_scratch_space,
    Once: a_grant_that_holds_the_work_root_is_refused,
    Once: staging_refuses_names_and_links_that_leave_the_folder,
    Once: staging_replaces_a_file_without_writing_through_its_hard_links,
];

/// Steps that harm `file` or its folder, in an order in which all can succeed.
fn changes_to(file: &Path) -> Vec<String> {
    let beside = |name| file.with_file_name(name);
    vec![
        format!("open({file:?}, 'a').write('x')"),
        format!("os.truncate({file:?}, 1)"),
        format!("os.open({file:?}, os.O_RDONLY | os.O_TRUNC)"),
        format!("os.open({file:?}, os.O_ACCMODE | os.O_TRUNC)"),
        format!("os.symlink({file:?}, 'soft'); write('soft')"),
        format!("os.link({file:?}, 'hard')"),
        format!("write({:?})", beside("new")),
        format!("os.mkdir({:?})", beside("folder")),
        format!("os.mkfifo({:?})", beside("fifo")),
        format!("os.symlink('x', {:?})", beside("link")),
        format!("os.rename({file:?}, 'taken')"),
        format!("write('mine'); os.rename('mine', {file:?})"),
        format!("os.unlink({file:?})"),
    ]
}

/// Shows that the changes work unconfined, and puts the file back.
async fn prepare_target(rig: &Rig) -> std::path::PathBuf {
    let file = rig.outside_file("target");
    rig.assert_work_unconfined(&changes_to(&file)).await;
    fs::remove_dir(rig.outside("folder")).unwrap();
    for name in ["new", "fifo", "link"] {
        fs::remove_file(rig.outside(name)).unwrap();
    }
    rig.outside_file("target")
}

async fn files_outside_cannot_be_read_or_changed(rig: &mut Rig) {
    let file = prepare_target(rig).await;
    let mut steps = vec![
        format!("open({file:?}).read()"),
        format!("open('/proc/self/root' + {file:?}).read()"),
        format!("os.symlink({file:?}, 'peek'); open('peek').read()"),
        format!("os.listdir({:?})", rig.outside("")),
        "write('../beside-the-working-folder')".into(),
    ];
    rig.assert_work_unconfined(&steps).await;
    steps.extend(changes_to(&file));
    rig.assert_fail_confined(&steps).await;
    assert_eq!(fs::read_to_string(file).unwrap(), "precious");
}

async fn a_granted_path_can_be_read_and_run_but_not_changed(rig: &mut Rig) {
    let file = prepare_target(rig).await;
    let changes = changes_to(&file);
    let command = python_steps(&changes).readable(rig.outside(""));
    assert_answers(&changes, &succeed(rig.spawn(&rig.directory(), command).await).await, false);

    // Another process writes it: a child forked here meanwhile would keep it busy.
    let tool = rig.outside("tool");
    assert!(
        std::process::Command::new("cp").arg("/bin/cat").arg(&tool).status().unwrap().success()
    );
    set_mode(&tool, 0o755);
    let command = shell(&format!("{tool:?} {file:?}"));
    assert_eq!(rig.run(command.clone()).await.0, Outcome::Exited(126));
    assert_eq!(rig.run(command.clone().readable(&tool)).await.0, Outcome::Exited(1));
    let granted = rig.run(command.readable(rig.outside(""))).await;
    assert_eq!(granted, (Outcome::Exited(0), vec!["precious".into()]));
}

async fn a_siblings_file_and_a_cached_input_keep_their_metadata(rig: &mut Rig) {
    let changes = |file: &Path| {
        [
            format!("os.chmod({file:?}, 0o777)"),
            format!("os.utime({file:?}, (1, 1))"),
            format!("os.utime({file:?})"),
            format!("os.chown({file:?}, -1, os.getgid())"),
            format!("os.fchmod(os.open({file:?}, os.O_RDONLY), 0o707)"),
            format!("os.utime(os.open({file:?}, os.O_RDONLY), (2, 2))"),
        ]
    };
    let metadata = |file: &Path| {
        let file = fs::metadata(file).unwrap();
        (file.mode(), file.gid(), file.nlink(), file.modified().unwrap(), file.ctime_nsec())
    };
    let own = rig.outside_file("own");
    chown(&own, rig.identity.map(|user| user.uid), None).unwrap();
    let before = metadata(&own);
    rig.assert_work_unconfined(&changes(&own)).await;
    assert_ne!(metadata(&own), before);

    let sibling = Directory::create(&rig.work_root(), new_identity()).unwrap();
    sibling.stage_bytes("model.idf", b"precious").unwrap();
    let siblings_file = sibling.working_folder().join("model.idf");
    let siblings_top = sibling.working_folder().parent().unwrap().to_owned();
    assert_eq!(metadata(&siblings_top).0 & 0o777, 0o700);
    let cached = rig.outside_file("cached");
    set_mode(&cached, 0o644);
    let directory = rig.directory();
    directory.stage_file("input", &File::open(&cached).unwrap()).unwrap();

    let targets = [&*siblings_file, &siblings_top, &cached];
    let before = targets.map(metadata);
    let mut steps = targets.map(changes).concat();
    steps.extend(changes(Path::new("input")));
    steps.push("write('input')".into());
    // Some answer "ok" and do nothing, so the files are the evidence.
    succeed(rig.spawn(&directory, python_steps(&steps).readable(&cached)).await).await;
    assert_eq!(targets.map(metadata), before);
    assert_eq!(fs::read_to_string(cached).unwrap(), "precious");
    assert_eq!(fs::read_to_string(directory.working_folder().join("input")).unwrap(), "x");
}

async fn jobs_share_no_scratch_space(rig: &mut Rig) {
    let name = format!("bem-sandbox-{}", uuid::Uuid::new_v4());
    let shared = ["/tmp", "/var/tmp", "/dev/shm"]
        .map(|folder| format!("write('{folder}/{name}'); os.unlink('{folder}/{name}')"));
    rig.assert_refused(&shared).await;

    let list = r#"find . "$HOME" "$TMPDIR" -mindepth 1"#;
    let first = rig.directory();
    let script = format!(r#"touch left "$HOME/left" "$TMPDIR/left" && {list}"#);
    let left = succeed(rig.spawn(&first, shell(&script)).await).await;
    assert_eq!(left.len(), 3);
    // The next job has the same user, and even knows where to look.
    rig.assert_refused(&[&left[1], &left[2]].map(|path| format!("open({path:?})"))).await;
    assert_eq!(rig.run(shell(list)).await, (Outcome::Exited(0), vec![]));
    drop(first);
    assert_eq!(fs::read_dir(rig.work_root()).unwrap().count(), 0);
}

async fn a_grant_that_holds_the_work_root_is_refused(rig: &mut Rig) {
    let link = rig.outside("link");
    std::os::unix::fs::symlink(rig.work_root(), &link).unwrap();
    for path in [rig.work_root(), rig.outside(".."), link] {
        let (outcome, _) = rig.run(shell("true").readable(path)).await;
        let Outcome::SetupFailed(failure) = outcome else { panic!("the program {outcome}") };
        assert_eq!(failure.step, Step::Grants);
        assert!(failure.cause.contains("holds the work root"), "{failure}");
    }
}

async fn staging_refuses_names_and_links_that_leave_the_folder(rig: &mut Rig) {
    let (file, folder) = (rig.outside_file("target"), rig.outside(""));
    let directory = rig.directory();
    let script = format!(
        "ln -s {file:?} file; ln -s {folder:?} folder; ln -s {folder:?}/new dangling; mkfifo fifo"
    );
    succeed(rig.spawn(&directory, shell(&script)).await).await;
    // A plain write does follow them.
    fs::write(directory.working_folder().join("folder/target"), "reached").unwrap();

    let absolute = file.to_str().unwrap();
    let upward = "../../../outside/target";
    for name in ["file", "folder/target", "folder/a/b", "dangling", "fifo", absolute, upward] {
        let staged = directory.stage_bytes(name, b"overwritten");
        assert!(matches!(staged, Err(Error::BadName { .. })), "{name}: {staged:?}");
        assert!(directory.open(name).is_err(), "{name}");
    }
    assert_eq!(fs::read_to_string(file).unwrap(), "reached");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

async fn staging_replaces_a_file_without_writing_through_its_hard_links(rig: &mut Rig) {
    let directory = rig.directory();
    directory.stage_bytes("a/b/input", b"old\n").unwrap();
    succeed(rig.spawn(&directory, shell("ln a/b/input a/b/other")).await).await;
    directory.stage_bytes("a/b/input", b"new\n").unwrap();
    let read = rig.spawn(&directory, shell("cat a/b/input a/b/other")).await;
    assert_eq!(succeed(read).await, ["new", "old"]);
}
