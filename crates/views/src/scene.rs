//! A model's surfaces, ready to be drawn in three dimensions.

use std::array;
use std::collections::BTreeMap;

use bem_building::geometry::{self, PARTITIONS, Plane, Point, Polygon, SHADES, dot};
use bem_building::surfaces::{self, Kind, OPENINGS, SURFACES};
use bem_document::{Document, Object, ObjectId, rounded};
use foldhash::HashMap;
use serde::Serialize;

use crate::colours::{self, Colour};
use crate::words::figure;

/// Rooms whose floors differ by less are on one storey, in m.
const STEP: f64 = 0.6;

#[derive(Serialize)]
pub struct Scene {
    pub faces: Vec<Face>,
    /// From the lowest.
    pub storeys: Vec<String>,
    pub colourings: Vec<Colouring>,
    /// If there are any, the scene begins with the first.
    pub overlays: Vec<Overlay>,
    /// Those that it begins with.
    pub colouring: usize,
    pub storey: Option<usize>,
    pub has_ceilings: bool,
}

#[derive(Serialize)]
pub struct Face {
    pub name: String,
    pub object_type: String,
    pub surface_type: &'static str,
    pub zone: String,
    pub space: String,
    pub boundary: String,
    pub construction: String,
    pub area: f64,
    pub tilt: f64,
    pub azimuth: f64,
    pub storey: Option<usize>,
    /// Where it is, in world coordinates.
    #[serde(skip)]
    pub outline: Polygon,
    /// Where it is drawn, from the model's first point. A window that is set back lies in its wall.
    pub(crate) points: Vec<Point>,
    pub(crate) normal: Point,
    triangles: Vec<u32>,
    pub(crate) is_opening: bool,
    /// Whether another surface may lie back to back with it.
    pub(crate) is_inner: bool,
    /// Whether it hides its room from above.
    is_overhead: bool,
}

#[derive(Serialize)]
pub struct Colouring {
    pub name: String,
    pub legend: Vec<(String, Colour)>,
    /// Each face's place in the legend.
    pub entries: Vec<usize>,
}

/// A variable's values on the faces, over time.
#[derive(Serialize)]
pub struct Overlay {
    pub name: String,
    pub unit: String,
    pub times: Vec<String>,
    /// For each surface or zone that has any, a value for each time.
    pub series: Vec<Vec<f32>>,
    /// Each face's place in `series`.
    pub entries: Vec<Option<usize>>,
    /// The time that it begins with.
    pub step: usize,
}

impl Overlay {
    pub fn value(&self, face: usize, step: usize) -> Option<f64> {
        self.series[self.entries[face]?].get(step).map(|value| f64::from(*value))
    }
}

impl Scene {
    /// With the objects that cannot be drawn.
    pub fn of(model: &Document) -> (Self, Vec<Object<'_>>) {
        let families = [SURFACES, OPENINGS, SHADES, PARTITIONS].into_iter();
        let (mut faces, mut rooms, mut undrawn) = (Vec::new(), Vec::new(), Vec::new());
        let mut planes = HashMap::default();
        let mut origin = None;
        for object in families.flat_map(|family| family.objects(model)) {
            let before = faces.len();
            for outline in geometry::outlines(object) {
                let is_finite = outline.0.iter().flatten().all(|part| part.abs() < 1e9);
                let Some(plane) = Plane::of(&outline).filter(|_| is_finite) else { continue };
                let host = surfaces::host(object).and_then(|host| planes.get(&host.id).copied());
                planes.insert(object.id, (plane, outline.0[0]));
                // Map coordinates are too large for a graphics card's numbers.
                let origin = *origin.get_or_insert(outline.0[0]);
                faces.push(Face::of(object, outline, plane, host, origin));
                rooms.push(room_of(object));
            }
            undrawn.extend((faces.len() == before).then_some(object));
        }
        let storeys = storeys(&mut faces, &rooms);
        let colourings = vec![
            Colouring::of("Surface type", &faces, |face| face.surface_type, colour_of_type),
            Colouring::of("Boundary", &faces, |face| &face.boundary, colour_of_boundary),
            Colouring::of("Construction", &faces, |face| &face.construction, |_| None),
            Colouring::of("Zone", &faces, |face| &face.zone, |_| None),
        ];
        let overlays = Vec::new();
        let (colouring, storey, has_ceilings) = (0, None, true);
        (Self { faces, storeys, colourings, overlays, colouring, storey, has_ceilings }, undrawn)
    }

    pub(crate) fn shows(&self, face: &Face) -> bool {
        (self.storey.is_none() || face.storey == self.storey)
            && (self.has_ceilings || !face.is_overhead)
    }
}

