//! The object store. Its edits check only that a value can be written; `edit` checks the rest.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::history::History;
use crate::index::Index;
use crate::source::Source;
use crate::words::lower_case;
use crate::{Error, Format, Object, ObjectType, Schema, epjson, idf, text};

pub const MAX_MODEL_BYTES: u64 = 200_000_000;
/// A new object gets room for no more values at first, as some types have hundreds of fields.
const USUAL_FIELD_COUNT: usize = 64;

/// Names an object for as long as its document lives; removing others does not change it. The same
/// bytes and the same edits give the same ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(pub(crate) u32);

/// Bytes of the source. The size limit keeps offsets within 32 bits.
pub(crate) type Span = Range<u32>;

pub(crate) fn wide(span: &Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// `whole` runs from the type's first letter to just after the semicolon. `spans` are the
    /// document's spans of the type's name and of each value.
    Text {
        whole: Span,
        spans: Range<u32>,
    },
    /// The object's key under its type.
    Json(Box<str>),
    Added,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub kind: u32,
    pub origin: Origin,
    /// The values, where they are not read from the source's spans.
    pub own: Option<Vec<String>>,
    pub removed: bool,
    pub edited: bool,
    /// Its fields have moved, so the comments that named them no longer fit.
    pub rewritten: bool,
}

impl Record {
    pub fn new(kind: u32, origin: Origin, own: Option<Vec<String>>) -> Self {
        Self { kind, origin, own, removed: false, edited: false, rewritten: false }
    }
}

/// A type that the document has met, whether or not the schema knows it.
#[derive(Clone)]
pub(crate) struct Kind {
    pub name: String,
    pub in_schema: Option<usize>,
    pub members: BTreeSet<ObjectId>,
    /// The number in the name that was last made up for one.
    pub last_number: u64,
}

