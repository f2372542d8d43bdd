//! Views of a model.

use std::borrow::Cow;
use std::path::Path;

use bem_building::integrity;
use bem_document::Document;
use bem_views::ScheduleFiles;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::publish::{as_a_measure, publish};
use super::{ColorBy, GEOMETRY_VIEWER, SCHEDULE_VIEWER, VIEWER, Viewpoint};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::staging::{Contents, companions};
use crate::tools::{Effect, Group, Tool, given, merged, number, page_size};
use crate::workspace::Access;

/// The checks of integrity that are not about shapes.
const OTHER_CHECKS: [&str; 3] =
    ["required_simulation_controls", "orphan_schedules", "hvac_zone_references"];
const FINDINGS_LISTED: usize = 10;

/// See the building: a picture, and an offline 3D page.
///
/// Topics: what it looks like, show, render, visualise, image, geometry, massing, spin.
#[derive(Deserialize, JsonSchema)]
pub struct ViewModel {
    /// Mark gaps, overlaps and other faults of the geometry.
    ///
    /// In short: Mark faults.
    #[serde(default)]
    geometry_diagnostics: bool,
    #[serde(default)]
    color_by: ColorBy,
    #[serde(flatten)]
    viewpoint: Viewpoint,
}

crate::register_tool!(ViewModel);

impl Tool for ViewModel {
    const NAME: &str = "view_model";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;
    const PAGE: Option<&str> = Some(GEOMETRY_VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Read, move |model, call| {
            let mut findings = self.geometry_diagnostics.then(|| integrity(model.document()));
            findings
                .iter_mut()
                .for_each(|all| all.retain(|it| !OTHER_CHECKS.contains(&it.category)));
            let look = self.viewpoint.look(self.color_by);
            let shown = bem_views::geometry(model.document(), &look, findings.as_deref(), None)?;
            let mut reply = publish(call, shown)?;
            if let Some(all) = findings {
                reply["finding_count"] = all.len().into();
                reply["findings"] =
                    all.iter().take(FINDINGS_LISTED).map(|it| &*it.message).collect();
            }
            let applied = json!({ "geometry_diagnostics": self.geometry_diagnostics.to_string() });
            Ok(as_a_measure(reply, applied))
        })
        .await
    }
}

/// As view_model, and list the surfaces with their vertices in world coordinates (m).
///
/// In short: As view_model, and list the surfaces' vertices.
///
/// Topics: what the building looks like, show, render, visualise 3D.
#[derive(Deserialize, JsonSchema)]
pub struct ViewGeometry {
    #[serde(default)]
    color_by: ColorBy,
    #[serde(flatten)]
    viewpoint: Viewpoint,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
}

crate::register_tool!(ViewGeometry);

impl Tool for ViewGeometry {
    const NAME: &str = "view_geometry";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;
    const PAGE: Option<&str> = Some(GEOMETRY_VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Read, move |model, call| {
            let (look, most) = (self.viewpoint.look(self.color_by), page_size(self.max_results));
            let shown = bem_views::geometry(model.document(), &look, None, Some(most))?;
            Ok(merged(publish(call, shown)?, json!({ "colorBy": self.color_by })))
        })
        .await
    }
}

/// See schedules as a year's heat map and as typical days: a picture, and an offline page.
///
/// In short: See schedules as a heat map and as typical days.
///
/// Topics: plot, chart, graph, visualise profile, occupancy, when on during the week.
#[derive(Deserialize, JsonSchema)]
pub struct ViewSchedules {
    /// Else all.
    name: Option<String>,
    /// The calendar's year.
    #[serde(default = "number::<2024>")]
    #[schemars(range(min = 2000, max = 2100))]
    year: usize,
    /// How many hourly values to list for each; 0 is all.
    ///
    /// In short: 0 for all.
    #[serde(default = "number::<24>")]
    max_values: usize,
}

crate::register_tool!(ViewSchedules);

impl Tool for ViewSchedules {
    const NAME: &str = "view_schedules";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;
    const PAGE: Option<&str> = Some(SCHEDULE_VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Read, move |model, call| {
            let (name, most) = (given(self.name), page_size(self.max_values));
            let year = self.year as i16;
            let mut document = Cow::Borrowed(model.document());
            let files = schedule_files(call, model.path(), &mut document);
            let files = ScheduleFiles::new(files.map_err(|failure| failure.message));
            publish(call, bem_views::schedules(&document, &files, name.as_deref(), year, most)?)
        })
        .await
    }
}

/// Found and read as for a run, which points a copy of the model at them.
fn schedule_files(
    call: &Call,
    path: Option<&Path>,
    model: &mut Cow<Document>,
) -> Result<Vec<(String, Vec<u8>)>> {
    if model.first("Schedule:File").or(model.first("OS:Schedule:File")).is_none() {
        return Ok(Vec::new());
    }
    let Some(path) = path else { refuse!("its file is looked for beside the model, so save that") };
    let roots = call.roots()?;
    let staged = companions::stage(&roots, &roots.confine(path)?, model.to_mut(), &mut Vec::new())?;
    let tables = staged.into_iter().filter_map(|it| match it.contents {
        Contents::Bytes(bytes) => Some((it.name, bytes)),
        Contents::File(_) => None,
    });
    Ok(tables.collect())
}

/// See diagrams of the air loops, plant loops and zone equipment: a picture of one, and an offline
/// page of all.
///
/// In short: See diagrams of the loops and zone equipment.
///
/// Topics: draw schematic, one-line, picture of mechanical system, how it is piped, ducted,
/// visualise.
#[derive(Deserialize, JsonSchema)]
pub struct ViewHvac {
    /// The one to picture, or "Zone equipment".
    ///
    /// In short: The one to picture.
    loop_name: Option<String>,
    /// Show what this run simulated, with its templates expanded.
    ///
    /// In short: Show what it simulated.
    run_id: Option<String>,
}

crate::register_tool!(ViewHvac);

impl Tool for ViewHvac {
    const NAME: &str = "view_hvac";
    const GROUP: Group = Group::Views;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;
    const PAGE: Option<&str> = Some(VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        let name = given(self.loop_name);
        let show = move |model: &Document, call: &Call| {
            publish(call, bem_views::loops(model, name.as_deref())?)
        };
        let Some(run_id) = given(self.run_id) else {
            return call
                .on_model(Access::Read, move |model, call| show(model.document(), call))
                .await;
        };
        let ended = call.ended_run(Some(run_id)).await?;
        call.blocking(move |call| {
            Ok(merged(json!({ "run_id": ended.run.run_id }), show(&ended.model(call)?, call)?))
        })
        .await
    }
}
