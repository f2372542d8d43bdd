//! What to run.

use std::{collections::BTreeMap, ffi::OsString, path::Path, time::Duration};

/// Where a bare program name is looked for, unless the command sets `PATH`.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// A program, with its arguments and what it may use beyond its directory and system software.
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    /// `None` is the current executable.
    pub(crate) program: Option<OsString>,
    pub(crate) args: Vec<OsString>,
    pub(crate) env: BTreeMap<OsString, OsString>,
    pub(crate) readable: Vec<OsString>,
    pub(crate) piped_stdin: bool,
    pub(crate) timeout: Option<Duration>,
}

impl Command {
    /// An absolute path, a path from the working folder, or a name in the sandbox's `PATH`.
    /// The program's own file needs no [`Command::readable`].
    pub fn new(program: impl Into<OsString>) -> Self {
        Self { program: Some(program.into()), ..Self::current_exe() }
    }

    /// The running executable, even if it was replaced or lies where the sandbox's user cannot go.
    pub fn current_exe() -> Self {
        Self {
            program: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            readable: Vec::new(),
            piped_stdin: false,
            timeout: None,
        }
        .env("PATH", DEFAULT_PATH)
        .env("LANG", "C.UTF-8")
    }

    pub fn arg(self, arg: impl Into<OsString>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Adds to, or overrides, an environment of just `PATH`, `LANG`, `HOME` and `TMPDIR`.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Lets the program read and execute this file, or everything under this folder.
    /// The launch fails if the path is missing, closed to the sandbox's user, or holds the work root.
    pub fn readable(mut self, path: impl AsRef<Path>) -> Self {
        self.readable.push(path.as_ref().into());
        self
    }

    /// Gives the program a pipe ([`Child::take_stdin`](crate::Child::take_stdin)), not `/dev/null`.
    pub fn piped_stdin(mut self) -> Self {
        self.piped_stdin = true;
        self
    }

    /// Wall-clock time allowed from the start. See also [`Child::set_timeout`](crate::Child::set_timeout).
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }
}
