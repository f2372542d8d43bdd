//! A thermal zone, with all that is in it.

mod contents;
mod service;
pub(crate) mod size;

use std::cell::OnceCell;
use std::rc::Rc;

use bem_document::{Document, Format, Object, ObjectId};
use foldhash::HashMap;
use serde::Serialize;

use self::contents::Attachments;
pub(crate) use self::contents::equipment_of;
pub use self::service::AirSupply;
pub use self::size::Size;
use crate::defaults;
use crate::patterns::{Patterns, says};
use crate::surfaces::{Kind, OPENINGS, SURFACES, host, kind, mirrored_into, zone_of};

pub const ZONES: Patterns = Patterns("Zone ThermalZone");

pub struct Zone<'a> {
    pub object: Object<'a>,
    pub spaces: Vec<Object<'a>>,
    pub(crate) surfaces: Vec<Object<'a>>,
    /// Other zones' surfaces, of which the engine gives this one a mirror image.
    pub(crate) mirrored: Vec<Object<'a>>,
    /// The windows and doors in both.
    pub(crate) openings: Vec<Object<'a>>,
    /// How many such zones the building has: the zone's own multiplier times that of its group.
    pub multiplier: f64,
    /// Of the whole model, and found when the first zone needs them.
    attachments: Rc<OnceCell<Attachments<'a>>>,
}

#[derive(Default, Serialize)]
pub struct SurfaceCounts {
    pub walls: usize,
    pub floors: usize,
    pub ceilings: usize,
    pub roofs: usize,
    pub windows: usize,
    pub doors: usize,
    pub other: usize,
}

/// Every zone, in the order of the file.
pub fn zones(model: &Document) -> Vec<Zone<'_>> {
    let shared = Rc::default();
    let mut all: Vec<_> = ZONES.objects(model).map(|zone| Zone::empty(zone, &shared)).collect();
    let numbers: HashMap<ObjectId, _> = all.iter().map(|zone| zone.object.id).zip(0..).collect();
    let number = |zone: Option<Object>| -> Option<usize> { numbers.get(&zone?.id).copied() };
    for space in Patterns("Space").objects(model) {
        let zone = space.target("thermal_zone_name").or(space.target("zone_name"));
        number(zone).into_iter().for_each(|zone| all[zone].spaces.push(space));
    }
    let mut sides = HashMap::default();
    for surface in SURFACES.objects(model) {
        let (own, other) = (number(zone_of(surface)), number(mirrored_into(surface)));
        own.into_iter().for_each(|zone| all[zone].surfaces.push(surface));
        other.into_iter().for_each(|zone| all[zone].mirrored.push(surface));
        sides.insert(surface.id, [own, other]);
    }
    for opening in OPENINGS.objects(model) {
        let zones = host(opening).and_then(|host| sides.get(&host.id));
        zones.into_iter().flatten().flatten().for_each(|zone| all[*zone].openings.push(opening));
    }
    for group in model.of_type("ZoneGroup") {
        let members = group.target("zone_list_name").into_iter().flat_map(Object::targets);
        for zone in members.filter_map(|(_, zone)| number(Some(zone))) {
            all[zone].multiplier *= group.number("zone_list_multiplier").unwrap_or(1.0);
        }
    }
    all
}

/// The building's floor area in m2: with multipliers, and without what is not part of the total.
pub fn floor_area(model: &Document) -> f64 {
    if model.format() != Format::Osm {
        let counted = zones(model).into_iter().filter(Zone::is_part_of_floor_area);
        return counted
            .map(|zone| zone.size().floor_area_m2.unwrap_or(0.0) * zone.multiplier)
            .sum();
    }
    // As in the SDK, a space that is in no zone counts too.
    let area = |space: Object| {
        let multiplier =
            space.target("thermal_zone_name").and_then(|zone| zone.number("multiplier"));
        size::of_space(space).floor_area_m2.unwrap_or(0.0) * multiplier.unwrap_or(1.0)
    };
    model.of_type("OS:Space").filter(|space| counts(*space)).map(area).fold(0.0, |sum, it| sum + it)
}

/// Whether an OSM's space is part of the total floor area.
pub(crate) fn counts(space: Object) -> bool {
    match space.get("part_of_total_floor_area") {
        Some(stated) => stated.eq_ignore_ascii_case("Yes"),
        None => !defaults::is_plenum(space),
    }
}

impl<'a> Zone<'a> {
    fn empty(object: Object<'a>, shared: &Rc<OnceCell<Attachments<'a>>>) -> Self {
        let [spaces, surfaces, mirrored, openings] = [const { Vec::new() }; 4];
        let multiplier = object.number("multiplier").unwrap_or(1.0);
        Self {
            object,
            spaces,
            surfaces,
            mirrored,
            openings,
            multiplier,
            attachments: shared.clone(),
        }
    }

    pub fn is_part_of_floor_area(&self) -> bool {
        match self.object.document.format() {
            Format::Osm => self.spaces.iter().any(|space| counts(*space)),
            _ => says(self.object, "part_of_total_floor_area", "Yes"),
        }
    }

    /// Each surface with what it is to this zone: another's floor is this one's ceiling.
    fn faces(&self) -> impl Iterator<Item = (Object<'a>, Kind, bool)> {
        let mirror = |kind| match kind {
            Kind::Floor => Kind::Ceiling,
            Kind::Ceiling | Kind::Roof => Kind::Floor,
            same => same,
        };
        let own = self.surfaces.iter().map(|&surface| (surface, kind(surface), false));
        own.chain(self.mirrored.iter().map(move |&surface| (surface, mirror(kind(surface)), true)))
    }

    pub fn surface_counts(&self) -> SurfaceCounts {
        let mut counts = SurfaceCounts::default();
        let openings = self.openings.iter().map(|opening| kind(*opening));
        for kind in self.faces().map(|(_, kind, _)| kind).chain(openings) {
            *match kind {
                Kind::Wall => &mut counts.walls,
                Kind::Floor => &mut counts.floors,
                Kind::Ceiling => &mut counts.ceilings,
                Kind::Roof => &mut counts.roofs,
                Kind::Window => &mut counts.windows,
                Kind::Door => &mut counts.doors,
                Kind::Other => &mut counts.other,
            } += 1;
        }
        counts
    }
}
