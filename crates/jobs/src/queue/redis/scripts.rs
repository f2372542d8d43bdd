//! The Lua that makes each step atomic, and how its arguments are written.

use std::sync::LazyLock;

use redis::{Script, ScriptInvocation, ToRedisArgs};

use crate::BlobId;

pub const FORMAT: u32 = 1;

const SOURCE: &str = concat!(
    include_str!("lua/layout.lua"),
    include_str!("lua/job.lua"),
    include_str!("lua/holds.lua"),
    include_str!("lua/lifecycle.lua"),
    include_str!("lua/views.lua"),
    include_str!("lua/logs.lua"),
    include_str!("lua/registry.lua"),
    include_str!("lua/main.lua"),
);

/// The steps that a full Redis refuses, before they write anything. All others go on, so that jobs
/// can finish and be forgotten.
const GROWING: [&str; 4] = ["hold_for_job", "submit", "append_log", "memo_put"];

static UNLESS_FULL: LazyLock<Script> = LazyLock::new(|| Script::new(&format!("#!lua\n{SOURCE}")));
static EVEN_IF_FULL: LazyLock<Script> =
    LazyLock::new(|| Script::new(&format!("#!lua flags=allow-oom\n{SOURCE}")));

pub fn step(name: &str, arguments: impl ToRedisArgs) -> ScriptInvocation<'static> {
    let script = if GROWING.contains(&name) { &UNLESS_FULL } else { &EVEN_IF_FULL };
    let mut invocation = script.arg(FORMAT);
    invocation.arg(name).arg(arguments);
    invocation
}

/// An argument that may be absent, as `optional` in `layout.lua` reads it.
pub fn optional(value: Option<impl AsRef<[u8]>>) -> Vec<u8> {
    value.map(|value| [b"=", value.as_ref()].concat()).unwrap_or_default()
}

/// Blobs as `each` in `holds.lua` reads them.
pub fn listed(blobs: &[BlobId]) -> String {
    blobs.iter().map(|blob| blob.to_string() + " ").collect()
}
