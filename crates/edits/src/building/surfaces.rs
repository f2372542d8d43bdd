//! Reading surfaces and their openings.

use bem_arguments::{Group, given, number};
use bem_building::geometry::{COMPASS, gross_area, net_area, outline, vertices};
use bem_building::surfaces::{
    OPENINGS, SURFACES, boundary, construction, exposure, host, opening_type, openings, partner,
    room_of, surface_type,
};
use bem_document::{Document, Format, Object, clipped, did_you_mean, reject, same_letters};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::shared::{figure, name_of, sorted_page};
use super::spaces::find_room;
use crate::replies::{LIST_BYTES, fitting, merged};
use crate::{Query, Result};

const OPENING_TYPES: [&str; 8] = [
    "FixedWindow",
    "OperableWindow",
    "Door",
    "GlassDoor",
    "OverheadDoor",
    "Skylight",
    "TubularDaylightDome",
    "TubularDaylightDiffuser",
];

pub(super) fn find_surface<'a>(model: &'a Document, name: &str) -> Result<Object<'a>> {
    if model.format() == Format::Osm {
        return model.find(Some("OS:Surface"), name);
    }
    let mut candidates = model.named(name.trim()).chain(model.by_handle(name.trim()));
    match candidates.find(|it| SURFACES.has(*it)) {
        Some(surface) => Ok(surface),
        None => reject!(
            "The surface {:?} was not found.{} list_surfaces shows them.",
            clipped(name, 200),
            did_you_mean(name, SURFACES.objects(model).filter_map(Object::name))
        ),
    }
}

/// A filter's word as replies spell it. An empty list must not pass for an answer to a misspelt one.
pub(super) fn one_of<'a>(
    argument: &str,
    text: Option<String>,
    words: &[&'a str],
) -> Result<Option<&'a str>> {
    let Some(text) = given(text) else { return Ok(None) };
    match words.iter().find(|word| same_letters(word, &text)) {
        Some(word) => Ok(Some(word)),
        None => {
            reject!("{argument} must be one of {}, not {:?}.", words.join(", "), clipped(&text, 80))
        }
    }
}

fn is_in(surface: Object, room: Object) -> bool {
    ["space_name", "zone_name"]
        .iter()
        .any(|field| surface.target(field).is_some_and(|it| it.id == room.id))
}

/// Those of one space, or all.
fn surfaces_of(model: &Document, space_name: Option<String>) -> Result<Vec<Object<'_>>> {
    let Some(name) = given(space_name) else { return Ok(SURFACES.objects(model).collect()) };
    let room = find_room(model, &name)?;
    Ok(match bem_building::spaces(model).into_iter().find(|space| space.object.id == room.id) {
        Some(space) => space.surfaces,
        None => SURFACES.objects(model).filter(|it| is_in(*it, room)).collect(),
    })
}

fn brief(surface: &Object) -> Value {
    json!({
        "name": name_of(*surface),
        "surface_type": surface_type(*surface),
        "gross_area_m2": figure(gross_area(*surface)),
        "space": name_of(room_of(*surface)),
        "outside_boundary_condition": boundary(*surface),
    })
}

fn detailed(&surface: &Object) -> Value {
    let (polygon, [sun, wind]) = (outline(surface), exposure(surface));
    let details = json!({
        "handle": surface.handle(),
        "sun_exposure": sun,
        "wind_exposure": wind,
        "construction": name_of(construction(surface)),
        "adjacent_surface": name_of(partner(surface)),
        "net_area_m2": figure(net_area(surface)),
        "azimuth_deg": figure(polygon.azimuth()),
        "tilt_deg": figure(polygon.tilt()),
        "num_vertices": polygon.0.len(),
        "num_subsurfaces": openings(surface).count(),
    });
    merged(brief(&surface), details)
}

pub(super) fn surface_reply(surface: Object) -> Value {
    let inside: Vec<_> = openings(surface).map(name_of).collect();
    let more = json!({
        "vertices": fitting(&vertices(surface), LIST_BYTES / 2),
        "subsurfaces": fitting(&inside, LIST_BYTES / 3),
    });
    json!({ "surface": merged(detailed(&surface), more) })
}

pub(super) fn opening_reply(&opening: &Object) -> Value {
    let multiplier = opening.number("multiplier").unwrap_or(1.0);
    let corners = vertices(opening).len();
    json!({
        "handle": opening.handle(),
        "name": name_of(opening),
        "subsurface_type": opening_type(opening),
        "construction": name_of(construction(opening)),
        "surface": name_of(host(opening)),
        "multiplier": multiplier,
        "gross_area_m2": figure(gross_area(opening) / multiplier),
        "num_vertices": if opening.position("length").is_some() { 4 } else { corners },
    })
}

