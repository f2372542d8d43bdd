//! Where a retrofit may act: zones, space types and orientations. Those that are given all apply.

use bem_building::contents::ROOM_LISTS;
use bem_building::geometry::{COMPASS, Polygon, outline};
use bem_building::patterns::Patterns;
use bem_building::surfaces::{host, mirrored_into, room_of};
use bem_building::{Space, spaces};
use bem_document::{Document, Object, ObjectId, Rejected, clipped, did_you_mean, reject};
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use crate::Outcome;

const ZONES: Patterns = Patterns("Zone ThermalZone");
/// A surface that is nearer to level than this many degrees faces no way.
const LEAST_TILT: f64 = 5.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    Zones,
    SpaceTypes,
    Orientations,
}

impl Limit {
    pub const OF_SURFACES: &[Self] = &[Self::Zones, Self::SpaceTypes, Self::Orientations];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Zones => "zones",
            Self::SpaceTypes => "space_types",
            Self::Orientations => "orientations",
        }
    }

    pub(crate) fn property(self) -> Value {
        let description = match self {
            Self::Zones | Self::SpaceTypes => "Only these.",
            Self::Orientations => "Only north, east, south or west.",
        };
        json!({ "type": "array", "items": { "type": "string" }, "description": description })
    }

    /// A retrofit's own argument of the same name is no list, and no limit.
    fn given(self, arguments: &Map<String, Value>) -> Result<Vec<&str>, Rejected> {
        let items = arguments.get(self.name()).and_then(Value::as_array).into_iter().flatten();
        let names = items.map(|item| match item.as_str() {
            Some(name) => Ok(name.trim()),
            None => reject!("{} holds names, not {}.", self.name(), clipped(&item.to_string(), 40)),
        });
        names.collect()
    }
}

/// How much of something the scope has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    All,
    Part,
    Nothing,
}

impl Reach {
    fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Part }
    }
}

#[derive(Default)]
pub struct Scope {
    /// The spaces and zones that it reaches. `None` is the whole building.
    places: Option<HashMap<ObjectId, Reach>>,
    /// The same, as surfaces name them. An IDF's zone stands for its surfaces that are in no space.
    rooms: HashSet<ObjectId>,
    facades: Vec<&'static str>,
}

impl Scope {
    pub(crate) fn new(model: &Document, arguments: &Map<String, Value>) -> Result<Self, Rejected> {
        let facades = Limit::Orientations.given(arguments)?.into_iter().map(facade);
        let mut scope = Self { facades: facades.collect::<Result<_, _>>()?, ..Self::default() };
        let (zones, types) = (Limit::Zones.given(arguments)?, Limit::SpaceTypes.given(arguments)?);
        if zones.is_empty() && types.is_empty() {
            return Ok(scope);
        }
        let all = spaces(model);
        let (zones, typed) = (named_zones(model, &zones)?, of_types(model, &all, &types)?);
        let is_in_zones = |zone: Option<Object>| {
            zones.as_ref().is_none_or(|zones| zone.is_some_and(|zone| zones.contains(&zone.id)))
        };
        let mut places = HashMap::<_, Reach>::default();
        for Space { object, zone, .. } in &all {
            let is_in =
                is_in_zones(*zone) && typed.as_ref().is_none_or(|it| it.contains(&object.id));
            let reach = if is_in { Reach::All } else { Reach::Nothing };
            scope.rooms.extend(is_in.then_some(object.id));
            for place in zone.iter().chain([object]) {
                places.entry(place.id).and_modify(|it| *it = it.and(reach)).or_insert(reach);
            }
        }
        // A zone with no space has no type.
        for zone in zones.into_iter().flatten().filter(|_| typed.is_none()) {
            places.insert(zone, Reach::All);
        }
        scope.places = Some(places);
        Ok(scope)
    }

    pub fn is_whole(&self) -> bool {
        self.places.is_none() && self.facades.is_empty()
    }

    /// Of a zone or a space. A zone whose spaces are of several types can be in it in part.
    pub fn reach(&self, place: ObjectId) -> Reach {
        let Some(places) = &self.places else { return Reach::All };
        places.get(&place).copied().unwrap_or(Reach::Nothing)
    }

    /// Whether a thing that serves these zones or spaces is in the scope. One that serves others too
    /// is recorded as skipped.
    pub fn takes(
        &self,
        thing: Object,
        served: impl IntoIterator<Item = ObjectId>,
        outcome: &mut Outcome,
    ) -> bool {
        let reach = served.into_iter().map(|place| self.reach(place)).reduce(Reach::and);
        if reach == Some(Reach::Part) {
            outcome.skip(thing, "it also serves spaces that are outside the scope");
        }
        self.places.is_none() || reach == Some(Reach::All)
    }

