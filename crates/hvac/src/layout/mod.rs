//! One view of a model's loops and zone equipment, whatever its format. It never fails: a path that
//! is broken ends where it breaks.
//!
//! ```text
//! connected   follows an OSM's connections
//! listed      follows the branch lists and node names of an IDF or epJSON
//! path        nodes, components and parallel branches, in flow order
//! parts       the fans and coils inside a unit
//! role        what a type of equipment does
//! setpoint    what a setpoint manager holds its node to
//! ```

mod connected;
mod listed;
mod parts;
mod path;
mod role;
mod setpoint;

use bem_building::patterns::{Patterns, says};
use bem_document::{Document, Format, Object, ObjectId};
use foldhash::{HashMap, HashSet};

pub use self::parts::outdoor_unit_of;
pub use self::path::{Component, Node, OutdoorAir, Parallel, Path, Step};
pub use self::role::Role;
pub use self::setpoint::Setpoint;
pub(crate) use self::setpoint::scheduled_range;

/// Each list is sorted by name.
pub struct Layout<'a> {
    pub air_loops: Vec<AirLoop<'a>>,
    /// Condenser loops too.
    pub plant_loops: Vec<PlantLoop<'a>>,
    pub shared_outdoor_air: Vec<SharedOutdoorAir<'a>>,
    /// Every zone, with or without equipment.
    pub zones: Vec<ZoneEquipment<'a>>,
    /// `HVACTemplate` objects, which become loops only when a run expands them.
    pub templates: Vec<Object<'a>>,
    /// The plant loops that serve each coil, chiller or other load, by their places in the list.
    plants_by_load: HashMap<ObjectId, Vec<usize>>,
}

pub struct AirLoop<'a> {
    pub object: Object<'a>,
    pub supply: Path<'a>,
    /// In the order of the splitter's outlets.
    pub demand: Vec<Delivery<'a>>,
}

/// How an air loop reaches one zone. The plenums stand in flow order.
pub struct Delivery<'a> {
    pub zone: Object<'a>,
    pub terminal: Option<Component<'a>>,
    pub supply_plenums: Vec<Object<'a>>,
    pub return_plenums: Vec<Object<'a>>,
}

pub struct PlantLoop<'a> {
    pub object: Object<'a>,
    pub supply: Path<'a>,
    pub demand: Path<'a>,
}

/// An `AirLoopHVAC:DedicatedOutdoorAirSystem`, which treats the outdoor air of several air loops.
pub struct SharedOutdoorAir<'a> {
    pub object: Object<'a>,
    pub air: OutdoorAir<'a>,
    pub air_loops: Vec<Object<'a>>,
}

pub struct ZoneEquipment<'a> {
    pub zone: Object<'a>,
    /// In the order of the zone's list, with its air terminals.
    pub equipment: Vec<Component<'a>>,
    pub has_ideal_air: bool,
}

