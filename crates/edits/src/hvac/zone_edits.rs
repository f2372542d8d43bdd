//! Adds, orders and removes what serves a zone.

use bem_arguments::{Effect, Group};
use bem_document::{Document, Fields, rounded};
use bem_hvac::editing::zone;
use bem_hvac::find;
use bem_hvac::topology::Builder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::edits::{wanted, with_effects};
use crate::replies::fitting;
use crate::{Changed, Edit, Tables};

const DETAIL_BYTES: usize = 5000;

/// Add an autosized electric baseboard or unit heater to an OSM's zone.
///
/// It runs after what is there.
///
/// Topics: supplemental heat, radiator, room.
#[derive(Deserialize, JsonSchema)]
pub struct AddZoneEquipment {
    zone_name: String,
    /// ZoneHVACBaseboardConvectiveElectric or ZoneHVACUnitHeater.
    equipment_type: String,
    equipment_name: String,
    /// Such as nominal_capacity_w.
    #[serde(default)]
    properties: Fields,
}

crate::register_edit!(AddZoneEquipment);

impl Edit for AddZoneEquipment {
    const NAME: &str = "add_zone_equipment";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let id = find::zone(b.model, &self.zone_name)?;
        let new = wanted(&self.equipment_type, Some(&self.equipment_name), &self.properties);
        let (done, zone) = (zone::add(b, id, &new)?, b.name(id));
        let reply = json!({ "equipment_name": done.name, "equipment_type": self.equipment_type, "zone": zone });
        Ok((format!("Added {} to {zone}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Delete one of a zone's units, and plants that served nothing else. Deleting a terminal takes the
/// zone off its air loop.
///
/// In short: Delete one of a zone's units.
///
/// Topics: take out baseboard, PTAC, fan coil, heater.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveZoneEquipment {
    zone_name: String,
    equipment_name: String,
}

crate::register_edit!(RemoveZoneEquipment);

impl Edit for RemoveZoneEquipment {
    const NAME: &str = "remove_zone_equipment";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let id = find::zone(b.model, &self.zone_name)?;
        let (done, zone) = (zone::remove(b, id, &self.equipment_name)?, b.name(id));
        let reply = json!({ "removed": done.name, "zone": zone });
        Ok((format!("Removed {} from {zone}", done.name), with_effects(&done.taken, reply)))
    }
}

/// Delete all that zones list, terminals and exhaust fans too, and loops that served nothing else.
///
/// In short: Delete all the equipment of some zones.
///
/// Topics: clear, strip every unit from these rooms.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveAllZoneEquipment {
    zone_names: Vec<String>,
}

crate::register_edit!(RemoveAllZoneEquipment);

impl Edit for RemoveAllZoneEquipment {
    const NAME: &str = "remove_all_zone_equipment";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let zones = find::zones(b.model, &self.zone_names)?;
        let (listed, taken) = zone::remove_all(b, &zones)?;
        let total: usize = listed.iter().map(Vec::len).sum();
        let detail = |(id, names): (_, Vec<_>)| json!({ "zone": b.name(id), "count": names.len(), "removed": names });
        let details: Vec<_> = zones.iter().copied().zip(listed).map(detail).collect();
        let reply = json!({
            "total_removed": total,
            "zones_processed": zones.len(),
            "details": fitting(&details, DETAIL_BYTES),
        });
        Ok((format!("Removed the equipment of {} zones", zones.len()), with_effects(&taken, reply)))
    }
}

/// Set the order in which a zone's equipment heats and cools.
///
/// Topics: sequence, runs first, before, lead, stage.
#[derive(Deserialize, JsonSchema)]
pub struct SetZoneEquipmentPriority {
    zone_name: String,
    /// First to run first. Others follow as they were.
    ///
    /// In short: First runs first.
    equipment_names: Vec<String>,
}

crate::register_edit!(SetZoneEquipmentPriority);

impl Edit for SetZoneEquipmentPriority {
    const NAME: &str = "set_zone_equipment_priority";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let id = find::zone(b.model, &self.zone_name)?;
        let old = zone::priorities(b, id);
        zone::prioritize(b, id, &self.equipment_names)?;
        let reply =
            json!({ "zone": b.name(id), "old_order": old, "new_order": zone::priorities(b, id) });
        Ok((format!("Reordered the equipment of {}", b.name(id)), reply))
    }
}

/// Remove the heating, cooling and ventilation of an OSM's zones, ideal air too, and all loops that
/// served nothing else. Thermostats, exhaust fans and service hot water stay.
///
/// In short: Remove zones' heating, cooling and ventilation, and the loops that served them.
///
/// Topics: strip out, rip out, tear out, delete all mechanical systems, free running,
/// unconditioned.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveHvacSystem {
    /// Else all.
    thermal_zone_names: Option<Vec<String>>,
    /// Keep dedicated outdoor air systems.
    #[serde(default)]
    keep_doas: bool,
}

crate::register_edit!(RemoveHvacSystem);

impl Edit for RemoveHvacSystem {
    const NAME: &str = "remove_hvac_system";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let b = &mut Builder::new(model)?;
        let zones = match &self.thermal_zone_names {
            Some(names) => find::zones(b.model, names)?,
            None => b.model.of_type("OS:ThermalZone").map(|zone| zone.id).collect(),
        };
        let (taken, outdoor_air) = zone::remove_system(b, &zones, self.keep_doas)?;
        let [before, after] = outdoor_air.map(|flow| rounded(flow, 4));
        let reply = json!({
            "num_zones": zones.len(),
            "removed_count": taken.removed.len(),
            "design_outdoor_air_m3s": { "before": before, "after": after },
        });
        Ok((format!("Removed the HVAC of {} zones", zones.len()), with_effects(&taken, reply)))
    }
}
