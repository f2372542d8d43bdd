//! The properties of setpoint managers, economizers and sizing. The ranges of temperatures are narrow
//! enough to refuse most that are given in Fahrenheit.

use super::Table;
use super::property::{FLOW, FRACTION, Kind, Property, celsius, from, plain, positive, property};

/// A scheduled manager's one temperature, which no field holds.
pub const SETPOINT: &str = "setpoint_c";
pub const SETPOINT_MANAGER: &str = "setpoint_manager";
pub const ECONOMIZER_TYPE: &str = "economizer_control_type";

pub const TABLES: &[Table] = &[
    ("SetpointManager:*", SETPOINT_MANAGER, MANAGER),
    ("Controller:OutdoorAir", "controller", ECONOMIZER),
    ("Sizing:Plant", "sizing", PLANT_SIZING),
    ("Sizing:System", "sizing", SYSTEM_SIZING),
    ("Sizing:Zone", "sizing", ZONE_SIZING),
];

/// The schemas' own defaults reach from -99 to 200.
const LIMIT: Kind = celsius(-100.0, 200.0);
const OUTDOORS: Kind = celsius(-60.0, 50.0);
const COLD_AIR: Kind = celsius(-10.0, 35.0);
const WARM_AIR: Kind = celsius(0.0, 80.0);
const HUMIDITY: Kind = positive(0.05, "kg/kg");
const FACTOR: Kind = positive(10.0, "");

const MANAGER: &[Property] = &[
    plain("control_variable", Kind::Choice),
    property(SETPOINT, "", LIMIT),
    property("schedule", "schedule_name", Kind::Schedule),
    property("high_setpoint_schedule", "high_setpoint_schedule_name", Kind::Schedule),
    property("low_setpoint_schedule", "low_setpoint_schedule_name", Kind::Schedule),
    property("minimum_supply_air_temperature_c", "minimum_supply_air_temperature", LIMIT),
    property("maximum_supply_air_temperature_c", "maximum_supply_air_temperature", LIMIT),
    property(
        "minimum_setpoint_temperature",
        "minimum_setpoint_temperature minimum_limit_setpoint_temperature",
        LIMIT,
    ),
    property(
        "maximum_setpoint_temperature",
        "maximum_setpoint_temperature maximum_limit_setpoint_temperature",
        LIMIT,
    ),
    plain("minimum_setpoint_humidity_ratio", from(0.0, 1.0, "kg/kg")),
    plain("maximum_setpoint_humidity_ratio", from(0.0, 1.0, "kg/kg")),
    plain("strategy", Kind::Choice),
    plain("reference_temperature_type", Kind::Choice),
    plain("offset_temperature_difference", celsius(-50.0, 50.0)),
    plain("setpoint_at_outdoor_low_temperature", LIMIT),
    plain("outdoor_low_temperature", OUTDOORS),
    plain("setpoint_at_outdoor_high_temperature", LIMIT),
    plain("outdoor_high_temperature", OUTDOORS),
    plain("setpoint_at_low_reference_temperature", LIMIT),
    plain("low_reference_temperature", LIMIT),
    plain("setpoint_at_high_reference_temperature", LIMIT),
    plain("high_reference_temperature", LIMIT),
];

const ECONOMIZER: &[Property] = &[
    plain(ECONOMIZER_TYPE, Kind::Choice),
    property("max_limit_drybulb_temp_c", "economizer_maximum_limit_dry_bulb_temperature", OUTDOORS)
        .or_blank(),
    property(
        "min_limit_drybulb_temp_c",
        "economizer_minimum_limit_dry_bulb_temperature",
        celsius(-100.0, 30.0),
    )
    .or_blank(),
    property(
        "max_limit_enthalpy_j_per_kg",
        "economizer_maximum_limit_enthalpy",
        from(1e3, 2e5, "J/kg"),
    )
    .or_blank(),
    property(
        "max_limit_dewpoint_temp_c",
        "economizer_maximum_limit_dewpoint_temperature",
        OUTDOORS,
    )
    .or_blank(),
    plain("lockout_type", Kind::Choice),
];

const PLANT_SIZING: &[Property] = &[
    plain("loop_type", Kind::Choice),
    property(
        "design_loop_exit_temperature_c",
        "design_loop_exit_temperature",
        celsius(-40.0, 200.0),
    ),
    property(
        "loop_design_temperature_difference_c",
        "loop_design_temperature_difference",
        positive(100.0, "K"),
    ),
    plain("sizing_option", Kind::Choice),
];

const COOLING_FLOW_METHOD: &str =
    "cooling_design_air_flow_method cooling_supply_air_flow_rate_method";
const HEATING_FLOW_METHOD: &str =
    "heating_design_air_flow_method heating_supply_air_flow_rate_method";
const COOLING_FLOW: Property = property(
    "cooling_design_air_flow_rate_m3s",
    "cooling_design_air_flow_rate cooling_supply_air_flow_rate",
    FLOW,
);
const HEATING_FLOW: Property = property(
    "heating_design_air_flow_rate_m3s",
    "heating_design_air_flow_rate heating_supply_air_flow_rate",
    FLOW,
);
const PER_AREA: Kind = from(0.0, 1.0, "m3/s-m2");
const PER_WATT: Kind = from(0.0, 0.001, "m3/s-W");

