//! The properties of equipment. A type has those rows of its table for which it has a field.

use super::Table;
use super::property::{AUTOSIZE, FLOW, FRACTION, Kind, Method, Property};
use super::property::{celsius, from, plain, positive, property};
use super::speeds::BY_SPEED;

const EFFICIENCY: Kind = positive(1.0, "");
/// Well above any machine's at its rating conditions, and below an EER or a percentage that is given
/// by mistake.
const COP: Kind = positive(12.0, "");
const WATTS: Kind = from(0.0, f64::INFINITY, "W");
const CONDUCTANCE: Kind = positive(f64::INFINITY, "W/K");
const FAN_PRESSURE: Kind = from(0.0, 10_000.0, "Pa");

pub const FAN_EFFICIENCY: &str = "fan_total_efficiency fan_efficiency";
pub const PRESSURE: &str = "pressure_rise design_pressure_rise rated_pump_head design_pump_head";
pub const RATED_FLOW: &str = "rated_flow_rate total_rated_flow_rate design_flow_rate \
     design_maximum_flow_rate total_design_flow_rate maximum_flow_rate design_maximum_air_flow_rate";
pub const RATED_POWER: &str =
    "rated_power_consumption design_power_consumption design_electric_power_consumption";
pub const POWER_METHOD: &str = "design_power_sizing_method";
const UA: &str = "u_factor_times_area_value";
const BY_UA: &str = "UFactorTimesAreaAndDesignWaterFlowRate";
const COOLING_CAPACITY: &str = "rated_total_cooling_capacity gross_rated_total_cooling_capacity";

pub const TABLES: &[Table] = &[
    ("Coil:Heating:Electric Coil:Heating:Gas Coil:Heating:Fuel", "coil", FIRED_COIL),
    ("Coil:Heating:Water", "coil", HOT_WATER_COIL),
    ("Coil:Cooling:Water", "coil", CHILLED_WATER_COIL),
    ("Coil:Cooling:DX:TwoSpeed", "coil", TWO_SPEED_COIL),
    (
        "Coil:*:DX:SingleSpeed Coil:*:DX:VariableRefrigerantFlow Coil:*:WaterToAirHeatPump:EquationFit",
        "coil",
        DX_COIL,
    ),
    (
        "Coil:*:DX:MultiSpeed Coil:*:DX:VariableSpeed Coil:*:VariableSpeedEquationFit",
        "coil",
        COIL_OF_MANY_SPEEDS,
    ),
    ("Coil:Heating:Water:Baseboard*", "coil", WATER_BASEBOARD),
    ("Coil:*:LowTemperatureRadiant:VariableFlow", "coil", RADIANT),
    ("Fan:ConstantVolume Fan:OnOff Fan:ZoneExhaust", "fan", CONSTANT_FAN),
    ("Fan:VariableVolume Fan:SystemModel", "fan", VARIABLE_FAN),
    ("Pump:ConstantSpeed Pump:VariableSpeed HeaderedPumps:*", "pump", PUMP),
    ("Chiller:Electric:EIR Chiller:Electric:ReformulatedEIR Chiller:Electric", "plant", CHILLER),
    ("Boiler:*", "plant", BOILER),
    ("CoolingTower:SingleSpeed CoolingTower:VariableSpeed", "plant", TOWER),
    ("CoolingTower:TwoSpeed", "plant", TWO_SPEED_TOWER),
    ("HeatPump:PlantLoop:EIR:* HeatPump:WaterToWater:EquationFit:*", "plant", PLANT_HEAT_PUMP),
    ("District*", "plant", &[property("nominal_capacity_w", "nominal_capacity", WATTS)]),
    ("WaterHeater:Mixed", "plant", WATER_HEATER),
    ("HeatExchanger:FluidToFluid", "plant", FLUID_EXCHANGER),
    ("HeatExchanger:AirToAir:SensibleAndLatent", "heat_recovery", AIR_EXCHANGER),
    ("AirConditioner:VariableRefrigerantFlow", "vrf", VRF),
    ("AirTerminal:*", "terminal", TERMINAL),
    ("ZoneHVAC:Baseboard:*Electric", "zone_equipment", ELECTRIC_BASEBOARD),
    ("ZoneHVAC:Baseboard:Convective:Water", "zone_equipment", WATER_BASEBOARD),
    (
        "ZoneHVAC:PackagedTerminal* ZoneHVAC:TerminalUnit:* ZoneHVAC:WaterToAirHeatPump \
         ZoneHVAC:FourPipeFanCoil ZoneHVAC:UnitHeater ZoneHVAC:UnitVentilator",
        "zone_equipment",
        ZONE_UNIT,
    ),
];

