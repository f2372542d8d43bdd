//! The Python that runs pip, and the one that hosts the SDK in the sandbox.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{Engines, is_open_to_jobs, programs_on_path};

const ADVICE: &str =
    "install python3 and pip (Debian: apt install python3-pip), or set OSMCP_PYTHON";

/// An interpreter that sandboxed jobs can reach.
#[derive(Clone, Debug)]
pub struct Python {
    pub program: PathBuf,
    pub version: String,
    /// The standard library, `PREFIX/lib/python3.N`.
    library: PathBuf,
}

impl Python {
    /// Isolated from the environment and from installed packages.
    pub const FLAGS: [&str; 2] = ["-I", "-S"];

    /// Looks through shims and virtual environments to the real installation.
    fn describe(program: &Path) -> Option<Self> {
        let script = "import os, sys; print(sys.executable, os.path.dirname(os.__file__), sys.version.split()[0], sep='\\n')";
        let output = Command::new(program)
            .args(Self::FLAGS)
            .args(["-c", script])
            .stdin(Stdio::null())
            .output()
            .ok()?;
        let mut lines = str::from_utf8(&output.stdout).ok()?.lines();
        let mut path = || fs::canonicalize(lines.next()?).ok();
        Some(Self { program: path()?, library: path()?, version: lines.next()?.into() })
    }

    /// What a sandbox must let it read.
    pub fn paths(&self) -> [&Path; 2] {
        [&self.program, self.shared_libraries()]
    }

    /// A copied interpreter would look for libpython where it was built.
    pub fn environment(&self) -> (&'static str, &Path) {
        ("LD_LIBRARY_PATH", self.shared_libraries())
    }

    fn shared_libraries(&self) -> &Path {
        self.library.parent().unwrap_or(&self.library)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(Self::FLAGS).envs([self.environment()]);
        command
    }
}

impl Engines {
    fn python_candidates(&self) -> Vec<PathBuf> {
        match &self.settings.python {
            Some(named) => vec![named.clone()],
            None => [programs_on_path("python3"), vec!["/usr/bin/python3".into()]].concat(),
        }
    }

    /// `python -m pip`, which installing needs.
    pub fn pip(&self) -> Result<Command> {
        let pip = |program: &PathBuf| {
            let mut command = Command::new(program);
            // Not in the user's folder, where a file named pip.py would be run instead.
            command.args(["-m", "pip"]).current_dir("/");
            command
        };
        let works = |program: &&PathBuf| {
            pip(program).arg("--version").output().is_ok_and(|output| output.status.success())
        };
        self.python_candidates()
            .iter()
            .find(works)
            .map(pip)
            .with_context(|| format!("no Python with pip was found; {ADVICE}"))
    }

    pub fn python(&self) -> Result<&Python> {
        if let Some(python) = self.python.get() {
            return Ok(python);
        }
        let mut out_of_reach = None;
        // The system's comes last in the list, and is the likeliest to be within reach.
        for python in
            self.python_candidates().iter().rev().filter_map(|program| Python::describe(program))
        {
            if python.paths().into_iter().all(is_open_to_jobs) {
                return Ok(self.python.get_or_init(|| python));
            }
            out_of_reach = Some(python);
        }
        let copy = self.copy_python(
            &out_of_reach.with_context(|| format!("no Python was found; {ADVICE}"))?,
        )?;
        Ok(self.python.get_or_init(|| copy))
    }

    /// Root's only Python is often in its home (pyenv, conda), which the slots' uids cannot enter.
    fn copy_python(&self, python: &Python) -> Result<Python> {
        let library = Path::new("lib").join(python.library.file_name().unwrap_or_default());
        let folder =
            self.publish(&format!("python-{}", python.version), &|_, _| {}, |_, target| {
                fs::create_dir(target.join("bin"))?;
                fs::copy(&python.program, target.join("bin/python3"))?;
                let wanted = |entry: &walkdir::DirEntry| {
                    let name = entry.file_name().to_string_lossy();
                    match entry.depth() {
                        1 => entry.path() == python.library || name.starts_with("libpython"),
                        _ => !["site-packages", "test"].contains(&&*name),
                    }
                };
                fs::create_dir(target.join("lib"))?;
                for entry in WalkDir::new(python.shared_libraries())
                    .min_depth(1)
                    .into_iter()
                    .filter_entry(wanted)
                {
                    let source = entry?.into_path();
                    let copy =
                        target.join("lib").join(source.strip_prefix(python.shared_libraries())?);
                    if source.is_dir() {
                        fs::create_dir(copy)?;
                    } else if source.is_file() {
                        fs::copy(source, copy)?;
                    }
                }
                Ok(())
            });
        let folder = folder
            .context("Python lies where sandboxed jobs cannot reach it, and could not be copied")?;
        Ok(Python {
            program: folder.join("bin/python3"),
            version: python.version.clone(),
            library: folder.join(library),
        })
    }
}
