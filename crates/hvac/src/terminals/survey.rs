//! What stands where terminals are to be replaced, and which plants could serve new ones.

use bem_building::patterns::{Patterns, says};
use bem_document::{Document, Object, ObjectId, Rejected, reject};
use foldhash::HashMap;

use super::Scope;
use super::beams::STANDS_IN_FOR_REHEAT;
use crate::equipment::marks;
use crate::layout::{self, Component, Delivery, Layout, Role};
use crate::takeover::is_dedicated;
use crate::topology::{AirLoop, PlantLoop, turns};

/// Cooler water heats no air, and warmer water cools no room.
const COOLEST_HOT_WATER_C: f64 = 35.0;
const WARMEST_CHILLED_WATER_C: f64 = 18.0;

/// One terminal that is to go.
pub struct Place {
    pub zone: ObjectId,
    pub old: ObjectId,
    pub is_heated: bool,
    /// The baseboard that was added for want of a reheat coil.
    pub baseboard: Option<ObjectId>,
    /// The plant that either is on.
    pub own_hot: Option<PlantLoop>,
}

pub struct Survey {
    pub air: AirLoop,
    pub places: Vec<Place>,
    pub is_whole_loop: bool,
    pub has_variable_fan: bool,
    /// Its outdoor air is a share of its flow.
    pub has_fixed_outdoor_share: bool,
    /// Those that the air loop uses, or else any that would do.
    pub hot: Option<PlantLoop>,
    pub chilled: Option<PlantLoop>,
}

impl Survey {
    pub fn new(model: &Document, scope: Scope) -> Result<Self, Rejected> {
        let layout = Layout::new(model);
        let is_meant = |air: &layout::AirLoop, it: &Delivery| match scope {
            Scope::AirLoop(id) => air.object.id == id,
            Scope::Zone(id) => it.zone.id == id,
        };
        // Of a zone's two loops, the one that heats and cools it.
        let loops = layout.air_loops.iter().zip(is_dedicated(&layout));
        let serving = loops.filter(|(air, _)| air.demand.iter().any(|it| is_meant(air, it)));
        let Some((air, _)) = serving.min_by_key(|(_, is_dedicated)| *is_dedicated) else {
            match scope {
                Scope::AirLoop(id) => {
                    reject!("{} serves no zone, so it has no terminals.", model.object(id))
                }
                Scope::Zone(id) => reject!(
                    "{} is not connected to an air loop. add_baseline_system or add_doas_system gives it one.",
                    model.object(id)
                ),
            }
        };
        let deliveries = air.demand.iter().filter(|it| is_meant(air, it));
        let places: Vec<_> =
            deliveries.map(|it| Place::new(&layout, it)).collect::<Result<_, _>>()?;

        let terminals = air.demand.iter().filter_map(|it| it.terminal.as_ref());
        let own: Vec<_> =
            terminals.chain(air.supply.components()).flat_map(Component::with_parts).collect();
        let mut ranks = HashMap::default();
        for (rank, plant) in own.iter().flat_map(|it| layout.plants_of(it.object.id)).enumerate() {
            ranks.entry(plant.object.id).or_insert(rank);
        }
        let best = |kind: &str, fits: fn(f64) -> bool| {
            let suitable = layout.plant_loops.iter().filter(|plant| {
                let is_for_taps =
                    plant.demand.components().iter().any(|it| it.role == Role::WaterUse);
                let sizing =
                    plant.sizing().filter(|it| says(*it, "loop_type", kind) && !is_for_taps);
                sizing.and_then(|it| it.number("design_loop_exit_temperature")).is_some_and(fits)
            });
            let nearest = suitable.min_by_key(|it| ranks.get(&it.object.id).unwrap_or(&usize::MAX));
            nearest.map(|it| PlantLoop::of(it.object)).transpose()
        };
        let controller = air.outdoor_air().and_then(|(_, it)| it.controller);
        let share =
            |it: Object| it.target("minimum_fraction_of_outdoor_air_schedule_name").is_some();
        Ok(Self {
            air: AirLoop::of(air.object)?,
            is_whole_loop: places.len() == air.demand.len(),
            places,
            has_variable_fan: own.iter().any(|it| {
                Patterns("Fan:VariableVolume Fan:SystemModel Fan:ComponentModel").has(it.object)
            }),
            has_fixed_outdoor_share: controller.is_some_and(share),
            hot: best("Heating", |celsius| celsius >= COOLEST_HOT_WATER_C)?,
            chilled: best("Cooling", |celsius| celsius <= WARMEST_CHILLED_WATER_C)?,
        })
    }
}

impl Place {
    fn new(layout: &Layout, delivery: &Delivery) -> Result<Self, Rejected> {
        let zone = delivery.zone;
        let Some(old) = &delivery.terminal else {
            reject!(
                "{zone} has no terminal to replace. add_baseline_system gives it a whole system."
            );
        };
        if Patterns("AirTerminal:DualDuct:* *Mixer").has(old.object) {
            reject!(
                "{} joins two air streams, so a single-duct terminal cannot take its place. \
                 add_baseline_system or add_doas_system replaces the whole system.",
                old.object
            );
        }
        let mut units = turns(zone).into_iter().map(|it| it.equipment);
        let baseboard = units.find(|it| marks::read(*it, STANDS_IN_FOR_REHEAT).is_some());
        let coil = old.part(Role::HeatingCoil).map(|it| it.object);
        let heater = coil.or(baseboard.map(|it| it.target("heating_coil_name").unwrap_or(it)));
        let plant = heater.and_then(|it| layout.plants_of(it.id).pop());
        Ok(Self {
            zone: zone.id,
            old: old.object.id,
            is_heated: heater.is_some(),
            baseboard: baseboard.map(|it| it.id),
            own_hot: plant.map(|it| PlantLoop::of(it.object)).transpose()?,
        })
    }
}
