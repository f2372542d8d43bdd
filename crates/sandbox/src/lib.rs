//! Confines one process tree with Landlock and seccomp, and ends it.
//!
//! ```text
//! caller ── control socket ── supervisor ── fork ── launcher ── exec ── program
//!                             unconfined            confines itself
//! ```
//!
//! The supervisor is the caller's own executable started again, so `main` must begin with
//! [`enter_if_helper`]. `docs/sandbox.md` lists the promises and their tests.
//!
//! ```no_run
//! use bem_sandbox::{Command, Directory, Sandbox, Settings};
//!
//! # async fn example() -> Result<(), bem_sandbox::Error> {
//! let sandbox = Sandbox::new(Settings::default())?;
//! let directory = Directory::create("/var/tmp/work".as_ref(), None)?;
//! directory.stage_bytes("hello.py", b"open('out.txt', 'w').write('hi')")?;
//!
//! let command = Command::new("python3").arg("hello.py");
//! let mut child = sandbox.spawn(&directory, command).await?;
//! while let Some(line) = child.next_line().await {
//!     println!("{line}");
//! }
//! println!("python {}", child.wait().await);
//!
//! for output in directory.collect(&sandbox.settings().limits)?.files {
//!     println!("{}: {} bytes", output.name, output.size);
//! }
//! # Ok(())
//! # }
//! ```

mod child;
mod command;
mod directory;
mod error;
mod launcher;
mod layers;
mod lines;
mod outcome;
mod protocol;
mod self_test;
mod settings;
mod supervisor;
mod sys;

pub use child::Child;
pub use command::Command;
pub use directory::{Collection, Directory, Output, Refusal, Refused};
pub use error::Error;
pub use layers::Weakness;
pub use lines::MAX_LINE_BYTES;
pub use outcome::{Outcome, SetupFailure, Step};
pub use self_test::Report;
pub use settings::{Identity, Limits, Mode, Network, Settings};

use layers::{Host, Layers};

/// Becomes the sandbox's supervisor or self-test probe, and never returns, if this process was
/// started as one. Call it first in `main`, before any thread or runtime exists.
pub fn enter_if_helper() {
    match std::env::args_os().nth(1) {
        Some(marker) if marker == supervisor::MARKER => supervisor::main(),
        Some(marker) if marker == self_test::MARKER => self_test::probe(),
        _ => {}
    }
}

/// Whether this process is root, and so must give each [`Directory`] an [`Identity`].
pub fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Settings that this machine can honour. Start programs with [`Sandbox::spawn`].
#[derive(Clone, Debug)]
pub struct Sandbox {
    settings: Settings,
    layers: Layers,
}

impl Sandbox {
    /// Fails, with the remedy, if the kernel lacks something that the settings require.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let layers = Layers::choose(&settings, Host::detect())?;
        Ok(Self { settings, layers })
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
