//! A full disk fails the job with that reason, and the worker serves again once there is room.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bem_jobs::{BlobStore, Limits};

use crate::fixtures::*;
use crate::lab::*;

/// A worker that sees a small tmpfs at `folder`, and the path by which we see it too. The mount is
/// in a namespace of its own, so it ends with the worker. An ordinary user needs user namespaces.
fn worker_with_small_disk(lab: &Lab, folder: &str, size: &str) -> (Worker, PathBuf) {
    let folder = lab.site.path(folder);
    fs::create_dir_all(&folder).unwrap();
    let mut command = lab.site.other_command(Path::new("unshare"));
    if lab.site.uid() != 0 {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    let script = r#"mount -t tmpfs -o "size=$1,mode=755" small "$2" &&
        exec setpriv --inh-caps=-all --ambient-caps=-all "$3""#;
    command
        .args(["--mount", "sh", "-c", script, "sh", size])
        .arg(&folder)
        .arg(program("bem-worker"));
    let worker = lab.worker_from(command);
    let inside = format!("/proc/{}/root{}", worker.process.0.id(), folder.display());
    (worker, inside.into())
}

fn lab() -> Lab {
    let mut lab = Lab::start();
    lab.set_limits(Limits { max_attempts: 2, ..Limits::default() });
    lab
}

fn fill(path: &Path, bytes: u64) {
    _ = io::copy(&mut io::repeat(1).take(bytes), &mut File::create(path).unwrap());
}

#[test]
fn in_the_work_root() {
    let lab = lab();
    // The sandbox wants 256 MiB free.
    let (worker, disk) = worker_with_small_disk(&lab, "../work", "288m");
    assert_eq!(worker.metric("bem_disk_size_bytes{volume=\"work\"}"), f64::from(288 << 20));
    let running = lab.simulate("ann", &slow_box());
    lab.engine(running, &worker);
    fill(&disk.join("ballast"), 40 << 20);
    for id in [running, lab.probe("ann")] {
        assert_mentions(lab.failure(id), &["disk of OSMCP_WORK_DIR is full"]);
    }
    assert!(worker.metric("bem_disk_free_bytes{volume=\"work\"}") <= f64::from(248 << 20));
    fs::remove_file(disk.join("ballast")).unwrap();
    lab.outcome(lab.simulate("ann", BOX));
}

#[test]
fn in_the_blob_store() {
    let mut lab = lab();
    let (_worker, disk) = worker_with_small_disk(&lab, "../blobs", "16m");
    lab.stores.blobs = lab.ok(BlobStore::from_folder(&disk));
    let id = lab.simulate_with("ann", BOX, |_| fill(&disk.join("ballast"), u64::MAX));
    assert_mentions(lab.failure(id), &["gave up after attempt 2", "No space left on device"]);
    let refusal = lab.try_probe("ann", bem_jobs::JobId::new()).unwrap_err();
    assert_mentions(refusal, &["No space left on device"]);
    fs::remove_file(disk.join("ballast")).unwrap();
    lab.outcome(lab.simulate("ann", BOX));
}
