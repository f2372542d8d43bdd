//! What all calls share, and what each has for itself.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use bem_engines::Engines;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::failure::Result;
use crate::fleet::Fleet;
use crate::roots::{Kind, Roots};
use crate::runs::Runs;
use crate::settings::Settings;

/// Making one touches neither the queue nor an engine, so the server starts at once.
pub struct App {
    pub settings: Settings,
    pub engines: Arc<Engines>,
    pub fleet: Arc<Fleet>,
    pub runs: Runs,
    roots: Roots,
}

impl App {
    /// `named` are the paths on the command line, which tools may read too.
    pub fn new(mut settings: Settings, named: &[PathBuf]) -> anyhow::Result<Arc<Self>> {
        settings.worker = settings.worker.resolve()?;
        let engines = Arc::new(Engines::new(settings.worker.engines.clone())?);
        let fleet = Arc::new(Fleet::new(settings.worker.clone(), engines.clone()));

        let mut roots = Roots::default();
        let run_root = roots.add(Kind::Runs, settings.worker.stores.run_root())?;
        roots.add(Kind::Inputs, &settings.input_root)?;
        for folder in settings.allowed_roots.iter().filter(|path| !path.as_os_str().is_empty()) {
            roots.add(Kind::Writable, folder)?;
        }
        // Desktop hosts start their servers in `/`, which nobody means to share.
        if let Some(working) = env::current_dir().ok().filter(|path| path.parent().is_some()) {
            roots.add(Kind::Writable, &working)?;
        }
        for path in named {
            roots.add(Kind::Inputs, path)?;
        }
        let runs = Runs::new(run_root, fleet.clone());
        Ok(Arc::new(Self { settings, engines, fleet, runs, roots }))
    }

    /// The bundled examples join the roots once they are installed.
    pub fn roots(&self) -> Result<Roots> {
        let mut roots = self.roots.clone();
        if let Some(examples) = self.engines.examples() {
            roots.add(Kind::Examples, &examples)?;
        }
        Ok(roots)
    }
}

/// How far a call has got.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub percent: f64,
    pub message: String,
}

/// One call of one tool.
#[derive(Clone)]
pub struct Call {
    pub app: Arc<App>,
    /// Fires when the caller stops waiting. Only waits heed it: work that has begun is finished.
    pub abandoned: CancellationToken,
    progress: watch::Sender<Progress>,
}

impl Call {
    pub fn new(app: Arc<App>, abandoned: CancellationToken) -> (Self, watch::Receiver<Progress>) {
        let (progress, updates) = watch::channel(Progress::default());
        (Self { app, abandoned, progress }, updates)
    }

    pub fn report(&self, percent: f64, message: String) {
        let new = Progress { percent, message };
        self.progress.send_if_modified(|old| std::mem::replace(old, new.clone()) != new);
    }

    pub fn report_install(&self, step: bem_engines::Progress) {
        self.report(0.0, format!("installing {} ({:.0} %)", step.title, step.fraction * 100.0));
    }

    /// Runs file work off the async threads.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let call = self.clone();
        tokio::task::spawn_blocking(move || work(&call)).await?
    }
}
