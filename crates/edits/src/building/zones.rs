//! Thermal zones.

use bem_arguments::{Effect, Group, given, number};
use bem_building::contents::Calendar;
use bem_building::{AirSupply, Zone, shaping};
use bem_document::{Document, Format, Object, ObjectId};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::shared::{figure, name_of, osm_only, sorted_page};
use crate::replies::{LIST_BYTES, fitting, merged, with};
use crate::{Changed, Edit, Query, Result, Tables};

pub(super) fn find_zone<'a>(model: &'a Document, name: &str) -> Result<Object<'a>> {
    let type_name = if model.format() == Format::Osm { "OS:ThermalZone" } else { "Zone" };
    model.find(Some(type_name), name)
}

fn brief(zone: &Zone) -> Value {
    json!({
        "handle": zone.object.handle(),
        "name": name_of(zone.object),
        "floor_area_m2": figure(zone.size().floor_area_m2.unwrap_or(0.0)),
        "num_equipment": zone.equipment().len(),
    })
}

fn detailed<'a>(zone: &Zone<'a>, supply: &AirSupply<'a>) -> Value {
    let [heating, cooling] = zone.setpoint_schedules();
    let details = json!({
        "thermostat": name_of(zone.thermostats().first().copied()),
        "heating_setpoint_schedule": name_of(heating),
        "cooling_setpoint_schedule": name_of(cooling),
        "air_loop_hvac": name_of(supply.loops_of(zone).first().copied()),
        "volume_m3": figure(zone.size().volume_m3.unwrap_or(0.0)),
        "multiplier": zone.multiplier,
        "ideal_air_loads": zone.has_ideal_air(),
    });
    merged(brief(zone), details)
}

/// `None` also where the values are not in the model, as for a schedule in a file.
fn setpoint_range(schedule: Option<Object>) -> Option<Value> {
    let (least, greatest) = Calendar::of(schedule?).ok()?.range();
    (least <= greatest).then(|| json!({ "minimum": least, "maximum": greatest }))
}

fn zone_reply(model: &Document, id: ObjectId) -> Value {
    let names = |objects: &[Object]| {
        let all: Vec<_> = objects.iter().map(|it| name_of(*it)).collect();
        json!(fitting(&all, LIST_BYTES / 3))
    };
    let zone =
        bem_building::zones(model).into_iter().find(|zone| zone.object.id == id).map(|zone| {
            let [heating, cooling] = zone.setpoint_schedules().map(setpoint_range);
            let members = json!({
                "heating_setpoint_c": heating,
                "cooling_setpoint_c": cooling,
                "num_spaces": zone.spaces.len(),
                "spaces": names(&zone.spaces),
                "equipment": names(&zone.equipment()),
            });
            merged(detailed(&zone, &AirSupply::new(model)), members)
        });
    json!({ "thermal_zone": zone })
}

/// List the thermal zones by name.
///
/// Sizes are of one zone, without its multiplier.
///
/// Topics: zoning, how is it zoned, zone names, which zones are conditioned, unconditioned.
#[derive(Deserialize, JsonSchema)]
pub struct ListThermalZones {
    /// Give each one's thermostat, setpoint schedules, air loop, volume and multiplier too.
    ///
    /// In short: All facts.
    #[serde(default)]
    detailed: bool,
    /// Only its zones.
    air_loop_name: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListThermalZones);

impl Query for ListThermalZones {
    const NAME: &str = "list_thermal_zones";
    const GROUP: Group = Group::Spaces;

    fn read(self, model: &Document) -> Result<Value> {
        let (mut zones, supply) =
            (bem_building::zones(model), std::cell::LazyCell::new(|| AirSupply::new(model)));
        if let Some(name) = given(self.air_loop_name) {
            let type_name =
                if model.format() == Format::Osm { "OS:AirLoopHVAC" } else { "AirLoopHVAC" };
            let template = model
                .named(name.trim())
                .find(|it| it.type_name().starts_with("HVACTemplate:System:"));
            let air_loop = template.map_or_else(|| model.find(Some(type_name), &name), Ok)?.id;
            zones.retain(|zone| supply.loops_of(zone).iter().any(|it| it.id == air_loop));
        }
        let part = (self.offset, self.max_results);
        Ok(sorted_page(
            "thermal_zones",
            zones,
            |it| it.object,
            part,
            |zone| match self.detailed {
                true => detailed(zone, &supply),
                false => brief(zone),
            },
        ))
    }
}

/// Give one thermal zone's size, spaces, thermostat, setpoints and their schedules, air loop and equipment.
///
/// In short: Give one zone's size, spaces, thermostat and equipment.
///
/// Topics: what serves this zone, its setpoints, tell me about.
#[derive(Deserialize, JsonSchema)]
pub struct GetThermalZoneDetails {
    zone_name: String,
}

crate::register_query!(GetThermalZoneDetails);

impl Query for GetThermalZoneDetails {
    const NAME: &str = "get_thermal_zone_details";
    const GROUP: Group = Group::Spaces;

    fn read(self, model: &Document) -> Result<Value> {
        Ok(zone_reply(model, find_zone(model, &self.zone_name)?.id))
    }
}

/// Add a thermal zone to an OSM, and put spaces in it.
///
/// Topics: group, combine, merge rooms under one thermostat, zoning.
#[derive(Deserialize, JsonSchema)]
pub struct CreateThermalZone {
    name: String,
    /// They leave the zones that they are in.
    ///
    /// In short: They leave their zones.
    space_names: Option<Vec<String>>,
}

crate::register_edit!(CreateThermalZone);

impl Edit for CreateThermalZone {
    const NAME: &str = "create_thermal_zone";
    const GROUP: Group = Group::Spaces;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "add_object with a Zone")?;
        let (mut spaces, mut warnings) = (Vec::new(), Vec::new());
        for name in self.space_names.unwrap_or_default() {
            let space = model.find(Some("OS:Space"), &name)?;
            warnings.extend(
                space.target("thermal_zone_name").map(|old| format!("{space} has left {old}.")),
            );
            spaces.push(space.id);
        }
        let id = shaping::add_zone(model, &self.name, &spaces)?;
        Ok((
            format!("Added {}", model.object(id)),
            with("warnings", warnings, zone_reply(model, id)),
        ))
    }
}
