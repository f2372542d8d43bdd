//! Which series a caller means, and which part of them.

use bem_document::{clipped, did_you_mean};
use foldhash::HashMap;
use glob::{MatchOptions, Pattern};

use super::{Environment, Frequency, Requestable, Stamp, Variable};
use crate::{Sql, SqlError};

const NAMES_SHOWN: usize = 8;

/// The weather run and the design days are never given as one series.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Periods {
    /// The weather run, or the sizing periods if there is none.
    #[default]
    Usual,
    Weather,
    Sizing,
    Named(String),
}

impl Periods {
    /// Their indexes, in ascending order.
    pub(super) fn among(&self, all: &[Environment]) -> Result<Vec<u32>, SqlError> {
        let has_weather = all.iter().any(|period| period.is_weather);
        let is_meant = |period: &&Environment| match self {
            Self::Usual => period.is_weather == has_weather,
            Self::Weather => period.is_weather,
            Self::Sizing => !period.is_weather,
            Self::Named(name) => period.name.eq_ignore_ascii_case(name.trim()),
        };
        let meant: Vec<_> = all.iter().filter(is_meant).map(|period| period.index).collect();
        let lack = match self {
            _ if !meant.is_empty() => return Ok(meant),
            Self::Usual | Self::Weather => {
                "The run has no weather period; run it with annual=true".into()
            }
            Self::Sizing => {
                "The run did not simulate its design days; run it with design_day=true".into()
            }
            Self::Named(name) => format!("The environment {:?} was not found", clipped(name, 100)),
        };
        let names = listed(all.iter().map(|period| &*period.name));
        Err(SqlError::NotFound(format!("{lack}. Its environments: {names}.")))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    pub periods: Periods,
    /// The first month and day. If it is after `to`, the span goes over the new year.
    pub from: Option<(u8, u8)>,
    pub to: Option<(u8, u8)>,
}

impl Span {
    /// An interval that is partly outside is left out.
    pub(super) fn covers(&self, time: &Stamp) -> bool {
        let (from, to) = (self.from.unwrap_or((1, 1)), self.to.unwrap_or((12, 31)));
        // The order of days in a year that begins with the span.
        let [first, last, end] =
            [time.first_day(), (time.month, time.day), to].map(|day| (day < from, day));
        (from, to) == ((1, 1), (12, 31)) || first <= last && last <= end
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// In any case. Here and in the key, `*` stands for any text.
    pub name: String,
    pub key: Option<String>,
    /// Without it each variable is taken hourly if it can be, or else at its finest.
    pub frequency: Option<Frequency>,
    pub span: Span,
}

impl Sql {
    /// At every frequency. `*` stands for any text.
    pub fn matching(&self, name: &str, key: Option<&str>) -> Result<Vec<&Variable>, SqlError> {
        let (is_name, is_key) = (wildcard(name), wildcard(key.unwrap_or("*")));
        let variables = self.variables()?.iter();
        Ok(variables.filter(|variable| is_name(&variable.name) && is_key(&variable.key)).collect())
    }

    /// One variable for each name and key that is meant, and at least one.
    pub fn select(&self, selection: &Selection) -> Result<Vec<&Variable>, SqlError> {
        self.select_among(selection, &Vec::new)
    }

