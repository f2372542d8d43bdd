//! Edits as a caller asks for them, checked against the schema. A failed one may be half done, so
//! make them in a [`Document::transact`].

mod assign;
mod fields;
mod find;
mod names;

pub use self::assign::{Fields, UnknownNames};
pub use self::names::Renamed;
use crate::{Document, ObjectId, Rejected, reject};

impl Document {
    /// Adds an object that has only its name. An OSM object with none is given one, as the SDK would.
    pub fn create(&mut self, type_name: &str, name: &str) -> Result<ObjectId, Rejected> {
        let schema = self.schema().clone();
        let known = schema.find(type_name)?;
        if let Some(first) = self.first(&known.name).filter(|_| known.is_unique) {
            reject!(
                "{first} already exists, and a model has at most one. Change it with update_object."
            );
        }
        let id = self.add(&known.name)?;
        match (known.name_at, name.trim()) {
            (Some(at), "") if known.has_handle() => {
                let name = self.make_up_a_name(id);
                self.set_at(id, at, &name)?;
            }
            (Some(at), name) if !name.is_empty() => {
                self.check_name(id, name)?;
                self.set_at(id, at, name)?;
            }
            _ => {}
        }
        Ok(id)
    }

    /// Adds a copy of this object alone, under `name` if its type has names.
    pub fn copy(&mut self, original: ObjectId, name: &str) -> Result<ObjectId, Rejected> {
        let (type_name, mut values) =
            (self.object(original).type_name().into_owned(), self.object(original).to_values());
        let id = self.create(&type_name, name)?;
        let fresh = self.object(id).to_values();
        values.resize(values.len().max(fresh.len()), String::new());
        values[..fresh.len()].clone_from_slice(&fresh);
        self.set_all(id, values)?;
        Ok(id)
    }

    /// Fails if a required field is blank.
    pub fn check_complete(&self, id: ObjectId) -> Result<(), Rejected> {
        let object = self.object(id);
        let missing: Vec<_> =
            object.missing().filter_map(|finding| finding.field).take(20).collect();
        if !missing.is_empty() {
            reject!(
                "Validation failed: {object} lacks the required {}. describe_object_type shows what each holds.",
                missing.join(", ")
            );
        }
        Ok(())
    }
}
