//! Builds an OSM's loops. Systems are short compositions of what a [`Builder`] does.
//!
//! ```text
//! zones      terminals, a zone's own equipment, and the order in which they run
//! controls   setpoint and availability managers, and the controllers of water coils
//! loops      air and plant loops, outdoor air systems, branches
//! flow       a component's ports; putting one into a stream
//! shared     constant schedules and curves, made once
//! objects    any object, with its fields
//! ```
//!
//! No step scans the model or a loop, so a system costs time in proportion to its size. A step that
//! fails may be half done, so build in a [`Document::transact`].

mod controls;
mod flow;
mod loops;
mod objects;
mod shared;
mod zones;

use std::borrow::Cow;

use bem_building::Deleted;
use bem_document::{Document, Format, Object, ObjectId, Rejected, reject};
use foldhash::HashMap;

pub use self::controls::{control_variable, managers_on};
pub use self::flow::{Stream, node_at, ports_of};
pub use self::loops::{AirLoop, OutdoorAir, PlantLoop};
pub use self::objects::{Fields, Value};
pub use self::shared::Unit;
pub use self::zones::{Turn, equipment_list, turns};

pub struct Builder<'a> {
    pub model: &'a mut Document,
    /// What [`Self::shared`] has made.
    made: HashMap<String, ObjectId>,
}

impl<'a> Builder<'a> {
    pub fn new(model: &'a mut Document) -> Result<Self, Rejected> {
        if model.format() != Format::Osm {
            reject!(
                "Loops are built and changed in OpenStudio models, and this is {}. Load an OSM, or \
                 add HVACTemplate objects with add_object.",
                model.format()
            );
        }
        Ok(Self { model, made: HashMap::default() })
    }

    pub fn object(&self, id: ObjectId) -> Object<'_> {
        self.model.object(id)
    }

    pub fn name(&self, id: ObjectId) -> String {
        self.object(id).name().map(Cow::into_owned).unwrap_or_default()
    }

    /// Deletes objects with their parts, and closes the loops that they were in.
    pub fn delete(&mut self, ids: &[ObjectId]) -> Result<Deleted, Rejected> {
        Ok(bem_building::delete(self.model, ids, true)?)
    }
}
