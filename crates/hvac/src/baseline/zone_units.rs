//! Systems 1 and 2: a packaged terminal unit in each zone, or a fan coil on purchased cooling.

use bem_document::Rejected;

use super::{Project, Unit, Zone, supply_temperatures};
use crate::equipment::marks::{self, BASELINE_SYSTEM};
use crate::equipment::{
    Dx, FanPower, UnitParts, dx_heating_coil, electric_coil, fan_coil, on_off_fan, ptac, pthp,
    size_zone,
};
use crate::topology::Builder;

impl Project<'_> {
    pub(super) fn zone_units(
        &self,
        b: &mut Builder,
        zones: &[Zone],
    ) -> Result<Vec<Unit>, Rejected> {
        zones.iter().map(|zone| self.zone_unit(b, zone)).collect()
    }

    fn zone_unit(&self, b: &mut Builder, zone: &Zone) -> Result<Unit, Rejected> {
        let (code, served) = (self.code, &zone.served);
        let kind =
            if self.chilled_water.is_some() { "Fan Coil" } else { self.design.system.about.name };
        let name = format!("{} {kind} - {}", self.name, zone.name);
        let part = |part: &str| format!("{name} {part}");
        let occupied =
            zone.needs_air.then(|| self.occupancy.schedule(b, &[zone.id])).transpose()?;
        let fan = on_off_fan(b, &part("Fan"), FanPower::ZONE_UNIT)?;
        let (equipment, parts, auxiliary) = if self.design.is_heat_pump() {
            let cooling = self.cooling_coil(b, &part("HP Cooling Coil"), Dx::Pthp, served)?;
            let heating =
                dx_heating_coil(b, code, &part("HP Heating Coil"), Dx::Pthp, served.cooling_w())?;
            let auxiliary = electric_coil(b, &part("Supplemental Heating Coil"))?;
            let parts = UnitParts { fan, cooling, heating };
            (pthp(b, &name, parts, auxiliary, occupied)?, parts, Some(auxiliary))
        } else {
            let cooling = self.cooling_coil(b, &part("Cooling Coil"), Dx::Ptac, served)?;
            let heating = self.heater.coil(b, code, &part("Heating Coil"), served.heating_w())?;
            let (parts, make) = (
                UnitParts { fan, cooling, heating },
                if self.chilled_water.is_some() { fan_coil } else { ptac },
            );
            (make(b, &name, parts, occupied)?, parts, None)
        };
        marks::put(b, equipment, BASELINE_SYSTEM, self.design.system.number)?;
        b.zone_equipment(zone.id, equipment)?;
        let [cool, warm] = supply_temperatures(served);
        size_zone(b, zone.id, cool, warm)?;
        Ok(Unit {
            zone: zone.id,
            equipment,
            fan: Some(fan),
            cooling: Some(parts.cooling),
            heating: parts.heating,
            auxiliary,
        })
    }
}
