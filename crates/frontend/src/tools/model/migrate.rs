//! Bringing a model to a later version of EnergyPlus.

use std::collections::{BTreeMap, BTreeSet};

use bem_document::{Document, Format, ObjectType, Version};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::{release, with};
use super::{LIST_BYTES, installed_version, version_argument};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::short_jobs::transition;
use crate::staging::{Preference, migrate};
use crate::tools::{Effect, Group, Tool, given, merged};
use crate::words::{clipped, fitting, rounded};
use crate::workspace::{Access, Loaded, unreadable};

/// What only the report's resource gives of a step.
const OUTPUT_KEYS: [&str; 3] = ["stdout", "stderr", "audit_text"];
const OUTPUT_CHARS: usize = 20_000;

/// Migrate an IDF or epJSON to a later EnergyPlus version, one version at a time, as one change
/// that can be undone. An object with no safe rule stops it by name. Save the model afterwards.
///
/// In short: Migrate an IDF or epJSON to a later EnergyPlus version.
///
/// Topics: upgrade, update old file, transition, newer release, latest, bring up to date, legacy,
/// outdated.
#[derive(Deserialize, JsonSchema)]
pub struct MigrateModel {
    /// Up to 26.2.0. Without it, the installed engine's version.
    ///
    /// In short: Else the engine's.
    target_version: Option<String>,
    /// Picks one of the workers' EnergyPlus installations, for its version and its Transition
    /// programs.
    ///
    /// In short: Selects an engine.
    energyplus_dir: Option<String>,
    /// Has no effect: the resource idfkit://migration/report keeps each step's output.
    ///
    /// In short: No effect.
    #[serde(default, rename = "keep_work_dir")]
    _keep_work_dir: bool,
    /// Use the built-in rules even if a worker has the Transition programs. They keep comments.
    ///
    /// In short: Not by Transition programs.
    #[serde(default)]
    native: bool,
}

crate::register_tool!(MigrateModel);

impl Tool for MigrateModel {
    const NAME: &str = "migrate_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Sets;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let (handle, folder) = (call.model_handle(Access::Write)?, given(self.energyplus_dir));
        let mut target = version_argument("target_version", self.target_version)?;
        if folder.is_some() {
            let chosen = Preference { folder: folder.clone(), version: None }
                .among(call.app.fleet.engines().await?)?;
            target = target.or(Version::parse(&chosen[0].version));
        }
        let to = match target {
            Some(target) => target,
            None => installed_version(call).await,
        };
        let copy = call.with_model(handle.clone(), |model, _| {
            Ok((model.document().clone(), model.version(), model.revision()))
        });
        let (old, from, revision) = copy.await?;
        if old.format() == Format::Osm {
            refuse!(
                "An OSM needs no migration: it was brought to the SDK's version when it was loaded."
            );
        }
        let official = match self.native || old.format() != Format::Idf || from >= to {
            true => None,
            false => {
                transition(
                    call,
                    old.to_bytes().map_err(unreadable("The model"))?,
                    from,
                    to,
                    folder.as_deref(),
                )
                .await?
            }
        };
        let made = call.blocking(move |call| {
            let (new, steps, notes) = match official {
                Some(official) => {
                    let idf = match official.idf {
                        Ok(idf) => idf,
                        Err(why) => refuse!(
                            "{why} The model is unchanged. native=true uses the built-in rules."
                        ),
                    };
                    let steps = official.steps.into_iter().map(|step| {
                        let outputs = [step.stdout, step.stderr, step.audit]
                            .map(|text| text.chars().take(OUTPUT_CHARS).collect());
                        step_report(step.from, step.to, step.seconds, Some(step.binary), outputs)
                    });
                    (
                        Loaded::parse(call, "The migrated model", idf, Format::Idf, to)?,
                        steps.collect(),
                        Vec::new(),
                    )
                }
                None => natively(call, old.clone(), from, to)?,
            };
            let summary = match from == to {
                true => format!("The model is of EnergyPlus {to} already"),
                false => format!("Migrated from EnergyPlus {from} to {to}"),
            };
            let report = json!({
                "success": true,
                "source_version": release(from),
                "target_version": release(to),
                "requested_target": release(to),
                "steps": steps,
                "diff": structural_changes(&old, &new.document),
                "summary": summary,
            });
            Ok((new, summary, with("notes", notes, report)))
        });
        let (new, summary, mut report) = made.await?;
        call.with_model(handle, move |model, call| {
            if from != to {
                model.replace(call, revision, new, summary, report.clone())?;
            }
            let steps = report["steps"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .filter_map(Value::as_object_mut);
            steps.for_each(|step| step.retain(|key, _| !OUTPUT_KEYS.contains(&key.as_str())));
            shorten(&mut report["diff"]);
            Ok(merged(report, model.stamp()))
        })
        .await
    }
}

