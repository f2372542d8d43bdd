//! `bem-mcp`: the MCP server and its command line.
//!
//! ```text
//! mcp, cli ──> tools ──> staging ──> runs ──> fleet ──> the queue
//!                └──────────┴──> roots, the one check on every path
//! ```

mod app;
mod cli;
mod failure;
mod fleet;
mod mcp;
mod roots;
mod runs;
mod settings;
mod staging;
mod tools;
mod words;

fn main() -> std::process::ExitCode {
    bem_worker::enter_if_helper();
    let command_line: cli::CommandLine = bem_worker::parse_command_line();
    bem_worker::run_main(tracing::Level::WARN, command_line.run())
}
