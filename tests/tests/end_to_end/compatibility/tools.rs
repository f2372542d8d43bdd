//! Each tool of a peer: its parameters, the values that they take, and its reply.
//!
//! Every parameter must be given in a call that succeeds, and every key must be in a reply. Where
//! the examples do not reach one, `data/calls_of_peers.json` has a further call: the tools, changes
//! to their example, values at JSON pointers in the reply, and any calls to make first. `@/key` is
//! a value from the last of those. `COMPARE=tool,tool` tries only some tools.

use std::collections::HashSet;

use super::shapes::unseen;
use super::*;

struct Check<'a> {
    stage: &'a mut Stage,
    found: &'a mut Differences,
    name: &'a str,
    theirs: &'a Value,
    calls: Vec<Example>,
    /// The parameters that have had a value in a call that succeeded.
    given: HashSet<String>,
    replies: Vec<Value>,
}

fn compare(peer: &str) -> Differences {
    let further = fs::read(repository("tests/data/calls_of_peers.json")).unwrap();
    let further = serde_json::from_slice::<Value>(&further).unwrap()[peer].take();
    let (peer, mut stage, mut found) = (interface(peer), Stage::new(), Differences::default());
    assert_eq!(members(&peer["tools"]).count(), peer["server"]["tools"]);
    let only = std::env::var("COMPARE").ok();
    let is_wanted = |name: &str| only.as_ref().is_none_or(|it| it.split(',').any(|it| it == name));
    found.is_partial = only.is_some();
    let mut tools: Vec<_> = members(&peer["tools"]).filter(|(name, _)| is_wanted(name)).collect();
    // It deletes the runs that the others read.
    tools.sort_by_key(|(name, _)| *name == "cleanup_runs");
    for (name, theirs) in tools {
        let ours = stage.tool(name).unwrap_or_else(|| panic!("{name} is not served")).clone();
        let calls = calls_of(&stage, &peer, name);
        let (stage, found, given, replies) = (&mut stage, &mut found, HashSet::new(), Vec::new());
        let mut check = Check { stage, found, name, theirs, calls, given, replies };
        check.declaration(&ours);
        check.examples();
        for (key, parameter) in members(&theirs["params"]) {
            check.values(key, parameter);
            check.inner_keys(key, parameter);
        }
        check.alternatives();
        let is_its = |call: &&Value| call[0].as_str().unwrap().split(' ').any(|it| it == name);
        list(&further).iter().filter(is_its).for_each(|call| check.further(call));
        check.nothing_is_left_out();
    }
    found
}

