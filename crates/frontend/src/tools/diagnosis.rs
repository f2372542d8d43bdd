//! Why a run went wrong, and whether its figures are credible.

use bem_diagnosis::{BuildingType, Check, Diagnosis, Finding, Status, ToolCall};
use bem_standards::{ClimateZone, Template};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Effect, Group, Tool, given};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::{Ended, Review, review};
use crate::words::{clipped, fitting};

/// The shares of a reply that the problems and the reasons for unmet hours may take.
const PROBLEMS_BYTES: usize = 7500;
const REASONS_BYTES: usize = 3500;

/// Find why a run failed or is suspect: the root cause, the objects involved and the tool calls
/// that mend it. For unmet hours: which zones, when and why.
///
/// In short: Find why a run failed or has unmet hours, and the calls that mend it.
///
/// Topics: crashed, blew up, died, fatal, went wrong, troubleshoot, debug, root cause, too cold,
/// too hot, overheating, not meeting setpoint, fix.
#[derive(Deserialize, JsonSchema)]
pub struct DiagnoseRun {
    /// Else the last.
    run_id: Option<String>,
}

crate::register_tool!(DiagnoseRun);

impl Tool for DiagnoseRun {
    const NAME: &str = "diagnose_run";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let ended = call.ended_run(self.run_id).await?;
        call.blocking(move |call| Ok(diagnosis_reply(call, &ended, ended.diagnose(call)?))).await
    }
}

fn diagnosis_reply(call: &Call, ended: &Ended, diagnosis: Diagnosis) -> Value {
    let (run, Diagnosis { problems, mut unmet }) = (&ended.run, diagnosis);
    if let Some(unmet) = &mut unmet {
        unmet.reasons.truncate(fitting(&unmet.reasons, REASONS_BYTES).len().max(1));
    }
    let reason = unmet.as_ref().and_then(|unmet| unmet.reasons.first());
    let room = PROBLEMS_BYTES - reason.map_or(0, |_| REASONS_BYTES + 1500);
    let shown = &problems[..fitting(&problems, room).len().max(1).min(problems.len())];
    // Unmet hours weigh more than a warning.
    let is_sound = run.course.error_summary.as_ref().is_none_or(|it| it.severe_count == 0);
    let root = reason.filter(|_| is_sound).or(problems.first()).or(reason);
    let summary = match (root, run.course.verdict.is_some()) {
        (Some(root), _) => &root.cause,
        (None, true) => {
            "Nothing in the engine's messages or the unmet hours speaks against this run. run_qaqc_checks judges its figures."
        }
        (None, false) => "The run was cancelled, with no error until then.",
    };
    let mut open = vec![match &run.provenance.open_model {
        Some(open) => ToolCall::new("open_model", json!({ "model": open.model })),
        None => ToolCall::new("load_model", json!({ "file_path": run.provenance.model.path })),
    }];
    if run.notes.iter().any(|note| note.contains("a copy was migrated")) {
        open.push(ToolCall::new(
            "migrate_model",
            json!({ "target_version": run.provenance.energyplus }),
        ));
    }
    let mut again = json!({});
    if let Some(path) = ended.weather_file(call) {
        again["epw_path"] = path.into();
    }
    if run.provenance.period != "as_saved" {
        again[&run.provenance.period] = true.into();
    }
    json!({
        "run_id": run.run_id,
        "status": run.course.status,
        "rating": run.course.verdict.as_ref().map(|verdict| verdict.rating),
        "summary": summary,
        "root_cause": root.map(|root| root.kind),
        "problems": shown,
        "problem_count": problems.len(),
        "unmet_hours": unmet,
        "before_fixes": open,
        "after_fixes": ToolCall::new("run_simulation", again),
        "warnings": fitting(&ended.warnings(), 900),
    })
}

