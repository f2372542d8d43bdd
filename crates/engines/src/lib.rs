//! Finds or installs the pinned engines and data.
//!
//! Everything here blocks; call it from a thread that may.

mod catalogue;
mod energyplus;
mod install;
mod python;
mod unpack;

use std::collections::HashMap;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bem_document::{Schema, Version};
use bem_standards::Standards;
use bem_weather::Stations;
use serde::{Deserialize, Serialize};

pub use catalogue::{
    CHARTS, DEFAULT_ENERGYPLUS, ENERGYPLUS_WHEELS, OLDEST_OSM, Package, SCHEMA_RELEASES, SCHEMAS,
    SDK, SDK_VERSION, STANDARDS,
};
pub use energyplus::{EnergyPlus, Source};
pub use install::{OnProgress, Progress};
pub use python::Python;
pub use unpack::{ENERGYPLUS_IDD, ENERGYPLUS_LIBRARY, OSM_IDD};

/// Root installs here, because a slot's uid cannot read root's home. Other users share the result.
const MACHINE_FOLDER: &str = "/var/lib/bem-mcp/engines";
/// Raise it with any change to what an install lays out or derives.
const LAYOUT: &str = "v2";
/// A folder of its own, so that a frontend can have it without the SDK.
const OSM_SCHEMA: &str = "osm-schema";
/// A migration passes through many more, which are not worth their memory afterwards.
const SCHEMAS_KEPT: usize = 3;

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Engines")]
pub struct EngineSettings {
    /// Where engines are installed [default: /var/lib/bem-mcp/engines for root, else ~/.cache/bem-mcp/engines]
    #[arg(long, env = "OSMCP_ENGINES_DIR", value_name = "DIR", global = true)]
    pub engines_dir: Option<PathBuf>,
    /// An EnergyPlus installation of your own, used for models of its version
    #[arg(long, env = "ENERGYPLUS_DIR", value_name = "DIR", global = true)]
    pub energyplus_dir: Option<PathBuf>,
    /// The Python that runs pip and hosts the SDK [default: python3]
    #[arg(long, env = "OSMCP_PYTHON", value_name = "PROGRAM", global = true)]
    pub python: Option<PathBuf>,
}

pub struct Engines {
    settings: EngineSettings,
    /// Searched in order; the last one is written to.
    folders: Vec<PathBuf>,
    schemas: Mutex<HashMap<Version, Arc<Schema>>>,
    osm_schema: OnceLock<Arc<Schema>>,
    standards: OnceLock<Arc<Standards>>,
    python: OnceLock<Python>,
}

impl Engines {
    pub fn new(settings: EngineSettings) -> Result<Self> {
        let mut folders =
            vec![settings.engines_dir.clone().unwrap_or_else(|| MACHINE_FOLDER.into())];
        if settings.engines_dir.is_none() && !is_root() {
            let cache =
                dirs::cache_dir().context("no home folder is known; set OSMCP_ENGINES_DIR")?;
            folders.push(cache.join("bem-mcp/engines"));
        }
        let folders = folders.iter().map(|folder| std::path::absolute(folder.join(LAYOUT)));
        let folders = folders.collect::<Result<_, _>>()?;
        Ok(Self {
            settings,
            folders,
            schemas: Mutex::default(),
            osm_schema: OnceLock::new(),
            standards: OnceLock::new(),
            python: OnceLock::new(),
        })
    }

    /// Where installs go.
    pub fn folder(&self) -> &Path {
        self.folders.last().expect("there is always one")
    }

    /// The package's folder, if it is installed and whole.
    pub fn installed(&self, package: &Package) -> Option<PathBuf> {
        self.whole(&package.folder_name())
    }

    fn whole(&self, name: &str) -> Option<PathBuf> {
        let mut folders = self.folders.iter().map(|folder| folder.join(name));
        folders.find(|folder| install::is_whole(folder))
    }

