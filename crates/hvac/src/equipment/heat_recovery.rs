//! Exhaust air energy recovery.

use bem_document::rounded;

use super::{FanPower, Made, on_off_fan};
use crate::fields;
use crate::topology::{Builder, OutdoorAir, node_at};

/// A wheel, or a plate if it passes no moisture. It is bypassed while the economizer runs.
pub fn energy_recovery(b: &mut Builder, name: &str, sensible: f64, latent: f64) -> Made {
    b.make(
        "HeatExchanger:AirToAir:SensibleAndLatent",
        name,
        fields! {
            sensible_effectiveness_at_100_heating_air_flow: sensible,
            latent_effectiveness_at_100_heating_air_flow: latent,
            sensible_effectiveness_at_100_cooling_air_flow: sensible,
            latent_effectiveness_at_100_cooling_air_flow: latent,
            nominal_electric_power: 0.0,
            supply_air_outlet_temperature_control: false,
            heat_exchanger_type: if latent > 0.0 { "Rotary" } else { "Plate" },
            frost_control_type: "ExhaustOnly",
            threshold_temperature: if latent > 0.0 { -23.3 } else { -5.0 },
            initial_defrost_time_fraction: 0.083,
            rate_of_defrost_time_fraction_increase: 0.012,
            economizer_lockout: true,
        },
    )
}

/// Puts one into an outdoor air system. It warms the air no further than the mixed air should be,
/// so that no coil has to undo its work.
pub fn recover_energy(
    b: &mut Builder,
    system: &OutdoorAir,
    name: &str,
    sensible: f64,
    latent: f64,
) -> Made {
    let id = energy_recovery(b, name, sensible, latent)?;
    let outlet = b.on_outdoor_air(system, id)?;
    b.set(id, fields! { supply_air_outlet_temperature_control: true })?;
    b.set(
        system.controller,
        fields! {
            heat_recovery_bypass_control_type: "BypassWhenOAFlowGreaterThanMinimum",
        },
    )?;
    let [mixed, back] = ["mixed_air_node_name", "return_air_stream_node_name"]
        .map(|it| node_at(b.object(system.id), it));
    b.setpoint_manager(
        "OutdoorAirPretreat",
        &format!("{name} Setpoint Manager"),
        outlet,
        fields! {
            reference_setpoint_node_name: mixed,
            mixed_air_stream_node_name: mixed,
            outdoor_air_stream_node_name: outlet,
            return_air_stream_node_name: back,
        },
    )?;
    Ok(id)
}

/// A dwelling's own ventilator, with two small fans. It always runs.
pub fn recovery_ventilator(
    b: &mut Builder,
    name: &str,
    flow_m3s: f64,
    sensible: f64,
    latent: f64,
) -> Made {
    /// Each of those in the apartment prototypes: 271 Pa at an efficiency of 0.303.
    const FAN: FanPower = FanPower::new(894.0, 0.466);
    let fields = fields! {
        heat_exchanger_name: energy_recovery(b, &format!("{name} Core"), sensible, latent)?,
        supply_air_flow_rate: rounded(flow_m3s, 5),
        exhaust_air_flow_rate: rounded(flow_m3s, 5),
        supply_air_fan_name: on_off_fan(b, &format!("{name} Supply Fan"), FAN)?,
        exhaust_air_fan_name: on_off_fan(b, &format!("{name} Exhaust Fan"), FAN)?,
        ventilation_rate_per_unit_floor_area: 0.0,
        ventilation_rate_per_occupant: 0.0,
    };
    b.make("ZoneHVAC:EnergyRecoveryVentilator", name, fields)
}
