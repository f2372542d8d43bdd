//! Timing one call, and a few in a row.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;

use bem_tests::Client;
use serde_json::{Value, json};

use crate::median;

/// A call is repeated until it has been made this often, or its calls have taken this long.
const MOST_CALLS: usize = 5;
const ENOUGH_SECONDS: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Seconds {
    pub first: f64,
    /// The median of the calls after the first, if there were any.
    pub usual: f64,
}

/// The error is the server's refusal.
pub type Timing = Result<Seconds, String>;

#[derive(Clone, Copy)]
pub struct Clock {
    /// Whether it counts the processor time of the server's threads, and not the wait.
    pub is_processor: bool,
    pub server: u32,
}

impl Clock {
    /// The reply, and its seconds.
    pub fn call(
        self,
        client: &mut Client,
        tool: &str,
        arguments: &Value,
    ) -> Result<(Value, f64), String> {
        let before = self.thread_seconds();
        let (mut result, waited) =
            client.timed_request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let more = |(thread, now)| now - before.get(&thread).unwrap_or(&0.0);
        let worked = self.thread_seconds().into_iter().map(more).sum();
        if result["isError"] == true {
            return Err(bem_document::clipped(&result["content"][0]["text"].to_string(), 300));
        }
        Ok((result["structuredContent"].take(), if self.is_processor { worked } else { waited }))
    }

    fn thread_seconds(self) -> HashMap<OsString, f64> {
        if !self.is_processor {
            return HashMap::new();
        }
        let seconds = |thread: fs::DirEntry| {
            let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), figures.split(' ').next()?.parse::<f64>().ok()? / 1e9))
        };
        let threads = fs::read_dir(format!("/proc/{}/task", self.server)).unwrap();
        threads.flatten().filter_map(seconds).collect()
    }
}

/// What waits on an engine is done once, as it would come from the cache after that.
pub fn repeat(waits_on_engine: bool, mut once: impl FnMut() -> Result<f64, String>) -> Timing {
    let first = once()?;
    if waits_on_engine {
        return Ok(Seconds { first, usual: first });
    }
    let mut later = Vec::new();
    while later.len() + 1 < MOST_CALLS && later.iter().sum::<f64>() < ENOUGH_SECONDS {
        later.push(once()?);
    }
    Ok(Seconds { first, usual: median(later) })
}
