//! About the server itself.

use bem_engines::SDK;
use bem_jobs::spec::Engine;
use bem_jobs::{Depth, Lane};
use bem_sandbox::Report;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool};
use crate::call::Call;
use crate::failure::Result;
use crate::words::shown;

const WORKERS_SHOWN: usize = 20;

/// Get the server's folders, its queue's health and load, and its workers with their sandbox level.
/// Use it when runs stay queued or a path is refused.
///
/// In short: Get the server's folders, queue and workers.
///
/// Topics: health, is it up, alive, busy, cluster load, slots, stuck queued.
#[derive(Deserialize, JsonSchema)]
pub struct GetServerStatus {}

crate::register_tool!(GetServerStatus);

impl Tool for GetServerStatus {
    const NAME: &str = "get_server_status";
    const GROUP: Group = Group::Server;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let (app, fleet) = (&call.app, &call.app.fleet);
        let queue = &fleet.stores().await?.queue;
        let diagnosis = queue.diagnose().await;
        let (depths, workers, slots) = match diagnosis.reachable {
            true => (queue.depth().await?, fleet.workers().await?, fleet.simulation_slots().await?),
            false => Default::default(),
        };
        let simulations = |count: fn(&Depth) -> u64| -> u64 {
            depths.iter().filter(|depth| depth.lane == Lane::Long).map(count).sum()
        };
        let described = workers.iter().take(WORKERS_SHOWN).map(|(name, worker)| {
            json!({
                "name": name,
                "version": worker.version,
                "simulation_slots": worker.simulation_slots,
                "energyplus": worker.engines.iter().map(|engine| &engine.version).collect::<Vec<_>>(),
                "sandbox": serde_json::from_str::<Report>(&worker.sandbox).ok().map(|report| report.level),
            })
        });
        Ok(json!({
            "user": call.user.name.to_string(),
            "run_root": shown(call.runs().root()),
            "max_concurrency": slots,
            "default_log_tail": app.settings.log_tail_default,
            "cwd": call.roots()?.confine(".".as_ref()).map_or("/".into(), |start| shown(start.path())),
            "allowed_directories": call.roots()?.folders().map(|(_, folder)| shown(folder)).collect::<Vec<_>>(),
            "retention_days": app.settings.records.retention_days(),
            "max_queued_per_user": app.settings.worker.max_queued_per_user(),
            "queue": diagnosis,
            "queued": simulations(|depth| depth.waiting),
            "running": simulations(|depth| depth.running),
            "starts_its_own_worker": fleet.is_embedded(),
            "worker_count": workers.len(),
            "workers": described.collect::<Value>(),
        }))
    }
}

/// Get the versions of this server, of the OpenStudio SDK, and of each EnergyPlus that can be run.
///
/// In short: Get the versions of the server, the SDK and EnergyPlus.
///
/// Topics: which release is installed, OpenStudio.
#[derive(Deserialize, JsonSchema)]
pub struct GetVersions {}

crate::register_tool!(GetVersions);

impl Tool for GetVersions {
    const NAME: &str = "get_versions";
    const GROUP: Group = Group::Server;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let engines: Result<Vec<Engine>> = call.app.fleet.engines().await.map_err(Into::into);
        let known = engines.as_deref().unwrap_or_default();
        let mut reply = json!({
            "bem_mcp": env!("CARGO_PKG_VERSION"),
            "openstudio_mcp": env!("CARGO_PKG_VERSION"),
            "openstudio": SDK.version,
            "openstudio_cli": SDK.version,
            "openstudio_python": SDK.version,
            "energyplus": known.first().map(|engine| &engine.version),
            "engines": known,
        });
        if let Err(failure) = engines {
            reply["note"] = format!("The engines are unknown: {failure}").into();
        }
        Ok(reply)
    }
}
