//! `bem-mcp`: the MCP server and its command line.
//!
//! ```text
//! http ──> mcp ──┬──> tools ──> staging ──> runs ──> fleet ──> the queue
//!          cli ──┘      └─> transfer └──────┴──> roots, the one check on every path
//! ```
//!
//! Each call is made as a `user`, who has roots, runs, uploads and models of their own. Tools
//! reach an open model through `workspace`.

mod app;
mod audit;
mod call;
mod cli;
mod download;
mod failure;
mod fleet;
mod http;
mod manuals;
mod mcp;
mod measures;
mod metrics;
mod roots;
mod runs;
mod settings;
mod short_jobs;
mod skills;
mod staging;
mod studies;
mod tending;
mod tool_set;
mod tools;
mod transfer;
mod user;
mod weather;
mod words;
mod workspace;

fn main() -> std::process::ExitCode {
    bem_worker::enter_if_helper();
    let command_line: cli::CommandLine = bem_worker::parse_command_line();
    bem_worker::run_main(tracing::Level::WARN, command_line.run())
}
