//! The blob store.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::PathBuf;
use std::time::SystemTime;

use bem_jobs::*;
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::harness::assert_mentions;

async fn new_store() -> (TempDir, BlobStore) {
    let folder = TempDir::new().unwrap();
    let store = BlobStore::from_folder(folder.path().join("store")).await.unwrap();
    (folder, store)
}

fn stored_at(folder: &TempDir, id: BlobId) -> PathBuf {
    let name = id.to_string();
    folder.path().join("store/blake3").join(&name[..2]).join(name)
}

/// Several chunks long, and no two alike.
fn contents() -> Vec<u8> {
    (0..100_001u32).flat_map(u32::to_le_bytes).collect()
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

#[tokio::test]
async fn a_blob_comes_back_by_every_route() {
    let (folder, store) = new_store().await;
    for bytes in [Vec::new(), contents()] {
        let (id, size) = (BlobId::of(&bytes), bytes.len() as u64);
        assert!(!store.contains(id).await.unwrap());
        assert!(matches!(store.open(id).await, Err(BlobError::Missing(_))));
        assert_eq!(store.put_file(file_of(&bytes)).await.unwrap(), id);
        let first = fs::metadata(stored_at(&folder, id)).unwrap();
        assert_eq!(store.put(bytes.clone()).await.unwrap(), id);
        assert_eq!(fs::metadata(stored_at(&folder, id)).unwrap().ino(), first.ino(), "rewritten");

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

#[tokio::test]
async fn a_damaged_blob_is_never_served_and_a_put_mends_it() {
    let (folder, store) = new_store().await;
    let id = store.put(contents()).await.unwrap();
    let copy = folder.path().join("copy");
    fs::write(&copy, "earlier").unwrap();
    let mut flipped = contents();
    flipped[300_000] ^= 1;
    let damages = [vec![], contents()[..4096].to_vec(), vec![0; flipped.len()], flipped];
    for (round, damaged) in damages.iter().enumerate() {
        fs::write(stored_at(&folder, id), damaged).unwrap();
        assert!(!store.contains(id).await.unwrap());
        assert!(matches!(store.read(id, u64::MAX).await, Err(BlobError::Damaged(_))));
        assert!(matches!(store.open(id).await, Err(BlobError::Damaged(_))));
        assert!(matches!(store.copy_to(id, &copy).await, Err(BlobError::Damaged(_))));
        assert_eq!(fs::read(&copy).unwrap(), b"earlier");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        match round % 2 {
            0 => store.put(contents()).await.unwrap(),
            _ => store.put_file(file_of(&contents())).await.unwrap(),
        };
        assert!(store.read(id, u64::MAX).await.unwrap() == contents());
    }
}

#[tokio::test]
async fn racing_opens_puts_and_reads_all_succeed() {
    let folder = TempDir::new().unwrap();
    let mut race = JoinSet::new();
    for _ in 0..16 {
        let (root, bytes) = (folder.path().join("store"), contents());
        race.spawn(async move {
            let store = BlobStore::from_folder(root).await.unwrap();
            let id = store.put_file(file_of(&bytes)).await.unwrap();
            store.read(id, u64::MAX).await.unwrap() == bytes
        });
    }
    assert_eq!(race.join_all().await, [true; 16]);
    assert_eq!(fs::read_dir(folder.path().join("store/incoming")).unwrap().count(), 0);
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
    File::create(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    File::create(&fresh).unwrap();
    BlobStore::from_folder(folder.path().join("store")).await.unwrap();
    assert!(!old.exists() && fresh.exists());
}

#[tokio::test]
async fn urls_and_formats_are_checked() {
    let folder = TempDir::new().unwrap();
    let url = format!("file://{}/my%20blobs", folder.path().display());
    BlobStore::from_url(&url).await.unwrap();
    let marker = folder.path().join("my blobs/format");
    assert_eq!(fs::read_to_string(&marker).unwrap(), "1\n");
    fs::write(marker, "2\n").unwrap();
    for (url, cause) in [
        (&*url, "format \"2\""),
        ("s3://key:secret@bucket", "scheme s3://"),
        ("file://relative/path", "names a host"),
        (&format!("{url}#2"), "%23"),
        ("blobs", "not valid"),
    ] {
        let message = BlobStore::from_url(url).await.unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
}