fn natively(
    call: &Call,
    mut document: Document,
    from: Version,
    to: Version,
) -> Result<(Loaded, Vec<Value>, Vec<String>)> {
    let steps = migrate(call, &mut document, from, to)?;
    let reports = steps.iter().map(|step| {
        let report = step_report(
            step.from,
            step.to,
            step.seconds,
            None,
            [String::new(), String::new(), step.notes.join("\n")],
        );
        merged(report, json!({ "objects_changed": step.objects_changed }))
    });
    let notes = steps.iter().flat_map(|step| &step.notes).map(|note| clipped(note, 400));
    Ok((Loaded::of(call, &document, to)?, reports.collect(), notes.collect()))
}

fn step_report(
    from: Version,
    to: Version,
    seconds: f64,
    binary: Option<String>,
    outputs: [String; 3],
) -> Value {
    let step = json!({
        "from_version": release(from),
        "to_version": release(to),
        "success": true,
        "runtime_seconds": rounded(seconds, 4),
        "binary": binary,
    });
    merged(step, OUTPUT_KEYS.into_iter().zip(outputs).collect())
}

/// How the model's types, and their fields, differ.
fn structural_changes(old: &Document, new: &Document) -> Value {
    let only_in = |one: &Document, other: &Document| -> Vec<String> {
        one.types()
            .filter(|(name, _)| other.count(name) == 0)
            .map(|(name, _)| name.into())
            .collect()
    };
    let deltas = old
        .types()
        .chain(new.types())
        .map(|(name, _)| (name, new.count(name) as i64 - old.count(name) as i64));
    let keys = |known: &ObjectType| {
        known
            .fields
            .iter()
            .chain(&known.group)
            .map(|field| field.key.clone())
            .collect::<BTreeSet<_>>()
    };
    let field_changes =
        new.types().filter(|(name, _)| old.count(name) > 0).filter_map(|(name, _)| {
            let (before, after) = (keys(old.schema().get(name)?), keys(new.schema().get(name)?));
            (before != after)
                .then(|| (name, json!({ "added": &after - &before, "removed": &before - &after })))
        });
    json!({
        "added_object_types": only_in(new, old),
        "removed_object_types": only_in(old, new),
        "object_count_delta": deltas.filter(|(_, delta)| *delta != 0).collect::<BTreeMap<_, _>>(),
        "field_changes": field_changes.collect::<Value>(),
    })
}

/// Some types have gained hundreds of numbered fields. The report's resource has them all.
fn shorten(diff: &mut Value) {
    let Some(all) = diff["field_changes"].as_object().map(|types| types.iter().collect::<Vec<_>>())
    else {
        return;
    };
    let small: Vec<_> =
        all.iter().filter(|(_, change)| change.to_string().len() < LIST_BYTES / 8).collect();
    let kept: Value = fitting(&small, LIST_BYTES / 2)
        .iter()
        .map(|(name, change)| (name.as_str(), (*change).clone()))
        .collect();
    let left_out = all.len() - kept.as_object().map_or(0, |kept| kept.len());
    diff["field_changes"] = kept;
    if left_out > 0 {
        diff["field_changes_left_out"] = left_out.into();
    }
}
