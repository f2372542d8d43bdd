//! What the tools made for the user must follow any later edit, whichever tool makes it.

use bem_document::{Document, Format, Rejected};

use super::loads::withdraw_stand_ins;
use super::{Family, refresh_design_days};
use crate::patterns::Patterns;

/// With loads, the types that decide which schedule drives what.
const DECIDING: Patterns =
    Patterns("Schedule:* DefaultScheduleSet Thermostat* Space SpaceType Building BuildingStory");

/// Call it at the end of a transaction. It withdraws stand-in schedules that a set now reaches, and
/// derives design days anew.
pub fn follow_changes(model: &mut Document) -> Result<(), Rejected> {
    let decides = |it| DECIDING.has(it) || Family::LOADS.types.has(it);
    if model.format() != Format::Osm || !model.touched().any(decides) {
        return Ok(());
    }
    withdraw_stand_ins(model)?;
    let rulesets: Vec<_> = model.of_type("OS:Schedule:Ruleset").map(|ruleset| ruleset.id).collect();
    rulesets.into_iter().try_for_each(|id| refresh_design_days(model, id))
}
