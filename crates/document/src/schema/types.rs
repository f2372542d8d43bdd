//! An object type and its fields.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value as Json};

use crate::number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum FieldKind {
    #[default]
    Text,
    /// A number where the value reads as one, otherwise a word such as `Autosize`.
    Number,
    /// An OSM object's own UUID.
    Handle,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    pub value: f64,
    pub exclusive: bool,
}

/// A field that can name an object though the published schema does not say so. It can hold other
/// text too, so it is followed but not checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LooseLink {
    /// The types that it can name, where `*` ends a prefix. If there are none, it can name any.
    pub families: Vec<String>,
    /// The value is a line of a program, and the names are among its words.
    pub in_code: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// The epJSON name: `begin_month`.
    pub key: String,
    /// The IDD name: `Begin Month`.
    pub label: String,
    pub note: String,
    pub kind: FieldKind,
    pub required: bool,
    pub default: Option<String>,
    pub units: Option<String>,
    /// All that a text may be, or the words that may stand for a number.
    pub choices: Vec<String>,
    /// If there are any, the only numbers allowed.
    pub numbers: Vec<f64>,
    pub is_whole: bool,
    /// Any text may stand for the number.
    pub takes_text: bool,
    pub minimum: Option<Limit>,
    pub maximum: Option<Limit>,
    /// It points at an object in one of these lists.
    pub refers_to: Vec<String>,
    /// The field before it says of what type that object is.
    pub follows_its_type: bool,
    pub loose: Option<LooseLink>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectType {
    pub name: String,
    pub fields: Vec<Field>,
    /// The fields that repeat after the fixed ones, such as a vertex.
    pub group: Vec<Field>,
    /// The epJSON array that holds the groups.
    pub group_key: String,
    /// Which field holds an object's name.
    pub name_at: Option<usize>,
    /// The lists that its objects are in, for others' [`Field::refers_to`].
    pub lists: Vec<String>,
    /// A model has at most one.
    pub is_unique: bool,
    /// A model has at least one.
    pub is_required: bool,
}

/// What is known of a type without decoding it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    /// The dictionary's group, such as `Schedules`. Schemas before 9.5 have none.
    pub category: String,
    pub memo: String,
}

impl Heading {
    /// Its category, or where the schema has none, the first part of its name.
    pub fn group(&self) -> &str {
        if self.category.is_empty() {
            self.name.split(':').next().unwrap_or_default()
        } else {
            &self.category
        }
    }
}

impl Field {
    pub fn is_link(&self) -> bool {
        !self.refers_to.is_empty() || self.loose.is_some()
    }

    /// Where an OSM's component joins a loop.
    pub fn is_port(&self) -> bool {
        self.refers_to.iter().any(|list| list == "ConnectionNames")
    }

    pub fn is_code(&self) -> bool {
        self.loose.as_ref().is_some_and(|link| link.in_code)
    }

    /// Whether it may point at objects of this type.
    pub fn admits(&self, target: &ObjectType) -> bool {
        let has = |list: &String| target.lists.iter().any(|own| own.eq_ignore_ascii_case(list));
        // The SDK's word for any type. A zone's equipment list has it too, but takes no such liberty.
        let takes_any = self.refers_to == ["AllObjects"] && !self.key.contains("zone");
        takes_any || self.refers_to.iter().any(has)
    }

    /// The choice that a word means, in the schema's spelling.
    pub fn choice(&self, word: &str) -> Option<&str> {
        let automatic = |word: &str| {
            ["autosize", "autocalculate"].iter().any(|auto| word.eq_ignore_ascii_case(auto))
        };
        let mut choices = self.choices.iter().map(String::as_str);
        let exact = choices.clone().find(|choice| choice.eq_ignore_ascii_case(word));
        exact.or_else(|| choices.find(|choice| automatic(choice) && automatic(word)))
    }

    /// IDF ignores letter case and has no types; epJSON is strict about both.
    pub fn typed(&self, value: &str) -> Json {
        let as_number = || match value.parse::<i64>() {
            Ok(whole) => Some(Number::from(whole)),
            Err(_) => {
                number(value).and_then(|number| match self.is_whole && number.fract() == 0.0 {
                    true => Some(Number::from(number as i64)),
                    false => Number::from_f64(number),
                })
            }
        };
        match (self.kind == FieldKind::Number).then(as_number).flatten() {
            Some(number) => number.into(),
            None => self.choice(value).unwrap_or(value).into(),
        }
    }
}

impl ObjectType {
    pub fn field_at(&self, position: usize) -> Option<&Field> {
        match position.checked_sub(self.fields.len()) {
            None => self.fields.get(position),
            Some(offset) => self.group.get(offset.checked_rem(self.group.len())?),
        }
    }

    /// Which repeating group a position is in, from 0.
    pub fn group_at(&self, position: usize) -> Option<usize> {
        position.checked_sub(self.fields.len())?.checked_div(self.group.len())
    }

    /// `thickness`, or `vertices[2].vertex_x_coordinate`.
    pub fn key_at(&self, position: usize) -> String {
        match (self.field_at(position), self.group_at(position)) {
            (Some(field), Some(group)) => format!("{}[{group}].{}", self.group_key, field.key),
            (Some(field), None) => field.key.clone(),
            (None, _) => format!("value {}", position + 1),
        }
    }

    /// As the comment beside a value has it.
    pub(crate) fn label_at(&self, position: usize) -> Option<Cow<'_, str>> {
        let field = self.field_at(position)?;
        Some(match (self.group_at(position).map(|group| group + 1), &field.units) {
            (None, None) => Cow::from(&*field.label),
            (None, Some(units)) => format!("{} {{{units}}}", field.label).into(),
            (Some(group), None) => format!("{} {group}", field.label).into(),
            (Some(group), Some(units)) => format!("{} {group} {{{units}}}", field.label).into(),
        })
    }

    pub(crate) fn is_keyed_by_name(&self) -> bool {
        self.fields.first().is_some_and(|field| field.key == "name")
    }

    pub fn has_handle(&self) -> bool {
        self.fields.first().is_some_and(|field| field.kind == FieldKind::Handle)
    }
}
