//! How many of each thing a building has.

use bem_document::{Document, Format};

use crate::patterns::Patterns;
use crate::surfaces::{OPENINGS, SURFACES};
use crate::zones::{ZONES, equipment_of};

const IN_ALL_FORMATS: [(&str, Patterns); 14] = [
    ("thermal_zones", ZONES),
    ("surfaces", SURFACES),
    ("sub_surfaces", OPENINGS),
    (
        "shading_surfaces",
        Patterns(
            "ShadingSurface Shading:Site* Shading:Building* Shading:Zone* Shading:Overhang* Shading:Fin*",
        ),
    ),
    ("materials", Patterns("Material Material:* WindowMaterial:*")),
    // An air boundary is the lack of one.
    (
        "constructions",
        Patterns(
            "Construction Construction:*factor* Construction:InternalSource Construction:Window* Construction:Complex*",
        ),
    ),
    ("people", Patterns("People")),
    ("lights", Patterns("Lights Luminaire")),
    ("electric_equipment", Patterns("ElectricEquipment")),
    ("gas_equipment", Patterns("GasEquipment")),
    (
        "schedules",
        Patterns(
            "Schedule:Ruleset Schedule:Constant Schedule:Compact Schedule:File Schedule:Year Schedule:FixedInterval Schedule:VariableInterval",
        ),
    ),
    ("schedule_constants", Patterns("Schedule:Constant")),
    ("air_loops", Patterns("AirLoopHVAC HVACTemplate:System:*")),
    ("plant_loops", Patterns("PlantLoop CondenserLoop HVACTemplate:Plant:*Loop")),
];
const ONLY_IN_AN_OSM: [(&str, &str); 4] = [
    ("building_stories", "OS:BuildingStory"),
    ("construction_sets", "OS:DefaultConstructionSet"),
    ("space_types", "OS:SpaceType"),
    ("schedule_rulesets", "OS:Schedule:Ruleset"),
];
/// What is in a zone's list of equipment, but belongs to an air loop or is a mere opening.
const NOT_THE_ZONES_OWN: Patterns = Patterns("AirTerminal:* ZoneVentilation:*");

/// Without multipliers. `None` for what the model's format cannot have.
pub fn census(model: &Document) -> Vec<(&'static str, Option<usize>)> {
    let equipment = ZONES.objects(model).flat_map(equipment_of);
    let equipment = equipment.filter(|unit| !NOT_THE_ZONES_OWN.has(*unit)).count();
    let is_osm = model.format() == Format::Osm;
    let common = IN_ALL_FORMATS.map(|(what, types)| (what, Some(types.objects(model).count())));
    let own = ONLY_IN_AN_OSM.map(|(what, name)| (what, is_osm.then(|| model.count(name))));
    let spaces = [("spaces", Some(crate::spaces(model).len()))];
    [&spaces[..], &common, &own, &[("zone_hvac_equipment", Some(equipment))]].concat()
}
