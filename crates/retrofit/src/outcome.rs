//! What a retrofit did, in the engineer's terms.

use bem_document::{Object, significant};
use foldhash::HashMap;
use serde_json::{Map, Value, json};

use crate::declaration::name_of;

/// These keep a reply short, whatever the model's size.
const ROWS_SHOWN: usize = 8;
const NAMES_SHOWN: usize = 3;

#[derive(Default)]
pub struct Outcome {
    arguments: Map<String, Value>,
    overall: Vec<State>,
    changes: Groups<State>,
    skipped: Groups<String>,
    notes: Vec<String>,
    warnings: Vec<String>,
    /// Why it applies to nothing.
    nothing: String,
}

struct State {
    what: String,
    unit: String,
    before: Value,
    after: Value,
}

/// Objects that share a fate, in the order in which each fate was first met.
struct Groups<T> {
    rows: Vec<Group<T>>,
    numbers: HashMap<String, usize>,
}

struct Group<T> {
    fate: T,
    count: usize,
    names: Vec<String>,
}

impl Outcome {
    pub(crate) fn new(arguments: Map<String, Value>) -> Self {
        Self { arguments, ..Self::default() }
    }

    /// A headline: one quantity of all that was changed. Values are numbers, words or `None`.
    pub fn overall(
        &mut self,
        what: &str,
        unit: &str,
        before: impl Into<Value>,
        after: impl Into<Value>,
    ) {
        self.overall.push(State::new(what, unit, before.into(), after.into()));
    }

    /// One object's change. Objects that change alike make one row.
    pub fn changed(
        &mut self,
        object: Object,
        what: &str,
        unit: &str,
        before: impl Into<Value>,
        after: impl Into<Value>,
    ) {
        let state = State::new(what, unit, before.into(), after.into());
        self.changes.add(format!("{what} {} {}", state.before, state.after), state, object);
    }

    /// `why` is a clause, such as "it has no thermostat".
    pub fn skip(&mut self, object: Object, why: &str) {
        self.skipped.add(why.into(), why.into(), object);
    }

    /// An assumption, or how the change was made.
    pub fn note(&mut self, sentence: impl Into<String>) {
        add_once(&mut self.notes, sentence.into());
    }

    /// What can make results differ from what the caller expects.
    pub fn warn(&mut self, sentence: impl Into<String>) {
        add_once(&mut self.warnings, sentence.into());
    }

    pub fn is_applied(&self) -> bool {
        !self.changes.rows.is_empty()
    }

    pub(crate) fn explain_nothing(&mut self, subject: &str, is_whole: bool) {
        let cause = match self.skipped.rows.iter().rev().max_by_key(|row| row.count) {
            Some(most) => format!("{} was skipped as {}", most.listed(), most.fate),
            None if is_whole => format!("the model has no {subject}"),
            None => format!("the scope has no {subject}"),
        };
        self.nothing = format!("It applies to nothing, and the model is unchanged: {cause}.");
        self.overall.clear();
        self.notes.clear();
    }

    /// The headlines, or else the first changes.
    fn headlines(&self) -> Vec<&State> {
        match self.overall.is_empty() {
            true => self.changes.rows.iter().take(NAMES_SHOWN).map(|row| &row.fate).collect(),
            false => self.overall.iter().collect(),
        }
    }

    fn condition(&self, side: fn(&State) -> &Value) -> String {
        let each = |state: &State| format!("{}: {}", state.what, state.spelt(side(state)));
        self.headlines().into_iter().map(each).collect::<Vec<_>>().join("; ")
    }

    /// One line, for a change log.
    pub fn summary(&self) -> String {
        let each = |it: &State| {
            format!("{}: {} to {}", it.what, it.spelt(&it.before), it.spelt(&it.after))
        };
        let headlines: Vec<_> = self.headlines().into_iter().map(each).collect();
        if self.is_applied() { headlines.join("; ") } else { self.nothing.clone() }
    }

    /// As an OpenStudio measure's runner has them.
    pub fn messages(&self) -> Value {
        let mut messages = match self.is_applied() {
            true => json!({
                "result": "Success",
                "initial_condition": self.condition(|state| &state.before),
                "final_condition": self.condition(|state| &state.after),
            }),
            false => json!({ "result": "NA", "final_condition": self.nothing }),
        };
        let skip = |row: &Group<String>| format!("Skipped {}, as {}.", row.listed(), row.fate);
        let skips = self.skipped.rows.iter().take(ROWS_SHOWN).map(skip);
        let info: Vec<_> = self.notes.iter().cloned().chain(skips).collect();
        for (key, sentences) in [("info", &info), ("warnings", &self.warnings)] {
            if !sentences.is_empty() {
                messages[key] = sentences.clone().into();
            }
        }
        messages
    }

    pub fn to_json(&self) -> Value {
        let mut reply = json!({
            "applied": self.is_applied(),
            "message": self.summary(),
            "overall": self.overall.iter().map(State::to_json).collect::<Value>(),
            "changes": self.changes.to_json(State::to_json),
            "skipped": self.skipped.to_json(|why| json!({ "why": why })),
            "arguments_applied": self.arguments,
            "runner_messages": self.messages(),
        });
        for (key, total) in
            [("total_changes", self.changes.rows.len()), ("total_skipped", self.skipped.rows.len())]
        {
            if total > ROWS_SHOWN {
                (reply[key], reply["truncated"]) = (total.into(), true.into());
            }
        }
        reply
    }
}

fn add_once(sentences: &mut Vec<String>, sentence: String) {
    if sentences.len() < ROWS_SHOWN && !sentences.contains(&sentence) {
        sentences.push(sentence);
    }
}

/// To four significant digits, which is more than any input has.
pub fn figure(value: f64) -> f64 {
    significant(value, 4)
}

impl State {
    fn new(what: &str, unit: &str, before: Value, after: Value) -> Self {
        let tidy = |value: Value| match value.as_f64() {
            Some(number) if value.is_f64() => figure(number).into(),
            _ => value,
        };
        Self { what: what.into(), unit: unit.into(), before: tidy(before), after: tidy(after) }
    }

    fn spelt(&self, value: &Value) -> String {
        match (value, value.as_f64()) {
            (Value::Null, _) => "none".into(),
            (Value::String(words), _) => words.clone(),
            (_, Some(number)) => format!("{number} {}", self.unit).trim_end().into(),
            (other, None) => other.to_string(),
        }
    }

    fn to_json(&self) -> Value {
        json!({ "what": self.what, "before": self.before, "after": self.after, "unit": self.unit })
    }
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T> Groups<T> {
    fn add(&mut self, key: String, fate: T, object: Object) {
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.rows.push(Group { fate, count: 0, names: Vec::new() });
            self.rows.len() - 1
        });
        let row = &mut self.rows[number];
        row.count += 1;
        if row.names.len() < NAMES_SHOWN {
            row.names.push(name_of(object));
        }
    }

    fn to_json(&self, fate: impl Fn(&T) -> Value) -> Value {
        let row = |row: &Group<T>| {
            let mut json = fate(&row.fate);
            (json["count"], json["objects"]) = (row.count.into(), row.names.clone().into());
            json
        };
        self.rows.iter().take(ROWS_SHOWN).map(row).collect()
    }
}

impl<T> Group<T> {
    /// `"Core" (with 4 more)`
    fn listed(&self) -> String {
        match self.count {
            1 => format!("{:?}", self.names[0]),
            count => format!("{:?} (with {} more)", self.names[0], count - 1),
        }
    }
}
