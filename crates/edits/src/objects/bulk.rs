//! Changing all the objects that a selector matches.

use bem_arguments::{Effect, Group, given};
use bem_document::{
    Document, FieldKind, Fields, Object, ObjectId, ObjectType, UnknownNames, clipped, number,
    reject, significant,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::name_holds;
use super::replies::identity;
use super::update::set_fields;
use crate::replies::{LIST_BYTES, fitting, merged, with};
use crate::{Changed, Edit, Result, Tables};

const OPERATORS: [&str; 7] = ["=", "!=", "<", "<=", ">", ">=", "contains"];
const CHANGES_SHOWN: usize = 25;
const SKIPS_SHOWN: usize = 5;

/// Set or scale fields on every object of a type that matches, as one change: all or none. Values
/// are in SI units and checked against the schema. A repeating field, such as value_until_time,
/// means that of every group. Try it with dry_run.
///
/// In short: Set or scale fields on all matching objects of a type, in SI units.
///
/// Topics: every, all, bulk edit, across the board, reduce, cut, increase, multiply by percent,
/// halve, double, watts, lighting power density.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateObjects {
    /// As Lights.
    object_type: String,
    name_contains: Option<String>,
    /// Only those that meet all of these: {"surface_type": "Wall", "thickness": {"<": 0.1}}. A list
    /// means any of; the operators are = != < <= > >= contains.
    ///
    /// In short: As {"surface_type": "Wall", "thickness": {"<": 0.1}}.
    #[serde(default, rename = "where")]
    conditions: Fields,
    /// New values by field name.
    #[serde(default)]
    set: Fields,
    /// Factors by field name.
    ///
    /// An object whose field is blank or Autosize is skipped, and the reply says so.
    #[serde(default)]
    scale: Fields,
    #[serde(default)]
    dry_run: bool,
}

crate::register_edit!(UpdateObjects);

impl Edit for UpdateObjects {
    const NAME: &str = "update_objects";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        if self.set.is_empty() && self.scale.is_empty() {
            reject!("set or scale is required: the fields to change. list_objects only lists.");
        }
        if !self.dry_run {
            return self.update(document);
        }
        let taken_back = document.transact(|document| Err::<(), _>(self.update(document)));
        taken_back.expect_err("it always fails")
    }
}

impl UpdateObjects {
    fn update(&self, document: &mut Document) -> Changed {
        let schema = document.schema().clone();
        let known = schema.find(&self.object_type)?;
        let (matched, factors) = (self.select(document, known)?, self.factors(known)?);
        let (mut changes, mut changed, mut skipped, mut warnings) =
            (Vec::new(), 0, Vec::new(), Vec::new());
        for &id in &matched {
            let (object, mut fields) = (document.object(id), Fields::new());
            for (key, value) in &self.set {
                match known.names_every_group(key) {
                    true => fields.extend(
                        Place::of(known, key)?
                            .positions(object)
                            .map(|at| (known.key_at(at), value.clone())),
                    ),
                    false => _ = fields.insert(key.clone(), value.clone()),
                }
            }
            for &(place, factor) in &factors {
                let (key, count) = (known.key_at(place.first), fields.len());
                if !bem_building::is_in_use(object, place.first) {
                    skipped.push(format!("{object}: its method does not use {key}"));
                    continue;
                }
                let scale = |at| {
                    Some((
                        known.key_at(at),
                        scaled(number(&object.shown_or_default(at))?, factor).into(),
                    ))
                };
                fields.extend(place.positions(object).filter_map(scale));
                if fields.len() == count {
                    skipped.push(format!(
                        "{object}: {key} is {}",
                        object.get(&key).unwrap_or("blank".into())
                    ));
                }
            }
            let read = |object: Object| {
                (0..object.value_count()).map(|at| object.json_at(at)).collect::<Vec<_>>()
            };
            let before = (changes.len() < CHANGES_SHOWN).then(|| read(object));
            let (said, effects) = document.transact(|document| {
                set_fields(document, id, fields, UnknownNames::Refuse)
                    .map(|said| (said, document.changes()))
            })?;
            warnings.extend(said.into_iter().take(SKIPS_SHOWN.saturating_sub(warnings.len())));
            changed += usize::from(!effects.is_empty());
            if let Some(before) = before.filter(|_| !effects.is_empty()) {
                changes.push(change(document.object(id), known, &before));
            }
        }
        let reply = json!({
            "object_type": known.name,
            "dry_run": self.dry_run,
            "matched": matched.len(),
            "changed": changed,
            "skipped": skipped.len(),
            "changes": fitting(&changes, LIST_BYTES * 3 / 4),
        });
        skipped.truncate(SKIPS_SHOWN);
        let keys = clipped(
            &self.set.keys().chain(self.scale.keys()).cloned().collect::<Vec<_>>().join(", "),
            150,
        );
        Ok((
            format!("Changed {keys} of {changed} {} objects", known.name),
            with("warnings", warnings, with("skipped_examples", skipped, reply)),
        ))
    }

