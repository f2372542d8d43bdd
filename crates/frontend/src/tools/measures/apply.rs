//! One measure on the current model, as one revision; or on a run's results.

use std::fs;
use std::path::{Component, Path, PathBuf};

use bem_document::{Document, Format};
use bem_engines::DEFAULT_ENERGYPLUS;
use bem_jobs::JobId;
use bem_jobs::spec::SdkRequest;
use bem_simulation::{FILE_FIELDS, dangling_references};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{sdk_reads, with_inputs};
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::measures::{Bundle, Measure, MeasureType, Parts, built_in, reply};
use crate::runs::layout;
use crate::short_jobs::Ended;
use crate::staging::stated_version;
use crate::tools::model::history::Listing;
use crate::tools::{Effect, Group, Tool, edits, given};
use crate::words::{clipped, file_name, fitting, merged, shown};
use crate::workspace::{Access, Loaded, Model, unreadable};

const CHANGES_SHOWN: usize = 8;
/// What each kind of message may take of the reply.
const MESSAGES_BYTES: usize = 1200;

/// Apply a built-in measure, or run a Ruby or Python one in the sandbox.
///
/// A model measure changes the current OSM and an EnergyPlus measure the current IDF, as one change
/// that undo_change takes back; the reply says what changed. If the measure fails, the model is
/// untouched. A reporting measure needs a run_id.
///
/// Topics: run script, BCL, retrofit, ECM, upgrade.
#[derive(Deserialize, JsonSchema)]
pub struct ApplyMeasure {
    /// The measure's folder, or its name: your own, or from list_common_measures.
    ///
    /// In short: A folder or a name.
    measure_dir: String,
    /// Values by name, as list_measure_arguments gives them. Those left out take their defaults.
    ///
    /// In short: Values by name.
    arguments: Option<Map<String, Value>>,
    /// For a reporting measure.
    run_id: Option<String>,
}

#[derive(Deserialize)]
struct Applied {
    result: String,
    initial_condition: Option<String>,
    final_condition: Option<String>,
    info: Vec<String>,
    warnings: Vec<String>,
    errors: Vec<String>,
    values: Map<String, Value>,
}

crate::register_tool!(ApplyMeasure);

impl Tool for ApplyMeasure {
    const NAME: &str = "apply_measure";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Adds;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        if let Some(entry) = built_in(call, &self.measure_dir).await? {
            if given(self.run_id).is_some() {
                refuse!("{} changes a model, and reads no run. Leave run_id out.", entry.name);
            }
            let edit = bem_edits::find(entry.name).expect("every retrofit is an edit");
            return edits::run(call, edit, self.arguments.unwrap_or_default()).await;
        }
        let measure = Measure::open(call, &self.measure_dir, Parts::ToRun).await?;
        let (folder, run_id) = (measure.folder.clone(), given(self.run_id));
        let (model, file) = match (&run_id, measure.stated_type()) {
            (Some(_), _) => (None, None),
            (None, Some(MeasureType::Reporting)) => refuse!(
                "This ReportingMeasure reads a simulation's results. Give the run_id of a finished run."
            ),
            (None, _) => {
                let (model, file) =
                    call.with_model(call.model_handle(Access::Write)?, take_out).await?;
                (Some(model), Some(file))
            }
        };
        let arguments = self.arguments.unwrap_or_default();
        let spelt = |value: &Value| {
            clipped(&value.as_str().map_or_else(|| value.to_string(), Into::into), 300)
        };
        let applied: Value = arguments.iter().map(|(name, value)| (name, spelt(value))).collect();
        let summary =
            clipped(&format!("Applied the measure {} with {applied}", file_name(&folder)), 300);
        let kept_in = call.runs().root().join(format!(
            "{}{}",
            layout::MEASURE,
            &JobId::new().to_string()[20..]
        ));

        let bundle =
            with_inputs(call, |call| Bundle::of(call, measure, arguments), file, run_id).await?;
        let parameters = json!({ "kept_in": kept_in, "file_fields": FILE_FIELDS });
        let mut ended = bundle.send(call, SdkRequest::ApplyMeasure, parameters).await?;
        let untouched = |failure: Failure| match model {
            Some(_) => Failure { message: format!("{failure} The model is unchanged."), ..failure },
            None => failure,
        };
        let result: Applied = reply(&mut ended).map_err(untouched)?;
        let about = json!({ "measure_dir": folder, "arguments_applied": applied, "runner_messages": result.messages() });
        if result.result == "Fail" {
            let cause = clipped(&result.errors.join(" "), 2500);
            let failure = untouched(Failure::new(format!(
                "The measure failed: {}.",
                cause.trim_end_matches('.')
            )));
            return Err(failure.with(merged(about, json!({ "log_tail": ended.log_tail }))));
        }

