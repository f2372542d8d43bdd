//! Each command of the command line, from its start to its exit.

use bem_tests::fixtures::chicago;
use bem_tests::{Site, program};
use serde_json::json;

use super::clock::{Timing, repeat};
use super::inputs::Inputs;
use crate::timed;

/// What follows `bem-mcp`, and whether it waits on an engine.
pub const COMMANDS: [(&str, bool); 16] = [
    ("call get_versions", false),
    (r#"call load_model {"file_path":"malls.idf"}"#, false),
    (r#"call list_objects {"object_type":"Zone"}"#, false),
    (r#"call update_objects {"object_type":"Material","scale":{"thickness":1.01}}"#, false),
    ("config claude-code", false),
    ("demo", true),
    ("doctor", true),
    ("run cottage.idf --weather chicago.epw --design-day", true),
    ("settings", false),
    ("setup", false),
    ("skills install", false),
    ("study study.json", true),
    ("token add ann", false),
    ("token list", false),
    ("token revoke ann", false),
    ("tools", false),
];

/// The commands that `--help` lists.
pub fn listed() -> Vec<String> {
    let help = Site::embedded().other_command(&program("bem-mcp")).arg("-h").output().unwrap();
    let help = String::from_utf8(help.stdout).unwrap();
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect()
}

pub fn site(inputs: &Inputs) -> Site {
    let site = inputs.site();
    inputs.write_files(&site);
    site.write("chicago.epw", chicago());
    site.write("study.json", inputs.study(&site).to_string());
    let load = json!({ "file_path": "malls.idf" }).to_string();
    assert!(site.cli(&["call", "load_model", &load]).succeeded);
    let home = site.path("../home");
    site.with("CLAUDE_CONFIG_DIR", home.display())
}

pub fn time(site: &Site, command: &str, waits_on_engine: bool) -> Timing {
    repeat(waits_on_engine, || {
        if command.starts_with("token revoke") {
            site.token("ann");
        }
        let (finished, seconds) = timed(|| site.cli(&Vec::from_iter(command.split(' '))));
        if finished.succeeded { Ok(seconds) } else { Err(finished.stderr + &finished.stdout) }
    })
}
