//! Sending files to a server on another computer, and fetching them from it.

use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool, merged, number, page, page_size};
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::staging::plain_name;
use crate::transfer::{Grant, Link, Uploads, size_of};
use crate::words::{rounded, shown, timestamp};

pub const FILE_MANAGER: &str = "ui://bem/file-manager.html";
const MAX_PATHS: usize = 20;

/// The link and its expiry. `key` names the link in the reply.
pub(super) fn link(call: &Call, grant: Grant, key: &str, name: &Path) -> Result<Value> {
    let Some(server_url) = &call.server_url else {
        refuse!(
            "This server runs on your own computer and has no links. Give tools a file's path, and use copy_file to take one out."
        );
    };
    let link = Link::new(&call.app, call.user.name.clone(), grant);
    let name = Some(plain_name(name)).filter(|name| !name.is_empty()).unwrap_or("file".into());
    Ok(
        json!({ key: link.url(&call.app, server_url, &name)?, "expires_at": timestamp(link.expires_at) }),
    )
}

/// Get a link for sending a file from the user's computer to this server, without passing it
/// through the conversation. PUT the bytes to it, as with `curl -T FILE URL`; it needs no token. To
/// send a model with its companion files, zip their folder. An upload replaces one of the same
/// name.
///
/// In short: Get a link to which the user can PUT a file or a zip.
///
/// Topics: send my model from my laptop, computer, machine onto the server, transfer.
#[derive(Deserialize, JsonSchema)]
pub struct RequestUpload {
    filename: String,
    /// Its size, to learn now whether it would be refused.
    ///
    /// In short: To check the quota.
    size_bytes: Option<u64>,
    /// Unpack a .zip.
    #[serde(default = "super::yes")]
    extract: bool,
}

crate::register_tool!(RequestUpload);

impl Tool for RequestUpload {
    const NAME: &str = "request_upload";
    const GROUP: Group = Group::Transfer;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let (uploads, name) = (&call.user.uploads, Uploads::name_of(&self.filename)?);
            uploads.check_size(self.size_bytes.unwrap_or(0))?;
            uploads.reserve(self.size_bytes.unwrap_or(0), 1)?;
            let path = uploads.path_of(&name, self.extract);
            let link = link(call, Grant::Upload { name: name.clone(), extract: self.extract }, "upload_url", name.as_ref())?;
            Ok(merged(link, json!({ "method": "PUT", "path": shown(&path), "replaces": path.exists(), "max_bytes": uploads.max_bytes })))
        })
        .await
    }
}

/// Get a link from which the user can fetch files from this server, in a browser or with `curl -O`;
/// it needs no token. A run, a folder or several files come as one zip.
///
/// In short: Get a link from which the user can fetch files, a folder or a run.
///
/// Topics: zip of outputs, results to my laptop, computer, send me, send me the model, keep on my
/// machine, get it off the server.
#[derive(Deserialize, JsonSchema)]
pub struct RequestDownload {
    path: Option<String>,
    /// Several, up to 20.
    paths: Option<Vec<String>>,
    /// All its files.
    run_id: Option<String>,
}

crate::register_tool!(RequestDownload);

impl Tool for RequestDownload {
    const NAME: &str = "request_download";
    const GROUP: Group = Group::Transfer;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let mut given: Vec<String> = self
            .paths
            .into_iter()
            .flatten()
            .chain(self.path)
            .filter(|path| !path.is_empty())
            .collect();
        if let Some(run_id) = self.run_id.filter(|id| !id.is_empty()) {
            let run = call.runs().get(call.runs().id(&run_id)?).await?;
            if !run.course.status.has_ended() {
                refuse!(
                    "The run has not finished ({}). Call get_run_status with wait_seconds first.",
                    run.course.describe()
                );
            }
            given.push(run.run_dir);
        }
        if !(1..=MAX_PATHS).contains(&given.len()) {
            refuse!(
                "Give a path, a run_id, or up to {MAX_PATHS} paths. For more files, name their folder."
            );
        }
        call.blocking(move |call| {
            let roots = call.roots()?;
            let found = given.iter().map(|path| roots.find(path)).collect::<Result<Vec<_>>>()?;
            let (is_zip, name) = match &found[..] {
                [file] if file.path().is_file() => (false, shown(file.path())),
                [folder] => (true, format!("{}.zip", shown(folder.path()))),
                _ => (true, "files.zip".into()),
            };
            let paths = found.iter().map(|file| shown(file.path())).collect();
            let link = link(call, Grant::Download { paths }, "download_url", name.as_ref())?;
            Ok(merged(link, json!({ "is_zip": is_zip, "size_bytes": found.iter().map(|file| size_of(file.path())).sum::<u64>() })))
        })
        .await
    }
}

fn uploads(call: &Call, max_results: usize) -> Value {
    let all = call.user.uploads.list();
    let listed = all.iter().take(page_size(max_results)).map(|upload| json!(upload)).collect();
    let usage = call
        .user
        .uploads
        .usage()
        .map(|(used, quota)| json!({ "used_bytes": used, "quota_bytes": quota }));
    merged(page("uploads", listed, all.len()), usage.unwrap_or_default())
}

