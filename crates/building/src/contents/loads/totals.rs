//! What loads amount to at their design level, before their schedules.

use bem_document::{Document, Format, Object, ObjectId, number};
use foldhash::HashMap;
use serde::Serialize;

use super::{definition, place_of};
use crate::contents::Family;
use crate::geometry::gross_area;
use crate::patterns::{Patterns, bare_type};
use crate::surfaces::{Kind, boundary, kind, openings};
use crate::zones::{Size, size};
use crate::{Space, defaults};

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub people: f64,
    pub lighting_w: f64,
    pub electric_equipment_w: f64,
    pub gas_equipment_w: f64,
    /// Of the objects that state a design flow.
    pub infiltration_m3_s: f64,
}

/// An OSM's space or an IDF's zone, and what is in one of it.
pub struct Room<'a> {
    pub object: Object<'a>,
    pub multiplier: f64,
    pub floor_area_m2: f64,
    /// Each in people, W or m3/s.
    pub loads: Vec<(Object<'a>, f64)>,
}

/// A model's loads, by where they stand.
pub struct Loads<'a> {
    model: &'a Document,
    by_place: HashMap<ObjectId, Vec<Rate<'a>>>,
}

#[derive(Clone, Copy)]
struct Rate<'a> {
    load: Object<'a>,
    per: Basis,
    value: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Basis {
    Room,
    Floor,
    Person,
    Exterior,
    ExteriorWall,
    Volume,
}

impl<'a> Rate<'a> {
    /// In every format and version, the amounts follow the method in the same order.
    fn of(load: Object<'a>) -> Option<Self> {
        let (stated, times) = (definition(load), load.number("multiplier").unwrap_or(1.0));
        if let Some(power) = stated.number("lighting_power") {
            return Some(Self { load, per: Basis::Room, value: power * times });
        }
        let fields = &stated.object_type()?.fields;
        let at = fields.iter().position(|field| field.key.ends_with("calculation_method"))?;
        let amount = |offset: usize| number(&stated.value(at + offset)).unwrap_or(0.0);
        let (per, value) = match &*stated.get_or_default(&fields[at].key)?.to_ascii_lowercase() {
            "area/person" => (Basis::Floor, if amount(3) > 0.0 { 1.0 / amount(3) } else { 0.0 }),
            "flow/exteriorarea" => (Basis::Exterior, amount(3)),
            "flow/exteriorwallarea" => (Basis::ExteriorWall, amount(3)),
            "airchanges/hour" => (Basis::Volume, amount(4) / 3600.0),
            method if method.ends_with("/area") => (Basis::Floor, amount(2)),
            method if method.ends_with("/person") => (Basis::Person, amount(3)),
            _ => (Basis::Room, amount(1)),
        };
        Some(Self { load, per, value: value * times })
    }

    fn in_room(self, size: &Size, surfaces: &[Object], people: f64) -> f64 {
        let exterior = || {
            let counts = |it: &&Object| self.per == Basis::Exterior || kind(**it) == Kind::Wall;
            let outdoors = surfaces.iter().filter(|it| boundary(**it) == "Outdoors");
            // The engine adds opaque doors to the gross area of their walls. The SDK does not.
            let has_doors =
                self.per == Basis::Exterior && self.load.document.format() != Format::Osm;
            let holes = outdoors.clone().filter(|_| has_doors).flat_map(|it| openings(*it));
            let doors = holes.filter(|it| kind(*it) == Kind::Door);
            outdoors.filter(counts).copied().chain(doors).fold(0.0, |sum, it| sum + gross_area(it))
        };
        self.value
            * match self.per {
                Basis::Room => 1.0,
                Basis::Floor => size.floor_area_m2.unwrap_or(0.0),
                Basis::Person => people,
                Basis::Exterior | Basis::ExteriorWall => exterior(),
                Basis::Volume => size.volume_m3.unwrap_or(0.0),
            }
    }
}

impl<'a> Loads<'a> {
    pub fn new(model: &'a Document) -> Self {
        let mut by_place = HashMap::<_, Vec<_>>::default();
        for rate in Family::LOADS.objects(model).filter_map(Rate::of) {
            // Each member of a list gets the load in full.
            let places = match place_of(rate.load) {
                Some(list) if Patterns("ZoneList SpaceList").has(list) => {
                    list.targets().into_iter().map(|(_, member)| member).collect()
                }
                place => Vec::from_iter(place),
            };
            places.into_iter().for_each(|place| by_place.entry(place.id).or_default().push(rate));
        }
        Self { model, by_place }
    }

