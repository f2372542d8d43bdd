//! The embedded queue among processes, crashes and unsuitable files.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs};

use bem_jobs::*;
use tempfile::TempDir;

use crate::harness::*;

const QUEUE_VARIABLE: &str = "BEM_TEST_QUEUE";

#[tokio::test]
#[ignore = "the child process of another test"]
async fn submit_until_killed() {
    let Some(path) = env::var_os(QUEUE_VARIABLE) else { return };
    let queue = open_sqlite(path, Limits::default()).await.unwrap();
    loop {
        println!("accepted {}", queue.add(job("ann")).await);
    }
}

#[tokio::test]
async fn processes_create_the_file_together_and_their_jobs_survive_a_kill() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/queue");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "submit_until_killed"]).env(QUEUE_VARIABLE, &path);
    command.stdout(Stdio::piped());
    let children: Vec<_> = (0..6).map(|_| Process(command.spawn().unwrap())).collect();
    let mut accepted = Vec::<JobId>::new();
    for mut child in children {
        let output = BufReader::new(child.0.stdout.take().unwrap()).lines();
        let mut ids = output.filter_map(|line| line.ok()?.split("accepted ").nth(1)?.parse().ok());
        accepted.extend([(); 5].map(|()| ids.next().expect("the child failed")));
        child.0.kill().unwrap();
        accepted.extend::<Vec<JobId>>(ids.collect());
    }

    let queue = open_sqlite(&path, Limits::default()).await.unwrap();
    let present = queue.unfinished().await.unwrap();
    assert!(accepted.iter().all(|id| present.binary_search(id).is_ok()));
    assert_eq!(queue.depth().await.unwrap()[0].waiting, present.len() as u64);
    assert_eq!(queue.diagnose().await.faults, []);
    let files = fs::read_dir(path.parent().unwrap()).unwrap();
    let modes = files.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(Vec::from_iter(modes), [0o600; 4]);
}

#[tokio::test]
async fn a_lease_from_before_the_machine_restarted_has_run_out() {
    let (folder, queue, id) = queue_with_a_job().await;
    let path = folder.path().join("queue");
    queue.take(LONG).await;
    // As if the monotonic clock had been a day further on when the lease was given.
    execute(&path, "UPDATE jobs SET lease_due = lease_due + 86400000");
    assert_eq!(queue.get(id).await.state, State::Queued);
}

#[tokio::test]
async fn a_locked_file_blocks_neither_readers_nor_the_runtime() {
    let (folder, queue, id) = queue_with_a_job().await;
    let locker = execute(&folder.path().join("queue"), "BEGIN IMMEDIATE");
    assert_eq!(queue.get(id).await.state, State::Queued);
    let unlock = async {
        tokio::time::sleep(ms(50)).await;
        drop(locker);
    };
    tokio::join!(queue.add(job("ann")), unlock);
}

#[tokio::test]
async fn an_unsuitable_file_is_refused_and_left_alone() {
    let folder = TempDir::new().unwrap();
    let [newer, foreign, text] = ["newer", "foreign", "text"].map(|name| folder.path().join(name));
    drop(open_sqlite(&newer, Limits::default()).await.unwrap());
    execute(&newer, "PRAGMA user_version = 2");
    execute(&foreign, "CREATE TABLE theirs (x)");
    fs::write(&text, "not a database\n".repeat(100)).unwrap();
    for (path, parts) in [
        (&newer, ["format 2", "upgrade"]),
        (&foreign, ["another program's", "move it"]),
        (&text, ["not a database", "move that file"]),
        (&text.join("queue"), ["cannot open", "check that"]),
    ] {
        let before = fs::read(path).ok();
        let error = open_sqlite(path, Limits::default()).await.err().unwrap();
        assert_mentions(error, &[path.to_str().unwrap(), parts[0], parts[1]]);
        assert_eq!(fs::read(path).ok(), before);
    }
}

async fn queue_with_a_job() -> (TempDir, Arc<dyn Queue>, JobId) {
    let folder = TempDir::new().unwrap();
    let queue = open_sqlite(folder.path().join("queue"), Limits::default()).await.unwrap();
    let id = queue.add(job("ann")).await;
    (folder, queue, id)
}

fn execute(path: &Path, sql: &str) -> rusqlite::Connection {
    let connection = rusqlite::Connection::open(path).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}
