//! The queue and the workers behind it. Only this file knows whether they are local or a cluster.

use std::sync::Arc;

use anyhow::Result;
use bem_engines::{DEFAULT_ENERGYPLUS, EnergyPlus, Engines};
use bem_jobs::spec::{self, Engine, Job, WorkerInfo};
use bem_jobs::{JobId, NewJob, codec};
use bem_worker::local::Pool;
use bem_worker::{Settings, Stores, announced};
use tokio::sync::OnceCell;

/// Over stdio and the command line there is one user.
pub const TENANT: &str = "local";

pub struct Fleet {
    settings: Settings,
    engines: Arc<Engines>,
    stores: OnceCell<Stores>,
}

impl Fleet {
    pub fn new(settings: Settings, engines: Arc<Engines>) -> Self {
        Self { settings, engines, stores: OnceCell::new() }
    }

    pub async fn stores(&self) -> Result<&Stores> {
        self.stores.get_or_try_init(|| self.settings.stores.open()).await
    }

    pub fn is_embedded(&self) -> bool {
        self.settings.stores.redis_url.is_none()
    }

    pub fn queue_name(&self) -> String {
        self.settings.stores.queue_name()
    }

    fn pool(&self) -> Result<Option<Pool>> {
        self.is_embedded().then(|| Pool::of(&self.settings, &self.engines)).transpose()
    }

    /// The workers that are up, by name. One of a release that we cannot read is left out.
    pub async fn workers(&self) -> Result<Vec<(String, WorkerInfo)>> {
        let announcements = self.stores().await?.queue.workers().await?.into_iter();
        Ok(announcements
            .filter_map(|one| Some((one.name, codec::decode(&one.details).ok()?)))
            .collect())
    }

    /// The engines that a job can ask for, the preferred ones first.
    pub async fn engines(&self) -> Result<Vec<Engine>> {
        if self.is_embedded() {
            return Ok(self.engines.energyplus()?.iter().map(announced).collect());
        }
        let workers = self.workers().await?.into_iter().flat_map(|(_, worker)| worker.engines);
        let mut engines: Vec<Engine> = Vec::new();
        for engine in workers {
            if !engines.contains(&engine) {
                engines.push(engine);
            }
        }
        // With no worker up, a job can still wait for the engine that every worker has.
        if engines.is_empty() {
            engines.extend(EnergyPlus::in_wheel(DEFAULT_ENERGYPLUS).as_ref().map(announced));
        }
        Ok(engines)
    }

    pub async fn simulation_slots(&self) -> Result<u32> {
        if self.is_embedded() {
            return Ok(self.settings.simulation_slots());
        }
        Ok(self.workers().await?.iter().map(|(_, worker)| worker.simulation_slots).sum())
    }

    pub async fn submit(&self, id: JobId, job: &Job) -> Result<()> {
        let (queue, pool) = (&self.stores().await?.queue, self.pool()?);
        let requires =
            pool.as_ref().map_or(job.requires().into(), |pool| pool.label(job.requires()));
        let (tenant, payload) = (TENANT.into(), codec::encode(job)?);
        queue
            .submit(NewJob { id, tenant, lane: job.lane(), requires: requires.clone(), payload })
            .await?;
        let Some(pool) = pool else { return Ok(()) };
        // A worker that cannot confine jobs does not start, and then the job must not stay behind.
        let provided = pool.provide_for(&requires, &self.settings).await;
        if provided.is_err() {
            queue.cancel(id).await?;
            queue.forget(id).await?;
        }
        provided
    }

    /// Starts a local worker if a job with this requirement has none. Returns why no worker can
    /// take the job, if none can.
    pub async fn provide_for(&self, requires: &str) -> Result<Option<String>> {
        if let Some(pool) = self.pool()? {
            if let Err(error) = pool.provide_for(requires, &self.settings).await {
                return Ok(Some(format!("{error:#}")));
            }
            let offered = self.engines().await?;
            let can_run =
                spec::capabilities(&offered).any(|offered| offered == Pool::capability(requires));
            let advice = "This server lacks the job's engine. Start it with the settings that submitted the run.";
            return Ok((!can_run && pool.is_unattended(requires)?).then(|| advice.into()));
        }
        let workers = self.workers().await?;
        let can_run = |worker: &WorkerInfo| {
            spec::capabilities(&worker.engines).any(|offered| offered == requires)
        };
        Ok((!workers.iter().any(|(_, worker)| can_run(worker))).then(|| {
            "No worker that can run this job is up. Start bem-worker with the same OSMCP_REDIS_URL and OSMCP_BLOB_URL.".into()
        }))
    }
}
