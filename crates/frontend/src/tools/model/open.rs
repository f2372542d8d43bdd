//! Opening and closing models.

use bem_document::Format;
use bem_edits::building::overview::UNNAMED_BUILDING;
use bem_engines::{SDK, SDK_VERSION};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::{release, summary, with, zone_count};
use super::{installed_version, version_argument};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::{Effect, Group, Tool, either, given, merged, number, page, page_size};
use crate::words::{file_name, shown, timestamp};
use crate::workspace::{Access, Journal, Loaded, Model, Reading, schema};

/// Makes a file's model the current one.
pub(super) async fn load(
    call: &Call,
    path: &str,
    reading: Reading,
    describe: impl FnOnce(&Model) -> Value + Send + 'static,
) -> Result<Value> {
    let loaded = Loaded::read(call, path, reading).await?;
    make_current(call, loaded, format!("Loaded {}", file_name(path.as_ref())), describe).await
}

/// The reply has the model's notes, and says so if the one before it has unsaved edits.
pub(in crate::tools) async fn make_current(
    call: &Call,
    mut loaded: Loaded,
    summary: String,
    describe: impl FnOnce(&Model) -> Value + Send + 'static,
) -> Result<Value> {
    let mut notes = std::mem::take(&mut loaded.notes);
    let shelf = &call.user.models;
    let is_unsaved =
        |handle: &String| shelf.journal(handle).is_ok_and(|journal| journal.has_unsaved_edits());
    if let Some(previous) = call.workspace.current(shelf).filter(is_unsaved) {
        notes.push(format!(
            "The model before it is kept, and open_model brings it back: {}.",
            shelf.describe(&previous)
        ));
    }
    Ok(with("notes", notes, call.adopt(loaded, summary, describe).await?))
}

/// Open an IDF, epJSON or OSM as the current model, and count its objects. Edits leave the file as
/// it is until save_model.
///
/// In short: Open an IDF, epJSON or OSM as the current model.
///
/// Topics: read in, pull up, bring in, work on an EnergyPlus input file, open file, osm, idf, have
/// a look at, pick up.
#[derive(Deserialize, JsonSchema)]
pub struct LoadModel {
    /// Or a bare name.
    file_path: Option<String>,
    /// Or an upload.
    upload_name: Option<String>,
    /// Read it by this EnergyPlus version's schema, whatever it states. This does not migrate it.
    ///
    /// In short: Of the schema to read it by.
    version: Option<String>,
}

crate::register_tool!(LoadModel);

impl Tool for LoadModel {
    const NAME: &str = "load_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        let path = match (given(self.file_path), given(self.upload_name)) {
            (Some(path), None) => path,
            (None, Some(upload)) => shown(&call.user.uploads.find(&upload)?),
            _ => refuse!("Give exactly one of file_path and upload_name. list_files finds models."),
        };
        let reading = Reading {
            as_version: version_argument("version", self.version)?,
            ..Reading::default()
        };
        load(call, &path, reading, summary).await
    }
}

/// Open an OpenStudio model as the current model.
///
/// One of an older version is upgraded in memory. Edits leave the file as it is until
/// save_osm_model.
///
/// Topics: osm file, read in, pull up, work on.
#[derive(Deserialize, JsonSchema)]
pub struct LoadOsmModel {
    /// Or a bare name.
    osm_path: Option<String>,
    /// Or osm_path.
    file_path: Option<String>,
    /// false refuses a model of an older version.
    version_translate: Option<bool>,
    /// Or version_translate.
    translate_version: Option<bool>,
}

crate::register_tool!(LoadOsmModel);

impl Tool for LoadOsmModel {
    const NAME: &str = "load_osm_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        let Some(path) = either(["osm_path", "file_path"], [self.osm_path, self.file_path])? else {
            refuse!("osm_path is required: an .osm file. list_files finds them.");
        };
        if Format::of(path.as_ref()).is_some_and(|format| format != Format::Osm) {
            refuse!("osm_path must be an .osm file. load_model opens an IDF or an epJSON.");
        }
        let upgrades_osm = ![self.version_translate, self.translate_version].contains(&Some(false));
        load(call, &path, Reading { upgrades_osm, ..Reading::default() }, |model| {
            let document = model.document();
            json!({
                "osm_path": model.path().map(shown),
                "building_name": document.first("OS:Building").and_then(|building| building.name()).unwrap_or(UNNAMED_BUILDING.into()),
                "spaces": document.count("OS:Space"),
                "thermal_zones": zone_count(document),
                "openstudio_version": SDK.version,
                "message": "The model was loaded successfully.",
            })
        })
        .await
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FormatName {
    Idf,
    Epjson,
    Osm,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Idf => Self::Idf,
            FormatName::Epjson => Self::EpJson,
            FormatName::Osm => Self::Osm,
        }
    }
}

/// Start a model that has only the objects that every model needs, and make it the current one.
///
/// In short: Start an empty model as the current one.
///
/// Topics: blank, fresh IDF, from scratch, clean slate.
#[derive(Deserialize, JsonSchema)]
pub struct NewModel {
    /// The EnergyPlus version, from 8.9.0 to 26.2.0. Without it, the installed engine's.
    ///
    /// In short: Of EnergyPlus.
    version: Option<String>,
    /// Without it, idf.
    format: Option<FormatName>,
}

crate::register_tool!(NewModel);