    /// `requestable` is asked for only to tell a misspelt name from one that was not requested.
    pub fn select_among(
        &self,
        Selection { name, key, frequency, .. }: &Selection,
        requestable: &dyn Fn() -> Vec<Requestable>,
    ) -> Result<Vec<&Variable>, SqlError> {
        let of_name = self.matching(name, None)?;
        if of_name.is_empty() {
            return Err(SqlError::NotFound(self.not_reported(name.trim(), &requestable())?));
        }
        let (name, key) = (clipped(name, 200), key.as_deref().unwrap_or("*"));
        let is_key = wildcard(key);
        let mut found: Vec<_> =
            of_name.iter().copied().filter(|variable| is_key(&variable.key)).collect();
        if found.is_empty() {
            let keys =
                || of_name.iter().map(|variable| &*variable.key).filter(|key| !key.is_empty());
            return Err(SqlError::NotFound(format!(
                "The key {:?} of {name} was not found.{} Its keys: {}.",
                clipped(key, 200),
                did_you_mean(key, keys()),
                listed(keys()),
            )));
        }
        let reported = listed(found.iter().map(|variable| variable.frequency.name()));
        found.retain(|variable| frequency.is_none_or(|wanted| variable.frequency == wanted));
        if let (Some(wanted), true) = (frequency, found.is_empty()) {
            return Err(SqlError::NotFound(format!(
                "{name} was not found at the frequency {wanted}; it is reported at: {reported}. Leave out frequency and use aggregate for a coarser one, or request it so and run again."
            )));
        }
        // A meter's running total, or the hours of a schedule, are only meant if there is no other.
        let rank = |variable: &Variable| {
            let is_total_so_far = variable.is_meter && !variable.is_sum;
            let is_last_resort = is_total_so_far || variable.schedule.is_some();
            (is_last_resort, variable.frequency != Frequency::Hourly, variable.frequency)
        };
        let (mut chosen, mut places) = (Vec::<&Variable>::new(), HashMap::default());
        for variable in found {
            let key = if variable.is_meter { "" } else { &variable.key };
            match *places.entry((&variable.name, key)).or_insert(chosen.len()) {
                new if new == chosen.len() => chosen.push(variable),
                known if rank(variable) < rank(chosen[known]) => chosen[known] = variable,
                _ => {}
            }
        }
        Ok(chosen)
    }

    fn not_reported(&self, name: &str, requestable: &[Requestable]) -> Result<String, SqlError> {
        let mut reported: Vec<_> =
            self.variables()?.iter().map(|variable| &*variable.name).collect();
        reported.sort_unstable();
        reported.dedup();
        let known = requestable.iter().find(|known| known.name.eq_ignore_ascii_case(name));
        let shown = clipped(name, 200);
        let request = |name: &str, is_meter| match is_meter {
            true => format!("add_output_meter(meter_name={name:?})"),
            false => format!("add_output_variable(variable_name={name:?})"),
        };
        let start = format!("{shown:?} was not found in the run's results.");
        if let Some(known) = known {
            let request = request(&known.name, known.is_meter);
            return Ok(format!(
                "{start} The model can report it: call {request} and run it again."
            ));
        }
        let near = did_you_mean(name, &reported);
        if requestable.is_empty() {
            let request = request(&shown, name.contains(':'));
            return Ok(format!(
                "{start}{near} list_output_variables shows what it has. To get it, call {request} and run again."
            ));
        }
        let near = match near.is_empty() {
            true => did_you_mean(name, requestable.iter().map(|known| &known.name)),
            false => near,
        };
        Ok(format!(
            "{start} EnergyPlus has no such output for this model.{near} list_output_variables(search=...) shows what is reported, and what add_output_variable or add_output_meter can request."
        ))
    }
}

/// Only `*` is special, as names may hold brackets and question marks.
fn wildcard(text: &str) -> impl Fn(&str) -> bool {
    let text = text.trim();
    let parts: Vec<_> = text.split('*').map(Pattern::escape).collect();
    let pattern = (parts.len() > 1).then(|| Pattern::new(&parts.join("*")).ok()).flatten();
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    move |name| match &pattern {
        _ if text == "*" => true,
        Some(pattern) => pattern.matches_with(name, options),
        None => name.eq_ignore_ascii_case(text),
    }
}

/// The first few that differ.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut few = Vec::new();
    for name in names {
        match few.contains(&name) {
            false if few.len() == NAMES_SHOWN => return few.join(", ") + ", …",
            false => few.push(name),
            true => {}
        }
    }
    if few.is_empty() { "none".into() } else { few.join(", ") }
}
