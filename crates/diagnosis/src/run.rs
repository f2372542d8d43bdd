//! One run's diagnosis, from all that it left.

use bem_building::patterns::Patterns;
use bem_document::{Format, clipped};
use bem_results::{ErrorLog, Sql, SqlError, Summary};
use serde_json::json;

use crate::advice::Mend;
use crate::errors::{self, objects_in};
use crate::unmet::{self, Unmet};
use crate::{Models, Problem, ToolCall};

pub struct Run<'a> {
    pub models: Models<'a>,
    /// Empty if the engine never started.
    pub log: &'a ErrorLog,
    /// Why it failed, if it did.
    pub error: Option<&'a str>,
    /// The doubts in its verdict.
    pub concerns: &'a [String],
    pub sql: Option<&'a Sql>,
    /// Whether design days were all that was asked for.
    pub is_design_day_run: bool,
    /// A path that tools can read.
    pub weather_file: Option<&'a str>,
    /// The weather's 99 % heating and 1 % cooling dry bulbs. Only unmet hours ask.
    pub design_weather_c: &'a dyn Fn() -> Option<[f64; 2]>,
}

pub struct Diagnosis {
    /// The gravest first. For a run that failed, the first is why.
    pub problems: Vec<Problem>,
    pub unmet: Option<Unmet>,
}

pub fn diagnose(run: &Run) -> Result<Diagnosis, SqlError> {
    let errors::Found { stopping, spoiling, minor } = errors::read(run);
    let ending = run.error.and_then(|error| ending(run, error, !stopping.is_empty()));
    let translation = run.concerns.iter().find(|it| it.starts_with("Translation")).map(|concern| {
        let words = [
            "translation_errors",
            "OpenStudio could not translate some objects, and left them out.",
            "Complete or delete the objects that the message names.",
        ];
        told(run, words, concern, Mend::default())
    });
    let (mut empty, mut unmet) = (None, None);
    if let Some(sql) = run.sql {
        let summary = Summary::read(sql)?;
        (empty, unmet) = (no_energy(run, &summary), unmet::explain(run, sql, &summary)?);
    }
    let problems = ending
        .into_iter()
        .chain(stopping)
        .chain(translation)
        .chain(spoiling)
        .chain(empty)
        .chain(minor);
    Ok(Diagnosis { problems: problems.collect(), unmet })
}

fn told<'a>(run: &Run<'a>, words: [&'static str; 3], message: &str, mend: Mend<'a>) -> Problem {
    let mend = mend.about(objects_in(run.models, message));
    Problem { message: clipped(message, 600), ..Problem::new(run.models, words, vec![mend]) }
}

/// A failure that the engine's messages do not explain.
fn ending(run: &Run, error: &str, is_explained: bool) -> Option<Problem> {
    let call = |tool, arguments| Mend::start("", vec![ToolCall::new(tool, arguments)]);
    let is_osm = run.models.own.is_some_and(|own| own.format() == Format::Osm);
    let (words, mend) = match error {
        _ if error.starts_with("The run timed out") => (
            [
                "timeout",
                "The run was stopped at its time limit.",
                "Run it again with a longer timeout_seconds, or none. Many timesteps, many shading surfaces and warnings at each step make a run slow.",
            ],
            call("get_simulation_control", json!({})),
        ),
        _ if is_explained => return None,
        _ if error.contains("ExpandObjects") => (
            [
                "template_expansion",
                "The HVACTemplate objects could not be expanded.",
                "Correct what the message names. Each template must begin on a line of its own.",
            ],
            Mend::default().about(run.models.own_of("HVACTemplate:*").take(10)),
        ),
        _ if error.contains("lack of memory") => (
            [
                "out_of_memory",
                "The run was killed.",
                "Give the worker more memory, or ask for fewer outputs.",
            ],
            call("get_server_status", json!({})),
        ),
        _ if error.starts_with("EnergyPlus crashed")
            || error.starts_with("EnergyPlus ended early") =>
        {
            (
                [
                    "crash",
                    "EnergyPlus ended without saying why.",
                    "A blank required field or a link to a missing object is the usual cause, and validate_model finds those.",
                ],
                call("validate_model", json!({})),
            )
        }
        _ if run.models.engine.is_none()
            && (is_osm || error.contains("SDK") || error.contains("OpenStudio")) =>
        {
            (
                [
                    "translation_failed",
                    "The run ended before EnergyPlus: OpenStudio could not load, measure or translate the model.",
                    "Mend what the message names. validate_model finds blank required fields and lost links.",
                ],
                call("validate_model", json!({})),
            )
        }
        _ => (
            [
                "failed",
                "The run failed outside the engine's own checks.",
                "get_run_logs has all that its programs printed.",
            ],
            Mend::default(),
        ),
    };
    Some(told(run, words, error, mend))
}

fn no_energy(run: &Run, summary: &Summary) -> Option<Problem> {
    let (words, mend) = match &summary.energy {
        None if run.is_design_day_run => return None,
        None => (
            [
                "no_weather_run",
                "The model is saved to simulate no weather, so the run has no energy use.",
                "Switch the weather run on, or pass annual=true to run_simulation.",
            ],
            {
                let year =
                    json!({ "begin_month": 1, "begin_day": 1, "end_month": 12, "end_day": 31 });
                let call = match run.models.own_of("RunPeriod").next() {
                    Some(_) => ToolCall::new(
                        "set_simulation_control",
                        json!({ "run_for_weather_file": true }),
                    ),
                    None => ToolCall::new("set_run_period", year),
                };
                Mend::whole("", vec![call]).about(run.models.own_of("SimulationControl"))
            },
        ),
        Some(energy) if energy.total_site_gj > 0.0 => return None,
        Some(_) => {
            let loads = Patterns("Lights *Equipment");
            let has_loads = run.models.engine.is_some_and(|it| loads.objects(it).next().is_some());
            (
                [
                    "zero_energy",
                    "The building used no energy.",
                    "Give its zones loads with schedules, thermostats, and HVAC or ideal air.",
                ],
                Mend::start(
                    if has_loads {
                        "It has loads, so their levels or schedules are zero."
                    } else {
                        "It has no lights or equipment."
                    },
                    vec![ToolCall::new("get_zone_properties", json!({}))],
                ),
            )
        }
    };
    Some(Problem::new(run.models, words, vec![mend]))
}
