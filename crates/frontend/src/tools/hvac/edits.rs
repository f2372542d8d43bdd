//! What the tools that change loops have in common.

use bem_document::Fields;
use bem_hvac::editing::Wanted;
use bem_hvac::takeover::Taken;
use bem_hvac::topology::Builder;
use bem_standards::{Code, Template};
use serde_json::{Value, json};

use super::flow_paths::put;
use crate::call::Call;
use crate::failure::Result;
use crate::words::fitting;

const WARNING_BYTES: usize = 3000;

/// A line for the change log, and the reply.
type Outcome = Result<(String, Value)>;

pub async fn build(
    call: &Call,
    edit: impl FnOnce(&mut Builder) -> Outcome + Send + 'static,
) -> Result<Value> {
    call.edit_model(move |model| edit(&mut Builder::new(model)?)).await
}

/// For new equipment, which is as efficient as today's code requires.
pub async fn build_to_code(
    call: &Call,
    edit: impl FnOnce(&mut Builder, Code) -> Outcome + Send + 'static,
) -> Result<Value> {
    let standards = call.blocking(Call::standards).await?;
    build(call, move |b| edit(b, standards.code(Template::CURRENT))).await
}

/// Hosts send empty text for an argument that they do not mean.
pub fn stated(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

pub fn wanted<'a>(kind: &'a str, name: Option<&'a str>, properties: &'a Fields) -> Wanted<'a> {
    Wanted { kind, name, properties }
}

/// A reply, with all that the edit removed and warns of.
pub fn with_effects(taken: &Taken, mut reply: Value) -> Value {
    put(&mut reply, "removed_objects", json!(taken.removed_by_type()));
    put(&mut reply, "warnings", fitting(&taken.warnings, WARNING_BYTES));
    reply
}
