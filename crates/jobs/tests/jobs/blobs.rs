//! The blob store: one contract on a folder and on S3, then what is particular to each.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use bem_jobs::*;
use object_store::ObjectStoreExt;
use object_store::aws::AmazonS3Builder;
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::harness::assert_mentions;
use crate::seaweed::{BUCKET, SECRET, Seaweed};

/// Where a test has a store of its own.
enum Place {
    Folder(TempDir),
    Bucket { server: Arc<Seaweed>, prefix: JobId },
}

impl Place {
    /// Tests that run together share a server, which the last of them stops.
    fn bucket() -> Self {
        static SHARED: Mutex<Weak<Seaweed>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap();
        let server = shared.upgrade().unwrap_or_else(|| Arc::new(Seaweed::start()));
        *shared = Arc::downgrade(&server);
        Self::Bucket { server, prefix: JobId::new() }
    }

    fn variables(&self) -> HashMap<String, String> {
        match self {
            Self::Folder(_) => HashMap::new(),
            Self::Bucket { server, .. } => server.variables(),
        }
    }

    fn url(&self) -> String {
        match self {
            Self::Folder(folder) => format!("file://{}/my%20blobs", folder.path().display()),
            Self::Bucket { prefix, .. } => format!("s3://{BUCKET}/{prefix}/my%20blobs/"),
        }
    }

    async fn open(&self) -> Result<BlobStore, BlobError> {
        BlobStore::from_url_with(&self.url(), self.variables()).await
    }

    /// Writes behind the store's back.
    async fn overwrite(&self, name: &str, bytes: &[u8]) {
        match self {
            Self::Folder(folder) => {
                fs::write(folder.path().join("my blobs").join(name), bytes).unwrap()
            }
            Self::Bucket { prefix, .. } => {
                let mut client =
                    AmazonS3Builder::new().with_bucket_name(BUCKET).with_allow_http(true);
                for (name, value) in self.variables() {
                    client = client.with_config(name.to_lowercase().parse().unwrap(), value);
                }
                let path = format!("{prefix}/my blobs/{name}").into();
                client.build().unwrap().put(&path, bytes.to_vec().into()).await.unwrap();
            }
        }
    }
}

macro_rules! on_folder_and_bucket {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            #[tokio::test]
            async fn folder() {
                super::$check(super::Place::Folder(super::TempDir::new().unwrap())).await;
            }

            #[tokio::test]
            async fn bucket() {
                super::$check(super::Place::bucket()).await;
            }
        }
    )*};
}

on_folder_and_bucket!(
    a_blob_comes_back_by_every_route,
    a_damaged_blob_is_never_served_and_a_put_mends_it,
    racing_opens_puts_and_reads_all_succeed,
    blobs_are_listed_and_removed,
    a_file_that_changes_after_its_hash_is_not_stored,
    another_format_is_refused,
);

async fn new_store() -> (TempDir, BlobStore) {
    let folder = TempDir::new().unwrap();
    let store = BlobStore::from_folder(folder.path().join("store")).await.unwrap();
    (folder, store)
}

fn name_of(id: BlobId) -> String {
    format!("blake3/{}/{id}", &id.to_string()[..2])
}

fn stored_at(folder: &TempDir, id: BlobId) -> PathBuf {
    folder.path().join("store").join(name_of(id))
}

/// Several chunks long, and no two alike.
fn contents() -> Vec<u8> {
    (0..100_001u32).flat_map(u32::to_le_bytes).collect()
}

/// Three parts of an upload, the last one short.
fn large_contents() -> Vec<u8> {
    contents().repeat(43)
}

/// An open file, positioned at its end.
fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

#[test]
fn an_id_is_the_blake3_hash() {
    let of_nothing = "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262";
    assert_eq!(BlobId::of(b"").to_string(), of_nothing);
    assert_eq!(of_nothing.parse(), Ok(BlobId::of(b"")));
}

async fn a_blob_comes_back_by_every_route(place: Place) {
    let (folder, store) = (TempDir::new().unwrap(), place.open().await.unwrap());
    for bytes in [Vec::new(), contents(), large_contents()] {
        let (id, size) = (BlobId::of(&bytes), bytes.len() as u64);
        assert!(!store.contains(id).await.unwrap());
        assert!(matches!(store.open(id).await, Err(BlobError::Missing(_))));
        assert_eq!(store.put_file(file_of(&bytes)).await.unwrap(), id);
        assert_eq!(store.put(bytes.clone()).await.unwrap(), id);

        assert!(store.contains(id).await.unwrap());
        assert!(store.read(id, size).await.unwrap() == bytes);
        let mut opened = Vec::new();
        store.open(id).await.unwrap().read_to_end(&mut opened).unwrap();
        let copy = folder.path().join("copy");
        assert_eq!(store.copy_to(id, &copy).await.unwrap(), size);
        assert!(opened == bytes && fs::read(&copy).unwrap() == bytes);
        fs::write(&copy, "edited").unwrap();
        assert!(store.contains(id).await.unwrap());
    }
    let refusal = store.read(BlobId::of(&contents()), 400_003).await.unwrap_err();
    assert_mentions(refusal, &["400004 bytes", "400003"]);
}

