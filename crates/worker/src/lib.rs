//! The worker: claims jobs, runs them in sandboxes and stores what they leave.
//!
//! `daemon` keeps the slots filled, `attempt` holds one job's lease, and `simulate`,
//! `workflow`, `sdk`, `transition` and `probe` are the kinds of job. `step` serves those that wait
//! for other jobs. `local` is the same daemon as a frontend starts it for the embedded queue.
//! `stores`, `holds`, `cache` and `monitoring` serve the frontend too.

mod attempt;
pub mod cache;
mod command_line;
mod daemon;
mod energyplus_entry;
mod fast;
mod holds;
pub mod local;
mod metrics;
pub mod monitoring;
mod probe;
mod reporter;
mod ruby;
mod sdk;
mod settings;
mod simulate;
mod slot;
mod step;
mod stores;
mod study;
mod task;
mod transition;
mod worker;
mod workflow;

use std::process::ExitCode;

pub use command_line::{parse_command_line, synonyms};
pub use settings::Settings;
pub use stores::{StoreSettings, Stores};
pub use worker::announced;

/// Becomes one of the processes that the product starts from its own executable, and never
/// returns, if this one was started as such. Call it first in `main`.
pub fn enter_if_helper() {
    bem_sandbox::enter_if_helper();
    energyplus_entry::enter_if_asked();
    probe::enter_if_asked();
    local::enter_if_asked();
}

/// Runs a binary's main future and prints its error. Logs go to stderr, in the format that
/// [`parse_command_line`] found.
pub fn run_main(
    level: tracing::Level,
    main: impl Future<Output = anyhow::Result<ExitCode>>,
) -> ExitCode {
    return_freed_memory();
    monitoring::log_to_stderr(level);
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(main);
        // A thread that reads stdin or installs an engine must not hold up the exit.
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| {
        match monitoring::LOG_FORMAT.get() {
            Some(monitoring::LogFormat::Json) => tracing::error!("{error:#}"),
            _ => eprintln!("error: {error:#}"),
        }
        ExitCode::FAILURE
    })
}

/// Left to itself, glibc raises its threshold to the largest block freed so far and gives each
/// thread an arena. An idle process then keeps the memory of the last model many times over.
#[allow(unsafe_code, reason = "the allocator has no safe interface")]
fn return_freed_memory() {
    // SAFETY: this only sets parameters, before the runtime's threads exist.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::mallopt(nix::libc::M_MMAP_THRESHOLD, 128 << 10);
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 2);
    }
}

/// Serves the Redis queue until SIGTERM or SIGINT.
pub async fn serve(settings: Settings) -> anyhow::Result<()> {
    anyhow::ensure!(
        settings.stores.redis_url.is_some(),
        "bem-worker needs OSMCP_REDIS_URL. Without Redis, bem-mcp starts a worker by itself"
    );
    let worker = worker::Worker::start(settings, None).await?;
    daemon::run(worker, std::future::pending()).await
}

/// Runs blocking work off the async threads. Its panic becomes an error.
pub async fn unblock<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
