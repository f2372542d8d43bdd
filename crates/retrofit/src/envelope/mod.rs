//! Roofs, walls and windows.
//!
//! ```text
//! insulation, windows, film, adiabatic   the retrofits
//! voids                                  attics and plenums
//! glazing                                the ratings of a window, from its layers
//! ```
//!
//! A construction is never changed: the surfaces of the scope get a changed copy as their own.

pub mod adiabatic;
pub mod film;
mod glazing;
pub mod insulation;
mod voids;
pub mod windows;

use bem_building::patterns::Patterns;
use bem_document::{Document, Format, ObjectId, Reference, Rejected};
use serde_json::json;

pub use self::voids::Voids;
use crate::sharing::{copy, field, link, make, point};

const CONSTRUCTION: &str = "construction_name";
/// An IDF's objects that say more about a construction.
const PROPERTIES: Patterns =
    Patterns("ConstructionProperty:* SurfaceProperty:HeatTransferAlgorithm:Construction");
/// Where a radiant slab has its tubes and its sensor, counted in layers from outside.
const DEPTHS: [&str; 3] = [
    "source_present_after_layer_number",
    "thermal_source_present_after_layer_number",
    "temperature_calculation_requested_after_layer_number",
];

/// A copy of a construction with other layers. `depth` says where a place between layers now is.
fn relayered(
    model: &mut Document,
    original: ObjectId,
    layers: &[ObjectId],
    depth: &dyn Fn(f64) -> f64,
    label: &str,
) -> Result<ObjectId, Rejected> {
    let id = copy(model, original, label)?;
    let object = model.object(id);
    let first = object.position("outside_layer").or(object.object_type().map(|it| it.fields.len()));
    let mut values = object.to_values();
    values.resize(first.unwrap_or(values.len()), String::new());
    values.extend(layers.iter().map(|layer| link(model, *layer)));
    model.set_all(id, values)?;
    let mut holders = vec![id];
    let is_a_property = |by: &Reference| PROPERTIES.has(model.object(by.from));
    let properties = model.referrers(original).into_iter().filter(is_a_property);
    for by in properties.filter(|_| model.format() != Format::Osm).collect::<Vec<_>>() {
        let twin = copy(model, by.from, label)?;
        point(model, Reference { from: twin, ..by }, id)?;
        holders.push(twin);
    }
    for (holder, key) in holders.into_iter().flat_map(|holder| DEPTHS.map(|key| (holder, key))) {
        if let Some(old) = model.object(holder).number(key) {
            model.set(holder, key, &depth(old).to_string())?;
        }
    }
    Ok(id)
}

fn of_one_layer(model: &mut Document, name: &str, layer: ObjectId) -> Result<ObjectId, Rejected> {
    let key = if model.format() == Format::Osm { "layer" } else { "outside_layer" };
    make(model, "Construction", name, json!({ key: link(model, layer) }))
}

fn build_of(
    model: &mut Document,
    surface: ObjectId,
    construction: ObjectId,
) -> Result<(), Rejected> {
    let user = field(model.object(surface), CONSTRUCTION);
    user.map_or(Ok(()), |user| point(model, user, construction))
}

/// Means of some quantities, by area.
struct Means<const N: usize> {
    area_m2: f64,
    sums: [f64; N],
}

impl<const N: usize> Means<N> {
    fn new() -> Self {
        Self { area_m2: 0.0, sums: [0.0; N] }
    }

    fn add(&mut self, area_m2: f64, values: [f64; N]) {
        self.area_m2 += area_m2;
        self.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += area_m2 * value);
    }

    fn get(&self) -> Option<[f64; N]> {
        (self.area_m2 > 0.0).then(|| self.sums.map(|sum| sum / self.area_m2))
    }
}
