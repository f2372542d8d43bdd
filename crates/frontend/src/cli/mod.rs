//! The command line. With no command, the program is an MCP server.

mod config;
mod demo;
mod doctor;
mod reference;
mod remote;
mod report;
mod run;
mod setup;
mod skills;
mod study;
mod terminal;
mod token;

use std::io::Read;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;

use self::terminal::{call_with_progress, print};
use crate::app::App;
use crate::settings::{Settings, Transport};
use crate::{audit, http, mcp, metrics, tending, tools};

/// Building energy modelling for AI hosts. With no command, serves MCP on stdio or HTTP.
#[derive(Parser)]
#[command(version)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Install the engines, build and simulate an office, retrofit it and write the report
    Demo,
    /// Install the engines now, so that the first run need not wait
    Setup {
        /// Also install this version of EnergyPlus
        #[arg(long, value_name = "VERSION")]
        energyplus: Vec<String>,
    },
    /// Print the configuration that adds this server to an AI host
    Config(config::Config),
    /// Check the engines, the queue and the sandbox, and say how to mend each fault
    Doctor,
    /// Simulate a model and print a summary
    Run(run::Run),
    /// Simulate the variants that a file describes, and print their table
    Study(study::Study),
    /// Call one tool and print its reply
    Call {
        /// A name from `bem-mcp tools`
        tool: String,
        /// The arguments as a JSON object, or - to read them from stdin
        #[arg(default_value = "{}")]
        json: String,
    },
    /// Manage the bearer tokens that admit users over HTTP
    #[command(subcommand)]
    Token(token::Token),
    /// Put the built-in guides where Claude Code finds them
    #[command(subcommand)]
    Skills(skills::Skills),
    /// Print the reference of all tools
    Tools,
    /// Print the reference of all settings
    Settings,
}

impl CommandLine {
    pub async fn run(mut self) -> Result<ExitCode> {
        let mut study_arguments = Default::default();
        let named = match &self.command {
            Some(Command::Run(run)) => run.paths()?,
            Some(Command::Study(study)) => {
                let named;
                (study_arguments, named) = study.read()?;
                self.settings.output_dirs.extend(study.output_folder()?);
                named
            }
            _ => Vec::new(),
        };
        let app = App::new(self.settings, &named)?;
        audit::start(&app.settings.records, self.command.is_none())?;
        let succeeded = match self.command {
            None => {
                metrics::serve(&app, tools::TOOLS.iter().map(|tool| tool.name)).await?;
                tending::start(&app)?;
                match app.settings.http.transport {
                    Transport::Stdio => mcp::serve_stdio(app).await?,
                    _ => http::serve(app).await?,
                }
                true
            }
            Some(Command::Skills(command)) => command.run()?,
            Some(Command::Token(command)) => command.run(&app).map(|()| true)?,
            Some(Command::Demo) => {
                setup::install(&app, &[]).await?;
                demo::run(&app).await.map(|()| true)?
            }
            Some(Command::Setup { energyplus }) => {
                setup::install(&app, &energyplus).await?;
                print(format!("The engines are ready in {}", app.engines.folder().display()));
                true
            }
            Some(Command::Config(config)) => config.print(&app.settings).map(|()| true)?,
            Some(Command::Doctor) => doctor::examine(&app).await,
            Some(Command::Run(run)) => run.run(&app).await?,
            Some(Command::Study(study)) => study.run(&app, study_arguments).await?,
            Some(Command::Call { tool, mut json }) => {
                if json == "-" {
                    json.clear();
                    std::io::stdin()
                        .take(DEFAULT_MAX_LINE_LENGTH as u64)
                        .read_to_string(&mut json)?;
                }
                let arguments = serde_json::from_str(&json)
                    .context(r#"the arguments must be one JSON object, as in '{"run_id": "…"}'"#)?;
                let reply = call_with_progress(&app, &tool, arguments).await;
                print(format!("{reply:#}"));
                reply["ok"] == true
            }
            Some(Command::Tools) => {
                print(tools::markdown().trim_end());
                true
            }
            Some(Command::Settings) => {
                print(reference::markdown(&Self::command()).trim_end());
                true
            }
        };
        Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
