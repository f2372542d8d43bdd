//! Sensors that dim the lights near windows and under skylights.

use bem_building::geometry::{Point, Polygon, gross_area, outline, outlines, relative_to};
use bem_building::patterns::{Patterns, says};
use bem_building::surfaces::{Kind, boundary, kind, openings};
use bem_building::{Space, spaces};
use bem_document::{Document, Format, Object, ObjectId, Rejected, extremes, rounded};
use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::lighting::is_lighting;
use super::{Survey, claim};
use crate::sharing::{grouped, link, make, name_after};
use crate::{Category, Retrofit, Work, figure};

/// Of a desk, in m.
const SENSOR_HEIGHT: f64 = 0.76;
/// Daylit areas as ASHRAE 90.1 draws them: two head heights into the room and half of one to each
/// side of a window, and 0.7 ceiling heights around a skylight.
const DEPTH_IN_HEADS: f64 = 2.0;
const SPREAD_IN_HEIGHTS: f64 = 0.7;

/// Dim lights by daylight. Each zone with windows or skylights gets a sensor, which controls the
/// share of its lights that its daylit floor is.
///
/// Topics: daylight harvesting, photosensors, dimming.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct AddDaylightingControls {
    /// What the sensor holds, in lux.
    #[schemars(range(min = 50, max = 2000))]
    illuminance_lux: f64,
    /// What the lights use when dimmed fully, in percent. With more daylight they go off.
    #[schemars(range(min = 0, max = 60))]
    minimum_power_percent: f64,
}

impl Default for AddDaylightingControls {
    fn default() -> Self {
        Self { illuminance_lux: 375.0, minimum_power_percent: 20.0 }
    }
}

/// What one opening lights.
struct Patch {
    area_m2: f64,
    room: ObjectId,
    sensor: Point,
}

impl Retrofit for AddDaylightingControls {
    const NAME: &str = "add_daylighting_controls";
    const TITLE: &str = "Daylighting controls";
    const CATEGORY: Category = Category::Loads;
    const SUBJECT: &str = "zone with lights";

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        let lit = Survey::new(work.model, &work.scope, &is_lighting);
        let (all, controlled) = (spaces(work.model), controlled_zones(work.model));
        let with_lights = all.iter().filter(|space| lit.of(space.object).is_some());
        let mut plans = Vec::new();
        for (id, rooms) in grouped(with_lights.filter_map(|space| Some((space.zone?.id, space)))) {
            let (zone, outcome) = (work.model.object(id), &mut work.outcome);
            if !work.scope.takes(zone, [id], outcome) {
                continue;
            }
            if controlled.contains(&id) {
                outcome.skip(zone, "it has daylighting controls already");
                continue;
            }
            let (mut floor, mut daylit, mut patches) = (0.0, 0.0, Vec::new());
            for room in rooms {
                let (area, own) = (room.size().floor_area_m2.unwrap_or(0.0), patches_of(room));
                (floor, daylit) =
                    (floor + area, daylit + area.min(own.iter().map(|it| it.area_m2).sum()));
                patches.extend(own);
            }
            match patches.into_iter().max_by(|a, b| a.area_m2.total_cmp(&b.area_m2)) {
                Some(largest) if daylit > 0.0 => plans.push((id, largest, figure(daylit / floor))),
                _ => outcome.skip(zone, "no window or skylight lights its floor"),
            }
        }
        for (zone, patch, share) in &plans {
            self.add_sensor(work.model, *zone, patch, *share)?;
            work.outcome.changed(
                work.model.object(*zone),
                "Lights that dim",
                "%",
                0,
                share * 100.0,
            );
        }
        let shares: HashMap<_, _> = plans.iter().map(|(zone, _, share)| (*zone, *share)).collect();
        let share_of = |room: Object| {
            let zone =
                room.target("thermal_zone_name").or(room.target("zone_name")).unwrap_or(room);
            shares.get(&zone.id).copied()
        };
        // The engine dims no lights that are not replaceable.
        let is_fixed =
            |load: Object| is_lighting(load) && load.number("fraction_replaceable") == Some(0.0);
        for (lights, ()) in claim(work, &is_fixed, &|room| share_of(room).map(drop), "Dimmed")? {
            work.model.set(lights, "fraction_replaceable", "1")?;
        }
        let dimmed = lit.0.iter().filter_map(|(room, amount)| {
            Some(share_of(work.model.object(*room))? * amount.level * amount.multiplier)
        });
        work.outcome.overall(
            "Lighting power under new daylight sensors",
            "W",
            0,
            dimmed.sum::<f64>(),
        );
        Ok(())
    }
}

