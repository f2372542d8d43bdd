//! What a run reported, and what else its model could.

use std::collections::{BTreeMap, HashSet};

use bem_results::{Frequency, Requestable, Sql, Variable, unmatched_requests};
use regex_lite::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::runs::{Ended, layout};
use crate::tools::{Effect, Group, Tool, given, page_size};
use crate::words::{clipped, holds, merged};

const MAX_LISTED: usize = 1000;
/// Shared among the variables of a reply.
const KEYS_LISTED: usize = 300;
const MAX_SEARCH_BYTES: usize = 500;

/// List the variables and meters that a run reported, and those that its model could.
///
/// In short: List the variables and meters that a run reported, or could.
///
/// Topics: available outputs, which time series exist, rdd, mdd, what data can I get.
#[derive(Deserialize, JsonSchema)]
pub struct ListOutputVariables {
    /// Else the last.
    run_id: Option<String>,
    /// Text or a regex.
    search: Option<String>,
    /// 0 for 1,000.
    #[schemars(extend("default" = 50))]
    limit: Option<usize>,
}

crate::register_tool!(ListOutputVariables);

impl Tool for ListOutputVariables {
    const NAME: &str = "list_output_variables";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id.clone(), move |ended, sql, _| self.reply(ended, sql)).await
    }
}

/// The keys of one name at one frequency.
type Reported<'a> = BTreeMap<(&'a str, Frequency), Vec<&'a Variable>>;

impl ListOutputVariables {
    fn reply(self, ended: &Ended, sql: &Sql) -> Result<Value> {
        let (search, has_run_id) = (given(self.search), given(self.run_id).is_some());
        let is_sought = matcher(search.as_deref())?;
        let mut reported = Reported::new();
        for variable in sql.variables()? {
            reported.entry((&variable.name, variable.frequency)).or_default().push(variable);
        }
        reported.retain(|(name, _), _| is_sought(name));
        let outputs = ended.folder.join(layout::OUTPUTS);
        // Both peers have this tool, and only one of them a `run_id`.
        let most =
            page_size(self.limit.unwrap_or(if has_run_id { 200 } else { 50 })).min(MAX_LISTED);
        let names: HashSet<_> = reported.keys().map(|(name, _)| *name).collect();
        let is_other = |name: &str| is_sought(name) && !names.contains(name);
        let (others, other_count) = match has_run_id && search.is_none() {
            true => Default::default(),
            false => Requestable::read_first(&outputs, most, is_other),
        };
        let all = reported.len() + other_count;
        let reply = if has_run_id {
            merged(by_frequency(&reported, &others, most), json!({ "truncated": all > most }))
        } else {
            as_one_list(&reported, &others, most, all)
        };
        let unmatched = unmatched_requests(&outputs);
        let unmatched = (!unmatched.is_empty()).then(|| {
            json!({ "requested_but_not_reported": unmatched[..unmatched.len().min(30)], "unmatched_count": unmatched.len() })
        });
        let message = reported.is_empty().then(|| {
            json!({ "message": "The run reported none. search finds what add_output_variable and add_output_meter can request for the next." })
        });
        Ok(merged(merged(reply, unmatched.unwrap_or_default()), message.unwrap_or_default()))
    }
}

fn matcher(search: Option<&str>) -> Result<impl Fn(&str) -> bool> {
    let text = search.unwrap_or_default().trim().to_owned();
    let is_plain = !text.contains(|c| r"\.+*?()|[]{}^$".contains(c));
    let compile = || {
        let pattern = RegexBuilder::new(&text).case_insensitive(true).size_limit(100_000).build();
        pattern.ok().filter(|_| text.len() <= MAX_SEARCH_BYTES).ok_or_else(|| {
            Failure::new(format!(
                "search {:?} is no regular expression, or too long a one. Give part of a name.",
                clipped(&text, 80)
            ))
        })
    };
    let pattern = (!is_plain).then(compile).transpose()?;
    Ok(move |name: &str| {
        pattern.as_ref().map_or_else(|| holds(name, &text), |pattern| pattern.is_match(name))
    })
}

fn by_frequency(reported: &Reported, others: &[Requestable], most: usize) -> Value {
    let keys_each = (KEYS_LISTED / reported.len().clamp(1, most)).max(3);
    let mut lists = [const { BTreeMap::<_, Vec<_>>::new() }; 2];
    for ((name, frequency), all) in reported.iter().take(most) {
        let keys = all.iter().map(|variable| &*variable.key).filter(|key| !key.is_empty());
        let mut entry = json!({ "name": name, "units": all[0].units, "key_values": keys.take(keys_each).collect::<Value>() });
        if all.len() > keys_each {
            entry["key_count"] = all.len().into();
        }
        lists[usize::from(all[0].is_meter)].entry(frequency.name()).or_default().push(entry);
    }
    let meters = reported.values().filter(|all| all[0].is_meter).count();
    let room = most.saturating_sub(reported.len());
    json!({
        "variables": lists[0],
        "meters": lists[1],
        "variable_count": reported.len() - meters,
        "meter_count": meters,
        "requestable": others.iter().take(room).map(|other| &*other.name).collect::<Value>(),
    })
}

fn as_one_list(reported: &Reported, others: &[Requestable], most: usize, all: usize) -> Value {
    let entry = |name: &str, units: &str, key: &str, is_meter: bool, frequency: Option<&str>| {
        let (key, kind) = if is_meter { (None, "meter") } else { (Some(key), "variable") };
        json!({ "name": name, "units": units, "key": key, "type": kind, "reported": frequency })
    };
    let there = reported.iter().map(|((name, frequency), all)| {
        let key = if all.len() == 1 { &all[0].key } else { "*" };
        entry(name, &all[0].units, key, all[0].is_meter, Some(frequency.name()))
    });
    let possible =
        others.iter().map(|other| entry(&other.name, &other.units, "*", other.is_meter, None));
    let listed: Vec<_> = there.chain(possible).take(most).collect();
    json!({ "total_available": all, "returned": listed.len(), "truncated": listed.len() < all, "variables": listed })
}