    /// In the order of the file.
    pub fn rooms(&self) -> Vec<Room<'a>> {
        match self.model.format() {
            Format::Osm => self.rooms_of(&crate::spaces(self.model)),
            Format::Idf | Format::EpJson => self.zones(),
        }
    }

    /// The same, for a caller that has the model's spaces, whose sizes are then found only once.
    pub fn rooms_of(&self, spaces: &[Space<'a>]) -> Vec<Room<'a>> {
        let room = |it: &Space<'a>| self.space(it.object, &it.size(), &it.surfaces);
        match self.model.format() {
            Format::Osm => spaces.iter().map(room).collect(),
            Format::Idf | Format::EpJson => self.zones(),
        }
    }

    /// Those in which one load stands.
    pub fn rooms_with(&self, load: Object<'a>) -> Vec<Room<'a>> {
        let mut rooms = match place_of(load).filter(|place| place.is("OS:Space")) {
            Some(space) => {
                let surfaces = space.pointed_at_by("OS:Surface", "space_name");
                vec![self.space(space, &size::of_space_with(space, &surfaces), &surfaces)]
            }
            None => self.rooms(),
        };
        rooms.retain(|room| room.loads.iter().any(|(own, _)| own.id == load.id));
        rooms
    }

    fn space(&self, space: Object<'a>, size: &Size, surfaces: &[Object]) -> Room<'a> {
        let zone = space.target("thermal_zone_name");
        Room {
            object: space,
            multiplier: zone.and_then(|zone| zone.number("multiplier")).unwrap_or(1.0),
            floor_area_m2: size.floor_area_m2.unwrap_or(0.0),
            loads: self.amounts(space, size, surfaces, 0.0),
        }
    }

    /// An IDF's spaces share their zone's people by floor area, and add their own.
    fn zones(&self) -> Vec<Room<'a>> {
        let has_loads = self.model.of_type("Space").any(|it| self.by_place.contains_key(&it.id));
        let spaces = if has_loads { crate::spaces(self.model) } else { Vec::new() };
        let spaces: HashMap<_, _> = spaces.into_iter().map(|it| (it.object.id, it)).collect();
        let room = |zone: crate::Zone<'a>| {
            let size = zone.size();
            let floor_area_m2 = size.floor_area_m2.unwrap_or(0.0);
            let shared = self.people(zone.object, &size);
            let mut loads = Vec::new();
            for space in zone.spaces.iter().filter_map(|space| spaces.get(&space.id)) {
                let size = space.size();
                let share = size.floor_area_m2.unwrap_or(0.0) / floor_area_m2.max(f64::EPSILON);
                loads.extend(self.amounts(space.object, &size, &space.surfaces, shared * share));
            }
            let in_spaces = Totals::of(loads.iter().copied()).people;
            loads.extend(self.amounts(zone.object, &size, &zone.surfaces, in_spaces));
            Room { object: zone.object, multiplier: zone.multiplier, floor_area_m2, loads }
        };
        crate::zones(self.model).into_iter().map(room).collect()
    }

    /// Its own, and those of its space type.
    fn rates(&self, place: Object<'a>) -> impl Iterator<Item = Rate<'a>> {
        let space_type = place.is("OS:Space").then(|| defaults::space_type(place)).flatten();
        let holders = [place].into_iter().chain(space_type);
        holders.filter_map(|holder| self.by_place.get(&holder.id)).flatten().copied()
    }

    fn people(&self, place: Object<'a>, size: &Size) -> f64 {
        let people = self.rates(place).filter(|rate| bare_type(rate.load) == "People");
        people.map(|rate| rate.in_room(size, &[], 0.0)).sum()
    }

    /// `guests` are people who are counted elsewhere, but use what is here.
    fn amounts(
        &self,
        place: Object<'a>,
        size: &Size,
        surfaces: &[Object],
        guests: f64,
    ) -> Vec<(Object<'a>, f64)> {
        let people = self.people(place, size) + guests;
        self.rates(place).map(|rate| (rate.load, rate.in_room(size, surfaces, people))).collect()
    }
}

impl Totals {
    pub fn of<'a>(loads: impl IntoIterator<Item = (Object<'a>, f64)>) -> Self {
        let mut totals = Self::default();
        for (load, amount) in loads {
            *match bare_type(load) {
                "People" => &mut totals.people,
                "Lights" | "Luminaire" => &mut totals.lighting_w,
                "ElectricEquipment" => &mut totals.electric_equipment_w,
                "GasEquipment" => &mut totals.gas_equipment_w,
                flow if flow.ends_with("DesignFlowRate") => &mut totals.infiltration_m3_s,
                _ => continue,
            } += amount;
        }
        totals
    }

    /// With their multipliers.
    pub fn of_rooms(rooms: &[Room]) -> Self {
        Self::of(rooms.iter().flat_map(|room| {
            room.loads.iter().map(|(load, amount)| (*load, amount * room.multiplier))
        }))
    }
}
