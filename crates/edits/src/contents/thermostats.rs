//! Setpoints and ideal air for an OSM's zones.

use bem_arguments::{Effect, Group, yes};
use bem_building::contents::{self, Family};
use bem_document::{Document, ObjectId, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{find_optional, name_of, names, osm_only};
use crate::{Changed, Edit, Result, Tables};

/// Above this, a setpoint was surely meant in Fahrenheit.
const HOTTEST_HEATING_C: f64 = 45.0;

/// Those that are named, or else all but the plenums.
fn zones(document: &Document, named: &[String]) -> Result<Vec<ObjectId>> {
    let find = |name: &String| Ok(document.find(Some("OS:ThermalZone"), name)?.id);
    let mut ids = named.iter().map(find).collect::<Result<Vec<_>>>()?;
    if named.is_empty() {
        ids.extend(contents::occupiable_zones(document).map(|zone| zone.id));
    }
    if ids.is_empty() {
        reject!("The model has no thermal zone. create_thermal_zone makes one.");
    }
    ids.sort();
    ids.dedup();
    Ok(ids)
}

fn about(document: &Document, ids: &[ObjectId]) -> Value {
    json!({ "num_zones": ids.len(), "zones": names(ids.iter().map(|id| document.object(*id))) })
}

/// Give an OSM's zones a thermostat, with constant setpoints or schedules of temperatures. A side
/// that is not given stays as each zone has it; without one, the zone is only heated or only
/// cooled.
///
/// In short: Give an OSM's zones heating and cooling setpoints or schedules.
///
/// Topics: keep, hold at degrees, temperature, heat to, cool to, deadband.
#[derive(Deserialize, JsonSchema)]
pub struct SetZoneThermostat {
    /// Else all but plenums.
    #[serde(default)]
    zone_names: Vec<String>,
    heating_setpoint_c: Option<f64>,
    cooling_setpoint_c: Option<f64>,
    /// In place of heating_setpoint_c.
    heating_schedule_name: Option<String>,
    /// In place of cooling_setpoint_c.
    cooling_schedule_name: Option<String>,
}

fn setpoint(
    document: &mut Document,
    side: &str,
    degrees: Option<f64>,
    schedule: Option<String>,
) -> Result<Option<ObjectId>> {
    match (degrees, find_optional(Family::SCHEDULES, document, schedule)?) {
        (Some(_), Some(_)) => {
            reject!("Give exactly one of {side}_setpoint_c and {side}_schedule_name.")
        }
        (Some(degrees), None) => Ok(Some(contents::setpoint_schedule(document, degrees)?)),
        (None, schedule) => Ok(schedule),
    }
}

crate::register_edit!(SetZoneThermostat);

impl Edit for SetZoneThermostat {
    const NAME: &str = "set_zone_thermostat";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        if let Some(degrees) = self.heating_setpoint_c.filter(|it| *it > HOTTEST_HEATING_C) {
            reject!(
                "heating_setpoint_c is in Celsius, and {degrees} looks like Fahrenheit: that is \
                 {:.1} C. If a room is to be so hot, give a schedule.",
                (degrees - 32.0) / 1.8
            );
        }
        osm_only(document, "add_object with HVACTemplate:Thermostat or ZoneControl:Thermostat")?;
        let ids = zones(document, &self.zone_names)?;
        let heating =
            setpoint(document, "heating", self.heating_setpoint_c, self.heating_schedule_name)?;
        let cooling =
            setpoint(document, "cooling", self.cooling_setpoint_c, self.cooling_schedule_name)?;
        if heating.or(cooling).is_none() {
            reject!("A setpoint or a schedule is required, for heating, cooling or both.");
        }
        contents::set_thermostats(document, &ids, [heating, cooling])?;
        let mut reply = about(document, &ids);
        for (side, schedule) in [("heating", heating), ("cooling", cooling)] {
            if let Some(schedule) = schedule {
                reply[format!("{side}_setpoint_schedule")] = name_of(document.get(schedule));
            }
        }
        Ok((format!("Set the thermostats of {} zones", ids.len()), reply))
    }
}

/// Heat and cool an OSM's zones with ideal air, which meets their loads exactly and stands in for
/// an HVAC system. Each needs a thermostat, and may have no equipment.
///
/// In short: Heat and cool an OSM's zones that have no equipment with ideal air.
///
/// Topics: loads only, no real HVAC, purchased air, perfect.
#[derive(Deserialize, JsonSchema)]
pub struct SetIdealAirLoads {
    /// Else all but plenums.
    #[serde(default)]
    zone_names: Vec<String>,
    /// False takes it away.
    #[serde(default = "yes")]
    enabled: bool,
}

crate::register_edit!(SetIdealAirLoads);

impl Edit for SetIdealAirLoads {
    const NAME: &str = "set_ideal_air_loads";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "add_object with HVACTemplate:Zone:IdealLoadsAirSystem")?;
        let ids = zones(document, &self.zone_names)?;
        contents::set_ideal_air(document, &ids, self.enabled)?;
        let mut reply = about(document, &ids);
        let all = ids.iter().map(|id| document.object(*id));
        let floating: Vec<_> = all.filter(|zone| zone.get("thermostat_name").is_none()).collect();
        if self.enabled && !floating.is_empty() {
            reply["zones_without_thermostat"] = names(floating);
            reply["note"] =
                "These are not heated or cooled until set_zone_thermostat gives them setpoints."
                    .into();
        }
        let state = if self.enabled { "on" } else { "off" };
        Ok((format!("Turned ideal air {state} in {} zones", ids.len()), reply))
    }
}
