//! What each object type's fields are called and what they hold.

mod from_idd;
mod from_json;
mod sdk_names;
mod sdk_needs;
mod supplement;
mod types;

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

pub use self::sdk_names::class_name;
pub use self::types::{Field, FieldKind, Heading, Limit, LooseLink, ObjectType};
use crate::words::lower_case;
use crate::{Error, Rejected, clipped, did_you_mean, reject, same_letters};

/// A set of object types. Each is decoded when first asked for, because a model uses few of them
/// and the published schema takes far longer to parse than a model does.
pub struct Schema {
    /// [`FORMAT`], the headings, then each type.
    packed: Vec<u8>,
    types_start: usize,
    /// In the dictionary's order.
    headings: Vec<(Heading, Range<usize>)>,
    decoded: Vec<OnceLock<Option<ObjectType>>>,
    /// Keyed by the lower-case type name.
    numbers: HashMap<Vec<u8>, usize>,
}

/// A type as a published schema has it.
#[derive(Default)]
struct Draft {
    heading: Heading,
    object_type: ObjectType,
    /// The lists that the type's own name is in.
    class_lists: Vec<String>,
}

const FORMAT: u8 = 2;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<{ 64 << 20 }>()
}

fn unusable(error: impl ToString) -> Error {
    Error::Schema(error.to_string())
}

impl Schema {
    /// Reads an `Energy+.schema.epJSON`.
    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        Self::pack(from_json::drafts(json).map_err(unusable)?)
    }

    /// Reads an Input Data Dictionary, the form in which the SDK describes OSM.
    pub fn from_idd(idd: &str) -> Result<Self, Error> {
        Self::pack(from_idd::drafts(idd))
    }

    fn pack(mut drafts: Vec<Draft>) -> Result<Self, Error> {
        if drafts.is_empty() {
            return Err(unusable("it has no object types"));
        }
        supplement::complete(&mut drafts);
        let (mut headings, mut bodies) = (Vec::new(), Vec::new());
        for Draft { heading, object_type, .. } in drafts {
            let start = bodies.len();
            bincode::serde::encode_into_std_write(&object_type, &mut bodies, config())
                .map_err(unusable)?;
            headings.push((Heading { name: object_type.name, ..heading }, start..bodies.len()));
        }
        let headings = bincode::serde::encode_to_vec(headings, config()).map_err(unusable)?;
        Self::from_packed([&[FORMAT][..], &headings, &bodies].concat())
    }

    /// Reads what [`Schema::packed`] gave.
    pub fn from_packed(packed: Vec<u8>) -> Result<Self, Error> {
        let Some((&FORMAT, rest)) = packed.split_first() else {
            return Err(unusable("it was packed by another version"));
        };
        let (headings, length): (Vec<(Heading, Range<usize>)>, _) =
            bincode::serde::decode_from_slice(rest, config()).map_err(unusable)?;
        if headings.last().is_none_or(|(_, range)| range.end != rest.len() - length) {
            return Err(unusable("it is truncated"));
        }
        let numbers = headings
            .iter()
            .map(|(heading, _)| heading.name.as_bytes().to_ascii_lowercase())
            .zip(0..)
            .collect();
        let decoded = headings.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { packed, types_start: 1 + length, headings, decoded, numbers })
    }

    pub fn packed(&self) -> &[u8] {
        &self.packed
    }

    pub(crate) fn number_of(&self, type_name: &str) -> Option<usize> {
        self.numbers.get(&lower_case(type_name.as_bytes())[..]).copied()
    }

    pub(crate) fn heading_at(&self, number: usize) -> &Heading {
        &self.headings[number].0
    }

    pub(crate) fn at(&self, number: usize) -> Option<&ObjectType> {
        let decode = || {
            let bytes = self.packed[self.types_start..].get(self.headings[number].1.clone())?;
            Some(bincode::serde::decode_from_slice(bytes, config()).ok()?.0)
        };
        self.decoded[number].get_or_init(decode).as_ref()
    }

    /// A type by name, whatever its letter case.
    pub fn get(&self, type_name: &str) -> Option<&ObjectType> {
        self.at(self.number_of(type_name)?)
    }

    pub fn heading(&self, type_name: &str) -> Option<&Heading> {
        Some(self.heading_at(self.number_of(type_name)?))
    }

    pub fn headings(&self) -> impl Iterator<Item = &Heading> + Clone {
        self.headings.iter().map(|(heading, _)| heading)
    }

    pub fn types(&self) -> impl Iterator<Item = &ObjectType> {
        (0..self.headings.len()).filter_map(|number| self.at(number))
    }

    /// A type as a caller spells it: `OS:Coil:Heating:Gas`, `OS_Coil_Heating_Gas` or `CoilHeatingGas`.
    pub fn find(&self, given: &str) -> Result<&ObjectType, Rejected> {
        let names = self.headings().map(|heading| heading.name.as_str());
        let is_meant = |name: &&str| {
            same_letters(name, given)
                || name.strip_prefix("OS:").is_some_and(|bare| same_letters(bare, given))
        };
        let by_class = || self.get(&sdk_names::type_of_class(given)?);
        match self.get(given).or_else(by_class).or_else(|| self.get(names.clone().find(is_meant)?))
        {
            Some(known) => Ok(known),
            None => reject!(
                "Unknown object type {:?}: it was not found in the schema.{} search_schema finds types.",
                clipped(given, 100),
                did_you_mean(given, names)
            ),
        }
    }
}
