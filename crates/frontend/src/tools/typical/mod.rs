//! Typical buildings: from a type, a size and a code to a model that runs.

mod arguments;
mod draft;

use bem_document::units::SQUARE_FOOT;
use bem_engines::SDK_VERSION;
use bem_standards::{ClimateZone, Template};
use bem_typical::massing::set_skylights;
use bem_typical::usage;
use bem_typical::{BuildingType, Parts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::arguments::{Kind, Massing, Order, Systems};
use self::draft::Draft;
use crate::call::Call;
use crate::failure::Result;
use crate::runs::sizing;
use crate::tools::model::open::make_current;
use crate::tools::{Effect, Group, Tool, given, yes};
use crate::words::{fitting, merged, rounded, shown};
use crate::workspace::{Access, Loaded};

/// Of a reply.
const ASSUMPTION_BYTES: usize = 7800;
const WARNING_BYTES: usize = 900;

/// Make a whole ASHRAE 90.1 building from a type and a size, as the current model: geometry, envelope,
/// loads, hot water and sized HVAC. Lists its assumptions. With weather_file, run_simulation comes next.
///
/// In short: Make a whole ASHRAE 90.1 building from a type, a size and weather_file.
///
/// Topics: new office, school, hotel, apartment, hospital, store or warehouse from scratch; typical
/// prototype, code compliant, starter model, make me a building, storeys, sq ft, square feet,
/// square metres, in a city, retail, restaurant, supermarket, clinic, ready to simulate.
#[derive(Deserialize, JsonSchema)]
pub struct CreateNewBuilding {
    #[serde(flatten)]
    kind: Kind,
    /// An EPW from list_weather_files or download_weather_file.
    weather_file: Option<String>,
    /// Such as 5A.
    #[serde(default = "arguments::from_weather")]
    climate_zone: String,
    #[serde(flatten)]
    massing: Massing,
    #[serde(flatten)]
    systems: Systems,
}

crate::register_tool!(CreateNewBuilding);

impl Tool for CreateNewBuilding {
    const NAME: &str = "create_new_building";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let (bar, order) = (self.massing.bar(&self.kind)?, self.systems.order(&self.kind)?);
        let (zone, epw) = (arguments::climate_zone(&self.climate_zone)?, given(self.weather_file));
        let mut draft = Draft::begin(call).await?;
        let drawing = call.blocking(move |call| {
            bar.build(&mut draft.model, &mut draft.assumed)?;
            let zone = match epw {
                Some(epw) => draft.move_to(call, &epw, zone)?,
                None => draft.require_zone(
                    call,
                    zone,
                    "Give weather_file (list_weather_files shows them)",
                )?,
            };
            Ok((draft, zone))
        });
        let (draft, zone) = drawing.await?;
        let (loaded, reply) = furnish(call, draft, order, zone).await?;
        make_current(call, loaded, format!("Made a typical {}", order.building_type), |_| reply)
            .await
    }
}

/// Make only the massing of a building type, as the current model: a bar of storeys with core and
/// perimeter zones, space types and windows. create_typical_building comes next.
///
/// In short: Make a building type's zoned massing, with windows and no loads.
///
/// Topics: rectangular box geometry from floor area and number of floors, shoebox, shell, block out
/// massing only, core and perimeter zoning.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct CreateBarBuilding {
    #[serde(flatten)]
    kind: Kind,
    /// Such as 5A.
    #[serde(default = "arguments::from_weather")]
    climate_zone: String,
    #[serde(flatten)]
    massing: Massing,
}

crate::register_tool!(CreateBarBuilding);

