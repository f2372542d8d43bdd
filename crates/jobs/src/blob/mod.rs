//! Content-addressed storage for the files that go into and come out of jobs.

mod folder;

use std::fmt;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use self::folder::Folder;
use crate::id::{InvalidId, hex_id};

/// The BLAKE3 hash of a blob, written as 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct BlobId([u8; 32]);

hex_id!(BlobId, "blob");

impl BlobId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BlobError {
    #[error(
        "blob {0} is not in the blob store; check that the frontend and the workers have the same \
         OSMCP_BLOB_URL, and submit the job again"
    )]
    Missing(BlobId),
    #[error("blob {0} is damaged; submit the job again, which stores it anew")]
    Damaged(BlobId),
    #[error(
        "blob {id} takes {size} bytes and the limit here is {limit}; copy it to a file instead"
    )]
    TooLarge { id: BlobId, size: u64, limit: u64 },
    #[error("a file changed while it was being stored; try again once nothing writes to it")]
    SourceChanged,
    #[error("{0}; set OSMCP_BLOB_URL to a folder, as in file:///var/lib/bem-mcp/blobs")]
    BadUrl(String),
    #[error(
        "the blob store {} has format {found:?} and this program reads format {}; \
         upgrade bem-mcp or choose another folder",
        folder.display(), folder::FORMAT
    )]
    UnknownFormat { folder: PathBuf, found: String },
    #[error(
        "cannot {action} {}: {cause}; check the path, its permissions and the free disk space",
        path.display()
    )]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

impl BlobError {
    /// Whether the store has no good copy of the blob, which to a cache is a miss.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Damaged(_))
    }
}

type Result<T, E = BlobError> = std::result::Result<T, E>;

/// A handle on the blob store; clones are cheap.
///
/// Every read checks the contents against the id, and a put replaces a damaged copy. Each call
/// takes a thread of its own, so run several at once to use several cores.
#[derive(Debug, Clone)]
pub struct BlobStore {
    folder: Arc<Folder>,
}

impl BlobStore {
    /// Opens the store at a `file://` URL.
    pub async fn from_url(url: &str) -> Result<Self> {
        // The URL is never echoed, as one for another scheme may hold a secret.
        let bad = |problem: String| BlobError::BadUrl(format!("the blob store's URL {problem}"));
        let url = Url::parse(url).map_err(|error| bad(format!("is not valid ({error})")))?;
        if url.scheme() != "file" {
            return Err(bad(format!("has the scheme {}://, which is not supported", url.scheme())));
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(bad("has a ? or #, which a path must write as %3F or %23".into()));
        }
        let path = url.to_file_path().map_err(|()| bad("names a host before its path".into()))?;
        Self::from_folder(path).await
    }

    /// Opens the store in a folder, creating it if need be.
    pub async fn from_folder(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        Ok(Self { folder: Arc::new(crate::unblock(move || Folder::open(&path)).await?) })
    }

    pub async fn put(&self, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<BlobId> {
        self.run(move |folder| folder.put(bytes.as_ref())).await
    }

    /// Stores the whole of a regular file, whatever its position.
    pub async fn put_file(&self, file: File) -> Result<BlobId> {
        self.run(move |folder| folder.put_file(file)).await
    }

    /// Whether the store has a good copy. This reads the blob: if you want its contents, ask for
    /// them directly and look at [`BlobError::is_absent`].
    pub async fn contains(&self, id: BlobId) -> Result<bool> {
        self.run(move |folder| folder.contains(id)).await
    }

    /// Reads a blob of at most `limit` bytes.
    pub async fn read(&self, id: BlobId, limit: u64) -> Result<Vec<u8>> {
        self.run(move |folder| folder.read(id, limit)).await
    }

    /// Opens a blob for reading, at its start.
    pub async fn open(&self, id: BlobId) -> Result<File> {
        self.run(move |folder| folder.open_checked(id)).await
    }

    /// Writes a copy at `path`, in a folder that exists, and returns its size. The copy appears
    /// whole or not at all, with the permissions of any new file.
    pub async fn copy_to(&self, id: BlobId, path: impl AsRef<Path>) -> Result<u64> {
        let path = path.as_ref().to_owned();
        self.run(move |folder| folder.copy_to(id, &path)).await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Folder) -> T + Send + 'static) -> T {
        let folder = self.folder.clone();
        crate::unblock(move || work(&folder)).await
    }
}
