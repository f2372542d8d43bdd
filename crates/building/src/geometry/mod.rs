//! Where surfaces are.
//!
//! ```text
//! placed            shades, partitions and simple openings
//! contacts, shell   which surfaces lie back to back; whether a room's surfaces close
//! overlaps, boxes   which rooms reach into each other; which things are near
//! clip, divide      outlines cut by each other, and into simple parts
//! plane, ring       a surface in its own two dimensions
//! polygon           a surface in space
//! ```

mod boxes;
pub(crate) mod clip;
mod contacts;
pub(crate) mod divide;
mod overlaps;
mod placed;
mod plane;
mod polygon;
pub(crate) mod ring;
mod shell;

use bem_document::{Document, Format, Object, number};

pub(crate) use self::boxes::Bounds;
pub(crate) use self::contacts::{Face, contacts};
pub(crate) use self::overlaps::overlaps;
pub use self::placed::{PARTITIONS, SHADES, outlines};
pub use self::plane::Plane;
pub use self::polygon::{COMPASS, Point, Polygon, dot};
pub(crate) use self::polygon::{distance, enclosed_volume};
pub(crate) use self::shell::shell;
use crate::patterns::says;
use crate::surfaces::{host, openings};

/// Points that are no farther apart are one. It is half an inch, as in the engine's test of a zone.
pub(crate) const TOLERANCE: f64 = 0.0127;

/// Turns points clockwise, as north axes are given, and then moves them.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    degrees: f64,
    origin: Point,
}

impl Frame {
    const WORLD: Self = Self { degrees: 0.0, origin: [0.0; 3] };

    fn of_building(model: &Document) -> Self {
        let building = model.first("Building").or(model.first("OS:Building"));
        let north = building.and_then(|building| building.number("north_axis"));
        Self { degrees: north.unwrap_or(0.0), ..Self::WORLD }
    }

    /// That of a space, a zone or a group of shades, within whatever holds it.
    fn own(place: Object) -> Self {
        let value = |field| place.number(field).unwrap_or(0.0);
        let origin = ["x_origin", "y_origin", "z_origin"].map(value);
        Self { degrees: value("direction_of_relative_north"), origin }
    }

    /// That of an OSM's space or of an IDF's zone, within its building.
    fn of(place: Object) -> Self {
        let (building, own) = (Self::of_building(place.document), Self::own(place));
        Self { degrees: building.degrees + own.degrees, origin: building.place(own.origin) }
    }

    /// The one that the vertices of a surface or an opening are given in.
    pub fn around(surface: Object) -> Self {
        let base = host(surface).unwrap_or(surface);
        let system = match surface.position("azimuth_angle") {
            Some(_) => "rectangular_surface_coordinate_system",
            None => "coordinate_system",
        };
        let place = match surface.document.format() {
            Format::Osm => base.target("space_name"),
            _ => base.target("zone_name").filter(|_| has_rule(surface, system, "Relative")),
        };
        place.map_or(Self::WORLD, Self::of)
    }

    /// Undoes [`Self::place`].
    pub fn local(self, point: Point) -> Point {
        Self { degrees: -self.degrees, ..Self::WORLD }.place(polygon::minus(point, self.origin))
    }

    pub fn place(self, [x, y, z]: Point) -> Point {
        let ((sin, cos), [east, north, up]) = (self.degrees.to_radians().sin_cos(), self.origin);
        [east + x * cos + y * sin, north - x * sin + y * cos, up + z]
    }
}

/// A point of the world, relative to an OSM's space or an IDF's zone.
pub fn relative_to(place: Object, point: Point) -> Point {
    Frame::of(place).local(point)
}

fn has_rule(surface: Object, field: &str, word: &str) -> bool {
    surface.document.first("GlobalGeometryRules").is_some_and(|rules| says(rules, field, word))
}

/// A wall, floor or roof, or an opening that has vertices, in world coordinates.
pub fn outline(surface: Object) -> Polygon {
    let (frame, is_rectangle) =
        (Frame::around(surface), surface.position("azimuth_angle").is_some());
    let points = if is_rectangle { rectangle(surface) } else { vertices(surface) };
    let polygon = Polygon(points.into_iter().map(|point| frame.place(point)).collect());
    let is_reversed = !is_rectangle && has_rule(surface, "vertex_entry_direction", "Clockwise");
    if is_reversed { polygon.reversed() } else { polygon }
}

/// The area of a surface with its openings, or of an opening times its multiplier.
pub fn gross_area(surface: Object) -> f64 {
    let side = |field| surface.number(field);
    let area = match (side("length"), side("height").or(side("width"))) {
        (Some(length), Some(height)) => length * height,
        _ => Polygon(vertices(surface)).area(),
    };
    area * host(surface).and(side("multiplier")).unwrap_or(1.0)
}

/// The area of a surface without its openings.
pub fn net_area(surface: Object) -> f64 {
    gross_area(surface) - openings(surface).map(gross_area).sum::<f64>()
}

/// As the model has them. A surface that is given by its sides has none.
pub fn vertices(surface: Object) -> Vec<Point> {
    let known = surface.object_type().filter(|_| surface.position("number_of_vertices").is_some());
    let Some(known) = known else { return Vec::new() };
    // An IDF's window has its four vertices as fixed fields.
    let first = surface.position("vertex_1_x_coordinate").unwrap_or(known.fields.len());
    let starts = (first..surface.value_count()).step_by(3);
    let points = starts.map(|start| [0, 1, 2].map(|axis| number(&surface.value(start + axis))));
    // The engine goes by a stated number, and the SDK by the vertices that it finds.
    let stated = surface.number("number_of_vertices");
    let stated = stated.filter(|count| *count >= 3.0 && surface.document.format() != Format::Osm);
    points
        .take_while(|point| point.iter().any(Option::is_some))
        .take(stated.map_or(usize::MAX, |count| count as usize))
        .map(|point| point.map(Option::unwrap_or_default))
        .collect()
}

/// The corners of a surface that is given by its lower left one, its bearing and its sides.
fn rectangle(surface: Object) -> Vec<Point> {
    let value = |field| surface.number(field).unwrap_or(0.0);
    let origin =
        ["starting_x_coordinate", "starting_y_coordinate", "starting_z_coordinate"].map(value);
    let (length, height) = (value("length"), value("height") + value("width"));
    let (rise, run) = value("tilt_angle").to_radians().sin_cos();
    let facing_north = |(along, up): (f64, f64)| [-along, -up * run, up * rise];
    let frame = Frame { degrees: value("azimuth_angle"), origin };
    let corners = [(0.0, height), (0.0, 0.0), (length, 0.0), (length, height)];
    corners.into_iter().map(|corner| frame.place(facing_north(corner))).collect()
}
