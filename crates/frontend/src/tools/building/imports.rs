//! Models from other programs' files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bem_building::{Issue, Severity};
use bem_document::{Document, Format, MAX_MODEL_BYTES, Object};
use bem_engines::SDK_VERSION;
use bem_jobs::spec::SdkRequest;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::short_jobs::ask_sdk;
use crate::staging::Contents;
use crate::tools::model::open::make_current;
use crate::tools::{Effect, Group, Tool, given, yes};
use crate::words::{clipped, file_name, fitting, merged, rounded, shown};
use crate::workspace::{Loaded, made, unreadable};

/// What each of a reply's lists may take.
const LIST_BYTES: usize = 2000;
/// No import has a run set up, so these checks would say the same of each.
const CHECKS_OF_THE_RUN: [&str; 3] = ["run", "required_simulation_controls", "orphan_schedules"];

struct Import {
    request: SdkRequest,
    parameters: Value,
    /// Begins a message about the file.
    subject: &'static str,
    path: String,
    /// Under `examples`, if no `output_path` is given.
    folder: &'static str,
    output_path: Option<String>,
}

/// The host's reply.
#[derive(Deserialize)]
struct Imported {
    lost: Vec<String>,
    notes: Vec<String>,
    #[serde(flatten)]
    more: Value,
}

impl Import {
    /// `finish` works on the SDK's model before it is saved, and gives more of the reply.
    async fn run(
        self,
        call: &Call,
        finish: impl FnOnce(&mut Document) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let chosen = given(self.output_path).map(PathBuf::from);
        let target = made::target(call, chosen.as_deref(), self.folder, "imported.osm")?;
        let find = move |call: &Call| {
            let source = call.roots()?.find(&self.path)?;
            Ok((source.read(MAX_MODEL_BYTES)?, source))
        };
        let (bytes, source) = call.blocking(find).await.map_err(|it| it.about(self.subject))?;
        let files = vec![("source".into(), Contents::Bytes(bytes))];
        let mut ended = ask_sdk(call, self.request, self.parameters, files).await?;
        let subject = format!("{} {} was not imported.", self.subject, shown(source.path()));
        let imported: Imported = ended.reply().map_err(|it: Failure| it.about(&subject))?;
        let osm = ended.take("in.osm")?;

        let save = move |call: &Call| {
            let subject = "The imported model";
            let mut document =
                Loaded::parse(call, subject, osm, Format::Osm, SDK_VERSION)?.document;
            let own = finish(&mut document)?;
            let osm = document.to_bytes().map_err(unreadable(subject))?;
            let mut loaded = Loaded::save_new(call, &osm, &target)?;
            loaded.notes.extend(imported.notes);
            let report = json!({
                "lost": fitting(&imported.lost, 2 * LIST_BYTES),
                "problems": fitting(&problems(&document), LIST_BYTES * 3 / 2),
            });
            let path = json!({ "osm_path": shown(target.path()) });
            let parts = [counts(&document), imported.more, own, report];
            Ok((loaded, parts.into_iter().fold(path, merged)))
        };
        let (loaded, reply) = call.blocking(save).await?;
        let summary = format!("Imported {}", file_name(source.path()));
        make_current(call, loaded, summary, |_| reply).await
    }
}

fn counts(document: &Document) -> Value {
    let is_matched =
        |surface: &Object| surface.target("outside_boundary_condition_object").is_some();
    json!({
        "spaces": document.count("OS:Space"),
        "surfaces": document.count("OS:Surface"),
        "subsurfaces": document.count("OS:SubSurface"),
        "shading_surfaces": document.count("OS:ShadingSurface"),
        "matched_surfaces": document.of_type("OS:Surface").filter(is_matched).count(),
        "thermal_zones": document.count("OS:ThermalZone"),
        "building_stories": document.count("OS:BuildingStory"),
        "floor_area_m2": rounded(bem_building::floor_area(document), 3),
    })
}

