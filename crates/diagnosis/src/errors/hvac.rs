//! Mends for sizing, setpoints and equipment.

use bem_building::patterns::{Patterns, says};
use bem_document::{Object, number};
use bem_hvac::layout::{Layout, Role, sizing_of};
use serde_json::json;

use super::Case;
use super::names::has_words;
use crate::ToolCall;
use crate::advice::Mend;
use crate::models::{name_of, users_of};

const COOLING_AIR_C: f64 = 12.8;
const HEATING_AIR_C: f64 = 40.0;
const USUAL_AIR: &str = "The calls take supply air of 12.8 C and 40 C.";

pub(super) fn switch_sizing_on<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let has = |types| Patterns(types).objects(case.own).next().is_some();
    let switches = json!({ "do_zone_sizing": true, "do_system_sizing": has("AirLoopHVAC"), "do_plant_sizing": has("PlantLoop") });
    Some(Mend::whole("", vec![ToolCall::new("set_simulation_control", switches)]))
}

/// An OSM's zones and loops always have their sizing objects.
fn lacking_sizing<'a>(
    case: &Case<'a, '_>,
    owners: impl Iterator<Item = Object<'a>>,
) -> Vec<Object<'a>> {
    owners.filter(|it| !case.is_osm() && sizing_of(*it).is_none()).take(20).collect()
}

pub(super) fn size_zones<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let connections = case.own.of_type("ZoneHVAC:EquipmentConnections");
    let zones = lacking_sizing(case, connections.filter_map(|it| it.target("zone_name")));
    let sizing = |zone: &Object| {
        let fields = json!({
            "zone_or_zonelist_name": name_of(*zone),
            "zone_cooling_design_supply_air_temperature": COOLING_AIR_C,
            "zone_heating_design_supply_air_temperature": HEATING_AIR_C,
            "zone_cooling_design_supply_air_humidity_ratio": 0.008,
            "zone_heating_design_supply_air_humidity_ratio": 0.008,
        });
        ToolCall::add("Sizing:Zone", "", fields)
    };
    let calls = zones.iter().map(sizing).chain(switch_sizing_on(case)?.calls);
    (!zones.is_empty()).then(|| Mend::whole(USUAL_AIR, calls.collect()).about(zones.clone()))
}

pub(super) fn size_systems<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let loops = lacking_sizing(case, case.own.of_type("AirLoopHVAC"));
    let sizing = |air: &Object| {
        let fields = json!({
            "airloop_name": name_of(*air),
            "central_heating_maximum_system_air_flow_ratio": 1,
            "preheat_design_temperature": 7,
            "preheat_design_humidity_ratio": 0.008,
            "precool_design_temperature": COOLING_AIR_C,
            "precool_design_humidity_ratio": 0.008,
            "central_cooling_design_supply_air_temperature": COOLING_AIR_C,
            "central_heating_design_supply_air_temperature": HEATING_AIR_C,
        });
        ToolCall::add("Sizing:System", "", fields)
    };
    let detail = format!("{USUAL_AIR} A system with reheat heats its air less.");
    Some(Mend::whole(detail, loops.iter().map(sizing).collect()).about(loops))
}

pub(super) fn size_plants<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let layout = Layout::new(case.own);
    let mut mend = Mend::whole(
        "The calls size each loop at its setpoint, with a usual temperature difference.",
        vec![],
    );
    mend.is_complete = true;
    for plant in layout.plant_loops.iter().filter(|it| it.sizing().is_none()) {
        mend.objects.push(plant.object);
        let Some([low, high]) = plant.setpoints().first().and_then(|it| it.range) else {
            mend.is_complete = false;
            continue;
        };
        let (loop_type, exit, difference) =
            match plant.supply.components().iter().any(|it| it.role == Role::HeatRejection) {
                true => ("Condenser", 29.4, 5.6),
                false if low < 20.0 => ("Cooling", low, 6.7),
                false => ("Heating", high, 11.0),
            };
        let fields = json!({
            "plant_or_condenser_loop_name": name_of(plant.object),
            "loop_type": loop_type,
            "design_loop_exit_temperature": exit,
            "loop_design_temperature_difference": difference,
        });
        mend.calls.push(ToolCall::add("Sizing:Plant", "", fields));
    }
    Some(mend).filter(|it| !it.objects.is_empty())
}

pub(super) fn usual_supply_air<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let sizing = sizing_of(case.first("Zone ThermalZone ZoneList")?)?;
    let usual = [("cooling", COOLING_AIR_C, 5.0..=20.0), ("heating", HEATING_AIR_C, 27.0..=60.0)];
    let odd = usual.into_iter().filter_map(|(mode, value, band)| {
        let field = format!("zone_{mode}_design_supply_air_temperature");
        let is_odd = !band.contains(&sizing.number(&field)?)
            && says(sizing, &format!("{field}_input_method"), "SupplyAirTemperature");
        is_odd.then_some((sizing.position(&field)?, json!(value)))
    });
    Some(Mend::whole(USUAL_AIR, vec![ToolCall::set(sizing, odd)?]))
}

