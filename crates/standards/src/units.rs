//! The standard's inch-pound units, each in SI.

/// In m.
pub const FOOT: f64 = 0.3048;
/// In m2.
pub const SQUARE_FOOT: f64 = FOOT * FOOT;
/// In m3/s.
pub const CFM: f64 = FOOT * SQUARE_FOOT / 60.0;
/// In m3/s.
pub const GPM: f64 = 3.785_411_784e-3 / 60.0;
/// In W.
pub const BTU_PER_HOUR: f64 = 0.293_071_07;
/// Of refrigeration, in W.
pub const TON: f64 = 12_000.0 * BTU_PER_HOUR;
/// In W, as the standard rounds it.
pub const HORSEPOWER: f64 = 746.0;
/// A difference, in K.
pub const DEGREE_F: f64 = 5.0 / 9.0;

pub const fn celsius(fahrenheit: f64) -> f64 {
    (fahrenheit - 32.0) * DEGREE_F
}
