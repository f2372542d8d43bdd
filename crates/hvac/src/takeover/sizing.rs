//! Takes back what a template wrote into the sizing of zones that it no longer serves.

use bem_document::{ObjectId, Rejected};

use crate::equipment::{COOLING_SIZING_FACTOR, HEATING_SIZING_FACTOR, MINIMUM_FLOW_SHARE};
use crate::fields;
use crate::layout::sizing_of;
use crate::topology::Builder;

/// Every template writes these.
const OF_A_TEMPLATE: [(&str, f64); 3] = [
    ("zone_cooling_sizing_factor", COOLING_SIZING_FACTOR),
    ("zone_heating_sizing_factor", HEATING_SIZING_FACTOR),
    ("cooling_minimum_air_flow_fraction", MINIMUM_FLOW_SHARE),
];

/// Sizes the zone as a new one is, so that a system built by hand does not depend on what was tried
/// before it. Sizing that is not a template's stays.
pub fn forget_template(b: &mut Builder, zone: ObjectId) -> Result<(), Rejected> {
    let Some(sizing) = sizing_of(b.object(zone)) else { return Ok(()) };
    if OF_A_TEMPLATE.iter().any(|(field, value)| sizing.number(field) != Some(*value)) {
        return Ok(());
    }
    b.set(
        sizing.id,
        fields! {
            zone_cooling_design_supply_air_temperature: 14.0,
            zone_heating_design_supply_air_temperature: 40.0,
            zone_cooling_sizing_factor: "",
            zone_heating_sizing_factor: "",
            cooling_design_air_flow_method: "",
            cooling_minimum_air_flow_per_zone_floor_area: "",
            cooling_minimum_air_flow: "",
            cooling_minimum_air_flow_fraction: "",
            heating_design_air_flow_method: "",
            heating_maximum_air_flow_per_zone_floor_area: "",
            heating_maximum_air_flow: "",
            heating_maximum_air_flow_fraction: "",
        },
    )
}
