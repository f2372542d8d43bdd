//! Edits that leave a model whole. A failed one may be half done, so make them in a
//! [`Document::transact`].

mod add;
mod complete;
mod delete;
mod derived_names;
mod duplicate;
mod update;

use std::sync::Arc;

use bem_document::{Document, Error, Format, ObjectId, Rejected, Renamed, Schema};

pub use self::add::{add, handle, set};
pub use self::complete::{always_on, complete};
pub use self::delete::{Deleted, NotDeleted, Referrer, Removed, delete};
pub use self::duplicate::duplicate;
pub use self::update::update;

/// The least that the engine or the SDK accepts. `version` is that of the schema.
pub fn new_model(format: Format, schema: Arc<Schema>, version: &str) -> Result<Document, Error> {
    let objects: &[(&str, &[(&str, &str)])] = match format {
        Format::Osm => &[
            ("OS:Version", &[("version_identifier", version)]),
            ("OS:Building", &[("name", "Building 1")]),
        ],
        Format::Idf | Format::EpJson => &[
            ("Version", &[("version_identifier", &release(version))]),
            ("Building", &[("name", "Building")]),
            ("SimulationControl", &[("do_zone_sizing_calculation", "No")]),
            (
                "GlobalGeometryRules",
                &[
                    ("starting_vertex_position", "UpperLeftCorner"),
                    ("vertex_entry_direction", "Counterclockwise"),
                    ("coordinate_system", "Relative"),
                ],
            ),
        ],
    };
    let mut model = Document::empty(format, schema);
    for (type_name, values) in objects {
        let id = model.add(type_name)?;
        values.iter().try_for_each(|(field, value)| model.set(id, field, value))?;
    }
    Ok(model)
}

/// The engine's own files state two numbers.
fn release(version: &str) -> String {
    version.split('.').take(2).collect::<Vec<_>>().join(".")
}

/// Changes an object's name, every value that names it, and the names that the engine makes of it.
pub fn rename(model: &mut Document, id: ObjectId, name: &str) -> Result<Renamed, Rejected> {
    let derived = derived_names::of(model.object(id));
    let mut renamed = model.rename(id, name)?;
    for (by, part) in derived {
        let mut value = model.object(by.from).value(by.position).into_owned();
        value.replace_range(part, name.trim());
        model.set_at(by.from, by.position, &value)?;
        renamed.references += 1;
    }
    Ok(renamed)
}

/// The SDK expects the rules of a schedule to be numbered from 0, with no gap and no tie.
fn renumber_rules(model: &mut Document, ruleset: ObjectId) -> Result<(), Error> {
    let mut rules =
        model.object(ruleset).pointed_at_by("OS:Schedule:Rule", "schedule_ruleset_name");
    // A rule that has no number yet comes first, and so wins, as a new one does in the SDK.
    rules.sort_by_key(|rule| {
        (rule.number("rule_order").map(|order| order as i64), std::cmp::Reverse(rule.id))
    });
    let ids: Vec<_> = rules.into_iter().map(|rule| rule.id).collect();
    (0..).zip(ids).try_for_each(|(order, id)| model.set(id, "rule_order", &order.to_string()))
}
