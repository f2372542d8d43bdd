//! The baseline systems of Appendix G.

use bem_arguments::{Effect, Group, given};
use bem_document::{Document, Object, ObjectId, clipped};
use bem_hvac::baseline::{self, Built, Family, Naming, Request, System};
use bem_hvac::equipment::{Cooling, Heating};
use bem_hvac::find;
use bem_hvac::topology::Builder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::flow_paths::put;
use crate::replies::{fitting, merged};
use crate::{Changed, Edit, Tables};

/// Of a reply, what a list with an entry for each zone may take.
const LIST_BYTES: usize = 4500;
const ZONES_JUDGED: usize = 10;
/// More entries than these never fit.
const LISTED: usize = 100;

/// Give zones an ASHRAE 90.1-2019 Appendix G system, in place of their heating and cooling. Systems
/// 3, 4, 9 and 10 make one unit for each zone. Call apply_code_efficiencies next.
///
/// In short: Give zones an ASHRAE 90.1 Appendix G system in place of theirs. Call
/// apply_code_efficiencies next.
///
/// Topics: HVAC, packaged rooftop units, RTU, PSZ, PTAC, PTHP, VAV with reheat, chiller and boiler,
/// heat pump, furnace, air conditioning.
#[derive(Deserialize, JsonSchema)]
pub struct AddBaselineSystem {
    /// 1 PTAC, 2 PTHP, 3 PSZ-AC, 4 PSZ-HP, 5 and 6 packaged VAV, 7 and 8 chilled water VAV, 9 and
    /// 10 heating only. Even ones are electric.
    ///
    /// In short: 1 PTAC, 2 PTHP, 3 PSZ-AC, 4 PSZ-HP, 5-6 packaged VAV, 7-8 chilled water VAV, 9-10
    /// heating only; even is electric.
    system_type: i64,
    thermal_zone_names: Vec<String>,
    /// NaturalGas, Propane, Electricity or DistrictHeating.
    ///
    /// Without it, the system's own.
    heating_fuel: Option<String>,
    /// Electricity or DistrictCooling.
    #[serde(default = "electricity")]
    cooling_fuel: String,
    /// Else as the climate requires.
    economizer: Option<bool>,
    /// Begins every name.
    system_name: Option<String>,
}

fn electricity() -> String {
    Cooling::Electricity.name().into()
}

crate::register_edit!(AddBaselineSystem);

impl Edit for AddBaselineSystem {
    const NAME: &str = "add_baseline_system";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, standards: Tables) -> Changed {
        let system = System::parse("system_type", &self.system_type.to_string())?;
        let heating = given(self.heating_fuel).map(|it| Heating::parse(&it)).transpose()?;
        let cooling = given(Some(self.cooling_fuel))
            .map_or(Ok(Cooling::Electricity), |it| Cooling::parse(&it))?;
        let name = given(self.system_name)
            .map_or(format!("{} HVAC", system.about.name), |it| clipped(it.trim(), 200));
        let standards = standards()?;
        let mut b = Builder::new(model)?;
        let zones = find::zones(b.model, &self.thermal_zone_names)?;
        let (economizer, naming) = (self.economizer, Naming::Given(name));
        let built = baseline::add(
            &mut b,
            &standards,
            Request { system, zones, heating, cooling, economizer, naming },
        )?;
        let summary =
            format!("Added {} to {} zones", built.design.system.title(), built.units.len());
        Ok((summary, built_reply(model, &built)))
    }
}

fn built_reply(model: &Document, built: &Built) -> Value {
    let (design, name) = (built.design, |id: ObjectId| model.object(id).name());
    let family = design.system.family();
    let mut system = json!({
        "name": built.name,
        "type": design.system.title(),
        "category": "baseline",
        "system_number": design.system.number,
        "equipment_type": design.system.equipment_type,
        "zones_served": built.units.len(),
        "heating": design.heating_title(),
        "cooling": design.cooling_title(),
        "heating_fuel": design.heating.name(),
    });
    let mut link =
        |key, id: Option<ObjectId>| id.into_iter().for_each(|id| put(&mut system, key, name(id)));
    let first = built.air_handlers.first();
    link("air_loop", first.map(|it| it.air_loop));
    link("zone", first.filter(|_| family != Family::Multizone).map(|_| built.units[0].zone));
    link("outdoor_air_system", first.map(|it| it.outdoor_air));
    link("setpoint_manager", first.map(|it| it.setpoint_manager));
    link("hot_water_loop", built.hot_water.map(|it| it.id));
    link("chilled_water_loop", built.chilled_water.map(|it| it.plant.id));
    link("condenser_loop", built.chilled_water.and_then(|it| it.condenser).map(|it| it.id));
    if let Some(handler) = first {
        system["economizer"] = handler.economizer.is_some().into();
        system["num_air_loops"] = built.air_handlers.len().into();
    }
    let units = built.units.iter().take(LISTED).map(|unit| {
        if family == Family::Multizone {
            return json!(name(unit.equipment));
        }
        let mut entry = json!({ "zone": name(unit.zone), "equipment": name(unit.equipment) });
        let parts = [
            ("heating_coil", Some(unit.heating)),
            ("cooling_coil", unit.cooling),
            ("fan", unit.fan),
            ("supplemental_heating_coil", unit.auxiliary),
        ];
        parts.into_iter().for_each(|(key, id)| put(&mut entry, key, id.and_then(name)));
        entry
    });
    let units: Vec<_> = units.collect();
    let shown = fitting(&units, LIST_BYTES);
    system[if family == Family::Multizone { "terminals" } else { "equipment" }] = shown.into();
    put(&mut system, "not_listed", Some(built.units.len() - shown.len()).filter(|more| *more > 0));

    let is_empty = |zone: &ObjectId| {
        model.object(*zone).pointed_at_by("OS:Space", "thermal_zone_name").is_empty()
    };
    let empty = built.units.iter().map(|unit| unit.zone).filter(is_empty);
    let issue = |zone| format!("{} has no space, so it cannot be simulated.", model.object(zone));
    let issues: Vec<_> = empty.take(ZONES_JUDGED).map(issue).collect();
    let mut warnings = built.warnings.clone();
    if !model.has_family("OS:SizingPeriod:") {
        warnings.push(
            "The model has no design days to size this by. change_building_location adds them."
                .into(),
        );
    }
    let verdict = json!({ "ok": true, "valid": issues.is_empty(), "issues": issues });
    let mut validation = verdict.clone();
    if let Some(handler) = first {
        let counted = json!({
            "warnings": warnings,
            "zones_served": if family == Family::Multizone { built.units.len() } else { 1 },
            "supply_components": handler.supply_components,
        });
        validation["air_loop"] = merged(verdict, counted);
    } else {
        let all = bem_building::zones(model);
        let zones = built.units.iter().take(ZONES_JUDGED).map(|unit| {
            let zone = all.iter().find(|zone| zone.object.id == unit.zone);
            let equipment = zone.map(bem_building::Zone::equipment).unwrap_or_default();
            let is_terminal = |it: &Object| it.type_name().starts_with("OS:AirTerminal:");
            let issues = Vec::from_iter(Some(unit.zone).filter(is_empty).map(issue));
            json!({
                "ok": true,
                "valid": issues.is_empty(),
                "issues": issues,
                "warnings": [],
                "equipment_count": equipment.len(),
                "has_air_terminal": equipment.iter().any(is_terminal),
            })
        });
        validation["zones"] = zones.collect();
    }
    json!({
        "system": system,
        "validation": validation,
        "assumptions": built.assumptions,
        "removed_objects": built.taken.removed_by_type(),
        "warnings": warnings,
    })
}
