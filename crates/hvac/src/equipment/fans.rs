//! Fans, and the power that ASHRAE 90.1 allows them.

use bem_document::units::{CFM, HORSEPOWER};
use bem_document::{ObjectId, Rejected, rounded};

use super::{Code, Made};
use crate::fields;
use crate::topology::{Builder, Fields, Unit};

/// Of the wheel alone. It only divides a fan's power into pressure and efficiency.
const IMPELLER_EFFICIENCY: f64 = 0.65;
/// That of the smallest motor in Table G3.9.1.
const SMALL_MOTOR: f64 = 0.825;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FanPower {
    /// Electric, at design flow.
    pub w_per_m3s: f64,
    pub motor_efficiency: f64,
}

impl FanPower {
    /// Packaged terminal units, fan coils and heaters: 0.3 W/cfm (G3.1.2.9).
    pub const ZONE_UNIT: Self = Self::new(0.3 / CFM, SMALL_MOTOR);
    /// Fan-powered boxes: 0.35 W/cfm (G3.1.3.14).
    pub const TERMINAL: Self = Self::new(0.35 / CFM, SMALL_MOTOR);
    /// The shaft power of Table G3.1.2.9, which is also the limit of Table 6.5.3.1-1.
    pub const CONSTANT_VOLUME_BHP_PER_CFM: f64 = 0.00094;
    pub const VARIABLE_VOLUME_BHP_PER_CFM: f64 = 0.0013;
    /// The 2.5 inches of water that the prototypes give a unit too small for that limit.
    pub const SMALL_UNIT_BHP_PER_CFM: f64 = 2.5 / (6356.0 * IMPELLER_EFFICIENCY);
    /// A unit heater's propeller: the prototypes' 0.2 inches of water.
    pub const PROPELLER: Self = Self::new(93.0, SMALL_MOTOR);

    pub const fn new(w_per_m3s: f64, motor_efficiency: f64) -> Self {
        Self { w_per_m3s, motor_efficiency }
    }

    pub fn constant_volume(code: Code, flow_m3s: f64) -> Result<Self, Rejected> {
        Self::of_shaft(code, Self::CONSTANT_VOLUME_BHP_PER_CFM, flow_m3s)
    }

    /// For a new unit of constant volume. The code's limit holds only for motors above 5 hp.
    pub fn single_zone_bhp_per_cfm(flow_m3s: f64) -> f64 {
        const MOST_SHAFT_HP_OF_A_SMALL_MOTOR: f64 = 4.5;
        match Self::SMALL_UNIT_BHP_PER_CFM * flow_m3s / CFM <= MOST_SHAFT_HP_OF_A_SMALL_MOTOR {
            true => Self::SMALL_UNIT_BHP_PER_CFM,
            false => Self::CONSTANT_VOLUME_BHP_PER_CFM,
        }
    }

    pub fn variable_volume(code: Code, flow_m3s: f64) -> Result<Self, Rejected> {
        Self::of_shaft(code, Self::VARIABLE_VOLUME_BHP_PER_CFM, flow_m3s)
    }

    /// With the code's motor of the size that this needs.
    pub fn of_shaft(code: Code, bhp_per_cfm: f64, flow_m3s: f64) -> Result<Self, Rejected> {
        let shaft_w_per_m3s = bhp_per_cfm * HORSEPOWER / CFM;
        let motor = code.motor(shaft_w_per_m3s * flow_m3s)?.value;
        Ok(Self::new(shaft_w_per_m3s / motor, motor))
    }

    pub fn w_per_cfm(self) -> f64 {
        self.w_per_m3s * CFM
    }

    /// The total efficiency, and the pressure rise in Pa.
    fn split(self) -> (f64, f64) {
        let efficiency = rounded(IMPELLER_EFFICIENCY * self.motor_efficiency, 4);
        (efficiency, rounded(self.w_per_m3s * efficiency, 1))
    }

