//! What is about to be stored.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::time::SystemTime;

use super::{BlobError, BlobId, Result, pump};

/// Bytes or a file whose id is known, so that a hold can be taken before they are stored.
pub struct Content {
    pub(super) id: BlobId,
    pub(super) size: u64,
    source: Source,
}

enum Source {
    Bytes(Box<dyn AsRef<[u8]> + Send>),
    File(File, Stamp),
}

/// What a write to a file would change.
type Stamp = (u64, SystemTime);

impl Content {
    pub async fn of_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        crate::unblock(move || {
            let (id, size) = (BlobId::of(bytes.as_ref()), bytes.as_ref().len() as u64);
            Self { id, size, source: Source::Bytes(Box::new(bytes)) }
        })
        .await
    }

    /// The whole of a regular file, whatever its position.
    pub async fn of_file(mut file: File) -> Result<Self> {
        let hashed = crate::unblock(move || {
            let before = stamp(&file)?;
            file.rewind()?;
            let (id, size) = pump(&mut file, &mut io::sink())?;
            Ok(Self { id, size, source: Source::File(file, before) })
        });
        hashed.await.map_err(BlobError::Source)
    }

    pub fn id(&self) -> BlobId {
        self.id
    }

    /// Gives `copy` the content from its start. Nothing may be published under the id unless this
    /// succeeds.
    pub(super) fn read<T>(&self, copy: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let (mut file, before) = match &self.source {
            Source::Bytes(bytes) => return copy(&mut (**bytes).as_ref()),
            Source::File(file, before) => (file, before),
        };
        file.rewind().map_err(BlobError::Source)?;
        let copied = copy(&mut file.take(self.size))?;
        if stamp(file).map_err(BlobError::Source)? != *before {
            return Err(BlobError::SourceChanged);
        }
        Ok(copied)
    }
}

/// A device or pipe is refused, as it might never end.
fn stamp(file: &File) -> io::Result<Stamp> {
    let meta = file.metadata()?;
    if !meta.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((meta.len(), meta.modified()?))
}
