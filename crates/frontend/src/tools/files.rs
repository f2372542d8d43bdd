//! Listing and reading files under the roots.

use std::io::{Read, Seek, SeekFrom};

use base64::prelude::{BASE64_STANDARD, Engine};
use bem_document::text;
use bem_engines::DEFAULT_ENERGYPLUS;
use glob::{MatchOptions, Pattern};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool, merged, number, page, page_size};
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::roots::{Confined, Roots, SEARCH_DEPTH, is_epw};
use crate::words::{file_name, fitting, shown};

const DEFAULT_READ_BYTES: u64 = 50_000;
const MAX_READ_BYTES: u64 = 5_000_000;
const MAX_PATTERN_BYTES: usize = 256;

fn folders(roots: &Roots) -> Vec<String> {
    roots.folders().map(|(_, folder)| shown(folder)).collect()
}

fn sort_by_name(files: &mut [Confined]) {
    files.sort_by_cached_key(|file| (file_name(file.path()).to_lowercase(), file.clone()));
}

/// List files by name.
///
/// With no directory, looks in the input root, the working directory and the run root, leaving out
/// the runs' own folders. The reply's roots are all the allowed directories, the last of which
/// holds example models once the engine is installed.
///
/// Topics: folder, what is there, find my models, osm, idf, browse, see.
#[derive(Deserialize, JsonSchema)]
pub struct ListFiles {
    /// A folder under the allowed directories.
    directory: Option<String>,
    /// A glob for file names, in any letter case, such as *.osm.
    ///
    /// In short: A glob.
    #[serde(default = "any_name")]
    pattern: String,
    /// 1 is the folder alone, 2 adds its subfolders, and so on; 0 is any depth.
    ///
    /// In short: 0 for any.
    #[serde(default = "number::<2>")]
    max_depth: usize,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
}

fn any_name() -> String {
    "*".into()
}

crate::register_tool!(ListFiles);

impl Tool for ListFiles {
    const NAME: &str = "list_files";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            // With no arguments, idfkit-mcp's tool of this name lists the uploads.
            let uploads =
                (self.directory.is_none() && self.pattern == "*").then(|| call.user.uploads.list());
            let uploads = uploads.map(|uploads| json!({ "result": fitting(&uploads, 4000) }));
            Ok(merged(self.list(&call.roots()?)?, uploads.unwrap_or_default()))
        })
        .await
    }
}

impl ListFiles {
    fn list(self, roots: &Roots) -> Result<Value> {
        let (pattern, depth) = match self.pattern.strip_prefix("**/") {
            Some(pattern) => (pattern, usize::MAX),
            None => (self.pattern.as_str(), page_size(self.max_depth)),
        };
        if pattern.contains('/') || pattern.len() > MAX_PATTERN_BYTES {
            refuse!(
                "pattern is matched against file names, so it is short and has no slash. Put the folder in directory."
            );
        }
        let pattern = Pattern::new(pattern).map_err(|error| {
            Failure::new(format!("pattern is not a glob such as *.osm: {}.", error.msg))
        })?;
        let wanted = |name: &str| {
            pattern
                .matches_with(name, MatchOptions { case_sensitive: false, ..MatchOptions::new() })
        };
        let mut found = match self.directory.as_deref().filter(|directory| !directory.is_empty()) {
            None => roots.under_all(depth, false, wanted),
            Some(directory) => {
                let folder = roots
                    .confine(directory.as_ref())
                    .map_err(|failure| failure.about("The directory"))?;
                if !folder.path().is_dir() {
                    refuse!(
                        "The directory {} was not found. Leave directory out to see the allowed ones.",
                        folder.path().display()
                    );
                }
                roots.under(&folder, depth, wanted)
            }
        };
        sort_by_name(&mut found.files);
        let item = |file: &Confined| {
            let size = file.path().metadata().map(|metadata| metadata.len()).ok();
            json!({ "name": file_name(file.path()), "path": shown(file.path()), "type": "file", "size": size })
        };
        let items = found.files.iter().take(page_size(self.max_results)).map(item).collect();
        let mut reply =
            merged(page("items", items, found.files.len()), json!({ "roots": folders(roots) }));
        if found.cut_short {
            reply["truncated"] = true.into();
            reply["note"] =
                "There were too many entries to look at them all. Name a smaller directory.".into();
        }
        Ok(reply)
    }
}

