//! The values of equipment, setpoint managers and sizing that engineers change, under short keys
//! that are the same in every format.
//!
//! ```text
//! equipment, controls   the tables
//! property              one row: its fields, its range and the method that it needs
//! consequences          what must change with a value for the value to take effect
//! conflicts             values that are each possible, and impossible together
//! speeds                the one COP of a coil that has several speeds
//! owners                the object that holds the properties that a caller means
//! ```

mod conflicts;
mod consequences;
mod controls;
mod equipment;
pub mod owners;
mod property;
mod speeds;

use std::collections::hash_map::Entry;

use bem_building::patterns::Patterns;
use bem_document::{
    Document, Fields, Object, ObjectId, Rejected, UnknownNames, clipped, did_you_mean, reject,
};
use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use self::property::Property;

/// The types, what kind of thing they are, and the properties of which each has some.
type Table = (&'static str, &'static str, &'static [Property]);

pub struct Reading {
    pub key: &'static str,
    /// A number, `Autosize`, a choice, a boolean, a schedule's name, or null where it is blank.
    pub value: Json,
    /// Blank for a ratio or a choice.
    pub unit: &'static str,
}

#[derive(Clone)]
pub struct Change {
    pub key: &'static str,
    pub old: Json,
    pub new: Json,
    pub unit: &'static str,
}

#[derive(Clone)]
pub struct Changed {
    /// Each property that was given, and each that followed.
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

fn table(object: Object) -> Option<&'static Table> {
    let mut all = equipment::TABLES.iter().chain(controls::TABLES);
    all.find(|(types, ..)| Patterns(types).has(object))
}

fn properties(object: Object<'_>) -> impl Iterator<Item = &'static Property> {
    let all = table(object).into_iter().flat_map(|(.., properties)| *properties);
    all.filter(move |it| it.is_of(object))
}

/// Such as `coil`, `fan` or `plant`. `None` if its type has no properties.
pub fn category(object: Object) -> Option<&'static str> {
    table(object).filter(|_| properties(object).next().is_some()).map(|(_, category, _)| *category)
}

pub fn read(object: Object) -> Vec<Reading> {
    let reading = |it: &Property| Reading { key: it.key, value: it.read(object), unit: it.unit() };
    properties(object).map(reading).collect()
}

/// Sets all that is `given`, and what must follow it. Use it inside a transaction: a refusal may
/// come when part is done.
pub fn set(model: &mut Document, id: ObjectId, given: &Fields) -> Result<Changed, Rejected> {
    let object = model.object(id);
    let (before, wanted) = (read(object), parse(object, given)?);
    let mut edit = consequences::Edit::new(object, &wanted);
    edit.follow()?;
    let (mut fields, mut notes) = (edit.fields, edit.notes);
    if let Some((_, value)) = wanted.iter().find(|(it, _)| it.key == controls::SETPOINT) {
        fields.insert("schedule_name".into(), consequences::holding(model, id, value)?.into());
    }
    if !fields.is_empty() {
        notes.extend(model.assign(id, &fields, UnknownNames::Refuse)?);
    }
    let by_speed = wanted.iter().find(|(it, _)| it.fields == speeds::BY_SPEED);
    by_speed
        .and_then(|(_, cop)| cop.as_f64())
        .map(|cop| speeds::set(model, id, cop))
        .transpose()?;
    let object = model.object(id);
    conflicts::check(object, &fields)?;
    notes.extend(conflicts::idle_values(object, &fields));
    let changes = before.into_iter().zip(read(object)).filter_map(|(old, new)| {
        let is_given = wanted.iter().any(|(it, _)| it.key == new.key);
        let Reading { key, unit, value } = new;
        (is_given || old.value != value).then_some(Change { key, old: old.value, new: value, unit })
    });
    Ok(Changed { changes: changes.collect(), notes })
}

/// The same for the sizing of each of these zones, of which each is changed once.
pub fn set_for_zones(
    model: &mut Document,
    names: &[String],
    given: &Fields,
) -> Result<Vec<(ObjectId, Changed)>, Rejected> {
    let with_sizing = |name: &String| {
        let zone = owners::named(model, owners::ZONE, name)?;
        Ok((zone.id, owners::sizing(zone)?.id))
    };
    let mut zones = names.iter().map(with_sizing).collect::<Result<Vec<_>, Rejected>>()?;
    let (mut met, mut done) = (HashSet::default(), HashMap::<_, Changed>::default());
    zones.retain(|(zone, _)| met.insert(*zone));
    if zones.is_empty() {
        reject!("zone_names is empty; at least one is required. list_thermal_zones shows them.");
    }
    for &(zone, sizing) in &zones {
        if let Entry::Vacant(place) = done.entry(sizing) {
            owners::check_unshared(model.object(sizing), &met)?;
            let changed = set(model, sizing, given);
            place.insert(changed.map_err(|it| Rejected(format!("{}: {it}", model.object(zone))))?);
        }
    }
    Ok(zones.into_iter().map(|(zone, sizing)| (zone, done[&sizing].clone())).collect())
}

/// A refusal names every fault, so that one more call mends them all.
fn parse(object: Object, given: &Fields) -> Result<Vec<(&'static Property, Json)>, Rejected> {
    const FAULTS_SHOWN: usize = 10;
    let keys: Vec<_> = properties(object).map(|it| it.key).collect();
    let valid = format!("Valid for {}: {}.", object.type_name(), keys.join(", "));
    if given.is_empty() {
        reject!("properties is empty; at least one is required. {valid}");
    }
    let (mut wanted, mut faults, mut is_any_unknown) = (Vec::new(), Vec::new(), false);
    for (key, value) in given {
        let exact = properties(object).find(|it| it.key == key);
        match exact.or_else(|| properties(object).find(|it| it.answers_to(key))) {
            None => {
                let (shown, near) = (clipped(key, 100), did_you_mean(key, &keys));
                faults.push(format!("Unknown property '{shown}'.{near}"));
                is_any_unknown = true;
            }
            Some(it) if wanted.iter().any(|(met, _): &(&Property, _)| met.key == it.key) => {
                faults.push(format!("{} is given twice.", it.key));
            }
            Some(it) => match it.parse(object, value) {
                Ok(value) => wanted.push((it, value)),
                Err(fault) => faults.push(fault),
            },
        }
        if faults.len() == FAULTS_SHOWN {
            break;
        }
    }
    faults.extend(is_any_unknown.then(|| format!("{valid} update_object sets any other field.")));
    if !faults.is_empty() {
        reject!("{}", faults.join(" "));
    }
    Ok(wanted)
}
