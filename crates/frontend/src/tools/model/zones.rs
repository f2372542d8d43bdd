//! A building's zones and areas.

use bem_building::Zone;
use bem_document::{Format, Object};
use bem_engines::SDK;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::LIST_BYTES;
use super::checks::more;
use super::replies::{with, zone_count};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::{Effect, Group, Tool, given, merged, page_size};
use crate::words::{fitting, rounded, shown};
use crate::workspace::{Loaded, Reading};

/// Give each zone's floor area, volume and height, its surfaces, constructions, schedules, HVAC and
/// thermostats. Sizes are of one zone, without its multiplier; the building's floor area has them.
///
/// In short: Give each zone's size, surfaces, constructions, HVAC and thermostats.
///
/// Topics: floor area, volume, ceiling height, IDF.
#[derive(Deserialize, JsonSchema)]
pub struct GetZoneProperties {
    zone_name: Option<String>,
    /// 0 for all.
    ///
    /// Without it, as many as fit in a short reply.
    max_results: Option<usize>,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(GetZoneProperties);

impl Tool for GetZoneProperties {
    const NAME: &str = "get_zone_properties";
    const GROUP: Group = Group::Checks;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_model(move |document| {
            let mut zones = bem_building::zones(document);
            if let Some(name) = given(self.zone_name) {
                let is_osm = document.format() == Format::Osm;
                let wanted =
                    document.find(Some(if is_osm { "OS:ThermalZone" } else { "Zone" }), &name)?;
                zones.retain(|zone| zone.object.id == wanted.id);
            }
            let rest = zones.get(self.offset..).unwrap_or_default();
            let (mut listed, mut bytes) = (Vec::new(), 0);
            for zone in rest.iter().take(page_size(self.max_results.unwrap_or(0))).map(properties) {
                bytes += zone.to_string().len();
                if self.max_results.is_none() && bytes > LIST_BYTES && !listed.is_empty() {
                    break;
                }
                listed.push(zone);
            }
            let more = more(self.offset, listed.len(), rest.len());
            let reply = json!({
                "zone_count": zones.len(),
                "building_floor_area_m2": rounded(bem_building::floor_area(document), 3),
                "zones": listed,
            });
            Ok(merged(reply, more))
        })
        .await
    }
}

fn properties(zone: &Zone) -> Value {
    let size = zone.size();
    let figure = |value: Option<f64>| value.map(|value| rounded(value, 3));
    json!({
        "name": zone.object.name().unwrap_or_default(),
        "floor_area_m2": figure(size.floor_area_m2),
        "volume_m3": figure(size.volume_m3),
        "height_m": figure(size.height_m),
        "multiplier": zone.multiplier,
        "part_of_total_floor_area": zone.is_part_of_floor_area(),
        "spaces": names(zone.spaces.iter().copied()),
        "surface_counts": zone.surface_counts(),
        "constructions": names(zone.constructions()),
        "schedules": names(zone.schedules()),
        "hvac_connections": names(zone.equipment()),
        "thermostats": names(zone.thermostats()),
    })
}

/// Sorted. An object that has no name goes by its type.
fn names<'a>(objects: impl IntoIterator<Item = Object<'a>>) -> Vec<String> {
    let name = |object: Object| object.name().unwrap_or_else(|| object.type_name()).into_owned();
    let mut names: Vec<_> = objects.into_iter().map(name).collect();
    names.sort();
    names
}

/// Count an OSM's spaces, zones and space types and give its floor area, without making it the
/// current model.
///
/// In short: Count an OSM file's spaces and zones, without loading it.
///
/// Topics: peek, quick look, without opening.
#[derive(Deserialize, JsonSchema)]
pub struct InspectOsmSummary {
    /// Or a bare name.
    osm_path: String,
}

crate::register_tool!(InspectOsmSummary);

impl Tool for InspectOsmSummary {
    const NAME: &str = "inspect_osm_summary";
    const GROUP: Group = Group::Checks;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        if Format::of(self.osm_path.as_ref()).is_some_and(|format| format != Format::Osm) {
            refuse!("osm_path must be an .osm file. load_model opens an IDF or an epJSON.");
        }
        let loaded = Loaded::read(call, &self.osm_path, Reading::default()).await?;
        call.blocking(move |_| {
            let document = &loaded.document;
            let building = document.first("OS:Building").and_then(Object::name);
            let space_types = names(document.of_type("OS:SpaceType"));
            let listed = fitting(&space_types, LIST_BYTES * 3 / 4);
            let reply = json!({
                "osm_path": loaded.path().map(shown),
                // The SDK makes a building of this name where a model has none.
                "building_name": building.unwrap_or("Building 1".into()),
                "spaces": document.count("OS:Space"),
                "thermal_zones": zone_count(document),
                "space_types_count": space_types.len(),
                "space_types": listed,
                "floor_area_m2": rounded(bem_building::floor_area(document), 3),
                "openstudio_version": SDK.version,
            });
            Ok(with("notes", loaded.notes.clone(), reply))
        })
        .await
    }
}
