//! The three templates, and what each is made of.

use serde::Serialize;

use crate::description::Description;

#[derive(Debug, Serialize)]
pub struct Template {
    #[serde(flatten)]
    pub about: Description,
    pub components: &'static [&'static str],
}

pub const TEMPLATES: [Template; 3] = [
    Template {
        about: Description {
            name: "DOAS",
            full_name: "Dedicated Outdoor Air System",
            description: "add_doas_system: dedicated outdoor air, with fan coils, radiant panels or beams.",
            heating: "Hot Water",
            cooling: "Chilled Water",
            distribution: "Outdoor air loop, and water to each zone",
            typical_use: "Offices, hotels and laboratories whose loads need far more air than their ventilation",
        },
        components: &["Outdoor air loop", "Enthalpy wheel", "Zone equipment", "Water plants"],
    },
    Template {
        about: Description {
            name: "VRF",
            full_name: "Variable Refrigerant Flow",
            description: "add_vrf_system: variable refrigerant flow, with or without heat recovery.",
            heating: "Heat Pump",
            cooling: "DX",
            distribution: "Outdoor air loop, and refrigerant to each zone",
            typical_use: "All-electric buildings with many small zones, and retrofits with no room for ducts",
        },
        components: &["Outdoor unit", "Indoor units", "Electric baseboards", "Outdoor air loop"],
    },
    Template {
        about: Description {
            name: "Radiant",
            full_name: "Low-Temperature Radiant Surfaces",
            description: "add_radiant_system: heated and cooled surfaces.",
            heating: "Hot Water",
            cooling: "Chilled Water",
            distribution: "Outdoor air loop, and water in floors, ceilings or walls",
            typical_use: "Well-insulated buildings with steady loads and little setback",
        },
        components: &[
            "Radiant surfaces",
            "Fan coils for peaks",
            "Outdoor air loop",
            "Water plants",
        ],
    },
];
