//! What a type of equipment does.

use bem_building::patterns::{Patterns, bare_type};
use bem_document::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Fan,
    HeatingCoil,
    CoolingCoil,
    /// An air loop's, or the mixer inside an IDF's zone unit.
    OutdoorAirSystem,
    HeatRecovery,
    Humidifier,
    Dehumidifier,
    EvaporativeCooler,
    Unitary,
    Terminal,
    ZoneUnit,
    Pump,
    /// A duct too.
    Pipe,
    Boiler,
    Chiller,
    HeatRejection,
    HeatPump,
    District,
    HeatExchanger,
    WaterHeater,
    Storage,
    WaterUse,
    Other,
}

/// The first that fits decides.
const ROLES: [(Role, &str, &str); 22] = [
    (Role::Pipe, "pipe", "Pipe:* Duct"),
    (Role::Fan, "fan", "Fan:*"),
    (Role::HeatingCoil, "heating_coil", "Coil:Heating:* Coil:WaterHeating:* CoilSystem:Heating:*"),
    (Role::CoolingCoil, "cooling_coil", "Coil:Cooling:* CoilSystem:Cooling:*"),
    (Role::Terminal, "terminal", "AirTerminal:*"),
    (Role::ZoneUnit, "zone_unit", "ZoneHVAC:*"),
    (Role::OutdoorAirSystem, "outdoor_air_system", "AirLoopHVAC:OutdoorAirSystem OutdoorAir:Mixer"),
    (Role::Unitary, "unitary", "AirLoopHVAC:Unitary* CoilSystem:IntegratedHeatPump:*"),
    (Role::HeatRecovery, "heat_recovery", "HeatExchanger:AirToAir:* HeatExchanger:Desiccant:*"),
    (Role::Humidifier, "humidifier", "Humidifier:*"),
    (Role::Dehumidifier, "dehumidifier", "Dehumidifier:*"),
    (Role::EvaporativeCooler, "evaporative_cooler", "EvaporativeCooler:*"),
    (Role::Pump, "pump", "Pump:* HeaderedPumps:*"),
    (Role::Boiler, "boiler", "Boiler:*"),
    (Role::Chiller, "chiller", "Chiller*"),
    (Role::HeatRejection, "heat_rejection", "CoolingTower:* *FluidCooler:*"),
    (Role::HeatPump, "heat_pump", "HeatPump:* CentralHeatPumpSystem AirConditioner:Variable*"),
    (Role::District, "district", "District*"),
    (Role::HeatExchanger, "heat_exchanger", "HeatExchanger:* GroundHeatExchanger:*"),
    (Role::WaterHeater, "water_heater", "WaterHeater:*"),
    (Role::Storage, "storage", "ThermalStorage:*"),
    (Role::WaterUse, "water_use", "WaterUse:*"),
];

impl Role {
    pub fn of(object: Object) -> Self {
        let type_name = bare_type(object);
        let found = ROLES.iter().find(|(.., types)| Patterns(types).matches(type_name));
        found.map_or(Self::Other, |(role, ..)| *role)
    }

    /// Such as `heating_coil`.
    pub fn name(self) -> &'static str {
        ROLES.iter().find(|(role, ..)| *role == self).map_or("other", |(_, name, _)| name)
    }
}