impl Tool for NewModel {
    const NAME: &str = "new_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let format = self.format.map_or(Format::Idf, Into::into);
        let version = match (version_argument("version", self.version)?, format) {
            (None | Some(SDK_VERSION), Format::Osm) => SDK_VERSION,
            (Some(_), Format::Osm) => {
                refuse!("A new OSM is of OpenStudio {SDK_VERSION}. Leave out version.")
            }
            (Some(version), _) => version,
            (None, _) => installed_version(call).await,
        };
        let loaded = call.blocking(move |call| {
            Loaded::of(
                call,
                &bem_building::new_model(
                    format,
                    schema(call, format, version)?,
                    &release(version),
                )?,
                version,
            )
        });
        let reply = json!({ "status": "created", "version": release(version), "format": format.extension() });
        call.adopt(loaded.await?, format!("Made a new {format}"), |_| reply).await
    }
}

/// What a journal tells of its model.
fn standing(journal: &Journal) -> Value {
    let (contents, _) = journal.recipe(journal.latest());
    json!({
        "revision": journal.latest(),
        "file_path": journal.path().map(shown),
        "format": contents.format.extension(),
        "version": release(contents.version),
        "unsaved_edits": journal.has_unsaved_edits(),
        "changed_at": timestamp(journal.revisions[journal.latest()].entry.at),
    })
}

/// List your models, the latest first, with their handles, files and whether they have unsaved
/// edits. They outlast connections and restarts.
///
/// In short: List your open models, with their handles.
///
/// Topics: which models have I got, worked on.
#[derive(Deserialize, JsonSchema)]
pub struct ListModels {
    #[serde(default)]
    unsaved_only: bool,
    /// 0 for all.
    #[serde(default = "number::<20>")]
    max_results: usize,
}

crate::register_tool!(ListModels);

impl Tool for ListModels {
    const NAME: &str = "list_models";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let shelf = &call.user.models;
            let mut handles = shelf.handles();
            if self.unsaved_only {
                handles.retain(|handle| {
                    shelf.journal(handle).is_ok_and(|journal| journal.has_unsaved_edits())
                });
            }
            let listed = handles.iter().take(page_size(self.max_results)).map(|handle| {
                let about = shelf.journal(handle).map(|journal| standing(&journal));
                merged(
                    json!({ "model": handle }),
                    about.unwrap_or_else(|error| json!({ "error": format!("{error:#}") })),
                )
            });
            Ok(merged(
                page("models", listed.collect(), handles.len()),
                json!({ "current": call.workspace.current(shelf) }),
            ))
        })
        .await
    }
}

/// Make one of your models the current one again, with its unsaved edits and its history. Without a
/// handle, the last one that you used.
///
/// In short: Make one of your models current again, with its unsaved edits.
///
/// Topics: switch back, go back to the other model, resume, pick up where we left off, reopen,
/// continue.
#[derive(Deserialize, JsonSchema)]
pub struct OpenModel {}

crate::register_tool!(OpenModel);

impl Tool for OpenModel {
    const NAME: &str = "open_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Sets;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let model = call.model.clone().or_else(|| call.user.models.handles().into_iter().next());
        let call = call.about(model);
        call.on_model(Access::Read, |model, call| {
            call.workspace.make_current(&call.user.models, &model.handle)?;
            Ok(merged(standing(model.journal()), summary(model)))
        })
        .await
    }
}

/// Say whether a model is loaded, and give its handle, file, revision and whether it has unsaved
/// edits.
///
/// In short: Say which model is loaded, and whether it has unsaved edits.
///
/// Topics: what file are we working on, is anything open, active.
#[derive(Deserialize, JsonSchema)]
pub struct GetCurrentModelStatus {}

crate::register_tool!(GetCurrentModelStatus);

impl Tool for GetCurrentModelStatus {
    const NAME: &str = "get_current_model_status";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(|call| match call.model_handle(Access::Read) {
            Err(none) if call.model.is_none() => {
                Ok(json!({ "model_loaded": false, "file_path": null, "message": none.message }))
            }
            handle => {
                let (shelf, handle) = (&call.user.models, handle?);
                let message = format!("The model is {}.", shelf.describe(&handle));
                let loaded = json!({ "model_loaded": true, "model": handle, "message": message });
                Ok(merged(loaded, standing(&shelf.journal(&handle)?)))
            }
        })
        .await
    }
}

/// Close the current model, so that none is loaded.
///
/// Unless it is deleted, it keeps its unsaved edits and open_model brings it back. No file of yours
/// is touched.
///
/// Topics: start over, unload, forget, reset.
#[derive(Deserialize, JsonSchema)]
pub struct ClearSession {
    /// Also delete the server's copy, with its unsaved edits and its history.
    ///
    /// In short: Also its edits and history.
    #[serde(default)]
    delete: bool,
}

crate::register_tool!(ClearSession);

impl Tool for ClearSession {
    const NAME: &str = "clear_session";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let shelf = &call.user.models;
            let handle = match self.delete || call.model.is_some() {
                true => Some(call.model_handle(Access::Write)?),
                false => call.workspace.current(shelf),
            };
            call.workspace.close(shelf, handle.as_deref())?;
            if call.model.is_none() {
                call.workspace.set_last_run(shelf, None);
            }
            if let Some(handle) = &handle {
                call.app.models.release(&call.user.name, handle);
                if self.delete {
                    shelf.delete(handle)?;
                    shelf.sweep();
                }
            }
            Ok(json!({ "status": "cleared", "model": handle, "deleted": self.delete }))
        })
        .await
    }
}