async fn a_damaged_blob_is_never_served_and_a_put_mends_it(place: Place) {
    let (folder, store) = (TempDir::new().unwrap(), place.open().await.unwrap());
    let id = store.put(contents()).await.unwrap();
    let copy = folder.path().join("copy");
    fs::write(&copy, "earlier").unwrap();
    let mut flipped = contents();
    flipped[300_000] ^= 1;
    let damages = [vec![], contents()[..4096].to_vec(), vec![0; flipped.len()], flipped];
    for (round, damaged) in damages.iter().enumerate() {
        place.overwrite(&name_of(id), damaged).await;
        assert!(!store.contains(id).await.unwrap());
        assert!(matches!(store.read(id, u64::MAX).await, Err(BlobError::Damaged(_))));
        assert!(matches!(store.open(id).await, Err(BlobError::Damaged(_))));
        assert!(matches!(store.copy_to(id, &copy).await, Err(BlobError::Damaged(_))));
        assert_eq!(fs::read(&copy).unwrap(), b"earlier");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        match round % 2 {
            0 => store.put(contents()).await.unwrap(),
            _ => store.put_file(file_of(&contents())).await.unwrap(),
        };
        assert!(store.read(id, u64::MAX).await.unwrap() == contents());
    }
}

async fn racing_opens_puts_and_reads_all_succeed(place: Place) {
    let (place, mut race) = (Arc::new(place), JoinSet::new());
    for _ in 0..16 {
        let (place, bytes) = (place.clone(), contents());
        race.spawn(async move {
            let store = place.open().await.unwrap();
            let id = store.put_file(file_of(&bytes)).await.unwrap();
            store.read(id, u64::MAX).await.unwrap() == bytes
        });
    }
    assert_eq!(race.join_all().await, [true; 16]);
}

async fn blobs_are_listed_and_removed(place: Place) {
    let store = place.open().await.unwrap();
    assert_eq!(store.list().await.unwrap(), []);
    let (kept, removed) = (store.put("kept").await.unwrap(), store.put("removed").await.unwrap());
    place.overwrite("blake3/notes.txt", b"not a blob").await;
    assert_eq!(BTreeSet::from_iter(store.list().await.unwrap()), [kept, removed].into());
    assert_eq!(store.remove(removed).await.unwrap(), 7);
    assert_eq!(store.remove(removed).await.unwrap(), 0);
    assert_eq!(store.list().await.unwrap(), [kept]);
    assert!(!store.contains(removed).await.unwrap());
}

async fn a_file_that_changes_after_its_hash_is_not_stored(place: Place) {
    let store = place.open().await.unwrap();
    for bytes in [contents(), large_contents()] {
        let mut file = file_of(&bytes);
        let content = Content::of_file(file.try_clone().unwrap()).await.unwrap();
        file.write_all(b"more").unwrap();
        assert!(matches!(store.store(content).await, Err(BlobError::SourceChanged)));
    }
    assert_eq!(store.list().await.unwrap(), []);
}

async fn another_format_is_refused(place: Place) {
    place.open().await.unwrap();
    place.overwrite("format", b"2\n").await;
    assert_mentions(place.open().await.unwrap_err(), &["format \"2\""]);
}

#[tokio::test]
async fn a_bucket_that_refuses_or_is_down_is_reported_without_secrets() {
    let place = Place::Bucket { server: Seaweed::start().into(), prefix: JobId::new() };
    let mut variables = place.variables();
    variables.insert("AWS_SECRET_ACCESS_KEY".into(), "mistyped".into());
    let refusal = BlobStore::from_url_with(&place.url(), variables).await.unwrap_err().to_string();
    assert_mentions(&refusal, &["s3://lab/", "SignatureDoesNotMatch", "AWS_*"]);
    assert!(!refusal.contains("mistyped") && !refusal.contains("<Error>"), "{refusal}");
    let absent = BlobStore::from_url_with("s3://no-such-bucket", place.variables()).await;
    assert_mentions(absent.unwrap_err(), &["no-such-bucket", "bucket exists"]);

    let store = place.open().await.unwrap();
    let id = store.put("stored").await.unwrap();
    drop(place);
    let outage = store.read(id, 100).await.unwrap_err();
    assert!(!outage.is_absent() && !format!("{outage}{store:?}").contains(SECRET));
    assert_mentions(outage, &["Connection refused"]);
}

