//! Systems 1 to 10 of ASHRAE 90.1-2019 Appendix G, as G3.1.2 and G3.1.3 describe them.
//!
//! ```text
//! zone_units, single_zone, multizone   the systems
//! air_handler, economizer              what all air loops share
//! catalog, design                      which system a request comes to
//! assumptions                          what was built, in words
//! ```

mod air_handler;
mod assumptions;
mod catalog;
mod design;
pub(crate) mod economizer;
mod multizone;
mod single_zone;
mod zone_units;

use bem_building::site::{Control, set_control};
use bem_document::{ObjectId, Rejected, reject, rounded};
use bem_standards::{Standards, Template};

pub use self::catalog::{Family, SYSTEMS, System};
pub use self::design::Design;
use crate::equipment::{
    ChilledWater, Code, Cooling, Dx, Heater, Heating, Occupancy, Served, Water,
    chilled_water_plant, dx_cooling_coil, hot_water_plant, water_cooling_coil,
};
use crate::takeover::{Keep, Taken, take_over};
use crate::topology::{Builder, PlantLoop};

/// Design air is 20 F from the room's setpoint (G3.1.2.8.1).
pub(crate) const SUPPLY_DIFFERENCE_K: f64 = 11.11;

pub struct Request {
    pub system: &'static System,
    pub zones: Vec<ObjectId>,
    /// `None` is the system's own.
    pub heating: Option<Heating>,
    pub cooling: Cooling,
    /// `None` leaves it to the climate.
    pub economizer: Option<bool>,
    pub naming: Naming,
}

pub enum Naming {
    /// Every name begins with this.
    Given(String),
    /// Loops are named as the OpenStudio SDK's templates name them.
    AsTheSdk,
}

pub struct Built {
    pub design: Design,
    pub name: String,
    pub air_handlers: Vec<AirHandler>,
    /// One for each zone, in the order given. A multizone system's are its terminals.
    pub units: Vec<Unit>,
    pub hot_water: Option<PlantLoop>,
    pub chilled_water: Option<ChilledWater>,
    pub taken: Taken,
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct AirHandler {
    pub air_loop: ObjectId,
    pub outdoor_air: ObjectId,
    pub setpoint_manager: ObjectId,
    /// With the outdoor air system, and without nodes.
    pub supply_components: usize,
    /// Its high limit in C, if it has an economizer.
    pub economizer: Option<f64>,
}

pub struct Unit {
    pub zone: ObjectId,
    pub equipment: ObjectId,
    pub fan: Option<ObjectId>,
    pub cooling: Option<ObjectId>,
    pub heating: ObjectId,
    pub auxiliary: Option<ObjectId>,
}

struct Zone {
    id: ObjectId,
    name: String,
    served: Served,
    /// No dedicated system brings it outdoor air.
    needs_air: bool,
}

/// What the parts of one system share.
struct Project<'a> {
    code: Code<'a>,
    design: Design,
    name: String,
    is_named_as_the_sdk: bool,
    economizer: Option<bool>,
    occupancy: Occupancy,
    heater: Heater,
    chilled_water: Option<ChilledWater>,
}

