//! The tools over the Model Context Protocol.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::app::{App, Call, Progress};
use crate::tools::{self, Declared, Effect, TOOLS};

const INSTRUCTIONS: &str = "Building energy modelling with EnergyPlus and OpenStudio models. \
    Find a model with list_files and weather with list_weather_files, call run_simulation \
    (annual=true for an EUI), wait with get_run_status, then read extract_summary_metrics and \
    extract_end_use_breakdown. Tell the user of a run's verdict and warnings along with its figures.";

/// Hosts give up on a call that stays silent, so progress is repeated this often.
const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// Serves one host until it closes stdin. Nothing else may write to stdout.
pub async fn serve_stdio(app: Arc<App>) -> anyhow::Result<()> {
    let service = match Server(app.clone()).serve(rmcp::transport::io::stdio_pipes()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        service => service?,
    };
    tokio::spawn(async move { app.runs.tend().await });
    service.waiting().await?;
    Ok(())
}

struct Server(Arc<App>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("bem-mcp", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (call, updates) = Call::new(self.0.clone(), context.ct.clone());
        let reply = tokio::select! {
            reply = tools::call(&request.name, request.arguments.unwrap_or_default(), call) => reply,
            never = notify(&context, updates) => never,
        };
        Ok(match reply["ok"] == true {
            true => CallToolResult::structured(reply),
            false => CallToolResult::structured_error(reply),
        }
        .into())
    }
}

fn listed(tool: &Declared) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(tool.effect == Effect::Destroys)
        .idempotent(tool.effect != Effect::Adds)
        .open_world(false);
    let signature = tool.signature();
    Tool::new(tool.name, signature.description.as_str().to_owned(), signature.schema.clone())
        .with_annotations(annotations)
}

/// Passes a call's progress on, if the host asked for it. Never returns.
async fn notify<T>(
    context: &RequestContext<RoleServer>,
    mut updates: watch::Receiver<Progress>,
) -> T {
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
