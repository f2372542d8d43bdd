//! What an air system must have in a climate: an economizer, energy recovery and fan speeds.

use bem_document::units::{BTU_PER_HOUR, CFM, celsius};
use bem_document::{Rejected, reject};

use crate::{ClimateZone, Code, Row};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Economizer {
    /// The cooling capacity from which a unit needs one. `None`: none does in this climate.
    pub required_from_w: Option<f64>,
    /// The outdoor dry bulb above which it shuts.
    pub high_limit_c: Option<f64>,
}

/// The number and the letter of Standard 169. One of California's is taken as the zone that most
/// of it lies in.
pub fn ashrae_zone(zone: ClimateZone) -> (u8, Option<char>) {
    match zone {
        ClimateZone::Ashrae(number, letter) => (number, letter),
        ClimateZone::California(1) => (4, Some('C')),
        ClimateZone::California(2..=6) => (3, Some('C')),
        ClimateZone::California(15) => (2, Some('B')),
        ClimateZone::California(16) => (5, Some('B')),
        ClimateZone::California(_) => (3, Some('B')),
    }
}

fn is_in(zone: ClimateZone, row: Row) -> bool {
    let (number, letter) = ashrae_zone(zone);
    let own = row.text("climate_zone");
    own.starts_with(char::from(b'0' + number)) && letter.is_none_or(|letter| own.ends_with(letter))
}

impl Code<'_> {
    /// For comfort cooling. Appendix G's holds for its systems 3 to 8.
    pub fn economizer(self, zone: ClimateZone) -> Result<Economizer, Rejected> {
        self.economizer_for(zone, "FALSE")
    }

    pub fn computer_room_economizer(self, zone: ClimateZone) -> Result<Economizer, Rejected> {
        self.economizer_for(zone, "TRUE")
    }

    fn economizer_for(self, zone: ClimateZone, data_center: &str) -> Result<Economizer, Rejected> {
        let table = self.table("system_requirements_air_economizer")?;
        let fits = |row: &Row| is_in(zone, *row) && row.text("data_center") == data_center;
        let Some(row) = table.rows().find(fits) else {
            reject!("{} says nothing of economizers in climate zone {zone}.", self.template)
        };
        let least =
            row.number("minimum_capacity").or(row.number("systems_5_through_8_minimum_threshold"));
        Ok(Economizer {
            required_from_w: least.map(|btuh| btuh * BTU_PER_HOUR),
            high_limit_c: row.number("fixed_dry_bulb_high_limit_shutoff_temp").map(celsius),
        })
    }

    /// The enthalpy recovery ratio that a system outside dwellings needs, if it needs recovery.
    pub fn energy_recovery(
        self,
        zone: ClimateZone,
        supply_m3s: f64,
        outdoor_m3s: f64,
        runs_8000_hours: bool,
    ) -> Result<Option<f64>, Rejected> {
        let column = match (outdoor_m3s / supply_m3s * 10.0) as u8 {
            tenths @ 0..8 => format!("percent_oa_{}_to_{}", tenths * 10, tenths * 10 + 10),
            _ => "percent_oa_greater_than_80".into(),
        };
        let table = self.table("system_requirements_energy_recovery")?;
        let asks = |row: &Row| {
            is_in(zone, *row)
                && row.allows("under_8000_hours", if runs_8000_hours { "FALSE" } else { "TRUE" })
                && row.allows("nontransient_dwelling", "FALSE")
                && row.number(&column).is_some_and(|cfm| supply_m3s >= cfm * CFM)
        };
        let ratio = |row: Row| {
            row.number("enthalpy_recovery_ratio").or(row.number("energy_recovery_effectiveness"))
        };
        Ok(table.rows().filter(asks).filter_map(ratio).reduce(f64::max))
    }

    /// The enthalpy recovery ratio that a dwelling's ventilation needs, and whether that is for
    /// cooling, where moisture counts too.
    pub fn dwelling_recovery(self, zone: ClimateZone) -> Result<Option<(f64, bool)>, Rejected> {
        let table = self.table("system_requirements_energy_recovery")?;
        let asks = |row: &Row| is_in(zone, *row) && row.text("nontransient_dwelling") == "TRUE";
        Ok(table.rows().filter(asks).find_map(|row| {
            let is_for_cooling = row.text("design_conditions") == "Cooling";
            Some((row.number("enthalpy_recovery_ratio")?, is_for_cooling))
        }))
    }

    /// The cooling capacity in W from which a single-zone unit's fan must have two speeds.
    pub fn two_speed_fan_from_w(self) -> Result<Option<f64>, Rejected> {
        let table = self.table("system_requirements_fan_control")?;
        let last = table.rows().next_back();
        let btuh =
            last.and_then(|row| row.number("cooling_capacity_threshold_for_single_zone_dx_vav"));
        Ok(btuh.map(|btuh| btuh * BTU_PER_HOUR))
    }
}
