//! Which objects are parts of which. The schemas say only that one points at another: a wall points
//! at the zone that it belongs to, and a terminal at the coil that belongs to it.

use bem_document::{Format, Object};

use crate::patterns::{Patterns, bare_type, repeats};
use crate::wiring;

/// They look on from outside, and own nothing that they name.
pub const OBSERVERS: Patterns = Patterns(
    "Output:* Meter:* EnergyManagementSystem:* ExternalInterface:* PythonPlugin:* ComponentData \
     ComponentCost:* DemandManager* FaultModel:* UtilityCost:*",
);

/// Pairs of types and the fields through which they point at their parents.
const PARENT_FIELDS: [(Patterns, Patterns); 8] = [
    (
        Patterns("*"),
        Patterns(
            "zone_name space_name zone_or_* space_or_* surface_name building_surface_name \
             base_surface_name exterior_surface_name window_name exterior_window_name \
             window_or_door_name shaded_object_name *_surface_group_name schedule_ruleset_name \
             object_name item_name hvac_component",
        ),
    ),
    (Patterns("Sizing:* WaterHeater:Sizing"), Patterns("*loop_name waterheater_name")),
    (Patterns("SetpointManager:*"), Patterns("setpoint_node_or_nodelist_name")),
    (Patterns("Controller:WaterCoil"), Patterns("water_coil_name")),
    (
        Patterns("ZoneHVAC:EquipmentList AirLoopHVAC:*Plenum AirflowNetworkZone ZoneProperty:*"),
        Patterns("thermal_zone* thermalzone"),
    ),
    (Patterns("ZoneControl:ContaminantController"), Patterns("controlled_zone_name")),
    (Patterns("StandardsInformation:* ConstructionProperty:*"), Patterns("*_name")),
    (Patterns("MaterialProperty:* WindowProperty:*"), Patterns("name *material_name")),
];
/// They name a zone only as the place where their waste heat goes.
const LODGERS: Patterns = Patterns(
    "Pump:* HeaderedPumps:* Generator:FuelCell:* Generator:MicroCHP ElectricLoadCenter:* WaterUse:*",
);

/// A part that has one owner.
const EQUIPMENT: Patterns = Patterns(
    "Coil* Fan:* HeatExchanger:AirToAir:* HeatExchanger:Desiccant:* Humidifier:* Dehumidifier:* \
     EvaporativeCooler:* OutdoorAir:Mixer Controller:* AirTerminal:* ZoneHVAC:* AirLoopHVAC:Zone* \
     AirLoopHVAC:*Plenum AirLoopHVAC:*List Branch* Connector* PortList ModelObjectList \
     ZoneTerminalUnitList *:LoadingIndex *:SpeedData CentralHeatPumpSystem:Module \
     Generator:FuelCell:* Generator:MicroTurbine:* Refrigeration:WalkIn:* \
     ElectricLoadCenter:Inverter:* ElectricLoadCenter:Storage:*",
);
/// A part that several can have.
const SHAREABLE: Patterns = Patterns(
    "Schedule:Day* Schedule:Week* ThermostatSetpoint:* ZoneControl:Humidistat AvailabilityManager* \
     ZoneControl:Thermostat:Staged* PlantEquipment* CondenserEquipment* *Performance:* *:Performance \
     *:OperatingMode *:Speed *:Design *:SurfaceGroup Rendering:Color NodeList",
);
/// Equipment that names other equipment as its neighbour.
const NEIGHBOUR_FIELDS: Patterns = Patterns(
    "heating_source* companion_* water_coil_name zonehvac_unit_object_name zone_equipment_name_* \
     dx_cooling_coil_name dx_cooling_coil_system_sensor* *_plenum_name",
);
const NEIGHBOURS: Patterns = Patterns(
    "AirflowNetwork* SpaceHVAC:* RoomAir* Connector:* PlantEquipmentList CondenserEquipmentList",
);

/// What a value means for the two objects that it joins.
#[derive(Clone, Copy, PartialEq)]
pub enum Bond {
    /// The one that points is a child of the other.
    ChildOf,
    Owns,
    /// The other is a part of it, and perhaps of others too.
    Shares,
    Uses,
}

