//! Air loops, plant loops and outdoor air systems, and their branches.

use bem_building::wiring::{Port, Side, beyond, disconnect, forks};
use bem_document::{Object, ObjectId, Rejected, reject};

use super::flow::{node_at, outlet_of, ports_of};
use super::{Builder, Stream};
use crate::fields;

/// An air loop's fixed parts. Of a dual-duct loop's two decks, it has the first.
#[derive(Clone, Copy, Debug)]
pub struct AirLoop {
    pub id: ObjectId,
    pub sizing: ObjectId,
    pub supply_inlet: ObjectId,
    pub supply_outlet: ObjectId,
    pub demand_inlet: ObjectId,
    pub demand_outlet: ObjectId,
    pub splitter: ObjectId,
    pub mixer: ObjectId,
}

#[derive(Clone, Copy, Debug)]
pub struct PlantLoop {
    pub id: ObjectId,
    pub sizing: ObjectId,
    pub supply_inlet: ObjectId,
    pub supply_outlet: ObjectId,
    pub demand_inlet: ObjectId,
    pub demand_outlet: ObjectId,
    /// Each side's splitter and mixer.
    pub supply_fork: [ObjectId; 2],
    pub demand_fork: [ObjectId; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct OutdoorAir {
    pub id: ObjectId,
    pub controller: ObjectId,
    /// The controller's `Controller:MechanicalVentilation`.
    pub ventilation: ObjectId,
    /// The two that are open to the outdoors.
    pub outdoor_node: ObjectId,
    pub relief_node: ObjectId,
}

fn fork(owner: Object, side: Side) -> Option<[ObjectId; 2]> {
    Some(forks(owner, side).last()?.map(|manifold| manifold.id))
}

fn whole<T>(owner: Object, read: impl FnOnce() -> Option<T>) -> Result<T, Rejected> {
    match read() {
        Some(parts) => Ok(parts),
        None => reject!("{owner} lacks a part that every one has. Delete it and make it anew."),
    }
}

impl AirLoop {
    pub fn of(object: Object) -> Result<Self, Rejected> {
        whole(object, || {
            let [splitter, mixer] = fork(object, Side::Demand)?;
            Some(Self {
                id: object.id,
                sizing: object.pointed_at_by("OS:Sizing:System", "airloop_name").first()?.id,
                supply_inlet: node_at(object, "supply_side_inlet_node_name")?,
                supply_outlet: node_at(object, "supply_side_outlet_node_a")?,
                demand_inlet: node_at(object, "demand_side_inlet_node_a")?,
                demand_outlet: node_at(object, "demand_side_outlet_node_name")?,
                splitter,
                mixer,
            })
        })
    }
}

impl PlantLoop {
    pub fn of(object: Object) -> Result<Self, Rejected> {
        whole(object, || {
            let sizing = object.pointed_at_by("OS:Sizing:Plant", "plant_or_condenser_loop_name");
            Some(Self {
                id: object.id,
                sizing: sizing.first()?.id,
                supply_inlet: node_at(object, "plant_side_inlet_node_name")?,
                supply_outlet: node_at(object, "plant_side_outlet_node_name")?,
                demand_inlet: node_at(object, "demand_side_inlet_node_name")?,
                demand_outlet: node_at(object, "demand_side_outlet_node_name")?,
                supply_fork: fork(object, Side::Supply)?,
                demand_fork: fork(object, Side::Demand)?,
            })
        })
    }
}

impl OutdoorAir {
    pub fn of(system: Object) -> Result<Self, Rejected> {
        let open_end = |field| {
            let port = Port { id: system.id, position: system.position(field)? };
            Some(beyond(system.document, vec![port], |_| false).pop()?.id)
        };
        whole(system, || {
            let controller = system.target("controller_name")?;
            Some(Self {
                id: system.id,
                controller: controller.id,
                ventilation: controller.target("controller_mechanical_ventilation")?.id,
                outdoor_node: open_end("outdoor_air_stream_node_name")?,
                relief_node: open_end("relief_air_stream_node_name")?,
            })
        })
    }
}

impl Builder<'_> {
    pub fn air_loop(&mut self, name: &str) -> Result<AirLoop, Rejected> {
        let id = self.make("AirLoopHVAC", name, &[])?;
        AirLoop::of(self.object(id))
    }

    pub fn plant_loop(&mut self, name: &str) -> Result<PlantLoop, Rejected> {
        let id = self.make("PlantLoop", name, &[])?;
        PlantLoop::of(self.object(id))
    }

    /// Puts a component at the end of the supply side.
    pub fn supply(&mut self, air: &AirLoop, component: ObjectId) -> Result<ObjectId, Rejected> {
        self.append(air.supply_outlet, component, Stream::Air)
    }

    /// Puts an outdoor air system at the end of the supply side, as it is so far.
    pub fn outdoor_air(&mut self, air: &AirLoop) -> Result<OutdoorAir, Rejected> {
        let system = self.outdoor_air_system(&format!("{} Outdoor Air", self.name(air.id)))?;
        self.supply(air, system.id)?;
        Ok(system)
    }

    /// One that is on no loop yet.
    pub fn outdoor_air_system(&mut self, name: &str) -> Result<OutdoorAir, Rejected> {
        let controller = self.make("Controller:OutdoorAir", &format!("{name} Controller"), &[])?;
        let fields = fields! { controller_name: controller };
        let id = self.make("AirLoopHVAC:OutdoorAirSystem", name, fields)?;
        OutdoorAir::of(self.object(id))
    }

    /// Puts a component into the outdoor air, next to the mixing box, and a heat exchanger into the
    /// relief air too. Returns its outlet node.
    pub fn on_outdoor_air(
        &mut self,
        system: &OutdoorAir,
        component: ObjectId,
    ) -> Result<ObjectId, Rejected> {
        let mixer = self.object(system.id);
        let (intake, relief) = whole(mixer, || {
            node_at(mixer, "outdoor_air_stream_node_name")
                .zip(node_at(mixer, "relief_air_stream_node_name"))
        })?;
        if ports_of(self.object(component), Stream::Exhaust).is_some() {
            self.append(relief, component, Stream::Exhaust)?;
        }
        self.insert_after(intake, component, Stream::Air)
    }

    /// Gives a component a branch of its own on the supply side. Returns its outlet node.
    pub fn supply_branch(&mut self, plant: &PlantLoop, id: ObjectId) -> Result<ObjectId, Rejected> {
        let (from, to) = self.open_branch(plant.supply_fork)?;
        self.run(Some(from), (id, Stream::Water), Some(to))
    }

    /// The same on the demand side.
    pub fn demand_branch(&mut self, plant: &PlantLoop, id: ObjectId) -> Result<ObjectId, Rejected> {
        let (from, to) = self.open_branch(plant.demand_fork)?;
        let outlet = self.run(Some(from), (id, Stream::Source), Some(to))?;
        self.control_coil(id)?;
        Ok(outlet)
    }

    /// The two ports for a new branch. It takes the place of the bare node that an empty side has.
    pub(super) fn open_branch(&mut self, fork: [ObjectId; 2]) -> Result<(Port, Port), Rejected> {
        let [splitter, mixer] = fork;
        let mut starts = self.object(splitter).group_starts();
        if let (Some(position), None) = (starts.next(), starts.next()) {
            let from = Port { id: splitter, position };
            let node = from.across(self.model).filter(|port| self.is_node(*port));
            let to = node.and_then(|node| outlet_of(node.id).across(self.model));
            if let Some((node, to)) = node.zip(to.filter(|to| to.id == mixer)) {
                disconnect(self.model, from)?;
                disconnect(self.model, to)?;
                match self.model.referrers(node.id).is_empty() {
                    true => self.model.remove(node.id),
                    false => _ = self.delete(&[node.id])?,
                }
                return Ok((from, to));
            }
        }
        Ok((Port::next_free(self.object(splitter)), Port::next_free(self.object(mixer))))
    }
}