const FIRED_COIL: &[Property] = &[
    plain("efficiency", EFFICIENCY),
    property("gas_burner_efficiency", "gas_burner_efficiency burner_efficiency", EFFICIENCY),
    property("nominal_capacity_w", "nominal_capacity", WATTS),
];

const HOT_WATER_COIL: &[Property] = &[
    property("rated_capacity_w", "rated_capacity", WATTS)
        .under("performance_input_method", "NominalCapacity")
        .freeing(&[UA, "maximum_water_flow_rate"]),
    property("max_water_flow_rate_m3s", "maximum_water_flow_rate", FLOW),
    property("ua_w_per_k", UA, CONDUCTANCE).under("performance_input_method", BY_UA),
    plain("performance_input_method", Kind::Choice),
];

const CHILLED_WATER_COIL: &[Property] = &[
    property("design_water_flow_rate_m3s", "design_water_flow_rate", FLOW),
    property("design_air_flow_rate_m3s", "design_air_flow_rate", FLOW),
];

const DX_COIL: &[Property] = &[
    property(
        "rated_cop",
        "rated_cop gross_rated_cooling_cop gross_rated_heating_cop \
         rated_cooling_coefficient_of_performance rated_heating_coefficient_of_performance",
        COP,
    ),
    property(
        "rated_capacity_w",
        "rated_total_cooling_capacity gross_rated_total_cooling_capacity \
         rated_total_heating_capacity rated_heating_capacity gross_rated_heating_capacity",
        WATTS,
    ),
    property("rated_shr", "rated_sensible_heat_ratio gross_rated_sensible_heat_ratio", EFFICIENCY),
    property("rated_air_flow_rate_m3s", "rated_air_flow_rate", FLOW),
];

const TWO_SPEED_COIL: &[Property] = &[
    property("high_speed_cop", "rated_high_speed_cop high_speed_gross_rated_cooling_cop", COP),
    property("low_speed_cop", "rated_low_speed_cop low_speed_gross_rated_cooling_cop", COP),
    property(
        "high_speed_capacity_w",
        "rated_high_speed_total_cooling_capacity high_speed_gross_rated_total_cooling_capacity",
        WATTS,
    ),
    property(
        "low_speed_capacity_w",
        "rated_low_speed_total_cooling_capacity low_speed_gross_rated_total_cooling_capacity",
        WATTS,
    ),
];

/// Only a variable-speed coil has one size for all its speeds.
const COIL_OF_MANY_SPEEDS: &[Property] = &[
    property("rated_cop", BY_SPEED, COP).noting(
        "rated_cop is that of the nominal or highest speed. The others moved in proportion.",
    ),
    property(
        "rated_capacity_w",
        "gross_rated_total_cooling_capacity_at_selected_nominal_speed_level \
         rated_heating_capacity_at_selected_nominal_speed_level",
        WATTS,
    ),
    property(
        "rated_air_flow_rate_m3s",
        "rated_air_flow_rate_at_selected_nominal_speed_level",
        FLOW,
    ),
];

const BASEBOARD_CAPACITY: Property =
    property("nominal_capacity_w", "nominal_capacity heating_design_capacity", WATTS)
        .under("heating_design_capacity_method", "HeatingDesignCapacity");

const ELECTRIC_BASEBOARD: &[Property] = &[BASEBOARD_CAPACITY, plain("efficiency", EFFICIENCY)];

/// The engine uses the capacity only to size the other two.
const WATER_BASEBOARD: &[Property] = &[
    BASEBOARD_CAPACITY.freeing(&[UA, "maximum_water_flow_rate"]),
    property("max_water_flow_rate_m3s", "maximum_water_flow_rate", FLOW),
    property("ua_w_per_k", UA, CONDUCTANCE),
];

const RADIANT: &[Property] =
    &[property("max_water_flow_rate_m3s", "maximum_hot_water_flow maximum_cold_water_flow", FLOW)];

const CONSTANT_FAN: &[Property] = &[
    property("pressure_rise_pa", PRESSURE, FAN_PRESSURE),
    property("fan_efficiency", FAN_EFFICIENCY, EFFICIENCY),
    plain("motor_efficiency", EFFICIENCY),
    property("max_flow_rate_m3s", RATED_FLOW, FLOW),
];

