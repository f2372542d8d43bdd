//! `bem-mcp run`: the tools that a host would call, here or on a server.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use bem_simulation::Period;
use indicatif::MultiProgress;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};
use url::Url;

use super::remote::Remote;
use super::report;
use super::terminal::{Bar, call_with_progress, print};
use crate::app::App;
use crate::runs::Course;
use crate::staging::Request;
use crate::words::{merged, shown};

#[derive(clap::Args)]
pub struct Run {
    /// An .osm, .idf or .epJSON file
    model: PathBuf,
    /// The weather file [default: the one that the model names or keeps beside it]
    #[arg(long, short, value_name = "EPW")]
    weather: Option<PathBuf>,
    /// Simulate one whole year, whatever periods the model holds
    #[arg(long)]
    annual: bool,
    /// Simulate only the design days
    #[arg(long)]
    design_day: bool,
    /// Cut the run into slices for the free slots, and stitch one result
    #[arg(long)]
    fast: bool,
    /// The most slices to cut [default: the free slots]
    #[arg(long, requires = "fast", value_name = "N")]
    slices: Option<u32>,
    /// A label for the run
    #[arg(long)]
    name: Option<String>,
    /// Fail the run after this much running time
    #[arg(long, value_name = "SECONDS")]
    timeout_seconds: Option<u64>,
    /// Simulate even if an identical run is in the cache
    #[arg(long)]
    no_cache: bool,
    /// Simulate on this bem-mcp server, and bring the run's files back
    #[arg(long, value_name = "URL")]
    server: Option<Url>,
    /// Your token for the server that `--server` names
    #[arg(long, env = "OSMCP_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// With `--server`, where to put the run's folder
    #[arg(long, short, default_value = ".", value_name = "DIR")]
    output: PathBuf,
}

impl Run {
    /// What naming them makes readable: the files, and the model's folder for its companions.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let model = self.model.canonicalize().or_else(|_| std::path::absolute(&self.model))?;
        let folder = model.parent().filter(|folder| folder.parent().is_some()).map(PathBuf::from);
        Ok([Some(model), folder, self.weather.clone()].into_iter().flatten().collect())
    }

    /// Returns whether the run succeeded. Ctrl-C cancels it.
    pub async fn run(self, app: &Arc<App>) -> Result<bool> {
        let remote =
            self.server.clone().map(|url| Remote::new(url, self.token.clone())).transpose()?;
        let call = async |tool: &str, arguments: Value| match &remote {
            Some(remote) => remote.call(tool, arguments).await,
            None => {
                accepted(call_with_progress(app, tool, serde_json::from_value(arguments)?).await)
            }
        };
        let mut arguments = json!({
            "model_path": shown(&self.model),
            "epw_path": self.weather.as_deref().map(shown),
            "annual": self.annual,
            "design_day": self.design_day,
            "mode": if self.fast { "fast" } else { "exact" },
            "slices": self.slices,
            "name": self.name.clone().or(self.model.file_stem().map(|stem| shown(stem.as_ref()))),
            "timeout_seconds": self.timeout_seconds,
            "cache": !self.no_cache,
        });
        let mut sent = None;
        if let Some(remote) = &remote {
            std::fs::create_dir_all(&self.output)
                .with_context(|| format!("--output {} cannot be made", self.output.display()))?;
            sent = Some(remote.send(app, self.request(), &mut arguments).await?);
        }
        let mut interrupt = signal(SignalKind::interrupt())?;
        let submitted = call("run_simulation", arguments).await;
        if let Some(sent) = &sent {
            // The run has its own copy.
            _ = call("delete_upload", json!({ "name": sent.upload })).await;
        }
        let id = json!({ "run_id": submitted?["run_id"] });

        let follow = async {
            // A call in this process shows its own progress, and a server is polled for it.
            let (mut bar, wait_seconds) = (None, if remote.is_some() { 1 } else { u32::MAX });
            loop {
                let run = call(
                    "get_run_status",
                    merged(id.clone(), json!({ "wait_seconds": wait_seconds })),
                )
                .await?["run"]
                    .take();
                let course: Course = serde_json::from_value(run.clone())?;
                if course.status.has_ended() {
                    return anyhow::Ok(run);
                }
                bar.get_or_insert_with(|| Bar::new(&MultiProgress::new(), "Run"))
                    .show(course.percent.unwrap_or(0.0), &course.describe());
            }
        };
        let mut run = tokio::select! {
            run = follow => run.with_context(|| format!("run {} goes on, but cannot be followed", id["run_id"]))?,
            _ = interrupt.recv() => {
                call("cancel_run", id.clone()).await?;
                call("get_run_status", id.clone()).await?["run"].take()
            }
        };

        sent.iter().for_each(|sent| sent.add_to(&mut run));
        print(report::heading(&run));
        let succeeded = run["status"] == "success";
        if succeeded && !run["results"]["total_site_energy_GJ"].is_null() {
            print(report::figures(&call("extract_summary_metrics", id.clone()).await?["metrics"]));
            print(report::end_uses(
                &call("extract_end_use_breakdown", merged(id.clone(), json!({ "units": "SI" })))
                    .await?,
            ));
        }
        let files = match &remote {
            Some(remote) => {
                let fetched = remote.fetch(&id["run_id"], &self.output).await;
                shown(&fetched.with_context(|| {
                    format!("run {} stays on the server, and was not brought back", id["run_id"])
                })?)
            }
            None => run["run_dir"].as_str().unwrap_or_default().into(),
        };
        print(report::remarks(&run, &files));
        Ok(succeeded)
    }

    fn request(&self) -> (String, Request) {
        let period = match (self.annual, self.design_day) {
            (true, _) => Period::Annual,
            (_, true) => Period::DesignDays,
            _ => Period::AsSaved,
        };
        let weather = self.weather.as_deref().map(shown);
        (shown(&self.model), Request { weather, downloaded: None, period })
    }
}

/// A reply that is not `ok` becomes an error.
pub(super) fn accepted(reply: Value) -> Result<Value> {
    if reply["ok"] != true {
        bail!("{}", report::in_flags(reply.get("message").unwrap_or(&reply["error"])));
    }
    Ok(reply)
}
