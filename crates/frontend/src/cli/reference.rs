//! The page `docs/settings.md`, from the settings' declarations.

use clap::{Arg, Command};

const INTRODUCTION: &str = "\
# Settings

`bem-mcp settings` prints this page from the settings' declarations. [configuration.md](configuration.md) and \
[operations.md](operations.md) explain how they work together.

A flag wins over its variable, and an empty variable counts as unset. `bem-worker` takes the groups from Storage to \
Monitoring. Without Redis, the frontend passes those to its local worker.
";

/// What the libraries and programs that we use read by themselves.
const INHERITED: [(&str, &str); 7] = [
    ("`HOME`, `XDG_DATA_HOME`, `XDG_CACHE_HOME`", "`~`, `~/.local/share` and `~/.cache`"),
    ("`PATH`", "Where Python and an EnergyPlus of your own are looked for"),
    ("`TMPDIR`", "Where files in transit are kept"),
    ("`PIP_*`", "pip's mirror or offline folder, for [installing the engines](engines.md)"),
    ("`AWS_*`", "The keys and the endpoint of a [blob store on S3](queue.md#the-blob-store)"),
    ("`HTTPS_PROXY`, `HTTP_PROXY`, `NO_PROXY`", "The proxy for downloads, S3 and an issuer's keys"),
    ("`SSL_CERT_FILE`, `SSL_CERT_DIR`", "The certificates to trust, in place of the system's"),
];

pub fn markdown(program: &Command) -> String {
    let mut page = String::from(INTRODUCTION);
    let mut add_table = |heading: &str, rows: String| {
        page += &format!(
            "\n## {heading}\n\n| Variable | Flag | Default | Meaning |\n|---|---|---|---|\n{rows}"
        );
    };
    let settings: Vec<_> = program.get_arguments().collect();
    for group in settings.chunk_by(|a, b| a.get_help_heading() == b.get_help_heading()) {
        let rows = group.iter().map(|setting| row("", setting));
        add_table(group[0].get_help_heading().unwrap_or("General"), rows.collect());
    }
    add_table("Of one command", rows_of_commands("", program));
    page += "\n## From the system\n\n| Variables | Decide |\n|---|---|\n";
    page.extend(INHERITED.map(|(names, meaning)| format!("| {names} | {meaning} |\n")));
    page
}

/// A command's own flag is a setting only if it has a variable.
fn rows_of_commands(prefix: &str, parent: &Command) -> String {
    let mut rows = String::new();
    for command in parent.get_subcommands() {
        let prefix = format!("{prefix}{} ", command.get_name());
        let settings = command.get_arguments().filter(|flag| flag.get_env().is_some());
        rows.extend(settings.map(|setting| row(&prefix, setting)));
        rows += &rows_of_commands(&prefix, command);
    }
    rows
}

fn row(command: &str, setting: &Arg) -> String {
    let help = setting.get_help().map(ToString::to_string).unwrap_or_default();
    // A default that is worked out at the start is given in words, where clap would print it.
    let (mut meaning, default) = match help.split_once(" [default: ") {
        Some((meaning, words)) => (meaning.to_owned(), words.trim_end_matches(']').to_owned()),
        None => (help, default_value(setting)),
    };
    let choices: Vec<_> =
        setting.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
    let takes_value = setting.get_action().takes_values();
    if takes_value && !choices.is_empty() && !setting.is_hide_possible_values_set() {
        meaning += &format!(". One of {}", choices.join(", "));
    }
    let variable = setting.get_env().map(|name| name.to_string_lossy());
    if let Some([first, second]) = bem_worker::synonyms(setting) {
        meaning += &match variable.as_deref() == Some(first) {
            true => format!(". `{second}` stands in for it"),
            false => format!(". `{first}` overrides it"),
        };
    }
    let variable = variable.map(|name| format!("`{name}`")).unwrap_or_default();
    let flag = setting.get_long().unwrap_or_default();
    format!("| {variable} | `{command}--{flag}` | {default} | {meaning} |\n")
}

fn default_value(setting: &Arg) -> String {
    let Some(value) = setting.get_default_values().first() else { return String::new() };
    let value = value.to_string_lossy();
    let is_size = setting.get_value_names().is_some_and(|names| names[0] == "BYTES");
    let bytes = value.parse::<u64>().ok().filter(|bytes| is_size && *bytes > 0);
    let in_words = bytes.and_then(|bytes| {
        let units = [(1 << 30, "GiB"), (1_000_000_000, "GB"), (1_000_000, "MB")];
        let (size, unit) = units.into_iter().find(|(size, _)| bytes.is_multiple_of(*size))?;
        Some(format!(" ({} {unit})", bytes / size))
    });
    format!("`{value}`{}", in_words.unwrap_or_default())
}
