//! Finds the settings and conditions of a Redis server under which jobs could be lost or held up.

use std::collections::HashMap;

use redis::InfoDict;

use super::link::{Link, SIGNAL_PREFIX};
use crate::queue::error::Result;
use crate::queue::{Diagnosis, Fault, QueueError};

pub async fn inspect(link: &Link) -> Result<Diagnosis> {
    let info: InfoDict = match query(link, redis::cmd("INFO")).await {
        // The user has just run a script, so it lacks only this command, which counts as dangerous.
        Err(QueueError::Unusable(_)) => {
            let fault = Fault::new(
                "This Redis user may not run INFO, so the settings are unchecked, and a restart \
                 of Redis can cost running jobs an attempt",
                "add `+info` to its ACL rules",
            );
            return Ok(Diagnosis { backend: link.name(), reachable: true, faults: vec![fault] });
        }
        info => info?,
    };
    let text = |name| info.get::<String>(name).unwrap_or_default();
    let bytes = |name| info.get::<u64>(name).unwrap_or_default();
    // Hosted servers often withhold CONFIG.
    let mut config = redis::cmd("CONFIG");
    config.arg(&["GET", "appendfsync"]);
    let config: HashMap<String, String> = query(link, config).await.unwrap_or_default();
    let fsync = config.get("appendfsync").map_or("unknown", String::as_str);
    let mut signal = redis::cmd("PUBLISH");
    signal.arg(SIGNAL_PREFIX).arg("");
    let may_signal = query::<u64>(link, signal).await.is_ok();

    let (appends, policy) = (text("aof_enabled") == "1", text("maxmemory_policy"));
    let checks = [
        (
            !appends,
            "Redis keeps no append-only file, so a restart loses accepted jobs".to_owned(),
            "set `appendonly yes`",
        ),
        (
            appends && fsync == "no",
            "Redis never syncs its append-only file, so a power cut loses accepted jobs".to_owned(),
            "set `appendfsync always`, or `everysec` to risk only the last second",
        ),
        (
            policy != "noeviction",
            format!("Redis drops keys when it is full (its maxmemory-policy is {policy})"),
            "set `maxmemory-policy noeviction`",
        ),
        (
            bytes("maxmemory") > 0 && bytes("used_memory") > bytes("maxmemory") / 10 * 9,
            "Redis has used over 90 % of its memory, and refuses jobs when it is full".to_owned(),
            "raise `maxmemory`",
        ),
        (
            !may_signal,
            "This Redis user may not publish, so each step of a job waits up to a second"
                .to_owned(),
            "add `&bem:signal:*` to its ACL rules",
        ),
    ];
    let faults = checks.into_iter().filter(|(found, ..)| *found);
    Ok(Diagnosis {
        backend: format!(
            "{} (version {}, appendfsync {fsync})",
            link.name(),
            text("redis_version")
        ),
        reachable: true,
        faults: faults.map(|(_, problem, remedy)| Fault::new(problem, remedy)).collect(),
    })
}

async fn query<T: redis::FromRedisValue>(link: &Link, command: redis::Cmd) -> Result<T> {
    let command = &command;
    link.call(|mut connection| async move { command.query_async(&mut connection).await }).await
}
