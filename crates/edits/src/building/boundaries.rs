//! What lies on the other sides of surfaces.

use bem_arguments::{Effect, Group, given};
use bem_building::shaping::{self, Boundary};
use bem_building::surfaces::{boundary, construction, exposure, partner};
use bem_document::{Document, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::shared::{name_of, osm_only};
use super::surfaces::find_surface;
use crate::replies::{LIST_BYTES, fitting, with};
use crate::{Changed, Edit, Result, Tables};

/// Pair the walls, floors and ceilings where an OSM's spaces touch, so that heat flows between
/// them. Surfaces that touch only in part are split first. Call it before glazing.
///
/// In short: Pair the surfaces where an OSM's spaces touch. Call it before glazing.
///
/// Topics: intersect, adjacent, neighbouring rooms, shared interior walls treated as exterior,
/// adjacency, stitch, connect.
#[derive(Deserialize, JsonSchema)]
pub struct MatchSurfaces {}

crate::register_edit!(MatchSurfaces);

impl Edit for MatchSurfaces {
    const NAME: &str = "match_surfaces";
    const GROUP: Group = Group::Geometry;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(
            model,
            "check_model_integrity to find unmatched surfaces, and update_object to pair them",
        )?;
        let matching = shaping::match_surfaces(model)?;
        let reply = json!({
            "matched_surfaces": model.of_type("OS:Surface").filter_map(partner).count(),
            "total_surfaces": model.count("OS:Surface"),
            "new_pairs": matching.new_pairs,
            "split_surfaces": matching.split,
            "num_warnings": matching.warnings.len(),
        });
        let indoors = matching.interior_openings.iter().filter_map(|id| model.object(*id).name());
        let reply = with("now_interior_subsurfaces", indoors.map(String::from).collect(), reply);
        Ok((
            format!("Made {} pairs of surfaces", matching.new_pairs),
            with("warnings", matching.warnings, reply),
        ))
    }
}

/// Set what lies outside some surfaces of an OSM.
///
/// A surface that loses its other side by it becomes adiabatic.
///
/// Topics: make adiabatic, party wall, ground contact, slab on grade, exposed, below grade.
#[derive(Deserialize, JsonSchema)]
pub struct SetSurfaceBoundaryConditions {
    surface_names: Vec<String>,
    /// Such as Outdoors, Ground, Adiabatic, Surface, Foundation or OtherSideCoefficients.
    ///
    /// In short: As Outdoors, Ground or Adiabatic.
    outside_boundary_condition: String,
    /// The other side's name, for Surface, Foundation, OtherSideCoefficients and
    /// OtherSideConditionsModel.
    ///
    /// In short: The other side's name.
    outside_boundary_condition_object: Option<String>,
    /// SunExposed or NoSun.
    ///
    /// Without it, only Outdoors has sun.
    sun_exposure: Option<String>,
    /// WindExposed or NoWind.
    ///
    /// Without it, only Outdoors has wind.
    wind_exposure: Option<String>,
}

crate::register_edit!(SetSurfaceBoundaryConditions);

impl Edit for SetSurfaceBoundaryConditions {
    const NAME: &str = "set_surface_boundary_conditions";
    const GROUP: Group = Group::Geometry;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "update_object or update_objects on outside_boundary_condition")?;
        if self.surface_names.is_empty() {
            reject!("surface_names is empty. list_surfaces gives their names.");
        }
        let found = self.surface_names.iter().map(|name| Ok(find_surface(model, name)?.id));
        let mut ids = found.collect::<Result<Vec<_>>>()?;
        ids.sort();
        ids.dedup();
        let [object, sun, wind] =
            [self.outside_boundary_condition_object, self.sun_exposure, self.wind_exposure]
                .map(given);
        let wanted = Boundary {
            condition: &self.outside_boundary_condition,
            object: object.as_deref(),
            sun_exposure: sun.as_deref(),
            wind_exposure: wind.as_deref(),
        };
        let orphans = shaping::set_boundary(model, &ids, &wanted)?;
        let describe = |id: &_| {
            let surface = model.object(*id);
            let [sun, wind] = exposure(surface);
            json!({
                "name": name_of(surface),
                "outside_boundary_condition": boundary(surface),
                "sun_exposure": sun,
                "wind_exposure": wind,
                "construction": name_of(construction(surface)),
            })
        };
        let surfaces: Vec<_> = ids.iter().take(100).map(describe).collect();
        let reply =
            json!({ "count": ids.len(), "surfaces": fitting(&surfaces, LIST_BYTES * 2 / 3) });
        let warnings = orphans.iter().map(|id| {
            format!("{} has lost its other side, and is now adiabatic.", model.object(*id))
        });
        let line = format!("Made {} surfaces {}", ids.len(), boundary(model.object(ids[0])));
        Ok((line, with("warnings", warnings.collect(), reply)))
    }
}