impl Check<'_> {
    fn declaration(&mut self, tool: &Value) {
        let (name, schema) = (self.name, &tool["inputSchema"]);
        for (key, parameter) in members(&self.theirs["params"]) {
            let ours = &schema["properties"][key];
            assert!(ours.is_object(), "{name} lacks {key}");
            let is_same = |theirs: &Value| {
                ours["default"] == *theirs
                    || ours["default"].as_f64().is_some_and(|it| theirs.as_f64() == Some(it))
            };
            let is_same =
                is_same(&parameter["default"]) || parameter.get("when_null").is_some_and(is_same);
            self.found.unless(is_same, format!("{name}.{key} default"), &ours["default"]);
        }
        for key in items(&schema["required"]) {
            let theirs = &self.theirs["params"][key.as_str().unwrap()];
            self.found.unless(theirs["required"] == true, format!("{name} requires {key}"), theirs);
        }
        let hints = &tool["annotations"];
        if self.theirs["hints"].is_array() {
            for hint in ["readOnly", "destructive", "openWorld"] {
                let has_it = items(&self.theirs["hints"]).contains(&json!(hint));
                let is_same = has_it == (hints[format!("{hint}Hint")] == true);
                self.found.unless(is_same, format!("{name} is {hint}"), hints);
            }
        }
        for key in ["resourceUri", "visibility"] {
            let (theirs, ours) = (&self.theirs["ui"][key], &tool["_meta"]["ui"][key]);
            self.found.unless(theirs.is_null() || theirs == ours, format!("{name} {key}"), ours);
        }
    }

    /// Every reply to a call that succeeds must have the peer's shape.
    fn call(&mut self, example: &Example, other: Value) -> Result<Value, Value> {
        let arguments = and(example.arguments.clone(), other.clone());
        let mut reply = reply_to(self.stage, self.name, example, other);
        if reply["ok"] == false {
            return Err(reply);
        }
        if self.theirs["structured"] == "result" {
            reply = reply["result"].take();
        }
        if let Some(unlike) = mismatch(&reply, &self.theirs["response"], "") {
            self.found.unless(false, format!("{} reply {unlike}", self.name), &arguments);
        }
        let given = members(&arguments).filter(|(_, value)| !value.is_null());
        self.given.extend(given.map(|(key, _)| key.clone()));
        self.replies.push(reply.clone());
        Ok(reply)
    }

    fn examples(&mut self) {
        for example in self.calls.clone() {
            let refusal = self.call(&example, json!({})).err();
            let subject = format!("{} fails", self.name);
            self.found.unless(refusal.is_none(), subject, refusal.unwrap_or_default());
        }
    }

    fn further(&mut self, call: &Value) {
        let mut example = self.calls[0].clone();
        example.arguments = and(example.arguments, call[1].clone());
        example.arguments = self.stage.set(&example);
        example.reads_last_run = false;
        let mut last = Value::Null;
        for first in items(&call[3]) {
            last = self.stage.client.call(first[0].as_str().unwrap(), first[1].clone());
        }
        for value in example.arguments.as_object_mut().unwrap().values_mut() {
            if let Some(pointer) = value.as_str().and_then(|text| text.strip_prefix('@')) {
                *value = last.pointer(pointer).unwrap_or_else(|| panic!("{call}: {last}")).clone();
            }
        }
        let reply = self.call(&example, json!({}));
        let subject = format!("{} with {}", self.name, call[1]);
        self.found.unless(reply.is_ok(), &subject, reply.as_ref().err().unwrap_or_default());
        let Ok(reply) = reply else { return };
        for (pointer, expected) in members(&call[2]) {
            let is_there = reply.pointer(pointer).is_some_and(|ours| match expected {
                Value::String(words) => ours.to_string().contains(words),
                _ => {
                    ours == expected
                        || ours.as_f64().is_some_and(|it| expected.as_f64() == Some(it))
                }
            });
            self.found.unless(is_there, format!("{subject} gives {pointer}"), &reply);
        }
    }

    fn nothing_is_left_out(&mut self) {
        let (name, replies) = (self.name, Vec::from_iter(&self.replies));
        for (key, _) in members(&self.theirs["params"]) {
            self.found.unless(self.given.contains(key), format!("{name}.{key} is given"), "never");
        }
        // Which kinds of message a measure has depends on what it meets.
        let mut keys = unseen(&replies, &self.theirs["response"], "");
        keys.retain(|key| !key.starts_with(".runner_messages."));
        let intended = items(&self.theirs["intended_but_never_sent"]).iter();
        let is_sent =
            |key: &&Value| replies.iter().any(|it| it.to_string().contains(&format!("{key}:")));
        keys.extend(intended.filter(|key| !is_sent(key)).map(Value::to_string));
        for key in keys {
            self.found.unless(false, format!("{name} has {key}"), "never");
        }
    }

    /// A value may suit only one of the examples, as a chiller suits a cooling loop.
    fn accepts(&mut self, other: Value) -> Result<(), Value> {
        let mut calls = self.calls.clone();
        calls.sort_by_key(|call| members(&other).any(|(key, value)| call.arguments[key] != *value));
        let mut refusal = Value::Null;
        for call in &calls {
            match self.call(call, other.clone()) {
                Ok(_) => return Ok(()),
                Err(reply) => refusal = reply,
            }
        }
        Err(refusal)
    }

    fn values(&mut self, key: &str, parameter: &Value) {
        let kinds = parameter["type"].as_str().unwrap();
        let in_form =
            |value: &Value| if kinds.starts_with('[') { json!([value]) } else { value.clone() };
        let listed = items(&parameter["known"]).iter().chain(items(&parameter["enum"]));
        let mut taken: Vec<_> = listed.map(in_form).collect();
        taken.extend(parameter["cap"].as_u64().map(|cap| json!(cap * 10)));
        let comment = |length: u64| json!("#".repeat(length as usize));
        taken.extend(parameter["max_length"].as_u64().map(comment));
        // Their clients send numbers, booleans, lists and objects as text too.
        let own = &self.calls[0].arguments[key];
        if !own.is_null() && !own.is_string() && kinds != "any" {
            taken.push(own.to_string().into());
        }
        for value in taken {
            let refusal = self.accepts(json!({ key: value })).err();
            let subject = format!("{}.{key} takes {value}", self.name);
            self.found.unless(refusal.is_none(), subject, refusal.unwrap_or_default());
        }

        let mut refused = items(&parameter["between_exclusive"]).to_vec();
        refused.extend(parameter["min"].as_i64().map(|least| json!(least - 1)));
        refused.extend(parameter["max"].as_i64().map(|most| json!(most + 1)));
        refused.extend(parameter["max_length"].as_u64().map(|most| comment(most + 1)));
        refused.extend(parameter.get("enum").map(|_| in_form(&json!("77"))));
        refused.extend(parameter.get("pattern").map(|_| json!("9 lives")));
        refused.extend(parameter.get("refused_when_empty").map(|_| json!("")));
        for value in refused {
            let is_refused = self.accepts(json!({ key: value })).is_err();
            self.found.unless(is_refused, format!("{}.{key} refuses {value}", self.name), "no");
        }
    }

    /// The examples have succeeded, so it is enough that they use each key.
    fn inner_keys(&mut self, key: &str, parameter: &Value) {
        let accepted = &parameter["keys_accepted"];
        for inner in items(accepted).iter().chain(members(accepted).flat_map(|(_, it)| items(it))) {
            let has_it =
                |call: &Example| call.arguments[key].to_string().contains(&format!("{inner}:"));
            let subject = format!("{}.{key} has {inner}", self.name);
            self.found.unless(self.calls.iter().any(has_it), subject, "in no example");
        }
    }

    fn alternatives(&mut self) {
        let names = |rule: &str| -> Vec<&str> {
            items(&self.theirs[rule])
                .iter()
                .flat_map(|it| it.as_str().unwrap().split('+'))
                .collect()
        };
        let (one, some) = (names("exactly_one_of"), names("at_least_one_of"));
        for (names, value) in [(&one, Value::Null), (&one, json!(1)), (&some, Value::Null)] {
            let all: Value = names.iter().map(|name| (*name, value.clone())).collect();
            let is_refused = names.is_empty() || self.accepts(all.clone()).is_err();
            self.found.unless(is_refused, format!("{} refuses {all}", self.name), "no");
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_openstudio_mcp() {
    compare(OPENSTUDIO).assert_only(&[
        ("add_baseline_system.economizer default", "Without `economizer`"),
        ("add_baseline_system.heating_fuel default", "Without `heating_fuel`"),
        ("copy_file.destination default", "`copy_file` | Defaults to `exports`"),
        (
            "create_bar_building.num_stories_above_grade default",
            "Without `num_stories_above_grade`",
        ),
        (
            "create_new_building.num_stories_above_grade default",
            "Without `num_stories_above_grade`",
        ),
        ("load_osm_model.version_translate default", "`version_translate=false`"),
        ("get_object_fields refuses *", "needs no name"),
        ("set_object_property refuses *", "needs no name"),
        ("run_qaqc_checks.run_id refuses *", "the last run without `run_id`"),
        (
            "list_thermal_zones reply *thermostat? is null, not \"str\"",
            "is `null`, and is not left out",
        ),
        (
            "create_surface reply *construction is null, not \"str\"",
            "is `null`, and is not left out",
        ),
        ("create_* has .runner_messages", "`assumptions` in place of `runner_messages`"),
        ("view_* has .runner_messages", "there are no `runner_messages`"),
        ("generate_results_report has .runner_messages", "there are no `runner_messages`"),
        ("add_air_loop has .air_loop.detailed_components.heating_coils.*", "no coil yet"),
        ("add_air_loop has .air_loop.detailed_components.cooling_coils.*", "no coil yet"),
        ("add_baseline_system has .validation.message", "send no `message`"),
        ("list_skills has .message", "send no `message`"),
        ("list_output_variables has .message", "send no `message`"),
        ("query_timeseries has .message", "one that is not reported is an error"),
        ("get_object_fields has .errors", "no `errors`"),
        ("remove_all_zone_equipment has .details.error", "An unknown zone refuses the whole call"),
    ]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_idfkit_mcp() {
    compare(IDFKIT).assert_only(&[
        ("save_model.output_format default", "The path's extension decides the format"),
        ("file_manager re*", "`ui://bem/file-manager.html`"),
        ("*_timeseries.frequency takes \"Annual\"", "`Annual` is refused"),
        ("* visibility", "state no `visibility`"),
        ("file_manager has *", "its reply lists the uploads"),
        ("save_model is destructive", "can replace a file"),
        ("convert_osm_to_idf is destructive", "can replace a file"),
        ("export_timeseries is destructive", "can replace a file"),
        ("migrate_model is *", "`migrate_model` is neither"),
        ("run_simulation is openWorld", "reach no network"),
        ("search_weather_stations is openWorld", "reach no network"),
        ("*.energyplus_dir is given", "`energyplus_dir` only selects among the workers' engines"),
        ("view_geometry has .unattempted.*", "`unattempted` is empty"),
    ]);
}
