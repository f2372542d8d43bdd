//! A new plant loop, and the sources and loads of any.

use bem_building::patterns::{Patterns, says};
use bem_building::wiring::{self, MANIFOLDS, beyond, loop_of};
use bem_document::{Object, ObjectId, Rejected, reject};
use bem_standards::{Chiller, Code};

use super::{Edited, Wanted, choose, finish, noting};
use crate::equipment::{self, Drive, Heating};
use crate::layout::Role;
use crate::takeover::discard;
use crate::topology::{Builder, PlantLoop, Stream, Unit, ports_of};
use crate::{fields, find};

/// Each kind of loop, with its usual exit temperature and difference, and the exits that make sense.
const KINDS: [(&str, f64, f64, [f64; 2]); 3] = [
    ("Cooling", 7.22, 6.67, [1.0, 35.0]),
    ("Heating", 82.0, 11.0, [20.0, 99.0]),
    ("Condenser", 29.4, 5.6, [10.0, 45.0]),
];
const SOURCES: [&str; 8] = [
    "Boiler:HotWater",
    "Chiller:Electric:EIR",
    "CoolingTower:SingleSpeed",
    "CoolingTower:VariableSpeed",
    "DistrictHeating:Water",
    "DistrictCooling",
    "Pump:VariableSpeed",
    "Pump:ConstantSpeed",
];
const LOADS: Patterns = Patterns(
    "Coil* Chiller* HeatPump:Water* HeatPump:Plant* CentralHeatPumpSystem HeatExchanger:FluidToFluid \
     WaterUse:Connections LoadProfile:Plant WaterHeater:* ThermalStorage:Chilled* SwimmingPool:* \
     AirConditioner:VariableRefrigerantFlow Refrigeration:* Generator:*",
);
/// The wet-bulb temperature that the engine sizes a tower for. It cannot cool water below that.
const TOWER_WET_BULB_C: f64 = 25.6;
/// Decides the efficiency of a source whose size is left to the engine.
const USUAL_CAPACITY_W: f64 = 250_000.0;
/// Stands until the head and the motor are given.
const USUAL_W_PER_GPM: f64 = 19.0;

pub struct NewPlant<'a> {
    pub name: &'a str,
    pub loop_type: &'a str,
    pub exit_c: Option<f64>,
    pub delta_k: Option<f64>,
    /// `variable` or `constant`.
    pub pump_type: &'a str,
    pub pump_head_pa: f64,
    pub motor_efficiency: f64,
}

/// What a new loop was given.
pub struct Design {
    pub loop_type: &'static str,
    pub exit_c: f64,
    pub delta_k: f64,
    pub pump_type: &'static str,
}

/// A loop with a pump, a bypass on each side and a constant setpoint.
pub fn create(b: &mut Builder, new: &NewPlant) -> Result<(Edited, Design), Rejected> {
    let loop_type = choose("loop_type", new.loop_type, &KINDS.map(|(kind, ..)| kind))?;
    let pump_type = choose("supply_pump_type", new.pump_type, &["variable", "constant"])?;
    let usual = KINDS.into_iter().find(|(kind, ..)| *kind == loop_type);
    let (_, exit_c, delta_k, [least, most]) = usual.expect("it was chosen among them");
    let (exit_c, delta_k) = (new.exit_c.unwrap_or(exit_c), new.delta_k.unwrap_or(delta_k));
    if !(least..=most).contains(&exit_c) {
        reject!(
            "design_exit_temp_c of a {loop_type} loop must be from {least} to {most} C, not {exit_c}. \
             If that is Fahrenheit, it is {:.1} C.",
            (exit_c - 32.0) / 1.8
        );
    }
    let limits = [
        ("design_delta_temp_c", delta_k, 50.0),
        ("pump_head_pa", new.pump_head_pa, 3e6),
        ("pump_motor_eff", new.motor_efficiency, 1.0),
    ];
    for (argument, value, most) in limits {
        if !(value > 0.0 && value <= most) {
            reject!("{argument} must be above 0 and at most {most}, not {value}.");
        }
    }
    b.check_name("PlantLoop", new.name)?;
    let (name, plant) = (new.name.trim(), b.plant_loop(new.name)?);
    let sizing = fields! {
        loop_type: loop_type,
        design_loop_exit_temperature: exit_c,
        loop_design_temperature_difference: delta_k,
    };
    b.set(plant.sizing, sizing)?;
    let pump = pump(b, &plant, &format!("{name} Pump"), pump_type == "variable")?;
    b.set(
        pump,
        fields! { rated_pump_head: new.pump_head_pa, motor_efficiency: new.motor_efficiency },
    )?;
    let bypass = equipment::pipe(b, &format!("{name} Supply Bypass"))?;
    b.supply_branch(&plant, bypass)?;
    let bypass = equipment::pipe(b, &format!("{name} Demand Bypass"))?;
    b.demand_branch(&plant, bypass)?;
    let schedule = b.constant(&format!("{name} Temperature"), Unit::Temperature, exit_c)?;
    let manager = format!("{name} Setpoint");
    b.setpoint_manager(
        "Scheduled",
        &manager,
        plant.supply_outlet,
        fields! { schedule_name: schedule },
    )?;
    let edited = finish(b, plant.id, name.into(), noting(Vec::new()))?;
    Ok((edited, Design { loop_type, exit_c, delta_k, pump_type }))
}

