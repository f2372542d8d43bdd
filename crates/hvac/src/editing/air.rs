//! A new air loop, and the fans and coils of any.

use bem_building::patterns::Patterns;
use bem_building::wiring::{NODE_OUTLET, Port, beyond, members, served_by};
use bem_document::{Object, ObjectId, Rejected, reject};
use bem_standards::{Code, Dx};

use super::unfinished::{Known, WATER_COILS};
use super::{Edited, Wanted, choose, finish, noting, plant, setpoints};
use crate::equipment::{self, FanPower, Heating, Served, Water};
use crate::layout::{Component, Role};
use crate::takeover::{Keep, discard, take_over};
use crate::topology::{AirLoop, Builder, OutdoorAir, PlantLoop, Stream, turns};
use crate::{fields, find, thermostats};

const HEAT_RECOVERY: &str = "HeatExchanger:AirToAir:SensibleAndLatent";
const OUTDOOR_AIR: &str = "AirLoopHVAC:OutdoorAirSystem";
/// The fans and coils come first.
const COMPONENTS: [&str; 11] = [
    "Coil:Cooling:DX:SingleSpeed",
    "Coil:Cooling:DX:TwoSpeed",
    "Coil:Cooling:Water",
    "Coil:Heating:DX:SingleSpeed",
    "Coil:Heating:Electric",
    "Coil:Heating:Gas",
    "Coil:Heating:Water",
    "Fan:ConstantVolume",
    "Fan:VariableVolume",
    HEAT_RECOVERY,
    OUTDOOR_AIR,
];
/// The usual order of a draw-through air handler.
const ORDER: [Role; 5] =
    [Role::OutdoorAirSystem, Role::CoolingCoil, Role::HeatingCoil, Role::Humidifier, Role::Fan];
/// As in the zones' own sizing.
const HEATING_SUPPLY_C: f64 = 40.0;
/// The sensible and latent effectiveness of an ordinary enthalpy wheel.
const WHEEL: (f64, f64) = (0.7, 0.6);