/// What differs between the formats.
trait Reader<'a> {
    fn air_supply(&self, air_loop: Object<'a>) -> Path<'a>;
    /// From the loop's inlets, with the supply plenums on the way.
    fn supplied(&self, air_loop: Object<'a>) -> Vec<Reached<'a>>;
    /// From the loop's outlet against the flow, with the return plenums on the way.
    fn returning(&self, air_loop: Object<'a>) -> Vec<Reached<'a>>;
    /// The supply side and the demand side.
    fn plant_sides(&self, plant: Object<'a>) -> [Path<'a>; 2];
    fn shared_outdoor_air(&self, system: Object<'a>) -> Option<OutdoorAir<'a>>;
}

/// A zone at one end of an air loop's ducts.
struct Reached<'a> {
    zone: Object<'a>,
    terminal: Option<Object<'a>>,
    plenums: Vec<Object<'a>>,
}

/// No real model nests splitters, plenums or parts so deeply; a broken one may hold a ring of them.
const DEEPEST: usize = 8;

impl<'a> Layout<'a> {
    pub fn new(model: &'a Document) -> Self {
        let zones = zone_equipment(model);
        let reader: &dyn Reader = match model.format() {
            Format::Osm => &connected::Connected::new(model, &zones),
            Format::Idf | Format::EpJson => &listed::Listed::new(model, &zones),
        };
        let air_loop = |object| AirLoop {
            object,
            supply: reader.air_supply(object),
            demand: deliveries(reader.supplied(object), reader.returning(object)),
        };
        let plant_loop = |object| {
            let [supply, demand] = reader.plant_sides(object);
            PlantLoop { object, supply, demand }
        };
        let shared = |object| {
            let air_loops = targets(object, "AirLoopHVAC").collect();
            Some(SharedOutdoorAir { object, air: reader.shared_outdoor_air(object)?, air_loops })
        };
        let plant_loops: Vec<_> =
            by_name(model, "PlantLoop CondenserLoop").map(plant_loop).collect();
        let mut plants_by_load = HashMap::<_, Vec<_>>::default();
        for (at, plant) in plant_loops.iter().enumerate() {
            for load in plant.demand.components() {
                plants_by_load.entry(load.object.id).or_default().push(at);
            }
        }
        Self {
            air_loops: by_name(model, "AirLoopHVAC").map(air_loop).collect(),
            shared_outdoor_air: by_name(model, "AirLoopHVAC:DedicatedOutdoorAirSystem")
                .filter_map(shared)
                .collect(),
            templates: by_name(model, "HVACTemplate:*").collect(),
            plant_loops,
            zones,
            plants_by_load,
        }
    }

    /// Each once: those on loops, in zones, inside units and in outdoor air streams.
    pub fn components(&self) -> Vec<&Component<'a>> {
        let shared = self.shared_outdoor_air.iter().flat_map(|it| [&it.air.intake, &it.air.relief]);
        let paths = (self.air_loops.iter().map(|it| &it.supply).chain(shared))
            .chain(self.plant_loops.iter().flat_map(|it| [&it.supply, &it.demand]));
        let in_zones = self.zones.iter().flat_map(|it| &it.equipment);
        let all = paths.flat_map(Path::components).chain(in_zones).flat_map(Component::with_parts);
        let mut met = HashSet::default();
        all.filter(|it| met.insert(it.object.id)).collect()
    }

    /// The plant loops that have this coil, chiller or other load on their demand side.
    pub fn plants_of(&self, load: ObjectId) -> Vec<&PlantLoop<'a>> {
        let places = self.plants_by_load.get(&load).into_iter().flatten();
        places.map(|at| &self.plant_loops[*at]).collect()
    }
}

impl<'a> AirLoop<'a> {
    pub fn outdoor_air(&self) -> Option<(&Component<'a>, &OutdoorAir<'a>)> {
        self.supply.components().into_iter().find_map(|it| Some((it, it.outdoor_air.as_ref()?)))
    }

    pub fn zones(&self) -> Vec<Object<'a>> {
        let mut met = HashSet::default();
        self.demand.iter().map(|it| it.zone).filter(|zone| met.insert(zone.id)).collect()
    }

    pub fn sizing(&self) -> Option<Object<'a>> {
        sizing_of(self.object)
    }
}

impl<'a> PlantLoop<'a> {
    pub fn sizing(&self) -> Option<Object<'a>> {
        sizing_of(self.object)
    }

    /// Those of the node that the loop is controlled by: its supply outlet, unless it names another.
    pub fn setpoints(&self) -> &[Setpoint<'a>] {
        let is_it =
            |at: &usize| Patterns("*temperature_setpoint_node*").has_field(self.object, *at);
        let named = (0..self.object.value_count()).find(is_it).map(|at| self.object.shown(at));
        let supply = self.supply.nodes();
        let outlet = supply.last().copied();
        let mut all = supply.into_iter().chain(self.demand.nodes());
        let node = named.and_then(|name| all.find(|node| node.name.eq_ignore_ascii_case(&name)));
        node.or(outlet).map_or(&[], |node| &node.setpoints)
    }
}

/// The `Sizing:` object that names a loop or a zone.
pub fn sizing_of(owner: Object<'_>) -> Option<Object<'_>> {
    referrers(owner, "Sizing:System Sizing:Plant Sizing:Zone").next()
}

/// The objects of these types that point at this one.
pub(crate) fn referrers<'a>(
    object: Object<'a>,
    types: &'static str,
) -> impl Iterator<Item = Object<'a>> {
    let model = object.document;
    let all = model.referrers(object.id).into_iter().map(|by| model.object(by.from));
    all.filter(move |it| Patterns(types).has(*it))
}

