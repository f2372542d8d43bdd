//! Built-in measures: as tools of their own, and as entries that the tools for measures take.

pub(super) mod lists;

use bem_document::Rejected;
use bem_retrofit::{CATALOGUE, Category, Entry};
use serde_json::{Map, Value, json};

use super::{Declared, Effect, Group, MODEL, given, with_model};
use crate::call::Call;
use crate::failure::Result;
use crate::words::{clipped, merged};
use crate::workspace::Access;

/// Those that are tools.
pub(super) fn tools() -> impl Iterator<Item = Declared> {
    fn entry(name: &str) -> &'static Entry {
        bem_retrofit::find(name).expect("each of these tools is in the catalogue")
    }
    CATALOGUE.iter().filter(|own| own.is_tool).map(|own| Declared {
        name: own.name,
        group: Group::Retrofits,
        effect: if own.category == Category::Cleanup { Effect::Destroys } else { Effect::Adds },
        reaches_out: false,
        page: None,
        error_is_code: false,
        describe: |name| with_model(entry(name).signature().clone()),
        signature: Default::default(),
        run: |mut arguments, mut call| {
            call.model = given(arguments.remove(MODEL).and_then(|it| it.as_str().map(Into::into)));
            Box::pin(async move { apply(&call, entry(call.tool), arguments).await })
        },
    })
}

/// As one change of the call's model.
pub(super) async fn apply(
    call: &Call,
    entry: &'static Entry,
    arguments: Map<String, Value>,
) -> Result<Value> {
    call.on_model(Access::Write, move |model, call| {
        let standards = || call.standards().map_err(|failure| Rejected(failure.message));
        model.edit(call, |document| {
            let outcome = entry.apply(document, arguments, &standards)?;
            let summary = clipped(&format!("{}. {}", entry.title, outcome.summary()), 300);
            // It has no folder, and leaves no file.
            let places = json!({ "measure_dir": entry.name, "run_dir": "", "built_in": true });
            Ok((summary, merged(outcome.to_json(), places)))
        })
    })
    .await
}

/// As `list_measure_arguments` describes a script.
pub(super) fn describe(entry: &Entry) -> Value {
    let signature = entry.signature();
    let argument = |(name, property): (&String, &Value)| {
        let kind = match property["type"].as_str() {
            _ if property["enum"].is_array() => "Choice",
            Some("number") => "Double",
            Some("integer") => "Integer",
            Some("boolean") => "Boolean",
            _ => "String",
        };
        let mut described = json!({
            "name": name,
            "display_name": name.replace('_', " "),
            "type": kind,
            "required": signature.requires(name),
            "description": property["description"],
            "takes": bem_arguments::expectation(property),
        });
        if let Some(default) = property.get("default") {
            let text = default.as_str().map_or_else(|| default.to_string(), Into::into);
            described["default_value"] = text.into();
        }
        if let Some(choices) = property.get("enum") {
            described["choices"] = choices.clone();
        }
        described
    };
    json!({
        "measure_name": entry.title,
        "measure_type": "ModelMeasure",
        "measure_dir": entry.name,
        "built_in": true,
        "formats": if entry.needs_osm { "OSM" } else { "OSM, IDF, epJSON" },
        "description": signature.description,
        "arguments": signature.arguments().map(argument).collect::<Value>(),
    })
}
