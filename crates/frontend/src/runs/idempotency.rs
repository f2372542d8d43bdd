//! A submission that is sent again with the same key makes no second run.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::FileExt;

use bem_jobs::{BlobId, JobId};

use super::{Runs, layout};
use crate::failure::{Result, refuse};

/// Holds the key's lock, so that repeats wait for the first submission to end.
pub struct Reservation {
    pub id: JobId,
    _lock: Option<File>,
}

impl Runs {
    /// The id for a submission: a new one, or that of the run which has the same `key` already.
    /// `request` is what the submission asks for.
    pub async fn reserve(&self, key: Option<&str>, request: &str) -> Result<Reservation> {
        let Some(key) = key else { return Ok(Reservation { id: JobId::new(), _lock: None }) };
        let folder = self.root.join(layout::KEYS);
        fs::create_dir_all(&folder)?;
        let path = folder.join(BlobId::of(key.as_bytes()).to_string());
        let mut file = layout::locked(
            File::options().read(true).write(true).create(true).truncate(false).open(path)?,
        )
        .await?;
        let (mut stored, request) = (String::new(), BlobId::of(request.as_bytes()).to_string());
        file.read_to_string(&mut stored)?;
        let earlier =
            stored.split_once(' ').and_then(|(id, asked)| Some((id.parse().ok()?, asked)));
        let id = match earlier.filter(|&(id, _)| self.has(id)) {
            Some((id, asked)) if asked == request => id,
            Some((id, _)) => refuse!(
                "This idempotency_key was used for run {id}, with other arguments. Give each new run a key of its own."
            ),
            // The id is written first, so a server that dies while it submits leaves no run unnamed.
            None => JobId::new(),
        };
        file.write_all_at(format!("{id} {request}").as_bytes(), 0)?;
        Ok(Reservation { id, _lock: Some(file) })
    }
}
