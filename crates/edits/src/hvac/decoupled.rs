//! Systems with a dedicated outdoor air loop: fan coils, beams, radiant surfaces and VRF.

use bem_arguments::{Effect, Group, yes};
use bem_document::{Document, ObjectId};
use bem_hvac::decoupled::{
    Emitter, Face, Hydronic, RADIANT_HOT_WATER, System, USUAL_EFFECTIVENESS, Vrf,
};
use bem_hvac::equipment::{Cooling, Heating};
use bem_hvac::find;
use bem_hvac::terminals::DRY_WATER;
use bem_hvac::topology::Builder;
use bem_standards::Template;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edits::with_effects;
use crate::replies::{fitting, merged};
use crate::{Changed, Edit, Tables};

const UNIT_BYTES: usize = 4000;

fn gas() -> String {
    Heating::NaturalGas.name().into()
}

fn electricity() -> String {
    Cooling::Electricity.name().into()
}

fn name(b: &Builder, id: Option<ObjectId>) -> Value {
    id.map(|id| b.name(id)).into()
}

/// The change log's line and the reply. `own` joins the system's keys, and `list` is for its units.
fn outcome(
    b: &Builder,
    system: &System,
    own: Value,
    (list, kind): (&str, &str),
) -> (String, Value) {
    let unit = |(zone, unit): &(_, _)| json!({ "type": kind, "name": b.name(*unit), "zone": b.name(*zone) });
    let units: Vec<_> = system.units.iter().map(unit).collect();
    let shared = json!({
        "doas_loop": name(b, system.air_loop),
        "num_zones": units.len(),
        list: fitting(&units, UNIT_BYTES),
    });
    let line = format!("Gave {} zones {}", units.len(), own["type"].as_str().unwrap_or_default());
    let reply = json!({ "system": merged(own, shared), "assumptions": system.assumptions });
    (line, with_effects(&system.taken, reply))
}

fn plants(b: &Builder, design: &Hydronic, system: &System) -> Value {
    json!({
        "name": design.name,
        "hot_water_loop": name(b, system.hot_water),
        "chilled_water_loop": name(b, system.chilled_water),
        "condenser_water_loop": name(b, system.condenser_water),
        "heating_fuel": design.heating.name(),
        "cooling_fuel": design.cooling.name(),
    })
}

/// Give an OSM's zones a dedicated outdoor air system, equipment of their own and its plants, in
/// place of what serves them.
///
/// In short: Give zones a dedicated outdoor air system and units of their own, in place of theirs.
///
/// Topics: DOAS, 100 % outside air, fresh air ventilation, fan coils, energy recovery wheel, ERV.
#[derive(Deserialize, JsonSchema)]
pub struct AddDoasSystem {
    thermal_zone_names: Vec<String>,
    /// Begins every name.
    #[serde(default = "doas")]
    system_name: String,
    /// An enthalpy wheel.
    #[serde(default = "yes")]
    energy_recovery: bool,
    /// Of the wheel, 0 to 1.
    #[serde(default = "effectiveness")]
    sensible_effectiveness: f64,
    /// Radiant is ceilings.
    #[serde(default)]
    zone_equipment_type: ZoneEquipment,
    /// NaturalGas, Propane, Electricity or DistrictHeating.
    ///
    /// In short: As NaturalGas.
    #[serde(default = "gas")]
    heating_fuel: String,
    /// Electricity or DistrictCooling.
    #[serde(default = "electricity")]
    cooling_fuel: String,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
enum ZoneEquipment {
    #[default]
    FanCoil,
    Radiant,
    ChilledBeams,
    FourPipeBeam,
}

fn doas() -> String {
    "DOAS".into()
}

fn effectiveness() -> f64 {
    USUAL_EFFECTIVENESS
}

crate::register_edit!(AddDoasSystem);

impl Edit for AddDoasSystem {
    const NAME: &str = "add_doas_system";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let (emitter, kind) = match self.zone_equipment_type {
            ZoneEquipment::FanCoil => (Emitter::FanCoil, "FanCoil"),
            ZoneEquipment::Radiant => (Emitter::Radiant(Face::Ceiling), "Radiant"),
            ZoneEquipment::ChilledBeams => (Emitter::ChilledBeam, "ChilledBeam"),
            ZoneEquipment::FourPipeBeam => (Emitter::FourPipeBeam, "FourPipeBeam"),
        };
        let design = Hydronic {
            name: &self.system_name,
            emitter,
            heating: Heating::parse(&self.heating_fuel)?,
            cooling: Cooling::parse(&self.cooling_fuel)?,
            brings_doas: true,
            recovery: self.energy_recovery.then_some(self.sensible_effectiveness),
        };
        let system = design.build(b, code, &find::zones(b.model, &self.thermal_zone_names)?)?;
        let own = json!({
            "type": "DOAS",
            "energy_recovery": self.energy_recovery,
            "erv_name": name(b, system.energy_recovery),
            "sensible_effectiveness": design.recovery,
            "zone_equipment_type": self.zone_equipment_type,
        });
        let own = merged(plants(b, &design, &system), own);
        Ok(outcome(b, &system, own, ("zone_equipment", kind)))
    }
}

