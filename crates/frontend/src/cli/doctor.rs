//! `bem-mcp doctor`. It installs nothing, and tries what it reports on.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bem_engines::{CHARTS, SCHEMAS, SDK, STANDARDS, Source};
use bem_jobs::spec::{Job, Outcome};
use bem_jobs::{JobId, Queue, State, Status, codec};
use bem_sandbox::Report;
use tokio::time::timeout;

use super::terminal::print;
use crate::app::App;

const PROBE_WAIT: Duration = Duration::from_secs(20);

#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn fine(&self, finding: impl AsRef<str>) {
        print(format!("  ok     {}", finding.as_ref()));
    }

    /// Runs will work, but the user should know.
    fn note(&self, finding: impl AsRef<str>) {
        print(format!("  note   {}", finding.as_ref()));
    }

    /// Every error's message ends with its remedy.
    fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        self.faults += usize::from(result.is_err());
        result.inspect_err(|error| print(format!("  FAULT  {error:#}"))).ok()
    }
}

/// Returns whether all is well.
pub async fn examine(app: &Arc<App>) -> bool {
    let mut findings = Findings::default();
    print("Engines");
    engines(app, &mut findings);
    print("Queue");
    if queue(app, &mut findings).await {
        print("Workers and sandbox");
        workers(app, &mut findings).await;
    }
    print(match findings.faults {
        0 => "\nNo faults.".into(),
        faults => format!("\nFaults: {faults}."),
    });
    findings.faults == 0
}

fn engines(app: &App, findings: &mut Findings) {
    let engines = &app.engines;
    let mut packages = vec![&SCHEMAS, &STANDARDS, &CHARTS];
    // In a cluster the engines are the workers' business.
    if app.fleet.is_embedded() {
        packages.push(&SDK);
        let found = engines.energyplus().and_then(|found| {
            ensure!(
                !found.is_empty(),
                "this processor has no EnergyPlus wheel; install EnergyPlus and set ENERGYPLUS_DIR"
            );
            Ok(found)
        });
        for engine in findings.check(found).into_iter().flatten() {
            match engine.source {
                Source::Own(folder) => {
                    findings.fine(format!("EnergyPlus {} in {}", engine.version, folder.display()))
                }
                Source::Wheel(package) => packages.push(package),
            }
        }
        engines
            .unusable_energyplus()
            .iter()
            .for_each(|reason| findings.note(format!("Passed over {reason}")));
        if let Some(python) = findings.check(engines.python()) {
            findings.fine(format!("Python {} at {}", python.version, python.program.display()));
        }
    }
    for package in &packages {
        match engines.installed(package) {
            Some(folder) => findings.fine(format!("{package} in {}", folder.display())),
            None => findings.note(format!(
                "{package} will be installed on first use; `bem-mcp setup` does it now"
            )),
        }
    }
    if packages.iter().any(|package| engines.installed(package).is_none()) {
        findings.check(engines.pip());
        findings.check(try_writing(engines.folder()));
    }
}

/// In the nearest folder that exists, so that nothing is left behind.
fn try_writing(folder: &Path) -> Result<File> {
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    tempfile::tempfile_in(nearest).with_context(|| {
        let folder = folder.display();
        format!("{folder} cannot be written; set OSMCP_ENGINES_DIR to a folder that can")
    })
}

/// Returns whether it answers.
async fn queue(app: &App, findings: &mut Findings) -> bool {
    let Some(stores) = findings.check(app.fleet.stores().await) else { return false };
    let diagnosis = stores.queue.diagnose().await;
    if diagnosis.reachable {
        findings.fine(format!("{}, with runs in {}", diagnosis.backend, app.run_root().display()));
    }
    for fault in diagnosis.faults {
        findings.check::<()>(Err(anyhow::anyhow!("{}; {}", fault.problem, fault.remedy)));
    }
    diagnosis.reachable
}

async fn workers(app: &App, findings: &mut Findings) {
    let Some(worker) = findings.check(probe(app).await) else { return };
    findings.fine("A test job went through the queue, the blob store and a sandbox, and came back");
    let workers = findings.check(app.fleet.workers().await).into_iter().flatten();
    // Other local workers may be up, under other settings than ours.
    for (name, info) in
        workers.filter(|(name, _)| !app.fleet.is_embedded() || Some(name) == worker.as_ref())
    {
        let engines: Vec<_> = info.engines.iter().map(|engine| engine.version.as_str()).collect();
        findings.fine(format!(
            "Worker {name}: {} simulations at once, EnergyPlus {}",
            info.simulation_slots,
            engines.join(", ")
        ));
        match &info.ruby {
            Some(ruby) => findings.fine(format!("Ruby at {ruby}")),
            None => findings.note(
                "Ruby is missing, so only Python measures can run. Install it where the worker runs (Debian: apt install ruby), or set OSMCP_RUBY",
            ),
        }
        let report = serde_json::from_str::<Report>(&info.sandbox)
            .context("its sandbox report cannot be read; upgrade bem-mcp");
        let Some(report) = findings.check(report) else { continue };
        let landlock =
            report.landlock_abi.map_or(String::new(), |abi| format!(" (Landlock ABI {abi})"));
        findings.fine(format!("Sandbox level {}{landlock}", report.level));
        report.enforced.iter().for_each(|layer| print(format!("           {layer}")));
        report.weaknesses.iter().for_each(|weakness| {
            findings.note(format!("{} {}", weakness.problem, weakness.remedy))
        });
    }
}

/// Returns the worker that ran it.
async fn probe(app: &App) -> Result<Option<String>> {
    let (stores, id) = (app.fleet.stores().await?, JobId::new());
    let mut file = tempfile::tempfile()?;
    std::io::Write::write_all(&mut file, id.to_string().as_bytes())?;
    let sent = stores.put_for(id, file).await?;
    let job = Job::Probe(sent);
    if !app.fleet.is_embedded()
        && let Some(no_worker) = app.fleet.provide_for(job.requires()).await?
    {
        anyhow::bail!(no_worker);
    }
    app.fleet.submit(id, "doctor", &job).await?;
    let ended = timeout(PROBE_WAIT, until_ended(&*stores.queue, id)).await;
    stores.queue.cancel(id).await?;
    stores.queue.forget(id).await?;
    let job = ended
        .ok()
        .context("no worker finished a test job in 20 s; look at the workers' logs")??;
    ensure!(job.state == State::Succeeded, "a test job failed: {}", job.reason.unwrap_or_default());
    let outcome: Outcome = codec::decode(&job.outcome.unwrap_or_default())?;
    ensure!(
        outcome.files.iter().any(|file| file.blob == sent),
        "a test job could not use its files; put OSMCP_WORK_DIR on a local disk"
    );
    Ok(job.worker)
}

async fn until_ended(queue: &dyn Queue, id: JobId) -> Result<Status> {
    let mut seen = 0;
    loop {
        match queue
            .wait(id, seen, PROBE_WAIT)
            .await?
            .context("the queue lost a test job; check that nothing empties it")?
        {
            job if job.state.is_finished() => return Ok(job),
            job => seen = job.revision,
        }
    }
}
