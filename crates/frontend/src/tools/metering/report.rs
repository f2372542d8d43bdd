//! A report from sections that the caller writes.

use std::path::Path;

use bem_views::{Report, Shown};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::store;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::layout::write_whole;
use crate::tools::views::VIEWER;
use crate::tools::views::publish::publish;
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{now, shown, timestamp};

const MAX_BYTES: usize = 1 << 20;
/// Of all its pictures together.
const MAX_PICTURE_BYTES: u64 = 20 << 20;
/// Of the Markdown in a reply, as JSON.
const SHOWN_BYTES: usize = 8000;

#[derive(Deserialize, JsonSchema)]
struct Section {
    heading: String,
    /// ![](image_path) adds a plot.
    body_markdown: String,
}

/// Join sections of findings into a dated report, as Markdown and as an offline page with its plots.
///
/// In short: Join your findings into a dated report.
///
/// Topics: write up, energy audit, memo, document, markdown, summary for a client, put together an
/// operations energy report, facility manager.
#[derive(Deserialize, JsonSchema)]
pub struct PrepareReport {
    title: String,
    sections: Vec<Section>,
    building_id: Option<String>,
}

crate::register_tool!(PrepareReport);

impl Tool for PrepareReport {
    const NAME: &str = "prepare_report";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| self.prepare(call)).await
    }
}

impl PrepareReport {
    fn prepare(self, call: &Call) -> Result<Value> {
        let sizes = self.sections.iter().map(|it| it.heading.len() + it.body_markdown.len());
        if self.title.trim().is_empty() || self.sections.is_empty() {
            refuse!("A report needs a title and at least one of sections.");
        } else if self.title.len() + sizes.sum::<usize>() > MAX_BYTES {
            refuse!("A report's text has at most {MAX_BYTES} bytes. Leave bulk data in its files.");
        }
        let mut provenance = format!("Prepared with bem-mcp at {}.", timestamp(now()));
        if let Some(id) = given(self.building_id) {
            let building = store(call)?.building(&id)?;
            provenance += &format!(" Building: {} ({}).", building.name, building.id);
            if building.is_synthetic() {
                provenance += " Its readings are synthetic.";
            }
        }
        provenance += " The text is its author's, and was not checked against the data.";
        let sections = self.sections.into_iter().map(|it| (it.heading, it.body_markdown)).collect();
        let report = Report { title: self.title, provenance, sections };

        let (roots, mut room) = (call.roots()?, MAX_PICTURE_BYTES);
        let view = report.view(|path| {
            let bytes = roots.find(path).and_then(|file| file.read(room));
            let bytes = bytes.map_err(|failure| failure.about("A picture cannot be added:"))?;
            room = room.saturating_sub(bytes.len() as u64);
            Result::<_>::Ok(bytes)
        });
        let mut reply = publish(call, Shown { view: view?, picture: None, facts: json!({}) })?;

        let markdown = report.markdown();
        let path =
            Path::new(reply["report_path"].as_str().unwrap_or_default()).with_extension("md");
        let _room = call.user.uploads.reserve(markdown.len() as u64, 1)?;
        write_whole(roots.confine_for_writing(&path)?.path(), &markdown)?;
        let mut end = markdown.floor_char_boundary(SHOWN_BYTES);
        while json!(markdown[..end]).to_string().len() > SHOWN_BYTES {
            end = markdown.floor_char_boundary(end * 9 / 10);
        }
        reply["markdown_path"] = shown(&path).into();
        reply["markdown"] = markdown[..end].into();
        reply["truncated"] = (end < markdown.len()).into();
        Ok(reply)
    }
}