/// The objects of these types that this one points at.
pub(crate) fn targets<'a>(
    object: Object<'a>,
    types: &'static str,
) -> impl Iterator<Item = Object<'a>> {
    object.targets().into_iter().map(|(_, it)| it).filter(move |it| Patterns(types).has(*it))
}

/// The positions of the fields with these keys, those in repeating groups too.
fn positions(object: Object<'_>, keys: &'static str) -> impl Iterator<Item = usize> {
    (0..object.value_count()).filter(move |at| Patterns(keys).has_field(object, *at))
}

/// What the fields with these keys point at.
fn named_in<'a>(object: Object<'a>, keys: &'static str) -> impl Iterator<Item = Object<'a>> {
    positions(object, keys).filter_map(move |at| object.target_at(at))
}

fn by_name<'a>(model: &'a Document, types: &'static str) -> impl Iterator<Item = Object<'a>> {
    let mut all: Vec<_> = Patterns(types).objects(model).collect();
    all.sort_by_cached_key(|it| it.name());
    all.into_iter()
}

fn zone_equipment(model: &Document) -> Vec<ZoneEquipment<'_>> {
    let of_osm = |list| Some((Object::target(list, "thermal_zone")?.id, list));
    let of_idf = |connections| {
        let list = Object::target(connections, "zone_conditioning_equipment_list_name")?;
        Some((connections.target("zone_name")?.id, list))
    };
    let lists: HashMap<_, _> = (model.of_type("OS:ZoneHVAC:EquipmentList").filter_map(of_osm))
        .chain(model.of_type("ZoneHVAC:EquipmentConnections").filter_map(of_idf))
        .collect();
    let zones = by_name(model, "Zone ThermalZone").map(|zone| {
        let list = lists.get(&zone.id).into_iter();
        let units = list.flat_map(|list| named_in(*list, "zone_equipment zone_equipment_name"));
        // An IDF wraps each terminal in a distribution unit.
        let equipment: Vec<_> =
            units.map(|it| Component::of(it.target("air_terminal_name").unwrap_or(it))).collect();
        let has_ideal_air = says(zone, "use_ideal_air_loads", "Yes")
            || equipment.iter().any(|it| Patterns("*:IdealLoadsAirSystem").has(it.object));
        ZoneEquipment { zone, equipment, has_ideal_air }
    });
    zones.collect()
}

fn deliveries<'a>(supplied: Vec<Reached<'a>>, returning: Vec<Reached<'a>>) -> Vec<Delivery<'a>> {
    let returns: HashMap<_, _> = returning.iter().map(|it| (it.zone.id, &it.plenums)).collect();
    let is_supplied: HashSet<_> = supplied.iter().map(|it| it.zone.id).collect();
    let unsupplied = returning.iter().filter(|it| !is_supplied.contains(&it.zone.id));
    let unsupplied = unsupplied.map(|it| Reached { plenums: Vec::new(), ..*it });
    // Both decks of a dual duct reach the same terminal.
    let mut met = HashSet::default();
    let all = supplied.into_iter().chain(unsupplied);
    all.filter(|it| met.insert((it.zone.id, it.terminal.map(|terminal| terminal.id))))
        .map(|Reached { zone, terminal, plenums }| Delivery {
            zone,
            terminal: terminal.map(Component::of),
            supply_plenums: plenums,
            return_plenums: (returns.get(&zone.id).into_iter())
                .flat_map(|plenums| plenums.iter().rev().copied())
                .collect(),
        })
        .collect()
}

/// Each air terminal with its zone.
fn terminals<'a>(zones: &[ZoneEquipment<'a>]) -> impl Iterator<Item = (Object<'a>, Object<'a>)> {
    zones.iter().flat_map(|it| {
        let terminals = it.equipment.iter().filter(|unit| unit.role == Role::Terminal);
        terminals.map(|terminal| (terminal.object, it.zone))
    })
}

/// The plenums passed so far, and this manifold if it is one. `None` if there are too many.
fn past<'a>(plenums: &[Object<'a>], manifold: Object<'a>) -> Option<Vec<Object<'a>>> {
    let own = Some(manifold).filter(|it| Patterns("*Plenum").has(*it));
    (plenums.len() < DEEPEST).then(|| plenums.iter().copied().chain(own).collect())
}
