//! Entries that expire: workers' announcements and leased numbers.

use std::collections::HashSet;

use rusqlite::{Result, params};

use super::database::Step;
use crate::queue::input::millis;
use crate::queue::{Announcement, NumberLease};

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

fn taken_numbers(step: &Step) -> Result<HashSet<u32>> {
    step.execute("DELETE FROM numbers WHERE expires <= ?", [step.now])?;
    Ok(step.all("SELECT number FROM numbers", [], |row| row.get(0))?.into_iter().collect())
}

fn put_numbers(step: &Step, lease: &NumberLease) -> Result<()> {
    for number in &lease.numbers {
        let row = params![number, lease.holder, step.now + millis(lease.ttl)];
        step.execute("INSERT INTO numbers VALUES (?, ?, ?)", row)?;
    }
    Ok(())
}

pub fn lease_numbers(step: &Step, mut lease: NumberLease, count: u32) -> Result<NumberLease> {
    let taken = taken_numbers(step)?;
    lease.numbers = (0..).filter(|number| !taken.contains(number)).take(count as usize).collect();
    put_numbers(step, &lease).map(|()| lease)
}

pub fn renew_numbers(step: &Step, lease: &NumberLease) -> Result<bool> {
    let sql = "UPDATE numbers SET expires = ? WHERE holder = ?";
    if step.execute(sql, params![step.now + millis(lease.ttl), lease.holder])? > 0 {
        return Ok(true);
    }
    let taken = taken_numbers(step)?;
    if lease.numbers.iter().any(|number| taken.contains(number)) {
        return Ok(false);
    }
    put_numbers(step, lease).map(|()| true)
}

pub fn release_numbers(step: &Step, holder: &str) -> Result<()> {
    step.execute("DELETE FROM numbers WHERE holder = ?", [holder]).map(drop)
}
