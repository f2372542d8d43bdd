//! What differs between the inputs of two runs, so that a saving has a cause.

use std::collections::BTreeSet;

use bem_document::Document;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::failure::Result;
use crate::runs::{Ended, Run};
use crate::tools::model::history::Listing;
use crate::words::file_name;

/// Shared among the runs of a reply.
const CHANGES_LISTED: usize = 10;

/// Its models are read once, and only if they are needed.
pub struct Baseline<'a> {
    ended: &'a Ended,
    changes_each: usize,
    osm: Option<Document>,
    idf: Option<Document>,
}

impl<'a> Baseline<'a> {
    pub fn new(ended: &'a Ended, runs: usize) -> Self {
        Self { ended, changes_each: (CHANGES_LISTED / (runs - 1)).max(1), osm: None, idf: None }
    }

    /// Only what differs has a key, beside the summary.
    pub fn differences(&mut self, call: &Call, other: &Ended) -> Value {
        let runs = [&self.ended.run, &other.run];
        let [before, after] = runs.map(|run| &run.provenance);
        let mut found = Map::new();
        if before.cache_key.is_empty() || before.cache_key != after.cache_key {
            // The figures stand without it.
            match self.models(call, other) {
                Ok(changes) if changes["identical"] == true => {}
                Ok(changes) => _ = found.insert("model".into(), changes),
                Err(failure) => {
                    _ = found.insert("model".into(), json!({ "error": failure.message }))
                }
            }
        }
        let mut note =
            |key: &str, differs: bool, name: fn(&Run) -> Value| {
                found.extend(differs.then(|| {
                    (key.into(), json!({ "baseline": name(runs[0]), "run": name(runs[1]) }))
                }));
            };
        let [weather, other_weather] =
            [before, after].map(|run| run.weather.as_ref().map(|file| file.blake3));
        note("weather", weather != other_weather, |run| {
            json!(run.provenance.weather.as_ref().map(|file| &file.path))
        });
        note("engine", before.energyplus_build != after.energyplus_build, |run| {
            json!(run.provenance.energyplus)
        });
        note("openstudio", before.openstudio != after.openstudio, |run| {
            json!(run.provenance.openstudio)
        });
        let [files, other_files] = [before, after].map(|run| {
            run.files
                .iter()
                .map(|file| (file_name(file.path.as_ref()), file.blake3.to_string()))
                .collect::<BTreeSet<_>>()
        });
        let files: BTreeSet<_> =
            files.symmetric_difference(&other_files).map(|(name, _)| name).collect();
        found.extend((!files.is_empty()).then(|| ("files".into(), json!(files))));

        let what = Vec::from_iter(found.keys().map(String::as_str)).join(", ");
        let summary = match found.contains_key("weather") || found.contains_key("engine") {
            _ if found.is_empty() => {
                "No difference was found in the model, files, weather or engine.".into()
            }
            true => format!(
                "They differ in: {what}. Other weather or another engine changes results by itself, so the change is not a saving of the design alone."
            ),
            false => format!("They differ in: {what}. The weather and the engine are the same."),
        };
        found.insert("summary".into(), summary.into());
        found.into()
    }

    /// As OSM if both are, which is what their user edited; otherwise as the engine got them.
    fn models(&mut self, call: &Call, other: &Ended) -> Result<Value> {
        let listing = Listing::Sample { most: self.changes_each };
        if [self.ended, other].iter().all(|ended| ended.run.osw_path.is_some()) {
            if self.osm.is_none() {
                self.osm = self.ended.osm(call)?;
            }
            if let Some((old, new)) = self.osm.as_ref().zip(other.osm(call)?) {
                let changes = listing.compare(old, &new);
                // A measure may have changed only the translation.
                if changes["identical"] == false {
                    return Ok(changes);
                }
            }
        }
        let old = match &mut self.idf {
            Some(old) => old,
            unread => unread.insert(self.ended.model(call)?),
        };
        Ok(listing.compare(old, &other.model(call)?))
    }
}
