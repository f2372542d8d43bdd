//! What a case works with: a private folder, a slot's user, and ways to run one program confined
//! and unconfined.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{self, Stdio},
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use bem_sandbox::{Child, Command, Directory, Identity, Outcome, Sandbox, Settings, is_root};
use tempfile::TempDir;

pub const PYTHON: &str = "/usr/bin/python3";
/// No site packages, which start slowly; no buffering, so that a line is an event.
pub const PYTHON_FLAGS: [&str; 2] = ["-ISu", "-c"];
const STEPS: &str = include_str!("programs/steps.py");

pub struct Rig {
    pub settings: Settings,
    /// The slot's user, if the suite runs as root.
    pub identity: Option<Identity>,
    /// Why this machine cannot run the case.
    pub skipped: Option<String>,
    root: TempDir,
}

impl Rig {
    pub fn new(max_landlock_abi: Option<u32>) -> Self {
        // Not TMPDIR, which may be closed to other users.
        let root = TempDir::with_prefix_in("bem-sandbox-", "/tmp").unwrap();
        set_mode(root.path(), 0o755);
        let settings = Settings { max_landlock_abi, ..Settings::default() };
        let rig = Self { settings, identity: new_identity(), skipped: None, root };
        fs::create_dir(rig.outside("")).unwrap();
        set_mode(&rig.outside(""), 0o777);
        rig
    }

    pub fn skip(&mut self, reason: impl Into<String>) {
        self.skipped = Some(reason.into());
    }

    pub fn work_root(&self) -> PathBuf {
        self.root.path().join("runs")
    }

    /// A path in a folder that is open to every user, so that only the sandbox protects it.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.root.path().join("outside").join(name)
    }

    /// Makes a file there that every user may change.
    pub fn outside_file(&self, name: &str) -> PathBuf {
        let path = self.outside(name);
        fs::write(&path, "precious").unwrap();
        set_mode(&path, 0o666);
        path
    }

    pub fn sandbox(&self) -> Sandbox {
        Sandbox::new(self.settings.clone()).unwrap()
    }

    pub fn directory(&self) -> Directory {
        Directory::create(&self.work_root(), self.identity).unwrap()
    }

    /// The Landlock ABI in force.
    pub async fn abi(&self) -> u32 {
        let report = self.sandbox().self_test(&self.work_root(), self.identity).await;
        report.unwrap().landlock_abi.unwrap()
    }

    pub async fn spawn(&self, directory: &Directory, command: Command) -> Child {
        self.sandbox().spawn(directory, command).await.unwrap()
    }

    /// Runs `command` to its end in a fresh directory.
    pub async fn run(&self, command: Command) -> (Outcome, Vec<String>) {
        finish(self.spawn(&self.directory(), command).await).await
    }

    /// A plain child process of the slot's user, in the working folder of `directory`.
    pub fn unconfined(&self, directory: &Directory, program: &str) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        command.current_dir(directory.working_folder()).env_clear().stdin(Stdio::null());
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("LANG", "C.UTF-8");
        if let Some(Identity { uid, gid }) = directory.identity() {
            command.uid(uid).gid(gid);
        }
        command.kill_on_drop(true);
        command
    }

    /// The answer to each step of `programs/steps.py`, without a sandbox.
    pub async fn try_unconfined(&self, steps: &[impl AsRef<str>]) -> Vec<String> {
        let directory = self.directory();
        let mut python = self.unconfined(&directory, PYTHON);
        python.args(PYTHON_FLAGS).arg(STEPS).args(steps.iter().map(AsRef::as_ref));
        lines_of(python.output().await.unwrap())
    }

    /// The answer to each step, in the sandbox.
    pub async fn try_confined(&self, steps: &[impl AsRef<str>]) -> Vec<String> {
        succeed(self.spawn(&self.directory(), python_steps(steps)).await).await
    }

    pub async fn assert_work_unconfined(&self, steps: &[impl AsRef<str>]) {
        assert_answers(steps, &self.try_unconfined(steps).await, true);
    }

    pub async fn assert_work_confined(&self, steps: &[impl AsRef<str>]) {
        assert_answers(steps, &self.try_confined(steps).await, true);
    }

    pub async fn assert_fail_confined(&self, steps: &[impl AsRef<str>]) {
        assert_answers(steps, &self.try_confined(steps).await, false);
    }

    /// Each step works without the sandbox and fails in it.
    pub async fn assert_refused(&self, steps: &[impl AsRef<str>]) {
        self.assert_work_unconfined(steps).await;
        self.assert_fail_confined(steps).await;
    }

    /// The same, for steps that a container or a kernel's settings may forbid already.
    pub async fn assert_refused_if_possible(&mut self, steps: &[impl AsRef<str>]) {
        match self.try_unconfined(steps).await.iter().find(|answer| *answer != "ok") {
            Some(error) => self.skip(format!("this machine answers {error} even unconfined")),
            None => self.assert_fail_confined(steps).await,
        }
    }
}

pub fn assert_answers(steps: &[impl AsRef<str>], answers: &[String], ok: bool) {
    assert_eq!(answers.len(), steps.len(), "{answers:#?}");
    for (step, answer) in steps.iter().zip(answers) {
        assert_eq!(answer == "ok", ok, "`{}` answered {answer}", step.as_ref());
    }
}

/// For root, a user that no other case has, within the 65,536 ids that any container maps.
pub fn new_identity() -> Option<Identity> {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let uid = 30_000 + process::id() % 30 * 1000 + NEXT.fetch_add(1, Ordering::Relaxed);
    is_root().then_some(Identity { uid, gid: uid })
}

/// Runs `work` on this thread. Only a failing case comes near the time limit.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let ended =
        runtime.block_on(async { tokio::time::timeout(Duration::from_secs(60), work).await });
    runtime.shutdown_background();
    ended.expect("the case waited for something that never happened")
}

pub fn python(source: &str) -> Command {
    Command::new(PYTHON).args(PYTHON_FLAGS).arg(source)
}

pub fn python_steps(steps: &[impl AsRef<str>]) -> Command {
    python(STEPS).args(steps.iter().map(AsRef::as_ref))
}

pub fn shell(script: &str) -> Command {
    Command::new("sh").args(["-c", script])
}

pub async fn finish(mut child: Child) -> (Outcome, Vec<String>) {
    let mut lines = Vec::new();
    while let Some(line) = child.next_line().await {
        lines.push(line);
    }
    (child.wait().await, lines)
}

/// The output of a program that must succeed.
pub async fn succeed(child: Child) -> Vec<String> {
    let (outcome, lines) = finish(child).await;
    assert!(outcome.success(), "the program {outcome}: {lines:#?}");
    lines
}

/// The same, for a plain child process.
pub fn lines_of(output: process::Output) -> Vec<String> {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(Into::into).collect()
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// The words after `label` in a file of `/proc/<pid>`, read from outside the sandbox.
pub fn proc_field(pid: u32, file: &str, label: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    let rest = text.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    rest.split_whitespace().map(Into::into).collect()
}

pub fn supervisor_of(child: &Child) -> u32 {
    proc_field(child.pid(), "status", "PPid:")[0].parse().unwrap()
}