/// List the files that you have uploaded, with the paths that other tools take, and your quota.
///
/// In short: List your uploaded files and your quota.
///
/// Topics: what have I sent, did it arrive, storage left.
#[derive(Deserialize, JsonSchema)]
pub struct ListUploads {
    /// 0 for all.
    #[serde(default = "number::<30>")]
    max_results: usize,
}

crate::register_tool!(ListUploads);

impl Tool for ListUploads {
    const NAME: &str = "list_uploads";
    const GROUP: Group = Group::Transfer;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| Ok(uploads(call, self.max_results))).await
    }
}

/// Delete one of your uploads, or a copy that copy_file made on a shared server. Runs keep their
/// own copies of their inputs.
///
/// In short: Delete one of your uploads.
///
/// Topics: remove the file I sent, uploaded.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteUpload {
    name: String,
}

crate::register_tool!(DeleteUpload);

impl Tool for DeleteUpload {
    const NAME: &str = "delete_upload";
    const GROUP: Group = Group::Transfer;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let (user, name) = (&call.user, self.name.as_str());
            let path = match name.trim_end_matches('/').contains('/') {
                true => user.roots.confine_for_writing(name.as_ref())?.path().to_owned(),
                false => user.uploads.find(name)?,
            };
            // A remote user has no other way to free their quota. The owner's own files are not ours to delete.
            let own = if call.server_url.is_some() { user.runs.root().into() } else { user.uploads.path_of("", false) };
            if !path.parent().is_some_and(|folder| folder.starts_with(&own)) || !path.exists() {
                refuse!("{} was not found among your uploads. list_uploads shows them.", path.display());
            }
            let size = size_of(&path);
            std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path))?;
            Ok(json!({ "path": shown(&path), "deleted": true, "freed_mb": rounded(size as f64 / 1e6, 2) }))
        })
        .await
    }
}

#[derive(Deserialize, JsonSchema)]
struct SentFile {
    name: String,
    data: Option<String>,
    text: Option<String>,
}

impl SentFile {
    fn contents(self, name: &str) -> Result<Vec<u8>> {
        // Some hosts fill every field, with empty text for the one that they do not mean.
        match (self.data, self.text) {
            (Some(data), text) if text.as_ref().is_none_or(String::is_empty) => {
                BASE64_STANDARD.decode(data.replace(char::is_whitespace, "")).map_err(|error| {
                    Failure::new(format!(
                        "The data of {name:?} is not base64 ({error}). Encode the file's bytes, or give it as text."
                    ))
                })
            }
            (data, Some(text)) if data.as_ref().is_none_or(String::is_empty) => Ok(text.into_bytes()),
            _ => refuse!("The file {name:?} needs either text, or data in base64. Give exactly one."),
        }
    }
}

/// Store small files that are sent in the call itself, as file_manager's page does. For a file on
/// the user's disk, request_upload costs far less.
///
/// In short: Store small files that are sent in the call itself.
///
/// Topics: paste, inline, attached, base64.
#[derive(Deserialize, JsonSchema)]
pub struct StoreFiles {
    /// Objects with a name, and text or else data in base64. A .zip is unpacked into a folder.
    ///
    /// In short: Each with name, and text or data in base64.
    files: Vec<SentFile>,
}

crate::register_tool!(StoreFiles);

impl Tool for StoreFiles {
    const NAME: &str = "store_files";
    const GROUP: Group = Group::Transfer;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        if !(1..=100).contains(&self.files.len()) {
            refuse!("files must hold 1 to 100 files. Send more as a zip.");
        }
        call.user.make_home()?;
        call.blocking(move |call| {
            let (uploads, mut places) = (&call.user.uploads, std::collections::HashSet::new());
            let decoded = self.files.into_iter().map(|file| {
                let name = Uploads::name_of(&file.name)?;
                let bytes = file.contents(&name)?;
                uploads.check_size(bytes.len() as u64)?;
                if !places.insert(uploads.path_of(&name, true)) {
                    refuse!("Two of the files are named {name:?}. Rename one, or send their folders as a zip.");
                }
                Ok((name, bytes))
            });
            let decoded = decoded.collect::<Result<Vec<_>>>()?;
            let mut room = uploads.reserve(
                decoded.iter().map(|(_, bytes)| bytes.len() as u64).sum(),
                decoded.len(),
            )?;
            let arrived = decoded.iter().map(|(name, bytes)| {
                let mut file = uploads.scratch()?;
                file.write_all(bytes)?;
                uploads.accept(file, name, true, &mut room)
            });
            // None is kept unless all are good.
            let kept = arrived.collect::<Result<Vec<_>>>()?.into_iter().map(|arrived| arrived.keep());
            Ok(json!({ "result": kept.collect::<Result<Vec<_>>>()? }))
        })
        .await
    }
}

/// Show the user a page on which they can add files from their computer and delete uploads. In a
/// host that shows no pages, use request_upload. The reply lists the uploads so far.
///
/// In short: Show a page on which the user can add and delete uploads.
///
/// Topics: drag and drop, picker, from my laptop, computer onto the server.
#[derive(Deserialize, JsonSchema)]
pub struct FileManager {}

crate::register_tool!(FileManager);

impl Tool for FileManager {
    const NAME: &str = "file_manager";
    const GROUP: Group = Group::Transfer;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(FILE_MANAGER);

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(|call| Ok(uploads(call, 30))).await
    }
}
