//! A variable-volume air handler for several zones.

use bem_document::{ObjectId, Rejected, rounded};
use bem_standards::{ClimateZone, Template, ashrae_zone};

use super::{Coils, Designer, Heat, SUPPLY_C, Zone, set_sizing, size, total};
use crate::equipment::{
    FanPower, Heater, MINIMUM_FLOW_SHARE, Served, constant_fan, hold, parallel_fan_terminal,
    two_speed_dx_coil, variable_fan, vav_reheat_terminal,
};
use crate::fields;
use crate::topology::{AirLoop, Builder, Stream, Unit};

/// A quarter of the way to the rooms' temperature (Section 6.5.3.5).
const WARMEST_SUPPLY_C: f64 = 15.6;
/// A terminal's least flow over its outdoor air, by the simplified procedure of Standard 62.1.
const LEAST_FLOW_PER_OUTDOOR_AIR: f64 = 1.5;

/// How the terminals heat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reheat {
    /// As the air handler does if that has hot water, and otherwise with electricity.
    Coils,
    /// The same, in parallel fan-powered boxes.
    FanPowered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SupplyReset {
    None,
    ByWarmestZone,
    /// Only in cool weather, so that humid air is still dried.
    ByOutdoorAir,
}

/// By Section 6.5.3.5, which came in 2010 and excepted hot and humid climates until 2019.
pub fn supply_reset(template: Template, climate: ClimateZone) -> SupplyReset {
    let is_humid = matches!(ashrae_zone(climate), (0..=3, Some('A')));
    match template.year() {
        ..2010 => SupplyReset::None,
        _ if !is_humid => SupplyReset::ByWarmestZone,
        2010..2019 => SupplyReset::None,
        _ => SupplyReset::ByOutdoorAir,
    }
}

/// The share of its peak that a terminal may reheat (Section 6.5.2.1), where its ventilation is
/// less. From 2019 only the ventilation counts, and this is the least that a damper controls.
pub fn least_flow_share(template: Template) -> f64 {
    match template.year() {
        ..2013 => MINIMUM_FLOW_SHARE,
        2013..2019 => 0.2,
        _ => 0.1,
    }
}

