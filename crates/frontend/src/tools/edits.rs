//! Serves the tools of `bem_edits` on the call's model.

use bem_document::Rejected;
use bem_edits::{Entry, Refusal};
use serde_json::{Map, Value};

use super::Effect;
use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::workspace::Access;

/// A query, or one change of the model.
pub(super) async fn run(
    call: &Call,
    entry: &'static Entry,
    arguments: Map<String, Value>,
) -> Result<Value> {
    if entry.effect == Effect::Reads {
        return call.read_model(move |model| Ok(entry.read(model, arguments)?)).await;
    }
    call.on_model(Access::Write, move |model, call| {
        let standards = || call.standards().map_err(|failure| Rejected(failure.message));
        model.edit(call, |document| {
            let refused = |Refusal { cause, details }| Failure { details, ..cause.into() };
            entry.change(document, arguments, &standards).map_err(refused)
        })
    })
    .await
}
