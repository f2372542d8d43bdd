//! Where the things are that bound no room, or have no vertices: shades, partitions, and an IDF's
//! simple windows and doors.

use std::array;

use bem_document::Object;

use super::polygon::{cross, length, minus};
use super::{Frame, Plane, Point, Polygon, has_rule, outline, rectangle, vertices};
use crate::patterns::{Patterns, bare_type, says};
use crate::surfaces::host;

pub const SHADES: Patterns = Patterns("Shading:* ShadingSurface");
pub const PARTITIONS: Patterns = Patterns("InteriorPartitionSurface");

/// Any surface, opening, shade or partition in world coordinates. A pair of fins has two outlines,
/// and what hangs on something that is missing has none.
pub fn outlines(object: Object) -> Vec<Polygon> {
    let family = bare_type(object);
    if family.starts_with("Shading:Overhang") || family.starts_with("Shading:Fin") {
        let window = object.target("window_or_door_name").filter(|it| !SHADES.has(*it));
        let around = window.and_then(|window| Sheet::of(outlines(window).first()?));
        return around.map(|around| fittings(object, &around)).unwrap_or_default();
    }
    if SHADES.has(object) || PARTITIONS.has(object) {
        return vec![free_standing(object)];
    }
    if object.position("starting_x_coordinate").is_some()
        && object.position("azimuth_angle").is_none()
    {
        return simple_opening(object).into_iter().collect();
    }
    vec![outline(object)]
}

fn free_standing(object: Object) -> Polygon {
    let is_rectangle = object.position("azimuth_angle").is_some();
    let system =
        if is_rectangle { "rectangular_surface_coordinate_system" } else { "coordinate_system" };
    let building = Frame::of_building(object.document);
    let group = object.target("shading_surface_group_name");
    let group = group.or(object.target("interior_partition_surface_group_name"));
    let outer = match (group, object.target("base_surface_name")) {
        (Some(group), _) => match group.target("space_name") {
            Some(space) => Frame::of(space),
            None if says(group, "shading_surface_type", "Site") => Frame::WORLD,
            None => building,
        },
        _ if !has_rule(object, system, "Relative") => Frame::WORLD,
        (_, Some(base)) => base.target("zone_name").map_or(Frame::WORLD, Frame::of),
        _ if bare_type(object).starts_with("Shading:Building") => building,
        _ => Frame::WORLD,
    };
    let inner = group.map_or(Frame::WORLD, Frame::own);
    let points = if is_rectangle { rectangle(object) } else { vertices(object) };
    let polygon = Polygon(points.into_iter().map(|it| outer.place(inner.place(it))).collect());
    let is_reversed = !is_rectangle && has_rule(object, "vertex_entry_direction", "Clockwise");
    if is_reversed { polygon.reversed() } else { polygon }
}

/// The rectangle around a surface, as seen from outside.
struct Sheet {
    lower_left: Point,
    /// To the right, up and outwards.
    axes: [Point; 3],
    width: f64,
    height: f64,
}

impl Sheet {
    fn of(polygon: &Polygon) -> Option<Self> {
        let plane = Plane::of(polygon)?;
        let ring = plane.flatten(polygon);
        let end = |axis: usize, pick: fn(f64, f64) -> f64| {
            ring.iter().map(|spot| spot[axis]).reduce(pick).unwrap_or_default()
        };
        let (left, right) = (end(0, f64::min), end(0, f64::max));
        let (bottom, top) = (end(1, f64::min), end(1, f64::max));
        Self::of_rectangle(&plane.lift(&[[left, top], [left, bottom], [right, bottom]]).0)
    }

    /// From corners that run counterclockwise from the upper left one.
    fn of_rectangle(corners: &[Point]) -> Option<Self> {
        let &[upper_left, lower_left, lower_right, ..] = corners else { return None };
        let (along, rise) = (minus(lower_right, lower_left), minus(upper_left, lower_left));
        let (width, height) = (length(along), length(rise));
        let (right, up) = (along.map(|part| part / width), rise.map(|part| part / height));
        let axes = [right, up, cross(right, up)];
        (width > 0.0 && height > 0.0).then_some(Self { lower_left, axes, width, height })
    }

    /// The polygon whose corners are so far to the right, up and outwards.
    fn polygon(&self, corners: [Point; 4]) -> Polygon {
        let offset = |steps: Point, i: usize| -> f64 {
            steps.iter().zip(self.axes).map(|(step, axis)| step * axis[i]).sum()
        };
        Polygon(corners.map(|it| array::from_fn(|i| self.lower_left[i] + offset(it, i))).into())
    }
}

fn simple_opening(opening: Object) -> Option<Polygon> {
    let base = host(opening)?;
    // A level rectangle has its own idea of up, which its bearing gives.
    let sheet = match base.position("azimuth_angle") {
        Some(_) => Sheet::of_rectangle(&outline(base).0),
        None => Sheet::of(&outline(base)),
    };
    let value = |field| opening.number(field).unwrap_or(0.0);
    let (left, bottom) = (value("starting_x_coordinate"), value("starting_z_coordinate"));
    let (right, top) = (left + value("length"), bottom + value("height"));
    let corners = [[left, top], [left, bottom], [right, bottom], [right, top]];
    Some(sheet?.polygon(corners.map(|[x, y]| [x, y, 0.0])))
}

/// An overhang, or the fins that have a depth. Their fields' names differ by version, and their
/// order does not.
fn fittings(shade: Object, window: &Sheet) -> Vec<Polygon> {
    let value = |at: usize| {
        let key = shade.field_at(2 + at).map(|field| &field.key);
        key.and_then(|key| shade.number(key)).unwrap_or(0.0)
    };
    let unit = |size| if bare_type(shade).ends_with(":Projection") { size } else { 1.0 };
    if bare_type(shade).starts_with("Shading:Overhang") {
        let [above, tilt, left, right, depth] = array::from_fn(value);
        let ((sin, cos), depth) = (tilt.to_radians().sin_cos(), depth * unit(window.height));
        let (root, right) = (window.height + above, window.width + right);
        let (tip, out) = (root + depth * cos, depth * sin);
        let corners =
            [[-left, tip, out], [-left, root, 0.0], [right, root, 0.0], [right, tip, out]];
        return vec![window.polygon(corners)];
    }
    let fin = |(first, edge, away): (usize, f64, f64)| {
        let [extension, above, below, tilt, depth] = array::from_fn(|at| value(first + at));
        let ((sin, cos), depth) = (tilt.to_radians().sin_cos(), depth * unit(window.width));
        let (root, top) = (edge + away * extension, window.height + above);
        // In the engine, either fin leans to the right below 90 degrees.
        let (tip, out) = (root + depth * cos, depth * sin);
        let corners = [[root, top, 0.0], [root, -below, 0.0], [tip, -below, out], [tip, top, out]];
        (depth > 0.0).then(|| window.polygon(corners))
    };
    [(0, 0.0, -1.0), (5, window.width, 1.0)].into_iter().filter_map(fin).collect()
}
