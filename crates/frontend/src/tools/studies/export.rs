//! A study's table, its series or a variant's model, as files.

use std::path::PathBuf;

use bem_study::export::{self, Format};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::studies::{Study, write_model};
use crate::tools::table_file::{self, Draft, Kind};
use crate::tools::{Effect, Group, Tool, given};
use crate::words::shown;
use crate::workspace::saving::check_is_free;

/// Those whose savings a table has, besides its first metric's.
const SAVED: [&str; 3] = ["energy_cost", "carbon_kg", "peak_electricity_kW"];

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
            let extension = table_file::extension(self.format);
            let what = if self.series { "_series" } else { "" };
            call.runs().root().join(format!("exports/study_{id}{what}.{extension}"))
        });
        let (target, kind) = table_file::target(call, &path, self.format)?;
        let format = if kind == Kind::Csv { Format::Csv } else { Format::Parquet };
        // The usual place is the study's own, and is brought up to date.
        if given.is_some() && !self.overwrite {
            check_is_free(&target)?;
        }
        let mut draft = Draft::new(call, &target)?;
        let file = draft.open()?;
        let rows = if self.series {
            let is_wanted = |number: &u32| self.variant.is_none_or(|only| only == *number);
            let numbers = table.rows.iter().filter(|it| it.series.is_some());
            let each = numbers.map(|row| row.variant.number).filter(is_wanted).map(|number| {
                draft.count_bytes().map_err(|failure| std::io::Error::other(failure.message))?;
                Ok((number, studies.series(id, number)?))
            });
            export::series(file, format, each)?
        } else {
            let metrics = table.metrics().into_iter().enumerate();
            let saved = metrics.filter(|(at, metric)| *at == 0 || SAVED.contains(&metric.name));
            let saved: Vec<_> = saved.map(|(_, metric)| metric).collect();
            export::table(file, format, &table, &saved)?
        };
        let bytes = draft.keep()?;
        Ok(json!({
            "study_id": id, "status": study.status, "path": shown(target.path()), "rows": rows,
            "size_bytes": bytes, "runs_left": study.left(),
        }))
    }
}
