//! Memos, and who needs which blobs. `redis/lua/holds.lua` is the twin of this file.

use rusqlite::{Params, Result, params};

use super::database::{Step, Stored};
use super::job::Job;
use crate::queue::{Condemned, Held, Lease};
use crate::{BlobId, JobId};

/// A memo's name, as a row and as a holder.
pub fn memo(tenant: &str, key: &str) -> String {
    serde_json::json!([tenant, key]).to_string()
}

/// Ends a holder. A memo is nothing but that.
pub fn release(step: &Step, holder: &str) -> Result<()> {
    let sql = "DELETE FROM holds WHERE holder = ? RETURNING blob";
    discard_unheld(step, &blobs(step, sql, [holder])?)?;
    step.execute("DELETE FROM intended WHERE holder = ?", [holder])?;
    step.execute("DELETE FROM memos WHERE holder = ?", [holder]).map(drop)
}

fn release_all(step: &Step, sql: &str, params: impl Params) -> Result<()> {
    let holders: Vec<String> = step.all(sql, params, |row| row.get(0))?;
    holders.iter().try_for_each(|holder| release(step, holder))
}

fn blobs(step: &Step, sql: &str, params: impl Params) -> Result<Vec<BlobId>> {
    step.all(sql, params, |row| Ok(row.get::<_, Stored<_>>(0)?.0))
}

fn hold(step: &Step, holder: &str, blobs: &[BlobId]) -> Result<Held> {
    let blobs: Vec<String> = blobs.iter().map(BlobId::to_string).collect();
    for blob in &blobs {
        let sql = "SELECT count(*) FROM garbage WHERE blob = ? AND condemned_until > ?";
        if step.value(sql, params![blob, step.now])? {
            return Ok(Held::BeingDeleted);
        }
    }
    for blob in &blobs {
        step.execute("INSERT OR IGNORE INTO holds VALUES (?, ?)", [holder, blob])?;
        step.execute("DELETE FROM garbage WHERE blob = ?", [blob])?;
    }
    Ok(Held::Yes)
}

pub fn for_job(step: &Step, id: JobId, time_to_submit_ms: i64, blobs: &[BlobId]) -> Result<Held> {
    let holder = id.to_string();
    if Job::find(step, id)?.is_none() {
        let row = params![holder, step.now + time_to_submit_ms];
        step.execute("REPLACE INTO intended VALUES (?, ?)", row)?;
    }
    hold(step, &holder, blobs)
}

pub fn for_attempt(step: &Step, lease: &Lease, blobs: &[BlobId]) -> Result<Held> {
    Job::held(step, lease)?.map_or(Ok(Held::NoHolder), |_| hold(step, &lease.id.to_string(), blobs))
}

pub fn for_memo(step: &Step, memo: &str, blobs: &[BlobId]) -> Result<Held> {
    memo_get(step, memo)?.map_or(Ok(Held::NoHolder), |_| hold(step, memo, blobs))
}

pub fn memo_put(step: &Step, memo: &str, value: &[u8], ttl_ms: i64, max_memos: u32) -> Result<()> {
    release(step, memo)?;
    step.execute("INSERT INTO memos VALUES (?, ?, ?)", params![memo, step.now + ttl_ms, value])?;
    let oldest = "SELECT holder FROM memos ORDER BY expires
                  LIMIT max(0, (SELECT count(*) FROM memos) - ?)";
    release_all(step, oldest, [max_memos])
}

pub fn memo_get(step: &Step, memo: &str) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT value FROM memos WHERE holder = ? AND expires > ?";
    step.first(sql, params![memo, step.now], |row| row.get(0))
}

pub fn memo_remove(step: &Step, memo: &str, value: &[u8]) -> Result<()> {
    let sql = "SELECT holder FROM memos WHERE holder = ? AND value = ?";
    release_all(step, sql, params![memo, value])
}

pub fn discard_unheld(step: &Step, blobs: &[BlobId]) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO garbage (blob)
               SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM holds WHERE blob = ?1)";
    blobs.iter().try_for_each(|blob| step.execute(sql, [blob.to_string()]).map(drop))
}

pub fn condemn(step: &Step, limit: u32, period_ms: i64) -> Result<Condemned> {
    let lapsed = "SELECT holder FROM memos WHERE expires <= ?1
                  UNION ALL SELECT holder FROM intended WHERE expires <= ?1";
    release_all(step, lapsed, [step.now])?;
    let until = step.now + period_ms;
    let sql = "UPDATE garbage SET condemned_until = ?
               WHERE blob IN (SELECT blob FROM garbage WHERE condemned_until <= ? LIMIT ?)
               RETURNING blob";
    Ok(Condemned { blobs: blobs(step, sql, params![until, step.now, limit])?, until })
}

pub fn deleted(step: &Step, Condemned { blobs, until }: &Condemned) -> Result<()> {
    let sql = "DELETE FROM garbage WHERE blob = ? AND condemned_until = ?";
    blobs.iter().try_for_each(|blob| step.execute(sql, params![blob.to_string(), until]).map(drop))
}
