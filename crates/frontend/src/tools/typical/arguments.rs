//! The arguments that the tools share. The peer gives lengths in feet, and 0 for what is usual.

use bem_document::same_letters;
use bem_document::units::{FOOT, SQUARE_FOOT};
use bem_hvac::equipment::{Cooling, Heating};
use bem_standards::{ClimateZone, Standards, Template, ashrae_zone};
use bem_typical::massing::Bar;
use bem_typical::systems::Choice;
use bem_typical::{BuildingType, Context, Outfit, Parts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::failure::{Result, refuse};
use crate::tools::yes;
use crate::words::clipped;

const SLICED: &str = "Multiple Space Types - Individual Stories Sliced";
const RATIOS: &str = "Multiple Space Types - Building Type Ratios";
const MULTIPLIED: &str = "Basements Ground Mid Top";
const INFERRED: &str = "Inferred";
const FROM_WEATHER: &str = "Lookup From Stat File";
const FROM_MODEL: &str = "Lookup From Model";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Kind {
    /// SmallOffice, MediumOffice, LargeOffice, SmallHotel, LargeHotel, Warehouse, RetailStandalone,
    /// RetailStripmall, QuickServiceRestaurant, FullServiceRestaurant, Hospital, Outpatient,
    /// PrimarySchool, SecondarySchool, MidriseApartment, HighriseApartment or SuperMarket.
    #[serde(default = "small_office")]
    building_type: String,
    /// 90.1-2004 to 90.1-2022.
    #[serde(default)]
    #[schemars(extend("default" = current_template()))]
    template: String,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Massing {
    /// In ft2, with basements.
    #[serde(default = "whole::<10_000>")]
    total_bldg_floor_area: f64,
    /// 0 is the type's own, as for heights and ratios. A fraction makes a smaller top storey.
    #[serde(default)]
    num_stories_above_grade: f64,
    #[serde(default)]
    num_stories_below_grade: usize,
    /// In ft.
    #[serde(default)]
    floor_height: f64,
    /// Window-to-wall ratio, such as 0.4.
    #[serde(default)]
    wwr: f64,
    /// North facade's length over the east's.
    #[serde(default)]
    ns_to_ew_ratio: f64,
    /// In ft.
    #[serde(default)]
    bar_width: f64,
    /// Degrees clockwise.
    #[serde(default)]
    building_rotation: f64,
    /// Or "Building Type Ratios": the same mix on each storey.
    #[serde(default = "sliced")]
    bar_division_method: String,
    /// Or "None", to draw every storey.
    #[serde(default = "multiplied")]
    story_multiplier: String,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Systems {
    /// The type's usual HVAC, or one such as "VAV chiller with gas boiler reheat".
    #[serde(default = "inferred")]
    system_type: String,
    /// NaturalGas, Propane, Electricity or DistrictHeating.
    #[serde(default = "natural_gas")]
    htg_src: String,
    /// Electricity or DistrictCooling.
    #[serde(default = "electricity")]
    clg_src: String,
    /// Of service hot water, as htg_src.
    #[serde(default = "inferred")]
    swh_src: String,
    #[serde(default = "yes")]
    add_hvac: bool,
    #[serde(default = "yes")]
    add_swh: bool,
}

const fn whole<const N: u32>() -> f64 {
    N as f64
}

macro_rules! defaults {
    ($($name:ident: $value:expr,)*) => { $(pub fn $name() -> String { $value.to_string() })* };
}

defaults! {
    small_office: BuildingType::SmallOffice,
    current_template: Template::CURRENT,
    sliced: SLICED,
    multiplied: MULTIPLIED,
    inferred: INFERRED,
    natural_gas: Heating::NaturalGas.name(),
    electricity: Cooling::Electricity.name(),
    from_weather: FROM_WEATHER,
    from_model: FROM_MODEL,
}

/// Some hosts fill every argument, with empty text for those that they do not mean.
fn or(text: &str, default: fn() -> String) -> String {
    if text.trim().is_empty() { default() } else { text.trim().into() }
}

/// `None` asks for it to be looked up.
pub fn climate_zone(given: &str) -> Result<Option<ClimateZone>> {
    if ["", FROM_WEATHER, FROM_MODEL].iter().any(|it| same_letters(it, given)) {
        return Ok(None);
    }
    match ClimateZone::parse(given) {
        None => refuse!(
            "Unknown climate_zone {:?}. Valid: 0A, 0B, 1A, 1B, 2A, 2B, 3A, 3B, 3C, 4A, 4B, 4C, 5A, 5B, 5C, 6A, 6B, 7, 8 and CEC1 to CEC16. Leave it out to have it looked up.",
            clipped(given, 60)
        ),
        zone => Ok(zone),
    }
}

impl Kind {
    pub fn has_template(&self) -> bool {
        !self.template.trim().is_empty()
    }

    pub fn parse(&self) -> Result<(BuildingType, Template)> {
        let building_type = BuildingType::parse(&or(&self.building_type, small_office))?;
        match Template::parse(&or(&self.template, current_template)) {
            Ok(template) if !template.is_baseline() => Ok((building_type, template)),
            _ => refuse!(
                "Unknown template {:?} for a typical building. Valid: {}.",
                clipped(&self.template, 60),
                Template::YEARS.map(|year| format!("90.1-{year}")).join(", ")
            ),
        }
    }
}

impl Massing {
    pub fn bar(&self, kind: &Kind) -> Result<Bar> {
        let (building_type, template) = kind.parse()?;
        let stated = |value: f64, unit: f64| (value != 0.0).then_some(value * unit);
        let method = or(&self.bar_division_method, sliced);
        let multiplier = or(&self.story_multiplier, multiplied);
        Ok(Bar {
            building_type,
            template,
            floor_area: self.total_bldg_floor_area * SQUARE_FOOT,
            storeys: self.num_stories_above_grade,
            basements: self.num_stories_below_grade,
            storey_height: stated(self.floor_height, FOOT),
            window_share: stated(self.wwr, 1.0),
            aspect: stated(self.ns_to_ew_ratio, 1.0),
            width: stated(self.bar_width, FOOT),
            rotation: self.building_rotation,
            is_sliced: is_first("bar_division_method", &method, [SLICED, RATIOS])?,
            multiplies: is_first("story_multiplier", &multiplier, [MULTIPLIED, "None"])?,
        })
    }
}

/// Of two choices, of which the part after a dash is enough.
fn is_first(argument: &str, given: &str, choices: [&str; 2]) -> Result<bool> {
    let is_meant = |choice: &&str| {
        choice.rsplit(" - ").take(1).chain([*choice]).any(|it| same_letters(it, given))
    };
    match choices.iter().position(is_meant) {
        Some(at) => Ok(at == 0),
        None => refuse!("Unknown {argument} {:?}. Valid: {choices:?}.", clipped(given, 60)),
    }
}

/// All that was asked of a typical building but its shape.
#[derive(Clone, Copy)]
pub struct Order {
    pub building_type: BuildingType,
    pub template: Template,
    pub outfit: Outfit,
    heating: Heating,
    cooling: Cooling,
    water_heating: Option<Heating>,
}

impl Systems {
    pub fn order(&self, kind: &Kind) -> Result<Order> {
        let (building_type, template) = kind.parse()?;
        let renamed = |argument: &'static str| {
            move |refusal: bem_document::Rejected| {
                bem_document::Rejected(
                    refusal.0.replace("heating_fuel", argument).replace("cooling_fuel", argument),
                )
            }
        };
        let water = Some(or(&self.swh_src, inferred)).filter(|it| !same_letters(it, INFERRED));
        Ok(Order {
            building_type,
            template,
            outfit: Outfit {
                parts: Parts { hvac: self.add_hvac, hot_water: self.add_swh, ..Parts::ALL },
                system: Choice::parse(&or(&self.system_type, inferred))?,
                replaces: true,
            },
            heating: Heating::parse(&or(&self.htg_src, natural_gas)).map_err(renamed("htg_src"))?,
            cooling: Cooling::parse(&or(&self.clg_src, electricity)).map_err(renamed("clg_src"))?,
            water_heating: water
                .map(|it| Heating::parse(&it))
                .transpose()
                .map_err(renamed("swh_src"))?,
        })
    }
}

impl Order {
    pub fn context(self, standards: &Standards, zone: ClimateZone) -> Context<'_> {
        let Self { building_type, heating, cooling, water_heating, .. } = self;
        let (code, (number, letter)) = (standards.code(self.template), ashrae_zone(zone));
        let climate_zone = ClimateZone::Ashrae(number, letter);
        Context { building_type, code, climate_zone, heating, cooling, water_heating }
    }
}
