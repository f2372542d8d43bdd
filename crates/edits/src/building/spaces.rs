//! Spaces.

use bem_arguments::{Effect, Group, given, number};
use bem_building::surfaces::{boundary, surface_type};
use bem_building::{Space, handle, set, shaping};
use bem_document::{Document, Format, Object, ObjectId, clipped, did_you_mean, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::drawing::points;
use super::shared::{figure, name_of, osm_only, sorted_page};
use super::zones::find_zone;
use crate::replies::merged;
use crate::{Changed, Edit, Query, Result, Tables};

/// The arguments that place a space, each with its field and the type that it names.
const STORY: (&str, &str) = ("building_story_name", "OS:BuildingStory");
const SPACE_TYPE: (&str, &str) = ("space_type_name", "OS:SpaceType");
const ZONE: (&str, &str) = ("thermal_zone_name", "OS:ThermalZone");

/// In an IDF, a zone's name will do.
pub(super) fn find_room<'a>(model: &'a Document, name: &str) -> Result<Object<'a>> {
    if model.format() == Format::Osm {
        return model.find(Some("OS:Space"), name);
    }
    let space = (model.count("Space") > 0).then(|| model.find(Some("Space"), name));
    match space {
        Some(space) => Ok(space.or_else(|failure| find_zone(model, name).map_err(|_| failure))?),
        None => find_zone(model, name),
    }
}

fn brief(space: &Space) -> Value {
    json!({
        "handle": space.object.handle(),
        "name": name_of(space.object),
        "floor_area_m2": figure(space.size().floor_area_m2.unwrap_or(0.0)),
        "thermal_zone": name_of(space.zone),
    })
}

fn detailed(space: &Space) -> Value {
    let (object, size) = (space.object, space.size());
    let frame = space.zone.filter(|_| object.is("Space")).unwrap_or(object);
    let placed = |field| frame.number(field).unwrap_or(0.0);
    let details = json!({
        "space_type": space.type_name(),
        "building_story": name_of(object.target(STORY.0)),
        "default_construction_set": name_of(object.target("default_construction_set_name")),
        "default_schedule_set": name_of(object.target("default_schedule_set_name")),
        "volume_m3": figure(size.volume_m3.unwrap_or(0.0)),
        "ceiling_height_m": figure(size.height_m.unwrap_or(0.0)),
        "multiplier": space.multiplier,
        "direction_of_relative_north_deg": placed("direction_of_relative_north"),
        "x_origin_m": placed("x_origin"),
        "y_origin_m": placed("y_origin"),
        "z_origin_m": placed("z_origin"),
        "part_of_total_floor_area": space.is_part_of_floor_area(),
        "num_surfaces": space.surfaces.len(),
        "num_people": space.own_loads("People").len(),
        "num_lights": space.own_loads("Lights").len(),
        "num_electric_equipment": space.own_loads("ElectricEquipment").len(),
        "num_gas_equipment": space.own_loads("GasEquipment").len(),
    });
    merged(brief(space), details)
}

fn space_reply(model: &Document, id: ObjectId) -> Result<Value> {
    let Some(space) = bem_building::spaces(model).into_iter().find(|it| it.object.id == id) else {
        reject!("{} was not found among the spaces. list_spaces shows them.", model.object(id));
    };
    Ok(json!({ "space": detailed(&space) }))
}

/// List the spaces by name, with their floor areas and zones.
///
/// An IDF's zone that has no Space objects counts as one space.
///
/// Topics: rooms on a floor, level, storey.
#[derive(Deserialize, JsonSchema)]
pub struct ListSpaces {
    #[serde(default)]
    detailed: bool,
    thermal_zone_name: Option<String>,
    building_story_name: Option<String>,
    /// Inherited too.
    space_type_name: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListSpaces);

impl Query for ListSpaces {
    const NAME: &str = "list_spaces";
    const GROUP: Group = Group::Spaces;

    fn read(self, model: &Document) -> Result<Value> {
        let mut spaces = bem_building::spaces(model);
        if let Some(name) = given(self.space_type_name) {
            let name = space_type(model, &spaces, name.trim())?;
            spaces.retain(|it| it.type_name().is_some_and(|own| own.eq_ignore_ascii_case(&name)));
        }
        if let Some(name) = given(self.thermal_zone_name) {
            let zone = find_zone(model, &name)?.id;
            spaces.retain(|it| it.zone.is_some_and(|own| own.id == zone));
        }
        if let Some(name) = given(self.building_story_name) {
            osm_only(model, "thermal_zone_name, as only an OSM has storeys")?;
            let story = model.find(Some(STORY.1), &name)?.id;
            spaces.retain(|it| it.object.target(STORY.0).is_some_and(|own| own.id == story));
        }
        let describe = if self.detailed { detailed } else { brief };
        Ok(sorted_page("spaces", spaces, |it| it.object, (self.offset, self.max_results), describe))
    }
}

