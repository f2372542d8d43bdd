//! Systems 5 to 8: one variable-volume air handler, with reheat or fan-powered terminals.

use bem_document::{Rejected, rounded};

use super::air_handler::Intake;
use super::{AirHandler, Project, SUPPLY_DIFFERENCE_K, Unit, Zone, supply_temperatures};
use crate::equipment::{
    FanPower, MINIMUM_FLOW_SHARE, Served, constant_fan, hold, parallel_fan_terminal, size_zone,
    two_speed_dx_coil, variable_fan, vav_reheat_terminal,
};
use crate::fields;
use crate::layout::sizing_of;
use crate::topology::{Builder, Stream};

/// The supply air is 5 F warmer at the least cooling load (G3.1.3.12).
pub(super) const RESET_K: f64 = 2.78;

/// 20 F below the rooms' heating setpoint (G3.1.3.19).
pub(super) fn preheat_setpoint(total: &Served) -> f64 {
    rounded(total.heating_c.min(total.cooling_c) - SUPPLY_DIFFERENCE_K, 2)
}

impl Project<'_> {
    pub(super) fn multizone(
        &self,
        b: &mut Builder,
        zones: &[Zone],
        total: &Served,
    ) -> Result<(Vec<AirHandler>, Vec<Unit>), Rejected> {
        let (code, part) = (self.code, |part: &str| format!("{} {part}", self.name));
        let (supply, preheated) = (supply_temperatures(total), preheat_setpoint(total));
        let intake = self.intake(b, &self.name, (zones, total), [supply[0], preheated])?;
        let air = &intake.air;
        // The preheat coil is for the least flow, which may be all outdoor air.
        let outdoor_share = total.outdoor_air_m3s / total.supply_m3s();
        b.set(
            air.sizing,
            fields! {
                sizing_option: "Coincident",
                central_cooling_capacity_control_method: "VAV",
                central_heating_maximum_system_air_flow_ratio: rounded(outdoor_share.max(MINIMUM_FLOW_SHARE), 2),
                "100_outdoor_air_in_heating": true,
            },
        )?;
        let preheat = self.heater.coil(b, code, &part("Preheat Coil"), total.heating_w())?;
        let cooling = match self.chilled_water {
            Some(_) => {
                self.cooling_coil(b, &part("CHW Cooling Coil"), self.rooftop_kind(), total)?
            }
            None => two_speed_dx_coil(
                b,
                code,
                &part("DX Cooling Coil"),
                self.rooftop_kind(),
                total.cooling_w(),
            )?,
        };
        let fan = variable_fan(
            b,
            &part("Supply Fan"),
            FanPower::variable_volume(code, total.supply_m3s())?,
        )?;
        let in_line = [preheat, cooling, fan];
        in_line.into_iter().try_for_each(|id| b.supply(air, id).map(drop))?;
        hold(
            b,
            &part("Preheat Setpoint Manager"),
            b.outlet_node(preheat, Stream::Air)?,
            preheated,
        )?;
        let reset = fields! {
            minimum_setpoint_temperature: supply[0],
            maximum_setpoint_temperature: rounded(supply[0] + RESET_K, 2),
        };
        let manager = part("Supply Air Setpoint Manager");
        let handler = AirHandler {
            air_loop: air.id,
            outdoor_air: intake.outdoor.id,
            setpoint_manager: b.setpoint_manager("Warmest", &manager, air.supply_outlet, reset)?,
            supply_components: 1 + in_line.len(),
            economizer: intake.economizer,
        };
        self.cycle_at_night(b, &intake, fan)?;
        let terminals = zones.iter().map(|zone| self.terminal(b, &intake, zone, supply));
        Ok((vec![handler], terminals.collect::<Result<_, _>>()?))
    }

    fn terminal(
        &self,
        b: &mut Builder,
        intake: &Intake,
        zone: &Zone,
        [cool, warm]: [f64; 2],
    ) -> Result<Unit, Rejected> {
        let part = |part: &str| format!("{} {part} - {}", self.name, zone.name);
        let load_w = zone.served.heating_w();
        let (equipment, fan, heating) = if self.design.has_fan_powered_boxes() {
            let fan = constant_fan(b, &part("PFP Fan"), FanPower::TERMINAL)?;
            b.set(fan, fields! { availability_schedule_name: intake.occupied })?;
            let coil = self.heater.coil(b, self.code, &part("PFP Reheat"), load_w)?;
            let outdoor = zone.served.outdoor_air_m3s / zone.served.multiplier;
            let share = if zone.needs_air { outdoor / zone.served.supply_m3s() } else { 0.0 };
            let least = Some(rounded(share.max(MINIMUM_FLOW_SHARE), 2));
            (parallel_fan_terminal(b, &part("PFP Terminal"), fan, coil, least)?, Some(fan), coil)
        } else {
            let coil = self.heater.coil(b, self.code, &part("Reheat Coil"), load_w)?;
            (vav_reheat_terminal(b, &part("VAV Terminal"), coil, None)?, None, coil)
        };
        b.zone_branch(&intake.air, zone.id, equipment)?;
        size_zone(b, zone.id, cool, warm)?;
        // The terminal's least flow is 30 %, or the zone's outdoor air if that is more (G3.1.3.13).
        if let Some(sizing) =
            sizing_of(b.object(zone.id)).map(|it| it.id).filter(|_| zone.needs_air)
        {
            let outdoor = rounded(zone.served.outdoor_air_m3s / zone.served.multiplier, 5);
            b.set(sizing, fields! { cooling_minimum_air_flow: outdoor })?;
        }
        Ok(Unit { zone: zone.id, equipment, fan, cooling: None, heating, auxiliary: None })
    }
}
