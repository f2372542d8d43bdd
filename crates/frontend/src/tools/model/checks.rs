//! Finding what is wrong with a model.

use bem_building::{INTEGRITY_CHECKS, Issue, Severity};
use bem_document::{Document, Fault, Finding, Format};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::LIST_BYTES;
use super::replies::zone_count;
use crate::call::Call;
use crate::failure::Result;
use crate::staging;
use crate::tools::{Effect, Group, Tool, merged, yes};
use crate::words::fitting;
use crate::workspace::{Access, Model, unreadable};

/// Look for faults that no schema catches: zones with no surfaces, missing simulation controls,
/// unused schedules, unmatched surfaces, windows with no wall, and HVAC that misses its zone.
///
/// In short: Look for faults that no schema catches, in geometry, controls and HVAC.
///
/// Topics: anything wrong, before running, problems, orphans, dangling, enclosed, gaps, unmatched
/// surfaces, sanity.
#[derive(Deserialize, JsonSchema)]
pub struct CheckModelIntegrity {
    /// Pass over so many issues. Errors come first.
    ///
    /// In short: Issues to skip.
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(CheckModelIntegrity);

impl Tool for CheckModelIntegrity {
    const NAME: &str = "check_model_integrity";
    const GROUP: Group = Group::Checks;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_model(move |document| {
            let all = bem_building::integrity(document);
            let errors = all.iter().filter(|issue| issue.severity == Severity::Error).count();
            let rest = all.get(self.offset..).unwrap_or_default();
            let described: Vec<_> = rest.iter().map(with_category).collect();
            let issues = fitting(&described, LIST_BYTES);
            let reply = json!({
                "passed": errors == 0,
                "error_count": errors,
                "warning_count": all.len() - errors,
                "issues": issues,
                "checks_run": INTEGRITY_CHECKS.map(|(name, _)| name),
            });
            Ok(merged(reply, more(self.offset, issues.len(), rest.len())))
        })
        .await
    }
}

/// With one of idfkit-mcp's four categories, and the name of the check beside it.
fn with_category(issue: &Issue) -> Value {
    let category = match issue.category {
        "required_simulation_controls" => "controls",
        "orphan_schedules" => "schedules",
        "hvac_zone_references" => "hvac",
        _ => "geometry",
    };
    merged(json!(issue), json!({ "category": category, "check": issue.category }))
}

/// Says where a list goes on, if it does.
pub(super) fn more(offset: usize, listed: usize, left: usize) -> Value {
    match listed < left {
        true => json!({ "truncated": true, "next_offset": offset + listed }),
        false => json!({}),
    }
}

/// Check every value against the schema and every reference, and say whether the model is ready to
/// simulate. For an OSM with no arguments, errors and warnings are sentences and an error fails the
/// call; otherwise they are objects with a code.
///
/// In short: Check values and references, and say whether the model is ready to simulate.
///
/// Topics: anything wrong, missing, will it run, before running, valid, errors in inputs,
/// pre-flight, broken.
#[derive(Deserialize, JsonSchema)]
pub struct ValidateModel {
    /// Check only objects of these types, and leave readiness out.
    ///
    /// In short: Only these.
    object_types: Option<Vec<String>>,
    /// false leaves out references to objects that the model lacks.
    ///
    /// In short: To missing objects.
    #[serde(default = "yes")]
    check_references: bool,
}

crate::register_tool!(ValidateModel);

impl Tool for ValidateModel {
    const NAME: &str = "validate_model";
    const GROUP: Group = Group::Checks;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Read, move |model, call| {
            let document = model.document();
            let given = self.object_types.iter().flatten().map(|name| document.find_type(name));
            let types = given.collect::<Result<Vec<_>, _>>()?;
            let wanted = |name: &str| types.is_empty() || types.iter().any(|one| one == name);
            let findings = bem_document::validate(document, wanted, self.check_references);
            let findings = findings.map_err(unreadable("The model"))?;
            if !types.is_empty() {
                return Ok(by_object(document, &findings));
            }
            let mut readiness = Readiness::of(model, call)?;
            let is_broken = |finding| bem_building::severity(document, finding) == Severity::Error;
            let is_ready = readiness.errors.is_empty() && !findings.iter().any(is_broken);
            let reply = if document.format() == Format::Osm && self.check_references {
                for finding in findings {
                    readiness.add(bem_building::severity(document, &finding), finding.message);
                }
                merged(readiness.verdict(), readiness.lists(LIST_BYTES / 2))
            } else {
                let lists = json!({ "readiness": readiness.lists(LIST_BYTES / 8) });
                merged(by_object(document, &findings), lists)
            };
            let is_a_design_day = |name: &str| name.ends_with("SizingPeriod:DesignDay");
            let days = document.types().filter(|(name, _)| is_a_design_day(name));
            let facts = json!({
                "ready_to_simulate": is_ready,
                "zone_count": zone_count(document),
                "surface_count": bem_building::surface_count(document),
                "design_day_count": days.map(|(_, count)| count).sum::<usize>(),
            });
            Ok(merged(reply, facts))
        })
        .await
    }
}

