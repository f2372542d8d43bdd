//! Finds the program and executes it.

use std::{
    convert::Infallible,
    env,
    ffi::{CString, OsStr, OsString},
    fs::{self, File},
    os::unix::{
        ffi::OsStrExt,
        fs::{OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
};

use nix::{
    fcntl::AtFlags,
    unistd::{execve, execveat},
};

use super::at;
use crate::protocol::Plan;

const CURRENT_EXE: &str = "/proc/self/exe";

pub struct Program {
    path: PathBuf,
    /// The file itself, for Landlock to grant.
    pub file: File,
    args: Vec<CString>,
    env: Vec<CString>,
}

impl Program {
    pub fn find(plan: &Plan, work: &Path) -> Result<Self, String> {
        let path = match &plan.program {
            None => CURRENT_EXE.into(),
            Some(name) if name.as_bytes().contains(&b'/') => work.join(name),
            Some(name) => search_path(plan, work, name)?,
        };
        let file = File::options().read(true).custom_flags(libc::O_PATH).open(&path);
        let file = file.map_err(|error| at(&path, error))?;
        if !file.metadata().is_ok_and(|file| file.is_file()) {
            return Err(format!("{}: not a file", path.display()));
        }
        let args = [path.clone().into()].into_iter().chain(plan.args.iter().cloned());
        let env = plan.env.iter().map(|(name, value)| [&**name, value].join(OsStr::new("=")));
        Ok(Self { file, args: c_strings(args)?, env: c_strings(env)?, path })
    }

    pub fn execute(&self) -> Result<Infallible, String> {
        // By descriptor, the new user need not be able to reach the file. Other programs go by
        // path, since a script's interpreter must open it again.
        if self.path == Path::new(CURRENT_EXE) {
            execveat(&self.file, c"", &self.args, &self.env, AtFlags::AT_EMPTY_PATH)
        } else {
            execve(&self.args[0], &self.args, &self.env)
        }
        .map_err(|error| at(&fs::read_link(&self.path).unwrap_or(self.path.clone()), error))
    }
}

fn search_path(plan: &Plan, work: &Path, name: &OsStr) -> Result<PathBuf, String> {
    let folders = plan.env.iter().find(|(variable, _)| variable == "PATH");
    let folders = folders.map_or(OsStr::new(""), |(_, value)| value);
    let is_executable =
        |file: fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
    env::split_paths(folders)
        .map(|folder| work.join(folder).join(name))
        .find(|path| path.metadata().is_ok_and(is_executable))
        .ok_or_else(|| format!("{} is not in {}", name.display(), folders.display()))
}

fn c_strings(texts: impl Iterator<Item = OsString>) -> Result<Vec<CString>, String> {
    let strings: Result<_, _> = texts.map(|text| CString::new(text.as_bytes())).collect();
    strings.map_err(|_| "an argument or environment variable holds a NUL byte".into())
}
