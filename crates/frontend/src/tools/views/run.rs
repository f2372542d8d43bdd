//! Views of one run.

use bem_building::contents::When;
use bem_diagnosis::{BuildingType, Finding};
use bem_results::{Frequency, Periods, Span};
use bem_views::Table;
use bem_views::results::{self, Context, Run, Wanted};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::publish::{as_a_measure, publish};
use super::{ColorBy, GEOMETRY_VIEWER, REPORT_VIEWER, VIEWER, Viewpoint};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::{Ended, Review, review};
use crate::tools::results::Units;
use crate::tools::{Effect, Group, TOOLS, Tool, given, merged};
use crate::words::{clipped, file_name, timestamp};

const REPLY_BYTES: usize = 7000;
const RESOURCE_BYTES: usize = 8_000_000;
const CAUSES_LISTED: usize = 15;
const FAULTS_LISTED: usize = 5;

/// See a run's surface or zone variables as colours on the building, over time: a picture, and an
/// offline 3D page. Design loads and unmet hours need no variables.
///
/// In short: See a run's surface or zone variables as colours on the building.
///
/// Topics: color, paint floor plan, 3D, how hot each zone gets, false colour, overlay results.
#[derive(Deserialize, JsonSchema)]
pub struct ViewSimulationData {
    /// Else the last.
    #[serde(default)]
    run_id: String,
    /// Else a few.
    variable_names: Option<Vec<String>>,
    /// Used where the run has it.
    ///
    /// In short: If reported.
    #[serde(default = "timestep")]
    reporting_frequency: String,
    #[serde(flatten)]
    dates: Dates,
    #[serde(flatten)]
    viewpoint: Viewpoint,
    #[serde(default)]
    units: Units,
}

#[derive(Deserialize, JsonSchema)]
struct Dates {
    /// Such as 07-15.
    start_date: Option<String>,
    end_date: Option<String>,
    /// sizing for the design days, or a period's name.
    ///
    /// In short: sizing or a name.
    environment: Option<String>,
}

impl Dates {
    fn span(self) -> Result<Span> {
        let (start, end) = (given(self.start_date), given(self.end_date));
        let when = When::parse(&["all"], start.as_deref(), end.as_deref())?;
        let periods = match given(self.environment) {
            None => Periods::Usual,
            Some(word) if word.eq_ignore_ascii_case("sizing") => Periods::Sizing,
            Some(word) if word.eq_ignore_ascii_case("annual") => Periods::Weather,
            Some(name) => Periods::Named(name),
        };
        Ok(Span { periods, from: start.map(|_| when.start), to: end.map(|_| when.end) })
    }
}

fn timestep() -> String {
    "Timestep".into()
}

crate::register_tool!(ViewSimulationData);

impl Tool for ViewSimulationData {
    const NAME: &str = "view_simulation_data";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(GEOMETRY_VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        let frequency = Frequency::named(&self.reporting_frequency);
        if frequency.is_none() && !self.reporting_frequency.trim().is_empty() {
            refuse!(
                "reporting_frequency must be Timestep, Hourly, Daily or Monthly, not {:?}.",
                clipped(&self.reporting_frequency, 80)
            );
        }
        let wanted = Wanted {
            variables: self.variable_names.unwrap_or_default(),
            frequency,
            span: self.dates.span()?,
            system: self.units.system(),
            look: self.viewpoint.look(ColorBy::Type),
        };
        call.read_run(Some(self.run_id), move |ended, sql, call| {
            let run = Run { name: &ended.run.name, sql };
            let shown = results::on_geometry(run, &ended.model(call)?, &wanted)?;
            let applied = json!({ "reporting_frequency": self.reporting_frequency });
            Ok(as_a_measure(publish(call, shown)?, applied))
        })
        .await
    }
}

/// Make an offline page of all the engine's tables, with a search.
///
/// The reply has the first few; query_simulation_table reads any.
///
/// Topics: browse, open tabular output, html, eplustbl.
#[derive(Deserialize, JsonSchema)]
pub struct ViewSimulationReport {
    /// Else the last.
    run_id: Option<String>,
}

crate::register_tool!(ViewSimulationReport);

impl Tool for ViewSimulationReport {
    const NAME: &str = "view_simulation_report";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(REPORT_VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id, |ended, sql, call| {
            publish(call, results::engine_tables(Run { name: &ended.run.name, sql }, REPLY_BYTES)?)
        })
        .await
    }
}

