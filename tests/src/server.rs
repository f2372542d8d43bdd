//! A frontend that serves HTTP on a loopback port.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use reqwest::blocking::RequestBuilder;
use serde_json::Value;

use crate::{Client, PATIENCE, Process, Site, eventually};

pub struct Server {
    pub process: Process,
    /// With no slash at its end.
    pub url: String,
    log: PathBuf,
}

impl Site {
    pub fn server(&self) -> Server {
        Server::start(self, self.command("bem-mcp"), "0")
    }

    /// A new token for this user.
    pub fn token(&self, user: &str) -> String {
        let added = self.cli(&["token", "add", user]);
        assert!(added.succeeded, "{added:?}");
        added.stdout.trim().into()
    }
}

impl Server {
    pub fn start(site: &Site, mut command: Command, port: &str) -> Self {
        let log = site.write("../server.log", "");
        command.envs([("MCP_TRANSPORT", "http"), ("MCP_HOST", "127.0.0.1"), ("MCP_PORT", port)]);
        let mut process = Process(
            command.stderr(fs::File::options().append(true).open(&log).unwrap()).spawn().unwrap(),
        );
        let address = eventually("the server to listen", || {
            let log = fs::read_to_string(&log).unwrap();
            assert!(process.0.try_wait().unwrap().is_none(), "{log}");
            let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines
                .filter(|line| line["message"] == "listening")
                .find_map(|line| Some(line["address"].as_str()?.to_owned()))
        });
        Self { process, url: format!("http://{address}"), log }
    }

    /// Kills it, and starts another at the same address.
    pub fn restart(self, site: &Site) -> Self {
        drop(self.process);
        Self::start(site, site.command("bem-mcp"), self.url.rsplit(':').next().unwrap())
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn client(&self, token: &str) -> Client {
        Client::over_http(format!("{}/mcp", self.url), token)
    }

    /// A request for MCP that has no token yet.
    pub fn post(&self, message: &Value) -> RequestBuilder {
        mcp_post(&web(), &format!("{}/mcp", self.url), message)
    }
}

pub fn web() -> reqwest::blocking::Client {
    reqwest::blocking::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .timeout(PATIENCE)
        .build()
        .unwrap()
}

pub(crate) fn mcp_post(
    web: &reqwest::blocking::Client,
    url: &str,
    message: &Value,
) -> RequestBuilder {
    web.post(url).json(message).header("Accept", "application/json, text/event-stream")
}
