//! The control programs, curves and schedules that removed equipment leaves behind.

use std::collections::BTreeSet;

use bem_building::Removed;
use bem_building::ownership::names_its_parent;
use bem_building::patterns::Patterns;
use bem_document::{Document, Object, ObjectId, Rejected};
use foldhash::HashSet;

use super::Taken;
use super::removal::family;
use crate::topology::Builder;

const RESOURCES: Patterns = Patterns("Curve:* Table:* Schedule:* ModelObjectList");
const PROBES: Patterns = Patterns("*:Sensor *:Actuator *:InternalVariable");

/// Deletes components, with the programs, curves and schedules that were theirs alone.
pub fn discard(b: &mut Builder, ids: &[ObjectId]) -> Result<Taken, Rejected> {
    let gone = family(b.model, ids.to_vec());
    let used = resources_of(b.model, &gone);
    finish(b, ids.to_vec(), &gone, used)
}

/// `gone` has all parts of what is `going`, and `used` is what they used.
pub fn finish(
    b: &mut Builder,
    mut going: Vec<ObjectId>,
    gone: &HashSet<ObjectId>,
    used: BTreeSet<ObjectId>,
) -> Result<Taken, Rejected> {
    going.extend(programs_of(b.model, gone));
    // Callers know better what the model now lacks than the warnings of a plain delete.
    let mut removed = b.delete(&going)?.removed;
    removed.extend(sweep(b, used)?);
    removed.retain(|it| it.object_type != "OS:Node");
    Ok(Taken { removed, ..Taken::default() })
}

/// The curves and schedules that these objects use.
pub fn resources_of(model: &Document, users: &HashSet<ObjectId>) -> BTreeSet<ObjectId> {
    let users = users.iter().map(|id| model.object(*id)).filter(|it| !it.is("OS:Node"));
    let used = users.flat_map(Object::targets).map(|(_, it)| it);
    used.filter(|it| RESOURCES.has(*it)).map(|it| it.id).collect()
}

/// Deletes those of them that nothing uses now, and then what only they used.
pub fn sweep(b: &mut Builder, mut used: BTreeSet<ObjectId>) -> Result<Vec<Removed>, Rejected> {
    let mut removed = Vec::new();
    while !used.is_empty() {
        let model = &*b.model;
        let is_idle = |id: &ObjectId| {
            let mut users = model.referrers(*id).into_iter();
            users.all(|by| names_its_parent(model.object(by.from), by.position))
        };
        // The SDK finds these by name, and shares them among all that it makes.
        let is_stock = |it: Object| it.name().is_some_and(|name| name.starts_with("Always O"));
        let remains = |id: &ObjectId| model.get(*id).is_some_and(|it| !is_stock(it));
        let idle: Vec<_> = used.into_iter().filter(remains).filter(is_idle).collect();
        used = resources_of(model, &idle.iter().copied().collect());
        removed.extend(b.delete(&idle)?.removed);
    }
    Ok(removed)
}

/// The programs that read or drive what is gone, and drive nothing else. One that also drives what
/// stays is left for the delete to refuse over, as only its author can part it.
fn programs_of(model: &Document, gone: &HashSet<ObjectId>) -> Vec<ObjectId> {
    let is_lost = |probe: Object| probe.targets().iter().any(|(_, it)| gone.contains(&it.id));
    // A schedule that only the equipment follows is driven for its sake.
    let is_pointless = |actuator: Object| {
        actuator.targets().iter().any(|(_, driven)| {
            let users = model.referrers(driven.id).into_iter().map(|by| model.object(by.from));
            let mut users = users.filter(|it| !PROBES.has(*it));
            gone.contains(&driven.id)
                || RESOURCES.has(*driven) && users.all(|it| gone.contains(&it.id))
        })
    };
    let mut found = Vec::new();
    for program in model.of_type("OS:EnergyManagementSystem:Program") {
        let probes = program.targets().into_iter().map(|(_, it)| it).filter(|it| PROBES.has(*it));
        let probes: Vec<_> = probes.collect();
        let mut actuators = probes.iter().filter(|it| Patterns("*:Actuator").has(**it));
        if probes.iter().any(|probe| is_lost(*probe)) && actuators.all(|it| is_pointless(*it)) {
            found.push(program.id);
        }
    }
    let programs: HashSet<_> = found.iter().copied().collect();
    for manager in model.of_type("OS:EnergyManagementSystem:ProgramCallingManager") {
        let called = manager.targets();
        if !called.is_empty() && called.iter().all(|(_, it)| programs.contains(&it.id)) {
            found.push(manager.id);
        }
    }
    found
}