/// Where a component goes on the supply side, by the name of one that is there.
pub enum Place<'a> {
    Usual,
    Before(&'a str),
    After(&'a str),
}

/// A constant-volume loop with a fan and no coils. Its zones leave their other air loops, but keep
/// their own units and any dedicated outdoor air system; it brings outdoor air unless those do.
/// A loop of this name that has no zones yet is given these.
pub fn create(
    b: &mut Builder,
    code: Code,
    name: &str,
    zones: &[ObjectId],
) -> Result<Edited, Rejected> {
    let name = name.trim();
    let is_waiting = |it: &Object| it.is("OS:AirLoopHVAC") && served_by(*it).is_empty();
    let waiting = b.model.named(name).find(is_waiting).filter(|_| !zones.is_empty());
    let waiting = waiting.map(AirLoop::of).transpose()?;
    let mut taken = take_over(b, zones, Keep::ZoneEquipment)?;
    let ventilated = taken.zones.iter().find(|it| it.is_ventilated);
    let deprived = taken.zones.iter().find(|it| it.was_ventilated && !it.is_ventilated);
    if let Some((has, needs)) = ventilated.zip(deprived) {
        reject!(
            "{} keeps outdoor air of its own, and {} needs it from the new loop, which would then \
             give it to both. Put them on separate loops.",
            b.object(has.zone),
            b.object(needs.zone)
        );
    }
    let ventilates = ventilated.is_none();
    taken.warnings.extend(thermostats::add_missing(b, zones)?);
    let air = match waiting {
        Some(air) => air,
        None => without_zones(b, name, ventilates)?,
    };
    let has = |b: &Builder, role| components(b, &air).iter().any(|it| Role::of(*it) == role);
    if !ventilates && has(b, Role::OutdoorAirSystem) {
        reject!(
            "The zones keep outdoor air of their own, and {} would double it. Remove its outdoor \
             air system with remove_air_loop_supply_component first.",
            b.object(air.id)
        );
    }
    for &zone in zones {
        let terminal =
            equipment::uncontrolled_terminal(b, &format!("{} {name} Terminal", b.name(zone)))?;
        b.zone_branch(&air, zone, terminal)?;
        put_terminals_first(b, zone)?;
    }
    if waiting.is_none() {
        let power = FanPower::constant_volume(code, served(b, &air).supply_m3s())?;
        let fan = equipment::constant_fan(b, &format!("{name} Fan"), power)?;
        b.supply(&air, fan)?;
    }
    if !zones.is_empty() {
        setpoints::add_usual(b, &air)?;
    }
    if !has(b, Role::HeatingCoil) && !has(b, Role::CoolingCoil) {
        taken.warnings.push(format!(
            "{} neither heats nor cools yet: add_air_loop_supply_component adds coils.",
            b.object(air.id)
        ));
    }
    finish(b, air.id, name.into(), taken)
}

/// Their air comes whatever the load, so the zone's own units must see what is left after it.
pub(super) fn put_terminals_first(b: &mut Builder, zone: ObjectId) -> Result<(), Rejected> {
    let listed = turns(b.object(zone)).into_iter().map(|it| it.equipment);
    let terminals = listed.filter(|it| Role::of(*it) == Role::Terminal).map(|it| it.id);
    b.prioritize(zone, &terminals.collect::<Vec<_>>())
}

fn without_zones(b: &mut Builder, name: &str, ventilates: bool) -> Result<AirLoop, Rejected> {
    b.check_name("AirLoopHVAC", name)?;
    let air = b.air_loop(name)?;
    let sizing = fields! {
        central_heating_design_supply_air_temperature: HEATING_SUPPLY_C,
        central_heating_maximum_system_air_flow_ratio: 1.0,
        "100_outdoor_air_in_cooling": false,
        "100_outdoor_air_in_heating": false,
    };
    b.set(air.sizing, sizing)?;
    if ventilates {
        let system = b.outdoor_air(&air)?;
        b.set(system.controller, fields! { minimum_outdoor_air_flow_rate: "Autosize" })?;
    }
    Ok(air)
}

fn served(b: &Builder, air: &AirLoop) -> Served {
    let zones = served_by(b.object(air.id));
    Served::total(&Served::zones(b.model, &zones.iter().map(|it| it.id).collect::<Vec<_>>()))
}

/// The supply side's own components, in flow order.
pub(super) fn components<'a>(b: &'a Builder, air: &AirLoop) -> Vec<Object<'a>> {
    let start = Port { id: air.supply_inlet, position: NODE_OUTLET };
    let mut all = beyond(b.model, vec![start], |_| false);
    all.retain(|it| !Patterns("Node Connector:* AirLoopHVAC").has(*it));
    all
}

/// The names of the supply side's own components, in flow order.
pub fn order(b: &Builder, air: &AirLoop) -> Vec<String> {
    components(b, air).iter().map(|it| b.name(it.id)).collect()
}

/// Those, and what stands in the outdoor air.
pub(super) fn find_component(b: &Builder, air: &AirLoop, name: &str) -> Result<ObjectId, Rejected> {
    let mut all = components(b, air);
    let outdoors: Vec<_> =
        all.iter().flat_map(|it| members(*it)).filter(|it| !it.is("OS:Node")).collect();
    for part in outdoors {
        all.extend(all.iter().all(|it| it.id != part.id).then_some(part));
    }
    Ok(find::among("Supply component", name, all.into_iter())?.id)
}

/// `plant` is for a water coil.
pub fn add(
    b: &mut Builder,
    code: Code,
    air: &AirLoop,
    (wanted, plant): (&Wanted, Option<PlantLoop>),
    place: Place,
) -> Result<Edited, Rejected> {
    let kind = choose("component_type", wanted.kind, &COMPONENTS)?;
    let name = wanted.name_or(b, kind, usual_name(b, air, kind))?;
    let mixer = components(b, air).into_iter().find(|it| Role::of(*it) == Role::OutdoorAirSystem);
    let id = match (kind, mixer) {
        (OUTDOOR_AIR, Some(mixer)) => reject!("{} has {mixer} already.", b.object(air.id)),
        (HEAT_RECOVERY, None) => reject!(
            "{} takes in no outdoor air to recover heat for. Add an AirLoopHVACOutdoorAirSystem first.",
            b.object(air.id)
        ),
        (HEAT_RECOVERY, Some(mixer)) => {
            if !matches!(place, Place::Usual) {
                reject!(
                    "Heat recovery stands in the outdoor air. Leave out insert_before and insert_after."
                );
            }
            let system = OutdoorAir::of(mixer)?;
            equipment::recover_energy(b, &system, &name, WHEEL.0, WHEEL.1)?
        }
        _ => {
            let id = make(b, code, air, (kind, &name), wanted, plant)?;
            put(b, air, id, place)?;
            id
        }
    };
    let mut notes = check_and_control(b, air, id, plant)?;
    notes.extend(wanted.set_properties(b, id)?);
    finish(b, air.id, b.name(id), noting(notes))
}

