//! People, lights, equipment and infiltration.

mod people;
mod stand_ins;
mod totals;

use bem_document::{Document, Field, Object, ObjectId, Rejected, reject};
use serde_json::{Value as Json, json};

pub use self::people::people_schedules;
pub use self::stand_ins::loads_not_reached;
pub(crate) use self::stand_ins::needless_stand_ins;
pub(super) use self::stand_ins::withdraw_stand_ins;
pub use self::totals::{Loads, Room, Totals};
use super::name_after;
use super::schedules::{ScheduleKind, check_use, refresh_design_days};
use crate::edit::{add, handle, set};
use crate::patterns::Patterns;

const PLACE: &str = "space_or_spacetype_name";

#[derive(Clone, Copy, PartialEq)]
pub enum LoadKind {
    People,
    Lights,
    ElectricEquipment,
    GasEquipment,
}

/// In people or in W.
#[derive(Clone, Copy)]
pub enum Amount {
    /// In each space that has the load.
    Level(f64),
    /// For each m2 of floor.
    PerArea(f64),
    /// W for each person; of people, m2 for each.
    PerPerson(f64),
}

#[derive(Clone, Copy)]
pub enum Leakage {
    /// In m3/s for each m2 of wall, roof and floor that is outdoors.
    PerExteriorArea(f64),
    AirChanges(f64),
}

impl LoadKind {
    /// Its type, and its field for its definition.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::People => ("OS:People", "people_definition_name"),
            Self::Lights => ("OS:Lights", "lights_definition_name"),
            Self::ElectricEquipment => {
                ("OS:ElectricEquipment", "electric_equipment_definition_name")
            }
            Self::GasEquipment => ("OS:GasEquipment", "gas_equipment_definition_name"),
        }
    }

    /// The fields of a definition.
    fn fields(self, amount: Amount) -> Result<Json, Rejected> {
        let (Amount::Level(value) | Amount::PerArea(value) | Amount::PerPerson(value)) = amount;
        let (method, field) = match (self, amount) {
            (Self::People, Amount::Level(_)) => ("People", "number_of_people"),
            (Self::People, Amount::PerArea(_)) => ("People/Area", "people_per_space_floor_area"),
            (Self::People, Amount::PerPerson(0.0)) => {
                reject!("The area for each person must be above 0. For none, give 0 people.")
            }
            (Self::People, Amount::PerPerson(_)) => ("Area/Person", "space_floor_area_per_person"),
            (Self::Lights, Amount::Level(_)) => ("LightingLevel", "lighting_level"),
            (_, Amount::Level(_)) => ("EquipmentLevel", "design_level"),
            (_, Amount::PerArea(_)) => ("Watts/Area", "watts_per_space_floor_area"),
            (_, Amount::PerPerson(_)) => ("Watts/Person", "watts_per_person"),
        };
        let subject = if self == Self::People { "number_of_people" } else { "design_level" };
        Ok(json!({ format!("{subject}_calculation_method"): method, field: not_negative(value)? }))
    }
}

fn not_negative(value: f64) -> Result<f64, Rejected> {
    if value < 0.0 {
        reject!("A load cannot be negative, and {value} is. Give 0 or more.");
    }
    Ok(value)
}

/// What holds a load's amount: an OSM's definition, or else the load itself.
pub fn definition(load: Object<'_>) -> Object<'_> {
    let is_it = load.field_at(2).is_some_and(|field| field.key.ends_with("_definition_name"));
    is_it.then(|| load.target_at(2)).flatten().unwrap_or(load)
}

/// The lists of rooms that an IDF's load or control may stand in.
pub const ROOM_LISTS: Patterns = Patterns("ZoneList SpaceList");

/// An OSM's space or space type; an IDF's zone, space or list of those.
pub fn place_of(load: Object<'_>) -> Option<Object<'_>> {
    let is_it = |field: &Field| Patterns("space_or_* zone_*").matches(&field.key);
    load.target_at(load.object_type()?.fields.iter().position(is_it)?)
}

/// The zones or spaces of an IDF's list, or else the place itself.
pub fn members(place: Object<'_>) -> Vec<Object<'_>> {
    match ROOM_LISTS.has(place) {
        true => place.targets().into_iter().map(|(_, member)| member).collect(),
        false => vec![place],
    }
}

/// `place` is a space or a space type.
pub fn add_load(
    model: &mut Document,
    kind: LoadKind,
    name: &str,
    place: ObjectId,
    amount: Amount,
    schedule: Option<ObjectId>,
) -> Result<ObjectId, Rejected> {
    let (type_name, link) = kind.words();
    let definition = add(model, &format!("{type_name}:Definition"), "", kind.fields(amount)?)?;
    let fields = json!({ link: handle(model, definition), PLACE: handle(model, place) });
    let id = add(model, type_name, name, fields)?;
    name_after(model, definition, id, "Definition")?;
    if kind != LoadKind::People {
        return give_schedule(model, id, "schedule_name", schedule);
    }
    stand_ins::give_unless_inherited(model, id, stand_ins::ACTIVITY)?;
    give_schedule(model, id, "number_of_people_schedule_name", schedule)
}

pub fn add_infiltration(
    model: &mut Document,
    name: &str,
    place: ObjectId,
    leakage: Leakage,
    schedule: Option<ObjectId>,
) -> Result<ObjectId, Rejected> {
    let (method, field, value) = match leakage {
        Leakage::PerExteriorArea(it) => ("Flow/ExteriorArea", "flow_per_exterior_surface_area", it),
        Leakage::AirChanges(it) => ("AirChanges/Hour", "air_changes_per_hour", it),
    };
    let fields = json!({
        PLACE: handle(model, place),
        "design_flow_rate_calculation_method": method,
        field: not_negative(value)?,
    });
    let id = add(model, "OS:SpaceInfiltration:DesignFlowRate", name, fields)?;
    give_schedule(model, id, "schedule_name", schedule)
}

fn give_schedule(
    model: &mut Document,
    id: ObjectId,
    field: &str,
    given: Option<ObjectId>,
) -> Result<ObjectId, Rejected> {
    let Some(schedule) = given else {
        return stand_ins::give_unless_inherited(model, id, field).map(|()| id);
    };
    check_use(model.object(schedule), ScheduleKind::Fractional)?;
    set(model, id, json!({ field: handle(model, schedule) }))?;
    refresh_design_days(model, schedule).map(|()| id)
}
