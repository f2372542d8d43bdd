//! The running server against the recorded interfaces of the servers that it replaces.

mod bounds;
mod failures;
mod server;
mod shapes;
mod tools;
mod units;
mod values;

use std::fmt::Display;
use std::fs;

pub use self::shapes::mismatch;
use bem_tests::stage::{Example, IDF, Stage};

use crate::fixtures::*;

const OPENSTUDIO: &str = "openstudio-mcp";
const IDFKIT: &str = "idfkit-mcp";

fn interface(peer: &str) -> Value {
    serde_json::from_slice(&fs::read(corpus(&format!("../compat/{peer}.json"))).unwrap()).unwrap()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Of a list that may be absent.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A tool's examples as a client of the peer sends them: its parameters alone, with their defaults.
fn calls_of(stage: &Stage, peer: &Value, tool: &str) -> Vec<Example> {
    let is_idfkit = peer["server"]["name"] == "idfkit";
    let mut examples = stage.examples(tool);
    examples.retain(|example| example.model.ends_with(IDF) == is_idfkit);
    if examples.is_empty() {
        examples.push(stage.in_office(tool));
    }
    for example in &mut examples {
        example.reads_last_run = is_idfkit && example.arguments["run_id"].is_string();
        let value = |(name, parameter): (&String, &Value)| {
            (name.clone(), example.arguments.get(name).unwrap_or(&parameter["default"]).clone())
        };
        example.arguments = members(&peer["tools"][tool]["params"]).map(value).collect();
    }
    examples
}

/// The reply to an example with some of its arguments replaced.
fn reply_to(stage: &mut Stage, tool: &str, example: &Example, other: Value) -> Value {
    let arguments = and(stage.set(example), other);
    let reply = stage.client.call(tool, arguments);
    stage.clear_after(&reply);
    reply
}

/// What differs, and how.
#[derive(Default)]
struct Differences {
    found: Vec<(String, String)>,
    /// Only some tools were tried, so an excuse may go unused.
    is_partial: bool,
}

impl Differences {
    fn unless(&mut self, is_same: bool, subject: impl Display, detail: impl Display) {
        if !is_same {
            self.found.push((subject.to_string(), bem_document::clipped(&detail.to_string(), 300)));
        }
    }

    fn in_shape(&mut self, subject: impl Display, value: &Value, shape: &Value) {
        let found = mismatch(value, shape, "");
        self.unless(found.is_none(), subject, found.unwrap_or_default());
    }

    /// Each excuse has a subject, in which a star is any text, and words from the row of
    /// `docs/compatibility.md` that gives its reason. One that excuses nothing fails too.
    #[track_caller]
    fn assert_only(self, excuses: &[(&str, &str)]) {
        let fits = |pattern: &str, subject: &str| match pattern.split_once('*') {
            Some((start, end)) => subject.starts_with(start) && subject.ends_with(end),
            None => subject == pattern,
        };
        let rows = rows();
        let mut wrong = Vec::new();
        for (subject, detail) in &self.found {
            if !excuses.iter().any(|(pattern, _)| fits(pattern, subject)) {
                wrong.push(format!("{subject}: {detail}"));
            }
        }
        for (pattern, words) in excuses {
            if !self.is_partial && !self.found.iter().any(|(subject, _)| fits(pattern, subject)) {
                wrong.push(format!("{pattern} is excused, but does not differ"));
            }
            if !rows.iter().any(|row| row.join(" | ").contains(words)) {
                wrong.push(format!("docs/compatibility.md does not say: {words}"));
            }
        }
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}

/// Where, what and why.
fn rows() -> Vec<[String; 3]> {
    let page = fs::read_to_string(repository("docs/compatibility.md")).unwrap();
    let cells = |line: &str| {
        let cells = line.strip_prefix('|')?.strip_suffix('|')?.split('|');
        cells.map(|cell| cell.trim().to_owned()).collect::<Vec<_>>().try_into().ok()
    };
    page.lines().filter_map(cells).collect()
}

#[test]
fn every_deliberate_difference_has_its_reason() {
    let rows = rows();
    let bare: Vec<_> = rows.iter().filter(|[.., why]| why.is_empty()).collect();
    assert!(rows.len() > 50 && bare.is_empty(), "{bare:#?}");
}
