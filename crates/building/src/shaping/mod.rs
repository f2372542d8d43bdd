//! Gives an OSM its shape: spaces, surfaces and openings, and what lies on their other sides.
//! A failed edit may be half done, so make them in a [`Document::transact`].

mod boundary;
mod boundary_fields;
mod drawing;
mod glazing;
mod matching;
mod openings;
mod rooms;

use bem_document::{Document, ObjectId, Rejected, reject, rounded};

pub use self::boundary::{Boundary, set_boundary};
pub use self::boundary_fields::NewBoundary;
pub use self::glazing::{Glazed, glaze, glaze_all};
pub use self::matching::{Matching, match_surfaces};
pub use self::openings::add_opening;
pub use self::rooms::{add_space, add_surface, add_zone, extrude, storey_level};
use crate::geometry::ring::{self, Ring};
use crate::geometry::{Frame, Plane, Point};
use crate::surfaces::{FACING, OPENINGS};

/// Replaces the vertices of a surface, an opening or a shade, unchecked.
pub fn set_vertices(model: &mut Document, id: ObjectId, points: &[Point]) -> Result<(), Rejected> {
    let object = model.object(id);
    let Some(count_at) = object.position("number_of_vertices") else {
        reject!("{object} has no vertices.");
    };
    let mut values = object.to_values();
    values.resize(count_at, String::new());
    values.push(String::new());
    // Turning and cutting leave noise in the last digits. Adding zero takes the sign off -0.
    let written = |metres: &f64| rounded(*metres, 9).to_string();
    values.extend(points.iter().flatten().map(written));
    Ok(model.set_all(id, values)?)
}

/// Gives a surface or an opening an outline in a plane of the world.
fn draw(model: &mut Document, id: ObjectId, plane: &Plane, ring: Ring) -> Result<(), Rejected> {
    let frame = Frame::around(model.object(id));
    let mut points = plane.lift(&ring).0;
    points.rotate_left(ring::upper_left(&ring));
    set_vertices(model, id, &points.into_iter().map(|it| frame.local(it)).collect::<Vec<_>>())
}

/// A copy with the next free name, and nothing on its other side.
fn sibling(model: &mut Document, original: ObjectId) -> Result<ObjectId, Rejected> {
    let (type_name, mut values) =
        (model.object(original).type_name().into_owned(), model.object(original).to_values());
    let id = model.add(&type_name)?;
    values
        .splice(..2, [crate::handle(model, id), model.free_name(id, &stem(model, original, " 1"))]);
    model.set_all(id, values)?;
    model.set(id, FACING, "")?;
    Ok(id)
}

/// An object's name with an ending, short enough for the engine with a number after it.
fn stem(model: &Document, id: ObjectId, ending: &str) -> String {
    let name = model.object(id).name().unwrap_or_default();
    name.chars().take(80).collect::<String>() + ending
}

/// Makes two surfaces, or two openings, each other's other side.
fn pair(model: &mut Document, one: ObjectId, other: ObjectId) -> Result<(), Rejected> {
    for (side, behind) in [(one, other), (other, one)] {
        link(model, side, FACING, behind)?;
        if OPENINGS.has(model.object(side)) {
            // The engine takes no frame indoors.
            model.set(side, "frame_and_divider_name", "")?;
        } else {
            boundary::expose(model, side, "Surface")?;
        }
    }
    Ok(())
}

fn link(model: &mut Document, from: ObjectId, field: &str, to: ObjectId) -> Result<(), Rejected> {
    let handle = crate::handle(model, to);
    Ok(model.set(from, field, &handle)?)
}
