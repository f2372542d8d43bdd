//! Daylighting controls, for the daylit areas that the standard defines (9.4.1.1).

use std::f64::consts::PI;

use bem_building::geometry::{Point, Polygon, vertices};
use bem_building::surfaces::{Kind, opening_type, openings};
use bem_document::units::SQUARE_FOOT;
use bem_document::{Document, Object, ObjectId, Rejected, rounded};
use bem_hvac::fields;
use bem_hvac::topology::Builder;
use foldhash::HashMap;

use super::Lighting;
use super::rooms::{Room, grouped};
use crate::{Assumptions, Context};

const DESK_HEIGHT: f64 = 0.76;
/// 90.1-2010 asks for steps in the primary area alone. Later editions dim both areas.
const DIMS_FROM: u16 = 2013;
/// The least that needs a control: an area in 2010, and later the lights in it.
const LEAST_M2: f64 = 250.0 * SQUARE_FOOT;
const LEAST_W: f64 = 150.0;
/// What 5.5.4.2.3 has skylights light, of a room that must have them.
const TOPLIT_SHARE: f64 = 0.5;

/// A part of a room's floor, and the sensor that controls its lights.
#[derive(Clone, Copy)]
struct Daylit {
    area_m2: f64,
    sensor: Point,
    lux: u16,
}

/// A zone has two controls at most, so they go to its room with the most daylight.
pub(super) fn add(
    b: &mut Builder,
    context: &Context,
    rooms: &[Room],
    lighting: &HashMap<ObjectId, Lighting>,
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let year = context.code.template.year();
    let mut controlled_m2 = 0.0;
    for in_zone in grouped(rooms, |room| room.zone) {
        let zone = in_zone[0].zone;
        if b.object(zone).target("primary_daylighting_control_name").is_some() {
            continue;
        }
        let lit = in_zone
            .iter()
            .map(|room| (room, daylit(b.model, room, &lighting[&room.space_type], year)));
        let best = lit.max_by(|a, b| total(&a.1).total_cmp(&total(&b.1)));
        let Some((room, areas)) = best.filter(|(_, areas)| !areas.is_empty()) else { continue };
        let zone_m2: f64 = in_zone.iter().map(|room| room.area_m2).sum();
        for (area, rank) in areas.iter().zip(["primary", "secondary"]) {
            let control = control(b, room, area, rank, year)?;
            // Rounded down, as the two may not exceed 1.
            let share = (area.area_m2 / zone_m2 * 1000.0).floor() / 1000.0;
            let link = format!("{rank}_daylighting_control_name");
            let fraction = format!("fraction_of_zone_controlled_by_{rank}_daylighting_control");
            b.set(zone, &[(&link, control.into()), (&fraction, share.into())])?;
        }
        controlled_m2 += total(&areas) * room.multiplier;
    }
    if controlled_m2 > 0.0 {
        let kind = if year >= DIMS_FROM { "dimming" } else { "stepped" };
        let value = format!("{kind}, over {controlled_m2:.0} m2");
        assumed.note("Daylighting", value, format!("90.1-{year} section 9.4.1"));
    }
    Ok(())
}

fn total(areas: &[Daylit]) -> f64 {
    areas.iter().map(|it| it.area_m2).sum()
}

fn control(
    b: &mut Builder,
    room: &Room,
    area: &Daylit,
    rank: &str,
    year: u16,
) -> Result<ObjectId, Rejected> {
    let [x, y, z] = area.sensor.map(|it| rounded(it, 2));
    let own = fields! {
        space_name: room.space,
        position_x_coordinate: x,
        position_y_coordinate: y,
        position_z_coordinate: z,
        illuminance_setpoint: u32::from(area.lux),
        lighting_control_type: if year >= DIMS_FROM { "Continuous/Off" } else { "Stepped" },
        minimum_input_power_fraction_for_continuous_dimming_control: 0.2,
        minimum_light_output_fraction_for_continuous_dimming_control: 0.2,
        number_of_stepped_control_steps: 3,
        maximum_allowable_discomfort_glare_index: 22,
    };
    b.make("Daylighting:Control", &format!("{} Daylight {rank}", b.name(room.space)), own)
}

