//! The skills, for hosts that know only tools.

use rmcp::model::SKILL_MD;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool, given};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::skills::Library;
use crate::words::fitting;

/// Of a reply, what its text or its main list may take, and what a list beside that may.
const MAIN_BYTES: usize = 8400;
const SIDE_BYTES: usize = 1200;

/// List the guides (skills) on how to simulate, build, retrofit, check, troubleshoot and report.
///
/// Topics: guides, how-to, tutorials, workflows, best practice available, recommended way to go
/// about, approach.
#[derive(Deserialize, JsonSchema)]
pub struct ListSkills {
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(ListSkills);

impl Tool for ListSkills {
    const NAME: &str = "list_skills";
    const GROUP: Group = Group::Discovery;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let Library { skills, skipped } = call.skills().await?;
        let entries = skills.values().skip(self.offset).map(|skill| {
            json!({ "name": skill.header.name, "description": skill.header.description.trim() })
        });
        let entries: Vec<_> = entries.collect();
        let page = fitting(&entries, MAIN_BYTES);
        let mut reply = json!({ "skills": page, "count": page.len() });
        if page.len() < entries.len() {
            reply["total_available"] = skills.len().into();
            reply["next_offset"] = (self.offset + page.len()).into();
        }
        if !skipped.is_empty() {
            reply["message"] = format!("{} in SKILLS_DIR cannot be served.", skipped.len()).into();
            reply["skipped"] = fitting(&skipped, SIDE_BYTES).into();
        }
        Ok(reply)
    }
}

/// Read a guide (skill) before a task: its workflow, pitfalls and worked examples.
///
/// Topics: guide, how-to, tutorial, steps, walk me through the workflow, best practice, worked
/// example.
#[derive(Deserialize, JsonSchema)]
pub struct GetSkill {
    /// As list_skills gives it.
    name: String,
    /// One of its supporting_files, in place of the guide.
    file: Option<String>,
    /// A reply's next_offset.
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(GetSkill);

impl Tool for GetSkill {
    const NAME: &str = "get_skill";
    const GROUP: Group = Group::Discovery;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let library = call.skills().await?;
        call.blocking(move |_| {
            let skill = library.get(&self.name)?;
            let file = given(self.file);
            let text =
                skill.text(file.as_deref().map_or(SKILL_MD, |it| it.trim_start_matches("./")))?;
            let Some(rest) = text.get(self.offset..) else {
                refuse!(
                    "offset {} is no place in this text. Give a next_offset, or 0.",
                    self.offset
                )
            };
            let content = first_page(rest);
            let mut reply = json!({ "name": skill.header.name, "content": content });
            if content.len() < rest.len() {
                reply["next_offset"] = (self.offset + content.len()).into();
            }
            let others: Vec<_> = skill.paths().filter(|path| *path != SKILL_MD).collect();
            if file.is_none() && !others.is_empty() {
                let named = fitting(&others, SIDE_BYTES);
                reply["supporting_files"] = named.into();
                if named.len() < others.len() {
                    reply["supporting_files_total"] = others.len().into();
                }
            }
            Ok(reply)
        })
        .await
    }
}

/// As much as fits once it is JSON, up to the end of a line if it has one.
fn first_page(text: &str) -> &str {
    let mut left = MAIN_BYTES;
    let over = text.char_indices().find(|&(_, character)| {
        let bytes = match character {
            '"' | '\\' | '\n' | '\t' => 2,
            ..' ' => 6,
            _ => character.len_utf8(),
        };
        left.checked_sub(bytes).map(|rest| left = rest).is_none()
    });
    over.map_or(text, |(end, _)| &text[..text[..end].rfind('\n').map_or(end, |line| line + 1)])
}
