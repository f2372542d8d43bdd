//! Making an OSM's loads.

use bem_arguments::{Effect, Group};
use bem_building::contents::{self, Amount, Family, Leakage, LoadKind};
use bem_document::{Document, ObjectId, Rejected, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::load_details::load;
use super::{find_optional, osm_only};
use crate::replies::merged;
use crate::{Changed, Edit, Result, Tables};

/// What every load is given.
#[derive(Deserialize, JsonSchema)]
struct Common {
    name: String,
    /// A space, or a space type: the load then stands in each of its spaces.
    ///
    /// In short: Or a space type.
    space_name: String,
    /// Of fractions from 0 to 1. Without it, the one of a default schedule set, or else always on.
    ///
    /// In short: Of fractions.
    schedule_name: Option<String>,
}

impl Common {
    /// `add` gets the name, the place and the schedule. The reply has the load under `key`.
    fn create(
        self,
        document: &mut Document,
        key: &'static str,
        add: impl FnOnce(&mut Document, &str, ObjectId, Option<ObjectId>) -> Result<ObjectId, Rejected>,
    ) -> Changed {
        osm_only(document, "add_object, with a type such as People or Lights")?;
        let place = Family::LOAD_PLACES.find(document, &self.space_name)?.id;
        let schedule = find_optional(Family::SCHEDULES, document, self.schedule_name)?;
        let id = add(document, &self.name, place, schedule)?;
        let object = document.object(id);
        Ok((format!("Added {object}"), json!({ key: load(object) })))
    }

    fn create_gain(
        self,
        document: &mut Document,
        key: &'static str,
        kind: LoadKind,
        amount: Amount,
    ) -> Changed {
        self.create(document, key, move |model, name, place, schedule| {
            contents::add_load(model, kind, name, place, amount, schedule)
        })
    }
}

/// The only amount that is given, of the arguments that are named.
fn one_of<T>(arguments: &str, amounts: impl IntoIterator<Item = Option<T>>) -> Result<T> {
    let mut given = amounts.into_iter().flatten();
    match (given.next(), given.next()) {
        (Some(only), None) => Ok(only),
        _ => reject!("Give exactly one of {arguments}."),
    }
}

fn gain(arguments: &str, [per_area, level, per_person]: [Option<f64>; 3]) -> Result<Amount> {
    let amounts = [
        per_area.map(Amount::PerArea),
        level.map(Amount::Level),
        per_person.map(Amount::PerPerson),
    ];
    one_of(arguments, amounts)
}

/// Add people to an OSM's space or space type.
///
/// Each gives off 120 W, unless a default schedule set says otherwise.
///
/// Topics: occupants, occupancy, persons, students, staff, seats, headcount, density.
#[derive(Deserialize, JsonSchema)]
pub struct CreatePeopleDefinition {
    #[serde(flatten)]
    common: Common,
    /// Per m2.
    people_per_area: Option<f64>,
    /// In each space.
    num_people: Option<f64>,
    /// In m2.
    area_per_person: Option<f64>,
}

crate::register_edit!(CreatePeopleDefinition);

impl Edit for CreatePeopleDefinition {
    const NAME: &str = "create_people_definition";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let amounts = [self.people_per_area, self.num_people, self.area_per_person];
        let amount = gain("people_per_area, num_people and area_per_person", amounts)?;
        self.common.create_gain(document, "people", LoadKind::People, amount)
    }
}

/// Add lights to an OSM's space or space type.
///
/// Topics: lighting power density, LPD, fixtures, W/m2, watts, W/sf, W/ft2, LED.
#[derive(Deserialize, JsonSchema)]
pub struct CreateLightsDefinition {
    #[serde(flatten)]
    common: Common,
    /// Per m2.
    watts_per_area: Option<f64>,
    /// In each space.
    lighting_level_w: Option<f64>,
    /// For each of the space's design people.
    ///
    /// In short: Per design occupant.
    watts_per_person: Option<f64>,
}

crate::register_edit!(CreateLightsDefinition);

impl Edit for CreateLightsDefinition {
    const NAME: &str = "create_lights_definition";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let amounts = [self.watts_per_area, self.lighting_level_w, self.watts_per_person];
        let amount = gain("watts_per_area, lighting_level_w and watts_per_person", amounts)?;
        self.common.create_gain(document, "lights", LoadKind::Lights, amount)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Power {
    /// Per m2.
    watts_per_area: Option<f64>,
    /// In each space.
    design_level_w: Option<f64>,
    /// For each of the space's design people.
    ///
    /// In short: Per design occupant.
    watts_per_person: Option<f64>,
}

impl Power {
    fn amount(self) -> Result<Amount> {
        let amounts = [self.watts_per_area, self.design_level_w, self.watts_per_person];
        gain("watts_per_area, design_level_w and watts_per_person", amounts)
    }
}

/// Add electric equipment to an OSM's space or space type.
///
/// Topics: plug loads, receptacle, computers, servers, appliances, process, W/m2, watts, kW, IT
/// rack, fridge.
#[derive(Deserialize, JsonSchema)]
pub struct CreateElectricEquipment {
    #[serde(flatten)]
    common: Common,
    #[serde(flatten)]
    power: Power,
}

crate::register_edit!(CreateElectricEquipment);

impl Edit for CreateElectricEquipment {
    const NAME: &str = "create_electric_equipment";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let amount = self.power.amount()?;
        self.common.create_gain(document, "electric_equipment", LoadKind::ElectricEquipment, amount)
    }
}

/// Add gas equipment to an OSM's space or space type.
///
/// Topics: kitchen, cooking, range, stove, oven, fryer, dryer.
#[derive(Deserialize, JsonSchema)]
pub struct CreateGasEquipment {
    #[serde(flatten)]
    common: Common,
    #[serde(flatten)]
    power: Power,
}

crate::register_edit!(CreateGasEquipment);

impl Edit for CreateGasEquipment {
    const NAME: &str = "create_gas_equipment";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let amount = self.power.amount()?;
        self.common.create_gain(document, "gas_equipment", LoadKind::GasEquipment, amount)
    }
}

/// Add infiltration to an OSM's space or space type.
///
/// It follows its schedule, and not the wind.
///
/// Topics: air leakage, leaky, draughty, air changes per hour, ACH, airtightness.
#[derive(Deserialize, JsonSchema)]
pub struct CreateInfiltration {
    #[serde(flatten)]
    common: Common,
    /// In m3/s for each m2 of wall, roof and floor that is outdoors.
    ///
    /// In short: m3/s per m2.
    flow_per_exterior_surface_area: Option<f64>,
    /// Air changes per hour.
    ach: Option<f64>,
}

crate::register_edit!(CreateInfiltration);

impl Edit for CreateInfiltration {
    const NAME: &str = "create_infiltration";
    const GROUP: Group = Group::Loads;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let amounts = [
            self.flow_per_exterior_surface_area.map(Leakage::PerExteriorArea),
            self.ach.map(Leakage::AirChanges),
        ];
        let leakage = one_of("flow_per_exterior_surface_area and ach", amounts)?;
        let add = move |model: &mut Document, name: &str, place, schedule| {
            contents::add_infiltration(model, name, place, leakage, schedule)
        };
        let (summary, mut reply) = self.common.create(document, "infiltration", add)?;
        // Clients expect these too where the method does not use them.
        let unused = json!({
            "design_flow_rate_m3_s": 0.0,
            "flow_per_exterior_surface_area": 0.0,
            "flow_per_exterior_wall_area": 0.0,
        });
        reply["infiltration"] = merged(unused, reply["infiltration"].take());
        Ok((summary, reply))
    }
}
