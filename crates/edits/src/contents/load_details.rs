//! Reading loads: one, those of a space type, and those of every space.

use bem_arguments::{Group, given, number};
use bem_building::contents::{self, Family, Loads, Room, Totals};
use bem_document::{Document, Object, class_name, without_noise};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{identity, name_of, names, osm_only, sorted_page};
use crate::replies::{fitting, holds, merged};
use crate::{Query, Result};

/// How a field's key ends in any format and version, and its key in a reply. The first that fits
/// decides.
const AMOUNTS: [(&str, &str); 12] = [
    ("number_of_people", "number_of_people"),
    ("floor_area_per_person", "floor_area_per_person_m2"),
    ("_per_person", "watts_per_person_w"),
    ("lighting_level", "lighting_level_w"),
    ("lighting_power", "lighting_level_w"),
    ("design_level", "design_level_w"),
    ("design_flow_rate", "design_flow_rate_m3_s"),
    ("exterior_surface_area", "flow_per_exterior_surface_area"),
    ("air_changes_per_hour", "air_changes_per_hour"),
    ("people_floor_area", "people_per_floor_area"),
    ("flow_floor_area", "flow_per_floor_area"),
    ("_floor_area", "watts_per_floor_area_w_m2"),
];
const SCHEDULES: [&str; 3] = ["schedule", "number_of_people_schedule", "activity_level_schedule"];

/// The amount that counts, under its key.
fn amount(load: Object) -> Value {
    let stated = contents::definition(load);
    let fields = stated.object_type().into_iter().flat_map(|known| known.fields.iter().enumerate());
    let method = fields.clone().find(|(_, field)| field.key.ends_with("calculation_method"));
    let method = method.and_then(|(_, field)| stated.get_or_default(&field.key));
    let mut reply = json!({ "calculation_method": method });
    for (_, field) in fields.filter(|(at, _)| bem_building::is_in_use(stated, *at)) {
        // Between what and floor area stand the words per, and space or zone.
        let key = match field.key.split_once('_').filter(|_| field.key.ends_with("_floor_area")) {
            Some((what, _)) => format!("{what}_floor_area"),
            None => field.key.clone(),
        };
        let found = AMOUNTS.iter().find(|(end, _)| key.ends_with(end));
        if let (Some((_, key)), Some(value)) = (found, stated.number(&field.key)) {
            let is_of_walls = method.as_ref().is_some_and(|it| holds(it, "WallArea"));
            reply[if is_of_walls { "flow_per_exterior_wall_area" } else { key }] = value.into();
        }
    }
    reply
}