fn pump(
    b: &mut Builder,
    plant: &PlantLoop,
    name: &str,
    varies: bool,
) -> Result<ObjectId, Rejected> {
    let id = match varies {
        true => equipment::variable_pump(b, name, USUAL_W_PER_GPM, Drive::VariableSpeed)?,
        false => equipment::constant_pump(b, name, USUAL_W_PER_GPM)?,
    };
    b.insert_after(plant.supply_inlet, id, Stream::Water)?;
    Ok(id)
}

/// Whether a loop is sized to heat.
pub(super) fn heats(b: &Builder, plant: &PlantLoop) -> bool {
    ["Heating", "Steam"].iter().any(|kind| says(b.object(plant.sizing), "loop_type", kind))
}

/// A source on a branch of its own, or a pump at the supply inlet.
pub fn add_source(
    b: &mut Builder,
    code: Code,
    plant: &PlantLoop,
    wanted: &Wanted,
) -> Result<Edited, Rejected> {
    let kind = choose("equipment_type", wanted.kind, &SOURCES)?;
    let name = wanted.name_or(b, kind, format!("{} {kind}", b.name(plant.id)))?;
    check_source(b, plant, kind)?;
    let watts = wanted.capacity_w().unwrap_or(USUAL_CAPACITY_W);
    let id = match kind {
        "Boiler:HotWater" => equipment::boiler(b, code, &name, Heating::NaturalGas, watts)?,
        "Chiller:Electric:EIR" => equipment::chiller(b, code, &name, Chiller::AirCooled, watts)?,
        "CoolingTower:SingleSpeed" => equipment::single_speed_tower(b, &name)?,
        "CoolingTower:VariableSpeed" => equipment::variable_speed_tower(b, &name)?,
        "DistrictHeating:Water" => equipment::district_heating(b, &name)?,
        "DistrictCooling" => equipment::district_cooling(b, &name)?,
        _ => pump(b, plant, &name, kind == "Pump:VariableSpeed")?,
    };
    if Role::of(b.object(id)) != Role::Pump {
        b.supply_branch(plant, id)?;
    }
    let notes = wanted.set_properties(b, id)?;
    finish(b, plant.id, name, noting(notes))
}

fn check_source(b: &Builder, plant: &PlantLoop, kind: &str) -> Result<(), Rejected> {
    let (owner, is) = (b.object(plant.id), |types| Patterns(types).matches(kind));
    let exit_c = b.object(plant.sizing).number("design_loop_exit_temperature").unwrap_or(0.0);
    if is("Pump:*") {
        let supply =
            beyond(b.model, wiring::ports(b.object(plant.supply_inlet)).collect(), |_| false);
        if let Some(pump) = supply.into_iter().find(|it| Role::of(*it) == Role::Pump) {
            reject!("{owner} has {pump}, and its supply side takes only one. Remove that first.");
        }
    } else if is("Boiler:* DistrictHeating:*") != heats(b, plant) {
        let does = if heats(b, plant) { "heating" } else { "cooling" };
        reject!(
            "{owner} is a loop for {does}, and a {kind} cannot serve it. create_plant_loop makes another."
        );
    } else if is("CoolingTower:*") && exit_c <= TOWER_WET_BULB_C {
        reject!(
            "{owner} is designed for {exit_c} C, and a tower cannot be sized for {TOWER_WET_BULB_C} C \
             or less. Make a Condenser loop for it with create_plant_loop, and put the chiller on that \
             with add_demand_component."
        );
    }
    Ok(())
}

