//! Content-addressed storage for the files that go into and come out of jobs.

mod bucket;
mod content;
mod folder;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use self::bucket::Bucket;
use self::folder::Folder;
use crate::id::{InvalidId, hex_id};

pub use self::content::Content;

/// The layout, which is the same in a folder and in a bucket.
const FORMAT: &str = "1";
const MARKER: &str = "format";
const BLOBS: &str = "blake3";

/// Small enough to stay in the processor's cache between the hash and the write.
const CHUNK_BYTES: usize = 128 << 10;

/// The BLAKE3 hash of a blob, written as 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct BlobId([u8; 32]);

hex_id!(BlobId, "blob");

impl From<blake3::Hash> for BlobId {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.into())
    }
}

impl BlobId {
    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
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
    #[error("cannot read a file that is to be stored: {0}")]
    Source(io::Error),
    #[error(
        "{0}; set OSMCP_BLOB_URL to a folder, as in file:///var/lib/bem-mcp/blobs, or to \
         s3://bucket/prefix"
    )]
    BadUrl(String),
    #[error(
        "the blob store is on S3 and no credentials are set; set AWS_ACCESS_KEY_ID and \
         AWS_SECRET_ACCESS_KEY, or AWS_EC2_METADATA_DISABLED=false to use this machine's role"
    )]
    NoCredentials,
    #[error(
        "the blob store {store} has format {found:?} and this program reads format {FORMAT}; \
         upgrade bem-mcp or choose another place"
    )]
    UnknownFormat { store: String, found: String },
    #[error(
        "cannot {action} the blob store {url}: {cause}; check that the bucket exists and has room, \
         and the AWS_* variables"
    )]
    Bucket { action: &'static str, url: String, cause: String },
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

/// Where the bytes are. Each call blocks, and none checks a hash.
trait Backend: fmt::Debug + Send + Sync {
    /// What is stored under the id, and its size.
    fn fetch(&self, id: BlobId) -> Result<(Reader, u64)>;

    /// The blob appears whole or not at all, in place of any earlier copy.
    fn write(&self, content: &Content) -> Result<()>;

    fn remove(&self, id: BlobId) -> Result<u64>;

    fn list(&self) -> Result<Vec<BlobId>>;

    fn folder(&self) -> Option<&Path> {
        None
    }
}

enum Reader {
    File(File),
    Stream(Box<dyn Read>),
}

impl Reader {
    /// Copies the blob to `to`, which is at `place`, and then checks what passed.
    fn copy_checked(&mut self, id: BlobId, to: &mut impl Write, place: &Path) -> Result<u64> {
        let from: &mut dyn Read = match self {
            Self::File(file) => file,
            Self::Stream(stream) => stream,
        };
        match pump(from, to).map_err(io::Error::downcast) {
            Ok((found, size)) if found == id => Ok(size),
            Ok(_) => Err(BlobError::Damaged(id)),
            Err(error) => Err(error.unwrap_or_else(failed("copy a blob to", place))),
        }
    }

    fn check(&mut self, id: BlobId) -> Result<u64> {
        self.copy_checked(id, &mut io::sink(), Path::new("memory"))
    }
}

/// A handle on the blob store; clones are cheap.
///
/// Every read checks the contents against the id, and a put replaces a damaged copy. Each call
/// takes a thread of its own, so run several at once to use several cores. The store does not know
/// who needs a blob: see [`Queue::hold`](crate::Queue::hold).
#[derive(Debug, Clone)]
pub struct BlobStore {
    backend: Arc<dyn Backend>,
}

impl BlobStore {
    /// A [`BlobStore::remove`] that gets no answer gives up after this long.
    pub const LONGEST_REMOVAL: Duration = Duration::from_secs(10);

    /// Opens the store at a `file://` URL, or at an `s3://` URL with the `AWS_*` variables.
    pub async fn from_url(url: &str) -> Result<Self> {
        let text = |(name, value): (OsString, OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        Self::from_url_with(url, std::env::vars_os().filter_map(text).collect()).await
    }

    /// The same, with these variables in place of the environment.
    pub async fn from_url_with(url: &str, variables: HashMap<String, String>) -> Result<Self> {
        // The URL is not echoed until it is known to hold no secret.
        let url = Url::parse(url).map_err(|error| bad_url(&format!("is not valid ({error})")))?;
        match url.scheme() {
            "file" | "s3" if url.query().is_some() || url.fragment().is_some() => {
                Err(bad_url("has a ? or #, which a path must write as %3F or %23"))
            }
            "file" => {
                let path =
                    url.to_file_path().map_err(|()| bad_url("names a host before its path"))?;
                Self::from_folder(path).await
            }
            "s3" => {
                let bucket = crate::unblock(move || Bucket::open(url, &variables)).await?;
                Ok(Self { backend: Arc::new(bucket) })
            }
            other => Err(bad_url(&format!("has the scheme {other}://, which is not supported"))),
        }
    }

    /// Opens the store in a folder, creating it if need be.
    pub async fn from_folder(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        Ok(Self { backend: Arc::new(crate::unblock(move || Folder::open(&path)).await?) })
    }

    /// `None` for a bucket.
    pub fn folder(&self) -> Option<&Path> {
        self.backend.folder()
    }

    pub async fn put(&self, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<BlobId> {
        self.store(Content::of_bytes(bytes).await).await
    }

    /// Stores the whole of a regular file, whatever its position.
    pub async fn put_file(&self, file: File) -> Result<BlobId> {
        self.store(Content::of_file(file).await?).await
    }

    pub async fn store(&self, content: Content) -> Result<BlobId> {
        let id = content.id;
        if !self.contains(id).await? {
            self.run(move |backend| backend.write(&content)).await?;
        }
        Ok(id)
    }

    /// Whether the store has a good copy. This reads the blob: if you want its contents, ask for
    /// them directly and look at [`BlobError::is_absent`].
    pub async fn contains(&self, id: BlobId) -> Result<bool> {
        match self.run(move |backend| backend.fetch(id)?.0.check(id)).await {
            Err(error) if error.is_absent() => Ok(false),
            checked => checked.map(|_| true),
        }
    }

    /// Reads a blob of at most `limit` bytes.
    pub async fn read(&self, id: BlobId, limit: u64) -> Result<Vec<u8>> {
        self.run(move |backend| {
            let (mut blob, size) = backend.fetch(id)?;
            if size > limit {
                return Err(BlobError::TooLarge { id, size, limit });
            }
            let mut bytes = Vec::with_capacity(size as usize);
            blob.copy_checked(id, &mut bytes, Path::new("memory")).map(|_| bytes)
        })
        .await
    }

    /// Opens a blob for reading, at its start.
    pub async fn open(&self, id: BlobId) -> Result<File> {
        self.open_in(id, std::env::temp_dir()).await
    }

    /// The same. A blob from a bucket becomes a nameless file in the folder `scratch`.
    pub async fn open_in(&self, id: BlobId, scratch: PathBuf) -> Result<File> {
        self.run(move |backend| {
            let mut file = match backend.fetch(id)?.0 {
                Reader::File(file) => {
                    let shared = file.try_clone().map_err(failed("open a blob for", &scratch))?;
                    Reader::File(shared).check(id).map(|_| file)?
                }
                mut stream => {
                    let mut copy = tempfile::tempfile_in(&scratch)
                        .map_err(failed("copy a blob to", &scratch))?;
                    stream.copy_checked(id, &mut copy, &scratch).map(|_| copy)?
                }
            };
            file.rewind().map_err(failed("open a blob for", &scratch))?;
            Ok(file)
        })
        .await
    }

    /// Writes a copy at `path`, in a folder that exists, and returns its size. The copy appears
    /// whole or not at all, with the permissions of any new file.
    pub async fn copy_to(&self, id: BlobId, path: impl AsRef<Path>) -> Result<u64> {
        let path = path.as_ref().to_owned();
        self.run(move |backend| {
            let unwritable = || failed("copy a blob to", &path);
            let (mut blob, _) = backend.fetch(id)?;
            let mut copy = tempfile::Builder::new()
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(path.parent().unwrap_or(&path))
                .map_err(unwritable())?;
            let size = blob.copy_checked(id, copy.as_file_mut(), &path)?;
            copy.persist(&path).map_err(|refusal| unwritable()(refusal.error))?;
            Ok(size)
        })
        .await
    }

    /// Returns the bytes freed, which are 0 for a blob that is not there.
    pub async fn remove(&self, id: BlobId) -> Result<u64> {
        self.run(move |backend| backend.remove(id)).await
    }

    /// Every blob, in no order. On the way it clears a folder of the drafts of killed processes.
    pub async fn list(&self) -> Result<Vec<BlobId>> {
        self.run(|backend| backend.list()).await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Backend) -> T + Send + 'static,
    ) -> T {
        let backend = self.backend.clone();
        crate::unblock(move || work(&*backend)).await
    }
}

/// A blob's path in the store.
fn name(id: BlobId) -> String {
    let id = id.to_string();
    format!("{BLOBS}/{}/{id}", &id[..2])
}

/// Whether a store's marker, which is empty if there is none, is this program's.
fn is_marked(store: &dyn fmt::Display, marker: &[u8]) -> Result<bool> {
    match String::from_utf8_lossy(marker).trim() {
        "" => Ok(false),
        FORMAT => Ok(true),
        found => Err(BlobError::UnknownFormat { store: store.to_string(), found: found.into() }),
    }
}

/// Copies the rest of a reader, and returns the hash and size of what passed.
fn pump(from: &mut dyn Read, to: &mut impl Write) -> io::Result<(BlobId, u64)> {
    let mut hasher = blake3::Hasher::new();
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match from.read(&mut chunk) {
            Ok(0) => return Ok((BlobId(hasher.finalize().into()), hasher.count())),
            Ok(length) => {
                hasher.update(&chunk[..length]);
                to.write_all(&chunk[..length])?;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

fn bad_url(problem: &str) -> BlobError {
    BlobError::BadUrl(format!("the blob store's URL {problem}"))
}

fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> BlobError {
    move |cause| BlobError::Io { action, path: path.to_owned(), cause }
}
