//! Every tool over stdio and HTTP, and every command, on a small input and on one ten times as large.

mod clock;
mod commands;
mod inputs;
mod peer;
mod table;
mod targets;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use bem_tests::fixtures::{column, run_file};
use bem_tests::stage::{Example, IDF, Stage, shop};
use serde_json::json;

use self::clock::{Clock, Timing, repeat};
use self::inputs::{COTTAGES, Inputs, SCALES};
use self::peer::Peer;
use self::table::Row;
use self::targets::{Baseline, Peers};
use crate::{Report, timed};

#[derive(clap::Args)]
#[command(next_help_heading = "For the part `tools`")]
pub struct ToolOptions {
    /// Only these tools and commands
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// Write the table to this Markdown file
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
    /// On a busy machine, count the server's processor time over stdio, and not the wait
    #[arg(long)]
    processor_time: bool,
}

fn waits_on_engine(tool: &str, call: &Example) -> bool {
    const TOOLS: [&str; 8] = [
        "apply_measure",
        "convert_osm_to_idf",
        "convert_to_idf",
        "create_measure",
        "edit_measure",
        "import_floorspacejs",
        "list_measure_arguments",
        "test_measure",
    ];
    TOOLS.contains(&tool) || call.model == COTTAGES
}

pub fn measure(report: &mut Report, options: &ToolOptions) {
    let is_wanted =
        |name: &str| options.only.is_empty() || options.only.iter().any(|it| it == name);
    let (mut originals, peers, commands) = (Stage::new(), Peers::read(), commands::listed());
    let listed = json!(originals.tools);
    let tools = column(&listed, "name");
    for name in &options.only {
        assert!(
            tools.contains(&&**name) || commands.contains(name),
            "{name} is no tool or command"
        );
    }

    // One call of a tool for each kind of model, in the order that changes the model least often.
    let mut calls = Vec::new();
    for tool in tools.into_iter().filter(|tool| is_wanted(tool)) {
        let mut examples = originals.examples(tool);
        examples.dedup_by_key(|example| example.model == IDF);
        calls.extend(examples.into_iter().map(|example| (tool, example)));
    }
    for (_, call) in
        calls.iter_mut().filter(|(tool, call)| *tool == "run_simulation" && call.model == IDF)
    {
        call.model = COTTAGES.into();
    }
    calls.sort_by_key(|(_, call)| call.model.clone());
    let row = |(tool, call): &(&str, Example)| {
        let is_twice = calls.iter().filter(|(other, _)| other == tool).count() > 1;
        let name =
            format!("`{tool}`{}", if is_twice && call.model.ends_with(IDF) { ", IDF" } else { "" });
        let job = targets::job(originals.tool(tool).unwrap());
        Row::new(name, job, peers.baseline(tool, call))
    };
    let mut rows: Vec<_> = calls.iter().map(row).collect();
    let mut command_rows = Vec::new();
    for name in commands.iter().filter(|name| is_wanted(name) && !options.processor_time) {
        let own = commands::COMMANDS.iter().filter(|it| it.0.split(' ').next() == Some(name));
        assert!(own.clone().count() > 0, "the command {name} has no timing");
        command_rows.extend(own.map(|command| (command, Row::of_command(command.0))));
    }

    for scale in SCALES {
        let ((), seconds) = timed(|| {
            let inputs = Inputs::new(&mut originals, scale);
            let scaled = |(tool, call): &(&'_ str, Example)| inputs.scaled(tool, call.clone());
            let calls: Vec<_> = calls.iter().map(|call| (call.0, scaled(call))).collect();
            over_stdio(&inputs, &calls, &mut rows, options.processor_time);
            if options.processor_time {
                return;
            }
            over_http(&inputs, &calls, &mut rows);
            let site = commands::site(&inputs);
            for ((command, waits_on_engine), row) in &mut command_rows {
                // The demo takes no input, and is long.
                if *command != "demo" || scale == 1 {
                    row.own.push(commands::time(&site, command, *waits_on_engine));
                }
            }
        });
        eprintln!("The inputs of scale {scale} took {seconds:.0} s");
    }

    rows.sort_by(|one, other| one.name.cmp(&other.name));
    let command_rows: Vec<_> = command_rows.into_iter().map(|(_, row)| row).collect();
    for row in rows.iter().chain(&command_rows) {
        row.report(report);
    }
    if let Some(path) = &options.page {
        fs::write(path, table::page(&rows, &command_rows)).unwrap();
    }
}

fn over_stdio(inputs: &Inputs, calls: &[(&str, Example)], rows: &mut [Row], is_processor: bool) {
    let (mut stage, mut peer) = (inputs.stage(inputs.site(), "../runs"), None);
    let clock = Clock { is_processor, server: stage.client.pid() };
    for ((tool, call), row) in calls.iter().zip(rows) {
        if !targets::HTTP_ONLY.contains(tool) {
            row.own.push(time(&mut stage, inputs, clock, tool, call));
        }
        if let Baseline::Idfkit(_) | Baseline::IdfkitOnEngine = row.baseline {
            let outputs = call.arguments["run_id"].is_string().then(|| {
                let run = stage.set(call);
                run_file(&stage.client.about("get_run_status", &run)["run"], "run")
            });
            let peer = peer.get_or_insert_with(|| Peer::new(inputs, is_processor));
            row.peer.push(peer.time(tool, call, outputs.as_deref()));
        }
    }
}

/// As a user whose own folder is the stage's, so that the same names find the same files.
fn over_http(inputs: &Inputs, calls: &[(&str, Example)], rows: &mut [Row]) {
    let site = inputs.site().with("MCP_AUTH", "none");
    fs::create_dir(site.path("../runs")).unwrap();
    symlink(site.path(""), site.path("../runs/anonymous")).unwrap();
    let mut stage = inputs.stage(site, "../runs/anonymous");
    let server = stage.site.server();
    stage.client = server.client("none");
    let clock = Clock { is_processor: false, server: server.process.0.id() };
    for ((tool, call), row) in calls.iter().zip(rows) {
        row.http.push(time(&mut stage, inputs, clock, tool, call));
    }
}

/// What a call changes or starts is taken back before the next, off the clock.
fn time(stage: &mut Stage, inputs: &Inputs, clock: Clock, tool: &str, call: &Example) -> Timing {
    inputs.prepare(stage, call);
    let only_reads = stage.tool(tool).unwrap()["annotations"]["readOnlyHint"] == true;
    let same = only_reads.then(|| stage.set(call));
    repeat(waits_on_engine(tool, call), || {
        let arguments = same.clone().unwrap_or_else(|| stage.set(call));
        if tool == "import_readings" {
            // Readings that it has already would only be compared.
            stage.client.ok("delete_readings", json!({ "building_id": "shop" }));
            stage.client.ok("register_building", shop());
        }
        let (reply, seconds) = clock.call(&mut stage.client, tool, &arguments)?;
        if !only_reads {
            stage.clear_after(&reply);
        }
        Ok(seconds)
    })
}