fn room_of(object: Object<'_>) -> Option<Object<'_>> {
    let holder = surfaces::host(object).or(object.target("interior_partition_surface_group_name"));
    surfaces::room_of(holder.unwrap_or(object))
}

fn name(object: Option<Object>) -> String {
    object.and_then(Object::name).unwrap_or_default().into()
}

impl Face {
    fn of(
        object: Object,
        outline: Polygon,
        plane: Plane,
        host: Option<(Plane, Point)>,
        origin: Point,
    ) -> Self {
        let base = surfaces::host(object).unwrap_or(object);
        let (surface_type, boundary) = match surfaces::kind(object) {
            _ if SHADES.has(object) => ("Shading", "".into()),
            _ if PARTITIONS.has(object) => ("Partition", "".into()),
            kind => (type_name(kind), surfaces::boundary(base)),
        };
        let (wall, on_wall) = host.unwrap_or((plane, outline.0[0]));
        let place = |point: &Point| {
            let behind = dot(array::from_fn(|i| on_wall[i] - point[i]), wall.normal);
            let shift = if host.is_some() { behind } else { 0.0 };
            array::from_fn(|i| rounded(point[i] + shift * wall.normal[i] - origin[i], 5))
        };
        let mut triangles = Vec::new();
        earcut::Earcut::new().earcut(plane.flatten(&outline), &[], &mut triangles);
        Self {
            name: name(Some(object)),
            object_type: object.type_name().into(),
            surface_type,
            zone: name(surfaces::zone_of(base)),
            space: name(base.target("space_name")),
            construction: name(surfaces::construction(object)),
            area: rounded(outline.area(), 3),
            tilt: rounded(outline.tilt(), 2),
            azimuth: rounded(outline.azimuth(), 2),
            storey: None,
            points: outline.0.iter().map(place).collect(),
            normal: wall.normal.map(|part| rounded(part, 4)),
            triangles,
            is_opening: OPENINGS.has(object),
            is_inner: !["", "Outdoors"].contains(&&*boundary),
            is_overhead: matches!(surfaces::kind(base), Kind::Roof | Kind::Ceiling),
            boundary: boundary.into(),
            outline,
        }
    }
}

fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Wall => "Wall",
        Kind::Floor => "Floor",
        Kind::Ceiling => "Ceiling",
        Kind::Roof => "Roof",
        Kind::Window => "Window",
        Kind::Door => "Door",
        Kind::Other => "Other",
    }
}

/// An OSM names its storeys. Other rooms are grouped by the height of their lowest point.
fn storeys(faces: &mut [Face], rooms: &[Option<Object>]) -> Vec<String> {
    let mut lowest = HashMap::<ObjectId, (f64, Object)>::default();
    for (face, room) in faces.iter().zip(rooms).filter_map(|(face, room)| Some((face, (*room)?))) {
        let (height, _) = lowest.entry(room.id).or_insert((f64::MAX, room));
        *height = face.outline.heights().fold(*height, f64::min);
    }
    let mut rising: Vec<_> = lowest.into_values().collect();
    rising.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
    let (mut names, mut level) = (Vec::new(), f64::MIN);
    let (mut places, mut storey_of) = (HashMap::default(), HashMap::default());
    for (height, room) in rising {
        let stated = room.target("building_story_name").and_then(Object::name).map(String::from);
        let name = stated.unwrap_or_else(|| {
            level = if height - level > STEP { height } else { level };
            format!("Level {} m", figure(rounded(level, 2)))
        });
        let place = *places.entry(name.clone()).or_insert(names.len());
        names.extend((place == names.len()).then_some(name));
        storey_of.insert(room.id, place);
    }
    for (face, room) in faces.iter_mut().zip(rooms) {
        face.storey = room.map(|room| storey_of[&room.id]);
    }
    names
}

impl Colouring {
    /// Labels with no colour of their own take those of the palette in turn.
    pub fn of<'a>(
        name: &str,
        faces: &'a [Face],
        label: impl Fn(&'a Face) -> &'a str,
        own_colour: fn(&str) -> Option<Colour>,
    ) -> Self {
        let mut places: BTreeMap<_, _> = faces.iter().map(|face| (label(face), 0)).collect();
        let (mut legend, mut taken) = (Vec::new(), 0..);
        for (label, place) in &mut places {
            *place = legend.len();
            let next = || Colour::nth(taken.next().unwrap_or_default());
            legend.push(match *label {
                "" => ("None".into(), colours::GREY),
                label => (label.into(), own_colour(label).unwrap_or_else(next)),
            });
        }
        let entries = faces.iter().map(|face| places[label(face)]).collect();
        Self { name: name.into(), legend, entries }
    }
}

fn colour_of_type(name: &str) -> Option<Colour> {
    Some(match name {
        "Wall" => colours::SAND,
        "Roof" => Colour(0xc4745a),
        "Ceiling" => colours::PINK,
        "Floor" => colours::GREY,
        "Window" => colours::SKY,
        "Door" => colours::INDIGO,
        "Shading" => colours::GREEN,
        "Partition" => colours::OLIVE,
        _ => colours::SLATE,
    })
}

fn colour_of_boundary(name: &str) -> Option<Colour> {
    Some(match name {
        "Outdoors" => colours::SKY,
        "Surface" => colours::GREEN,
        "Zone" | "Space" => colours::MINT,
        "Adiabatic" => colours::RED,
        "Foundation" => colours::OLIVE,
        _ if name.starts_with("Ground") => colours::SAND,
        _ => colours::WINE,
    })
}
