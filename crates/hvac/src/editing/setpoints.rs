//! Adds and removes the setpoint managers of air and plant loops.

use bem_building::patterns::Patterns;
use bem_building::wiring::{members, served_by};
use bem_document::{Object, ObjectId, Rejected, reject, same_letters};

use super::{Edited, Wanted, air, choose, finish, noting};
use crate::takeover::{discard, sweep};
use crate::thermostats::has_setpoints;
use crate::topology::{AirLoop, Builder, PlantLoop, Stream, Unit, Value};
use crate::topology::{control_variable, managers_on};
use crate::{fields, find};

const KINDS: [&str; 7] = [
    "Scheduled",
    "SingleZone:Reheat",
    "Warmest",
    "Coldest",
    "OutdoorAirReset",
    "FollowOutdoorAirTemperature",
    "Scheduled:DualSetpoint",
];
/// How far a reset moves from the design temperature, unless the caller says.
const RESET_K: f64 = 2.8;
/// Warm enough for any zone's heating design.
const WARMEST_SUPPLY_C: f64 = 50.0;

#[derive(Clone, Copy)]
pub enum Loop {
    Air(AirLoop),
    Plant(PlantLoop),
}

/// Where a manager acts, and what it follows.
pub struct Site<'a> {
    pub owner: Loop,
    /// The component at whose outlet it acts. Without one, the supply outlet.
    pub after: Option<&'a str>,
    pub control_zone: Option<&'a str>,
}

/// Takes the place of any that sets the same thing on that node. It starts from the loop's design
/// temperature.
pub fn add(b: &mut Builder, site: &Site, wanted: &Wanted) -> Result<(Edited, ObjectId), Rejected> {
    let given = wanted.kind.trim().trim_start_matches("OS:");
    let prefix =
        given.get(.."SetpointManager".len()).filter(|it| same_letters(it, "SetpointManager"));
    let kind = choose("setpoint_manager_type", &given[prefix.map_or(0, str::len)..], &KINDS)?;
    let (owner, node) = locate(b, site)?;
    let property = |key| wanted.properties.iter().find(|(own, _)| same_letters(own, key));
    let variable = property("control_variable").and_then(|(_, value)| value.as_str());
    let is_a_temperature =
        variable.is_none_or(|it| it.to_ascii_lowercase().contains("temperature"));
    if !is_a_temperature && property("schedule").or(property("schedule_name")).is_none() {
        reject!(
            "A control_variable other than a temperature needs a schedule among the properties."
        );
    }
    let before: Vec<_> =
        managers_on(b.object(node)).iter().map(|it| (it.id, it.to_string())).collect();
    let name = wanted.name.map_or_else(|| format!("{} Setpoint", b.name(node)), Into::into);
    let mut fields = usual_fields(b, site, (kind, &name))?;
    fields.push(("control_variable", variable.into()));
    let id = b.setpoint_manager(kind, &name, node, &fields)?;
    // Only now is the name of the one that it replaces free.
    wanted.name.map(|name| b.model.rename(id, name)).transpose()?;
    let replaced = before.into_iter().filter(|(old, _)| b.model.get(*old).is_none());
    let mut notes: Vec<_> = replaced.map(|(_, old)| format!("It replaces {old}.")).collect();
    notes.extend(wanted.set_properties(b, id)?);
    let links = fields.iter().filter_map(|(key, value)| match value {
        Value::Link(schedule) if key.contains("schedule") => Some(*schedule),
        _ => None,
    });
    sweep(b, links.collect())?;
    Ok((finish(b, owner, b.name(id), noting(notes))?, id))
}

/// The loop and the node.
fn locate(b: &Builder, site: &Site) -> Result<(ObjectId, ObjectId), Rejected> {
    Ok(match (site.owner, site.after) {
        (Loop::Air(air), None) => (air.id, air.supply_outlet),
        (Loop::Plant(plant), None) => (plant.id, plant.supply_outlet),
        (Loop::Air(air), Some(name)) => {
            (air.id, b.outlet_node(air::find_component(b, &air, name)?, Stream::Air)?)
        }
        (Loop::Plant(plant), Some(name)) => {
            let all = members(b.object(plant.id)).into_iter();
            let all = all.filter(|it| !Patterns("Node Connector:*").has(*it));
            (
                plant.id,
                b.outlet_node(find::among("Supply equipment", name, all)?.id, Stream::Water)?,
            )
        }
    })
}

