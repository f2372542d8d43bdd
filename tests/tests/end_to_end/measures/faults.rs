//! A measure that fails says why, and leaves the model as it was.

use super::*;

/// Each measure makes a good change first. `LINE` stands for the line of `fault`.
#[track_caller]
fn check(site: &Site, language: Language, faults: &[(&str, &[&str])]) {
    let mut client = with_box(site);
    for (fault, expected) in faults {
        let body = format!("model.getBuilding().setNorthAxis(5)\n{fault}");
        let reply = client.call("apply_measure", measure(site, "faulty", language, "Model", &body));
        let said = format!("{} {}", reply["error"], reply["log_tail"])
            .replace(&format!(":{}:", BODY_LINE + 1), ":LINE:");
        assert_mentions(&said, expected);
        assert_mentions(&reply["error"], &["The model is unchanged"]);
        assert!(is_as_loaded(&mut client) && reply.to_string().len() < 10_000);
    }
}

#[test]
fn in_ruby() {
    let faults: [(&str, &[&str]); 4] = [
        ("x = )", &["Syntax error at measure.rb:LINE:"]),
        ("model.getSpacs", &["NoMethodError at measure.rb:LINE:", "getSpaces"]),
        ("require 'openstudio-standards'", &["needs the gem openstudio-standards"]),
        ("exit!(3)", &["Ruby stopped (exit code 3)"]),
    ];
    check(&Site::embedded(), Ruby, &faults);
}

#[test]
fn in_python() {
    let faults: [(&str, &[&str]); 8] = [
        ("x = )", &["Syntax error at measure.py:LINE:"]),
        ("model.getSpacs()", &["in `model.getSpacs()`", "Did you mean getSpaces"]),
        ("2 * model.getBuilding().nominalFloortoFloorHeight()", &["OptionalDouble", "with get()"]),
        ("runner.haltWorkflow('Fail')", &["halted the workflow with the status Fail"]),
        (
            "openstudio.FuelType('Peat')",
            &["RuntimeError at measure.py:LINE:", "Unknown OpenStudio Enum"],
        ),
        (
            "openstudio.model.OptionalSpace().get.__wrapped__(openstudio.model.OptionalSpace())",
            &["The SDK crashed (signal 11)", "measure.py"],
        ),
        ("while True: print('x' * 8000)", &["flooded its output"]),
        (
            "model.save = lambda path, _: open(str(path), 'w').write(str(model)[:-300])",
            &["wrote a corrupt model"],
        ),
    ];
    check(&Site::embedded(), Python, &faults);
}

#[test]
fn one_that_hangs_is_ended() {
    let site = Site::embedded().with("OSMCP_SHORT_TIMEOUT_SECONDS", 2);
    check(&site, Ruby, &[("sleep", &["timed out after 2 s", "OSMCP_SHORT_TIMEOUT_SECONDS"])]);
}

#[test]
fn a_wrong_argument_gives_the_valid_ones() {
    let site = Site::embedded();
    let dim = measure(&site, "dim", Ruby, "Model", DIM[0].1);
    let refusal =
        with_box(&site).refused("apply_measure", and(dim, json!({ "arguments": { "watts": 8 } })));
    assert_mentions(refusal, &["no argument 'watts'", "Valid arguments: given"]);
}

#[test]
fn missing_ruby_is_named() {
    let site = Site::embedded().with("OSMCP_RUBY", "/nonexistent/ruby");
    check(&site, Ruby, &[("", &["Ruby, which the worker does not have", "apt install ruby"])]);
    assert_mentions(site.cli(&["doctor"]).stdout, &["Ruby is missing"]);
}
