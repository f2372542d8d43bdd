use bem_arguments::{Effect, Group};
use bem_building::site;
use bem_document::{Document, Rejected, reject};
use bem_weather::{DesignDay, Humidity, MonthDay, Sky, Wind, driest_wet_bulb};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::replies::with;
use crate::{Changed, Edit, Result, Tables};

/// The SDK's default.
const ASSUMED_WET_BULB_C: f64 = 23.0;

#[derive(Deserialize, JsonSchema)]
enum HumidityType {
    WetBulb,
    DewPoint,
}

/// Add a design day on which equipment is sized. change_building_location adds a site's published
/// ones.
///
/// In short: Add a design day for sizing.
///
/// Topics: winter or summer design conditions, extreme, heat wave, dry bulb, wet bulb.
#[derive(Deserialize, JsonSchema)]
pub struct AddDesignDay {
    name: String,
    /// WinterDesignDay or SummerDesignDay; or a weekday, Holiday, CustomDay1 or CustomDay2.
    ///
    /// In short: WinterDesignDay or SummerDesignDay.
    day_type: String,
    #[schemars(range(min = 1, max = 12))]
    month: u8,
    #[schemars(range(min = 1, max = 31))]
    day: u8,
    dry_bulb_max_c: f64,
    /// How far below that the night is; 0 for a heating day.
    ///
    /// In short: 0 for heating.
    #[schemars(range(min = 0, max = 60))]
    dry_bulb_range_c: f64,
    /// What humidity_value is. Without it, WetBulb.
    ///
    /// In short: Else WetBulb.
    humidity_type: Option<HumidityType>,
    /// In °C, at the highest dry bulb. Without it, saturated air up to 23 °C.
    ///
    /// In short: In C.
    humidity_value: Option<f64>,
    /// Without it, 6.7 on a winter day and otherwise 3.35.
    ///
    /// In short: Else by season.
    wind_speed_ms: Option<f64>,
    /// Without it, the standard pressure at the site's elevation.
    ///
    /// In short: Else by elevation.
    barometric_pressure_pa: Option<f64>,
    /// From 0 for no sun to 1.2. Without it, 0 on a winter day and otherwise 1, a clear sky.
    ///
    /// In short: 0 to 1.2.
    sky_clearness: Option<f64>,
}

pub(super) fn date(month: u8, day: u8) -> Result<MonthDay> {
    MonthDay::new(month, day).ok_or_else(|| {
        Rejected(format!("Month {month} has no day {day}. Give a date that exists."))
    })
}

crate::register_edit!(AddDesignDay);

impl Edit for AddDesignDay {
    const NAME: &str = "add_design_day";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Adds;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let (dry_bulb, date) = (self.dry_bulb_max_c, date(self.month, self.day)?);
        if date == MonthDay::LEAP_DAY {
            reject!("A design day cannot be on 29 February. Give the 28th.");
        }
        let usual = DesignDay::new(self.name, self.day_type.trim(), date, dry_bulb);
        let moisture = self.humidity_value.unwrap_or(dry_bulb.min(ASSUMED_WET_BULB_C));
        if !(-90.0..=dry_bulb.max(-90.0)).contains(&moisture) && self.humidity_value.is_some() {
            reject!(
                "humidity_value is a temperature in °C, from -90 up to dry_bulb_max_c, not {moisture}. Give the wet bulb or the dew point, not the relative humidity."
            );
        }
        let assumed = (self.humidity_value.is_none() && !usual.is_for_heating()).then(|| {
            format!("No humidity_value was given, so {moisture} °C was assumed. Latent loads depend on it.")
        });
        let day = DesignDay {
            daily_range: self.dry_bulb_range_c,
            humidity: match self.humidity_type {
                Some(HumidityType::DewPoint) => Humidity::DewPoint(moisture),
                Some(HumidityType::WetBulb) | None => Humidity::WetBulb(moisture),
            },
            pressure: self.barometric_pressure_pa,
            wind: Wind { speed: self.wind_speed_ms.unwrap_or(usual.wind.speed), ..usual.wind },
            sky: self.sky_clearness.map_or(usual.sky, Sky::Clearness),
            ..usual
        };
        let id = site::add_design_day(document, &day)?;
        let pressure = document.object(id).number("barometric_pressure");
        if let (Humidity::WetBulb(wet_bulb), Some(pressure)) = (day.humidity, pressure) {
            let least = (driest_wet_bulb(dry_bulb, pressure) * 10.0).floor() / 10.0;
            if wet_bulb < least {
                reject!(
                    "A wet bulb of {wet_bulb} °C is impossible at {dry_bulb} °C: perfectly dry air has {least} °C. Give a higher humidity_value, or humidity_type DewPoint if it is a dew point."
                );
            }
        }
        let reply = json!({
            "design_day": site::describe_design_day(document.object(id)),
            "total_design_days": site::design_days(document).count(),
        });
        Ok((
            format!("Added {}", document.object(id)),
            with("warnings", Vec::from_iter(assumed), reply),
        ))
    }
}
