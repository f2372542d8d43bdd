//! A study's table, its series or a variant's model, as files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use bem_study::export::{self, Format};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::layout;
use crate::studies::{Study, write_model};
use crate::tools::{Effect, Group, Tool, given};
use crate::words::shown;
use crate::workspace::saving::check_is_free;

/// Those whose savings a table has, besides its first metric's.
const SAVED: [&str; 3] = ["energy_cost", "carbon_kg", "peak_electricity_kW"];

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Csv,
    Parquet,
}

/// Write a study's table to CSV or Parquet, or one variant's model to a folder.
///
/// The table has every input and metric of the variants that have ended.
///
/// Topics: download parametric results, spreadsheet, Excel, save the best or winning variant, CSV
/// table of all variants.
#[derive(Deserialize, JsonSchema)]
pub struct ExportStudy {
    study_id: String,
    /// Write this variant's model, with its weather and other files.
    ///
    /// In short: Write its model.
    variant: Option<u32>,
    /// Write the series of the study's meters in place of its table.
    ///
    /// In short: Write the meters' series.
    #[serde(default)]
    series: bool,
    /// A .csv or .parquet file, or a new folder for a model. Without it, one in exports.
    ///
    /// In short: A file, or a new folder for a model.
    output_path: Option<String>,
    format: Option<Kind>,
    #[serde(default)]
    overwrite: bool,
}

crate::register_tool!(ExportStudy);

impl Tool for ExportStudy {
    const NAME: &str = "export_study";
    const GROUP: Group = Group::Studies;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        let study = call.user.studies.get(call.user.studies.id(&self.study_id)?).await?;
        let path = given(self.output_path.clone()).map(PathBuf::from);
        let Some(variant) = self.variant.filter(|_| !self.series) else {
            return call.blocking(move |call| self.write_rows(call, &study, path)).await;
        };
        let written = write_model(call, &study, variant, path.as_deref()).await?;
        Ok(json!({
            "study_id": study.study_id, "variant": variant, "label": written.label,
            "model_path": written.model_path, "epw_path": written.epw_path,
        }))
    }
}

impl ExportStudy {
    fn write_rows(&self, call: &Call, study: &Study, given: Option<PathBuf>) -> Result<Value> {
        let (studies, id) = (&call.user.studies, study.study_id);
        let table = studies.table(study)?;
        if self.series && table.plan.kit.measuring.meters.is_empty() {
            refuse!("The study kept no series. Give run_study the meters to keep.");
        }
        let path = given.clone().unwrap_or_else(|| {
            let extension = if self.format == Some(Kind::Parquet) { "parquet" } else { "csv" };
            let what = if self.series { "_series" } else { "" };
            call.runs().root().join(format!("exports/study_{id}{what}.{extension}"))
        });
        let target = call.roots()?.confine_for_writing(&path)?;
        let format = match kind_of(&path).filter(|it| self.format.is_none_or(|asked| asked == *it))
        {
            Some(Kind::Csv) if !target.path().is_dir() => Format::Csv,
            Some(Kind::Parquet) if !target.path().is_dir() => Format::Parquet,
            _ => refuse!(
                "output_path {} must be a file that ends in .csv or .parquet, as its format is.",
                shown(&path)
            ),
        };
        // The usual place is the study's own, and is brought up to date.
        if given.is_some() && !self.overwrite {
            check_is_free(&target)?;
        }
        let (path, mut room) = (target.path(), call.user.uploads.reserve(0, 1)?);
        let unwritable =
            || format!("{} cannot be written; choose another output_path", shown(path));
        let folder = path.parent().unwrap_or(path);
        let file = fs::create_dir_all(folder)
            .and_then(|()| layout::new_file_in(folder))
            .with_context(unwritable)?;
        let mut counted = 0;
        let mut count_bytes = || {
            let earlier = std::mem::replace(&mut counted, file.as_file().metadata()?.len());
            room.grow(counted.saturating_sub(earlier), 0)
        };
        let rows = if self.series {
            let is_wanted = |number: &u32| self.variant.is_none_or(|only| only == *number);
            let numbers = table.rows.iter().filter(|it| it.series.is_some());
            let each = numbers.map(|row| row.variant.number).filter(is_wanted).map(|number| {
                count_bytes().map_err(|failure| std::io::Error::other(failure.message))?;
                Ok((number, studies.series(id, number)?))
            });
            export::series(file.as_file().try_clone()?, format, each)?
        } else {
            let metrics = table.metrics().into_iter().enumerate();
            let saved = metrics.filter(|(at, metric)| *at == 0 || SAVED.contains(&metric.name));
            let saved: Vec<_> = saved.map(|(_, metric)| metric).collect();
            export::table(file.as_file().try_clone()?, format, &table, &saved)?
        };
        count_bytes()?;
        file.persist(path).with_context(unwritable)?;
        Ok(json!({
            "study_id": id, "status": study.status, "path": shown(path), "rows": rows,
            "size_bytes": counted, "runs_left": study.left(),
        }))
    }
}

fn kind_of(path: &Path) -> Option<Kind> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some(Kind::Csv),
        "parquet" => Some(Kind::Parquet),
        _ => None,
    }
}
