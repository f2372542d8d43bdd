//! Which engine runs a model.

use bem_document::{Format, Version};
use bem_engines::{Package, SCHEMA_RELEASES};
use bem_jobs::spec::Engine;
use bem_simulation::Needs;

use crate::failure::{Result, refuse};

/// An engine reads only its own version: given another, it fails with a misleading message.
pub fn of_release<'a>(
    subject: &str,
    release: Version,
    offered: &'a [Engine],
) -> Result<Vec<&'a Engine>> {
    let of_release = |engine: &&Engine| Version::parse(&engine.version) == Some(release);
    let candidates: Vec<_> = offered.iter().filter(of_release).collect();
    if !candidates.is_empty() {
        return Ok(candidates);
    }
    let mut versions: Vec<&str> = offered.iter().map(|engine| engine.version.as_str()).collect();
    versions.dedup();
    let alternative = match Package::energyplus(release) {
        Some(_) => format!(", or run `bem-mcp setup --energyplus {release}` where the worker runs"),
        None if SCHEMA_RELEASES.contains(&release) => {
            format!(
                ", or install EnergyPlus {release} where the worker runs and set ENERGYPLUS_DIR"
            )
        }
        None => String::new(),
    };
    refuse!(
        "{subject} is of EnergyPlus version {release}, which is unsupported here: the engines at \
         hand are [{}]. Bring the model to one of those with EnergyPlus's IDFVersionUpdater{alternative}.",
        versions.join(", ")
    )
}

pub fn capable(
    subject: &str,
    needs: Needs,
    format: Format,
    candidates: &[&Engine],
) -> Result<Engine> {
    // Translation can turn parts of an OSM, such as ideal loads, into templates.
    let templates = needs.template_expansion || format == Format::Osm;
    let can = |engine: &&&Engine| {
        (engine.expands_templates || !templates)
            && (engine.runs_python_plugins || !needs.python_plugins)
    };
    if let Some(&engine) = candidates.iter().find(can) {
        return Ok(engine.clone());
    }
    let feature = if needs.python_plugins { "Python plugins" } else { "HVACTemplate objects" };
    refuse!(
        "{subject} has {feature}, which need a full EnergyPlus installation. Install EnergyPlus {} \
         where the worker runs and set ENERGYPLUS_DIR.",
        candidates[0].version
    )
}
