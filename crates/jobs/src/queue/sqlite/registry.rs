//! Entries that expire: memos, workers' announcements and leased numbers.

use std::collections::HashSet;

use rusqlite::{Result, params};

use super::database::Step;
use crate::queue::input::millis;
use crate::queue::{Announcement, NumberLease};

pub fn memo_put(step: &Step, tenant: &str, key: &str, value: &[u8], ttl_ms: i64) -> Result<()> {
    step.execute("DELETE FROM memos WHERE expires <= ?", [step.now])?;
    let row = params![tenant, key, step.now + ttl_ms, value];
    step.execute("REPLACE INTO memos VALUES (?, ?, ?, ?)", row).map(drop)
}

pub fn memo_get(step: &Step, tenant: &str, key: &str) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT value FROM memos WHERE tenant = ? AND key = ? AND expires > ?";
    step.first(sql, params![tenant, key, step.now], |row| row.get(0))
}

pub fn announce(step: &Step, name: &str, details: &[u8], ttl_ms: i64) -> Result<()> {
    step.execute("DELETE FROM workers WHERE expires <= ?", [step.now])?;
    let row = params![name, step.now + ttl_ms, details];
    step.execute("REPLACE INTO workers VALUES (?, ?, ?)", row).map(drop)
}

pub fn withdraw(step: &Step, name: &str) -> Result<()> {
    let sql = "DELETE FROM workers WHERE name = ? OR expires <= ?";
    step.execute(sql, params![name, step.now]).map(drop)
}

pub fn workers(step: &Step) -> Result<Vec<Announcement>> {
    let sql = "SELECT name, details FROM workers WHERE expires > ? ORDER BY name";
    step.all(sql, [step.now], |row| Ok(Announcement { name: row.get(0)?, details: row.get(1)? }))
}

pub fn lease_numbers(step: &Step, mut lease: NumberLease, count: u32) -> Result<NumberLease> {
    step.execute("DELETE FROM numbers WHERE expires <= ?", [step.now])?;
    let taken = step.all("SELECT number FROM numbers", [], |row| row.get(0))?;
    let taken: HashSet<u32> = taken.into_iter().collect();
    lease.numbers = (0..).filter(|number| !taken.contains(number)).take(count as usize).collect();
    for number in &lease.numbers {
        let row = params![number, lease.holder, step.now + millis(lease.ttl)];
        step.execute("INSERT INTO numbers VALUES (?, ?, ?)", row)?;
    }
    Ok(lease)
}

pub fn renew_numbers(step: &Step, lease: &NumberLease) -> Result<bool> {
    let sql = "UPDATE numbers SET expires = ? WHERE holder = ?";
    let renewed = step.execute(sql, params![step.now + millis(lease.ttl), lease.holder])?;
    Ok(renewed == lease.numbers.len())
}

pub fn release_numbers(step: &Step, holder: &str) -> Result<()> {
    step.execute("DELETE FROM numbers WHERE holder = ?", [holder]).map(drop)
}