const VARIABLE_FAN: &[Property] = &[
    property("pressure_rise_pa", PRESSURE, FAN_PRESSURE),
    property("fan_total_efficiency", FAN_EFFICIENCY, EFFICIENCY)
        .under(POWER_METHOD, "TotalEfficiencyAndPressure")
        .freeing(&[RATED_POWER]),
    plain("motor_efficiency", EFFICIENCY),
    property("max_flow_rate_m3s", RATED_FLOW, FLOW),
    property(
        "min_flow_fraction",
        "fan_power_minimum_flow_fraction electric_power_minimum_flow_rate_fraction",
        FRACTION,
    )
    .under("fan_power_minimum_flow_rate_input_method", "Fraction"),
    property("rated_power_w", RATED_POWER, WATTS),
    property(
        "power_per_flow_w_per_m3s",
        "electric_power_per_unit_flow_rate",
        from(0.0, 2e4, "W/(m3/s)"),
    )
    .under(POWER_METHOD, "PowerPerFlow")
    .freeing(&[RATED_POWER]),
    plain(POWER_METHOD, Kind::Choice),
];

const PUMP: &[Property] = &[
    property("rated_flow_rate_m3s", RATED_FLOW, FLOW),
    property("rated_pump_head_pa", PRESSURE, from(0.0, 5e6, "Pa")),
    plain("motor_efficiency", EFFICIENCY),
    property("rated_power_w", RATED_POWER, WATTS),
    property(
        "power_per_flow_w_per_m3s",
        "design_electric_power_per_unit_flow_rate",
        positive(1e7, "W/(m3/s)"),
    )
    .under(POWER_METHOD, "PowerPerFlow")
    .freeing(&[RATED_POWER]),
    plain(POWER_METHOD, Kind::Choice),
];

const CHILLER: &[Property] = &[
    property("reference_cop", "reference_cop nominal_cop", COP),
    property("reference_capacity_w", "reference_capacity nominal_capacity", WATTS),
    property(
        "leaving_chw_temp_c",
        "reference_leaving_chilled_water_temperature",
        celsius(-20.0, 30.0),
    )
    .noting(
        "leaving_chw_temp_c is the temperature at which the chiller is rated. The loop's \
             setpoint manager decides what it supplies.",
    ),
];

const BOILER: &[Property] = &[
    property(
        "nominal_thermal_efficiency",
        "nominal_thermal_efficiency theoretical_efficiency",
        EFFICIENCY,
    ),
    property("nominal_capacity_w", "nominal_capacity", WATTS),
    plain("fuel_type", Kind::Choice),
];

/// A tower that was given by its capacity must now state the rest, and leave that blank.
const TOWER_BY_UA: Option<Method> = Some(Method {
    fields: "performance_input_method",
    choice: BY_UA,
    along: &[
        (
            "u_factor_times_area_value_at_design_air_flow_rate design_u_factor_times_area_value",
            AUTOSIZE,
        ),
        (
            "u_factor_times_area_value_at_free_convection_air_flow_rate \
             free_convection_regime_u_factor_times_area_value",
            AUTOSIZE,
        ),
        ("nominal_capacity", ""),
        ("free_convection_capacity free_convection_nominal_capacity", ""),
    ],
});

const TOWER: &[Property] = &[
    Property {
        method: TOWER_BY_UA,
        ..property("design_water_flow_rate_m3s", "design_water_flow_rate", FLOW)
    },
    property("design_air_flow_rate_m3s", "design_air_flow_rate", FLOW),
    property("fan_power_w", "fan_power_at_design_air_flow_rate design_fan_power", WATTS),
    property("design_approach_k", "design_approach_temperature", positive(30.0, "K")),
    property("design_range_k", "design_range_temperature", positive(30.0, "K")),
    property("design_wet_bulb_c", "design_inlet_air_wet_bulb_temperature", celsius(0.0, 35.0)),
];

const TWO_SPEED_TOWER: &[Property] = &[
    property("design_air_flow_rate_m3s", "high_fan_speed_air_flow_rate", FLOW),
    property("fan_power_w", "high_fan_speed_fan_power", WATTS),
];

const PLANT_HEAT_PUMP: &[Property] = &[
    property("reference_cop", "reference_coefficient_of_performance", COP)
        .freeing(&["reference_heating_power_consumption rated_heating_power_consumption \
         reference_cooling_power_consumption rated_cooling_power_consumption"]),
    property(
        "reference_capacity_w",
        "reference_capacity reference_heating_capacity reference_cooling_capacity",
        WATTS,
    ),
];

