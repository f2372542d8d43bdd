//! Finds the settings and conditions of a Redis server under which jobs could be lost.

use std::collections::HashMap;

use redis::InfoDict;

use super::link::Link;
use crate::queue::error::Result;
use crate::queue::{Diagnosis, Fault};

pub async fn inspect(link: &Link) -> Result<Diagnosis> {
    let info: InfoDict = query(link, redis::cmd("INFO")).await?;
    let text = |name| info.get::<String>(name).unwrap_or_default();
    let bytes = |name| info.get::<u64>(name).unwrap_or_default();
    // Hosted servers often withhold CONFIG.
    let mut config = redis::cmd("CONFIG");
    config.arg(&["GET", "appendfsync"]);
    let config: HashMap<String, String> = query(link, config).await.unwrap_or_default();
    let fsync = config.get("appendfsync").map_or("unknown", String::as_str);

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
