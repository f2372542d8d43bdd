//! A run's folder, `<run root>/<run_id>/`. Clients build these paths themselves.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};
use std::time::Duration;

use bem_jobs::{BlobError, BlobStore, codec, spec};
use bem_results::{Sql, SqlError};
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
pub const REPORTS: &str = "reports";
/// The job as it was queued, in the queue's own format.
pub const JOB: &str = ".job";
/// What is derived from the results file to read it quickly.
pub const INDEX: &str = ".index";
pub const PIN: &str = ".pinned";

// Beside the runs:
/// Begins the name of the folder that applying a measure leaves.
pub const MEASURE: &str = "measure_";
/// Idempotency keys.
pub const KEYS: &str = ".keys-1";
/// Begins the name of whatever is being made or deleted.
pub const SCRATCH: &str = ".bem-scratch";

pub const FILES_AT_ONCE: usize = 8;

/// Held by whoever creates, archives or deletes the run, in any process. The kernel frees it if
/// they die.
pub async fn lock(folder: &Path) -> anyhow::Result<File> {
    locked(File::open(folder)?).await
}

/// Waiters take no thread, so any number of them leaves the holder free to finish.
pub async fn locked(file: File) -> anyhow::Result<File> {
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(2)).await,
            locked => return Ok(locked.map(|()| file)?),
        }
    }
}

/// A hidden file to fill and then rename, with the permissions of any new file.
pub fn new_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new()
        .prefix(SCRATCH)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
}

/// A reader sees the old file or the new one, whole.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = new_file_in(path.parent().unwrap_or(path))?;
    file.write_all(contents.as_ref())?;
    Ok(file.persist(path).map(drop)?)
}

pub fn open_sql(folder: &Path) -> Result<Sql, SqlError> {
    Sql::open_indexed(&folder.join(SQL), &folder.join(INDEX))
}

pub fn read_job(folder: &Path) -> anyhow::Result<spec::Job> {
    Ok(codec::decode(&fs::read(folder.join(JOB))?)?)
}

/// Returns false, and leaves none of them, if the blob store lacks any.
pub async fn copy_outputs(
    blobs: &BlobStore,
    files: Vec<spec::File>,
    folder: &Path,
) -> anyhow::Result<bool> {
    let outputs = &folder.join(OUTPUTS);
    let copies = stream::iter(files).map(async |spec::File { name, blob }| {
        let stays_inside =
            Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        anyhow::ensure!(stays_inside, "a worker named a file {name:?}");
        let path = outputs.join(name);
        fs::create_dir_all(path.parent().unwrap_or(outputs))?;
        blobs.copy_to(blob, path).await?;
        Ok(())
    });
    // Every copy ends before the first error counts, so that none writes after the clean-up.
    let results: Vec<anyhow::Result<()>> = copies.buffer_unordered(FILES_AT_ONCE).collect().await;
    let Some(error) = results.into_iter().find_map(Result::err) else { return Ok(true) };
    _ = fs::remove_dir_all(outputs);
    if error.downcast_ref().is_some_and(BlobError::is_absent) { Ok(false) } else { Err(error) }
}
