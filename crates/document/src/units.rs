//! Other units, each in SI: multiply by one to reach SI, and divide to leave it.

/// In m.
pub const FOOT: f64 = 0.3048;
/// In m2.
pub const SQUARE_FOOT: f64 = FOOT * FOOT;
/// The US gallon, in m3.
pub const GALLON: f64 = 3.785_411_784e-3;
/// In kg.
pub const POUND: f64 = 0.453_592_37;
/// In m3/s.
pub const CFM: f64 = FOOT * SQUARE_FOOT / 60.0;
/// In m3/s.
pub const GPM: f64 = GALLON / 60.0;
/// In J.
pub const KWH: f64 = 3.6e6;
/// The International Table's, in J.
pub const BTU: f64 = 1_055.055_852_62;
/// In W.
pub const BTU_PER_HOUR: f64 = BTU / 3600.0;
/// Of refrigeration, in W.
pub const TON: f64 = 12_000.0 * BTU_PER_HOUR;
/// In W, as ASHRAE 90.1 rounds it.
pub const HORSEPOWER: f64 = 746.0;
/// A difference, in K.
pub const DEGREE_F: f64 = 5.0 / 9.0;
/// R-1, which is 1 h ft2 F/Btu, in m2 K/W.
pub const R_VALUE: f64 = SQUARE_FOOT * DEGREE_F / BTU_PER_HOUR;

pub const fn celsius(fahrenheit: f64) -> f64 {
    (fahrenheit - 32.0) * DEGREE_F
}
