//! Windows by their share of a wall.

use bem_document::{Document, Object, ObjectId, Rejected, reject};

use super::openings::{host_face, insert, mirror, seen_in};
use super::stem;
use crate::delete;
use crate::geometry::clip::{Keep, clip_exactly};
use crate::geometry::divide::{Trapezoid, beside, trapezoids};
use crate::geometry::ring::{self, Ring, Spot};
use crate::geometry::{gross_area, outline};
use crate::surfaces::{Kind, kind, openings, partner, surface_type};

/// What stays of the wall around a window: an inch, as in the SDK.
const MARGIN: f64 = 0.0254;
/// New windows take these from the largest one that they replace.
const CARRIED_OVER: [&str; 3] = ["sub_surface_type", "construction_name", "frame_and_divider_name"];

pub struct Glazed {
    pub windows: Vec<ObjectId>,
    /// Lower than was asked for, if the glass would not fit otherwise.
    pub sill: f64,
    /// How many windows went.
    pub replaced: usize,
    /// What else changed because they did.
    pub warnings: Vec<String>,
}

/// Of several walls, one that has no room for so much glass is left as it is, with a warning.
pub fn glaze_all(
    model: &mut Document,
    walls: &[ObjectId],
    ratio: f64,
    sill: f64,
) -> Result<Glazed, Rejected> {
    let mut all = Glazed { windows: Vec::new(), sill, replaced: 0, warnings: Vec::new() };
    let mut refusals = Vec::new();
    for &wall in walls {
        match model.transact(|model| glaze(model, wall, ratio, sill)) {
            Ok(one) => {
                all.windows.extend(one.windows);
                all.warnings.extend(one.warnings);
                (all.sill, all.replaced) = (all.sill.min(one.sill), all.replaced + one.replaced);
            }
            Err(Rejected(reason)) => refusals.push(reason),
        }
    }
    if all.windows.is_empty() && !refusals.is_empty() {
        return Err(Rejected(refusals.swap_remove(0)));
    }
    all.warnings.splice(..0, refusals.iter().map(|reason| format!("Left as it was: {reason}")));
    Ok(all)
}

/// Replaces a wall's windows by a band of glass with this share of its gross area. The band follows
/// the wall's outline, and goes around its doors.
pub fn glaze(
    model: &mut Document,
    id: ObjectId,
    ratio: f64,
    sill: f64,
) -> Result<Glazed, Rejected> {
    let wall = model.object(id);
    if !(ratio > 0.0 && ratio < 1.0) {
        reject!("ratio must be between 0 and 1, such as 0.4 for 40 %, not {ratio}.");
    }
    if !(0.0..).contains(&sill) {
        reject!("sill_height_m must be 0 or more, not {sill}.");
    }
    if kind(wall) != Kind::Wall {
        reject!("{wall} is {}, not Wall. create_subsurface adds a skylight.", surface_type(wall));
    }
    let face = host_face(wall)?;
    let is_a_window = |it: &Object| {
        it.get("sub_surface_type").is_some_and(|it| it.to_ascii_lowercase().ends_with("window"))
    };
    let (old, doors): (Vec<_>, Vec<_>) = openings(wall).partition(is_a_window);
    let largest = old.iter().copied().max_by(|a, b| gross_area(*a).total_cmp(&gross_area(*b)));
    let carried = CARRIED_OVER.map(|field| Some((field, largest?.get(field)?.into_owned())));
    let frame = largest.and_then(|it| it.target("frame_and_divider_name")?.number("frame_width"));

    let doors: Vec<_> =
        doors.into_iter().map(|door| seen_in(&face.plane, &outline(door))).collect();
    let room = room(&face.ring, doors, MARGIN + frame.unwrap_or(0.0));
    let (gross, [[_, foot], [_, top]]) = (ring::area(&face.ring), ring::bounds(&face.ring));
    let Some(panes) = band(&room, ratio * gross, [foot, (foot + sill).min(top), top]) else {
        let most = (area(&panes_between(&room, foot, top)) / gross * 1000.0).floor() / 1000.0;
        reject!(
            "{wall} has room for a ratio of at most {most}, inside its edges and around its doors. Ask for less."
        );
    };

    let leaving: Vec<_> =
        old.iter().flat_map(|it| [Some(*it), partner(*it)]).flatten().map(|it| it.id).collect();
    let (replaced, mut warnings) = (old.len(), Vec::new());
    if replaced > 0 {
        let deleted = delete(model, &leaving, true)?;
        let attached = deleted.removed.iter().filter(|it| it.object_type != "OS:SubSurface");
        warnings.extend(
            attached
                .map(|it| format!("{} {:?} went with the old windows.", it.object_type, it.name)),
        );
        warnings.extend(deleted.changed.into_iter().chain(deleted.warnings));
    }
    let sill = ring::bounds(&panes.concat())[0][1] - foot;
    let (name, mut windows) = (stem(model, id, " Window"), Vec::new());
    for pane in panes {
        let window = insert(model, &name, id, "FixedWindow", &face.plane, pane)?;
        carried.iter().flatten().try_for_each(|(field, value)| model.set(window, field, value))?;
        mirror(model, window, id)?;
        windows.push(window);
    }
    Ok(Glazed { windows, sill, replaced, warnings })
}

