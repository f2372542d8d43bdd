//! The efficiencies of boilers, chillers and towers, and the staging of plants that we built.

use bem_building::patterns::{Patterns, bare_type, says};
use bem_building::wiring::{NODE_OUTLET, Port};
use bem_document::units::TON;
use bem_document::{Object, ObjectId, Rejected, rounded};
use bem_standards::Chiller;

use super::packaged::{NO_RULE, burner};
use super::survey::{Plant, with_role};
use super::{UNSIZED, Work, basis};
use crate::equipment::marks::{self, FOLLOWS_PLANT_SIZE};
use crate::equipment::{
    Drive, TURNDOWN, TowerDesign, add_staged_chiller, chiller_selection, design_condenser_plant,
    reselect_chiller, share_of,
};
use crate::fields;
use crate::layout::{Layout, Role};
use crate::topology::{Builder, PlantLoop};

const CAPACITY: &str = "reference_capacity";

fn is_ours(object: Object) -> bool {
    marks::read(object, FOLLOWS_PLANT_SIZE).is_some()
}

/// Those that we designed for other weather than the model has now. Returns their number.
pub fn redesign_towers(b: &mut Builder) -> Result<usize, Rejected> {
    let due = Some(TowerDesign::of(b.model).wet_bulb_c);
    let is_stale =
        |it: Object| is_ours(it) && it.number("design_inlet_air_wet_bulb_temperature") != due;
    let mut stale = Vec::new();
    for plant in &Layout::new(b.model).plant_loops {
        let mut towers =
            plant.supply.components().into_iter().filter(|it| it.role == Role::HeatRejection);
        if let Some(tower) = towers.find(|it| is_stale(it.object)) {
            stale.push((PlantLoop::of(plant.object)?, tower.object.id));
        }
    }
    stale.iter().try_for_each(|(plant, tower)| design_condenser_plant(b, plant, *tower))?;
    Ok(stale.len())
}

/// A model does not say what compressor a chiller has, unless by its name.
fn chiller_kind(chiller: Object, capacity_w: f64) -> Chiller {
    let name = chiller.name().unwrap_or_default().to_lowercase();
    match chiller.get("condenser_inlet_node_name") {
        None => Chiller::AirCooled,
        _ if name.contains("centrif") => Chiller::Centrifugal,
        _ if ["screw", "scroll", "recip"].iter().any(|it| name.contains(it)) => Chiller::Screw,
        _ if capacity_w > 300.0 * TON => Chiller::Centrifugal,
        _ => Chiller::Screw,
    }
}

impl Work<'_, '_> {
    pub(super) fn plant(&mut self, plant: &Plant) -> Result<(), Rejected> {
        let is_restaged = self.restage(plant)?;
        for &(role, id) in
            plant.parts.iter().filter(|(role, _)| !is_restaged || *role != Role::Chiller)
        {
            let object = self.b.object(id);
            match (role, bare_type(object)) {
                (_, "Boiler:HotWater") if says(object, "fuel_type", "Electricity") => {}
                (_, "Boiler:HotWater") => match burner(object) {
                    Some(fuel) => {
                        let size = self.size(id, "nominal_capacity", "Nominal Capacity");
                        self.rate((id, "nominal_thermal_efficiency"), size, |code, w| {
                            code.boiler(fuel, w)
                        })?;
                    }
                    None => self.skip(id, "its fuel has no minimum"),
                },
                (_, "Chiller:Electric:EIR" | "Chiller:Electric:ReformulatedEIR") => {
                    let size = self.size(id, CAPACITY, "Reference Capacity");
                    let kind = chiller_kind(object, size.unwrap_or(0.0));
                    self.rate((id, "reference_cop"), size, |code, w| code.chiller(kind, w))?;
                }
                (_, "CoolingTower:VariableSpeed") => self.tower(id, "design_fan_power")?,
                (_, "CoolingTower:SingleSpeed") => {
                    self.tower(id, "fan_power_at_design_air_flow_rate")?
                }
                // With a least flow the engine runs a secondary pump while the chillers are off,
                // until the water is warmer than the air that it should cool.
                (_, "Pump:VariableSpeed") if is_ours(object) && plant.condenser.is_none() => {
                    self.turn_down(id)?
                }
                (Role::Pump, _)
                    if plant.parts.iter().any(|(_, it)| is_ours(self.b.object(*it))) => {}
                (Role::Pump, _) => self.skip(id, "a pump's power follows from its designer's head"),
                (
                    Role::Boiler
                    | Role::Chiller
                    | Role::HeatRejection
                    | Role::HeatPump
                    | Role::WaterHeater,
                    _,
                ) => self.skip(id, NO_RULE),
                _ => {}
            }
        }
        Ok(())
    }