    fn select(&self, document: &Document, known: &ObjectType) -> Result<Vec<ObjectId>> {
        let mut tests = Vec::new();
        for (key, wanted) in &self.conditions {
            let place = Place::of(known, key)?;
            match wanted {
                Value::Object(several) => {
                    for (operator, operand) in several {
                        tests.push(Test::new(place, operator, operand)?);
                    }
                }
                operand => tests.push(Test::new(place, "=", operand)?),
            }
        }
        let part = given(self.name_contains.clone());
        let matches = |object: &Object| {
            name_holds(*object, part.as_deref()) && tests.iter().all(|test| test.passes(*object))
        };
        let matched: Vec<_> =
            document.of_type(&known.name).filter(matches).map(|object| object.id).collect();
        if matched.is_empty() {
            let count = document.count(&known.name);
            reject!(
                "A {} that matches was not found, of the {count} that the model has. list_objects shows them.",
                known.name
            );
        }
        Ok(matched)
    }

    fn factors(&self, known: &ObjectType) -> Result<Vec<(Place, f64)>> {
        let factor = |(key, factor): (&String, &Value)| {
            let position = known.find_field(key)?;
            if self
                .set
                .keys()
                .any(|other| known.find_field(other).is_ok_and(|other| other == position))
            {
                reject!("{} is in both set and scale. Give it once.", known.key_at(position));
            }
            match (known.field_at(position).map(|field| field.kind), number(&plain(factor))) {
                (Some(FieldKind::Number), Some(factor)) => Ok((Place::of(known, key)?, factor)),
                (Some(FieldKind::Number), None) => reject!(
                    "scale takes a factor such as 0.8, not {}.",
                    clipped(&factor.to_string(), 80)
                ),
                _ => reject!(
                    "{} holds no number, so it cannot be scaled. Use set.",
                    known.key_at(position)
                ),
            }
        };
        self.scale.iter().map(factor).collect()
    }
}

/// To twelve digits, so that 10 times 0.7 is written as 7.
fn scaled(value: f64, factor: f64) -> String {
    let product = value * factor;
    significant(product, 12).to_string()
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().into(),
        Value::Null => String::new(),
        Value::Bool(yes) => if *yes { "Yes" } else { "No" }.into(),
        other => other.to_string(),
    }
}

fn change(object: Object, known: &ObjectType, before: &[Value]) -> Value {
    let pairs = (0..before.len().max(object.value_count()))
        .map(|at| (at, before.get(at).unwrap_or(&Value::Null), object.json_at(at)));
    let fields = pairs.filter(|(_, old, new)| *old != new).take(CHANGES_SHOWN);
    let fields: Value = fields
        .map(|(at, old, new)| (known.key_at(at), json!({ "old": old, "new": new })))
        .collect();
    merged(identity(object), json!({ "fields": fields }))
}

/// One field, or the same field of every repeating group.
#[derive(Clone, Copy)]
struct Place {
    first: usize,
    group_size: Option<usize>,
}

impl Place {
    fn of(known: &ObjectType, key: &str) -> Result<Self> {
        Ok(Self {
            first: known.find_field(key)?,
            group_size: known.names_every_group(key).then_some(known.group.len()),
        })
    }

    fn positions(self, object: Object) -> impl Iterator<Item = usize> + use<> {
        let count = self.group_size.map_or(1, |_| object.group_starts().len());
        (self.first..).step_by(self.group_size.unwrap_or(1)).take(count)
    }
}

/// One condition, which any group may meet. A blank field counts as its default.
struct Test<'a> {
    place: Place,
    operator: &'a str,
    any_of: Vec<String>,
}

impl<'a> Test<'a> {
    fn new(place: Place, operator: &'a str, operand: &Value) -> Result<Self> {
        let any_of = operand
            .as_array()
            .map_or_else(|| vec![plain(operand)], |all| all.iter().map(plain).collect());
        if !OPERATORS.contains(&operator) {
            reject!(
                "where has no operator {:?}. They are {}.",
                clipped(operator, 40),
                OPERATORS.join(" ")
            );
        }
        if operator.starts_with(['<', '>'])
            && any_of.iter().any(|operand| number(operand).is_none())
        {
            reject!(
                "{operator} in where takes a number, not {}.",
                clipped(&operand.to_string(), 80)
            );
        }
        Ok(Self { place, operator, any_of })
    }

    fn passes(&self, object: Object) -> bool {
        let is_met =
            self.place.positions(object).any(|at| self.is_met_by(&object.shown_or_default(at)));
        is_met != (self.operator == "!=")
    }

    fn is_met_by(&self, value: &str) -> bool {
        let meets = |operand: &String| match (self.operator, number(value).zip(number(operand))) {
            ("contains", _) => crate::replies::holds(value, operand),
            ("=" | "!=", Some((value, operand))) => value == operand,
            ("=" | "!=", None) => value.eq_ignore_ascii_case(operand),
            ("<", Some((value, operand))) => value < operand,
            ("<=", Some((value, operand))) => value <= operand,
            (">", Some((value, operand))) => value > operand,
            (">=", Some((value, operand))) => value >= operand,
            _ => false,
        };
        self.any_of.iter().any(meets)
    }
}
