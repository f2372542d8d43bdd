//! A zone's own units, and the order in which they run.

use bem_building::patterns::says;
use bem_document::{Document, ObjectId, Rejected, reject};
use serde::Serialize;

use super::{Edited, Wanted, choose, noting};
use crate::equipment::{self, FanPower};
use crate::takeover::{self, Fate, Keep, Server, Taken, design_outdoor_air, take_over};
use crate::topology::{Builder, Turn, turns};
use crate::{find, thermostats};

const UNITS: [&str; 2] = ["ZoneHVAC:Baseboard:Convective:Electric", "ZoneHVAC:UnitHeater"];

#[derive(Serialize)]
pub struct Priority {
    pub name: String,
    pub cooling_priority: u32,
    pub heating_priority: u32,
}

/// An electric baseboard or unit heater, which runs after what the zone has.
pub fn add(b: &mut Builder, zone: ObjectId, wanted: &Wanted) -> Result<Edited, Rejected> {
    let kind = choose("equipment_type", wanted.kind, &UNITS)?;
    let name = wanted.name_or(b, kind, format!("{} Heater", b.name(zone)))?;
    // A unit heater's capacity and efficiency are its coil's.
    let (unit, heater) = if kind == "ZoneHVAC:UnitHeater" {
        let fan = equipment::constant_fan(b, &format!("{name} Fan"), FanPower::ZONE_UNIT)?;
        let coil = equipment::electric_coil(b, &format!("{name} Coil"))?;
        (equipment::unit_heater(b, &name, fan, coil)?, coil)
    } else {
        let baseboard = equipment::electric_baseboard(b, &name)?;
        (baseboard, baseboard)
    };
    let (mut notes, object) = (wanted.set_properties(b, heater)?, b.object(zone));
    if says(object, "use_ideal_air_loads", "Yes") {
        notes.push(format!(
            "{object} had ideal air, which cannot run beside equipment and is now off. The zone has \
             lost its cooling and its outdoor air."
        ));
    }
    notes.extend(thermostats::add_missing(b, &[zone])?);
    b.zone_equipment(zone, unit)?;
    Ok(Edited { name, taken: noting(notes) })
}

/// Removing a terminal takes the zone off that air loop.
pub fn remove(b: &mut Builder, zone: ObjectId, name: &str) -> Result<Edited, Rejected> {
    let id = find_unit(b.model, zone, name)?;
    let name = b.name(id);
    let is_it = |server: &Server| server.equipment().is_some_and(|it| it.id == id);
    let mut taken =
        takeover::remove(b, &[zone], |it| if is_it(it) { Fate::Goes } else { Fate::Stays })?;
    taken.warn_of_lost_ventilation(b.model);
    Ok(Edited { name, taken })
}

/// Empties the zones' lists, of terminals and exhaust fans too. Returns each zone's entries.
pub fn remove_all(
    b: &mut Builder,
    zones: &[ObjectId],
) -> Result<(Vec<Vec<String>>, Taken), Rejected> {
    check_some(zones)?;
    let names =
        |zone: &ObjectId| turns(b.object(*zone)).iter().map(|it| b.name(it.equipment.id)).collect();
    let listed = zones.iter().map(names).collect();
    let fate =
        |server: &Server| if matches!(server, Server::IdealAir) { Fate::Stays } else { Fate::Goes };
    let mut taken = takeover::remove(b, zones, fate)?;
    taken.warn_of_lost_ventilation(b.model);
    Ok((listed, taken))
}

/// A takeover that no system follows. Gives the zones' design outdoor air before and after, in m3/s.
pub fn remove_system(
    b: &mut Builder,
    zones: &[ObjectId],
    keeps_doas: bool,
) -> Result<(Taken, [f64; 2]), Rejected> {
    check_some(zones)?;
    let total = |b: &Builder| design_outdoor_air(b.model, zones).iter().sum();
    let before = total(b);
    let keep = if keeps_doas { Keep::DedicatedOutdoorAir } else { Keep::Nothing };
    let mut taken = take_over(b, zones, keep)?;
    taken.warn_of_lost_ventilation(b.model);
    Ok((taken, [before, total(b)]))
}

pub(super) fn check_some(zones: &[ObjectId]) -> Result<(), Rejected> {
    if zones.is_empty() {
        reject!(
            "There is no zone to work on; at least one is required. list_thermal_zones shows them."
        );
    }
    Ok(())
}

fn find_unit(model: &Document, zone: ObjectId, name: &str) -> Result<ObjectId, Rejected> {
    let listed = turns(model.object(zone)).into_iter().map(|it| it.equipment);
    Ok(find::among("Zone equipment", name, listed)?.id)
}

/// In the order in which they cool.
pub fn priorities(b: &Builder, zone: ObjectId) -> Vec<Priority> {
    let mut all = turns(b.object(zone));
    all.sort_by_key(|it| (it.cooling == 0, it.cooling));
    let priority = |it: &Turn| Priority {
        name: b.name(it.equipment.id),
        cooling_priority: it.cooling,
        heating_priority: it.heating,
    };
    all.iter().map(priority).collect()
}

/// Those that are named run first, in that order.
pub fn prioritize(b: &mut Builder, zone: ObjectId, names: &[String]) -> Result<(), Rejected> {
    let mut first = Vec::new();
    for name in names {
        let id = find_unit(b.model, zone, name)?;
        if first.contains(&id) {
            reject!("equipment_names has {name:?} twice. Give each once.");
        }
        first.push(id);
    }
    if first.is_empty() {
        reject!("equipment_names is empty; at least one is required.");
    }
    b.prioritize(zone, &first)
}
