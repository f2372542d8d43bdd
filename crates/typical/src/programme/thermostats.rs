//! Setpoints, which are set back while a space is closed.

use std::array::from_fn;
use std::collections::BTreeMap;

use bem_building::contents::set_thermostats;
use bem_document::{Document, ObjectId, Rejected, rounded};
use bem_hvac::thermostats::has_setpoints;

use super::rooms::{Room, grouped, rooms};
use super::week::{Hours, Purpose, Week};
use super::{Conditioning, Prototype};
use crate::usage::Usage;
use crate::{Assumptions, Context};

/// The setpoints return from setback in equal steps over these hours before opening.
const RECOVERY_HOURS: usize = 2;

/// Each zone follows its largest conditioned space. One that has setpoints keeps them.
pub fn add_thermostats(
    model: &mut Document,
    context: &Context,
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let (rooms, mut zones) = (rooms(model), BTreeMap::<_, (Usage, Vec<_>)>::new());
    for in_zone in grouped(&rooms, |room| room.zone) {
        let is_held = |room: &&Room| room.usage.share.conditioning != Conditioning::Unconditioned;
        let largest =
            in_zone.into_iter().filter(is_held).max_by(|a, b| a.area_m2.total_cmp(&b.area_m2));
        if let Some(room) = largest.filter(|room| !has_setpoints(model.object(room.zone))) {
            let key = (room.usage.building_type, room.usage.share.space_type);
            zones.entry(key).or_insert((room.usage, Vec::new())).1.push(room.zone);
        }
    }
    for (usage, zones) in zones.values() {
        let held = schedules(model, context, *usage)?;
        set_thermostats(model, zones, held.map(Some))?;
    }
    let prototype = Prototype::of(context.building_type);
    let [heating, setback, cooling, setup] = prototype.thermostat;
    let mut value = format!("{heating} and {cooling} C in most rooms");
    if setback != heating {
        value +=
            &format!("; {setback} and {setup} C when closed, with {RECOVERY_HOURS} h to recover");
    }
    match zones.is_empty() {
        true => assumed.note("Setpoints", "left as they were", "the model"),
        false => assumed.note("Setpoints", value, prototype.source),
    }
    Ok(())
}

/// For heating and for cooling.
fn schedules(
    model: &mut Document,
    context: &Context,
    usage: Usage,
) -> Result<[ObjectId; 2], Rejected> {
    let prototype = Prototype::of(usage.building_type);
    let [heating, setback, cooling, setup] = match usage.share.conditioning {
        // From 2016 a room that is not let is held at 60 and 80 F (6.4.3.3.5).
        Conditioning::VacantRoom if context.code.template.year() >= 2016 => {
            [15.6, 15.6, 26.7, 26.7]
        }
        _ => usage.share.thermostat.unwrap_or(prototype.thermostat),
    };
    // A clinic's fans never stop, so it states its opening hours apart.
    let subject = if prototype.schedules.contains_key("comfort") { "comfort" } else { "operation" };
    let (hours, open) = usage.week(subject);
    let mut schedule = |side: &str, comfort: f64, closed: f64| {
        let week: Week =
            open.map_days(recovery).map(|at| rounded(closed + (comfort - closed) * at, 1));
        let name = match week.is_constant() {
            true => format!("{side} {comfort} C"),
            false => format!("{} {comfort} C", hours.replace(subject, side)),
        };
        let week = if prototype.is_sized_without_setback { week.sized_at(comfort) } else { week };
        week.schedule(model, usage.building_type, &name, Purpose::Setpoint)
    };
    Ok([schedule("heating", heating, setback)?, schedule("cooling", cooling, setup)?])
}

/// How far each hour is from setback to comfort.
fn recovery(open: &Hours) -> Hours {
    from_fn(|hour| {
        let wait = open[hour..].iter().take(RECOVERY_HOURS + 1).position(|on| *on > 0.0);
        wait.map_or(0.0, |hours| 1.0 - hours as f64 / (RECOVERY_HOURS + 1) as f64)
    })
}
