//! Coils. The curves of DX coils are DOE-2's defaults, which the standards data has in SI.

use bem_document::{ObjectId, Rejected, reject, rounded};
use bem_standards::Burner;

use super::{Code, Dx, Heating, Made, Water, standard_curve};
use crate::fields;
use crate::topology::{Builder, PlantLoop};

/// What the rating tests assume a coil's fan takes, in W for each m3/s. Only reports use them.
const RATED_FAN_2017: f64 = 773.3;
const RATED_FAN_2023: f64 = 934.4;
pub(super) const PART_LOAD: &str = "HPACCOOLPLFFPLR";
/// 10 F.
const COLDEST_FOR_HEAT_PUMPS_C: f64 = -12.2;
/// A unit with no economizer must be able to cool in winter.
const COLDEST_FOR_COOLING_C: f64 = -25.0;

/// What heats air.
#[derive(Clone, Copy, Debug)]
pub enum Heater {
    Water(PlantLoop, Water),
    Furnace(Heating),
    Electric,
}

impl Heater {
    /// A water coil is put on its plant.
    pub fn coil(self, b: &mut Builder, code: Code, name: &str, capacity_w: f64) -> Made {
        match self {
            Self::Water(plant, water) => {
                let coil = water_heating_coil(b, name, water)?;
                b.demand_branch(&plant, coil).map(|_| coil)
            }
            Self::Furnace(fuel) => furnace_coil(b, code, name, fuel, capacity_w),
            Self::Electric => electric_coil(b, name),
        }
    }
}

pub fn water_heating_coil(b: &mut Builder, name: &str, water: Water) -> Made {
    b.make(
        "Coil:Heating:Water",
        name,
        fields! {
            rated_inlet_water_temperature: water.supply_c,
            rated_outlet_water_temperature: rounded(water.supply_c - water.delta_k, 2),
        },
    )
}

pub fn water_cooling_coil(b: &mut Builder, name: &str) -> Made {
    b.make("Coil:Cooling:Water", name, &[])
}

pub fn electric_coil(b: &mut Builder, name: &str) -> Made {
    b.make("Coil:Heating:Electric", name, fields! { efficiency: 1.0 })
}

pub fn furnace_coil(
    b: &mut Builder,
    code: Code,
    name: &str,
    fuel: Heating,
    capacity_w: f64,
) -> Made {
    if !fuel.is_burnt() {
        reject!("A furnace burns NaturalGas or Propane, not {}.", fuel.name());
    }
    b.make(
        "Coil:Heating:Gas",
        name,
        fields! {
            gas_burner_efficiency: code.furnace(Burner::Gas, capacity_w)?.value,
            fuel_type: fuel.name(),
            on_cycle_parasitic_electric_load: 0.0,
            off_cycle_parasitic_gas_load: 0.0,
        },
    )
}

/// Capacity and input by temperature, the same by flow, and the loss by cycling.
fn cooling_curves(b: &mut Builder, code: Code, kind: Dx) -> Result<[ObjectId; 5], Rejected> {
    let [capacity, input] = match kind {
        Dx::Ptac | Dx::Pthp => ["CoilClgPTACQRatio_fTwbToadbSI", "CoilClgPTACEIRRatio_fTwbToadbSI"],
        _ => ["CoilClgDXQRatio_fTwbToadbSI", "CoilClgDXEIRRatio_fTwbToadbSI"],
    };
    Ok([
        standard_curve(b, code, capacity)?,
        standard_curve(b, code, input)?,
        standard_curve(b, code, "PSZ-AC_Unitary_PackagecoolFFF")?,
        standard_curve(b, code, "PSZ-AC_Unitary_PackagecoolEIRFFF")?,
        standard_curve(b, code, PART_LOAD)?,
    ])
}