#[derive(Default)]
struct Readiness {
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Readiness {
    fn of(model: &Model, call: &Call) -> Result<Self> {
        let mut readiness = Self::default();
        let (roots, source, document) = (call.roots()?, model.place(call)?, model.document());
        readiness.errors.extend(staging::missing_companion(&roots, &source, document));
        // A run can be given other weather.
        let downloaded = call.user.models.downloaded_weather(&model.handle);
        readiness.warnings.extend(staging::missing_weather(&roots, &source, document, downloaded));
        for Issue { severity, message, .. } in bem_building::readiness(document) {
            readiness.add(severity, message);
        }
        Ok(readiness)
    }

    fn add(&mut self, severity: Severity, message: String) {
        match severity {
            Severity::Error => self.errors.push(message),
            Severity::Warning => self.warnings.push(message),
        }
    }

    fn verdict(&self) -> Value {
        let Some(first) = self.errors.first() else { return json!({}) };
        json!({ "ok": false, "error": format!("The model is not ready to simulate. {first}") })
    }

    fn lists(&self, bytes_each: usize) -> Value {
        lists(&self.errors, &self.warnings, bytes_each)
    }
}

fn lists<T: serde::Serialize>(errors: &[T], warnings: &[T], bytes_each: usize) -> Value {
    let [some_errors, some_warnings] = [errors, warnings].map(|all| fitting(all, bytes_each));
    json!({
        "error_count": errors.len(),
        "warning_count": warnings.len(),
        "errors": some_errors,
        "warnings": some_warnings,
        "errors_truncated": some_errors.len() < errors.len(),
        "warnings_truncated": some_warnings.len() < warnings.len(),
    })
}

/// The findings as idfkit-mcp lists them.
fn by_object(document: &Document, findings: &[Finding]) -> Value {
    let is_an_error = |finding: &&Finding| match document.format() {
        Format::Osm => bem_building::severity(document, finding) == Severity::Error,
        Format::Idf | Format::EpJson => code(finding.fault).starts_with('E'),
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.iter().partition(is_an_error);
    let described = |severity: Severity, findings: Vec<&Finding>| -> Vec<_> {
        let one = |finding: &Finding| {
            json!({
                "severity": severity,
                "object_type": finding.type_name,
                "object_name": finding.id.and_then(|id| document.object(id).name()),
                "field": finding.field,
                "message": finding.message,
                "code": code(finding.fault),
            })
        };
        findings.into_iter().map(one).collect()
    };
    let verdict = json!({ "is_valid": errors.is_empty(), "info_count": 0 });
    let (errors, warnings) =
        (described(Severity::Error, errors), described(Severity::Warning, warnings));
    merged(verdict, lists(&errors, &warnings, LIST_BYTES * 2 / 5))
}

/// idfkit's codes, and two more.
fn code(fault: Fault) -> &'static str {
    match fault {
        Fault::Required => "E001",
        Fault::NoAlternative => "E002",
        Fault::Type => "E003",
        Fault::Choice => "E004",
        Fault::Minimum { exclusive: false } => "E005",
        Fault::Minimum { exclusive: true } => "E006",
        Fault::Maximum { exclusive: false } => "E007",
        Fault::Maximum { exclusive: true } => "E008",
        Fault::Dangling => "E009",
        Fault::Singleton => "E010",
        Fault::DuplicateName => "E011",
        Fault::Date => "E012",
        Fault::UnknownType => "W002",
        Fault::UnknownField => "W003",
    }
}