    /// The schema of one EnergyPlus version, installed first if need be.
    pub fn schema(&self, version: Version, on_progress: OnProgress) -> Result<Arc<Schema>> {
        let cached = || self.schemas.lock().expect("no holder panics");
        if let Some(schema) = cached().get(&version) {
            return Ok(schema.clone());
        }
        let path = self.install(&SCHEMAS, on_progress)?.join(unpack::schema_file(version));
        ensure!(
            path.exists(),
            "EnergyPlus {version} is not supported: schemas run from {} to {}",
            SCHEMA_RELEASES.start(),
            SCHEMA_RELEASES.end()
        );
        let schema = Arc::new(
            Schema::from_packed(fs::read(&path)?).with_context(|| path.display().to_string())?,
        );
        let mut cached = cached();
        if cached.len() >= SCHEMAS_KEPT {
            cached.retain(|_, schema| Arc::strong_count(schema) > 1);
        }
        if cached.len() < SCHEMAS_KEPT || version == DEFAULT_ENERGYPLUS.release() {
            cached.insert(version, schema.clone());
        }
        Ok(schema)
    }

    /// The schema of the SDK's own version of OSM. Deriving it installs the SDK.
    pub fn osm_schema(&self, on_progress: OnProgress) -> Result<Arc<Schema>> {
        if let Some(schema) = self.osm_schema.get() {
            return Ok(schema.clone());
        }
        let name = format!("{OSM_SCHEMA}-{}", SDK.version);
        let folder = match self.whole(&name) {
            Some(folder) => folder,
            None => {
                let idd = fs::read(self.install(&SDK, on_progress)?.join(OSM_IDD))?;
                let schema = Schema::from_idd(&bem_document::text(&idd))?;
                self.publish(&name, &|_, _| {}, |_, target| {
                    Ok(fs::write(target.join(OSM_SCHEMA), schema.packed())?)
                })?
            }
        };
        let schema = Arc::new(Schema::from_packed(fs::read(folder.join(OSM_SCHEMA))?)?);
        Ok(self.osm_schema.get_or_init(|| schema).clone())
    }

    /// The page of the online manual that describes each object type.
    pub fn manual_pages(&self, on_progress: OnProgress) -> Result<Vec<u8>> {
        Ok(fs::read(self.install(&SCHEMAS, on_progress)?.join(unpack::MANUAL_PAGES))?)
    }

    /// The list of weather stations. Reading it takes a millisecond or two, so it is not kept.
    pub fn stations(&self, on_progress: OnProgress) -> Result<Stations> {
        let path = self.install(&SCHEMAS, on_progress)?.join(unpack::STATIONS);
        Ok(Stations(fs::read_to_string(&path).with_context(|| path.display().to_string())?))
    }

    /// The tables of ASHRAE 90.1, each of which is read when it is first asked for.
    pub fn standards(&self, on_progress: OnProgress) -> Result<Arc<Standards>> {
        if let Some(standards) = self.standards.get() {
            return Ok(standards.clone());
        }
        let path = self.install(&STANDARDS, on_progress)?.join(unpack::STANDARDS_TABLES);
        let file = fs::File::open(&path).with_context(|| path.display().to_string())?;
        let standards = Standards::open(move |bytes, at| file.read_exact_at(bytes, at))?;
        Ok(self.standards.get_or_init(|| Arc::new(standards)).clone())
    }

    /// The script that draws the pages' charts. It is large, so it is not kept.
    pub fn chart_library(&self, on_progress: OnProgress) -> Result<String> {
        let path = self.install(&CHARTS, on_progress)?.join(unpack::CHART_LIBRARY);
        fs::read_to_string(&path).with_context(|| path.display().to_string())
    }

    /// The weather files and example models that come with the default engine.
    pub fn examples(&self) -> Option<PathBuf> {
        Some(self.installed(DEFAULT_ENERGYPLUS)?.join(unpack::EXAMPLES))
    }
}

fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Whether jobs can reach `path`. Under root they run as uids that own nothing.
pub fn is_open_to_jobs(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let open = |path: &Path| path.metadata().map_or(true, |metadata| metadata.mode() & 0o001 != 0);
    !is_root() || path.ancestors().all(open)
}

fn programs_on_path(name: &str) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).filter(|program| program.is_file()).collect()
}
