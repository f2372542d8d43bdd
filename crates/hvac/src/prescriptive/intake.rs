//! An air loop as far as its mixing box: how much outdoor air it takes, and when.

use bem_document::units::{CFM, SQUARE_FOOT};
use bem_document::{ObjectId, Rejected, rounded};
use bem_standards::ashrae_zone;

use super::{Designer, Purpose, SUPPLY_C, Zone, busiest, total};
use crate::baseline::economizer;
use crate::equipment::marks::{self, AWAITS_SIZES, ECONOMIZER_FROM_W, LOSES_ITS_AIR};
use crate::equipment::{Code, Served};
use crate::fields;
use crate::topology::{AirLoop, Builder, OutdoorAir};

/// A dwelling's unit needs an economizer only from five times the usual size (Section 6.5.1).
const RESIDENTIAL_FACTOR: f64 = 5.0;

pub struct Intake {
    pub air: AirLoop,
    pub outdoor: OutdoorAir,
    pub hours: ObjectId,
}

/// Gives a loop an economizer, or none, by the cooling capacity of one unit. Returns which.
pub fn fit_economizer(
    b: &mut Builder,
    code: Code,
    air_loop: ObjectId,
    controller: ObjectId,
    cooling_w: f64,
) -> Result<bool, Rejected> {
    let least = marks::read(b.object(air_loop), ECONOMIZER_FROM_W);
    let is_due = least.is_some_and(|least| cooling_w >= f64::from(least));
    economizer::install(b, code, controller, Some(is_due)).map(|_| is_due)
}

impl Designer<'_> {
    /// The damper is open in the zones' hours only. The loop stands for `units` like it.
    pub(super) fn intake(
        &self,
        b: &mut Builder,
        name: &str,
        zones: &[&Zone],
        units: u32,
    ) -> Result<Intake, Rejected> {
        let (air, hours) = (b.air_loop(name)?, busiest(zones).hours);
        let copies =
            f64::from(units) * if let [zone] = zones { zone.served.multiplier } else { 1.0 };
        let each = Served { multiplier: copies, ..total(zones) };
        self.mark(b, air.id, units)?;
        marks::put(b, air.id, AWAITS_SIZES, 1)?;
        b.set(
            air.sizing,
            fields! {
                central_cooling_design_supply_air_temperature: SUPPLY_C[0],
                central_heating_design_supply_air_temperature: SUPPLY_C[1],
                central_heating_maximum_system_air_flow_ratio: 1.0,
                occupant_diversity: 1.0,
                "100_outdoor_air_in_cooling": false,
                "100_outdoor_air_in_heating": false,
            },
        )?;
        let outdoor = b.outdoor_air(&air)?;
        let by_demand = self.ventilates_by_demand(zones, &each);
        b.set(
            outdoor.controller,
            fields! {
                minimum_outdoor_air_flow_rate: if by_demand { "0" } else { "Autosize" },
                minimum_outdoor_air_schedule_name: hours,
            },
        )?;
        b.set(
            outdoor.ventilation,
            fields! {
                availability_schedule: hours,
                demand_controlled_ventilation: by_demand,
                system_outdoor_air_method: "ZoneSum",
            },
        )?;
        if zones.iter().any(|zone| zone.needs_make_up_air()) {
            let flow = rounded(zones.iter().map(|zone| zone.outdoor_air_m3s()).sum(), 5);
            b.set(outdoor.controller, fields! { minimum_outdoor_air_flow_rate: flow })?;
            b.set(air.sizing, fields! { design_outdoor_air_flow_rate: flow })?;
            // The engine would warn at each step that this asks for less.
            let never = b.always_off()?;
            b.set(outdoor.ventilation, fields! { availability_schedule: never })?;
        }
        // The code excepts a system of which less than three quarters of the air comes back.
        let is_lost = |zone: &&&Zone| {
            matches!(zone.purpose, Purpose::Dining | Purpose::Kitchen | Purpose::Dwelling)
        };
        let lost_m3s: f64 = zones.iter().filter(is_lost).map(|it| it.served.outdoor_air_m3s).sum();
        if lost_m3s >= 0.25 * each.outdoor_air_m3s {
            marks::put(b, air.id, LOSES_ITS_AIR, 1)?;
        }
        if let Some(least) = self.economizer_from_w(zones)? {
            marks::put(b, air.id, ECONOMIZER_FROM_W, least.round() as u32)?;
        }
        fit_economizer(b, self.brief.code, air.id, outdoor.controller, each.cooling_w())?;
        Ok(Intake { air, outdoor, hours })
    }

    fn economizer_from_w(&self, zones: &[&Zone]) -> Result<Option<f64>, Rejected> {
        let (code, climate) = (self.brief.code, self.brief.climate_zone);
        let usual = code.economizer(climate)?.required_from_w;
        let all = |purpose| zones.iter().all(|zone| zone.purpose == purpose);
        Ok(match () {
            // Dry outdoor air would have to be humidified, which is why hospitals are excepted.
            () if zones.iter().any(|zone| zone.least_humidity.is_some()) && zones.len() > 1 => None,
            () if all(Purpose::HeatedOnly) => None,
            () if all(Purpose::ComputerRoom) => {
                code.computer_room_economizer(climate)?.required_from_w
            }
            () if all(Purpose::Dwelling) => usual.map(|least| least * RESIDENTIAL_FACTOR),
            () => usual,
        })
    }

    /// Section 6.4.3.8 asks it for crowded rooms. The engine has one switch for a whole system, so
    /// that is on where such rooms take most of the air.
    fn ventilates_by_demand(&self, zones: &[&Zone], each: &Served) -> bool {
        let (people_per_1000_ft2, least_cfm) = match self.year() {
            ..2007 => (100.0, 3000.0),
            2007..2013 => (40.0, 1200.0),
            _ => (25.0, 750.0),
        };
        let is_crowded = |zone: &&&Zone| {
            let density = zone.served.people / zone.served.floor_area_m2 * 1000.0 * SQUARE_FOOT;
            // Rounded, as a classroom's 25 is often stored a little below that.
            zone.purpose == Purpose::Comfort && density.round() >= people_per_1000_ft2
        };
        let crowded_m3s: f64 =
            zones.iter().filter(is_crowded).map(|it| it.served.outdoor_air_m3s).sum();
        each.outdoor_air_m3s / each.multiplier >= least_cfm * CFM
            && crowded_m3s > each.outdoor_air_m3s / 2.0
    }

    /// Whether Section 6.4.3.4 lets a small unit's damper stay open whenever its fan runs.
    pub(super) fn allows_gravity_dampers(&self) -> bool {
        ashrae_zone(self.brief.climate_zone).0 <= 3 || self.year() < 2010 && self.brief.storeys < 3
    }
}
