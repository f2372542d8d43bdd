//! Series as a file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use bem_jobs::BlobId;
use bem_results::{Export, FileFormat, Sql, TIME_CONVENTION};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::query::{Found, Query};
use super::series::remarks;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::roots::Confined;
use crate::runs::{Ended, layout};
use crate::tools::{Effect, Group, Tool, given};
use crate::words::shown;
use crate::workspace::saving::check_is_free;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Csv,
    Parquet,
}

/// Write all values of reported variables or meters to a CSV or Parquet file.
///
/// In short: Write a run's variables or meters to CSV or Parquet.
///
/// Topics: 8760, hourly data, spreadsheet, Excel, dump, time series file, hourly load to CSV.
#[derive(Deserialize, JsonSchema)]
pub struct ExportTimeseries {
    #[serde(flatten)]
    query: Query,
    /// Else the last.
    run_id: Option<String>,
    /// Ends in .csv or .parquet. Without it, a file in exports.
    ///
    /// In short: .csv or .parquet
    output_path: Option<String>,
    /// Without output_path.
    format: Option<Kind>,
    #[serde(default)]
    overwrite: bool,
}

crate::register_tool!(ExportTimeseries);

impl Tool for ExportTimeseries {
    const NAME: &str = "export_timeseries";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id.clone(), move |ended, sql, call| self.export(ended, sql, call))
            .await
    }
}

impl ExportTimeseries {
    fn export(&self, ended: &Ended, sql: &Sql, call: &Call) -> Result<Value> {
        let found = self.query.find(ended, sql)?;
        let (target, kind) = self.target(call, ended, &found)?;
        let (path, mut room) = (target.path(), call.user.uploads.reserve(0, 1)?);
        let unwritable =
            || format!("{} cannot be written; choose another output_path", path.display());
        let folder = path.parent().unwrap_or(path);
        let file = fs::create_dir_all(folder)
            .and_then(|()| layout::new_file_in(folder))
            .with_context(unwritable)?;
        let format = match kind {
            Kind::Parquet => FileFormat::Parquet,
            Kind::Csv if found.variables.len() == 1 => FileFormat::CsvOfOne,
            Kind::Csv => FileFormat::Csv,
        };
        let mut export = Export::new(file.as_file().try_clone()?, format, sql.environments()?)?;
        let (mut rows, mut bytes, mut notes) = (0, 0, BTreeSet::new());
        let mut count_bytes = || {
            let earlier = std::mem::replace(&mut bytes, file.as_file().metadata()?.len());
            room.grow(bytes.saturating_sub(earlier), 0)
        };
        let mut labels = [const { BTreeSet::new() }; 4];
        for variable in &found.variables {
            let reported = found.read(variable)?;
            notes.extend(remarks(&reported));
            let series = found.shape(reported)?;
            export.add(&series)?;
            count_bytes()?;
            rows += series.points.len();
            let own =
                [&*variable.name, &variable.key, &series.units, series.variable.frequency.name()];
            labels.iter_mut().zip(own).for_each(|(all, own)| _ = all.insert(own.to_owned()));
        }
        export.finish()?;
        count_bytes()?;
        if !self.overwrite && path.exists() {
            let new = blake3::Hasher::new().update_reader(file.reopen()?)?.finalize();
            if target.hash()? != BlobId::from(new) {
                check_is_free(&target)?;
            }
        }
        file.persist(path).with_context(unwritable)?;
        let [name, key, units, frequency] =
            labels.map(|mut all| all.pop_first().filter(|_| all.is_empty()).unwrap_or("*".into()));
        Ok(json!({
            "path": shown(path),
            "variable_name": name,
            "key_value": Some(key).filter(|key| !key.is_empty()),
            "units": units,
            "frequency": frequency,
            "rows": rows,
            "series_count": found.variables.len(),
            "size_bytes": bytes,
            "time_convention": TIME_CONVENTION,
            "notes": notes,
        }))
    }

    fn target(&self, call: &Call, ended: &Ended, found: &Found) -> Result<(Confined, Kind)> {
        let path = given(self.output_path.clone()).map(PathBuf::from).unwrap_or_else(|| {
            // The same question about the same run has the same name, and no other has.
            let asked = BlobId::of(format!("{} {:?}", ended.run.run_id, self.query).as_bytes());
            let name = found.variables[0].name.chars().take(60);
            let name: String = name
                .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' })
                .collect();
            let extension = if self.format == Some(Kind::Parquet) { "parquet" } else { "csv" };
            call.runs()
                .root()
                .join(format!("exports/timeseries_{name}_{:.10}.{extension}", asked.to_string()))
        });
        let target = call.roots()?.confine_for_writing(&path)?;
        match kind_of(&path) {
            Some(kind)
                if self.format.is_none_or(|asked| asked == kind) && !target.path().is_dir() =>
            {
                Ok((target, kind))
            }
            _ => refuse!(
                "output_path {} must be a file that ends in .csv or .parquet, as its format is.",
                shown(&path)
            ),
        }
    }
}

fn kind_of(path: &Path) -> Option<Kind> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some(Kind::Csv),
        "parquet" => Some(Kind::Parquet),
        _ => None,
    }
}
