//! The transport of MCP 2024-11-05: the server's messages go down one event stream, and the
//! client's are posted to an address that the stream names.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{StatusCode, Uri};
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_channel::mpsc;
use futures_util::{SinkExt, Stream, StreamExt, stream};
use rmcp::ServiceExt;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use serde::Deserialize;

use super::guard::Share;
use super::{Refusal, Shared, Site};
use crate::call::Caller;
use crate::mcp::Server;
use crate::tool_set::ToolSet;
use crate::user::Name;
use crate::workspace::Workspace;

const UNREAD_MESSAGES: usize = 16;

/// Each open stream's way in, by its user and its id.
pub type Streams = Mutex<HashMap<(Name, String), mpsc::Sender<ClientJsonRpcMessage>>>;

/// Ends the session when its stream goes.
struct Session(Arc<Site>, (Name, String), #[expect(dead_code, reason = "it is only held")] Share);

impl Drop for Session {
    fn drop(&mut self) {
        self.0.streams.lock().expect("no holder panics").remove(&self.1);
    }
}

pub async fn open(
    State(site): Shared,
    Extension(caller): Extension<Caller>,
    Extension(share): Extension<Share>,
    url: Uri,
) -> Result<Sse<impl Stream<Item = Result<Event, Infallible>>>, Refusal> {
    let tools = ToolSet::in_url(&url).map_err(|cause| Refusal(StatusCode::BAD_REQUEST, cause))?;
    let (to_server, from_client) = mpsc::channel(UNREAD_MESSAGES);
    let (to_client, from_server) = mpsc::channel::<ServerJsonRpcMessage>(UNREAD_MESSAGES);
    let key = (caller.user.name.clone(), bem_jobs::JobId::new().to_string());
    site.streams.lock().expect("no holder panics").insert(key.clone(), to_server);
    // Relative, so that it holds under any name or prefix by which the stream was reached.
    let endpoint =
        Event::default().event("endpoint").data(format!("messages/?session_id={}", key.1));

    let server = Server {
        app: site.app.clone(),
        caller: Some(Caller { workspace: Workspace::passing(), ..caller }),
        tools,
    };
    tokio::spawn(
        async move { server.serve((to_client, from_client)).await.ok()?.waiting().await.ok() },
    );
    let stopping = site.app.stopping.clone().cancelled_owned();
    let session = Session(site, key, share);
    let messages = from_server.map(move |message| {
        let _ = &session;
        Event::default().event("message").json_data(message).expect("a message is JSON")
    });
    Ok(Sse::new(stream::iter([endpoint]).chain(messages).map(Ok).take_until(stopping))
        .keep_alive(KeepAlive::default()))
}

#[derive(Deserialize)]
pub struct Address {
    session_id: String,
}

pub async fn receive(
    State(site): Shared,
    Extension(caller): Extension<Caller>,
    Extension(share): Extension<Share>,
    Query(address): Query<Address>,
    body: Bytes,
) -> Result<StatusCode, Refusal> {
    let gone = || Refusal(StatusCode::NOT_FOUND, "This session has ended. Open /sse again.".into());
    let key = (caller.user.name.clone(), address.session_id);
    let mut sender =
        site.streams.lock().expect("no holder panics").get(&key).cloned().ok_or_else(gone)?;
    let message = serde_json::from_slice(&body);
    let mut message: ClientJsonRpcMessage = message.map_err(|error| {
        Refusal(StatusCode::BAD_REQUEST, format!("The body is not a JSON-RPC message: {error}."))
    })?;
    if let ClientJsonRpcMessage::Request(request) = &mut message {
        request.request.extensions_mut().insert(share);
    }
    sender.send(message).await.map_err(|_| gone())?;
    Ok(StatusCode::ACCEPTED)
}