pub fn bond(from: Object, position: usize, target: Object) -> Bond {
    // Most links in a loop are to and from connections, so those are settled first.
    if from.is("OS:Connection") || target.is("OS:Connection") || OBSERVERS.has(from) {
        Bond::Uses
    } else if names_its_parent(from, position) {
        let is_a_list = Patterns("ZoneList SpaceList NodeList").has(target);
        if is_a_list { Bond::Uses } else { Bond::ChildOf }
    } else if NEIGHBOURS.has(from) || NEIGHBOUR_FIELDS.has_field(from, position) {
        Bond::Uses
    } else if SHAREABLE.has(target) {
        Bond::Shares
    } else if owns(from, position, target) {
        Bond::Owns
    } else {
        Bond::Uses
    }
}

pub fn names_its_parent(from: Object, position: usize) -> bool {
    let lodges = LODGERS.has(from) && Patterns("zone_name").has_field(from, position);
    let is_listed = |(types, fields): &(Patterns, Patterns)| {
        types.has(from) && fields.has_field(from, position)
    };
    !repeats(from, position) && !lodges && PARENT_FIELDS.iter().any(is_listed)
}

fn owns(from: Object, position: usize, target: Object) -> bool {
    let holds = |fields| Patterns(fields).has_field(from, position);
    match bare_type(from) {
        // What a plant serves belongs to the zone or air loop that it stands in.
        "Branch" if is_on_a_demand_side(from) => wiring::PIPEWORK.has(target),
        "Branch" | "AirLoopHVAC:OutdoorAirSystem:EquipmentList" => holds("component*_name"),
        "ZoneHVAC:EquipmentList" => holds("zone_equipment zone_equipment_name"),
        "AirLoopHVAC:DedicatedOutdoorAirSystem" => holds("*air_system *airsystem_name"),
        heater if heater.starts_with("WaterHeater:HeatPump") && holds("tank tank_name") => true,
        _ => EQUIPMENT.has(target),
    }
}

fn is_on_a_demand_side(branch: Object) -> bool {
    let (model, demand) = (branch.document, Patterns("*demand_side_branch_list_name"));
    let mut users = model.referrers(branch.id).into_iter().flat_map(|by| model.referrers(by.from));
    users.any(|by| demand.has_field(model.object(by.from), by.position))
}

/// The objects that exist only as parts of this one.
pub fn children(parent: Object<'_>) -> Vec<Object<'_>> {
    let model = parent.document;
    let pointing = model.referrers(parent.id).into_iter().map(|by| (model.object(by.from), by));
    let mut found: Vec<_> = pointing
        .filter(|(from, by)| bond(*from, by.position, parent) == Bond::ChildOf)
        .map(|(from, _)| from)
        .collect();
    found.extend(bound_to(parent, Bond::Owns));
    found.extend(match model.format() {
        Format::Osm => wiring::members(parent),
        Format::Idf | Format::EpJson => wiring::named::members(parent),
    });
    found
}

/// The objects that it points at with this bond.
pub fn bound_to(from: Object<'_>, wanted: Bond) -> impl Iterator<Item = Object<'_>> {
    let targets = from.targets().into_iter();
    targets.filter(move |(at, target)| bond(from, *at, *target) == wanted).map(|(_, target)| target)
}

/// The object without which the SDK expects no such one to exist, nor to be missing.
pub fn inseparable_from(part: Object<'_>) -> Option<Object<'_>> {
    match &*part.type_name() {
        "OS:Sizing:Zone"
        | "OS:Sizing:System"
        | "OS:Sizing:Plant"
        | "OS:WaterHeater:Sizing"
        | "OS:PortList"
        | "OS:Connection" => part.target_at(1),
        "OS:ZoneHVAC:EquipmentList" => part.target("thermal_zone"),
        "OS:Node" => wiring::neighbours(part).next(),
        "OS:Connector:Splitter"
        | "OS:Connector:Mixer"
        | "OS:AirLoopHVAC:ZoneSplitter"
        | "OS:AirLoopHVAC:ZoneMixer" => wiring::loop_of(part),
        _ => None,
    }
}