/// The name of an OSM's space type, or a label that an IDF's spaces use.
fn space_type(model: &Document, spaces: &[Space], name: &str) -> Result<String> {
    if model.format() == Format::Osm {
        return Ok(model.find(Some(SPACE_TYPE.1), name)?.name().unwrap_or_default().into());
    }
    let labels = || spaces.iter().filter_map(Space::type_name);
    match labels().find(|label| label.eq_ignore_ascii_case(name)) {
        Some(label) => Ok(label),
        None => reject!(
            "The space type {:?} was not found.{} list_spaces with detailed shows each space's.",
            clipped(name, 200),
            did_you_mean(name, labels())
        ),
    }
}

/// Give one space's size, place, type, storey and zone.
///
/// The counts are of its own loads, without those of its type.
///
/// Topics: room, how big, volume, area, tell me about.
#[derive(Deserialize, JsonSchema)]
pub struct GetSpaceDetails {
    space_name: String,
}

crate::register_query!(GetSpaceDetails);

impl Query for GetSpaceDetails {
    const NAME: &str = "get_space_details";
    const GROUP: Group = Group::Spaces;

    fn read(self, model: &Document) -> Result<Value> {
        space_reply(model, find_room(model, &self.space_name)?.id)
    }
}

fn new_space(
    model: &mut Document,
    name: &str,
    links: [((&str, &str), Option<String>); 2],
) -> Result<ObjectId> {
    let id = shaping::add_space(model, name)?;
    for ((field, type_name), name) in links {
        if let Some(name) = given(name) {
            let target = handle(model, model.find(Some(type_name), &name)?.id);
            set(model, id, json!({ field: target }))?;
        }
    }
    Ok(id)
}

/// Add a space with no surfaces to an OSM.
///
/// create_space_from_floor_print makes one with them.
///
/// Topics: new empty room.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSpace {
    name: String,
    building_story_name: Option<String>,
    space_type_name: Option<String>,
}

crate::register_edit!(CreateSpace);

impl Edit for CreateSpace {
    const NAME: &str = "create_space";
    const GROUP: Group = Group::Spaces;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "add_object with a Zone or a Space")?;
        let links = [(STORY, self.building_story_name), (SPACE_TYPE, self.space_type_name)];
        let id = new_space(model, &self.name, links)?;
        Ok((format!("Added {}", model.object(id)), space_reply(model, id)?))
    }
}

/// Add a space to an OSM by extruding a floor outline: a floor, a wall on each edge, and a roof.
/// What lies at or below z = 0 touches the ground, and the rest is outdoors until match_surfaces
/// pairs it.
///
/// In short: Add a space to an OSM by extruding a floor outline.
///
/// Topics: draw a room, footprint, polygon, corners, L-shaped, rectangle, metres by, tall, high,
/// wing, extension, geometry.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSpaceFromFloorPrint {
    name: String,
    /// The corners in metres, in either direction, each as [x, y] or [x, y, z]. x is east and y is
    /// north. Without z, they lie at the storey's height, or else at 0.
    ///
    /// In short: Each [x, y] or [x, y, z] in m; y is north.
    floor_vertices: Vec<Vec<f64>>,
    /// In m.
    floor_to_ceiling_height: f64,
    building_story_name: Option<String>,
    thermal_zone_name: Option<String>,
}

crate::register_edit!(CreateSpaceFromFloorPrint);

impl Edit for CreateSpaceFromFloorPrint {
    const NAME: &str = "create_space_from_floor_print";
    const GROUP: Group = Group::Geometry;
    const EFFECT: Effect = Effect::Adds;

    fn apply(mut self, model: &mut Document, _: Tables) -> Changed {
        osm_only(model, "batch_add_objects with a Zone and its BuildingSurface:Detailed objects")?;
        let links = [(STORY, self.building_story_name), (ZONE, self.thermal_zone_name)];
        let id = new_space(model, &self.name, links)?;
        if self.floor_vertices.iter().all(|vertex| vertex.len() == 2) {
            let level = shaping::storey_level(model.object(id)).unwrap_or(0.0);
            self.floor_vertices.iter_mut().for_each(|vertex| vertex.push(level));
        }
        let floor = points("floor_vertices", self.floor_vertices)?;
        let made = shaping::extrude(model, id, floor, self.floor_to_ceiling_height)?;
        let surfaces: Vec<_> = made.into_iter().map(|id| model.object(id)).collect();
        let count = |kind| surfaces.iter().filter(|it| surface_type(**it) == kind).count();
        let types: Map<_, _> = ["Floor", "RoofCeiling", "Wall"]
            .map(|kind| (kind.into(), count(kind).into()))
            .into_iter()
            .collect();
        let reply = json!({
            "space_name": name_of(model.object(id)),
            "num_surfaces": surfaces.len(),
            "surface_types": types,
            "floor_area_m2": figure(bem_building::geometry::gross_area(surfaces[0])),
            "floor_boundary_condition": boundary(surfaces[0]),
        });
        Ok((format!("Added {}", model.object(id)), reply))
    }
}