impl Tool for CreateBarBuilding {
    const NAME: &str = "create_bar_building";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let (bar, zone) =
            (self.massing.bar(&self.kind)?, arguments::climate_zone(&self.climate_zone)?);
        let summary = format!("Made the massing of a {}", bar.building_type);
        let mut draft = Draft::begin(call).await?;
        let drawing = call.blocking(move |call| {
            bar.build(&mut draft.model, &mut draft.assumed)?;
            let zone = draft.settle_zone(call, zone)?;
            if let Some(zone) = zone {
                set_skylights(&mut draft.model, bar.template, zone, &mut draft.assumed)?;
            }
            let asked = json!({
                "building_type": bar.building_type.name(),
                "template": bar.template.to_string(),
                "climate_zone": zone.map(|it| it.to_string()),
            });
            let next = match draft.weather {
                Some(_) => "create_typical_building",
                None => "change_building_location, then create_typical_building",
            };
            conclude(call, draft, merged(asked, as_a_measure(&self, bar.template)), next)
        });
        let (loaded, reply) = drawing.await?;
        make_current(call, loaded, summary, |_| reply).await
    }
}

/// Give an OSM's geometry the ASHRAE 90.1 envelope, loads, thermostats, hot water and sized HVAC of its
/// space types, in place of its own. building_type is for spaces that have no standards type.
/// Without template, the edition that the model states stays.
///
/// In short: Replace an OSM's envelope, loads and HVAC by ASHRAE 90.1's. Without template, the
/// model's stays.
///
/// Topics: complete or populate imported geometry with typical code defaults, vintage, standards,
/// fill in my shell with loads, schedules, constructions and systems, 90.1.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct CreateTypicalBuilding {
    #[serde(flatten)]
    kind: Kind,
    /// Such as 5A.
    #[serde(default = "arguments::from_model")]
    climate_zone: String,
    #[serde(flatten)]
    systems: Systems,
    #[serde(default = "yes")]
    add_constructions: bool,
    #[serde(default = "yes")]
    add_space_type_loads: bool,
    #[serde(default = "yes")]
    add_exterior_lights: bool,
    #[serde(default = "yes")]
    add_thermostat: bool,
    /// First remove what the model has of the parts that are added.
    #[serde(default = "yes")]
    remove_objects: bool,
}

crate::register_tool!(CreateTypicalBuilding);

impl Tool for CreateTypicalBuilding {
    const NAME: &str = "create_typical_building";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let (mut order, zone) =
            (self.systems.order(&self.kind)?, arguments::climate_zone(&self.climate_zone)?);
        order.outfit.replaces = self.remove_objects;
        order.outfit.parts = Parts {
            constructions: self.add_constructions,
            loads: self.add_space_type_loads,
            exterior_lights: self.add_exterior_lights,
            thermostats: self.add_thermostat,
            ..order.outfit.parts
        };
        let (handle, has_template) = (call.model_handle(Access::Write)?, self.kind.has_template());
        let copy = call.with_model(handle.clone(), move |model, call| {
            bem_typical::check(model.document())?;
            let mut draft = Draft::of(call, model)?;
            let zone = draft.require_zone(call, zone, "Call change_building_location first")?;
            let asked = order.building_type;
            // The default cannot be told from a choice, and so yields to all that the model says.
            let is_chosen = asked != BuildingType::SmallOffice;
            order.building_type =
                usage::settle_building_type(&mut draft.model, is_chosen.then_some(asked))?;
            if let Some(own) = usage::stated_template(&draft.model).filter(|_| !has_template) {
                order.template = own;
                draft.assumed.note("Template", own, "the model");
            }
            if is_chosen && order.building_type != asked {
                draft.warnings.push(format!(
                    "The model's spaces are those of a {}, so it was not made a {asked}. assign_space_type changes them.",
                    order.building_type
                ));
            }
            draft.warnings.extend(bem_typical::unmatched(&draft.model));
            if !order.outfit.replaces {
                draft.warnings.extend(order.outfit.doubled(&draft.model));
            }
            Ok((draft, order, zone, model.revision()))
        });
        let (draft, order, zone, revision) = copy.await?;
        let (loaded, reply) = furnish(call, draft, order, zone).await?;
        call.with_model(handle, move |model, call| {
            let summary =
                format!("Made it a typical {} of {}", order.building_type, order.template);
            model.replace(call, revision, loaded, summary, Value::Null)?;
            Ok(merged(merged(reply, as_a_measure(&self, order.template)), model.stamp()))
        })
        .await
    }
}

