//! Slabs by their F-factor and basement walls by their C-factor, as the code rates them.

use bem_building::geometry::{Point, gross_area, outline};
use bem_building::surfaces::{Kind, boundary, kind};
use bem_building::{Space, add, handle};
use bem_document::{Document, Object, ObjectId, Rejected, extremes, rounded};
use serde_json::json;

/// In m: how far a wall's foot may lie from a slab's edge, and still stand on it.
const NEAR: f64 = 0.05;
/// In m2 K/W: the engine's slab and air films, which an F-factor must leave room for.
const LEAST_RESISTANCE: f64 = 0.25;

/// A surface against the ground. Lengths are in m.
pub enum Contact {
    Slab { area: f64, exposed: f64 },
    Wall { depth: f64 },
}

/// Those of a space that have no construction of their own.
pub fn contacts(space: &Space) -> Vec<(ObjectId, Contact)> {
    let is_buried = |it: &&Object| {
        boundary(**it).starts_with("Ground") && it.get("construction_name").is_none()
    };
    let contact = |surface: &Object| {
        let (shape, area) = (outline(*surface), gross_area(*surface));
        let contact = match kind(*surface) {
            Kind::Floor => {
                let is_outer =
                    |it: &&Object| kind(**it) == Kind::Wall && boundary(**it) == "Outdoors";
                let walls = space.surfaces.iter().filter(is_outer);
                let feet: Vec<_> = walls.flat_map(|wall| edges(&outline(*wall).0)).collect();
                let under = |edge| feet.iter().map(|foot| overlap(edge, *foot)).sum::<f64>();
                Contact::Slab { area, exposed: edges(&shape.0).into_iter().map(under).sum() }
            }
            Kind::Wall => {
                let [foot, top] = extremes(shape.heights())?;
                Contact::Wall { depth: (top - foot).max(-foot) }
            }
            _ => return None,
        };
        (area > 0.0).then_some((surface.id, contact))
    };
    space.surfaces.iter().filter(is_buried).filter_map(contact).collect()
}

fn edges(corners: &[Point]) -> Vec<[Point; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| [*a, *b]).collect()
}

/// The length that two edges share.
fn overlap([from, to]: [Point; 2], other: [Point; 2]) -> f64 {
    let along = [0, 1, 2].map(|i| to[i] - from[i]);
    let length = along.iter().map(|it| it * it).sum::<f64>().sqrt();
    let place = |point: Point| {
        let offset = [0, 1, 2].map(|i| point[i] - from[i]);
        let at = (0..3).map(|i| offset[i] * along[i]).sum::<f64>() / length;
        let aside = offset.iter().map(|it| it * it).sum::<f64>() - at * at;
        (aside < NEAR * NEAR).then_some(at.clamp(0.0, length))
    };
    place(other[0]).zip(place(other[1])).map_or(0.0, |(a, b)| (a - b).abs())
}

/// `factors` are F in W/m K and C in W/m2 K.
pub fn build(
    model: &mut Document,
    surface: ObjectId,
    contact: &Contact,
    [f_factor, c_factor]: [f64; 2],
) -> Result<(), Rejected> {
    // An empty sum is -0, and adding zero takes the sign off.
    let short = |value: f64| rounded(value, 4);
    let (type_name, word, fields) = match *contact {
        Contact::Slab { area, exposed } => {
            let exposed = exposed.min(area / (f_factor * LEAST_RESISTANCE));
            let fields = json!({ "f_factor": short(f_factor), "area": area, "perimeterexposed": short(exposed) });
            ("OS:Construction:FfactorGroundFloor", "Slab", fields)
        }
        Contact::Wall { depth } => {
            let fields = json!({ "c_factor": short(c_factor), "height": depth });
            ("OS:Construction:CfactorUndergroundWall", "Below Grade", fields)
        }
    };
    let stem: String = model.object(surface).name().unwrap_or_default().chars().take(80).collect();
    let construction = add(model, type_name, &format!("{stem} {word}"), fields)?;
    model.set(surface, "construction_name", &handle(model, construction))?;
    Ok(model.set(surface, "outside_boundary_condition", "GroundFCfactorMethod")?)
}
