//! The baseline systems of Appendix G, and a code's efficiencies for any equipment.

use std::collections::BTreeMap;

use bem_document::{Document, ObjectId};
use bem_hvac::baseline::{self, Built, Family, Naming, Request, SYSTEMS, System};
use bem_hvac::efficiencies::{self, Applied};
use bem_hvac::equipment::{Cooling, Heating};
use bem_hvac::find;
use bem_hvac::topology::Builder;
use bem_standards::Template;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::flow_paths::put;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::sizing;
use crate::tools::{Effect, Group, Tool, given, merged, yes};
use crate::words::{clipped, fitting};
use crate::workspace::Access;

/// Of a reply, what a list with an entry for each zone or piece of equipment may take.
const LIST_BYTES: usize = 4500;
/// More entries than these never fit.
const LISTED: usize = 100;

/// Give zones an ASHRAE 90.1-2019 Appendix G system, in place of their heating and cooling. Systems 3,
/// 4, 9 and 10 make one unit for each zone. Call apply_code_efficiencies next.
#[derive(Deserialize, JsonSchema)]
pub struct AddBaselineSystem {
    /// 1 PTAC, 2 PTHP, 3 PSZ-AC, 4 PSZ-HP, 5 and 6 packaged VAV, 7 and 8 chilled water VAV, 9 and 10 heating only. Even ones are electric.
    system_type: i64,
    /// The zones to serve.
    thermal_zone_names: Vec<String>,
    /// NaturalGas, Propane, Electricity or DistrictHeating. Without it, the system's own.
    heating_fuel: Option<String>,
    /// Electricity or DistrictCooling.
    #[serde(default = "electricity")]
    cooling_fuel: String,
    /// Without it, as the climate zone requires.
    economizer: Option<bool>,
    /// Begins every name.
    system_name: Option<String>,
}

fn electricity() -> String {
    Cooling::Electricity.name().into()
}

fn system(number: i64) -> Result<&'static System> {
    Ok(System::parse("system_type", &number.to_string())?)
}

impl Tool for AddBaselineSystem {
    const NAME: &str = "add_baseline_system";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let system = system(self.system_type)?;
        let heating = given(self.heating_fuel).map(|it| Heating::parse(&it)).transpose()?;
        let cooling = given(Some(self.cooling_fuel))
            .map_or(Ok(Cooling::Electricity), |it| Cooling::parse(&it))?;
        let name = given(self.system_name)
            .map_or(format!("{} HVAC", system.name), |it| clipped(it.trim(), 200));
        let standards = call.blocking(Call::standards).await?;
        call.edit_model(move |model| {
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
        })
        .await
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
    let issues: Vec<_> = empty
        .take(10)
        .map(|zone| format!("{} has no space, so it cannot be simulated.", model.object(zone)))
        .collect();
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
    }
    json!({
        "system": system,
        "validation": validation,
        "assumptions": built.assumptions,
        "removed_objects": built.taken.removed_by_type(),
        "warnings": warnings,
    })
}

/// List the Appendix G baseline systems and the other HVAC templates.
#[derive(Deserialize, JsonSchema)]
pub struct ListBaselineSystems {}

impl Tool for ListBaselineSystems {
    const NAME: &str = "list_baseline_systems";
    const GROUP: Group = Group::Hvac;

    async fn run(self, _: &Call) -> Result<Value> {
        let baselines = SYSTEMS.map(|it| {
            json!({ "category": "baseline", "system_type": it.number, "name": it.name, "description": it.description })
        });
        let others = [
            (
                "DOAS",
                "add_doas_system: dedicated outdoor air, with fan coils, radiant panels or beams.",
            ),
            ("VRF", "add_vrf_system: variable refrigerant flow, with or without heat recovery."),
            ("Radiant", "add_radiant_system: heated and cooled surfaces."),
        ]
        .map(|(name, text)| json!({ "category": "modern", "name": name, "description": text }));
        Ok(
            json!({ "total_count": baselines.len() + others.len(), "baseline_systems": baselines, "modern_templates": others }),
        )
    }
}

