//! A run that has ended, as the tools that read its results need it.

use std::fs;
use std::path::{Path, PathBuf};

use bem_document::{Document, Format, MAX_MODEL_BYTES};
use bem_engines::{DEFAULT_ENERGYPLUS, SDK_VERSION};
use bem_jobs::JobId;
use bem_results::{ErrorLog, Sql};
use serde_json::{Value, json};

use super::{Run, Status, error_log, layout};
use crate::call::Call;
use crate::failure::{Code, Result, refuse};
use crate::staging::stated_version;
use crate::words::{merged, shown};
use crate::workspace::{schema, unreadable};

pub struct Ended {
    pub run: Run,
    pub folder: PathBuf,
}

// Boxed, so that what runs it is not compiled again for each tool.
type Reading = Box<dyn FnOnce(&Ended, &Sql, &Call) -> Result<Value> + Send>;

impl Call {
    /// The run that is named, or else the one that this workspace submitted last. An earlier one
    /// never stands in for that, whatever has become of it.
    pub fn run_id(&self, given: Option<String>) -> Result<JobId> {
        let runs = self.runs();
        if let Some(given) = given.filter(|given| !given.trim().is_empty()) {
            return runs.id(&given);
        }
        let lack = match self.workspace.last_run(&self.user.models) {
            Some(last) if runs.has(last) => return Ok(last),
            Some(last) => format!("the last run, {last}, has been deleted"),
            None => "nothing has been run in this workspace".into(),
        };
        Err(Code::RunNotFound.because(format!(
            "No simulation results: {lack}. Call run_simulation, or give a run_id from list_runs."
        )))
    }

    /// It may have failed.
    pub async fn ended_run(&self, run_id: Option<String>) -> Result<Ended> {
        let (runs, id) = (self.runs(), self.run_id(run_id)?);
        let run = runs.get(id).await?;
        if !run.course.status.has_ended() {
            let state = run.course.describe();
            return Err(Code::NoSql.because(format!(
                "No simulation results yet: the run {id} has not finished ({state}). Call get_run_status with wait_seconds, then try again."
            )));
        }
        Ok(Ended { run, folder: runs.folder(id) })
    }

    /// Runs `read` on a run's results, off the async threads. The reply is its, and names the run.
    pub async fn read_run(
        &self,
        run_id: Option<String>,
        read: impl FnOnce(&Ended, &Sql, &Self) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        self.read_run_boxed(run_id, Box::new(read)).await
    }

    async fn read_run_boxed(&self, run_id: Option<String>, read: Reading) -> Result<Value> {
        let ended = self.ended_run(run_id).await?;
        self.blocking(move |call| {
            let reply = read(&ended, &ended.sql()?, call)?;
            Ok(merged(json!({ "run_id": ended.run.run_id }), reply))
        })
        .await
    }
}

impl Ended {
    /// A simulation that failed may leave a results file, but what is in it means nothing.
    pub fn sql(&self) -> Result<Sql> {
        let (course, id) = (&self.run.course, self.run.run_id);
        let path = self.folder.join(layout::SQL);
        let refusal = match (course.status, &course.error) {
            _ if course.has_results() && path.is_file() => {
                return Ok(layout::open_sql(&self.folder)?);
            }
            (Status::Success, _) => {
                format!("{} was not found. Run the simulation again.", shown(&path))
            }
            (_, Some(error)) => format!("the run {id} failed, so it has no results. {error}"),
            _ => format!(
                "the run {id} was cancelled, so it has no results. Run the simulation again."
            ),
        };
        Err(Code::NoSql.because(format!("No simulation results: {refusal}")))
    }

    /// What the engine was given: an OSM translated, templates expanded, outputs added.
    pub fn model(&self, call: &Call) -> Result<Document> {
        match self.document(call, Format::Idf)? {
            Some(model) => Ok(model),
            None => match self.document(call, Format::EpJson)? {
                Some(model) => Ok(model),
                None => refuse!(
                    "The run {} ended before its model reached the engine.",
                    self.run.run_id
                ),
            },
        }
    }

    /// The OSM that was translated, after any measures.
    pub fn osm(&self, call: &Call) -> Result<Option<Document>> {
        self.document(call, Format::Osm)
    }

    fn document(&self, call: &Call, format: Format) -> Result<Option<Document>> {
        let path = self.folder.join(layout::OUTPUTS).join(format!("in.{}", format.extension()));
        Self::document_at(call, &path, format)
    }

    pub(super) fn document_at(
        call: &Call,
        path: &Path,
        format: Format,
    ) -> Result<Option<Document>> {
        let (subject, Ok(about)) = (format!("The model {}", shown(path)), path.metadata()) else {
            return Ok(None);
        };
        if about.len() > MAX_MODEL_BYTES {
            refuse!("{subject} is too large to read.");
        }
        let bytes = fs::read(path)?;
        let version = match format {
            Format::Osm => SDK_VERSION,
            _ => stated_version(&subject, &bytes, format)?.unwrap_or(DEFAULT_ENERGYPLUS.release()),
        };
        let schema = schema(call, format, version)?;
        Ok(Some(Document::parse(bytes, format, schema).map_err(unreadable(&subject))?))
    }

    /// `None` if the engine never started.
    pub fn error_log(&self) -> Result<Option<ErrorLog>> {
        Ok(error_log(&self.folder)?)
    }

    /// All that a reader of the figures should know.
    pub fn warnings(&self) -> Vec<&String> {
        let concerns = self.run.course.verdict.iter().flat_map(|verdict| &verdict.concerns);
        concerns.chain(&self.run.notes).collect()
    }
}