        let new = ended.files.remove("result.osm").or(ended.files.remove("result.idf"));
        let Some((handle, revision)) = model.clone() else {
            return Ok(merged(
                about,
                call.blocking(move |call| keep_files(call, ended, &kept_in)).await?,
            ));
        };
        let change = move |model: &mut Model, call: &Call| {
            let loaded = new.map(|bytes| read_back(call, model, bytes)).transpose()?;
            let listing = Listing::Sample { most: CHANGES_SHOWN };
            let changes = listing.compare(
                model.document(),
                loaded.as_ref().map_or(model.document(), |new| &new.document),
            );
            // First, as the model may name some of them.
            let files = keep_files(call, ended, &kept_in)?;
            if let Some(loaded) = loaded.filter(|_| changes["identical"] == false) {
                model.replace(call, revision, loaded, summary, Value::Null)?;
            }
            Ok(merged(merged(files, json!({ "changes": changes })), model.stamp()))
        };
        Ok(merged(about, call.with_model(handle, change).await.map_err(untouched)?))
    }
}

/// Its handle and revision, and its file.
fn take_out(
    model: &mut Model,
    call: &Call,
) -> Result<((String, usize), crate::workspace::ModelFile)> {
    if !sdk_reads(model.document().format(), model.version()) {
        refuse!(
            "The model is of EnergyPlus {}, and measures need {}. migrate_model brings an older one to that.",
            model.version(),
            DEFAULT_ENERGYPLUS.release()
        );
    }
    Ok(((model.handle.clone(), model.revision()), model.as_file(call)?))
}

/// What the measure wrote, in the model's own format, if it is a whole model.
fn read_back(call: &Call, model: &Model, bytes: Vec<u8>) -> Result<Loaded> {
    const SUBJECT: &str = "The measure wrote a corrupt model. It";
    let (own, version) = (model.document().format(), model.version());
    let written = if own == Format::Osm { own } else { Format::Idf };
    if stated_version(SUBJECT, &bytes, written)? != Some(version) {
        refuse!("{SUBJECT} does not state the version {version}.");
    }
    let loaded = Loaded::parse(call, SUBJECT, bytes, written, version)?;
    let unknown = |document: &Document| {
        document.objects().filter(|object| object.object_type().is_none()).count()
    };
    if unknown(&loaded.document) > unknown(model.document()) {
        refuse!("{SUBJECT} has objects of no known type, as a semicolon in a value would make.");
    }
    if own == Format::Osm {
        let dangling = dangling_references(&loaded.document);
        if dangling.len() > dangling_references(model.document()).len() {
            refuse!(
                "{SUBJECT} has objects, such as {}, that refer to objects which are not there.",
                clipped(&dangling[0].to_string(), 120)
            );
        }
    }
    if own == written {
        return Ok(loaded);
    }
    Loaded::parse(
        call,
        SUBJECT,
        loaded.document.convert(own).map_err(unreadable(SUBJECT))?,
        own,
        version,
    )
}

/// Writes the log and what the measure left. Its reports and exports go in `reports/`.
fn keep_files(call: &Call, ended: Ended, folder: &Path) -> Result<Value> {
    call.user.make_home()?;
    let bytes = ended.files.values().map(|file| file.len() as u64).sum();
    let _room = call.user.uploads.reserve(bytes, ended.files.len() + 2)?;
    fs::create_dir(folder)?;
    let mut paths = Vec::new();
    for (name, contents) in ended.files {
        let in_step = name.strip_prefix("000_").and_then(|rest| rest.split_once('/'));
        let name: PathBuf =
            in_step.map_or(name.clone(), |(_, own)| format!("{}/{own}", layout::REPORTS)).into();
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            refuse!("A worker named a file {name:?}.");
        }
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, contents)?;
        paths.push(shown(&path));
    }
    // Last, as clean-up takes a folder that has its log for a whole one.
    fs::write(folder.join(layout::LOG), ended.log_tail)?;
    Ok(json!({ "run_dir": folder, "files": fitting(&paths, MESSAGES_BYTES) }))
}

impl Applied {
    fn messages(&self) -> Value {
        let mut messages = json!({ "result": self.result });
        for (key, condition) in [
            ("initial_condition", &self.initial_condition),
            ("final_condition", &self.final_condition),
        ] {
            if let Some(condition) = condition {
                messages[key] = clipped(condition, 600).into();
            }
        }
        for (key, all) in
            [("info", &self.info), ("warnings", &self.warnings), ("errors", &self.errors)]
        {
            let all: Vec<_> = all.iter().map(|message| clipped(message, 600)).collect();
            let shown = fitting(&all, MESSAGES_BYTES);
            if !shown.is_empty() {
                messages[key] = shown.into();
            }
            if shown.len() < all.len() {
                messages["truncated"] = true.into();
            }
        }
        let values: Vec<_> =
            self.values.iter().filter(|(_, value)| value.to_string().len() <= 600).collect();
        if !values.is_empty() {
            messages["values"] = fitting(&values, MESSAGES_BYTES)
                .iter()
                .map(|&(name, value)| (name, value.clone()))
                .collect();
        }
        messages
    }
}
