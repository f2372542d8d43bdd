//! The audit log: a line of JSON for each call, and for each step in a run's life.

use std::fs::File;
use std::io::{Write, stderr};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::OnceLock;
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::settings::RecordSettings;
use crate::user::Name;
use crate::words::{merged, now};

/// A host that never reads stderr must not stop the server, so past this many, lines go to the
/// file alone.
const UNREAD_LINES: usize = 4096;

struct Audit {
    file: Option<File>,
    stderr: Option<SyncSender<String>>,
}

static AUDIT: OnceLock<Audit> = OnceLock::new();

/// The command line keeps stderr for its user.
pub fn start(settings: &RecordSettings, to_stderr: bool) -> Result<()> {
    if !settings.audit {
        return Ok(());
    }
    let file = settings.audit_file.as_ref().map(|path| {
        let file = File::options().append(true).create(true).mode(0o600).open(path);
        file.with_context(|| format!("MCP_AUDIT_FILE={} cannot be written", path.display()))
    });
    let stderr = to_stderr.then(|| {
        let (sender, lines) = sync_channel::<String>(UNREAD_LINES);
        std::thread::spawn(move || {
            lines.iter().try_for_each(|line| stderr().write_all(line.as_bytes()))
        });
        sender
    });
    _ = AUDIT.set(Audit { file: file.transpose()?, stderr });
    Ok(())
}

pub fn record(user: &Name, event: &str, details: Value) {
    let Some(audit) = AUDIT.get() else { return };
    let line = format!(
        "{}\n",
        merged(json!({ "ts": now(), "user": user.to_string(), "event": event }), details)
    );
    if let Some(Err(error)) = audit.file.as_ref().map(|mut file| file.write_all(line.as_bytes())) {
        tracing::error!("the audit file cannot be written: {error}");
    }
    audit.stderr.iter().for_each(|stderr| _ = stderr.try_send(line.clone()));
}
