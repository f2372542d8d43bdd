//! A run's logs, from the queue while it goes and from its folder after. Line numbers are the same
//! in both, so a cursor holds throughout.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bem_document::text;
use bem_jobs::JobId;
use bem_jobs::spec::LOG;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Runs, Status, layout};
use crate::failure::Result;

const MAX_LINE_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    #[default]
    Openstudio,
    Energyplus,
}

#[derive(Clone, Copy)]
pub struct Window {
    /// How many lines to pass over. Without it, the window is at the end.
    pub after: Option<u64>,
    pub lines: usize,
}

pub struct Page {
    /// Where the log is once the run has ended.
    pub path: PathBuf,
    pub status: Status,
    pub lines: Vec<String>,
    pub next_cursor: u64,
    pub total: u64,
}

impl Runs {
    pub async fn logs(&self, id: JobId, stream: Stream, window: Window) -> Result<Page> {
        let (mut run, revision) = self.look(id).await?;
        let path = self.folder(id).join(match stream {
            Stream::Openstudio => layout::LOG,
            Stream::Energyplus => layout::ERRORS,
        });
        let mut live = None;
        if revision.is_some() && stream == Stream::Openstudio {
            let queue = &self.fleet.stores().await?.queue;
            let total = queue.logs(id, LOG, 0, 0).await?.total;
            let after = window.after.unwrap_or(total.saturating_sub(window.lines as u64));
            let page = queue.logs(id, LOG, after, window.lines).await?;
            // It may have been archived meanwhile, and then the queue has forgotten its log.
            run = self.get(id).await?;
            live = (!run.course.status.has_ended()).then_some((after, page.lines, page.total));
        }
        let (after, lines, total) = match live {
            Some(live) => live,
            None => {
                let path = path.clone();
                bem_worker::unblock(move || Ok(read_window(&path, window)?)).await?
            }
        };
        let next_cursor = after + lines.len() as u64;
        Ok(Page { path, status: run.course.status, lines, next_cursor, total })
    }
}

/// The lines passed over, those in the window, and the number of all. Memory stays bounded.
fn read_window(path: &Path, window: Window) -> io::Result<(u64, Vec<String>, u64)> {
    let mut reader = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Ok((window.after.unwrap_or(0), Vec::new(), 0));
        }
        file => BufReader::new(file?),
    };
    let (mut kept, mut line, mut total) = (VecDeque::new(), Vec::new(), 0);
    while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        total += 1;
        if window.after.is_none_or(|after| total > after && kept.len() < window.lines) {
            kept.push_back(std::mem::take(&mut line));
        }
        line = if kept.len() > window.lines { kept.pop_front().unwrap_or_default() } else { line };
        line.clear();
    }
    let plain = |line: &Vec<u8>| text(line).replace(|c: char| c.is_control() && c != '\t', "");
    Ok((window.after.unwrap_or(total - kept.len() as u64), kept.iter().map(plain).collect(), total))
}
