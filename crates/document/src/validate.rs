//! Checks objects against the schema.

use crate::{
    Document, Error, Field, FieldKind, Format, Limit, Object, ObjectId, ObjectType, clipped,
    did_you_mean, epjson, number,
};

/// Names that the engine supplies, by the list that they are in.
const BUILT_IN: [(&str, &[&str]); 3] = [
    ("ScheduleNames", &["Constant-0.0", "Constant-1.0"]),
    ("FluidAndGlycolNames", &["Water", "Steam", "EthyleneGlycol", "PropyleneGlycol"]),
    ("FluidNames", &["Steam", "EthyleneGlycol", "PropyleneGlycol"]),
];
/// Looking for near names takes time with each object, and a badly broken model has many faults.
const SUGGESTIONS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Required,
    /// Neither a number nor one of the words that may stand for one.
    NoAlternative,
    Type,
    Choice,
    Minimum {
        exclusive: bool,
    },
    Maximum {
        exclusive: bool,
    },
    Dangling,
    Singleton,
    DuplicateName,
    Date,
    UnknownType,
    UnknownField,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub fault: Fault,
    pub type_name: String,
    /// `None` if the fault is that there is no such object.
    pub id: Option<ObjectId>,
    pub field: Option<String>,
    pub message: String,
}

/// Checks the objects of the `wanted` types, and with `references` also where they point.
pub fn validate(
    document: &Document,
    wanted: impl Fn(&str) -> bool,
    references: bool,
) -> Result<Vec<Finding>, Error> {
    let mut findings = Vec::new();
    for (type_name, _) in document.types().filter(|(type_name, _)| wanted(type_name)) {
        for (nth, object) in document.of_type(type_name).enumerate() {
            let suggests = findings.len() < SUGGESTIONS;
            let Some(known) = object.object_type() else {
                let names = document.schema().headings().map(|heading| &heading.name);
                let near = if suggests { did_you_mean(type_name, names) } else { String::new() };
                findings.push(object.finding(
                    Fault::UnknownType,
                    None,
                    &format!("is of no type that this version has.{near}"),
                ));
                continue;
            };
            if known.is_unique && nth > 0 {
                findings.push(object.finding(
                    Fault::Singleton,
                    None,
                    "is a second one, and a model has at most one.",
                ));
            }
            let twin = object
                .name()
                .and_then(|name| document.named(&name).find(|other| other.is(type_name)));
            if twin.is_some_and(|twin| twin.id != object.id) && !known.allows_namesakes() {
                findings.push(object.finding(
                    Fault::DuplicateName,
                    None,
                    "has the name of an earlier one. Rename one of them.",
                ));
            }
            findings.extend(object.missing().chain(object.bad_values(0..object.value_count())));
            if references {
                findings.extend(
                    (0..object.value_count()).filter_map(|at| object.dangling(at, suggests)),
                );
            }
        }
    }
    for (id, member) in epjson::strays(document)? {
        let object = document.object(id);
        if object.object_type().is_some() && wanted(&object.type_name()) {
            findings.push(object.finding(
                Fault::UnknownField,
                None,
                &format!("has no field that can hold {member}."),
            ));
        }
    }
    Ok(findings)
}

impl ObjectType {
    /// The SDK names a meter's request after the meter, and there can be one for each frequency.
    /// The names of a tariff's parts hold only within that tariff.
    pub(crate) fn allows_namesakes(&self) -> bool {
        self.name_at.is_some_and(|at| self.fields[at].is_link())
            || self.name == "OS:Output:Meter"
            || self.fields.iter().any(|field| field.key == "tariff_name")
    }
}

