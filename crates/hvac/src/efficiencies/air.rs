//! Fan power, and the parts of baseline air loops that depend on their flow.

use bem_building::patterns::{Patterns, bare_type, says};
use bem_document::units::{CFM, celsius};
use bem_document::{Object, ObjectId, Rejected, rounded};
use bem_standards::ashrae_zone;

use super::survey::{AirSide, Unit, with_role};
use super::{UNSIZED, Work};
use crate::baseline::SUPPLY_DIFFERENCE_K;
use crate::equipment::{FanPower, MINIMUM_FLOW_SHARE, climate_zone, hours_on, recover_energy};
use crate::fields;
use crate::layout::Role;
use crate::topology::OutdoorAir;

/// A fan's cfm times inches of water for each brake horsepower (Table 6.5.3.1-1).
const CFM_INCHES_PER_BHP: f64 = 4131.0;
const AIR_J_PER_M3_K: f64 = 1210.0;
/// The zone units and terminals of Appendix G's systems.
const BASELINE_UNITS: Patterns =
    Patterns("ZoneHVAC:PackagedTerminal* ZoneHVAC:FourPipeFanCoil ZoneHVAC:Unit* *:ParallelPIU:*");

fn flow_size(m3s: f64) -> String {
    format!("{m3s:.3} m3/s")
}

fn is_variable(fan: Object) -> bool {
    fan.is("OS:Fan:VariableVolume") || says(fan, "speed_control_method", "Continuous")
}

/// In W for each m3/s.
fn specific_power(fan: Object, flow_m3s: f64) -> Option<f64> {
    let pressure = fan.number("pressure_rise").or(fan.number("design_pressure_rise"))?;
    let stated = fan.number("design_electric_power_consumption").map(|watts| watts / flow_m3s);
    stated.or(match fan.get("design_power_sizing_method").as_deref() {
        Some("PowerPerFlow") => fan.number("electric_power_per_unit_flow_rate"),
        Some("PowerPerFlowPerPressure") => fan
            .number("electric_power_per_unit_flow_rate_per_unit_pressure")
            .map(|it| it * pressure),
        _ => fan.number("fan_total_efficiency").map(|efficiency| pressure / efficiency),
    })
}

impl Work<'_, '_> {
    fn fan_flow(&self, fan: ObjectId) -> Option<f64> {
        self.size(fan, "maximum_flow_rate", "Maximum Flow Rate")
            .or_else(|| self.size(fan, "design_maximum_air_flow_rate", "Maximum Air Flow Rate"))
    }

    pub(super) fn supply_flow(&self, unit: &Unit) -> Option<f64> {
        with_role(&unit.parts, Role::Fan)
            .into_iter()
            .filter_map(|id| self.fan_flow(id))
            .reduce(f64::max)
    }

    /// Returns the ratio of the unit's energy recovery, if it has any by now.
    pub(super) fn baseline_parts(&mut self, unit: &Unit) -> Result<Option<f64>, Rejected> {
        let exchanger =
            with_role(&unit.parts, Role::HeatRecovery).pop().map(|id| self.b.object(id));
        let ratio =
            exchanger.and_then(|it| it.number("sensible_effectiveness_at_100_heating_air_flow"));
        let has_one = exchanger.is_some();
        let Some(air) = unit.air.as_ref().filter(|air| air.is_baseline) else { return Ok(ratio) };
        air.terminals.iter().try_for_each(|(id, least)| self.fan_powered_box(*id, *least))?;
        if has_one { Ok(ratio) } else { self.add_energy_recovery(unit, air) }
    }

    /// Its fan moves half of its peak primary air, which closes to 30 % or the outdoor air (G3.1.3.14).
    fn fan_powered_box(&mut self, id: ObjectId, outdoor_m3s: f64) -> Result<(), Rejected> {
        const SECONDARY: &str = "maximum_secondary_air_flow_rate";
        let object = self.b.object(id);
        let is_one = bare_type(object) == "AirTerminal:SingleDuct:ParallelPIU:Reheat";
        let primary =
            self.size(id, "maximum_primary_air_flow_rate", "Maximum Primary Air Flow Rate");
        let Some(primary) = primary.filter(|_| is_one) else { return Ok(()) };
        let (old, half) = (object.number(SECONDARY), rounded(primary / 2.0, 5));
        let least = rounded((outdoor_m3s / primary).clamp(MINIMUM_FLOW_SHARE, 1.0), 3);
        let coil = object.target("reheat_coil_name").filter(|it| it.is("OS:Coil:Heating:Electric"));
        // The engine would shrink the coil with the fan. It must heat the room as the full flow
        // would, and warm the least primary air to the room's temperature.
        if let Some(coil) = coil.map(|it| it.id) {
            let watts = AIR_J_PER_M3_K * primary * SUPPLY_DIFFERENCE_K * (1.0 + least);
            self.b.set(coil, fields! { nominal_capacity: watts.round() })?;
        }
        self.b.set(id, fields! { maximum_secondary_air_flow_rate: half })?;
        self.b.set(id, fields! { minimum_primary_air_flow_fraction: least })?;
        self.record(
            id,
            SECONDARY,
            flow_size(primary),
            (old, half),
            "half the primary air, G3.1.3.14".into(),
        );
        Ok(())
    }