fn usual_name(b: &Builder, air: &AirLoop, kind: &str) -> String {
    format!("{} {}", b.name(air.id), kind.trim_start_matches("AirLoopHVAC:").replace(':', " "))
}

fn make(
    b: &mut Builder,
    code: Code,
    air: &AirLoop,
    (kind, name): (&str, &str),
    wanted: &Wanted,
    plant: Option<PlantLoop>,
) -> Result<ObjectId, Rejected> {
    let served = served(b, air);
    let cooling_w = wanted.capacity_w().unwrap_or(served.cooling_w());
    let heating_w = wanted.capacity_w().unwrap_or(served.heating_w());
    match kind {
        "Coil:Cooling:DX:SingleSpeed" => {
            equipment::dx_cooling_coil(b, code, name, Dx::AirConditioner, cooling_w)
        }
        "Coil:Cooling:DX:TwoSpeed" => {
            equipment::two_speed_dx_coil(b, code, name, Dx::AirConditioner, cooling_w)
        }
        "Coil:Cooling:Water" => equipment::water_cooling_coil(b, name),
        "Coil:Heating:DX:SingleSpeed" => {
            equipment::dx_heating_coil(b, code, name, Dx::HeatPump, cooling_w)
        }
        "Coil:Heating:Electric" => equipment::electric_coil(b, name),
        "Coil:Heating:Gas" => {
            equipment::furnace_coil(b, code, name, Heating::NaturalGas, heating_w)
        }
        "Coil:Heating:Water" => {
            let design = |field| b.object(plant?.sizing).number(field);
            let water = design("design_loop_exit_temperature")
                .zip(design("loop_design_temperature_difference"));
            let water = water.map_or(Water::HOT, |(supply_c, delta_k)| Water { supply_c, delta_k });
            equipment::water_heating_coil(b, name, water)
        }
        "Fan:ConstantVolume" => {
            equipment::constant_fan(b, name, FanPower::constant_volume(code, served.supply_m3s())?)
        }
        "Fan:VariableVolume" => {
            equipment::variable_fan(b, name, FanPower::variable_volume(code, served.supply_m3s())?)
        }
        _ => {
            let system = b.outdoor_air_system(name)?;
            b.set(system.controller, fields! { minimum_outdoor_air_flow_rate: "Autosize" })?;
            Ok(system.id)
        }
    }
}

fn put(b: &mut Builder, air: &AirLoop, id: ObjectId, place: Place) -> Result<ObjectId, Rejected> {
    let before = match place {
        Place::After(name) => {
            let node = b.outlet_node(find_component(b, air, name)?, Stream::Air)?;
            let is_last = node == air.supply_outlet;
            return if is_last { b.supply(air, id) } else { b.insert_after(node, id, Stream::Air) };
        }
        Place::Before(name) => Some(find_component(b, air, name)?),
        Place::Usual => {
            let rank = |it: Object| ORDER.iter().position(|role| *role == Role::of(it));
            let (own, all) = (rank(b.object(id)), components(b, air));
            // After all that it usually follows, so also past a return fan and a blow-through one.
            let follows = all.iter().rposition(|it| rank(*it).is_some() && rank(*it) <= own);
            let next = all[follows.map_or(0, |at| at + 1)..]
                .iter()
                .find(|it| rank(**it) > own || own == Some(0));
            next.map(|it| it.id)
        }
    };
    match before {
        Some(next) => b.insert_after(b.inlet_node(next, Stream::Air)?, id, Stream::Air),
        None => b.supply(air, id),
    }
}

