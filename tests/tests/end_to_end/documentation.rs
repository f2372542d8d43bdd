//! The reference pages say what the program does.

use std::fs;

use crate::fixtures::*;

fn page(name: &str) -> String {
    fs::read_to_string(repository("docs").join(name)).unwrap()
}

#[test]
fn the_tool_reference_is_current() {
    let printed = Site::embedded().cli(&["tools"]).stdout;
    assert!(printed == page("tools.md"), "run: cargo run -- tools > docs/tools.md");
}

#[test]
fn every_setting_is_on_the_configuration_page() {
    let (help, page) = (Site::embedded().cli(&["--help"]).stdout, page("configuration.md"));
    let variables = help.split("[env: ").skip(1).map(|rest| rest.split(['=', ']']).next().unwrap());
    let flags = help
        .lines()
        .filter_map(|line| line.trim_start().split(' ').next())
        .filter(|word| word.starts_with("--"));
    let settings: Vec<_> = variables.chain(flags).map(|name| format!("`{name}`")).collect();
    assert!(settings.len() > 40);
    assert_mentions(page, &settings.iter().map(String::as_str).collect::<Vec<_>>());
}
