//! The tools over the Model Context Protocol.

mod resources;
mod tasks;

use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, ContentBlock,
    CreateTaskResult, GetTaskParams, GetTaskResult, Implementation, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, MetaObject, PaginatedRequestParams,
    ProgressNotificationParam, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations, UpdateTaskParams,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use crate::app::App;
use crate::call::{Call, Caller, Progress};
use crate::tools::{self, Declared, Effect, RunSimulation, TOOLS, Tool as _};
use crate::workspace::Workspace;

const INSTRUCTIONS: &str = "Building energy modelling with EnergyPlus and OpenStudio models. \
    Find a model with list_files and weather with list_weather_files, call run_simulation \
    (annual=true for an EUI), wait with get_run_status, then read extract_summary_metrics and \
    extract_end_use_breakdown. On a remote server, request_upload and request_download move files. \
    To change a model: load_model, the object tools, validate_model, then run_simulation with no \
    path; a file changes only on save_model, and undo_change takes an edit back. \
    Tell the user of a run's verdict and warnings along with its figures.";

/// Hosts give up on a call that stays silent, so progress is repeated this often.
const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// Serves one host until it closes stdin. Nothing else may write to stdout.
pub async fn serve_stdio(app: Arc<App>) -> anyhow::Result<()> {
    let ((stdin, stdout), stopping) = (rmcp::transport::io::stdio_pipes(), app.stopping.clone());
    // Calls that wait would otherwise hold up the exit.
    let stdin = InspectReader::new(stdin, move |read| {
        if read.is_empty() {
            stopping.cancel();
        }
    });
    let (workspace, _held) = match &app.settings.workspace {
        Some(name) => Workspace::claim(&app.owner, name)?,
        None => (Workspace::passing(), None),
    };
    match (Server { caller: Some(Caller::owner(&app, workspace)), app })
        .serve((stdin, stdout))
        .await
    {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        service => _ = service?.waiting().await?,
    }
    Ok(())
}

pub struct Server {
    pub app: Arc<App>,
    /// Who is at the other end of a lasting connection. Otherwise each request says.
    pub caller: Option<Caller>,
}

type Context = RequestContext<RoleServer>;

impl Server {
    fn caller(&self, context: &Context) -> Result<Caller, ErrorData> {
        let signed_in = || context.extensions.get::<Parts>()?.extensions.get::<Caller>();
        let caller = self.caller.as_ref().or_else(signed_in).cloned();
        let mut caller =
            caller.ok_or_else(|| ErrorData::invalid_request("nobody is signed in", None))?;
        // This host opens a session for each call, and names the conversation here.
        if let Some(Value::String(conversation)) =
            context.meta.get("openai/session").filter(|_| self.caller.is_none())
        {
            caller.workspace = Workspace::named(conversation);
        }
        Ok(caller)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder().enable_tools().enable_resources().enable_tasks().build(),
        )
        .with_server_info(Implementation::new("bem-mcp", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = self.caller(&context)?;
        let (call, updates) = Call::new(self.app.clone(), caller.clone());
        let picture = call.picture.clone();
        let abandon = call.abandoned.clone().drop_guard();
        let heed_cancellation = async {
            context.ct.cancelled().await;
            drop(abandon);
            std::future::pending().await
        };
        let reply = tokio::select! {
            reply = tools::call(&request.name, request.arguments.unwrap_or_default(), call) => reply,
            never = heed_cancellation => never,
            never = notify(&context, updates) => never,
        };
        let takes_tasks =
            context.client_capabilities().is_some_and(|declared| declared.supports_tasks());
        let is_going = request.name == RunSimulation::NAME && reply["run"]["ended_at"].is_null();
        Ok(match reply["run_id"].as_str().filter(|_| takes_tasks && is_going) {
            Some(id) => {
                CallToolResponse::Task(CreateTaskResult::new(tasks::get(&caller, id).await?.task))
            }
            None => {
                let mut result = tool_result(reply);
                let png = picture.get().map(|png| BASE64_STANDARD.encode(png));
                result.content.extend(png.map(|png| ContentBlock::image(png, "image/png")));
                result.into()
            }
        })
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        context: Context,
    ) -> Result<GetTaskResult, ErrorData> {
        tasks::get(&self.caller(&context)?, &request.task_id).await.map(GetTaskResult::new)
    }

    /// A run asks for no input, so there is nothing to update.
    async fn update_task(
        &self,
        request: UpdateTaskParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        tasks::get(&self.caller(&context)?, &request.task_id).await.map(drop)
    }

    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        tasks::cancel(&self.caller(&context)?, &request.task_id).await
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::fixed()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (call, _) = Call::new(self.app.clone(), self.caller(&context)?);
        Ok(ReadResourceResult::new(vec![resources::read(&request.uri, &call).await?]).into())
    }
}

fn tool_result(reply: Value) -> CallToolResult {
    match reply["ok"] == true {
        true => CallToolResult::structured(reply),
        false => CallToolResult::structured_error(reply),
    }
}

fn listed(tool: &Declared) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(tool.effect == Effect::Destroys)
        .idempotent(tool.effect != Effect::Adds)
        .open_world(tool.reaches_out);
    let signature = tool.signature();
    let mut listed = Tool::new(tool.name, signature.description.clone(), signature.schema.clone());
    listed.meta = tool.page.map(|page| {
        MetaObject([("ui".into(), json!({ "resourceUri": page }))].into_iter().collect())
    });
    listed.with_annotations(annotations)
}

/// Passes a call's progress on, if the host asked for it. Never returns.
async fn notify<T>(context: &Context, mut updates: watch::Receiver<Progress>) -> T {
    if let Some(token) = context.meta.get_progress_token() {
        let mut sent = 0.0;
        while !matches!(timeout(KEEP_ALIVE, updates.changed()).await, Ok(Err(_))) {
            let Progress { percent, message } = updates.borrow_and_update().clone();
            // The protocol wants each value above the last, also while a run waits or starts again.
            sent = percent.max(sent + (100.0 - sent) * 1e-4);
            let progress = ProgressNotificationParam::new(token.clone(), sent)
                .with_total(100.0)
                .with_message(message);
            _ = context.peer.notify_progress(progress).await;
        }
    }
    std::future::pending().await
}
