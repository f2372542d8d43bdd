//! Copy on write: what objects outside the scope use too is left to them.

use std::hash::Hash;

use bem_building::contents::members;
use bem_building::ownership::{Bond, bond};
use bem_building::patterns::Patterns;
use bem_building::{add, duplicate, handle};
use bem_document::{Document, Format, Object, ObjectId, Reference, Rejected};
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::Work;

/// They watch an object, and go on doing so when it changes.
const ONLOOKERS: Patterns = Patterns("Output:* ComponentData EnergyManagementSystem:*");

/// What a link to the object holds: its handle in an OSM, and otherwise its name.
pub fn link(model: &Document, id: ObjectId) -> String {
    match model.format() {
        Format::Osm => handle(model, id),
        Format::Idf | Format::EpJson => model.object(id).name().unwrap_or_default().into(),
    }
}

/// An object's field, as one of the users of what it points at.
pub fn field(object: Object, key: &str) -> Option<Reference> {
    Some(Reference { from: object.id, position: object.position(key)? })
}

pub fn point(model: &mut Document, user: Reference, at: ObjectId) -> Result<(), Rejected> {
    Ok(model.set_at(user.from, user.position, &link(model, at))?)
}

/// The fields that depend on an object, which those of its own parts do not.
pub fn users(object: Object) -> Vec<Reference> {
    let mut all = object.document.referrers(object.id);
    all.retain(|by| {
        let from = object.document.object(by.from);
        !ONLOOKERS.has(from) && bond(from, by.position, object) != Bond::ChildOf
    });
    all
}

/// A name that is made of another, short enough for the engine with a number after it.
pub fn name_after(object: Object, ending: &str) -> String {
    let room = 94_usize.saturating_sub(ending.len());
    let name = object.name().unwrap_or_default().replace([',', ';', '!'], " ");
    format!("{} {ending}", name.chars().take(room).collect::<String>().trim_end())
}

/// A copy with an OSM object's parts, whose name ends in `label`. Nothing uses it yet.
pub fn copy(model: &mut Document, id: ObjectId, label: &str) -> Result<ObjectId, Rejected> {
    let name = model.free_name(id, &name_after(model.object(id), label));
    duplicate(model, id, &name)
}

/// The object itself if only `ours` use it, or else a copy that they now use. Either can be changed.
pub fn own(
    model: &mut Document,
    id: ObjectId,
    ours: &[Reference],
    label: &str,
) -> Result<ObjectId, Rejected> {
    let set: HashSet<_> = ours.iter().map(|by| (by.from, by.position)).collect();
    if users(model.object(id)).iter().all(|by| set.contains(&(by.from, by.position))) {
        return Ok(id);
    }
    let copy = copy(model, id, label)?;
    ours.iter().try_for_each(|user| point(model, *user, copy))?;
    Ok(copy)
}

/// A complete object of a type, which goes without its `OS:`. A name that is taken gets a number.
pub fn make(
    model: &mut Document,
    kind: &str,
    name: &str,
    fields: Value,
) -> Result<ObjectId, Rejected> {
    add(model, &type_name(model, kind), name, fields)
}

/// As the model's format has it.
pub fn type_name(model: &Document, kind: &str) -> String {
    if model.format() == Format::Osm { format!("OS:{kind}") } else { kind.into() }
}

/// The values of each key, in the order in which the keys first come.
pub fn grouped<K: Clone + Eq + Hash, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut numbers) = (Vec::<(K, Vec<V>)>::new(), HashMap::default());
    for (key, value) in pairs {
        let number = *numbers.entry(key.clone()).or_insert(groups.len());
        match groups.get_mut(number) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

/// Parts an object that stands in a room, or in an IDF's list of them, so that each part has the
/// scope's rooms of one key. Returns those parts. The other rooms keep the object itself.
pub(crate) fn part_by_key<K: Clone + Eq + Hash>(
    Work { model, scope, outcome, .. }: &mut Work,
    place: Reference,
    key_of: &dyn Fn(Object) -> Option<K>,
    label: &str,
) -> Result<Vec<(ObjectId, K)>, Rejected> {
    let object = model.object(place.from);
    let Some(list) = object.target_at(place.position) else { return Ok(Vec::new()) };
    let keyed =
        |room: Object| (key_of(room).filter(|_| scope.takes(object, [room.id], outcome)), room.id);
    let (list, mut groups) = (list.id, grouped(members(list).into_iter().map(keyed)));
    groups.sort_by_key(|(key, _)| key.is_some());
    let (is_parted, mut parts) = (groups.len() > 1, Vec::new());
    for (number, (key, rooms)) in groups.into_iter().enumerate() {
        let part = if number == 0 { place.from } else { copy(model, place.from, label)? };
        if is_parted {
            // A list stays a list, as the engine names a load in one after each member.
            let shorter = copy(model, list, "Part")?;
            let names = [shorter].into_iter().chain(rooms).map(|id| link(model, id)).collect();
            model.set_all(shorter, names)?;
            point(model, Reference { from: part, ..place }, shorter)?;
        }
        parts.extend(key.map(|key| (part, key)));
    }
    Ok(parts)
}
