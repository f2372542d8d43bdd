//! Finds a component's ports, and puts it into a stream of air or water.

use bem_building::Deleted;
use bem_building::patterns::{Patterns, bare_type};
use bem_building::wiring::{NODE_INLET, NODE_OUTLET, Port, connect, disconnect, point_at};
use bem_document::{Object, ObjectId, Rejected, reject};

use super::Builder;

/// Which way through a component is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Air,
    /// The other side of an air-to-air heat exchanger.
    Exhaust,
    /// The water that it heats or cools for a plant, or its only water.
    Water,
    /// The water that it is a load on, as a chiller's condenser is, or its only water.
    Source,
}

/// Their ports carry air without saying so.
const AIR_ONLY: Patterns =
    Patterns("AirTerminal:* Duct Coil:Cooling:DX AirLoopHVAC:UnitaryCoolOnly");
const EXHAUST_PORTS: Patterns = Patterns("exhaust_* regeneration_*");
const SOURCE_PORTS: Patterns = Patterns("condenser_* source_* loop_demand_*");

/// The inlet and the outlet of a stream, connected or not.
pub fn ports_of(component: Object, stream: Stream) -> Option<(Port, Port)> {
    let fields = &component.object_type()?.fields;
    let port = |position| Port { id: component.id, position };
    let named = |key: &str| component.position(key).map(port);
    match (bare_type(component), stream) {
        ("AirLoopHVAC:OutdoorAirSystem", Stream::Air) => {
            return named("return_air_stream_node_name").zip(named("mixed_air_node_name"));
        }
        ("ZoneHVAC:IdealLoadsAirSystem", Stream::Air) => {
            // The SDK has these two the wrong way round, and its translator swaps them back.
            return named("zone_supply_air_node_name").zip(named("zone_exhaust_air_node_name"));
        }
        _ => {}
    }
    let with = |word: &'static str| {
        let all = fields.iter().enumerate();
        all.filter(move |(_, field)| field.is_port() && field.key.contains(word))
    };
    let twins = with("inlet").filter_map(|(at, field)| {
        Some((&*field.key, (port(at), named(&field.key.replace("inlet", "outlet"))?)))
    });
    let mut pairs: Vec<_> = twins.collect();
    if pairs.is_empty() {
        let ((inlet, field), (outlet, _)) = with("inlet").next().zip(with("outlet").next())?;
        pairs.push((&field.key, (port(inlet), port(outlet))));
    }
    let wants_air = matches!(stream, Stream::Air | Stream::Exhaust);
    pairs.retain(|(key, _)| (key.contains("air") || AIR_ONLY.has(component)) == wants_air);
    let side = |ports: Patterns, is: bool| pairs.iter().find(|(key, _)| ports.matches(key) == is);
    let found = match stream {
        Stream::Air => side(EXHAUST_PORTS, false),
        Stream::Exhaust => side(EXHAUST_PORTS, true),
        Stream::Water => side(SOURCE_PORTS, false).or(pairs.first()),
        Stream::Source => side(SOURCE_PORTS, true).or(pairs.first()),
    };
    found.map(|(_, ports)| *ports)
}

/// The node that a port, given by its field, is connected to.
pub fn node_at(object: Object, field: &str) -> Option<ObjectId> {
    let port = Port { id: object.id, position: object.position(field)? };
    Some(port.across(object.document)?.id)
}

pub(super) fn inlet_of(node: ObjectId) -> Port {
    Port { id: node, position: NODE_INLET }
}

pub(super) fn outlet_of(node: ObjectId) -> Port {
    Port { id: node, position: NODE_OUTLET }
}