    fn tower(&mut self, id: ObjectId, field: &'static str) -> Result<(), Rejected> {
        let flow = self.size(id, "design_water_flow_rate", "Design Water Flow Rate");
        let Some((flow, rating)) = flow.zip(self.rating(|code| code.tower())) else {
            self.skip(id, UNSIZED);
            return Ok(());
        };
        let (old, watts) =
            (self.b.object(id).number(field), (rating.value * flow).round().max(1.0));
        self.b.set(id, &[(field, watts.into())])?;
        self.record(id, field, water_flow(flow), (old, watts), format!("W, at {}", basis(&rating)));
        Ok(())
    }

    /// The SDK's translator passes on no least share of a flow, but only a flow.
    fn turn_down(&mut self, pump: ObjectId) -> Result<(), Rejected> {
        const LEAST: &str = "minimum_flow_rate";
        let Some(flow) = self.size(pump, "rated_flow_rate", "Design Flow Rate") else {
            return Ok(());
        };
        let (old, least) = (self.b.object(pump).number(LEAST), rounded(flow * TURNDOWN, 7));
        self.b.set(pump, fields! { minimum_flow_rate: least })?;
        let litres = (old.map(|old| old * 1000.0), least * 1000.0);
        let basis = "25 % of the design flow, G3.1.3".into();
        self.record(pump, "minimum_flow_l_per_s", water_flow(flow), litres, basis);
        Ok(())
    }

    /// Chooses the chillers of a plant that is still as we built it anew. Returns whether it is one.
    fn restage(&mut self, plant: &Plant) -> Result<bool, Rejected> {
        let chillers = with_role(&plant.parts, Role::Chiller);
        let size = |id: &ObjectId| {
            let object = self.b.object(*id);
            let is_free = is_ours(object) && object.number(CAPACITY).is_none();
            self.size(*id, CAPACITY, "Reference Capacity").filter(|_| is_free)
        };
        let load_w: Option<f64> = chillers.iter().map(size).sum();
        let Some((load_w, condenser)) = load_w.zip(plant.condenser) else { return Ok(false) };
        let loops =
            [PlantLoop::of(self.b.object(plant.id))?, PlantLoop::of(self.b.object(condenser))?];
        let ((count, kind), had) = (chiller_selection(load_w), chillers.len());
        let each_w = load_w / count as f64;

        self.b.delete(&chillers[count.min(had)..])?;
        for index in 0..count {
            let id = match chillers.get(index) {
                Some(&id) => id,
                None => {
                    add_staged_chiller(self.b, self.code, &loops, (index, count), kind, load_w)?
                }
            };
            self.rate((id, "reference_cop"), Some(each_w), |code, w| code.chiller(kind, w))?;
            reselect_chiller(self.b, self.code, id, kind, each_w)?;
            self.b.set(id, fields! { sizing_factor: share_of(count) })?;
        }
        for side in loops {
            let bank = beyond_inlet(self.b.object(side.supply_inlet));
            bank.map_or(Ok(()), |bank| {
                self.b.set(bank, fields! { number_of_pumps_in_bank: count })
            })?;
        }
        for pump in with_role(&plant.parts, Role::Pump) {
            if is_ours(self.b.object(pump)) {
                Drive::for_chilled_water(load_w).apply(self.b, pump)?;
            }
        }
        if count != had {
            self.done.notes.push(format!(
                "{} now has {count} chillers and not {had}, for {:.0} tons (Table G3.1.3.7).",
                self.b.name(plant.id),
                load_w / TON
            ));
        }
        Ok(true)
    }
}

/// The bank of pumps that a loop's inlet node leads to.
fn beyond_inlet(node: Object) -> Option<ObjectId> {
    let next = Port { id: node.id, position: NODE_OUTLET }.across(node.document)?.id;
    Patterns("HeaderedPumps:*").has(node.document.object(next)).then_some(next)
}

fn water_flow(m3s: f64) -> String {
    format!("{:.2} L/s", m3s * 1000.0)
}
