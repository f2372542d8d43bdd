//! Upgrades of the equipment that a model has.
//!
//! ```text
//! outdoor_air   economizers, demand-controlled ventilation, energy recovery
//! rooftops      heat pumps in place of furnaces
//! boilers       condensing and electric ones
//! efficiency    chillers and fans
//! ```

pub mod boilers;
pub mod efficiency;
pub mod outdoor_air;
pub mod rooftops;

use bem_document::{Document, Object, ObjectId, Rejected};
use bem_hvac::layout::{Component, Layout, Role};
use bem_hvac::properties;
use foldhash::HashMap;
use serde_json::Value;

use crate::Work;

/// A condenser loop serves a chiller's loop, which can serve a secondary one, which serves coils.
const PLANTS_IN_A_ROW: usize = 4;

/// The components with a role that serve only the scope, those inside units too.
fn in_scope(Work { model, scope, outcome, .. }: &mut Work, role: Role) -> Vec<ObjectId> {
    let layout = Layout::new(model);
    let served = if scope.is_whole() { HashMap::default() } else { served_zones(&layout) };
    let all = layout.components().into_iter().filter(|it| it.role == role).map(|it| it.object);
    let zones = |it: &Object| served.get(&it.id).into_iter().flatten().copied();
    let found = all.filter(|it| scope.takes(*it, zones(it), outcome)).map(|it| it.id).collect();
    if let Some(template) = layout.templates.first() {
        outcome.skip(*template, "the equipment of a template exists only once a run expands it");
    }
    found
}

/// The zones that each component serves, by air or through plants.
fn served_zones(layout: &Layout) -> HashMap<ObjectId, Vec<ObjectId>> {
    let mut served = HashMap::<_, Vec<_>>::default();
    let give = |served: &mut HashMap<_, Vec<_>>, to: Vec<&Component>, zones: &[ObjectId]| {
        for part in to.into_iter().flat_map(Component::with_parts) {
            served.entry(part.object.id).or_default().extend(zones);
        }
    };
    for zone in &layout.zones {
        give(&mut served, zone.equipment.iter().collect(), &[zone.zone.id]);
    }
    for air in &layout.air_loops {
        let zones: Vec<_> = air.zones().iter().map(|zone| zone.id).collect();
        give(&mut served, air.supply.components(), &zones);
    }
    for plant in layout.plant_loops.iter().cycle().take(PLANTS_IN_A_ROW * layout.plant_loops.len())
    {
        let loads = plant.demand.components().into_iter();
        let mut zones: Vec<_> =
            loads.filter_map(|it| served.get(&it.object.id)).flatten().copied().collect();
        zones.sort();
        zones.dedup();
        give(&mut served, plant.supply.components(), &zones);
    }
    served
}

/// The first of these properties that an object has, whatever the format calls its field.
fn property(object: Object, keys: &[&str]) -> Option<(&'static str, f64)> {
    let found = properties::read(object).into_iter().find(|it| keys.contains(&it.key))?;
    Some((found.key, found.value.as_f64()?))
}

/// `values` is a JSON object of properties.
fn set_properties(model: &mut Document, id: ObjectId, values: Value) -> Result<(), Rejected> {
    let Value::Object(values) = values else { return Ok(()) };
    properties::set(model, id, &values).map(drop)
}