/// Describe one Appendix G baseline system, and say which buildings get it.
#[derive(Deserialize, JsonSchema)]
pub struct GetBaselineSystemInfo {
    /// From 1 to 10.
    system_type: i64,
}

impl Tool for GetBaselineSystemInfo {
    const NAME: &str = "get_baseline_system_info";
    const GROUP: Group = Group::Hvac;

    async fn run(self, _: &Call) -> Result<Value> {
        Ok(json!({ "system": system(self.system_type)? }))
    }
}

/// Size an OSM's HVAC by a design-day run, then set its efficiencies and fan power to ASHRAE 90.1's for
/// those sizes, even where they were better. Says what it skipped. Call it again when loads change.
#[derive(Deserialize, JsonSchema)]
pub struct ApplyCodeEfficiencies {
    /// 90.1-2004 to 90.1-2022, or 90.1-PRM-2019 (Appendix G). Without it, that if the model has a baseline system, else 90.1-2019.
    template: Option<String>,
    /// False leaves fans as they are.
    #[serde(default = "yes")]
    fan_power: bool,
}

impl Tool for ApplyCodeEfficiencies {
    const NAME: &str = "apply_code_efficiencies";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let template = given(self.template).map(|it| Template::parse(&it)).transpose()?;
        let handle = call.model_handle(Access::Write)?;
        let prepared = call.with_model(handle.clone(), |model, call| {
            let mut copy = model.document().clone();
            let mut b = Builder::new(&mut copy)?;
            if !efficiencies::has_equipment(b.model) {
                refuse!("The model has no HVAC equipment. add_baseline_system gives it some.");
            }
            efficiencies::follow_climate(&mut b, &*call.standards()?)?;
            Ok((sizing::model_to_size(copy, model.place(call)?)?, model.revision()))
        });
        let (file, revision) = prepared.await?;
        let sized = sizing::size(call, file).await?;
        call.with_model(handle, move |model, call| {
            if model.revision() != revision {
                refuse!("The model changed during its sizing run, so nothing was set. Call again.");
            }
            let standards = call.standards()?;
            let reply = model.edit(call, |document| {
                let template = template.unwrap_or_else(|| efficiencies::usual_template(document));
                let mut b = Builder::new(document)?;
                let notes = efficiencies::follow_climate(&mut b, &standards)?;
                let mut applied = efficiencies::apply(&mut b, standards.code(template), &sized.sizes, self.fan_power)?;
                applied.notes.splice(0..0, notes);
                let run = json!({ "template": template.to_string(), "sizing_run_id": sized.run_id, "sizing_cached": sized.is_cached });
                Ok((format!("Applied the efficiencies of {template}"), merged(run, applied_reply(&applied))))
            })?;
            Ok(merged(reply, model.stamp()))
        })
        .await
    }
}

fn applied_reply(applied: &Applied) -> Value {
    let mut counts = BTreeMap::<_, usize>::new();
    // The first of each type comes first, so that a list that is cut short still shows every type.
    let ranked = applied.settings.iter().map(|setting| {
        let count = counts.entry(setting.object_type.as_str()).or_default();
        *count += 1;
        (*count, setting)
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let settings: Vec<_> = ranked.iter().take(LISTED).map(|(_, setting)| json!(setting)).collect();
    let shown = fitting(&settings, LIST_BYTES);
    let skipped = applied.skipped.iter().map(|((object_type, reason), names)| {
        json!({ "object_type": object_type, "count": names.len(), "first": names[0], "reason": reason })
    });
    json!({
        "num_set": applied.settings.len(),
        "num_changed": applied.settings.iter().filter(|it| it.old != Some(it.new)).count(),
        "set_by_type": counts,
        "settings": shown,
        "not_listed": applied.settings.len() - shown.len(),
        "skipped": skipped.collect::<Vec<_>>(),
        "notes": fitting(&applied.notes, 1500),
    })
}
