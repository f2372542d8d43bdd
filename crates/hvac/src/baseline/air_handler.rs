//! What the air loops of systems 3 to 10 share: outdoor air, and hours of operation.

use bem_document::units::{CFM, SQUARE_FOOT};
use bem_document::{ObjectId, Rejected, rounded};

use super::{Family, Project, Zone, economizer};
use crate::equipment::Served;
use crate::equipment::marks::{self, BASELINE_SYSTEM};
use crate::fields;
use crate::topology::{AirLoop, Builder, OutdoorAir};

/// A loop as far as its mixing box.
pub(super) struct Intake {
    pub air: AirLoop,
    pub outdoor: OutdoorAir,
    pub occupied: ObjectId,
    pub economizer: Option<f64>,
}

/// Whether G3.1.2.5 has the baseline ventilate by demand.
pub(super) fn is_crowded(served: &Served) -> bool {
    served.outdoor_air_m3s / served.multiplier > 3000.0 * CFM
        && served.people > served.floor_area_m2 * 100.0 / (1000.0 * SQUARE_FOOT)
}

impl Project<'_> {
    /// `supply` has the design temperatures after the loop's own cooling and heating.
    pub(super) fn intake(
        &self,
        b: &mut Builder,
        name: &str,
        (zones, total): (&[Zone], &Served),
        [cool, warm]: [f64; 2],
    ) -> Result<Intake, Rejected> {
        let air = b.air_loop(name)?;
        marks::put(b, air.id, BASELINE_SYSTEM, self.design.system.number)?;
        b.set(
            air.sizing,
            fields! {
                central_cooling_design_supply_air_temperature: cool,
                central_heating_design_supply_air_temperature: warm,
                central_heating_maximum_system_air_flow_ratio: 1.0,
                "100_outdoor_air_in_cooling": false,
                "100_outdoor_air_in_heating": false,
            },
        )?;
        let ids: Vec<_> = zones.iter().map(|zone| zone.id).collect();
        let occupied = self.occupancy.schedule(b, &ids)?;
        let outdoor = b.outdoor_air_system(&format!("{name} OA System"))?;
        b.supply(&air, outdoor.id)?;
        b.set(outdoor.controller, fields! { minimum_outdoor_air_schedule_name: occupied })?;
        if zones.iter().all(|zone| zone.needs_air) {
            let by_demand = is_crowded(total);
            let least = if by_demand { "0" } else { "Autosize" };
            b.set(outdoor.controller, fields! { minimum_outdoor_air_flow_rate: least })?;
            b.set(
                outdoor.ventilation,
                fields! {
                    availability_schedule: occupied,
                    demand_controlled_ventilation: by_demand,
                    system_outdoor_air_method: "ZoneSum",
                },
            )?;
        } else {
            // Left to itself, the engine would count the zones that a dedicated system ventilates.
            let needy = zones.iter().filter(|zone| zone.needs_air);
            let flow = rounded(needy.fold(0.0, |sum, it| sum + it.served.outdoor_air_m3s), 5);
            let never = b.always_off()?;
            b.set(outdoor.ventilation, fields! { availability_schedule: never })?;
            b.set(outdoor.controller, fields! { minimum_outdoor_air_flow_rate: flow })?;
            b.set(air.sizing, fields! { design_outdoor_air_flow_rate: flow })?;
        }
        let cools = self.design.system.family() != Family::HeatingOnly;
        let wish = if cools { self.economizer } else { Some(false) };
        let economizer = economizer::install(b, self.code, outdoor.controller, wish)?;
        Ok(Intake { air, outdoor, occupied, economizer })
    }

    /// The fan runs while the zones are occupied, and cycles for their loads otherwise (G3.1.2.4).
    pub(super) fn cycle_at_night(
        &self,
        b: &mut Builder,
        intake: &Intake,
        fan: ObjectId,
    ) -> Result<(), Rejected> {
        b.set(intake.air.id, fields! { availability_schedule: intake.occupied })?;
        b.set(fan, fields! { availability_schedule_name: intake.occupied })?;
        // With its lists empty, a manager watches all of the loop's zones.
        let managers: &[_] = match self.design.system.family() {
            Family::HeatingOnly => &[("Heating", "CycleOnAnyHeatingZone", "FixedRunTime")],
            // Only the boxes' fans run for heat. Two managers would share one timer, so use none.
            _ if self.design.has_fan_powered_boxes() => &[
                ("Cooling", "CycleOnAnyCoolingZone", "Thermostat"),
                ("Heating", "CycleOnAnyHeatingZoneFansOnly", "Thermostat"),
            ],
            _ => &[("Cycle", "CycleOnAny", "FixedRunTime")],
        };
        for &(purpose, control, ending) in managers {
            let name = format!("{} Night {purpose}", b.name(intake.air.id));
            let fields = fields! {
                control_type: control,
                thermostat_tolerance: 1.0,
                cycling_run_time_control_type: ending,
                cycling_run_time: 1800.0,
            };
            b.availability_manager(intake.air.id, "NightCycle", &name, fields)?;
        }
        Ok(())
    }
}
