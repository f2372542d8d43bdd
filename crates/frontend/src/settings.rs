//! The frontend's settings. Each is a flag and a variable.

use std::path::PathBuf;

use bem_worker::variable;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "frontend")]
#[command(next_help_heading = "Files")]
pub struct Settings {
    /// A folder of models and weather that tools may read
    #[arg(
        long,
        env = "OPENSTUDIO_MCP_INPUT_ROOT",
        default_value = "/inputs",
        value_name = "DIR",
        global = true
    )]
    pub input_root: PathBuf,
    /// More folders that tools may read and write, separated by colons
    #[arg(
        long = "allow",
        env = "OSMCP_ALLOWED_ROOTS",
        value_delimiter = ':',
        value_name = "DIRS",
        global = true
    )]
    pub allowed_roots: Vec<PathBuf>,
    /// How many lines get_run_logs returns unless asked otherwise
    #[arg(
        long,
        env = variable("OSMCP_LOG_TAIL_DEFAULT", "OPENSTUDIO_MCP_DEFAULT_LOG_TAIL"),
        default_value_t = 200,
        value_name = "LINES",
        global = true
    )]
    pub log_tail_default: usize,
    #[command(flatten)]
    pub worker: bem_worker::Settings,
}
