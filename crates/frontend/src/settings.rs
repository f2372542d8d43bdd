//! The frontend's settings. Each is a flag and a variable, and its doc comment is its help and its
//! row in `docs/settings.md`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, ValueEnum};
use url::Url;

const USUAL_RETENTION_DAYS: f64 = 7.0;

#[derive(Clone, Args)]
#[group(id = "frontend")]
#[command(next_help_heading = "Files and tools")]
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
    /// More folders that tools may use, separated by colons. Over HTTP they are read-only
    #[arg(
        long = "allow",
        env = "OSMCP_ALLOWED_ROOTS",
        value_delimiter = ':',
        value_name = "DIRS",
        global = true
    )]
    pub allowed_roots: Vec<PathBuf>,
    /// More folders that tools may use, separated by colons, but not over HTTP
    #[arg(
        long,
        env = "IDFKIT_MCP_OUTPUT_DIRS",
        value_delimiter = ':',
        value_name = "DIRS",
        global = true
    )]
    pub output_dirs: Vec<PathBuf>,
    /// A folder of measures that `list_common_measures` lists, and that every user may run
    #[arg(
        long,
        env = "COMMON_MEASURES_DIR",
        default_value = "/opt/common-measures",
        value_name = "DIR",
        global = true
    )]
    pub common_measures_dir: PathBuf,
    /// A folder of measures that `list_comstock_measures` lists, and that every user may run
    #[arg(
        long,
        env = "COMSTOCK_MEASURES_DIR",
        default_value = "/opt/comstock-measures",
        value_name = "DIR",
        global = true
    )]
    pub comstock_measures_dir: PathBuf,
    /// A folder of skills that are served to every user, beside the built-in ones
    #[arg(long, env = "SKILLS_DIR", default_value = "/skills", value_name = "DIR", global = true)]
    pub skills_dir: PathBuf,
    /// The tools to list, for a host that takes only so many. The others can still be found and called [default: all]
    #[arg(long, env = "OSMCP_TOOLS", ignore_case = true, value_name = "SET", global = true)]
    pub tools: Option<crate::tool_set::ToolSet>,
    /// A name under which the current model is resumed at the next start [default: none; command-line for `call`]
    #[arg(long, env = "OSMCP_WORKSPACE", value_name = "NAME", global = true)]
    pub workspace: Option<String>,
    /// A folder with the index of the EnergyPlus manuals, as v25.2/search.json
    #[arg(long, env = "IDFKIT_DOCS_DIR", value_name = "DIR", global = true)]
    pub docs_dir: Option<PathBuf>,
    /// The site from which the manuals' index is downloaded; `off` for none
    #[arg(long, env = "OSMCP_DOCS_URL", default_value = crate::manuals::SITE, value_name = "URL", global = true)]
    pub docs_url: String,
    /// The site from which stations' weather files are downloaded, or a mirror of it; `off` for none
    #[arg(long, env = "OSMCP_WEATHER_URL", default_value = bem_weather::WEATHER_SITE, value_name = "URL", global = true)]
    pub weather_url: String,
    /// How many lines `get_run_logs` returns unless asked otherwise
    #[arg(
        long,
        env = "OSMCP_LOG_TAIL_DEFAULT",
        default_value_t = 200,
        value_name = "LINES",
        global = true
    )]
    pub log_tail_default: usize,
    /// The size of one upload, and of all that a zip holds
    #[arg(
        long,
        env = "OSMCP_MAX_UPLOAD_BYTES",
        default_value_t = 500_000_000,
        value_name = "BYTES",
        global = true
    )]
    pub max_upload_bytes: u64,
    /// The size of an HTTP user's uploads, copies, models and meter readings together. Runs do not count
    #[arg(
        long,
        env = "OSMCP_QUOTA_BYTES",
        default_value_t = 5_000_000_000,
        value_name = "BYTES",
        global = true
    )]
    pub quota_bytes: u64,
    /// The variants that one user's studies may have yet to run
    #[arg(
        long,
        env = "OSMCP_MAX_STUDY_VARIANTS",
        default_value_t = 20_000,
        value_name = "N",
        global = true
    )]
    pub max_study_variants: usize,
    #[command(flatten)]
    pub http: HttpSettings,
    #[command(flatten)]
    pub auth: AuthSettings,
    #[command(flatten)]
    pub records: RecordSettings,
    #[command(flatten)]
    pub worker: bem_worker::Settings,
}

impl Settings {
    pub fn measure_libraries(&self) -> [&PathBuf; 2] {
        [&self.common_measures_dir, &self.comstock_measures_dir]
    }
}

/// The last three are one: an HTTP server offers every transport.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Transport {
    Stdio,
    Http,
    StreamableHttp,
    Sse,
}

