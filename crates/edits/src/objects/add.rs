//! Making objects.

use std::collections::HashMap;

use bem_arguments::{Effect, Group};
use bem_document::{Document, Fields, Format, ObjectId, Rejected, UnknownNames, reject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::{identity, whole};
use super::update::set_fields;
use crate::replies::{LIST_BYTES, fitting, merged, with};
use crate::{Changed, Edit, Result, Tables};

const MAX_BATCH: usize = 20_000;
/// Each failure costs a search for near names, and so many mean that the batch itself is wrong.
const MAX_FAILURES: usize = 100;
/// Objects of different types can share a name, which can spoil the order. So failures are tried again.
const PASSES: usize = 3;
/// Of a longer batch, the reply lists only the items that need attention.
const ALL_LISTED: usize = 60;
const WARNED_OF: usize = 20;

/// Add one object. describe_object_type gives its fields, in SI units. Every value is checked
/// against the schema. In an IDF, a reference to a name that is not there yet gets a warning.
///
/// In short: Add one object of any type. describe_object_type gives its fields.
///
/// Topics: insert, put into the IDF, new EnergyPlus object.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct AddObject {
    /// As Zone or OS:Space.
    object_type: String,
    /// Empty for a type that has no names.
    #[serde(default)]
    name: String,
    /// Values by field name. Repeating groups go as a list of objects, as under "vertices".
    ///
    /// In short: By field name, in SI.
    #[serde(default)]
    fields: Fields,
}

impl AddObject {
    /// Returns the object and warnings.
    fn add(mut self, document: &mut Document) -> Result<(ObjectId, Vec<String>)> {
        if let Some(Value::String(name)) =
            self.fields.get("name").filter(|_| self.name.trim().is_empty())
        {
            self.name.clone_from(name);
        }
        let id = document.create(&self.object_type, &self.name)?;
        let object = document.object(id);
        if object.position("name").is_none() {
            self.fields.remove("name");
            // A type with no names goes by its first value, as a meter's request does by the meter.
            let first = object.object_type().and_then(|known| Some((known, known.fields.first()?)));
            if let Some((known, first)) =
                first.filter(|(_, first)| first.needs_a_value() && !self.name.trim().is_empty())
                && !self.fields.keys().any(|key| known.find_field(key).is_ok_and(|at| at == 0))
            {
                self.fields.insert(first.key.clone(), self.name.into());
            }
        }
        let warnings = set_fields(document, id, self.fields, UnknownNames::Allow)?;
        bem_building::complete(document, id)?;
        document.check_complete(id)?;
        Ok((id, warnings))
    }

    /// An item of a batch. Its fields may stand beside its type, as replies have them.
    fn of_item(item: &Value) -> Result<Self> {
        let mut rest = item.as_object().cloned().unwrap_or_default();
        let Some(Value::String(object_type)) = rest.remove("object_type") else {
            reject!(
                r#"object_type is required. Each item is as {{"object_type": "Zone", "name": "Office", "fields": {{}}}}."#
            );
        };
        let name = match rest.remove("name") {
            Some(Value::String(name)) => name,
            Some(Value::Number(name)) => name.to_string(),
            None | Some(Value::Null) => String::new(),
            Some(_) => reject!("name must be text."),
        };
        match rest.remove("fields") {
            Some(Value::Object(fields)) => rest.extend(fields),
            None | Some(Value::Null) => {}
            Some(_) => reject!("fields must be an object of values by field name."),
        }
        Ok(Self { object_type, name, fields: rest })
    }
}

crate::register_edit!(AddObject);

impl Edit for AddObject {
    const NAME: &str = "add_object";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let (id, mut warnings) = self.add(document)?;
        warnings.extend(document.unknown_names(id, true));
        let object = document.object(id);
        Ok((format!("Added {object}"), with("warnings", warnings, whole(object))))
    }
}

/// Add many objects as one change, in any order.
///
/// Each item succeeds or fails by itself, so read errors. Of more than 60, only those with an error
/// or a warning are listed.
///
/// Topics: several, bulk, at once, in one go, list of.
#[derive(Deserialize, JsonSchema)]
pub struct BatchAddObjects {
    /// Up to 20,000, each with object_type, name and fields as for add_object.
    ///
    /// In short: Each with object_type, name and fields.
    #[schemars(with = "Vec<Fields>")]
    objects: Vec<Value>,
    /// Add none if any fails.
    #[serde(default)]
    all_or_nothing: bool,
}

crate::register_edit!(BatchAddObjects);

