//! A scene as a drawing, in parallel projection.

use std::array;
use std::collections::BTreeSet;

use bem_building::geometry::{Point, dot};

use super::SCALE;
use super::axis::Scale;
use super::frame::{self, MARGIN, WIDTH};
use super::solids::{Outline, painted};
use crate::chart::range;
use crate::colours::{Colour, GREY, INK, SLATE};
use crate::drawing::{Drawing, Shape, Style};
use crate::scene::{Face, Scene};

const TALLEST: f32 = 520.0;
/// Samples for each of a drawing's pixels: two each way for each of the PNG's.
const SAMPLES: f32 = 2.0 * SCALE;
/// What keeps surfaces in one plane apart, in samples.
const GAP: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Camera {
    /// Where it stands, in degrees clockwise from north.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self::at(None, None)
    }
}

impl Camera {
    /// From the south-east unless it is told otherwise. A plan has north at the top.
    pub fn at(azimuth: Option<f64>, elevation: Option<f64>) -> Self {
        let usual = if elevation == Some(90.0) { 180.0 } else { 150.0 };
        Self { azimuth: azimuth.unwrap_or(usual), elevation: elevation.unwrap_or(30.0) }
    }

    /// Right, down and towards the eye.
    fn project(self, point: Point) -> Point {
        let (sin, cos) = self.azimuth.to_radians().sin_cos();
        let (rise, run) = self.elevation.to_radians().sin_cos();
        [[-cos, sin, 0.0], [sin * rise, cos * rise, -run], [sin * run, cos * run, rise]]
            .map(|axis| dot(axis, point))
    }
}

impl Drawing {
    /// With the colours and the storey that the scene begins with.
    pub fn of_scene(scene: &Scene, camera: Camera, title: &str, note: &str) -> Self {
        let faces: Vec<_> = scene.faces.iter().enumerate().filter(|it| scene.shows(it.1)).collect();
        let Some(overlay) = scene.overlays.first() else {
            let colouring = &scene.colourings[scene.colouring];
            let colour = |at: usize| colouring.legend[colouring.entries[at]].1;
            let (building, seen) = building(&faces, &colour, camera, WIDTH - 2.0 * MARGIN, 0.3);
            let entries: BTreeSet<_> = seen.into_iter().map(|at| colouring.entries[at]).collect();
            let entries = entries.into_iter().map(|entry| &colouring.legend[entry]);
            let entries: Vec<_> = entries.map(|(label, colour)| (&**label, *colour)).collect();
            return Self::stack([frame::heading(title, note), building, frame::legend(&entries)]);
        };
        let value = |at: usize| overlay.value(at, overlay.step);
        let scale =
            Scale::exact(range(faces.iter().filter_map(|it| value(it.0))).unwrap_or_default());
        let colour = |at| value(at).map_or(GREY, |it| Colour::on_scale(scale.share(it).into()));
        // Shadow would pass for another value.
        let (mut building, _) = building(&faces, &colour, camera, WIDTH - 150.0, 0.0);
        let height = building.height - 40.0;
        frame::colour_bar(&mut building, [WIDTH - 108.0, 16.0], height, &scale, &overlay.unit);
        Self::stack([frame::heading(title, note), building])
    }
}

/// With the faces that can be seen in it.
fn building(
    faces: &[(usize, &Face)],
    colour: &dyn Fn(usize) -> Colour,
    camera: Camera,
    width: f32,
    shadow: f64,
) -> (Drawing, Vec<usize>) {
    let [(left, right), (top, bottom), (far, _)] = [0, 1, 2].map(|axis| {
        let points = faces.iter().flat_map(|(_, face)| &face.points);
        range(points.map(|point| camera.project(*point)[axis])).unwrap_or_default()
    });
    let height = (width * ((bottom - top) / (right - left).max(1e-9)) as f32).clamp(260.0, TALLEST);
    let [columns, rows] = [width, height].map(|side| 2 * (side * SCALE) as usize);
    let zoom = ((columns - 8) as f64 / (right - left)).min((rows - 8) as f64 / (bottom - top));
    let (centre, middle) =
        ([(left + right) / 2.0, (top + bottom) / 2.0, far], [columns / 2, rows / 2, 0]);

    let mut outlines = Vec::new();
    for (at, face) in faces {
        let normal = camera.project(face.normal);
        let facing = normal[2].signum();
        // Each side of a partition is seen from its own room, and an opening from both.
        let nearer = f64::from(u8::from(face.is_opening))
            - 2.0 * facing * f64::from(u8::from(face.is_inner));
        let place = |point: &Point| {
            let seen = camera.project(*point);
            let [x, y, z] = array::from_fn(|i| (seen[i] - centre[i]) * zoom + middle[i] as f64);
            [x, y, z + nearer * GAP]
        };
        let light = facing * dot(normal, [-0.36, -0.72, 0.6]);
        let lit = colour(*at).towards(INK, shadow * (1.0 - light.max(0.0)));
        let points = face.points.iter().map(place).collect();
        outlines.push(Outline { points, inside: lit, edge: lit.towards(INK, 0.75) });
    }

    let (pixels, is_seen) = painted(&outlines, columns, rows);
    let mut drawing = Drawing::new(WIDTH, height + 24.0);
    let (at, size) = ([MARGIN, 8.0], [columns, rows].map(|side| side as f32 / SAMPLES));
    drawing.shapes.push(Shape::Pixels { at, size, pixels });
    compass(&mut drawing, camera, [MARGIN + 26.0, height - 16.0]);
    (drawing, faces.iter().zip(is_seen).filter_map(|((at, _), is)| is.then_some(*at)).collect())
}

fn compass(drawing: &mut Drawing, camera: Camera, [x, y]: [f32; 2]) {
    let [dx, dy, _] = camera.project([0.0, 1.0, 0.0]).map(|part| part as f32);
    let length = dx.hypot(dy);
    if length > 0.05 {
        let along = |pixels: f32| [x + dx / length * pixels, y + dy / length * pixels];
        drawing.line([along(-16.0), along(10.0)], SLATE, 1.5);
        drawing.arrow(along(16.0), [dx, dy], SLATE);
        drawing.text(along(25.0), "N", Style { is_bold: true, ..Style::NOTE.centred() });
    }
}
