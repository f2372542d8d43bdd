//! Which of a user's runs a list has, without reading each record whole.

use std::collections::HashMap;
use std::fs;
use std::sync::Mutex;

use bem_jobs::JobId;
use serde::Deserialize;

use super::record::FORMAT;
use super::{Runs, Status, layout};
use crate::failure::Result;

/// What a list is filtered by.
#[derive(Deserialize)]
struct Label {
    name: String,
    status: Status,
    format: u32,
}

/// Of the ended runs that have been filtered so far. An ended run keeps its name and its status.
#[derive(Default)]
pub(super) struct Labels(Mutex<HashMap<JobId, Label>>);

pub struct Filter {
    pub status: Option<Status>,
    /// In lower case.
    pub part_of_name: String,
}

impl Filter {
    pub fn admits(&self, name: &str, status: Status) -> bool {
        self.status.is_none_or(|wanted| wanted == status)
            && (self.part_of_name.is_empty() || name.to_lowercase().contains(&self.part_of_name))
    }
}

impl Runs {
    /// The runs that the filter may admit, the newest first, and whether it surely does. That is
    /// open for a run that is still going, or whose record cannot be read. It blocks.
    pub fn sift(&self, filter: &Filter) -> Result<Vec<(JobId, bool)>> {
        let ids = self.ids()?.into_iter();
        if filter.status.is_none() && filter.part_of_name.is_empty() {
            return Ok(ids.filter(|id| self.has(*id)).map(|id| (id, true)).collect());
        }
        let mut labels = self.labels.0.lock().expect("no holder panics");
        // What is not carried over has been deleted.
        let mut earlier = std::mem::take(&mut *labels);
        let sifted = ids.filter_map(|id| {
            let Some(label) = earlier.remove(&id).or_else(|| self.final_label(id)) else {
                return self.has(id).then_some((id, false));
            };
            let is_admitted = filter.admits(&label.name, label.status);
            labels.insert(id, label);
            is_admitted.then_some((id, true))
        });
        Ok(sifted.collect())
    }

    fn final_label(&self, id: JobId) -> Option<Label> {
        let record = fs::read(self.folder(id).join(layout::RECORD)).ok()?;
        let label: Label = serde_json::from_slice(&record).ok()?;
        (label.format == FORMAT && label.status.has_ended()).then_some(label)
    }
}