/// Takes the zones' heating and cooling over. What depends on size starts from an estimate, until
/// [`crate::efficiencies::apply`] has the real sizes.
pub fn add(b: &mut Builder, standards: &Standards, request: Request) -> Result<Built, Rejected> {
    if request.zones.is_empty() {
        reject!(
            "thermal_zone_names is empty. Give at least one zone; list_thermal_zones shows them."
        );
    }
    let mut warnings = Vec::new();
    let design = Design::new(request.system, request.heating, request.cooling, &mut warnings);
    let taken = take_over(b, &request.zones, Keep::DedicatedOutdoorAir)?;
    warnings.extend_from_slice(&taken.warnings);
    warnings.extend(crate::thermostats::add_missing(b, &request.zones)?);
    let served = Served::zones(b.model, &request.zones);
    let zones = taken.zones.iter().zip(&served).map(|(taken, &served)| Zone {
        id: taken.zone,
        name: b.name(taken.zone),
        served,
        needs_air: !taken.is_ventilated,
    });
    let (zones, total): (Vec<_>, _) = (zones.collect(), Served::total(&served));

    let project = Project::new(b, standards.code(Template::APPENDIX_G), design, request, &total)?;
    let (air_handlers, units) = match design.system.family() {
        Family::ZoneUnits => (Vec::new(), project.zone_units(b, &zones)?),
        Family::SingleZone | Family::HeatingOnly => project.single_zone_units(b, &zones)?,
        Family::Multizone => project.multizone(b, &zones, &total)?,
    };
    let on = Some(true);
    let has_plant = design.has_hot_water() || design.has_chilled_water();
    let sizing = Control {
        do_zone_sizing: on,
        do_system_sizing: on.filter(|_| !air_handlers.is_empty()),
        do_plant_sizing: on.filter(|_| has_plant),
        ..Control::default()
    };
    set_control(b.model, sizing)?;
    Ok(Built {
        design,
        assumptions: project.assumptions(b.model, &zones, &total, air_handlers.first())?,
        hot_water: match project.heater {
            Heater::Water(plant, _) => Some(plant),
            _ => None,
        },
        chilled_water: project.chilled_water,
        name: project.name,
        air_handlers,
        units,
        taken,
        warnings,
    })
}

impl<'a> Project<'a> {
    /// Builds the plants.
    fn new(
        b: &mut Builder,
        code: Code<'a>,
        design: Design,
        request: Request,
        total: &Served,
    ) -> Result<Self, Rejected> {
        let is_named_as_the_sdk = matches!(request.naming, Naming::AsTheSdk);
        let (name, prefix, condenser) = match request.naming {
            Naming::Given(name) => (name.clone(), format!("{name} "), "Condenser Loop"),
            Naming::AsTheSdk => {
                (design.system.sdk_name.into(), String::new(), "Condenser Water Loop")
            }
        };
        let [hot, chilled, condenser] =
            ["Hot Water Loop", "Chilled Water Loop", condenser].map(|it| format!("{prefix}{it}"));
        let heater = match design.heating {
            fuel if design.has_hot_water() => {
                Heater::Water(hot_water_plant(b, code, &hot, fuel, Water::HOT, total)?, Water::HOT)
            }
            Heating::Electricity => Heater::Electric,
            fuel => Heater::Furnace(fuel),
        };
        let chilled_water = design.has_chilled_water().then(|| {
            chilled_water_plant(
                b,
                code,
                &chilled,
                &condenser,
                design.cooling,
                Water::CHILLED,
                total,
            )
        });
        Ok(Self {
            chilled_water: chilled_water.transpose()?,
            occupancy: Occupancy::new(b.model),
            economizer: request.economizer,
            code,
            design,
            name,
            is_named_as_the_sdk,
            heater,
        })
    }

    /// On the chilled water plant if there is one, and otherwise DX of one speed.
    fn cooling_coil(
        &self,
        b: &mut Builder,
        name: &str,
        kind: Dx,
        served: &Served,
    ) -> Result<ObjectId, Rejected> {
        let Some(chilled) = self.chilled_water else {
            return dx_cooling_coil(b, self.code, name, kind, served.cooling_w());
        };
        let coil = water_cooling_coil(b, name)?;
        b.demand_branch(&chilled.plant, coil).map(|_| coil)
    }

    /// The standard's class for an air handler's DX coil.
    fn rooftop_kind(&self) -> Dx {
        match self.heater {
            _ if self.design.is_heat_pump() => Dx::HeatPump,
            Heater::Electric => Dx::AirConditionerWithElectricHeat,
            _ => Dx::AirConditioner,
        }
    }
}

/// The design temperatures of the air that cools and that heats.
pub(crate) fn supply_temperatures(served: &Served) -> [f64; 2] {
    [served.cooling_c - SUPPLY_DIFFERENCE_K, served.heating_c + SUPPLY_DIFFERENCE_K]
        .map(|it| rounded(it, 2))
}
