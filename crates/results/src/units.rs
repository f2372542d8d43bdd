//! The units of table cells, and those that we report.

use bem_document::rounded;
use bem_document::units::{BTU, FOOT, GALLON, KWH, POUND};

pub const KBTU_PER_GJ: f64 = 1e6 / BTU;
pub const KWH_PER_GJ: f64 = 1e9 / KWH;
pub const FT2_PER_M2: f64 = FT_PER_M * FT_PER_M;
pub const GALLONS_PER_M3: f64 = 1.0 / GALLON;
pub const KBTU_FT2_PER_MJ_M2: f64 = KBTU_PER_GJ / 1000.0 / FT2_PER_M2;
const FT_PER_M: f64 = 1.0 / FOOT;
const FT3_PER_M3: f64 = FT2_PER_M2 * FT_PER_M;
const BTU_H_PER_W: f64 = KBTU_PER_GJ * 3600.0 / 1e6;
const LB_PER_KG: f64 = 1.0 / POUND;

/// A cell's number in SI.
///
/// The engine converts its tables with factors of its own, up to 0.07 % off the standard ones.
/// Undoing them with the same factors makes a result independent of the units the model asked for.
pub(crate) fn to_si(number: f64, unit: &str) -> (f64, &str) {
    const KBTU: f64 = 948.45;
    const FT: f64 = 3.281;
    const CFM: f64 = 2_118.643_8;
    const BTU_H_FT2: f64 = 0.316_954_237;
    let (si_unit, per_si_unit) = match unit {
        "F" => return ((number - 32.0) / 1.8, "C"),
        // Its zero is at 0 °F, where the engine's is at 0 °C.
        "Btu/lb" => return ((number - 7.686) / 0.000_429_86, "J/kg"),
        "J" => ("GJ", 1e9),
        "MJ" => ("GJ", 1e3),
        "kWh" => ("GJ", KWH_PER_GJ),
        "kBtu" => ("GJ", KBTU),
        "therm" => ("GJ", KBTU / 100.0),
        "ton-hrs" => ("GJ", 78.988_941_5),
        "kWh/m2" => ("MJ/m2", 1.0 / 3.6),
        "kWh/ft2" => ("MJ/m2", 1.0 / 3.6 / (FT * FT)),
        "kBtu/ft2" => ("MJ/m2", KBTU / 1000.0 / (FT * FT)),
        "kW" => ("W", 1e-3),
        "Btu/h" => ("W", 3.412),
        "kBtuh" | "kBtu/h" => ("W", KBTU * 3600.0 / 1e9),
        "ton" => ("W", 0.000_284_333_3),
        "Btu/h-ft2" => ("W/m2", BTU_H_FT2),
        "W/ft2" => ("W/m2", 1.0 / (FT * FT)),
        "ft2-h/Btu" => ("m2/W", 1.0 / BTU_H_FT2),
        "Btu/h-ft2-F" => ("W/m2-K", 0.176_085_687),
        "W/C" => ("W/K", 1.0),
        "Btu/h-F" => ("W/K", 1.898_7),
        "Btuh/Btuh" => ("W/W", 1.0),
        "Btu/lbm-R" => ("J/kg-K", 0.000_238_845_9),
        "ft" => ("m", FT),
        "in" => ("mm", 0.039_37),
        "ft/min" => ("m/s", 196.86),
        "ft2" => ("m2", FT * FT),
        "ft2 per person" => ("m2 per person", FT * FT),
        "ft3" => ("m3", FT * FT * FT),
        "gal" => ("m3", GALLONS_PER_M3),
        "L" => ("m3", 1e3),
        "gal/ft2" => ("m3/m2", GALLONS_PER_M3 / (FT * FT)),
        "ft3/min" => ("m3/s", CFM),
        "gal/min" => ("m3/s", 15_852.0),
        "ft3/min-ft2" => ("m3/s-m2", 196.85),
        "ft3/min-person" => ("m3/s-person", CFM),
        "ft3-h/min-Btu" => ("m3/s-W", CFM / 3.412),
        "W-min/ft3" => ("W-s/m3", 1.0 / CFM),
        "W-min/gal" => ("W-s/m3", 1.0 / 15_850.0),
        "lb" => ("kg", 2.2046),
        "lb/s" => ("kg/s", 2.2046),
        "lb/ft3" => ("kg/m3", 0.062_428),
        "lbWater/lbAir" | "lbWater/lbDryAir" => ("kgWater/kgDryAir", 1.0),
        "pa" => ("Pa", 1.0),
        "psi" => ("Pa", 0.000_145_037_7),
        "deltaF" => ("deltaC", 1.8),
        "°F·hr" => ("°C·hr", 1.8),
        "ACH" => ("ach", 1.0),
        "hrs" | "Hours" => ("hr", 1.0),
        other => return (number, other),
    };
    (number / per_si_unit, si_unit)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum System {
    #[default]
    Si,
    Ip,
}

/// From a unit of SI to the one that it is shown in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion<'a> {
    pub unit: &'a str,
    factor: f64,
    offset: f64,
}