impl AddDaylightingControls {
    fn add_sensor(
        &self,
        model: &mut Document,
        zone: ObjectId,
        patch: &Patch,
        share: f64,
    ) -> Result<(), Rejected> {
        let (name, least) =
            (name_after(model.object(zone), "Daylight Sensor"), self.minimum_power_percent / 100.0);
        let placed =
            |place| relative_to(model.object(place), patch.sensor).map(|it| rounded(it, 3));
        if model.format() == Format::Osm {
            let [x, y, z] = placed(patch.room);
            let fields = json!({
                "space_name": link(model, patch.room),
                "position_x_coordinate": x, "position_y_coordinate": y, "position_z_coordinate": z,
                "illuminance_setpoint": self.illuminance_lux,
                "lighting_control_type": "Continuous/Off",
                "minimum_input_power_fraction_for_continuous_dimming_control": least,
                "minimum_light_output_fraction_for_continuous_dimming_control": least,
            });
            let sensor = make(model, "Daylighting:Control", &name, fields)?;
            let control = json!({
                "primary_daylighting_control_name": link(model, sensor),
                "fraction_of_zone_controlled_by_primary_daylighting_control": share,
            });
            return bem_building::set(model, zone, control);
        }
        let is_absolute =
            |rules| says(rules, "daylighting_reference_point_coordinate_system", "World");
        let [x, y, z] = match model.first("GlobalGeometryRules").is_some_and(is_absolute) {
            true => patch.sensor,
            false => placed(zone),
        };
        let fields = json!({
            "zone_name": link(model, patch.room),
            "x_coordinate_of_reference_point": x,
            "y_coordinate_of_reference_point": y,
            "z_coordinate_of_reference_point": z,
        });
        let point = make(model, "Daylighting:ReferencePoint", &name, fields)?;
        let fields = json!({
            "zone_name": link(model, zone),
            "lighting_control_type": "ContinuousOff",
            "minimum_input_power_fraction_for_continuous_or_continuousoff_dimming_control": least,
            "minimum_light_output_fraction_for_continuous_or_continuousoff_dimming_control": least,
            "control_data": [[link(model, point), share, self.illuminance_lux]],
        });
        let name = name_after(model.object(zone), "Daylighting");
        make(model, "Daylighting:Controls", &name, fields).map(drop)
    }
}

/// Those that have daylighting controls.
fn controlled_zones(model: &Document) -> HashSet<ObjectId> {
    let zone_of = |it: Object| match it.is("OS:ThermalZone") {
        true => it.target("primary_daylighting_control_name").map(|_| it.id),
        false => it.target_at(1).map(|place| place.target("zone_name").unwrap_or(place).id),
    };
    Patterns("ThermalZone Daylighting:Controls").objects(model).filter_map(zone_of).collect()
}

fn patches_of(room: &Space) -> Vec<Patch> {
    let floors = room.surfaces.iter().filter(|it| kind(**it) == Kind::Floor).map(|it| outline(*it));
    let floors: Vec<_> = floors.collect();
    let level = floors.iter().flat_map(Polygon::heights).fold(f64::MAX, f64::min);
    let patch = |opening: Object| {
        let shape = outlines(opening).into_iter().next().filter(|it| it.area() > 0.0)?;
        let middle =
            |axis: usize| shape.0.iter().map(|it| it[axis]).sum::<f64>() / shape.0.len() as f64;
        let [sill, head] = extremes(shape.heights()).unwrap_or_default();
        let (height, count) = (head - level, gross_area(opening) / shape.area());
        let (area_m2, reach) = match shape.tilt() < 60.0 {
            true => ((shape.area().sqrt() + 2.0 * SPREAD_IN_HEIGHTS * height).powi(2), 0.0),
            false => {
                let width = shape.area() / (head - sill).max(0.01);
                ((width + height) * DEPTH_IN_HEADS * height, height)
            }
        };
        // In the middle of the daylit floor, or nearer to the window in a shallow room.
        let outward = shape.area_vector().map(|it| it / shape.area());
        let spot = |part: f64| [0, 1].map(|axis| middle(axis) - outward[axis] * reach * part);
        let is_inside = |part: f64| floors.iter().any(|floor| covers(floor, spot(part)));
        let [x, y] =
            spot([1.0, 0.5, 0.25].into_iter().find(|it| is_inside(*it) && is_inside(it * 1.2))?);
        let sensor = [x, y, level + SENSOR_HEIGHT];
        (height > SENSOR_HEIGHT).then_some(Patch {
            area_m2: area_m2 * count,
            room: room.object.id,
            sensor,
        })
    };
    let outdoors = room.surfaces.iter().filter(|it| boundary(**it) == "Outdoors");
    outdoors
        .flat_map(|it| openings(*it))
        .filter(|it| kind(*it) == Kind::Window)
        .filter_map(patch)
        .collect()
}

/// Whether a spot is within an outline, seen from above.
fn covers(floor: &Polygon, [x, y]: [f64; 2]) -> bool {
    let edges = floor.0.iter().zip(floor.0.iter().cycle().skip(1));
    let crossed = edges.filter(|(a, b)| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])
    });
    crossed.count() % 2 == 1
}