/// Check a run against ASHRAE 90.1 and the prototype buildings: EUI, end uses, unmet hours, loads,
/// schedules, envelope and HVAC. Each finding has its threshold and source.
///
/// In short: Check a run's results against ASHRAE 90.1 and the prototype buildings.
///
/// Topics: QA, QC, quality, sanity check, are the numbers reasonable, plausible, believable, make
/// sense, trust, benchmark, review, red flags, too high or low, sane, look right, sensible,
/// realistic, normal, typical, results.
#[derive(Deserialize, JsonSchema)]
pub struct RunQaqcChecks {
    /// Else the last.
    #[serde(default)]
    run_id: String,
    /// 90.1-2004 to 90.1-2022.
    #[serde(default = "usual_template")]
    template: String,
    /// Without it, all: eui, end_uses, unmet_hours, simultaneous_htg_clg, internal_loads,
    /// schedules, envelope, mech_efficiency, part_load_eff, capacity, supply_air_temp, mech_type,
    /// dhw.
    ///
    /// In short: Else all.
    checks: Option<Vec<String>>,
    /// Such as Office or School.
    ///
    /// Without it, the model's.
    building_type: Option<String>,
    /// Such as 5A.
    ///
    /// Without it, the model's or its weather's.
    climate_zone: Option<String>,
}

fn usual_template() -> String {
    "90.1-2013".into()
}

impl RunQaqcChecks {
    fn review(&self) -> Result<Review> {
        let names = self.checks.iter().flatten().flat_map(|names| names.split(','));
        let mut checks = Vec::<Check>::new();
        for name in names.filter(|name| !name.trim().is_empty()) {
            let check = Check::parse(name)?;
            checks.extend(checks.iter().all(|it| it.name != check.name).then_some(check));
        }
        let climate_zone = match given(self.climate_zone.clone())
            .map(|it| (ClimateZone::parse(&it), it))
        {
            Some((None, zone)) => refuse!(
                "climate_zone {:?} is not one of 0A to 6B, 3C to 5C, 7, 8 and CEC1 to CEC16. Leave it out to have it looked up.",
                clipped(&zone, 80)
            ),
            parsed => parsed.and_then(|(zone, _)| zone),
        };
        let building_type = given(self.building_type.clone()).map(|it| BuildingType::parse(&it));
        Ok(Review {
            system: bem_results::units::System::Si,
            template: Template::parse(
                &given(Some(self.template.clone())).unwrap_or_else(usual_template),
            )?,
            checks: if checks.is_empty() { Check::ALL.into() } else { checks },
            building_type: building_type.transpose()?,
            climate_zone,
        })
    }
}

crate::register_tool!(RunQaqcChecks);

impl Tool for RunQaqcChecks {
    const NAME: &str = "run_qaqc_checks";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let asked = self.review()?;
        call.read_run(Some(self.run_id), move |ended, sql, call| {
            Ok(checks_reply(ended, &asked, review(call, ended, sql, &asked)?))
        })
        .await
    }
}

fn checks_reply(ended: &Ended, asked: &Review, mut findings: Vec<Finding>) -> Value {
    let faulty = findings.iter().filter(|it| !it.items.is_empty()).count();
    let share = if findings.len() > 3 { 3500 } else { 6000 } / faulty.max(1);
    for finding in &mut findings {
        let kept = fitting(&finding.items, share).len().max(1);
        if kept < finding.items.len() {
            finding.items.truncate(kept);
            finding.items.push("More are left out; ask for this check alone.".into());
        }
    }
    let titles = |wanted: &[Status]| -> Vec<_> {
        let those = findings.iter().filter(|it| wanted.contains(&it.status));
        those.map(|it| format!("{}: {}", it.check, it.status.name())).collect()
    };
    let all = [Status::Pass, Status::Warning, Status::Fail, Status::NotChecked];
    let [passed, warned, failed, unmade] = all.map(|status| titles(&[status]).len());
    let checks: Vec<_> = asked.checks.iter().map(|it| it.name).collect();
    json!({
        "counts": { "pass": passed, "warning": warned, "fail": failed, "not_checked": unmade },
        "findings": findings,
        "warnings": fitting(&ended.warnings(), 600),
        "measure_dir": "",
        "run_dir": ended.run.run_dir,
        "arguments_applied": { "template": asked.template.to_string(), "checks": checks.join(",") },
        "runner_messages": {
            "result": "Success",
            "final_condition": format!("{passed} passed, {warned} warned, {failed} failed and {unmade} could not be made."),
            "warnings": titles(&all[1..]),
        },
    })
}
