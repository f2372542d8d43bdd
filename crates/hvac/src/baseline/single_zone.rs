//! Systems 3, 4, 9 and 10: a constant-volume air loop for each zone.

use std::slice;

use bem_document::units::celsius;
use bem_document::{Rejected, rounded};
use bem_standards::Burner;

use super::{AirHandler, Family, Project, Unit, Zone, supply_temperatures};
use crate::equipment::{
    Dx, FanPower, Heater, UnitParts, constant_fan, dx_heating_coil, electric_coil, on_off_fan,
    size_zone, size_zone_for_heating, uncontrolled_terminal, unitary_heat_pump,
};
use crate::fields;
use crate::topology::Builder;

/// Of systems 9 and 10 (G3.1.2.8.2).
pub(super) const FURNACE_SUPPLY_C: f64 = celsius(105.0);
const COLDEST_SUPPLY_C: f64 = 10.0;
const WARMEST_SUPPLY_C: f64 = 50.0;

impl Project<'_> {
    pub(super) fn single_zone_units(
        &self,
        b: &mut Builder,
        zones: &[Zone],
    ) -> Result<(Vec<AirHandler>, Vec<Unit>), Rejected> {
        let unit = |(index, zone): (usize, &Zone)| {
            let name = match index {
                0 if self.is_named_as_the_sdk || zones.len() == 1 => self.name.clone(),
                _ if self.is_named_as_the_sdk => format!("{} {index}", self.name),
                _ => format!("{} - {}", self.name, zone.name),
            };
            self.single_zone_unit(b, &name, zone)
        };
        zones.iter().enumerate().map(unit).collect()
    }

    fn single_zone_unit(
        &self,
        b: &mut Builder,
        name: &str,
        zone: &Zone,
    ) -> Result<(AirHandler, Unit), Rejected> {
        let (code, served, zones) = (self.code, &zone.served, slice::from_ref(zone));
        let (part, cools) = (
            |part: &str| format!("{name} {part}"),
            self.design.system.family() == Family::SingleZone,
        );
        let [cool, mut warm] = supply_temperatures(served);
        if cools {
            size_zone(b, zone.id, cool, warm)?;
        } else {
            warm = rounded(FURNACE_SUPPLY_C, 2);
            size_zone_for_heating(b, zone.id, warm)?;
        }
        let intake = self.intake(b, name, (zones, served), [cool, warm])?;
        let air = &intake.air;
        let power = if cools {
            FanPower::constant_volume(code, served.supply_m3s())?
        } else {
            FanPower::ZONE_UNIT
        };

        let (in_line, fan, cooling, heating, auxiliary) = if self.design.is_heat_pump() {
            let fan = on_off_fan(b, &part("Supply Fan"), power)?;
            let cooling = self.cooling_coil(b, &part("HP Cooling Coil"), Dx::HeatPump, served)?;
            let heating = dx_heating_coil(
                b,
                code,
                &part("HP Heating Coil"),
                Dx::HeatPump,
                served.cooling_w(),
            )?;
            let auxiliary = electric_coil(b, &part("Supplemental Heating Coil"))?;
            // Only a unitary system can lock the auxiliary heat out. It cycles its own fan at night.
            let (parts, occupied) = (UnitParts { fan, cooling, heating }, Some(intake.occupied));
            let unit =
                unitary_heat_pump(b, &part("Heat Pump"), zone.id, parts, auxiliary, occupied)?;
            (vec![unit], fan, Some(cooling), heating, Some(auxiliary))
        } else {
            let cold =
                if self.chilled_water.is_some() { "CHW Cooling Coil" } else { "DX Cooling Coil" };
            let cooling = cools
                .then(|| self.cooling_coil(b, &part(cold), self.rooftop_kind(), served))
                .transpose()?;
            let hot = match self.heater {
                Heater::Water(..) => "HW Heating Coil",
                Heater::Furnace(_) => "Gas Heating Coil",
                Heater::Electric => "Electric Heating Coil",
            };
            let heating = self.heater.coil(b, code, &part(hot), served.heating_w())?;
            if !cools && matches!(self.heater, Heater::Furnace(_)) {
                b.set(
                    heating,
                    fields! { gas_burner_efficiency: code.unit_heater(Burner::Gas)?.value },
                )?;
            }
            let fan = constant_fan(b, &part("Supply Fan"), power)?;
            self.cycle_at_night(b, &intake, fan)?;
            (cooling.into_iter().chain([heating, fan]).collect(), fan, cooling, heating, None)
        };
        in_line.iter().try_for_each(|id| b.supply(air, *id).map(drop))?;
        let terminal = uncontrolled_terminal(b, &part("Terminal"))?;
        b.zone_branch(air, zone.id, terminal)?;
        let control = fields! {
            minimum_supply_air_temperature: COLDEST_SUPPLY_C.min(cool),
            maximum_supply_air_temperature: WARMEST_SUPPLY_C,
            control_zone_name: zone.id,
        };
        let manager = format!("{} Setpoint Manager", zone.name);
        let handler = AirHandler {
            air_loop: air.id,
            outdoor_air: intake.outdoor.id,
            setpoint_manager: b.setpoint_manager(
                "SingleZone:Reheat",
                &manager,
                air.supply_outlet,
                control,
            )?,
            supply_components: 1 + in_line.len(),
            economizer: intake.economizer,
        };
        Ok((
            handler,
            Unit { zone: zone.id, equipment: air.id, fan: Some(fan), cooling, heating, auxiliary },
        ))
    }
}
