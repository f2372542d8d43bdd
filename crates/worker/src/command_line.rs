//! How both programs read their flags and variables.

use std::env;

use clap::{Arg, Command, Parser};

use crate::monitoring::LOG_FORMAT;

/// Variables that mean the same, with the one that wins first. A setting is declared with either.
const SYNONYMS: [[&str; 2]; 6] = [
    ["OPENSTUDIO_MCP_RUN_ROOT", "OSMCP_RUN_ROOT"],
    ["OPENSTUDIO_MCP_MAX_CONCURRENCY", "OSMCP_MAX_CONCURRENCY"],
    ["OPENSTUDIO_MCP_DEFAULT_LOG_TAIL", "OSMCP_LOG_TAIL_DEFAULT"],
    ["MCP_TRANSPORT", "IDFKIT_MCP_TRANSPORT"],
    ["MCP_HOST", "IDFKIT_MCP_HOST"],
    ["MCP_PORT", "IDFKIT_MCP_PORT"],
];

/// Both variables of a setting that has two, with the one that wins first.
pub fn synonyms(setting: &Arg) -> Option<[&'static str; 2]> {
    let declared = setting.get_env()?.to_str()?;
    SYNONYMS.into_iter().find(|names| names.contains(&declared))
}

/// Parses flags and variables, or prints the help or the mistake and exits.
pub fn parse_command_line<T: Parser>() -> T {
    let command = || with_variables_in_use(T::command());
    // Shortening the help builds every command, which a plain start need not wait for.
    let matches =
        command().try_get_matches().unwrap_or_else(|_| with_short_help(command()).get_matches());
    if let Ok(Some(&format)) = matches.try_get_one("log_format") {
        LOG_FORMAT.get_or_init(|| format);
    }
    T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// An empty variable counts as unset, as compose files leave them.
fn with_variables_in_use(command: Command) -> Command {
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    let choose = |setting: Arg| {
        let is_empty = setting.get_env().and_then(env::var_os).is_some_and(|it| it.is_empty());
        match synonyms(&setting).and_then(|names| names.into_iter().find(is_set)) {
            Some(name) => setting.env(name),
            None if is_empty => setting.env(None),
            None => setting,
        }
    };
    command.mut_args(choose).mut_subcommands(with_variables_in_use)
}

/// Every command takes the settings, whose help would bury its own.
fn with_short_help(mut program: Command) -> Command {
    fn shorten(command: Command) -> Command {
        let command =
            command.mut_args(|arg| if arg.is_global_set() { arg.hide(true) } else { arg });
        command
            .after_help("Settings such as --allow and --run-root apply too: see `bem-mcp --help`.")
            .mut_subcommands(shorten)
    }
    program.build();
    program.mut_subcommands(shorten)
}
