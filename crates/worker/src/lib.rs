//! The worker daemon of bem-mcp: runs queued jobs in a sandbox.
