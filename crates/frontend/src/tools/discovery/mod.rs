//! How a host finds its way among the tools.

mod search;

use bem_arguments::{expectation, full};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::search::Found;
use super::{Effect, Group, Tool, dispatch};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::words::fitting;

const MAX_TASK_BYTES: usize = 4000;
const RECOMMENDED: usize = 8;
const WITH_ARGUMENTS: usize = 3;
const REPLY_BYTES: usize = 9000;
/// As openstudio-mcp names them.
const PEER_GROUPS: [&str; 8] =
    ["core", "geometry", "hvac", "simulation", "results", "measures", "loads", "envelope"];

/// Find the tools for a task, listed or not. The best come with all their arguments, explained.
///
/// Topics: which tool should I use, what can you do, help.
#[derive(Deserialize, JsonSchema)]
pub struct RecommendTools {
    /// In plain words, or a tool's name.
    task_description: String,
}

crate::register_tool!(RecommendTools);

impl Tool for RecommendTools {
    const NAME: &str = "recommend_tools";
    const GROUP: Group = Group::Discovery;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, _: &Call) -> Result<Value> {
        let task = self.task_description.trim();
        if task.is_empty() || task.len() > MAX_TASK_BYTES {
            refuse!(
                "task_description must have from 1 to {MAX_TASK_BYTES} bytes. Say what is to be \
                 done in one sentence."
            );
        }
        let found = search::ranked(task, RECOMMENDED);
        let group = found.first().map_or("core", |best| peer_group(best.tool.group));
        let described = |(rank, found)| describe(found, rank < WITH_ARGUMENTS);
        let tools: Vec<_> = found.into_iter().enumerate().map(described).collect();
        let mut reply = json!({
            "recommended_group": group,
            "tools": fitting(&tools, REPLY_BYTES),
            "also_available": PEER_GROUPS.iter().filter(|other| **other != group).collect::<Vec<_>>(),
        });
        if tools.is_empty() {
            reply["note"] =
                "No tool has these words. Try others, in English, or list_skills.".into();
        }
        Ok(reply)
    }
}

fn describe(Found { tool, retrofit }: &Found, with_arguments: bool) -> Value {
    let signature = retrofit.map_or(tool.signature(), |retrofit| retrofit.signature());
    let description = if with_arguments { signature.description() } else { signature.summary() };
    let mut described = json!({ "name": tool.name, "description": description });
    if let Some(retrofit) = retrofit {
        described["measure_dir"] = retrofit.name.into();
    }
    let argument = |(name, property): (&String, &Value)| {
        let need = match property.get("default") {
            Some(default) => format!(", by default {default}"),
            None if signature.requires(name) => ", required".into(),
            None => String::new(),
        };
        let text = format!("{}{need}. {}", expectation(property), full(&property["description"]));
        (name.clone(), Value::from(text.trim_end()))
    };
    if with_arguments {
        let key = if retrofit.is_some() { "measure_arguments" } else { "arguments" };
        described[key] = signature.arguments().map(argument).collect();
    }
    described
}

fn peer_group(group: Group) -> &'static str {
    match group {
        Group::Spaces | Group::Geometry => "geometry",
        Group::Hvac => "hvac",
        Group::Simulation | Group::Weather | Group::Studies => "simulation",
        Group::Results | Group::Views | Group::Metering => "results",
        Group::Measures | Group::Retrofits => "measures",
        Group::Loads | Group::Schedules => "loads",
        Group::Constructions => "envelope",
        _ => "core",
    }
}

/// Call a tool that is not in your list. recommend_tools finds it, and gives its arguments.
///
/// Only the reduced tool sets list this one.
#[derive(Deserialize, JsonSchema)]
pub struct CallTool {
    name: String,
    #[serde(default)]
    arguments: Map<String, Value>,
}

crate::register_tool!(CallTool);

impl Tool for CallTool {
    const NAME: &str = "call_tool";
    const GROUP: Group = Group::Discovery;
    const EFFECT: Effect = Effect::Destroys;
    const REACHES_OUT: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        if self.name == Self::NAME {
            refuse!("call_tool cannot call itself. Name the tool that does the work.");
        }
        dispatch(&self.name, self.arguments, call.clone()).await
    }
}
