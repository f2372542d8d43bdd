//! Whole annual runs beside the bare engine, and their repeats.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bem_engines::{DEFAULT_ENERGYPLUS, ENERGYPLUS_LIBRARY, Python, SDK};
use bem_tests::{CHICAGO, Client, Finished, Site, corpus, engines, example, program, repository};
use serde_json::{Value, json};

use crate::{Report, median, milliseconds, resident_megabytes, timed};

struct Round {
    ours: f64,
    /// Ours, less the time that the engine itself reports.
    around_the_engine: f64,
    bare: f64,
    bare_around_the_engine: f64,
    repeat: f64,
    memory: f64,
}

pub fn measure(report: &mut Report, rounds: usize) {
    let office = example("model/ASHRAE901_OfficeMedium_STD2019_Denver.idf");
    let denver = "USA_CO_Denver-Aurora-Buckley.AFB.724695_TMY3.epw";
    for (name, model, weather) in [
        ("medium office", office, denver),
        ("baseline_sys03.osm", corpus("osm/baseline_sys03.osm"), CHICAGO),
    ] {
        let weather = example("weather").join(weather);
        let staged = staged_idf(&model, &weather);
        let rounds: Vec<Round> = (0..rounds).map(|_| round(&model, &weather, &staged)).collect();
        let of = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
        let (ours, bare, repeat, memory) =
            (of(|r| r.ours), of(|r| r.bare), of(|r| r.repeat), of(|r| r.memory));

        let times = format!("{ours:.2} s, bare {bare:.2} s: {:+.1} %", (ours / bare - 1.0) * 100.0);
        report.target(
            &format!("Submit to EUI, {name}"),
            times,
            "3 % + 0.15 s",
            ours <= bare * 1.03 + 0.15,
        );
        let (added, bare_added) = (of(|r| r.around_the_engine), of(|r| r.bare_around_the_engine));
        report.figure(
            "  outside the engine's own clock",
            format!("{added:.2} s, bare {bare_added:.2} s"),
        );
        let times = format!("{}: {:.0}×", milliseconds(repeat), ours / repeat);
        report.target("  the same again", times, "100×", ours / repeat >= 100.0);
        report.target(
            "  idle memory after both",
            format!("{memory:.1} MB"),
            "25 MB",
            memory < 25.0,
        );
    }
}

fn arguments(site: &Site, model: &Path, weather: &Path) -> Value {
    let model = site.copy(model, model.file_name().unwrap().to_str().unwrap());
    json!({ "model_path": model, "epw_path": weather, "annual": true, "wait_seconds": 3600 })
}

fn outputs(run: &Value) -> PathBuf {
    Path::new(run["run_dir"].as_str().unwrap()).join("run")
}

fn staged_idf(model: &Path, weather: &Path) -> Vec<u8> {
    let site = Site::embedded();
    let run = to_its_eui(&mut site.client(), &arguments(&site, model, weather));
    fs::read(outputs(&run).join("in.idf")).unwrap()
}

/// Each round begins with no worker up and nothing cached. The baseline runs at the same time, on
/// another core: a shared machine's speed drifts by far more than the margin between two runs in turn.
fn round(model: &Path, weather: &Path, staged_idf: &[u8]) -> Round {
    let (site, bare_site) = (Site::embedded(), Site::embedded());
    let (mut client, arguments) = (site.client(), arguments(&site, model, weather));
    bare_site.write("in.idf", staged_idf);
    let mut commands = bare_commands(&bare_site, model, weather);
    let baseline = std::thread::spawn(move || {
        timed(|| commands.iter_mut().all(|command| Finished::of(command).succeeded))
    });
    let (run, ours) = timed(|| to_its_eui(&mut client, &arguments));
    // The worker would now start an SDK host for the next job, and slow the baseline.
    site.kill_local_workers();
    let (succeeded, bare) = baseline.join().unwrap();
    assert!(succeeded);

    let (again, repeat) = timed(|| to_its_eui(&mut client, &arguments));
    assert_eq!([&run["cached"], &again["cached"]], [false, true]);
    Round {
        ours,
        around_the_engine: ours - engine_seconds(&outputs(&run)),
        bare,
        bare_around_the_engine: bare - engine_seconds(&bare_site.path(".")),
        repeat,
        memory: resident_megabytes(client.pid()),
    }
}

fn to_its_eui(client: &mut Client, arguments: &Value) -> Value {
    let run = client.ok("run_simulation", arguments.clone());
    assert!(client.about("extract_summary_metrics", &run)["metrics"]["eui_MJ_m2"].is_number());
    run
}

/// The same library on the same staged IDF, with no queue and no sandbox.
fn bare_commands(site: &Site, model: &Path, weather: &Path) -> Vec<Command> {
    let (engines, mut commands) = (engines(), Vec::new());
    if model.extension().is_some_and(|extension| extension == "osm") {
        let python = engines.python().unwrap();
        let mut command = site.other_command(&python.program);
        command
            .envs([python.environment()])
            .args(Python::FLAGS)
            .arg(repository("tests/python/bare_translation.py"));
        command.args([
            engines.installed(&SDK).unwrap(),
            model.into(),
            weather.into(),
            PathBuf::from("translated.idf"),
        ]);
        commands.push(command);
    }
    let library = engines.installed(DEFAULT_ENERGYPLUS).unwrap().join(ENERGYPLUS_LIBRARY);
    let mut command = site.other_command(&program("bem-mcp"));
    command.arg("--bem-energyplus").arg(library).arg("--weather").arg(weather).arg("in.idf");
    commands.push(command);
    commands
}

/// `… Elapsed Time=00hr 00min 18.52sec`
fn engine_seconds(outputs: &Path) -> f64 {
    let end = fs::read_to_string(outputs.join("eplusout.end")).unwrap();
    let parts = end.split_once("Elapsed Time=").unwrap().1.split_whitespace();
    parts.fold(0.0, |sum, part| {
        sum * 60.0 + part.trim_end_matches(char::is_alphabetic).parse::<f64>().unwrap()
    })
}
