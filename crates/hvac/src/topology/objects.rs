//! Makes objects and sets their fields, checked against the schema.

use bem_document::{ObjectId, ObjectType, Rejected, did_you_mean, reject};

use super::Builder;

/// Leaves room, below the engine's 100 characters, for the number that makes a name free.
const LONGEST_NAME: usize = 95;

#[derive(Clone, Debug)]
pub enum Value {
    Text(String),
    Link(ObjectId),
    /// The field stays as it is.
    Unset,
}

/// What [`fields!`](crate::fields) gives.
pub type Fields<'a> = &'a [(&'a str, Value)];

/// `fields! { rated_cop: 3.2, fan_name: fan, "100_outdoor_air_in_cooling": true }`
#[macro_export]
macro_rules! fields {
    ($($key:tt: $value:expr),* $(,)?) => {
        &[$((stringify!($key).trim_matches('"'), $crate::topology::Value::from($value))),*]
    };
}

macro_rules! written_as_text {
    ($($from:ty),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::Text(value.to_string())
            }
        }
    )*};
}
written_as_text!(f64, i32, u32, usize, &str, String, &String);

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::from(if value { "Yes" } else { "No" })
    }
}

impl From<ObjectId> for Value {
    fn from(id: ObjectId) -> Self {
        Self::Link(id)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unset, Into::into)
    }
}

impl Builder<'_> {
    /// A complete object of a type, which goes without its `OS:`. A name that is taken gets a
    /// number. Unless `fields` say otherwise it is always available, and is sized by the engine.
    pub fn make(&mut self, kind: &str, name: &str, fields: Fields) -> Result<ObjectId, Rejected> {
        let id = self.named(&format!("OS:{kind}"), name)?;
        self.set(id, fields)?;
        bem_building::complete(self.model, id)?;
        let schema = self.model.schema().clone();
        for (at, field) in schema.find(&self.object(id).type_name())?.fields.iter().enumerate() {
            if field.default.is_some() || !self.object(id).value(at).is_empty() {
                continue;
            }
            if field.key.starts_with("availability_schedule") {
                let schedule = self.always_on()?;
                bem_building::wiring::point_at(self.model, id, at, schedule)?;
            } else if let Some(automatic) = field.choice("Autosize") {
                self.model.set_at(id, at, automatic)?;
            }
        }
        self.model.check_complete(id)?;
        Ok(id)
    }

    /// An object that has only a name.
    pub(super) fn named(&mut self, type_name: &str, name: &str) -> Result<ObjectId, Rejected> {
        let id = self.model.add(type_name)?;
        self.give_name(id, name).map(|()| id)
    }

    /// Names a new object as near to `name` as is free and as the engine can read.
    pub fn give_name(&mut self, id: ObjectId, name: &str) -> Result<(), Rejected> {
        let Some(at) = self.object(id).object_type().and_then(|known| known.name_at) else {
            return Ok(());
        };
        let mut name = name.replace(|c: char| ",;!".contains(c) || c.is_control(), " ");
        // Made names differ at both ends: the zone comes first, and the part last.
        let starts = || name.char_indices().map(|(at, _)| at);
        if name.len() > LONGEST_NAME && starts().count() > LONGEST_NAME {
            let half = LONGEST_NAME / 2;
            let (head, tail) = (starts().nth(half), starts().nth_back(half - 1));
            name.replace_range(head.unwrap_or(0)..tail.unwrap_or(0), "~");
        }
        self.model.set_at(id, at, &self.model.free_name(id, name.trim()))?;
        Ok(())
    }

    /// Refuses a caller's own name for a new object, if [`Self::make`] would have to change it.
    pub fn check_name(&mut self, kind: &str, name: &str) -> Result<(), Rejected> {
        let length = name.trim().chars().count();
        if !(1..=LONGEST_NAME).contains(&length) {
            reject!("A name has from 1 to {LONGEST_NAME} characters, and this one has {length}.");
        }
        let trial = self.model.create(&format!("OS:{kind}"), name)?;
        self.model.remove(trial);
        Ok(())
    }

    pub fn set(&mut self, id: ObjectId, fields: Fields) -> Result<(), Rejected> {
        for (key, value) in fields {
            let object = self.object(id);
            let Some(at) = object.position(key) else {
                let known = object.object_type().into_iter().flat_map(|known| &known.fields);
                let near = did_you_mean(key, known.map(|field| &field.key));
                reject!("{object} has no field {key:?}.{near}");
            };
            self.set_at(id, at, value)?;
        }
        Ok(())
    }

    /// Appends values to an object's repeating groups, from the start of a new group.
    pub fn push(
        &mut self,
        id: ObjectId,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<(), Rejected> {
        let object = self.object(id);
        let layout = |known: &ObjectType| (known.fields.len(), known.group.len());
        let (fixed, size) = object.object_type().map_or((0, 0), layout);
        let (start, mut count) = (fixed + size * object.group_starts().len(), 0_usize);
        for value in values {
            self.set_at(id, start + count, &value)?;
            count += 1;
        }
        // The SDK reads whole groups only.
        self.model.pad(id, start + count.next_multiple_of(size.max(1)));
        Ok(())
    }

    pub(super) fn set_at(&mut self, id: ObjectId, at: usize, to: &Value) -> Result<(), Rejected> {
        let object = self.object(id);
        let Some(field) = object.field_at(at) else { reject!("{object} has no value {}.", at + 1) };
        let text = match to {
            Value::Unset => return Ok(()),
            Value::Text(text) => field.choice(text).unwrap_or(text).to_owned(),
            Value::Link(target) => {
                let target = self.object(*target);
                let takes_any = field.refers_to.iter().all(|list| list == "AllObjects");
                if !takes_any && !target.object_type().is_some_and(|known| field.admits(known)) {
                    reject!("{target} cannot be the {} of {object}.", field.key);
                }
                target.handle().into()
            }
        };
        self.model.set_at(id, at, &text)?;
        match self.object(id).bad_values(at..at + 1).next() {
            Some(finding) => Err(Rejected(finding.message)),
            None => Ok(()),
        }
    }
}