impl Designer<'_> {
    pub fn multizone(
        &mut self,
        b: &mut Builder,
        name: &str,
        zones: &[&Zone],
        coils: Coils,
        reheat: Reheat,
    ) -> Result<(), Rejected> {
        let (code, coils, part) =
            (self.brief.code, self.resolve(coils), |it: &str| format!("{name} {it}"));
        // A storey that stands for several has an air handler that does too.
        let copies = zones.iter().map(|zone| zone.served.multiplier).fold(f64::MAX, f64::min);
        let each = Served { multiplier: copies, ..total(zones) };
        let intake =
            self.intake(b, name, zones, if zones.len() > 1 { copies as u32 } else { 1 })?;
        let air = &intake.air;
        // The engine sizes reheat coils for this air, which stays cold unless the zones reset it.
        let before_reheat_c = match supply_reset(code.template, self.brief.climate_zone) {
            SupplyReset::ByWarmestZone => WARMEST_SUPPLY_C,
            _ => SUPPLY_C[0],
        };
        b.set(
            air.sizing,
            fields! {
                sizing_option: "Coincident",
                central_cooling_capacity_control_method: "VAV",
                central_heating_design_supply_air_temperature: before_reheat_c,
                central_heating_maximum_system_air_flow_ratio: "Autosize",
            },
        )?;
        let heater = self.heater(b, coils.heat)?;
        let heating = heater.coil(b, code, &part("Heating Coil"), each.heating_w())?;
        let cooling = match coils.is_chilled {
            true => self.chilled_coil(b, &part("Cooling Coil"))?,
            false => two_speed_dx_coil(
                b,
                code,
                &part("Cooling Coil"),
                coils.dx_kind(),
                each.cooling_w(),
            )?,
        };
        for coil in [heating, cooling] {
            b.supply(air, coil)?;
        }
        let humidifier = humidify(b, air, zones)?;
        let fan = self.supply_fan(b, &part("Fan"), &each)?;
        b.supply(air, fan)?;
        self.control_supply_air(b, air)?;
        if let Some(humidifier) = humidifier {
            let (name, node) = (part("Humidity Manager"), b.outlet_node(humidifier, Stream::Air)?);
            let range = fields! { minimum_setpoint_humidity_ratio: 0.001 };
            b.setpoint_manager("MultiZone:Humidity:Minimum", &name, node, range)?;
        }

        b.set(air.id, fields! { availability_schedule: intake.hours })?;
        b.set(fan, fields! { availability_schedule_name: intake.hours })?;
        let cycle = fields! {
            control_type: "CycleOnAny",
            // A fixed run time would be followed by a rest, however far the zones then drift.
            cycling_run_time_control_type: "Thermostat",
            thermostat_tolerance: 0.2,
            cycling_run_time: 1800.0,
        };
        b.availability_manager(air.id, "NightCycle", &part("Night Cycle"), cycle)?;
        let reheater = if coils.heat == Heat::Water { heater } else { Heater::Electric };
        for zone in zones {
            let terminal = self.terminal(b, zone, (reheater, reheat), intake.hours)?;
            b.zone_branch(air, zone.id, terminal)?;
        }
        Ok(())
    }

    fn supply_fan(&self, b: &mut Builder, name: &str, each: &Served) -> Result<ObjectId, Rejected> {
        let fan =
            variable_fan(b, name, FanPower::variable_volume(self.brief.code, each.supply_m3s())?)?;
        // The prototypes' curve for a duct pressure that is reset (Section 6.5.3.2.3).
        let with_reset = fields! {
            fan_power_minimum_flow_fraction: 0.25,
            fan_power_coefficient_1: 0.040759894,
            fan_power_coefficient_2: 0.08804497,
            fan_power_coefficient_3: -0.07292612,
            fan_power_coefficient_4: 0.943739823,
        };
        if self.year() >= 2010 {
            b.set(fan, with_reset)?;
        }
        Ok(fan)
    }

    fn control_supply_air(&self, b: &mut Builder, air: &AirLoop) -> Result<(), Rejected> {
        let (name, node) = (format!("{} Setpoint Manager", b.name(air.id)), air.supply_outlet);
        let made = match supply_reset(self.brief.code.template, self.brief.climate_zone) {
            SupplyReset::None => hold(b, &name, node, SUPPLY_C[0]),
            SupplyReset::ByWarmestZone => {
                let range = fields! {
                    minimum_setpoint_temperature: SUPPLY_C[0],
                    maximum_setpoint_temperature: WARMEST_SUPPLY_C,
                };
                b.setpoint_manager("Warmest", &name, node, range)
            }
            SupplyReset::ByOutdoorAir => {
                let line = fields! {
                    outdoor_low_temperature: 10.0,
                    setpoint_at_outdoor_low_temperature: WARMEST_SUPPLY_C,
                    outdoor_high_temperature: WARMEST_SUPPLY_C,
                    setpoint_at_outdoor_high_temperature: SUPPLY_C[0],
                };
                b.setpoint_manager("OutdoorAirReset", &name, node, line)
            }
        };
        made.map(drop)
    }

    fn terminal(
        &self,
        b: &mut Builder,
        zone: &Zone,
        (heater, reheat): (Heater, Reheat),
        hours: ObjectId,
    ) -> Result<ObjectId, Rejected> {
        let (code, part) = (self.brief.code, |part: &str| format!("{} {part}", zone.name));
        let least_m3s =
            zone.least_supply_m3s.max(LEAST_FLOW_PER_OUTDOOR_AIR * zone.outdoor_air_m3s());
        let (least_m3s, share) =
            (least_m3s / zone.served.multiplier, least_flow_share(code.template));
        size(b, zone)?;
        // The terminal takes its least flow from here.
        let least = fields! {
            cooling_minimum_air_flow: rounded(least_m3s, 5),
            cooling_minimum_air_flow_fraction: share,
        };
        set_sizing(b, zone, least)?;
        let coil = heater.coil(b, code, &part("Reheat Coil"), zone.served.heating_w())?;
        if reheat == Reheat::Coils {
            let terminal = vav_reheat_terminal(b, &part("VAV Terminal"), coil, None)?;
            // Unused, but the engine warns of each that is left to it.
            return b
                .set(terminal, fields! { fixed_minimum_air_flow_rate: 0.0 })
                .map(|()| terminal);
        }
        let fan = constant_fan(b, &part("Terminal Fan"), FanPower::TERMINAL)?;
        b.set(fan, fields! { availability_schedule_name: hours })?;
        let least = rounded((least_m3s / zone.served.supply_m3s()).clamp(share, 1.0), 2);
        parallel_fan_terminal(b, &part("Fan-Powered Terminal"), fan, coil, Some(least))
    }
}

/// Puts a steam humidifier at the end of the loop so far, if a zone needs one.
fn humidify(b: &mut Builder, air: &AirLoop, zones: &[&Zone]) -> Result<Option<ObjectId>, Rejected> {
    let mut is_needed = false;
    for zone in zones {
        let Some(percent) = zone.least_humidity else { continue };
        let least = b.constant(&format!("Humidity {percent} %"), Unit::Any, percent)?;
        let control = fields! { humidifying_relative_humidity_setpoint_schedule_name: least };
        let humidistat =
            b.make("ZoneControl:Humidistat", &format!("{} Humidistat", zone.name), control)?;
        b.set(zone.id, fields! { humidistat_name: humidistat })?;
        is_needed = true;
    }
    if !is_needed {
        return Ok(None);
    }
    let humidifier =
        b.make("Humidifier:Steam:Electric", &format!("{} Humidifier", b.name(air.id)), &[])?;
    b.supply(air, humidifier).map(|_| Some(humidifier))
}
