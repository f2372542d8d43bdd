//! More zones for an air loop. Each is served and sized like the first that it has.

use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Object, ObjectId, Rejected, reject, rounded};
use bem_standards::Code;
use foldhash::HashSet;

use super::{Edited, air, finish, plant, zone};
use crate::equipment::Served;
use crate::layout::{Component, Layout, Role, sizing_of};
use crate::takeover::{
    Keep, Server, TakenZone, about, design_outdoor_air, is_dedicated, take_over,
};
use crate::topology::{AirLoop, Builder, PlantLoop, Stream, turns};
use crate::{fields, thermostats};

/// The fields of a zone's sizing that come from its system, and not from its own size.
const OF_A_SYSTEM: Patterns = Patterns(
    "zone_cooling_design_supply_air_* zone_heating_design_supply_air_* zone_*_sizing_factor \
     cooling_minimum_air_flow_fraction",
);
const OF_A_DOAS: Patterns = Patterns("*dedicated_outdoor_air*");
/// Flows closer than this share of each other are the same but for rounding.
const ROUNDING: f64 = 0.01;

/// The loop as it is before the zones join it.
struct Host {
    zones: Vec<ObjectId>,
    /// A zone and its terminal.
    pattern: Option<[ObjectId; 2]>,
    is_dedicated: bool,
    /// That zone has units beside its terminal, which the loop counts on.
    has_units: bool,
    controller: Option<ObjectId>,
    /// What the new zones will have to put up with.
    warnings: Vec<String>,
}

impl Host {
    fn new(b: &Builder, air: &AirLoop, joining: &[ObjectId]) -> Result<Self, Rejected> {
        let (layout, joining): (_, HashSet<_>) = (Layout::new(b.model), joining.iter().collect());
        let mut loops = layout.air_loops.iter().zip(is_dedicated(&layout));
        let (own, is_dedicated) = loops.find(|it| it.0.object.id == air.id).expect("it is a loop");
        let owner = own.object;
        let served =
            own.demand.iter().filter_map(|it| Some((it.zone, it.terminal.as_ref()?.object)));
        if let Some((zone, _)) = served.clone().find(|(zone, _)| joining.contains(&zone.id)) {
            reject!("{zone} is on {owner} already. Leave it out.");
        }
        let pattern = served.clone().find(|(_, terminal)| !Patterns("*Mixer").has(*terminal));
        if pattern.is_none() && !own.demand.is_empty() {
            reject!(
                "{owner} has no terminal that another zone could get a copy of. add_baseline_system \
                 or add_doas_system gives all the zones a new system."
            );
        }
        let mut warnings = Vec::new();
        if owner.number("design_supply_air_flow_rate").is_some() {
            warnings.push(format!(
                "{owner} has a stated design flow, which has not grown. Check it, its fans and its coils."
            ));
        }
        let mut setpoints = own.supply.nodes().into_iter().flat_map(|it| &it.setpoints);
        if setpoints.any(|it| Patterns("*:SingleZone:Reheat").has(it.manager)) {
            warnings
                .push(format!("{owner} follows the thermostat of one zone, not of the new ones."));
        }
        Ok(Self {
            zones: served.map(|(zone, _)| zone.id).collect(),
            pattern: pattern.map(|(zone, terminal)| [zone.id, terminal.id]),
            is_dedicated,
            has_units: pattern.is_some_and(|(zone, _)| has_units(zone)),
            controller: own.outdoor_air().and_then(|(_, it)| Some(it.controller?.id)),
            warnings,
        })
    }
}

fn has_units(zone: Object) -> bool {
    let is_a_unit = |it: Object| Role::of(it) != Role::Terminal && Server::Unit(it).conditions();
    turns(zone).iter().any(|it| is_a_unit(it.equipment))
}

