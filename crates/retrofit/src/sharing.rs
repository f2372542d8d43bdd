//! Copy on write: what objects outside the scope use too is left to them.

use bem_building::ownership::{Bond, bond};
use bem_building::patterns::Patterns;
use bem_building::{duplicate, handle};
use bem_document::{Document, Format, Object, ObjectId, Reference, Rejected};
use foldhash::HashSet;

/// They name an object without depending on its values.
const ONLOOKERS: Patterns = Patterns("Output:* ComponentData");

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

/// Parts an IDF's object that stands in a list of zones or spaces. It keeps the members that are in
/// no group, and each group gets a copy. Returns the groups' objects.
pub(crate) fn part_by_members(
    model: &mut Document,
    place: Reference,
    groups: &[Vec<ObjectId>],
    label: &str,
) -> Result<Vec<ObjectId>, Rejected> {
    let Some(list) = model.object(place.from).target_at(place.position) else {
        return Ok(Vec::new());
    };
    let taken: HashSet<_> = groups.iter().flatten().collect();
    let members = list.targets().into_iter().map(|(_, member)| member.id);
    let rest: Vec<_> = members.filter(|member| !taken.contains(member)).collect();
    if rest.is_empty() && groups.len() == 1 {
        return Ok(vec![place.from]);
    }
    let (list, mut parts) = (list.id, Vec::new());
    let all = [&rest].into_iter().filter(|rest| !rest.is_empty()).chain(groups);
    for (number, members) in all.enumerate() {
        let part = if number == 0 { place.from } else { copy(model, place.from, label)? };
        // A list stays a list, as the engine names a load in one after each member.
        let shorter = copy(model, list, "Part")?;
        let names = [shorter].into_iter().chain(members.iter().copied());
        model.set_all(shorter, names.map(|id| link(model, id)).collect())?;
        point(model, Reference { from: part, ..place }, shorter)?;
        parts.push(part);
    }
    Ok(parts.split_off(usize::from(!rest.is_empty())))
}
