//! New surfaces and openings.

use bem_arguments::{Effect, Group, given};
use bem_building::geometry::{COMPASS, Point, gross_area, outline};
use bem_building::shaping;
use bem_building::surfaces::{boundary, partner, surface_type};
use bem_document::{Document, Object, ObjectId, Rejected, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::shared::{figure, name_of, osm_only};
use super::surfaces::{find_surface, one_of, opening_reply, surface_reply};
use crate::replies::{LIST_BYTES, fitting, merged, with};
use crate::{Changed, Edit, Result, Tables};

pub(super) fn points(argument: &str, vertices: Vec<Vec<f64>>) -> Result<Vec<Point>> {
    let point = |(number, vertex): (usize, Vec<f64>)| {
        Point::try_from(vertex).map_err(|vertex| {
            let count = vertex.len();
            Rejected(format!(
                "Vertex {number} of {argument} has {count} numbers. Give each as [x, y, z]."
            ))
        })
    };
    (1..).zip(vertices).map(point).collect()
}

/// Add a wall, floor or roof to a space of an OSM.
///
/// Topics: draw, vertices, partition, ceiling.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSurface {
    name: String,
    /// Each as [x, y, z] in metres, in the space's coordinates, counterclockwise as seen from
    /// outside.
    ///
    /// In short: Each [x, y, z] in m, counterclockwise from outside.
    vertices: Vec<Vec<f64>>,
    space_name: String,
    /// Wall, Floor or RoofCeiling.
    ///
    /// Without it, by the way it faces.
    surface_type: Option<String>,
    /// Such as Outdoors, Ground or Adiabatic. Without it, Ground at or below z = 0, or else
    /// Outdoors.
    ///
    /// In short: As Outdoors or Ground.
    outside_boundary_condition: Option<String>,
}

crate::register_edit!(CreateSurface);

impl Edit for CreateSurface {
    const NAME: &str = "create_surface";
    const GROUP: Group = Group::Geometry;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "add_object with a BuildingSurface:Detailed")?;
        let space = model.find(Some("OS:Space"), &self.space_name)?.id;
        let (kind, condition) = (given(self.surface_type), given(self.outside_boundary_condition));
        let vertices = points("vertices", self.vertices)?;
        let id = shaping::add_surface(
            model,
            &self.name,
            space,
            vertices,
            kind.as_deref(),
            condition.as_deref(),
        )?;
        let surface = model.object(id);
        let warning = (boundary(surface) == "Surface")
            .then(|| "It has no other side yet. Call match_surfaces once that is drawn.".into());
        Ok((
            format!("Added {surface}"),
            with("warnings", warning.into_iter().collect(), surface_reply(surface)),
        ))
    }
}

/// Add a window, door or skylight to a surface of an OSM.
///
/// Between two spaces it is made on both sides.
///
/// Topics: cut an opening, punch, put in one.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSubsurface {
    name: String,
    /// Three or four, each as [x, y, z] in metres, in the space's coordinates, in either direction.
    ///
    /// In short: Each [x, y, z] in m, in the space's coordinates.
    vertices: Vec<Vec<f64>>,
    parent_surface_name: String,
    /// FixedWindow, OperableWindow, Door, GlassDoor, OverheadDoor or Skylight.
    ///
    /// In short: As FixedWindow, Door or Skylight.
    #[serde(default = "fixed_window")]
    subsurface_type: String,
}

fn fixed_window() -> String {
    "FixedWindow".into()
}

crate::register_edit!(CreateSubsurface);

impl Edit for CreateSubsurface {
    const NAME: &str = "create_subsurface";
    const GROUP: Group = Group::Geometry;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "add_object with a FenestrationSurface:Detailed")?;
        let host = find_surface(model, &self.parent_surface_name)?.id;
        let kind = given(Some(self.subsurface_type)).unwrap_or_else(fixed_window);
        let id = shaping::add_opening(
            model,
            &self.name,
            host,
            points("vertices", self.vertices)?,
            &kind,
        )?;
        let opening = model.object(id);
        let twin = json!({ "adjacent_subsurface": name_of(partner(opening)) });
        Ok((
            format!("Added {opening}"),
            json!({ "subsurface": merged(opening_reply(&opening), twin) }),
        ))
    }
}

/// Replace the windows of a wall, or of a whole facade, of an OSM by a band of glass with a share
/// of each wall's gross area. It follows any outline and goes around doors, which stay and do not
/// count.
///
/// In short: Replace the windows of an OSM's wall or facade by a band of glass.
///
/// Topics: WWR, glazing percent, fraction, glaze, more or less glass, north, south, east, west,
/// bigger or smaller windows.
#[derive(Deserialize, JsonSchema)]
pub struct SetWindowToWallRatio {
    surface_name: Option<String>,
    /// 0 to 1.
    ratio: f64,
    /// Above the foot of the wall. It is lowered if the glass would not fit.
    ///
    /// In short: Above its foot.
    #[serde(default = "sill_height")]
    sill_height_m: f64,
    /// In place of surface_name: the outdoor walls that face within 45 degrees of North, East,
    /// South or West, or All.
    ///
    /// In short: North, East, South, West or All, for no surface_name.
    facade: Option<String>,
}

fn sill_height() -> f64 {
    0.9
}

crate::register_edit!(SetWindowToWallRatio);

impl Edit for SetWindowToWallRatio {
    const NAME: &str = "set_window_to_wall_ratio";
    const GROUP: Group = Group::Geometry;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "add_object with a FenestrationSurface:Detailed or a Window")?;
        let facade = one_of("facade", self.facade, &[&COMPASS[..], &["All"]].concat())?;
        let (walls, subject) = match (given(self.surface_name), facade) {
            (Some(name), None) => {
                let wall = find_surface(model, &name)?;
                (vec![wall.id], json!({ "surface_name": name_of(wall) }))
            }
            (None, Some(facade)) => (outdoor_walls(model, facade)?, json!({ "facade": facade })),
            _ => reject!("Exactly one of surface_name and facade is required."),
        };
        let glazed = shaping::glaze_all(model, &walls, self.ratio, self.sill_height_m)?;
        let area =
            |ids: &[ObjectId]| ids.iter().map(|id| gross_area(model.object(*id))).sum::<f64>();
        let windows: Vec<_> =
            glazed.windows.iter().take(100).map(|id| opening_reply(&model.object(*id))).collect();
        let reply = json!({
            "ratio": figure(area(&glazed.windows) / area(&walls)),
            "num_walls": walls.len(),
            "window_area_m2": figure(area(&glazed.windows)),
            "sill_height_m": figure(glazed.sill),
            "replaced_windows": glazed.replaced,
            "num_subsurfaces": glazed.windows.len(),
            "subsurfaces": fitting(&windows, LIST_BYTES * 2 / 3),
        });
        let line = format!("Glazed {} walls to {}", walls.len(), self.ratio);
        Ok((line, with("warnings", glazed.warnings, merged(subject, reply))))
    }
}

fn outdoor_walls(model: &Document, facade: &str) -> Result<Vec<ObjectId>> {
    let is_meant = |it: &Object| {
        surface_type(*it) == "Wall"
            && boundary(*it) == "Outdoors"
            && (facade == "All" || outline(*it).facade() == facade)
    };
    let walls: Vec<_> = model.of_type("OS:Surface").filter(is_meant).map(|wall| wall.id).collect();
    if walls.is_empty() {
        reject!(
            "The facade {facade} has no outdoor wall. list_surfaces with detailed gives each wall's azimuth."
        );
    }
    Ok(walls)
}
