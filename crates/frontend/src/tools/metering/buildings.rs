//! Registering, listing and deleting.

use bem_metering::{Battery, Building, Doomed, FlexibleLoad, Meter, Store, clock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::store;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{fitting, merged};

const PAGE_BYTES: usize = 6000;
const IMPORTS_SHOWN: usize = 10;

/// Set up a metered building, or change one: time zone, meters, flexible loads, battery, demand limit.
///
/// What is left out stays as it is, and readings are never lost. Meters are merged by circuit.
///
/// Topics: real building, existing site, submeter, circuits, critical loads, storage, add a meter,
/// set up our site, time zone, battery, meters.
#[derive(Deserialize, JsonSchema)]
pub struct RegisterBuilding {
    building_id: String,
    name: Option<String>,
    /// Such as America/Chicago.
    timezone: Option<String>,
    #[schemars(with = "Option<Vec<Meter>>")]
    meters: Option<Vec<Value>>,
    /// Replaces the list.
    #[schemars(with = "Option<Vec<FlexibleLoad>>")]
    flexible_loads: Option<Vec<Value>>,
    /// A capacity of 0 removes it.
    #[schemars(with = "Option<Battery>")]
    battery: Option<Map<String, Value>>,
    /// 0 is no limit.
    max_demand_kw: Option<f64>,
    /// Share of demand that must run in an outage.
    ///
    /// It is used where no meter is critical.
    critical_fraction: Option<f64>,
}

crate::register_tool!(RegisterBuilding);

impl Tool for RegisterBuilding {
    const NAME: &str = "register_building";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let changes = json!({
                "name": given(self.name), "timezone": given(self.timezone), "meters": self.meters,
                "flexible_loads": self.flexible_loads, "battery": self.battery.filter(|it| !it.is_empty()),
                "max_demand_kw": self.max_demand_kw, "critical_fraction": self.critical_fraction,
            });
            let _room = call.user.uploads.reserve(changes.to_string().len() as u64, 0)?;
            let store = store(call)?;
            let (old, new) = store.register(&self.building_id, serde_json::from_value(changes)?)?;
            let has_moved = old.as_ref().is_some_and(|old| old.timezone != new.timezone);
            let note = has_moved.then_some("Stored readings keep their instants. If they were imported in the wrong time zone, delete those imports and import them again.");
            Ok(json!({ "created": old.is_none(), "building": in_full(&store, &new, 0)?, "notes": note.as_slice() }))
        })
        .await
    }
}

/// List metered buildings and their meters. With building_id: its readings, imports, loads and battery.
///
/// Topics: sites, portfolio, which meters, measured data on file, demo building, which buildings
/// have meter data.
#[derive(Deserialize, JsonSchema)]
pub struct ListBuildings {
    building_id: Option<String>,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(ListBuildings);

impl Tool for ListBuildings {
    const NAME: &str = "list_buildings";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let store = store(call)?.frozen()?;
            if let Some(id) = given(self.building_id) {
                return Ok(
                    json!({ "buildings": [in_full(&store, &store.building(&id)?, self.offset)?] }),
                );
            }
            let all = store.buildings()?;
            let brief =
                |it: &Building| outline(it, it.meters.iter().map(|meter| named(it, meter)), 0);
            let rest: Vec<_> = all.iter().skip(self.offset).take(100).map(brief).collect();
            let page = fitting(&rest, PAGE_BYTES);
            let next =
                Some(self.offset.saturating_add(page.len())).filter(|next| *next < all.len());
            Ok(json!({ "buildings": page, "total_available": all.len(), "next_offset": next }))
        })
        .await
    }
}

fn named(building: &Building, meter: &Meter) -> Value {
    let name = if meter.name.is_empty() { &meter.circuit } else { &meter.name };
    merged(
        json!({ "id": building.meter_id(meter), "building_id": building.id, "name": name }),
        json!(meter),
    )
}

/// `meters` are those from `offset` on.
fn outline(building: &Building, meters: impl Iterator<Item = Value>, offset: usize) -> Value {
    let meters: Vec<_> = meters.collect();
    let page = fitting(&meters, PAGE_BYTES / 2);
    let next = Some(offset.saturating_add(page.len())).filter(|next| *next < building.meters.len());
    json!({
        "id": building.id, "name": building.name, "synthetic": building.is_synthetic(),
        "timezone": building.timezone, "max_demand_kw": building.max_demand_kw,
        "meter_count": building.meters.len(), "meters": page, "next_meter_offset": next,
    })
}

fn in_full(store: &Store, building: &Building, offset: usize) -> Result<Value> {
    let zone = building.zone()?;
    let span = |held: bem_metering::Held| {
        let [start, end] = [held.period.start, held.period.end].map(|at| clock::local(&zone, at));
        json!({ "readings": held.count, "start": start, "end": end })
    };
    let meter = |meter| {
        let held = store.held(building, meter)?.map_or(json!({ "readings": 0 }), span);
        Ok(merged(named(building, meter), held))
    };
    let meters =
        building.meters.iter().skip(offset).take(30).map(meter).collect::<Result<Vec<_>>>()?;
    let imports = store.imports(building)?;
    let import = |it: &bem_metering::Import| {
        merged(
            json!({ "import_id": it.id, "file": it.file, "imported_at": clock::utc(it.imported_at) }),
            span(it.held),
        )
    };
    let more = json!({
        "critical_fraction": building.critical_fraction, "battery": building.battery,
        "flexible_load_count": building.flexible_loads.len(),
        "flexible_loads": fitting(building.flexible_loads.get(offset..).unwrap_or_default(), PAGE_BYTES / 2),
        "import_count": imports.len(),
        "imports": imports.iter().skip(offset).take(IMPORTS_SHOWN).map(import).collect::<Value>(),
    });
    Ok(merged(outline(building, meters.into_iter(), offset), more))
}

/// Delete a wrong import, or a meter or a building with all its readings. Give one of the three.
///
/// A deleted demo-building is made afresh.
///
/// Topics: undo an import, remove meter data, wrong file, forget a site.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteReadings {
    import_id: Option<i64>,
    /// As building:circuit.
    meter_id: Option<String>,
    building_id: Option<String>,
}

crate::register_tool!(DeleteReadings);

impl Tool for DeleteReadings {
    const NAME: &str = "delete_readings";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let (meter, building) = (given(self.meter_id), given(self.building_id));
            let (doomed, what) = match (self.import_id.filter(|id| *id != 0), &meter, &building) {
                (Some(id), None, None) => (Doomed::Import(id), format!("import {id}")),
                (None, Some(meter), building) => match (meter.split_once(':'), building) {
                    (_, Some(id)) => (Doomed::Meter(id, meter), format!("meter {meter}")),
                    (Some((id, _)), None) => (Doomed::Meter(id, meter), format!("meter {meter}")),
                    (None, None) => refuse!(
                        "Give the meter_id as building:circuit, as list_buildings shows it."
                    ),
                },
                (None, None, Some(id)) => (Doomed::Building(id), format!("building {id}")),
                _ => refuse!("Give exactly one of import_id, meter_id and building_id."),
            };
            let readings = store(call)?.delete(doomed)?;
            Ok(json!({ "deleted": what, "readings_deleted": readings }))
        })
        .await
    }
}
