//! A bar's windows and skylights.

use bem_building::geometry::{gross_area, outline, vertices};
use bem_building::shaping::{add_opening, glaze_all};
use bem_building::surfaces::{Kind, kind, openings};
use bem_building::{delete, spaces};
use bem_document::units::{FOOT, SQUARE_FOOT};
use bem_document::{Document, Object, ObjectId, Rejected};
use bem_hvac::equipment::marks;
use bem_standards::{ClimateZone, Template, ashrae_zone};
use foldhash::HashMap;

use super::BAR;
use super::drawing::Wall;
use crate::Assumptions;
use crate::usage::Usage;

/// In m.
const SILL: f64 = 0.9;
/// A wall that is narrower or lower, in m, has no window.
const LEAST_SIDE: f64 = 1.0;
/// If the rooms that have windows would need more glass than this, all rooms get some.
const MOST_GATHERED: f64 = 0.7;
/// Skylights take 3 % of a daylight area that covers half the floor.
const SKYLIGHT_SHARE: f64 = 0.015;
const SKYLIGHT: &str = " Code Skylight";

/// `share` is of all the walls. Returns where the glass went.
pub(super) fn add_windows(
    model: &mut Document,
    walls: &[Wall],
    share: f64,
    is_even: bool,
) -> Result<&'static str, Rejected> {
    let area = |walls: &[&Wall]| -> f64 {
        walls.iter().map(|wall| gross_area(model.object(wall.id)) * wall.multiplier).sum()
    };
    let has_room = |wall: &&Wall| {
        let surface = model.object(wall.id);
        let height = height(surface);
        height.min(gross_area(surface) / height) >= LEAST_SIDE
    };
    let glass = share * area(&walls.iter().collect::<Vec<_>>());
    let all: Vec<_> = walls.iter().filter(has_room).collect();
    let lit: Vec<_> = all.iter().copied().filter(|wall| wall.has_windows).collect();
    let is_gathered = !is_even && lit.len() < all.len() && glass <= MOST_GATHERED * area(&lit);
    let chosen = if is_gathered { lit } else { all };
    let (ratio, ids) = (glass / area(&chosen), chosen.iter().map(|it| it.id).collect::<Vec<_>>());
    if let Some(refusal) = glaze_all(model, &ids, ratio, SILL)?.warnings.into_iter().next() {
        return Err(Rejected(format!("wwr {share} does not fit. {refusal}")));
    }
    Ok(if is_gathered { "in the rooms that have windows" } else { "on every wall" })
}

fn height(surface: Object) -> f64 {
    let shape = outline(surface);
    shape.heights().fold(f64::MIN, f64::max) - shape.heights().fold(f64::MAX, f64::min)
}

/// Gives a bar the skylights that section 5.5.4.2.3 asks of large, high rooms under a roof, in place
/// of those that it got here before. Geometry that was drawn elsewhere stays as it is.
pub fn set_skylights(
    model: &mut Document,
    template: Template,
    zone: ClimateZone,
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    if model.first("OS:Building").and_then(|building| marks::read(building, BAR)).is_none() {
        return Ok(());
    }
    let is_ours = |it: &Object| it.name().is_some_and(|name| name.ends_with(SKYLIGHT));
    let old: Vec<_> = model.of_type("OS:SubSurface").filter(is_ours).map(|it| it.id).collect();
    delete(model, &old, true)?;
    let least_ft2 = match (template.year(), ashrae_zone(zone).0) {
        (..2010, _) | (_, 6..) => return Ok(()),
        (2010, _) => 5000.0,
        _ => 2500.0,
    };
    let mut lit = Vec::new();
    for (space_type, roofs) in high_roofs(model) {
        let area: f64 = roofs.iter().map(|id| gross_area(model.object(*id))).sum();
        if area >= least_ft2 * SQUARE_FOOT {
            roofs.into_iter().try_for_each(|roof| add_skylight(model, roof))?;
            lit.push(space_type);
        }
    }
    if !lit.is_empty() {
        let value = format!("{} % of the roof over {}", 100.0 * SKYLIGHT_SHARE, lit.join(", "));
        assumed.note("Skylights", value, format!("{template} 5.5.4.2.3"));
    }
    Ok(())
}

/// Those with no opening, by space type, since the zones of one type are one room.
fn high_roofs(model: &Document) -> Vec<(&'static str, Vec<ObjectId>)> {
    let mut by_type = HashMap::<_, Vec<_>>::default();
    for space in spaces(model) {
        let Some(usage) = Usage::of_space(space.object).filter(|it| it.share.is_toplit) else {
            continue;
        };
        if space.size().height_m > Some(15.0 * FOOT) {
            let is_free = |it: &&Object| kind(**it) == Kind::Roof && openings(**it).count() == 0;
            let roofs = space.surfaces.iter().filter(is_free).map(|it| it.id);
            by_type.entry(usage.share.space_type).or_default().extend(roofs);
        }
    }
    let mut all: Vec<_> = by_type.into_iter().collect();
    all.sort();
    all
}

/// The roof's own outline, shrunk about its middle.
fn add_skylight(model: &mut Document, roof: ObjectId) -> Result<(), Rejected> {
    let surface = model.object(roof);
    let corners = vertices(surface);
    if corners.len() > 4 || gross_area(surface) * SKYLIGHT_SHARE < 0.1 {
        return Ok(());
    }
    let middle =
        [0, 1, 2].map(|i| corners.iter().map(|it| it[i]).sum::<f64>() / corners.len() as f64);
    let shrunk = |corner: &[f64; 3]| {
        [0, 1, 2].map(|i| middle[i] + (corner[i] - middle[i]) * SKYLIGHT_SHARE.sqrt())
    };
    let name = format!("{}{SKYLIGHT}", surface.name().unwrap_or_default());
    add_opening(model, &name, roof, corners.iter().map(shrunk).collect(), "Skylight").map(drop)
}