pub fn remove_source(b: &mut Builder, plant: &PlantLoop, name: &str) -> Result<Edited, Rejected> {
    let supply = beyond(b.model, wiring::ports(b.object(plant.supply_inlet)).collect(), |_| false);
    let equipment =
        supply.into_iter().filter(|it| !Patterns("Node Connector:* PlantLoop").has(*it));
    let id = find::among("Supply equipment", name, equipment)?.id;
    let (name, condenser) = (b.name(id), plant_at(b.object(id), Stream::Source).map(|it| it.id));
    let mut taken = discard(b, &[id])?;
    let other = condenser.filter(|other| *other != plant.id);
    taken.warnings.extend(other.into_iter().flat_map(|it| super::unfinished::lacks(b.model, it)));
    finish(b, plant.id, name, taken)
}

/// The plant loop that one of a component's streams is in.
pub(super) fn plant_at(component: Object<'_>, stream: Stream) -> Option<Object<'_>> {
    let (inlet, _) = ports_of(component, stream)?;
    let is_an_end = |it: Object| MANIFOLDS.has(it) || it.is("OS:PlantLoop");
    let end =
        beyond(component.document, vec![inlet], is_an_end).pop().filter(|it| is_an_end(*it))?;
    if end.is("OS:PlantLoop") { Some(end) } else { loop_of(end) }
}

/// Gives a coil, a chiller's condenser or another load a branch, and takes it off any other plant.
pub fn add_load(b: &mut Builder, plant: &PlantLoop, name: &str) -> Result<Edited, Rejected> {
    let is_a_load = |it: &Object| ports_of(*it, Stream::Source).is_some();
    let id =
        find::among("Water-side component", name, LOADS.objects(b.model).filter(is_a_load))?.id;
    let (old, mut notes) = (plant_at(b.object(id), Stream::Source).map(|it| it.id), Vec::new());
    if old == Some(plant.id) {
        reject!("{} is on {} already.", b.object(id), b.object(plant.id));
    }
    if let Some(old) = old {
        b.drain(id, Stream::Source)?;
        notes.push(format!("{} has left {}.", b.object(id), b.object(old)));
        notes.extend(super::unfinished::lacks(b.model, old));
    }
    connect_load(b, plant, id)?;
    if b.object(id).position("condenser_type").is_some() {
        b.set(id, fields! { condenser_type: "WaterCooled" })?;
        notes.push(format!(
            "{} is water-cooled now. It keeps its COP and curves: set_component_properties changes them.",
            b.object(id)
        ));
    }
    finish(b, plant.id, b.name(id), noting(notes))
}

/// Refuses a load that the loop's water could not serve.
pub(super) fn connect_load(
    b: &mut Builder,
    plant: &PlantLoop,
    id: ObjectId,
) -> Result<(), Rejected> {
    let (load, owner) = (b.object(id), b.object(plant.id));
    let needs_heat = match Role::of(load) {
        _ if Patterns("*WaterToAirHeatPump* Coil:WaterHeating:*").has(load) => None,
        Role::HeatingCoil => Some(true),
        Role::CoolingCoil | Role::Chiller => Some(false),
        _ => None,
    };
    if let Some(needs_heat) = needs_heat.filter(|needs| *needs != heats(b, plant)) {
        let water = if needs_heat { "Heating" } else { "Cooling or Condenser" };
        reject!("{load} needs a {water} loop, and {owner} is none.");
    }
    let is_two_sided = ports_of(load, Stream::Water) != ports_of(load, Stream::Source);
    if is_two_sided && plant_at(load, Stream::Water).is_some_and(|it| it.id == plant.id) {
        reject!("{load} supplies {owner}, and cannot be its load too. Choose another loop.");
    }
    b.demand_branch(plant, id).map(drop)
}

/// Takes a load off a plant. It stays in its air loop or zone.
pub fn remove_load(b: &mut Builder, plant: &PlantLoop, name: &str) -> Result<Edited, Rejected> {
    let id =
        find::among("Demand component", name, wiring::served_by(b.object(plant.id)).into_iter())?
            .id;
    let streams = [Stream::Source, Stream::Water];
    let is_here = |it: &Stream| plant_at(b.object(id), *it).is_some_and(|it| it.id == plant.id);
    let Some(stream) = streams.into_iter().find(is_here) else {
        reject!(
            "{} is on that loop by its heat recovery, which only delete_object undoes.",
            b.object(id)
        );
    };
    b.drain(id, stream)?;
    let note = if says(b.object(id), "condenser_type", "WaterCooled") {
        b.set(id, fields! { condenser_type: "AirCooled" })?;
        "is air-cooled now. It keeps its COP and curves: set_component_properties changes them"
    } else {
        "has no water now, and cannot be simulated until add_demand_component connects it or \
         delete_object removes it"
    };
    finish(b, plant.id, b.name(id), noting(vec![format!("{} {note}.", b.object(id))]))
}
