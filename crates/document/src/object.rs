//! One object, as it reads now.

use std::borrow::Cow;
use std::fmt;

use serde_json::{Map, Value as Json};

use crate::document::{Origin, Record, Span, wide};
use crate::source::Source;
use crate::{Document, Field, FieldKind, Format, ObjectId, ObjectType, clipped, idf, number, text};

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub document: &'a Document,
    pub id: ObjectId,
}

impl<'a> Object<'a> {
    pub(crate) fn record(self) -> &'a Record {
        &self.document.records[self.id.0 as usize]
    }

    /// As the schema spells it, if the schema has it.
    pub fn type_name(self) -> Cow<'a, str> {
        Cow::Borrowed(&self.document.kinds[self.record().kind as usize].name)
    }

    pub fn is(self, type_name: &str) -> bool {
        self.type_name().eq_ignore_ascii_case(type_name)
    }

    pub fn object_type(self) -> Option<&'a ObjectType> {
        self.document.schema().at(self.document.kinds[self.record().kind as usize].in_schema?)
    }

    pub fn field_at(self, position: usize) -> Option<&'a Field> {
        self.object_type()?.field_at(position)
    }

    pub fn position(self, field: &str) -> Option<usize> {
        self.object_type()?.fields.iter().position(|known| known.key == field)
    }

    /// `None` if it is blank, or the type has no names.
    pub fn name(self) -> Option<Cow<'a, str>> {
        Some(self.value(self.object_type()?.name_at?)).filter(|name| !name.is_empty())
    }

    /// An OSM's UUID. In the other formats `#` and a number, which holds while the model is open.
    pub fn handle(self) -> Cow<'a, str> {
        match self.document.format() {
            Format::Osm => self.value(0),
            Format::Idf | Format::EpJson => format!("#{}", self.id.0).into(),
        }
    }

    /// A field by its epJSON name; `None` when it is blank or the type has no such field.
    pub fn get(self, field: &str) -> Option<Cow<'a, str>> {
        Some(self.value(self.position(field)?)).filter(|value| !value.is_empty())
    }

    /// A field, or else its default.
    pub fn get_or_default(self, field: &str) -> Option<Cow<'a, str>> {
        let default = || self.field_at(self.position(field)?)?.default.as_deref().map(Cow::from);
        self.get(field).or_else(default)
    }

    /// A field or its default, if that is a number.
    pub fn number(self, field: &str) -> Option<f64> {
        number(&self.get_or_default(field)?)
    }

    /// The spans of its values in IDF or OSM text.
    pub(crate) fn spans(self) -> &'a [Span] {
        match &self.record().origin {
            Origin::Text { spans, .. } => &self.document.spans[wide(spans)][1..],
            Origin::Json(_) | Origin::Added => &[],
        }
    }

    pub(crate) fn read(self, span: &Span) -> Cow<'a, str> {
        if let Source::Plain(text) = &*self.document.source {
            return text[wide(span)].into();
        }
        let value = text(&self.document.source[wide(span)]);
        if self.document.format() == Format::Osm { idf::unescape_from_osm(value) } else { value }
    }

    /// The value at a position; blank past the end.
    pub fn value(self, position: usize) -> Cow<'a, str> {
        let value = match &self.record().own {
            Some(own) => own.get(position).map(Cow::from),
            None => self.spans().get(position).map(|span| self.read(span)),
        };
        value.unwrap_or_default()
    }

    /// Whether the value at a position is this text, whatever its letter case.
    pub fn holds(self, position: usize, text: &str) -> bool {
        // Nearly always the case is the same too, and that is far quicker to see.
        let value = self.value(position);
        value == text || value.eq_ignore_ascii_case(text)
    }

    pub fn value_count(self) -> usize {
        self.record().own.as_ref().map_or_else(|| self.spans().len(), Vec::len)
    }

    pub fn values(self) -> impl ExactSizeIterator<Item = Cow<'a, str>> {
        (0..self.value_count()).map(move |position| self.value(position))
    }

    pub fn to_values(self) -> Vec<String> {
        self.values().map(String::from).collect()
    }

    /// Where each repeating group begins, leaving out blank ones at the end.
    pub fn group_starts(self) -> impl ExactSizeIterator<Item = usize> + use<> {
        let (fixed, size) =
            self.object_type().map_or((0, 0), |known| (known.fields.len(), known.group.len()));
        let last =
            (fixed..self.value_count()).rev().find(|&at| size > 0 && !self.value(at).is_empty());
        (fixed..last.map_or(0, |last| last + 1)).step_by(size.max(1))
    }

    /// A value for people: in an OSM, the name of what a handle points at.
    pub fn shown(self, position: usize) -> Cow<'a, str> {
        let is_pointer = self.document.format() == Format::Osm
            && self.field_at(position).is_some_and(|field| !field.refers_to.is_empty());
        let name = is_pointer.then(|| self.target_at(position)?.name());
        name.flatten().unwrap_or_else(|| self.value(position))
    }

    /// The same, or where that is blank, its default.
    pub fn shown_or_default(self, position: usize) -> Cow<'a, str> {
        let default = || self.field_at(position)?.default.as_deref().map(Cow::from);
        Some(self.shown(position)).filter(|it| !it.is_empty()).or_else(default).unwrap_or_default()
    }

    /// What is shown, as JSON: a number where the field holds one, and null where it is blank.
    pub fn json_at(self, position: usize) -> Json {
        match (self.shown(position), self.field_at(position)) {
            (value, _) if value.is_empty() => Json::Null,
            (value, Some(field)) => field.typed(&value),
            (value, None) => value.into(),
        }
    }

    /// The fields that `wanted` picks, by key. It leaves out the name and the handle.
    pub fn fields(self, wanted: impl Fn(&Field) -> bool) -> Map<String, Json> {
        let fields =
            self.object_type().into_iter().flat_map(|known| known.fields.iter().enumerate());
        fields
            .filter(|(_, field)| {
                field.key != "name" && field.kind != FieldKind::Handle && wanted(field)
            })
            .map(|(position, field)| (field.key.clone(), self.json_at(position)))
            .collect()
    }

    /// Each repeating group as an object.
    pub fn groups(self) -> impl ExactSizeIterator<Item = Json> {
        let group = self.object_type().map_or(&[][..], |known| &known.group);
        self.group_starts().map(move |start| {
            let keyed =
                (start..).zip(group).map(|(at, field)| (field.key.clone(), self.json_at(at)));
            keyed.filter(|(_, value)| !value.is_null()).collect()
        })
    }
}

/// `Schedule:File "Occupancy"`, as messages name an object.
impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&clipped(&self.type_name(), 100))?;
        match (self.name(), self.object_type()) {
            (Some(name), _) => write!(f, " \"{}\"", clipped(&name, 200)),
            (None, Some(known)) if known.is_unique => Ok(()),
            (None, _) => write!(f, " {}", clipped(&self.handle(), 40)),
        }
    }
}