const WATER_HEATER: &[Property] = &[
    property("thermal_efficiency", "heater_thermal_efficiency", EFFICIENCY),
    property("capacity_w", "heater_maximum_capacity", WATTS),
    property("tank_volume_m3", "tank_volume", from(0.0, f64::INFINITY, "m3")),
    property("fuel_type", "heater_fuel_type", Kind::Choice),
];

const FLUID_EXCHANGER: &[Property] = &[
    property("supply_side_flow_rate_m3s", "loop_supply_side_design_flow_rate", FLOW),
    property("demand_side_flow_rate_m3s", "loop_demand_side_design_flow_rate", FLOW),
    property("ua_w_per_k", "heat_exchanger_u_factor_times_area_value", CONDUCTANCE),
];

const AIR_EXCHANGER: &[Property] = &[
    property(
        "sensible_effectiveness_heating",
        "sensible_effectiveness_at_100_heating_air_flow",
        FRACTION,
    ),
    property(
        "latent_effectiveness_heating",
        "latent_effectiveness_at_100_heating_air_flow",
        FRACTION,
    ),
    property(
        "sensible_effectiveness_cooling",
        "sensible_effectiveness_at_100_cooling_air_flow",
        FRACTION,
    ),
    property(
        "latent_effectiveness_cooling",
        "latent_effectiveness_at_100_cooling_air_flow",
        FRACTION,
    ),
    property("nominal_air_flow_rate_m3s", "nominal_supply_air_flow_rate", FLOW),
    property("nominal_power_w", "nominal_electric_power", WATTS),
    plain("economizer_lockout", Kind::YesOrNo),
];

const VRF: &[Property] = &[
    property("cooling_cop", "gross_rated_cooling_cop", COP),
    property("heating_cop", "rated_heating_cop gross_rated_heating_cop", COP),
    property("cooling_capacity_w", COOLING_CAPACITY, WATTS),
    property("heating_capacity_w", "gross_rated_heating_capacity", WATTS),
    property("heat_recovery", "heat_pump_waste_heat_recovery", Kind::YesOrNo),
];

const MINIMUM_FLOW_METHOD: &str = "zone_minimum_air_flow_input_method";

const TERMINAL: &[Property] = &[
    property(
        "max_air_flow_rate_m3s",
        "maximum_primary_air_flow_rate maximum_air_flow_rate design_primary_air_volume_flow_rate \
         supply_air_volumetric_flow_rate",
        FLOW,
    ),
    property(
        "min_air_flow_fraction",
        "constant_minimum_air_flow_fraction minimum_primary_air_flow_fraction \
         zone_minimum_air_flow_fraction",
        FRACTION,
    )
    .under(MINIMUM_FLOW_METHOD, "Constant"),
    property("min_air_flow_rate_m3s", "fixed_minimum_air_flow_rate", FLOW)
        .under(MINIMUM_FLOW_METHOD, "FixedFlowRate"),
    property("min_air_flow_method", MINIMUM_FLOW_METHOD, Kind::Choice),
    plain("damper_heating_action", Kind::Choice),
    property("max_reheat_air_temp_c", "maximum_reheat_air_temperature", celsius(10.0, 70.0)),
];

const ZONE_UNIT: &[Property] = &[
    property("max_air_flow_rate_m3s", "maximum_supply_air_flow_rate", FLOW),
    property("max_outdoor_air_flow_rate_m3s", "maximum_outdoor_air_flow_rate", FLOW),
    property(
        "cooling_air_flow_rate_m3s",
        "supply_air_flow_rate_during_cooling_operation cooling_supply_air_flow_rate",
        FLOW,
    ),
    property(
        "heating_air_flow_rate_m3s",
        "supply_air_flow_rate_during_heating_operation heating_supply_air_flow_rate",
        FLOW,
    ),
    property(
        "cooling_outdoor_air_flow_rate_m3s",
        "outdoor_air_flow_rate_during_cooling_operation cooling_outdoor_air_flow_rate",
        FLOW,
    ),
    property(
        "heating_outdoor_air_flow_rate_m3s",
        "outdoor_air_flow_rate_during_heating_operation heating_outdoor_air_flow_rate",
        FLOW,
    ),
    property(
        "no_load_outdoor_air_flow_rate_m3s",
        "outdoor_air_flow_rate_when_no_cooling_or_heating_is_needed no_load_outdoor_air_flow_rate",
        FLOW,
    ),
];
