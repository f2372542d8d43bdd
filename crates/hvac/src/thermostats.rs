//! The thermostats that a zone's equipment needs. The engine cannot size it without one.

use bem_building::contents::{set_thermostats, setpoint_schedule};
use bem_document::{Object, ObjectId, Rejected};

use crate::equipment::USUAL_SETPOINTS_C;
use crate::topology::Builder;

/// Prototype buildings give their attics and plenums a thermostat with no schedule.
pub fn has_setpoints(zone: Object) -> bool {
    zone.target("thermostat_name").is_some_and(|it| !it.targets().is_empty())
}

/// Gives the usual setpoints to the zones that have none. Returns a warning if there were any.
pub fn add_missing(b: &mut Builder, zones: &[ObjectId]) -> Result<Option<String>, Rejected> {
    let bare: Vec<_> = zones.iter().copied().filter(|it| !has_setpoints(b.object(*it))).collect();
    let Some(&first) = bare.first() else { return Ok(None) };
    let [heating, cooling] = USUAL_SETPOINTS_C;
    let held = [setpoint_schedule(b.model, heating)?, setpoint_schedule(b.model, cooling)?];
    set_thermostats(b.model, &bare, held.map(Some))?;
    Ok(Some(format!(
        "{} of the zones, first {}, had no thermostat and got one at {heating} and {cooling} C.",
        bare.len(),
        b.name(first)
    )))
}
