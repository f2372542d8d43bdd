//! The controls that a prescriptive system's size calls for. They are chosen once, at its first
//! sizing run, so that what a user makes of them afterwards stays.

use bem_building::patterns::says;
use bem_document::units::{CFM, TON};
use bem_document::{ObjectId, Rejected, rounded};

use super::Work;
use super::survey::{AirSide, Unit, with_role};
use crate::equipment::marks::{self, AWAITS_SIZES, GRAVITY_DAMPER, LOSES_ITS_AIR};
use crate::fields;
use crate::layout::Role;
use crate::prescriptive::fit_economizer;
use crate::topology::OutdoorAir;

/// At most 66 % of the flow, for 40 % of the power (Section 6.5.3.2.1).
const LOW_SPEED: [f64; 2] = [0.66, 0.4];
/// A coil that has no rated capacity is taken at 400 cfm for each ton.
const COOLING_W_PER_M3S: f64 = TON / (400.0 * CFM);

impl Work<'_, '_> {
    /// Takes and returns the ratio of the unit's energy recovery.
    pub(super) fn prescribed_parts(
        &mut self,
        unit: &Unit,
        mut recovery: Option<f64>,
    ) -> Result<Option<f64>, Rejected> {
        let has = |mark| marks::read(self.b.object(unit.id), mark) == Some(1);
        let [is_open, loses_its_air, may_leak] =
            [AWAITS_SIZES, LOSES_ITS_AIR, GRAVITY_DAMPER].map(has);
        let sized = unit.air.as_ref().filter(|_| is_open).zip(self.supply_flow(unit));
        let Some((air, supply_m3s)) = sized else { return Ok(recovery) };
        let Some(system) = air.outdoor_air_system else { return Ok(recovery) };
        marks::put(self.b, unit.id, AWAITS_SIZES, 0)?;
        let outdoor = OutdoorAir::of(self.b.object(system))?;
        let cooling_w = self.cooling_capacity(unit, supply_m3s) / unit.copies;

        let economizes = fit_economizer(self.b, self.code, unit.id, outdoor.controller, cooling_w)?;
        if recovery.is_none() && !loses_its_air {
            recovery = self.add_energy_recovery(unit, air)?;
        }
        let for_designs = self.code.standards.code(self.code.template.for_designs());
        if for_designs.two_speed_fan_from_w()?.is_some_and(|least| cooling_w >= least) {
            self.add_low_speed(unit, air, supply_m3s)?;
        }
        let by_demand =
            says(self.b.object(outdoor.ventilation), "demand_controlled_ventilation", "Yes");
        if may_leak && !economizes && !by_demand && recovery.is_none() {
            let open = self.b.always_on()?;
            self.b.set(outdoor.controller, fields! { minimum_outdoor_air_schedule_name: open })?;
        }
        Ok(recovery)
    }

    fn cooling_capacity(&self, unit: &Unit, supply_m3s: f64) -> f64 {
        let Some(coil) = with_role(&unit.parts, Role::CoolingCoil).pop() else { return 0.0 };
        self.size(coil, "rated_total_cooling_capacity", "Rated Total Cooling Capacity")
            .filter(|_| !self.b.object(coil).is("OS:Coil:Cooling:DX:TwoSpeed"))
            .unwrap_or(supply_m3s * COOLING_W_PER_M3S)
    }

    /// The fan slows while it only ventilates, but not below its outdoor air.
    fn add_low_speed(
        &mut self,
        unit: &Unit,
        air: &AirSide,
        supply_m3s: f64,
    ) -> Result<(), Rejected> {
        let part = |type_name: &str| -> Option<ObjectId> {
            unit.parts.iter().map(|(_, id)| *id).find(|id| self.b.object(*id).is(type_name))
        };
        let parts = part("OS:Fan:SystemModel").zip(part("OS:AirLoopHVAC:UnitarySystem"));
        let [least, least_power] = LOW_SPEED;
        let low = ((air.outdoor_air_m3s / supply_m3s * 100.0).ceil() / 100.0).max(least);
        let Some((fan, unitary)) = parts.filter(|_| low < 0.95) else { return Ok(()) };
        let power = least_power + (1.0 - least_power) * (low - least) / (1.0 - least);
        self.b.push(fan, [low, rounded(power, 2), 1.0, 1.0].map(Into::into))?;
        self.b.set(unitary, fields! {
            supply_air_flow_rate_method_when_no_cooling_or_heating_is_required: "FractionOfAutosizedCoolingValue",
            supply_air_flow_rate_when_no_cooling_or_heating_is_required: "",
            fraction_of_autosized_design_cooling_supply_air_flow_rate_when_no_cooling_or_heating_is_required: low,
        })
    }
}
