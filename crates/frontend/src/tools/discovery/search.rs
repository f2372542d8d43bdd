//! Ranks the tools for a task in plain words, by the words of their declarations.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use bem_arguments::{Signature, full};
use rust_stemmers::{Algorithm, Stemmer};

use super::CallTool;
use crate::tool_set::ToolSet;
use crate::tools::{Declared, Effect, TOOLS, Tool};

// What a term counts for, by where a declaration has it.
const IN_NAME: f32 = 1.0;
const IN_TOPICS: f32 = 0.9;
const IN_SUMMARY: f32 = 0.8;
const IN_DETAILS: f32 = 0.25;
const IN_ARGUMENTS: f32 = 0.18;
/// Of two words in a row, beside what each counts for alone.
const PAIR: f32 = 0.4;
/// For a tool that reads where the task asks, or writes where it orders.
const RIGHT_MOOD: f32 = 1.45;
/// The core tools are those that are most often meant.
const COMMON: f32 = 1.15;

const FILLERS: &str = "a an the of to in on at for from by with and or as is are was be been it its \
    this that these those there i me my we our us you your please can could would should will \
    do does did want need like let lets s d ll ve re so some any if then than into has have got \
    them they their here";

/// The first of each line stands for the others, in tasks and declarations alike.
const SYNONYMS: [&str; 17] = [
    "add create make put define insert install build",
    "remove delete drop erase",
    "set change adjust modify alter",
    "replace swap substitute",
    "space room",
    "storey story",
    "simulation simulate sim",
    "temperature temp",
    "electricity electric electrical",
    "metre meter",
    "colour color",
    "visualise visualize",
    "optimise optimize optimal optimum",
    "economizer economiser",
    "light lighting",
    "glazing glass",
    "outdoor outside",
];
const ASKING: &str =
    "what which how why where when who is are was were does did has show list tell";
const ORDERING: &str = "add create make put define insert install build give set change adjust \
    modify replace swap remove delete drop turn raise lower increase reduce cut use move convert \
    switch take call connect apply upgrade";

pub struct Found {
    pub tool: &'static Declared,
    /// The built-in measure that fits, where the tool is the one that applies it.
    pub retrofit: Option<&'static bem_retrofit::Entry>,
}

/// Each term's candidates, with what it counts for in each.
struct Index {
    candidates: Vec<Found>,
    postings: HashMap<String, Vec<(usize, f32)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let tools = TOOLS.iter().filter(|tool| tool.name != CallTool::NAME);
    let applies = TOOLS.iter().find(|tool| tool.name == "apply_measure").expect("it is declared");
    let retrofits = bem_retrofit::CATALOGUE.iter().filter(|retrofit| !retrofit.is_tool);
    let candidates: Vec<_> = tools
        .map(|tool| Found { tool, retrofit: None })
        .chain(retrofits.map(|retrofit| Found { tool: applies, retrofit: Some(retrofit) }))
        .collect();
    let mut postings = HashMap::<_, Vec<_>>::new();
    for (place, Found { tool, retrofit }) in candidates.iter().enumerate() {
        let weighed = match retrofit {
            Some(retrofit) => weights(retrofit.name, retrofit.signature()),
            None => weights(tool.name, tool.signature()),
        };
        weighed
            .into_iter()
            .for_each(|(term, it)| postings.entry(term).or_default().push((place, it)));
    }
    // A term that many have says little.
    for own in postings.values_mut() {
        let spread: f32 = own.iter().map(|(_, weight)| weight).sum();
        let rarity = (1.0 + candidates.len() as f32 / (spread + 1.0)).ln();
        own.iter_mut().for_each(|(_, weight)| *weight *= rarity);
    }
    Index { candidates, postings }
});