/// What is broken, as a count and an example for each check. Errors come first.
fn problems(document: &Document) -> Vec<Value> {
    let mut found = BTreeMap::<(Severity, &str), (usize, String)>::new();
    for Issue { severity, category, message, .. } in bem_building::readiness(document) {
        if !CHECKS_OF_THE_RUN.contains(&category) {
            found.entry((severity, category)).or_insert((0, message)).0 += 1;
        }
    }
    let described = |((severity, check), (count, first)): (_, (usize, String))| {
        let (severity, check): (Severity, &str) = (severity, check);
        json!({ "severity": severity, "check": check, "count": count, "first": clipped(&first, 300) })
    };
    found.into_iter().map(described).collect()
}

/// Make an OSM of a FloorspaceJS plan, save it and make it the current model. The reply says what
/// was lost on the way and what is broken. A plan has no constructions or loads: add those next.
///
/// In short: Make the current OSM from a FloorspaceJS plan.
///
/// Topics: floor plan json, drawn, floorplan editor.
#[derive(Deserialize, JsonSchema)]
pub struct ImportFloorspacejs {
    /// The plan's JSON file.
    floorplan_path: String,
    /// The standards building type, such as SmallOffice, RetailStandalone, PrimarySchool or
    /// Hospital.
    ///
    /// In short: As SmallOffice.
    #[serde(default = "small_office")]
    building_type: String,
    /// Give each space that the plan puts in no thermal zone one of its own.
    ///
    /// In short: For spaces with none.
    #[serde(default = "yes")]
    create_zones: bool,
    /// Pair touching surfaces.
    #[serde(default = "yes", rename = "match")]
    pairs: bool,
    /// Without it, examples/floorspacejs/imported.osm in the run root.
    ///
    /// In short: An .osm.
    output_path: Option<String>,
}

fn small_office() -> String {
    "SmallOffice".into()
}

crate::register_tool!(ImportFloorspacejs);

impl Tool for ImportFloorspacejs {
    const NAME: &str = "import_floorspacejs";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let import = Import {
            request: SdkRequest::ImportFloorspace,
            parameters: json!({
                "building_type": given(Some(self.building_type)).unwrap_or_else(small_office),
                "create_zones": self.create_zones,
                "match": self.pairs,
            }),
            subject: "The floor plan",
            path: self.floorplan_path,
            folder: "floorspacejs",
            output_path: self.output_path,
        };
        let finish = move |document: &mut Document| {
            let standard =
                |it: Object| it.get("standards_space_type").unwrap_or_default().into_owned();
            let mut types: Vec<_> = document.of_type("OS:SpaceType").collect();
            types.sort_by_key(|it| it.name());
            let types: Vec<_> = types
                .into_iter()
                .map(|it| json!({ "name": it.name(), "standards_space_type": standard(it) }))
                .collect();
            let building = document.first("OS:Building");
            Ok(json!({
                "building_type": building.and_then(|it| it.get("standards_building_type")),
                "space_types_count": types.len(),
                "space_types": fitting(&types, LIST_BYTES),
            }))
        };
        import.run(call, finish).await
    }
}

/// Make an OSM of a gbXML file's geometry, zones, constructions and schedules, save it and make it
/// the current model. The reply says what was lost, such as loads and HVAC, and what is broken.
///
/// In short: Make the current OSM from a gbXML file.
///
/// Topics: Revit, BIM, CAD, ArchiCAD, architect's export, xml geometry.
#[derive(Deserialize, JsonSchema)]
pub struct ImportGbxml {
    gbxml_path: String,
    /// Without it, examples/gbxml/imported.osm in the run root.
    ///
    /// In short: An .osm.
    output_path: Option<String>,
}

crate::register_tool!(ImportGbxml);

impl Tool for ImportGbxml {
    const NAME: &str = "import_gbxml";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let import = Import {
            request: SdkRequest::ImportGbxml,
            parameters: json!({}),
            subject: "The gbXML file",
            path: self.gbxml_path,
            folder: "gbxml",
            output_path: self.output_path,
        };
        let finish = |document: &mut Document| {
            Ok(json!({ "constructions": document.count("OS:Construction") }))
        };
        import.run(call, finish).await
    }
}
