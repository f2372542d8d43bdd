//! The `openstudio://` resources: tables that are the same for every model.

use bem_hvac::baseline::SYSTEMS;
use bem_hvac::decoupled::TEMPLATES;
use serde_json::{Value, json};

use crate::tools::TOOLS;

pub struct Catalogue {
    pub uri: &'static str,
    pub name: &'static str,
    pub contents: fn() -> Value,
}

pub const CATALOGUES: [Catalogue; 4] = [
    Catalogue {
        uri: "openstudio://ashrae-baseline-systems",
        name: "ashrae_baseline_systems",
        contents: || SYSTEMS.iter().map(|it| (format!("{:02}", it.number), json!(it))).collect(),
    },
    Catalogue {
        uri: "openstudio://modern-hvac-templates",
        name: "modern_hvac_templates",
        contents: || TEMPLATES.iter().map(|it| (it.about.name, json!(it))).collect(),
    },
    Catalogue {
        uri: "openstudio://common-materials",
        name: "common_materials",
        contents: materials,
    },
    Catalogue { uri: "openstudio://tool-catalog", name: "tool_catalog", contents: tools },
];

/// Conductivity, density and specific heat, from the ASHRAE Handbook of Fundamentals (2005, chapter
/// 30), as EnergyPlus's data sets give them. The last three are openstudio-mcp's typical values.
const MATERIALS: [(&str, f64, u32, u32); 17] = [
    ("concrete", 1.95, 2240, 900),
    ("lightweight_concrete", 0.53, 1280, 840),
    ("concrete_block", 1.11, 800, 920),
    ("brick", 0.89, 1920, 790),
    ("stone", 3.17, 2560, 790),
    ("stucco", 0.72, 1856, 840),
    ("steel", 45.28, 7824, 500),
    ("built_up_roofing", 0.16, 1120, 1460),
    ("wood", 0.15, 608, 1630),
    ("plywood", 0.12, 544, 1210),
    ("gypsum_board", 0.16, 800, 1090),
    ("acoustic_tile", 0.06, 368, 590),
    ("insulation_board", 0.03, 43, 1210),
    ("insulation_fiberglass", 0.05, 19, 960),
    ("insulation_xps", 0.029, 35, 1500),
    ("insulation_polyiso", 0.022, 32, 1400),
    ("glass_clear", 0.9, 2500, 750),
];

/// The keys are the arguments of `create_standard_opaque_material`.
fn materials() -> Value {
    let entry = |(name, conductivity, density, specific_heat)| {
        let properties = json!({
            "conductivity_w_m_k": conductivity,
            "density_kg_m3": density,
            "specific_heat_j_kg_k": specific_heat,
        });
        (name, properties)
    };
    MATERIALS.into_iter().map(entry).collect()
}

fn tools() -> Value {
    let mut groups = json!({});
    for tool in TOOLS.iter() {
        match &mut groups[format!("{:?}", tool.group).to_lowercase()] {
            Value::Array(names) => names.push(tool.name.into()),
            none => *none = json!([tool.name]),
        }
    }
    groups
}