/// The loop takes the zones over. One that does not do all by itself leaves them their own units.
pub fn add(
    b: &mut Builder,
    code: Code,
    air: &AirLoop,
    zones: &[ObjectId],
) -> Result<Edited, Rejected> {
    zone::check_some(zones)?;
    let (host, name) = (Host::new(b, air, zones)?, b.name(air.id));
    let Some([pattern_zone, pattern]) = host.pattern else {
        return air::create(b, code, &name, zones);
    };
    let leaves_units = host.is_dedicated || host.has_units;
    let keep = if leaves_units { Keep::ZoneEquipment } else { Keep::DedicatedOutdoorAir };
    let mut taken = take_over(b, zones, keep)?;
    taken.warnings.extend(thermostats::add_missing(b, zones)?);

    let all = [&host.zones, zones].concat();
    let outdoor_air = |b: &Builder| design_outdoor_air(b.model, &all).iter().sum::<f64>();
    let (before, mut needed) = (outdoor_air(b), 0.0);
    for (it, served) in taken.zones.iter().zip(Served::zones(b.model, zones)) {
        let terminal = copy_terminal(b, pattern, &format!("{} {name} Terminal", b.name(it.zone)))?;
        b.zone_branch(air, it.zone, terminal)?;
        air::put_terminals_first(b, it.zone)?;
        let own = if it.is_ventilated { 0.0 } else { served.outdoor_air_m3s };
        let keys = if host.is_dedicated { OF_A_DOAS } else { OF_A_SYSTEM };
        size_alike(b, [pattern_zone, it.zone], keys, own / served.multiplier)?;
        needed += own;
    }
    let typed = [
        (host.controller, "minimum_outdoor_air_flow_rate"),
        (Some(air.sizing), "design_outdoor_air_flow_rate"),
    ];
    for (id, field) in typed.into_iter().filter_map(|(id, field)| Some((id?, field))) {
        let flow = b.object(id).number(field).filter(|flow| *flow > 0.0);
        b.set(id, &[(field, flow.map(|flow| rounded(flow + needed, 5)).into())])?;
    }
    check_outdoor_air(b, air, &taken.zones, outdoor_air(b) - before, needed)?;
    taken.warnings.extend(host.warnings);
    let is_short = |zone: &ObjectId| host.has_units && !has_units(b.object(*zone));
    let text = format!(
        "got only a terminal, and may lack heating or cooling: {} has units of its own too. \
         add_zone_equipment adds heat.",
        b.object(pattern_zone)
    );
    let short: Vec<_> = zones.iter().copied().filter(is_short).collect();
    taken.warnings.extend(about(b.model, &short, &text));
    finish(b, air.id, name, taken)
}

/// The loop must have `gained` the outdoor air that the zones `needed`, and no more.
fn check_outdoor_air(
    b: &Builder,
    air: &AirLoop,
    zones: &[TakenZone],
    gained: f64,
    needed: f64,
) -> Result<(), Rejected> {
    let (owner, slack) = (b.object(air.id), needed * ROUNDING + 1e-4);
    let first = |fits: fn(&&TakenZone) -> bool| zones.iter().find(fits).map(|it| b.object(it.zone));
    if let Some(zone) = first(|it| it.is_ventilated).filter(|_| gained > needed + slack) {
        reject!(
            "{zone} keeps outdoor air of its own, and {owner} would double it. remove_hvac_system \
             takes that away first."
        );
    }
    let deprived = first(|it| it.was_ventilated && !it.is_ventilated);
    if let Some(zone) = deprived.filter(|_| gained < needed - slack) {
        reject!(
            "{zone} would lose outdoor air, as {owner} would not bring it. Give the loop an autosized \
             outdoor air system first, or the zone a system of its own."
        );
    }
    Ok(())
}

/// With its coils on the same plants, and its sizes left to the engine.
fn copy_terminal(b: &mut Builder, pattern: ObjectId, name: &str) -> Result<ObjectId, Rejected> {
    let copy = bem_building::duplicate(b.model, pattern, "")?;
    let parts = |id| -> Vec<_> {
        Component::of(b.object(id)).with_parts().iter().map(|it| it.object.id).collect()
    };
    for (old, new) in parts(pattern).into_iter().zip(parts(copy)) {
        let object = b.object(new);
        let what = if new == copy { String::new() } else { bare_type(object).replace(':', " ") };
        let is_a_coil = matches!(Role::of(object), Role::HeatingCoil | Role::CoolingCoil);
        let water = plant::plant_at(b.object(old), Stream::Source).filter(|_| is_a_coil);
        let (water, sizes) = (water.map(PlantLoop::of).transpose()?, stated_sizes(object));
        b.give_name(new, &format!("{name} {what}"))?;
        sizes.iter().try_for_each(|key| b.set(new, &[(key, "Autosize".into())]))?;
        water.map(|plant| b.demand_branch(&plant, new)).transpose()?;
    }
    Ok(copy)
}

/// A share of a flow suits a zone of any size.
fn stated_sizes(object: Object) -> Vec<String> {
    let fields = object.object_type().into_iter().flat_map(|known| &known.fields);
    let sizes = fields.filter(|it| it.choice("Autosize").is_some() && !it.key.contains("fraction"));
    let is_stated = |key: &String| object.number(key).is_some_and(|it| it > 0.0);
    sizes.map(|it| it.key.clone()).filter(is_stated).collect()
}

/// `outdoor_m3s` becomes the zone's least flow, if its pattern has one.
fn size_alike(
    b: &mut Builder,
    zones: [ObjectId; 2],
    keys: Patterns,
    outdoor_m3s: f64,
) -> Result<(), Rejected> {
    let [Some(pattern), Some(own)] = zones.map(|zone| sizing_of(b.object(zone))) else {
        return Ok(());
    };
    let shared = (0..pattern.value_count()).filter(|at| keys.has_field(pattern, *at));
    let values: Vec<_> = shared.map(|at| (at, pattern.value(at).into_owned())).collect();
    let has_a_least = pattern.number("cooling_minimum_air_flow") > Some(0.0);
    let id = own.id;
    values.iter().try_for_each(|(at, value)| b.model.set_at(id, *at, value))?;
    b.set(id, fields! { cooling_minimum_air_flow: has_a_least.then(|| rounded(outdoor_m3s, 5)) })
}
