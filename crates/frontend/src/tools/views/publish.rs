//! Where a view is kept. It is laid out as the report of a measure, so the same clean-up takes it.

use std::fs;
use std::path::{Path, PathBuf};

use bem_views::Shown;
use serde_json::{Value, json};

use super::run::GenerateResultsReport;
use crate::call::Call;
use crate::failure::{Code, Result};
use crate::runs::layout::{self, write_whole};
use crate::tools::Tool;
use crate::tools::transfer::link;
use crate::transfer::Grant;
use crate::words::{merged, shown};

/// Begins the address at which an app reads a view.
pub const VIEWS: &str = "bem://views/";
const DATA: &str = "view.json";
const MAX_DATA_BYTES: u64 = 100_000_000;
/// Of each tool. A page with charts is 5 MB, and most calls are made for the picture.
const PAGES_KEPT: usize = 20;

fn folder(call: &Call, id: &str) -> PathBuf {
    call.runs().root().join(format!("{}{id}", layout::MEASURE))
}

/// Writes the page and the picture, and gives the reply. A view that was made before takes its old
/// place, so looking again uses no more disk.
pub fn publish(call: &Call, Shown { view, picture, facts }: Shown) -> Result<Value> {
    let library = match view.has_charts() {
        true => call.app.engines.chart_library(&|step| call.report_install(step))?,
        false => String::new(),
    };
    let (data, png) = (view.to_json(), picture.map(|picture| picture.to_png()));
    let page = bem_views::page(&data, &library);
    let mut hasher = blake3::Hasher::new();
    hasher.update(call.tool.as_bytes()).update(data.as_bytes());
    let id = &hasher.update(png.as_deref().unwrap_or_default()).finalize().to_hex()[..12];

    let (folder, log) = (folder(call, id), format!("Made by {}.\n", call.tool));
    let reports = folder.join(layout::REPORTS);
    let [page_path, png_path] =
        ["html", "png"].map(|end| reports.join(call.tool).with_extension(end));
    let mut files = vec![
        (folder.join(layout::LOG), log.as_bytes()),
        (reports.join(DATA), data.as_bytes()),
        (page_path.clone(), page.as_bytes()),
    ];
    files.extend(png.as_deref().map(|png| (png_path.clone(), png)));
    call.user.make_home()?;
    if call.tool != GenerateResultsReport::NAME && !page_path.exists() {
        remove_old_pages(call, page_path.strip_prefix(&folder)?)?;
    }
    let size = files.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    let _room =
        (!page_path.exists()).then(|| call.user.uploads.reserve(size, files.len())).transpose()?;
    let roots = call.roots()?;
    for (path, bytes) in files {
        let target = roots.confine_for_writing(&path)?;
        fs::create_dir_all(&reports)?;
        write_whole(target.path(), bytes)?;
    }

    let mut reply = json!({
        "report_path": shown(&page_path), "report_size_bytes": page.len(),
        "run_dir": shown(&folder), "view_uri": format!("{VIEWS}{id}"),
    });
    if call.server_url.is_some() {
        let grant = Grant::Download { paths: vec![shown(&page_path)] };
        reply = merged(reply, link(call, grant, "download_url", &page_path)?);
    }
    if let Some(png) = png {
        reply["image_path"] = shown(&png_path).into();
        call.show_picture(png);
    }
    Ok(merged(reply, facts))
}

/// Leaves room for one more. Their pictures and data stay, so an app still shows them.
fn remove_old_pages(call: &Call, within_folder: &Path) -> Result<()> {
    let folders = call.runs().root().read_dir().into_iter().flatten().flatten();
    let folders =
        folders.filter(|it| it.file_name().to_string_lossy().starts_with(layout::MEASURE));
    let dated = |page: PathBuf| Some((page.symlink_metadata().ok()?.modified().ok()?, page));
    let mut pages: Vec<_> = folders.filter_map(|it| dated(it.path().join(within_folder))).collect();
    pages.sort();
    let roots = call.roots()?;
    for (_, page) in pages.iter().rev().skip(PAGES_KEPT - 1) {
        // Another call may have been quicker.
        _ = roots.confine_for_writing(page).map(|page| fs::remove_file(page.path()));
    }
    Ok(())
}

/// The keys that clients expect of a tool that they know as a measure.
pub fn as_a_measure(reply: Value, arguments: Value) -> Value {
    let message = "Open report_path in a browser. It is one file, and needs no network.";
    merged(
        reply,
        json!({ "measure_dir": "", "arguments_applied": arguments, "user_message": message }),
    )
}

/// One of the caller's own, as JSON.
pub fn stored_view(call: &Call, id: &str) -> Result<String> {
    let path = folder(call, id).join(layout::REPORTS).join(DATA);
    if u64::from_str_radix(id, 16).is_err() || !path.exists() {
        return Err(Code::NotFound.because("That view was not found. Call its tool again."));
    }
    Ok(String::from_utf8(call.roots()?.confine(&path)?.read(MAX_DATA_BYTES)?)?)
}