/// Give an OSM's zones air-cooled VRF in place of what serves them.
///
/// A DOAS stays, or else is added.
///
/// Topics: variable refrigerant flow, VRV, multi-split, mini-split, heat recovery.
#[derive(Deserialize, JsonSchema)]
pub struct AddVrfSystem {
    thermal_zone_names: Vec<String>,
    /// Begins every name.
    #[serde(default = "vrf")]
    system_name: String,
    /// Heat and cool at once.
    #[serde(default = "yes")]
    heat_recovery: bool,
    /// Without it, autosized.
    outdoor_unit_capacity_w: Option<f64>,
}

fn vrf() -> String {
    "VRF".into()
}

crate::register_edit!(AddVrfSystem);

impl Edit for AddVrfSystem {
    const NAME: &str = "add_vrf_system";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let design = Vrf {
            name: &self.system_name,
            recovers_heat: self.heat_recovery,
            capacity_w: self.outdoor_unit_capacity_w,
        };
        let system = design.build(b, code, &find::zones(b.model, &self.thermal_zone_names)?)?;
        let own = json!({
            "name": design.name,
            "type": "VRF",
            "outdoor_unit": name(b, system.outdoor_unit),
            "heat_recovery": design.recovers_heat,
            "capacity_w": design.capacity_w.map_or("autosized".into(), Value::from),
        });
        Ok(outcome(b, &system, own, ("terminals", "VRF")))
    }
}

/// Heat and cool an OSM's zones by water in their surfaces, with fan coils for peaks, in place of
/// what serves them.
///
/// In short: Heat and cool zones by water in their surfaces, in place of their system.
///
/// Topics: underfloor, in-floor, heated slab, chilled ceiling, hydronic, tubing, panels.
#[derive(Deserialize, JsonSchema)]
pub struct AddRadiantSystem {
    thermal_zone_names: Vec<String>,
    /// Begins every name.
    #[serde(default = "radiant")]
    system_name: String,
    /// Where the tubes lie.
    #[serde(default)]
    radiant_type: Surfaces,
    /// None keeps a DOAS, and adds one only for outdoor air that would be lost.
    ///
    /// In short: None keeps a DOAS.
    #[serde(default)]
    ventilation_system: Ventilation,
    /// As NaturalGas.
    #[serde(default = "gas")]
    heating_fuel: String,
    /// The same.
    #[serde(default = "electricity")]
    cooling_fuel: String,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
enum Surfaces {
    #[default]
    Floor,
    Ceiling,
    Walls,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
enum Ventilation {
    #[default]
    #[serde(rename = "DOAS")]
    Doas,
    None,
}

fn radiant() -> String {
    "Radiant".into()
}

crate::register_edit!(AddRadiantSystem);

impl Edit for AddRadiantSystem {
    const NAME: &str = "add_radiant_system";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let standards = standards()?;
        let (b, code) = (&mut Builder::new(model)?, standards.code(Template::CURRENT));
        let face = match self.radiant_type {
            Surfaces::Floor => Face::Floor,
            Surfaces::Ceiling => Face::Ceiling,
            Surfaces::Walls => Face::Walls,
        };
        let design = Hydronic {
            name: &self.system_name,
            emitter: Emitter::Radiant(face),
            heating: Heating::parse(&self.heating_fuel)?,
            cooling: Cooling::parse(&self.cooling_fuel)?,
            brings_doas: self.ventilation_system == Ventilation::Doas,
            recovery: Some(USUAL_EFFECTIVENESS),
        };
        let system = design.build(b, code, &find::zones(b.model, &self.thermal_zone_names)?)?;
        let fahrenheit = |celsius: f64| (celsius * 1.8 + 32.0).round() as i32;
        let own = json!({
            "type": "Radiant",
            "radiant_type": self.radiant_type,
            "hw_supply_temp_f": fahrenheit(RADIANT_HOT_WATER.supply_c),
            "chw_supply_temp_f": fahrenheit(DRY_WATER.supply_c),
            "ventilation_system": self.ventilation_system,
        });
        let own = merged(plants(b, &design, &system), own);
        Ok(outcome(b, &system, own, ("radiant_equipment", &format!("{face:?}"))))
    }
}
