//! Air that comes in through the envelope, the loading docks and the entrance doors.

use bem_document::units::{CFM, SQUARE_FOOT};
use bem_document::{Rejected, rounded};
use bem_hvac::fields;
use bem_hvac::topology::{Builder, Fields};
use bem_standards::{Occupancy, ashrae_zone};

use super::rooms::{Group, Part, Room};
use super::week::Purpose;
use super::{Conditioning, Prototype};
use crate::{Assumptions, Context};

const TYPE: &str = "SpaceInfiltration:DesignFlowRate";
/// In cfm/ft2 at 75 Pa, as the prototypes have it with the air barrier of 5.4.3.1 and without.
const TIGHT: f64 = 1.0;
const LEAKY: f64 = 1.8;
/// From that rate to the design flow through the walls (Appendix G).
const AT_DESIGN_WIND: f64 = 0.112;
/// For each m/s of wind.
const WIND_COEFFICIENT: f64 = 0.224;

pub(super) fn add(
    b: &mut Builder,
    context: &Context,
    groups: &[Group],
    parts: &[Part],
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    if b.model.of_type(&format!("OS:{TYPE}")).next().is_some() {
        assumed.note("Infiltration", "left as it was", "the model");
        return Ok(());
    }
    groups.iter().try_for_each(|group| add_leaks(b, context, group))?;
    let mut doors_m3_s = 0.0;
    for part in parts {
        doors_m3_s += add_doors(b, part)?;
    }
    let rate = leakage(context, Occupancy::Nonresidential);
    let value = format!(
        "{:.1} L/s per m2 of wall at 75 Pa, wind-driven; {doors_m3_s:.2} m3/s through open doors",
        rate * CFM / SQUARE_FOOT * 1000.0
    );
    let barrier = if rate == TIGHT { "with" } else { "without" };
    assumed.note("Infiltration", value, format!("PNNL prototypes, {barrier} an air barrier"));
    Ok(())
}

/// An air barrier is required from 2010, but not of semiheated space in zones up to 6.
fn leakage(context: &Context, occupancy: Occupancy) -> f64 {
    let is_exempt = occupancy == Occupancy::Semiheated && ashrae_zone(context.climate_zone).0 <= 6;
    if context.code.template.year() < 2010 || is_exempt { LEAKY } else { TIGHT }
}

fn add_leaks(b: &mut Builder, context: &Context, group: &Group) -> Result<(), Rejected> {
    let exposed: Vec<_> = group.rooms.iter().filter(|room| room.facade_m2(b.model) > 0.0).collect();
    if exposed.is_empty() {
        return Ok(());
    }
    let (usage, share) = (group.usage, group.usage.share);
    let (hours, operation) = usage.week("operation");
    let left = Prototype::of(usage.building_type).leakage_while_open;
    let schedule = operation.map(|on| if on > 0.0 { left } else { 1.0 }).schedule(
        b.model,
        usage.building_type,
        &hours.replace("operation", "infiltration"),
        Purpose::Fraction,
    )?;
    let wind: Fields = fields! {
        schedule_name: schedule,
        constant_term_coefficient: 0.0,
        velocity_term_coefficient: WIND_COEFFICIENT,
    };
    let flow = leakage(context, share.occupancy) * AT_DESIGN_WIND * CFM / SQUARE_FOOT;
    let walls = fields! {
        design_flow_rate_calculation_method: "Flow/ExteriorWallArea",
        flow_per_exterior_surface_area: rounded(flow, 8),
    };
    // The engine warns of each space that inherits this and has no facade.
    let places = match exposed.len() == group.rooms.len() {
        true => vec![group.space_type],
        false => exposed.iter().map(|room| room.space).collect(),
    };
    for place in places {
        let name = format!("{} Infiltration", b.name(place));
        b.make(TYPE, &name, &[wind, walls, fields! { space_or_spacetype_name: place }].concat())?;
    }
    if share.dock_l_s_m2 > 0.0 {
        let docks = fields! {
            space_or_spacetype_name: group.space_type,
            design_flow_rate_calculation_method: "Flow/Area",
            flow_per_space_floor_area: rounded(share.dock_l_s_m2 / 1000.0, 8),
        };
        b.make(TYPE, &group.name("Docks"), &[wind, docks].concat())?;
    }
    Ok(())
}

/// Shares the flow, by floor area, among the lowest entrance rooms on a facade. Returns the flow.
fn add_doors(b: &mut Builder, part: &Part) -> Result<f64, Rejected> {
    let flow = part.prototype.doors_m3_s * part.scale;
    let entrances = entrances(b, part);
    if flow == 0.0 || entrances.is_empty() {
        return Ok(0.0);
    }
    let schedule = entrances[0].usage.schedule(b.model, "doors", Purpose::Fraction)?;
    let per_m2 = flow / super::rooms::floor_area(&entrances);
    for room in entrances {
        let own = fields! {
            space_or_spacetype_name: room.space,
            schedule_name: schedule,
            design_flow_rate_calculation_method: "Flow/Space",
            design_flow_rate: rounded(per_m2 * room.area_m2, 5),
        };
        b.make(TYPE, &format!("{} Doors", b.name(room.space)), own)?;
    }
    Ok(flow)
}

/// Where no room of an entrance's type is on the ground storey's facade, any heated one stands in.
fn entrances<'a>(b: &Builder, part: &Part<'a>) -> Vec<&'a Room> {
    let on_facades = part.rooms.iter().filter(|room| room.facade_m2(b.model) > 0.0);
    let levels: Vec<_> = on_facades.map(|room| (*room, room.level(b.model))).collect();
    let ground = levels.iter().map(|(_, level)| *level).fold(f64::MAX, f64::min);
    let lowest = levels.iter().filter(|(_, level)| *level < ground + 1.0).map(|(room, _)| *room);
    let (own, others): (Vec<_>, Vec<_>) = lowest.partition(|room| room.usage.share.is_entrance);
    let is_heated = |room: &&Room| room.usage.share.conditioning != Conditioning::Unconditioned;
    if own.is_empty() { others.into_iter().filter(is_heated).collect() } else { own }
}
