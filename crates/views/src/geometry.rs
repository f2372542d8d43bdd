//! The view of a model's geometry.

use std::collections::BTreeSet;

use bem_building::Issue;
use bem_document::{Document, Object, Rejected, clipped, did_you_mean, reject, rounded};
use foldhash::HashMap;
use serde_json::{Value, json};

use crate::colours;
use crate::drawing::Drawing;
use crate::picture::Camera;
use crate::scene::{Colouring, Face, Scene};
use crate::view::{Block, Shown, Table, View};
use crate::words::{counted, figure};

/// In the order of a scene's colourings.
#[derive(Clone, Copy, Default)]
pub enum ColourBy {
    #[default]
    Type,
    Boundary,
    Construction,
    Zone,
}

/// How a scene is first seen.
#[derive(Default)]
pub struct Look {
    pub colour_by: ColourBy,
    /// A name, or a number from 1. It is shown without its ceilings.
    pub storey: Option<String>,
    pub camera: Camera,
}

/// So many of a long list are given in a reply.
const LISTED: usize = 20;

pub(crate) fn building_name(model: &Document) -> String {
    building(model).and_then(Object::name).map_or("Building".into(), |name| clipped(&name, 200))
}

/// A sentence to append, since such a building seems to have holes or floating storeys.
pub(crate) fn multiplier_note(model: &Document) -> &'static str {
    let mut zones = model.of_type("Zone").chain(model.of_type("OS:ThermalZone"));
    match model.first("ZoneGroup").is_some() || zones.any(|it| it.number("multiplier") > Some(1.0))
    {
        true => " A zone with a multiplier is drawn once.",
        false => "",
    }
}

fn building(model: &Document) -> Option<Object<'_>> {
    model.first("Building").or(model.first("OS:Building"))
}

impl Look {
    /// With the objects that cannot be drawn.
    pub(crate) fn scene<'a>(
        &self,
        model: &'a Document,
    ) -> Result<(Scene, Vec<Object<'a>>), Rejected> {
        let (mut scene, undrawn) = Scene::of(model);
        scene.colouring = self.colour_by as usize;
        if let Some(given) = self.storey.as_deref().map(str::trim) {
            let names = &scene.storeys;
            let numbered =
                || given.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < names.len());
            scene.storey =
                names.iter().position(|it| it.eq_ignore_ascii_case(given)).or_else(numbered);
            if scene.storey.is_none() {
                reject!(
                    "The storey {:?} was not found.{} Give a number from 1, or one of: {}.",
                    clipped(given, 100),
                    did_you_mean(given, names),
                    clipped(&names.join(", "), 600)
                );
            }
            scene.has_ceilings = false;
        }
        Ok((scene, undrawn))
    }
}

/// `findings` are shown as one more colouring, and listed. The facts list at most `max_surfaces`, if any.
pub fn geometry(
    model: &Document,
    look: &Look,
    findings: Option<&[Issue]>,
    max_surfaces: Option<usize>,
) -> Result<Shown, Rejected> {
    let (mut scene, undrawn) = look.scene(model)?;
    let zones: BTreeSet<_> =
        scene.faces.iter().map(|it| &*it.zone).filter(|it| !it.is_empty()).collect();
    let summary = format!(
        "{}, {}, {} m² of floor",
        counted(zones.len(), "zone"),
        counted(scene.faces.len(), "surface"),
        figure(bem_building::floor_area(model))
    );
    let mut facts = json!({
        "surface_count": scene.faces.len(),
        "zone_count": zones.len(),
        "storeys": scene.storeys.iter().take(5 * LISTED).collect::<Vec<_>>(),
        "northAxis": building(model).and_then(|it| it.number("north_axis")).unwrap_or(0.0),
        "unresolved": undrawn.iter().take(LISTED).copied().map(unresolved).collect::<Value>(),
    });
    if let Some(most) = max_surfaces {
        facts["coordinateSystem"] = "World".into();
        facts["unattempted"] = json!([]);
        facts["truncated"] = (scene.faces.len() > most).into();
        facts["zones"] = zones.iter().take(most.max(LISTED)).copied().collect();
        facts["surfaces"] = scene.faces.iter().take(most).map(surface).collect();
    }

    let mut after = Vec::new();
    if let Some(findings) = findings {
        scene.colouring = scene.colourings.len();
        scene.colourings.push(by_finding(&scene.faces, findings));
        after.push(listed(findings));
    }
    if !undrawn.is_empty() {
        let row = |it: &Object| vec![it.to_string(), why_undrawn(*it).0.into()];
        let rows = undrawn.iter().map(row).collect();
        after.push(Block::Table(Table::new("Not drawn", &["Object", "Why"], rows)));
    }
    let name = building_name(model);
    if scene.faces.is_empty() {
        after.insert(0, Block::Warning("This model has no surfaces to draw.".into()));
        return Ok(Shown { view: View::new(name, summary, after), picture: None, facts });
    }
    let by = scene.colourings[scene.colouring].name.to_lowercase();
    let storey = scene.storey.map(|at| format!(" {} without its ceilings.", scene.storeys[at]));
    let remark = storey.unwrap_or(multiplier_note(model).into());
    let note = format!("{summary}. Coloured by {by}.{remark}");
    let picture = Some(Drawing::of_scene(&scene, look.camera, &name, &note));
    after.insert(0, Block::Scene(scene));
    Ok(Shown { view: View::new(name, summary, after), picture, facts })
}

fn surface(face: &Face) -> Value {
    let vertices = face.outline.0.iter().map(|point| point.map(|part| rounded(part, 4)));
    json!({
        "name": face.name, "objectType": face.object_type, "surfaceType": face.surface_type,
        "zone": face.zone, "boundary": face.boundary, "construction": face.construction,
        "area": face.area, "tilt": face.tilt, "azimuth": face.azimuth,
        "vertices": vertices.collect::<Vec<_>>(),
    })
}

/// With the name that leads nowhere, if that is the cause.
fn why_undrawn(object: Object) -> (&'static str, Option<String>) {
    let holders = ["building_surface_name", "window_or_door_name"].into_iter();
    let mut missing = holders.filter(|field| object.target(field).is_none());
    match missing.find_map(|field| object.get(field)) {
        Some(name) => ("What it is placed on is missing.", Some(clipped(&name, 200))),
        None => ("It has no area.", None),
    }
}

fn unresolved(object: Object) -> Value {
    let (reason, missing) = why_undrawn(object);
    json!({
        "objectType": object.type_name(), "name": object.name().unwrap_or_default(),
        "reason": reason, "missingReference": missing,
    })
}

/// A finding about a room marks all its surfaces.
fn by_finding(faces: &[Face], findings: &[Issue]) -> Colouring {
    let named =
        findings.iter().rev().filter_map(|it| Some((it.object_name.as_deref()?, it.category)));
    let checks: HashMap<_, _> = named.collect();
    let check = |face: &Face| {
        [&face.name, &face.space, &face.zone].into_iter().find_map(|it| checks.get(&**it).copied())
    };
    let own_colour = |label: &str| (label == "No finding").then_some(colours::RULE);
    Colouring::of("Finding", faces, |face| check(face).unwrap_or("No finding"), own_colour)
}

fn listed(findings: &[Issue]) -> Block {
    if findings.is_empty() {
        return Block::Text("The checks of the geometry found nothing.".into());
    }
    let rows = findings.iter().map(|it| vec![it.category.into(), it.message.clone()]).collect();
    Block::Table(Table::new("Findings", &["Check", "Finding"], rows))
}
