//! The page `docs/tools.md`.

use bem_arguments::{expectation, full};
use serde_json::Value;

use super::{Declared, Effect, TOOLS};

const INTRODUCTION: &str = "\
# Tools

`bem-mcp tools` prints this page from the tools' declarations.

Every reply is one JSON object with `ok`. A failure has `ok: false` and `error`, and sets MCP's `isError`. \
Numbers and booleans may be sent as strings. [runs.md](runs.md) explains the replies about runs and results, and \
[models.md](models.md) those about models.
";

pub fn markdown() -> String {
    let mut page = String::from(INTRODUCTION);
    for group in TOOLS.chunk_by(|a, b| a.group == b.group) {
        page += &format!("\n## {:?}\n", group[0].group);
        page.extend(group.iter().map(section));
    }
    page
}

fn section(tool: &Declared) -> String {
    let signature = tool.signature();
    let row = |(name, property): (&String, &Value)| {
        let default = match property.get("default") {
            Some(default) => format!("`{default}`"),
            None if signature.requires(name) => "required".into(),
            None => String::new(),
        };
        let meaning = full(&property["description"]);
        format!("| `{name}` | {} | {default} | {meaning} |\n", expectation(property))
    };
    let rows: String = signature.arguments().map(row).collect();
    let header = if rows.is_empty() {
        ""
    } else {
        "\n| Argument | Takes | Default | Meaning |\n|---|---|---|---|\n"
    };
    let effect = if tool.effect == Effect::Reads { " Read-only." } else { "" };
    format!("\n### `{}`\n\n{}{effect}\n{header}{rows}", tool.name, signature.description())
}
