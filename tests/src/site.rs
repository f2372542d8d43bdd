//! One user's machine: a working directory, a run root and a queue that nothing else shares.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use tempfile::TempDir;

use crate::{Client, Process, eventually, program};

/// Whom root runs as, to be an ordinary user.
const ORDINARY_UID: u32 = 61_234;

pub struct Site {
    folder: TempDir,
    variables: Vec<(String, String)>,
    uid: Option<u32>,
    has_own_programs: bool,
    redis: Option<Process>,
}

/// What a command left.
#[derive(Debug)]
pub struct Finished {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn signal(pid: u32, signal: Signal) {
    _ = kill(Pid::from_raw(pid as i32), signal);
}

impl Site {
    pub fn embedded() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("bem-test-")
            .permissions(Permissions::from_mode(0o755))
            .tempdir()
            .unwrap();
        let [runs, work, inputs] = ["runs", "work", "inputs"].map(|name| folder.path().join(name));
        fs::create_dir(folder.path().join("project")).unwrap();
        Self { folder, variables: Vec::new(), uid: None, has_own_programs: false, redis: None }
            .with("OSMCP_RUN_ROOT", runs.display())
            .with("OSMCP_WORK_DIR", work.display())
            .with("OPENSTUDIO_MCP_INPUT_ROOT", inputs.display())
            .with("OSMCP_MAX_CONCURRENCY", 1)
            .with("MCP_AUDIT", "off")
            .with("OSMCP_DOCS_URL", "off")
            .with("OSMCP_WEATHER_URL", "off")
    }

    /// With a Redis of its own, on a loopback port and behind a password. It has no worker yet.
    pub fn redis() -> Self {
        let mut site = Self::embedded();
        let port = eventually("a free port", || {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            site.start_redis(&port.to_string()).then_some(port)
        });
        let blobs = site.path("../blobs");
        site.with("OSMCP_REDIS_URL", format!("redis://:sesame@127.0.0.1:{port}"))
            .with("OSMCP_BLOB_URL", format!("file://{}", blobs.display()))
    }

    /// Returns whether the port was free.
    fn start_redis(&mut self, port: &str) -> bool {
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--port", port]);
        command.args(["--requirepass", "sesame", "--appendonly", "yes", "--save", ""]);
        let server = command.current_dir(&self.folder).stdout(Stdio::piped()).spawn();
        let server = Process(server.expect("the tests need redis-server on PATH"));
        let log = BufReader::new(self.redis.insert(server).0.stdout.as_mut().unwrap());
        log.lines().map_while(Result::ok).any(|line| line.contains("Ready to accept"))
    }

    pub fn stop_redis(&mut self) {
        self.redis = None;
    }

    /// After [`Self::stop_redis`], with what it had stored.
    pub fn restart_redis(&mut self) {
        let port = self.variable("OSMCP_REDIS_URL").rsplit(':').next().unwrap().to_owned();
        eventually("Redis's port", || self.start_redis(&port).then_some(()));
    }

    pub fn with(mut self, variable: &str, value: impl ToString) -> Self {
        self.variables.push((variable.into(), value.to_string()));
        self
    }

    pub fn variable(&self, name: &str) -> &str {
        &self.variables.iter().rfind(|(known, _)| known == name).unwrap().1
    }

    /// The product then runs from copies, which no later build replaces.
    pub fn with_own_programs(mut self) -> Self {
        for name in ["bem-mcp", "bem-worker"] {
            self.copy(&program(name), &format!("../{name}"));
        }
        self.has_own_programs = true;
        self
    }

    /// Under root, the product then runs as another uid, from copies that this uid can reach.
    pub fn as_an_ordinary_user(mut self) -> Self {
        if !geteuid().is_root() {
            return self;
        }
        self = self.with_own_programs();
        for folder in ["..", "."] {
            chown(self.path(folder), Some(ORDINARY_UID), Some(ORDINARY_UID)).unwrap();
        }
        self.uid = Some(ORDINARY_UID);
        let home = self.path("..");
        self.with("HOME", home.display()).with("PATH", "/usr/local/bin:/usr/bin:/bin")
    }

    /// The uid that the product runs as.
    pub fn uid(&self) -> u32 {
        self.uid.unwrap_or(geteuid().as_raw())
    }

    /// A path from the working directory. `../` leads out of the roots, but for `runs` and `inputs`.
    pub fn path(&self, name: &str) -> PathBuf {
        match Path::new(name).strip_prefix("..") {
            Ok(beside) => self.folder.path().join(beside),
            Err(_) => self.folder.path().join("project").join(name),
        }
    }

    fn new_path(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.new_path(name), contents).unwrap();
        self.path(name)
    }

    /// By a process of its own: one of ours that had a program open for writing while another
    /// thread forked would make it busy.
    pub fn copy(&self, source: &Path, name: &str) -> PathBuf {
        assert!(
            Command::new("cp")
                .arg("-RL")
                .arg(source)
                .arg(self.new_path(name))
                .status()
                .unwrap()
                .success()
        );
        self.path(name)
    }

    /// Any program, in the site's folder and with its settings alone.
    pub fn other_command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        let is_setting = |name: &str| {
            name != "OSMCP_ENGINES_DIR"
                && ["OSMCP_", "OPENSTUDIO_MCP_", "MCP_", "IDFKIT_MCP_", "ENERGYPLUS_"]
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
        };
        std::env::vars()
            .filter(|(name, _)| is_setting(name))
            .for_each(|(name, _)| _ = command.env_remove(name));
        command.envs(self.variables.iter().cloned()).current_dir(self.path("."));
        command
    }

    pub fn program(&self, name: &str) -> PathBuf {
        if self.has_own_programs { self.path("..").join(name) } else { program(name) }
    }

    /// `bem-mcp` or `bem-worker`.
    pub fn command(&self, name: &str) -> Command {
        let mut command = self.other_command(&self.program(name));
        if let Some(uid) = self.uid {
            command.uid(uid).gid(uid);
        }
        command
    }

    pub fn client(&self) -> Client {
        Client::start(self.command("bem-mcp"))
    }

    pub fn cli(&self, arguments: &[&str]) -> Finished {
        Finished::of(self.command("bem-mcp").args(arguments))
    }

    /// A `bem-worker`, once it is ready. It has no folder in common with the frontend.
    pub fn worker(&self) -> Process {
        self.worker_logging_to(tempfile::NamedTempFile::new_in(&self.folder).unwrap().path())
    }

    pub fn worker_logging_to(&self, log: &Path) -> Process {
        let mut command = self.command("bem-worker");
        command.env_remove("OSMCP_RUN_ROOT").current_dir("/");
        command.stderr(fs::File::create(log).unwrap());
        let mut worker = Process(command.spawn().unwrap());
        eventually("the worker to start", || {
            let log = fs::read_to_string(log).unwrap();
            assert!(worker.0.try_wait().unwrap().is_none(), "{log}");
            log.contains("worker ready").then_some(())
        });
        worker
    }

    /// The workers that this site's frontends have started.
    pub fn local_workers(&self) -> Vec<u32> {
        let ours = |pid: &u32| {
            let arguments = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            arguments.contains("--bem-local-worker")
                && arguments.contains(self.folder.path().to_str().unwrap())
        };
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(ours)
            .collect()
    }

    pub fn kill_local_workers(&self) {
        self.local_workers().into_iter().for_each(|pid| signal(pid, Signal::SIGKILL));
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.kill_local_workers();
    }
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { succeeded: output.status.success(), stdout, stderr }
    }
}
