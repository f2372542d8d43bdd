//! The efficiencies of DX coils, furnaces and VRF units.

use bem_building::patterns::{Patterns, bare_type, says};
use bem_document::{Object, ObjectId, Rejected, rounded};
use bem_standards::{Burner, Dx};

use super::Work;
use super::survey::{Unit, with_role};
use crate::fields;
use crate::layout::Role;

/// They have no efficiency to set, or that of their plant or outdoor unit.
const UNRATED: Patterns = Patterns(
    "Coil:*:Water Coil:*:Water:* Coil:Heating:Steam Coil:Heating:Electric* *Beam *Radiant* \
     *VariableRefrigerantFlow* CoilSystem:*",
);
pub(super) const NO_RULE: &str = "equipment of this type is not covered";

/// `None` if its fuel has no minimum.
pub(super) fn burner(object: Object) -> Option<Burner> {
    match &*object.get_or_default("fuel_type")?.to_ascii_lowercase() {
        "naturalgas" | "propane" => Some(Burner::Gas),
        "fueloilno1" | "fueloilno2" | "diesel" => Some(Burner::Oil),
        _ => None,
    }
}

impl Work<'_, '_> {
    pub(super) fn coils(&mut self, unit: &Unit) -> Result<(), Rejected> {
        let [cooling, heating] =
            [Role::CoolingCoil, Role::HeatingCoil].map(|role| with_role(&unit.parts, role));
        let (kind, mut cooling_w) = (self.dx_kind(unit, &heating), None);
        let is_a_heater =
            cooling.is_empty() && !self.b.object(unit.id).type_name().contains("AirTerminal");
        // Another's water-to-air coil may be on a ground loop, which has other minimums.
        let is_prescriptive = unit.air.as_ref().is_some_and(|air| air.is_prescriptive);
        for id in cooling.into_iter().chain(heating) {
            let each = |field, ending| Some(self.size(id, field, ending)? / unit.copies);
            let object = self.b.object(id);
            match bare_type(object) {
                "Coil:Cooling:DX:SingleSpeed" => {
                    cooling_w =
                        each("rated_total_cooling_capacity", "Rated Total Cooling Capacity");
                    self.rate((id, "rated_cop"), cooling_w, |code, w| code.dx_cooling(kind, w))?;
                }
                "Coil:Cooling:DX:TwoSpeed" => {
                    const HIGH: &str = "rated_high_speed_cop";
                    cooling_w = each(
                        "rated_high_speed_total_cooling_capacity",
                        "High Speed Gross Rated Total Cooling Capacity",
                    );
                    let ratio = object
                        .number("rated_low_speed_cop")
                        .zip(object.number(HIGH))
                        .map(|(low, high)| low / high);
                    if self.rate((id, HIGH), cooling_w, |code, w| code.dx_cooling(kind, w))? {
                        let low = ratio
                            .zip(self.b.object(id).number(HIGH))
                            .map(|(ratio, high)| rounded(ratio * high, 4));
                        self.b.set(id, fields! { rated_low_speed_cop: low })?;
                    }
                }
                "Coil:Heating:DX:SingleSpeed" => {
                    let own = each("rated_total_heating_capacity", "Rated Heating Capacity");
                    self.rate((id, "rated_cop"), cooling_w.or(own), |code, w| {
                        code.dx_heating(kind, w)
                    })?;
                }
                "Coil:Cooling:WaterToAirHeatPump:EquationFit" if is_prescriptive => {
                    const COP: &str = "rated_cooling_coefficient_of_performance";
                    cooling_w =
                        each("rated_total_cooling_capacity", "Rated Total Cooling Capacity");
                    self.rate((id, COP), cooling_w, |code, w| code.dx_cooling(Dx::WaterSource, w))?;
                }
                "Coil:Heating:WaterToAirHeatPump:EquationFit" if is_prescriptive => {
                    const COP: &str = "rated_heating_coefficient_of_performance";
                    self.rate((id, COP), cooling_w, |code, w| code.dx_heating(Dx::WaterSource, w))?;
                }
                "Coil:Heating:Gas" => {
                    match burner(object) {
                        Some(fuel) => {
                            let size = each("nominal_capacity", "Nominal Capacity");
                            self.rate((id, "gas_burner_efficiency"), size, |code, w| {
                                match is_a_heater {
                                    true => code.unit_heater(fuel),
                                    false => code.furnace(fuel, w),
                                }
                            })?;
                        }
                        None => self.skip(id, "its fuel has no minimum"),
                    }
                }
                _ if UNRATED.has(object) => {}
                _ => self.skip(id, NO_RULE),
            }
        }
        Ok(())
    }

    fn dx_kind(&self, unit: &Unit, heating: &[ObjectId]) -> Dx {
        let has = |types| heating.iter().any(|id| Patterns(types).has(self.b.object(*id)));
        match bare_type(self.b.object(unit.id)) {
            "ZoneHVAC:PackagedTerminalAirConditioner" => Dx::Ptac,
            "ZoneHVAC:PackagedTerminalHeatPump" => Dx::Pthp,
            _ if has("Coil:Heating:DX:*") => Dx::HeatPump,
            _ if has("Coil:Heating:Gas* Coil:Heating:Water") => Dx::AirConditioner,
            _ if unit.air.as_ref().is_some_and(|air| air.heats_by_fuel) => Dx::AirConditioner,
            _ => Dx::AirConditionerWithElectricHeat,
        }
    }

    pub(super) fn vrf(&mut self, id: ObjectId) -> Result<(), Rejected> {
        let object = self.b.object(id);
        if bare_type(object) != "AirConditioner:VariableRefrigerantFlow"
            || says(object, "condenser_type", "WaterCooled")
        {
            self.skip(id, NO_RULE);
            return Ok(());
        }
        let recovers = says(object, "heat_pump_waste_heat_recovery", "Yes");
        let size = self.size(
            id,
            "gross_rated_total_cooling_capacity",
            "Rated Total Cooling Capacity (gross)",
        );
        if self
            .rate((id, "gross_rated_cooling_cop"), size, |code, w| code.vrf_cooling(recovers, w))?
        {
            self.rate((id, "rated_heating_cop"), size, |code, w| code.vrf_heating(w))?;
        }
        Ok(())
    }
}
