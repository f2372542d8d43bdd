//! Reads the equipment that stands in zones.

use bem_arguments::{Group, given, number};
use bem_document::{Document, Object};
use bem_hvac::find::among;
use bem_hvac::layout::{Component, Layout, Role, outdoor_unit_of};
use bem_hvac::properties::owners::{self, ZONE};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::flow_paths::{Describer, Detail, identity, put, type_of, values};
use super::query::with_templates;
use crate::building::shared::{name_of, sorted_page};
use crate::replies::merged;
use crate::{Query, Result};

/// Each unit or terminal with its zone.
fn units<'a>(layout: &'a Layout) -> impl Iterator<Item = (&'a Component<'a>, Object<'a>)> {
    layout.zones.iter().flat_map(|it| it.equipment.iter().map(|unit| (unit, it.zone)))
}

fn brief(&(unit, zone): &(&Component, Object)) -> Value {
    json!({
        "handle": unit.object.handle(),
        "type": type_of(unit.object),
        "name": name_of(unit.object),
        "thermal_zone": name_of(zone),
    })
}

fn details(layout: &Layout, unit: &Component, zone: Object) -> Value {
    let described = Describer::new(layout, zone, Detail::ALL).component(unit);
    let mut item = merged(brief(&(unit, zone)), described);
    for role in [Role::HeatingCoil, Role::CoolingCoil, Role::Fan] {
        put(&mut item, role.name(), unit.part(role).map(|it| identity(it.object)));
    }
    let with_values = |it| merged(identity(it), json!({ "properties": values(it) }));
    put(&mut item, "outdoor_unit", outdoor_unit_of(unit.object).map(with_values));
    let is_it = |terminal: &Component| terminal.object.id == unit.object.id;
    let mut air_loops = layout.air_loops.iter();
    let air_loop = air_loops.find(|it| it.demand.iter().flat_map(|to| &to.terminal).any(is_it));
    put(&mut item, "air_loop", air_loop.map(|it| name_of(it.object)));
    item
}

/// List the zones' own equipment, such as fan coils and baseboards, by name.
///
/// In short: List the zones' own equipment, such as fan coils.
///
/// Topics: baseboards, PTACs, unit heaters, terminal units, in-room.
#[derive(Deserialize, JsonSchema)]
pub struct ListZoneHvacEquipment {
    thermal_zone_name: Option<String>,
    /// Only of this type. An air terminal's type lists those.
    ///
    /// In short: Or a terminal's type.
    equipment_type: Option<String>,
    /// 0 for all.
    #[serde(default = "number::<10>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_query!(ListZoneHvacEquipment);

impl Query for ListZoneHvacEquipment {
    const NAME: &str = "list_zone_hvac_equipment";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let zone = given(self.thermal_zone_name).map(|it| owners::named(model, ZONE, &it));
        let zone = zone.transpose()?;
        let type_name = given(self.equipment_type).map(|it| model.find_type(&it)).transpose()?;
        let layout = Layout::new(model);
        let is_asked = |own: Object| zone.is_none_or(|it| it.id == own.id);
        let wanted = units(&layout).filter(|(unit, own)| {
            is_asked(*own)
                && type_name.as_ref().map_or(unit.role != Role::Terminal, |it| unit.object.is(it))
        });
        let part = (self.offset, self.max_results);
        let mut reply =
            sorted_page("zone_hvac_equipment", wanted.collect(), |it| it.0.object, part, brief);
        let ideal = layout.zones.iter().filter(|it| it.has_ideal_air && is_asked(it.zone)).count();
        put(&mut reply, "zones_with_ideal_air_loads", Some(ideal).filter(|it| *it > 0));
        Ok(with_templates(&layout, reply))
    }
}

/// Give a zone unit's or air terminal's fan and coils in flow order, with their properties.
///
/// In short: Give a zone unit's or terminal's fan and coils.
///
/// Topics: inside a PTAC, fan coil, VAV box.
#[derive(Deserialize, JsonSchema)]
pub struct GetZoneHvacDetails {
    equipment_name: String,
}

crate::register_query!(GetZoneHvacDetails);

impl Query for GetZoneHvacDetails {
    const NAME: &str = "get_zone_hvac_details";
    const GROUP: Group = Group::Hvac;

    fn read(self, model: &Document) -> Result<Value> {
        let layout = Layout::new(model);
        let all = units(&layout).map(|(unit, _)| unit.object);
        let id = among("Zone HVAC equipment", &self.equipment_name, all)?.id;
        let found = units(&layout).find(|(unit, _)| unit.object.id == id);
        Ok(json!({ "equipment": found.map(|(unit, zone)| details(&layout, unit, zone)) }))
    }
}
