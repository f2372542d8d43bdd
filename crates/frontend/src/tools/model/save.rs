//! Writing a model to a file.

use std::path::PathBuf;

use bem_document::Format;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::open::FormatName;
use super::replies::with;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::{Effect, Group, Tool, either, given};
use crate::words::shown;
use crate::workspace::saving::{self, Stranger};
use crate::workspace::{Access, Model};

/// The path that is given, or else the model's own.
fn path_for(model: &Model, given: Option<String>, argument: &str) -> Result<PathBuf> {
    match given.map(PathBuf::from).or(model.path().map(Into::into)) {
        Some(path) => Ok(path),
        None => refuse!("The model has no file yet, so {argument} is required."),
    }
}

/// Write the model to its file, or to a new one, which then is its file.
///
/// Only edited lines change. An IDF can also be written as epJSON, and the other way round; the
/// extension decides.
///
/// Topics: save as, keep my edits, changes, disk, convert to epJSON, json.
#[derive(Deserialize, JsonSchema)]
pub struct SaveModel {
    /// Under the run root or the working directory. Without it, the model's own file.
    ///
    /// In short: Else its own file.
    file_path: Option<String>,
    /// For a path with no extension, or for a copy beside the model's file.
    ///
    /// In short: Else by the extension.
    output_format: Option<FormatName>,
    /// Replace another file, or one that has changed since the model was loaded.
    #[serde(default)]
    overwrite: bool,
}

crate::register_tool!(SaveModel);

impl Tool for SaveModel {
    const NAME: &str = "save_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Write, move |model, call| {
            let (named, own) = (given(self.file_path), model.document().format());
            let (is_named, mut path) = (named.is_some(), path_for(model, named, "file_path")?);
            // Hosts send the peer's default of idf unasked, so it never overrules an extension.
            let format = match (self.output_format.map(Format::from), Format::of(&path)) {
                (None | Some(Format::Idf), Some(by_extension)) => by_extension,
                (asked, _) => asked.unwrap_or(own),
            };
            if (format == Format::Osm) != (own == Format::Osm) {
                let advice = if own == Format::Osm {
                    "Save it as .osm; convert_to_idf translates it"
                } else {
                    "Save it as .idf or .epJSON"
                };
                refuse!("An {own} cannot be saved as an {format}. {advice}.");
            }
            match Format::of(&path) {
                None if !path.is_dir() => _ = path.add_extension(format.extension()),
                Some(other) if other != format && !is_named => {
                    _ = path.set_extension(format.extension())
                }
                _ => {}
            }
            let target = saving::target(call, &path, format)?;
            let notes = model.save(
                call,
                &target,
                if self.overwrite { Stranger::Replace } else { Stranger::Refuse },
            )?;
            let format = format.extension().to_ascii_lowercase();
            Ok(with(
                "notes",
                notes,
                json!({ "status": "saved", "file_path": shown(target.path()), "format": format }),
            ))
        })
        .await
    }
}

/// Write the OpenStudio model to its file, or to a new one, which then is its file. Another file
/// that is in the way is kept, with ~ after its name.
///
/// In short: Write the OpenStudio model to its file or a new one.
///
/// Topics: save as, keep my edits, changes, disk, osm.
#[derive(Deserialize, JsonSchema)]
pub struct SaveOsmModel {
    /// Under the run root or the working directory. Without it, the model's own file.
    ///
    /// In short: Else its own file.
    osm_path: Option<String>,
    /// Or osm_path.
    file_path: Option<String>,
}

crate::register_tool!(SaveOsmModel);

impl Tool for SaveOsmModel {
    const NAME: &str = "save_osm_model";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let named = either(["osm_path", "file_path"], [self.osm_path, self.file_path])?;
        call.on_model(Access::Write, move |model, call| {
            if model.document().format() != Format::Osm {
                refuse!("The model is an {}, not an OSM. save_model saves it.", model.document().format());
            }
            let mut path = path_for(model, named, "osm_path")?;
            if Format::of(&path).is_none() && !path.is_dir() {
                path.add_extension(Format::Osm.extension());
            }
            let target = saving::target(call, &path, Format::Osm)?;
            let notes = model.save(call, &target, Stranger::SetAside)?;
            Ok(with("notes", notes, json!({ "osm_path": shown(target.path()), "message": "The model was saved successfully." })))
        })
        .await
    }
}
