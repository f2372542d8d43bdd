//! Series as a file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bem_jobs::BlobId;
use bem_results::{Export, FileFormat, Sql, TIME_CONVENTION};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::query::{Found, Query};
use super::series::remarks;
use crate::call::Call;
use crate::failure::Result;
use crate::roots::Confined;
use crate::runs::Ended;
use crate::tools::table_file::{self, Draft, Kind};
use crate::tools::{Effect, Group, Tool, given};
use crate::words::shown;
use crate::workspace::saving::check_is_free;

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
        let mut draft = Draft::new(call, &target)?;
        let format = match kind {
            Kind::Parquet => FileFormat::Parquet,
            Kind::Csv if found.variables.len() == 1 => FileFormat::CsvOfOne,
            Kind::Csv => FileFormat::Csv,
        };
        let mut export = Export::new(draft.open()?, format, sql.environments()?)?;
        let (mut rows, mut notes) = (0, BTreeSet::new());
        let mut labels = [const { BTreeSet::new() }; 4];
        for variable in &found.variables {
            let reported = found.read(variable)?;
            notes.extend(remarks(&reported));
            let series = found.shape(reported)?;
            export.add(&series)?;
            draft.count_bytes()?;
            rows += series.points.len();
            let own =
                [&*variable.name, &variable.key, &series.units, series.variable.frequency.name()];
            labels.iter_mut().zip(own).for_each(|(all, own)| _ = all.insert(own.to_owned()));
        }
        export.finish()?;
        if !self.overwrite && target.path().exists() {
            let new = blake3::Hasher::new().update_reader(draft.open()?)?.finalize();
            if target.hash()? != BlobId::from(new) {
                check_is_free(&target)?;
            }
        }
        let bytes = draft.keep()?;
        let [name, key, units, frequency] =
            labels.map(|mut all| all.pop_first().filter(|_| all.is_empty()).unwrap_or("*".into()));
        Ok(json!({
            "path": shown(target.path()),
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
            let extension = table_file::extension(self.format);
            call.runs()
                .root()
                .join(format!("exports/timeseries_{name}_{:.10}.{extension}", asked.to_string()))
        });
        table_file::target(call, &path, self.format)
    }
}
