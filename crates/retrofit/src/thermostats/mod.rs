//! Zones' setpoints, in any format.
//!
//! A zone's control names a holder, which has the schedules: a `ThermostatSetpoint`, a template's
//! thermostat or a staged one. In an OSM the zone is its own control. Any of the three can be shared.

pub mod adjust;
pub mod assign;
mod guard;
pub mod setback;

use std::hash::Hash;

use bem_building::contents::{Calendar, members};
use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Document, Object, ObjectId, Reference, Rejected};
use bem_hvac::thermostats::has_setpoints;
use foldhash::HashSet;
use serde_json::json;

pub use self::guard::Guard;
use crate::schedules::days::mean;
use crate::schedules::{give, read};
use crate::sharing::{field, grouped, make, name_after, own, part_by_key, point};
use crate::{Work, figure};

const CONTROLS: Patterns = Patterns(
    "ThermalZone ZoneControl:Thermostat ZoneControl:Thermostat:StagedDualSetpoint HVACTemplate:Zone:*",
);
const HOLDERS: Patterns = Patterns(
    "ThermostatSetpoint:Dual* ThermostatSetpoint:Single* HVACTemplate:Thermostat \
     ZoneControl:Thermostat:StagedDualSetpoint",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Heating,
    Cooling,
    /// One setpoint for both.
    Either,
}

impl Mode {
    fn words(self) -> &'static str {
        match self {
            Self::Heating => "Heating setpoint",
            Self::Cooling => "Cooling setpoint",
            Self::Either => "Setpoint",
        }
    }
}

/// A holder's field for a schedule.
pub struct Setpoint {
    pub user: Reference,
    pub mode: Mode,
    pub schedule: Option<ObjectId>,
    /// A template can have this in the next field instead.
    constant: Option<f64>,
}

pub fn setpoints(holder: Object<'_>) -> impl Iterator<Item = Setpoint> {
    let fields = holder.object_type().into_iter().flat_map(|known| known.fields.iter().enumerate());
    let schedules =
        fields.filter(|(_, it)| it.key.contains("setpoint") && it.key.contains("schedule"));
    schedules.map(move |(position, field)| {
        let mode = match (bare_type(holder), &field.key) {
            ("ThermostatSetpoint:SingleHeating", _) => Mode::Heating,
            ("ThermostatSetpoint:SingleCooling", _) => Mode::Cooling,
            (_, key) if key.starts_with("heating") => Mode::Heating,
            (_, key) if key.starts_with("cooling") => Mode::Cooling,
            _ => Mode::Either,
        };
        let next = holder.is("HVACTemplate:Thermostat").then(|| holder.value(position + 1));
        Setpoint {
            user: Reference { from: holder.id, position },
            mode,
            schedule: holder.target_at(position).map(|it| it.id),
            constant: next.and_then(|value| bem_document::number(&value)),
        }
    })
}

impl Setpoint {
    fn set(&self, model: &mut Document, schedule: ObjectId) -> Result<(), Rejected> {
        if self.constant.is_some() {
            model.set_at(self.user.from, self.user.position + 1, "")?;
        }
        point(model, self.user, schedule)
    }
}

/// The field by which an IDF's control names its zone or zones.
fn place_of(control: Object) -> Option<Reference> {
    field(control, "zone_or_zonelist_name").or(field(control, "zone_name"))
}

/// The holders that a control names, each with its field.
fn holders_of(control: Object<'_>) -> impl Iterator<Item = (Reference, Object<'_>)> {
    let links = control.targets().into_iter().filter(|(_, target)| HOLDERS.has(*target));
    links.map(move |(position, holder)| (Reference { from: control.id, position }, holder))
}

/// Those that have a thermostat. An OSM's with no schedules, as attics often have, is none.
pub fn controlled_zones(model: &Document) -> HashSet<ObjectId> {
    let mut zones = HashSet::default();
    for control in CONTROLS.objects(model) {
        match place_of(control) {
            Some(place) => {
                let all = control.target_at(place.position).into_iter().flat_map(members);
                zones.extend(all.map(|zone| zone.id));
            }
            None => zones.extend(has_setpoints(control).then_some(control.id)),
        }
    }
    zones
}