/// List walls, floors, ceilings and roofs by name, with their areas and boundary conditions.
///
/// Topics: exterior, which face north, south, east, west, touch the ground.
#[derive(Deserialize, JsonSchema)]
pub struct ListSurfaces {
    /// Give each one's construction, other side, net area, azimuth and tilt too.
    ///
    /// In short: All facts.
    #[serde(default)]
    detailed: bool,
    /// Or an IDF's zone.
    space_name: Option<String>,
    /// Wall, Floor or RoofCeiling.
    surface_type: Option<String>,
    /// Only those with this outside boundary condition, such as Outdoors, Ground, Surface or
    /// Adiabatic.
    ///
    /// In short: As Outdoors or Ground.
    boundary: Option<String>,
    /// Only the walls that face within 45 degrees of North, East, South or West.
    ///
    /// In short: North, East, South or West.
    facade: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListSurfaces);

impl Query for ListSurfaces {
    const NAME: &str = "list_surfaces";
    const GROUP: Group = Group::Geometry;

    fn read(self, model: &Document) -> Result<Value> {
        let mut surfaces = surfaces_of(model, self.space_name)?;
        if let Some(wanted) =
            one_of("surface_type", self.surface_type, &["Wall", "Floor", "RoofCeiling"])?
        {
            surfaces.retain(|it| surface_type(*it) == wanted);
        }
        if let Some(wanted) = one_of("boundary", self.boundary, &conditions(model)?)? {
            surfaces.retain(|it| boundary(*it) == wanted);
        }
        if let Some(wanted) = one_of("facade", self.facade, &COMPASS)? {
            surfaces.retain(|it| surface_type(*it) == "Wall" && outline(*it).facade() == wanted);
        }
        let describe = if self.detailed { detailed } else { brief };
        Ok(sorted_page("surfaces", surfaces, |it| *it, (self.offset, self.max_results), describe))
    }
}

fn conditions(model: &Document) -> Result<Vec<&str>> {
    let type_name =
        if model.format() == Format::Osm { "OS:Surface" } else { "BuildingSurface:Detailed" };
    let known = model.schema().find(type_name)?;
    let field = known.field_at(known.find_field("outside_boundary_condition")?);
    Ok(field.into_iter().flat_map(|field| &field.choices).map(String::as_str).collect())
}

/// Give one surface's areas, orientation, construction, other side and openings. Its vertices are
/// in its space's coordinates; its azimuth is clockwise from true north.
///
/// In short: Give one surface's geometry, construction and openings.
///
/// Topics: wall, roof, vertices, coordinates, tilt, azimuth, which way it faces.
#[derive(Deserialize, JsonSchema)]
pub struct GetSurfaceDetails {
    surface_name: String,
}

crate::register_query!(GetSurfaceDetails);

impl Query for GetSurfaceDetails {
    const NAME: &str = "get_surface_details";
    const GROUP: Group = Group::Geometry;

    fn read(self, model: &Document) -> Result<Value> {
        Ok(surface_reply(find_surface(model, &self.surface_name)?))
    }
}

/// List windows, doors and skylights by name.
///
/// An area is of one, without its multiplier.
///
/// Topics: glazing, fenestration, openings, how many, how big.
#[derive(Deserialize, JsonSchema)]
pub struct ListSubsurfaces {
    surface_name: Option<String>,
    /// Or an IDF's zone.
    space_name: Option<String>,
    /// Such as FixedWindow, OperableWindow, Door, GlassDoor or Skylight.
    ///
    /// In short: As FixedWindow or Door.
    subsurface_type: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListSubsurfaces);

impl Query for ListSubsurfaces {
    const NAME: &str = "list_subsurfaces";
    const GROUP: Group = Group::Geometry;

    fn read(self, model: &Document) -> Result<Value> {
        let mut all: Vec<_> = match given(self.space_name) {
            None => OPENINGS.objects(model).collect(),
            space => surfaces_of(model, space)?.into_iter().flat_map(openings).collect(),
        };
        if let Some(name) = given(self.surface_name) {
            let wanted = find_surface(model, &name)?.id;
            all.retain(|it| host(*it).is_some_and(|host| host.id == wanted));
        }
        if let Some(wanted) = one_of("subsurface_type", self.subsurface_type, &OPENING_TYPES)? {
            all.retain(|it| opening_type(*it) == wanted);
        }
        Ok(sorted_page(
            "subsurfaces",
            all,
            |it| *it,
            (self.offset, self.max_results),
            opening_reply,
        ))
    }
}
