//! A Redis that is down, full, restarted, badly set or behind a failing network.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use bem_jobs::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::sleep;

use crate::harness::*;

const DURABLE: &[&str] = &["--appendonly", "yes"];

#[tokio::test]
async fn jobs_and_leases_survive_a_restart_and_calls_fail_fast_meanwhile() {
    let mut server = RedisServer::start(&["--appendonly", "yes", "--appendfsync", "always"]);
    let (queue, worker) = (server.open().await, server.open().await);
    let (alive, orphan) = (queue.add(job("ann")).await, queue.add(job("ann")).await);
    let waiting = queue.add(NewJob { lane: Lane::Short, ..job("ann") }).await;
    let claim = queue.take(ms(1000)).await;
    queue.take(ms(1000)).await;
    server.kill();

    let began = Instant::now();
    let error = queue.submit(job("ann")).await.unwrap_err();
    assert!(error.is_transient() && began.elapsed() < ms(1000));
    assert_mentions(error, &["cannot reach Redis", "check that it is running"]);
    assert!(!queue.diagnose().await.reachable);
    let idle_worker = tokio::spawn(async move { worker.take(LONG).await });
    sleep(ms(1050)).await;
    server.restart();

    assert_eq!(queue.get(waiting).await.state, State::Queued);
    assert_eq!(queue.get(alive).await.state, State::Running, "its worker gets time to renew");
    assert_eq!(queue.end(&claim, success()).await, State::Succeeded);
    assert_eq!(idle_worker.await.unwrap().id, orphan);
}

#[tokio::test]
async fn numbers_that_ran_out_while_redis_was_down_wait_for_their_holder() {
    let mut server = RedisServer::start(DURABLE);
    let queue = server.open().await;
    let held = queue.lease_numbers("before", 2, ms(100)).await.unwrap();
    server.kill();
    sleep(ms(110)).await;
    server.restart();
    assert_eq!(queue.lease_numbers("after", 1, LONG).await.unwrap().numbers, [2]);
    assert!(queue.renew_numbers(&held).await.unwrap());
}

#[tokio::test]
async fn the_first_call_after_an_unnoticed_restart_works_and_signals_return() {
    let mut server = RedisServer::start(DURABLE);
    let queue = server.open().await;
    queue.claim(&request(LONG), ms(50)).await.unwrap();
    server.restart();
    queue.add(job("ann")).await;
    let began = Instant::now();
    while server.command::<u32>(&["PUBSUB", "NUMPAT"]) == 0 {
        assert!(began.elapsed() < PATIENCE, "the listener did not subscribe again");
        sleep(ms(20)).await;
    }
}

#[tokio::test]
async fn a_redis_that_does_not_answer_is_given_up_on() {
    let server = RedisServer::start(&[]);
    let queue = server.open().await;
    queue.add(job("ann")).await;
    server.command::<()>(&["CLIENT", "PAUSE", "60000", "WRITE"]);
    assert_mentions(queue.submit(job("ann")).await.unwrap_err(), &["no answer in 3 s"]);
    server.command::<()>(&["CLIENT", "UNPAUSE"]);
    queue.add(job("ann")).await;
}

#[tokio::test]
async fn a_full_redis_refuses_new_jobs_and_lets_the_others_finish() {
    let server = RedisServer::start(DURABLE);
    let queue = server.open().await;
    let id = queue.add(job("ann")).await;
    server.command::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    let error = queue.submit(job("ann")).await.unwrap_err();
    assert!(error.is_transient());
    assert_mentions(error, &["out of memory", "maxmemory"]);
    assert_mentions(&queue.diagnose().await.faults[0].problem, &["90 %"]);

    queue.end(&queue.take(LONG).await, success()).await;
    assert!(queue.forget(id).await.unwrap());
    server.command::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    assert_eq!(queue.unfinished().await.unwrap(), []);
    queue.add(job("ann")).await;
}

#[tokio::test]
async fn a_call_whose_reply_is_lost_takes_effect_once() {
    let server = RedisServer::start(&[]);
    let (url, lose_reply) = lossy_proxy(&server);
    let queue = open_redis(&url, Limits::default()).await.unwrap();
    let id = queue.add(job("ann")).await;
    queue.get(id).await; // Both scripts are loaded now, so each lost reply is that of a step.
    let lose_next = || assert!(!lose_reply.swap(true, Ordering::SeqCst), "no reply was lost");

    lose_next();
    queue.submit(job("ann")).await.unwrap();
    lose_next();
    let claim = queue.try_take().await.unwrap();
    assert_eq!((claim.id, claim.attempt), (id, 1));
    lose_next();
    queue.append_log(&claim.lease, "out", &lines(&["once"])).await.unwrap();
    lose_next();
    assert_eq!(queue.end(&claim, Finish::HandBack).await, State::Queued);
    lose_next();
    assert_eq!(queue.lease_numbers("w1", 2, LONG).await.unwrap().numbers, [0, 1]);
    lose_next();
    assert_eq!(queue.get(id).await.attempt, 0);
    assert_eq!(queue.logs(id, "out", 0, 9).await.unwrap().lines, ["once"]);
    let depth = queue.depth().await.unwrap();
    assert_eq!((depth[0].waiting, depth[0].running), (2, 0));
}