impl Edit for BatchAddObjects {
    const NAME: &str = "batch_add_objects";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let total = self.objects.len();
        if total > MAX_BATCH {
            reject!("objects has {total} items, and the limit is {MAX_BATCH}. Send them in parts.");
        }
        let outcomes = self.add_all(document)?;
        let (success, mut warned) = (outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 0);
        let results = outcomes.into_iter().enumerate().map(|(index, outcome)| match outcome {
            Ok((id, mut warnings)) => {
                warnings.extend(document.unknown_names(id, warned < WARNED_OF));
                warned += warnings.len();
                with(
                    "warnings",
                    warnings,
                    merged(json!({ "index": index }), identity(document.object(id))),
                )
            }
            Err(failure) => json!({ "index": index, "error": failure.0 }),
        });
        let mut results: Vec<_> = results.collect();
        if total > ALL_LISTED {
            results.retain(|result| result.get("error").or(result.get("warnings")).is_some());
            results.sort_by_key(|result| result.get("error").is_none());
            results.truncate(fitting(&results, LIST_BYTES).len());
        }
        let reply = json!({ "total": total, "success": success, "errors": total - success, "results": results });
        Ok((format!("Added {success} objects"), reply))
    }
}

type Outcome = Result<(ObjectId, Vec<String>)>;

impl BatchAddObjects {
    /// An order in which each item follows those that it names, since an OSM cannot point at what is
    /// not there yet.
    fn targets_first(&self) -> Vec<usize> {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, item) in self.objects.iter().enumerate() {
            let name = item["name"].as_str().or(item["fields"]["name"].as_str());
            by_name
                .entry(name.unwrap_or_default().trim().to_ascii_lowercase())
                .or_default()
                .push(index);
        }
        by_name.remove("");
        enum Step<'a> {
            Enter(usize),
            Read(&'a Value),
            Leave(usize),
        }
        let (mut order, mut seen) = (Vec::new(), vec![false; self.objects.len()]);
        let mut steps: Vec<_> = (0..seen.len()).rev().map(Step::Enter).collect();
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(index) if !std::mem::replace(&mut seen[index], true) => {
                    steps.extend([Step::Leave(index), Step::Read(&self.objects[index])]);
                }
                Step::Read(Value::Object(fields)) => {
                    let links = fields
                        .iter()
                        .filter(|(key, _)| !["name", "object_type"].contains(&key.as_str()));
                    steps.extend(links.map(|(_, value)| Step::Read(value)));
                }
                Step::Read(Value::Array(values)) => steps.extend(values.iter().map(Step::Read)),
                Step::Read(Value::String(text)) => {
                    steps.extend(
                        by_name
                            .remove(&text.trim().to_ascii_lowercase())
                            .into_iter()
                            .flatten()
                            .map(Step::Enter),
                    );
                }
                Step::Leave(index) => order.push(index),
                Step::Enter(_) | Step::Read(_) => {}
            }
        }
        order
    }

    fn add_all(&self, document: &mut Document) -> Result<Vec<Outcome>> {
        let mut outcomes: Vec<Outcome> =
            self.objects.iter().map(|_| Err(Rejected(String::new()))).collect();
        let (mut failed, passes) = match document.format() {
            Format::Osm => (self.targets_first(), PASSES),
            Format::Idf | Format::EpJson => ((0..outcomes.len()).collect(), 1),
        };
        for _ in 0..passes {
            let tried = std::mem::take(&mut failed);
            for &index in tried.iter() {
                outcomes[index] = document
                    .transact(|document| AddObject::of_item(&self.objects[index])?.add(document));
                failed.extend(outcomes[index].is_err().then_some(index));
                if failed.len() > MAX_FAILURES {
                    return Err(nothing_added(
                        &format!("More than {MAX_FAILURES}"),
                        &failed,
                        &outcomes,
                    ));
                }
            }
            if failed.len() == tried.len() {
                break;
            }
        }
        if self.all_or_nothing && !failed.is_empty() {
            return Err(nothing_added(&failed.len().to_string(), &failed, &outcomes));
        }
        Ok(outcomes)
    }
}

fn nothing_added(how_many: &str, failed: &[usize], outcomes: &[Outcome]) -> Rejected {
    let reason =
        |&index: &usize| Some(format!("Item {index}: {}", outcomes[index].as_ref().err()?));
    let reasons: Vec<_> = failed.iter().take(5).filter_map(reason).collect();
    Rejected(format!("{how_many} items failed, so none was added. {}", reasons.join(" ")))
}

/// Copy an object under a new name.
///
/// In an OSM the copy gets its own children, and no connections.
///
/// Topics: clone, make a copy.
#[derive(Deserialize, JsonSchema)]
pub struct DuplicateObject {
    /// As OS:Space.
    object_type: String,
    /// The original's name or handle.
    name: String,
    new_name: String,
}

crate::register_edit!(DuplicateObject);

impl Edit for DuplicateObject {
    const NAME: &str = "duplicate_object";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let original = document.find(Some(&self.object_type), &self.name)?.id;
        let id = bem_building::duplicate(document, original, &self.new_name)?;
        document
            .check_complete(id)
            .or_else(|lack| document.check_complete(original).err().map(drop).ok_or(lack))?;
        let copy = document.object(id);
        Ok((format!("Copied {} as {copy}", document.object(original)), whole(copy)))
    }
}