pub(super) fn autosize<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let call = ToolCall::autosize(case.first("Coil:*")?)?;
    let is_sized = Patterns("Sizing:Zone").objects(case.own).next().is_some();
    is_sized.then(|| {
        Mend::whole("It states sizes, which the call hands back to the engine.", vec![call])
    })
}

pub(super) fn percentage<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let object = *case.objects.first()?;
    let positions =
        (0..object.value_count()).filter(|at| Patterns("*efficiency").has_field(object, *at));
    let shares = positions.filter_map(|at| {
        Some((
            at,
            json!(number(&object.value(at)).filter(|it| (10.0..=100.0).contains(it))? / 100.0),
        ))
    });
    Some(Mend::whole("It looks like a percentage.", vec![ToolCall::set(object, shares)?]))
}

/// A plant loop is held at its design temperature. What an air loop needs is a person's choice.
pub(super) fn setpoint<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let layout = Layout::new(case.own);
    let is_named = |node: &&bem_hvac::layout::Node| {
        case.message.contains(&format!("'{}'", node.name.to_ascii_uppercase()))
    };
    let on_plant = layout
        .plant_loops
        .iter()
        .find_map(|it| Some((it, it.supply.nodes().into_iter().find(is_named)?)));
    let Some((plant, node)) = on_plant else {
        let (air, node) = layout
            .air_loops
            .iter()
            .find_map(|it| Some((it, it.supply.nodes().into_iter().find(is_named)?)))?;
        let call = ToolCall::new("search_schema", json!({ "query": "SetpointManager" }));
        return Some(Mend::start(format!("It is {}.", node.name), vec![call]).about([air.object]));
    };
    let degrees = plant.sizing()?.number("design_loop_exit_temperature")?;
    let (prefix, value) = if case.is_osm() { ("OS:", "value") } else { ("", "hourly_value") };
    let (schedule, manager) =
        (format!("{:.80} Temperature", node.name), format!("{:.80} Setpoint Manager", node.name));
    let fields = json!({ "control_variable": "Temperature", "schedule_name": schedule, "setpoint_node_or_nodelist_name": node.name });
    let calls = vec![
        ToolCall::add(&format!("{prefix}Schedule:Constant"), &schedule, json!({ value: degrees })),
        ToolCall::add(&format!("{prefix}SetpointManager:Scheduled"), &manager, fields),
    ];
    Some(
        Mend::whole(
            format!("The calls hold {} at the loop's design temperature, {degrees} C.", node.name),
            calls,
        )
        .about([plant.object]),
    )
}

pub(super) fn show_plant<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let mut plants = Patterns("PlantLoop CondenserLoop").objects(case.own);
    let plant = plants.find(|it| has_words(case.message, &name_of(*it)))?;
    let call =
        ToolCall::new("get_plant_loop_details", json!({ "plant_loop_name": name_of(plant) }));
    Some(Mend::start("", vec![call]).about([plant]))
}

pub(super) fn unpaired_equipment<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let connections = |it: Object| {
        users_of(it)
            .filter(|by| Patterns("ZoneHVAC:EquipmentConnections HVACTemplate:Zone:*").has(*by))
            .count()
    };
    let lists = case.own.of_type("ZoneHVAC:EquipmentList").filter(|it| connections(*it) != 1);
    Some(
        Mend::default().about(
            lists.chain(case.own.of_type("Zone").filter(|it| connections(*it) > 1)).take(10),
        ),
    )
}

pub(super) fn renumber<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let list = case.first("ZoneHVAC:EquipmentList")?;
    let ranks = ["*cooling_sequence", "*no_load_sequence"].into_iter().flat_map(|field| {
        let positions = (0..list.value_count()).filter(|at| Patterns(field).has_field(list, *at));
        let mut turns: Vec<_> = positions
            .filter_map(|at| Some((number(&list.value(at)).filter(|it| *it > 0.0)? as u32, at)))
            .collect();
        turns.sort_unstable();
        turns.into_iter().zip(1..).map(|((_, at), rank)| (at, json!(rank)))
    });
    Some(Mend::whole("The call keeps the order.", vec![ToolCall::set(list, ranks)?]))
}

/// ExpandObjects names a template's type, and not the object.
pub(super) fn templates<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let named =
        case.own.of_family("HVACTemplate:").filter(|it| has_words(case.message, &it.type_name()));
    let is_of_length =
        case.message.contains("number of fields") || case.message.contains("many fields");
    let detail = if is_of_length {
        "It wants each template with exactly its type's fields, the blank ones too."
    } else {
        ""
    };
    Some(Mend::start(detail, vec![]).about(named.take(10)))
}
