//! Constructions, and the surfaces that have them.

use bem_arguments::{Effect, Group, given};
use bem_building::contents::{self, Family, Side};
use bem_document::{Document, Object, clipped, reject, without_noise};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::materials::material;
use super::{identity, name_of, names, osm_only};
use crate::replies::merged;
use crate::{Changed, Edit, Query, Result, Tables};

/// With each layer as `layer` gives it.
fn construction(object: Object, layer: fn(Object) -> Value) -> Value {
    let layers: Vec<_> = contents::layers(object).into_iter().map(|it| it.map(layer)).collect();
    merged(
        merged(identity(object), json!({ "num_layers": layers.len(), "layers": layers })),
        ratings(object),
    )
}

fn by_name(layer: Object) -> Value {
    name_of(layer)
}

fn added(object: Object) -> Changed {
    Ok((format!("Added {object}"), json!({ "construction": construction(object, by_name) })))
}

fn ratings(object: Object) -> Value {
    if let Some(thermal) = contents::thermal(object) {
        let [wall, roof, floor] = thermal.u_factors_with_films().map(without_noise);
        return json!({
            "thermal_resistance_m2_k_w": without_noise(1.0 / thermal.u_factor_w_m2_k),
            "u_factor_no_films_w_m2_k": without_noise(thermal.u_factor_w_m2_k),
            "u_factor_with_films_w_m2_k": { "wall": wall, "roof": roof, "floor": floor },
            "heat_capacity_j_m2_k": without_noise(thermal.heat_capacity_j_m2_k),
        });
    }
    match contents::layers(object)[..] {
        [Some(simple)] if simple.number("u_factor").is_some() => json!({
            "u_factor_w_m2_k": simple.number("u_factor"),
            "shgc": simple.number("solar_heat_gain_coefficient"),
            "visible_transmittance": simple.number("visible_transmittance"),
        }),
        [] => json!({ "type": object.type_name(), "fields": object.fields(|_| true) }),
        ref layers if layers.iter().any(Option::is_none) => {
            json!({ "note": "A layer's material is not in the model. validate_model names it." })
        }
        _ => {
            json!({ "note": "Only a simulation rates a window of several layers or real panes: see its envelope report." })
        }
    }
}

/// Give a construction's layers from the outside in, its R-value, U-factors and heat capacity or
/// its window ratings, and the surfaces that have or inherit it. In an OSM or an IDF.
///
/// In short: Give a construction's layers, R-value and U-factor, and its surfaces.
///
/// Topics: wall or roof assembly, build-up, made of, U-value, how well insulated.
#[derive(Deserialize, JsonSchema)]
pub struct GetConstructionDetails {
    construction_name: String,
}

crate::register_query!(GetConstructionDetails);

impl Query for GetConstructionDetails {
    const NAME: &str = "get_construction_details";
    const GROUP: Group = Group::Constructions;

    fn read(self, document: &Document) -> Result<Value> {
        let object = Family::CONSTRUCTIONS.find(document, &self.construction_name)?;
        let surfaces: Vec<_> = contents::surfaces_built_of(object).collect();
        let uses = json!({ "num_surfaces": surfaces.len(), "surfaces": names(surfaces) });
        Ok(json!({ "construction": merged(construction(object, material), uses) }))
    }
}

/// Add a construction to an OSM, and get its U-factor.
///
/// Topics: new wall or roof assembly, build-up, stack, brick, gypsum, outside to inside.
#[derive(Deserialize, JsonSchema)]
pub struct CreateConstruction {
    name: String,
    /// From the outside in; up to 10.
    material_names: Vec<String>,
}

crate::register_edit!(CreateConstruction);

impl Edit for CreateConstruction {
    const NAME: &str = "create_construction";
    const GROUP: Group = Group::Constructions;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "add_object with Construction")?;
        let find = |name: &String| Ok(Family::MATERIALS.find(document, name)?.id);
        let layers = self.material_names.iter().map(find).collect::<Result<Vec<_>>>()?;
        let id = contents::add_construction(document, &self.name, &layers)?;
        added(document.object(id))
    }
}

/// Add a window, glass door or skylight construction to an OSM from its ratings.
///
/// In short: Add a window construction to an OSM from its ratings.
///
/// Topics: define glazing, glass, double, triple pane, low-e, U-value, SHGC, skylight.
#[derive(Deserialize, JsonSchema)]
pub struct CreateWindowConstruction {
    name: String,
    /// Of the whole window with its air films. 1 Btu/h-ft2-F is 5.678.
    ///
    /// In short: Of the whole window.
    u_factor_w_m2_k: f64,
    /// 0 to 1.
    shgc: f64,
    /// Between 0 and 1. Without it, the engine takes the solar transmittance.
    ///
    /// In short: 0 to 1.
    visible_transmittance: Option<f64>,
}