/// List the EPW weather files under the allowed directories, and those that come with the engine.
/// Pass a path or a name to run_simulation as epw_path.
///
/// In short: List the EPW weather files at hand.
///
/// Topics: which climates, cities are available, installed, already have.
#[derive(Deserialize, JsonSchema)]
pub struct ListWeatherFiles {
    /// Part of a name.
    search: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<30>")]
    max_results: usize,
}

crate::register_tool!(ListWeatherFiles);

impl Tool for ListWeatherFiles {
    const NAME: &str = "list_weather_files";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let look = |roots: Roots| (roots.under_all(SEARCH_DEPTH, true, is_epw).files, roots);
            let (mut files, mut roots) = look(call.roots()?);
            // A new user has no weather but the engine's.
            if files.is_empty() {
                call.app.engines.install(DEFAULT_ENERGYPLUS, &|step| call.report_install(step))?;
                (files, roots) = look(call.roots()?);
            }
            let part = self.search.unwrap_or_default().to_lowercase();
            files.retain(|file| file_name(file.path()).to_lowercase().contains(&part));
            sort_by_name(&mut files);
            let item = |file: &Confined| {
                let has = |extension| roots.in_any_case(&file.path().with_extension(extension)).is_some();
                json!({ "name": file_name(file.path()), "path": shown(file.path()), "has_ddy": has("ddy"), "has_stat": has("stat") })
            };
            let items = files.iter().take(page_size(self.max_results)).map(item).collect();
            Ok(merged(page("weather_files", items, files.len()), json!({ "sources": folders(&roots) })))
        })
        .await
    }
}

/// Read part of a file under the allowed directories: text as text, anything else as base64. To
/// hand a user a large file, use copy_file.
///
/// In short: Read part of a file.
///
/// Topics: show contents, text, print, cat, open log.
#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    file_path: String,
    /// How many bytes, up to 5,000,000. Without it, 50,000.
    ///
    /// In short: Else 50,000.
    #[schemars(range(min = 1))]
    max_bytes: Option<u64>,
    /// The byte to start at: 0, then each reply's next_offset.
    ///
    /// In short: A byte.
    #[serde(default)]
    offset: u64,
}

crate::register_tool!(ReadFile);

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| self.read(&call.roots()?)).await
    }
}

impl ReadFile {
    fn read(self, roots: &Roots) -> Result<Value> {
        let source = roots.find(&self.file_path)?;
        let mut file = source.open()?;
        let size = file.metadata()?.len();
        let mut read = |start: u64, count: u64| {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(start.min(size)))?;
            file.by_ref().take(count).read_to_end(&mut bytes).map(|_| bytes)
        };
        // By the file's start, so that all its pages are of one kind.
        let is_text = !read(0, 8192)?.contains(&0);
        let mut bytes =
            read(self.offset, self.max_bytes.unwrap_or(DEFAULT_READ_BYTES).min(MAX_READ_BYTES))?;
        if is_text && self.offset + (bytes.len() as u64) < size {
            // A character that the page would split goes on the next one.
            let split = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
            bytes.truncate(if split < bytes.len() { bytes.len() - split } else { split });
        }
        let end = self.offset + bytes.len() as u64;
        let reply = json!({
            "file_path": shown(source.path()),
            "file_size": size,
            "offset": self.offset,
            "bytes_read": bytes.len(),
            "truncated": end < size,
            "next_offset": (end < size).then_some(end),
        });
        Ok(merged(
            reply,
            match is_text {
                true => json!({ "kind": "text", "text": text(&bytes) }),
                false => {
                    json!({ "kind": "base64", "mime": "application/octet-stream", "base64": BASE64_STANDARD.encode(bytes) })
                }
            },
        ))
    }
}
