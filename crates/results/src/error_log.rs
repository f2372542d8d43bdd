//! `eplusout.err`, read in one pass with bounded memory and grouped by cause.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use bem_document::text;
use serde::{Deserialize, Serialize};

const MAX_LINE_BYTES: u64 = 600;
const MAX_CAUSES_PER_SEVERITY: usize = 500;
const MAX_DETAILS: usize = 4;
const MAX_OBJECTS: usize = 5;
/// How many messages of each severity are kept word for word.
const MAX_MESSAGES: usize = 1000;
/// The words by which a fatal message refers to the severe ones before it.
const POINTING_BACK: [&str; 5] = ["error", "preceding", "previous", "above", "terminat"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Fatal,
    Severe,
    Warning,
}

/// Messages that differ only in names and numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub severity: Severity,
    /// Occurrences, with the recurring ones that the engine only counts.
    pub count: u64,
    /// The first of them.
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The first few objects that they name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ErrorLog {
    /// The gravest first, then the most frequent.
    pub causes: Vec<Cause>,
    messages: [Vec<String>; 3],
    counts: [u64; 3],
    last_severe: Option<String>,
    /// If no severe error came between it and the fatal one.
    last_warning: Option<String>,
    completed: bool,
}

impl ErrorLog {
    pub fn read(mut reader: impl BufRead) -> io::Result<Self> {
        let mut parser = Parser::default();
        let mut line = Vec::new();
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            if !line.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
            parser.line(&text(&line).replace(char::is_control, " "));
            line.clear();
        }
        parser.close();
        let mut log = parser.log;
        log.causes.sort_by_key(|cause| (cause.severity, Reverse(cause.count)));
        Ok(log)
    }

    pub fn count(&self, severity: Severity) -> u64 {
        self.counts[severity as usize]
    }

    /// The first messages in the order of the file, each with its continuation lines.
    pub fn messages(&self, severity: Severity) -> &[String] {
        &self.messages[severity as usize]
    }

    /// The engine's exit code does not tell this.
    pub fn succeeded(&self) -> bool {
        self.completed && self.count(Severity::Fatal) == 0
    }

    /// What stopped the engine. A fatal message seldom says; the severe ones before it mostly do.
    /// Some causes, such as a missing setpoint, are only warned of.
    pub fn fatal_cause(&self) -> Option<String> {
        let fatal = self.messages(Severity::Fatal).first()?;
        let mut cause = format!("EnergyPlus stopped: {fatal}");
        let blames_errors = self.last_severe.is_some()
            && POINTING_BACK.iter().any(|word| fatal.to_ascii_lowercase().contains(word));
        let warning = self.last_warning.as_ref().filter(|_| !blames_errors);
        if let Some(warning) = warning {
            cause += &format!(" Just before, it warned: {warning}");
        }
        if let (Some(first), Some(last)) =
            (self.messages(Severity::Severe).first(), &self.last_severe)
        {
            let label = if warning.is_some() { "Its last severe error" } else { "Cause" };
            cause += &format!(" {label}: {last}");
            if first != last {
                cause +=
                    &format!(" First of {} severe errors: {first}", self.count(Severity::Severe));
            }
        }
        Some(cause)
    }

    /// The last one before any fatal error.
    pub fn last_severe(&self) -> Option<&str> {
        self.last_severe.as_deref()
    }

    pub fn tally(&self) -> String {
        let [fatal, severe, warnings] = self.counts;
        format!("{fatal} Fatal, {severe} Severe, {warnings} Warnings")
    }
}

#[derive(Default)]
struct Parser {
    log: ErrorLog,
    open: Option<Cause>,
    by_signature: HashMap<(Severity, String), usize>,
    distinct: [usize; 3],
}

impl Parser {
    fn line(&mut self, line: &str) {
        // The closing summary, with the recurring errors, puts a row of stars before each line.
        let line = line.trim().trim_start_matches("*************").trim_start();
        let tagged = line.strip_prefix("**").and_then(|rest| rest.split_once("**"));
        let (tag, message) =
            tagged.map_or(("", line), |(tag, message)| (tag.trim(), message.trim()));
        let severity = match tag {
            "Fatal" => Severity::Fatal,
            "Severe" => Severity::Severe,
            "Warning" => Severity::Warning,
            "~~~" => return self.continuation(message),
            _ => return self.plain(message),
        };
        self.close();
        self.open = Some(Cause {
            severity,
            count: 1,
            message: message.into(),
            details: vec![],
            objects: vec![],
        });
    }

    fn continuation(&mut self, detail: &str) {
        let Some(open) = &mut self.open else { return };
        if let Some(times) = number_before(detail, " total times") {
            open.count = times;
        } else if open.details.len() < MAX_DETAILS
            && !detail.is_empty()
            && !detail.starts_with("during ")
        {
            open.details.push(detail.into());
        }
    }

    fn plain(&mut self, line: &str) {
        self.close();
        let completed = line.starts_with("EnergyPlus Completed Successfully");
        if completed || line.starts_with("EnergyPlus Terminated") {
            self.log.completed = completed;
            for (severity, label) in
                [(Severity::Severe, " Severe"), (Severity::Warning, " Warning")]
            {
                let count = &mut self.log.counts[severity as usize];
                *count = number_before(line, label).unwrap_or(*count);
            }
        }
    }

    fn close(&mut self) {
        let Some(message) = self.open.take() else { return };
        let rank = message.severity as usize;
        self.log.counts[rank] = self.log.counts[rank].saturating_add(message.count);
        let whole = || {
            [&message.message]
                .into_iter()
                .chain(&message.details)
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        if self.log.messages[rank].len() < MAX_MESSAGES {
            self.log.messages[rank].push(whole());
        }
        if self.log.count(Severity::Fatal) == 0 {
            self.log.last_warning = None;
            match message.severity {
                Severity::Warning => self.log.last_warning = Some(whole()),
                _ => self.log.last_severe = Some(whole()),
            }
        }
        self.group(message);
    }

    fn group(&mut self, message: Cause) {
        let key = (message.severity, signature(&message.message));
        let object = message.message.split('"').nth(1).map(String::from);
        let index = match self.by_signature.get(&key) {
            Some(&index) => {
                let count = &mut self.log.causes[index].count;
                *count = count.saturating_add(message.count);
                index
            }
            None if self.distinct[key.0 as usize] == MAX_CAUSES_PER_SEVERITY => return,
            None => {
                self.distinct[key.0 as usize] += 1;
                self.by_signature.insert(key, self.log.causes.len());
                self.log.causes.push(message);
                self.log.causes.len() - 1
            }
        };
        let objects = &mut self.log.causes[index].objects;
        let is_new = |object: &String| objects.len() < MAX_OBJECTS && !objects.contains(object);
        objects.extend(object.filter(is_new));
    }
}

/// A message without its particulars: quoted text, numbers, and the upper-case names of objects.
fn signature(message: &str) -> String {
    let unquoted = message.split('"').step_by(2);
    let words = unquoted.flat_map(|part| part.split(|c: char| !c.is_alphabetic()));
    words.filter(|word| word.contains(char::is_lowercase)).collect::<Vec<_>>().join(" ")
}

fn number_before(line: &str, label: &str) -> Option<u64> {
    line.split_once(label)?.0.rsplit([' ', '-']).next()?.parse().ok()
}
