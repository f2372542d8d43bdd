//! The calls in a Markdown text, and their run. `docs/skills.md` has the notation.

use std::collections::BTreeSet;

use crate::fixtures::*;

const OPERATORS: [&str; 5] = [" = ", " != ", " < ", " > ", " has "];

#[derive(Clone, PartialEq)]
pub struct Step {
    /// By which later steps know the reply.
    name: Option<String>,
    tool: String,
    arguments: String,
    expected: Vec<String>,
}

/// A text's prose, and its calls. A block of another language counts as prose.
pub fn parse(markdown: &str) -> (String, Vec<Step>) {
    let (mut prose, mut steps, mut in_calls) = (String::new(), Vec::<Step>::new(), false);
    for line in markdown.lines() {
        if line.trim().starts_with("```") {
            in_calls = line.trim() == "```calls";
        } else if !in_calls {
            prose.extend([line, "\n"]);
        } else if line.starts_with(' ') {
            let step = steps.last_mut().expect("a block begins with a call");
            match line.trim().strip_prefix("expect ") {
                Some(expectation) => step.expected.push(expectation.into()),
                None => step.arguments += line,
            }
        } else if !line.is_empty() {
            let (head, arguments) = line.split_at(line.find('{').expect(line));
            let (name, tool) = head.split_once(" = ").map_or((None, head), |(a, b)| (Some(a), b));
            steps.push(Step {
                name: name.map(Into::into),
                tool: tool.trim().into(),
                arguments: arguments.into(),
                expected: Vec::new(),
            });
        }
    }
    (prose, steps)
}

/// Stops at the first fault. The replies' keys and texts are added to `seen`.
pub fn run(client: &mut Client, steps: &[Step], seen: &mut BTreeSet<String>) -> Result<(), String> {
    let mut replies = json!({});
    for step in steps {
        let at = |fault: String| format!("{} {}: {fault}", step.tool, step.arguments);
        let reply = client.call(&step.tool, value(&step.arguments, &replies).map_err(at)?);
        if let Some(name) = &step.name {
            replies[name] = reply.clone();
        }
        let states_its_end = step.expected.iter().any(|it| it.starts_with("ok "));
        let succeeds = (!states_its_end).then_some("ok = true");
        for expectation in succeeds.into_iter().chain(step.expected.iter().map(String::as_str)) {
            check(expectation, &reply, &replies)
                .map_err(|fault| at(format!("expect {expectation}: {fault}, in {reply}")))?;
        }
        words_of(&reply, seen);
    }
    Ok(())
}

pub fn words_of(value: &Value, words: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => _ = words.insert(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| words_of(item, words)),
        Value::Object(members) => {
            words.extend(members.keys().cloned());
            members.values().for_each(|member| words_of(member, words));
        }
        _ => {}
    }
}

fn check(expectation: &str, reply: &Value, replies: &Value) -> Result<(), String> {
    let places = OPERATORS.iter().filter_map(|it| Some((expectation.find(it)?, *it)));
    let (place, operator) = places.min().ok_or("it has no operator")?;
    let found = pick(reply, &expectation[..place])?;
    let wanted = value(&expectation[place + operator.len()..], replies)?;
    let numbers = found.as_f64().zip(wanted.as_f64());
    let is_same = numbers.map_or(found == wanted, |(found, wanted)| found == wanted);
    let holds = match (operator.trim(), &found, &wanted) {
        ("=", ..) => is_same,
        ("!=", ..) => !is_same,
        ("<", ..) => numbers.is_some_and(|(found, wanted)| found < wanted),
        (">", ..) => numbers.is_some_and(|(found, wanted)| found > wanted),
        ("has", Value::Array(items), _) => items.contains(&wanted),
        ("has", Value::String(text), Value::String(part)) => text.contains(part),
        _ => false,
    };
    if holds { Ok(()) } else { Err(format!("it is {found}")) }
}

/// JSON, with what its references stand for.
fn value(json: &str, replies: &Value) -> Result<Value, String> {
    fn fill(value: &mut Value, replies: &Value) -> Result<(), String> {
        match value {
            // With no dot it is a study's parameter.
            Value::String(text) if text.starts_with('$') && text.contains('.') => {
                *value = pick(replies, &text[1..])?
            }
            Value::Array(items) => items.iter_mut().try_for_each(|it| fill(it, replies))?,
            Value::Object(members) => members.values_mut().try_for_each(|it| fill(it, replies))?,
            _ => {}
        }
        Ok(())
    }
    let mut value = serde_json::from_str(json).map_err(|fault| fault.to_string())?;
    fill(&mut value, replies).map(|()| value)
}

/// A key that is not there is a fault, and not null.
fn pick(value: &Value, path: &str) -> Result<Value, String> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    let next = match value {
        _ if path.is_empty() => return Ok(value.clone()),
        Value::Array(items) if key == "*" => {
            return items.iter().map(|it| pick(it, rest)).collect();
        }
        Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
        _ => value.get(key),
    };
    pick(next.ok_or_else(|| format!("there is no {key}"))?, rest)
}

#[test]
fn an_example_that_is_wrong_fails() {
    let site = Site::embedded();
    let mut client = site.client();
    let mut fault = |calls: &str| {
        let start = "all = list_baseline_systems {}";
        let (_, steps) = parse(&format!("Words.\n```calls\n{start}\n{calls}\n```\nMore words."));
        run(&mut client, &steps, &mut BTreeSet::new()).err()
    };
    let sound = [
        "  expect total_count = 13.0\n  expect total_count > 12\n  expect total_count != 1",
        "  expect baseline_systems.*.name has \"PTAC\"",
        "get_baseline_system_info {\"system_type\":\n  \"$all.baseline_systems.1.system_type\"}\n  expect system.name = \"PTHP\"",
        "get_baseline_system_info {\"system_type\": 99}\n  expect ok = false",
    ];
    sound.into_iter().for_each(|calls| assert_eq!(fault(calls), None));
    let wrong = [
        ("call_tool {\"name\": \"list_nothing\"}", "Unknown tool"),
        ("get_baseline_system_info {\"system_type\": 99}", "expect ok = true"),
        ("get_baseline_system_info {\"system_type\": \"$none.key\"}", "there is no none"),
        ("get_baseline_system_info {system_type: 1}", "key must be a string"),
        ("  expect total_count < 13", "it is 13"),
        ("  expect total_count > 13", "it is 13"),
        ("  expect total_count = 12", "it is 13"),
        ("  expect absent = null", "there is no absent"),
        ("  expect baseline_systems.*.name has \"PTA\"", "it is ["),
        ("  expect total_count is 13", "no operator"),
    ];
    for (calls, words) in wrong {
        assert_mentions(fault(calls).unwrap_or_default(), &[words]);
    }
}
