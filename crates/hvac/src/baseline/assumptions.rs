//! What a new system assumes, each with its clause of the standard.

use bem_document::units::TON;
use bem_document::{Document, Rejected};
use bem_standards::Burner;

use super::air_handler::is_crowded;
use super::multizone::{RESET_K, preheat_setpoint};
use super::single_zone::FURNACE_SUPPLY_C;
use super::{AirHandler, Family, Project, Zone, supply_temperatures};
use crate::equipment::{
    Chiller, Cooling, Drive, Dx, Heater, Heating, Served, TowerDesign, boiler_count,
    chiller_selection, climate_zone,
};

fn drive(drive: Drive) -> &'static str {
    match drive {
        Drive::VariableSpeed => "with a variable-speed drive",
        Drive::RidesCurve => "riding its curve",
    }
}

impl Project<'_> {
    /// Where each zone has a unit of its own, the figures are those of the first.
    pub(super) fn assumptions(
        &self,
        model: &Document,
        zones: &[Zone],
        total: &Served,
        first: Option<&AirHandler>,
    ) -> Result<Vec<String>, Rejected> {
        let family = self.design.system.family();
        let unit = if family == Family::Multizone { total } else { &zones[0].served };
        let mut all =
            vec![self.sizing(unit), ventilation(zones, unit, first.is_some()), self.fans()];
        if let Some(handler) = first.filter(|_| family != Family::HeatingOnly) {
            all.push(self.economizing(model, handler.economizer));
        }
        if family == Family::Multizone {
            all.push(format!(
                "Supply air rises by up to {RESET_K} K as the warmest zone allows (G3.1.3.12), and is preheated to {} C (G3.1.3.19). Terminals close to 30 % or to the zone's outdoor air (G3.1.3.13).",
                preheat_setpoint(total)
            ));
        }
        all.extend(self.packaged_efficiency(unit)?);
        all.extend(self.hot_water(total)?);
        all.extend(self.chilled_water(model, total)?);
        all.push(
            "Efficiencies, motors and the number of chillers start from estimated sizes. apply_code_efficiencies sets them from a sizing run, and adds energy recovery where G3.1.2.10 asks for it.".into(),
        );
        Ok(all)
    }

    fn sizing(&self, unit: &Served) -> String {
        if self.design.system.family() == Family::HeatingOnly {
            return format!(
                "Sized at 1.25 times the heating load, with air at {FURNACE_SUPPLY_C:.1} C (G3.1.2.2, G3.1.2.8.2)."
            );
        }
        let [cool, warm] = supply_temperatures(unit);
        format!(
            "Sized at 1.15 times the cooling load and 1.25 times the heating load (G3.1.2.2), with air at {cool} and {warm} C: 11.1 K from the setpoints as they are now (G3.1.2.8)."
        )
    }

    fn fans(&self) -> String {
        let power = match self.design.system.family() {
            Family::ZoneUnits | Family::HeatingOnly => "0.3 W/cfm (G3.1.2.9)",
            Family::SingleZone => "0.00094 bhp/cfm (G3.1.2.9)",
            Family::Multizone if self.design.has_fan_powered_boxes() => {
                "0.0013 bhp/cfm with a variable-speed drive, and 0.35 W/cfm in the boxes (G3.1.2.9, G3.1.3.14, G3.1.3.15)"
            }
            Family::Multizone => "0.0013 bhp/cfm with a variable-speed drive (G3.1.2.9, G3.1.3.15)",
        };
        format!(
            "Fans take {power}. They run whenever people are in, and cycle for the load otherwise (G3.1.2.4)."
        )
    }

    fn economizing(&self, model: &Document, limit: Option<f64>) -> String {
        let what = limit.map_or("No economizer".into(), |limit| {
            format!("An economizer with a high limit of {limit} C")
        });
        match (self.economizer, climate_zone(model)) {
            (Some(_), _) => format!("{what}, as asked."),
            (None, Some(zone)) => format!("{what}, for climate zone {zone} (G3.1.2.6, G3.1.2.7)."),
            (None, None) => format!(
                "{what}, as the model has no climate zone. Once it has one, apply_code_efficiencies decides by that (G3.1.2.6)."
            ),
        }
    }

    fn packaged_efficiency(&self, unit: &Served) -> Result<Vec<String>, Rejected> {
        let (family, load_w, mut all) = (self.design.system.family(), unit.cooling_w(), Vec::new());
        let kind = match family {
            Family::ZoneUnits if self.design.is_heat_pump() => Dx::Pthp,
            Family::ZoneUnits => Dx::Ptac,
            _ => self.rooftop_kind(),
        };
        if self.chilled_water.is_none() && family != Family::HeatingOnly {
            let rating = self.code.dx_cooling(kind, load_w)?;
            all.push(format!(
                "DX cooling has a COP of {} without its fan ({}).",
                rating.value, rating.source
            ));
        }
        if self.design.is_heat_pump() {
            all.push(format!(
                "Heat pumps have a COP of {} without their fans, and run down to -12.2 C. Electric heat joins in below 4.4 C (G3.1.3.1).",
                self.code.dx_heating(kind, load_w)?.value
            ));
        } else if let Heater::Furnace(_) = self.heater {
            let rating = match family {
                Family::HeatingOnly => self.code.unit_heater(Burner::Gas)?,
                _ => self.code.furnace(Burner::Gas, unit.heating_w())?,
            };
            all.push(format!("Furnaces are rated {} ({}).", rating.stated, rating.source));
        }
        Ok(all)
    }

    fn hot_water(&self, total: &Served) -> Result<Option<String>, Rejected> {
        let (count, pump) =
            (boiler_count(total.floor_area_m2), drive(Drive::for_hot_water(total.floor_area_m2)));
        let boilers = match self.design.heating {
            _ if !self.design.has_hot_water() => return Ok(None),
            Heating::District => {
                return Ok(Some(format!(
                    "Purchased hot water at 82.2 C, returning at 54.4 C, with a pump of 14 W/gpm {pump} (G3.1.1.3, G3.1.3.5)."
                )));
            }
            Heating::Electricity => "electric".into(),
            fuel => format!(
                "{} at {}",
                fuel.name(),
                self.code.boiler(Burner::Gas, total.heating_w() / count as f64)?.stated
            ),
        };
        Ok(Some(format!(
            "Boilers: {count}, {boilers}. Water at 82.2 C returns at 54.4 C and is reset to 65.6 C in mild weather. The pump takes 19 W/gpm, {pump} (G3.1.3.2 to G3.1.3.5)."
        )))
    }

    fn chilled_water(&self, model: &Document, total: &Served) -> Result<Vec<String>, Rejected> {
        if self.chilled_water.is_none() {
            return Ok(Vec::new());
        }
        if self.design.cooling == Cooling::District {
            return Ok(vec!["Purchased chilled water at 6.7 C, returning at 13.3 C, with a variable-speed pump of 16 W/gpm (G3.1.1.3, G3.1.3.10).".into()]);
        }
        let (load_w, tower) = (total.cooling_w(), TowerDesign::of(model));
        let (count, kind) = chiller_selection(load_w);
        Ok(vec![
            format!(
                "Chillers for about {:.0} tons: {count}, water-cooled {} at {}. Water at 6.7 C returns at 13.3 C and is reset to 12.2 C in mild weather. Primary pumps take 9 W/gpm, and the secondary pump 13 W/gpm, {} (G3.1.3.7 to G3.1.3.10).",
                load_w / TON,
                if kind == Chiller::Screw { "screw" } else { "centrifugal" },
                self.code.chiller(kind, load_w / count as f64)?.stated,
                drive(Drive::for_chilled_water(load_w)),
            ),
            format!(
                "One variable-speed tower, designed for {} C wet bulb with an approach of {} K, cools to {} C where the wet bulb allows. Condenser pumps take 19 W/gpm (G3.1.3.11).",
                tower.wet_bulb_c, tower.approach_k, tower.setpoint_c
            ),
        ])
    }
}

fn ventilation(zones: &[Zone], unit: &Served, is_ducted: bool) -> String {
    let needy = || zones.iter().filter(|zone| zone.needs_air);
    let flow = needy().fold(0.0, |sum, zone| sum + zone.served.outdoor_air_m3s);
    let mut text = format!("Outdoor air: {flow:.3} m3/s in all, as the spaces ask (G3.1.2.5).");
    match zones.len() - needy().count() {
        0 if is_ducted && is_crowded(unit) => text += " It follows the occupancy.",
        0 => {}
        kept => {
            text += &format!(
                " A dedicated system stays and ventilates {kept} of the zones, which get none from this one."
            )
        }
    }
    text
}
