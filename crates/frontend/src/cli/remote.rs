//! `bem-mcp run --server`: a client for another bem-mcp.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use bem_jobs::JobId;
use bem_worker::unblock;
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::report::in_flags;
use super::run::accepted;
use crate::app::App;
use crate::call::{Call, Caller};
use crate::failure::Failure;
use crate::staging::{self, Contents, Remarks, Request, plain_name};
use crate::transfer::bundle;
use crate::words::shown;
use crate::workspace::ModelFile;

/// Long enough for a server that has answered before to restart.
const RESTART_PATIENCE: Duration = Duration::from_secs(120);

pub struct Remote {
    url: Url,
    token: Option<String>,
    client: Client,
    has_answered: std::cell::Cell<bool>,
}

/// A model on the server, and what only this side knows of it.
pub struct Sent {
    pub upload: String,
    weather: Option<String>,
    remarks: Remarks,
}

fn as_error(failure: Failure) -> anyhow::Error {
    anyhow!(in_flags(&failure.message.into()))
}

impl Remote {
    pub fn new(mut url: Url, token: Option<String>) -> Result<Self> {
        if url.path() == "/" {
            url.set_path("/mcp");
        }
        let client = Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(300))
            .build()?;
        Ok(Self { url, token, client, has_answered: false.into() })
    }

    /// Every call that we make can be sent twice without harm.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let request = || {
            let request = self.client.post(self.url.clone()).json(&body);
            let request = request
                .header("Accept", "application/json, text/event-stream")
                .header("MCP-Protocol-Version", "2025-11-25");
            Ok(self.token.iter().fold(request, RequestBuilder::bearer_auth))
        };
        let began = Instant::now();
        loop {
            let mut message: Value = self
                .request(request)
                .await?
                .json()
                .await
                .context("that address is not a bem-mcp server")?;
            if let Some(refusal) = message["error"]["message"].as_str() {
                anyhow::bail!("{refusal}");
            }
            let reply = message["result"]["structuredContent"].take();
            anyhow::ensure!(reply.is_object(), "the server answered {message}");
            if reply["retryable"] != true || began.elapsed() > RESTART_PATIENCE {
                return accepted(reply);
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn request(&self, make: impl Fn() -> Result<RequestBuilder>) -> Result<Response> {
        let began = Instant::now();
        loop {
            let response = make()?.send().await.map_err(reqwest::Error::without_url);
            let is_away = |status| {
                [
                    StatusCode::BAD_GATEWAY,
                    StatusCode::SERVICE_UNAVAILABLE,
                    StatusCode::TOO_MANY_REQUESTS,
                ]
                .contains(&status)
            };
            if response.as_ref().map_or(true, |response| is_away(response.status()))
                && self.has_answered.get()
                && began.elapsed() < RESTART_PATIENCE
            {
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
            let response = response
                .with_context(|| format!("{} cannot be reached; check the address", self.url))?;
            self.has_answered.set(true);
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let reason = response.json::<Value>().await.unwrap_or_default()["error"].take();
            let advice = if status == StatusCode::UNAUTHORIZED {
                " Put your token in OSMCP_TOKEN."
            } else {
                ""
            };
            bail!("the server answered {status}. {}{advice}", reason.as_str().unwrap_or_default());
        }
    }

    /// Finds the model's files here, uploads them as one zip, and points `arguments` at them.
    pub async fn send(
        &self,
        app: &Arc<App>,
        (model, request): (String, Request),
        arguments: &mut Value,
    ) -> Result<Sent> {
        let offered: Vec<_> =
            serde_json::from_value(self.call("get_versions", json!({})).await?["engines"].take())?;
        let (call, _) = Call::new(app.clone(), Caller::on_the_command_line(app));
        let packed = call.blocking(move |call| {
            let staged = staging::stage(call, ModelFile::find(call, &model)?, &request, &offered)?;
            let model = plain_name(staged.source.path());
            let weather = staged.weather.map(|weather| {
                (
                    shown(weather.source.path()),
                    format!("weather/{}", plain_name(weather.source.path())),
                    weather.contents,
                )
            });
            let names = weather.as_ref().map(|(source, name, _)| (source.clone(), name.clone()));
            let companions = staged.companions.into_iter().map(|file| (file.name, file.contents));
            let files = [(model.clone(), staged.model)]
                .into_iter()
                .chain(weather.map(|(_, name, contents)| (name, contents)))
                .chain(companions);
            let reader = |contents| match contents {
                Contents::Bytes(bytes) => Box::new(std::io::Cursor::new(bytes)) as Box<dyn Read>,
                Contents::File(file) => Box::new(file),
            };
            let mut zip = tempfile::tempfile()?;
            bundle::pack(&mut zip, files.map(|(name, contents)| Ok((name, reader(contents)))))?;
            Ok((zip, model, names, staged.remarks))
        });
        let (zip, model, weather, remarks) = packed.await.map_err(as_error)?;

        let (key, size) = (JobId::new(), zip.metadata()?.len());
        let link = self
            .call("request_upload", json!({ "filename": format!("{key}.zip"), "size_bytes": size }))
            .await?;
        let put = || {
            let mut zip = zip.try_clone()?;
            zip.rewind()?;
            let request = self.client.put(link["upload_url"].as_str().unwrap_or_default());
            Ok(request.header("Content-Length", size).body(tokio::fs::File::from(zip)))
        };
        self.request(put).await?;
        let folder = Path::new(link["path"].as_str().unwrap_or_default());
        arguments["model_path"] = json!(folder.join(model));
        arguments["epw_path"] = json!(weather.as_ref().map(|(_, name)| folder.join(name)));
        arguments["idempotency_key"] = json!(key);
        Ok(Sent { upload: key.to_string(), weather: weather.map(|(source, _)| source), remarks })
    }

    /// Brings the run's folder into `parent`, and returns it.
    pub async fn fetch(&self, run_id: &Value, parent: &Path) -> Result<PathBuf> {
        let id: JobId = serde_json::from_value(run_id.clone())?;
        let link = self.call("request_download", json!({ "run_id": id })).await?;
        let mut response = self
            .request(|| Ok(self.client.get(link["download_url"].as_str().unwrap_or_default())))
            .await?;
        let mut zip: File = tempfile::tempfile()?;
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(reqwest::Error::without_url)
            .with_context(|| format!("the download of run {id} broke off"))?
        {
            zip.write_all(&chunk)?;
        }
        let parent = std::path::absolute(parent)?;
        unblock(move || {
            let scratch = tempfile::tempdir_in(&parent)?;
            let (arrived, folder) = (scratch.path().join("arrived"), parent.join(id.to_string()));
            bundle::Incoming::open(zip, u64::MAX)
                .and_then(|mut bundle| bundle.extract(&arrived))
                .map_err(as_error)?;
            std::fs::rename(arrived.join(id.to_string()), &folder)?;
            Ok(folder)
        })
        .await
    }
}

impl Sent {
    /// Puts what was found here into the server's account of the run.
    pub fn add_to(&self, run: &mut Value) {
        if let Some(weather) = &self.weather {
            run["provenance"]["weather"]["path"] = json!(weather);
        }
        for (pointer, remarks) in
            [("/notes", &self.remarks.notes), ("/verdict/concerns", &self.remarks.concerns)]
        {
            let Some(known) = run.pointer_mut(pointer).and_then(Value::as_array_mut) else {
                continue;
            };
            let new: Vec<Value> = remarks
                .iter()
                .map(|remark| json!(remark))
                .filter(|remark| !known.contains(remark))
                .collect();
            known.extend(new);
        }
        if !self.remarks.concerns.is_empty() && run["verdict"]["rating"] == "sound" {
            run["verdict"]["rating"] = "suspect".into();
        }
    }
}
