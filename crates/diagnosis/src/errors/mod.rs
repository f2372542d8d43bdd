//! The engine's messages, each traced to its kind, its objects and its mend.

mod catalogue;
mod controls;
mod envelope;
mod hvac;
mod input;
mod names;
mod nodes;

use std::cell::OnceCell;

use bem_building::patterns::Patterns;
use bem_document::{Document, Finding, Format, Object, clipped, validate};
use bem_results::Severity;
use serde_json::json;

use self::catalogue::{Effect, FOLLOW_UPS, KINDS, Kind};
pub use self::names::objects_in;
use crate::{Models, Problem, Run, ToolCall};

/// Of each kind. The engine repeats itself, and a file can hold anything.
const MAX_CASES: usize = 20;
const MAX_UNKNOWN: usize = 5;
/// A warning of no known kind matters if it comes about once an hour for a year.
const FLOOD: u64 = 10_000;

#[derive(Default)]
pub struct Found {
    /// What ended the run, in the order in which the engine met it.
    pub stopping: Vec<Problem>,
    pub spoiling: Vec<Problem>,
    pub minor: Vec<Problem>,
}

/// What the cases of one run share.
struct Inquiry<'a> {
    models: Models<'a>,
    weather_file: Option<&'a str>,
    findings: OnceCell<Vec<Finding>>,
    nodes: OnceCell<nodes::Uses<'a>>,
}

impl Inquiry<'_> {
    /// What the schema has against the user's model.
    fn findings(&self) -> &[Finding] {
        let all = || validate(self.models.own?, |_| true, true).ok();
        self.findings.get_or_init(|| all().unwrap_or_default())
    }
}

/// One message.
struct Case<'a, 'i> {
    inquiry: &'i Inquiry<'a>,
    own: &'a Document,
    message: &'i str,
    /// Those of the user's that it names.
    objects: Vec<Object<'a>>,
}

impl<'a> Case<'a, '_> {
    fn first(&self, types: &'static str) -> Option<Object<'a>> {
        self.objects.iter().copied().find(|it| Patterns(types).has(*it))
    }

    fn is_osm(&self) -> bool {
        self.own.format() == Format::Osm
    }
}

struct Group<'m> {
    kind: Option<&'static Kind>,
    severity: Severity,
    messages: Vec<&'m str>,
    count: u64,
}

pub fn read(run: &Run) -> Found {
    let (findings, nodes) = (OnceCell::new(), OnceCell::new());
    let inquiry = Inquiry { models: run.models, weather_file: run.weather_file, findings, nodes };
    let was_stopped = run.error.is_some() && !run.log.succeeded();
    let has_fatal = run.log.count(Severity::Fatal) > 0;
    let crashed = run.error.is_some_and(|error| error.starts_with("EnergyPlus"));
    let mut found = Found::default();
    // Severe errors come first, then warnings, then the fatal one.
    for group in groups(run, &inquiry) {
        let unknown =
            if group.severity == Severity::Warning { Effect::Spoils } else { Effect::Stops };
        let list = match group.kind.map_or(unknown, |kind| kind.effect) {
            Effect::Stops if was_stopped && (has_fatal || crashed) => &mut found.stopping,
            Effect::Minor => &mut found.minor,
            _ => &mut found.spoiling,
        };
        // A fatal message counts only where nothing before it says why.
        if group.severity != Severity::Fatal || list.is_empty() {
            list.push(problem(&inquiry, &group));
        }
    }
    found
}

fn kind_of(inquiry: &Inquiry, severity: Severity, message: &str) -> Option<&'static Kind> {
    let lost = (severity != Severity::Warning)
        .then(|| input::kind_of_lost_link(inquiry, message))
        .flatten();
    let lower = message.to_ascii_lowercase();
    let named = |name| KINDS.iter().find(|kind| kind.words[0] == name);
    let fits = |sign: &&str| sign.split('…').all(|part| lower.contains(part));
    let kind =
        lost.and_then(named).or_else(|| KINDS.iter().find(|kind| kind.signs.iter().any(fits)))?;
    // With no Sizing:Zone the engine switches zone sizing off, and then blames the switch.
    let sizes_no_zone = inquiry.models.engine.is_some_and(|it| it.count("Sizing:Zone") == 0);
    match kind.words[0] {
        "sizing_switched_off" if sizes_no_zone => named("no_zone_sizing"),
        _ => Some(kind),
    }
}

