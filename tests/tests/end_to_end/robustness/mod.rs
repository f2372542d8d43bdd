//! Every tool, with one argument at a time missing, mistyped or extreme.
//!
//! What a schema forbids is always tried. The rest is tried in a seeded order until the tool's share
//! of the time is spent. `SWEEP=all`, or `SWEEP=tool,tool`, tries it all.

mod variations;

use std::fs;
use std::time::{Duration, Instant};

use self::variations::{Kind, Variation};
use bem_tests::stage::{Example, IDF, Stage};

use crate::fixtures::*;

const SHARE: Duration = Duration::from_millis(40);
/// Beyond ten times what the valid call took.
const SLOWEST: Duration = Duration::from_secs(20);
const MOST_MEMORY_KB: u64 = 1_000_000;
const LONGEST_REFUSAL: usize = 10_000;

struct Sweep {
    stage: Stage,
    is_deep: bool,
    calls: usize,
    /// To name, should the server hang or die.
    last_call: String,
    faults: Vec<String>,
}

fn clipped(value: &Value) -> String {
    bem_document::clipped(&value.to_string(), 240)
}

/// Whether a field of the model is a number that the engine cannot read.
fn has_no_number(model: &[u8]) -> bool {
    let text = bem_document::text(model);
    text.split([',', ';', '\n']).any(|field| ["inf", "-inf", "NaN"].contains(&field.trim()))
}

impl Sweep {
    /// Returns the reply to the valid call.
    fn vary(&mut self, tool: &Value, example: &Example) -> Value {
        let name = tool["name"].as_str().unwrap();
        let valid = self.stage.set(example);
        self.last_call = format!("{name}({valid})");
        let began = Instant::now();
        let first = self.stage.client.call(name, valid.clone());
        let limit = SLOWEST + began.elapsed() * 10;
        self.stage.clear_after(&first);
        // On an IDF, a tool for an OSM alone refuses before it looks at its arguments.
        if first["ok"] == false && example.model == IDF {
            return first;
        }

        let outside = self.stage.site.path("../outside/file");
        let mut variations = variations::of_call(&tool["inputSchema"], &valid, &outside);
        fastrand::Rng::with_seed(7).shuffle(&mut variations);
        variations.sort_by_key(|variation| variation.kind == Kind::Forbidden);
        for variation in variations {
            let is_due =
                self.is_deep || variation.kind == Kind::Forbidden || began.elapsed() < SHARE;
            if is_due && let Some(fault) = self.fault(name, &valid, &variation, limit) {
                self.report(format!("{} {fault}", self.last_call));
            }
        }
        for file in files_under(self.stage.site.path("../outside")) {
            self.report(format!("{name} wrote {}", file.display()));
            fs::remove_file(file).unwrap();
        }
        let peak = peak_memory_kb(&mut self.stage.client);
        assert!(peak < MOST_MEMORY_KB, "{name} took the server to {peak} kB");
        first
    }

    fn fault(
        &mut self,
        tool: &str,
        valid: &Value,
        wrong: &Variation,
        limit: Duration,
    ) -> Option<String> {
        let arguments = and(valid.clone(), json!({ &wrong.argument: wrong.value }));
        self.last_call = format!("{tool}({}={})", wrong.argument, clipped(&wrong.value));
        let began = Instant::now();
        let reply = self.stage.client.call(tool, arguments);
        let (took, words) = (began.elapsed(), reply.to_string());
        self.calls += 1;
        let is_refused = reply["ok"] == false;
        if wrong.kind == Kind::Forbidden && is_refused && words.contains(&wrong.argument) {
            return None;
        }
        let has_changed = self.stage.has_changed();
        let is_checked = has_changed && !is_refused && wrong.kind == Kind::Number;
        let fault = if words.contains("hit a bug") {
            "panicked"
        } else if wrong.kind == Kind::Forbidden {
            "was not refused by its name"
        } else if is_refused && !self.stage.is_untouched() {
            self.stage.load();
            "failed, and changed the model"
        } else if is_refused && words.len() > LONGEST_REFUSAL {
            "was refused at too great a length"
        } else if took > limit && wrong.argument != "wait_seconds" {
            "took too long"
        } else if is_checked && has_no_number(&self.stage.bytes()) {
            "wrote a number that is none"
        } else {
            ""
        };
        if has_changed || !is_refused {
            self.stage.clear_after(&reply);
        }
        (!fault.is_empty()).then(|| format!("{fault} ({took:.0?}): {}", clipped(&reply)))
    }

    fn report(&mut self, fault: String) {
        println!("{fault}");
        self.faults.push(fault);
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.stage.site.path("../server.log"));
            println!("{}\nThe last call: {}", log.unwrap_or_default(), self.last_call);
        }
    }
}

#[test]
fn no_argument_makes_a_tool_panic_hang_leave_the_roots_or_spoil_the_model() {
    let chosen = std::env::var("SWEEP").ok();
    let stage = Stage::new();
    fs::create_dir(stage.site.path("../outside")).unwrap();
    let mut calls = Vec::new();
    for tool in &stage.tools {
        let name = tool["name"].as_str().unwrap();
        if chosen.as_ref().is_some_and(|it| it != "all" && it.split(',').all(|it| it != name)) {
            continue;
        }
        let examples = stage.examples(name);
        let takes_a_model = tool["inputSchema"]["properties"]["model"].is_object();
        if takes_a_model && examples.iter().all(|example| example.model != IDF) {
            calls.push((tool.clone(), stage.on_idf(name, &examples[0]), false));
        }
        calls.extend(examples.into_iter().map(|example| (tool.clone(), example, true)));
    }
    calls.sort_by(|one, other| one.1.model.cmp(&other.1.model));

    let mut sweep = Sweep {
        stage,
        is_deep: chosen.is_some(),
        calls: 0,
        last_call: String::new(),
        faults: Vec::new(),
    };
    let mut without_example = Vec::new();
    for (tool, example, is_valid) in calls {
        let began = Instant::now();
        let reply = sweep.vary(&tool, &example);
        println!("{} on {}: {:.1?}", tool["name"], example.model, began.elapsed());
        if is_valid && reply["ok"] == false {
            without_example.push(format!("{}: {}", tool["name"], clipped(&reply)));
        }
    }
    println!("{} calls; no valid call of {without_example:#?}", sweep.calls);
    let log = fs::read_to_string(sweep.stage.site.path("../server.log")).unwrap();
    assert!(sweep.faults.is_empty() && !log.contains("panicked"), "{:#?}", sweep.faults);
    // Two tools work over HTTP alone, and a new one may not have its entry yet.
    assert!(without_example.len() <= 4, "add these to tests/data/calls.json: {without_example:#?}");
}
