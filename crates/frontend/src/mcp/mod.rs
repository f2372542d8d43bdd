//! The tools over the Model Context Protocol.

mod catalogues;
mod prompts;
mod resources;
mod skills;
mod tasks;

use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, ContentBlock,
    CreateTaskResult, GetPromptRequestParams, GetPromptResponse, GetSkillRequestParams,
    GetSkillResult, GetTaskParams, GetTaskResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
    MetaObject, PaginatedRequestParams, ProgressNotificationParam, ProtocolVersion,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations, UpdateTaskParams,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use crate::app::App;
use crate::call::{Call, Caller, Progress};
use crate::tool_set::ToolSet;
use crate::tools::{self, Declared, Effect, RunSimulation, TOOLS, Tool as _};
use crate::workspace::Workspace;

const INSTRUCTIONS: &str = "Building energy modelling with EnergyPlus and OpenStudio. \
    Before a task, read its guide: list_skills, then get_skill. recommend_tools finds any tool. \
    To start: create_new_building, or list_files and load_model. Then run_simulation \
    (annual=true for an EUI) and extract_summary_metrics; diagnose_run if it is not sound. \
    A tool works on the current model unless its argument model gives another's handle. \
    A file changes only on save_model, and undo_change takes an edit back. \
    On a remote server, request_upload and request_download move files. \
    Give figures with their units, and tell the user of a run's verdict, warnings and assumptions. \
    In the guides' examples, \"$name.key\" stands for that value of an earlier reply.";

/// Hosts give up on a call that stays silent, so progress is repeated this often.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";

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
    match (Server { caller: Some(Caller::owner(&app, workspace)), app, tools: None })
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
    /// The set that a lasting connection's address asked for.
    pub tools: Option<ToolSet>,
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
        let mut capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources()
            .enable_prompts()
            .enable_skills()
            .enable_tasks()
            .build();
        capabilities.extensions.get_or_insert_default().entry(APPS_EXTENSION.into()).or_default();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("bem-mcp", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        only_page(page)?;
        let asked = context.extensions.get::<Parts>().map(|request| ToolSet::in_url(&request.uri));
        let asked = asked.transpose().map_err(|cause| ErrorData::invalid_params(cause, None))?;
        let set =
            asked.flatten().or(self.tools).or(self.app.settings.tools).unwrap_or(ToolSet::All);
        let tools = TOOLS.iter().filter(|tool| set.has(tool.name));
        Ok(ListToolsResult::with_all_items(tools.map(listed).collect()))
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
        // Nothing more may be sent for a request that is cancelled, though work that has begun goes on.
        let attend = async {
            context.ct.run_until_cancelled(notify(&context, updates)).await;
            context.ct.cancelled().await;
            drop(abandon);
            std::future::pending().await
        };
        let reply = tokio::select! {
            reply = tools::call(&request.name, request.arguments.unwrap_or_default(), call) => reply,
            never = attend => never,
        };
        if !TOOLS.iter().any(|tool| tool.name == request.name) {
            let message = reply["error"].as_str().unwrap_or_default().to_owned();
            return Err(ErrorData::invalid_params(message, None));
        }
        let is_going = request.name == RunSimulation::NAME && reply["run"]["ended_at"].is_null();
        Ok(match reply["run_id"].as_str().filter(|_| is_going && takes_tasks(&context)) {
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

    async fn list_prompts(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        only_page(page)?;
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(request).map(Into::into)
    }

    async fn list_skills(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        only_page(page)?;
        skills::list(&Call::new(self.app.clone(), self.caller(&context)?).0).await
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        skills::get(request.uri, &Call::new(self.app.clone(), self.caller(&context)?).0).await
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        only_page(page)?;
        Ok(ListResourcesResult::with_all_items(resources::fixed()))
    }

    async fn list_resource_templates(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        only_page(page)?;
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

/// Every list is given whole, so no cursor can be one of ours.
fn only_page(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|page| page.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("The list has one page. Give no cursor.", None)),
        None => Ok(()),
    }
}

/// Earlier revisions have no such extension, and their results cannot say that they are a task.
fn takes_tasks(context: &Context) -> bool {
    let first = ProtocolVersion::V_2026_07_28;
    context.protocol_version().is_some_and(|version| version.as_str() >= first.as_str())
        && context.client_capabilities().is_some_and(|declared| declared.supports_tasks())
}

fn tool_result(reply: Value) -> CallToolResult {
    match reply["ok"] == true {
        true => CallToolResult::structured(reply),
        false => CallToolResult::structured_error(reply),
    }
}

fn listed(tool: &Declared) -> Tool {
    // A hint is left out where the protocol's default says the same, or gives it no meaning.
    let annotations = ToolAnnotations::new().open_world(tool.reaches_out);
    let annotations = match tool.effect {
        Effect::Reads => annotations.read_only(true),
        Effect::Adds => annotations.destructive(false),
        Effect::Sets => annotations.destructive(false).idempotent(true),
        Effect::Destroys => annotations.destructive(true),
    };
    let signature = tool.signature();
    let mut listed = Tool::new(tool.name, signature.summary(), signature.brief_schema());
    listed.meta = tool.page.map(|page| {
        MetaObject([("ui".into(), json!({ "resourceUri": page }))].into_iter().collect())
    });
    listed.with_annotations(annotations)
}

/// Passes a call's progress on, if the host asked for it.
async fn notify(context: &Context, mut updates: watch::Receiver<Progress>) {
    if let Some(token) = context.meta.get_progress_token() {
        let mut sent = 0.0;
        while !matches!(timeout(KEEP_ALIVE, updates.changed()).await, Ok(Err(_))) {
            let Progress { percent, message } = updates.borrow_and_update().clone();
            // The protocol wants each value above the last, also while a run waits or starts again,
            // so there must always be room for one more.
            sent = percent.min(99.9).max(sent + (100.0 - sent) * 1e-4);
            let progress = ProgressNotificationParam::new(token.clone(), sent)
                .with_total(100.0)
                .with_message(message);
            _ = context.peer.notify_progress(progress).await;
        }
    }
}