pub fn dx_cooling_coil(b: &mut Builder, code: Code, name: &str, kind: Dx, capacity_w: f64) -> Made {
    let [capacity, input, capacity_by_flow, input_by_flow, cycling] =
        cooling_curves(b, code, kind)?;
    b.make(
        "Coil:Cooling:DX:SingleSpeed",
        name,
        fields! {
            rated_cop: code.dx_cooling(kind, capacity_w)?.value,
            rated_evaporator_fan_power_per_volume_flow_rate_2017: RATED_FAN_2017,
            rated_evaporator_fan_power_per_volume_flow_rate_2023: RATED_FAN_2023,
            total_cooling_capacity_function_of_temperature_curve_name: capacity,
            total_cooling_capacity_function_of_flow_fraction_curve_name: capacity_by_flow,
            energy_input_ratio_function_of_temperature_curve_name: input,
            energy_input_ratio_function_of_flow_fraction_curve_name: input_by_flow,
            part_load_fraction_correlation_curve_name: cycling,
            minimum_outdoor_dry_bulb_temperature_for_compressor_operation: COLDEST_FOR_COOLING_C,
            nominal_time_for_condensate_removal_to_begin: 0.0,
            ratio_of_initial_moisture_evaporation_rate_and_steady_state_latent_capacity: 0.0,
            maximum_cycling_rate: 0.0,
            latent_capacity_time_constant: 0.0,
            condenser_type: "AirCooled",
            evaporative_condenser_effectiveness: 0.9,
            crankcase_heater_capacity: 0.0,
            maximum_outdoor_dry_bulb_temperature_for_crankcase_heater_operation: 10.0,
            basin_heater_capacity: 0.0,
            basin_heater_setpoint_temperature: 2.0,
        },
    )
}

/// For variable air flow.
pub fn two_speed_dx_coil(
    b: &mut Builder,
    code: Code,
    name: &str,
    kind: Dx,
    capacity_w: f64,
) -> Made {
    let [capacity, input, capacity_by_flow, input_by_flow, cycling] =
        cooling_curves(b, code, kind)?;
    let cop = code.dx_cooling(kind, capacity_w)?.value;
    b.make(
        "Coil:Cooling:DX:TwoSpeed",
        name,
        fields! {
            rated_high_speed_cop: cop,
            rated_high_speed_evaporator_fan_power_per_volume_flow_rate_2017: RATED_FAN_2017,
            rated_high_speed_evaporator_fan_power_per_volume_flow_rate_2023: RATED_FAN_2023,
            unit_internal_static_air_pressure: 773.3,
            total_cooling_capacity_function_of_temperature_curve_name: capacity,
            total_cooling_capacity_function_of_flow_fraction_curve_name: capacity_by_flow,
            energy_input_ratio_function_of_temperature_curve_name: input,
            energy_input_ratio_function_of_flow_fraction_curve_name: input_by_flow,
            part_load_fraction_correlation_curve_name: cycling,
            rated_low_speed_cop: cop,
            rated_low_speed_evaporator_fan_power_per_volume_flow_rate_2017: RATED_FAN_2017,
            rated_low_speed_evaporator_fan_power_per_volume_flow_rate_2023: RATED_FAN_2023,
            low_speed_total_cooling_capacity_function_of_temperature_curve_name: capacity,
            low_speed_energy_input_ratio_function_of_temperature_curve_name: input,
            minimum_outdoor_dry_bulb_temperature_for_compressor_operation: COLDEST_FOR_COOLING_C,
            high_speed_evaporative_condenser_effectiveness: 0.9,
            low_speed_evaporative_condenser_effectiveness: 0.9,
            basin_heater_capacity: 0.0,
            basin_heater_setpoint_temperature: 2.0,
        },
    )
}

/// `capacity_w` is that of the heat pump's cooling coil.
pub fn dx_heating_coil(b: &mut Builder, code: Code, name: &str, kind: Dx, capacity_w: f64) -> Made {
    // The energy to defrost is that at the rating point, whatever the temperatures.
    let level = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -50.0, 50.0, -50.0, 50.0];
    let defrost = b.curve("Biquadratic", "Defrost EIR", &level)?;
    let mut curve = |name| standard_curve(b, code, name);
    let fields = fields! {
        rated_cop: code.dx_heating(kind, capacity_w)?.value,
        rated_supply_fan_power_per_volume_flow_rate_2017: RATED_FAN_2017,
        rated_supply_fan_power_per_volume_flow_rate_2023: RATED_FAN_2023,
        total_heating_capacity_function_of_temperature_curve_name: curve("HPACHeatCapFT")?,
        total_heating_capacity_function_of_flow_fraction_curve_name: curve("HPACHeatCapFFF")?,
        energy_input_ratio_function_of_temperature_curve_name: curve("HPACHeatEIRFT")?,
        energy_input_ratio_function_of_flow_fraction_curve_name: curve("HPACHeatEIRFFF")?,
        part_load_fraction_correlation_curve_name: curve(PART_LOAD)?,
        defrost_energy_input_ratio_function_of_temperature_curve_name: defrost,
        minimum_outdoor_dry_bulb_temperature_for_compressor_operation: COLDEST_FOR_HEAT_PUMPS_C,
        defrost_strategy: "ReverseCycle",
        defrost_control: "OnDemand",
    };
    b.make("Coil:Heating:DX:SingleSpeed", name, fields)
}
