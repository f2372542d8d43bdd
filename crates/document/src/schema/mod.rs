//! What each object type's fields are called and what they hold.

mod from_idd;
mod from_json;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum FieldKind {
    #[default]
    Text,
    /// A number where the value reads as one, otherwise a word such as `Autosize`.
    Number,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// The epJSON name: `begin_month`.
    pub key: String,
    /// The IDD name: `Begin Month`.
    pub label: String,
    pub kind: FieldKind,
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectType {
    pub name: String,
    pub fields: Vec<Field>,
    /// The fields that repeat after the fixed ones, such as a vertex.
    pub group: Vec<Field>,
    /// The epJSON array that holds the groups.
    pub group_key: String,
}

impl ObjectType {
    pub fn field_at(&self, position: usize) -> Option<&Field> {
        match position.checked_sub(self.fields.len()) {
            None => self.fields.get(position),
            Some(offset) => self.group.get(offset.checked_rem(self.group.len())?),
        }
    }

    pub(crate) fn is_named(&self) -> bool {
        self.fields.first().is_some_and(|field| field.key == "name")
    }
}

/// A set of object types. Each is decoded when first asked for, because a model uses few of them
/// and the published schema takes far longer to parse than a model does.
pub struct Schema {
    /// [`FORMAT`], the index, then each type.
    packed: Vec<u8>,
    types_start: usize,
    /// Keyed by the lower-case type name.
    index: BTreeMap<String, (Range<usize>, OnceLock<Option<ObjectType>>)>,
}

const FORMAT: u8 = 1;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<{ 64 << 20 }>()
}

fn unusable(error: impl ToString) -> Error {
    Error::Schema(error.to_string())
}

impl Schema {
    /// Reads an `Energy+.schema.epJSON`.
    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        Self::pack(&from_json::object_types(json).map_err(unusable)?)
    }

    /// Reads an Input Data Dictionary, the form in which the SDK describes OSM.
    pub fn from_idd(idd: &str) -> Result<Self, Error> {
        Self::pack(&from_idd::object_types(idd))
    }

    fn pack(types: &[ObjectType]) -> Result<Self, Error> {
        if types.is_empty() {
            return Err(unusable("it has no object types"));
        }
        let (mut index, mut bodies) = (Vec::new(), Vec::new());
        for object_type in types {
            let start = bodies.len();
            bincode::serde::encode_into_std_write(object_type, &mut bodies, config())
                .map_err(unusable)?;
            index.push((object_type.name.to_ascii_lowercase(), start..bodies.len()));
        }
        let index = bincode::serde::encode_to_vec(index, config()).map_err(unusable)?;
        Self::from_packed([&[FORMAT][..], &index, &bodies].concat())
    }

    /// Reads what [`Schema::packed`] gave.
    pub fn from_packed(packed: Vec<u8>) -> Result<Self, Error> {
        let Some((&FORMAT, rest)) = packed.split_first() else {
            return Err(unusable("it was packed by another version"));
        };
        let (index, length): (Vec<(String, Range<usize>)>, _) =
            bincode::serde::decode_from_slice(rest, config()).map_err(unusable)?;
        if index.last().is_none_or(|(_, range)| range.end != rest.len() - length) {
            return Err(unusable("it is truncated"));
        }
        let index = index.into_iter().map(|(key, range)| (key, (range, OnceLock::new()))).collect();
        Ok(Self { packed, types_start: 1 + length, index })
    }

    pub fn packed(&self) -> &[u8] {
        &self.packed
    }

    /// A type by name, whatever its letter case.
    pub fn get(&self, type_name: &str) -> Option<&ObjectType> {
        let (range, decoded) = self.index.get(&type_name.to_ascii_lowercase())?;
        let decode = || {
            let bytes = self.packed[self.types_start..].get(range.clone())?;
            Some(bincode::serde::decode_from_slice(bytes, config()).ok()?.0)
        };
        decoded.get_or_init(decode).as_ref()
    }

    pub fn types(&self) -> impl Iterator<Item = &ObjectType> {
        self.index.keys().filter_map(|key| self.get(key))
    }
}
