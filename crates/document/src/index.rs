//! Finds objects by a name or handle that they have, or that they mention.
//!
//! Entries are only ever added, so an edit or a rollback costs no search. A look-up gives
//! candidates, which its caller checks against the objects as they are now.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::references::identifiers;
use crate::{Document, FieldKind, Object, ObjectId, ObjectType};

/// What the engine puts between the parts of a name that it makes.
const JOINTS: [u8; 3] = *b" :-";
/// More than two names of the greatest length can have.
const MAX_JOINTS: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Index {
    pub names: Table,
    pub mentions: Table,
    /// How each mention begins and ends. Few calls need it, so it is made apart from the others.
    ends: OnceLock<Table>,
}

#[derive(Clone, Default)]
pub(crate) struct Table(HashMap<u64, SmallVec<[ObjectId; 4]>>);

impl Table {
    /// Ignores the case of ASCII letters, as the engine does. That also makes a few other bytes
    /// alike, which only adds a candidate.
    fn key(&self, text: &str) -> u64 {
        const CASE: u8 = b'a' ^ b'A';
        let mut hasher = self.0.hasher().build_hasher();
        let (words, rest) = text.as_bytes().as_chunks();
        let last = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
        for word in words.iter().map(|word| u64::from_ne_bytes(*word)).chain([last]) {
            hasher.write_u64(word | u64::from_ne_bytes([CASE; 8]));
        }
        hasher.finish()
    }

    fn add(&mut self, text: &str, id: ObjectId) {
        if text.is_empty() {
            return;
        }
        let ids = self.0.entry(self.key(text)).or_default();
        if let Err(place) = ids.binary_search(&id) {
            ids.insert(place, id);
        }
    }

    /// In the order of the file.
    pub fn candidates(&self, text: &str) -> &[ObjectId] {
        self.0.get(&self.key(text)).map_or(&[], SmallVec::as_slice)
    }

    fn add_ends(&mut self, object: Object, positions: Range<usize>) {
        let Some(known) = object.object_type() else { return };
        let can_name = |at: &usize| {
            known.field_at(*at).is_some_and(|field| {
                field.is_link() || known.name_at == Some(*at) && known.allows_namesakes()
            })
        };
        let positions = positions.start..positions.end.min(linking_count(object, known));
        let values = positions.filter(can_name).map(|at| object.value(at));
        for value in values.filter(|value| !value.starts_with('{')) {
            let joints = value.bytes().enumerate().filter(|(_, byte)| JOINTS.contains(byte));
            for (at, _) in joints.take(MAX_JOINTS) {
                self.add(&value[..at], object.id);
                self.add(&value[at + 1..], object.id);
            }
        }
    }
}

/// How many of its values could be links. Vertices and the like are most of a model, and are none.
fn linking_count(object: Object, known: &ObjectType) -> usize {
    let repeats_a_link = known.group.iter().any(|field| field.is_link());
    object.value_count().min(if repeats_a_link { usize::MAX } else { known.fields.len() })
}

impl Index {
    fn add(&mut self, object: Object, positions: Range<usize>) {
        self.ends.get_mut().into_iter().for_each(|ends| ends.add_ends(object, positions.clone()));
        let Some(known) = object.object_type() else { return };
        for position in positions.start..positions.end.min(linking_count(object, known)) {
            let Some(field) = known.field_at(position) else { break };
            if field.kind == FieldKind::Handle || known.name_at == Some(position) {
                self.names.add(&object.value(position), object.id);
            }
            if field.is_code() {
                let line = object.value(position);
                identifiers(&line).for_each(|word| self.mentions.add(&line[word], object.id));
            } else if field.is_link() {
                self.mentions.add(&object.value(position), object.id);
            }
        }
    }
}

impl Document {
    pub(crate) fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            index.names.0.reserve(self.records.len());
            index.mentions.0.reserve(self.records.len());
            self.objects().for_each(|object| index.add(object, 0..usize::MAX));
            index
        })
    }

    /// Among others, every object with a link that begins or ends with `name`, and has more after or
    /// before a space, a colon or a dash.
    pub fn may_mention_in_part(&self, name: &str) -> impl Iterator<Item = Object<'_>> + use<'_> {
        let ends = self.index().ends.get_or_init(|| {
            let mut ends = Table::default();
            self.objects().for_each(|object| ends.add_ends(object, 0..usize::MAX));
            ends
        });
        ends.candidates(name).iter().filter_map(|id| self.get(*id))
    }

    /// The first look-up would do this; a caller who wants quick look-ups does it ahead.
    pub fn build_index(&self) {
        _ = self.may_mention_in_part("");
    }

    pub(crate) fn reindex(&mut self, id: ObjectId, positions: Range<usize>) {
        if let Some(mut index) = self.index.take() {
            index.add(self.object(id), positions);
            self.index = index.into();
        }
    }
}