fn weights(name: &str, signature: &Signature) -> HashMap<String, f32> {
    let arguments = signature.arguments().filter(|(name, _)| *name != "model");
    let arguments =
        arguments.map(|(name, it)| format!("{name}, {}, {}", full(&it["description"]), it["enum"]));
    let fields = [
        (arguments.collect::<Vec<_>>().join(", "), IN_ARGUMENTS),
        (signature.description(), IN_DETAILS),
        (signature.summary(), IN_SUMMARY),
        (signature.topics(), IN_TOPICS),
        (name.into(), IN_NAME),
    ];
    // The weightiest place comes last, and stays.
    let weigh = |(text, weight): (String, f32)| {
        terms(&text).into_iter().map(move |(term, own)| (term, own * weight))
    };
    fields.into_iter().flat_map(weigh).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

/// The stems of the words that matter, and of each two that follow each other in a phrase.
fn terms(text: &str) -> HashMap<String, f32> {
    static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    static IGNORED: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    static STANDS_FOR: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
        let lines = SYNONYMS.iter().flat_map(|line| {
            let stems: Vec<String> = line.split(' ').map(|it| STEMMER.stem(it).into()).collect();
            stems.clone().into_iter().map(move |stem| (stem, stems[0].clone()))
        });
        lines.collect()
    });
    let mut terms = HashMap::new();
    for phrase in text.split([',', '.', ';']) {
        let stems = words(phrase).filter(|word| !IGNORED.contains(word.as_str())).map(|word| {
            let stem = STEMMER.stem(&word).into_owned();
            STANDS_FOR.get(&stem).cloned().unwrap_or(stem)
        });
        let stems: Vec<_> = stems.collect();
        terms.extend(stems.windows(2).map(|pair| (pair.join(" "), PAIR)));
        terms.extend(stems.into_iter().map(|stem| (stem, 1.0)));
    }
    terms
}

/// What stands in quotes names one of the user's own things, and says nothing of the tool.
fn unquoted(task: &str) -> String {
    let outside: Vec<_> = task.split(['"', '“', '”']).step_by(2).collect();
    if outside.concat().trim().is_empty() { task.into() } else { outside.join(", ") }
}

/// Whether the task asks for facts, or orders a change. Its first words may not tell.
fn asks(task: &str) -> Option<bool> {
    let opening: Vec<_> = words(task).take(4).collect();
    let opening: Vec<_> = opening.iter().map(String::as_str).collect();
    match opening[..] {
        ["what", "if", ..] | ["how", "do" | "can", ..] => None,
        ["give", "me", ..] => Some(true),
        [first, ..] if is_in(ASKING, first) => Some(true),
        _ => {
            let verb = opening.iter().find(|word| !is_in(FILLERS, word))?;
            is_in(ORDERING, verb).then_some(false)
        }
    }
}

/// The best first. A tool's own name finds it.
pub fn ranked(task: &str, most: usize) -> Vec<&'static Found> {
    let Index { candidates, postings } = &*INDEX;
    let mut scores = vec![0.0; candidates.len()];
    // In one order, so that the sums are the same each time.
    let mut asked: Vec<_> = terms(&unquoted(task)).into_keys().collect();
    asked.sort_unstable();
    for (place, weight) in asked.iter().filter_map(|term| postings.get(term)).flatten() {
        scores[*place] += weight;
    }
    let asks = asks(task);
    let adjusted = |(found, score): (&'static Found, f32)| {
        let factor = |applies: bool, factor| if applies { factor } else { 1.0 };
        let name = found.retrofit.map_or(found.tool.name, |retrofit| retrofit.name);
        let mood = factor(asks == Some(found.tool.effect == Effect::Reads), RIGHT_MOOD);
        let common = factor(ToolSet::Core.has(name), COMMON);
        (found, if name == task { f32::MAX } else { score * mood * common })
    };
    let mut ranked: Vec<_> = candidates.iter().zip(scores).map(adjusted).collect();
    ranked.retain(|(_, score)| *score > 0.0);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(most).map(|(found, _)| found).collect()
}
