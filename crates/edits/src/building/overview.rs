//! A building at a glance.

use bem_arguments::Group;
use bem_building::contents::{Loads, Totals};
use bem_building::{spaces, whole};
use bem_document::{Document, Object};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::shared::figure;
use crate::replies::merged;
use crate::{Query, Result};

/// What the SDK calls the building of a model that has not named it.
pub const UNNAMED_BUILDING: &str = "Building 1";

fn building_of(document: &Document) -> Option<Object<'_>> {
    document.first("OS:Building").or(document.first("Building"))
}

fn building_name(document: &Document) -> String {
    building_of(document).and_then(Object::name).unwrap_or(UNNAMED_BUILDING.into()).into()
}

/// Give the building's floor area, envelope areas, volume, people, lighting, equipment and
/// infiltration, with zone multipliers and at design level. For an OSM, an IDF or an epJSON.
///
/// In short: Give the building's floor area, envelope areas, volume and total loads.
///
/// Topics: how big, square feet, square metres, gross area, size, overall window to wall ratio,
/// lighting power density, orientation, total occupants.
#[derive(Deserialize, JsonSchema)]
pub struct GetBuildingInfo {}

crate::register_query!(GetBuildingInfo);

impl Query for GetBuildingInfo {
    const NAME: &str = "get_building_info";
    const GROUP: Group = Group::Building;

    fn read(self, document: &Document) -> Result<Value> {
        Ok(json!({ "building": merged(settings(document), figures(document)) }))
    }
}

fn settings(document: &Document) -> Value {
    let building = building_of(document);
    let linked = |field| building?.target(field)?.name();
    let whole_number = |field| Some(building?.number(field)? as i64);
    json!({
        "handle": building.map(Object::handle),
        "name": building_name(document),
        "space_type": linked("space_type_name"),
        "default_construction_set": linked("default_construction_set_name"),
        "default_schedule_set": linked("default_schedule_set_name"),
        "north_axis_deg": building.and_then(|it| it.number("north_axis")).unwrap_or(0.0),
        "standards_building_type": building.and_then(|it| it.get("standards_building_type")),
        "standards_number_of_stories": whole_number("standards_number_of_stories"),
        "standards_number_of_above_ground_stories":
            whole_number("standards_number_of_above_ground_stories"),
    })
}

fn figures(document: &Document) -> Value {
    let spaces = spaces(document);
    let loads = Totals::of_rooms(&Loads::new(document).rooms_of(&spaces));
    let extent = whole::extent(document, &spaces);
    let area = extent.floor_area_m2;
    let (envelope, leakage) = (whole::envelope(&spaces), loads.infiltration_m3_s);
    // Nothing over no area is still nothing. Any other ratio to zero becomes null.
    let per = |amount: f64, area: f64| if amount == 0.0 { 0.0 } else { amount / area };
    let all = [
        ("floor_area_m2", area),
        ("conditioned_floor_area_m2", extent.conditioned_m2),
        ("exterior_surface_area_m2", envelope.all),
        ("exterior_wall_area_m2", envelope.walls),
        ("roof_area_m2", envelope.roofs),
        ("window_area_m2", envelope.windows),
        ("window_to_wall_ratio", per(envelope.windows, envelope.walls)),
        ("air_volume_m3", extent.volume_m3),
        ("number_of_people", loads.people),
        ("people_per_floor_area", per(loads.people, area)),
        ("floor_area_per_person_m2", area / loads.people),
        ("lighting_power_w", loads.lighting_w),
        ("lighting_power_per_floor_area_w_m2", per(loads.lighting_w, area)),
        ("electric_equipment_power_w", loads.electric_equipment_w),
        ("electric_equipment_power_per_floor_area_w_m2", per(loads.electric_equipment_w, area)),
        ("gas_equipment_power_w", loads.gas_equipment_w),
        ("gas_equipment_power_per_floor_area_w_m2", per(loads.gas_equipment_w, area)),
        ("infiltration_design_flow_rate_m3_s", leakage),
        ("infiltration_design_flow_per_exterior_surface_area", per(leakage, envelope.all)),
        ("infiltration_design_flow_per_exterior_wall_area", per(leakage, envelope.walls)),
    ];
    all.into_iter().map(|(key, value)| (key, figure(value))).collect()
}

/// Count the model's spaces, zones, surfaces, constructions, loads, schedules and loops, and give
/// its floor area. For an IDF or an epJSON, what only an OSM has is null.
///
/// In short: Count the model's spaces, zones, surfaces, loads and loops.
///
/// Topics: overview, what is in this model, how many, rundown, tell me about, floor area, square
/// feet.
#[derive(Deserialize, JsonSchema)]
pub struct GetModelSummary {}

crate::register_query!(GetModelSummary);

impl Query for GetModelSummary {
    const NAME: &str = "get_model_summary";
    const GROUP: Group = Group::Building;

    fn read(self, document: &Document) -> Result<Value> {
        let extent = whole::extent(document, &spaces(document));
        let sizes = json!({
            "building_name": building_name(document),
            "floor_area_m2": figure(extent.floor_area_m2),
            "conditioned_floor_area_m2": figure(extent.conditioned_m2),
        });
        Ok(json!({ "summary": merged(sizes, whole::census(document).into_iter().collect()) }))
    }
}
