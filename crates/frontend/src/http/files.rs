//! Uploads and downloads through signed links. Both stream, whatever the file's size.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio_util::io::ReaderStream;

use super::guard::{Share, stated_length};
use super::{Refusal, Shared, Site};
use crate::audit;
use crate::call::{Call, Caller};
use crate::failure::{Failure, Result, refuse};
use crate::roots::{Confined, Roots};
use crate::staging::plain_name;
use crate::transfer::{Grant, Link, Upload, bundle};
use crate::words::{file_name, fitting, merged, shown};

/// So a user has about sixteen at once.
const TRANSFER_PARTS: u32 = 60;
const CHUNK_BYTES: usize = 128 << 10;
const SILENCE: Duration = Duration::from_secs(60);

fn admit(site: &Site, token: &str) -> Result<(Call, Grant, Share), Refusal> {
    let link = Link::verify(&site.app, token)
        .map_err(|failure| Refusal(StatusCode::FORBIDDEN, failure.message))?;
    let user = site.app.user(&link.user)?;
    let share = Share::take(&user, TRANSFER_PARTS)?;
    Ok((Call::new(site.app.clone(), Caller { user, server_url: None }).0, link.grant, share))
}

fn wrong_method(right: &str) -> Refusal {
    Refusal(StatusCode::METHOD_NOT_ALLOWED, format!("This link is for {right}."))
}

pub async fn upload(
    State(site): Shared,
    Path((token, _)): Path<(String, String)>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let (call, Grant::Upload { name, extract }, _share) = admit(&site, &token)? else {
        return Err(wrong_method("a download, by GET"));
    };
    let upload = receive(&call, name, extract, stated_length(&headers), body).await?;
    audit::record(&call.user.name, "file_uploaded", json!({ "path": upload.path }));
    let folder = upload.path.clone();
    let files = call.blocking(move |call| {
        let roots = &call.user.roots;
        let files: Vec<_> = roots
            .contents(&roots.confine(folder.as_ref())?)?
            .iter()
            .map(|(_, file)| shown(file.path()))
            .collect();
        Ok((!files.is_empty())
            .then(|| json!({ "file_count": files.len(), "files": fitting(&files, 4000) })))
    });
    Ok(Json(merged(merged(json!({ "ok": true }), json!(upload)), files.await?.unwrap_or_default())))
}

/// Nothing is kept of an upload that breaks off or is refused.
async fn receive(
    call: &Call,
    name: String,
    extract: bool,
    length: Option<u64>,
    body: Body,
) -> Result<Upload> {
    let uploads = &call.user.uploads;
    uploads.check_size(length.unwrap_or(0))?;
    call.user.make_home()?;
    let reserve =
        async |bytes| call.blocking(move |call| call.user.uploads.reserve(bytes, 0)).await;
    let (mut room, mut reserved) =
        (vec![reserve(length.unwrap_or(0).max(1)).await?], length.unwrap_or(0));

    let scratch = uploads.scratch()?;
    let mut file =
        tokio::io::BufWriter::with_capacity(CHUNK_BYTES, tokio::fs::File::from(scratch.reopen()?));
    let (mut chunks, mut received) = (body.into_data_stream(), 0);
    let unwritable = |error| {
        Failure::new(format!("The server cannot store the upload ({error}). Tell its operator."))
    };
    loop {
        let chunk = match tokio::time::timeout(SILENCE, chunks.next()).await {
            Ok(None) => break,
            Ok(Some(Ok(chunk))) => chunk,
            _ => refuse!("The upload broke off. Send it again."),
        };
        received += chunk.len() as u64;
        uploads.check_size(received)?;
        // With no length stated, room is taken in growing steps.
        if received > reserved {
            let more = received + received / 8 - reserved;
            room.push(reserve(more).await?);
            reserved += more;
        }
        file.write_all(&chunk).await.map_err(unwritable)?;
    }
    file.flush().await.map_err(unwritable)?;
    call.blocking(move |call| {
        let _room = room;
        call.user.uploads.keep(scratch, &name, extract)
    })
    .await
}

pub async fn download(
    State(site): Shared,
    Path((token, name)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let (call, Grant::Download { paths }, share) = admit(&site, &token)? else {
        return Err(wrong_method("an upload, by PUT"));
    };
    audit::record(&call.user.name, "file_downloaded", json!({ "paths": paths }));
    // The paths pass the roots again, as what is there may have changed since the link was made.
    let contents = call.blocking(move |call| contents(&call.roots()?, &paths)).await?;
    // A report holds users' text, so no browser may take it for a page of ours.
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", plain_name(name.as_ref()))),
        (CONTENT_SECURITY_POLICY, "sandbox".into()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (CACHE_CONTROL, "no-store".into()),
    ];
    Ok(match contents {
        Contents::File(file, length) => {
            let chunks = ReaderStream::with_capacity(tokio::fs::File::from(file), CHUNK_BYTES)
                .inspect(move |_| _ = &share);
            (headers, [(CONTENT_LENGTH, length)], Body::from_stream(chunks)).into_response()
        }
        Contents::Bundle(files) => (headers, zipped(files, share)).into_response(),
    })
}

enum Contents {
    File(std::fs::File, u64),
    Bundle(Vec<(String, Confined)>),
}

fn contents(roots: &Roots, paths: &[String]) -> Result<Contents> {
    let (mut files, mut names) = (Vec::new(), std::collections::HashSet::new());
    for (index, path) in paths.iter().enumerate() {
        let found = roots.find(path)?;
        // Every run's report has the same name.
        let name = file_name(found.path());
        let name = if names.insert(name.clone()) { name } else { format!("{}-{name}", index + 1) };
        match (found.path().is_dir(), paths.len()) {
            (true, _) => files.extend(
                roots
                    .contents(&found)?
                    .into_iter()
                    .map(|(inner, file)| (format!("{name}/{}", shown(&inner)), file)),
            ),
            (false, 1) => {
                let file = found.open()?;
                let length = file.metadata()?.len();
                return Ok(Contents::File(file, length));
            }
            (false, _) => files.push((name, found)),
        }
    }
    Ok(Contents::Bundle(files))
}

/// An error breaks the connection, so that half a zip does not pass for a whole one.
fn zipped(files: Vec<(String, Confined)>, share: Share) -> Body {
    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let _share = share;
        let mut connection = BufWriter::with_capacity(CHUNK_BYTES, Chunks(sender.clone()));
        let files = files.into_iter().map(|(name, file)| Ok((name, file.open()?)));
        if let Err(failure) = bundle::pack(&mut connection, files) {
            _ = sender.blocking_send(Err(io::Error::other(failure.message)));
        }
    });
    Body::from_stream(stream::poll_fn(move |context| chunks.poll_recv(context)))
}

struct Chunks(mpsc::Sender<io::Result<Bytes>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .blocking_send(Ok(Bytes::copy_from_slice(bytes)))
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
