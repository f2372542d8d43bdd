//! Refrigerated cases and walk-ins, each with a compressor rack whose condenser is outdoors.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bem_building::contents::{Profile, ScheduleKind, add_schedule};
use bem_document::{ObjectId, Rejected, rounded};
use bem_hvac::fields;
use bem_hvac::topology::{Builder, Unit};
use serde::Deserialize;

use super::is_there;
use crate::programme::Prototype;
use crate::programme::prototype::parsed;
use crate::programme::rooms::{Room, by_space_type, floor_area};
use crate::programme::week::{Purpose, title};
use crate::{Assumptions, Context};

/// An entry of `data/refrigeration.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    celsius: f64,
    capacity_w: f64,
    latent_ratio: f64,
    runtime: f64,
    #[serde(default)]
    is_upright: bool,
    fan_w: f64,
    lights_w: f64,
    anti_sweat: Option<String>,
    anti_sweat_w: Option<f64>,
    defrost: Option<String>,
    defrost_w: Option<f64>,
    restocking_w: f64,
    room_share: f64,
    cop: f64,
    /// Its efficiency and its fan do not follow the weather.
    #[serde(default)]
    is_self_contained: bool,
    condenser_fan_w: f64,
    before_2013: Option<Unregulated>,
}

#[derive(Deserialize)]
struct Unregulated {
    fan_w: f64,
    cop: f64,
}

static CASES: LazyLock<BTreeMap<String, Case>> =
    LazyLock::new(|| parsed(include_str!("../../data/refrigeration.toml")));

/// Coefficients and limits, over a case's temperature and over the outdoor one.
const LATENT_UPRIGHT: [f64; 6] =
    [0.026_526_281, 0.001_078_032, -6.025_58e-5, 1.237_32e-6, -35.0, 20.0];
const LATENT_FLAT: [f64; 6] = [0.020_376, 0.000_243_78, 1.14e-5, 1.811e-7, -35.0, 20.0];
const RACK_COP: [f64; 5] = [1.7603, -0.0377, 0.0004, 10.0, 35.0];
const RACK_FAN: [f64; 5] = [0.0, 0.0286, 0.0, 0.0, 35.0];
const CONSTANT: [f64; 5] = [1.0, 0.0, 0.0, 0.0, 50.0];

pub(super) fn add(
    b: &mut Builder,
    context: &Context,
    rooms: &[Room],
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let mut groups = by_space_type(rooms);
    groups.retain(|group| !group.usage.share.cases_m.is_empty());
    let types = ["OS:Refrigeration:Case", "OS:Refrigeration:WalkIn"];
    if groups.is_empty() || is_there(b.model, &types, "Refrigeration", assumed) {
        return Ok(());
    }
    let (mut all_m, mut all_w) = (0.0, 0.0);
    for group in &groups {
        let (share, prototype) = (group.usage.share, Prototype::of(group.usage.building_type));
        let scale = group.area_m2 / (share.share * prototype.area_m2);
        // The engine multiplies a case's cooling of its zone, but not its electricity.
        let mut hosts = group.rooms.clone();
        if hosts.iter().any(|room| room.multiplier == 1.0) {
            hosts.retain(|room| room.multiplier == 1.0);
        }
        let hosts_m2 = floor_area(&hosts);
        for room in hosts {
            for (kind, length) in &share.cases_m {
                let length = length * scale * room.area_m2 / hosts_m2;
                add_case(b, context, room, kind, length)?;
                all_m += length;
                all_w += length * CASES[*kind].capacity_w;
            }
        }
    }
    let value = format!("{all_m:.0} m of cases and walk-ins, {:.1} kW of cooling", all_w / 1000.0);
    assumed.note("Refrigeration", value, Prototype::of(groups[0].usage.building_type).source);
    Ok(())
}