impl Builder<'_> {
    /// Puts a component just upstream of a node, which becomes its outlet node and is returned.
    pub fn append(
        &mut self,
        node: ObjectId,
        component: ObjectId,
        stream: Stream,
    ) -> Result<ObjectId, Rejected> {
        let (inlet, outlet) = self.free_ports(component, stream)?;
        match disconnect(self.model, inlet_of(node))? {
            Some(source) if self.is_node(source) => connect(self.model, source, inlet)?,
            source => _ = self.node(component, stream, "Inlet", source, Some(inlet))?,
        }
        connect(self.model, outlet, inlet_of(node))?;
        self.control_coil(component)?;
        Ok(node)
    }

    /// Puts a component just downstream of a node. Returns its outlet node.
    pub fn insert_after(
        &mut self,
        node: ObjectId,
        component: ObjectId,
        stream: Stream,
    ) -> Result<ObjectId, Rejected> {
        let (inlet, outlet) = self.free_ports(component, stream)?;
        let sink = disconnect(self.model, outlet_of(node))?;
        connect(self.model, outlet_of(node), inlet)?;
        let after = match sink {
            Some(sink) if self.is_node(sink) => {
                connect(self.model, outlet, sink).map(|()| sink.id)?
            }
            sink => self.node(component, stream, "Outlet", Some(outlet), sink)?,
        };
        self.control_coil(component)?;
        Ok(after)
    }

    /// [`Self::splice`], and the old one is deleted.
    pub fn replace(
        &mut self,
        old: ObjectId,
        new: ObjectId,
        stream: Stream,
    ) -> Result<Deleted, Rejected> {
        self.splice(old, new, stream)?;
        self.delete(&[old])
    }

    /// Takes a component's water out of its plant, and closes the plant again.
    pub fn drain(&mut self, component: ObjectId, stream: Stream) -> Result<(), Rejected> {
        let pipe = self.make("Pipe:Adiabatic", &self.name(component), &[])?;
        self.splice(component, pipe, stream)?;
        let controllers =
            self.object(component).pointed_at_by("OS:Controller:WaterCoil", "water_coil_name");
        let going: Vec<_> = controllers.iter().map(|it| it.id).chain([pipe]).collect();
        self.delete(&going).map(drop)
    }

    /// Puts a component between another's two nodes, which keep their setpoints. A terminal takes
    /// the other's turn in its zone, and draws induced air from that zone.
    pub fn splice(&mut self, old: ObjectId, new: ObjectId, stream: Stream) -> Result<(), Rejected> {
        let (inlet, outlet) = self.free_ports(new, stream)?;
        let (before, after) = (self.inlet_node(old, stream)?, self.outlet_node(old, stream)?);
        disconnect(self.model, outlet_of(before))?;
        disconnect(self.model, inlet_of(after))?;
        connect(self.model, outlet_of(before), inlet)?;
        connect(self.model, outlet, inlet_of(after))?;
        self.control_coil(new)?;
        for by in self.model.referrers(old) {
            let list = self.object(by.from);
            if stream == Stream::Air && list.is("OS:ZoneHVAC:EquipmentList") {
                let zone = list.target("thermal_zone").map(|zone| zone.id);
                point_at(self.model, by.from, by.position, new)?;
                zone.map(|zone| self.induce(zone, new)).transpose()?;
            }
        }
        Ok(())
    }

    pub fn inlet_node(&self, component: ObjectId, stream: Stream) -> Result<ObjectId, Rejected> {
        self.across(self.ports(component, stream)?.0)
    }

    pub fn outlet_node(&self, component: ObjectId, stream: Stream) -> Result<ObjectId, Rejected> {
        self.across(self.ports(component, stream)?.1)
    }

    fn across(&self, port: Port) -> Result<ObjectId, Rejected> {
        match port.across(self.model) {
            Some(far) => Ok(far.id),
            None => reject!("{} is not on a loop.", self.object(port.id)),
        }
    }

    pub(super) fn is_node(&self, port: Port) -> bool {
        self.object(port.id).is("OS:Node")
    }

    fn ports(&self, component: ObjectId, stream: Stream) -> Result<(Port, Port), Rejected> {
        let object = self.object(component);
        let fluid = if matches!(stream, Stream::Air | Stream::Exhaust) { "air" } else { "water" };
        ports_of(object, stream)
            .ok_or_else(|| Rejected(format!("{object} has no inlet and outlet for {fluid}.")))
    }

    pub(super) fn free_ports(
        &self,
        component: ObjectId,
        stream: Stream,
    ) -> Result<(Port, Port), Rejected> {
        let (inlet, outlet) = self.ports(component, stream)?;
        if inlet.across(self.model).or(outlet.across(self.model)).is_some() {
            reject!("{} is on a loop already. Take it off that one first.", self.object(component));
        }
        Ok((inlet, outlet))
    }

    /// Runs a stream from one port, through a component and its two new nodes, to another. Returns
    /// the outlet node.
    pub(super) fn run(
        &mut self,
        from: Option<Port>,
        (component, stream): (ObjectId, Stream),
        to: Option<Port>,
    ) -> Result<ObjectId, Rejected> {
        let (inlet, outlet) = self.free_ports(component, stream)?;
        self.node(component, stream, "Inlet", from, Some(inlet))?;
        self.node(component, stream, "Outlet", Some(outlet), to)
    }

    /// A new node between two ports, named after what it is an end of.
    pub(super) fn node(
        &mut self,
        owner: ObjectId,
        stream: Stream,
        end: &str,
        from: Option<Port>,
        to: Option<Port>,
    ) -> Result<ObjectId, Rejected> {
        let stream = match stream {
            Stream::Air => "Air",
            Stream::Exhaust => "Exhaust",
            Stream::Water => "Water",
            Stream::Source => "Demand",
        };
        let id = self.named("OS:Node", &format!("{} {stream} {end} Node", self.name(owner)))?;
        from.map(|from| connect(self.model, from, inlet_of(id))).transpose()?;
        to.map(|to| connect(self.model, outlet_of(id), to)).transpose()?;
        Ok(id)
    }
}