    pub(super) fn add_energy_recovery(
        &mut self,
        unit: &Unit,
        air: &AirSide,
    ) -> Result<Option<f64>, Rejected> {
        let Some((system, supply)) = air.outdoor_air_system.zip(self.supply_flow(unit)) else {
            return Ok(None);
        };
        let (name, share) = (self.b.name(unit.id), air.outdoor_air_m3s / supply * 100.0);
        let Some(zone) = climate_zone(self.b.model) else {
            let note = "The model has no climate zone, so whether a system needs energy recovery was not checked. change_building_location sets one.";
            if !self.done.notes.iter().any(|it| it == note) {
                self.done.notes.push(note.into());
            }
            return Ok(None);
        };
        let system = OutdoorAir::of(self.b.object(system))?;
        let schedule = self.b.object(system.controller).target("minimum_outdoor_air_schedule_name");
        let runs_long = schedule.and_then(hours_on).is_none_or(|hours| hours >= 8000);
        let [supply, outdoor] = [supply, air.outdoor_air_m3s].map(|flow| flow / unit.copies);
        let Some(ratio) = self.code.energy_recovery(zone, supply, outdoor, runs_long)? else {
            return Ok(None);
        };
        // Heat alone is not worth recovering in mild zones or for cool rooms (G3.1.2.10).
        let cools = !with_role(&unit.parts, Role::CoolingCoil).is_empty();
        if !cools && (ashrae_zone(zone).0 <= 3 || air.heating_c < celsius(60.0)) {
            return Ok(None);
        }
        recover_energy(self.b, &system, &format!("{name} Energy Recovery"), ratio, ratio)?;
        self.done.notes.push(format!(
            "{name} got energy recovery of {:.0} %, for {} with {share:.0} % outdoor air.",
            ratio * 100.0,
            flow_size(supply)
        ));
        Ok(Some(ratio))
    }

    /// A system's allowance is shared among its fans as their power was (G3.1.2.9.1).
    pub(super) fn fans(&mut self, unit: &Unit, recovery: Option<f64>) -> Result<(), Rejected> {
        let fans = with_role(&unit.parts, Role::Fan);
        let sized = |id: &ObjectId| {
            let flow = self.fan_flow(*id)?;
            Some((*id, flow, specific_power(self.b.object(*id), flow)?))
        };
        let all: Option<Vec<_>> = fans.iter().map(sized).collect();
        let allowed = match (self.exemption(unit), self.supply_flow(unit).zip(all)) {
            (Some(reason), _) => Err(reason),
            (None, sized) => sized.ok_or(UNSIZED),
        };
        let (supply, all) = match allowed {
            Ok(sized) => sized,
            Err(reason) => {
                fans.into_iter().for_each(|id| self.skip(id, reason));
                return Ok(());
            }
        };
        let (allowance, basis) = self.allowance(unit, supply, recovery)?;
        let before: f64 = all.iter().map(|(_, flow, power)| flow * power).sum();
        for &(id, flow, old) in &all {
            let share = if before > 0.0 { flow * old / before } else { 1.0 / all.len() as f64 };
            let power =
                FanPower { w_per_m3s: allowance.w_per_m3s * supply * share / flow, ..allowance };
            power.apply(self.b, id)?;
            self.record(
                id,
                "w_per_cfm",
                flow_size(flow / unit.copies),
                (Some(old * CFM), power.w_per_cfm()),
                basis.clone(),
            );
        }
        Ok(())
    }

    fn exemption(&self, unit: &Unit) -> Option<&'static str> {
        let (object, is_baseline) = (self.b.object(unit.id), self.code.template.is_baseline());
        match &unit.air {
            Some(air) if air.is_dedicated => {
                Some("the power of a dedicated outdoor air system is its designer's")
            }
            Some(_) => None,
            None if object.is("OS:Fan:ZoneExhaust") => {
                Some("an exhaust fan's power is its designer's")
            }
            None if is_baseline && BASELINE_UNITS.has(object) => None,
            None => Some("the code sets no power for this kind of unit"),
        }
    }

    fn allowance(
        &self,
        unit: &Unit,
        supply_m3s: f64,
        recovery: Option<f64>,
    ) -> Result<(FanPower, String), Rejected> {
        let (object, is_baseline) = (self.b.object(unit.id), self.code.template.is_baseline());
        let cools = !with_role(&unit.parts, Role::CoolingCoil).is_empty();
        let Some(air) =
            unit.air.as_ref().filter(|air| cools || !(is_baseline || air.is_prescriptive))
        else {
            return Ok(match Role::of(object) {
                Role::Terminal => (FanPower::TERMINAL, "0.35 W/cfm, G3.1.3.14".into()),
                _ => (FanPower::ZONE_UNIT, "0.3 W/cfm, G3.1.2.9".into()),
            });
        };
        let varies =
            with_role(&unit.parts, Role::Fan).into_iter().any(|id| is_variable(self.b.object(id)));
        let base = if varies {
            FanPower::VARIABLE_VOLUME_BHP_PER_CFM
        } else if air.is_prescriptive && !is_baseline {
            FanPower::single_zone_bhp_per_cfm(supply_m3s / unit.copies)
        } else {
            FanPower::CONSTANT_VOLUME_BHP_PER_CFM
        };
        // Both of a wheel's air streams get the pressure drop of Table 6.5.3.1-2.
        let inches = recovery.map_or(0.0, |ratio| 2.0 * (2.2 * ratio - 0.5).max(0.0));
        let extra = inches * (air.outdoor_air_m3s / supply_m3s).min(1.0) / CFM_INCHES_PER_BHP;
        let power = FanPower::of_shaft(self.code, base + extra, supply_m3s / unit.copies)?;
        let table = match base == FanPower::SMALL_UNIT_BHP_PER_CFM {
            true => "usual below the 5 hp of Section 6.5.3.1",
            false if is_baseline => "Table G3.1.2.9",
            false => "Table 6.5.3.1-1",
        };
        Ok((
            power,
            format!(
                "{:.5} bhp/cfm with a motor of {}, {table}",
                base + extra,
                power.motor_efficiency
            ),
        ))
    }
}
