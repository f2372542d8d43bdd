//! Flat polygons in space, and the volume that they enclose.

use std::array;

/// Metres east, north and up.
pub type Point = [f64; 3];

pub const COMPASS: [&str; 4] = ["North", "East", "South", "West"];

/// How far a shell may be from closed, as a share of its size. Models are typed to the centimetre.
const LEAK: f64 = 0.005;

/// Its vertices run counterclockwise as seen from outside.
#[derive(Clone, Default)]
pub struct Polygon(pub Vec<Point>);

pub(super) fn minus(a: Point, b: Point) -> Point {
    array::from_fn(|i| a[i] - b[i])
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn cross(u: Point, v: Point) -> Point {
    array::from_fn(|i| u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3])
}

pub(super) fn length(vector: Point) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn distance(a: Point, b: Point) -> f64 {
    length(minus(a, b))
}

impl Polygon {
    /// A fan of triangles, each as its centre and its outward normal times its area. Those that
    /// reach outside a concave polygon cancel.
    pub(super) fn triangles(&self) -> impl Iterator<Item = (Point, Point)> {
        self.0.windows(2).skip(1).map(|pair| {
            let (apex, b, c) = (self.0[0], pair[0], pair[1]);
            let normal = cross(minus(b, apex), minus(c, apex));
            (array::from_fn(|i| (apex[i] + b[i] + c[i]) / 3.0), normal.map(|part| part / 2.0))
        })
    }

    /// Its outward normal times its area.
    pub fn area_vector(&self) -> Point {
        self.triangles().fold([0.0; 3], |sum, (_, part)| array::from_fn(|i| sum[i] + part[i]))
    }

    pub fn area(&self) -> f64 {
        length(self.area_vector())
    }

    /// Degrees clockwise from north. What is level has no bearing, and gets 90, as in the SDK.
    pub fn azimuth(&self) -> f64 {
        let [east, north, up] = self.area_vector();
        if east.hypot(north) <= 1e-9 * up.abs() {
            return 90.0;
        }
        // Rounding must not turn north into 360.
        ((east.atan2(north).to_degrees() * 1e9).round() / 1e9).rem_euclid(360.0) + 0.0
    }

    /// The nearest point of the compass. North runs from 315 degrees up to 45.
    pub fn facade(&self) -> &'static str {
        COMPASS[((self.azimuth() + 45.0) / 90.0) as usize % 4]
    }

    /// Degrees from facing up.
    pub fn tilt(&self) -> f64 {
        let [east, north, up] = self.area_vector();
        east.hypot(north).atan2(up).to_degrees()
    }

    pub fn heights(&self) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().map(|point| point[2])
    }

    pub fn reversed(mut self) -> Self {
        self.0.reverse();
        self
    }
}

/// `None` unless the faces make a closed shell.
pub fn enclosed_volume<'a>(faces: impl Iterator<Item = &'a Polygon> + Clone) -> Option<f64> {
    signed_volume(faces).map(f64::abs)
}

/// Negative if they face inwards.
///
/// By the divergence theorem a closed shell's area vectors add up to nothing, and each axis gives
/// the same volume. That takes one pass, where pairing edges that meet in a T would not.
pub(super) fn signed_volume<'a>(faces: impl Iterator<Item = &'a Polygon> + Clone) -> Option<f64> {
    let origin = *faces.clone().find_map(|face| face.0.first())?;
    let (mut gap, mut area, mut by_axis) = ([0.0; 3], 0.0, [0.0; 3]);
    for (centre, part) in faces.flat_map(Polygon::triangles) {
        area += length(part);
        for axis in 0..3 {
            gap[axis] += part[axis];
            by_axis[axis] += (centre[axis] - origin[axis]) * part[axis];
        }
    }
    let volume = by_axis.iter().sum::<f64>() / 3.0;
    let agree = by_axis.iter().all(|one| (one - volume).abs() <= LEAK * volume.abs());
    (agree && length(gap) <= LEAK * area / 6.0 && volume != 0.0).then_some(volume)
}