fn add_case(
    b: &mut Builder,
    context: &Context,
    room: &Room,
    kind: &str,
    length: f64,
) -> Result<(), Rejected> {
    let (case, name) = (&CASES[kind], format!("{} {}", b.name(room.space), title(kind)));
    let older = case.before_2013.as_ref().filter(|_| context.code.template.year() < 2013);
    let (fan_w, cop) = older.map_or((case.fan_w, case.cop), |it| (it.fan_w, it.cop));
    let latent = match case.is_upright {
        true => b.curve("Cubic", "Upright Case Latent Load", &LATENT_UPRIGHT)?,
        false => b.curve("Cubic", "Flat Case Latent Load", &LATENT_FLAT)?,
    };
    let mut twice_a_day =
        |name, minutes| case.defrost.as_ref().map(|_| pause(b, name, minutes)).transpose();
    let (defrost, drip_down) =
        (twice_a_day("Case Defrost", 15.0)?, twice_a_day("Case Drip-Down", 30.0)?);
    let own = fields! {
        zone_name: room.zone,
        rated_total_cooling_capacity_per_unit_length: case.capacity_w,
        rated_latent_heat_ratio: case.latent_ratio,
        rated_runtime_fraction: case.runtime,
        case_length: rounded(length, 3).max(0.001),
        case_operating_temperature: case.celsius,
        latent_case_credit_curve_name: latent,
        standard_case_fan_power_per_unit_length: fan_w,
        operating_case_fan_power_per_unit_length: fan_w,
        standard_case_lighting_power_per_unit_length: case.lights_w,
        case_lighting_schedule_name: room.usage.schedule(b.model, "lights", Purpose::Gain)?,
        case_anti_sweat_heater_power_per_unit_length: case.anti_sweat_w,
        anti_sweat_heater_control_type: case.anti_sweat.as_ref(),
        humidity_at_zero_anti_sweat_heater_energy: 35.0,
        fraction_of_anti_sweat_heater_energy_to_case: 0.2,
        case_defrost_power_per_unit_length: case.defrost_w,
        case_defrost_type: case.defrost.as_deref().unwrap_or("None"),
        case_defrost_schedule_name: defrost,
        case_defrost_drip_down_schedule_name: drip_down,
        refrigerated_case_restocking_schedule_name:
            b.constant(&format!("Restocking {} W/m", case.restocking_w), Unit::Any, case.restocking_w)?,
        case_credit_fraction_schedule_name:
            b.constant(&format!("Case Credit {}", case.room_share), Unit::Fraction, case.room_share)?,
    };
    let id = b.make("Refrigeration:Case", &name, own)?;
    let list = b.make("ModelObjectList", &format!("{name} List"), &[])?;
    b.push(list, [id.into()])?;
    let (efficiency, fan) = match case.is_self_contained {
        true => (b.curve("Quadratic", "Constant Rack COP", &CONSTANT)?, None),
        false => (
            b.curve("Quadratic", "Rack COP", &RACK_COP)?,
            Some(b.curve("Quadratic", "Rack Fan", &RACK_FAN)?),
        ),
    };
    // The SDK asks for the values of water-cooled and evaporative condensers too.
    let rack = fields! {
        heat_rejection_location: "Outdoors",
        design_compressor_rack_cop: cop,
        compressor_rack_cop_function_of_temperature_curve_name: efficiency,
        design_condenser_fan_power: (case.condenser_fan_w * length).round(),
        condenser_fan_power_function_of_temperature_curve_name: fan,
        condenser_type: "AirCooled",
        water_cooled_loop_flow_type: "VariableFlow",
        water_cooled_condenser_maximum_water_outlet_temperature: 55.0,
        water_cooled_condenser_minimum_water_inlet_temperature: 10.0,
        evaporative_condenser_effectiveness: 0.9,
        basin_heater_capacity: 200.0,
        basin_heater_setpoint_temperature: 2.0,
        design_evaporative_condenser_water_pump_power: 1000.0,
        end_use_subcategory: if case.celsius < 0.0 { "Low Temperature" } else { "Medium Temperature" },
        refrigerated_caseandwalkinlist_name: list,
    };
    b.make("Refrigeration:CompressorRack", &format!("{name} Rack"), rack).map(drop)
}

/// On from 11:00 and from 23:00, for a whole number of the engine's usual steps.
fn pause(b: &mut Builder, name: &str, minutes: f64) -> Result<ObjectId, Rejected> {
    if let Some(made) = b.model.named(name).find(|it| it.is("OS:Schedule:Ruleset")) {
        return Ok(made.id);
    }
    let hours = minutes / 60.0;
    let steps = [(11.0, 0.0), (11.0 + hours, 1.0), (23.0, 0.0), (23.0 + hours, 1.0), (24.0, 0.0)];
    add_schedule(b.model, name, ScheduleKind::Fractional, &Profile::steps(&steps)?)
}
