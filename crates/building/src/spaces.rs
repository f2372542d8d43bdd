//! One view of the spaces of all formats.

use std::cell::OnceCell;

use bem_document::{Document, Format, Object, ObjectId};
use foldhash::HashMap;

use crate::defaults;
use crate::geometry::gross_area;
use crate::patterns::{Patterns, says};
use crate::surfaces::{Kind, kind};
use crate::zones::{Size, Zone, size, zones};

/// In an IDF, a zone stands as the space of those of its surfaces that are in none, as in the engine.
pub struct Space<'a> {
    pub object: Object<'a>,
    pub zone: Option<Object<'a>>,
    pub surfaces: Vec<Object<'a>>,
    /// That of its zone.
    pub multiplier: f64,
    /// An IDF's follows from that of its zone. An OSM's is worked out when it is first asked for.
    size: OnceCell<Size>,
}

/// Every space, in the order of the file.
pub fn spaces(model: &Document) -> Vec<Space<'_>> {
    if model.format() != Format::Osm {
        return zones(model).iter().flat_map(of_zone).collect();
    }
    let mut surfaces = by_space(model.of_type("OS:Surface"));
    let space = |object| {
        let zone = Object::target(object, "thermal_zone_name");
        let multiplier = zone.and_then(|zone| zone.number("multiplier")).unwrap_or(1.0);
        let surfaces = surfaces.remove(&Some(object.id)).unwrap_or_default();
        Space { object, zone, surfaces, multiplier, size: OnceCell::new() }
    };
    model.of_type("OS:Space").map(space).collect()
}

fn by_space<'a>(
    surfaces: impl Iterator<Item = Object<'a>>,
) -> HashMap<Option<ObjectId>, Vec<Object<'a>>> {
    let mut all = HashMap::<_, Vec<_>>::default();
    surfaces.for_each(|it| {
        all.entry(it.target("space_name").map(|space| space.id)).or_default().push(it)
    });
    all
}

fn of_zone<'a>(zone: &Zone<'a>) -> Vec<Space<'a>> {
    let (whole, mut surfaces) = (zone.size(), by_space(zone.surfaces.iter().copied()));
    let loose = surfaces.remove(&None).unwrap_or_default();
    let are_all_loose = surfaces.is_empty();
    let mut rooms: Vec<_> = zone
        .spaces
        .iter()
        .map(|it| (*it, surfaces.remove(&Some(it.id)).unwrap_or_default()))
        .collect();
    match rooms.last_mut() {
        Some((_, own)) if are_all_loose || loose.is_empty() => own.extend(loose),
        _ => rooms.push((zone.object, loose)),
    }
    let is_alone = rooms.len() == 1;
    let space = |(object, surfaces): (Object<'a>, Vec<Object<'a>>)| {
        let stated = |field| size::stated(object, field).filter(|_| object.id != zone.object.id);
        let floors =
            surfaces.iter().filter(|it| kind(**it) == Kind::Floor).map(|it| gross_area(*it));
        let drawn = if is_alone { whole.floor_area_m2 } else { Some(floors.sum()) };
        let floor_area_m2 = stated("floor_area").or(drawn);
        let share =
            || if is_alone { Some(1.0) } else { Some(floor_area_m2? / whole.floor_area_m2?) };
        let volume_m3 = stated("volume").or_else(|| Some(whole.volume_m3? * share()?));
        let size = OnceCell::from(Size {
            floor_area_m2,
            volume_m3,
            height_m: stated("ceiling_height").or(whole.height_m),
        });
        Space { object, zone: Some(zone.object), surfaces, multiplier: zone.multiplier, size }
    };
    rooms.into_iter().map(space).collect()
}

impl<'a> Space<'a> {
    /// Without its multiplier.
    pub fn size(&self) -> Size {
        *self.size.get_or_init(|| size::of_space_with(self.object, &self.surfaces))
    }

    pub fn is_part_of_floor_area(&self) -> bool {
        match self.zone.filter(|_| !self.object.is("OS:Space")) {
            Some(zone) => says(zone, "part_of_total_floor_area", "Yes"),
            None => crate::zones::counts(self.object),
        }
    }

    /// An OSM's space can inherit its type. In an IDF that is a mere label.
    pub fn type_name(&self) -> Option<String> {
        let name = match self.object.is("OS:Space") {
            true => defaults::space_type(self.object)?.name(),
            false => self.object.get("space_type"),
        };
        name.map(String::from)
    }

    /// The loads of one type, such as `Lights`, that name it. In an IDF they may name its zone, or a
    /// list that has either.
    pub fn own_loads(&self, type_name: &'static str) -> Vec<Object<'a>> {
        let model = self.object.document;
        let users =
            |place: Object| model.referrers(place.id).into_iter().map(|by| model.object(by.from));
        let zone = self.zone.filter(|zone| zone.is("Zone") && zone.id != self.object.id);
        let mut places: Vec<_> = [self.object].into_iter().chain(zone).collect();
        let lists = places
            .iter()
            .flat_map(|it| users(*it))
            .filter(|it| Patterns("ZoneList SpaceList").has(*it));
        places.extend(lists.collect::<Vec<_>>());
        places.into_iter().flat_map(users).filter(|it| Patterns(type_name).has(*it)).collect()
    }
}