#[derive(Clone)]
pub struct Document {
    format: Format,
    schema: Arc<Schema>,
    /// The source was written for another schema.
    pub(crate) schema_changed: bool,
    pub(crate) source: Arc<Source>,
    pub(crate) spans: Arc<Vec<Span>>,
    pub(crate) records: Vec<Record>,
    pub(crate) kinds: Vec<Kind>,
    /// Keyed by the lower-case type name.
    kind_numbers: HashMap<Vec<u8>, u32>,
    pub(crate) index: OnceLock<Index>,
    pub(crate) history: History,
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
        let source = Arc::new(Source::from(source));
        let mut document = Self::empty(format, schema);
        document.source = source.clone();
        match format {
            Format::EpJson => epjson::read(&source, &mut document)?,
            Format::Idf | Format::Osm => idf::read(&source, &mut document)?,
        }
        if document.records.is_empty() { Err(Error::Empty) } else { Ok(document) }
    }

    pub fn empty(format: Format, schema: Arc<Schema>) -> Self {
        Self {
            format,
            schema,
            schema_changed: false,
            source: Arc::new(Vec::new().into()),
            spans: Arc::default(),
            records: Vec::new(),
            kinds: Vec::new(),
            kind_numbers: HashMap::default(),
            index: OnceLock::new(),
            history: History::default(),
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Reads the same values by another schema. Objects whose fields differ need a [`Self::rewrite`].
    pub fn set_schema(&mut self, schema: Arc<Schema>) {
        for kind in &mut self.kinds {
            kind.in_schema = schema.number_of(&kind.name);
            // A version can change a name's letter case, about which epJSON is strict.
            if let Some(number) = kind.in_schema {
                kind.name.clone_from(&schema.heading_at(number).name);
            }
        }
        (self.schema, self.schema_changed, self.index) = (schema, true, OnceLock::new());
    }

    /// The bytes that it was read from.
    pub fn source(&self) -> &[u8] {
        &self.source
    }

    pub fn object(&self, id: ObjectId) -> Object<'_> {
        Object { document: self, id }
    }

    /// The object, unless it has been removed.
    pub fn get(&self, id: ObjectId) -> Option<Object<'_>> {
        self.records.get(id.0 as usize).filter(|record| !record.removed).map(|_| self.object(id))
    }

    /// Every object, in the order of the file.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        (0..self.records.len() as u32).filter_map(|id| self.get(ObjectId(id)))
    }

    fn kind(&self, type_name: &str) -> Option<&Kind> {
        let number = self.kind_numbers.get(&lower_case(type_name.as_bytes())[..])?;
        Some(&self.kinds[*number as usize])
    }

    /// The objects of one type, whatever its letter case, in the order of the file.
    pub fn of_type<'a>(&'a self, type_name: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
        self.kind(type_name).into_iter().flat_map(|kind| &kind.members).map(|id| self.object(*id))
    }

    pub fn first(&self, type_name: &str) -> Option<Object<'_>> {
        self.of_type(type_name).next()
    }

    pub fn count(&self, type_name: &str) -> usize {
        self.kind(type_name).map_or(0, |kind| kind.members.len())
    }

    /// Each type that has objects, with their number, in the order of first appearance.
    pub fn types(&self) -> impl Iterator<Item = (&str, usize)> {
        let counted = self.kinds.iter().map(|kind| (kind.name.as_str(), kind.members.len()));
        counted.filter(|(_, count)| *count > 0)
    }

    /// The objects whose type begins with `prefix`, type by type.
    pub fn of_family<'a>(&'a self, prefix: &str) -> impl Iterator<Item = Object<'a>> {
        let family = self.kinds.iter().filter(move |kind| begins_with(&kind.name, prefix));
        family.flat_map(|kind| &kind.members).map(|id| self.object(*id))
    }

    pub fn has_family(&self, prefix: &str) -> bool {
        self.of_family(prefix).next().is_some()
    }

    pub(crate) fn kind_number(&mut self, type_name: &[u8]) -> u32 {
        let key = lower_case(type_name);
        if let Some(number) = self.kind_numbers.get(&key[..]) {
            return *number;
        }
        *self.kind_numbers.entry(key.to_vec()).or_insert_with(|| {
            let written = text(type_name);
            let in_schema = self.schema.number_of(&written);
            let name = in_schema.map_or(&*written, |number| &self.schema.heading_at(number).name);
            let (name, members) = (name.into(), BTreeSet::new());
            self.kinds.push(Kind { name, in_schema, members, last_number: 0 });
            self.kinds.len() as u32 - 1
        })
    }

    pub(crate) fn push(&mut self, record: Record) -> ObjectId {
        let id = ObjectId(self.records.len() as u32);
        if !record.removed {
            self.kinds[record.kind as usize].members.insert(id);
        }
        self.records.push(record);
        id
    }

    /// Puts a record in another's place, and keeps the look-ups in step.
    pub(crate) fn swap(&mut self, id: ObjectId, record: Record) {
        let slot = &mut self.records[id.0 as usize];
        self.kinds[slot.kind as usize].members.remove(&id);
        if !record.removed {
            self.kinds[record.kind as usize].members.insert(id);
        }
        *slot = record;
        self.reindex(id, 0..usize::MAX);
    }

    fn known(&self, type_name: &str) -> Result<&ObjectType, Error> {
        self.schema.get(type_name).ok_or_else(|| Error::UnknownType(type_name.into()))
    }

    /// Adds an object at the end. It has no values, but for the handle that it needs in an OSM.
    pub fn add(&mut self, type_name: &str) -> Result<ObjectId, Error> {
        let known = self.known(type_name)?;
        let mut values = Vec::with_capacity(known.fields.len().min(USUAL_FIELD_COUNT));
        values.extend(known.has_handle().then(new_handle));
        let kind = self.kind_number(type_name.as_bytes());
        let id = self.push(Record { removed: true, ..Record::new(kind, Origin::Added, None) });
        self.store(id, kind, values);
        Ok(id)
    }

    /// Takes out this object alone, whatever points at it.
    pub fn remove(&mut self, id: ObjectId) {
        self.remember(id);
        let record = &mut self.records[id.0 as usize];
        (record.removed, record.edited) = (true, true);
        self.kinds[record.kind as usize].members.remove(&id);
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
        let value = self.writable(value)?.to_owned();
        self.values_to_change(id, position + 1)[position] = value;
        self.reindex(id, position..position + 1);
        Ok(())
    }

    /// Adds blanks, until it has at least so many values.
    pub fn pad(&mut self, id: ObjectId, count: usize) {
        if self.object(id).value_count() < count {
            self.values_to_change(id, count);
        }
    }

    fn values_to_change(&mut self, id: ObjectId, at_least: usize) -> &mut [String] {
        self.remember(id);
        let own = self.records[id.0 as usize].own.take();
        let mut values = own.unwrap_or_else(|| self.object(id).to_values());
        if values.len() < at_least {
            values.resize(at_least, String::new());
        }
        let record = &mut self.records[id.0 as usize];
        record.edited = true;
        record.own.insert(values)
    }

    /// Sets all of an object's values, and so their number. Each keeps its place in the text.
    pub fn set_all(&mut self, id: ObjectId, values: Vec<String>) -> Result<(), Error> {
        let values = self.all_writable(values)?;
        self.store(id, self.records[id.0 as usize].kind, values);
        Ok(())
    }

    /// Replaces an object where it stands. It is laid out afresh, below its author's own comments.
    pub fn rewrite(
        &mut self,
        id: ObjectId,
        type_name: &str,
        values: Vec<String>,
    ) -> Result<(), Error> {
        self.known(type_name)?;
        let (values, kind) = (self.all_writable(values)?, self.kind_number(type_name.as_bytes()));
        self.store(id, kind, values);
        self.records[id.0 as usize].rewritten = true;
        Ok(())
    }

    pub(crate) fn store(&mut self, id: ObjectId, kind: u32, values: Vec<String>) {
        self.remember(id);
        let old = &self.records[id.0 as usize];
        let rewritten = old.rewritten || old.kind != kind;
        let fresh = Record::new(kind, old.origin.clone(), Some(values));
        self.swap(id, Record { edited: true, rewritten, ..fresh });
    }

    fn writable<'a>(&self, value: &'a str) -> Result<&'a str, Error> {
        match self.format {
            _ if memchr::memchr2(0, idf::END_OF_FILE, value.as_bytes()).is_some() => {
                Err(Error::ControlCode)
            }
            Format::Osm => Ok(value.trim_ascii()),
            Format::Idf => idf::check_writable(value.trim_ascii()),
            Format::EpJson => Ok(value),
        }
    }

    fn all_writable(&self, values: Vec<String>) -> Result<Vec<String>, Error> {
        let checked = |value: String| {
            let writable = self.writable(&value)?;
            Ok(if writable.len() == value.len() { value } else { writable.into() })
        };
        values.into_iter().map(checked).collect()
    }

    /// The document in its own format. With no edits these are the bytes that it was read from.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        match self.format {
            Format::EpJson if self.schema_changed || self.source.is_empty() => {
                epjson::write_all(self)
            }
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
                self.check_all_is_known()?;
                idf::write_all(self)
            }
            (from, to) => Err(Error::Inconvertible { from, to }),
        }
    }

    /// Fails on anything in an epJSON that has no field to stand in, and so would be dropped
    /// unseen by a conversion or a change of schema.
    pub fn check_all_is_known(&self) -> Result<(), Error> {
        let stray = epjson::strays(self)?.into_iter().next();
        match stray.map(|(id, field)| (self.object(id), field)) {
            None => Ok(()),
            Some((object, _)) if object.object_type().is_none() => {
                Err(Error::UnknownType(object.type_name().into()))
            }
            Some((object, field)) => {
                Err(Error::UnknownField { type_name: object.type_name().into(), field })
            }
        }
    }
}

/// `Uuid::new_v4` would make a system call for each.
fn new_handle() -> String {
    let uuid = uuid::Builder::from_random_bytes(rand::random()).into_uuid();
    uuid.braced().encode_lower(&mut [0; 38]).to_owned()
}

pub(crate) fn begins_with(name: &str, prefix: &str) -> bool {
    name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
