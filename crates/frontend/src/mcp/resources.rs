//! What a host can read by address.

use percent_encoding::percent_decode_str;
use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};

use super::catalogues::CATALOGUES;
use super::skills;
use crate::call::Call;
use crate::failure::{Code, Failure, Result};
use crate::tools::views::{self, APPS, VIEWS};
use crate::tools::{FILE_MANAGER, Lookup, RunLookup};

const PAGE_TYPE: &str = "text/html;profile=mcp-app";
const JSON_TYPE: &str = "application/json";
const RESULTS: &str = "idfkit://simulation/results";
const PEAK_LOADS: &str = "idfkit://simulation/peak-loads";
const TABLES: &str = "idfkit://simulation/report";

pub fn fixed() -> Vec<Resource> {
    [
        (FILE_MANAGER, "file_manager", PAGE_TYPE),
        ("idfkit://model/summary", "model_summary", JSON_TYPE),
        (RESULTS, "simulation_results", JSON_TYPE),
        (PEAK_LOADS, "peak_loads", JSON_TYPE),
        ("idfkit://migration/report", "migration_report", JSON_TYPE),
        (TABLES, "simulation_report", JSON_TYPE),
    ]
    .into_iter()
    .chain(CATALOGUES.map(|it| (it.uri, it.name, JSON_TYPE)))
    .chain(APPS.map(|(uri, name)| (uri, name, PAGE_TYPE)))
    .map(|(uri, name, media_type)| Resource::new(uri, name).with_mime_type(media_type))
    .collect()
}

pub fn templates() -> Vec<ResourceTemplate> {
    [
        ("idfkit://model/objects/{object_type}/{name}", "object_data"),
        ("idfkit://model/references/{name}", "object_references"),
        ("idfkit://schema/{object_type}", "object_schema"),
        ("idfkit://docs/{object_type}", "documentation_urls"),
        ("bem://views/{id}", "view_data"),
    ]
    .map(|(uri, name)| ResourceTemplate::new(uri, name).with_mime_type(JSON_TYPE))
    .into()
}

pub async fn read(uri: &str, call: &Call) -> Result<ResourceContents, ErrorData> {
    if uri == FILE_MANAGER {
        return Ok(ResourceContents::text(include_str!("file_manager.html"), uri)
            .with_mime_type(PAGE_TYPE));
    }
    if let Some(catalogue) = CATALOGUES.iter().find(|it| it.uri == uri) {
        let json = (catalogue.contents)().to_string();
        return Ok(ResourceContents::text(json, uri).with_mime_type(JSON_TYPE));
    }
    if uri.starts_with(skills::SCHEME) {
        return skills::read(uri.into(), call).await;
    }
    if let Some(found) = of_views(uri, call).await {
        let is_app = uri.starts_with("ui:");
        // An app exists even if its library cannot be installed.
        let failed = |failure: Failure| match is_app {
            true => ErrorData::internal_error(failure.message, None),
            false => as_error(failure),
        };
        let media_type = if is_app { PAGE_TYPE } else { JSON_TYPE };
        return Ok(ResourceContents::text(found.map_err(failed)?, uri).with_mime_type(media_type));
    }
    let unknown = || {
        ErrorData::resource_not_found(
            "resources/list and resources/templates/list show what exists",
            None,
        )
    };
    let json = match uri {
        RESULTS => RunLookup::Results.answer(call).await,
        PEAK_LOADS => RunLookup::PeakLoads.answer(call).await,
        _ => lookup(uri).ok_or_else(unknown)?.answer(call).await,
    };
    Ok(ResourceContents::text(json.map_err(as_error)?.to_string(), uri).with_mime_type(JSON_TYPE))
}

/// A fault of the server must not tell a host that the resource is gone.
fn as_error(failure: Failure) -> ErrorData {
    match failure.is_transient || failure.code == Some(Code::DiskFull) {
        true => ErrorData::internal_error(failure.message, None),
        false => ErrorData::resource_not_found(failure.message, None),
    }
}

/// An app, a view that it asks for, or the last run's tables.
async fn of_views(uri: &str, call: &Call) -> Option<Result<String>> {
    if APPS.iter().any(|(app, _)| *app == uri) {
        let app =
            |call: &Call| Ok(bem_views::page("null", &call.app.engines.chart_library(&|_| {})?));
        return Some(call.blocking(app).await);
    }
    if uri == TABLES {
        return Some(views::run::all_tables(call).await.map(|tables| tables.to_string()));
    }
    let id = uri.strip_prefix(VIEWS)?.to_owned();
    Some(call.blocking(move |call| views::stored_view(call, &id)).await)
}

fn lookup(uri: &str) -> Option<Lookup> {
    let plain = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    // A name comes last, so it may hold slashes.
    Some(match uri.strip_prefix("idfkit://")?.split_once('/')? {
        ("migration", "report") => Lookup::MigrationReport,
        ("model", "summary") => Lookup::Summary,
        ("model", rest) => match rest.split_once('/')? {
            ("references", name) => Lookup::References(plain(name)),
            ("objects", object) => {
                let (type_name, name) = object.split_once('/').unwrap_or((object, ""));
                Lookup::Object(plain(type_name), plain(name))
            }
            _ => return None,
        },
        ("schema", type_name) => Lookup::Type(plain(type_name)),
        ("docs", type_name) => Lookup::Pages(plain(type_name)),
        _ => return None,
    })
}