/// The holders of the scope's zones, each now for zones of one key alone. A zone that `key_of` gives
/// none is left out.
pub fn claim<K: Clone + Eq + Hash>(
    work: &mut Work,
    key_of: &dyn Fn(Object) -> Option<K>,
    label: &str,
) -> Result<Vec<(ObjectId, K)>, Rejected> {
    let (mut claimed, mut links) = (Vec::new(), Vec::new());
    for id in CONTROLS.objects(work.model).map(|it| it.id).collect::<Vec<_>>() {
        let control = work.model.object(id);
        let parts = match place_of(control) {
            Some(place) => part_by_key(work, place, key_of, label)?,
            None if has_setpoints(control) => {
                let is_in = work.scope.takes(control, [id], &mut work.outcome);
                Vec::from_iter(key_of(control).filter(|_| is_in).map(|key| (id, key)))
            }
            None => Vec::new(),
        };
        for (part, key) in parts {
            let control = work.model.object(part);
            claimed.extend(HOLDERS.has(control).then(|| (part, key.clone())));
            links.extend(holders_of(control).map(|(user, it)| ((it.id, key.clone()), user)));
        }
    }
    for ((holder, key), users) in grouped(links) {
        claimed.push((own(work.model, holder, &users, label)?, key));
    }
    Ok(claimed)
}

/// What a setpoint's schedule is to become, or why it is skipped.
pub type Change<'a, K> = &'a dyn Fn(&K, Mode, &Calendar) -> Result<Calendar, &'static str>;

/// Changes the setpoints of the scope's zones, unless heating would then be above cooling.
pub fn reset<K: Clone + Eq + Hash>(
    work: &mut Work,
    key_of: &dyn Fn(Object) -> Option<K>,
    label: &str,
    change: Change<K>,
) -> Result<(), Rejected> {
    let (guard, mut uses) = (Guard::new(work.model), Vec::new());
    for (holder, key) in claim(work, key_of, label)? {
        for setpoint in setpoints(work.model.object(holder)).collect::<Vec<_>>() {
            let schedule = scheduled(work.model, &setpoint)?;
            uses.extend(schedule.map(|id| ((id, setpoint.mode, key.clone()), setpoint.user)));
        }
    }
    let mut means = Vec::new();
    // Only the last group that has a schedule can change it in place, so each reads the original.
    for ((id, mode, key), users) in grouped(uses) {
        let Work { model, outcome, .. } = work;
        let Some(old) = read(model.object(id), outcome) else { continue };
        match change(&key, mode, &old) {
            Ok(new) if new != old => {
                outcome.changed(model.object(id), mode.words(), "C", spread(&old), spread(&new));
                means.push((mode, [1.0, mean(&old), mean(&new)].map(|it| it * users.len() as f64)));
                give(model, (id, &users), (&new, label), outcome)?;
            }
            Ok(_) => {}
            Err(why) => outcome.skip(model.object(id), why),
        }
    }
    for (mode, sums) in grouped(means) {
        let [count, before, after] = [0, 1, 2].map(|at| sums.iter().map(|it| it[at]).sum::<f64>());
        let what = format!("{}, mean over the year", mode.words());
        work.outcome.overall(&what, "C", before / count, after / count);
    }
    guard.check(work.model)
}

/// Its schedule. A template's constant becomes one.
fn scheduled(model: &mut Document, setpoint: &Setpoint) -> Result<Option<ObjectId>, Rejected> {
    let (None, Some(value)) = (setpoint.schedule, setpoint.constant) else {
        return Ok(setpoint.schedule);
    };
    let name = name_after(model.object(setpoint.user.from), setpoint.mode.words());
    let id = make(model, "Schedule:Constant", &name, json!({ "hourly_value": value }))?;
    setpoint.set(model, id).map(|()| Some(id))
}

/// `15.6 to 21 C`
fn spread(calendar: &Calendar) -> String {
    match calendar.range() {
        (low, high) if low == high => format!("{} C", figure(low)),
        (low, high) => format!("{} to {} C", figure(low), figure(high)),
    }
}