crate::register_edit!(CreateWindowConstruction);

impl Edit for CreateWindowConstruction {
    const NAME: &str = "create_window_construction";
    const GROUP: Group = Group::Constructions;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "add_object with WindowMaterial:SimpleGlazingSystem")?;
        let Self { name, u_factor_w_m2_k, shgc, visible_transmittance } = self;
        let id =
            contents::add_window(document, &name, u_factor_w_m2_k, shgc, visible_transmittance)?;
        added(document.object(id))
    }
}

/// Put one more layer into an OSM's construction, and get its R-value before and after. Every
/// surface that has the construction changes, unless the layer goes into a copy.
///
/// In short: Put one more layer into an OSM's construction.
///
/// Topics: extra insulation, inches, mm, continuous, wall or roof assembly, cladding.
#[derive(Deserialize, JsonSchema)]
pub struct AddLayerToConstruction {
    construction_name: String,
    material_name: String,
    /// inside (the default), outside, or the new layer's number, where 1 is outside.
    ///
    /// In short: inside, outside or a number.
    position: Option<String>,
    /// Change a copy of this name.
    new_construction_name: Option<String>,
}

crate::register_edit!(AddLayerToConstruction);

impl Edit for AddLayerToConstruction {
    const NAME: &str = "add_layer_to_construction";
    const GROUP: Group = Group::Constructions;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let side = match given(self.position).map(|it| it.trim().to_lowercase()).as_deref() {
            None | Some("inside") => Side::Inside,
            Some("outside") => Side::After(0),
            Some(other) => match other.parse::<usize>() {
                Ok(number @ 1..) => Side::After(number - 1),
                _ => reject!(
                    "position must be inside, outside or a number from 1, not {:?}.",
                    clipped(other, 40)
                ),
            },
        };
        osm_only(document, "update_object to set the construction's layers")?;
        let original = Family::CONSTRUCTIONS.find(document, &self.construction_name)?;
        let before = contents::thermal(original).map(|it| without_noise(1.0 / it.u_factor_w_m2_k));
        let (mut id, layer) =
            (original.id, Family::MATERIALS.find(document, &self.material_name)?.id);
        if let Some(wanted) = given(self.new_construction_name) {
            let stand_in = document.free_name(id, "Copy of a construction");
            id = bem_building::duplicate(document, id, &stand_in)?;
            document.rename(id, &document.free_name(id, wanted.trim()))?;
        }
        let mirrors = contents::insert_layer(document, id, layer, side)?;
        let object = document.object(id);
        let reply = json!({
            "construction": construction(object, by_name),
            "thermal_resistance_before_m2_k_w": before,
            "num_surfaces": contents::surfaces_built_of(object).count(),
            "mirror_images_changed": names(mirrors.iter().map(|id| document.object(*id))),
        });
        Ok((format!("Added {} to {object}", document.object(layer)), reply))
    }
}

/// Give one of an OSM's surfaces, windows or doors a construction of its own, in place of the one
/// that it inherits. The other side of a matched surface gets its mirror image.
///
/// In short: Give one of an OSM's surfaces a construction.
///
/// Topics: apply, use the assembly on this wall, roof, window or door.
#[derive(Deserialize, JsonSchema)]
pub struct AssignConstructionToSurface {
    surface_name: String,
    construction_name: String,
}

crate::register_edit!(AssignConstructionToSurface);

impl Edit for AssignConstructionToSurface {
    const NAME: &str = "assign_construction_to_surface";
    const GROUP: Group = Group::Constructions;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "update_object to set the surface's construction_name")?;
        let surface = Family::SURFACES.find(document, &self.surface_name)?.id;
        let built_of = Family::CONSTRUCTIONS.find(document, &self.construction_name)?.id;
        let other = contents::assign_construction(document, surface, built_of)?;
        let [surface, built_of] = [surface, built_of].map(|id| document.object(id));
        let mut reply =
            json!({ "surface": { "name": surface.name(), "construction": built_of.name() } });
        if let Some(other) = other {
            reply["other_side_changed"] = name_of(document.get(other));
        }
        Ok((format!("Gave {built_of} to {surface}"), reply))
    }
}
