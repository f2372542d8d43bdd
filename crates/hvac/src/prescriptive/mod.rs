//! Systems as an engineer would design them to the prescriptive path of an edition of Standard 90.1.
//!
//! ```text
//! single_zone   rooftop units, split systems and water-source heat pumps
//! multizone     variable air volume
//! zone_units    packaged terminal units, heaters, and fan coils or VRF beside a DOAS
//! intake        outdoor air, and its controls
//! sources       where coils get heat and cold, and the plants that all systems share
//! ```
//!
//! The zones must have no heating or cooling yet. Efficiencies, economizers, energy recovery and fan
//! speeds depend on size, so [`crate::efficiencies::apply`] finishes the design.

mod intake;
mod multizone;
mod single_zone;
mod sources;
mod zone_units;

use bem_document::{ObjectId, Rejected, rounded};
use bem_standards::ClimateZone;

pub(crate) use self::intake::fit_economizer;
pub use self::multizone::{Reheat, SupplyReset, least_flow_share, supply_reset};
use self::sources::Plants;
pub use self::sources::{Chillers, Coils, Heat};
use crate::equipment::marks::{self, DESIGNED_TO, STANDS_FOR};
use crate::equipment::{Code, Cooling, Heating, Served, exhaust_fan, size_zone};
use crate::fields;
use crate::layout::sizing_of;
use crate::topology::Builder;

/// The design temperatures of the air that cools and that heats.
pub const SUPPLY_C: [f64; 2] = [12.8, 40.0];

/// A zone, and what it needs of its system. Flows include its multiplier.
#[derive(Clone, Debug)]
pub struct Zone {
    pub id: ObjectId,
    pub name: String,
    pub served: Served,
    pub purpose: Purpose,
    /// The on/off schedule of its ventilation, and how long that is on.
    pub hours: ObjectId,
    pub hours_a_year: f64,
    /// How many units of its own each copy of it would have, as one for each flat.
    pub units: u32,
    /// In m3/s, where hygiene asks for air changes.
    pub least_supply_m3s: f64,
    pub exhaust_m3s: f64,
    /// The part of the exhaust that comes from other zones.
    pub transfer_m3s: f64,
    /// The least relative humidity, in percent.
    pub least_humidity: Option<f64>,
}

/// What the code treats in a way of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Comfort,
    /// Its outdoor air goes on to a kitchen's hoods.
    Dining,
    Kitchen,
    Dwelling,
    ComputerRoom,
    HeatedOnly,
}

impl Zone {
    /// What its system brings from outdoors, in m3/s: its ventilation, or its make-up air if more.
    pub fn outdoor_air_m3s(&self) -> f64 {
        self.served.outdoor_air_m3s.max(self.exhaust_m3s - self.transfer_m3s)
    }

    fn needs_make_up_air(&self) -> bool {
        self.outdoor_air_m3s() > self.served.outdoor_air_m3s
    }

    /// What one of its units serves, for estimates of size.
    fn per_unit(&self) -> Served {
        let multiplier = self.served.multiplier * f64::from(self.units);
        Served { outdoor_air_m3s: self.outdoor_air_m3s(), multiplier, ..self.served }
    }
}

/// What holds for the whole building.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    pub code: Code<'a>,
    pub climate_zone: ClimateZone,
    pub heating: Heating,
    pub cooling: Cooling,
    pub chillers: Chillers,
    /// Chilled water that dries a DOAS's air in mild weather too is not reset.
    pub dries_outdoor_air: bool,
    pub storeys: u32,
    /// All its conditioned zones.
    pub whole: Served,
}

/// Builds one building's systems. Each plant is made when the first coil needs it.
pub struct Designer<'a> {
    brief: Brief<'a>,
    plants: Plants,
}

impl<'a> Designer<'a> {
    pub fn new(brief: Brief<'a>) -> Self {
        Self { brief, plants: Plants::default() }
    }

    /// Call it for each zone once that has its system.
    pub fn exhaust(&self, b: &mut Builder, zone: &Zone) -> Result<(), Rejected> {
        if zone.exhaust_m3s <= 0.0 {
            return Ok(());
        }
        let (name, transferred) =
            (format!("{} Exhaust Fan", zone.name), zone.transfer_m3s / zone.exhaust_m3s);
        let fan = exhaust_fan(b, &name, zone.exhaust_m3s, transferred, zone.hours)?;
        self.mark(b, fan, 1)?;
        b.zone_equipment(zone.id, fan)
    }

    fn year(&self) -> u16 {
        self.brief.code.template.year()
    }

    fn mark(&self, b: &mut Builder, id: ObjectId, units: u32) -> Result<(), Rejected> {
        marks::put(b, id, DESIGNED_TO, self.year().into())?;
        if units > 1 { marks::put(b, id, STANDS_FOR, units) } else { Ok(()) }
    }
}

/// Sizes a zone's air for its loads, and for no less than its air changes and its make-up air.
fn size(b: &mut Builder, zone: &Zone) -> Result<(), Rejected> {
    size_zone(b, zone.id, SUPPLY_C[0], SUPPLY_C[1])?;
    if zone.least_supply_m3s <= 0.0 && !zone.needs_make_up_air() {
        return Ok(());
    }
    let least = zone.least_supply_m3s.max(zone.outdoor_air_m3s()) / zone.served.multiplier;
    let limit = fields! {
        cooling_design_air_flow_method: "DesignDayWithLimit",
        cooling_minimum_air_flow: rounded(least, 5),
    };
    set_sizing(b, zone, limit)
}

fn set_sizing(
    b: &mut Builder,
    zone: &Zone,
    fields: crate::topology::Fields,
) -> Result<(), Rejected> {
    sizing_of(b.object(zone.id)).map(|it| it.id).map_or(Ok(()), |sizing| b.set(sizing, fields))
}

fn total(zones: &[&Zone]) -> Served {
    Served::total(&zones.iter().map(|zone| zone.served).collect::<Vec<_>>())
}

/// The zone that keeps the longest hours, which a system shared with others must keep too.
fn busiest<'z>(zones: &[&'z Zone]) -> &'z Zone {
    let longest = zones.iter().max_by(|a, b| a.hours_a_year.total_cmp(&b.hours_a_year));
    longest.expect("a system serves a zone")
}
