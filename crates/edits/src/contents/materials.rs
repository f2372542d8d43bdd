//! Materials.

use bem_arguments::{Effect, Group, given, number};
use bem_building::contents::{Family, is_glazing, resistance};
use bem_document::{Document, Object, reject, without_noise};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{identity, osm_only, sorted_page};
use crate::{Changed, Edit, Query, Result, Tables};

/// A thicker layer was surely given in centimetres or inches.
const THICKEST_M: f64 = 3.0;
/// A field, and its key in a reply.
const PROPERTIES: [(&str, &str); 12] = [
    ("conductivity", "conductivity_w_m_k"),
    ("density", "density_kg_m3"),
    ("specific_heat", "specific_heat_j_kg_k"),
    ("roughness", "roughness"),
    ("thermal_absorptance", "thermal_absorptance"),
    ("solar_absorptance", "solar_absorptance"),
    ("u_factor", "u_factor_w_m2_k"),
    ("solar_heat_gain_coefficient", "shgc"),
    ("visible_transmittance", "visible_transmittance"),
    ("solar_transmittance_at_normal_incidence", "solar_transmittance"),
    ("visible_transmittance_at_normal_incidence", "visible_transmittance"),
    ("gas_type", "gas_type"),
];

pub(super) fn material(object: Object) -> Value {
    let mut reply = identity(object);
    reply["type"] = object.type_name().replace(':', "_").into();
    reply["thickness_m"] = object.number("thickness").unwrap_or(0.0).into();
    for (field, key) in PROPERTIES {
        if let Some(text) = object.get_or_default(field) {
            reply[key] = object.number(field).map_or_else(|| text.into(), Value::from);
        }
    }
    if let Some(resistance) = resistance(object) {
        reply["thermal_resistance_m2_k_w"] = without_noise(resistance).into();
    }
    reply
}

/// List the materials of an OSM or an IDF, sorted by name, with their thermal properties.
///
/// In short: List the materials, with their thermal properties.
///
/// Topics: insulation, conductivity, library.
#[derive(Deserialize, JsonSchema)]
pub struct ListMaterials {
    /// opaque, window, or one type, such as StandardOpaqueMaterial or Material:NoMass.
    ///
    /// In short: opaque, window or a type.
    material_type: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListMaterials);

impl Query for ListMaterials {
    const NAME: &str = "list_materials";
    const GROUP: Group = Group::Constructions;

    fn read(self, document: &Document) -> Result<Value> {
        let mut all: Vec<_> = Family::MATERIALS.objects(document).collect();
        match given(self.material_type).map(|it| it.trim().to_lowercase()).as_deref() {
            None => {}
            Some("opaque") => all.retain(|material| !is_glazing(*material)),
            Some("window" | "glazing") => all.retain(|material| is_glazing(*material)),
            Some(one) => {
                let type_name = document.find_type(one)?;
                if !type_name.contains("Material") {
                    reject!("{type_name} is no material. list_model_objects lists any type.");
                }
                all.retain(|material| material.is(&type_name));
            }
        }
        let wanted = (self.offset, self.max_results);
        Ok(sorted_page("materials", all, |it| *it, wanted, |it| material(*it)))
    }
}

/// Add an opaque material with mass to an OSM, for create_construction.
///
/// In short: Add an opaque material to an OSM.
///
/// Topics: define insulation, concrete, brick, mineral wool, foam, conductivity, density,
/// thickness, mm, inches.
#[derive(Deserialize, JsonSchema)]
pub struct CreateStandardOpaqueMaterial {
    name: String,
    /// VeryRough, Rough, MediumRough, MediumSmooth, Smooth or VerySmooth.
    ///
    /// In short: VeryRough to VerySmooth.
    #[serde(default = "smooth")]
    roughness: String,
    /// Up to 3.
    #[serde(default = "tenths::<1>")]
    thickness_m: f64,
    /// Concrete has about 1.7, and mineral wool 0.04.
    ///
    /// In short: Concrete: 1.7.
    #[serde(default = "tenths::<5>")]
    conductivity_w_m_k: f64,
    /// Concrete has about 2400, and mineral wool 30.
    ///
    /// In short: Concrete: 2400.
    #[serde(default = "tenths::<8000>")]
    density_kg_m3: f64,
    /// At least 100.
    #[serde(default = "tenths::<10_000>")]
    specific_heat_j_kg_k: f64,
}

fn smooth() -> String {
    "Smooth".into()
}

pub(super) fn tenths<const N: u32>() -> f64 {
    f64::from(N) / 10.0
}

crate::register_edit!(CreateStandardOpaqueMaterial);

impl Edit for CreateStandardOpaqueMaterial {
    const NAME: &str = "create_standard_opaque_material";
    const GROUP: Group = Group::Constructions;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        if self.thickness_m > THICKEST_M {
            reject!("thickness_m is in metres, up to {THICKEST_M}, and not {}.", self.thickness_m);
        }
        osm_only(document, "add_object with Material")?;
        let fields = json!({
            "roughness": self.roughness.replace([' ', '_'], ""),
            "thickness": self.thickness_m,
            "conductivity": self.conductivity_w_m_k,
            "density": self.density_kg_m3,
            "specific_heat": self.specific_heat_j_kg_k,
        });
        let id = bem_building::add(document, "OS:Material", &self.name, fields)?;
        let object = document.object(id);
        Ok((format!("Added {object}"), json!({ "material": material(object) })))
    }
}