fn main_schedule(load: Object<'_>) -> Option<Object<'_>> {
    SCHEDULES[..2].iter().find_map(|key| contents::schedule_of(load, &format!("{key}_name")))
}

pub(super) fn load(object: Object) -> Value {
    let (stated, place) = (contents::definition(object), contents::place_of(object));
    let of_a_type = place.filter(|place| place.is("OS:SpaceType"));
    let mut reply = merged(
        identity(object),
        json!({
            "source": if of_a_type.is_some() { "space_type" } else { "space" },
            "space": name_of(place.filter(|_| of_a_type.is_none())),
            "space_type": name_of(of_a_type),
            "schedule": name_of(main_schedule(object)),
            "multiplier": object.number("multiplier").unwrap_or(1.0),
        }),
    );
    if stated.id != object.id {
        reply["definition"] = name_of(stated);
    }
    for key in SCHEDULES[1..].iter().filter(|key| object.position(&format!("{key}_name")).is_some())
    {
        reply[key] = name_of(contents::schedule_of(object, &format!("{key}_name")));
    }
    let is_a_share = |key: &str| {
        key.starts_with("fraction_")
            || key.ends_with("_fraction")
            || key.ends_with("term_coefficient")
    };
    let is_of_leakage =
        object.type_name().contains("Infiltration:") && !object.type_name().ends_with("Rate");
    for field in stated.object_type().into_iter().flat_map(|known| &known.fields) {
        if let Some(value) =
            stated.number(&field.key).filter(|_| is_of_leakage || is_a_share(&field.key))
        {
            reply[&field.key] = value.into();
        }
    }
    merged(merged(reply, amount(object)), design_total(object))
}

/// What it comes to in the whole building.
fn design_total(object: Object) -> Value {
    let unit = match &*object.type_name() {
        people if people.ends_with("People") => "people",
        flow if flow.ends_with("DesignFlowRate") => "m3_s",
        leakage if leakage.contains("Infiltration") => return json!({}),
        _ => "w",
    };
    let rooms = Loads::new(object.document).rooms_with(object);
    let share = |room: &Room| {
        let own = room.loads.iter().filter(|(load, _)| load.id == object.id);
        own.map(|(_, amount)| amount * room.multiplier).sum::<f64>()
    };
    let total = rooms.iter().fold(0.0, |sum, room| sum + share(room));
    json!({ "num_spaces": rooms.len(), format!("building_total_{unit}"): without_noise(total) })
}

/// Give one load of an OSM or an IDF: its amount, fractions and schedules, inherited ones too, and
/// what it comes to in the building.
///
/// In short: Give one load's amount, fractions and schedules.
///
/// Topics: lights, people, equipment definition, wattage, radiant fraction.
#[derive(Deserialize, JsonSchema)]
pub struct GetLoadDetails {
    /// The name or handle of people, lights, equipment or infiltration.
    ///
    /// In short: Or a handle.
    load_name: String,
}

crate::register_query!(GetLoadDetails);

impl Query for GetLoadDetails {
    const NAME: &str = "get_load_details";
    const GROUP: Group = Group::Loads;

    fn read(self, document: &Document) -> Result<Value> {
        let object = Family::LOADS.find(document, &self.load_name)?;
        Ok(json!({ "load_type": class_name(&object.type_name()), "load": load(object) }))
    }
}

pub(super) fn space_type(object: Object) -> Value {
    let is_its = |space: &Object| contents::space_type(*space).is_some_and(|it| it.id == object.id);
    let spaces: Vec<_> = object.document.of_type("OS:Space").filter(is_its).collect();
    let air = object.target("design_specification_outdoor_air_object_name");
    let mut reply = merged(
        identity(object),
        json!({
            "default_construction_set": name_of(object.target("default_construction_set_name")),
            "default_schedule_set": name_of(object.target("default_schedule_set_name")),
            "rendering_color": name_of(object.target("group_rendering_name")),
            "standards_template": object.get("standards_template"),
            "standards_building_type": object.get("standards_building_type"),
            "standards_space_type": object.get("standards_space_type"),
            "outdoor_air": air.map(|air| merged(json!({ "name": air.name() }), air.fields(|_| true).into())),
            "num_spaces_using_this_type": spaces.len(),
            "spaces": names(spaces),
        }),
    );
    for (type_name, count, list) in [
        ("OS:People", "people", "people"),
        ("OS:Lights", "lights", "lighting"),
        ("OS:ElectricEquipment", "electric_equipment", "electric_equipment"),
        ("OS:GasEquipment", "gas_equipment", "gas_equipment"),
        ("OS:SpaceInfiltration:DesignFlowRate", "infiltration", "infiltration"),
    ] {
        let mut loads = object.pointed_at_by(type_name, "space_or_spacetype_name");
        loads.sort_by_cached_key(|load| load.name());
        let brief = |load: &Object| {
            let multiplier = load.number("multiplier").unwrap_or(1.0);
            let schedule = name_of(main_schedule(*load));
            merged(
                json!({ "name": load.name(), "schedule": schedule, "multiplier": multiplier }),
                amount(*load),
            )
        };
        reply[format!("num_{count}")] = loads.len().into();
        reply[format!("{list}_loads")] =
            fitting(&loads.iter().map(brief).collect::<Vec<_>>(), 1400).into();
    }
    reply
}

/// Give an OSM's space type: its loads with their amounts and schedules, its outdoor air, its
/// default sets, and the spaces that have or inherit it.
///
/// In short: Give a space type's loads, outdoor air and spaces.
///
/// Topics: assumptions for a room type, programme, ventilation rate.
#[derive(Deserialize, JsonSchema)]
pub struct GetSpaceTypeDetails {
    space_type_name: String,
}

crate::register_query!(GetSpaceTypeDetails);

impl Query for GetSpaceTypeDetails {
    const NAME: &str = "get_space_type_details";
    const GROUP: Group = Group::Loads;

    fn read(self, document: &Document) -> Result<Value> {
        osm_only(document, "list_space_loads")?;
        let object = document.find(Some("OS:SpaceType"), &self.space_type_name)?;
        Ok(json!({ "space_type": space_type(object) }))
    }
}

fn totals(totals: Totals) -> Value {
    let figures = json!(totals).as_object().cloned().unwrap_or_default().into_iter();
    figures.map(|(key, value)| (key, value.as_f64().map(without_noise))).collect()
}

/// List the design people, lighting, equipment and infiltration of each space of an OSM, with those
/// of its space type, or of each zone of an IDF. The building's totals have the multipliers.
///
/// In short: List each space's people, lighting, equipment and infiltration.
///
/// Topics: internal gains, plug loads, LPD, EPD, watts per area, occupant density by room.
#[derive(Deserialize, JsonSchema)]
pub struct ListSpaceLoads {
    name_contains: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListSpaceLoads);

impl Query for ListSpaceLoads {
    const NAME: &str = "list_space_loads";
    const GROUP: Group = Group::Loads;

    fn read(self, document: &Document) -> Result<Value> {
        let mut rooms = Loads::new(document).rooms();
        let building = totals(Totals::of_rooms(&rooms));
        if let Some(part) = given(self.name_contains) {
            rooms.retain(|room| room.object.name().is_some_and(|it| holds(&it, part.trim())));
        }
        let wanted = (self.offset, self.max_results);
        let spaces = sorted_page("spaces", rooms, |it| it.object, wanted, room);
        Ok(merged(json!({ "building": building }), spaces))
    }
}

fn room(room: &Room) -> Value {
    let (sums, area) = (Totals::of(room.loads.iter().copied()), room.floor_area_m2);
    let density = |amount: f64| (area > 0.0).then(|| without_noise(amount / area));
    let place = json!({
        "name": room.object.name(), "multiplier": room.multiplier, "floor_area_m2": without_noise(area),
    });
    let loads: Vec<_> = room.loads.iter().map(|(load, _)| load.name()).collect();
    let densities = json!({
        "lighting_w_m2": density(sums.lighting_w),
        "electric_equipment_w_m2": density(sums.electric_equipment_w),
        "num_loads": loads.len(),
        "loads": fitting(&loads, 550),
    });
    merged(merged(place, totals(sums)), densities)
}
