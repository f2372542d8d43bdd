//! Default sets and space types: what many surfaces and spaces get at once.

use bem_arguments::{Effect, Group, given};
use bem_building::contents::{self, Family};
use bem_building::{handle, set};
use bem_document::{Document, Fields, ObjectId, clipped, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::load_details::space_type;
use super::{find_optional, identity, name_of, names, osm_only};
use crate::replies::merged;
use crate::{Changed, Edit, Result, Tables};

const NOT_REACHED: &str = "These loads have a schedule of their own or of a nearer set, have no slot \
    in this set, or belong to a space type, which the set of a space or storey does not reach. \
    get_load_details shows the schedule of each, and update_object sets or clears it.";

fn fillings(document: &Document, family: Family, slots: Fields) -> Result<Vec<(String, ObjectId)>> {
    let filling = |(slot, name): (String, Value)| match name.as_str() {
        Some(name) => Ok((slot, family.find(document, name)?.id)),
        None => reject!("The slot {:?} must hold a name, as text.", clipped(&slot, 80)),
    };
    slots.into_iter().filter(|(_, name)| !name.is_null() && name != "").map(filling).collect()
}

/// Gives a set to its holder, if one is named, and describes it.
fn assigned(document: &mut Document, id: ObjectId, holder: Option<String>) -> Result<Value> {
    let holder = match given(holder) {
        Some(word) if word.trim().eq_ignore_ascii_case("building") => {
            Some(match document.first("OS:Building") {
                Some(building) => building.id,
                None => bem_building::add(document, "OS:Building", "", json!({}))?,
            })
        }
        other => find_optional(Family::SET_HOLDERS, document, other)?,
    };
    let old =
        holder.map(|holder| contents::assign_set(document, id, holder)).transpose()?.flatten();
    let [holder, old] = [holder, old].map(|id| name_of(id.map(|id| document.object(id))));
    let object = document.object(id);
    let about = json!({ "slots": contents::slots(object), "assigned_to": holder, "replaced": old });
    Ok(merged(identity(object), about))
}

/// Add a set of default constructions to an OSM.
///
/// A surface with no construction of its own takes one from the set of its space, space type,
/// storey or building, in that order.
///
/// Topics: building-wide defaults, assemblies.
#[derive(Deserialize, JsonSchema)]
pub struct CreateConstructionSet {
    name: String,
    /// A construction's name by slot: exterior_, interior_ or ground_ with wall, floor or roof
    /// (interior_ceiling); exterior_ or interior_ with fixed_window, operable_window, door,
    /// glass_door, overhead_door or skylight; adiabatic_surface. The words wall, floor, roof,
    /// window and door fill all their slots that are not given.
    ///
    /// In short: Names by slot, as wall, roof or exterior_door.
    constructions: Fields,
    /// building, or a space, space type or storey.
    assign_to: Option<String>,
}

crate::register_edit!(CreateConstructionSet);

impl Edit for CreateConstructionSet {
    const NAME: &str = "create_construction_set";
    const GROUP: Group = Group::Constructions;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "update_objects to set construction_name on many surfaces")?;
        let fillings = fillings(document, Family::CONSTRUCTIONS, self.constructions)?;
        let id = contents::add_construction_set(document, &self.name)?;
        contents::fill_slots(document, id, &fillings)?;
        let set = assigned(document, id, self.assign_to)?;
        let bare: Vec<_> = contents::without_construction(document).collect();
        let reply = json!({
            "construction_set": set,
            "num_surfaces_without_construction": bare.len(),
            "surfaces_without_construction": names(bare),
        });
        Ok((format!("Added {}", document.object(id)), reply))
    }
}

/// Add a set of default schedules to an OSM, for loads that have none of their own. It takes the
/// place of the stand-in of a load that was made without one.
///
/// In short: Add a set of default schedules to an OSM.
///
/// Topics: bundle.
#[derive(Deserialize, JsonSchema)]
pub struct CreateScheduleSet {
    name: String,
    /// A schedule's name by slot: people, activity, lighting, electric_equipment, gas_equipment,
    /// hot_water_equipment, steam_equipment, other_equipment, infiltration, hours_of_operation.
    ///
    /// In short: Names by slot, as people or lighting.
    schedules: Fields,
    /// building, or a space, space type or storey.
    assign_to: Option<String>,
}

crate::register_edit!(CreateScheduleSet);

impl Edit for CreateScheduleSet {
    const NAME: &str = "create_schedule_set";
    const GROUP: Group = Group::Schedules;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "update_objects to set schedule_name on many loads")?;
        let fillings = fillings(document, Family::SCHEDULES, self.schedules)?;
        let id = contents::add_schedule_set(document, &self.name, &fillings)?;
        let set = assigned(document, id, self.assign_to)?;
        let missed = contents::loads_not_reached(document.object(id));
        let mut reply = json!({ "schedule_set": set, "num_loads_not_reached": missed.len() });
        if !missed.is_empty() {
            reply["loads_not_reached"] = names(missed);
            reply["note"] = NOT_REACHED.into();
        }
        Ok((format!("Added {}", document.object(id)), reply))
    }
}

/// Add a space type to an OSM.
///
/// Loads that are then made with its name as space_name stand in each of its spaces.
///
/// Topics: new room type, programme, use.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSpaceType {
    name: String,
    /// The spaces that get it, in place of the type that they have.
    ///
    /// In short: They get it.
    #[serde(default)]
    space_names: Vec<String>,
}

crate::register_edit!(CreateSpaceType);

impl Edit for CreateSpaceType {
    const NAME: &str = "create_space_type";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        osm_only(document, "add_object with ZoneList, and name that in the loads")?;
        let id = bem_building::add(document, "OS:SpaceType", &self.name, json!({}))?;
        for space in &self.space_names {
            let space = document.find(Some("OS:Space"), space)?.id;
            set(document, space, json!({ "space_type_name": handle(document, id) }))?;
        }
        let object = document.object(id);
        Ok((format!("Added {object}"), json!({ "space_type": space_type(object) })))
    }
}