fn groups<'m>(run: &Run<'m>, inquiry: &Inquiry) -> Vec<Group<'m>> {
    let mut groups: Vec<Group> = Vec::new();
    for severity in [Severity::Severe, Severity::Warning, Severity::Fatal] {
        let mut causes: Vec<_> =
            run.log.causes.iter().filter(|it| it.severity == severity).collect();
        let (mut unknown, kept) = (0, run.log.messages(severity));
        // The log keeps only the first messages, and the counts of recurring ones stand at its end.
        let recurring: Vec<_> =
            causes.iter().filter(|it| it.count >= FLOOD).map(|it| it.message.as_str()).collect();
        for message in kept.iter().map(String::as_str).chain(recurring) {
            let first_of = causes.iter().position(|it| message.starts_with(&it.message));
            let count = first_of.map_or(0, |at| causes.swap_remove(at).count);
            let lower = message.to_ascii_lowercase();
            if FOLLOW_UPS.iter().any(|sign| lower.contains(sign)) {
                continue;
            }
            let kind = kind_of(inquiry, severity, message);
            let is_same =
                |it: &&mut Group| it.kind.zip(kind).is_some_and(|(a, b)| a.words[0] == b.words[0]);
            if let Some(group) = groups.iter_mut().find(is_same) {
                group.count = group.count.saturating_add(count);
                if group.messages.len() <= MAX_CASES
                    && group.severity == severity
                    && !group.messages.contains(&message)
                {
                    group.messages.push(message);
                }
                continue;
            }
            let least = if severity == Severity::Warning { FLOOD } else { 1 };
            if kind.is_some() || count >= least && unknown < MAX_UNKNOWN {
                unknown += usize::from(kind.is_none());
                groups.push(Group { kind, severity, messages: vec![message], count });
            }
        }
    }
    groups
}

fn problem(inquiry: &Inquiry, group: &Group) -> Problem {
    let models = inquiry.models;
    let mend_of = |message: &&str| {
        let named = objects_in(models, message);
        let objects = named.iter().copied().filter(|it| models.is_own(*it)).collect();
        let case = models.own.map(|own| Case { inquiry, own, message, objects });
        let mend = group.kind.zip(case).and_then(|(kind, case)| (kind.mend)(&case));
        mend.unwrap_or_default().about(named)
    };
    let mut mends: Vec<_> = group.messages.iter().take(MAX_CASES).map(mend_of).collect();
    // The engine words one fault in several ways, and not each of them tells the mend.
    if mends.iter().any(|it| it.is_complete)
        && group.kind.is_some_and(|kind| kind.effect == Effect::Stops)
    {
        mends.retain(|it| it.is_complete || !it.detail.is_empty());
    }
    let words = match (group.kind, group.severity) {
        (Some(kind), _) => kind.words,
        (None, Severity::Warning) => [
            "recurring_warning",
            "One warning recurs through much of the run, which is slow and often means a control or a size is wrong.",
            "Look at the object that it names. search_docs has that type's notes.",
        ],
        (None, _) => [
            "unknown",
            "EnergyPlus gave an error that is not among the known ones.",
            "Look at the objects that it names, and check the model. search_docs has their types' notes.",
        ],
    };
    let mut problem = Problem::new(models, words, mends);
    problem.fix.complete &= group.messages.len() <= MAX_CASES;
    if group.kind.is_none() && problem.fix.calls[0].tool != "validate_model" {
        problem.fix.calls.push(ToolCall::new("validate_model", json!({})));
    }
    Problem { message: clipped(group.messages[0], 500), count: Some(group.count.max(1)), ..problem }
}
