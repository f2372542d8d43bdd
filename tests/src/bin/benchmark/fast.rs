//! Fast mode beside the exact run: its critical path, and its wall time on two slots.

use bem_tests::fast::{self, Case};
use bem_tests::{Client, program};
use serde_json::Value;

use crate::{Report, median, timed};

/// The targets are for models that take this long.
const LONG_SECONDS: f64 = 20.0;
const TARGETS: [(u32, Option<f64>); 3] = [(2, Some(1.7)), (8, Some(5.0)), (16, None)];
const SHARE_OF_TWO_AT_ONCE: f64 = 0.85;

#[derive(clap::Args)]
#[command(next_help_heading = "For the part `fast`")]
pub struct FastOptions {
    /// The models whose names contain one of these
    #[arg(long, value_delimiter = ',', default_value = "SchoolPrimary")]
    fast_models: Vec<String>,
    /// How many times each run is timed. The least time counts
    #[arg(long, default_value_t = 3)]
    fast_rounds: usize,
    /// Where the machine's speed drifts: run both modes at once on this core, and count only the
    /// engine's processor time
    #[arg(long, value_name = "CORE")]
    fast_on_core: Option<u32>,
}

/// In seconds.
#[derive(Debug)]
struct Round {
    exact: f64,
    /// For each of the targets.
    paths: [f64; 3],
    two_at_once: f64,
    on_two_slots: f64,
}

pub fn measure(report: &mut Report, options: &FastOptions) {
    let (mut gains, mut shares) = (TARGETS.map(|_| Vec::new()), Vec::new());
    for case in fast::cases(&options.fast_models) {
        if let Some(core) = options.fast_on_core {
            TARGETS.into_iter().for_each(|(most, _)| on_one_core(report, &case, most, core));
            continue;
        }
        let rounds: Vec<_> = (0..options.fast_rounds).map_while(|_| round(&case)).collect();
        if rounds.len() < options.fast_rounds {
            report.figure(&format!("Exact run, {}", case.name), "too short to count".into());
            continue;
        }
        // A shared machine's slow spells last about as long as a run, and only ever add time.
        let least = |of: &dyn Fn(&Round) -> f64| rounds.iter().map(of).fold(f64::MAX, f64::min);
        let exact = least(&|it| it.exact);
        report.figure(&format!("Exact run, {}", case.name), format!("{exact:.1} s"));
        for (at, (most, _)) in TARGETS.into_iter().enumerate() {
            let path = least(&|it| it.paths[at]);
            gains[at].push(exact / path);
            let measured = format!("{path:.1} s: {:.2}×", exact / path);
            report.figure(&format!("  critical path, up to {most} slices"), measured);
        }
        let (split, both) = (least(&|it| it.on_two_slots), least(&|it| it.two_at_once));
        let (gain, possible) = (exact / split, 2.0 * exact / both);
        let measured =
            format!("{split:.1} s: {gain:.2}×; two runs at once {both:.1} s: {possible:.2}×");
        report.figure("  wall time on 2 slots", measured);
        shares.push(gain / possible);
    }
    if options.fast_on_core.is_some() {
        return;
    }
    if shares.is_empty() {
        return report.target("Fast mode", "no model took long enough".into(), "20 s", false);
    }
    for ((most, target), gains) in TARGETS.into_iter().zip(gains) {
        let (what, gain) =
            (format!("Fast mode, median critical path, {most} slices"), median(gains));
        match target {
            Some(it) => report.target(&what, format!("{gain:.2}×"), &format!("{it}×"), gain >= it),
            None => report.figure(&what, format!("{gain:.2}×")),
        }
    }
    let share = median(shares);
    let measured = format!("{:.0} % of the gain of two runs at once", 100.0 * share);
    report.target(
        "Fast mode, wall time on 2 slots",
        measured,
        "85 %",
        share >= SHARE_OF_TWO_AT_ONCE,
    );
}

/// None if the model is too quick for the targets.
fn round(case: &Case) -> Option<Round> {
    // On one slot the slices run in turn, and none slows another.
    let site = fast::site(1);
    let mut client = site.client();
    let exact = seconds(&case.simulate(&mut client, None)["elapsed_seconds"]);
    if exact < LONG_SECONDS {
        return None;
    }
    let paths = TARGETS.map(|(most, _)| {
        seconds(&case.simulate(&mut client, Some(most))["fast_mode"]["critical_path_seconds"])
    });

    let site = fast::site(2);
    let mut client = site.client();
    let (_, two_at_once) = timed(|| {
        let runs = [(); 2].map(|()| case.submit(&mut client, None));
        runs.map(|run| fast::finished(&mut client, &run))
    });
    let (_, on_two_slots) = timed(|| case.simulate(&mut client, Some(2)));
    let round = Round { exact, paths, two_at_once, on_two_slots };
    eprintln!("{}: {round:.1?}", case.name);
    Some(round)
}

/// The slices are given so much less of the core that they end about when the exact run does. All
/// then meet the same slow spells.
fn on_one_core(report: &Report, case: &Case, most: u32, core: u32) {
    // Each step of niceness takes a fifth off a process's share. The gain is about most ^ 0.75.
    let niceness = (0.75 * f64::from(most).ln() / 1.25f64.ln()).round();
    let mut started = [(1, 0.0), (most, niceness)].map(|(slices, niceness)| {
        let site = fast::site(slices);
        let mut command = site.other_command("taskset".as_ref());
        command.args(["-c", &core.to_string(), "nice", "-n", &niceness.to_string()]);
        command.arg(program("bem-mcp"));
        let mut client = Client::start(command);
        (case.submit(&mut client, Some(slices)), client, site)
    });
    let [exact, split] =
        started.each_mut().map(|(run, client, _)| fast::finished(client, run)["fast_mode"].take());
    let [whole, path] = [&exact, &split].map(fast::engine_seconds);
    let [one, other] = [&exact, &split].map(|it| seconds(&it["critical_path_seconds"]));
    let measured = format!(
        "{path:.1} s of {whole:.1} s: {:.2}×, in {} slices; they took {other:.0} s and {one:.0} s",
        whole / path,
        split["slices"]
    );
    report.figure(&format!("Processor time, {}, up to {most} slices", case.name), measured);
}

fn seconds(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
