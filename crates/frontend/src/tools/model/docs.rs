//! The EnergyPlus documentation.

use bem_document::did_you_mean;
use bem_engines::SDK_VERSION;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::installed_version;
use super::replies::with;
use super::schema::Dictionary;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::manuals::{Library, Query, Section};
use crate::tools::{Effect, Group, Tool, given, merged, number, page_size};
use crate::words::{clipped, holds};

const MAX_RESULTS: usize = 10;
const EXCERPT_CHARS: usize = 400;

/// An OSM is documented by the manuals of the engine that runs it.
async fn library(call: &Call, version: Option<String>) -> Result<std::sync::Arc<Library>> {
    let mut dictionary = Dictionary::meant(call, version, "").await?;
    if dictionary.version == SDK_VERSION {
        dictionary = Dictionary::of(call, installed_version(call).await).await?;
    }
    call.app.manuals.library(call, dictionary.version, dictionary.schema).await
}

fn heading(section: &Section) -> Value {
    json!({ "location": section.location, "title": section.title, "path": section.path, "tags": section.tags, "doc_url": section.url })
}

/// Search the EnergyPlus documentation: the notes of every object type and field, and the full
/// manuals where the server has their index. get_doc_section reads a result in full.
///
/// In short: Search the EnergyPlus documentation.
///
/// Topics: manual, Engineering Reference, Input Output Reference, how does the engine calculate,
/// algorithm, explain, meaning, theory, look up.
#[derive(Deserialize, JsonSchema)]
pub struct SearchDocs {
    query: String,
    /// As 25.2.
    ///
    /// Without it, the model's or the installed engine's.
    version: Option<String>,
    /// Only one manual, such as Input Output Reference, Engineering Reference or Schema.
    ///
    /// In short: A manual's name.
    tags: Option<String>,
    /// Up to 10.
    #[serde(default = "number::<5>")]
    limit: usize,
}

crate::register_tool!(SearchDocs);

impl Tool for SearchDocs {
    const NAME: &str = "search_docs";
    const GROUP: Group = Group::Schema;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let (query, library) = (Query::new(&self.query)?, library(call, self.version).await?);
        call.blocking(move |_| {
            let tag = given(self.tags);
            let is_tagged = |section: &&Section| tag.as_ref().is_none_or(|tag| section.tags.iter().any(|own| holds(own, tag.trim())));
            let sections = library.sections.iter().filter(is_tagged);
            let mut notes = Vec::from_iter(library.lack.clone());
            if sections.clone().next().is_none() {
                let mut tags: Vec<_> = library.sections.iter().flat_map(|section| section.tags.first()).map(String::as_str).collect();
                tags.sort_unstable();
                tags.dedup();
                notes.push(format!("No section has that tag. The tags are: {}.", clipped(&tags.join(", "), 600)));
            }
            let found = query.best(sections, page_size(self.limit).min(MAX_RESULTS), |section| (&section.title, &section.text));
            let result = |(score, section): (f64, &Section)| {
                merged(heading(section), json!({ "text": query.excerpt(&section.text, EXCERPT_CHARS), "score": score }))
            };
            let results: Vec<_> = found.into_iter().map(result).collect();
            let reply = json!({ "query": clipped(&self.query, 200), "version": library.version.to_string(), "count": results.len(), "results": results });
            Ok(with("notes", notes, reply))
        })
        .await
    }
}

/// Read one section of the EnergyPlus documentation.
///
/// Topics: manual, full text, page, chapter.
#[derive(Deserialize, JsonSchema)]
pub struct GetDocSection {
    /// As search_docs gave it, or an object type's name.
    ///
    /// In short: From search_docs.
    location: String,
    /// As 25.2.
    ///
    /// Without it, the model's or the installed engine's.
    version: Option<String>,
    /// In characters.
    #[serde(default = "number::<8000>")]
    max_length: usize,
    /// Begin at this character.
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(GetDocSection);

impl Tool for GetDocSection {
    const NAME: &str = "get_doc_section";
    const GROUP: Group = Group::Schema;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let (library, location) = (library(call, self.version).await?, self.location.trim());
        let sections = || library.sections.iter();
        let by_place =
            sections().find(|section| section.location == location || section.url == location);
        let Some(section) = by_place
            .or_else(|| sections().find(|section| section.title.eq_ignore_ascii_case(location)))
        else {
            refuse!(
                "The section {:?} was not found.{} search_docs gives locations. {}",
                clipped(location, 200),
                did_you_mean(location, sections().map(|section| &section.location)),
                library.lack.as_deref().unwrap_or_default()
            );
        };
        let mut rest = section.text.chars().skip(self.offset);
        let text: String = rest.by_ref().take(page_size(self.max_length)).collect();
        Ok(merged(
            heading(section),
            json!({ "version": library.version.to_string(), "text": text, "truncated": rest.next().is_some() }),
        ))
    }
}
