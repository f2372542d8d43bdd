//! Air terminals. Without a `minimum` share of its flow, a variable one takes that of its zone's
//! sizing, which [`size_zone`](super::size_zone) makes 30 %.

use bem_document::ObjectId;

use super::{MINIMUM_FLOW_SHARE, Made};
use crate::fields;
use crate::topology::{Builder, Value};

/// Warmer air would stay under the ceiling.
const WARMEST_DISCHARGE_C: f64 = 40.0;

fn share(minimum: Option<f64>) -> Value {
    minimum.map_or("Autosize".into(), Value::from)
}

pub fn uncontrolled_terminal(b: &mut Builder, name: &str) -> Made {
    b.make("AirTerminal:SingleDuct:ConstantVolume:NoReheat", name, &[])
}

pub fn vav_terminal(b: &mut Builder, name: &str, minimum: Option<f64>) -> Made {
    b.make(
        "AirTerminal:SingleDuct:VAV:NoReheat",
        name,
        fields! {
            zone_minimum_air_flow_input_method: "Constant",
            constant_minimum_air_flow_fraction: share(minimum),
            control_for_outdoor_air: false,
        },
    )
}

/// It heats at its least flow, and opens only once the air is as warm as it may be.
pub fn vav_reheat_terminal(
    b: &mut Builder,
    name: &str,
    coil: ObjectId,
    minimum: Option<f64>,
) -> Made {
    b.make(
        "AirTerminal:SingleDuct:VAV:Reheat",
        name,
        fields! {
            zone_minimum_air_flow_input_method: "Constant",
            constant_minimum_air_flow_fraction: share(minimum),
            reheat_coil_name: coil,
            // The SDK passes on 0 for a blank.
            convergence_tolerance: 0.001,
            damper_heating_action: "Reverse",
            maximum_reheat_air_temperature: WARMEST_DISCHARGE_C,
            control_for_outdoor_air: false,
        },
    )
}

/// Its fan, a [`constant_fan`](super::constant_fan), runs only when the zone needs heat.
pub fn parallel_fan_terminal(
    b: &mut Builder,
    name: &str,
    fan: ObjectId,
    coil: ObjectId,
    minimum: Option<f64>,
) -> Made {
    b.make(
        "AirTerminal:SingleDuct:ParallelPIU:Reheat",
        name,
        fields! {
            // Left to the engine, this would be the outdoor air alone.
            minimum_primary_air_flow_fraction: minimum.unwrap_or(MINIMUM_FLOW_SHARE),
            fan_on_flow_fraction: 0.0,
            fan_name: fan,
            reheat_coil_name: coil,
            fan_control_type: "ConstantSpeed",
            minimum_fan_turn_down_ratio: 0.3,
            heating_control_type: "Staged",
            design_heating_discharge_air_temperature: 32.1,
            high_limit_heating_discharge_air_temperature: WARMEST_DISCHARGE_C,
        },
    )
}