/// In the space's own coordinates.
fn daylit(model: &Document, room: &Room, lighting: &Lighting, year: u16) -> Vec<Daylit> {
    if lighting.sidelit_lux.or(lighting.toplit_lux).is_none() {
        return Vec::new();
    }
    let floors: Vec<_> = room.surfaces(model, Kind::Floor).map(vertices).collect();
    let Some(floor) = floors.iter().flatten().map(|point| point[2]).reduce(f64::min) else {
        return Vec::new();
    };
    let top = lighting.toplit_lux.and_then(|lux| toplit(model, room, floor, lux));
    let side = lighting.sidelit_lux.and_then(|lux| sidelit(model, room, floor, lux));
    let side = side.into_iter().flatten().take(if year >= DIMS_FROM { 2 } else { 1 });
    // Within the floor's bounds, as the engine checks it.
    let is_inside = |area: &Daylit| {
        let has = |axis: usize, side: f64| {
            floors.iter().flatten().any(|corner| (corner[axis] - area.sensor[axis]) * side > 0.1)
        };
        has(0, 1.0) && has(0, -1.0) && has(1, 1.0) && has(1, -1.0)
    };
    let reach = if top.is_some() { 1.0 } else { room.usage.share.most_sidelit };
    let (mut areas, mut left_m2) = (Vec::new(), reach * room.area_m2);
    for area in top.into_iter().chain(side).filter(is_inside).take(2) {
        let area_m2 = area.area_m2.min(left_m2);
        left_m2 -= area_m2;
        areas.extend((area_m2 > 0.01 * room.area_m2).then_some(Daylit { area_m2, ..area }));
    }
    let is_required = |first: &Daylit| match year >= DIMS_FROM {
        true => first.area_m2 * lighting.w_m2 >= LEAST_W,
        false => first.area_m2 >= LEAST_M2,
    };
    if areas.first().is_some_and(is_required) { areas } else { Vec::new() }
}

fn glazing(surface: Object) -> Vec<Polygon> {
    let is_clear = |it: &Object| {
        let own = opening_type(*it).to_lowercase();
        ["window", "glass", "skylight"].iter().any(|word| own.contains(word))
    };
    openings(surface).filter(is_clear).map(|it| Polygon(vertices(it))).collect()
}

fn largest(polygons: &[Polygon]) -> Option<&Polygon> {
    polygons.iter().max_by(|a, b| a.area().total_cmp(&b.area()))
}

fn centre(polygon: &Polygon) -> Point {
    [0, 1, 2].map(|axis| polygon.0.iter().map(|it| it[axis]).sum::<f64>() / polygon.0.len() as f64)
}

fn highest(polygon: &Polygon) -> f64 {
    polygon.heights().fold(f64::MIN, f64::max)
}

fn width(upright: &Polygon) -> f64 {
    upright.area() / (highest(upright) - upright.heights().fold(f64::MAX, f64::min)).max(0.01)
}

/// The primary and the secondary area. Each is as deep as the windows' heads are high, and reaches
/// half as far to either side of a window. The sensors are on the wall that lights the most.
fn sidelit(model: &Document, room: &Room, floor: f64, lux: u16) -> Option<[Daylit; 2]> {
    let of_wall = |wall| {
        let (windows, wall) = (glazing(wall), Polygon(vertices(wall)));
        let window = largest(&windows)?;
        let head = highest(window) - floor;
        let lit: f64 = windows.iter().map(|it| width(it) + head).sum();
        let ([x, y, _], [east, north, _]) = (centre(window), wall.area_vector());
        let step = head / east.hypot(north);
        let sensor =
            |depth: f64| [x - east * step * depth, y - north * step * depth, floor + DESK_HEIGHT];
        Some((lit.min(width(&wall)) * head, [sensor(2.0 / 3.0), sensor(4.0 / 3.0)]))
    };
    let walls: Vec<_> = room.outdoors(model, Kind::Wall).filter_map(of_wall).collect();
    let area_m2 = walls.iter().map(|(area, _)| area).sum();
    let (_, sensors) = walls.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(sensors.map(|sensor| Daylit { area_m2, sensor, lux }))
}

/// A skylight lights the floor to 0.7 of its height beyond its edges. The sensor is where the
/// largest one's diffuse light is as strong as its mean over the area that it lights.
fn toplit(model: &Document, room: &Room, floor: f64, lux: u16) -> Option<Daylit> {
    let skylights: Vec<_> = room.outdoors(model, Kind::Roof).flat_map(glazing).collect();
    let skylight = largest(&skylights)?;
    let height = highest(skylight) - floor;
    let lit: f64 = skylights.iter().map(|it| (it.area().sqrt() + 1.4 * height).powi(2)).sum();
    let area_m2 = if room.usage.share.is_toplit { TOPLIT_SHARE * room.area_m2 } else { lit };
    let own_m2 = area_m2 * skylight.area() / skylights.iter().map(Polygon::area).sum::<f64>();
    let drop = height - DESK_HEIGHT;
    let away = (drop * (own_m2 / PI).sqrt() - drop * drop).max(0.0).sqrt();
    // Towards the farthest corner, so that it stays in the room.
    let [x, y, _] = centre(skylight);
    let corners = room.surfaces(model, Kind::Floor).flat_map(vertices);
    let ways = corners.map(|corner| (corner[0] - x, corner[1] - y));
    let (east, north) = ways.max_by(|a, b| a.0.hypot(a.1).total_cmp(&b.0.hypot(b.1)))?;
    let step = (away / east.hypot(north)).min(0.8);
    Some(Daylit { area_m2, sensor: [x + east * step, y + north * step, floor + DESK_HEIGHT], lux })
}
