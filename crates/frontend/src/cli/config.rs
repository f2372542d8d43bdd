//! `bem-mcp config`: the text that adds this server to a host's configuration.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use url::Url;

use super::terminal::print;
use crate::settings::Settings;
use crate::tool_set::ToolSet;

const SERVER: &str = "bem";
/// The one that `bem-mcp run --server` reads too.
const TOKEN_VARIABLE: &str = "OSMCP_TOKEN";
/// Codex gives a call a minute by default, which is less than a first sizing run can take.
const CODEX_TIMEOUT_SECONDS: u32 = 600;

#[derive(Args)]
pub struct Config {
    /// The AI host
    #[arg(ignore_case = true)]
    host: Host,
    /// Connect to the shared server at this address, such as http://labbox:8000/mcp
    #[arg(long)]
    url: Option<Url>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Host {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Windsurf,
    #[value(alias = "gemini")]
    GeminiCli,
    Codex,
}

impl Host {
    fn file(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "claude_desktop_config.json (Settings, Developer, Edit Config)",
            Self::ClaudeCode => ".mcp.json in your project",
            Self::Cursor => "~/.cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json in your project",
            Self::Windsurf => "~/.codeium/windsurf/mcp_config.json",
            Self::GeminiCli => "~/.gemini/settings.json",
            Self::Codex => "~/.codex/config.toml",
        }
    }

    /// Cursor takes 40 tools, Windsurf 100 and VS Code 128.
    fn tools(self) -> ToolSet {
        match self {
            Self::Cursor => ToolSet::Core,
            Self::Vscode | Self::Windsurf => ToolSet::Osm,
            _ => ToolSet::All,
        }
    }
}

fn spelt(choice: impl ValueEnum) -> String {
    choice.to_possible_value().expect("none is hidden").get_name().into()
}

impl Config {
    /// Only the configuration goes to stdout, so that it can be redirected.
    pub fn print(self, settings: &Settings) -> Result<()> {
        let tools = settings.tools.unwrap_or(self.host.tools());
        let tools = Some(tools).filter(|set| *set != ToolSet::All).map(spelt);
        let mut server = match self.url.clone() {
            Some(url) => self.remote(url, tools)?,
            None => self.local(settings, tools)?,
        };
        if matches!(self.host, Host::ClaudeCode | Host::Vscode) {
            server["type"] = if self.url.is_some() { "http" } else { "stdio" }.into();
        }
        eprintln!("Add this to {}.", self.host.file());
        if self.url.is_some() {
            eprintln!("Start the host with your token in {TOKEN_VARIABLE}.");
        }
        print(match self.host {
            Host::Codex => {
                server["tool_timeout_sec"] = CODEX_TIMEOUT_SECONDS.into();
                // JSON's strings, and lists of them, are TOML's too.
                let entries = server.as_object().into_iter().flatten();
                let lines: String = entries.map(|(key, it)| format!("\n{key} = {it}")).collect();
                format!("[mcp_servers.{SERVER}]{lines}")
            }
            Host::Vscode => format!("{:#}", json!({ "servers": { SERVER: server } })),
            _ => format!("{:#}", json!({ "mcpServers": { SERVER: server } })),
        });
        Ok(())
    }

    /// A host starts its servers with a PATH and a folder of its own, so every path is absolute.
    fn local(&self, settings: &Settings, tools: Option<String>) -> Result<Value> {
        let text = |path: &Path| -> Result<String> {
            let whole = std::path::absolute(path)?;
            Ok(whole.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?.into())
        };
        let here = [std::env::current_dir()?];
        ensure!(
            here[0].parent().is_some() || !settings.allowed_roots.is_empty(),
            "from /, the tools would get every file; name your models' folder with --allow"
        );
        let roots =
            if settings.allowed_roots.is_empty() { &here } else { &settings.allowed_roots[..] };
        let mut arguments = Vec::new();
        for root in roots {
            arguments.extend(["--allow".into(), text(root)?]);
        }
        arguments.extend(["--run-root".into(), text(settings.worker.stores.run_root())?]);
        let workspace = settings.workspace.clone().unwrap_or_else(|| spelt(self.host));
        arguments.extend(["--workspace".into(), workspace]);
        arguments.extend(tools.into_iter().flat_map(|set| ["--tools".into(), set]));
        Ok(json!({ "command": text(&std::env::current_exe()?)?, "args": arguments }))
    }

    /// The token stays out of the file: each host has a way to name a variable.
    fn remote(&self, mut url: Url, tools: Option<String>) -> Result<Value> {
        if let Some(set) = tools.filter(|_| url.query_pairs().all(|(key, _)| key != "tools")) {
            url.query_pairs_mut().append_pair("tools", &set);
        }
        let url = url.as_str();
        let (key, prefix) = match self.host {
            Host::ClaudeDesktop => bail!(
                "Claude Desktop's file holds local servers only. Add {url} under Settings, \
                 Connectors, or leave --url out"
            ),
            Host::Codex => {
                return Ok(json!({ "url": url, "bearer_token_env_var": TOKEN_VARIABLE }));
            }
            Host::ClaudeCode => ("url", ""),
            Host::Cursor | Host::Vscode => ("url", "env:"),
            Host::Windsurf => ("serverUrl", "env:"),
            Host::GeminiCli => ("httpUrl", ""),
        };
        let bearer = format!("Bearer ${{{prefix}{TOKEN_VARIABLE}}}");
        Ok(json!({ key: url, "headers": { "Authorization": bearer } }))
    }
}