/// All the tables of the last run, as a resource.
pub async fn all_tables(call: &Call) -> Result<Value> {
    call.read_run(None, |ended, sql, _| {
        Ok(results::engine_tables(Run { name: &ended.run.name, sql }, RESOURCE_BYTES)?.facts)
    })
    .await
}

/// Make a run's full report with charts, to send or print: energy, demand, comfort, loads,
/// envelope, HVAC and quality checks, as one offline page.
///
/// In short: Make a run's full report with charts, to send or print.
///
/// Topics: client, owner, boss, write-up, deliverable, share, document, PDF, html, presentation,
/// summary.
#[derive(Deserialize, JsonSchema)]
pub struct GenerateResultsReport {
    /// Else the last.
    #[serde(default)]
    run_id: String,
    #[serde(default = "Units::ip")]
    units: Units,
    /// As Office.
    building_type: Option<String>,
}

crate::register_tool!(GenerateResultsReport);

impl Tool for GenerateResultsReport {
    const NAME: &str = "generate_results_report";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        let building_type = given(self.building_type).map(|it| BuildingType::parse(&it));
        let (building_type, system) = (building_type.transpose()?, self.units.system());
        let asked = Review { building_type, system, ..Review::default() };
        call.read_run(Some(self.run_id), move |ended, sql, call| {
            let caveat = bem_results::Simulated::read(sql)?.caveat();
            let concerns = ended.run.course.verdict.iter().flat_map(|verdict| &verdict.concerns);
            let warnings: Vec<_> = caveat.iter().chain(concerns).collect();
            // The weather file is among the report's own facts.
            let is_news =
                |note: &&String| Some(*note) != caveat.as_ref() && !note.contains("epw_path");
            let notes = ended.run.notes.iter().filter(is_news);
            let findings = review(call, ended, sql, &asked)?;
            let lacks_type = findings.iter().any(|it| it.message.contains("building_type"));
            let context = Context {
                model: &ended.model(call)?,
                system,
                warnings: warnings.iter().map(|text| for_a_client(text)).collect(),
                notes: notes.map(|text| for_a_client(text)).collect(),
                checks: checks(findings),
                messages: messages(ended)?,
                provenance: provenance(ended),
            };
            let shown = results::report(Run { name: &ended.run.name, sql }, context)?;
            let advice = lacks_type.then_some("Some checks were not made. Give building_type.");
            let more = json!({ "warnings": warnings, "advice": advice });
            let reply = merged(publish(call, shown)?, more);
            Ok(as_a_measure(reply, json!({ "units": self.units })))
        })
        .await
    }
}

fn for_a_client(text: &str) -> String {
    results::for_a_client(text, &TOOLS.iter().map(|tool| tool.name).collect::<Vec<_>>())
}

fn checks(findings: Vec<Finding>) -> Table {
    let rows = findings.into_iter().map(|it| {
        let more = it.items.len().checked_sub(FAULTS_LISTED).filter(|more| *more > 0);
        let lines = [&it.message].into_iter().chain(it.items.iter().take(FAULTS_LISTED));
        let lines =
            lines.map(|line| for_a_client(line)).chain(more.map(|it| format!("and {it} more")));
        let finding = lines.collect::<Vec<_>>().join("\n");
        let basis = [it.threshold, it.source].join("\n");
        vec![it.title.into(), it.status.name().replace('_', " "), finding, basis]
    });
    Table::new("", &["", "Result", "Finding", "Threshold and source"], rows.collect())
}

fn messages(ended: &Ended) -> Result<Table> {
    let log = ended.error_log()?.unwrap_or_default();
    let rows = log.causes.iter().take(CAUSES_LISTED).map(|cause| {
        vec![
            format!("{:?}", cause.severity),
            cause.count.to_string(),
            clipped(&for_a_client(&cause.message), 300),
        ]
    });
    let title = format!("{}. The gravest and most frequent:", log.tally());
    Ok(Table::new(&title, &["", "Count", "Message"], rows.collect()))
}

/// Files go by their names alone, as a client has no use for the server's folders.
fn provenance(ended: &Ended) -> Vec<(&'static str, String)> {
    let (run, made) = (&ended.run, &ended.run.provenance);
    let facts = [
        ("Model", Some(file_name(made.model.path.as_ref()))),
        ("Weather file", made.weather.as_ref().map(|it| file_name(it.path.as_ref()))),
        ("EnergyPlus", Some(made.energyplus.clone())),
        ("OpenStudio", made.openstudio.clone()),
        ("bem-mcp", Some(made.bem_mcp.clone())),
        ("Run", Some(run.run_id.to_string())),
        ("Submitted", Some(timestamp(run.created_at))),
    ];
    facts.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}
