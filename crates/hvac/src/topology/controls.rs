//! Setpoint managers, availability managers and the controllers of water coils.

use std::borrow::Cow;

use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Object, ObjectId, Rejected, reject};

use super::{Builder, Fields, Stream, Value};
use crate::fields;

const NODE: &str = "setpoint_node_or_nodelist_name";

/// The setpoint managers that act on a node.
pub fn managers_on(node: Object<'_>) -> Vec<Object<'_>> {
    let model = node.document;
    let all = model.referrers(node.id).into_iter().map(|by| (model.object(by.from), by.position));
    all.filter(|&(from, at)| Patterns(NODE).has_field(from, at)).map(|(from, _)| from).collect()
}

/// What a setpoint manager sets.
pub fn control_variable(manager: Object<'_>) -> Cow<'_, str> {
    manager.get_or_default("control_variable").unwrap_or("Temperature".into())
}

impl Builder<'_> {
    /// A `SetpointManager:{kind}`. It takes the place of any that sets the same thing on the node.
    pub fn setpoint_manager(
        &mut self,
        kind: &str,
        name: &str,
        node: ObjectId,
        fields: Fields,
    ) -> Result<ObjectId, Rejected> {
        let kind = format!("SetpointManager:{kind}");
        let known = self.model.schema().find(&format!("OS:{kind}"))?;
        // Where there is a choice of these, the first is the usual one.
        let choices =
            known.fields.iter().filter(|it| ["control_variable", "strategy"].contains(&&*it.key));
        let usual: Vec<_> =
            choices.map(|it| (it.key.clone(), Value::from(it.choices.first()))).collect();
        let mut all: Vec<_> = usual.iter().map(|(key, value)| (&**key, value.clone())).collect();
        all.push((NODE, node.into()));
        all.extend_from_slice(fields);
        let id = self.make(&kind, name, &all)?;
        let sets = control_variable(self.object(id));
        let rivals: Vec<_> = managers_on(self.object(node))
            .into_iter()
            .filter(|it| it.id != id && control_variable(*it).eq_ignore_ascii_case(&sets))
            .map(|it| it.id)
            .collect();
        self.delete(&rivals)?;
        Ok(id)
    }

    /// An `AvailabilityManager:{kind}`, last in a loop's list.
    pub fn availability_manager(
        &mut self,
        owner: ObjectId,
        kind: &str,
        name: &str,
        fields: Fields,
    ) -> Result<ObjectId, Rejected> {
        let Some(list) = self.object(owner).target("availability_manager_list_name") else {
            reject!("{} has no list of availability managers.", self.object(owner));
        };
        let list = list.id;
        let id = self.make(&format!("AvailabilityManager:{kind}"), name, fields)?;
        self.push(list, [id.into()])?;
        Ok(id)
    }

    /// A water coil that stands in an air stream by itself needs a valve. One inside a unit or a
    /// terminal has its air ports free, and is controlled by that.
    pub(super) fn control_coil(&mut self, coil: ObjectId) -> Result<(), Rejected> {
        let action = match bare_type(self.object(coil)) {
            "Coil:Heating:Water" => "Normal",
            "Coil:Cooling:Water" => "Reverse",
            _ => return Ok(()),
        };
        let is_on = |stream| self.inlet_node(coil, stream).is_ok();
        let controllers =
            || self.object(coil).pointed_at_by("OS:Controller:WaterCoil", "water_coil_name");
        if is_on(Stream::Air) && is_on(Stream::Water) && controllers().is_empty() {
            let name = format!("{} Controller", self.name(coil));
            self.make(
                "Controller:WaterCoil",
                &name,
                fields! { water_coil_name: coil, action: action },
            )?;
        }
        Ok(())
    }
}