/// Adds all that was ordered, with a sizing run if the model has a site to size for.
async fn furnish(
    call: &Call,
    mut draft: Draft,
    order: Order,
    zone: ClimateZone,
) -> Result<(Loaded, Value)> {
    let outfit = order.outfit;
    let building = call.blocking(move |call| {
        let standards = call.standards()?;
        let system =
            outfit.apply(&mut draft.model, &order.context(&standards, zone), &mut draft.assumed)?;
        bem_building::contents::follow_changes(&mut draft.model)?;
        let to_size = if outfit.needs_sizes(&draft.model) { draft.to_size()? } else { None };
        Ok((draft, system, to_size))
    });
    let (mut draft, system, to_size) = building.await?;
    let sized = match to_size {
        Some(file) => Some(sizing::size(call, file).await?),
        None => None,
    };
    call.blocking(move |call| {
        let (standards, sizes) = (call.standards()?, sized.as_ref().map(|it| &it.sizes));
        outfit.finish(&mut draft.model, &order.context(&standards, zone), sizes, &mut draft.assumed)?;
        let is_unsized = sized.is_none() && outfit.needs_sizes(&draft.model);
        let next = match (is_unsized, &draft.weather) {
            (true, _) => {
                let warning = "With no site and design days there was no sizing run, so the equipment does not have the template's efficiencies yet.";
                draft.warnings.insert(0, warning.into());
                format!("change_building_location, then apply_code_efficiencies(template=\"{}\")", order.template)
            }
            (_, None) => "change_building_location, then run_simulation".into(),
            _ => "run_simulation".into(),
        };
        let reply = json!({
            "building_type": order.building_type.name(),
            "template": order.template.to_string(),
            "climate_zone": zone.to_string(),
            "system_type": system.as_deref().unwrap_or("None"),
            "air_loops": draft.model.count("OS:AirLoopHVAC"),
            "plant_loops": draft.model.count("OS:PlantLoop"),
            "sizing_run_id": sized.map(|it| it.run_id),
        });
        conclude(call, draft, reply, &next)
    })
    .await
}

/// The finished model, and a reply that ends with what it has and what was assumed.
fn conclude(call: &Call, draft: Draft, mut reply: Value, next: &str) -> Result<(Loaded, Value)> {
    let Draft { model, weather, assumed, warnings, .. } = draft;
    if let Some(weather) = weather {
        reply["weather_file"] = shown(weather.path()).into();
    }
    let area = bem_building::floor_area(&model);
    let listed = fitting(assumed.all(), ASSUMPTION_BYTES);
    let mut facts = json!({
        "floor_area_ft2": rounded(area / SQUARE_FOOT, 1),
        "floor_area_m2": rounded(area, 2),
        "spaces": model.count("OS:Space"),
        "thermal_zones": model.count("OS:ThermalZone"),
        "surfaces": model.count("OS:Surface"),
        "building_stories": model.count("OS:BuildingStory"),
        "warnings": fitting(&warnings, WARNING_BYTES),
        "next": next,
        "assumptions": listed,
    });
    if listed.len() < assumed.all().len() {
        facts["assumptions_not_listed"] = (assumed.all().len() - listed.len()).into();
    }
    Ok((Loaded::of(call, &model, SDK_VERSION)?, merged(reply, facts)))
}

/// The peer applies a measure here, and names its folders and its arguments.
fn as_a_measure(arguments: &impl Serialize, template: Template) -> Value {
    let mut applied = json!(arguments);
    applied["template"] = template.to_string().into();
    for value in applied.as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
        *value = crate::words::clipped(&value.as_str().map_or(value.to_string(), String::from), 60)
            .into();
    }
    json!({ "measure_dir": "", "run_dir": "", "arguments_applied": applied })
}
