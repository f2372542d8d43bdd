//! Floor area, volume and height, as the engine finds them for an IDF and the SDK for an OSM.

use bem_document::{Format, Object, extremes};
use foldhash::HashSet;
use serde::Serialize;

use super::Zone;
use crate::defaults;
use crate::geometry::{Polygon, enclosed_volume, gross_area, outline, vertices};
use crate::surfaces::{Kind, host, kind, partner, zone_of};

/// Of one zone, without its multiplier. `None` where neither the model nor its surfaces say.
#[derive(Clone, Copy, Serialize)]
pub struct Size {
    pub floor_area_m2: Option<f64>,
    pub volume_m3: Option<f64>,
    pub height_m: Option<f64>,
}

struct Face {
    kind: Kind,
    polygon: Polygon,
}

fn positive(value: f64) -> Option<f64> {
    (value > 0.0).then_some(value)
}

pub fn stated(place: Object, field: &str) -> Option<f64> {
    positive(place.number(field)?)
}

impl Zone<'_> {
    pub fn size(&self) -> Size {
        let faces = self.faces().map(|(surface, kind, is_mirrored)| {
            let polygon = outline(surface);
            Face::upright(kind, if is_mirrored { polygon.reversed() } else { polygon })
        });
        let (zone, faces) = (self.object, faces.collect::<Vec<_>>());
        let height_m = stated(zone, "ceiling_height").or_else(|| mean_height(&faces));
        let is_osm = zone.document.format() == Format::Osm;
        let spaces = self.spaces.iter().filter(|_| is_osm).map(|space| of_space(*space));
        let spaces: Vec<_> = spaces.collect();
        let sum = |part: fn(&Size) -> Option<f64>| positive(spaces.iter().filter_map(part).sum());
        let floor_area_m2 = stated(zone, "floor_area").or_else(|| match is_osm {
            true => sum(|space| space.floor_area_m2),
            false => self.floor_area(&faces),
        });
        let volume_m3 = stated(zone, "volume")
            .or_else(|| Some(floor_area_m2? * stated(zone, "ceiling_height")?))
            .or_else(|| match is_osm {
                true => sum(|space| space.volume_m3),
                false => self.volume(&faces, floor_area_m2, height_m),
            });
        Size { floor_area_m2, volume_m3, height_m }
    }

    /// Its floors without their hatches, but for spaces that state their own area.
    fn floor_area(&self, faces: &[Face]) -> Option<f64> {
        let floors = || self.faces().filter(|(_, kind, _)| *kind == Kind::Floor).map(|face| face.0);
        let ids: HashSet<_> = floors().map(|floor| floor.id).collect();
        let is_a_hatch = |opening: &&Object| host(**opening).is_some_and(|it| ids.contains(&it.id));
        let hatches: f64 = self.openings.iter().filter(is_a_hatch).map(|it| gross_area(*it)).sum();
        let states_its_area = |floor: &Object| {
            floor.target("space_name").is_some_and(|space| stated(space, "floor_area").is_some())
        };
        let overruled: f64 = floors().filter(states_its_area).map(gross_area).sum();
        let spaces: f64 = self.spaces.iter().filter_map(|space| stated(*space, "floor_area")).sum();
        positive(area(faces, &[Kind::Floor]) - hatches - overruled + spaces)
    }

    fn volume(&self, faces: &[Face], floor_area: Option<f64>, height: Option<f64>) -> Option<f64> {
        // The engine takes a zone that has both sides of a wall for one that is not closed.
        let is_inside = |surface: &Object| {
            let other = partner(*surface).filter(|other| other.id != surface.id);
            other.and_then(zone_of).is_some_and(|zone| zone.id == self.object.id)
        };
        let enclosed = enclosed_volume(faces.iter().map(|face| &face.polygon));
        let base = || floor_area.or(positive(area(faces, &[Kind::Ceiling, Kind::Roof])));
        enclosed
            .filter(|_| !self.surfaces.iter().any(is_inside))
            .or_else(|| Some(base()? * height?))
    }
}

/// An OSM's space.
pub fn of_space(space: Object) -> Size {
    of_space_with(space, &space.pointed_at_by("OS:Surface", "space_name"))
}

/// The same, for a caller that has its surfaces.
pub fn of_space_with(space: Object, surfaces: &[Object]) -> Size {
    // They share the space's coordinates, and no size depends on where that is.
    let face = |&surface| Face { kind: kind(surface), polygon: Polygon(vertices(surface)) };
    let faces: Vec<_> = surfaces.iter().map(face).collect();
    const AIR: &str = "OS:Construction:AirBoundary";
    let can_be_air = space.document.count(AIR) > 0;
    let is_air = |floor| can_be_air && defaults::construction(floor).is_some_and(|it| it.is(AIR));
    let floors =
        faces.iter().zip(surfaces).filter(|(face, it)| face.kind == Kind::Floor && !is_air(**it));
    let floor_area = || positive(floors.map(|(face, _)| face.polygon.area()).sum());
    let level = |kinds: &[Kind]| {
        let heights: Vec<_> = of_kinds(&faces, kinds).flat_map(Polygon::heights).collect();
        (!heights.is_empty()).then(|| heights.iter().sum::<f64>() / heights.len() as f64)
    };
    let height = || positive(level(&[Kind::Ceiling, Kind::Roof])? - level(&[Kind::Floor])?);
    let floor_area_m2 = stated(space, "floor_area").or_else(floor_area);
    let height_m = stated(space, "ceiling_height").or_else(height);
    let volume_m3 = stated(space, "volume")
        .or_else(|| enclosed_volume(faces.iter().map(|face| &face.polygon)))
        .or_else(|| Some(floor_area_m2? * height_m?));
    Size { floor_area_m2, volume_m3, height_m }
}

impl Face {
    /// The engine turns over a floor or a roof that was drawn upside down.
    fn upright(kind: Kind, polygon: Polygon) -> Self {
        let is_upside_down = match kind {
            Kind::Floor => polygon.area_vector()[2] > 0.0,
            Kind::Ceiling | Kind::Roof => polygon.area_vector()[2] < 0.0,
            _ => false,
        };
        Self { kind, polygon: if is_upside_down { polygon.reversed() } else { polygon } }
    }
}

fn of_kinds<'a>(faces: &'a [Face], kinds: &'a [Kind]) -> impl Iterator<Item = &'a Polygon> {
    faces.iter().filter(|face| kinds.contains(&face.kind)).map(|face| &face.polygon)
}

fn area(faces: &[Face], kinds: &[Kind]) -> f64 {
    of_kinds(faces, kinds).map(Polygon::area).sum()
}

/// From the middle of the floors to the middle of the ceilings, each by its area. Without those, the
/// height of the walls.
fn mean_height(faces: &[Face]) -> Option<f64> {
    let level = |kinds: &[Kind]| {
        let moment = |polygon: &Polygon| {
            let [lowest, highest] = extremes(polygon.heights()).unwrap_or_default();
            (lowest + highest) / 2.0 * polygon.area()
        };
        let total = positive(area(faces, kinds))?;
        Some(of_kinds(faces, kinds).map(moment).filter(|it| it.is_finite()).sum::<f64>() / total)
    };
    let between = || positive(level(&[Kind::Ceiling, Kind::Roof])? - level(&[Kind::Floor])?);
    let [lowest, highest] =
        extremes(of_kinds(faces, &[Kind::Wall]).flat_map(Polygon::heights)).unwrap_or_default();
    between().or(positive(highest - lowest))
}
