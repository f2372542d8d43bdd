//! Blobs as objects in an S3 bucket.

use std::collections::HashMap;
use std::error::Error;
use std::io::{self, Read};
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, MultipartUpload, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::Handle;
use tokio::time::timeout;
use tokio_util::io::{StreamReader, SyncIoBridge};
use url::Url;

use super::{
    BLOBS, Backend, BlobError, BlobId, BlobStore, Content, FORMAT, MARKER, Reader, Result, bad_url,
    is_marked, name,
};

/// A larger blob goes up in parts, one at a time, so this is all that an upload keeps in memory.
const PART_BYTES: u64 = 8 << 20;
/// S3's limit.
const MAX_PARTS: u64 = 10_000;

/// A download may take any time, but not stall for this long. The client's clock runs while it sends,
/// so this is also all the time that one part of an upload has.
const SILENCE: Duration = Duration::from_secs(60);

pub(super) struct Bucket {
    url: Url,
    objects: PrefixStore<AmazonS3>,
    runtime: Handle,
}

/// The client's own would show the access key's id.
impl std::fmt::Debug for Bucket {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.url.as_str())
    }
}

impl Bucket {
    pub fn open(url: Url, variables: &HashMap<String, String>) -> Result<Self> {
        let bucket = url.host_str().filter(|bucket| *bucket == url.authority());
        let bucket = bucket.ok_or_else(|| {
            bad_url("must have only a bucket's name before its path; keys and the endpoint belong in AWS_* variables")
        })?;
        let prefix = Path::from_url_path(url.path())
            .map_err(|_| bad_url("has an empty part in its path"))?;
        let client = configure(variables)?.with_bucket_name(bucket).build();
        let objects =
            PrefixStore::new(client.map_err(|error| failure("use", &url, &error))?, prefix);
        let bucket = Self { url, objects, runtime: Handle::current() };
        let marker = Path::from(MARKER);
        let found = unless_absent(async { bucket.objects.get(&marker).await?.bytes().await });
        if !is_marked(&bucket.url, &bucket.wait("read from", found)?.unwrap_or_default())? {
            bucket.wait("write to", bucket.objects.put(&marker, format!("{FORMAT}\n").into()))?;
        }
        Ok(bucket)
    }

    fn wait<T, E: Error>(
        &self,
        action: &'static str,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T> {
        self.runtime.block_on(call).map_err(|error| failure(action, &self.url, &error))
    }

    fn send_parts(&self, content: &Content, upload: &mut dyn MultipartUpload) -> Result<()> {
        let part_bytes = PART_BYTES.max(content.size.div_ceil(MAX_PARTS));
        content.read(|bytes| {
            (0..content.size.div_ceil(part_bytes)).try_for_each(|_| {
                self.wait("write to", upload.put_part(next(bytes, part_bytes)?.into()))
            })
        })?;
        self.wait("write to", upload.complete()).map(drop)
    }
}

impl Backend for Bucket {
    fn fetch(&self, id: BlobId) -> Result<(Reader, u64)> {
        let object = self.wait("read from", unless_absent(self.objects.get(&name(id).into())))?;
        let object = object.ok_or(BlobError::Missing(id))?;
        let (size, url) = (object.meta.size, self.url.clone());
        let stream = object
            .into_stream()
            .map_err(move |error| io::Error::other(failure("read from", &url, &error)));
        let bytes = SyncIoBridge::new_with_handle(StreamReader::new(stream), self.runtime.clone());
        Ok((Reader::Stream(Box::new(bytes)), size))
    }

    fn write(&self, content: &Content) -> Result<()> {
        let path = name(content.id).into();
        if content.size <= PART_BYTES {
            let whole = content.read(|bytes| next(bytes, content.size))?;
            return self.wait("write to", self.objects.put(&path, whole.into())).map(drop);
        }
        let mut upload = self.wait("write to", self.objects.put_multipart(&path))?;
        self.send_parts(content, &mut *upload).inspect_err(|_| {
            // Failing that, the parts stay until the bucket's own rule removes them.
            let _ = self.runtime.block_on(upload.abort());
        })
    }

