//! Job types, the queue (Redis and embedded) and the blob store of bem-mcp.
//!
//! A frontend submits jobs to a [`Queue`] and workers claim them. Payloads and outcomes are opaque
//! bytes, made by [`codec`]; files travel beside them through the [`BlobStore`]. The manual is
//! `docs/queue.md`.
//!
//! Open a queue with [`open_redis`] or [`open_sqlite`].

mod blob;
pub mod codec;
mod id;
mod queue;
pub mod spec;

pub use blob::{BlobError, BlobId, BlobStore, Content};
pub use id::{InvalidId, JobId};
pub use queue::*;

/// Runs file or database work off the async threads.
async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    joined(tokio::task::spawn_blocking(work).await).await
}

/// The result of a task that nobody aborts. Its panic becomes the caller's.
async fn joined<T>(result: Result<T, tokio::task::JoinError>) -> T {
    match result.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is stopping, and is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