/// Gives a component that is in place the water and the setpoint that it needs. Returns notes.
fn check_and_control(
    b: &mut Builder,
    air: &AirLoop,
    id: ObjectId,
    plant: Option<PlantLoop>,
) -> Result<Vec<String>, Rejected> {
    match (plant, WATER_COILS.has(b.object(id))) {
        (Some(plant), true) => plant::connect_load(b, &plant, id)?,
        (Some(_), false) => {
            reject!("Only a water coil stands on a plant. Leave out plant_loop_name.")
        }
        (None, _) => {}
    }
    let all = components(b, air);
    let is_on_the_trunk = all.iter().any(|it| it.id == id);
    match Role::of(b.object(id)) {
        Role::Fan if is_on_the_trunk => {
            // A fan before the mixing box is a return fan, and may stand beside a supply fan.
            let mut sections = all.split(|it| Role::of(*it) == Role::OutdoorAirSystem);
            let section = sections.find(|section| section.iter().any(|it| it.id == id));
            let has_a_fan = |it: Component| it.with_parts().iter().any(|it| it.role == Role::Fan);
            let is_a_rival = |it: &&Object| it.id != id && has_a_fan(Component::of(**it));
            if let Some(rival) = section.into_iter().flatten().find(is_a_rival) {
                reject!(
                    "{} has {rival} there already, which moves its air. \
                     replace_air_loop_supply_component changes it; a \
                     return fan goes before the outdoor air system.",
                    b.object(air.id)
                );
            }
            Ok(Vec::new())
        }
        Role::HeatingCoil | Role::CoolingCoil => {
            Ok(setpoints::add_usual(b, air)?.into_iter().collect())
        }
        Role::Fan | Role::OutdoorAirSystem if !is_on_the_trunk => {
            reject!("A fan or a mixing box cannot stand in the outdoor air. Choose another place.")
        }
        _ => Ok(Vec::new()),
    }
}

pub fn remove(b: &mut Builder, air: &AirLoop, name: &str) -> Result<Edited, Rejected> {
    let id = find_component(b, air, name)?;
    let (name, role) = (b.name(id), Role::of(b.object(id)));
    let known = Known::of(b.model);
    let mut taken = discard(b, &[id])?;
    taken.warnings.extend(known.news(b.model));
    if role == Role::OutdoorAirSystem {
        let owner = b.object(air.id);
        taken
            .warnings
            .push(format!("{owner} brings no outdoor air now, so its zones may have none."));
    }
    finish(b, air.id, name, taken)
}

/// Puts a fan or a coil between the nodes of another component, whose setpoints stay. A water coil
/// takes the plant of one of its kind, unless `plant` names another.
pub fn replace(
    b: &mut Builder,
    code: Code,
    air: &AirLoop,
    old: &str,
    (wanted, plant): (&Wanted, Option<PlantLoop>),
) -> Result<Edited, Rejected> {
    let kind = choose("new_component_type", wanted.kind, &COMPONENTS[..COMPONENTS.len() - 2])?;
    let old = find_component(b, air, old)?;
    if matches!(Role::of(b.object(old)), Role::OutdoorAirSystem | Role::HeatRecovery) {
        reject!(
            "{} has two air streams, which no fan or coil has. Remove it instead.",
            b.object(old)
        );
    }
    let inherited = plant::plant_at(b.object(old), Stream::Source);
    let inherited =
        inherited.filter(|_| b.object(old).is(&format!("OS:{kind}"))).map(PlantLoop::of);
    let plant = plant.map(Ok).or(inherited).transpose()?;
    let known = Known::of(b.model);
    let id = make(b, code, air, (kind, &usual_name(b, air, kind)), wanted, plant)?;
    b.splice(old, id, Stream::Air)?;
    let mut taken = discard(b, &[old])?;
    // Only now is the old one's name free.
    wanted.name.map(|name| b.model.rename(id, name)).transpose()?;
    taken.warnings.extend(check_and_control(b, air, id, plant)?);
    taken.warnings.extend(wanted.set_properties(b, id)?);
    taken.warnings.extend(known.news(b.model));
    finish(b, air.id, b.name(id), taken)
}