impl Object<'_> {
    fn finding(self, fault: Fault, position: Option<usize>, text: &str) -> Finding {
        let field =
            position.zip(self.object_type()).map(|(position, known)| known.key_at(position));
        let message = match &field {
            Some(field) => format!("{self}: {field} {text}"),
            None => format!("{self} {text}"),
        };
        Finding { fault, type_name: self.type_name().into(), id: Some(self.id), field, message }
    }

    /// The required fields that are blank and have no default.
    pub fn missing(self) -> impl Iterator<Item = Finding> {
        let (fixed, size) =
            self.object_type().map_or((0, 0), |known| (known.fields.len(), known.group.len()));
        let is_blank = move |at: &usize| self.value(*at).is_empty();
        let groups = self.group_starts().map(move |start| start..start + size);
        let positions = (0..fixed)
            .chain(groups.filter(move |group| !group.clone().all(|at| is_blank(&at))).flatten());
        positions
            .filter(move |at| self.field_at(*at).is_some_and(Field::needs_a_value) && is_blank(at))
            .map(move |at| self.finding(Fault::Required, Some(at), "is required."))
    }

    /// The values at these positions that their fields do not allow.
    pub fn bad_values(
        self,
        positions: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Finding> {
        let mut is_past_the_end = false;
        positions.filter_map(move |at| {
            let value = Some(self.value(at)).filter(|value| !value.is_empty() && !is_past_the_end)?;
            let Some(field) = self.field_at(at) else {
                is_past_the_end = true;
                let text = format!("holds {:?} after the last field. Check for a stray comma, or a missing semicolon.", clipped(&value, 80));
                return Some(self.finding(Fault::UnknownField, Some(at), &text));
            };
            let (fault, text) = field.fault_in(&value).or_else(|| self.impossible_date(at))?;
            Some(self.finding(fault, Some(at), &text))
        })
    }

    /// For a day that follows its month.
    fn impossible_date(self, position: usize) -> Option<(Fault, String)> {
        let is_up_to = |at: usize, most: f64, word: &str| {
            self.field_at(at).is_some_and(|field| {
                field.maximum.is_some_and(|limit| limit.value == most) && field.key.contains(word)
            })
        };
        let before = position
            .checked_sub(1)
            .filter(|&at| is_up_to(position, 31.0, "day") && is_up_to(at, 12.0, "month"))?;
        let month = number(&self.value(before))
            .or_else(|| number(self.field_at(before)?.default.as_ref()?))?;
        let days = match month as u8 {
            2 => 29.0,
            4 | 6 | 9 | 11 => 30.0,
            _ => 31.0,
        };
        let day = number(&self.value(position)).filter(|&day| day > days)?;
        Some((Fault::Date, format!("is {day}, but month {month} has at most {days} days.")))
    }

    pub(crate) fn dangling(self, position: usize, suggests: bool) -> Option<Finding> {
        let field = self.field_at(position).filter(|field| !field.refers_to.is_empty())?;
        let value = self.value(position);
        if value.is_empty() || self.target_at(position).is_some() || self.is_implied(field, &value)
        {
            return None;
        }
        let hint = match (self.document.format(), suggests) {
            (Format::Osm, _) | (_, false) => String::new(),
            _ => self.document.what_is_meant(field, &value),
        };
        let text = format!(
            "refers to {:?}, which was not found in the model.{hint}",
            clipped(&value, 200)
        );
        Some(self.finding(Fault::Dangling, Some(position), &text))
    }

    /// Whether the engine makes an object of this name by itself.
    fn is_implied(self, field: &Field, name: &str) -> bool {
        let document = self.document;
        let built_in =
            BUILT_IN.iter().filter(|(list, _)| field.refers_to.iter().any(|own| own == list));
        // An object that applies to a list is made once for each member, as "<member> <object>".
        let is_made_for_member = |(space, _): (usize, &str)| {
            let applies_to_list = |object: Object| {
                object.targets().iter().any(|(_, target)| target.type_name().ends_with("List"))
            };
            document.named(&name[..space]).next().is_some()
                && document.named(&name[space + 1..]).any(|object| {
                    object.object_type().is_some_and(|known| field.admits(known))
                        && applies_to_list(object)
                })
        };
        built_in.flat_map(|(_, names)| *names).any(|own| own.eq_ignore_ascii_case(name))
            || document.format() != Format::Osm
                && name.match_indices(' ').take(20).any(is_made_for_member)
    }
}

impl Document {
    /// A hint for a name that a field cannot point at.
    pub(crate) fn what_is_meant(&self, field: &Field, name: &str) -> String {
        if let Some(other) = self.named(name).next() {
            return format!(" {other} is of a type that cannot stand there.");
        }
        let members = field.refers_to.iter().flat_map(|list| self.members_of(list));
        did_you_mean(name, members.filter_map(Object::name))
    }
}

impl Field {
    pub fn needs_a_value(&self) -> bool {
        self.required && self.default.is_none()
    }

    /// What is wrong with a value that is not blank, as that reads on from the field's key.
    fn fault_in(&self, value: &str) -> Option<(Fault, String)> {
        let must = |fault| {
            Some((fault, format!("must be {}, not {:?}.", self.expectation(), clipped(value, 80))))
        };
        if self.kind != FieldKind::Number {
            if self.choices.is_empty() || self.choice(value).is_some() {
                return None;
            }
            let (fault, text) = must(Fault::Choice)?;
            return Some((fault, text + &did_you_mean(value, &self.choices)));
        }
        let Some(number) = number(value) else {
            return match self.takes_text || self.choice(value).is_some() {
                true => None,
                false => {
                    must(if self.choices.is_empty() { Fault::Type } else { Fault::NoAlternative })
                }
            };
        };
        let is_beyond =
            |limit: &Limit, beyond: bool| beyond || limit.exclusive && number == limit.value;
        if let Some(limit) = self.minimum.filter(|limit| is_beyond(limit, number < limit.value)) {
            must(Fault::Minimum { exclusive: limit.exclusive })
        } else if let Some(limit) =
            self.maximum.filter(|limit| is_beyond(limit, number > limit.value))
        {
            must(Fault::Maximum { exclusive: limit.exclusive })
        } else if self.is_whole && number.fract() != 0.0 {
            must(Fault::Type)
        } else if !self.numbers.is_empty() && !self.numbers.contains(&number) {
            must(Fault::Choice)
        } else {
            None
        }
    }

    /// What it accepts, in words.
    pub fn expectation(&self) -> String {
        let choices = clipped(&self.choices.join(", "), 600);
        if self.kind != FieldKind::Number {
            return if choices.is_empty() { "text".into() } else { format!("one of {choices}") };
        }
        if !self.numbers.is_empty() {
            return format!("one of {:?}", self.numbers);
        }
        let bound = |limit: Option<Limit>, [inclusive, exclusive]: [&str; 2]| {
            limit.map(|limit| {
                format!(" {} {}", if limit.exclusive { exclusive } else { inclusive }, limit.value)
            })
        };
        let bounds = [bound(self.minimum, [">=", ">"]), bound(self.maximum, ["<=", "<"])];
        format!(
            "a {}number{}{}{}",
            if self.is_whole { "whole " } else { "" },
            bounds.into_iter().flatten().collect::<Vec<_>>().join(" and"),
            self.units.as_ref().map_or(String::new(), |units| format!(" ({units})")),
            if choices.is_empty() { choices } else { format!(" or {choices}") },
        )
    }
}