    /// Gives it to a fan of any type but an exhaust fan.
    pub fn apply(self, b: &mut Builder, fan: ObjectId) -> Result<(), Rejected> {
        let (efficiency, pressure) = self.split();
        let motor = self.motor_efficiency;
        b.set(fan, fields! { fan_total_efficiency: efficiency, motor_efficiency: motor })?;
        if !b.object(fan).is("OS:Fan:SystemModel") {
            return b.set(fan, fields! { pressure_rise: pressure });
        }
        b.set(
            fan,
            fields! {
                design_pressure_rise: pressure,
                design_electric_power_consumption: "Autosize",
                design_power_sizing_method: "TotalEfficiencyAndPressure",
            },
        )
    }
}

fn fan(b: &mut Builder, kind: &str, name: &str, power: FanPower, own: Fields) -> Made {
    let (efficiency, pressure) = power.split();
    let all: Fields = fields! {
        fan_total_efficiency: efficiency,
        pressure_rise: pressure,
        motor_efficiency: power.motor_efficiency,
    };
    b.make(kind, name, &[all, own].concat())
}

pub fn constant_fan(b: &mut Builder, name: &str, power: FanPower) -> Made {
    fan(b, "Fan:ConstantVolume", name, power, &[])
}

/// For a unit that cycles its fan.
pub fn on_off_fan(b: &mut Builder, name: &str, power: FanPower) -> Made {
    // The SDK needs both, though they matter only in a unit with several speeds.
    let cube = b.curve("Exponent", "Fan Power by Speed", &[0.0, 1.0, 3.0, 0.0, 1.5, 0.01, 1.5])?;
    let level = b.curve("Cubic", "Fan Efficiency by Speed", &[1.0, 0.0, 0.0, 0.0, 0.0, 1.5])?;
    let curves = fields! {
        fan_power_ratio_function_of_speed_ratio_curve_name: cube,
        fan_efficiency_ratio_function_of_speed_ratio_curve_name: level,
    };
    fan(b, "Fan:OnOff", name, power, curves)
}

/// With a variable-speed drive, by Table G3.1.3.15.
pub fn variable_fan(b: &mut Builder, name: &str, power: FanPower) -> Made {
    let part_load = fields! {
        fan_power_minimum_flow_rate_input_method: "Fraction",
        fan_power_minimum_flow_fraction: 0.1,
        fan_power_coefficient_1: 0.0013,
        fan_power_coefficient_2: 0.147,
        fan_power_coefficient_3: 0.9506,
        fan_power_coefficient_4: -0.0998,
        fan_power_coefficient_5: 0.0,
    };
    fan(b, "Fan:VariableVolume", name, power, part_load)
}

/// For a unitary system. It has one speed until it is given more.
pub fn staged_fan(b: &mut Builder, name: &str, power: FanPower) -> Made {
    let (efficiency, pressure) = power.split();
    b.make(
        "Fan:SystemModel",
        name,
        fields! {
            speed_control_method: "Discrete",
            electric_power_minimum_flow_rate_fraction: 0.2,
            design_pressure_rise: pressure,
            motor_efficiency: power.motor_efficiency,
            motor_in_air_stream_fraction: 1.0,
            design_power_sizing_method: "TotalEfficiencyAndPressure",
            // Unused with that method, but the SDK needs them.
            electric_power_per_unit_flow_rate: 840.0,
            electric_power_per_unit_flow_rate_per_unit_pressure: 1.66667,
            fan_total_efficiency: efficiency,
            motor_loss_radiative_fraction: 0.0,
        },
    )
}

/// It runs in its `hours`, whatever the zone's system does. `transferred` is the share of its air
/// that comes from other zones, and so not from that system.
pub fn exhaust_fan(
    b: &mut Builder,
    name: &str,
    flow_m3s: f64,
    transferred: f64,
    hours: ObjectId,
) -> Made {
    // Upwards, so that it never draws more from the zone's system than that makes up.
    let share = (transferred * 1000.0).ceil() / 1000.0;
    let balanced = b.constant(&format!("Transfer Air {share}"), Unit::Fraction, share)?;
    b.make(
        "Fan:ZoneExhaust",
        name,
        fields! {
            availability_schedule_name: hours,
            // Those of the prototypes.
            fan_total_efficiency: 0.385,
            pressure_rise: 125.0,
            maximum_flow_rate: rounded(flow_m3s, 5),
            end_use_subcategory: "Exhaust",
            system_availability_manager_coupling_mode: "Decoupled",
            balanced_exhaust_fraction_schedule_name: balanced,
        },
    )
}
