//! What a model says of its climate.

use bem_building::patterns::says;
use bem_building::site::climate_zones;
use bem_document::units::{DEGREE_F, celsius};
use bem_document::{Document, ObjectId, Rejected, rounded};
use bem_standards::{ClimateZone, ashrae_zone};

use crate::fields;
use crate::topology::Builder;

/// That of a tower's rating test, 78 F.
const RATED_WET_BULB_C: f64 = celsius(78.0);

/// An OSM's, and ASHRAE's if it has several.
pub fn climate_zone(model: &Document) -> Option<ClimateZone> {
    let stated = climate_zones(model).into_iter().filter_map(|it| ClimateZone::parse(&it));
    stated.min_by_key(|zone| matches!(zone, ClimateZone::California(_)))
}

/// A cooling tower's design conditions, by G3.1.3.11.
#[derive(Clone, Copy, Debug)]
pub struct TowerDesign {
    pub wet_bulb_c: f64,
    pub approach_k: f64,
    /// The leaving water that it aims for, where the weather permits.
    pub setpoint_c: f64,
}

impl TowerDesign {
    pub const RANGE_K: f64 = 5.56;

    /// For the most humid of the model's summer design days.
    pub fn of(model: &Document) -> Self {
        let days = model.of_type("OS:SizingPeriod:DesignDay").filter(|day| {
            says(*day, "day_type", "SummerDesignDay")
                && says(*day, "humidity_condition_type", "Wetbulb")
        });
        let stated = days.filter_map(|day| day.number("wetbulb_or_dewpoint_at_maximum_dry_bulb"));
        // The engine's tower is designed for 68 to 85 F.
        let wet_bulb = stated.reduce(f64::max).unwrap_or(RATED_WET_BULB_C).clamp(20.0, 29.4);
        let setpoint_f = match climate_zone(model).map(ashrae_zone) {
            Some((5 | 6, Some('B' | 'C')) | (8, _)) => 65.0,
            Some((3 | 4, Some('A'))) => 75.0,
            Some((0..=2, Some('A'))) => 80.0,
            _ => 70.0,
        };
        Self {
            wet_bulb_c: rounded(wet_bulb, 2),
            approach_k: rounded((25.72 - 0.24 * (wet_bulb / DEGREE_F + 32.0)) * DEGREE_F, 2),
            setpoint_c: rounded(celsius(setpoint_f), 2),
        }
    }

    pub fn leaving_c(self) -> f64 {
        rounded(self.wet_bulb_c + self.approach_k, 2)
    }

    pub(super) fn apply(self, b: &mut Builder, tower: ObjectId) -> Result<(), Rejected> {
        b.set(
            tower,
            fields! {
                design_inlet_air_wet_bulb_temperature: self.wet_bulb_c,
                design_approach_temperature: self.approach_k,
                design_range_temperature: Self::RANGE_K,
            },
        )
    }
}