#[derive(Clone, Args)]
#[command(next_help_heading = "HTTP")]
pub struct HttpSettings {
    /// How hosts reach the server. All but `stdio` start the one HTTP server
    #[arg(long, env = "MCP_TRANSPORT", default_value = "stdio", ignore_case = true)]
    pub transport: Transport,
    /// The address to listen on [default: 0.0.0.0, or 127.0.0.1 with no sign-in]
    #[arg(long, env = "MCP_HOST")]
    pub host: Option<String>,
    /// The port to listen on
    #[arg(long, env = "MCP_PORT", default_value_t = 8000)]
    pub port: u16,
    /// Where streamable HTTP is served
    #[arg(long, env = "MCP_PATH", default_value = "/mcp")]
    pub path: String,
    /// The address at which users reach the server, as in `https://bem.example.org`. Links are made from it [default: from the Host of each request]
    #[arg(long, env = "OSMCP_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<Url>,
    /// Names that a request's Host may give, beside loopback and the public one, separated by commas
    #[arg(long, env = "OSMCP_ALLOWED_HOSTS", value_delimiter = ',', value_name = "NAMES")]
    pub allowed_hosts: Vec<String>,
    /// Sites whose pages may call the server, beside the public one, separated by commas
    #[arg(long, env = "OSMCP_ALLOWED_ORIGINS", value_delimiter = ',', value_name = "URLS")]
    pub allowed_origins: Vec<Url>,
    /// How long a link for an upload or a download works
    #[arg(long, env = "OSMCP_LINK_SECONDS", default_value = "900", value_name = "SECONDS")]
    pub link_seconds: NonZeroU32,
    /// Simulations that one user may submit in a minute
    #[arg(long, env = "OSMCP_SUBMISSIONS_PER_MINUTE", default_value = "300", value_name = "N")]
    pub submissions_per_minute: NonZeroU32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Auth {
    Token,
    Jwt,
    None,
}

#[derive(Clone, Args)]
#[command(next_help_heading = "Sign-in over HTTP")]
pub struct AuthSettings {
    /// How users prove who they are
    #[arg(long, env = "MCP_AUTH", default_value = "token", ignore_case = true)]
    pub auth: Auth,
    /// A JSON map from bearer token to user, beside those of `bem-mcp token`
    #[arg(long, env = "MCP_TOKENS", hide_env_values = true, value_name = "JSON")]
    pub tokens: Option<String>,
    /// The issuer's RSA, EC or Ed25519 public key as PEM, or a file that holds it
    #[arg(long, env = "MCP_JWT_PUBLIC_KEY", hide_env_values = true, value_name = "PEM")]
    pub jwt_public_key: Option<String>,
    /// The https address at which the issuer publishes its keys
    #[arg(long, env = "MCP_JWT_JWKS_URI", value_name = "URL")]
    pub jwt_jwks_uri: Option<Url>,
    /// The `iss` that a JWT must have [default: any]
    #[arg(long, env = "MCP_JWT_ISSUER", value_name = "URL")]
    pub jwt_issuer: Option<String>,
    /// The `aud` that a JWT must have [default: the public URL, with or without the MCP path]
    #[arg(long, env = "MCP_JWT_AUDIENCE", value_name = "NAME")]
    pub jwt_audience: Option<String>,
}

#[derive(Clone, Args)]
#[command(next_help_heading = "Audit and retention")]
pub struct RecordSettings {
    /// Whether to keep an audit log: `on` or `off`. A server writes it to stderr
    #[arg(long, env = "MCP_AUDIT", default_value = "on", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true, global = true)]
    pub audit: bool,
    /// A file that the audit log is also appended to, by the command line too
    #[arg(long, env = "MCP_AUDIT_FILE", value_name = "FILE", global = true)]
    pub audit_file: Option<PathBuf>,
    /// Delete runs that ended this many days ago; 0 keeps them
    #[arg(long, env = "OSMCP_RUN_RETENTION_DAYS", default_value = "0", value_parser = days, value_name = "DAYS", global = true)]
    run_retention_days: f64,
    /// Delete old runs, after 7 days if no other time is set
    #[arg(long)]
    gc: bool,
    /// As `--run-retention-days`, which it overrides
    #[arg(long, value_parser = days, value_name = "DAYS")]
    gc_days: Option<f64>,
    /// How often old runs and unused blobs are looked for, from the start on; at least 60
    #[arg(
        long,
        env = "OSMCP_RETENTION_SWEEP_SECONDS",
        default_value_t = 3600,
        value_name = "SECONDS"
    )]
    pub retention_sweep_seconds: u32,
}

fn days(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|days: &f64| days.is_finite() && *days >= 0.0)
        .ok_or("give a number of days, from 0")
}

impl RecordSettings {
    /// `None` if runs are kept for good.
    pub fn retention_days(&self) -> Option<f64> {
        let by_flag = (self.gc && self.run_retention_days == 0.0).then_some(USUAL_RETENTION_DAYS);
        Some(self.gc_days.or(by_flag).unwrap_or(self.run_retention_days)).filter(|&days| days > 0.0)
    }

    /// What `cleanup_runs` takes for old unless it is told.
    pub fn cleanup_days(&self) -> f64 {
        self.retention_days().unwrap_or(USUAL_RETENTION_DAYS)
    }
}
