//! What all users share.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use bem_engines::Engines;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::fleet::Fleet;
use crate::manuals::Manuals;
use crate::roots::{Kind, Roots};
use crate::settings::Settings;
use crate::user::{Name, User};
use crate::workspace::Memory;

/// Staging holds a model in memory, so only so many are staged at once.
const STAGED_AT_ONCE: usize = 6;

/// Making one touches neither the queue nor an engine, so the server starts at once.
pub struct App {
    pub settings: Settings,
    pub engines: Arc<Engines>,
    pub fleet: Arc<Fleet>,
    /// Whoever started the program: the user of stdio and of the command line.
    pub owner: Arc<User>,
    pub models: Memory,
    pub manuals: Manuals,
    pub staging: Semaphore,
    /// Fires when the server is told to stop.
    pub stopping: CancellationToken,
    remote_users: Mutex<HashMap<Name, Arc<User>>>,
}

impl App {
    /// `named` are the paths on the command line, which the owner's tools may read too.
    pub fn new(mut settings: Settings, named: &[PathBuf]) -> Result<Arc<Self>> {
        settings.worker = settings.worker.resolve()?;
        settings.allowed_roots.retain(|path| !path.as_os_str().is_empty());
        settings.output_dirs.retain(|path| !path.as_os_str().is_empty());
        let engines = Arc::new(Engines::new(settings.worker.engines.clone())?);
        let fleet = Arc::new(Fleet::new(settings.worker.clone(), engines.clone()));

        let mut roots = Roots::default();
        let run_root = roots.add(Kind::Runs, settings.worker.stores.run_root())?;
        roots.add(Kind::Inputs, &settings.input_root)?;
        for library in settings.measure_libraries() {
            roots.add(Kind::Inputs, library)?;
        }
        // Desktop hosts start their servers in `/`, which nobody means to share.
        let working = env::current_dir().ok().filter(|path| path.parent().is_some());
        for folder in settings.allowed_roots.iter().chain(&settings.output_dirs).chain(&working) {
            roots.add(Kind::Writable, folder)?;
        }
        for path in named {
            roots.add(Kind::Inputs, path)?;
        }
        Ok(Arc::new(Self {
            owner: Arc::new(User::new(Name::OWNER, run_root, roots, &settings, fleet.clone())),
            settings,
            engines,
            fleet,
            models: Memory::default(),
            manuals: Manuals::default(),
            staging: Semaphore::new(STAGED_AT_ONCE),
            stopping: CancellationToken::new(),
            remote_users: Mutex::default(),
        }))
    }

    pub fn run_root(&self) -> &Path {
        self.owner.runs.root()
    }

    /// A user who signs in has a folder in the run root, and can only read what is shared.
    pub fn user(&self, name: &Name) -> Result<Arc<User>> {
        let mut users = self.remote_users.lock().expect("no holder panics");
        if let Some(known) = users.get(name).or((*name == Name::OWNER).then_some(&self.owner)) {
            return Ok(known.clone());
        }
        let folder = self.run_root().join(name.folder());
        let mut roots = Roots::for_remote_user(folder.clone());
        roots.add(Kind::Runs, &folder)?;
        // In case a shared folder holds the run root, or the stores.
        for private in self.fleet.private_folders() {
            roots.add(Kind::Closed, &private)?;
        }
        let inputs = [&self.settings.input_root].into_iter().chain(&self.settings.allowed_roots);
        for shared in inputs.chain(self.settings.measure_libraries()) {
            roots.add(Kind::Inputs, shared)?;
        }
        let user =
            Arc::new(User::new(name.clone(), folder, roots, &self.settings, self.fleet.clone()));
        users.insert(name.clone(), user.clone());
        Ok(user)
    }

    /// The owner, and each user who has a folder.
    pub fn users(&self) -> Result<Vec<Arc<User>>> {
        let folders = self.run_root().read_dir().into_iter().flatten().flatten();
        let names = folders.filter_map(|folder| Name::of_home(&folder.path()));
        [Name::OWNER].into_iter().chain(names).map(|name| self.user(&name)).collect()
    }
}