fn usual_fields(
    b: &mut Builder,
    site: &Site,
    (kind, name): (&str, &str),
) -> Result<Vec<(&'static str, Value)>, Rejected> {
    let design = |sizing: ObjectId, field| b.object(sizing).number(field).unwrap_or(0.0);
    let (degrees, air) = match site.owner {
        Loop::Air(air) => {
            (design(air.sizing, "central_cooling_design_supply_air_temperature"), Some(air))
        }
        Loop::Plant(plant) => (design(plant.sizing, "design_loop_exit_temperature"), None),
    };
    if site.control_zone.is_some() && kind != "SingleZone:Reheat" {
        reject!("Only a SingleZoneReheat manager follows one zone. Leave out control_zone_name.");
    }
    // Colder weather calls for warmer air and water, but hot water is designed for the coldest.
    let is_hot = matches!(site.owner, Loop::Plant(plant) if super::plant::heats(b, &plant));
    let [low, high] =
        if is_hot { [degrees - 6.0 * RESET_K, degrees] } else { [degrees, degrees + RESET_K] };
    let mut constant =
        |role: &str, value| b.constant(&format!("{name} {role}"), Unit::Temperature, value);
    let fields: &[_] = match (kind, air) {
        ("Scheduled", _) => fields! { schedule_name: constant("Temperature", degrees)? },
        ("Scheduled:DualSetpoint", _) => fields! {
            low_setpoint_schedule_name: constant("Low", low)?,
            high_setpoint_schedule_name: constant("High", high)?,
        },
        ("OutdoorAirReset", _) => fields! {
            outdoor_low_temperature: if is_hot { -6.7 } else { 15.6 },
            setpoint_at_outdoor_low_temperature: high,
            outdoor_high_temperature: if is_hot { 10.0 } else { 26.7 },
            setpoint_at_outdoor_high_temperature: low,
        },
        ("FollowOutdoorAirTemperature", _) => fields! {
            offset_temperature_difference: 0.0,
            minimum_setpoint_temperature: low,
            maximum_setpoint_temperature: high,
        },
        (_, None) => reject!(
            "A {kind} manager follows zones, and a plant loop has none. Choose another type."
        ),
        ("Warmest", _) => {
            fields! { minimum_setpoint_temperature: low, maximum_setpoint_temperature: high }
        }
        ("Coldest", _) => {
            fields! { minimum_setpoint_temperature: low, maximum_setpoint_temperature: WARMEST_SUPPLY_C }
        }
        (_, Some(air)) => fields! {
            control_zone_name: control_zone(b.object(air.id), site.control_zone)?,
            minimum_supply_air_temperature: low,
            maximum_supply_air_temperature: WARMEST_SUPPLY_C,
        },
    };
    Ok(fields.to_vec())
}

/// The one that is named, or else the loop's first zone that has a thermostat.
fn control_zone(air_loop: Object, name: Option<&str>) -> Result<ObjectId, Rejected> {
    let zones = served_by(air_loop);
    if let Some(name) = name {
        return Ok(find::among("Zone of this air loop", name, zones.into_iter())?.id);
    }
    match zones.iter().find(|zone| has_setpoints(**zone)).or(zones.first()) {
        Some(zone) => Ok(zone.id),
        None => reject!("{air_loop} has no zone to follow. Choose another type."),
    }
}

/// Lets a loop whose outlet has no temperature setpoint follow a zone. Returns a note if it did.
pub(super) fn add_usual(b: &mut Builder, air: &AirLoop) -> Result<Option<String>, Rejected> {
    let managers = managers_on(b.object(air.supply_outlet));
    if managers.into_iter().any(|it| control_variable(it).eq_ignore_ascii_case("Temperature")) {
        return Ok(None);
    }
    let kind =
        if served_by(b.object(air.id)).is_empty() { "Scheduled" } else { "SingleZone:Reheat" };
    let site = Site { owner: Loop::Air(*air), after: None, control_zone: None };
    let name = format!("{} Setpoint", b.name(air.id));
    let fields = usual_fields(b, &site, (kind, &name))?;
    let id = b.setpoint_manager(kind, &name, air.supply_outlet, &fields)?;
    Ok(Some(format!("The loop had no temperature setpoint, and now has {}.", b.object(id))))
}

pub fn remove(b: &mut Builder, name: &str) -> Result<Edited, Rejected> {
    let manager = find::among("Setpoint manager", name, b.model.of_family("OS:SetpointManager:"))?;
    let node = manager.target("setpoint_node_or_nodelist_name").map(|node| node.id);
    let holds_it = |owner: &Object| members(*owner).iter().any(|it| Some(it.id) == node);
    let owner = Patterns("AirLoopHVAC PlantLoop").objects(b.model).find(holds_it).map(|it| it.id);
    let (id, name) = (manager.id, b.name(manager.id));
    let taken = discard(b, &[id])?;
    match owner {
        Some(owner) => finish(b, owner, name, taken),
        None => Ok(Edited { name, taken }),
    }
}
