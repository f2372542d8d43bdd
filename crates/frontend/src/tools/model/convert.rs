//! From an OSM to an IDF, by the SDK's translator.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bem_document::{Document, Format};
use bem_engines::{DEFAULT_ENERGYPLUS, SDK};
use bem_simulation::file_references;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::open::load;
use super::replies::{summary, with};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::roots::Confined;
use crate::short_jobs::translate_osm;
use crate::staging::{Contents, plain_name, stage_for_translation};
use crate::tools::{Effect, Group, Tool, given, merged, yes};
use crate::words::{clipped, shown};
use crate::workspace::{Access, ModelFile, Reading, saving, schema, unreadable};

const MESSAGES_SHOWN: usize = 5;

/// Writes the IDF, with the files that it names in a folder beside it, and says how it went.
async fn translate(
    call: &Call,
    file: ModelFile,
    target: Confined,
    overwrite: bool,
) -> Result<Value> {
    let check =
        move |target: &Confined| if overwrite { Ok(()) } else { saving::check_is_free(target) };
    check(&target)?;
    let staging = call.blocking(|call| {
        let (osm, companions) = stage_for_translation(call, file)?;
        let read = companions.into_iter().map(|file| Ok((file.name, file.contents.into_bytes()?)));
        Ok((osm, read.collect::<Result<BTreeMap<_, _>>>()?))
    });
    let (osm, mut files) = staging.await?;
    let inputs = files.iter().map(|(name, bytes)| (name.clone(), Contents::Bytes(bytes.clone())));
    let translated = translate_osm(call, osm, inputs.collect(), None).await?;
    files.extend(translated.generated);
    call.blocking(move |call| {
        let (roots, invalid) = (call.roots()?, unreadable("The translated model"));
        let schema = schema(call, Format::Idf, DEFAULT_ENERGYPLUS.release())?;
        let mut idf = Document::parse(translated.idf, Format::Idf, schema).map_err(invalid)?;
        let (folder, mut written) =
            (plain_name(&target.path().with_extension("")), BTreeMap::new());
        for reference in file_references(&idf) {
            let Some(bytes) = files.get(&reference.path) else { continue };
            let name = format!("{folder}_files/{}", reference.file_name());
            reference.point_at(&mut idf, &name).map_err(invalid)?;
            written.insert(
                roots.confine_for_writing(&target.path().with_file_name(name))?,
                &bytes[..],
            );
        }
        let bytes =
            idf.convert(Format::of(target.path()).unwrap_or(Format::Idf)).map_err(invalid)?;
        written.insert(target.clone(), &bytes);
        written.keys().try_for_each(check)?;
        written.iter().try_for_each(|(path, bytes)| saving::write(call, path, bytes))?;
        let first = |messages: &[String]| {
            messages.iter().take(MESSAGES_SHOWN).map(|text| clipped(text, 300)).collect()
        };
        let reply = json!({
            "status": "converted",
            "output_path": shown(target.path()),
            "openstudio_version": SDK.version,
            "translator_warnings_count": translated.warnings.len(),
            "translator_errors_count": translated.errors.len(),
        });
        let reply = with("translator_warnings", first(&translated.warnings), reply);
        Ok(with("translator_errors", first(&translated.errors), reply))
    })
    .await
}

fn output(call: &Call, path: PathBuf) -> Result<Confined> {
    let format =
        Format::of(&path).filter(|format| *format == Format::EpJson).unwrap_or(Format::Idf);
    saving::target(call, &path, format)
}

/// Translate an OSM file to an IDF, and make that the current model.
///
/// Translator errors mean that parts of the model were left out.
///
/// Topics: forward translate, export OpenStudio to EnergyPlus.
#[derive(Deserialize, JsonSchema)]
pub struct ConvertOsmToIdf {
    osm_path: String,
    /// The .idf or .epJSON file to write, under the run root or the working directory.
    ///
    /// In short: .idf or .epJSON
    output_path: String,
    /// Has no effect: an OSM that is newer than the SDK is always refused, as its fields could be
    /// misread.
    ///
    /// In short: No effect.
    #[serde(default = "yes")]
    allow_newer_versions: bool,
    #[serde(default)]
    overwrite: bool,
}

crate::register_tool!(ConvertOsmToIdf);

impl Tool for ConvertOsmToIdf {
    const NAME: &str = "convert_osm_to_idf";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        let file = call.blocking(move |call| ModelFile::find(call, &self.osm_path)).await?;
        if file.format != Format::Osm {
            refuse!("osm_path must be an .osm file. load_model opens an IDF or an epJSON.");
        }
        let asked = json!({ "osm_path": shown(file.source.path()), "allow_newer_versions": self.allow_newer_versions });
        let target = output(call, self.output_path.into())?;
        let translated = translate(call, file, target.clone(), self.overwrite).await?;
        let loaded = load(call, &shown(target.path()), Reading::default(), summary).await?;
        Ok(merged(merged(translated, asked), loaded))
    }
}

/// Write the model, with its unsaved edits, as an IDF.
///
/// An OSM is translated. The current model stays the same.
///
/// Topics: forward translate, export OpenStudio to plain EnergyPlus.
#[derive(Deserialize, JsonSchema)]
pub struct ConvertToIdf {
    /// Else beside the model.
    output_path: Option<String>,
    #[serde(default)]
    overwrite: bool,
}

crate::register_tool!(ConvertToIdf);

impl Tool for ConvertToIdf {
    const NAME: &str = "convert_to_idf";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let begun = call.with_model(call.model_handle(Access::Write)?, move |model, call| {
            if model.document().format() == Format::Idf {
                refuse!("The model is an IDF already. save_model writes it.");
            }
            let file = model.as_file(call)?;
            let beside = || file.source.path().with_extension(Format::Idf.extension());
            let target = saving::target(call, &given(self.output_path).map_or_else(beside, Into::into), Format::Idf)?;
            let reply = json!({ "file_path": shown(target.path()), "message": "The IDF was written successfully." });
            let reply = merged(reply, model.stamp());
            if file.format == Format::Osm {
                return Ok((reply, Some((file, target))));
            }
            let stranger = if self.overwrite { saving::Stranger::Replace } else { saving::Stranger::Refuse };
            Ok((with("notes", model.save(call, &target, stranger)?, reply), None))
        });
        match begun.await? {
            (reply, Some((file, target))) => {
                Ok(merged(translate(call, file, target, self.overwrite).await?, reply))
            }
            (reply, None) => Ok(reply),
        }
    }
}
