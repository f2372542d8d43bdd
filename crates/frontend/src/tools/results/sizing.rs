//! What the engine sized.

use std::collections::{BTreeSet, HashMap};

use bem_results::units::{System, shown, shown_for, tidy};
use bem_results::{SizedComponent, SizingTables, Sql, SystemLoad};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Units;
use super::listing::{REPLY_BYTES, Records, Window, key_of};
use crate::call::Call;
use crate::failure::{Code, Result};
use crate::tools::{Effect, Group, Tool, given, number};
use crate::words::{clipped, did_you_mean, holds, merged};

const NOTHING_SIZED: &str = "The run sized nothing. That takes design days, zones with HVAC, and sizing switched on with set_simulation_control.";

/// Get a run's design loads and air flows by zone and air loop, with the time and weather of each
/// peak.
///
/// In short: Get a run's design loads and air flows by zone and air loop.
///
/// Topics: cfm per room, supply airflow, zone sizing results, system sizing, design heating and
/// cooling load, load calculation.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractHvacSizing {
    /// Else the last.
    run_id: Option<String>,
    #[serde(default)]
    units: Units,
    #[serde(flatten)]
    window: Window,
}

crate::register_tool!(ExtractHvacSizing);

impl Tool for ExtractHvacSizing {
    const NAME: &str = "extract_hvac_sizing";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let window = self.window;
        call.read_run(self.run_id, move |_, sql, _| hvac_sizing(sql, self.units.system(), window))
            .await
    }
}

fn hvac_sizing(sql: &Sql, system: System, window: Window) -> Result<Value> {
    let (tables, mut records) = (SizingTables::read(sql)?, Records::new(system));
    let [cooling, heating] = [&tables.cooling, &tables.heating]
        .map(|table| table.objects().map(|row| (&*row.name, row)).collect::<HashMap<_, _>>());
    let only_heated = tables.heating.objects().filter(|row| !cooling.contains_key(&*row.name));
    let names: Vec<_> = tables.cooling.objects().chain(only_heated).map(|row| &*row.name).collect();
    let zones = window.of(names.len(), REPLY_BYTES * 3 / 4, &mut |place| {
        let mut record = Map::from_iter([("zone".into(), json!(names[place]))]);
        for (prefix, rows) in [("cooling_", &cooling), ("heating_", &heating)] {
            rows.get(names[place]).inspect(|row| records.add(&mut record, prefix, row));
        }
        record.into()
    });

    let (loads, watts) = (SystemLoad::read_all(sql)?, shown("W", system));
    let loads: HashMap<_, _> =
        loads.iter().map(|load| ((&*load.system, load.is_cooling), load)).collect();
    let loops: Vec<_> = tables.air_flows.objects().collect();
    let systems = window.of(loops.len(), REPLY_BYTES / 4, &mut |place| {
        let mut record = records.record("system", loops[place]);
        for (mode, is_cooling) in [("cooling", true), ("heating", false)] {
            if let Some(load) = loads.get(&(&*loops[place].name, is_cooling)) {
                record[format!("{mode}_design_load")] = tidy(watts.apply(load.design_w)).into();
                record[format!("{mode}_peak")] =
                    format!("{}, {}", load.time, load.design_day).into();
            }
        }
        record
    });
    let rest = window.rest(&[
        ("zone_sizing", names.len(), zones.len()),
        ("system_sizing", loops.len(), systems.len()),
    ]);
    let reply = json!({
        "zone_sizing": zones,
        "system_sizing": systems,
        "units": merged(records.units(), json!({ "cooling_design_load": watts.unit, "heating_design_load": watts.unit })),
        "basis": if names.is_empty() { NOTHING_SIZED } else {
            "Zone loads are sensible. Loads and flows include zone multipliers; user figures also include sizing factors."
        },
        "source": "HVACSizingSummary",
    });
    Ok(merged(reply, rest))
}

/// Get the capacities and flows that a run sized for coils, fans, pumps, chillers and other
/// equipment.
///
/// In short: Get the capacities and flows that a run sized for equipment.
///
/// Topics: autosized to, how big, what size, tons, kW, chiller, boiler, coil, fan, pump, cooling
/// tower capacity, equipment schedule.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractComponentSizing {
    /// Else the last.
    run_id: Option<String>,
    /// Such as Coil.
    component_type: Option<String>,
    #[serde(default)]
    units: Units,
    /// 0 for all.
    #[serde(default = "number::<50>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(ExtractComponentSizing);

impl Tool for ExtractComponentSizing {
    const NAME: &str = "extract_component_sizing";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let window = Window { max_results: Some(self.max_results), offset: self.offset };
        let (part, system) = (given(self.component_type), self.units.system());
        call.read_run(self.run_id, move |_, sql, _| component_sizing(sql, part, system, window))
            .await
    }
}

fn component_sizing(
    sql: &Sql,
    part: Option<String>,
    system: System,
    window: Window,
) -> Result<Value> {
    let all = SizedComponent::read_all(sql)?;
    let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "");
    let part = part.unwrap_or_default();
    let sought = letters(part.trim().trim_start_matches("OS:").trim_start_matches("OS_"));
    let wanted: Vec<_> =
        all.iter().filter(|one| holds(&letters(&one.object_type), &sought)).collect();
    if wanted.is_empty() && !all.is_empty() {
        let types: BTreeSet<_> = all.iter().map(|one| &*one.object_type).collect();
        return Err(Code::NotFound.because(format!(
            "A sized component_type {:?} was not found.{} The run sized: {}.",
            clipped(&part, 80),
            did_you_mean(&part, &types),
            clipped(&Vec::from_iter(types).join(", "), 1500)
        )));
    }
    let mut units = json!({});
    let components = window.of(wanted.len(), REPLY_BYTES, &mut |place| {
        let SizedComponent { object_type, name, values, words } = wanted[place];
        let properties = values.iter().map(|sized| {
            let about = format!("{object_type} {}", sized.description);
            let (key, conversion) =
                (key_of(&sized.description), shown_for(&about, &sized.units, system));
            if !conversion.unit.is_empty() {
                units[object_type][&key] = conversion.unit.into();
            }
            (key, json!(tidy(conversion.apply(sized.value))))
        });
        let properties =
            properties.chain(words.iter().map(|(title, word)| (key_of(title), json!(word))));
        json!({ "type": object_type, "name": name, "properties": properties.collect::<Value>() })
    });
    let rest = window.rest(&[("components", wanted.len(), components.len())]);
    let reply = json!({
        "count": components.len(),
        "components": components,
        "units": units,
        "basis": if all.is_empty() { NOTHING_SIZED } else {
            "Where a value is both user_specified and design_size, the run used the user's."
        },
        "source": "ComponentSizingSummary",
    });
    Ok(merged(reply, rest))
}