impl Conversion<'_> {
    pub fn apply(&self, number: f64) -> f64 {
        number * self.factor + self.offset
    }
}

/// By the standard factors. A unit that is the same in both systems, or is not known, stays.
pub fn shown(si_unit: &str, system: System) -> Conversion<'_> {
    let (unit, factor) = match si_unit {
        _ if system == System::Si => (si_unit, 1.0),
        "C" => return Conversion { unit: "F", factor: 1.8, offset: 32.0 },
        "deltaC" => ("deltaF", 1.8),
        "J" => ("kBtu", KBTU_PER_GJ / 1e9),
        "GJ" => ("kBtu", KBTU_PER_GJ),
        "J/m2" => ("kBtu/ft2", KBTU_FT2_PER_MJ_M2 / 1e6),
        "MJ/m2" => ("kBtu/ft2", KBTU_FT2_PER_MJ_M2),
        "W" => ("Btu/h", BTU_H_PER_W),
        "W/m2" => ("Btu/h-ft2", BTU_H_PER_W / FT2_PER_M2),
        "W/K" => ("Btu/h-F", BTU_H_PER_W / 1.8),
        "W/m2-K" => ("Btu/h-ft2-F", BTU_H_PER_W / FT2_PER_M2 / 1.8),
        "m" => ("ft", FT_PER_M),
        "mm" => ("in", 1.0 / 25.4),
        "m/s" => ("ft/min", FT_PER_M * 60.0),
        "m2" => ("ft2", FT2_PER_M2),
        "m2 per person" => ("ft2 per person", FT2_PER_M2),
        "m3" => ("ft3", FT3_PER_M3),
        "m3/s" => ("ft3/min", FT3_PER_M3 * 60.0),
        "m3/s-m2" => ("ft3/min-ft2", FT_PER_M * 60.0),
        "m3/s-person" => ("ft3/min-person", FT3_PER_M3 * 60.0),
        "kg" => ("lb", LB_PER_KG),
        "kg/s" => ("lb/s", LB_PER_KG),
        "kg/m3" => ("lb/ft3", LB_PER_KG / FT3_PER_M3),
        "kgWater/kgDryAir" => ("lbWater/lbDryAir", 1.0),
        "Pa" => ("psi", LB_PER_KG / 9.806_65 * 0.0254 * 0.0254),
        "lux" => ("fc", 1.0 / FT2_PER_M2),
        _ => (si_unit, 1.0),
    };
    Conversion { unit, factor, offset: 0.0 }
}

/// As [`shown`], but by what `name` says is measured: electricity stays in watts and goes to kWh,
/// water is in gallons, and a difference that the engine gives in `C` gets no 32 degrees.
pub fn shown_for<'a>(name: &str, si_unit: &'a str, system: System) -> Conversion<'a> {
    if system == System::Si {
        return shown(si_unit, system);
    }
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_electricity = says(&["Electricity", "Electric Power", "Power Consumption"]);
    let is_water = says(&["Water", "Pump", "Plant", "Loop Flow"]) && !says(&["Air ", "Airflow"]);
    let is_difference = ["Range", "Approach"].iter().any(|word| name.ends_with(word))
        || says(&["Temperature Difference", "Approach Temperature", "Delta T"]);
    let (unit, factor) = match si_unit {
        "C" if is_difference => ("deltaF", 1.8),
        "W/m2" if says(&["Lighting", "Plug and Process"]) => ("W/ft2", 1.0 / FT2_PER_M2),
        "J" if is_electricity => ("kWh", KWH_PER_GJ / 1e9),
        "GJ" if is_electricity => ("kWh", KWH_PER_GJ),
        "W" if is_electricity => ("W", 1.0),
        "m3" if is_water => ("gal", GALLONS_PER_M3),
        "m3/s" if is_water => ("gal/min", GALLONS_PER_M3 * 60.0),
        _ => return shown(si_unit, system),
    };
    Conversion { unit, factor, offset: 0.0 }
}

/// Six significant digits, which keeps a conversion's noise out of a reply.
pub fn tidy(number: f64) -> f64 {
    if !number.is_normal() {
        return number + 0.0;
    }
    // No digit before the point is lost.
    let decimals = (5 - number.abs().log10().floor() as i32).clamp(0, 22);
    rounded(number, decimals)
}
