//! What all of a worker's jobs share, and its presence in the queue.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use bem_engines::{EnergyPlus, Engines, SDK};
use bem_jobs::spec::{self, WorkerInfo};
use bem_jobs::{ClaimRequest, JobId, Lane, NumberLease, codec};
use bem_sandbox::{Directory, Report, Sandbox};

use crate::local::Pool;
use crate::{Settings, Stores, unblock};

/// The local worker's lock shows whether it lives, and a short lease would run out, and so restart
/// the run, whenever the laptop slept.
const LOCAL_LEASE: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct Worker {
    pub name: String,
    pub settings: Settings,
    pub stores: Stores,
    pub engines: Engines,
    pub sandbox: Sandbox,
    pub report: Report,
    pool: Option<Pool>,
    /// One for each slot, the long lane's first.
    numbers: Mutex<NumberLease>,
}

/// An engine as the queue knows it.
pub fn announced(engine: &EnergyPlus) -> spec::Engine {
    let EnergyPlus { version, build, expands_templates, runs_python_plugins, .. } = engine.clone();
    spec::Engine { version, build, expands_templates, runs_python_plugins }
}

impl Worker {
    /// Fails unless the sandbox holds. Waits for Redis, which may start later.
    pub async fn start(settings: Settings, pool: Option<Pool>) -> Result<Arc<Self>> {
        let settings = settings.resolve()?;
        let stores = settings.stores.open().await?;
        let engines = Engines::new(settings.engines.clone())?;
        let host = nix::unistd::gethostname()?;
        // Replicas can share a host name and a process id.
        let name = format!(
            "{}-{}-{}",
            host.to_string_lossy(),
            std::process::id(),
            &JobId::new().to_string()[26..]
        );
        let slots = settings.simulation_slots() + settings.work.short_slots.get();
        let numbers = loop {
            match stores.queue.lease_numbers(&name, slots, settings.lease()).await {
                Err(error) if error.is_transient() && pool.is_none() => tracing::warn!("{error}"),
                leased => break leased?,
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        };
        let sandbox = Sandbox::new(settings.confinement()?)?;
        let report =
            sandbox.self_test(&settings.work_root(), settings.identity(numbers.numbers[0])).await?;
        report.weaknesses.iter().for_each(|weakness| {
            tracing::warn!("sandbox: {} {}", weakness.problem, weakness.remedy)
        });
        for fault in stores.queue.diagnose().await.faults {
            tracing::warn!("queue: {}; {}", fault.problem, fault.remedy);
        }
        let work_root = settings.work_root();
        tokio::spawn(unblock(move || Ok(Directory::sweep(&work_root)?)));

        let worker = Self {
            name,
            settings,
            stores,
            engines,
            sandbox,
            report,
            pool,
            numbers: numbers.into(),
        };
        worker.renew().await?;
        tracing::info!(name = worker.name, sandbox = %worker.report.level, "worker ready");
        Ok(Arc::new(worker))
    }

    fn numbers(&self) -> std::sync::MutexGuard<'_, NumberLease> {
        self.numbers.lock().expect("no holder panics")
    }

    /// The indexes of a lane's slots.
    pub fn slots(&self, lane: Lane) -> std::ops::Range<usize> {
        let all = self.numbers().numbers.len();
        let long = all - self.settings.work.short_slots.get() as usize;
        match lane {
            Lane::Long => 0..long,
            Lane::Short => long..all,
        }
    }

    /// An empty private directory that belongs to a slot's uid.
    pub fn directory(&self, slot: usize) -> Result<Directory> {
        let identity = self.settings.identity(self.numbers().numbers[slot]);
        Ok(Directory::create(&self.settings.work_root(), identity)?)
    }

    /// Looked up anew each time, so that an engine added by `setup` is used without a restart.
    fn offered(&self) -> Result<Vec<spec::Engine>> {
        Ok(self.engines.energyplus()?.iter().map(announced).collect())
    }

    pub fn capabilities(&self) -> Result<Vec<String>> {
        let label = |capability: &str| {
            self.pool.as_ref().map_or(capability.into(), |pool| pool.label(capability))
        };
        Ok(spec::capabilities(&self.offered()?).map(label).collect())
    }

    pub fn claim_request(&self, lane: Lane) -> Result<ClaimRequest> {
        let lease = if self.pool.is_some() { LOCAL_LEASE } else { self.settings.lease() };
        Ok(ClaimRequest {
            worker: self.name.clone(),
            lane,
            capabilities: self.capabilities()?,
            lease,
        })
    }

    /// Announces the worker and keeps its slots' numbers.
    pub async fn renew(&self) -> Result<()> {
        let (queue, ttl) = (&self.stores.queue, self.settings.lease());
        let held = self.numbers().clone();
        if !queue.renew_numbers(&held).await? {
            let fresh = queue.lease_numbers(&self.name, held.numbers.len() as u32, ttl).await?;
            *self.numbers() = fresh;
        }
        let info = WorkerInfo {
            version: env!("CARGO_PKG_VERSION").into(),
            simulation_slots: self.slots(Lane::Long).len() as u32,
            short_slots: self.slots(Lane::Short).len() as u32,
            engines: self.offered()?,
            sdk_build: SDK.build().map(Into::into),
            sandbox: serde_json::to_string(&self.report)?,
        };
        Ok(queue.announce(&self.name, &codec::encode(&info)?, ttl).await?)
    }

    pub async fn withdraw(&self) -> Result<()> {
        let held = self.numbers().clone();
        self.stores.queue.withdraw(&self.name).await?;
        Ok(self.stores.queue.release_numbers(&held).await?)
    }
}