    /// Whether the room on the inside of a surface or an opening is in it.
    pub fn has_room_of(&self, surface: Object) -> bool {
        let surface = host(surface).unwrap_or(surface);
        let is_in =
            |room: Object| self.rooms.contains(&room.id) || self.reach(room.id) == Reach::All;
        self.places.is_none()
            || room_of(surface).into_iter().chain(mirrored_into(surface)).any(is_in)
    }

    pub fn has_surface(&self, surface: Object) -> bool {
        self.has_room_of(surface) && self.faces_its_way(surface)
    }

    pub fn faces_its_way(&self, surface: Object) -> bool {
        self.facades.is_empty() || self.has_bearing_of(&outline(host(surface).unwrap_or(surface)))
    }

    pub fn has_bearing_of(&self, polygon: &Polygon) -> bool {
        let is_tilted = || (LEAST_TILT..=180.0 - LEAST_TILT).contains(&polygon.tilt());
        self.facades.is_empty() || is_tilted() && self.facades.contains(&polygon.facade())
    }
}

fn facade(given: &str) -> Result<&'static str, Rejected> {
    let is_meant =
        |word: &&str| word.eq_ignore_ascii_case(given) || word[..1].eq_ignore_ascii_case(given);
    match COMPASS.into_iter().find(is_meant) {
        Some(word) => Ok(word),
        None => {
            reject!("orientations holds north, east, south or west, not {:?}.", clipped(given, 40))
        }
    }
}

/// The zone of this name, or the zones of an IDF's list.
pub(crate) fn zones_named(model: &Document, name: &str) -> Result<Vec<ObjectId>, Rejected> {
    let candidates = || model.named(name.trim()).chain(model.by_handle(name.trim()));
    match (candidates().find(|it| ZONES.has(*it)), candidates().find(|it| it.is("ZoneList"))) {
        (Some(zone), _) => Ok(vec![zone.id]),
        (None, Some(list)) => Ok(list.targets().into_iter().map(|(_, zone)| zone.id).collect()),
        (None, None) => reject!(
            "The zone {:?} was not found.{} list_thermal_zones shows them.",
            clipped(name, 200),
            did_you_mean(name, ZONES.objects(model).filter_map(Object::name))
        ),
    }
}

/// `None` if there are no names.
fn named_zones(model: &Document, names: &[&str]) -> Result<Option<HashSet<ObjectId>>, Rejected> {
    let found = names.iter().map(|name| zones_named(model, name)).collect::<Result<Vec<_>, _>>()?;
    Ok((!names.is_empty()).then(|| found.into_iter().flatten().collect()))
}

/// The spaces of these types. An IDF has a type as a label of its spaces, or as a list.
fn of_types(
    model: &Document,
    all: &[Space],
    names: &[&str],
) -> Result<Option<HashSet<ObjectId>>, Rejected> {
    if names.is_empty() {
        return Ok(None);
    }
    let holders = Patterns("SpaceType ZoneList SpaceList");
    let labels: Vec<_> = all.iter().map(Space::type_name).collect();
    let used: HashSet<_> = labels.iter().flatten().map(|it| it.to_ascii_lowercase()).collect();
    let (mut wanted, mut listed) = (HashSet::default(), HashSet::default());
    for name in names {
        let named: Vec<_> = model.named(name).filter(|it| holders.has(*it)).collect();
        if named.is_empty() && !used.contains(&name.to_ascii_lowercase()) {
            let known = holders.objects(model).filter_map(|it| it.name().map(String::from));
            reject!(
                "The space type {:?} was not found.{} list_spaces shows each space's type.",
                clipped(name, 200),
                did_you_mean(name, known.chain(labels.iter().flatten().cloned()))
            );
        }
        wanted.insert(name.to_ascii_lowercase());
        let lists = named.into_iter().filter(|it| ROOM_LISTS.has(*it));
        listed.extend(lists.flat_map(Object::targets).map(|(_, member)| member.id));
    }
    let is_wanted = |(space, label): &(&Space, Option<String>)| {
        label.as_ref().is_some_and(|label| wanted.contains(&label.to_ascii_lowercase()))
            || space.zone.iter().chain([&space.object]).any(|place| listed.contains(&place.id))
    };
    Ok(Some(all.iter().zip(labels).filter(is_wanted).map(|(space, _)| space.object.id).collect()))
}
