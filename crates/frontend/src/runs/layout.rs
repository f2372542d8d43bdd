//! A run's folder, `<run root>/<run_id>/`. Clients build these paths themselves.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};

use bem_jobs::{BlobError, BlobStore, spec};
use futures_util::{StreamExt, stream};

pub const RECORD: &str = "run_record.json";
pub const WORKFLOW: &str = "workflow.osw";
pub const FINISHED_WORKFLOW: &str = "out.osw";
/// Everything that the run's programs printed.
pub const LOG: &str = "openstudio.log";
/// The weather and the model's companions.
pub const FILES: &str = "files";
/// The engine's input and all that it wrote.
pub const OUTPUTS: &str = "run";
pub const SQL: &str = "run/eplusout.sql";
pub const ERRORS: &str = "run/eplusout.err";
pub const TABLES: &str = "run/eplustbl.htm";

const COPIES_AT_ONCE: usize = 8;

/// Held by whoever creates or archives the run, in any process. The kernel frees it if they die.
pub async fn lock(folder: &Path) -> anyhow::Result<File> {
    let folder = File::open(folder)?;
    bem_worker::unblock(move || Ok(folder.lock().map(|()| folder)?)).await
}

/// A hidden file to fill and then rename, with the permissions of any new file.
pub fn new_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

pub async fn copy_out(
    blobs: &BlobStore,
    files: Vec<spec::File>,
    folder: &Path,
) -> anyhow::Result<()> {
    let copies = stream::iter(files).map(async |spec::File { name, blob }| {
        let stays_inside =
            Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        anyhow::ensure!(stays_inside, "a worker named a file {name:?}");
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        blobs.copy_to(blob, path).await?;
        Ok(())
    });
    // Every copy ends before the first error is returned, so that the caller can clean up.
    let results: Vec<_> = copies.buffer_unordered(COPIES_AT_ONCE).collect().await;
    results.into_iter().collect()
}

pub fn is_missing_blob(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(BlobError::is_absent)
}
