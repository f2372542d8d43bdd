//! The object store.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Error, ObjectType, Schema, epjson, idf, text};

pub const MAX_MODEL_BYTES: u64 = 200_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Osm,
    Idf,
    EpJson,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "osm" => Some(Self::Osm),
            "idf" | "imf" | "expidf" => Some(Self::Idf),
            "epjson" | "json" => Some(Self::EpJson),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Osm => "osm",
            Self::Idf => "idf",
            Self::EpJson => "epJSON",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Osm => "OSM",
            Self::Idf => "IDF",
            Self::EpJson => "epJSON",
        })
    }
}

/// Names an object for as long as its document lives; removing others does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(usize);

#[derive(Clone, Debug, Default)]
pub(crate) struct Value {
    /// Where the value stood in IDF or OSM text.
    pub span: Option<Range<u32>>,
    /// The value, when it is not what the span holds.
    pub own: Option<Box<str>>,
}

impl Value {
    pub fn new(value: &str) -> Self {
        Self { span: None, own: Some(value.into()) }
    }

    pub fn bytes<'a>(&'a self, source: &'a [u8]) -> &'a [u8] {
        match (&self.own, &self.span) {
            (Some(own), _) => own.as_bytes(),
            (None, Some(span)) => &source[span.start as usize..span.end as usize],
            (None, None) => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// From the type's first letter to just after the semicolon.
    Text(Range<usize>),
    /// The object's key under its type.
    Json(String),
    Added,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub type_name: Value,
    pub values: Vec<Value>,
    pub origin: Origin,
    pub edited: bool,
    pub removed: bool,
}

impl Record {
    pub fn new(type_name: Value, values: Vec<Value>, origin: Origin) -> Self {
        Self { type_name, values, origin, edited: false, removed: false }
    }
}

#[derive(Clone)]
pub struct Document {
    format: Format,
    schema: Arc<Schema>,
    pub(crate) source: Vec<u8>,
    pub(crate) records: Vec<Record>,
    /// Keyed by the lower-case type name.
    by_type: HashMap<Vec<u8>, Vec<ObjectId>>,
}

pub(crate) fn check_is_text(bytes: &[u8]) -> Result<(), Error> {
    if bytes.len() as u64 > MAX_MODEL_BYTES {
        return Err(Error::TooLarge);
    }
    memchr::memchr(0, bytes).map_or(Ok(()), |_| Err(Error::Binary))
}

impl Document {
    /// Objects of types that the schema lacks are kept; only their fields have no names.
    pub fn parse(source: Vec<u8>, format: Format, schema: Arc<Schema>) -> Result<Self, Error> {
        check_is_text(&source)?;
        let records = match format {
            Format::EpJson => epjson::read(&source, &schema)?,
            Format::Idf | Format::Osm => idf::objects(&source).collect::<Result<_, _>>()?,
        };
        if records.is_empty() {
            return Err(Error::Empty);
        }
        let mut document = Self { format, schema, source, records, by_type: HashMap::new() };
        (0..document.records.len()).for_each(|index| document.index(ObjectId(index)));
        Ok(document)
    }

    fn index(&mut self, id: ObjectId) {
        let key = self.records[id.0].type_name.bytes(&self.source).to_ascii_lowercase();
        self.by_type.entry(key).or_default().push(id);
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn object(&self, id: ObjectId) -> Object<'_> {
        Object { document: self, id }
    }

    /// Every object, in the order of the file.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.present((0..self.records.len()).map(ObjectId))
    }

    /// The objects of one type, whatever its letter case, in the order of the file.
    pub fn of_type<'a>(&'a self, type_name: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
        let ids = self.by_type.get(type_name.to_ascii_lowercase().as_bytes());
        self.present(ids.into_iter().flatten().copied())
    }