/// Passes everything on, but hangs up in place of a reply when the flag is set, and clears it.
fn lossy_proxy(server: &RedisServer) -> (String, Arc<AtomicBool>) {
    let (target, path) = (server.socket(), server.socket().with_file_name("proxy"));
    let listener = UnixListener::bind(&path).unwrap();
    let flag = Arc::new(AtomicBool::new(false));
    let lose_reply = flag.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut requests, mut to_client) = client.into_split();
            let (mut replies, mut to_redis) =
                UnixStream::connect(&target).await.unwrap().into_split();
            tokio::spawn(async move { tokio::io::copy(&mut requests, &mut to_redis).await });
            let mut reply = Vec::new();
            while replies.read_buf(&mut reply).await.unwrap() > 0
                && !lose_reply.swap(false, Ordering::SeqCst)
            {
                to_client.write_all(&std::mem::take(&mut reply)).await.unwrap();
            }
        }
    });
    (format!("redis+unix://{}", path.display()), flag)
}

#[tokio::test]
async fn a_lost_signal_only_delays() {
    let server = RedisServer::start(&[]);
    server.command::<()>(&["ACL", "SETUSER", "default", "-psubscribe"]);
    let queue = server.open().await;
    let submit_later = async {
        sleep(ms(100)).await;
        queue.add(job("ann")).await
    };
    let began = Instant::now();
    let (claim, id) = tokio::join!(queue.take(LONG), submit_later);
    assert!(claim.id == id && began.elapsed() < PATIENCE / 2);
}

#[tokio::test]
async fn settings_that_lose_jobs_are_reported() {
    let careless = RedisServer::start(&["--maxmemory-policy", "allkeys-lru"]);
    let faults = careless.open().await.diagnose().await.faults;
    let remedies: Vec<_> = faults.iter().map(|fault| &fault.remedy).collect();
    assert_eq!(remedies, ["set `appendonly yes`", "set `maxmemory-policy noeviction`"]);

    let careful = RedisServer::start(DURABLE);
    let diagnosis = careful.open().await.diagnose().await;
    assert_eq!((diagnosis.reachable, diagnosis.faults), (true, vec![]));
    assert_mentions(diagnosis.backend, &["Redis at", "appendfsync everysec"]);
}

#[tokio::test]
async fn a_restricted_user_is_told_each_right_that_it_lacks() {
    let server = RedisServer::start(DURABLE);
    let grant =
        |rules: &[&str]| server.command::<()>(&[&["ACL", "SETUSER", "bem"], rules].concat());
    let url = format!("{}?user=bem&pass=word", server.url());
    grant(&["on", ">word"]);
    let queue = open_redis(&url, Limits::default()).await.unwrap();
    for rules in [&["+@all", "-@dangerous"][..], &["~bem:*"]] {
        assert_mentions(queue.depth().await.unwrap_err(), &["withholds", "~bem:*"]);
        grant(rules);
    }

    let id = queue.add(job("ann")).await;
    assert_eq!(queue.take(LONG).await.id, id);
    for rule in ["+info", "&bem:signal:*"] {
        let diagnosis = queue.diagnose().await;
        assert!(diagnosis.reachable);
        assert_mentions(&diagnosis.faults[0].remedy, &[rule]);
        grant(&[rule]);
    }
    assert_eq!(queue.diagnose().await.faults, []);
}

#[tokio::test]
async fn evicted_jobs_do_not_block_the_rest() {
    let server = RedisServer::start(&[]);
    let queue = server.open().await;
    let evicted = [queue.add(job("ann")).await, queue.add(job("ann")).await];
    let kept = queue.add(job("ann")).await;
    queue.take(ms(1)).await;
    for id in evicted {
        server.command::<()>(&["DEL", &format!("bem:job:{id}")]);
    }
    sleep(ms(10)).await;
    assert_eq!(queue.take(LONG).await.id, kept);
}

#[tokio::test]
async fn no_message_shows_the_password() {
    let mut server = RedisServer::start(&["--requirepass", "secret-right"]);
    let open = async |url: &str| open_redis(url, Limits::default()).await;
    let right = open(&format!("{}?pass=secret-right", server.url())).await.unwrap();
    right.add(job("ann")).await;
    let mut messages = vec![format!("{:?}", right.diagnose().await)];
    for url in [server.url(), format!("{}?pass=secret-wrong", server.url())] {
        let error = open(&url).await.unwrap().depth().await.unwrap_err();
        assert_mentions(&error, &["refused the user or password", "OSMCP_REDIS_URL"]);
        messages.push(format!("{error:?}"));
    }
    for url in ["secret", "http://:secret@localhost", "redis://secret:1#x@localhost"] {
        let error = open(url).await.err().unwrap();
        assert_mentions(&error, &["not a usable Redis address"]);
        messages.push(format!("{error:?}"));
    }
    server.kill();
    messages.push(format!("{:?}", right.depth().await.unwrap_err()));
    assert!(!messages.concat().contains("secret"), "{messages:#?}");
}

#[tokio::test]
async fn a_newer_key_layout_is_refused() {
    let server = RedisServer::start(&[]);
    let queue = server.open().await;
    queue.depth().await.unwrap();
    assert_eq!(server.command::<u32>(&["INCR", "bem:format"]), 2);
    assert_mentions(queue.submit(job("ann")).await.unwrap_err(), &["format 2 and", "upgrade"]);
    assert_eq!(server.command::<u32>(&["DBSIZE"]), 1);
}
