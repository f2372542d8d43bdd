//! How loops are connected. In an OSM, components and nodes alternate, and an `OS:Connection` joins
//! each outlet to the next inlet. The other formats join components by the names of their nodes.

pub mod named;
mod paths;
mod unplug;

use bem_document::{Document, Error, Object, ObjectId};

pub use self::paths::{INLET_MIXER, MANIFOLDS, PIPEWORK, Side, beyond, forks, streams, trunk};
pub use self::paths::{branches, loop_of, members, neighbours, served_by};
pub use self::unplug::{Spare, bridge, unplug};

pub const NODE_INLET: usize = 2;
pub const NODE_OUTLET: usize = 3;
/// A connection holds each of its two ends as an object and a position.
const SOURCE: usize = 1;
const TARGET: usize = 3;

/// A field that holds a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Port {
    pub id: ObjectId,
    pub position: usize,
}

pub fn is_port(object: Object, position: usize) -> bool {
    object.field_at(position).is_some_and(|field| field.refers_to == ["ConnectionNames"])
}

/// Those of its ports that are connected.
pub fn ports(object: Object<'_>) -> impl Iterator<Item = Port> {
    let positions = (0..object.value_count()).filter(move |at| is_port(object, *at));
    let all = positions.map(move |position| Port { id: object.id, position });
    all.filter(move |port| port.across(object.document).is_some())
}

impl Port {
    /// The first free one among the many of a splitter, mixer, plenum or port list.
    pub fn next_free(manifold: Object) -> Self {
        let fixed = manifold.object_type().map_or(0, |known| known.fields.len());
        Self { id: manifold.id, position: fixed + manifold.group_starts().len() }
    }

    /// Its connection, and which end of that it is.
    fn end(self, model: &Document) -> Option<(Object<'_>, usize)> {
        let connection = model.object(self.id).target_at(self.position)?;
        let handle = model.object(self.id).handle();
        let is_here = |end: &usize| connection.holds(*end, &handle);
        Some((connection, [SOURCE, TARGET].into_iter().find(is_here)?))
    }

    pub fn is_outlet(self, model: &Document) -> bool {
        self.end(model).is_some_and(|(_, end)| end == SOURCE)
    }

    /// The port at the other end of its connection.
    pub fn across(self, model: &Document) -> Option<Self> {
        let (connection, end) = self.end(model)?;
        end_of(connection, SOURCE + TARGET - end)
    }
}

/// The SDK's upgrades move fields and leave a connection's positions as they were, so those are
/// only where to look first.
fn end_of(connection: Object, end: usize) -> Option<Port> {
    let (object, handle) = (connection.target_at(end)?, connection.handle());
    let mut positions =
        connection.value(end + 1).parse().into_iter().chain(0..object.value_count());
    let position = positions.find(|at| object.holds(*at, &handle))?;
    Some(Port { id: object.id, position })
}

pub fn connect(model: &mut Document, outlet: Port, inlet: Port) -> Result<(), Error> {
    let connection = model.add("OS:Connection")?;
    for (end, port) in [(SOURCE, outlet), (TARGET, inlet)] {
        point_at(model, connection, end, port.id)?;
        model.set_at(connection, end + 1, &port.position.to_string())?;
        point_at(model, port.id, port.position, connection)?;
    }
    Ok(())
}

pub fn point_at(
    model: &mut Document,
    from: ObjectId,
    at: usize,
    to: ObjectId,
) -> Result<(), Error> {
    let handle = model.object(to).handle().into_owned();
    model.set_at(from, at, &handle)
}

/// Returns the port that it was connected to.
pub fn disconnect(model: &mut Document, port: Port) -> Result<Option<Port>, Error> {
    let (Some((connection, _)), Some(far)) = (port.end(model), port.across(model)) else {
        return Ok(None);
    };
    model.remove(connection.id);
    model.set_at(port.id, port.position, "")?;
    model.set_at(far.id, far.position, "")?;
    Ok(Some(far))
}

/// The SDK reads a manifold's ports only up to the first blank one.
pub fn close_gaps(model: &mut Document, manifold: ObjectId) -> Result<(), Error> {
    let object = model.object(manifold);
    let mut values = object.to_values();
    values.truncate(object.object_type().map_or(0, |known| known.fields.len()));
    let mut renumbered = Vec::new();
    for position in object.group_starts() {
        if let Some((connection, end)) = (Port { id: manifold, position }).end(model) {
            renumbered.push((connection.id, end + 1, values.len()));
            values.push(object.value(position).into());
        }
    }
    for (connection, at, position) in renumbered {
        model.set_at(connection, at, &position.to_string())?;
    }
    model.set_all(manifold, values)
}
