//! `bem-mcp skills`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::terminal::print;
use crate::skills::Library;
use crate::skills::install::{Outcome, install};

#[derive(clap::Subcommand)]
pub enum Skills {
    /// Install or update the built-in skills for Claude Code. One that you have changed is kept
    Install {
        /// Such as a project's .claude/skills [default: skills in Claude Code's own folder]
        folder: Option<PathBuf>,
        /// Claude Code's own folder [default: ~/.claude]
        #[arg(long, env = "CLAUDE_CONFIG_DIR", value_name = "DIR")]
        claude_config_dir: Option<PathBuf>,
    },
}

impl Skills {
    /// Whether all are now this release's.
    pub fn run(self) -> Result<bool> {
        let Self::Install { folder, claude_config_dir } = self;
        let usual = || {
            let home = || Some(dirs::home_dir()?.join(".claude"));
            Some(claude_config_dir.or_else(home)?.join("skills"))
        };
        let folder = folder.or_else(usual).context("there is no home folder; name a folder")?;
        let mut all_current = true;
        print(format!("Skills in {}", folder.display()));
        for (name, skill) in &Library::built_in().skills {
            let outcome = install(skill, &folder.join(name));
            all_current &= !matches!(outcome, Ok(Outcome::Kept(_)) | Err(_));
            let words = match outcome {
                Ok(Outcome::Installed) => "installed".into(),
                Ok(Outcome::Updated) => "updated".into(),
                Ok(Outcome::Current) => "up to date".into(),
                Ok(Outcome::Kept(file)) => format!(
                    "kept, as its {file} is not one that this program wrote. \
                     To replace it, move its folder away and install again"
                ),
                Err(fault) => format!("failed: {fault}"),
            };
            print(format!("  {name}: {words}"));
        }
        Ok(all_current)
    }
}
