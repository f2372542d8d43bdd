//! Which tables and files each slice makes. Gathering tables that cannot be stitched would take a
//! tenth of its time.

use bem_document::{Document, Error, Object};
use bem_simulation::first_or_new;

const SUMMARIES: &str = "Output:Table:SummaryReports";
/// Those that stitching reads from every slice, beside the monthly ones.
const READ_FROM_ALL: [&str; 3] = [
    "AnnualBuildingUtilityPerformanceSummary",
    "DemandEndUseComponentsSummary",
    "SensibleHeatGainSummary",
];
/// How the names begin of the engine's own monthly reports that have only meters' sums and peaks.
const OF_METERS: [&str; 3] = ["energyconsumption", "enduseenergyconsumption", "peakenergyenduse"];
const WRITTEN_ONCE: [&str; 7] = [
    "Output:VariableDictionary",
    "Output:Surfaces:",
    "Output:Constructions",
    "Output:Schedules",
    "Output:Table:Annual",
    "Output:Table:TimeBins",
    "Output:Table:ReportPeriod",
];
/// They would hold one slice's days.
const FILES_OF_DAYS: [&str; 5] =
    ["output_csv", "output_mtr", "output_eso", "output_json", "output_tabular"];

pub(crate) fn choose_files(model: &mut Document) -> Result<(), Error> {
    let files = first_or_new(model, "OutputControl:Files")?;
    // The table of the run's calendar is made from it.
    model.set(files, "output_eio", "Yes")?;
    FILES_OF_DAYS.iter().try_for_each(|file| model.set(files, file, "No"))
}

/// The first slice gives all that does not depend on the weather run.
pub(crate) fn drop_what_is_written_once(model: &mut Document) -> Result<(), Error> {
    let objects = WRITTEN_ONCE.iter().flat_map(|family| model.of_family(family));
    objects.map(|it| it.id).collect::<Vec<_>>().into_iter().for_each(|id| model.remove(id));
    let control = first_or_new(model, "SimulationControl")?;
    model.set(control, "run_simulation_for_sizing_periods", "No")?;

    let files = first_or_new(model, "OutputControl:Files")?;
    let fields = model.object(files).object_type().into_iter().flat_map(|it| &it.fields);
    let switches = fields.map(|it| if it.key == "output_sqlite" { "Yes" } else { "No" }.into());
    model.set_all(files, switches.collect())?;

    let reports = first_or_new(model, SUMMARIES)?;
    let kept = READ_FROM_ALL.map(String::from).into_iter().chain(monthly(model.object(reports)));
    model.set_all(reports, kept.collect())
}

/// Leaves the monthly tables that are of meters alone.
pub(crate) fn drop_monthly_variables(model: &mut Document) -> Result<(), Error> {
    let is_of_meters =
        |table: &Object| table.group_starts().all(|at| table.value(at).contains(':'));
    let tables = model.of_type("Output:Table:Monthly").filter(|it| !is_of_meters(it));
    tables.map(|it| it.id).collect::<Vec<_>>().into_iter().for_each(|id| model.remove(id));

    let id = first_or_new(model, SUMMARIES)?;
    let reports = model.object(id);
    let annual = reports.values().filter_map(|name| match &*name.to_ascii_lowercase() {
        "allsummaryandmonthly" => Some("AllSummary".into()),
        "allsummarymonthlyandsizingperiod" => Some("AllSummaryAndSizingPeriod".into()),
        lower => (!lower.ends_with("monthly")).then(|| name.to_string()),
    });
    let of_meters = monthly(reports)
        .into_iter()
        .filter(|name| OF_METERS.iter().any(|start| name.to_ascii_lowercase().starts_with(start)));
    model.set_all(id, annual.chain(of_meters).collect())
}

/// The engine's own monthly reports that are asked for, each by its name.
fn monthly(reports: Object) -> Vec<String> {
    let asked: Vec<_> = reports.values().map(|name| name.to_ascii_lowercase()).collect();
    let wants_all = asked.iter().any(|name| name.starts_with("all") && name.contains("monthly"));
    let is_asked = |name: &&String| {
        name.ends_with("Monthly")
            && !name.starts_with("All")
            && (wants_all || asked.contains(&name.to_ascii_lowercase()))
    };
    reports.field_at(0).into_iter().flat_map(|it| &it.choices).filter(is_asked).cloned().collect()
}
