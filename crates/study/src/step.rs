//! One change to a variant's model. Its arguments may hold `"$name"` for a parameter's value.

use bem_arguments::{Effect, read};
use bem_document::{clipped, did_you_mean, reject};
use bem_edits::{CATALOGUE, Entry};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Kit, Result, Script};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub name: String,
    /// Whether a user's own measure of this name comes before a built-in one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_measure: bool,
    pub arguments: Map<String, Value>,
    /// The parameter that turns it on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
}

pub enum Action<'a> {
    Edit(&'static Entry),
    Script(&'a Script),
}

/// As a caller writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with tool or measure, and arguments")]
struct Written {
    tool: Option<String>,
    #[serde(alias = "measure_dir", alias = "measure_dir_name")]
    measure: Option<String>,
    arguments: Option<Map<String, Value>>,
    when: Option<String>,
}

impl Step {
    pub(crate) fn parse(given: Value) -> Result<Self> {
        let mut written: Written = read(given)?;
        if written.tool.as_deref() == Some("apply_measure") {
            let own = read(written.arguments.unwrap_or_default())?;
            written = Written { when: written.when, ..own };
        }
        let given = |name: Option<String>| name.filter(|name| !name.trim().is_empty());
        let (name, is_measure) = match (given(written.tool), given(written.measure)) {
            (Some(tool), None) => (tool, false),
            (None, Some(measure)) => (measure, true),
            _ => reject!("it needs either a tool or a measure. Give exactly one of them."),
        };
        Ok(Self {
            name: name.trim().into(),
            is_measure,
            arguments: written.arguments.unwrap_or_default(),
            when: given(written.when).map(|when| when.trim().trim_start_matches('$').into()),
        })
    }

    pub fn action<'a>(&self, kit: &'a Kit) -> Result<Action<'a>> {
        if let Some(script) = kit.scripts.get(&self.name).filter(|_| self.is_measure) {
            return Ok(Action::Script(script));
        }
        let edits = |entry: &&Entry| entry.effect != Effect::Reads;
        match bem_edits::find(&self.name).filter(edits) {
            Some(entry) => Ok(Action::Edit(entry)),
            None => reject!(
                "{:?} is not a tool that only edits a model, nor a built-in measure.{} For a Ruby or Python measure, give \"measure\" in place of \"tool\".",
                clipped(&self.name, 100),
                did_you_mean(&self.name, CATALOGUE.iter().filter(edits).map(|entry| entry.name))
            ),
        }
    }

    /// The parameters that it uses.
    pub fn parameters(&self) -> Vec<&str> {
        let (mut names, mut open) =
            (Vec::from_iter(self.when.as_deref()), Vec::from_iter(self.arguments.values()));
        while let Some(value) = open.pop() {
            match value {
                Value::String(text) => names.extend(placeholder(text)),
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values()),
                _ => {}
            }
        }
        names
    }

    /// `None` if it is turned off, or one of its parameters is null.
    pub(crate) fn filled<'a>(&self, value_of: &dyn Fn(&str) -> &'a Value) -> Option<Self> {
        if self.when.as_deref().is_some_and(|switch| value_of(switch) != true) {
            return None;
        }
        let mut arguments = self.arguments.clone();
        let mut open = Vec::from_iter(arguments.values_mut());
        while let Some(value) = open.pop() {
            match value {
                Value::String(text) => match placeholder(text).map(value_of) {
                    Some(Value::Null) => return None,
                    Some(own) => *value = own.clone(),
                    None if text.starts_with("$$") => _ = text.remove(0),
                    None => {}
                },
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values_mut()),
                _ => {}
            }
        }
        Some(Self { name: self.name.clone(), is_measure: self.is_measure, arguments, when: None })
    }

    /// As messages begin. `at` is its place, from 0.
    pub fn title(&self, at: usize) -> String {
        format!("Step {} ({})", at + 1, clipped(&self.name, 100))
    }
}

/// Only a whole value is one, so that other text with a `$` in it stays text.
fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('$').filter(|name| is_a_name(name))
}

pub(crate) fn is_a_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
