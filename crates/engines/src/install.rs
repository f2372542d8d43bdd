//! Installs a package whole or not at all: under a lock, in a scratch folder, then by one rename.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bem_document::text;
use walkdir::WalkDir;

use crate::{Engines, Package, is_open_to_jobs, unpack};

/// Lists the sizes of the files that matter, so that a damaged install is noticed and replaced.
const MANIFEST: &str = "manifest";
/// Larger files are the libraries and data; checking only those keeps a look-up quick.
const LISTED_BYTES: u64 = 200_000;

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub title: &'a str,
    pub step: &'static str,
    /// Of the whole install, from 0 to 1.
    pub fraction: f64,
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);

impl Engines {
    /// The package's folder, after installing it if need be.
    pub fn install(&self, package: &Package, on_progress: OnProgress) -> Result<PathBuf> {
        if let Some(folder) = self.installed(package) {
            return Ok(folder);
        }
        let title = package.to_string();
        let report = |step, fraction| on_progress(Progress { title: &title, step, fraction });
        let installed = self.publish(&package.folder_name(), &report, |scratch, target| {
            let wheel =
                self.download(package, scratch, &|share| report("downloading", 0.6 * share))?;
            unpack::unpack(self, package, &wheel, target, &|share| {
                report("unpacking", 0.6 + 0.35 * share)
            })
        });
        installed.with_context(|| {
            format!("{package} could not be installed in {}", self.folder().display())
        })
    }

    /// Lets `fill` make a folder, given a scratch folder and the one to fill, and publishes it.
    pub(crate) fn publish(
        &self,
        name: &str,
        report: &dyn Fn(&'static str, f64),
        fill: impl FnOnce(&Path, &Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let root = self.folder();
        create_public(root)
            .context("the folder cannot be written; set OSMCP_ENGINES_DIR to one that can")?;
        ensure!(
            is_open_to_jobs(root),
            "sandboxed jobs could not reach it; set OSMCP_ENGINES_DIR to a folder that all users can enter"
        );
        let lock = File::create(root.join(format!(".{name}.lock")))?;
        if lock.try_lock().is_err() {
            report("waiting for another install", 0.0);
            lock.lock()?;
        }
        let destination = root.join(name);
        if !is_whole(&destination) {
            let prefix = format!(".{name}.partial-");
            for left_over in fs::read_dir(root)?
                .flatten()
                .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            {
                // The pip of an interrupted install may still be writing there; the next one sweeps again.
                _ = fs::remove_dir_all(left_over.path());
            }
            let scratch = tempfile::Builder::new().prefix(&prefix).tempdir_in(root)?;
            let target = scratch.path().join("target");
            fs::create_dir(&target)?;
            fill(scratch.path(), &target)?;
            seal(&target)?;
            if destination.exists() {
                fs::rename(&destination, scratch.path().join("damaged"))?;
            }
            fs::rename(target, &destination)?;
        }
        report("ready", 1.0);
        Ok(destination)
    }

    /// Through pip, so that the user's mirror, proxy and certificates apply. It checks the hash.
    fn download(&self, package: &Package, scratch: &Path, report: &dyn Fn(f64)) -> Result<PathBuf> {
        let hash = package.build().with_context(|| {
            format!(
                "it has no wheel for {}; install it yourself and set ENERGYPLUS_DIR",
                std::env::consts::ARCH
            )
        })?;
        let (requirements, log) = (scratch.join("requirements.txt"), scratch.join("pip.log"));
        fs::write(&requirements, format!("{} --hash=sha256:{hash}\n", package.requirement))?;
        report(0.0);
        let mut pip = self
            .pip()?
            .args([
                "download",
                "--quiet",
                "--no-input",
                "--disable-pip-version-check",
                "--no-cache-dir",
            ])
            .args([
                "--no-deps",
                "--only-binary=:all:",
                "--ignore-requires-python",
                "--require-hashes",
                "-r",
            ])
            .arg(requirements)
            .current_dir(scratch)
            .env("TMPDIR", scratch)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log)?)
            .spawn()?;
        let status = loop {
            if let Some(status) = pip.try_wait()? {
                break status;
            }
            // Only recent versions of pip can report progress, but the growing file shows it.
            let sizes = WalkDir::new(scratch)
                .into_iter()
                .flatten()
                .filter_map(|entry| entry.metadata().ok());
            let largest = sizes.map(|metadata| metadata.len()).max().unwrap_or(0);
            report((largest as f64 / package.download_bytes as f64).min(1.0));
            sleep(Duration::from_millis(50));
        };
        ensure!(
            status.success(),
            "pip could not fetch {}. Check the network and pip's settings (PIP_INDEX_URL, or \
             PIP_FIND_LINKS when offline), then run `bem-mcp setup`. pip said: {}",
            package.requirement,
            last_lines(&fs::read(log)?)
        );
        let mut files = fs::read_dir(scratch)?.flatten().map(|entry| entry.path());
        files
            .find(|path| path.extension().is_some_and(|extension| extension == "whl"))
            .context("pip left no wheel")
    }
}

pub(crate) fn last_lines(output: &[u8]) -> String {
    let output = text(output);
    let lines: Vec<&str> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(4)..].join(" ")
}

/// Creates a folder that every uid can enter, whatever the umask.
fn create_public(folder: &Path) -> std::io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|path| !path.exists()).collect();
    fs::create_dir_all(folder)?;
    missing
        .into_iter()
        .try_for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o755)))
}

/// Writes the manifest, makes all readable by the slots' uids, and syncs it.
fn seal(folder: &Path) -> Result<()> {
    let mut manifest = File::create(folder.join(MANIFEST))?;
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        let (path, metadata) = (entry.path(), entry.metadata()?);
        let mode = if metadata.is_dir() || metadata.mode() & 0o100 != 0 { 0o755 } else { 0o644 };
        fs::set_permissions(path, Permissions::from_mode(mode))?;
        // Python may rewrite or drop its compiled files.
        if metadata.len() >= LISTED_BYTES
            && path.extension().is_none_or(|extension| extension != "pyc")
        {
            writeln!(manifest, "{} {}", metadata.len(), path.strip_prefix(folder)?.display())?;
        }
    }
    for entry in WalkDir::new(folder) {
        File::open(entry?.path())?.sync_all()?;
    }
    Ok(())
}

pub(crate) fn is_whole(folder: &Path) -> bool {
    let is_intact = |line: &str| {
        let (size, name) = line.split_once(' ').unwrap_or_default();
        folder.join(name).metadata().is_ok_and(|metadata| size.parse() == Ok(metadata.len()))
    };
    fs::read_to_string(folder.join(MANIFEST)).is_ok_and(|manifest| manifest.lines().all(is_intact))
}