    fn remove(&self, id: BlobId) -> Result<u64> {
        let path = name(id).into();
        let remove = unless_absent(async {
            let size = self.objects.head(&path).await?.size;
            self.objects.delete(&path).await.map(|()| size)
        });
        let in_time =
            async { timeout(BlobStore::LONGEST_REMOVAL, remove).await?.map_err(io::Error::other) };
        Ok(self.wait("delete from", in_time)?.unwrap_or(0))
    }

    fn list(&self) -> Result<Vec<BlobId>> {
        let ids = self.objects.list(Some(&BLOBS.into())).try_filter_map(async |object| {
            Ok(object.location.filename().and_then(|name| name.parse::<BlobId>().ok()))
        });
        self.wait("list", ids.try_collect())
    }
}

fn configure(variables: &HashMap<String, String>) -> Result<AmazonS3Builder> {
    // The queue repeats an attempt that fails, and a caller may be waiting.
    let retry = RetryConfig { max_retries: 4, retry_timeout: SILENCE, ..RetryConfig::default() };
    // Only an endpoint that the operator wrote with http:// is reached without TLS.
    let options = ClientOptions::new()
        .with_allow_http(true)
        .with_timeout_disabled()
        .with_read_timeout(SILENCE);
    // Even one object would go by the request for many, which some servers lack.
    let builder = AmazonS3Builder::new().with_disable_bulk_delete(true);
    let mut builder = builder.with_retry(retry).with_client_options(options);
    for (name, value) in variables {
        if name.starts_with("AWS_")
            && !value.is_empty()
            && let Ok(key) = name.to_lowercase().parse()
        {
            builder = builder.with_config(key, value);
        }
    }
    // With none of these, the client would ask the machine's metadata service.
    let sources: [&[Key]; 4] = [
        &[Key::AccessKeyId, Key::SecretAccessKey],
        &[Key::WebIdentityTokenFile, Key::RoleArn],
        &[Key::ContainerCredentialsRelativeUri],
        &[Key::ContainerCredentialsFullUri, Key::ContainerAuthorizationTokenFile],
    ];
    let is_given = |keys: &&[Key]| keys.iter().all(|key| builder.get_config_value(key).is_some());
    let may_ask = variables
        .get("AWS_EC2_METADATA_DISABLED")
        .is_some_and(|value| value.eq_ignore_ascii_case("false"));
    if sources.iter().any(is_given) || may_ask {
        Ok(builder)
    } else {
        Err(BlobError::NoCredentials)
    }
}

fn next(bytes: &mut dyn Read, length: u64) -> Result<Vec<u8>> {
    let mut part = Vec::with_capacity(length as usize);
    bytes.take(length).read_to_end(&mut part).map_err(BlobError::Source)?;
    Ok(part)
}

async fn unless_absent<T>(
    call: impl Future<Output = object_store::Result<T>>,
) -> object_store::Result<Option<T>> {
    match call.await {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        result => result.map(Some),
    }
}

fn failure(action: &'static str, url: &Url, error: &dyn Error) -> BlobError {
    let mut cause = error.to_string();
    // A refused signature is answered with the request that was signed, session token and all, and
    // this text reaches users.
    if let Some((before, answer)) = cause.split_once("<Error>") {
        let code = answer.split_once("<Code>").and_then(|(_, code)| code.split('<').next());
        cause = format!(
            "{}{}",
            before.split("<?xml").next().unwrap_or(before),
            code.unwrap_or_default()
        );
    } else if let Some(root) = std::iter::successors(error.source(), |&error| error.source()).last()
        && !cause.contains(&root.to_string())
    {
        cause = format!("{cause}: {root}");
    }
    BlobError::Bucket { action, url: url.to_string(), cause }
}
