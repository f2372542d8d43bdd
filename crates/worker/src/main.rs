use std::process::ExitCode;

/// Runs the jobs that bem-mcp queues in Redis, each in a sandbox.
#[derive(clap::Parser)]
#[command(version)]
struct CommandLine {
    #[command(flatten)]
    settings: bem_worker::Settings,
}

fn main() -> ExitCode {
    bem_worker::enter_if_helper();
    let CommandLine { settings } = bem_worker::parse_command_line();
    bem_worker::run_main(tracing::Level::INFO, async {
        bem_worker::serve(settings).await.map(|()| ExitCode::SUCCESS)
    })
}
