//! The product's binaries, its engines, and Python environments.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock};

use bem_engines::{EngineSettings, Engines, Python, SDK};

use crate::{Finished, Site, repository};

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// `target/debug` or `target/release`, whichever this program is in.
fn profile_folder() -> PathBuf {
    let this = env::current_exe().unwrap();
    this.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap().into()
}

pub fn build_folder() -> PathBuf {
    profile_folder().parent().unwrap().into()
}

static PROGRAMS: OnceLock<PathBuf> = OnceLock::new();

/// In place of those that [`program`] would build.
pub fn use_programs_in(folder: &Path) {
    PROGRAMS.set(folder.canonicalize().unwrap()).expect("no program has been used yet");
    succeed(Command::new(program("bem-mcp")).arg("setup"));
}

/// Built first, since cargo does not know that this package needs another's binaries.
pub fn program(name: &str) -> PathBuf {
    let folder = PROGRAMS.get_or_init(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--workspace", "--bin=bem-mcp", "--bin=bem-worker"])
            .current_dir(repository(""));
        // Build scripts that read what cargo set for this package would run again.
        let is_ours = |name: &str| {
            ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
        };
        env::vars()
            .filter(|(name, _)| is_ours(name))
            .for_each(|(name, _)| _ = cargo.env_remove(name));
        succeed(cargo.args(profile_folder().ends_with("release").then_some("--release")));
        succeed(Command::new(profile_folder().join("bem-mcp")).arg("setup"));
        profile_folder()
    });
    folder.join(name)
}

/// The engines in their usual place, installed.
pub fn engines() -> Engines {
    program("bem-mcp");
    let engines_dir = env::var_os("OSMCP_ENGINES_DIR").map(PathBuf::from);
    Engines::new(EngineSettings { engines_dir, ..Default::default() }).unwrap()
}

/// One of the models or weather files that come with the engine.
pub fn example(path: &str) -> PathBuf {
    engines().examples().unwrap().join(path)
}

/// The interpreter of a virtual environment in the build folder that has these requirements.
pub fn python_with(name: &str, requirements: &[impl AsRef<Path>]) -> PathBuf {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let folder = build_folder().join(name);
    if !folder.join("bin/pip").exists() {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&folder));
    }
    let requirements = requirements.iter().map(AsRef::as_ref);
    succeed(Command::new(folder.join("bin/pip")).args(["install", "--quiet"]).args(requirements));
    folder.join("bin/python")
}

/// What a script in `tests/python` prints. Its first argument is the SDK's folder.
pub fn with_sdk(site: &Site, script: &str, arguments: &[&Path]) -> String {
    let engines = engines();
    let python = engines.python().unwrap();
    let mut command = site.other_command(&python.program);
    command.envs([python.environment()]).args(Python::FLAGS);
    command.arg(repository("tests/python").join(script)).arg(engines.installed(&SDK).unwrap());
    let finished = Finished::of(command.args(arguments));
    assert!(finished.succeeded, "{finished:?}");
    finished.stdout
}

/// The same for two OSMs that differ only in their handles, which are random.
pub fn fingerprint(osm: &Path) -> String {
    const HANDLE_LENGTH: usize = 36;
    let (text, mut numbers) =
        (std::fs::read_to_string(osm).unwrap(), std::collections::HashMap::new());
    let numbered = text.split(['{', '}']).enumerate().map(|(at, part)| {
        let next = numbers.len();
        match at % 2 == 1 && part.len() == HANDLE_LENGTH {
            true => numbers.entry(part).or_insert(next).to_string(),
            false => part.into(),
        }
    });
    bem_jobs::BlobId::of(numbered.collect::<String>().as_bytes()).to_string()
}
