//! The frontend's metrics. `docs/metrics.md` lists them.

use std::sync::{Arc, LazyLock};

use bem_jobs::Lane;
use bem_worker::monitoring;
use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry,
};

use crate::app::App;

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

pub struct Metrics {
    pub submissions: IntCounterVec,
    pub runs_finished: IntCounterVec,
    pub tool_seconds: HistogramVec,
    pub http_refusals: IntCounterVec,
    queue_up: IntGauge,
    queue_jobs: IntGaugeVec,
    workers: IntGauge,
    registry: Registry,
}

fn registered<T: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<T>,
) -> T {
    let metric = metric.expect("its name is valid");
    registry.register(Box::new(metric.clone())).expect("its name is its own");
    metric
}

impl Metrics {
    fn new() -> Self {
        let registry = monitoring::registry();
        // A series that appears with its first event shows no rise, so each starts at zero.
        let counter = |name, help, label, values: &[&str]| {
            let counter =
                registered(&registry, IntCounterVec::new(Opts::new(name, help), &[label]));
            values.iter().for_each(|value| _ = counter.with_label_values(&[value]));
            counter
        };
        let buckets = vec![0.001, 0.005, 0.02, 0.1, 0.5, 2.0, 10.0, 60.0, 600.0, 3600.0];
        let tool_seconds = HistogramOpts::new(
            "bem_tool_seconds",
            "Time of a tool call, with any wait that it asked for",
        );
        let queue_jobs = Opts::new("bem_queue_jobs", "Jobs that have not ended");
        Self {
            submissions: counter(
                "bem_submissions_total",
                "Calls of run_simulation",
                "result",
                &["queued", "cached", "refused"],
            ),
            runs_finished: counter(
                "bem_runs_finished_total",
                "Runs that ended",
                "status",
                &["success", "failed", "cancelled"],
            ),
            http_refusals: counter(
                "bem_http_refusals_total",
                "Requests that were turned away",
                "status",
                &["401", "403", "413", "429"],
            ),
            tool_seconds: registered(
                &registry,
                HistogramVec::new(tool_seconds.buckets(buckets), &["tool", "ok"]),
            ),
            queue_up: registered(
                &registry,
                IntGauge::new("bem_queue_up", "Whether the queue answers"),
            ),
            queue_jobs: registered(&registry, IntGaugeVec::new(queue_jobs, &["lane", "state"])),
            workers: registered(
                &registry,
                IntGauge::new("bem_workers", "Workers that are announced"),
            ),
            registry,
        }
    }

    async fn read_queue(&self, app: &App) -> anyhow::Result<()> {
        let queue = &app.fleet.stores().await?.queue;
        let depths = queue.depth().await?;
        for lane in Lane::ALL {
            let depths = depths.iter().filter(|depth| depth.lane == lane);
            let counts = depths.map(|depth| [depth.waiting, depth.running, depth.parked]);
            for (index, state) in ["waiting", "running", "parked"].into_iter().enumerate() {
                let jobs: u64 = counts.clone().map(|counts| counts[index]).sum();
                self.queue_jobs.with_label_values(&[lane.as_str(), state]).set(jobs as i64);
            }
        }
        self.workers.set(queue.workers().await?.len() as i64);
        Ok(())
    }
}

/// Starts to serve them, if an address is set. The series of each tool begins at zero.
pub async fn serve(app: &Arc<App>, tools: impl Iterator<Item = &str>) -> anyhow::Result<()> {
    let Some(address) = app.settings.worker.monitoring.metrics_addr else { return Ok(()) };
    for (tool, ok) in tools.flat_map(|tool| [(tool, "true"), (tool, "false")]) {
        METRICS.tool_seconds.with_label_values(&[tool, ok]);
    }
    monitoring::watch_disk(&METRICS.registry, "runs", app.run_root().into());
    let app = app.clone();
    monitoring::serve(address, METRICS.registry.clone(), move || {
        let app = app.clone();
        Box::pin(async move { METRICS.queue_up.set(METRICS.read_queue(&app).await.is_ok().into()) })
    })
    .await
}