/// Where glass can go.
fn room(wall: &Ring, mut taken: Vec<Ring>, margin: f64) -> Vec<Trapezoid> {
    let strips: Vec<_> = taken.iter().chain([wall]).flat_map(|ring| border(ring, margin)).collect();
    taken.extend(strips);
    clip_exactly(std::slice::from_ref(wall), &taken, Keep::Difference)
        .iter()
        .flat_map(trapezoids)
        .collect()
}

/// A strip on both sides of each edge, long enough to meet the next in a mitre.
fn border(outline: &Ring, margin: f64) -> Vec<Ring> {
    let corners: Vec<_> = ring::corners(&ring::tidied(outline.clone())).collect();
    let mitre = |[a, b, c]: [Spot; 3], from: Spot| {
        let ahead = (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]);
        let beyond = margin * (ring::turn(a, b, c).abs().atan2(ahead) / 2.0).tan().min(1.0);
        ring::between(from, b, 1.0 + beyond / ring::distance(from, b))
    };
    let strip = |(start, end): (&[Spot; 3], &[Spot; 3])| {
        beside([mitre(*start, end[1]), mitre(*end, start[1])], 0.0, [-margin, margin])
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).map(strip).collect()
}

fn panes_between(room: &[Trapezoid], sill: f64, head: f64) -> Vec<Ring> {
    room.iter().filter_map(|part| part.between(sill, head)).collect()
}

fn area(panes: &[Ring]) -> f64 {
    panes.iter().map(|pane| ring::area(pane)).sum()
}

/// Panes of the wanted area: up from the sill, and then down from it.
fn band(room: &[Trapezoid], wanted: f64, [foot, sill, top]: [f64; 3]) -> Option<Vec<Ring>> {
    let of_height = |height: f64| panes_between(room, sill.min(top - height), sill + height);
    let (mut low, mut high) = (0.0, top - foot);
    if area(&of_height(high)) < wanted {
        return None;
    }
    while high - low > 1e-11 * (top - foot) {
        let middle = (low + high) / 2.0;
        *if area(&of_height(middle)) < wanted { &mut low } else { &mut high } = middle;
    }
    // A pane appears only once it is more than a sliver, so the area can overshoot.
    let mut panes = of_height(high);
    let share = wanted / area(&panes);
    for pane in &mut panes {
        let middle = pane.iter().map(|spot| spot[0]).sum::<f64>() / pane.len() as f64;
        pane.iter_mut().for_each(|spot| spot[0] = middle + (spot[0] - middle) * share);
    }
    Some(panes)
}
