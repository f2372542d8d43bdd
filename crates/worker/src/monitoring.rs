//! What frontend and worker show an operator: logs, and metrics for Prometheus.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use futures_util::future::BoxFuture;
use prometheus::core::{Collector, Desc};
use prometheus::process_collector::ProcessCollector;
use prometheus::proto::MetricFamily;
use prometheus::{Gauge, Opts, Registry, TextEncoder};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;

use crate::unblock;

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Monitoring")]
pub struct MonitoringSettings {
    /// Serve /metrics and /health at this address, as in 0.0.0.0:9464. A local worker serves neither [default: nowhere]
    #[arg(long, env = "OSMCP_METRICS_ADDR", value_name = "IP:PORT", global = true)]
    // The address is the frontend's own, so it does not travel to the local worker.
    #[serde(skip)]
    pub metrics_addr: Option<SocketAddr>,
    /// The form of log lines
    #[arg(
        long,
        env = "OSMCP_LOG_FORMAT",
        default_value = "text",
        ignore_case = true,
        value_name = "FORMAT",
        global = true
    )]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub enum LogFormat {
    Text,
    Json,
}

/// Set when the settings are read, which is before logging starts.
pub(crate) static LOG_FORMAT: OnceLock<LogFormat> = OnceLock::new();

pub(crate) fn log_to_stderr(level: tracing::Level) {
    let logs = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level)
        .with_target(false);
    match LOG_FORMAT.get() {
        Some(LogFormat::Json) => logs.json().flatten_event(true).with_span_list(false).init(),
        Some(LogFormat::Text) | None => logs.init(),
    }
}

/// A registry with this process's memory, processor time and open files.
pub fn registry() -> Registry {
    let registry = Registry::new();
    registry.register(Box::new(ProcessCollector::for_self())).expect("the registry is empty");
    registry
}

/// Reports the size and free space of the file system that holds `path`, or will hold it. Each
/// `volume` may be given once.
pub fn watch_disk(registry: &Registry, volume: &str, path: PathBuf) {
    let gauge = |name, help| {
        Gauge::with_opts(Opts::new(name, help).const_label("volume", volume))
            .expect("the name is valid")
    };
    let disk = Disk {
        path,
        free: gauge("bem_disk_free_bytes", "Bytes that an ordinary user can still write"),
        size: gauge("bem_disk_size_bytes", "Size of the file system"),
    };
    registry.register(Box::new(disk)).expect("a volume is watched once");
}

/// A file system's bytes.
pub(crate) struct Space {
    pub free: u64,
    size: u64,
}

impl Space {
    /// `None` where the file system has no size, as an unbounded tmpfs.
    pub fn at(path: &Path) -> Option<Self> {
        let disk = path.ancestors().find_map(|path| nix::sys::statvfs::statvfs(path).ok())?;
        let [free, size] = [disk.blocks_available(), disk.blocks()]
            .map(|blocks| blocks.saturating_mul(disk.fragment_size()));
        (size > 0).then_some(Self { free, size })
    }
}

struct Disk {
    path: PathBuf,
    free: Gauge,
    size: Gauge,
}

impl Collector for Disk {
    fn desc(&self) -> Vec<&Desc> {
        [self.free.desc(), self.size.desc()].concat()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        let Some(space) = Space::at(&self.path) else { return Vec::new() };
        self.free.set(space.free as f64);
        self.size.set(space.size as f64);
        [self.free.collect(), self.size.collect()].concat()
    }
}

/// Binds the address and returns. A task then serves `/health`, and `/metrics` after each
/// `before_scrape`.
pub async fn serve(
    address: SocketAddr,
    registry: Registry,
    before_scrape: impl Fn() -> BoxFuture<'static, ()> + Send + Sync + 'static,
) -> Result<()> {
    let listener = TcpListener::bind(address).await.with_context(|| {
        format!("metrics cannot be served at {address}; set another OSMCP_METRICS_ADDR")
    })?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics");
    let before_scrape = Arc::new(before_scrape);
    let metrics = async move || {
        before_scrape().await;
        unblock(move || Ok(TextEncoder::new().encode_to_string(&registry.gather())?))
            .await
            .map(|text| ([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
            .map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
    };
    let routes = Router::new().route("/metrics", get(metrics)).route("/health", get("ok\n"));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}