    pub fn first(&self, type_name: &str) -> Option<Object<'_>> {
        self.of_type(type_name).next()
    }

    /// Whether any object's type begins with `prefix`.
    pub fn has_family(&self, prefix: &str) -> bool {
        let prefix = prefix.to_ascii_lowercase();
        let mut family = self.by_type.iter().filter(|(key, _)| key.starts_with(prefix.as_bytes()));
        family.any(|(_, ids)| self.present(ids.iter().copied()).next().is_some())
    }

    fn present(&self, ids: impl Iterator<Item = ObjectId>) -> impl Iterator<Item = Object<'_>> {
        ids.filter(|id| !self.records[id.0].removed).map(|id| self.object(id))
    }

    /// Adds an object with no values at the end.
    pub fn add(&mut self, type_name: &str) -> Result<ObjectId, Error> {
        let known =
            self.schema.get(type_name).ok_or_else(|| Error::UnknownType(type_name.into()))?;
        self.records.push(Record::new(Value::new(&known.name), Vec::new(), Origin::Added));
        let id = ObjectId(self.records.len() - 1);
        self.index(id);
        Ok(id)
    }

    pub fn remove(&mut self, id: ObjectId) {
        self.records[id.0].removed = true;
    }

    pub fn set(&mut self, id: ObjectId, field: &str, value: &str) -> Result<(), Error> {
        let object = self.object(id);
        let position = object.position(field).ok_or_else(|| Error::UnknownField {
            type_name: object.type_name().into(),
            field: field.into(),
        })?;
        self.set_at(id, position, value)
    }

    /// Sets a value by position, which reaches into repeating groups too.
    pub fn set_at(&mut self, id: ObjectId, position: usize, value: &str) -> Result<(), Error> {
        if self.object(id).value(position) == value {
            return Ok(());
        }
        let stored = match self.format {
            Format::Osm => idf::escape_for_osm(value.trim_ascii()),
            Format::Idf => idf::check_writable(value.trim_ascii())?.into(),
            Format::EpJson => value.into(),
        };
        let record = &mut self.records[id.0];
        if record.values.len() <= position {
            record.values.resize_with(position + 1, Value::default);
        }
        record.values[position].own = Some(stored.into());
        record.edited = true;
        Ok(())
    }

    /// The document in its own format. With no edits these are the bytes that it was read from.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        match self.format {
            Format::EpJson => epjson::write_edits(self),
            Format::Idf | Format::Osm => Ok(idf::write_edits(self)),
        }
    }

    /// The document as IDF or as epJSON. Comments do not carry over.
    pub fn convert(&self, to: Format) -> Result<Vec<u8>, Error> {
        match (self.format, to) {
            (from, to) if from == to => self.to_bytes(),
            (Format::Idf, Format::EpJson) => epjson::write_all(self),
            (Format::EpJson, Format::Idf) => {
                epjson::check_all_is_known(self)?;
                idf::write_all(self)
            }
            (from, to) => Err(Error::Inconvertible { from, to }),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    document: &'a Document,
    pub id: ObjectId,
}

impl<'a> Object<'a> {
    pub(crate) fn record(self) -> &'a Record {
        &self.document.records[self.id.0]
    }

    pub fn type_name(self) -> Cow<'a, str> {
        text(self.record().type_name.bytes(&self.document.source))
    }

    pub fn object_type(self) -> Option<&'a ObjectType> {
        self.document.schema.get(&self.type_name())
    }

    fn position(self, field: &str) -> Option<usize> {
        self.object_type()?.fields.iter().position(|known| known.key == field)
    }

    /// A field by its epJSON name; `None` when it is blank or the type has no such field.
    pub fn get(self, field: &str) -> Option<Cow<'a, str>> {
        Some(self.value(self.position(field)?)).filter(|value| !value.is_empty())
    }

    /// The value at a position; blank past the end.
    pub fn value(self, position: usize) -> Cow<'a, str> {
        let stored = self.record().values.get(position);
        let value = text(stored.map_or(&[], |value| value.bytes(&self.document.source)));
        match self.document.format {
            Format::Osm => idf::unescape_from_osm(value),
            Format::Idf | Format::EpJson => value,
        }
    }

    pub fn values(self) -> impl ExactSizeIterator<Item = Cow<'a, str>> {
        (0..self.record().values.len()).map(move |position| self.value(position))
    }
}

/// `Schedule:File "Occupancy"`, as messages name an object.
impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.type_name())?;
        self.get("name").map_or(Ok(()), |name| write!(f, " \"{name}\""))
    }
}