#[tokio::test]
async fn a_bucket_need_not_delete_many_objects_at_once() {
    // Every object here reads as the format's marker, and a deletion of many is a POST.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", server.local_addr().unwrap());
    let (sender, deletions) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let status = match head[0].split(' ').next().unwrap() {
                "GET" | "HEAD" => "200 OK",
                "DELETE" => sender.send(head[0].clone()).map(|()| "200 OK").unwrap(),
                _ => "400 Not Implemented",
            };
            let headers = "Connection: close\r\nContent-Length: 2\r\nETag: \"1\"\r\n\
                Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT";
            _ = stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n1\n").as_bytes());
        }
    });
    let variables = [
        ("AWS_ENDPOINT_URL", &*address),
        ("AWS_ACCESS_KEY_ID", "lab-key"),
        ("AWS_SECRET_ACCESS_KEY", SECRET),
    ];
    let variables = variables.map(|(name, value)| (name.into(), value.into())).into();
    let store = BlobStore::from_url_with("s3://lab", variables).await.unwrap();
    let id = BlobId::of(b"1\n");
    assert_eq!(store.remove(id).await.unwrap(), 2);
    assert_mentions(deletions.try_recv().unwrap(), &[&name_of(id)]);
}

#[tokio::test]
async fn a_metadata_service_is_asked_only_by_choice() {
    // Stands in for both the metadata service and S3.
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", service.local_addr().unwrap());
    let (sender, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in service.incoming().flatten() {
            let mut start = [0; 21];
            stream.read_exact(&mut start).unwrap();
            _ = sender.send(start);
        }
    });
    let open = |name: &str, value: &str| {
        let variables =
            [("AWS_METADATA_ENDPOINT", &*address), ("AWS_ENDPOINT_URL", &address), (name, value)];
        BlobStore::from_url_with(
            "s3://lab",
            variables.map(|(name, value)| (name.into(), value.into())).into(),
        )
    };
    for (name, value) in [
        ("AWS_REGION", "eu-west-1"),
        ("AWS_ACCESS_KEY_ID", ""),
        ("AWS_ROLE_ARN", "half"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ] {
        assert!(matches!(open(name, value).await, Err(BlobError::NoCredentials)), "{name}");
    }
    assert!(requests.try_recv().is_err());
    open("AWS_EC2_METADATA_DISABLED", "false").await.unwrap_err();
    assert_eq!(&requests.try_recv().unwrap(), b"PUT /latest/api/token");
}

#[tokio::test]
async fn all_in_a_folder_belongs_to_its_owner_and_is_written_once() {
    let folder = TempDir::new().unwrap();
    let root = folder.path().join("store");
    fs::create_dir(&root).unwrap();
    if nix::unistd::geteuid().is_root() {
        for path in [folder.path(), &root] {
            chown(path, Some(61_234), Some(61_235)).unwrap();
        }
    }
    let store = BlobStore::from_folder(&root).await.unwrap();
    let id = store.put_file(file_of(b"shared")).await.unwrap();
    let (blob, copy) = (stored_at(&folder, id), folder.path().join("copy"));
    let owner = |path: &_| fs::metadata(path).map(|meta| (meta.uid(), meta.gid())).unwrap();
    for path in blob.ancestors().take(3).chain([&*root.join("format"), &root.join("incoming")]) {
        assert_eq!(owner(path), owner(&root), "{path:?}");
    }
    store.copy_to(id, &copy).await.unwrap();
    assert_eq!(owner(&copy).0, nix::unistd::geteuid().as_raw());

    let first = fs::metadata(&blob).unwrap().ino();
    store.put("shared").await.unwrap();
    assert_eq!(fs::metadata(&blob).unwrap().ino(), first);
}

#[tokio::test]
async fn blobs_are_private_and_a_copy_replaces_a_link() {
    let (folder, store) = new_store().await;
    let id = store.put("private").await.unwrap();
    for path in stored_at(&folder, id).ancestors().take(4) {
        assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0, "{path:?}");
    }
    let (link, target) = (folder.path().join("link"), folder.path().join("target"));
    symlink(&target, &link).unwrap();
    store.copy_to(id, &link).await.unwrap();
    assert!(!target.exists() && !link.is_symlink());
}

#[tokio::test]
async fn only_regular_files_are_stored() {
    let (_folder, store) = new_store().await;
    let (reader, _writer) = std::io::pipe().unwrap();
    let pipe = File::from(std::os::fd::OwnedFd::from(reader));
    assert_mentions(store.put_file(pipe).await.unwrap_err(), &["not a regular file"]);
}

#[tokio::test]
async fn opening_clears_only_abandoned_partial_files() {
    let (folder, _store) = new_store().await;
    let [old, fresh] = ["old", "fresh"].map(|name| folder.path().join("store/incoming").join(name));
    File::create(&old).unwrap();
    let in_use = File::create(&fresh).unwrap();
    in_use.lock().unwrap();
    BlobStore::from_folder(folder.path().join("store")).await.unwrap();
    assert!(!old.exists() && fresh.exists());
}

#[tokio::test]
async fn urls_are_checked() {
    for (url, cause) in [
        ("https://key:secret@host", "scheme https://"),
        ("s3://key:secret@bucket", "AWS_*"),
        ("s3://bucket?secret", "%3F"),
        ("s3:///prefix", "bucket's name"),
        ("file://relative/path", "names a host"),
        ("file:///blobs#2", "%23"),
        ("blobs", "not valid"),
    ] {
        let message = BlobStore::from_url_with(url, HashMap::new()).await.unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
}
