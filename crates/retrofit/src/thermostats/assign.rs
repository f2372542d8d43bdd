//! Gives thermostats other schedules.

use bem_building::contents::{Calendar, Family, ScheduleKind, check_use, set_thermostats};
use bem_building::{spaces, zones};
use bem_document::{Document, Format, Object, ObjectId, Rejected, reject};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Guard, Mode, claim, controlled_zones, setpoints, spread};
use crate::schedules::occupancy;
use crate::scope::zones_named;
use crate::sharing::{link, make, name_after};
use crate::{Category, Retrofit, Work};

const MODES: [Mode; 2] = [Mode::Heating, Mode::Cooling];
/// The engine's number for a thermostat with two setpoints.
const DUAL_SETPOINT: u8 = 4;

/// Give zones' thermostats other schedules.
///
/// Zones without one are skipped.
///
/// Topics: swap setpoint schedule, setback.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReplaceThermostatSchedules {
    /// Else all.
    zone_name: String,
    /// A schedule in C. Without it, unchanged.
    ///
    /// In short: In C.
    cooling_schedule: String,
    /// The same.
    heating_schedule: String,
}

/// Give zones heating and cooling schedules, and a thermostat where they lack one.
///
/// Topics: assign setpoint schedule, setback.
#[derive(Deserialize, JsonSchema)]
pub struct SetThermostatSchedules(ReplaceThermostatSchedules);

impl Retrofit for ReplaceThermostatSchedules {
    const NAME: &str = "replace_thermostat_schedules";
    const TITLE: &str = "Replace thermostat schedules";
    const CATEGORY: Category = Category::Thermostat;
    const SUBJECT: &str = "thermostat with such a setpoint";
    const IS_TOOL: bool = true;

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        self.assign(work, false)
    }
}

impl Retrofit for SetThermostatSchedules {
    const NAME: &str = "set_thermostat_schedules";
    const TITLE: &str = "Set thermostat schedules";
    const CATEGORY: Category = Category::Thermostat;
    const SUBJECT: &str = "zone for such a setpoint";
    const IS_TOOL: bool = true;

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        self.0.assign(work, true)
    }
}

impl ReplaceThermostatSchedules {
    fn assign(self, work: &mut Work, adds_thermostats: bool) -> Result<(), Rejected> {
        let given = [&self.heating_schedule, &self.cooling_schedule];
        let given = [temperatures(work.model, given[0])?, temperatures(work.model, given[1])?];
        if given == [None; 2] {
            reject!("A heating_schedule or a cooling_schedule is required. Give the name of one.");
        }
        let named = Some(&self.zone_name).filter(|name| !name.trim().is_empty());
        let named = named.map(|name| zones_named(work.model, name)).transpose()?;
        let named = named.map(HashSet::from_iter);
        let is_named = |zone: Object| named.as_ref().is_none_or(|all| all.contains(&zone.id));
        let (guard, controlled) = (Guard::new(work.model), controlled_zones(work.model));

        for (holder, ()) in claim(work, &|zone| is_named(zone).then_some(()), "Rescheduled")? {
            for setpoint in setpoints(work.model.object(holder)).collect::<Vec<_>>() {
                let (model, outcome) = (&mut *work.model, &mut work.outcome);
                let Some(place) = MODES.iter().position(|mode| *mode == setpoint.mode) else {
                    outcome
                        .skip(model.object(holder), "it has one setpoint for heating and cooling");
                    continue;
                };
                let Some(new) = given[place] else { continue };
                if setpoint.schedule == Some(new) {
                    outcome.skip(model.object(holder), "it has that schedule already");
                    continue;
                }
                let constant = setpoint.constant.map(|degrees| format!("{degrees} C"));
                let before = setpoint.schedule.map(|id| described(model, id)).or(constant);
                let (what, after) = (setpoint.mode.words(), described(model, new));
                outcome.changed(model.object(holder), what, "", before, after);
                setpoint.set(model, new)?;
            }
        }

        let (peopled, mut bare) = (occupancy::by_room(work.model, &spaces(work.model)), Vec::new());
        let is_osm = work.model.format() == Format::Osm;
        for zone in zones(work.model) {
            let (object, outcome) = (zone.object, &mut work.outcome);
            if controlled.contains(&object.id)
                || !is_named(object)
                || !work.scope.takes(object, [object.id], outcome)
            {
                continue;
            }
            let is_served = || !zone.equipment().is_empty() || zone.has_ideal_air();
            match () {
                () if !adds_thermostats => {
                    outcome.skip(object, "it has no thermostat (set_thermostat_schedules adds one)")
                }
                () if !is_osm && !is_served() => outcome
                    .skip(object, "it has no equipment, and the engine allows it no thermostat"),
                () if !is_osm && given.contains(&None) => {
                    outcome.skip(object, "a new thermostat needs both schedules")
                }
                () if named.is_none() && !peopled.contains_key(&object.id) && !is_served() => {
                    outcome.skip(object, "it has no people and no equipment (name it as zone_name to give it a thermostat)");
                }
                () => bare.push(object.id),
            }
        }
        add_thermostats(work.model, &bare, given)?;
        for (mode, schedule) in MODES.into_iter().zip(given) {
            let Some(after) = schedule.map(|id| described(work.model, id)) else { continue };
            for zone in &bare {
                work.outcome.changed(work.model.object(*zone), mode.words(), "", (), &*after);
            }
        }
        guard.check(work.model)
    }
}

/// `None` if no name is given.
fn temperatures(model: &Document, name: &str) -> Result<Option<ObjectId>, Rejected> {
    if name.trim().is_empty() {
        return Ok(None);
    }
    let schedule = Family::SCHEDULES.find(model, name)?;
    check_use(schedule, ScheduleKind::Temperature)?;
    if let Ok((low @ 0.0.., high @ ..=1.0)) = Calendar::of(schedule).map(|it| it.range()) {
        reject!(
            "{schedule} goes from {low} to {high}, and temperatures are needed here. Give another."
        );
    }
    Ok(Some(schedule.id))
}

fn described(model: &Document, id: ObjectId) -> String {
    let name = crate::declaration::name_of(model.object(id));
    match Calendar::of(model.object(id)) {
        Ok(calendar) => format!("{name} ({})", spread(&calendar)),
        Err(_) => name,
    }
}

fn add_thermostats(
    model: &mut Document,
    zones: &[ObjectId],
    given: [Option<ObjectId>; 2],
) -> Result<(), Rejected> {
    if zones.is_empty() {
        return Ok(());
    }
    if model.format() == Format::Osm {
        return set_thermostats(model, zones, given);
    }
    let [heating, cooling] = given.map(|schedule| schedule.map(|id| link(model, id)));
    let schedules = json!({
        "heating_setpoint_temperature_schedule_name": heating,
        "cooling_setpoint_temperature_schedule_name": cooling,
    });
    let holder = make(model, "ThermostatSetpoint:DualSetpoint", "Dual Setpoint", schedules)?;
    let always = json!({ "hourly_value": DUAL_SETPOINT });
    let control_type = make(model, "Schedule:Constant", "Dual Setpoint Control Type", always)?;
    for &zone in zones {
        let fields = json!({
            "zone_or_zonelist_name": link(model, zone),
            "control_type_schedule_name": link(model, control_type),
            "control_1_object_type": "ThermostatSetpoint:DualSetpoint",
            "control_1_name": link(model, holder),
        });
        make(
            model,
            "ZoneControl:Thermostat",
            &name_after(model.object(zone), "Thermostat"),
            fields,
        )?;
    }
    Ok(())
}