const SYSTEM_SIZING: &[Property] = &[
    plain("type_of_load_to_size_on", Kind::Choice),
    plain("central_cooling_design_supply_air_temperature", COLD_AIR),
    plain("central_heating_design_supply_air_temperature", WARM_AIR),
    plain("central_cooling_design_supply_air_humidity_ratio", HUMIDITY),
    plain("central_heating_design_supply_air_humidity_ratio", HUMIDITY),
    property("all_outdoor_air_in_cooling", "100_outdoor_air_in_cooling", Kind::YesOrNo),
    property("all_outdoor_air_in_heating", "100_outdoor_air_in_heating", Kind::YesOrNo),
    plain("preheat_design_temperature", celsius(-30.0, 40.0)),
    plain("precool_design_temperature", COLD_AIR),
    property("sizing_option", "sizing_option type_of_zone_sum_to_use", Kind::Choice),
    property("cooling_design_air_flow_method", COOLING_FLOW_METHOD, Kind::Choice),
    property("heating_design_air_flow_method", HEATING_FLOW_METHOD, Kind::Choice),
    COOLING_FLOW.under(COOLING_FLOW_METHOD, "Flow/System"),
    HEATING_FLOW.under(HEATING_FLOW_METHOD, "Flow/System"),
    plain("cooling_supply_air_flow_rate_per_floor_area", PER_AREA)
        .under(COOLING_FLOW_METHOD, "FlowPerFloorArea"),
    plain("heating_supply_air_flow_rate_per_floor_area", PER_AREA)
        .under(HEATING_FLOW_METHOD, "FlowPerFloorArea"),
    plain("cooling_fraction_of_autosized_cooling_supply_air_flow_rate", FACTOR)
        .under(COOLING_FLOW_METHOD, "FractionOfAutosizedCoolingAirflow"),
    plain("heating_fraction_of_autosized_heating_supply_air_flow_rate", FACTOR)
        .under(HEATING_FLOW_METHOD, "FractionOfAutosizedHeatingAirflow"),
    plain("heating_fraction_of_autosized_cooling_supply_air_flow_rate", FACTOR)
        .under(HEATING_FLOW_METHOD, "FractionOfAutosizedCoolingAirflow"),
    plain("cooling_supply_air_flow_rate_per_unit_cooling_capacity", PER_WATT)
        .under(COOLING_FLOW_METHOD, "FlowPerCoolingCapacity"),
    plain("heating_supply_air_flow_rate_per_unit_heating_capacity", PER_WATT)
        .under(HEATING_FLOW_METHOD, "FlowPerHeatingCapacity"),
    property("design_outdoor_air_flow_rate_m3s", "design_outdoor_air_flow_rate", FLOW),
    plain("central_heating_maximum_system_air_flow_ratio", FRACTION),
    plain("system_outdoor_air_method", Kind::Choice),
];

const COOLING_INPUT: &str = "zone_cooling_design_supply_air_temperature_input_method";
const HEATING_INPUT: &str = "zone_heating_design_supply_air_temperature_input_method";
const HAS_DOAS: &str = "account_for_dedicated_outdoor_air_system";
const DIFFERENCE: Kind = positive(50.0, "K");

const ZONE_SIZING: &[Property] = &[
    plain("zone_cooling_design_supply_air_temperature", COLD_AIR)
        .under(COOLING_INPUT, "SupplyAirTemperature"),
    plain("zone_heating_design_supply_air_temperature", WARM_AIR)
        .under(HEATING_INPUT, "SupplyAirTemperature"),
    plain("zone_cooling_sizing_factor", FACTOR).or_blank(),
    plain("zone_heating_sizing_factor", FACTOR).or_blank(),
    property("zone_cooling_design_supply_air_temp_input_method", COOLING_INPUT, Kind::Choice),
    property("zone_heating_design_supply_air_temp_input_method", HEATING_INPUT, Kind::Choice),
    plain("zone_cooling_design_supply_air_temperature_difference", DIFFERENCE)
        .under(COOLING_INPUT, "TemperatureDifference"),
    plain("zone_heating_design_supply_air_temperature_difference", DIFFERENCE)
        .under(HEATING_INPUT, "TemperatureDifference"),
    plain("cooling_design_air_flow_method", Kind::Choice),
    plain("heating_design_air_flow_method", Kind::Choice),
    COOLING_FLOW.under(COOLING_FLOW_METHOD, "Flow/Zone"),
    HEATING_FLOW.under(HEATING_FLOW_METHOD, "Flow/Zone"),
    plain("cooling_minimum_air_flow_fraction", FRACTION),
    plain(HAS_DOAS, Kind::YesOrNo),
    plain("dedicated_outdoor_air_system_control_strategy", Kind::Choice).under(HAS_DOAS, "Yes"),
    property(
        "dedicated_outdoor_air_low_setpoint_temp",
        "dedicated_outdoor_air_low_setpoint_temperature_for_design",
        celsius(0.0, 45.0),
    )
    .under(HAS_DOAS, "Yes"),
    property(
        "dedicated_outdoor_air_high_setpoint_temp",
        "dedicated_outdoor_air_high_setpoint_temperature_for_design",
        celsius(0.0, 45.0),
    )
    .under(HAS_DOAS, "Yes"),
];
