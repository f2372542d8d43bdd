//! The object that holds the properties that a caller means, in any format.

use bem_building::patterns::Patterns;
use bem_document::{Document, Object, ObjectId, Rejected, reject};
use foldhash::HashSet;

use super::category;
use super::controls::SETPOINT_MANAGER;
use crate::find::among;
use crate::layout::{Component, Layout, referrers, sizing_of, targets};

/// The object of one of these types that has this name or handle. `what` is a noun.
pub fn named<'a>(
    model: &'a Document,
    (what, types): (&str, &'static str),
    name: &str,
) -> Result<Object<'a>, Rejected> {
    let types = Patterns(types);
    let namesakes: Vec<_> = model.named(name.trim()).filter(|it| types.has(*it)).collect();
    match namesakes[..] {
        [only] => Ok(only),
        _ => among(what, name, types.objects(model)).map_err(|it| or_templates(model, it)),
    }
}

pub const AIR_LOOP: (&str, &str) = ("Air loop", "AirLoopHVAC");
pub const PLANT_LOOP: (&str, &str) = ("Plant loop", "PlantLoop CondenserLoop");
pub const ZONE: (&str, &str) = ("Thermal zone", "Zone ThermalZone");

pub const TEMPLATES: &str = "HVACTemplate objects become loops and equipment only when a run \
     expands them. list_objects, get_object_fields and update_object work on them as they are.";

fn or_templates(model: &Document, Rejected(refusal): Rejected) -> Rejected {
    match model.has_family("HVACTemplate:") {
        true => Rejected(format!("{refusal} {TEMPLATES}")),
        false => Rejected(refusal),
    }
}

pub fn component<'a>(model: &'a Document, name: &str) -> Result<Object<'a>, Rejected> {
    let has_properties = |it: &Object| category(*it).is_some();
    let namesakes: Vec<_> = model.named(name.trim()).collect();
    if namesakes.iter().any(has_properties) {
        return among("Component", name, namesakes.into_iter().filter(has_properties));
    }
    let Some(&other) = namesakes.first() else {
        let is_equipment = |it: &Object| category(*it).is_some_and(|it| it != SETPOINT_MANAGER);
        let types =
            model.types().filter(|(name, _)| model.first(name).as_ref().is_some_and(is_equipment));
        let all = types.flat_map(|(name, _)| model.of_type(name));
        return among("Component", name, all).map_err(|it| or_templates(model, it));
    };
    let whole = Component::of(other);
    let parts = whole.with_parts().into_iter().map(|it| it.object).filter(has_properties);
    let parts: Vec<_> = parts.map(|it| it.to_string()).collect();
    let parts = match parts.is_empty() {
        true => String::new(),
        false => format!(" Its parts have: {}.", parts.join(", ")),
    };
    reject!(
        "{other} is of a type that is not supported here, as it has no properties.{parts} \
         get_object_fields and update_object work on any object."
    )
}

pub fn setpoint_manager<'a>(model: &'a Document, name: &str) -> Result<Object<'a>, Rejected> {
    named(model, ("Setpoint manager", "SetpointManager:*"), name)
}

/// The controller of an air loop's outdoor air.
pub fn economizer(air_loop: Object) -> Result<ObjectId, Rejected> {
    let layout = Layout::new(air_loop.document);
    let found = layout.air_loops.iter().find(|it| it.object.id == air_loop.id);
    match found.and_then(|it| it.outdoor_air()?.1.controller) {
        Some(controller) => Ok(controller.id),
        None => reject!(
            "{air_loop} has no outdoor air system, and so no economizer. \
             add_air_loop_supply_component adds one to an OSM."
        ),
    }
}

/// That of an air loop, a plant loop or a zone. An IDF's zones can share one, through a list.
pub fn sizing(owner: Object<'_>) -> Result<Object<'_>, Rejected> {
    match sizing_of(owner).or_else(|| referrers(owner, "ZoneList").find_map(sizing_of)) {
        Some(sizing) => Ok(sizing),
        None => reject!(
            "The Sizing object of {owner} was not found, so the engine does not size it. add_object \
             adds one."
        ),
    }
}

/// Refuses to change the sizing of zones that share it with others than these.
pub(super) fn check_unshared(sizing: Object, zones: &HashSet<ObjectId>) -> Result<(), Rejected> {
    for list in targets(sizing, "ZoneList") {
        if let Some(other) = targets(list, "Zone").find(|zone| !zones.contains(&zone.id)) {
            reject!(
                "One Sizing:Zone serves all of {list}, so {other} would change too. Give all the \
                 zones of that list."
            );
        }
    }
    Ok(())
}
